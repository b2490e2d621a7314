//! `#[derive(Value)]` and `#[derive(Opaque)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, Result};

use crate::attributes::Options;

/// The code for a struct or one variant.
struct Record {
    /// An expression for its list of fields.
    describe: TokenStream,
    /// An expression that builds it from `fields`.
    read: TokenStream,
    /// A pattern that binds its fields, and the statements that write them to `fields`.
    pattern: TokenStream,
    write: TokenStream,
}

fn record(path: TokenStream, fields: &Fields) -> Result<Record> {
    let mut names = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let options = Options::read(&field.attrs)?;
        if options.skip {
            return Err(Error::new_spanned(
                field,
                "a value crosses whole; derive `Opaque` to hide its fields",
            ));
        }
        let unnamed =
            if fields.len() == 1 { format_ident!("value") } else { format_ident!("value{index}") };
        names.push(options.name(field.ident.as_ref().unwrap_or(&unnamed)));
    }
    let members: Vec<_> = fields.members().collect();
    let bound: Vec<_> = (0..fields.len()).map(|index| format_ident!("field{index}")).collect();
    let types = fields.iter().map(|field| &field.ty);
    Ok(Record {
        describe: quote!(::std::vec![#(types.field::<#types>(#names)),*]),
        read: quote!(#path { #(#members: fields.read(scope, slots)?),* }),
        pattern: quote!(#path { #(#members: #bound),* }),
        write: quote!(#(fields.write(scope, slots, #bound)?;)*),
    })
}

fn header(input: &DeriveInput) -> Result<(String, String)> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &input.generics,
            "a type that scripts see cannot be generic",
        ));
    }
    let options = Options::read(&input.attrs)?;
    Ok((options.name(&input.ident), options.doc))
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let (ident, (name, doc)) = (&input.ident, header(input)?);
    let (form, read, write) = match &input.data {
        Data::Struct(data) => {
            let Record { describe, read, pattern, write } = record(quote!(Self), &data.fields)?;
            let fields = quote!(let mut fields = ::symbel::value::Fields::of_struct(ty););
            (
                quote!(Struct(#describe)),
                quote!(#fields Ok(#read)),
                quote!(#fields let #pattern = self; slots[0] = 0; #write Ok(())),
            )
        }
        Data::Enum(data) if !data.variants.is_empty() => {
            let (mut variants, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for (tag, variant) in data.variants.iter().enumerate() {
                let (name, ident) =
                    (Options::read(&variant.attrs)?.name(&variant.ident), &variant.ident);
                let Record { describe, read, pattern, write } =
                    record(quote!(Self::#ident), &variant.fields)?;
                variants.push(quote!((#name.into(), #describe)));
                reads.push(quote!(#tag => Ok(#read),));
                writes.push(quote! {
                    #pattern => ::symbel::value::write_variant(scope, ty, #tag, slots, |scope, mut fields, slots| {
                        #write Ok(())
                    }),
                });
            }
            let read = quote! {
                ::symbel::value::read_variant(scope, ty, slots, |scope, tag, mut fields, slots| match tag {
                    #(#reads)*
                    _ => ::core::unreachable!("the enum was checked to have the same variants"),
                })
            };
            (quote!(Enum(::std::vec![#(#variants),*])), read, quote!(match self { #(#writes)* }))
        }
        _ => {
            return Err(Error::new_spanned(
                ident,
                "a value is a struct, or an enum with at least one variant",
            ));
        }
    };
    Ok(quote! {
        #[allow(unused_mut, unused_variables)]
        const _: () = {
            use ::core::result::Result::Ok;
            use ::symbel::bytecode::TypeId as __TypeId;

            impl ::symbel::Value for #ident {
                fn describe(types: &mut ::symbel::value::Types) -> ::std::string::String {
                    types.declare::<Self>(#name, #doc, |types| ::symbel::value::Form::#form)
                }
            }

            impl ::symbel::FromScript for #ident {
                #[inline]
                fn read<S: 'static>(scope: &mut ::symbel::Scope<'_, S>, ty: __TypeId, slots: &[u64]) -> ::symbel::Outcome<Self> {
                    #read
                }
            }

            impl ::symbel::ToScript for #ident {
                #[inline]
                fn write<S: 'static>(self, scope: &mut ::symbel::Scope<'_, S>, ty: __TypeId, slots: &mut [u64]) -> ::symbel::Outcome {
                    #write
                }
            }

            impl ::symbel::value::Lend for #ident {
                type Owner = ::symbel::value::Copied<Self>;
            }
        };
    })
}

pub fn derive_opaque(input: &DeriveInput) -> Result<TokenStream> {
    let (ident, (name, doc)) = (&input.ident, header(input)?);
    Ok(quote! {
        impl ::symbel::Opaque for #ident {}

        impl ::symbel::Value for #ident {
            fn describe(types: &mut ::symbel::value::Types) -> ::std::string::String {
                types.declare::<Self>(#name, #doc, |_| ::symbel::value::Form::Class)
            }
        }

        impl ::symbel::ToScript for #ident {
            fn write<S: 'static>(
                self,
                scope: &mut ::symbel::Scope<'_, S>,
                ty: ::symbel::bytecode::TypeId,
                slots: &mut [u64],
            ) -> ::symbel::Outcome {
                ::symbel::value::write_opaque(self, scope, ty, slots)
            }
        }

        impl ::symbel::value::Lend for #ident {
            type Owner = ::symbel::value::Shared<Self>;
        }
    })
}

//! `#[set]`: the type, its trait implementations, and the macro that its symbols call.

use crate::facts::{Facts, default_function};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, LitInt, LitStr, Member, Path, Type,
    Visibility, parse_quote,
};

#[derive(Default)]
struct Options {
    krate: Option<Path>,
    c_name: Option<LitStr>,
    version: u32,
}

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let options = parse_options(options)?;
    let mut item: DeriveInput = syn::parse2(item)
        .map_err(|error| Error::new(error.span(), "`#[set]` goes on a struct or an enum"))?;
    if !item.generics.params.is_empty() {
        let message = "a set cannot be generic: it is one array of one type";
        return Err(Error::new_spanned(&item.generics, message));
    }
    let mut facts = Facts {
        tag: tag(&item, &options)?,
        shared_with_c: options.c_name.is_some(),
        function: None,
        defaults: Vec::new(),
    };
    let defaults = match &mut item.data {
        Data::Struct(data) => take_field_attributes(&mut data.fields, &mut facts)?,
        _ => TokenStream::new(),
    };

    let krate = options.krate.unwrap_or_else(|| parse_quote!(::symbel_sets));
    let fields = describe_fields(&item, &krate);
    let set_macro = set_macro(&item, &krate, &facts);
    let (ident, tag, version) = (&item.ident, &facts.tag, options.version);
    let name = ident.unraw().to_string();
    Ok(quote! {
        #item
        impl #ident { #defaults }
        #krate::__implement_set!(#ident, #name, #tag, #version, [#fields]);
        #set_macro
    })
}

fn parse_options(tokens: TokenStream) -> syn::Result<Options> {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("crate") {
            options.krate = Some(option.value()?.parse()?);
        } else if option.path.is_ident("c") {
            options.c_name = Some(option.value()?.parse()?);
        } else if option.path.is_ident("version") {
            options.version = option.value()?.parse::<LitInt>()?.base10_parse()?;
        } else {
            return Err(option.error("unknown option: a set takes `c`, `version` and `crate`"));
        }
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(options)
}

fn tag(item: &DeriveInput, options: &Options) -> syn::Result<LitStr> {
    let Some(name) = &options.c_name else {
        return Ok(LitStr::new(&unique_tag(item), Span::call_site()));
    };
    if !crate::is_c_identifier(&name.value()) {
        return Err(Error::new(name.span(), "a set's C name must be a C identifier"));
    }
    if !item.attrs.iter().any(fixes_layout) {
        let message = "a set that C shares needs `#[repr(C)]`, so that both agree on its layout";
        return Err(Error::new(item.ident.span(), message));
    }
    Ok(name.clone())
}

fn fixes_layout(attribute: &Attribute) -> bool {
    let Ok(list) = attribute.meta.require_list() else { return false };
    list.path.is_ident("repr")
        && list.tokens.clone().into_iter().any(|token| {
            let word = token.to_string();
            word == "C" || word == "transparent" || word.starts_with(['u', 'i'])
        })
}

/// Thirteen characters however long the name, since Mach-O allows a section sixteen.
fn unique_tag(item: &DeriveInput) -> String {
    let package = ["CARGO_PKG_NAME", "CARGO_CRATE_NAME", "CARGO_PKG_VERSION"]
        .map(|variable| std::env::var(variable).ok());
    let place = item.ident.span().unwrap();
    let text = item.to_token_stream().to_string();
    let hash = crate::hash((package, place.file(), place.line(), place.column(), text));
    (0..13).filter_map(|digit| char::from_digit((hash >> (5 * digit)) as u32 % 32, 32)).collect()
}

/// Moves `#[function]` and `#[default(..)]` into `facts`, and returns the defaults' functions.
fn take_field_attributes(fields: &mut Fields, facts: &mut Facts) -> syn::Result<TokenStream> {
    let members: Vec<Member> = fields.members().collect();
    let mut functions = TokenStream::new();
    let mut first_function = None;
    for (field, member) in fields.iter_mut().zip(members) {
        if is_function(&field.ty) {
            first_function.get_or_insert(member.clone());
        }
        for attribute in std::mem::take(&mut field.attrs) {
            if attribute.path().is_ident("function") {
                attribute.meta.require_path_only()?;
                if facts.function.replace(member.clone()).is_some() {
                    return Err(Error::new_spanned(attribute, "only one field is `#[function]`"));
                }
            } else if attribute.path().is_ident("default") {
                let (value, ty) = (attribute.parse_args::<Expr>()?, &field.ty);
                let name = default_function(&member);
                // A function, since a constant cannot refer to a static that uses it.
                functions.extend(quote!(#[doc(hidden)] pub const fn #name() -> #ty { #value }));
                facts.defaults.push(member.clone());
            } else {
                field.attrs.push(attribute);
            }
        }
    }
    facts.function = facts.function.take().or(first_function);
    Ok(functions)
}

fn is_function(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_function(&group.elem),
        _ => matches!(ty, Type::BareFn(_)),
    }
}

/// The `Field`s that a host compares with a plugin's.
fn describe_fields(item: &DeriveInput, krate: &Path) -> TokenStream {
    let set = &item.ident;
    let field = quote!(#krate::__private::Field);
    match &item.data {
        Data::Struct(data) => (data.fields.iter().zip(data.fields.members()))
            .flat_map(|(declared, member)| {
                let conditions = declared.attrs.iter().filter(|a| a.path().is_ident("cfg"));
                let (name, ty) = (member.to_token_stream().to_string(), &declared.ty);
                quote!(#(#conditions)* #field::new::<#ty>(#name, ::core::mem::offset_of!(#set, #member)),)
            })
            .collect(),
        Data::Enum(data) => (data.variants.iter())
            .flat_map(|variant| {
                let (name, types) = (&variant.ident, variant.fields.iter().map(|field| &field.ty));
                let value = variant.discriminant.iter().map(|(_, value)| value);
                let text = quote!(#name(#(#types),*) #(= #value)*).to_string();
                quote!(#field::new::<()>(#text, 0),)
            })
            .collect(),
        Data::Union(_) => TokenStream::new(),
    }
}

fn set_macro(item: &DeriveInput, krate: &Path, facts: &Facts) -> TokenStream {
    let (visibility, set) = (&item.vis, &item.ident);
    let hidden: Ident = format_ident!("__symbel_set_{}", facts.tag.value());
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    // The path is used from other crates, where `crate` would mean something else.
    let is_local = krate.segments.first().is_some_and(|first| first.ident == "crate");
    let krate = if is_local { quote!($#krate) } else { quote!(#krate) };
    quote! {
        #[doc(hidden)]
        #[allow(unused_macros, non_local_definitions)]
        #export
        macro_rules! #hidden {
            ([] $($symbol:tt)*) => {
                #krate::__private::declare! { [#krate] #facts $($symbol)* }
            };
            ([$($path:tt)+] $($symbol:tt)*) => {
                $($path)+::__private::declare! { [$($path)+] #facts $($symbol)* }
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #hidden as #set;
    }
}

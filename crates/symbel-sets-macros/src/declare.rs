//! `declare!`: a symbol's static and its record, once the set's facts are known.

use crate::docs;
use crate::facts::{Facts, default_function};
use crate::symbol::{Body, Symbol};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{
    AttrStyle, Error, Expr, ExprStruct, Ident, Item, ItemMod, LitStr, Member, Path, Visibility,
    bracketed, parenthesized, parse_quote,
};

pub struct Declaration {
    krate: TokenStream,
    facts: Facts,
    symbol: Symbol,
    /// Orders unnamed symbols that one macro call declares, and so share a line and a column.
    fingerprint: u32,
}

impl Parse for Declaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (krate, options);
        bracketed!(krate in input);
        let facts = input.parse()?;
        parenthesized!(options in input);
        let (options, item): (TokenStream, TokenStream) = (options.parse()?, input.parse()?);
        let fingerprint = crate::hash((options.to_string(), item.to_string())) as u32;
        Ok(Self { krate: krate.parse()?, facts, symbol: Symbol::read(options, item)?, fingerprint })
    }
}

pub fn expand(declaration: Declaration) -> syn::Result<TokenStream> {
    let Declaration { krate, facts, symbol, fingerprint } = declaration;
    let Symbol { options, set, mut attributes, visibility, ident, body } = symbol;
    let tag = &facts.tag;
    let check = check_tag(&krate, &set, tag);

    let mut static_name = ident.clone();
    if matches!(body, Body::Function(..) | Body::Module(..)) {
        static_name = Ident::new(&ident.unraw().to_string().to_uppercase(), ident.span());
        attributes.retain(docs::is_doc);
        attributes.iter_mut().for_each(|attribute| attribute.style = AttrStyle::Outer);
    }
    let doc = docs::text(&attributes);

    let (value, kept_item) = match body {
        Body::DefinedInC(name) if facts.shared_with_c => {
            let link_name = c_link_name(&facts, &name)?;
            return Ok(quote! {
                #check
                #krate::__import_symbol!(#set, #link_name, #(#attributes)* #visibility static #ident);
            });
        }
        Body::DefinedInC(name) => {
            let message = "C does not share this set: declare it with `#[set(c = \"name\")]`";
            return Err(Error::new(name.span(), message));
        }
        Body::Value(value) => (value, TokenStream::new()),
        Body::Function(mut fields, function) => {
            let Some(field) = &facts.function else {
                let message = "this set has no field of a `fn` type and none marked `#[function]`";
                return Err(Error::new_spanned(&set, message));
            };
            fields.fields.push(parse_quote!(#field: #ident));
            if matches!(field, Member::Unnamed(_)) {
                attributes.push(parse_quote!(#[allow(clippy::init_numbered_fields)]));
            }
            (Expr::Struct(fields), function.into_token_stream())
        }
        Body::Module(mut fields, mut module) => {
            add_module_functions(&mut fields, &mut module)?;
            (Expr::Struct(fields), module.into_token_stream())
        }
    };
    let value = with_defaults(value, &set, &facts);

    let name = match options.name {
        _ if options.unnamed => LitStr::new("", ident.span()),
        Some(name) => name,
        None => LitStr::new(&ident.unraw().to_string(), ident.span()),
    };
    let link_name = (facts.shared_with_c && !options.unnamed)
        .then(|| c_link_name(&facts, &name))
        .transpose()?;
    if options.unnamed {
        static_name = Ident::new("__SYMBOL", Span::call_site());
        attributes.retain(|attribute| !docs::is_doc(attribute));
    }
    let former_names = options.former_names;
    let mut definition = quote! {
        #krate::__define_symbol! {
            #set, #tag, [#link_name], #fingerprint, #name, [#(#former_names)*], [#doc],
            #(#attributes)* #visibility static #static_name = #value
        }
    };
    if options.unnamed {
        definition = quote!(const _: () = { #definition };);
    }
    Ok(quote!(#kept_item #check #definition))
}

/// A type and a macro of one name can belong to two sets, if one of them shadows a glob import.
fn check_tag(krate: &TokenStream, set: &Path, tag: &LitStr) -> TokenStream {
    let same = quote!(<#set as #krate::__private::Gathered>::TAG == #krate::Key::of(#tag).get());
    let message = "this name means two different sets here: write the set's full path";
    quote_spanned!(set.span()=> const _: () = ::core::assert!(#same, #message);)
}

/// The variable's name in `symbel_sets.h`.
fn c_link_name(facts: &Facts, name: &LitStr) -> syn::Result<String> {
    if !crate::is_c_identifier(&name.value()) {
        let message = "in a set that C shares, a symbol's name must be a C identifier";
        return Err(Error::new(name.span(), message));
    }
    Ok(format!("symbel_{}__{}", facts.tag.value(), name.value()))
}

/// Gives each of the module's own functions to the field of the same name.
fn add_module_functions(fields: &mut ExprStruct, module: &mut ItemMod) -> syn::Result<()> {
    let name = &module.ident;
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new(name.span(), "write this module's functions here, in braces"));
    };
    for item in items {
        if let Item::Fn(function) = item {
            if matches!(function.vis, Visibility::Inherited) {
                function.vis = parse_quote!(pub(super));
            }
            let conditions = function.attrs.iter().filter(|a| a.path().is_ident("cfg"));
            let field = &function.sig.ident;
            let name = Ident::new_raw(&name.unraw().to_string(), field.span());
            fields.fields.push(parse_quote!(#(#conditions)* #field: #name::#field));
        }
    }
    Ok(())
}

/// Completes a struct literal of the set with the defaults of the fields that it leaves out.
fn with_defaults(value: Expr, set: &Path, facts: &Facts) -> Expr {
    let last = |path: &Path| path.segments.last().map(|segment| segment.ident.clone());
    match value {
        Expr::Group(group) => with_defaults(*group.expr, set, facts),
        Expr::Struct(mut literal) if last(&literal.path) == last(set) => {
            for field in &facts.defaults {
                let is_given = literal.fields.iter().any(|given| given.member == *field);
                if !is_given && literal.rest.is_none() {
                    let function = default_function(field);
                    literal.fields.push(parse_quote!(#field: <#set>::#function()));
                }
            }
            if literal.rest.is_some() && !literal.fields.empty_or_trailing() {
                literal.fields.push_punct(Default::default());
            }
            Expr::Struct(literal)
        }
        other => other,
    }
}

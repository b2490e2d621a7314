//! `#[api(Host)]` on the struct of a symbol set: its fields become the set's fields and methods in scripts.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, ExprLit, Field, ItemStruct, Lit, Result, Type, parse_quote};

use crate::attributes::Options;
use crate::function::Function;
use crate::register;

pub fn expand(host: Option<Type>, item: &mut ItemStruct) -> Result<TokenStream> {
    if !item
        .attrs
        .iter()
        .any(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == "set"))
    {
        item.attrs.insert(0, parse_quote!(#[::symbel::sets::set(crate = ::symbel::sets)]));
    }
    let options = Options::take(&mut item.attrs)?;
    let members = item
        .fields
        .iter_mut()
        .map(|field| Options::take(&mut field.attrs))
        .collect::<Result<Vec<_>>>()?;
    let ident = &item.ident;
    let host = host.ok_or_else(|| {
        Error::new_spanned(ident, "name the host's state, as in `#[symbel::api(Game)]`")
    })?;

    let symbol: Type = parse_quote!(&'static ::symbel::sets::Symbol<#ident>);
    let receiver: Type = parse_quote!(::symbel::value::HostSymbol<#ident>);
    let mut statements = quote!(<#symbol as ::symbel::Value>::describe(api.types()););
    for (field, options) in item.fields.iter().zip(members).filter(|(_, options)| !options.skip) {
        let member = field
            .ident
            .as_ref()
            .ok_or_else(|| Error::new_spanned(field, "a set's fields need names"))?;
        let (name, doc) = (options.name(member), options.doc);
        statements.extend(match &field.ty {
            Type::BareFn(function) => {
                let params = function.inputs.iter().enumerate().map(|(index, param)| {
                    let name = param.name.as_ref().map_or_else(|| format!("value{index}"), |name| name.0.to_string());
                    (name, param.ty.clone())
                });
                let params = std::iter::once(("this".to_owned(), receiver.clone())).chain(params).collect();
                let (owner, callee, output) = (Some(symbol.clone()), quote!((arg0.#member)), function.output.clone());
                Function { name, doc, owner, callee, hides_first: true, params, output }.declare(&host)
            }
            _ => {
                let default = literal_default(field).unwrap_or_default();
                quote!(api.set_field::<#ident, _>(#name, #doc, #default, |set| ::core::clone::Clone::clone(&set.#member));)
            }
        });
    }
    let (name, doc, registration) = (options.name(ident), options.doc, register(&host, statements));
    Ok(quote! {
        impl ::symbel::ScriptSet for #ident {
            const SCRIPT_NAME: &'static str = #name;
            const DOC: &'static str = #doc;
        }
        #registration
    })
}

/// The field's `#[default(...)]`, if it is a literal that reads the same in a script.
fn literal_default(field: &Field) -> Option<String> {
    let attribute = field.attrs.iter().find(|attribute| attribute.path().is_ident("default"))?;
    match attribute.parse_args().ok()? {
        Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => Some(number.base10_digits().to_owned()),
        Expr::Lit(ExprLit { lit: Lit::Float(number), .. }) => {
            Some(format!("{:?}", number.base10_parse::<f64>().ok()?))
        }
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(format!("{:?}", text.value())),
        Expr::Lit(ExprLit { lit: truth @ Lit::Bool(_), .. }) => {
            Some(truth.to_token_stream().to_string())
        }
        _ => None,
    }
}

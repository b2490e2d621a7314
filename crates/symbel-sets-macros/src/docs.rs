//! Doc comments as the text that a symbol carries.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

/// Arguments for `concat!` that spell the doc comment, less the indentation its lines share.
pub fn text(attributes: &[Attribute]) -> TokenStream {
    let parts: Vec<&Expr> = attributes.iter().filter_map(value).collect();
    let literals: Vec<String> = parts.iter().copied().filter_map(literal).collect();
    let indent = literals
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches([' ', '\t']).len())
        .min()
        .unwrap_or(0);
    let parts = parts.into_iter().map(|part| match literal(part) {
        Some(text) => {
            let lines: Vec<&str> =
                text.lines().map(|line| line.get(indent..).unwrap_or("").trim_end()).collect();
            lines.join("\n").into_token_stream()
        }
        None => part.to_token_stream(),
    });
    let separators = std::iter::once("").chain(std::iter::repeat("\n"));
    separators.zip(parts).map(|(separator, part)| quote!(#separator, #part,)).collect()
}

pub fn is_doc(attribute: &Attribute) -> bool {
    attribute.path().is_ident("doc")
}

fn value(attribute: &Attribute) -> Option<&Expr> {
    match &attribute.meta {
        Meta::NameValue(pair) if is_doc(attribute) => Some(&pair.value),
        _ => None,
    }
}

fn literal(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

//! What a set tells each of its symbols, as tokens that pass through the set's macro.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitBool, LitStr, Member, Token, bracketed};

pub struct Facts {
    /// The part of the section names that is particular to the set.
    pub tag: LitStr,
    /// Whether C code shares the set, under the name `tag`.
    pub shared_with_c: bool,
    /// The field that takes the function under `#[symbol]`.
    pub function: Option<Member>,
    /// The fields that a symbol may leave out.
    pub defaults: Vec<Member>,
}

/// The set's associated function that gives the default of `field`.
pub fn default_function(field: &Member) -> Ident {
    format_ident!("__default_{}", field)
}

impl ToTokens for Facts {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { tag, shared_with_c, function, defaults } = self;
        tokens.extend(quote!(#tag #shared_with_c [#function] [#(#defaults),*]));
    }
}

impl Parse for Facts {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            tag: input.parse()?,
            shared_with_c: input.parse::<LitBool>()?.value,
            function: members(input)?.pop(),
            defaults: members(input)?,
        })
    }
}

fn members(input: ParseStream) -> syn::Result<Vec<Member>> {
    let list;
    bracketed!(list in input);
    Ok(list.parse_terminated(Member::parse, Token![,])?.into_iter().collect())
}

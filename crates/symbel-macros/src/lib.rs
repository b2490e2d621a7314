//! The macros of the `symbel` crate, which documents them. They expand to calls of its public traits.

#![forbid(unsafe_code)]

mod attributes;
mod function;
mod set;
mod value;

use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{DeriveInput, Error, Item, Type, parse_macro_input};

/// Lets a struct or an enum cross to and from scripts by value.
#[proc_macro_derive(Value, attributes(symbel))]
pub fn derive_value(input: TokenStream) -> TokenStream {
    value::derive(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Lets scripts hold a value that they cannot look into.
#[proc_macro_derive(Opaque, attributes(symbel))]
pub fn derive_opaque(input: TokenStream) -> TokenStream {
    value::derive_opaque(&parse_macro_input!(input as DeriveInput))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// Offers a function, the functions of an `impl` block, or a symbol set to scripts.
#[proc_macro_attribute]
pub fn api(host: TokenStream, item: TokenStream) -> TokenStream {
    let host = if host.is_empty() { None } else { Some(parse_macro_input!(host as Type)) };
    let mut item = parse_macro_input!(item as Item);
    let registration = match &mut item {
        Item::Fn(function) => function::free(host, function),
        Item::Impl(block) => function::methods(host, block),
        Item::Struct(set) => set::expand(host, set),
        other => Err(Error::new_spanned(
            other,
            "`api` goes on a function, an `impl` block or a set's struct",
        )),
    };
    // The item stays even after an error, so that its users get no errors of their own.
    let registration = registration.unwrap_or_else(Error::into_compile_error);
    quote!(#item #registration).into()
}

/// Has `statements` run, with `api` in scope, whenever the API of `host` is gathered.
fn register(host: &Type, statements: Tokens) -> Tokens {
    quote! {
        #[::symbel::sets::symbol(crate = ::symbel::sets)]
        const _: ::symbel::__private::Registration = ::symbel::__private::Registration {
            register: |api| {
                if let ::core::option::Option::Some(api) = api.downcast_mut::<::symbel::Api<#host>>() {
                    #statements
                }
            },
        };
    }
}

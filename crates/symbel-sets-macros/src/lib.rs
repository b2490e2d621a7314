//! The attributes of `symbel-sets`, which documents and re-exports them.
//!
//! A symbol must name its set's section in an attribute, where types and constants do not reach.
//! So `#[set]` defines a macro with the same name as the type, which every `use` of the type
//! imports too. `#[symbol]` calls that macro, which adds the set's `Facts` and calls
//! `declare!`. Nothing here knows a platform: that is left to macros in `symbel-sets`.

#![forbid(unsafe_code)]

mod declare;
mod docs;
mod facts;
mod set;
mod symbol;

use proc_macro::TokenStream;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Makes a struct or an enum a symbol set.
#[proc_macro_attribute]
pub fn set(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(set::expand(options.into(), item.into()))
}

/// Adds a `static`, a `const _`, a `fn` or a `mod` of functions to a symbol set.
#[proc_macro_attribute]
pub fn symbol(options: TokenStream, item: TokenStream) -> TokenStream {
    finish(symbol::call_set_macro(options.into(), item.into()))
}

#[doc(hidden)]
#[proc_macro]
pub fn declare(input: TokenStream) -> TokenStream {
    finish(syn::parse(input).and_then(declare::expand))
}

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The same in every run of one compiler, which is all that its users need.
fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn is_c_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

//! Turning values into characters: the string builder, the printer, numbers, and the table of words.

#![forbid(unsafe_code)]

mod builder;
pub mod number;
mod print;
mod words;

pub use builder::Builder;
pub use print::{Style, shorten};
pub use words::Words;

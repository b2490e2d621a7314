//! The Symbel compiler: source text to bytecode.

#![forbid(unsafe_code)]

pub mod hir;
pub mod library;
pub mod lower;

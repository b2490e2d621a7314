//! The lexer, parser and formatter of the Symbel language.

#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod span;

pub use diagnostic::{Diagnostic, FileId, Label, Severity};
pub use span::Span;

/// How many levels deep statements, expressions and types may nest.
pub const MAX_NESTING: u32 = 256;

/// A token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Its source.
    pub span: Span,
}

/// All that the parser learns about a file.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// The tree.
    pub file: ast::File,
    /// Every token, comments included, in source order.
    pub tokens: Vec<Token>,
    /// The syntax errors, in source order and in file 0.
    pub errors: Vec<Diagnostic>,
}

/// Parses one file. There is always a tree, with error nodes where the code is broken.
pub fn parse(source: &str) -> Parsed {
    let error = Diagnostic::error(Span::new(0, source.len() as u32), "this build has no parser");
    Parsed { errors: vec![error], ..Parsed::default() }
}

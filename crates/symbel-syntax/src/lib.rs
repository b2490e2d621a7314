//! The lexer, parser and formatter of the Symbel language.
//!
//! [`parse`] turns any text into a [tree](ast) and a list of [errors](Diagnostic), in linear time and
//! on any size of stack. This crate knows nothing of names or types.
//!
//! ```
//! use symbel_syntax::{SourceFile, parse, render};
//!
//! let text = "main() { out 1 }";
//! let errors = parse(text).errors;
//! let report = render(&errors, &[SourceFile { name: "main.sy", text }], false);
//! assert!(report.starts_with("error: missing `;`\n --> main.sy:1:15"));
//! ```

#![forbid(unsafe_code)]

pub mod ast;
mod diagnostic;
mod foreign;
mod format;
mod lexer;
mod line_index;
mod parser;
mod render;
mod span;

pub use diagnostic::{Diagnostic, FileId, Label, Severity};
pub use foreign::foreign_word_help;
pub use format::format;
pub use lexer::{RESERVED_WORDS, SOFT_KEYWORDS, Token, TokenKind, is_name, literal, tokens};
pub use line_index::{ColumnUnit, LineIndex, Position};
pub use render::{SourceFile, render};
pub use span::Span;

/// How many levels deep brackets, bodies and prefix operators may nest.
pub const MAX_NESTING: u32 = 256;

/// How many syntax errors are kept for one file.
pub const MAX_ERRORS: usize = 100;

/// The size of the largest source file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

const BOM: char = '\u{feff}';

/// All that the parser learns about a file.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// The tree.
    pub file: ast::File,
    /// Every token, comments included, in source order.
    pub tokens: Vec<Token>,
    /// The first [`MAX_ERRORS`] syntax errors, in source order and in file 0.
    pub errors: Vec<Diagnostic>,
}

/// Parses one file. There is always a tree, with error nodes where the code is broken.
pub fn parse(source: &str) -> Parsed {
    if source.len() > MAX_SOURCE_BYTES {
        let error = Diagnostic::error(Span::at(0), "this file is larger than 1 GiB");
        return Parsed {
            errors: vec![error.with_help("split it, and `import` the parts")],
            ..Parsed::default()
        };
    }
    let lexed = lexer::lex(source);
    let (file, errors) = parser::parse(source, &lexed);
    let mut tokens = lexed.code;
    tokens.pop();
    tokens.extend(lexed.comments);
    // Two sorted runs, which a stable sort merges in linear time.
    tokens.sort_by_key(|token| token.span.start);
    Parsed { file, tokens, errors }
}

/// Runs one level of a recursion over the tree, on a new stretch of stack if this one is nearly full.
#[inline]
fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(96 << 10, 2 << 20, level)
}

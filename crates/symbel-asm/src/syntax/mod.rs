//! The text of a `.dasm` file as a tree, which is the same for both dialects.
//!
//! A line with a mistake is left out and marks its function as broken. The tree knows nothing of
//! mnemonics, and a register is just a name in it.

mod lexer;
mod parser;

use std::borrow::Cow;

pub(crate) use parser::parse;
use symbel_syntax::Span;

#[derive(Default)]
pub(crate) struct File<'a> {
    /// Whether it says `#exact`.
    pub exact: bool,
    /// The value is missing where it has a mistake.
    pub defines: Vec<(Name<'a>, Option<Term<'a>>)>,
    pub classes: Vec<(Name<'a>, Vec<Binding<'a>>)>,
    pub globals: Vec<Binding<'a>>,
    pub externs: Vec<Extern<'a>>,
    /// The data after `#module`.
    pub module: Option<Span>,
    /// The data after each `#details`.
    pub details: Vec<(Name<'a>, Span)>,
    pub functions: Vec<Function<'a>>,
}

pub(crate) struct Extern<'a> {
    pub name: Name<'a>,
    pub params: Vec<Path<'a>>,
    pub results: Vec<Path<'a>>,
}

pub(crate) struct Function<'a> {
    pub name: Name<'a>,
    /// Present in the typed dialect.
    pub signature: Option<Signature<'a>>,
    /// What its `var` lines declare.
    pub registers: Vec<Binding<'a>>,
    pub lines: Vec<Line<'a>>,
    /// Its closing brace.
    pub end: Span,
    pub broken: bool,
}

pub(crate) struct Signature<'a> {
    pub params: Vec<Binding<'a>>,
    pub results: Vec<Path<'a>>,
}

/// `name: type`.
pub(crate) struct Binding<'a> {
    pub name: Name<'a>,
    pub ty: Path<'a>,
}

pub(crate) enum Line<'a> {
    Label(Name<'a>),
    Instruction(Instruction<'a>),
}

/// `results = mnemonic<immediates> operands @site`.
pub(crate) struct Instruction<'a> {
    pub results: Vec<Term<'a>>,
    pub mnemonic: &'a str,
    /// That of the mnemonic.
    pub span: Span,
    pub immediates: Vec<Path<'a>>,
    pub operands: Vec<Term<'a>>,
    pub site: Option<u32>,
}

/// `name`, `"any name"`, `name#12` or `12`. Where there is a number, it decides.
#[derive(Clone)]
pub(crate) struct Name<'a> {
    pub text: Cow<'a, str>,
    pub number: Option<u32>,
    pub span: Span,
}

/// A type such as `map<string, int>[]`, or any other immediate.
pub(crate) struct Path<'a> {
    pub name: Name<'a>,
    pub arguments: Vec<Path<'a>>,
    pub suffixes: Vec<Suffix>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Suffix {
    Array,
    Optional,
}

/// An operand.
pub(crate) struct Term<'a> {
    pub value: Value<'a>,
    pub span: Span,
}

pub(crate) enum Value<'a> {
    /// A register, a label, a `#define` or a built-in constant.
    Name(&'a str),
    Int(i64),
    /// As its bits.
    Float(u64),
    /// With the entry of the module's strings that it insists on.
    String(Cow<'a, str>, Option<u32>),
}

/// Whether `text` can stand as a name without quotes.
pub(crate) fn is_bare_name(text: &str) -> bool {
    text.starts_with(lexer::starts_name) && text.chars().all(lexer::continues_name)
}

/// The number of the register that `name` spells.
pub(crate) fn register(name: &str) -> Option<u32> {
    let digits = name.strip_prefix(['r', 'R'])?;
    digits.starts_with(|c: char| c.is_ascii_digit()).then(|| digits.parse().ok())?
}

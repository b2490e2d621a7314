//! Tokens, read one at a time, since the data of `#module` and `#details` has a notation of its own.

use symbel_syntax::Span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TokenKind {
    Name,
    /// With its sign.
    Number,
    String,
    Char,
    /// A quote with no partner on its line.
    Unclosed,
    /// `#define`.
    Directive,
    /// `#12`.
    Index,
    Arrow,
    /// Any other character.
    Mark(char),
    LineEnd,
    FileEnd,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

pub(super) fn starts_name(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '_' | '$')
}

pub(super) fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// The first token at or after `offset`.
pub(super) fn token_at(source: &str, offset: u32) -> Token {
    let ends_line = |c: char| matches!(c, '\n' | '\r');
    let is_blank = |c: char| !ends_line(c) && (c.is_whitespace() || c == '\u{feff}');
    let mut rest = source[offset as usize..].trim_start_matches(is_blank);
    if rest.starts_with(';') || (offset == 0 && rest.starts_with("#!")) {
        rest = &rest[rest.find(ends_line).unwrap_or(rest.len())..];
    }
    let word =
        |from: usize| rest[from..].find(|c| !continues_name(c)).map_or(rest.len(), |n| from + n);
    let (kind, length) = match rest.as_bytes() {
        [] => (TokenKind::FileEnd, 0),
        [b'\r', b'\n', ..] => (TokenKind::LineEnd, 2),
        [b'\n' | b'\r', ..] => (TokenKind::LineEnd, 1),
        [b'-', b'>', ..] => (TokenKind::Arrow, 2),
        [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => {
            let length = word(1);
            let has_exponent = rest[..length].ends_with(['e', 'E'])
                && !rest[..length].contains(['x', 'X'])
                && rest[length..].starts_with(['+', '-']);
            (TokenKind::Number, if has_exponent { word(length + 1) } else { length })
        }
        [b'#', b'0'..=b'9', ..] => (TokenKind::Index, word(1)),
        [b'#', ..] => (TokenKind::Directive, word(1)),
        [b'"', ..] => quoted(rest, TokenKind::String),
        [b'\'', ..] => quoted(rest, TokenKind::Char),
        _ if rest.starts_with(starts_name) => (TokenKind::Name, word(0)),
        _ => {
            let first = rest.chars().next().unwrap_or_default();
            (TokenKind::Mark(first), first.len_utf8())
        }
    };
    let start = source.len() - rest.len();
    Token { kind, span: Span::new(start as u32, (start + length) as u32) }
}

fn quoted(text: &str, kind: TokenKind) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let mut escaped = false;
    for (index, &byte) in bytes.iter().enumerate().skip(1) {
        if byte == b'\n' {
            return (TokenKind::Unclosed, text[..index].trim_end().len());
        } else if byte == bytes[0] && !escaped {
            return (kind, index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (TokenKind::Unclosed, text.trim_end().len())
}

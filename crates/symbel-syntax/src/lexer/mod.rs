//! Text to tokens, in one pass with no recursion.
//!
//! The tokens of an interpolated string always balance, even in broken code: each start has its end and
//! each hole is closed, by an empty token if need be. The parser's recovery relies on that.

pub mod literal;
mod token;

use logos::Logos;
use memchr::{memchr, memchr3, memmem};
pub use token::{RESERVED_WORDS, SOFT_KEYWORDS, Token, TokenKind};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::{BOM, Diagnostic, MAX_ERRORS, Span};
use TokenKind as T;

pub(crate) const TRIPLE_QUOTE: &str = "\"\"\"";

/// The tokens of a file.
#[derive(Default)]
pub(crate) struct Lexed {
    /// All but the comments, ending in [`TokenKind::Eof`].
    pub code: Vec<Token>,
    pub comments: Vec<Token>,
    pub errors: Vec<Diagnostic>,
}

pub(crate) fn lex(source: &str) -> Lexed {
    let mut lexer = Lexer {
        source,
        logos: TokenKind::lexer(source),
        out: Lexed { code: Vec::with_capacity(source.len() / 3 + 1), ..Lexed::default() },
        holes: Vec::new(),
    };
    lexer.run();
    lexer.out
}

/// The tokens of `source`, without its comments.
pub fn tokens(source: &str) -> Vec<Token> {
    lex(source).code
}

/// Whether `text` can be the name of a declaration.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c| c == '_' || is_xid_start(c))
        && text.chars().all(is_xid_continue)
        && !RESERVED_WORDS.contains(&text)
}

/// An interpolated string whose hole the lexer is in.
struct Hole {
    /// The string's opening quotes.
    opening: Span,
    /// The hole's `{`.
    brace: Span,
    /// Brackets open inside the hole, where `:` and `}` have their usual meaning.
    brackets: u32,
}

struct Lexer<'a> {
    source: &'a str,
    logos: logos::Lexer<'a, TokenKind>,
    out: Lexed,
    holes: Vec<Hole>,
}

impl<'a> Lexer<'a> {
    fn run(&mut self) {
        if self.source.starts_with(BOM) {
            self.logos.bump(BOM.len_utf8());
        }
        if self.rest().starts_with("#!") {
            self.line_comment(self.offset());
        }
        loop {
            if !self.holes.is_empty() && self.step_in_hole() {
                continue;
            }
            let Some(kind) = self.logos.next() else { break };
            let start = self.logos.span().start;
            match kind {
                Ok(T::Number) => self.number(start),
                Ok(T::String) => self.string(start, T::String),
                Ok(T::Char) => self.character(start),
                Ok(T::Word) => self.word(start),
                Ok(T::LineComment) => self.line_comment(start),
                Ok(T::BlockComment) => self.block_comment(start),
                Ok(T::InterpolationStart) => {
                    self.eat("\"\"");
                    let opening = self.push(T::InterpolationStart, start);
                    self.interpolation_text(opening);
                }
                Ok(kind) => {
                    let goes_on =
                        self.rest().as_bytes().first().is_some_and(|byte| !byte.is_ascii())
                            && (kind == T::Name || kind.is_keyword())
                            && self.eat_while(is_xid_continue);
                    self.push(if goes_on { T::Name } else { kind }, start);
                }
                Err(()) => self.other_character(start),
            }
        }
        self.push(T::Eof, self.source.len());
    }

    fn number(&mut self, start: usize) {
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.eat_while(is_part);
        if let [b'.', b'0'..=b'9', ..] = self.rest().as_bytes() {
            self.logos.bump(1);
            self.eat_while(is_part);
        }
        let text = &self.source[start..self.offset()];
        if let [b'+' | b'-', b'0'..=b'9', ..] = self.rest().as_bytes()
            && text.ends_with(['e', 'E'])
            && !text.contains(['x', 'X'])
        {
            self.logos.bump(1);
            self.eat_while(is_part);
        }
        self.push(T::Number, start);
    }

    /// Finishes a string or a quoted word after its first quote.
    fn string(&mut self, start: usize, kind: TokenKind) {
        if kind == T::String && self.eat("\"\"") {
            let opening = self.span_from(start);
            self.skip_text(true, false);
            if self.eat(TRIPLE_QUOTE) {
                self.push(kind, start);
            } else {
                self.push(T::Error, start);
                self.unclosed_string(opening, true);
            }
        } else if let Some(length) = quoted_length(self.rest(), b'"') {
            self.logos.bump(length);
            self.push(kind, start);
        } else if kind == T::String
            && self.holes.len() == 1
            && let Some(hole) = self.holes.pop()
        {
            // The quote was meant to end the string around the hole.
            self.unclosed_hole(&hole, start);
            self.push(T::InterpolationEnd, start);
        } else {
            self.skip_line();
            let span = self.push(T::Error, start);
            self.unclosed_string(span, false);
        }
    }

    fn character(&mut self, start: usize) {
        if let Some(length) = quoted_length(self.rest(), b'\'') {
            self.logos.bump(length);
            self.push(T::Char, start);
            return;
        }
        self.skip_line();
        let span = self.push(T::Error, start);
        self.report(
            span,
            "this character literal is never closed",
            "close it with `'`, as in `'a'`",
        );
    }

    fn word(&mut self, start: usize) {
        if self.eat("\"") {
            self.string(start, T::Word);
        } else if self.eat_while(is_xid_continue) {
            self.push(T::Word, start);
        } else {
            self.skip_line();
            let span = Span::new(self.push(T::Error, start).start, start as u32 + 1);
            let help =
                "a word looks like `#lamp` or `#\"pick up\"`, and a comment starts with `//`";
            self.report(span, "`#` must be followed by a word", help);
        }
    }

    fn line_comment(&mut self, start: usize) {
        self.skip_line();
        let text = &self.source[start..self.offset()];
        let is_doc = text.starts_with("///") && !text.starts_with("////");
        let kind = if is_doc { T::DocComment } else { T::LineComment };
        self.out.comments.push(Token { kind, span: self.span_from(start) });
    }

    fn block_comment(&mut self, start: usize) {
        let opening = self.span_from(start);
        if let Some(length) = memmem::find(self.rest().as_bytes(), b"*/") {
            self.logos.bump(length + 2);
            self.out.comments.push(Token { kind: T::BlockComment, span: self.span_from(start) });
        } else {
            self.logos.bump(self.rest().len());
            self.push(T::Error, start);
            self.report(opening, "this comment is never closed", "close it with `*/`");
        }
    }

    /// A name that starts outside ASCII, or a character with no meaning.
    fn other_character(&mut self, start: usize) {
        let first = self.source[start..].chars().next().unwrap_or_default();
        if is_xid_start(first) {
            self.eat_while(is_xid_continue);
            self.push(T::Name, start);
            return;
        }
        let span = self.span_from(start);
        let help = match first {
            '“' | '”' | '„' | '‘' | '’' | '`' => {
                self.skip_line();
                "write a string in straight double quotes: `\"text\"`"
            }
            '$' => "an interpolated string starts with `$\"`",
            '–' | '—' | '−' => "write a minus sign as `-`",
            _ if first.is_whitespace() => "replace it with a plain space",
            _ => "remove it, or put it in a string",
        };
        self.eat_while(|c| c == first);
        self.push(T::Error, start);
        self.report(span, &format!("unexpected character `{}`", first.escape_debug()), help);
    }

    /// Reads the literal text of an interpolated string, up to its next hole or its end.
    fn interpolation_text(&mut self, opening: Span) {
        let is_multiline = opening.range().len() > 2;
        let start = self.offset();
        self.skip_text(is_multiline, true);
        if self.offset() > start {
            self.push(T::InterpolationText, start);
        }
        let start = self.offset();
        if self.eat("{") {
            let brace = self.push(T::HoleStart, start);
            self.holes.push(Hole { opening, brace, brackets: 0 });
            return;
        }
        if !self.eat(if is_multiline { TRIPLE_QUOTE } else { "\"" }) {
            self.unclosed_string(opening, is_multiline);
        }
        self.push(T::InterpolationEnd, start);
    }

    /// Deals with what is special inside a hole. Returns false if an ordinary token comes next.
    fn step_in_hole(&mut self) -> bool {
        self.eat_while(|c| matches!(c, ' ' | '\t' | '\r' | '\x0C'));
        let start = self.offset();
        let next = self.rest().bytes().next();
        let Some(mut hole) = self.holes.pop() else { return false };
        match next {
            None | Some(b'\n') => {
                self.unclosed_hole(&hole, start);
                self.push(T::InterpolationEnd, start);
                return true;
            }
            Some(b'}') if hole.brackets == 0 => {
                self.logos.bump(1);
                self.push(T::HoleEnd, start);
                self.interpolation_text(hole.opening);
                return true;
            }
            Some(b':') if hole.brackets == 0 => {
                self.eat_while(|c| !matches!(c, '}' | '"' | '\r' | '\n'));
                self.push(T::FormatSpec, start);
                self.holes.push(hole);
                return true;
            }
            Some(b'(' | b'[' | b'{') => hole.brackets += 1,
            Some(b')' | b']' | b'}') => hole.brackets = hole.brackets.saturating_sub(1),
            Some(_) => {}
        }
        self.holes.push(hole);
        false
    }

    /// Moves to the closing quotes, to a hole, or to where the string had to end.
    fn skip_text(&mut self, is_multiline: bool, has_holes: bool) {
        let bytes = self.rest().as_bytes();
        let mut at = 0;
        loop {
            at += match &bytes[at..] {
                [] => break,
                [b'\n', ..] | [b'\r', b'\n', ..] | [b'"', ..] if !is_multiline => break,
                // Of a longer run of quotes, the last three close the string.
                [b'"', b'"', b'"', b'"', ..] => 1,
                [b'"', b'"', b'"', ..] => break,
                [b'\\', b'u', b'{', ..] => 3,
                [b'\\', b'\\' | b'"', ..] | [b'{', b'{', ..] => 2,
                [b'{', ..] if has_holes => break,
                _ => 1,
            };
        }
        self.logos.bump(at);
    }

    fn unclosed_hole(&mut self, hole: &Hole, at: usize) {
        self.out.code.push(Token { kind: T::HoleEnd, span: Span::at(at as u32) });
        let help = "close it with `}` on the same line, or write `{{` for a brace";
        self.report(hole.brace, "this `{` in a string is never closed", help);
    }

    fn unclosed_string(&mut self, span: Span, is_multiline: bool) {
        let help = match is_multiline {
            true => "close it with `\"\"\"`",
            false => "close it with `\"` on the same line, or use `\"\"\"` for several lines",
        };
        self.report(span, "this string is never closed", help);
    }

    fn report(&mut self, span: Span, message: &str, help: &str) {
        if self.out.errors.len() < MAX_ERRORS {
            self.out.errors.push(Diagnostic::error(span, message).with_help(help));
        }
    }

    fn offset(&self) -> usize {
        self.logos.span().end
    }

    fn rest(&self) -> &'a str {
        self.logos.remainder()
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(start as u32, self.offset() as u32)
    }

    fn push(&mut self, kind: TokenKind, start: usize) -> Span {
        let span = self.span_from(start);
        self.out.code.push(Token { kind, span });
        span
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.logos.bump(text.len());
        }
        found
    }

    fn eat_while(&mut self, test: impl Fn(char) -> bool) -> bool {
        let rest = self.rest();
        let length = rest.find(|c| !test(c)).unwrap_or(rest.len());
        self.logos.bump(length);
        length > 0
    }

    fn skip_line(&mut self) {
        let rest = self.rest();
        let line = &rest[..memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        // Editors show what follows as a line of its own, so it must not vanish into the comment.
        if let Some(at) = memchr(b'\r', line.trim_end().as_bytes()) {
            let place = Span::at((self.offset() + at) as u32);
            self.report(
                place,
                "this line ends in a CR alone",
                "save the file with LF or CRLF line ends",
            );
        }
        self.logos.bump(line.trim_end_matches('\r').len());
    }
}

/// The length of `text` up to and including its first unescaped `quote`, if that is on the first line.
fn quoted_length(text: &str, quote: u8) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += memchr3(quote, b'\\', b'\n', bytes.get(at..)?)?;
        match bytes[at..] {
            [b'\n', ..] | [b'\\', b'\n', ..] => return None,
            [b'\\', ..] => at += 2,
            _ => return Some(at + 1),
        }
    }
}

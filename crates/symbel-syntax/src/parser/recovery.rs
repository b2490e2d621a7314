//! Reporting mistakes, and finding a place to go on from.
//!
//! Line ends mean nothing in valid code, but they are good evidence of what broken code meant.

use super::{Parser, T, TokenKind};
use crate::lexer::literal::Decoded;
use crate::{Diagnostic, MAX_ERRORS, Span, foreign_word_help};

/// How many tokens ahead a closing bracket is looked for, which keeps recovery linear.
const SEARCH_LIMIT: usize = 128;

enum Closer {
    At(usize),
    /// The statement goes on past the search limit, as a long literal does.
    FarOff,
    Missing,
}

impl Parser<'_> {
    /// Reports a mistake that leaves the structure of the code clear.
    pub(super) fn report(&mut self, span: Span, message: &str, help: &str) {
        self.push_error(Diagnostic::error(span, message).with_help(help));
    }

    /// Like [`report`](Self::report), unless an earlier error in this statement may be the cause.
    pub(super) fn report_if_sound(&mut self, span: Span, message: &str, help: &str) {
        if self.failed_at.is_none() {
            self.report(span, message, help);
        }
    }

    pub(super) fn push_error(&mut self, error: Diagnostic) {
        if !self.gave_up && self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        }
    }

    /// The value of a literal, or `None` with its fault reported.
    pub(super) fn decoded<V>(&mut self, result: Decoded<V>) -> Option<V> {
        result.map_err(|error| self.push_error(*error)).ok()
    }

    /// Reports a syntax error, and goes quiet.
    pub(super) fn fail(&mut self, span: Span, message: &str, help: &str) {
        self.fail_with(|_| Diagnostic::error(span, message).with_help(help));
    }

    pub(super) fn fail_with(&mut self, error: impl FnOnce(&Self) -> Diagnostic) {
        // The lexer has reported its error tokens, and the holes that it closed itself.
        let is_known = self.at(T::Error) || (self.at(T::HoleEnd) && self.span().is_empty());
        if self.failed_at.is_none() && !is_known && self.errors.len() < MAX_ERRORS {
            let error = self.foreign_word_error().unwrap_or_else(|| error(self));
            self.push_error(error);
        }
        self.go_quiet();
    }

    pub(super) fn go_quiet(&mut self) {
        self.failed_at = Some(self.position);
    }

    /// Starts a statement or declaration, where errors are worth reporting again.
    pub(super) fn begin(&mut self) {
        self.lead = self.position;
        self.failed_at =
            self.failed_at.filter(|&position| position == self.position && !self.on_new_line());
    }

    /// Blames a word of another language, if one starts the statement or stands at the error.
    fn foreign_word_error(&self) -> Option<Diagnostic> {
        [self.lead, self.position, self.position.saturating_sub(1)].into_iter().find_map(
            |position| {
                let word = self.text_at(position);
                let help = foreign_word_help(word)?;
                // Most of these words make good names too, as in `use(key)` or `out val`.
                let is_keyword = match self.kind_at(position + 1) {
                    _ if position != self.lead && position != self.position => {
                        matches!(word, "new" | "not" | "await") && !self.on_new_line()
                    }
                    T::Name | T::String | T::Number | T::Word | T::Char | T::Void => true,
                    T::LBrace | T::Colon => position == self.lead,
                    T::LParen => {
                        self.at(T::LBrace) || matches!(word, "foreach" | "elif" | "and" | "or")
                    }
                    _ => false,
                };
                (is_keyword && (position <= self.lead || !self.on_new_line())).then(|| {
                    let message = format!("Symbel has no `{word}`");
                    Diagnostic::error(self.token_at(position).span, message).with_help(help)
                })
            },
        )
    }

    /// Reports that `what` should stand at the current token.
    pub(super) fn expected(&mut self, what: &str, help: &str) {
        self.fail_with(|p| p.expectation(what).with_help(help));
    }

    fn expectation(&self, what: &str) -> Diagnostic {
        // What is missing at the end of a line is shown there, not on the next one.
        if self.position > self.lead && (self.on_new_line() || self.at(T::Eof)) {
            let place = if self.at(T::Eof) { "file" } else { "line" };
            let message = format!("expected {what} before the end of the {place}");
            return Diagnostic::error(Span::at(self.previous_end()), message);
        }
        let found = match self.kind {
            T::Eof => "the end of the file".into(),
            T::String | T::InterpolationStart => "a string".into(),
            _ => format!("`{}`", self.text().chars().take(40).collect::<String>()),
        };
        Diagnostic::error(self.span(), format!("expected {what}, found {found}"))
    }

    /// Reads a sign that must be here.
    pub(super) fn expect(&mut self, kind: TokenKind, help: &str) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected(&format!("`{}`", kind.spelling()), help);
        }
        found
    }

    /// Reads the bracket that closes the one at position `open`.
    pub(super) fn close(&mut self, open: usize, close: TokenKind) {
        if self.eat(close) {
            return;
        }
        self.fail_with(|p| {
            let close = close.spelling();
            p.misplaced_operator().unwrap_or_else(|| {
                p.expectation(&format!("`{close}`"))
                    .with_secondary(p.tokens[open].span, "opened here")
                    .with_help(format!("close the `{}` with `{close}`", p.text_at(open)))
            })
        });
        if let Closer::At(closer) = self.find_closer(close) {
            self.move_to(closer + 1);
        }
    }

    /// The error for an operator that cannot follow an expression.
    fn misplaced_operator(&self) -> Option<Diagnostic> {
        let (message, help) = match self.kind {
            T::PlusPlus | T::MinusMinus => (
                format!("`{}` is a statement, and has no value", self.text()),
                "put it on a line of its own",
            ),
            _ if self.assignment_sign().is_some() => (
                "an assignment is a statement, and has no value".into(),
                "write `==` to compare, or put the assignment on a line of its own",
            ),
            T::Name if matches!(self.text(), "and" | "or") => {
                (format!("Symbel has no `{}`", self.text()), crate::foreign_word_help(self.text())?)
            }
            T::Arrow => ("unexpected `->`".into(), "reach a member with `.`"),
            T::FatArrow => ("unexpected `=>`".into(), "a closure looks like `fn(x) => x + 1`"),
            T::Colon if self.peek(1) == T::Colon => {
                ("unexpected `::`".into(), "reach a member with `.`")
            }
            _ => return None,
        };
        Some(Diagnostic::error(self.span(), message).with_help(help))
    }

    /// Finds `close` later in the current statement.
    fn find_closer(&self, close: TokenKind) -> Closer {
        let mut depth = 0;
        for position in self.position..self.position + SEARCH_LIMIT {
            match self.kind_at(position) {
                kind if kind == close && depth == 0 => return Closer::At(position),
                T::LParen | T::LBracket | T::LBrace | T::HoleStart => depth += 1,
                T::RParen | T::RBracket | T::RBrace | T::HoleEnd if depth > 0 => depth -= 1,
                T::RParen | T::RBracket | T::RBrace | T::HoleEnd | T::Semi | T::Eof => {
                    return Closer::Missing;
                }
                _ => {}
            }
        }
        Closer::FarOff
    }

    /// After an item that began at `before` and has no comma: whether the list goes on.
    pub(super) fn mend_list(&mut self, before: usize, close: TokenKind) -> bool {
        if self.misplaced_operator().is_some() || matches!(self.find_closer(close), Closer::Missing)
        {
            return false;
        }
        self.expected(&format!("`,` or `{}`", close.spelling()), "put a comma between the items");
        if self.position == before {
            self.skip_group();
        }
        true
    }

    /// Reads the `;` that ends a statement or declaration.
    pub(super) fn semicolon(&mut self) {
        if self.eat(T::Semi) {
            return;
        }
        if self.on_new_line() || self.at_end() || matches!(self.kind, T::RBrace | T::Else) {
            self.fail(Span::at(self.previous_end()), "missing `;`", "end the statement with `;`");
        } else {
            self.fail_with(|p| {
                p.misplaced_operator().unwrap_or_else(|| {
                    p.expectation("`;`")
                        .with_help("end the statement here, or add the missing operator or comma")
                })
            });
            self.skip_statement();
        }
    }

    /// Skips to the end of the line, or past a `;` or a block, whichever is first.
    pub(super) fn skip_statement(&mut self) {
        while !self.at_end() && !self.at(T::RBrace) {
            let is_last = matches!(self.kind, T::Semi | T::LBrace);
            self.skip_group();
            if is_last {
                self.eat(T::Semi);
            }
            if is_last || (self.on_new_line() && !self.at(T::LBrace)) {
                break;
            }
        }
    }

    /// Skips one token, or all of a block or an interpolated string.
    pub(super) fn skip_group(&mut self) {
        let (mut braces, mut strings) = (0, 0);
        while !self.at(T::Eof) && (strings > 0 || !self.at_end()) {
            match self.kind {
                T::InterpolationStart => strings += 1,
                T::InterpolationEnd => strings -= 1,
                T::LBrace if strings == 0 => braces += 1,
                T::RBrace if strings == 0 => braces -= 1,
                _ => {}
            }
            self.bump();
            if braces <= 0 && strings <= 0 {
                break;
            }
        }
    }

    /// Reads `{`, whatever `element` reads until the `}`, and that. An unindented token for which
    /// `is_outside` holds is taken as a sign that the `}` is missing.
    pub(super) fn braces(
        &mut self,
        is_outside: impl Fn(&Self) -> bool,
        mut element: impl FnMut(&mut Self),
    ) {
        let open = self.position;
        if !self.expect(T::LBrace, "put the body between `{` and `}`") {
            return;
        }
        while !self.eat(T::RBrace) {
            if self.at_end() || (self.is_unindented() && is_outside(self)) {
                return self.unclosed_brace(open);
            }
            self.begin();
            let before = self.position;
            element(self);
            if self.position == before {
                self.skip_group();
            }
        }
    }

    pub(super) fn unclosed_brace(&mut self, open: usize) {
        // An unclosed string or comment has swallowed the brace.
        if self.kind_at(self.position - 1) == T::Error {
            self.go_quiet();
        }
        self.failed_at = self.failed_at.filter(|&position| position == self.position);
        self.lead = self.position;
        self.fail_with(|p| {
            Diagnostic::error(p.tokens[p.likely_unclosed(open)].span, "this `{` is never closed")
                .with_help("add the missing `}`")
        });
    }

    /// The first `{` from `open` on whose `}` is indented less than the line that opened it.
    fn likely_unclosed(&self, open: usize) -> usize {
        let mut braces = Vec::new();
        let mut indent = 0;
        for position in open + 1..self.position {
            let token = self.tokens[position];
            if self.starts_line(position) {
                let before = self.source[..token.span.start as usize].bytes().rev();
                indent = before.take_while(|&byte| byte != b'\n').count();
            }
            if token.kind == T::LBrace {
                braces.push((position, indent));
            } else if token.kind == T::RBrace
                && let Some((brace, opened_at)) = braces.pop()
                && indent < opened_at
            {
                return brace;
            }
        }
        open
    }
}

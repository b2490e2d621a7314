//! Tokens to a tree, by recursive descent with no backtracking.
//!
//! - Where a type and an expression start alike, [`lookahead`] decides from a table made in one pass.
//! - Every cycle of the grammar passes through [`Parser::nested`], which bounds the depth.
//! - Every rule returns a node. After a syntax error the parser is quiet until the next statement or
//!   declaration, so one mistake gives one message; see [`recovery`].

mod expr;
mod item;
mod lookahead;
mod primary;
mod recovery;
mod stmt;
mod ty;

use unicode_normalization::UnicodeNormalization;

use crate::ast::{File, Name, SmolStr};
use crate::lexer::{Lexed, Token, TokenKind};
use crate::{Diagnostic, MAX_ERRORS, MAX_NESTING, Span, with_stack};
use TokenKind as T;

/// The tree of a lexed file, and the errors of both lexer and parser in source order.
pub(crate) fn parse(source: &str, lexed: &Lexed) -> (File, Vec<Diagnostic>) {
    let mut parser = Parser {
        source,
        tokens: &lexed.code,
        comments: &lexed.comments,
        type_closers: lookahead::type_closers(&lexed.code),
        position: 0,
        kind: lexed.code[0].kind,
        depth: 0,
        errors: Vec::new(),
        failed_at: None,
        lead: 0,
        gave_up: false,
        in_case_label: false,
        else_is_claimed: false,
    };
    let file = with_stack(|| parser.file());
    let mut errors = parser.errors;
    errors.extend_from_slice(&lexed.errors);
    errors.sort_by_key(|error| error.primary.span.start);
    errors.truncate(MAX_ERRORS);
    (file, errors)
}

struct Parser<'a> {
    source: &'a str,
    tokens: &'a [Token],
    comments: &'a [Token],
    type_closers: Vec<u32>,
    /// The index of the current token; never past the end-of-file token.
    position: usize,
    /// The kind of the current token.
    kind: TokenKind,
    depth: u32,
    errors: Vec<Diagnostic>,
    /// The position of the latest syntax error, while the parser is quiet.
    failed_at: Option<usize>,
    /// The position of the first token of the current statement or declaration.
    lead: usize,
    /// Set once nesting is too deep; nothing more is read or reported.
    gave_up: bool,
    in_case_label: bool,
    /// Whether an `else` after the current statement could belong to an enclosing `if`.
    else_is_claimed: bool,
}

impl<'a> Parser<'a> {
    fn token_at(&self, position: usize) -> Token {
        self.tokens[position.min(self.tokens.len() - 1)]
    }

    fn kind_at(&self, position: usize) -> TokenKind {
        self.token_at(position).kind
    }

    fn text_at(&self, position: usize) -> &'a str {
        &self.source[self.token_at(position).span.range()]
    }

    /// The kind of the token `distance` past the current one.
    fn peek(&self, distance: usize) -> TokenKind {
        self.kind_at(self.position + distance)
    }

    fn span(&self) -> Span {
        self.tokens[self.position].span
    }

    fn text(&self) -> &'a str {
        self.text_at(self.position)
    }

    /// The current token as a name. An accent is the same whether it is stored with its letter or after it.
    fn letters(&self) -> SmolStr {
        let text = self.text();
        if text.is_ascii() { SmolStr::new(text) } else { text.nfc().collect() }
    }

    fn start(&self) -> u32 {
        self.span().start
    }

    fn previous_end(&self) -> u32 {
        self.position.checked_sub(1).map_or(0, |previous| self.tokens[previous].span.end)
    }

    /// From `start` to the last token read, or empty if none has been read since.
    fn span_from(&self, start: u32) -> Span {
        let end = self.previous_end();
        Span::new(start.min(end), end)
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.kind == kind
    }

    fn at_word(&self, soft_keyword: &str) -> bool {
        self.at(T::Name) && self.text() == soft_keyword
    }

    /// Whether the code ends here: at the end of the file, or of a hole in a string.
    fn at_end(&self) -> bool {
        matches!(self.kind, T::Eof | T::FormatSpec | T::HoleEnd)
    }

    /// Whether the token at `position` follows the one before it with nothing between.
    fn is_joined(&self, position: usize) -> bool {
        self.token_at(position - 1).span.end == self.token_at(position).span.start
    }

    fn starts_line(&self, position: usize) -> bool {
        let gap = |previous| {
            self.token_at(previous).span.end as usize..self.token_at(position).span.start as usize
        };
        position.checked_sub(1).is_none_or(|previous| self.source[gap(previous)].contains('\n'))
    }

    fn on_new_line(&self) -> bool {
        self.starts_line(self.position)
    }

    fn move_to(&mut self, position: usize) {
        self.position = position.min(self.tokens.len() - 1);
        self.kind = self.tokens[self.position].kind;
    }

    fn bump(&mut self) -> Span {
        let span = self.span();
        self.move_to(self.position + 1);
        span
    }

    /// Reads `count` tokens as one.
    fn bump_several(&mut self, count: usize) -> Span {
        let start = self.start();
        self.move_to(self.position + count);
        self.span_from(start)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn eat_word(&mut self, soft_keyword: &str) -> bool {
        self.at_word(soft_keyword) && self.eat(T::Name)
    }

    /// Reads a name, which an error would call `what`.
    fn name(&mut self, what: &str) -> Name {
        if self.at(T::Name) {
            return Name { text: self.letters(), span: self.bump() };
        }
        if self.kind.is_keyword() && !self.on_new_line() {
            let name = Name { text: self.letters(), span: self.span() };
            self.fail(
                name.span,
                &format!("`{}` is a reserved word", name.text),
                "choose another name",
            );
            self.bump();
            return name;
        }
        self.missing_name(what)
    }

    fn missing_name(&mut self, what: &str) -> Name {
        self.expected(what, "a name starts with a letter or `_`");
        Name { text: SmolStr::default(), span: Span::at(self.previous_end()) }
    }

    /// Runs `rule` one level deeper. Past the limit the rest of the file is dropped, so that `rule`
    /// sees its end and returns at once.
    fn nested<R>(&mut self, rule: impl FnOnce(&mut Self) -> R) -> R {
        self.depth += 1;
        self.check_depth(0);
        let result = with_stack(|| rule(self));
        self.depth -= 1;
        result
    }

    /// Enforces the limit on a node that lies `extra` levels below the current one.
    fn check_depth(&mut self, extra: u32) {
        if self.depth + extra > MAX_NESTING && !self.gave_up {
            let message = format!("this code is nested more than {MAX_NESTING} levels deep");
            self.report(self.span(), &message, "move the inner part into a variable or a function");
            self.gave_up = true;
            self.move_to(usize::MAX);
        }
    }

    /// Reads the opening bracket that is the current token, items between commas, and `close`.
    fn list<I>(&mut self, close: TokenKind, mut item: impl FnMut(&mut Self) -> I) -> Vec<I> {
        let open = self.position;
        self.bump();
        let mut items = Vec::new();
        self.rest_of_list(open, close, |p| items.push(item(p)));
        items
    }

    /// Like [`list`](Self::list), from the start of an item.
    fn rest_of_list(&mut self, open: usize, close: TokenKind, mut item: impl FnMut(&mut Self)) {
        self.nested(|p| {
            while !p.at(close) && !p.at_end() && !matches!(p.kind, T::Semi | T::RBrace) {
                let before = p.position;
                item(p);
                if !p.eat(T::Comma) && (p.at(close) || !p.mend_list(before, close)) {
                    break;
                }
            }
        });
        self.close(open, close);
    }
}

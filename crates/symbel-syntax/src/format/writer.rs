//! The cursor that copies tokens and comments to the output.
//!
//! A comment stays between the same two tokens. It is written as late as possible, so that one after a
//! statement lies outside that statement's groups, and before a group opens, for the same reason.

use super::Piece;
use crate::{Span, Token, TokenKind as T};

pub(super) struct Writer<'a> {
    source: &'a str,
    /// The code, with each interpolated string as one token and no trailing commas.
    tokens: Vec<Token>,
    comments: Vec<Token>,
    next_token: usize,
    next_comment: usize,
    /// The end of the last token or comment written.
    written: u32,
    /// Whether a blank line before the next token is kept.
    keeps_blank: bool,
    pieces: Vec<Piece<'a>>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a str, all: &[Token]) -> Writer<'a> {
        let (mut tokens, mut comments) = (Vec::<Token>::with_capacity(all.len() + 1), Vec::new());
        let mut open_strings = 0;
        for &token in all {
            match (token.kind, tokens.last_mut()) {
                (_, Some(string)) if open_strings > 0 => string.span.end = token.span.end,
                (kind, _) if kind.is_comment() => comments.push(token),
                (
                    T::RParen | T::RBracket | T::RBrace | T::Gt | T::Semi | T::Colon | T::LBrace,
                    Some(last),
                ) if last.kind == T::Comma => {
                    *last = token;
                }
                _ => tokens.push(token),
            }
            open_strings += i32::from(token.kind == T::InterpolationStart);
            open_strings -= i32::from(token.kind == T::InterpolationEnd);
        }
        tokens.push(Token { kind: T::Eof, span: Span::at(source.len() as u32) });
        let pieces = Vec::with_capacity(tokens.len() * 3);
        Writer {
            source,
            tokens,
            comments,
            next_token: 0,
            next_comment: 0,
            written: 0,
            keeps_blank: false,
            pieces,
        }
    }

    pub fn finish(mut self) -> Vec<Piece<'a>> {
        self.comments();
        self.pieces
    }

    fn next(&self) -> Token {
        self.tokens[self.next_token]
    }

    fn previous(&self) -> Option<Token> {
        self.next_token.checked_sub(1).map(|index| self.tokens[index])
    }

    pub fn at(&self, kind: T) -> bool {
        self.next().kind == kind
    }

    /// Whether the author put the next token on a later line than the last.
    pub fn at_new_line(&self) -> bool {
        self.previous()
            .is_some_and(|previous| self.line_breaks(previous.span.end, self.next().span.start) > 0)
    }

    /// Whether the author broke the line after the bracket that comes next.
    pub fn opens_rows(&self) -> bool {
        self.line_breaks(self.next().span.end, self.tokens[self.next_token + 1].span.start) > 0
    }

    /// Whether the brace that comes next is closed at once.
    pub fn is_empty_pair(&self) -> bool {
        self.tokens[self.next_token + 1].kind == T::RBrace
    }

    /// The gap within the braces that come next and close at `end`: a hard line, unless the author
    /// wrote them on one line.
    pub fn one_line_gap(&self, end: u32) -> Piece<'static> {
        let is_broken = self.source[Span::new(self.next().span.start, end).range()].contains('\n');
        if is_broken { Piece::HardLine } else { Piece::Line }
    }

    fn line_breaks(&self, start: u32, end: u32) -> usize {
        self.source[Span::new(start, end).range()].bytes().filter(|&byte| byte == b'\n').count()
    }

    /// Copies the next token.
    pub fn token(&mut self) {
        self.comments();
        let span = self.next().span;
        self.pieces.push(Piece::Text(&self.source[span.range()]));
        self.written = span.end;
        self.keeps_blank = false;
        self.next_token += 1;
    }

    /// Copies the next token if it is a `kind`.
    pub fn token_if(&mut self, kind: T) -> bool {
        let found = self.at(kind);
        if found {
            self.token();
        }
        found
    }

    /// Copies the next token, and adds a space.
    pub fn word(&mut self) {
        self.token();
        self.space();
    }

    /// Copies the next token between spaces.
    pub fn spaced(&mut self) {
        self.space();
        self.word();
    }

    /// Copies the tokens of a type, a heading or a literal, up to offset `end`.
    pub fn through(&mut self, end: u32) {
        self.run(|next| next.span.end <= end);
    }

    /// Like [`through`](Self::through), up to the next token of one of these kinds.
    pub fn until(&mut self, kinds: &[T]) {
        self.run(|next| !kinds.contains(&next.kind));
    }

    fn run(&mut self, goes_on: impl Fn(Token) -> bool) {
        let mut previous = None;
        while goes_on(self.next()) {
            let kind = self.next().kind;
            if previous.replace(kind).is_some_and(|previous| are_spaced_in_heading(previous, kind))
            {
                self.space();
            }
            self.token();
        }
    }

    pub fn space(&mut self) {
        self.gap(Piece::Space);
    }

    /// Adds a space or a possible line break.
    pub fn gap(&mut self, piece: Piece<'a>) {
        self.trailing_comments();
        self.pieces.push(piece);
    }

    /// Adds a gap between statements or rows, where the author's blank line is kept.
    pub fn separator(&mut self, piece: Piece<'a>) {
        self.gap(piece);
        self.keeps_blank = true;
    }

    pub fn trailing_comma(&mut self) {
        self.pieces.push(Piece::TrailingComma);
    }

    pub fn group(&mut self, content: impl FnOnce(&mut Self)) {
        self.comments();
        self.pieces.push(Piece::Open);
        content(self);
        self.pieces.push(Piece::Close);
    }

    pub fn indented(&mut self, content: impl FnOnce(&mut Self)) {
        self.pieces.push(Piece::Indent);
        content(self);
        self.pieces.push(Piece::Dedent);
    }

    /// Writes `content` after a space, or on the next line if it does not fit on this one.
    pub fn fill(&mut self, content: impl FnOnce(&mut Self)) {
        self.group(|w| {
            w.gap(Piece::Line);
            content(w);
        });
    }

    /// Copies a pair of brackets with `content` indented between them, and `edge` just inside each.
    pub fn brackets(&mut self, edge: Piece<'a>, content: impl FnOnce(&mut Self)) {
        self.group(|w| {
            w.token();
            w.indented(|w| {
                w.gap(edge);
                content(w);
                w.comments();
            });
            w.gap(edge);
            w.token();
        });
    }

    /// Copies a pair of brackets that hold at most comments.
    pub fn empty_brackets(&mut self, is_padded: bool) {
        self.token();
        self.indented(Self::comments);
        if is_padded {
            self.space();
        }
        self.token();
    }

    fn pending_comment(&self) -> Option<Token> {
        self.comments
            .get(self.next_comment)
            .copied()
            .filter(|comment| comment.span.end <= self.next().span.start)
    }

    /// Writes the comments on the line of the last token.
    fn trailing_comments(&mut self) {
        while let Some(comment) = self.pending_comment()
            && self.next_token > 0
            && self.line_breaks(self.written, comment.span.start) == 0
        {
            self.comment(comment);
        }
    }

    /// Writes all that lies before the next token.
    fn comments(&mut self) {
        self.trailing_comments();
        let is_closing = matches!(self.next().kind, T::RParen | T::RBracket | T::RBrace | T::Eof);
        let mut has_own_line = false;
        while let Some(comment) = self.pending_comment() {
            let is_first = !has_own_line
                && self
                    .previous()
                    .is_some_and(|token| matches!(token.kind, T::LParen | T::LBracket | T::LBrace));
            let breaks = self.line_breaks(self.written, comment.span.start);
            self.line_break(if is_first { breaks.min(1) } else { breaks });
            self.comment(comment);
            has_own_line = true;
        }
        if has_own_line || self.keeps_blank {
            match self.line_breaks(self.written, self.next().span.start) {
                _ if is_closing && has_own_line => self.line_break(1),
                breaks if !is_closing && (has_own_line || breaks > 1) => self.line_break(breaks),
                _ => {}
            }
            self.keeps_blank = false;
        }
    }

    fn line_break(&mut self, count: usize) {
        if count > 0 {
            self.pieces.push(if count > 1 { Piece::BlankLine } else { Piece::HardLine });
        }
    }

    fn comment(&mut self, comment: Token) {
        let text = self.source[comment.span.range()].trim_end();
        if comment.kind != T::BlockComment || text.contains('\n') {
            self.pieces.extend([Piece::Remark(text), Piece::HardLine]);
        } else {
            self.pieces.extend([Piece::Space, Piece::Text(text)]);
            if !matches!(self.next().kind, T::Comma | T::Semi | T::RParen | T::RBracket) {
                self.pieces.push(Piece::Space);
            }
        }
        self.written = comment.span.end;
        self.next_comment += 1;
    }
}

/// Whether a space stands between two tokens of a type or of the heading of a declaration.
fn are_spaced_in_heading(left: T, right: T) -> bool {
    let is_word = |kind: T| kind.is_keyword() || matches!(kind, T::Name | T::String);
    match (left, right) {
        (T::Comma | T::Arrow | T::Colon, _) | (_, T::Arrow | T::Colon | T::At) => true,
        (T::Fn | T::Name, T::LParen) => false,
        (T::Gt | T::RBracket | T::RParen | T::Question | T::Coalesce, _) => {
            is_word(right) || right == T::LParen
        }
        (T::Import, _) => true,
        _ => is_word(left) && (is_word(right) || right == T::LParen),
    }
}

//! One version of one file, with all that its text alone tells.

use std::cell::OnceCell;
use std::sync::Arc;

use symbel_compiler::Syntax;
use symbel_syntax::ast::{Item, ItemKind};
use symbel_syntax::{ColumnUnit, LineIndex, Position, Span, Token};

use super::declarations::Declarations;

/// Converts between offsets and the protocol's positions.
pub struct Lines(LineIndex);

impl Lines {
    /// A byte-order mark on disk is hidden by editors, but one in the text that they send is a character.
    pub fn new(text: &str, is_from_editor: bool) -> Lines {
        let has_lone_return = text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'));
        let shows_mark = is_from_editor && text.starts_with('\u{feff}');
        if !has_lone_return && !shows_mark {
            return Lines(LineIndex::new(text));
        }
        // The protocol also ends a line at a lone CR. These replacements keep every offset.
        let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
        let text = lines.join("\r\n").replacen('\u{feff}', "\u{fffd}", shows_mark.into());
        Lines(LineIndex::new(&text))
    }

    pub fn offset(&self, position: lsp_types::Position) -> u32 {
        let position = Position { line: position.line, column: position.character };
        self.0.offset(position, ColumnUnit::Utf16)
    }

    pub fn position(&self, offset: u32) -> lsp_types::Position {
        let Position { line, column } = self.0.position(offset, ColumnUnit::Utf16);
        lsp_types::Position { line, character: column }
    }

    pub fn range(&self, span: Span) -> lsp_types::Range {
        lsp_types::Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// The parts of `span` on each line.
    pub fn split(&self, span: Span) -> impl Iterator<Item = Span> {
        (self.0.line(span.start)..=self.0.line(span.end))
            .filter_map(|line| self.0.line_span(line))
            .map(move |line| Span::new(line.start.max(span.start), line.end.min(span.end)))
            .filter(|part| part.start < part.end)
    }
}

pub struct Source {
    pub path: String,
    pub syntax: Syntax,
    /// Comments included.
    pub tokens: Vec<Token>,
    pub lines: Lines,
    declarations: OnceCell<Declarations>,
}

impl Source {
    pub fn parse(path: &str, text: &str, is_from_editor: bool) -> Source {
        let parsed = symbel_syntax::parse(text);
        Source {
            path: path.to_owned(),
            syntax: Syntax {
                text: text.into(),
                tree: Arc::new(parsed.file),
                errors: parsed.errors,
            },
            tokens: parsed.tokens,
            lines: Lines::new(text, is_from_editor),
            declarations: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.syntax.text
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text().get(span.range()).unwrap_or_default()
    }

    pub fn items(&self) -> &[Item] {
        &self.syntax.tree.items
    }

    /// The item that starts last before `offset`, and the stretch from it to the next.
    pub fn item_around(&self, offset: u32) -> Option<(&Item, Span)> {
        let after = self.items().partition_point(|item| item.span.start <= offset);
        let item = &self.items()[after.checked_sub(1)?];
        let end = self.items().get(after).map_or(u32::MAX, |next| next.span.start);
        Some((item, Span::new(item.span.start, end)))
    }

    pub fn has_main(&self) -> bool {
        let is_main =
            |item: &Item| matches!(&item.kind, ItemKind::Function(it) if it.name.text == "main");
        self.items().iter().any(is_main)
    }

    pub fn declarations(&self) -> &Declarations {
        self.declarations.get_or_init(|| Declarations::of(self))
    }

    /// The tokens of code that end at or before `offset`, the last first.
    pub fn code_before(&self, offset: u32) -> impl Iterator<Item = Token> + Clone {
        let count = self.tokens.partition_point(|token| token.span.end <= offset);
        self.tokens[..count].iter().rev().copied().filter(|token| !token.kind.is_comment())
    }

    /// The first token of code that starts at or after `offset`.
    pub fn code_after(&self, offset: u32) -> Option<Token> {
        let count = self.tokens.partition_point(|token| token.span.start < offset);
        self.tokens[count..].iter().copied().find(|token| !token.kind.is_comment())
    }

    /// The token that a cursor at `offset` is in, or at the end of.
    pub fn token_at(&self, offset: u32) -> Option<Token> {
        let count = self.tokens.partition_point(|token| token.span.end < offset);
        self.tokens.get(count).copied().filter(|token| token.span.start < offset)
    }

    /// `file.sy:line`, for messages.
    pub fn locate(&self, span: Span) -> String {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        format!("{name}:{}", self.lines.position(span.start).line + 1)
    }
}

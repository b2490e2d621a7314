//! Tells types from expressions without parsing anything twice.

use super::{Parser, T};
use crate::lexer::Token;

/// For each `<` or `(` that encloses only tokens that types are made of, the index of its closer;
/// 0 for every other token.
pub(super) fn type_closers(tokens: &[Token]) -> Vec<u32> {
    let mut closers = vec![0; tokens.len()];
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            T::Lt | T::LParen => open.push(index),
            T::Gt | T::RParen => match open.pop() {
                Some(opener) if (tokens[opener].kind == T::Lt) == (token.kind == T::Gt) => {
                    closers[opener] = index as u32;
                }
                _ => open.clear(),
            },
            T::Name | T::Dot | T::Comma | T::Question | T::Coalesce => {}
            T::Fn | T::Task | T::Void | T::Arrow => {}
            T::LBracket if tokens[index + 1].kind == T::RBracket => {}
            T::RBracket if index > 0 && tokens[index - 1].kind == T::LBracket => {}
            _ => open.clear(),
        }
    }
    closers
}

impl Parser<'_> {
    /// The position after the bracketed types that open at `position`, if that is what they are.
    fn after_type_group(&self, position: usize) -> Option<usize> {
        self.type_closers
            .get(position)
            .filter(|&&closer| closer != 0)
            .map(|&closer| closer as usize + 1)
    }

    /// The position after `<...>` if that stands at `position`, and else `position` itself.
    pub(super) fn after_type_args(&self, position: usize) -> usize {
        match self.kind_at(position) {
            T::Lt => self.after_type_group(position).unwrap_or(position),
            _ => position,
        }
    }

    /// The position after the `a`, `a.b`, `a<...>` or `a.b<...>` whose first name is at `position`.
    pub(super) fn after_named_type(&self, position: usize) -> usize {
        let is_qualified =
            self.kind_at(position + 1) == T::Dot && self.kind_at(position + 2) == T::Name;
        self.after_type_args(position + if is_qualified { 3 } else { 1 })
    }

    /// The position after the type at the current token, if a type could stand there.
    fn after_type(&self) -> Option<usize> {
        let mut at = self.position;
        loop {
            match self.kind_at(at) {
                T::Name => at = self.after_named_type(at),
                T::Void => at += 1,
                T::LParen => at = self.after_type_group(at)?,
                T::Task if self.kind_at(at + 1) == T::Fn => {
                    at += 1;
                    continue;
                }
                T::Fn => {
                    at = self.after_type_group(at + 1)?;
                    if self.kind_at(at) == T::Arrow {
                        at += 1;
                        continue;
                    }
                }
                _ => return None,
            }
            break;
        }
        loop {
            match self.kind_at(at) {
                T::Question | T::Coalesce => at += 1,
                T::LBracket if self.kind_at(at + 1) == T::RBracket => at += 2,
                _ => return Some(at),
            }
        }
    }

    /// The position of the name, if a type and a name come next.
    pub(super) fn declared_name(&self) -> Option<usize> {
        let name = self.after_type()?;
        let (before, after) = (self.kind_at(name - 1), self.kind_at(name + 1));
        let is_name = match self.kind_at(name) {
            T::Name if matches!(before, T::Question | T::Coalesce) => {
                !matches!(after, T::Colon | T::Dot | T::LParen | T::LBracket)
            }
            T::Name if after == T::Name && self.text_at(name) == "as" => false,
            // An unfinished line, before a statement that is no declaration.
            T::Name if matches!(after, T::Dot | T::LParen | T::Name) => !self.starts_line(name),
            T::Name => true,
            // `int class = 1;` is best reported as a declaration with a bad name.
            kind => kind.is_keyword() && after == T::Assign,
        };
        is_name.then_some(name)
    }

    /// Whether the name at `position` is followed by parameters, perhaps after type parameters.
    pub(super) fn has_params(&self, position: usize) -> bool {
        self.kind_at(position) == T::Name
            && self.kind_at(self.after_type_args(position + 1)) == T::LParen
    }

    /// Whether a declaration that cannot be a statement starts here.
    pub(super) fn at_item(&self) -> bool {
        match self.kind {
            T::Private | T::At => true,
            T::Task => self.peek(1) != T::Fn,
            T::Fn => self.peek(1) == T::Name,
            // `main() {`, but not `switch (x) {`.
            T::Name if self.peek(1) == T::LParen => {
                self.is_unindented()
                    && self
                        .after_type_group(self.position + 1)
                        .is_some_and(|end| self.kind_at(end) == T::LBrace)
            }
            T::Name if matches!(self.text(), "push" | "next") => false,
            _ => {
                self.at_type_or_import()
                    || self.declared_name().is_some_and(|name| self.has_params(name))
            }
        }
    }

    /// Whether a declaration that cannot be a member starts here.
    pub(super) fn at_type_or_import(&self) -> bool {
        match self.kind {
            T::Class | T::Struct | T::Interface | T::Enum | T::Import | T::Extern => true,
            T::Name => self.item_keyword(false).is_some(),
            _ => false,
        }
    }

    /// The current name, if it is a soft keyword that starts a declaration here.
    pub(super) fn item_keyword(&self, is_extern: bool) -> Option<&str> {
        // `state s = ...;` and `frame f() { }` use the word as a type.
        let names_a_thing = || match (self.peek(1), self.peek(2)) {
            (T::Name, T::Semi) => is_extern,
            (T::Name, T::Assign | T::Comma) => false,
            (T::Name, _) => !self.has_params(self.position + 1),
            _ => false,
        };
        let word = self.text();
        let is_keyword = match word {
            "set" | "frame" | "state" | "symbol" => names_a_thing(),
            "test" => matches!(self.peek(1), T::String | T::LBrace),
            "extend" => {
                names_a_thing() || (self.peek(1) == T::Lt && !self.has_params(self.position))
            }
            _ => false,
        };
        is_keyword.then_some(word)
    }

    pub(super) fn is_unindented(&self) -> bool {
        self.source[..self.start() as usize].ends_with('\n')
    }
}

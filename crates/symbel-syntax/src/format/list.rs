//! The layouts of items between commas.

use super::{Piece, Writer};

impl Writer<'_> {
    /// Items with no brackets, which run on to indented lines.
    pub(super) fn series<I>(&mut self, items: &[I], item: impl Fn(&mut Self, &I)) {
        let Some((first, rest)) = items.split_first() else { return };
        item(self, first);
        self.indented(|w| {
            for next in rest {
                w.token();
                w.fill(|w| item(w, next));
            }
        });
    }

    /// Items in parentheses: all on one line, or each on its own.
    pub(super) fn arguments<I>(&mut self, items: &[I], item: impl Fn(&mut Self, &I)) {
        self.bracketed(items, false, false, item);
    }

    /// The items of a literal. If it must be broken, short items share lines.
    pub(super) fn literal<I>(
        &mut self,
        items: &[I],
        are_short: bool,
        item: impl Fn(&mut Self, &I),
    ) {
        self.bracketed(items, self.opens_rows(), are_short, item);
    }

    fn bracketed<I>(
        &mut self,
        items: &[I],
        has_rows: bool,
        are_short: bool,
        item: impl Fn(&mut Self, &I),
    ) {
        if items.is_empty() {
            return self.empty_brackets(false);
        }
        self.brackets(if has_rows { Piece::HardLine } else { Piece::SoftLine }, |w| {
            w.rows(items, has_rows, are_short, item);
            w.trailing_comma();
        });
    }

    /// Items inside brackets. With `has_rows`, the author's line breaks between them are kept.
    pub(super) fn rows<I>(
        &mut self,
        items: &[I],
        has_rows: bool,
        are_short: bool,
        item: impl Fn(&mut Self, &I),
    ) {
        let Some((first, rest)) = items.split_first() else { return };
        item(self, first);
        for next in rest {
            self.token();
            if has_rows && self.at_new_line() {
                self.separator(Piece::HardLine);
                item(self, next);
            } else if has_rows || are_short {
                self.fill(|w| item(w, next));
            } else {
                self.gap(Piece::Line);
                item(self, next);
            }
        }
    }
}

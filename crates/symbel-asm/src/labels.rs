//! The labels of one function.

use foldhash::HashMap;
use symbel_bytecode::BlockId;
use symbel_syntax::Span;

use crate::errors::{Errors, Fallible, declared_twice};
use crate::syntax::{Name, Term};

#[derive(Default)]
pub(crate) struct Labels<'a>(HashMap<&'a str, (BlockId, Span)>);

impl<'a> Labels<'a> {
    pub fn add(&mut self, label: &'a Name<'_>, block: BlockId) -> Fallible {
        match *self.0.entry(&label.text).or_insert((block, label.span)) {
            (_, first) if first == label.span => Ok(()),
            (_, first) => Err(declared_twice("label", &label.text, label.span, first).into()),
        }
    }

    /// The block that an operand names.
    pub fn find(&self, term: &Term<'_>, source: &str, errors: &Errors) -> Fallible<BlockId> {
        let name = &source[term.span.range()];
        let help = "a jump stays in its function, and its label is declared as `name:`";
        let unknown = || errors.unknown(term.span, "label", name, self.0.keys(), help);
        self.0.get(name).map_or_else(unknown, |found| Ok(found.0))
    }
}

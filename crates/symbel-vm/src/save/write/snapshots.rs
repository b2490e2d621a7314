//! Writes snapshots. Their parts are objects too, so that a save shares what they share.

use symbel_bytecode::GlobalId;

use super::{Writer, Written};
use crate::object::{Object, Part, Snapshot};
use crate::save::format::SnapshotTag;

impl<'a> Writer<'a> {
    pub(super) fn snapshot(&mut self, snapshot: Snapshot<'a>) {
        self.out.number(SnapshotTag::Whole as u64);
        self.out.number(snapshot.random());
        self.out.number(snapshot.parts().len() as u64);
        for part in snapshot.parts() {
            self.parts.insert(part.word(), part);
            self.reference(part.word());
        }
    }

    /// Whether it is a part of a snapshot, whose type is not one of the module's.
    pub(super) fn is_part(&self, object: Object<'a>) -> bool {
        object.ty().index() >= self.module.types.len()
    }

    pub(super) fn part(&mut self, object: Object<'a>) -> Written {
        match self.parts[&object.word()] {
            Part::Rows { global: GlobalId(global), first, values } => {
                let index = self.saved_globals.binary_search(&global);
                let index = index.expect("every variable that has a row is saved");
                for number in [SnapshotTag::Rows as usize, index, first as usize, values.len()] {
                    self.out.number(number as u64);
                }
                values.iter().try_for_each(|value| self.value(value.ty(), value.cells()))?;
            }
            Part::Pairs(pairs) => {
                self.out.number(SnapshotTag::Pairs as u64);
                self.out.number(pairs.iter().len() as u64);
                for (object, copy) in pairs.iter() {
                    self.reference(object.word());
                    self.reference(copy.word());
                }
            }
        }
        Ok(())
    }

    fn reference(&mut self, word: u64) {
        let number = self.number(word);
        self.out.number(number.into());
    }
}

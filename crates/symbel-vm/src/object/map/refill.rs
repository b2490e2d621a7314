//! Copying ranges of entries between maps of one type, with their stamps, as snapshots do.

use std::cell::Cell;
use std::ops::Range;

use super::{DEAD, Map, capacity_for};
use crate::error::Outcome;
use crate::object::Call;
use crate::object::snapshot::same_words;
use crate::object::value::copy;

impl<'a> Map<'a> {
    /// How many entries it has numbers for, the dead included.
    pub(in crate::object) fn entry_count(self) -> usize {
        self.used()
    }

    /// The number and the words of each live entry in a range.
    fn live(self, numbers: Range<usize>) -> impl Iterator<Item = (usize, &'a [Cell<u64>])> {
        let entries = numbers.map(move |number| (number, self.entry(number)));
        entries.filter(|(_, entry)| entry[0].get() & DEAD == 0)
    }

    /// Whether `other` holds just the live entries with these numbers, bit for bit.
    pub(in crate::object) fn piece_matches(self, numbers: Range<usize>, other: Map<'a>) -> bool {
        if numbers.len() == other.used() {
            let words = numbers.start * self.words..numbers.end * self.words;
            return same_words(&self.entries()[words], other.entries());
        }
        let mut others = other.entries().chunks_exact(self.words);
        self.live(numbers).all(|(_, entry)| others.next().is_some_and(|it| same_words(entry, it)))
            && others.next().is_none()
    }

    /// Makes room for a [refill](Self::refill) with `len` entries. May collect.
    pub fn reserve_for(self, call: &mut Call<'a>, len: usize) -> Outcome {
        if len > self.head().room.get() as usize { self.make_room(call, len) } else { Ok(()) }
    }

    /// Replaces its entries with some of other maps. A loop over it goes on after the stamp that it
    /// has come to.
    pub(in crate::object) fn refill(
        self,
        call: &mut Call<'a>,
        pieces: impl Iterator<Item = (Map<'a>, Range<usize>)> + Clone,
    ) -> Outcome {
        let len = pieces.clone().map(|(map, numbers)| map.live(numbers).count()).sum();
        self.reserve_for(call, len)?;
        let head = self.head();
        if head.room.get() == 0 {
            return Ok(());
        }
        call.drop_references(self.entries(), self.shape);
        self.rebuild(&[], &[], capacity_for(len));
        for (map, numbers) in pieces {
            assert!(std::ptr::eq(map.shape, self.shape));
            for (from, entry) in map.live(numbers) {
                let (number, hash) = (self.used(), map.hashes()[from].get());
                head.used.set(number as u32 + 1);
                head.last_stamp.update(|stamp| stamp.max(entry[0].get()));
                self.hashes()[number].set(hash);
                self.index().insert(hash, number);
                copy(self.entry(number), entry);
            }
        }
        head.len.set(head.used.get());
        Ok(())
    }
}

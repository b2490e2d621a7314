//! The open-addressed index over the entries of a [map](super::map).

use std::cell::Cell;

/// The slots of a map. At most half are taken.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    pub slots: &'a [Cell<u32>],
    /// There are 2 to the power of this many.
    pub bits: u32,
}

impl<'a> Index<'a> {
    #[inline(always)]
    pub fn home(self, hash: u32) -> usize {
        (hash >> (32 - self.bits)) as usize
    }

    /// The slot at `at`, counted round the end.
    #[inline(always)]
    pub fn slot(self, at: usize) -> &'a Cell<u32> {
        &self.slots[at & (self.slots.len() - 1)]
    }

    /// The number of the entry in a slot, if that may have `hash`.
    #[inline(always)]
    pub fn number_if(self, slot: u32, hash: u32) -> Option<usize> {
        let rest = (slot ^ (hash << self.bits)) as usize;
        (rest < self.slots.len()).then(|| rest - 1)
    }

    #[inline(always)]
    pub fn insert(self, hash: u32, number: usize) {
        let mut at = self.home(hash);
        while self.slot(at).get() != 0 {
            at += 1;
        }
        self.slot(at).set(hash << self.bits | (number as u32 + 1));
    }

    /// Empties a slot, moves back those that probing would no longer reach, and gives how many it saw.
    pub fn remove(self, start: usize, hashes: &[Cell<u32>]) -> usize {
        let mask = self.slots.len() - 1;
        let (mut gap, mut at) = (start, start + 1);
        while let slot @ 1.. = self.slot(at).get() {
            let home = self.home(hashes[(slot as usize & mask) - 1].get());
            if at.wrapping_sub(home) & mask >= at - gap {
                self.slot(gap).set(slot);
                gap = at;
            }
            at += 1;
        }
        self.slot(gap).set(0);
        at - start
    }
}

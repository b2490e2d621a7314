//! A dense bitmap of the references that one collection has met, for a heap that fits no cache.
//!
//! The marks of such a heap are spread over thousands of pages, so each test of one is a miss. This
//! fits a cache, and lets the marker pass over an object that it has met before without touching it.

use std::ops::Range;

/// No two objects start within this many bytes of each other.
const GRAIN: u64 = 16;
/// How many addresses it covers at most for each byte of pages, which may lie far apart.
const MOST_SPREAD: usize = 3;

/// It knows only of the addresses that it covers.
#[derive(Clone, Default)]
pub struct Seen {
    start: u64,
    /// Empty while it is off. The last word stands for all addresses that it does not cover.
    bits: Vec<u64>,
}

impl Seen {
    /// Forgets all, and covers the `addresses` in which `bytes` of pages lie. Without memory it is off.
    pub fn cover(&mut self, addresses: Range<u64>, bytes: usize) {
        let span = (addresses.end - addresses.start).min(bytes as u64 * MOST_SPREAD as u64);
        let words = (span / GRAIN / 64) as usize + 1;
        self.start = addresses.start;
        self.bits.clear();
        if self.bits.try_reserve_exact(words).is_ok() {
            self.bits.resize(words, 0);
        }
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        8 * self.bits.capacity()
    }

    /// Notes a reference, and tells whether it is known to have been noted before.
    #[inline(always)]
    pub fn replace(&mut self, reference: u64) -> bool {
        let Some(last) = self.bits.len().checked_sub(1) else { return false };
        let index = reference.wrapping_sub(self.start) / GRAIN;
        let (word, bit) = ((index / 64).min(last as u64) as usize, 1 << (index % 64));
        let old = self.bits[word];
        self.bits[word] = old | bit;
        (old & bit != 0) & (word != last)
    }
}

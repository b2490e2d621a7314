//! Finds a pattern in a string.
//!
//! Most strings in games are short, and a search of one costs less than setting up a general searcher
//! does. So 16 places at a time are tested for the pattern's first and last byte, and only those that
//! have both are compared. That is quadratic at worst, so a search that goes on for long in vain is
//! handed to `memmem`, which is linear.

use wide::u8x16;

use crate::object::Span;

/// How much work, in bytes, may go into one match before `memmem` takes over.
const PATIENCE: usize = 1024;

/// The offsets of the matches of a pattern that is not empty. They do not overlap.
#[derive(Clone)]
pub struct Matches<'a> {
    text: Span<'a>,
    pattern: Span<'a>,
    first: u8x16,
    last: u8x16,
    /// The offset of the 16 places that `candidates` stands for.
    block: usize,
    candidates: u32,
}

impl<'a> Matches<'a> {
    /// The matches at or after the offset `from`.
    #[inline(always)]
    pub fn new(text: Span<'a>, pattern: Span<'a>, from: usize) -> Matches<'a> {
        let bytes = pattern.as_bytes();
        let (first, last) = (u8x16::splat(bytes[0]), u8x16::splat(bytes[bytes.len() - 1]));
        let mut matches = Matches { text, pattern, first, last, block: 0, candidates: 0 };
        matches.seek(from);
        matches
    }

    /// How many are left.
    #[inline(always)]
    pub fn total(mut self) -> usize {
        if self.pattern.len() > 1 {
            return self.count();
        }
        let mut total = self.candidates.count_ones() as usize;
        while self.seek(self.block + 16) {
            total += self.candidates.count_ones() as usize;
        }
        total
    }

    /// Moves to the places from `block` on, and tells whether the pattern fits at any.
    #[inline(always)]
    fn seek(&mut self, block: usize) -> bool {
        (self.block, self.candidates) = (block, 0);
        let Some(spare) = self.text.len().checked_sub(block + self.pattern.len()) else {
            return false;
        };
        let starts = u8x16::from_array(self.text.block(block)).simd_eq(self.first);
        let ends =
            u8x16::from_array(self.text.block(block + self.pattern.len() - 1)).simd_eq(self.last);
        self.candidates = (starts & ends).to_bitmask() & ((2 << spare.min(15)) - 1);
        true
    }
}

#[inline(never)]
fn find_far(text: Span<'_>, pattern: Span<'_>, from: usize) -> Option<usize> {
    Some(from + memchr::memmem::find(&text.as_bytes()[from..], pattern.as_bytes())?)
}

impl Iterator for Matches<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let (len, mut work) = (self.pattern.len(), 0);
        let found = loop {
            if self.candidates == 0 {
                self.seek(self.block + 16).then_some(())?;
                work += 16;
                if work > PATIENCE {
                    break find_far(self.text, self.pattern, self.block)?;
                }
                continue;
            }
            let at = self.block + self.candidates.trailing_zeros() as usize;
            self.candidates &= self.candidates - 1;
            if len == 1 {
                return Some(at);
            }
            if self.text.has_at(at, self.pattern) {
                break at;
            }
            work += len;
        };
        self.seek(found + len);
        Some(found)
    }
}

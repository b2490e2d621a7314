//! The number of each object, by its address.
//!
//! A hash table of a million addresses misses the cache several times for each. This keeps a plain
//! array for each stretch of memory that has objects, and hashes only the stretches.

use foldhash::HashMap;

use crate::abi::CLASS_SIZES;

/// No two objects start within this many bytes.
const GRAIN: u64 = CLASS_SIZES[0] as u64;
/// The grains in a stretch.
const STRETCH: usize = 1024;

#[derive(Default)]
pub struct Numbers(HashMap<u64, Box<[u32; STRETCH]>>);

impl Numbers {
    /// The number of an object, which `first` gives if it has none yet.
    #[inline]
    pub fn of(&mut self, address: u64, first: impl FnOnce() -> u32) -> u32 {
        let grain = address / GRAIN;
        let stretch =
            self.0.entry(grain / STRETCH as u64).or_insert_with(|| Box::new([0; STRETCH]));
        let number = &mut stretch[(grain % STRETCH as u64) as usize];
        if *number == 0 {
            *number = first();
        }
        *number
    }
}

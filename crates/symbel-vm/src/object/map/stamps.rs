//! The stamps of a map as saves hold them: counted from 1, without the bit that marks a dead entry.

use super::{DEAD, Map};
use crate::error::Outcome;
use crate::object::{AnyKeys, Call, Value};

impl<'a> Map<'a> {
    /// Those of its entries, in order.
    pub fn stamps(self) -> impl Iterator<Item = u64> {
        let stamps = self.entries().chunks_exact(self.words).map(|entry| entry[0].get());
        stamps.filter(|stamp| stamp & DEAD == 0).map(|stamp| stamp >> 1)
    }

    /// The last that it has given out.
    pub fn last_stamp(self) -> u64 {
        self.head().last_stamp.get() >> 1
    }

    /// Makes `stamp`, which no entry's is above, the last that it has given out.
    pub fn set_last_stamp(self, stamp: u64) {
        self.head().last_stamp.set(stamp << 1);
    }

    /// Adds an entry with a stamp above all others, and tells whether its key was new.
    pub fn append_stamped<'v>(
        self,
        call: &mut Call<'a>,
        stamp: u64,
        key: Value<'v>,
        value: Value<'v>,
    ) -> Outcome<bool>
    where
        'a: 'v,
    {
        let (len, call) = (self.len(), &mut Call::new(call));
        self.set_last_stamp(stamp - 1);
        self.set::<AnyKeys>(call, key, value).map(|()| self.len() > len)
    }
}

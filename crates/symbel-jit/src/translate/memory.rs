//! Reads and writes of script data, and the values that need not be read again.
//!
//! A remembered reference needs no root: it is only found again through the place that still holds it.

use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::Kind;
use symbel_bytecode::analysis::Location;

use super::Translator;
use crate::backend::emitter::Values;

/// How many places are remembered. More would only be spilled.
const CAPACITY: usize = 24;
/// Likewise for the entries of maps.
const MOST_ENTRIES: usize = 4;

/// Where a value lies: at `base + index * stride + offset`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// What may overwrite it; `None` if nothing can.
    pub location: Option<Location>,
    pub kind: Kind,
    /// `None` for the context.
    pub base: Option<Value>,
    /// With its stride.
    pub index: Option<(Value, i64)>,
    pub offset: i32,
}

impl Place {
    /// A word of an object, or with no `base` of the context.
    pub fn word(location: Option<Location>, base: Option<Value>, offset: i32) -> Place {
        Place { location, kind: Kind::Int, base, index: None, offset }
    }
}

/// What some places are known to hold, the most recently used last.
#[derive(Clone, Default)]
pub struct Memory {
    known: Vec<(Place, Value)>,
    /// A map followed by a key, and the address of its entry.
    entries: Vec<(Values, Value)>,
}

impl Memory {
    pub fn recall(&mut self, place: Place) -> Option<Value> {
        let position = self.known.iter().rposition(|known| known.0 == place)?;
        self.known[position..].rotate_left(1);
        self.known.last().map(|known| known.1)
    }

    pub fn remember(&mut self, place: Place, value: Value) {
        if self.known.len() == CAPACITY {
            self.known.remove(0);
        }
        self.known.push((place, value));
    }

    /// The entry of the map and key that `args` start with.
    pub fn recall_entry(
        &self,
        args: &[Value],
        same: impl Fn(Value, Value) -> bool,
    ) -> Option<Value> {
        let matches = |known: &Values| {
            known.len() <= args.len() && known.iter().zip(args).all(|(&a, &b)| same(a, b))
        };
        self.entries.iter().rfind(|known| matches(&known.0)).map(|known| known.1)
    }

    pub fn remember_entry(&mut self, map_and_key: &[Value], entry: Value) {
        if self.entries.len() == MOST_ENTRIES {
            self.entries.remove(0);
        }
        self.entries.push((map_and_key.into(), entry));
    }

    /// Forgets the places in the locations that are `written`.
    pub fn forget(&mut self, written: impl Fn(Location) -> bool) {
        self.known.retain(|(place, _)| !place.location.is_some_and(&written));
    }

    /// Keeps the places that hold these values, and no entries.
    pub fn retain_values(&mut self, keep: impl Fn(Value) -> bool) {
        self.entries.clear();
        self.known.retain(|&(_, value)| keep(value));
    }

    pub fn intersect(&mut self, other: &Memory) {
        self.known.retain(|known| other.known.contains(known));
        self.entries.retain(|entry| other.entries.contains(entry));
    }
}

impl Translator<'_> {
    pub(super) fn read(&mut self, place: Place) -> Value {
        self.read_with(place, |this, address| {
            this.code.load_leaf(place.kind, address, place.offset)
        })
    }

    /// Recalls the value at `place`, or has `load` read it, given its address short of the offset.
    pub(super) fn read_with(
        &mut self,
        place: Place,
        load: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        self.memory.recall(place).unwrap_or_else(|| {
            let address = self.address(place);
            let value = load(self, address);
            self.memory.remember(place, value);
            value
        })
    }

    /// Stores without a barrier.
    pub(super) fn write(&mut self, place: Place, value: Value) {
        let address = self.address(place);
        self.code.store_leaf(place.kind, value, address, place.offset);
        // Within a location, two places with different offsets are different leaves.
        self.memory
            .known
            .retain(|(known, _)| (known.location, known.offset) != (place.location, place.offset));
        self.memory.remember(place, value);
    }

    /// The address of `place`, short of its offset.
    pub(super) fn address(&mut self, place: Place) -> Value {
        let base = place.base.unwrap_or_else(|| self.code.context());
        let Some((index, stride)) = place.index else { return base };
        // The leaves of an element share its address, which is remembered like a word before them.
        let element = Place { index: place.index, ..Place::word(None, place.base, -8) };
        self.memory.recall(element).unwrap_or_else(|| {
            let distance = self.code.times(index, stride);
            let address = self.code.ins().iadd(base, distance);
            if stride != 8 {
                self.memory.remember(element, address);
            }
            address
        })
    }
}

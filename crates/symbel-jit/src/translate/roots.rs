//! Shows the collector the references that a frame holds.
//!
//! A frame has two [`RootFrame`](symbel_vm::abi::RootFrame)s. The *record* serves calls. It is linked
//! at the first that needs it and stays so until the function returns, and a reference that it already
//! holds is not stored again. The *spare* serves the slow paths of allocation, which fill it from
//! nothing and link it in the record's stead.
//!
//! So the collector reads the record only during a call, and before each call that may collect, every
//! slot below its count is made a live reference or null.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{StackSlot, Value};
use foldhash::HashSet;
use symbel_vm::abi::offset::{ROOT_COUNT, ROOT_FIRST, ROOT_PREVIOUS, ROOTS};

use super::Translator;
use crate::backend::emitter::Values;

/// The root frames of a function.
#[derive(Default)]
pub struct Roots {
    /// What is known of the record at this point.
    pub record: Record,
    record_area: Option<StackSlot>,
    spare_area: Option<StackSlot>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Linked {
    #[default]
    No,
    Maybe,
    Yes,
}

/// What the record is known to hold.
#[derive(Clone, Default)]
pub struct Record {
    linked: Linked,
    count: Option<usize>,
    slots: Vec<Option<Value>>,
}

impl Record {
    /// For a block whose later edges may come from code that has not linked the record.
    pub fn unknown() -> Record {
        Record { linked: Linked::Maybe, ..Record::default() }
    }

    pub fn intersect(&mut self, other: &Record) {
        if self.linked != other.linked {
            self.linked = Linked::Maybe;
        }
        self.count = self.count.filter(|_| self.count == other.count);
        self.slots.truncate(other.slots.len());
        self.slots
            .iter_mut()
            .zip(&other.slots)
            .for_each(|(own, other)| *own = own.filter(|_| own == other));
    }
}

impl Translator<'_> {
    /// Makes the record show just the references `held`, for a call that may collect.
    pub(super) fn show_roots(&mut self, held: &[Value]) {
        let held = self.collectable(held);
        if held.is_empty() && self.roots.record.linked == Linked::No {
            return;
        }
        let taken = self.store_roots(&held);
        let count = taken.iter().rposition(|&taken| taken).map_or(0, |last| last + 1);
        let null = self.int(0);
        for slot in (0..count).filter(|&slot| !taken[slot]) {
            self.set_slot(slot, null);
        }
        if self.roots.record.count.replace(count) != Some(count) {
            let (count, record) = (self.int(count as i64), self.record(0));
            self.code.store(count, record, ROOT_COUNT);
        }
    }

    /// Stores references before a loop whose calls may collect, and which keeps them live throughout.
    pub(super) fn pin_roots(&mut self, held: &[Value]) {
        let held = self.collectable(held);
        self.store_roots(&held);
        let record = &mut self.roots.record;
        record.slots.iter_mut().for_each(|slot| *slot = slot.filter(|value| held.contains(value)));
        record.count = None;
        if record.linked == Linked::No {
            record.linked = Linked::Maybe;
        }
    }

    /// Gives each of `held` a slot of the linked record, and tells which slots those are.
    fn store_roots(&mut self, held: &[Value]) -> Vec<bool> {
        let mut missing: HashSet<_> = held.iter().copied().collect();
        let slots = &mut self.roots.record.slots;
        slots.resize(slots.len().max(held.len()), None);
        let mut taken: Vec<_> =
            slots.iter().map(|slot| slot.is_some_and(|value| missing.remove(&value))).collect();
        let free = taken.iter_mut().enumerate().filter(|(_, taken)| !**taken);
        for ((slot, taken), &value) in free.zip(held.iter().filter(|value| missing.contains(value)))
        {
            *taken = true;
            self.set_slot(slot, value);
        }
        if !held.is_empty()
            && std::mem::replace(&mut self.roots.record.linked, Linked::Yes) != Linked::Yes
        {
            let record = self.record(0);
            self.code.set(&[(ROOTS, record)]);
        }
        taken
    }

    fn set_slot(&mut self, slot: usize, value: Value) {
        if self.roots.record.slots[slot].replace(value) != Some(value) {
            let record = self.record(slot + 1);
            self.code.store(value, record, slot_offset(slot));
        }
    }

    /// Runs a slow path that may collect, with `held` in the spare frame.
    pub(super) fn with_spare_roots<T>(
        &mut self,
        held: &[Value],
        call: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let held = self.collectable(held);
        let maybe_linked = self.roots.record.linked != Linked::No;
        if held.is_empty() && !maybe_linked {
            return call(self);
        }
        let before = self.code.get(ROOTS);
        let previous = if maybe_linked { self.callers_roots() } else { before };
        // The word after the references keeps `before`, which would otherwise take a register.
        let spare =
            self.code.frame_area(&mut self.roots.spare_area, slot_offset(held.len() + 1) as u32);
        let count = self.code.int(held.len() as i64);
        self.code.store(previous, spare, ROOT_PREVIOUS);
        self.code.store(count, spare, ROOT_COUNT);
        for (slot, &value) in held.iter().chain([&before]).enumerate() {
            self.code.store(value, spare, slot_offset(slot));
        }
        self.code.set(&[(ROOTS, spare)]);
        let result = call(self);
        let before = self.code.load(I64, spare, slot_offset(held.len()));
        self.code.set(&[(ROOTS, before)]);
        result
    }

    /// Takes the record out of the list, before a return.
    pub(super) fn unlink_roots(&mut self) {
        if self.roots.record.linked != Linked::No {
            let previous = self.callers_roots();
            self.code.set(&[(ROOTS, previous)]);
        }
    }

    /// Once all else is written: has the function note its caller's frame, if it has a record. Code
    /// that is written after this unlinks the record wherever it was reached from.
    pub(super) fn finish_roots(&mut self) {
        self.roots.record.linked = Linked::No;
        if self.roots.record_area.is_some() {
            self.roots.record.linked = Linked::Maybe;
            self.code.at_start(|code| {
                let (previous, record) =
                    (code.get(ROOTS), code.frame_area(&mut self.roots.record_area, 0));
                code.store(previous, record, ROOT_PREVIOUS);
            });
        }
    }

    fn callers_roots(&mut self) -> Value {
        let record = self.record(0);
        self.code.load(I64, record, ROOT_PREVIOUS)
    }

    /// The address of the record, which has at least `slots` slots.
    fn record(&mut self, slots: usize) -> Value {
        self.code.frame_area(&mut self.roots.record_area, slot_offset(slots) as u32)
    }

    /// Each of `references` once, without null and the string constants.
    fn collectable(&self, references: &[Value]) -> Values {
        let mut values: Values = references
            .iter()
            .copied()
            .filter(|&value| self.code.constant(value).is_none())
            .collect();
        values.sort_unstable();
        values.dedup();
        values
    }
}

fn slot_offset(slot: usize) -> i32 {
    ROOT_FIRST + 8 * slot as i32
}

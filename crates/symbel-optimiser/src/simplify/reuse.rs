//! Value numbering, which also covers loads.
//!
//! Each slot of memory has a version, which changes whenever it may have been written. A load is
//! numbered along with that version, so a write forgets all its loads at once. An operation that may
//! fail is reused too: the second cannot fail if the first did not.

use std::hash::{Hash, Hasher};

use foldhash::{HashMap, HashMapExt};
use symbel_bytecode::library::Access;
use symbel_bytecode::{BlockId, Effect, Op, Operand, TypeId};

use super::facts::Definition;
use super::{Outcome, Simplifier};
use crate::ir::{Check, Flow, Inst, kind_of};
use crate::memory::{Memory, Slots, load_of, shrinking};

/// An operation, its operands, and the version of what it reads or the position of the result.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(Op, Operand, Operand, u32);

impl Hash for Key {
    // One word for each operand, where the derived hash would feed seven fields or more.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let word = |operand| match operand {
            Operand::Reg(reg) => u64::from(reg.0).rotate_left(36),
            Operand::Int(value) => value as u64,
            Operand::Float(bits) => bits.0,
            Operand::String(id) => !u64::from(id.0),
            Operand::Null => 1 << 63,
        };
        let Key(op, a, b, version) = *self;
        state.write_u128(u128::from(word(a)) << 64 | u128::from(word(b)));
        state.write_u32(version);
        op.hash(state);
    }
}

/// The values that the blocks seen so far have left in registers.
pub struct Available<'a> {
    flow: &'a Flow,
    memory: Memory<'a>,
    values: HashMap<Key, (Operand, BlockId)>,
    block: BlockId,
    versions: Vec<u32>,
    /// The versions at the end of each block, one block after another.
    final_versions: Vec<u32>,
    last_version: u32,
}

impl<'a> Available<'a> {
    pub fn new(memory: Memory<'a>, flow: &'a Flow, size: usize) -> Available<'a> {
        Available {
            flow,
            values: HashMap::with_capacity(size),
            block: BlockId(0),
            versions: vec![0; memory.slot_count()],
            final_versions: vec![0; memory.slot_count() * flow.cfg.block_count()],
            last_version: 0,
            memory,
        }
    }

    /// Starts a block. `is_done` tells which of its predecessors the walk has been through.
    pub fn enter(
        &mut self,
        block: BlockId,
        sources: &[BlockId],
        is_done: impl Fn(BlockId) -> bool,
    ) {
        self.block = block;
        let count = self.versions.len();
        let (mut changed, mut is_first) = (0, true);
        for &source in sources {
            let theirs = &self.final_versions[source.index() * count..][..count];
            if !is_done(source) {
                changed |= match self.flow.loops.innermost(block) {
                    Some(id) if self.flow.dominators.dominates(block, source) => {
                        self.memory.changed_in_loop(id)
                    }
                    _ => Slots::MAX,
                };
            } else if std::mem::take(&mut is_first) {
                self.versions.copy_from_slice(theirs);
            } else {
                let pairs = self.versions.iter().zip(theirs).rev();
                changed |= pairs.fold(0, |slots, (a, b)| slots << 1 | Slots::from(a != b));
            }
        }
        self.forget(changed);
    }

    pub fn leave(&mut self) {
        let count = self.versions.len();
        self.final_versions[self.block.index() * count..][..count].copy_from_slice(&self.versions);
    }

    fn forget(&mut self, mut slots: Slots) {
        self.last_version += 1;
        while slots != 0
            && let Some(version) = self.versions.get_mut(slots.trailing_zeros() as usize)
        {
            *version = self.last_version;
            slots &= slots - 1;
        }
    }

    fn load_key(&self, load: Op, a: Operand, b: Operand) -> Option<Key> {
        Some(Key(load, a, b, self.versions[self.memory.slot(load)?]))
    }

    fn get(&self, key: Key) -> Option<Operand> {
        let &(value, block) = self.values.get(&key)?;
        self.flow.dominators.dominates(block, self.block).then_some(value)
    }

    fn insert(&mut self, key: Option<Key>, value: Operand) {
        if let Some(key) = key {
            self.values.insert(key, (value, self.block));
        }
    }

    /// The earlier value of `key`. If there is none, `value` serves from here on.
    fn get_or_insert(&mut self, key: Key, value: Operand) -> Option<Operand> {
        let entry = self.values.entry(key).or_insert((value, self.block));
        if !self.flow.dominators.dominates(entry.1, self.block) {
            *entry = (value, self.block);
        }
        (entry.0 != value).then_some(entry.0)
    }

    /// Whether `array` had the length in the register `from`, has `to` now, and never shrank between.
    pub fn has_grown(&self, ty: TypeId, array: Operand, from: Operand, to: Operand) -> bool {
        let get = |op, value| self.get(self.load_key(op, array, value)?);
        from.reg().is_some()
            && get(shrinking(ty), from).is_some()
            && get(Op::Len { ty }, Operand::Null) == Some(to)
    }

    /// Records that `index` is in bounds, and returns whether that was known.
    fn note_in_bounds(&mut self, ty: TypeId, array: Operand, index: Operand) -> bool {
        let key = self.load_key(Op::Len { ty }, array, index);
        let known = key.is_some_and(|key| self.get(key).is_some());
        if !known {
            self.insert(key, index);
        }
        known
    }
}

impl Simplifier<'_> {
    /// Looks for an earlier instruction that did the work of `inst`, and records what `inst` leaves.
    pub(super) fn reuse(&mut self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        let key = match inst.effect() {
            Effect::Pure | Effect::Fails if inst.args.len() <= 2 && inst.results.len() == 1 => {
                Some(Key(op, a, b, 0))
            }
            Effect::Pure | Effect::Fails | Effect::Meters => None,
            Effect::Reads | Effect::ReadsOrFails => {
                if let Op::GetItem { ty, .. } = op
                    && self.available.note_in_bounds(ty, a, b)
                {
                    inst.check = Check::Passed;
                }
                self.available.load_key(op, a, b)
            }
            Effect::Allocates => return self.allocation(inst),
            Effect::Writes => return self.store(inst),
            Effect::Calls => return self.call(inst),
        };
        let Some(key) = key else { return Outcome::Keep };
        let result = inst.results[0];
        let earlier = self.available.get_or_insert(key, result.into());
        if let Op::Len { ty } = op {
            let length = earlier.unwrap_or(result.into());
            self.available.insert(self.available.load_key(shrinking(ty), a, length), length);
        }
        earlier
            .filter(|&value| self.fits(value, result.index()))
            .map_or(Outcome::Keep, Outcome::Replace)
    }

    fn fits(&self, value: Operand, register: usize) -> bool {
        self.program.module.fits(kind_of(self.kinds, value), self.kinds[register])
    }

    fn allocation(&mut self, inst: &Inst) -> Outcome {
        let (available, object) = (&mut self.available, inst.results[0].into());
        match inst.op {
            Op::New { ty } => {
                for (&value, leaf) in inst.args.iter().zip(0..) {
                    let key = available.load_key(Op::GetField { ty, leaf }, object, Operand::Null);
                    available.insert(key, value);
                }
            }
            Op::NewArray { ty } => {
                let key = available.load_key(Op::Len { ty }, object, Operand::Null);
                available.insert(key, Operand::Int(0));
            }
            _ => {}
        }
        Outcome::Keep
    }

    fn store(&mut self, inst: &Inst) -> Outcome {
        let available = &mut self.available;
        let changed = available.memory.changed_by(inst.op);
        let (Some(load), Some((&value, place))) = (load_of(inst.op), inst.args.split_last()) else {
            available.forget(changed);
            return Outcome::Keep;
        };
        let arg = |index| place.get(index).copied().unwrap_or(Operand::Null);
        let (a, b) = (arg(0), arg(1));
        if let Op::SetItem { ty, .. } = inst.op {
            // It stays even if it changes nothing, since the array may be frozen.
            available.note_in_bounds(ty, a, b);
        } else if available.load_key(load, a, b).and_then(|key| available.get(key)) == Some(value) {
            return Outcome::Remove;
        }
        available.forget(changed);
        available.insert(available.load_key(load, a, b), value);
        Outcome::Keep
    }

    fn call(&mut self, inst: &Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        let is_pure =
            matches!(op, Op::CallImport { import } if self.program.access(import) == Access::Pure);
        if !is_pure || inst.args.len() > 2 {
            let changed = self.available.memory.changed_by(op);
            self.available.forget(changed);
            return Outcome::Keep;
        }
        let mut outcome = Outcome::Remove;
        for (&result, position) in inst.results.iter().zip(0..) {
            match self.available.get_or_insert(Key(op, a, b, position), result.into()) {
                Some(value) if self.fits(value, result.index()) => self.replace(result, value),
                _ => outcome = Outcome::Keep,
            }
        }
        outcome
    }
}

//! Which instructions may change what a function's loads give.
//!
//! Memory is told apart by type and leaf, so a class of memory is named by the operation that loads
//! it. Each of the first classes that a function reads gets a *slot*: one bit of a [`Slots`].

use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::analysis::Location;
use symbel_bytecode::{MAX_OBJECT_LEAVES, Op, TypeId};

use crate::ir::{Body, Flow};
use crate::program::Program;

/// A set of slots.
pub type Slots = u64;

/// A load and its immediates, as one number.
type Class = u64;

pub struct Memory<'a> {
    program: &'a Program<'a>,
    /// By slot. There are few, so a search is quicker than hashing.
    classes: SmallVec<[Class; 16]>,
    locations: SmallVec<[Location; 16]>,
    /// What each call or resizing operation changes, as far as it was asked for.
    changed_by: HashMap<Op, Slots>,
    changed_in_loop: Vec<Slots>,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program<'a>, body: &Body, flow: &Flow) -> Memory<'a> {
        let mut memory = Memory {
            program,
            classes: SmallVec::new(),
            locations: SmallVec::new(),
            changed_by: HashMap::default(),
            changed_in_loop: vec![0; flow.loops.all().len()],
        };
        // Loops choose first, in case the slots run out.
        for in_loop in [true, false] {
            let blocks = flow.cfg.order().iter();
            for &id in blocks.filter(|&&id| flow.loops.innermost(id).is_some() == in_loop) {
                for inst in &body[id].insts {
                    memory.track(inst.op);
                    match inst.op {
                        Op::GetItem { ty, .. } => memory.track(Op::Len { ty }),
                        Op::Len { ty } if in_loop => memory.track(shrinking(ty)),
                        _ => {}
                    }
                }
            }
        }
        for (id, each) in flow.loops.all().iter().enumerate() {
            let insts = flow.loops.own_blocks(id).iter().flat_map(|&block| &body[block].insts);
            let own = insts.fold(0, |slots, inst| slots | memory.changed_by(inst.op));
            memory.changed_in_loop[id] |= own;
            if let Some(parent) = each.parent {
                memory.changed_in_loop[parent] |= memory.changed_in_loop[id];
            }
        }
        memory
    }

    #[inline]
    fn track(&mut self, load: Op) {
        if let Some((class, location)) = classify(load)
            && self.classes.len() < Slots::BITS as usize
            && !self.classes.contains(&class)
        {
            self.classes.push(class);
            self.locations.push(location);
        }
    }

    pub fn slot_count(&self) -> usize {
        self.classes.len()
    }

    #[inline]
    pub fn slot(&self, load: Op) -> Option<usize> {
        let (class, _) = classify(load)?;
        self.classes.iter().position(|&known| known == class)
    }

    /// The slots of the loads that may give another value after `op`, or fail where they did not.
    pub fn changed_by(&mut self, op: Op) -> Slots {
        let only = match op {
            Op::PushItem { ty } => Op::Len { ty },
            Op::PopItem { .. }
            | Op::Call { .. }
            | Op::CallMethod { .. }
            | Op::CallTable { .. }
            | Op::CallImport { .. } => return self.changed_by_summary(op),
            _ => match load_of(op) {
                Some(load) => load,
                None => return 0,
            },
        };
        self.slot(only).map_or(0, |slot| 1 << slot)
    }

    fn changed_by_summary(&mut self, op: Op) -> Slots {
        if self.classes.is_empty() {
            return 0;
        }
        *self.changed_by.entry(op).or_insert_with(|| {
            let summary = self.program.effects.of(op);
            let changed = |location| self.program.effects.may_write(&summary, location);
            (self.locations.iter().rev())
                .fold(0, |slots, &at| slots << 1 | Slots::from(changed(at)))
        })
    }

    pub fn changed_in_loop(&self, id: usize) -> Slots {
        self.changed_in_loop[id]
    }

    /// Whether nothing in the loop can change what `load` gives.
    pub fn is_stable(&self, load: Op, id: usize) -> bool {
        self.slot(load).is_some_and(|slot| self.changed_in_loop[id] >> slot & 1 == 0)
    }
}

#[inline]
fn classify(load: Op) -> Option<(Class, Location)> {
    let (row, id, leaf, location) = match load {
        Op::GetField { ty, leaf } => (0, ty.0, leaf, Location::Field(ty, leaf)),
        Op::GetGlobal { global, leaf } => (1, global.0, leaf, Location::Global(global, leaf)),
        Op::GetColumn { global, leaf } => (2, global.0, leaf, Location::Global(global, leaf)),
        Op::GetItem { ty, leaf } => (3, ty.0, leaf, Location::Items(ty)),
        Op::Len { ty } => (4, ty.0, 0, Location::Length(ty)),
        Op::PopItem { ty } => (5, ty.0, 0, Location::Length(ty)),
        _ => return None,
    };
    const { assert!(MAX_OBJECT_LEAVES <= 1 << 24) };
    Some((Class::from(id) << 32 | Class::from(leaf) << 8 | row, location))
}

/// Stands for a load that changes with the length of these arrays, except when they are pushed to.
pub fn shrinking(ty: TypeId) -> Op {
    Op::PopItem { ty }
}

/// The operation that reads what `store` writes. It takes the same operands, less the value.
pub fn load_of(store: Op) -> Option<Op> {
    Some(match store {
        Op::SetField { ty, leaf } => Op::GetField { ty, leaf },
        Op::SetItem { ty, leaf } => Op::GetItem { ty, leaf },
        Op::SetGlobal { global, leaf } => Op::GetGlobal { global, leaf },
        Op::SetColumn { global, leaf } => Op::GetColumn { global, leaf },
        _ => return None,
    })
}

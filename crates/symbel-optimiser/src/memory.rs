//! Which instructions may change what a function's loads give.
//!
//! Memory is told apart by type and leaf, so a class of memory is named by the operation that loads
//! it. Each of the first classes that a function reads gets a *slot*: one bit of a [`Slots`].

use foldhash::HashMap;
use symbel_bytecode::analysis::Location;
use symbel_bytecode::{Op, TypeId};

use crate::ir::{Body, Flow};
use crate::program::Program;

/// A set of slots.
pub type Slots = u64;

pub struct Memory<'a> {
    program: &'a Program<'a>,
    loads: Vec<(Op, Location)>,
    slots: HashMap<Op, u8>,
    /// What each call or resizing operation changes, as far as it was asked for.
    changed_by: HashMap<Op, Slots>,
    changed_in_loop: Vec<Slots>,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program<'a>, body: &Body, flow: &Flow) -> Memory<'a> {
        let mut memory = Memory {
            program,
            loads: Vec::new(),
            slots: HashMap::default(),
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

    fn track(&mut self, load: Op) {
        let location = match load {
            Op::GetField { ty, leaf } => Location::Field(ty, leaf),
            Op::GetGlobal { global, leaf } | Op::GetColumn { global, leaf } => {
                Location::Global(global, leaf)
            }
            Op::GetItem { ty, .. } => Location::Items(ty),
            Op::Len { ty } | Op::PopItem { ty } => Location::Length(ty),
            _ => return,
        };
        if self.loads.len() < Slots::BITS as usize {
            self.slots.entry(load).or_insert_with(|| {
                self.loads.push((load, location));
                self.loads.len() as u8 - 1
            });
        }
    }

    pub fn slot_count(&self) -> usize {
        self.loads.len()
    }

    pub fn slot(&self, load: Op) -> Option<usize> {
        self.slots.get(&load).map(|&slot| slot.into())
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
        if self.loads.is_empty() {
            return 0;
        }
        *self.changed_by.entry(op).or_insert_with(|| {
            let summary = self.program.effects.of(op);
            let changed = |location| self.program.effects.may_write(&summary, location);
            (self.loads.iter().rev())
                .fold(0, |slots, load| slots << 1 | Slots::from(changed(load.1)))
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

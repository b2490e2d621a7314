//! Keeps a number that a loop reads and writes in one place in a register as well.
//!
//! The stores stay, since the place can be seen after a failure, but the loads go.

use smallvec::SmallVec;
use symbel_bytecode::analysis::LoopId;
use symbel_bytecode::{BlockId, Op, Operand, Reg};

use super::hoist::size_of;
use crate::ir::{Body, Flow, Inst, registers};
use crate::memory::{Memory, load_of};
use crate::program::Program;

const MAX_LOOP_SIZE: usize = 200;
const MAX_PROMOTED: usize = 4;

/// Every loop must have a preheader. Returns whether the body needs repair.
pub fn promote(program: &Program, body: &mut Body, flow: &Flow) -> bool {
    let mut memory = Memory::new(program, body, flow);
    let homes = body.homes();
    let mut changed = false;
    for id in flow.innermost_loops() {
        let blocks = flow.loops.blocks(id);
        let is_small = size_of(body, blocks) <= MAX_LOOP_SIZE;
        let Some(preheader) = flow.entries(id).next().filter(|_| is_small) else { continue };
        for mut load in candidates(body, flow, id, &homes, &mut memory) {
            let variable = body.add_register(body.kinds[load.results[0].index()]);
            for &block in blocks {
                redirect(&mut body[block].insts, &load, variable);
            }
            load.results[0] = variable;
            body[preheader].insts.push(load);
            changed = true;
        }
    }
    changed
}

/// Loads from a fixed place that the loop changes only by storing to that very place.
fn candidates(
    body: &Body,
    flow: &Flow,
    id: LoopId,
    homes: &[BlockId],
    memory: &mut Memory,
) -> SmallVec<[Inst; 1]> {
    let insts = || flow.loops.blocks(id).iter().flat_map(|&block| &body[block].insts);
    let mut found = SmallVec::new();
    let mut unseen = memory.changed_in_loop(id);
    for load in insts().filter(|inst| matches!(inst.op, Op::GetField { .. } | Op::GetGlobal { .. }))
    {
        let slot = memory.slot(load.op).map_or(0, |slot| 1 << slot);
        if unseen & slot == 0
            || body.kinds[load.results[0].index()].referent().is_some()
            || registers(&load.args).any(|reg| flow.loops.contains(id, homes[reg.index()]))
        {
            continue;
        }
        unseen &= !slot;
        let is_safe = insts()
            .all(|inst| memory.changed_by(inst.op) & slot == 0 || stored(inst, load).is_some());
        if is_safe && found.len() < MAX_PROMOTED {
            found.push(load.clone());
        }
    }
    found
}

/// The value that `inst` stores where `load` reads.
fn stored(inst: &Inst, load: &Inst) -> Option<Operand> {
    let (&value, place) = inst.args.split_last()?;
    (load_of(inst.op) == Some(load.op) && *place == load.args[..]).then_some(value)
}

fn redirect(insts: &mut Vec<Inst>, load: &Inst, variable: Reg) {
    for position in (0..insts.len()).rev() {
        let inst = &mut insts[position];
        if inst.op == load.op && inst.args == load.args {
            inst.rewrite(Op::Move, &[variable.into()]);
        } else if let Some(value) = stored(inst, load) {
            insts.insert(position, Inst::copy(variable, value));
        }
    }
}

//! Moves what every round of a loop would compute alike to just before the loop.
//!
//! Only what cannot fail is moved, so it does not matter whether the loop would have reached it.

use symbel_bytecode::analysis::LoopId;
use symbel_bytecode::{BlockId, Effect, Exit, Op, Operand};

use crate::ir::{Block, Body, Flow, Inst, is_comparison, registers};
use crate::memory::Memory;
use crate::program::Program;

/// Each hoisted value holds a register throughout the loop.
const MAX_HOISTED: usize = 32;
/// In a larger loop, a block that only some rounds run is taken to run seldom.
const MAX_SIZE_TO_SPECULATE: usize = 200;

/// Gives each loop one block from which it is entered. Returns whether `flow` is out of date.
pub fn add_preheaders(body: &mut Body, flow: &Flow) -> bool {
    let mut added = false;
    for id in (0..flow.loops.all().len()).filter(|&id| flow.entries(id).nth(1).is_some()) {
        let header = flow.header(id);
        let mut params = body[header].params.clone();
        params.iter_mut().for_each(|param| *param = body.add_register(body.kinds[param.index()]));
        let passed = params.iter().map(|&param| param.into()).collect();
        let preheader = body.add_block(Block { params, ..Block::jump(header, passed) });
        flow.entries(id).for_each(|entry| body[entry].exit = Exit::Jump(preheader));
        added = true;
    }
    added
}

/// The last block that every round of the loop runs. So do the loop's blocks that dominate it.
pub fn last_common_block(flow: &Flow, id: LoopId) -> BlockId {
    let common = flow.latches(id).reduce(|mut common, latch| {
        while !flow.dominators.dominates(common, latch) {
            common = flow.dominators.parent(common).unwrap_or_default();
        }
        common
    });
    common.unwrap_or_default()
}

/// Whether `inst` gives the same in every round of the loop.
pub fn is_invariant(
    inst: &Inst,
    id: LoopId,
    flow: &Flow,
    homes: &[BlockId],
    memory: &Memory,
) -> bool {
    registers(&inst.args).all(|reg| !flow.loops.contains(id, homes[reg.index()]))
        && match inst.effect() {
            Effect::Pure | Effect::Fails => true,
            Effect::Reads | Effect::ReadsOrFails => memory.is_stable(inst.op, id),
            _ => false,
        }
}

/// Every loop must have a preheader. Returns whether anything moved.
pub fn hoist(program: &Program, body: &mut Body, flow: &Flow) -> bool {
    let memory = Memory::new(program, body, flow);
    let mut homes = body.homes();
    let mut hoisted = Vec::new();
    let mut moved = false;
    for id in 0..flow.loops.all().len() {
        let Some(preheader) = flow.entries(id).next() else { continue };
        let blocks = flow.loops.own_blocks(id);
        let is_small = size_of(body, blocks) <= MAX_SIZE_TO_SPECULATE;
        let common = last_common_block(flow, id);
        for &block in blocks {
            let always_runs = flow.dominators.dominates(block, common);
            let Block { insts, exit, .. } = &mut body[block];
            hoisted.extend(insts.extract_if(.., {
                let mut room = MAX_HOISTED.saturating_sub(hoisted.len());
                let (homes, memory, exit) = (&mut homes, &memory, &*exit);
                move |inst| {
                    let moves = room > 0
                        && inst.is_speculable()
                        && (always_runs || is_small && !is_costly(inst.op))
                        && !(is_comparison(inst.op)
                            && exit.args() == [Operand::Reg(inst.results[0])])
                        && is_invariant(inst, id, flow, homes, memory);
                    if moves {
                        homes[inst.results[0].index()] = preheader;
                        room -= 1;
                    }
                    moves
                }
            }));
        }
        moved |= !hoisted.is_empty();
        body[preheader].insts.append(&mut hoisted);
    }
    moved
}

pub fn size_of(body: &Body, blocks: &[BlockId]) -> usize {
    blocks.iter().map(|&block| body[block].size()).sum()
}

/// Whether `op` calls a routine, which a short loop might not repay.
fn is_costly(op: Op) -> bool {
    use Op::{Acos, Asin, Atan, Atan2, Cos, Exp, FFloorMod, FRem, Log, Pow, Sin, Tan};
    matches!(op, Acos | Asin | Atan | Atan2 | Cos | Exp | FFloorMod | FRem | Log | Pow | Sin | Tan)
}

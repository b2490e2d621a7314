//! Copies the first rounds of a small loop to before it.
//!
//! One copy lets value numbering remove what is the same in every round but might fail, such as
//! `grid[y]` in a loop over `x`: the copy fails exactly where the loop would have. A copy for each round
//! of a short, counted loop unrolls it, since the simplifier then finds the loop itself dead.

use symbel_bytecode::analysis::LoopId;
use symbel_bytecode::{BlockId, Exit, Op, Operand};

use super::hoist::{is_invariant, last_common_block, size_of};
use crate::ir::{Body, Budget, Flow};
use crate::memory::Memory;
use crate::program::Program;

const MAX_PEELED_SIZE: usize = 80;
const MAX_UNROLLED_ROUNDS: i64 = 4;
const MAX_UNROLLED_SIZE: usize = 120;

/// Every loop must have a preheader. Returns whether the body needs tidying and repair.
pub fn peel(program: &Program, body: &mut Body, flow: &Flow) -> bool {
    let memory = Memory::new(program, body, flow);
    let homes = body.homes();
    let mut budget = Budget(2 * MAX_UNROLLED_SIZE + body.size() / 2);
    let mut copies = vec![BlockId(0); body.blocks.len()];
    let mut changed = false;
    for id in flow.innermost_loops() {
        let blocks = flow.loops.blocks(id);
        let size = size_of(body, blocks);
        let Some(preheader) = flow.entries(id).next().filter(|_| size <= MAX_PEELED_SIZE) else {
            continue;
        };
        let repeats_a_check = || {
            let common = last_common_block(flow, id);
            let always_run =
                blocks.iter().filter(|&&block| flow.dominators.dominates(block, common));
            (always_run.flat_map(|&block| &body[block].insts))
                .any(|inst| !inst.is_speculable() && is_invariant(inst, id, flow, &homes, &memory))
        };
        let rounds = match count_rounds(body, flow, id, preheader) {
            Some(rounds) if rounds * size <= MAX_UNROLLED_SIZE => rounds,
            _ if repeats_a_check() => 1,
            _ => continue,
        };
        if budget.spend(rounds * size).is_some() {
            (0..rounds).for_each(|_| copy_round(body, flow, id, preheader, &mut copies));
            changed = true;
        }
    }
    changed
}

/// The count of rounds of a short loop that steps by one between constants.
fn count_rounds(body: &Body, flow: &Flow, id: LoopId, preheader: BlockId) -> Option<usize> {
    let header = &body[flow.header(id)];
    let Exit::Branch(Operand::Reg(condition), [_, done]) = header.exit else { return None };
    let test = header.insts.iter().find(|inst| inst.results[..] == [condition])?;
    let (Op::Lt | Op::Le, &[Operand::Reg(counter), Operand::Int(bound)]) =
        (test.op, &test.args[..])
    else {
        return None;
    };
    let position = header.params.iter().position(|&param| param == counter)?;
    let Operand::Int(start) = body[preheader].passed[position] else { return None };
    let mut insts = flow.loops.blocks(id).iter().flat_map(|&block| &body[block].insts);
    let step = insts
        .find(|inst| inst.op == Op::Add && inst.args[..] == [counter.into(), Operand::Int(1)])?;
    let steps =
        flow.latches(id).all(|latch| body[latch].passed[position] == step.results[0].into());
    let rounds = bound.checked_sub(start)?.checked_add((test.op == Op::Le).into())?;
    (steps && !flow.loops.contains(id, done) && (1..=MAX_UNROLLED_ROUNDS).contains(&rounds))
        .then_some(rounds as usize)
}

/// Puts one copy of the loop's blocks between the preheader and whatever it jumps to.
fn copy_round(
    body: &mut Body,
    flow: &Flow,
    id: LoopId,
    preheader: BlockId,
    copies: &mut [BlockId],
) {
    let (header, blocks) = (flow.header(id), flow.loops.blocks(id));
    let next_round = body[preheader].exit.targets()[0];
    for (block, index) in blocks.iter().zip(body.blocks.len()..) {
        copies[block.index()] = BlockId::new(index);
    }
    for &block in blocks {
        let mut copy = body[block].clone();
        for target in copy.exit.targets_mut() {
            if *target == header {
                *target = next_round;
            } else if flow.loops.contains(id, *target) {
                *target = copies[target.index()];
            }
        }
        body.add_block(copy);
    }
    body[preheader].exit = Exit::Jump(copies[header.index()]);
}

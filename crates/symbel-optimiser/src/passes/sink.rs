//! Moves a computation past a branch when only one side of it needs the result.

use symbel_bytecode::{BlockId, Effect, Exit, Operand};

use crate::ir::{Body, Flow, Inst, registers};

/// How many branches one instruction is moved past.
const MAX_STEPS: usize = 4;

/// The first and the last block that reads a register, in a preorder of the dominator tree. A block
/// that dominates these two dominates all between.
type Readers = Option<[BlockId; 2]>;

pub fn sink(body: &mut Body, flow: &Flow) {
    let mut preorder = Vec::with_capacity(body.blocks.len());
    let mut ranks = vec![0; body.blocks.len()];
    let mut pending = vec![BlockId(0)];
    while let Some(id) = pending.pop() {
        ranks[id.index()] = preorder.len();
        preorder.push(id);
        pending.extend(flow.dominators.children(id));
    }
    let read_in = |readers: &mut [Readers], args: &[Operand], id: BlockId| {
        for reg in registers(args) {
            let [first, last] = readers[reg.index()].get_or_insert([id; 2]);
            *first = std::cmp::min_by_key(*first, id, |block| ranks[block.index()]);
            *last = std::cmp::max_by_key(*last, id, |block| ranks[block.index()]);
        }
    };

    let mut readers: Vec<Readers> = vec![None; body.kinds.len()];
    let mut writes = vec![false; body.blocks.len()];
    let mut moved = Vec::new();
    // Backwards, so that all the readers of a value have found their places before it does.
    for &id in preorder.iter().rev() {
        read_in(&mut readers, body[id].exit_args(), id);
        let mut homes = Vec::new();
        for (inst, position) in body[id].insts.iter().zip(0..body[id].insts.len()).rev() {
            let home = match inst.results[..] {
                [result] => home_of(body, flow, inst, id, readers[result.index()], &writes),
                _ => id,
            };
            writes[id.index()] |= matches!(inst.effect(), Effect::Writes | Effect::Calls);
            read_in(&mut readers, &inst.args, home);
            homes.extend((home != id).then_some((position, home)));
        }
        if homes.is_empty() {
            continue;
        }
        let mut leaving = homes.iter().rev().peekable();
        let mut positions = 0..;
        let leaves = |_: &mut Inst| {
            let position = positions.next();
            leaving.next_if(|next| Some(next.0) == position).is_some()
        };
        let insts: Vec<Inst> = body[id].insts.extract_if(.., leaves).collect();
        moved.extend(homes.iter().map(|&(_, home)| home).zip(insts.into_iter().rev()));
    }
    moved.sort_by_key(|&(home, _)| home);
    while let Some(&(home, _)) = moved.last() {
        let arrivals = moved.drain(moved.partition_point(|&(other, _)| other < home)..);
        body[home].insts.splice(..0, arrivals.rev().map(|(_, inst)| inst));
    }
}

/// The block at whose start `inst` is best run, or its own. `writes` covers what follows it.
fn home_of(
    body: &Body,
    flow: &Flow,
    inst: &Inst,
    own: BlockId,
    readers: Readers,
    writes: &[bool],
) -> BlockId {
    let Some(readers) = readers.filter(|readers| readers[0] != own) else { return own };
    if !inst.is_removable() || inst.effect() == Effect::Allocates {
        return own;
    }
    let is_load = matches!(inst.effect(), Effect::Reads | Effect::ReadsOrFails);
    let mut home = own;
    for _ in 0..MAX_STEPS {
        let Exit::Branch(_, arms) = body[home].exit else { break };
        let has_all =
            |&arm: &BlockId| readers.iter().all(|&reader| flow.dominators.dominates(arm, reader));
        // An empty arm costs nothing, and one with an instruction costs a jump too.
        let is_free =
            |arm: BlockId| body[arm].insts.is_empty() && matches!(body[arm].exit, Exit::Jump(_));
        match arms.into_iter().find(has_all) {
            Some(arm) if !(is_free(arm) || is_load && writes[home.index()]) => home = arm,
            _ => break,
        }
    }
    home
}

//! Removes the instructions and block parameters whose values nothing needs.

use symbel_bytecode::{BlockId, Exit, Op, Operand, Reg};

use crate::ir::{Block, Body, Check, Flow, registers};

#[derive(Clone, Copy)]
enum Origin {
    /// An instruction that stays in any case, or no definition at all.
    Fixed,
    Param(BlockId, u32),
    Inst(BlockId, u32),
}

struct Marks {
    live: Vec<bool>,
    pending: Vec<Reg>,
}

impl Marks {
    fn need(&mut self, values: &[Operand]) {
        for reg in registers(values) {
            if !std::mem::replace(&mut self.live[reg.index()], true) {
                self.pending.push(reg);
            }
        }
    }
}

/// `flow` may still have edges that the simplifier removed. Returns whether the body needs tidying.
pub fn prune(body: &mut Body, flow: &Flow) -> bool {
    let live = mark(body, flow);
    let mut reshaped = false;
    for &id in &flow.cfg.order()[1..] {
        if body[id].params.iter().all(|param| live[param.index()]) {
            continue;
        }
        let mut params = std::mem::take(&mut body[id].params);
        for &source in flow.cfg.predecessors(id) {
            let mut params = params.iter();
            body[source].passed.retain(|_| params.next().is_some_and(|param| live[param.index()]));
        }
        params.retain(|param| live[param.index()]);
        reshaped |= params.is_empty();
        body[id].params = params;
    }
    for block in &mut body.blocks {
        hand_over_bounds_checks(block, &live);
        let had_any = !block.insts.is_empty();
        block.insts.retain(|inst| {
            inst.results.iter().any(|result| live[result.index()]) || !inst.is_removable()
        });
        reshaped |= had_any && block.insts.is_empty() && matches!(block.exit, Exit::Jump(_));
    }
    reshaped
}

fn mark(body: &Body, flow: &Flow) -> Vec<bool> {
    let mut origins = vec![Origin::Fixed; body.kinds.len()];
    let pending = Vec::with_capacity(body.kinds.len());
    let mut marks = Marks { live: vec![false; body.kinds.len()], pending };
    for (block, id) in body.blocks.iter().zip((0..).map(BlockId)) {
        for (param, position) in block.params.iter().zip(0..) {
            origins[param.index()] = Origin::Param(id, position);
        }
        for (inst, position) in block.insts.iter().zip(0..) {
            if !inst.is_removable() {
                marks.need(&inst.args);
            } else if let [result] = inst.results[..] {
                origins[result.index()] = Origin::Inst(id, position);
            }
        }
        marks.need(block.exit.args());
    }
    // A list that grows for ever must meet the memory cap, and not become an empty, endless loop.
    let is_carried = |reg: Reg| {
        matches!(origins[reg.index()], Origin::Param(BlockId(1..), _))
            && body.kinds[reg.index()].referent().is_some()
    };
    for inst in body.insts().filter(|inst| matches!(inst.op, Op::New { .. })) {
        if registers(&inst.args).any(is_carried) {
            marks.need(&[inst.results[0].into()]);
        }
    }
    while let Some(reg) = marks.pending.pop() {
        match origins[reg.index()] {
            Origin::Fixed => {}
            Origin::Inst(id, position) => marks.need(&body[id].insts[position as usize].args),
            Origin::Param(id, position) => {
                for &source in flow.cfg.predecessors(id) {
                    marks.need(body[source].passed.get(position as usize).copied().as_slice());
                }
            }
        }
    }
    marks.live
}

/// Where a leaf of an element is loaded only for its bounds check, the next leaf's load makes it.
fn hand_over_bounds_checks(block: &mut Block, live: &[bool]) {
    for position in 1..block.insts.len() {
        if let [first, second] = &mut block.insts[position - 1..=position]
            && let (Op::GetItem { .. }, Op::GetItem { .. }) = (first.op, second.op)
            && first.check == Check::Needed
            && !live[first.results[0].index()]
            && first.args == second.args
        {
            (first.check, second.check, second.site) = (Check::Passed, Check::Needed, first.site);
        }
    }
}

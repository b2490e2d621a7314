//! Replaces calls with the bodies of their callees.
//!
//! The callee's `Burn`s come along and its sites are chained to that of the call, so fuel and traces
//! are as they were.

use std::cmp::Reverse;

use symbel_bytecode::{BlockId, Exit, FuncId, Op, Operand, Reg};

use super::{Callee, Callees, replace_calls};
use crate::ir::{Body, Budget, Flow, Inst, Packed, SiteCopier};
use crate::program::Program;

/// A callee of this size costs about as much as the call.
const TRIVIAL: usize = 6;
/// The largest callee to inline outside a loop, in one, and in a nest of loops.
const LIMITS: [usize; 3] = [24, 64, 96];
/// What the limit grows by when the call tells the callee the type of a closure or another object.
const KNOWN_TYPE_BONUS: usize = 32;
/// What it grows by when the call is the only one, and is in a loop or lets the callee go.
const ONLY_CALL_BONUS: usize = 64;

/// Chooses and inlines the calls of one function.
pub struct Inliner<'a> {
    pub program: &'a Program<'a>,
    pub callees: &'a Callees,
    pub call_counts: &'a [u32],
    /// For each function, whether it stays even if nothing calls it by name.
    pub is_root: &'a [bool],
    /// Whether the function is likely to run only once, so that only its loops matter.
    pub runs_once: bool,
}

impl Inliner<'_> {
    /// How much a function may grow in all.
    pub fn budget(body: &Body) -> Budget {
        Budget(400 + body.size())
    }

    /// Returns whether the body needs tidying.
    pub fn inline(&self, body: &mut Body, flow: &Flow, budget: &mut Budget) -> bool {
        let mut wanted = Vec::new();
        for &id in flow.cfg.order() {
            let depth = flow.loops.depth(id) as usize;
            for (position, call) in body[id].insts.iter().enumerate() {
                if let Op::Call { function } = call.op
                    && let Some(callee) = self.callees.get(function)
                    && self.is_worthwhile(body, call, function, (id, depth))
                {
                    wanted.push((Reverse(depth), callee.size, id, position));
                }
            }
        }
        let places = afford(wanted, budget);
        replace_calls(body, &places, |body, call, rest| {
            let Op::Call { function } = call.op else { unreachable!("only calls were chosen") };
            let callee = self.callees.get(function).expect("only known callees were chosen");
            splice(body, &callee.body, &call, rest)
        });
        !places.is_empty()
    }

    fn is_worthwhile(
        &self,
        body: &Body,
        call: &Inst,
        function: FuncId,
        (block, depth): (BlockId, usize),
    ) -> bool {
        let Some(callee) = self.callees.get(function) else { return false };
        let sites_differ = callee.body.sites.is_empty() != body.sites.is_empty();
        if callee.is_recursive || sites_differ && callee.body.has_insts() {
            return false;
        }
        if body[block].is_cold() || self.runs_once && depth == 0 {
            return callee.size <= TRIVIAL;
        }
        let mut limit = limit(callee, depth)
            + 2 * call.args.iter().filter(|arg| arg.reg().is_none()).count().min(4);
        if callee.narrowed_by(self.program, &body.kinds, &call.args).next().is_some() {
            limit += KNOWN_TYPE_BONUS;
        }
        if self.call_counts[function.index()] == 1
            && !callee.has_loops
            && (depth > 0 || !self.is_root[function.index()])
        {
            limit += ONLY_CALL_BONUS;
        }
        callee.size <= limit
    }
}

/// The places of the calls that `budget` covers, given each one's depth and growth. Deep and small go first.
pub(super) fn afford(
    mut wanted: Vec<(Reverse<usize>, usize, BlockId, usize)>,
    budget: &mut Budget,
) -> Vec<(BlockId, usize)> {
    wanted.sort_unstable();
    wanted.retain(|&(_, size, ..)| budget.spend(size.saturating_sub(TRIVIAL)).is_some());
    let mut places: Vec<_> = wanted.iter().map(|&(.., id, position)| (id, position)).collect();
    places.sort_unstable();
    places
}

/// The size up to which `callee` is inlined at this depth of loops.
pub(super) fn limit(callee: &Callee, depth: usize) -> usize {
    // The callee's own loops make the call a smaller part of its time.
    LIMITS[depth.min(LIMITS.len() - 1)] * if callee.has_loops { 3 } else { 4 } / 4
}

/// Adds a copy of `callee` that returns to `rest`.
pub(super) fn splice(
    body: &mut Body,
    callee: &Packed,
    call: &Inst,
    rest: BlockId,
) -> (BlockId, Vec<Operand>) {
    let entry = BlockId::new(body.blocks.len());
    let mut sites = SiteCopier::new(&callee.sites, Some(call.site));
    let first_register = body.kinds.len() as u32;
    body.kinds.extend(&callee.kinds);
    for mut block in callee.blocks() {
        block.rename(|reg| Reg(reg.0 + first_register));
        block.insts.iter_mut().for_each(|inst| inst.site = sites.copy(inst.site, &mut body.sites));
        block.exit.targets_mut().iter_mut().for_each(|target| target.0 += entry.0);
        if let Exit::Return(values) = &mut block.exit {
            block.passed = std::mem::take(values);
            block.exit = Exit::Jump(rest);
        }
        body.blocks.push(block);
    }
    (entry, call.args.to_vec())
}

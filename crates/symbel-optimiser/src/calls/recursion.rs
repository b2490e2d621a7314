//! Cuts the calls of a function that recurses many times a level, as over a tree.
//!
//! It is inlined into itself, and the calls that remain test for the base case first. A function that
//! recurses once a level is left alone, so that it meets the depth limit where its source would.

use symbel_bytecode::{BlockId, Effect, Exit, FuncId, Kind, Op, Operand, Reg, SiteId};

use super::inline::splice;
use super::replace_calls;
use crate::ir::{Block, Body, Flow, Inst, Packed};

const MAX_LEVELS: usize = 2;
const MAX_UNFOLDED_SIZE: usize = 100;
/// The most instructions in the test for a base case, and in that case.
const MAX_BASE_CASE: usize = 4;
const MAX_GUARDED_CALLS: usize = 16;
/// A site that no function has, which inlining turns into that of the call.
const SITE_OF_CALL: SiteId = SiteId(u32::MAX);

/// Returns whether the body needs tidying.
pub fn unfold(body: &mut Body, flow: &Flow, function: FuncId, results: &[Kind]) -> bool {
    let mut places = own_calls(body, function);
    match places[..] {
        [] => return false,
        [(only, _)] if flow.loops.depth(only) == 0 => return false,
        _ => {}
    }
    let (original, size) = (body.clone(), body.size());
    let packed = Packed::new(body);
    for _ in 0..MAX_LEVELS {
        if body.size() + places.len() * size <= MAX_UNFOLDED_SIZE {
            replace_calls(body, &places, |body, call, rest| splice(body, &packed, &call, rest));
            places = own_calls(body, function);
        }
    }
    if places.len() <= MAX_GUARDED_CALLS
        && let Some(guard) = guard(&original, function, results).map(|guard| Packed::new(&guard))
    {
        replace_calls(body, &places, |body, call, rest| splice(body, &guard, &call, rest));
    }
    body.blocks.len() > original.blocks.len()
}

fn own_calls(body: &Body, function: FuncId) -> Vec<(BlockId, usize)> {
    let mut places = Vec::new();
    for (block, id) in body.blocks.iter().zip((0..).map(BlockId)) {
        let calls =
            (0..block.insts.len()).filter(|&at| block.insts[at].op == Op::Call { function });
        places.extend(calls.map(|position| (id, position)));
    }
    places
}

/// A stand-in for `function` that handles its base case, and otherwise calls it.
///
/// The first test cannot fail, so it may run before the `Burn`, and again in the callee.
fn guard(body: &Body, function: FuncId, result_kinds: &[Kind]) -> Option<Body> {
    let entry = &body.blocks[0];
    let Exit::Branch(condition, arms) = entry.exit else { return None };
    let (burns, test): (Vec<Inst>, Vec<Inst>) =
        entry.insts.iter().cloned().partition(Inst::is_burn);
    if test.len() > MAX_BASE_CASE || !test.iter().all(Inst::is_speculable) {
        return None;
    }
    let (side, base) = arms.iter().enumerate().find_map(|(side, &arm)| {
        let Block { insts, exit: Exit::Return(_), .. } = &body[arm] else { return None };
        let is_short =
            insts.len() <= MAX_BASE_CASE && insts.iter().all(|inst| inst.effect() != Effect::Calls);
        is_short.then_some((side, &body[arm]))
    })?;

    let mut guard =
        Body { kinds: body.kinds.clone(), blocks: Vec::new(), sites: body.sites.clone() };
    let results: Vec<Reg> = result_kinds.iter().map(|&kind| guard.add_register(kind)).collect();
    let params: Vec<Operand> = entry.params.iter().map(|&param| param.into()).collect();
    let mut targets = [BlockId(2); 2];
    targets[side] = BlockId(1);
    guard.blocks = vec![
        Block {
            params: entry.params.clone(),
            insts: test,
            exit: Exit::Branch(condition, targets),
            passed: Vec::new(),
        },
        Block { insts: [burns, base.insts.clone()].concat(), ..base.clone() },
        Block {
            insts: vec![Inst::new(Op::Call { function }, &results, &params, SITE_OF_CALL)],
            exit: Exit::Return(results.iter().map(|&result| result.into()).collect()),
            ..Block::default()
        },
    ];
    Some(guard)
}

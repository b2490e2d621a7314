//! Jump threading: a jump that decides the branch of its target gets its own copy of that block.
//!
//! This is what turns an inlined function that returns a `bool` or an optional, followed by a test of
//! it, into plain control flow. Loop headers are left alone, so every loop keeps one entry.

use symbel_bytecode::{BlockId, Exit, Kind, Op, Operand, scalar};

use super::select::choice;
use crate::ir::{Block, Body, Budget, Flow, is_comparison, kind_of, registers, switch_target};

/// The most instructions in a block that is copied.
const MAX_COPIED: usize = 6;
/// The most parameters of a block that is copied or skipped.
const MAX_PARAMS: usize = 16;

/// Returns whether the body needs tidying and repair.
pub fn thread(body: &mut Body, flow: &Flow) -> bool {
    let is_join = |id: BlockId| id.0 > 0 && !flow.loops.is_header(id);
    if !flow.cfg.order().iter().any(|&id| is_join(id) && !body[id].params.is_empty()) {
        return false;
    }
    let relays = relays(body, flow);
    let mut budget = Budget(64 + body.size());
    let mut changed = false;
    // Backwards, so that a block's own jump is final when a jump to it is looked at.
    for &id in flow.cfg.order().iter().rev() {
        let Exit::Jump(original) = body[id].exit else { continue };
        let mut target = original;
        let mut passed = std::mem::take(&mut body[id].passed);
        let mut relayed = None;
        if relays[target.index()]
            && let relay @ Block { exit: Exit::Jump(next), .. } = &body[target]
        {
            let onward = relay.passed.iter().map(|&arg| substitute(relay, &passed, arg)).collect();
            (target, relayed) = (*next, Some(std::mem::replace(&mut passed, onward)));
        }
        let is_copy = target.index() >= relays.len();
        if (is_copy || is_join(target))
            && let Some(exit) = exit_of_copy(body, &body[id], &body[target], &passed)
            && budget.spend(body[target].insts.len() + 1).is_some()
        {
            let Block { params, insts, .. } = &body[target];
            let copy =
                Block { params: params.clone(), insts: insts.clone(), exit, passed: Vec::new() };
            target = body.add_block(copy);
            changed = true;
        } else if let Some(before) = relayed {
            // Skipping the relay gains nothing by itself, but a jump into this block may gain.
            if !relays[id.index()] {
                (target, passed) = (original, before);
            }
        }
        body[id].exit = Exit::Jump(target);
        body[id].passed = passed;
        changed |= target != original;
    }
    changed
}

/// For each block, whether all it does is pass its parameters on to a block that heads no loop.
fn relays(body: &Body, flow: &Flow) -> Vec<bool> {
    let uses = body.use_counts();
    let is_relay = |block: &Block| {
        let Exit::Jump(target) = block.exit else { return false };
        let only_passed = |&param| {
            registers(&block.passed).filter(|&reg| reg == param).count()
                == uses[param.index()] as usize
        };
        block.insts.is_empty()
            && block.params.len().max(block.passed.len()) <= MAX_PARAMS
            && !flow.loops.is_header(target)
            && block.params.iter().all(only_passed)
    };
    let headers = (0..).map(|index| flow.loops.is_header(BlockId(index)));
    body.blocks.iter().zip(headers).map(|(block, heads)| !heads && is_relay(block)).collect()
}

/// What `value` is in `block` when it is entered with `passed`.
fn substitute(block: &Block, passed: &[Operand], value: Operand) -> Operand {
    let position = block.params.iter().position(|&param| value == param.into());
    position.map_or(value, |position| passed[position])
}

/// How a copy of `target` for the jump from `source` would end, if it is worth making.
fn exit_of_copy(body: &Body, source: &Block, target: &Block, passed: &[Operand]) -> Option<Exit> {
    let (Exit::Branch(tested, _) | Exit::Switch(tested, _)) = target.exit else { return None };
    if target.insts.len() > MAX_COPIED || !(1..=MAX_PARAMS).contains(&target.params.len()) {
        return None;
    }
    let value =
        match target.insts.iter().find(|inst| inst.results.iter().any(|&r| tested == r.into())) {
            None => substitute(target, passed, tested),
            Some(test) => {
                let &[a, b] = &test.args[..] else { return None };
                match (test.op, [a, b].map(|arg| substitute(target, passed, arg))) {
                    (Op::Same, [value, Operand::Null]) => match kind_of(&body.kinds, value) {
                        Some(Kind::Nullable(_)) => return None,
                        kind => Operand::Int(kind.is_none().into()),
                    },
                    (op, args) => scalar::fold(op, &args)?.ok()?,
                }
            }
        };
    // A comparison that ends the source costs less as a branch of its own, but least in a select.
    let just_compared = source.insts.last().is_some_and(|last| {
        is_comparison(last.op) && value == last.results[0].into() && value != tested
    });
    match (&target.exit, value) {
        (Exit::Branch(_, targets), Operand::Int(n)) => {
            Some(Exit::Jump(targets[usize::from(n == 0)]))
        }
        (Exit::Switch(_, targets), Operand::Int(n)) => Some(Exit::Jump(switch_target(targets, n))),
        (&Exit::Branch(_, arms), _) if just_compared && choice(body, arms).is_none() => {
            Some(target.exit.clone())
        }
        _ => None,
    }
}

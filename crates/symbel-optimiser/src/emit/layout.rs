//! Removes jumps by copying the short blocks that they lead to, and puts the blocks in order.
//!
//! Copying a loop's test to its end is loop rotation. The body is no longer in SSA form here.

use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Exit, Op, Operand, Reg, scalar};

use crate::ir::{Block, Body, Flow, compact, is_comparison, registers};

/// The most instructions in a loop's test that is copied to the loop's end.
const MAX_TEST: usize = 8;

pub fn lay_out(body: &mut Body) {
    compact(body);
    let mut flow = Flow::of(body);
    let temporaries = temporaries(body);
    if copy_tails(body, &flow, &temporaries) {
        compact(body);
        skip_first_tests(body, &temporaries);
        compact(body);
        flow = Flow::of(body);
    }
    let order = order(body, &flow);
    let mut ids = vec![BlockId(0); body.blocks.len()];
    order.iter().zip(0..).for_each(|(old, new)| ids[old.index()] = BlockId(new));
    body.blocks = order.iter().map(|&id| std::mem::take(&mut body[id])).collect();
    let targets = body.blocks.iter_mut().flat_map(|block| block.exit.targets_mut());
    targets.for_each(|target| *target = ids[target.index()]);
}

/// For each register, whether every block that reads it writes it first.
fn temporaries(body: &Body) -> Vec<bool> {
    let mut written_in = vec![usize::MAX; body.kinds.len()];
    let mut temporary = vec![true; body.kinds.len()];
    for (index, block) in body.blocks.iter().enumerate() {
        let steps = block.insts.iter().map(|inst| (&inst.args[..], &inst.results[..]));
        for (args, results) in steps.chain([(block.exit.args(), &[][..])]) {
            registers(args)
                .for_each(|reg| temporary[reg.index()] &= written_in[reg.index()] == index);
            results.iter().for_each(|reg| written_in[reg.index()] = index);
        }
    }
    temporary
}

/// Returns whether anything was copied.
fn copy_tails(body: &mut Body, flow: &Flow, temporaries: &[bool]) -> bool {
    let mut copied = false;
    for &id in flow.cfg.order().iter().rev() {
        let Exit::Jump(target) = body[id].exit else { continue };
        if !is_worth_copying(body, flow, id, target) {
            continue;
        }
        let mut tail = body[target].clone();
        let mut renamed: SmallVec<[(Reg, Reg); 8]> = SmallVec::new();
        tail.rename(|old| match renamed.iter().find(|pair| pair.0 == old) {
            Some(&(_, new)) => new,
            None if temporaries.get(old.index()) == Some(&false) => old,
            None => {
                let new = body.add_register(body.kinds[old.index()]);
                renamed.push((old, new));
                new
            }
        });
        body[id].insts.append(&mut tail.insts);
        body[id].exit = tail.exit;
        return_directly(&mut body[id]);
        copied = true;
    }
    copied
}

fn is_worth_copying(body: &Body, flow: &Flow, source: BlockId, target: BlockId) -> bool {
    let Block { insts, exit, .. } = &body[target];
    let is_light = |limit: usize| {
        let mut work = insts.iter().filter(|inst| !inst.is_burn());
        insts.len() <= limit + 2
            && work.clone().count() <= limit
            && work.all(|inst| inst.args.len() <= 3 && !matches!(inst.op, Op::New { .. }))
    };
    match (exit, flow.loops.innermost(target)) {
        (Exit::Branch(_, arms), Some(id)) if flow.loops.is_header(target) => {
            // Any other copy of a header would give the loop a second entry.
            flow.loops.contains(id, source)
                && arms.iter().any(|&arm| !flow.loops.contains(id, arm))
                && is_light(MAX_TEST)
        }
        (Exit::Return(values), _) => values.len() <= 4 && is_light(1),
        _ => false,
    }
}

/// Returns the sources of the copies that end a block, in place of their results.
fn return_directly(block: &mut Block) {
    while let Exit::Return(values) = &mut block.exit
        && let Some(copy) = block.insts.pop_if(|inst| inst.op == Op::Move)
    {
        values
            .iter_mut()
            .filter(|value| **value == copy.results[0].into())
            .for_each(|value| *value = copy.args[0]);
    }
}

/// Decides the test that rotation left before a loop, if the counter was just set to a constant.
fn skip_first_tests(body: &mut Body, temporaries: &[bool]) {
    for block in &mut body.blocks {
        let Exit::Branch(Operand::Reg(condition), arms) = block.exit else { continue };
        let Some((test, before)) = block.insts.split_last() else { continue };
        if !is_comparison(test.op)
            || test.results[0] != condition
            || temporaries.get(condition.index()) == Some(&false)
        {
            continue;
        }
        let value = |arg: Operand| {
            let mut recent = before.iter().rev().take(MAX_TEST);
            match recent.find(|inst| inst.results.iter().any(|&reg| arg == reg.into())) {
                Some(inst) if inst.op == Op::Move => inst.args[0],
                _ => arg,
            }
        };
        if let Some(Ok(Operand::Int(holds))) =
            scalar::fold(test.op, &[value(test.args[0]), value(test.args[1])])
        {
            block.insts.pop();
            block.exit = Exit::Jump(arms[usize::from(holds == 0)]);
        }
    }
}

/// Reverse postorder, but with the blocks of each loop together and failures last.
fn order(body: &Body, flow: &Flow) -> Vec<BlockId> {
    let loops = flow.loops.all();
    // What each loop, and last the function, holds directly. A header stands for its loop.
    let mut members = vec![Vec::new(); loops.len() + 1];
    for &id in flow.cfg.order() {
        let holder = match flow.loops.innermost(id) {
            Some(own) if loops[own].header == id => loops[own].parent,
            own => own,
        };
        members[holder.unwrap_or(loops.len())].push(id);
    }
    let mut order = Vec::with_capacity(body.blocks.len());
    let mut pending: Vec<BlockId> = members[loops.len()].iter().rev().copied().collect();
    while let Some(id) = pending.pop() {
        order.push(id);
        if let Some(own) = flow.loops.innermost(id).filter(|_| flow.loops.is_header(id)) {
            pending.extend(members[own].iter().rev());
        }
    }
    order[1..].sort_by_key(|&id| body[id].is_cold());
    order
}

//! Gives a block's parameter the same register as the values passed for it, wherever their lives do
//! not overlap. The edges in the deepest loops choose first.
//!
//! A life is a list of spans over the points of the function. Each instruction has two points: it reads
//! at the first and writes at the second.

use std::cmp::Reverse;

use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Exit, Operand, Reg};

use crate::ir::{Body, Budget, Flow, registers};

const BASE_BUDGET: usize = 1 << 20;
const BUDGET_PER_POINT: usize = 16;

/// Sorted, disjoint spans, each from its first point up to its second.
type Life = SmallVec<[(u32, u32); 2]>;

pub fn coalesce(body: &mut Body, flow: &Flow) {
    let mut is_param = vec![false; body.kinds.len()];
    body.blocks
        .iter()
        .flat_map(|block| &block.params)
        .for_each(|param| is_param[param.index()] = true);
    let mut pairs = Vec::new();
    for &id in flow.cfg.order() {
        let Exit::Jump(target) = body[id].exit else { continue };
        let weight = (flow.loops.depth(id), flow.cfg.rank(target) <= flow.cfg.rank(id));
        for (&param, &value) in body[target].params.iter().zip(&body[id].passed) {
            if let Operand::Reg(value) = value
                && value != param
                && body.kinds[value.index()] == body.kinds[param.index()]
            {
                // A variable that an edge leaves as it was should not be the one to move.
                pairs.push((Reverse((weight, is_param[value.index()])), param, value));
            }
        }
    }
    if pairs.is_empty() {
        return;
    }
    pairs.sort_by_key(|&(weight, ..)| weight);
    let mut wanted = vec![false; body.kinds.len()];
    pairs.iter().flat_map(|&(_, a, b)| [a, b]).for_each(|reg| wanted[reg.index()] = true);

    let mut budget = Budget(BASE_BUDGET + BUDGET_PER_POINT * (body.size() + body.blocks.len()));
    let mut lives = lives(body, flow, &wanted, &mut budget);
    let mut leaders: Vec<Reg> = (0..body.kinds.len()).map(Reg::new).collect();
    for (_, a, b) in pairs {
        let mut both = [leader(&mut leaders, a), leader(&mut leaders, b)];
        both.sort_by_key(|reg| lives[reg.index()].len());
        if let Ok([short, long]) = lives.get_disjoint_mut(both.map(Reg::index))
            && !short.is_empty()
            && budget.spend(short.len() + long.len() / 64).is_some()
            && absorb(long, short)
        {
            leaders[both[0].index()] = both[1];
        }
    }
    body.blocks.iter_mut().for_each(|block| block.rename(|reg| leader(&mut leaders, reg)));
}

fn leader(leaders: &mut [Reg], mut reg: Reg) -> Reg {
    while leaders[reg.index()] != reg {
        leaders[reg.index()] = leaders[leaders[reg.index()].index()];
        reg = leaders[reg.index()];
    }
    reg
}

/// Adds `short` to `long` unless they overlap.
fn absorb(long: &mut Life, short: &Life) -> bool {
    let place = |life: &Life, start| life.partition_point(|&(_, end)| end <= start);
    if short
        .iter()
        .any(|&(start, end)| long.get(place(long, start)).is_some_and(|next| next.0 < end))
    {
        return false;
    }
    short.iter().for_each(|&span| long.insert(place(long, span.0), span));
    true
}

/// The life of each wanted register. It is empty for those that the budget did not cover.
fn lives(body: &Body, flow: &Flow, wanted: &[bool], budget: &mut Budget) -> Vec<Life> {
    let mut bounds = vec![(0, 0); body.blocks.len()];
    let mut births = vec![(BlockId(0), 0); wanted.len()];
    let mut mentions = Vec::with_capacity(wanted.len());
    let mut point = 0;
    for &id in flow.cfg.order() {
        let (block, start) = (&body[id], point);
        let mut visit = |args: &[Operand], results: &[Reg]| {
            point += 2;
            let reads = registers(args).filter(|reg| wanted[reg.index()]);
            mentions.extend(reads.map(|reg| (reg, id, point)));
            for &reg in results.iter().filter(|reg| wanted[reg.index()]) {
                births[reg.index()] = (id, point);
                mentions.push((reg, id, point + 1));
            }
        };
        visit(&[], &block.params);
        block.insts.iter().for_each(|inst| visit(&inst.args, &inst.results));
        visit(block.exit_args(), &[]);
        bounds[id.index()] = (start, point);
    }
    mentions.sort_unstable_by_key(|&(reg, ..)| reg);

    let mut lives: Vec<Life> = wanted.iter().map(|_| Life::new()).collect();
    // For each block, the point up to which the register at hand lives there, or 0.
    let mut ends = vec![0; body.blocks.len()];
    let (mut touched, mut pending) = (Vec::new(), Vec::new());
    for group in mentions.chunk_by(|a, b| a.0 == b.0) {
        let reg = group[0].0;
        let (home, birth) = births[reg.index()];
        pending.extend(group.iter().map(|&(_, block, end)| (block, end)));
        while let Some((block, end)) = pending.pop() {
            if budget.spend(1).is_none() {
                return lives;
            }
            if ends[block.index()] == 0 {
                touched.push(block);
                let sources = if block == home { &[] } else { flow.cfg.predecessors(block) };
                pending.extend(sources.iter().map(|&source| (source, bounds[source.index()].1)));
            }
            ends[block.index()] = end.max(ends[block.index()]);
        }
        touched.sort_unstable_by_key(|&block| flow.cfg.rank(block));
        let life = &mut lives[reg.index()];
        for block in touched.drain(..) {
            let start = if block == home { birth } else { bounds[block.index()].0 };
            let end = std::mem::take(&mut ends[block.index()]);
            match life.last_mut() {
                Some(last) if last.1 == start => last.1 = end,
                _ => life.push((start, end)),
            }
        }
    }
    lives
}

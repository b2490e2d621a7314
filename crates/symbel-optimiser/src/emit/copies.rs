//! Replaces the passing of values with copies, in an order that overwrites nothing still needed.

use foldhash::HashMap;
use symbel_bytecode::{Exit, Operand, Reg};

use crate::ir::{Block, Body, Flow, Inst};

/// Lets the edges that would make the same copies share one block.
pub fn share_edges(body: &mut Body, flow: &Flow) {
    let mut first = HashMap::default();
    let mut repeats = Vec::new();
    for &id in flow.cfg.order() {
        if let Block { params, insts, exit: Exit::Jump(target), passed } = &body[id]
            && params.is_empty()
            && insts.is_empty()
            && flow.cfg.predecessors(*target).len() > 2
        {
            let goes_back = flow.cfg.rank(*target) < flow.cfg.rank(id);
            let shared = *first.entry((*target, goes_back, passed)).or_insert(id);
            repeats.extend((shared != id).then_some((id, shared)));
        }
    }
    for (id, shared) in repeats {
        body[id] = Block::jump(shared, Vec::new());
    }
}

pub fn replace_params(body: &mut Body) {
    // For each register, what it is waiting to be set to, and how many such copies read it.
    let mut sources: Vec<Option<Operand>> = vec![None; body.kinds.len()];
    let mut readers = vec![0u32; body.kinds.len()];
    for index in 0..body.blocks.len() {
        let Exit::Jump(target) = body.blocks[index].exit else { continue };
        let passed = std::mem::take(&mut body.blocks[index].passed);
        let params = body[target].params.clone();
        for (&param, &value) in params.iter().zip(&passed).filter(|&(&to, &from)| from != to.into())
        {
            sources[param.index()] = Some(value);
            value.reg().into_iter().for_each(|reg| readers[reg.index()] += 1);
        }
        for &param in &params {
            let mut next = Some(param);
            while let Some(to) = next.filter(|to| readers[to.index()] == 0)
                && let Some(from) = sources[to.index()].take()
            {
                body.blocks[index].insts.push(Inst::copy(to, from));
                next = from.reg();
                next.into_iter().for_each(|reg| readers[reg.index()] -= 1);
            }
        }
        // What is left are cycles.
        for &first in &params {
            if sources[first.index()].is_none() {
                continue;
            }
            let saved: Reg = body.add_register(body.kinds[first.index()]);
            let insts = &mut body.blocks[index].insts;
            insts.push(Inst::copy(saved, first.into()));
            let mut to = first;
            while let Some(Operand::Reg(from)) = sources[to.index()].take() {
                readers[from.index()] = 0;
                insts.push(Inst::copy(to, if from == first { saved } else { from }.into()));
                to = from;
            }
        }
    }
    body.blocks[1..].iter_mut().for_each(|block| block.params.clear());
}

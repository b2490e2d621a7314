//! What is worked out about a function once, before any attempt to translate it.
//!
//! Cranelift's register allocator takes more than linear time on huge functions, and so would the
//! translator. The limits that leave such a function to the interpreter are all here.

use std::borrow::Cow;

use symbel_bytecode::analysis::{Cfg, Dominators, Liveness, Loops, RegSet};
use symbel_bytecode::{Block, BlockId, Effect, Exit, Function, Instr, Op, Reg};

use super::Surroundings;
use crate::backend::convention::Unit;

/// The most instructions that can be reached, which from a loop may be few even in a huge function.
const MAX_SIZE: usize = 10_000;
/// The most operands or results of a call.
const MAX_CALL_LEAVES: usize = 512;
/// The most that may add up of operands, of values that are live along edges and in collections, and
/// of instructions times the loops around them.
const MAX_WORK: usize = 400_000;

/// A function and its analyses.
pub struct Structure<'a> {
    /// For a loop's unit, the first block only jumps to the header.
    pub function: Cow<'a, Function>,
    /// The registers that the caller fills.
    pub params: Vec<Reg>,
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub liveness: Liveness,
    /// By block, whether it only leads to a failure.
    pub cold: Vec<bool>,
    /// By register, whether an index or a division may be computed from it.
    pub range_matters: Vec<bool>,
    /// Whether every cycle is one of `loops`.
    pub reducible: bool,
    pub calls_scripts: bool,
    /// Whether it calls neither scripts nor imports.
    pub is_leaf: bool,
    /// Whether it calls anything that may collect.
    pub calls_collect: bool,
    held: Vec<Vec<Vec<Reg>>>,
}

impl<'a> Structure<'a> {
    /// Analyses `unit`, unless it is too large.
    pub fn new(around: &Surroundings<'a>, unit: Unit) -> Option<Structure<'a>> {
        let mut function = Cow::Borrowed(&around.program.module().functions[unit.function.index()]);
        if let Some(header) = unit.header {
            function.to_mut().blocks[0] = Block { instrs: Vec::new(), exit: Exit::Jump(header) };
        }
        let cfg = Cfg::of(&function);
        let reached = cfg.order().iter().map(|id| function.blocks[id.index()].instrs.len() + 1);
        if reached.sum::<usize>() > MAX_SIZE {
            return None;
        }
        let dominators = Dominators::new(&cfg);
        let liveness = Liveness::within(&function, &cfg, MAX_WORK)?;
        let params: Vec<_> = match unit.header {
            Some(header) => liveness.live_in(header).collect(),
            None => (0..function.params).map(Reg).collect(),
        };
        let calls = || function.instrs().filter(|instr| instr.op.info().effect == Effect::Calls);
        let widest_call =
            calls().map(|call| call.args.len().max(call.results.len())).max().unwrap_or(0);
        if widest_call.max(params.len()).max(function.results.len()) > MAX_CALL_LEAVES {
            return None;
        }

        let is_loop_or_forward =
            |from, &to| cfg.rank(to) > cfg.rank(from) || dominators.dominates(to, from);
        let reducible = cfg
            .order()
            .iter()
            .all(|&from| cfg.successors(from).iter().all(|to| is_loop_or_forward(from, to)));
        let calls_scripts = calls().any(|call| !matches!(call.op, Op::CallImport { .. }));
        let is_leaf = calls().next().is_none();
        let calls_collect = calls().any(|call| around.effects.may_collect(call.op));
        let mut structure = Structure {
            loops: Loops::new(&cfg, &dominators),
            cold: cold_blocks(&function, &cfg),
            range_matters: range_matters(&function),
            held: vec![Vec::new(); function.blocks.len()],
            function,
            params,
            cfg,
            dominators,
            liveness,
            reducible,
            calls_scripts,
            is_leaf,
            calls_collect,
        };
        let budget = structure.spend_on_blocks(MAX_WORK)?;
        structure.find_held_references(around, budget)?;
        Some(structure)
    }

    /// For each instruction of `block` that may collect, the registers that it must keep alive.
    pub fn held_references(&self, block: BlockId) -> &[Vec<Reg>] {
        &self.held[block.index()]
    }

    fn spend_on_blocks(&self, budget: usize) -> Option<usize> {
        self.cfg.order().iter().try_fold(budget, |budget, &id| {
            let block = &self.function.blocks[id.index()];
            let operands: usize =
                block.instrs.iter().map(|instr| instr.args.len() + instr.results.len()).sum();
            let carried = self.liveness.live_in(id).count() * self.cfg.predecessors(id).len();
            let nested = (block.instrs.len() + 1) * self.loops.depth(id) as usize;
            budget.checked_sub(
                operands + block.exit.args().len() + block.exit.targets().len() + carried + nested,
            )
        })
    }

    fn find_held_references(&mut self, around: &Surroundings, mut budget: usize) -> Option<()> {
        let mut live = RegSet::default();
        let collects = |instr: &Instr| around.effects.may_collect(instr.op);
        let is_reference = |reg: &Reg| self.function.registers[reg.index()].referent().is_some();
        for &id in self.cfg.order() {
            let instrs = &self.function.blocks[id.index()].instrs;
            let Some(first) = instrs.iter().position(collects) else { continue };
            self.liveness.before_exit(&self.function, &self.cfg, id, &mut live);
            for instr in instrs[first..].iter().rev() {
                if collects(instr) {
                    let mut held: Vec<_> =
                        live.iter().filter(|reg| !instr.results.contains(reg)).collect();
                    // A script function looks after its own arguments.
                    if !matches!(
                        instr.op,
                        Op::Call { .. } | Op::CallMethod { .. } | Op::CallTable { .. }
                    ) {
                        held.extend(instr.args.iter().filter_map(|arg| arg.reg()));
                    }
                    budget = budget.checked_sub(held.len())?;
                    held.retain(is_reference);
                    // Each of these may cost a store as well.
                    budget = budget.checked_sub(4 * held.len())?;
                    self.held[id.index()].push(held);
                }
                live.step_back(instr);
            }
            self.held[id.index()].reverse();
        }
        Some(())
    }
}

fn cold_blocks(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let mut cold = vec![false; function.blocks.len()];
    for &id in cfg.order()[1..].iter().rev() {
        cold[id.index()] = match &function.blocks[id.index()].exit {
            Exit::Return(_) => false,
            exit => exit.targets().iter().all(|target| cold[target.index()]),
        };
    }
    cold
}

fn range_matters(function: &Function) -> Vec<bool> {
    let mut matters = vec![false; function.registers.len()];
    // The second pass follows values once round each loop.
    for _ in 0..2 {
        for instr in function.blocks.iter().flat_map(|block| &block.instrs).rev() {
            let sources = match instr.op {
                Op::GetItem { .. } | Op::SetItem { .. } | Op::StringByte => &instr.args[1..2],
                Op::Div | Op::Rem | Op::FloorMod => &instr.args[..],
                op if op.info().effect == Effect::Pure && matters[instr.results[0].index()] => {
                    &instr.args[..]
                }
                _ => &[],
            };
            sources.iter().filter_map(|arg| arg.reg()).for_each(|reg| matters[reg.index()] = true);
        }
    }
    matters
}

//! Builds SSA form, for a new function and again after a pass has written registers twice.
//!
//! This is Cytron's construction on the registers with several definitions. It may add parameters that
//! nothing reads, and pass null for them where the variable is not set, so pruning must follow.

use symbel_bytecode::{BlockId, Kind, Op, Operand, Reg};

use super::{Body, Budget, Flow, Scoped, registers};

const BASE_BUDGET: usize = 1 << 18;
const BUDGET_PER_INSTRUCTION: usize = 32;
const NONE: u32 = u32::MAX;

/// Puts a tidy body in SSA form and removes its copies; `None` if that form would be far larger.
pub fn repair(body: &mut Body, flow: &Flow) -> Option<()> {
    let variables = survey(body);
    if variables.iter().any(Variable::needs_params) {
        place_params(body, flow, &variables)?;
    }
    rename(body, flow, &variables);
    Some(())
}

#[derive(Clone, Copy)]
struct Variable {
    definitions: u32,
    last_defined_in: u32,
    crosses_blocks: bool,
}

impl Variable {
    fn needs_params(&self) -> bool {
        self.definitions > 1 && self.crosses_blocks
    }
}

fn survey(body: &Body) -> Vec<Variable> {
    let unseen = Variable { definitions: 0, last_defined_in: NONE, crosses_blocks: false };
    let mut variables = vec![unseen; body.kinds.len()];
    for (block, id) in body.blocks.iter().zip(0..) {
        let mut visit = |args: &[Operand], results: &[Reg]| {
            for reg in registers(args) {
                let variable = &mut variables[reg.index()];
                variable.crosses_blocks |= variable.last_defined_in != id;
            }
            for reg in results {
                let variable = &mut variables[reg.index()];
                variable.definitions += 1;
                variable.last_defined_in = id;
            }
        };
        visit(&[], &block.params);
        block.insts.iter().for_each(|inst| visit(&inst.args, &inst.results));
        visit(block.exit_args(), &[]);
    }
    variables
}

/// The dominance frontier of each block, as linked lists in one vector.
struct Frontiers {
    first: Vec<u32>,
    links: Vec<(BlockId, u32)>,
}

impl Frontiers {
    fn new(flow: &Flow, budget: &mut Budget) -> Option<Frontiers> {
        let mut all = Frontiers { first: vec![NONE; flow.cfg.block_count()], links: Vec::new() };
        for &join in flow.cfg.order() {
            for &source in flow.cfg.predecessors(join) {
                let mut runner = source;
                while Some(runner) != flow.dominators.parent(join)
                    && all.of(runner).next() != Some(join)
                {
                    budget.spend(1)?;
                    all.links.push((join, all.first[runner.index()]));
                    all.first[runner.index()] = all.links.len() as u32 - 1;
                    runner = flow.dominators.parent(runner)?;
                }
            }
        }
        Some(all)
    }

    fn of(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self.first[block.index()]), move |&&(_, next)| link(next))
            .map(|&(join, _)| join)
    }
}

fn place_params(body: &mut Body, flow: &Flow, variables: &[Variable]) -> Option<()> {
    let mut budget =
        Budget(BASE_BUDGET + BUDGET_PER_INSTRUCTION * (body.size() + body.blocks.len()));
    let frontiers = Frontiers::new(flow, &mut budget)?;
    let mut definitions = Vec::with_capacity(variables.len());
    for &id in flow.cfg.order() {
        let mut position = 0;
        body[id].each_definition(|reg| {
            if variables[reg.index()].needs_params() {
                definitions.push((reg, id, position < body[id].params.len()));
            }
            position += 1;
        });
    }
    definitions.sort_by_key(|&(reg, ..)| reg);

    let mut has_param = vec![NONE; body.blocks.len()];
    let mut queued = has_param.clone();
    let mut pending = Vec::new();
    for group in definitions.chunk_by(|a, b| a.0 == b.0) {
        // The variable is unset on some path to any block that `scope` does not strictly dominate.
        let (reg, mut scope, _) = group[0];
        for &(_, block, is_param) in group {
            while !flow.dominators.dominates(scope, block) {
                budget.spend(1)?;
                scope = flow.dominators.parent(scope)?;
            }
            if is_param {
                has_param[block.index()] = reg.0;
            }
            if std::mem::replace(&mut queued[block.index()], reg.0) != reg.0 {
                pending.push(block);
            }
        }
        while let Some(block) = pending.pop() {
            for join in frontiers.of(block) {
                budget.spend(1)?;
                if join == scope
                    || !flow.dominators.dominates(scope, join)
                    || std::mem::replace(&mut has_param[join.index()], reg.0) == reg.0
                {
                    continue;
                }
                let sources = flow.cfg.predecessors(join);
                budget.spend(sources.len())?;
                body[join].params.push(reg);
                sources.iter().for_each(|&source| body[source].passed.push(reg.into()));
                if std::mem::replace(&mut queued[join.index()], reg.0) != reg.0 {
                    pending.push(join);
                }
            }
        }
    }
    Some(())
}

struct Renamer<'a> {
    variables: &'a [Variable],
    kinds: &'a mut Vec<Kind>,
    current: Scoped<Operand>,
}

impl Renamer<'_> {
    fn read(&self, args: &mut [Operand]) {
        for arg in args {
            if let Operand::Reg(reg) = *arg {
                *arg = self.current.get(reg.index());
            }
        }
    }

    fn write(&mut self, results: &mut [Reg]) {
        for reg in results {
            let old = reg.index();
            if self.variables[old].definitions > 1 {
                *reg = Reg::new(self.kinds.len());
                self.kinds.push(self.kinds[old]);
            }
            self.bind(old, Operand::Reg(*reg));
        }
    }

    fn bind(&mut self, variable: usize, value: Operand) {
        if self.variables[variable].definitions > 1 {
            self.current.assume(variable, value);
        } else {
            self.current.define(variable, value);
        }
    }
}

fn rename(body: &mut Body, flow: &Flow, variables: &[Variable]) {
    let current = Scoped::new(vec![Operand::Null; variables.len()]);
    let mut renamer = Renamer { variables, kinds: &mut body.kinds, current };
    let mut pending = vec![(BlockId(0), 0)];
    while let Some((id, mark)) = pending.pop() {
        renamer.current.restore(mark);
        let block = &mut body.blocks[id.index()];
        renamer.write(&mut block.params);
        block.insts.retain_mut(|inst| {
            renamer.read(&mut inst.args);
            if inst.op == Op::Move {
                renamer.bind(inst.results[0].index(), inst.args[0]);
                return false;
            }
            renamer.write(&mut inst.results);
            true
        });
        renamer.read(block.exit_args_mut());
        let mark = renamer.current.mark();
        pending.extend(flow.dominators.children(id).iter().map(|&child| (child, mark)));
    }
}

//! One walk down the dominator tree that makes each instruction as simple as what precedes it allows.
//!
//! It propagates constants and copies, applies identities, reuses values that were computed or loaded
//! before, and follows only the edges that can be taken. A block's predecessors are all seen before it,
//! but for those that close a cycle. It leaves dead code for pruning.

mod algebra;
mod facts;
mod range;
mod references;
mod reuse;

use symbel_bytecode::{BlockId, Exit, Kind, Op, Operand, Reg};

use crate::ir::{Block, Body, Flow, Inst, is_comparison, kind_of};
use crate::memory::Memory;
use crate::program::{Program, Turn};
use facts::{Definition, Facts};
use range::Range;
use reuse::Available;

/// More rounds than a loop can make: at one a nanosecond they take 9 years.
const MAX_ROUNDS: i64 = 1 << 58;

/// Returns whether the body needs tidying. It never runs before `turn`.
pub fn simplify(program: &Program, body: &mut Body, flow: &Flow, turn: Turn) -> bool {
    let memory = Memory::new(program, body, flow);
    let mut simplifier = Simplifier {
        program,
        flow,
        turn,
        uses: body.use_counts(),
        values: (0..body.kinds.len()).map(|index| Reg::new(index).into()).collect(),
        facts: Facts::new(body.kinds.len()),
        available: Available::new(memory, flow, body.size()),
        kinds: &mut body.kinds,
        visits: vec![Visit::Pending; body.blocks.len()],
        case_values: Vec::new(),
        reshaped: false,
    };
    simplifier.walk(&mut body.blocks);
    simplifier.reshaped
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Pending,
    Done,
    Dead,
}

/// What becomes of an instruction.
enum Outcome {
    Keep,
    /// It was rewritten, and may simplify further.
    Retry,
    /// Its one result is this value.
    Replace(Operand),
    Remove,
}

struct Simplifier<'a> {
    program: &'a Program<'a>,
    flow: &'a Flow,
    turn: Turn,
    kinds: &'a mut [Kind],
    /// How often each register was read before the walk.
    uses: Vec<u32>,
    /// What stands for each register.
    values: Vec<Operand>,
    facts: Facts,
    available: Available<'a>,
    visits: Vec<Visit>,
    /// For each target of a switch, the values that lead to it. It is empty until one is met.
    case_values: Vec<Option<Range>>,
    reshaped: bool,
}

impl Simplifier<'_> {
    fn walk(&mut self, blocks: &mut [Block]) {
        self.note_counters(blocks);
        let flow = self.flow;
        let mut sources = Vec::new();
        let mut pending = vec![(BlockId(0), self.facts.mark())];
        while let Some((id, mark)) = pending.pop() {
            self.facts.restore(mark);
            sources.clear();
            sources.extend(flow.cfg.predecessors(id).iter().filter(|source| {
                // A branch that was folded has become a jump, and a dead block has no exit.
                !matches!(blocks[source.index()].exit, Exit::Jump(target) if target != id)
                    && self.visits[source.index()] != Visit::Dead
            }));
            let dead_above = flow.dominators.parent(id).map(|parent| self.visits[parent.index()]);
            let enters = |&source: &BlockId| !flow.dominators.dominates(id, source);
            if dead_above.is_some_and(|above| above == Visit::Dead || !sources.iter().any(enters)) {
                blocks[id.index()] = Block::default();
                self.visits[id.index()] = Visit::Dead;
                self.reshaped = true;
            } else {
                self.enter(blocks, id, &sources);
                let block = &mut blocks[id.index()];
                block.insts.retain_mut(|inst| self.instruction(inst));
                self.exit(block);
                self.available.leave();
                self.visits[id.index()] = Visit::Done;
            }
            let mark = self.facts.mark();
            pending.extend(flow.dominators.children(id).iter().rev().map(|&child| (child, mark)));
        }
    }

    /// Records the additions in loops ahead of the walk, so that a header can tell its counters.
    fn note_counters(&mut self, blocks: &[Block]) {
        let in_loop = |id: &&BlockId| self.flow.loops.innermost(**id).is_some();
        for id in self.flow.cfg.order().iter().filter(in_loop) {
            for inst in blocks[id.index()].insts.iter().filter(|inst| inst.op == Op::Add) {
                self.facts.define(inst.results[0], Definition::of(inst), Range::ANY);
            }
        }
    }

    /// Learns what the edges from `sources` bring to a block.
    fn enter(&mut self, blocks: &[Block], id: BlockId, sources: &[BlockId]) {
        self.available.enter(id, sources, |source| self.visits[source.index()] == Visit::Done);
        if let [source] = sources {
            match blocks[source.index()].exit {
                Exit::Branch(condition, [yes, _]) => self.facts.assume(condition, id == yes),
                Exit::Switch(value, _) => {
                    self.facts.narrow(value, self.case_values[id.index()].unwrap_or(Range::ANY));
                }
                _ => self.reshaped = true,
            }
        }
        for (position, &param) in blocks[id.index()].params.iter().enumerate() {
            let passed = |source: &BlockId| {
                let value = self.resolve(blocks[source.index()].passed[position]);
                (value, self.visits[source.index()] == Visit::Done)
            };
            let incoming = sources.iter().map(passed).filter(|&(value, _)| value != param.into());
            let Some((first, _)) = incoming.clone().find(|&(_, seen)| seen) else { continue };
            if incoming.clone().all(|(value, _)| value == first) {
                self.values[param.index()] = first;
            } else if self.kinds[param.index()] == Kind::Int {
                let definition = carried(first, incoming.clone());
                let range = self.param_range(param, incoming);
                self.facts.define(param, definition, range);
            } else if let Some(kind) = self.common_kind(param, incoming.map(|(value, _)| value)) {
                self.kinds[param.index()] = kind;
            }
        }
    }

    /// `incoming` has each value that is passed for `param`, and whether the walk has been there.
    fn param_range(&self, param: Reg, incoming: impl Iterator<Item = (Operand, bool)>) -> Range {
        let (mut start, mut counts) = (None, false);
        for (value, seen) in incoming {
            if seen || value.reg().is_none() {
                let range = self.facts.range(value);
                start = Some(start.map_or(range, |start: Range| start.union(range)));
            } else if let Definition(Op::Add, base, Operand::Int(1)) = self.facts.definition(value)
                && base == param.into()
            {
                counts = true;
            } else {
                return Range::ANY;
            }
        }
        let start = start.unwrap_or(Range::ANY);
        match start.hi.checked_add(MAX_ROUNDS) {
            _ if !counts => start,
            Some(hi) => Range::new(start.lo, hi),
            None => Range::ANY,
        }
    }

    /// The narrowest kind that holds all the references that are passed for `param`.
    fn common_kind(&self, param: Reg, incoming: impl Iterator<Item = Operand>) -> Option<Kind> {
        let own = self.kinds[param.index()];
        let declared = own.referent()?;
        let (mut referent, mut nullable) = (None, false);
        for kind in incoming.map(|value| kind_of(self.kinds, value)) {
            nullable |= !matches!(kind, Some(Kind::Ref(_)));
            if let Some(ty) = kind.and_then(Kind::referent) {
                referent = Some(if referent.is_none_or(|seen| seen == ty) { ty } else { declared });
            }
        }
        let kind = if nullable { Kind::Nullable(referent?) } else { Kind::Ref(referent?) };
        self.program.module.fits(Some(kind), own).then_some(kind)
    }

    fn resolve(&self, operand: Operand) -> Operand {
        operand.reg().map_or(operand, |reg| self.values[reg.index()])
    }

    /// `operand`, as a constant if it can have only one value here.
    fn sharpen(&self, operand: Operand) -> Operand {
        let value = self.resolve(operand);
        match (value, self.facts.range(value).single()) {
            (Operand::Reg(reg), Some(only)) if self.kinds[reg.index()] == Kind::Int => {
                Operand::Int(only)
            }
            _ => value,
        }
    }

    /// Returns whether the instruction stays.
    fn instruction(&mut self, inst: &mut Inst) -> bool {
        inst.args.iter_mut().for_each(|arg| *arg = self.sharpen(*arg));
        let mut outcome = Outcome::Retry;
        while let Outcome::Retry = outcome {
            outcome = self.rewrite(inst);
        }
        if let Outcome::Keep = outcome {
            self.narrow_result(inst);
            outcome = self.reuse(inst);
        }
        match outcome {
            Outcome::Replace(value) => self.replace(inst.results[0], value),
            Outcome::Remove => {}
            Outcome::Keep | Outcome::Retry => {
                self.learn(inst);
                return true;
            }
        }
        false
    }

    fn replace(&mut self, reg: Reg, value: Operand) {
        self.values[reg.index()] = value;
        if let Operand::Reg(other) = value {
            self.uses[other.index()] += self.uses[reg.index()];
        }
    }

    /// Records what holds once an instruction has run without failing.
    fn learn(&mut self, inst: &mut Inst) {
        inst.check = inst.check.max(self.check_of(inst));
        let definition @ Definition(op, a, b) = Definition::of(inst);
        if let [result] = inst.results[..] {
            let range = match (op, self.kinds[result.index()]) {
                (Op::Select, Kind::Int) => {
                    self.facts.range(b).union(self.facts.range(inst.args[2]))
                }
                (_, Kind::Int) => Range::of(op, self.facts.range(a), self.facts.range(b)),
                _ => Range::ANY,
            };
            self.facts.define(result, definition, range);
        }
        match op {
            Op::Require { .. } => self.facts.assume(a, true),
            Op::Unwrap => self.facts.narrow(a, Range::NONZERO),
            Op::Div | Op::Rem | Op::FloorMod => self.facts.narrow(b, Range::NONZERO),
            Op::GetItem { .. } | Op::SetItem { .. } | Op::StringByte => {
                self.facts.narrow(b, Range::LENGTH);
            }
            _ => {}
        }
    }

    fn exit(&mut self, block: &mut Block) {
        for arg in &mut block.passed {
            // A variable that equals a constant is cheaper to pass than the constant. A comparison
            // is not, as it then needs no register.
            let value = self.resolve(*arg);
            let compares = is_comparison(self.facts.definition(value).0);
            *arg = if compares { self.sharpen(value) } else { value };
        }
        block.exit.args_mut().iter_mut().for_each(|arg| *arg = self.sharpen(*arg));
        let only = match &mut block.exit {
            Exit::Branch(condition, targets) => self.branch(condition, targets),
            Exit::Switch(value, targets) => self.switch(*value, targets),
            _ => None,
        };
        if let Some(target) = only {
            block.exit = Exit::Jump(target);
            self.reshaped = true;
        }
    }

    /// Returns the target, if only one can be taken.
    fn branch(&mut self, condition: &mut Operand, targets: &mut [BlockId; 2]) -> Option<BlockId> {
        while let Definition(op @ (Op::Eq | Op::Ne), value, Operand::Int(0)) =
            self.facts.definition(*condition)
        {
            *condition = self.sharpen(value);
            if op == Op::Eq {
                targets.reverse();
            }
        }
        let range = self.facts.range(*condition);
        if range.is_nonzero() { Some(targets[0]) } else { range.single().map(|_| targets[1]) }
    }

    fn switch(&mut self, value: Operand, targets: &[BlockId]) -> Option<BlockId> {
        if let Operand::Int(value) = value {
            return Some(crate::ir::switch_target(targets, value));
        }
        self.case_values.resize(self.visits.len(), None);
        for (index, target) in targets.iter().enumerate() {
            let is_default = index + 1 == targets.len();
            let own = if is_default { Range::ANY } else { Range::exactly(index as i64) };
            let values = &mut self.case_values[target.index()];
            *values = Some(values.map_or(own, |others| others.union(own)));
        }
        None
    }
}

/// Describes a parameter that is `first` on entering a loop, if every later round gives it one value.
fn carried(
    first: Operand,
    mut incoming: impl Iterator<Item = (Operand, bool)> + Clone,
) -> Definition {
    match incoming.clone().find(|&(_, seen)| !seen) {
        Some((later, _))
            if incoming.all(|(value, seen)| value == if seen { first } else { later }) =>
        {
            Definition(Definition::CARRIED, first, later)
        }
        _ => Definition::UNKNOWN,
    }
}

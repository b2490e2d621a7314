//! What may be taken for granted at a block that later blocks jump back to.
//!
//! A natural loop keeps all that its instructions cannot change. Any other cycle, such as a task
//! makes by resuming in the middle of a loop, keeps only the facts of its dominators.

use cranelift_codegen::ir::Block;
use symbel_bytecode::analysis::{Location, LoopId, RegSet, Summary};
use symbel_bytecode::{BlockId, Effect, Exit, Kind, Op, Operand, Reg};

use super::Translator;
use super::facts::Test;
use super::library::Inlined;
use super::memory::Memory;
use super::roots::Record;
use crate::backend::emitter::Values;

/// The most arrays and strings whose heads one loop keeps in registers.
const HOISTED_HEADS: usize = 4;

/// That the first operand is less than the second at the start of every round.
pub type Guess = [Operand; 2];

/// The start of each round.
pub struct Header {
    block: Block,
    /// The registers that are its parameters.
    carried: Vec<Reg>,
    guesses: Vec<Guess>,
}

/// What the instructions of a loop do.
#[derive(Default)]
struct Body {
    written: RegSet,
    summary: Summary,
    /// Whether it calls anything that may collect.
    collects: bool,
    /// Whether it calls anything.
    calls: bool,
}

impl Translator<'_> {
    /// Ends the code that runs once before the cycle at `id`, and starts its header.
    /// The facts since the mark `dominating` are those of the edges that were seen so far.
    pub(super) fn open_loop(&mut self, id: BlockId, dominating: usize) {
        let structure = self.structure;
        let is_natural = |from: &BlockId| {
            self.visited[from.index()] || structure.dominators.dominates(id, *from)
        };
        let natural = structure
            .loops
            .innermost(id)
            .filter(|_| structure.cfg.predecessors(id).iter().all(is_natural));
        let carried = if let Some(natural) = natural {
            self.prepare_natural_loop(id, natural)
        } else {
            self.facts.forget_since(dominating);
            self.memory = Memory::default();
            if structure.calls_collect {
                self.roots.record = Record::unknown();
            }
            self.live(id).collect()
        };
        let guesses =
            if natural.is_some() && self.guesses { self.guess(id, &carried) } else { Vec::new() };

        let block = self.code.block();
        let args: Values = carried.iter().map(|&reg| self.value(reg)).collect();
        self.code.jump(block, &args);
        self.code.enter(block);
        for (&reg, arg) in carried.iter().zip(args) {
            let param = self.code.param(block, self.code.type_of(arg));
            self.define(reg, param);
        }
        for &guess in &guesses {
            let test = self.guessed(guess);
            self.facts.assume(test);
        }
        self.headers[id.index()] = Some(Header { block, carried, guesses });
    }

    /// If `target` is an open header, checks its guesses and gives the jump to it.
    pub(super) fn close_loop(&mut self, target: BlockId) -> Option<(Block, Values)> {
        let header = self.headers[target.index()].take()?;
        for &guess in &header.guesses {
            if !self.holds(guess) {
                self.refuted.insert((target, guess));
            }
        }
        let jump = (header.block, header.carried.iter().map(|&reg| self.value(reg)).collect());
        self.headers[target.index()] = Some(header);
        Some(jump)
    }

    /// Does before the loop what need not be done in it, and gives the registers that it changes.
    fn prepare_natural_loop(&mut self, header: BlockId, id: LoopId) -> Vec<Reg> {
        let body = self.survey(id);
        let (carried, fixed): (Vec<_>, Vec<_>) = self
            .live(header)
            .partition(|&reg| body.written.contains(reg) || Some(reg) == self.fuel());

        // A remembered value that no register holds would take one for the whole loop.
        let held: Values = fixed.iter().map(|&reg| self.value(reg)).collect();
        let effects = self.around.effects;
        self.memory.forget(|location| effects.may_write(&body.summary, location));
        self.memory.retain_values(|value| held.contains(&value));

        let loops = &self.structure.loops;
        if !body.calls && loops.own_blocks(id).len() == loops.blocks(id).len() {
            self.hoist_heads(id, &fixed, &body.summary);
        }
        if body.collects {
            // A cycle with several entries would lose track of which slots are taken.
            let pinned = fixed
                .iter()
                .filter(|&&reg| self.structure.reducible && self.kind(reg).referent().is_some());
            let pinned: Values = pinned.map(|&reg| self.value(reg)).collect();
            self.pin_roots(&pinned);
        }
        carried
    }

    fn survey(&self, id: LoopId) -> Body {
        let mut body = Body::default();
        for &block in self.structure.loops.blocks(id) {
            for instr in &self.structure.function.blocks[block.index()].instrs {
                instr.results.iter().for_each(|&reg| body.written.insert(reg));
                let summary = self.around.effects.of(instr.op);
                body.summary.merge(&summary);
                if instr.op.info().effect == Effect::Calls {
                    body.calls |= self.inlined(instr, block).is_none_or(Inlined::may_call);
                    body.collects |= summary.collects;
                }
            }
        }
        body
    }

    /// Loads the length and the address of the arrays and strings that the loop indexes but cannot resize.
    fn hoist_heads(&mut self, id: LoopId, fixed: &[Reg], summary: &Summary) {
        let structure = self.structure;
        let mut hoisted = Values::new();
        for instr in structure
            .loops
            .blocks(id)
            .iter()
            .flat_map(|block| &structure.function.blocks[block.index()].instrs)
        {
            let Some(reg) = instr.args.first().and_then(|arg| arg.reg()) else { continue };
            let is_steady = match instr.op {
                Op::GetItem { ty, .. } | Op::SetItem { ty, .. } | Op::Len { ty } => {
                    !self.around.effects.may_write(summary, Location::Length(ty))
                }
                op => matches!(op, Op::StringByte | Op::StringLen),
            };
            if !is_steady || fixed.binary_search(&reg).is_err() {
                continue;
            }
            let subject = self.value(reg);
            if !hoisted.contains(&subject) {
                if hoisted.len() == HOISTED_HEADS {
                    continue;
                }
                hoisted.push(subject);
            }
            self.load_head(instr.op, subject);
        }
    }

    /// Guesses that counters stay above -1, and that the test at the bottom of the loop holds at its top.
    fn guess(&mut self, header: BlockId, carried: &[Reg]) -> Vec<Guess> {
        let structure = self.structure;
        let is_counter = |reg: &&Reg| {
            structure.range_matters.get(reg.index()) == Some(&true) && self.kind(**reg) == Kind::Int
        };
        let mut guesses: Vec<Guess> =
            carried.iter().filter(is_counter).map(|&reg| [Operand::Int(-1), reg.into()]).collect();

        let is_at_hand =
            |arg: &Operand| arg.reg().is_none_or(|reg| structure.liveness.is_live_in(header, reg));
        let latches =
            structure.cfg.predecessors(header).iter().filter(|from| !self.visited[from.index()]);
        guesses.extend(latches.take(1).filter_map(|latch| {
            let block = &structure.function.blocks[latch.index()];
            let Exit::Branch(Operand::Reg(condition), _) = block.exit else { return None };
            let test = block.instrs.iter().rfind(|instr| instr.results.contains(&condition))?;
            (test.op == Op::Lt && test.args.iter().all(is_at_hand))
                .then(|| [test.args[0], test.args[1]])
        }));
        guesses.retain(|&guess| !self.refuted.contains(&(header, guess)) && self.holds(guess));
        guesses
    }

    fn guessed(&mut self, [a, b]: Guess) -> Test {
        Test::less(self.operand(a), self.operand(b))
    }

    fn holds(&mut self, guess: Guess) -> bool {
        let test = self.guessed(guess);
        self.facts.proves(test)
    }
}

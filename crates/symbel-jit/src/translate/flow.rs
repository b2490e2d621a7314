//! Edges between blocks, and the SSA values that flow along them.
//!
//! An edge to a block that is still to come waits as an unfinished Cranelift block, with all that was
//! known on it. Visiting the target keeps what its edges agree on, and makes a parameter of each
//! register on which they do not.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use foldhash::HashMap;
use symbel_bytecode::{BlockId, Exit, Reg};
use symbel_vm::abi::Trap;

use super::Translator;
use super::facts::{Range, Test};
use super::memory::Memory;
use super::roots::Record;
use crate::backend::emitter::Values;

/// Up to this many cases, comparisons beat a jump table.
const FEW_CASES: usize = 3;

/// Writes one of the ways through an instruction, and gives its results unless it fails.
pub type Way<'w, T> = &'w dyn Fn(&mut T) -> Option<Values>;

/// A way into a block that has not been visited yet.
pub struct Edge {
    /// Where the code of the edge ends.
    block: Block,
    /// One for each register that is live at the target.
    values: Vec<(Value, Range)>,
    /// What holds because this way was taken.
    test: Option<Test>,
    memory: Memory,
    record: Record,
}

impl<'a> Translator<'a> {
    /// The registers that are live at the start of a block, and the fuel.
    pub(super) fn live(&self, id: BlockId) -> impl Iterator<Item = Reg> + use<'a> {
        self.structure.liveness.live_in(id).chain(self.fuel())
    }

    pub(super) fn enter_block(&mut self, id: BlockId) {
        self.code.cold = self.structure.cold[id.index()];
        let mut edges = std::mem::take(&mut self.arrivals[id.index()]);
        let Some(last) = edges.pop() else { return };
        self.code.enter(last.block);
        let dominating = self.facts.mark();
        if edges.is_empty() {
            for (reg, &(value, range)) in self.live(id).zip(&last.values) {
                self.values[reg.index()] = Some(value);
                self.facts.narrow(value, range);
            }
            last.test.into_iter().for_each(|test| self.facts.assume(test));
            (self.memory, self.roots.record) = (last.memory, last.record);
        } else {
            self.merge(id, last, &edges);
        }
        if self.structure.cfg.predecessors(id).iter().any(|from| !self.visited[from.index()]) {
            self.open_loop(id, dominating);
        }
    }

    fn merge(&mut self, id: BlockId, mut last: Edge, others: &[Edge]) {
        let block = self.code.block();
        let mut differing = Vec::new();
        for (index, reg) in self.live(id).enumerate() {
            let (mut value, range) = last.values[index];
            if others.iter().any(|edge| edge.values[index].0 != value) {
                value = self.code.param(block, self.code.type_of(value));
                differing.push(index);
            }
            self.values[reg.index()] = Some(value);
            self.facts.narrow(
                value,
                others.iter().map(|edge| edge.values[index].1).fold(range, Range::union),
            );
        }
        for edge in others.iter().chain([&last]) {
            let args: Values = differing.iter().map(|&index| edge.values[index].0).collect();
            self.code.enter(edge.block);
            self.code.jump(block, &args);
        }
        for edge in others {
            last.memory.intersect(&edge.memory);
            last.record.intersect(&edge.record);
        }
        (self.memory, self.roots.record) = (last.memory, last.record);
        self.code.enter(block);
    }

    /// Writes the ways through one instruction, each from its block, and goes on where they meet.
    pub(super) fn meet<const N: usize>(&mut self, ways: [(Block, Way<Self>); N]) -> Values {
        let (join, scope, cold) = (self.code.block(), self.facts.mark(), self.code.cold);
        let (memory, record) = (self.memory.clone(), self.roots.record.clone());
        let fuel = self.fuel().map(|fuel| (fuel, self.value(fuel)));
        let mut met: Option<(Values, Memory, Record)> = None;
        for (block, write) in ways {
            (self.memory, self.roots.record) = (memory.clone(), record.clone());
            fuel.into_iter().for_each(|(fuel, before)| self.define(fuel, before));
            self.code.enter(block);
            if let Some(mut given) = write(self) {
                given.extend(self.fuel().map(|fuel| self.value(fuel)));
                self.code.jump(join, &given);
                let (_, memory, record) =
                    met.get_or_insert_with(|| (given, memory.clone(), record.clone()));
                memory.intersect(&self.memory);
                record.intersect(&self.roots.record);
            }
            self.facts.forget_since(scope);
            self.code.cold = cold;
        }
        let given;
        (given, self.memory, self.roots.record) = met.expect("one of the ways goes on");
        self.code.enter(join);
        let mut results: Values =
            given.iter().map(|&value| self.code.param(join, self.code.type_of(value))).collect();
        self.fuel()
            .into_iter()
            .for_each(|fuel| self.define(fuel, results.pop().expect("it was passed")));
        results
    }

    pub(super) fn exit(&mut self, from: BlockId, exit: &Exit) {
        match exit {
            &Exit::Jump(target) => {
                let current = self.code.current();
                if let Some((header, args)) = self.follow(target, None, current) {
                    self.code.jump(header, &args);
                }
            }
            &Exit::Branch(condition, targets) => {
                let condition = self.operand(condition);
                self.branch(from, condition, targets);
            }
            Exit::Switch(index, targets) => {
                let index = self.operand(*index);
                self.switch(index, targets);
            }
            Exit::Return(results) => {
                let mut returned = Values::from_slice(&[self.code.zero(I32)]);
                returned.extend(self.fuel().map(|fuel| self.value(fuel)));
                returned.extend(results.iter().map(|&result| self.operand(result)));
                self.unlink_roots();
                self.code.ins().return_(&returned);
            }
            Exit::Unreachable => {
                let trap = self.trap(Trap::Unreachable, &[]);
                self.code.jump(trap, &[]);
            }
        }
    }

    fn branch(&mut self, from: BlockId, condition: Value, [mut first, mut second]: [BlockId; 2]) {
        let mut test = self.is_true(condition);
        // Cranelift lays out all that follows the first target before the second.
        let loops = &self.structure.loops;
        let leaves_loop =
            |target| loops.innermost(from).is_some_and(|id| !loops.contains(id, target));
        if (leaves_loop(second), second) < (leaves_loop(first), first) {
            (test, first, second) = (test.negated(), second, first);
        }
        let (first, second) =
            (self.destination(first, Some(test)), self.destination(second, Some(test.negated())));
        self.branch_on(test, (first.0, &first.1), (second.0, &second.1));
    }

    fn switch(&mut self, index: Value, targets: &[BlockId]) {
        let (&default, cases) = targets.split_last().expect("a verified switch has a target");
        let mut blocks = HashMap::default();
        let mut block_for = |target| {
            *blocks.entry(target).or_insert_with(|| {
                let block = self.edge_block(target);
                if let Some((header, args)) = self.follow(target, None, block) {
                    self.code.within(block, |code| code.jump(header, &args));
                }
                block
            })
        };
        let default = block_for(default);
        let cases: Vec<_> = cases.iter().map(|&target| block_for(target)).collect();

        let distinct = || (0..).zip(&cases).filter(|&(_, &block)| block != default);
        if distinct().count() <= FEW_CASES {
            for (number, &case) in distinct() {
                let is_other = self.code.ins().icmp_imm_s(IntCC::NotEqual, index, number);
                self.code.require(is_other, case);
            }
            return self.code.jump(default, &[]);
        }
        let count = self.int(cases.len() as i64);
        if !self.facts.proves(Test::within(index, count)) {
            let is_case = self.code.ins().icmp(IntCC::UnsignedLessThan, index, count);
            self.code.require(is_case, default);
        }
        let index = self.code.ins().ireduce(I32, index);
        self.code.jump_table(index, &cases, default);
    }

    fn edge_block(&mut self, target: BlockId) -> Block {
        if self.structure.cold[target.index()] { self.code.cold_block() } else { self.code.block() }
    }

    /// Where a branch goes, and with what, to reach `target`.
    fn destination(&mut self, target: BlockId, test: Option<Test>) -> (Block, Values) {
        // The way round a loop gets no block of its own, or Cranelift would repeat the increment there.
        let is_ahead = self.headers[target.index()].is_none();
        let block = if is_ahead { self.edge_block(target) } else { self.code.current() };
        self.follow(target, test, block).unwrap_or((block, Values::new()))
    }

    /// Leaves `block` waiting for `target`, or if that was visited, gives the jump that leads back to it.
    fn follow(
        &mut self,
        target: BlockId,
        test: Option<Test>,
        block: Block,
    ) -> Option<(Block, Values)> {
        let scope = self.facts.mark();
        test.into_iter().for_each(|test| self.facts.assume(test));
        let back = self.close_loop(target);
        if back.is_none() {
            let values = self
                .live(target)
                .map(|reg| (self.value(reg), self.facts.range(self.value(reg))))
                .collect();
            let (memory, record) = (self.memory.clone(), self.roots.record.clone());
            self.arrivals[target.index()].push(Edge { block, values, test, memory, record });
        }
        self.facts.forget_since(scope);
        back
    }
}

//! Grafts the tree of a value that is used once onto its use, where one handler can do both.
//!
//! From the end of a block backwards, each statement takes in as many instructions as it can. Those
//! then run later than the bytecode says, so each must be able to pass whatever lies in between.

use symbel_bytecode::Effect;

use super::describe::{Described, may_collect};
use super::registers::{Home, Registers};
use super::search::{Goal, Searcher, Step};
use super::tree::{Forest, NodeId, Role};
use crate::interp::dispatch::Handler;

/// How many instructions one may move, which keeps the time linear.
const REACH: u32 = 16;

/// The statements that are left of a block. The catalogue has a row for each.
pub fn block(forest: &mut Forest, registers: &mut Registers, block: Described) -> Vec<NodeId> {
    let folded = vec![false; block.facts.len()];
    let mut goal = Folding { block: &block, folded, root: 0, score: None, best: Vec::new() };
    let (mut searcher, mut statements) = (Searcher::default(), Vec::new());
    for &(index, statement) in block.statements.iter().rev() {
        // What an instruction needs set up is a statement of its own, and stays.
        let value = block.facts[index as usize].value;
        if goal.folded[index as usize] && forest[statement].children.get(1) == value.as_ref() {
            continue;
        }
        (goal.root, goal.score) = (index, None);
        searcher.search(forest, &[statement], &mut goal);
        assert!(goal.score.is_some(), "the catalogue has no row for {:?}", forest[statement]);
        statements.push(statement);
        // From the last, as the tree that is grafted may be one leaf that is replaced itself.
        for &step in goal.best.iter().rev() {
            match step {
                Step::Graft(leaf, index) => {
                    let value = block.facts[index as usize].value.expect("only values are grafted");
                    forest[leaf] = forest[value].clone();
                    goal.folded[index as usize] = true;
                }
                Step::Spill(leaf) => statements.push(spill(forest, registers, leaf)),
                Step::Node(_) | Step::Acc => {}
            }
        }
    }
    statements.reverse();
    statements
}

/// Makes a constant leaf read a new register, and gives the statement that sets it.
fn spill(forest: &mut Forest, registers: &mut Registers, leaf: NodeId) -> NodeId {
    let Role::Constant(class) = forest[leaf].role else {
        unreachable!("only constants are spilled")
    };
    let reg = registers.add(class, Home::None);
    let (constant, slot) = (forest.insert(forest[leaf].clone()), forest.slot(reg));
    forest[leaf] = forest[slot].clone();
    forest.set(reg, class, constant)
}

struct Folding<'a> {
    block: &'a Described<'a>,
    /// Which instructions have become part of a later statement.
    folded: Vec<bool>,
    /// The instruction of the statement at hand.
    root: u32,
    /// How many handlers the best match so far saves, doubled, and less one for each spill.
    score: Option<i32>,
    best: Vec<Step>,
}

impl Goal for Folding<'_> {
    const SPILLS: bool = true;

    fn graft(&self, index: u32) -> Option<NodeId> {
        let facts = self.block.facts[index as usize];
        facts.value.filter(|_| facts.uses == 1 && self.root - index <= REACH)
    }

    fn found(&mut self, _: usize, _: Handler, steps: &[Step]) {
        let grafted = || {
            steps.iter().filter_map(|step| {
                if let Step::Graft(_, index) = step { Some(*index) } else { None }
            })
        };
        let spills = steps.iter().filter(|step| matches!(step, Step::Spill(_))).count();
        let score = Some(2 * grafted().count() as i32 - 3 * spills as i32);
        let stays =
            |index: &u32| !self.folded[*index as usize] && grafted().all(|other| other != *index);
        let arrives = |moved: u32| {
            (moved + 1..self.root).filter(stays).all(|other| self.can_pass(moved, other))
        };
        if score > self.score && grafted().all(arrives) {
            self.score = score;
            steps.clone_into(&mut self.best);
        }
    }
}

impl Folding<'_> {
    /// Whether the instruction at `moved` does the same if it runs after the one at `other`.
    fn can_pass(&self, moved: u32, other: u32) -> bool {
        let [(moved, stops), (other, other_stops)] = [moved, other].map(|index| {
            (&self.block.instrs[index as usize], self.block.facts[index as usize].stops)
        });
        let reads = matches!(moved.op.info().effect, Effect::Reads | Effect::ReadsOrFails);
        let other_writes = other.op.info().effect == Effect::Writes;
        !(may_collect(other.op)
            || other.results.iter().any(|&reg| moved.args.contains(&reg.into()))
            || stops && other_stops
            || (stops || reads) && other_writes)
    }
}

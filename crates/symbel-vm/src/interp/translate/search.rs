//! Finds every row of the catalogue that does what some statements do.
//!
//! The search walks the trees and the catalogue's keys together, so it gives up on a reading of the
//! trees as soon as no row starts that way. A [`Goal`] says which liberties it may take with leaves.

use symbel_bytecode::Reg;

use super::tree::{Forest, NodeId, Role, Word};
use crate::interp::catalogue::Prefix;
use crate::interp::dispatch::Handler;
use crate::interp::shape::Tag;

/// One step of a match. They come in the order in which the handler runs.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The node reads its operands.
    Node(NodeId),
    /// A register is taken from the accumulator.
    Acc,
    /// The leaf gives way to the tree of the instruction at this index.
    Graft(NodeId, u32),
    /// The constant must be put in a register first.
    Spill(NodeId),
}

/// What a search is for.
pub trait Goal {
    /// Whether a constant may be put in a register.
    const SPILLS: bool = false;

    /// The tree that may stand for the result of the instruction at `index`.
    fn graft(&self, _index: u32) -> Option<NodeId> {
        None
    }

    /// Whether an accumulator holds `reg` before the statement at `index`.
    fn at_hand(&self, _index: usize, _reg: Reg) -> bool {
        false
    }

    /// `handler` does the first `count` statements, read as `steps` says.
    fn found(&mut self, count: usize, handler: Handler, steps: &[Step]);
}

#[derive(Clone, Copy)]
enum Task {
    Open(NodeId),
    Close(NodeId),
}

/// The working memory of searches.
#[derive(Default)]
pub struct Searcher {
    todo: Vec<Task>,
    steps: Vec<Step>,
}

impl Searcher {
    /// Tells `goal` of each row that does the first few of `statements`.
    pub fn search(&mut self, forest: &Forest, statements: &[NodeId], goal: &mut impl Goal) {
        let mut search = Search { forest, statements, goal, memory: self };
        search.open(statements[0], State { prefix: Prefix::EMPTY, statement: 0, last_stop: 0 });
    }
}

#[derive(Clone, Copy)]
struct State {
    prefix: Prefix,
    statement: usize,
    /// The latest instruction of this statement that could have failed so far.
    last_stop: u32,
}

impl State {
    fn then(self, tag: Tag) -> Option<State> {
        Some(State { prefix: self.prefix.then(tag)?, ..self })
    }
}

/// Its recursion is no deeper than a key is long. Each method leaves the memory as it found it.
struct Search<'a, G> {
    forest: &'a Forest,
    statements: &'a [NodeId],
    goal: &'a mut G,
    memory: &'a mut Searcher,
}

impl<G: Goal> Search<'_, G> {
    fn go_on(&mut self, state: State) {
        let Some(task) = self.memory.todo.pop() else {
            let statement = state.statement + 1;
            if let Some(handler) = state.prefix.handler() {
                self.goal.found(statement, handler, &self.memory.steps);
            }
            if let Some(&next) = self.statements.get(statement) {
                self.open(next, State { statement, last_stop: 0, ..state });
            }
            return;
        };
        match task {
            Task::Open(id) => self.open(id, state),
            Task::Close(id) => {
                let last_stop = self.forest[id].position.map_or(state.last_stop, |at| at.index);
                // Of two errors, the one that comes first in the bytecode must win.
                if last_stop >= state.last_stop {
                    self.step(Step::Node(id), Some(State { last_stop, ..state }));
                }
            }
        }
        self.memory.todo.push(task);
    }

    fn open(&mut self, id: NodeId, state: State) {
        let node = &self.forest[id];
        self.descend(id, node.children.iter().copied().rev(), state.then(node.tag));
        if let Some(mirrored) = node.tag.mirrored() {
            self.descend(id, node.children.iter().copied(), state.then(mirrored));
        }
        if let (Tag::Slot, &[Word::Slot(reg, _)]) = (node.tag, &node.words[..])
            && self.goal.at_hand(state.statement, reg)
        {
            self.step(Step::Acc, state.then(Tag::Acc));
        }
        match node.role {
            Role::Constant(_) if G::SPILLS => self.step(Step::Spill(id), state.then(Tag::Slot)),
            Role::SetBy(index) => {
                if let Some(value) = self.goal.graft(index) {
                    self.memory.steps.push(Step::Graft(id, index));
                    self.open(value, state);
                    self.memory.steps.pop();
                }
            }
            _ => {}
        }
    }

    /// Goes through the children of a node, which are listed from the last.
    fn descend(
        &mut self,
        id: NodeId,
        children: impl Iterator<Item = NodeId>,
        state: Option<State>,
    ) {
        let Some(state) = state else { return };
        let before = self.memory.todo.len();
        self.memory.todo.push(Task::Close(id));
        self.memory.todo.extend(children.map(Task::Open));
        self.go_on(state);
        self.memory.todo.truncate(before);
    }

    fn step(&mut self, step: Step, state: Option<State>) {
        let Some(state) = state else { return };
        self.memory.steps.push(step);
        self.go_on(state);
        self.memory.steps.pop();
    }
}

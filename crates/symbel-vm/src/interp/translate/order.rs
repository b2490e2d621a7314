//! Lines up the blocks of a function in their order, with as few jumps as possible.
//!
//! A jump to a small block becomes a copy of that block. So a loop that tests at its top tests at its
//! bottom too, and each arm of a `select` in a loop goes straight to the next.

use symbel_bytecode::analysis::Cfg;
use symbel_bytecode::{BlockId, Exit, Function};

use super::tree::{Forest, NodeId, Word};
use crate::interp::shape::Tag;

/// The most statements that are copied in place of one jump.
const COPIED_STATEMENTS: usize = 4;
/// The most operands of a statement that is copied.
const COPIED_WORDS: usize = 40;

/// The code of a function, in its final order.
#[derive(Default)]
pub struct Lines {
    pub statements: Vec<NodeId>,
    /// For each block, the statement that jumps to it arrive at.
    pub starts: Vec<u32>,
}

/// Lines up `blocks`, which holds the statements of each block that can be reached.
pub fn line_up(
    forest: &mut Forest,
    function: &Function,
    cfg: &Cfg,
    blocks: &[Option<Vec<NodeId>>],
) -> Lines {
    let mut liner =
        Liner { forest, function, blocks, forwarded: Vec::new(), lines: Lines::default() };
    liner.forward_empty_blocks(cfg);
    let all = (0..blocks.len()).map(BlockId::new);
    let kept: Vec<_> = all
        .filter(|&block| cfg.is_reachable(block) && liner.forwarded[block.index()] == block)
        .collect();
    let mut starts = vec![0; blocks.len()];
    for (position, &block) in kept.iter().enumerate() {
        starts[block.index()] = liner.lines.statements.len() as u32;
        liner.block(block, kept.get(position + 1).copied(), COPIED_STATEMENTS);
    }
    liner.lines.starts = liner.forwarded.iter().map(|block| starts[block.index()]).collect();
    liner.lines
}

struct Liner<'a> {
    forest: &'a mut Forest,
    function: &'a Function,
    blocks: &'a [Option<Vec<NodeId>>],
    /// For each block, where to go in its place.
    forwarded: Vec<BlockId>,
    lines: Lines,
}

impl<'a> Liner<'a> {
    fn statements(&self, block: BlockId) -> &'a [NodeId] {
        self.blocks[block.index()].as_deref().unwrap_or_default()
    }

    fn forward_empty_blocks(&mut self, cfg: &Cfg) {
        self.forwarded = (0..self.blocks.len()).map(BlockId::new).collect();
        for &block in cfg.order()[1..].iter().rev() {
            if let Exit::Jump(target) = self.function.blocks[block.index()].exit
                && self.statements(block).is_empty()
                // A cycle of empty blocks must keep one.
                && (cfg.rank(target) > cfg.rank(block) || !self.statements(target).is_empty())
            {
                self.forwarded[block.index()] = self.forwarded[target.index()];
            }
        }
    }

    /// Adds `block`, which `next` follows, and copies of up to `allowance` statements.
    fn block(&mut self, block: BlockId, next: Option<BlockId>, allowance: usize) {
        self.lines.statements.extend(self.statements(block));
        match self.function.blocks[block.index()].exit {
            Exit::Jump(target) => self.jump(self.forwarded[target.index()], next, allowance),
            Exit::Branch(_, targets) => {
                let [yes, no] = targets.map(|target| self.forwarded[target.index()]);
                let test = self.lines.statements.pop().expect("the exit is a statement");
                // Where neither follows, one jump is saved on the way to the likelier: the closest
                // block above, which is in the innermost loop, or else the closest below.
                let distance = |target: BlockId| match next {
                    Some(next) if target > next => (true, target.0),
                    _ => (false, !target.0),
                };
                let negate = Some(yes) == next || Some(no) != next && distance(no) < distance(yes);
                let (taken, other) = if negate { (no, yes) } else { (yes, no) };
                let branch = self.branch(test, negate, taken);
                self.lines.statements.push(branch);
                self.jump(other, next, allowance);
            }
            Exit::Switch(..) | Exit::Return(_) | Exit::Unreachable => {}
        }
    }

    fn jump(&mut self, target: BlockId, next: Option<BlockId>, allowance: usize) {
        if Some(target) == next {
            return;
        }
        let statements = self.statements(target);
        let small = |&statement: &NodeId| self.forest[statement].words.len() <= COPIED_WORDS;
        if (1..=allowance).contains(&statements.len()) && statements.iter().all(small) {
            self.block(target, next, allowance - statements.len());
        } else {
            let jump = self.forest.add(Tag::Jump, &[], &[Word::Target(target)]);
            self.lines.statements.push(jump);
        }
    }

    /// The `If` of a block's exit, with its target.
    fn branch(&mut self, test: NodeId, negate: bool, target: BlockId) -> NodeId {
        let (mut tag, mut condition) = (Tag::If, self.forest[test].children[0]);
        if negate {
            if let Some(negated) = self.forest[condition].tag.negated() {
                condition = self.forest.insert(self.forest[condition].clone());
                self.forest[condition].tag = negated;
            } else {
                tag = Tag::Unless;
            }
        }
        self.forest.add(tag, &[condition], &[Word::Target(target)])
    }
}

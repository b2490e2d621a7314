//! The dominator tree, by the semi-NCA method, which stays fast where thousands of arms meet in one block.

use super::Cfg;
use super::cfg::{Lists, NONE};
use crate::BlockId;

/// Which blocks lie on every path to which others. It covers reachable blocks only.
#[derive(Clone, Debug)]
pub struct Dominators {
    parent: Vec<u32>,
    children: Lists,
    /// The first number and the count of each block's subtree, in a preorder of the tree.
    subtree: Vec<(u32, u32)>,
}

impl Dominators {
    /// The dominators of a graph.
    pub fn new(cfg: &Cfg) -> Dominators {
        let parent = immediate_dominators(cfg);
        let below_entry = &cfg.order()[1..];
        let children = Lists::group(
            parent.len(),
            below_entry.iter().map(|&b| (parent[b.index()] as usize, b)),
        );
        let mut subtree = vec![(NONE, 1); parent.len()];
        for block in below_entry.iter().rev() {
            subtree[parent[block.index()] as usize].1 += subtree[block.index()].1;
        }
        subtree[0].0 = 0;
        for block in cfg.order() {
            let mut next = subtree[block.index()].0 + 1;
            for child in children.get(block.index()) {
                subtree[child.index()].0 = next;
                next += subtree[child.index()].1;
            }
        }
        Dominators { parent, children, subtree }
    }

    /// The nearest other block that dominates `block`.
    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        Some(self.parent[block.index()]).filter(|&parent| parent != NONE).map(BlockId)
    }

    /// The blocks whose parent is `block`, in the graph's order.
    #[inline]
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.get(block.index())
    }

    /// Whether every path to `b` passes `a`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (first, count) = self.subtree[a.index()];
        self.subtree[b.index()].0.checked_sub(first).is_some_and(|distance| distance < count)
    }
}

/// One block, in a table indexed by its number in the depth-first search.
#[derive(Clone, Copy)]
struct Node {
    /// Starts as the parent in the search, and is shortened as paths are compressed.
    ancestor: usize,
    /// The least semidominator on the compressed path.
    label: usize,
    semi: usize,
    dominator: usize,
}

fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let mut number = vec![0; cfg.block_count()];
    cfg.search.iter().enumerate().for_each(|(n, (block, _))| number[block.index()] = n);
    let node = |(n, (_, parent)): (usize, &(BlockId, BlockId))| {
        let parent = number[parent.index()];
        Node { ancestor: parent, label: n, semi: n, dominator: parent }
    };
    let mut nodes: Vec<Node> = cfg.search.iter().enumerate().map(node).collect();

    let mut path = Vec::new();
    for n in (1..nodes.len()).rev() {
        let mut semi = nodes[n].dominator;
        for predecessor in cfg.predecessors(cfg.search[n].0) {
            let start = number[predecessor.index()];
            let mut top = start;
            while nodes[top].ancestor > n {
                path.push(top);
                top = nodes[top].ancestor;
            }
            while let Some(below) = path.pop() {
                nodes[below].label = nodes[below].label.min(nodes[top].label);
                nodes[below].ancestor = nodes[top].ancestor;
                top = below;
            }
            semi = semi.min(nodes[start].label);
        }
        (nodes[n].semi, nodes[n].label) = (semi, semi);
    }

    let mut parent = vec![NONE; cfg.block_count()];
    for n in 1..nodes.len() {
        while nodes[n].dominator > nodes[n].semi {
            nodes[n].dominator = nodes[nodes[n].dominator].dominator;
        }
        parent[cfg.search[n].0.index()] = cfg.search[nodes[n].dominator].0.0;
    }
    parent
}

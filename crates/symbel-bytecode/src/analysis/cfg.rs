//! The edges between blocks. Block 0 is the entry, and no edge is listed twice.

use crate::{BlockId, Function};

/// Marks the absence of a block in the dense tables of the analyses.
pub(super) const NONE: u32 = u32::MAX;

/// Lists of blocks, one for each key, in one allocation.
#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    starts: Vec<u32>,
    items: Vec<BlockId>,
}

impl Lists {
    /// Groups `pairs` by their keys, which are below `count`, keeping their order.
    pub(super) fn group(
        count: usize,
        pairs: impl Iterator<Item = (usize, BlockId)> + Clone,
    ) -> Lists {
        let mut starts = vec![0; count + 2];
        pairs.clone().for_each(|(key, _)| starts[key + 2] += 1);
        (2..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut items = vec![BlockId(0); starts[count + 1] as usize];
        for (key, item) in pairs {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        }
        Lists { starts, items }
    }

    #[inline]
    pub(super) fn get(&self, key: usize) -> &[BlockId] {
        self.span(key, key + 1)
    }

    /// The lists of the keys from `first` up to `end`, joined.
    #[inline]
    pub(super) fn span(&self, first: usize, end: usize) -> &[BlockId] {
        &self.items[self.starts[first] as usize..self.starts[end] as usize]
    }
}

/// A control-flow graph.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Lists,
    predecessors: Lists,
    order: Vec<BlockId>,
    rank: Vec<u32>,
    /// Each reachable block with its parent in the depth-first search, in preorder.
    pub(super) search: Vec<(BlockId, BlockId)>,
}

impl Cfg {
    /// The graph of a function.
    pub fn of(function: &Function) -> Cfg {
        Cfg::new(function.blocks.len(), |block| {
            function.blocks[block.index()].exit.targets().iter().copied()
        })
    }

    /// The graph of `count` blocks, at least one, with these successors.
    pub fn new<I: IntoIterator<Item = BlockId>>(
        count: usize,
        mut targets: impl FnMut(BlockId) -> I,
    ) -> Cfg {
        let mut successors =
            Lists { starts: Vec::with_capacity(count + 1), items: Vec::with_capacity(count * 2) };
        let mut last_source = vec![NONE; count];
        successors.starts.push(0);
        for block in (0..count).map(BlockId::new) {
            let fresh = |target: &BlockId| {
                std::mem::replace(&mut last_source[target.index()], block.0) != block.0
            };
            successors.items.extend(targets(block).into_iter().filter(fresh));
            successors.starts.push(successors.items.len() as u32);
        }

        let mut rank = last_source;
        rank.fill(NONE);
        rank[0] = 0;
        let mut order = Vec::with_capacity(count);
        let mut search = Vec::with_capacity(count);
        search.push((BlockId(0), BlockId(0)));
        let mut path = Vec::with_capacity(count);
        path.push((BlockId(0), successors.get(0).iter()));
        while let Some((block, rest)) = path.last_mut() {
            // From the back, so that a branch's first target comes first in the order.
            match rest.rfind(|next| rank[next.index()] == NONE) {
                Some(&next) => {
                    rank[next.index()] = 0;
                    search.push((next, *block));
                    path.push((next, successors.get(next.index()).iter()));
                }
                None => order.extend(path.pop().map(|(block, _)| block)),
            }
        }
        order.reverse();
        order
            .iter()
            .enumerate()
            .for_each(|(position, block)| rank[block.index()] = position as u32);

        let edges = order.iter().flat_map(|&from| {
            successors.get(from.index()).iter().map(move |to| (to.index(), from))
        });
        let predecessors = Lists::group(count, edges);
        Cfg { successors, predecessors, order, rank, search }
    }

    /// How many blocks there are, reachable or not.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.rank.len()
    }

    /// The blocks that may run right after `block`.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.get(block.index())
    }

    /// The reachable blocks that may run right before `block`, in [`order`](Self::order).
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks in reverse postorder: each before its successors, but for edges that close a cycle.
    #[inline]
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The position of `block` in that order; `u32::MAX` if it is unreachable.
    #[inline]
    pub fn rank(&self, block: BlockId) -> u32 {
        self.rank[block.index()]
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank(block) != NONE
    }
}

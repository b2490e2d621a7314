//! Natural loops and their nesting. A cycle with several entries, as a resumed task has, is no loop here.

use super::cfg::Lists;
use super::{Cfg, Dominators};
use crate::BlockId;

/// An index into [`Loops::all`].
pub type LoopId = usize;

/// One natural loop.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The block through which every round passes first.
    pub header: BlockId,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Its number, and the count of itself and the loops inside it, in a preorder of the nesting.
    subtree: (usize, usize),
}

/// The loops of a graph.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    blocks: Lists,
}

impl Loops {
    /// Finds the loops.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost = vec![None; cfg.block_count()];
        // For each loop, some loop around it, or itself while none is known.
        let mut outer: Vec<LoopId> = Vec::new();
        let mut pending = Vec::new();
        for &header in cfg.order().iter().rev() {
            let sources = cfg.predecessors(header).iter().copied();
            let latches = sources.filter(|&from| dominators.dominates(header, from));
            if latches.clone().next().is_none() {
                continue;
            }
            pending.reserve(cfg.block_count());
            pending.extend(latches);
            let id = loops.len();
            loops.push(Loop { header, parent: None, depth: 1, subtree: (0, 1) });
            outer.push(id);
            innermost[header.index()] = Some(id);
            while let Some::<BlockId>(block) = pending.pop() {
                let Some(mut inner) = innermost[block.index()] else {
                    innermost[block.index()] = Some(id);
                    pending.extend(cfg.predecessors(block));
                    continue;
                };
                while outer[inner] != inner {
                    outer[inner] = outer[outer[inner]];
                    inner = outer[inner];
                }
                if inner != id {
                    outer[inner] = id;
                    loops[inner].parent = Some(id);
                    loops[id].subtree.1 += loops[inner].subtree.1;
                    pending.extend(cfg.predecessors(loops[inner].header));
                }
            }
        }

        let mut next_inside = outer;
        let mut next_outside = 0;
        for id in (0..loops.len()).rev() {
            let next =
                loops[id].parent.map_or(&mut next_outside, |parent| &mut next_inside[parent]);
            loops[id].subtree.0 = *next;
            *next += loops[id].subtree.1;
            next_inside[id] = loops[id].subtree.0 + 1;
            loops[id].depth = loops[id].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        let members = cfg
            .order()
            .iter()
            .filter_map(|&block| Some((loops[innermost[block.index()]?].subtree.0, block)));
        let blocks = Lists::group(loops.len(), members);
        Loops { loops, innermost, blocks }
    }

    /// Every loop, each before those around it.
    #[inline]
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    /// Whether `block` is the header of a loop.
    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost(block).is_some_and(|id| self.loops[id].header == block)
    }

    /// Whether the loop, or one inside it, holds `block`.
    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        let (first, count) = self.loops[id].subtree;
        self.innermost(block)
            .is_some_and(|inner| (first..first + count).contains(&self.loops[inner].subtree.0))
    }

    /// The blocks whose innermost loop this is, in the graph's order.
    #[inline]
    pub fn own_blocks(&self, id: LoopId) -> &[BlockId] {
        self.blocks.get(self.loops[id].subtree.0)
    }

    /// Its own blocks, then those of the loops inside it.
    #[inline]
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        let (first, count) = self.loops[id].subtree;
        self.blocks.span(first, first + count)
    }
}

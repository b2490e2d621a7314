//! The exits of a graph, between nodes that are numbered from 0.
//!
//! The exits of a node lie together and in order, in a *run* of the pool of all exits. A run has room
//! for a power of two, and one that is given up waits in the free list for its size. A removed exit
//! leaves a gap until its run is packed again. A long run is followed by a hash table from names to
//! positions, with two slots for each exit.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The name of the exits that have none.
pub const UNNAMED: u32 = 0;
/// The name of a gap, which no exit can have.
pub const GAP: u32 = u32::MAX;
/// The cost of a node that no search has reached. As bits, it lies above every cost.
pub(super) const UNREACHED: u64 = u64::MAX;

/// Sizes of runs, as powers of two: the shortest, the longest without a table, and past the longest.
const SHORTEST: u16 = 1;
const MOST_SCANNED: u16 = 4;
const SIZES: usize = 28;
/// How many slots of a table take the room of an exit.
const SLOTS: usize = size_of::<Exit>() / size_of::<u32>();

/// A one-way connection.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Exit {
    /// Its cost, with the sign bit set while it is closed.
    signed_cost: f64,
    /// The node that it leads to.
    pub to: u32,
    /// Its name, as a word.
    pub way: u32,
}

impl Exit {
    /// An open exit. The cost is neither negative nor NaN.
    pub fn new(way: u32, to: u32, cost: f64) -> Exit {
        Exit { signed_cost: cost.abs(), to, way }
    }

    /// What taking it costs.
    #[inline(always)]
    pub fn cost(self) -> f64 {
        self.signed_cost.abs()
    }

    /// Whether routes may take it.
    #[inline(always)]
    pub fn is_open(self) -> bool {
        self.signed_cost.is_sign_positive()
    }

    /// Opens or closes it.
    pub fn set_open(&mut self, open: bool) {
        self.signed_cost = if open { self.cost() } else { -self.cost() };
    }
}

/// The run of a node, and how the last search came to it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    first: u32,
    /// How many exits and gaps it has, and how many exits.
    used: u32,
    live: u32,
    /// No exit without a name lies before this position.
    unnamed: u32,
    /// The size of its run, or 0 for none, and the size that it treats the run as having.
    size: u16,
    limit: u16,
    /// The node before it on the route, and the name of the exit from there.
    pub previous: u32,
    pub way: u32,
    /// The node that the search reached before it, by which it finds them all again.
    pub(super) earlier: u32,
}

impl Node {
    /// Where its exits and gaps lie in the pool.
    #[inline(always)]
    pub(super) fn run(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.used as usize
    }
}

/// What a graph keeps beside its slices. All zero is an empty one.
#[derive(Clone, Copy, Default)]
pub struct State {
    /// How much of the pool has ever been taken.
    taken: u32,
    /// The number of nodes past which unused ones are looked for again.
    pub sweep_at: u32,
    /// For each size, one more than the start of a free run, whose first exit leads to the next.
    free: [u32; SIZES],
}

/// A graph. Its pool has the room that a change asks for.
pub struct Network<'c> {
    pub state: &'c mut State,
    pub nodes: &'c mut [Node],
    /// For each node, the bits of its cost in the running search, and otherwise [`UNREACHED`].
    pub costs: &'c mut [u64],
    pub pool: &'c mut [Exit],
    /// The room of a search's queue.
    pub queue: &'c mut [[u64; 2]],
}

impl<'c> Network<'c> {
    /// As [`run`](Self::run), for as long as the graph is borrowed.
    pub fn into_run(self, node: u32) -> &'c [Exit] {
        &self.pool[self.nodes[node as usize].run()]
    }

    /// How much of the pool is in use or in free runs.
    pub fn taken(&self) -> usize {
        self.state.taken as usize
    }

    /// How many exits there are.
    pub fn exit_count(&self) -> usize {
        self.nodes.iter().map(|node| node.live as usize).sum()
    }

    /// Whether each node has the same exits and gaps in both.
    pub fn matches(&self, other: &Network<'_>) -> bool {
        fn bits<'n>(network: &'n Network<'_>) -> impl Iterator<Item = &'n [u64]> {
            network.nodes.iter().map(|node| bytemuck::cast_slice(&network.pool[node.run()]))
        }
        self.state.sweep_at == other.state.sweep_at && bits(self).eq(bits(other))
    }

    /// Becomes a copy of `other`, which has as many nodes and whose exits fit.
    pub fn copy_from(&mut self, other: &Network<'_>) {
        *self.state = *other.state;
        self.nodes.copy_from_slice(other.nodes);
        self.costs.fill(UNREACHED);
        self.pool[..other.taken()].copy_from_slice(&other.pool[..other.taken()]);
    }

    /// Makes `node` one without exits.
    pub fn reset(&mut self, node: u32) {
        self.nodes[node as usize] = Node::zeroed();
        self.costs[node as usize] = UNREACHED;
    }

    /// The exits of a node in order, with gaps, which count as closed.
    #[inline(always)]
    pub fn run(&mut self, node: u32) -> &mut [Exit] {
        &mut self.pool[self.nodes[node as usize].run()]
    }

    /// The exit of this name, or for [`UNNAMED`] the first without one.
    #[inline]
    pub fn find(&mut self, node: u32, way: u32) -> Option<&mut Exit> {
        let Node { first, used, limit, unnamed, .. } = self.nodes[node as usize];
        let position = if way == UNNAMED {
            let run = self.run(node);
            let found = (unnamed..used).find(|&position| run[position as usize].way == UNNAMED);
            self.nodes[node as usize].unnamed = found.unwrap_or(used);
            found? as usize
        } else if limit > MOST_SCANNED {
            self.slot(node, way).checked_sub(1)? as usize
        } else {
            self.run(node).iter().position(|exit| exit.way == way)?
        };
        Some(&mut self.pool[first as usize + position])
    }

    /// The length of the pool in which another exit of `node` is sure to fit.
    pub fn room_to_add(&self, node: u32) -> usize {
        let Node { used, live, size, limit, .. } = self.nodes[node as usize];
        let wanted = size_for(live);
        let moves = is_full(used, limit) && wanted > size;
        let has_free = self.state.free.get(usize::from(wanted)).is_some_and(|&run| run != 0);
        self.state.taken as usize + if moves && !has_free { length(wanted) } else { 0 }
    }

    /// Adds an exit after the others. The node has none of its name, unless that is [`UNNAMED`].
    pub fn add(&mut self, node: u32, exit: Exit) {
        let Node { used, limit, .. } = self.nodes[node as usize];
        if is_full(used, limit) {
            self.pack(node);
        }
        self.push(node, exit);
    }

    /// Removes the exit that [`find`](Self::find) gives.
    pub fn remove(&mut self, node: u32, way: u32) {
        let Some(exit) = self.find(node, way) else { return };
        exit.way = GAP;
        exit.set_open(false);
        self.nodes[node as usize].live -= 1;
        let Node { first, used, live, size, .. } = self.nodes[node as usize];
        if live == 0 {
            self.free_run(first, size);
            self.reset(node);
        } else if live < used / 4 {
            self.pack(node);
        }
    }

    /// How many bytes a [`sweep`](Self::sweep) touches, if the graph has grown enough to pay for one.
    pub fn sweep_due(&self) -> Option<usize> {
        (self.nodes.len() > self.state.sweep_at as usize + 16)
            .then(|| size_of_val(self.nodes) + self.state.taken as usize * size_of::<Exit>())
    }

    /// Drops the nodes that no exit leaves or reaches, and numbers the rest anew, in order. Until it is
    /// [`swept`](Self::swept), it tells which of the old numbers it has [`kept`](Self::kept).
    pub fn sweep(&mut self) -> usize {
        let (count, mut kept, mut exits) = (self.nodes.len(), 0, 0);
        for node in 0..count {
            for exit in &self.pool[self.nodes[node].run()] {
                if exit.way != GAP {
                    (self.costs[node], self.costs[exit.to as usize]) = (0, 0);
                    exits += 1;
                }
            }
        }
        for node in 0..count {
            if self.costs[node] != UNREACHED {
                (self.costs[node], self.nodes[kept]) = (kept as u64, self.nodes[node]);
                kept += 1;
            }
        }
        for node in &self.nodes[..if kept < count { kept } else { 0 }] {
            for exit in &mut self.pool[node.run()] {
                if exit.way != GAP {
                    exit.to = self.costs[exit.to as usize] as u32;
                }
            }
        }
        self.state.sweep_at = (2 * kept + exits / 8) as u32;
        kept
    }

    /// Whether the sweep has kept the node that had this number.
    pub fn kept(&self, node: usize) -> bool {
        self.costs[node] != UNREACHED
    }

    /// Ends a sweep.
    pub fn swept(&mut self) {
        self.costs.fill(UNREACHED);
    }

    fn push(&mut self, node: u32, exit: Exit) {
        let Node { first, used, live, limit, .. } = self.nodes[node as usize];
        if limit > MOST_SCANNED && exit.way != UNNAMED {
            *self.slot(node, exit.way) = used + 1;
        }
        self.pool[(first + used) as usize] = exit;
        let node = &mut self.nodes[node as usize];
        (node.used, node.live) = (used + 1, live + 1);
    }

    /// Closes the gaps of a run and leaves room for more, in a longer run if need be.
    fn pack(&mut self, node: u32) {
        let old = self.nodes[node as usize];
        let limit = size_for(old.live);
        let moves = limit > old.size;
        let first = if moves { self.take_run(limit) } else { old.first };
        let mut live = 0;
        for position in old.first..old.first + old.used {
            let exit = self.pool[position as usize];
            if exit.way != GAP {
                self.pool[(first + live) as usize] = exit;
                live += 1;
            }
        }
        if moves && old.size != 0 {
            self.free_run(old.first, old.size);
        }
        let size = limit.max(old.size);
        self.nodes[node as usize] = Node { first, size, limit, ..Node::zeroed() };
        self.pool[first as usize..][1 << limit..length(limit)].fill(Exit::zeroed());
        for position in first..first + live {
            self.push(node, self.pool[position as usize]);
        }
    }

    /// The slot that holds one more than the position of `way`, or else the empty one that would.
    fn slot(&mut self, node: u32, way: u32) -> &mut u32 {
        let Node { first, limit, .. } = self.nodes[node as usize];
        let (run, table) = self.pool[first as usize..][..length(limit)].split_at_mut(1 << limit);
        let table: &mut [u32] = bytemuck::cast_slice_mut(table);
        let mut at = (way.wrapping_mul(0x9e37_79b9) >> (31 - limit)) as usize;
        while table[at] != 0 && run[table[at] as usize - 1].way != way {
            at = (at + 1) & (table.len() - 1);
        }
        &mut table[at]
    }

    fn take_run(&mut self, size: u16) -> u32 {
        let free = &mut self.state.free[usize::from(size)];
        if let Some(first) = free.checked_sub(1) {
            *free = self.pool[first as usize].to;
            return first;
        }
        self.state.taken += length(size) as u32;
        self.state.taken - length(size) as u32
    }

    fn free_run(&mut self, first: u32, size: u16) {
        let free = &mut self.state.free[usize::from(size)];
        self.pool[first as usize].to = std::mem::replace(free, first + 1);
    }
}

fn is_full(used: u32, limit: u16) -> bool {
    limit == 0 || used == 1 << limit
}

/// The size of a run with room for half as many again as `live` exits, and one more.
fn size_for(live: u32) -> u16 {
    ((live + live / 2 + 1).next_power_of_two().ilog2() as u16).max(SHORTEST)
}

/// How much of the pool a run takes, with its table.
fn length(size: u16) -> usize {
    (1 << size) + if size > MOST_SCANNED { (2 << size) / SLOTS } else { 0 }
}

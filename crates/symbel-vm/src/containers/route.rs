//! Dijkstra's search for a cheapest route, in steps between which the VM counts fuel.
//!
//! Of nodes at one cost, the one that got it first is left first, and a node keeps the first of its
//! cheapest ways in. So ties depend on the order of exits alone, never on the numbers of nodes. Costs
//! are not negative, so their bits sort as they do.

use super::network::{Network, UNREACHED};
use super::queue::Queue;
use crate::heap::prefetch;
use crate::object::address;

/// How many exits a step looks at, unless one node has more.
const STEP: usize = 16 * 1024;
/// How many nodes are queued between the fetch of a node and that of its exits.
const LAG: usize = 4;

/// A search that is under way. Its graph does not change until it [ends](Self::end).
pub struct Search {
    start: u32,
    goal: u32,
    /// The node that was reached last.
    latest: u32,
    /// How many entries have been queued, and how many still are.
    serial: u32,
    queued: usize,
    /// The length that the queue's slice must have for the next step.
    pub room: usize,
}

/// How a step ended.
pub enum Progress {
    /// The goal has this cost, and each node of the route tells the one before it.
    Found(f64),
    NoRoute,
    Unfinished,
}

impl Search {
    pub fn new(start: u32, goal: u32) -> Search {
        Search { start, goal, latest: start, serial: 0, queued: 0, room: 1 }
    }

    /// Searches on, and also gives how many exits it has looked at.
    pub fn step(&mut self, network: Network<'_>) -> (Progress, usize) {
        let Network { nodes, costs, pool, queue, .. } = network;
        let mut queue = Queue { items: queue, len: self.queued };
        let (mut serial, mut latest, mut work) = (self.serial, self.latest, 0);
        let mut recent = [self.start; LAG];
        if serial == 0 {
            costs[self.start as usize] = 0;
            queue.push(self.start.into());
            serial = 1;
        }
        let progress = loop {
            let Some(entry) = queue.peek() else { break Progress::NoRoute };
            let (bits, node) = ((entry >> 64) as u64, entry as u32);
            if node == self.goal {
                break Progress::Found(f64::from_bits(bits));
            }
            if bits != costs[node as usize] {
                queue.pop();
                continue;
            }
            let exits = &pool[nodes[node as usize].run()];
            if work > STEP || queue.len + exits.len() > queue.items.len() {
                self.room = queue.len + exits.len();
                break Progress::Unfinished;
            }
            queue.pop();
            work += 4 + exits.len();
            for exit in exits {
                let cost = (f64::from_bits(bits) + exit.cost()).to_bits();
                let known = &mut costs[exit.to as usize];
                if cost < *known && exit.is_open() {
                    let next = &mut nodes[exit.to as usize];
                    if std::mem::replace(known, cost) == UNREACHED {
                        next.earlier = std::mem::replace(&mut latest, exit.to);
                    }
                    (next.previous, next.way) = (node, exit.way);
                    prefetch(address(next));
                    // By now an earlier node has come from memory, and its exits can set out.
                    let earlier = std::mem::replace(&mut recent[serial as usize % LAG], exit.to);
                    let first = nodes[earlier as usize].run().start;
                    let ahead = address(pool.as_ptr().wrapping_add(first));
                    [0, 64, 128].into_iter().for_each(|line| prefetch(ahead + line));
                    let order = u64::from(serial) << 32 | u64::from(exit.to);
                    queue.push(u128::from(cost) << 64 | u128::from(order));
                    serial += 1;
                }
            }
        };
        (self.serial, self.latest, self.queued) = (serial, latest, queue.len);
        (progress, work)
    }

    /// Forgets the costs of the nodes that it has reached. The route stays until the graph is used again.
    pub fn end(self, network: Network<'_>) {
        let mut node = self.latest;
        while node != self.start {
            network.costs[node as usize] = UNREACHED;
            node = network.nodes[node as usize].earlier;
        }
        network.costs[node as usize] = UNREACHED;
    }
}

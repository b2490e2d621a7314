//! Reads the call stack of a script that is running on another thread.
//!
//! The current mark is one word, so the innermost place is always right. The script may replace its
//! callers while they are read; the hash in each mark shows that, and the true caller is then known
//! from an earlier sample.

use std::collections::HashMap;
use std::time::Duration;

use symbel::{Probe, Vm};

use super::instrument::{Instruments, MAX_DEPTH, Mark};
use super::place::Places;
use super::tree::Tree;

/// How many calls are remembered. Recursion makes new ones without end.
const MAX_KNOWN_CALLS: usize = 1 << 18;

pub struct Sampler {
    here: Probe,
    callers: Probe,
    places: Places,
    /// By [`Mark::call`].
    known_callers: HashMap<u64, Mark>,
    tree: Tree,
}

impl Sampler {
    pub fn new(Instruments { here, callers, mut places }: Instruments, vm: &Vm) -> Sampler {
        let [here, callers] =
            [here, callers].map(|global| vm.probe(global).expect("it is an internal `int`"));
        let tree = Tree::new(std::mem::take(&mut places.frames));
        Sampler { here, callers, places, known_callers: HashMap::new(), tree }
    }

    /// Charges `time` to what is running now.
    pub fn sample(&mut self, time: Duration) {
        let mut mark = Mark(self.here.read(0));
        if mark == Mark::IDLE {
            return;
        }
        // In one go, to give the script little time to change them.
        let rows: Vec<_> = (0..mark.row()).map(|row| Mark(self.callers.read(row))).collect();
        if self.known_callers.len() > MAX_KNOWN_CALLS {
            self.known_callers.clear();
        }
        self.known_callers.extend(rows.iter().map(|&caller| (caller.callee(), caller)));

        let mut stack = Vec::new();
        while mark != Mark::IDLE && stack.len() < MAX_DEPTH {
            stack.push(mark.place());
            let filed = || Mark(self.callers.read(mark.row() - 1));
            mark = self.known_callers.get(&mark.call()).copied().unwrap_or_else(filed);
        }
        self.tree.add(stack.iter().rev().flat_map(|&place| &self.places.places[place]), time);
    }

    pub fn finish(self) -> Tree {
        self.tree
    }
}

//! What a frame holds at each place where it waits, which is all that a save takes from it.
//!
//! Points are numbered in the order of the source, so those at which a value exists form a range.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use symbel_bytecode::analysis::{Cfg, Liveness};
use symbel_bytecode::continuity::{Held, Point};
use symbel_bytecode::{BlockId, Function, Operand, Reg};

use crate::hir::SmolStr;

/// The steps that finding the live registers may take. Past it, every field counts as live everywhere.
const LIVENESS_BUDGET: usize = 1 << 26;
/// The end of a range of points that is still open.
const OPEN: u32 = u32::MAX;

/// What lowering notes of the waits of one task.
#[derive(Default)]
pub(super) struct Waits {
    /// Their `line` is an offset in the source for now.
    points: Vec<Point>,
    /// From the block that ends a turn to the one that starts the next.
    resumptions: HashMap<BlockId, BlockId>,
    variables: Vec<Variable>,
    /// The indices of the variables that are in scope.
    open: Vec<usize>,
    /// The leaf that holds the frame of the task being called, with the point.
    calls: Vec<(u32, u32)>,
    initials: HashMap<Reg, Operand>,
    /// The first registers of the variables that may be read whatever the code after a point does.
    pub(super) always_needed: HashSet<Reg>,
}

struct Variable {
    name: SmolStr,
    first: Reg,
    points: Range<u32>,
}

impl Waits {
    fn count(&self) -> u32 {
        self.points.len() as u32
    }

    pub(super) fn add_point(&mut self, offset: u32, armed: usize) {
        self.points.push(Point { line: offset, armed: armed as u32 });
    }

    pub(super) fn add_resumption(&mut self, from: Option<BlockId>, to: BlockId) {
        self.resumptions.extend(from.map(|from| (from, to)));
    }

    /// Notes that the latest point waits for the task whose frame is in `leaf`.
    pub(super) fn add_call(&mut self, leaf: u32) {
        self.calls.push((leaf, self.count() - 1));
    }

    /// Notes what a frame that has not started holds.
    pub(super) fn add_argument(&mut self, name: SmolStr, first: Reg) {
        self.variables.push(Variable { name, first, points: 0..1 });
    }

    pub(super) fn add_initial(&mut self, variable: Reg, value: Operand) {
        self.initials.insert(variable, value);
    }

    pub(super) fn open(&mut self, name: &SmolStr, first: Reg) {
        self.open.push(self.variables.len());
        self.variables.push(Variable { name: name.clone(), first, points: self.count()..OPEN });
    }

    /// Ends the scope of all variables but the first `depth`.
    pub(super) fn close(&mut self, depth: usize) {
        let end = self.count();
        self.open.drain(depth..).for_each(|index| self.variables[index].points.end = end);
    }

    /// The points, and the values at them. `blocks` has the block of each point, `fields` the first
    /// leaf of each field, and `mirrors` the leaf of each register that has one.
    pub(super) fn finish(
        mut self,
        function: &Function,
        blocks: &[BlockId],
        fields: &[u32],
        mirrors: &HashMap<Reg, u32>,
    ) -> (Vec<Point>, Vec<Held>) {
        self.close(0);
        let field_at = |leaf: u32| fields.partition_point(|&first| first <= leaf) as u32 - 1;
        let field_of = |reg: Reg| mirrors.get(&reg).map(|&leaf| field_at(leaf));
        let mut live: BTreeMap<u32, Range<u32>> = BTreeMap::new();
        if let Some(liveness) = self.liveness(function) {
            for (&block, point) in blocks.iter().zip(0..).skip(1) {
                for field in liveness.live_in(block).filter_map(field_of) {
                    live.entry(field).or_insert(point..point).end = point + 1;
                }
            }
        } else {
            live.extend(mirrors.values().map(|&leaf| (field_at(leaf), 1..self.count())));
        }

        let mut slots = Vec::new();
        for Variable { name, first, points } in self.variables {
            let Some(field) = field_of(first).filter(|_| !points.is_empty()) else { continue };
            let needed = if points.start == 0 || self.always_needed.contains(&first) {
                points.clone()
            } else {
                live.get(&field).cloned().unwrap_or_default()
            };
            let initial = self.initials.get(&first).copied();
            slots.push(Held { name: name.to_string(), field, points, needed, initial });
        }
        slots
            .iter()
            .filter(|held| held.points.start > 0)
            .for_each(|held| _ = live.remove(&held.field));
        let calls = self.calls.iter().map(|&(leaf, point)| (field_at(leaf), point..point + 1));
        slots.extend(live.into_iter().chain(calls).map(|(field, points)| Held {
            name: String::new(),
            field,
            needed: points.clone(),
            points,
            initial: None,
        }));
        (self.points, slots)
    }

    fn liveness(&self, function: &Function) -> Option<Liveness> {
        let cfg = Cfg::new(function.blocks.len(), |block| {
            let targets = function.blocks[block.index()].exit.targets().iter();
            targets.chain(self.resumptions.get(&block)).copied()
        });
        Liveness::within(function, &cfg, LIVENESS_BUDGET)
    }
}

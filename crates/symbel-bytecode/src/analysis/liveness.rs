//! Which registers may still be read.
//!
//! Registers are solved 64 at a time, and only over the blocks where one of them is live. So neither
//! many short-lived temporaries nor many long-lived locals cost blocks times registers.

use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::Cfg;
use crate::{BlockId, Function, Instr, Reg};

/// A group of 64 registers, and a bit for each.
type Group = (u32, u64);

#[inline]
fn split(reg: Reg) -> Group {
    (reg.0 / 64, 1 << (reg.0 % 64))
}

fn members((group, mut bits): Group) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let reg = (bits != 0).then(|| Reg(group * 64 + bits.trailing_zeros()));
        bits &= bits.wrapping_sub(1);
        reg
    })
}

/// The registers that are live at the start of each reachable block.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Vec<SmallVec<[Group; 2]>>,
}

/// What one block does with one group.
struct Access {
    block: BlockId,
    read_first: u64,
    written: u64,
}

impl Liveness {
    /// Solves a function.
    pub fn new(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::within(function, cfg, usize::MAX).expect("no work exceeds this budget")
    }

    /// Solves a function, unless that takes more than `budget` steps.
    pub fn within(function: &Function, cfg: &Cfg, mut budget: usize) -> Option<Liveness> {
        let mut live_in: Vec<_> = (0..cfg.block_count()).map(|_| SmallVec::new()).collect();
        let mut live = vec![0u64; cfg.block_count()];
        let mut written = live.clone();
        let mut reached = Vec::with_capacity(cfg.block_count());
        let mut pending = BinaryHeap::with_capacity(cfg.block_count());
        for (group, accesses) in accesses(function, cfg).iter().enumerate() {
            for access in accesses {
                written[access.block.index()] = access.written;
                if access.read_first != 0 {
                    live[access.block.index()] = access.read_first;
                    reached.push(access.block);
                    pending.push(cfg.rank(access.block));
                }
            }
            while let Some(rank) = pending.pop() {
                if pending.peek() == Some(&rank) {
                    continue;
                }
                let block = cfg.order()[rank as usize];
                budget = budget.checked_sub(cfg.predecessors(block).len())?;
                for &before in cfg.predecessors(block) {
                    let known = live[before.index()];
                    let added = live[block.index()] & !written[before.index()] & !known;
                    if added != 0 {
                        reached.extend((known == 0).then_some(before));
                        live[before.index()] |= added;
                        pending.push(cfg.rank(before));
                    }
                }
            }
            for block in reached.drain(..) {
                live_in[block.index()]
                    .push((group as u32, std::mem::take(&mut live[block.index()])));
            }
            accesses.iter().for_each(|access| written[access.block.index()] = 0);
        }
        Some(Liveness { live_in })
    }

    /// The registers that are live at the start of `block`, in order.
    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = Reg> {
        self.live_in[block.index()].iter().copied().flat_map(members)
    }

    /// Whether `reg` is live at the start of `block`.
    #[inline]
    pub fn is_live_in(&self, block: BlockId, reg: Reg) -> bool {
        let (group, bit) = split(reg);
        let groups = &self.live_in[block.index()];
        groups
            .binary_search_by_key(&group, |entry| entry.0)
            .is_ok_and(|found| groups[found].1 & bit != 0)
    }

    /// Fills `set` with the registers that are live after the exit of `block`.
    pub fn after_exit(&self, cfg: &Cfg, block: BlockId, set: &mut RegSet) {
        set.clear();
        for next in cfg.successors(block) {
            self.live_in[next.index()].iter().for_each(|&group| set.insert_group(group));
        }
    }

    /// Fills `set` with the registers that are live between the last instruction of `block` and its exit.
    pub fn before_exit(&self, function: &Function, cfg: &Cfg, block: BlockId, set: &mut RegSet) {
        self.after_exit(cfg, block, set);
        function.blocks[block.index()]
            .exit
            .args()
            .iter()
            .filter_map(|arg| arg.reg())
            .for_each(|reg| set.insert(reg));
    }
}

fn accesses(function: &Function, cfg: &Cfg) -> Vec<Vec<Access>> {
    let mut groups: Vec<Vec<Access>> = Vec::new();
    let list = || Vec::with_capacity(cfg.order().len().min(32));
    groups.resize_with(function.registers.len().div_ceil(64), list);
    for &block in cfg.order() {
        let mut note = |reg: Reg, writes: bool| {
            let (group, bit) = split(reg);
            let list = &mut groups[group as usize];
            if list.last().is_none_or(|access| access.block != block) {
                list.push(Access { block, read_first: 0, written: 0 });
            }
            let access = list.last_mut().expect("one was just added");
            if writes { access.written |= bit } else { access.read_first |= bit & !access.written }
        };
        let code = &function.blocks[block.index()];
        for instr in &code.instrs {
            instr.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| note(reg, false));
            instr.results.iter().for_each(|&reg| note(reg, true));
        }
        code.exit.args().iter().filter_map(|arg| arg.reg()).for_each(|reg| note(reg, false));
    }
    groups
}

/// A set of registers whose clearing and iteration cost by its content, not by the function's size.
#[derive(Clone, Debug, Default)]
pub struct RegSet {
    /// The bits of each group, and its position in `occupied` while it has any.
    groups: Vec<(u64, usize)>,
    occupied: Vec<u32>,
}

impl RegSet {
    /// Removes every register.
    pub fn clear(&mut self) {
        self.occupied.drain(..).for_each(|group| self.groups[group as usize].0 = 0);
    }

    /// Whether `reg` is in the set.
    #[inline]
    pub fn contains(&self, reg: Reg) -> bool {
        let (group, bit) = split(reg);
        self.groups.get(group as usize).is_some_and(|entry| entry.0 & bit != 0)
    }

    /// Adds `reg`.
    #[inline]
    pub fn insert(&mut self, reg: Reg) {
        self.insert_group(split(reg));
    }

    #[inline]
    fn insert_group(&mut self, (group, bits): Group) {
        if self.groups.len() <= group as usize {
            self.groups.resize(group as usize + 1, (0, 0));
        }
        let entry = &mut self.groups[group as usize];
        if entry.0 == 0 {
            entry.1 = self.occupied.len();
            self.occupied.push(group);
        }
        entry.0 |= bits;
    }

    /// Removes `reg`.
    #[inline]
    pub fn remove(&mut self, reg: Reg) {
        let (group, bit) = split(reg);
        let Some(entry) = self.groups.get_mut(group as usize).filter(|entry| entry.0 & bit != 0)
        else {
            return;
        };
        entry.0 &= !bit;
        if let (0, position) = *entry {
            self.occupied.swap_remove(position);
            if let Some(&moved) = self.occupied.get(position) {
                self.groups[moved as usize].1 = position;
            }
        }
    }

    /// Turns what is live after `instr` into what is live before it.
    #[inline]
    pub fn step_back(&mut self, instr: &Instr) {
        instr.results.iter().for_each(|&reg| self.remove(reg));
        instr.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| self.insert(reg));
    }

    /// The registers, in an order that depends only on how the set was built.
    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.occupied.iter().flat_map(|&group| members((group, self.groups[group as usize].0)))
    }
}

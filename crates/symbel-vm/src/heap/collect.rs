//! The cycle of a collection, and its pace.
//!
//! A cycle may allocate a *headroom* beyond what the last one found alive. What is allocated during
//! marking survives that cycle, so it counts twice: the headroom is the pause between two markings
//! plus twice the length of one. A small heap is marked in a short burst, which wastes least. A large
//! one misses the cache at every object, so its marking is spread as thinly as the headroom allows.

use super::page::{self, PAGE_BYTES};
use crate::abi::{Context, RootFrame};
use crate::interp;
use crate::object::pointer;

const MIB: usize = 1 << 20;
/// The headroom of an empty heap, and the most that a small one gets beyond its share. Both fit a
/// processor's caches.
const LEAST_HEADROOM: usize = MIB;
const SMALL_HEADROOM: usize = 4 * MIB;
/// The allocation that pays for one slice.
const SLICE: usize = PAGE_BYTES / 2;
/// The unit of the collector's rate, large enough that rounding the rate does not matter.
const RATE_BYTES: usize = 64;
/// The work of one step in the host's idle time.
const IDLE_WORK: usize = 16 * 1024;
/// The work of sweeping one page or one large object.
const SWEEP_WORK: usize = 512;
/// How many barriers pay for a slice, so that marking ends even if allocation has.
const BARRIERS_PER_SLICE: u32 = 1024;

/// A way of collecting far too often, so that tests find missing roots and barriers.
///
/// All overwrite what they free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stress {
    /// Collects at the normal pace.
    #[default]
    Off,
    /// Collects fully at every allocation. Once the heap and the stack pass 64 KiB, it leaves out one
    /// collection for each 64 KiB, so that a run takes linear time.
    Full,
    /// Is always marking, and marks a few objects at each allocation.
    Incremental,
    /// Grants this many requests for memory, refuses the next as the cap would, and then turns into
    /// [`Full`](Self::Full).
    RefuseAfter(u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Idle,
    Marking,
    Sweeping,
}

#[derive(Clone)]
pub(super) struct Pace {
    phase: Phase,
    pub stress: Stress,
    pub collections: u64,
    /// Bytes allocated since marking last ended.
    allocated: usize,
    /// The value of `allocated` at which marking begins.
    trigger: usize,
    /// Bytes allocated since the last slice.
    debt: usize,
    /// The work that [`RATE_BYTES`] of debt pay for.
    rate: usize,
    headroom: usize,
    barriers: u32,
    /// Whether the cap has stopped a script since the last full collection.
    pub starved: bool,
    /// How many roots the last collection had.
    roots: usize,
    /// How many allocations stress lets pass before it collects again.
    respite: usize,
}

impl Default for Pace {
    fn default() -> Pace {
        let mut pace = Pace {
            phase: Phase::Idle,
            stress: Stress::Off,
            collections: 0,
            allocated: 0,
            trigger: 0,
            debt: 0,
            rate: 0,
            headroom: 0,
            barriers: 0,
            starved: false,
            roots: 0,
            respite: 0,
        };
        pace.plan(0, 0, usize::MAX);
        pace
    }
}

impl Pace {
    pub fn count(&mut self, bytes: usize) {
        self.allocated = self.allocated.saturating_add(bytes);
        self.debt = self.debt.saturating_add(bytes);
    }

    fn plan(&mut self, live: usize, work: usize, cap: usize) {
        // Scanning the roots is work too, which a deep stack must not make frequent.
        let weight = live + 8 * self.roots;
        let room = (cap.saturating_sub(live) / 4 * 3).max(cap / 16);
        let least = (LEAST_HEADROOM + live).min(SMALL_HEADROOM);
        self.headroom = (weight / 16 * 15).max(least).min(room);
        // At this rate, marking takes a little under half of the headroom.
        let least_rate = (work / 1024 * (2 * RATE_BYTES + 8)).div_ceil(self.headroom / 1024 + 1);
        let burst = 64 * MIB / (live.max(2 * MIB) / RATE_BYTES);
        self.rate = burst.max(least_rate).max(RATE_BYTES * 3 / 2);
        self.trigger = self.headroom.saturating_sub(2 * (work / self.rate * RATE_BYTES));
        self.allocated = 0;
    }
}

impl Context {
    pub(crate) fn stress(&self) -> Stress {
        self.heap.pace.stress
    }

    pub(crate) fn set_stress(&mut self, stress: Stress) {
        self.heap.pages.return_runs(&mut self.runs, self.marking != 0);
        self.heap.pages.poisons = stress != Stress::Off;
        self.heap.pace.stress = stress;
    }

    /// Does the collector's share for what was allocated since the last call. Needs all roots.
    #[inline]
    pub(super) fn keep_pace(&mut self) {
        let pace = &mut self.heap.pace;
        if self.heap.is_paused {
            pace.debt = 0;
        } else if pace.stress != Stress::Off {
            self.apply_stress();
        } else if pace.debt >= SLICE {
            let debt = std::mem::take(&mut pace.debt);
            let budget = (debt / RATE_BYTES).saturating_mul(pace.rate);
            match pace.phase {
                Phase::Marking => self.mark(budget),
                Phase::Sweeping => self.sweep(budget),
                Phase::Idle if pace.allocated >= pace.trigger => {
                    let excess = pace.allocated - pace.trigger;
                    let budget = (excess.min(debt) / RATE_BYTES).saturating_mul(pace.rate);
                    self.begin();
                    self.mark(budget);
                }
                Phase::Idle => {}
            }
        }
    }

    #[cold]
    fn apply_stress(&mut self) {
        if self.heap.pace.stress == Stress::Incremental {
            if self.marking != 0 {
                self.mark(48);
            }
            if self.marking == 0 && self.stress_is_due(8 * self.heap.pace.roots) {
                self.finish();
                self.begin();
            }
        } else if self.heap.pace.stress == Stress::Full
            && self.stress_is_due(self.heap.marker.live + 8 * self.heap.pace.roots)
        {
            self.collect();
        }
    }

    fn stress_is_due(&mut self, cost: usize) -> bool {
        let respite = &mut self.heap.pace.respite;
        let due = *respite == 0;
        *respite = if due { cost >> 16 } else { *respite - 1 };
        due
    }

    /// Frees all that is unreachable now.
    pub(crate) fn collect(&mut self) {
        self.finish();
        self.begin();
        self.finish();
    }

    /// Does a few microseconds of the work that is or will soon be due. Tells whether more is left.
    pub(crate) fn collect_a_little(&mut self) -> bool {
        let pace = &self.heap.pace;
        match pace.phase {
            Phase::Marking => self.mark(IDLE_WORK),
            Phase::Sweeping => self.sweep(IDLE_WORK),
            Phase::Idle if pace.allocated > pace.headroom / 2 || pace.allocated > pace.trigger => {
                self.begin();
            }
            Phase::Idle => return false,
        }
        true
    }

    /// Keeps a reference that an engine is about to drop from an object.
    ///
    /// # Safety
    ///
    /// `old` is null or live.
    #[inline]
    pub(crate) unsafe fn barrier(&mut self, old: u64) {
        if self.marking == 0 {
            return;
        }
        // SAFETY: as the caller promises.
        unsafe { self.heap.marker.shade(old) };
        self.count_barrier();
    }

    /// Pins the latest snapshot and gives it, unless a collection has found it dead.
    pub(crate) fn revive_snapshot(&mut self) -> Option<u64> {
        let snapshot = Some(self.heap.latest_snapshot).filter(|&snapshot| snapshot != 0)?;
        self.heap.pinned.push(snapshot);
        // SAFETY: it was alive when marking last ended, and so is all that it reaches.
        unsafe { self.barrier(snapshot) };
        Some(snapshot)
    }

    /// Marks a little now and then, which needs no roots. Marking must be under way.
    #[inline]
    pub(crate) fn count_barrier(&mut self) {
        let pace = &mut self.heap.pace;
        pace.barriers = (pace.barriers + 1) % BARRIERS_PER_SLICE;
        if pace.barriers == 0 {
            self.mark(SLICE);
        }
    }

    /// Completes the cycle that is under way, which needs no roots.
    pub(super) fn finish(&mut self) {
        if self.heap.pace.phase == Phase::Marking {
            self.mark(usize::MAX);
        }
        if self.heap.pace.phase == Phase::Sweeping {
            self.sweep(usize::MAX);
        }
    }

    fn begin(&mut self) {
        let heap = &mut self.heap;
        heap.pages.return_runs(&mut self.runs, false);
        heap.large.marked ^= crate::object::flag::MARK;
        heap.hosts.begin_marking();
        heap.pace.phase = Phase::Marking;
        self.marking = 1;

        let mut marker = std::mem::take(&mut heap.marker);
        marker.begin(heap.large.marked, &heap.pages);
        let mut roots = 0;
        let mut keep = |object| {
            roots += 1;
            // SAFETY: every root is null or live.
            unsafe { marker.shade(object) }
        };
        heap.roots.live().chain(heap.pinned.iter().copied()).for_each(&mut keep);
        for offset in self.program.global_references() {
            // SAFETY: the offsets lie in the globals.
            keep(unsafe { *self.globals.add(offset) });
        }
        let mut frame = self.roots;
        while frame != 0 {
            // SAFETY: native code links only frames that are followed by `count` words.
            unsafe {
                let head = pointer::<RootFrame>(frame);
                let words = std::slice::from_raw_parts(head.add(1).cast(), (*head).count as usize);
                words.iter().copied().for_each(&mut keep);
                frame = (*head).previous;
            }
        }
        interp::visit_roots(self, &mut keep);
        self.heap.pace.roots = roots;
        self.heap.marker = marker;
    }

    #[inline(never)]
    fn mark(&mut self, budget: usize) {
        let cap = self.memory_cap();
        let heap = &mut self.heap;
        // SAFETY: whoever may collect or calls the barrier leaves every object well formed.
        if !unsafe { heap.marker.advance(budget, self.program.shapes(), &mut heap.hosts) } {
            return;
        }
        self.marking = 0;
        // SAFETY: a snapshot lies in a page, and none is freed before this.
        if heap.latest_snapshot != 0 && !unsafe { page::is_marked(heap.latest_snapshot) } {
            heap.latest_snapshot = 0;
        }
        heap.marker.end();
        heap.pages.return_runs(&mut self.runs, true);
        heap.pages.begin_sweep((cap / 64).min(LEAST_HEADROOM));
        heap.large.begin_sweep();
        heap.hosts.begin_sweep();
        heap.pace.phase = Phase::Sweeping;
        heap.pace.collections += 1;
        heap.pace.plan(heap.marker.live, heap.marker.work, cap.saturating_sub(heap.reserved));
    }

    fn sweep(&mut self, mut budget: usize) {
        let heap = &mut self.heap;
        while budget > 0 {
            let work = if heap.hosts.sweep_one() {
                SWEEP_WORK / 16
            } else if let Some(freed) = heap.large.sweep_one() {
                SWEEP_WORK + freed / 16
            } else if heap.pages.sweep_one() {
                SWEEP_WORK
            } else if heap.pages.release_one(heap.pace.headroom + heap.pace.headroom / 4) {
                4 * SWEEP_WORK
            } else {
                heap.pace.phase = Phase::Idle;
                return;
            };
            budget = budget.saturating_sub(work);
        }
    }
}

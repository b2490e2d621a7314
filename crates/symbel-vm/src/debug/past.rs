//! Running the recording again, in the VM that made it and in the middle of its call.
//!
//! The present is set aside: the heap as a checkpoint, and whatever refers into it from outside (frames,
//! handles, the host's roots) by moving it away. A checkpoint comes back at the same addresses, so all
//! of that is good again afterwards. The host's own objects are set aside too, and a replay never meets one.

use std::any::Any;
use std::collections::HashMap;
use std::mem::{replace, take};
use std::ops::ControlFlow;
use std::ptr::NonNull;

use super::boundary::play;
use super::stop::scope_of;
use super::tape::{Head, Record};
use super::{Stop, Why};
use crate::abi::Context;
use crate::heap::{HostObjects, Roots};
use crate::host::Jobs;
use crate::limits::Meter;
use crate::{Checkpoint, Root, interp};

/// A checkpoint between two calls, with what it leaves out.
pub struct Moment {
    checkpoint: Checkpoint,
    handles: Vec<u64>,
    /// The index and the object of each root of the host.
    roots: Vec<(usize, u64)>,
    meter: Meter,
    fuel: i64,
}

impl Moment {
    pub fn of(context: &mut Context) -> Moment {
        let mut checkpoint = Checkpoint::default();
        context.checkpoint_into(&mut checkpoint);
        let mut meter = context.meter.clone();
        meter.interrupt = None;
        let (handles, roots) =
            (context.heap.pinned.clone(), context.heap.roots.entries().collect());
        Moment { checkpoint, handles, roots, meter, fuel: context.fuel }
    }

    pub fn bytes(&self) -> usize {
        self.checkpoint.size() + size_of_val(&self.handles[..]) + size_of_val(&self.roots[..])
    }
}

/// How a replay has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replayed {
    /// Its watcher has broken it off.
    Left,
    /// It has caught up with the present.
    Present,
    /// The script did not do what it did before. Running out of memory can cause that.
    Diverged,
}

type ReplayWatcher<'a> = dyn FnMut(&mut Stop<'_>, Why<'_>) -> ControlFlow<()> + 'a;

/// A replay that is under way.
pub struct Replay {
    pub watcher: NonNull<ReplayWatcher<'static>>,
    pub present: u64,
    pub end: Option<Replayed>,
    /// By the index that each had in the host's table.
    pub roots: HashMap<usize, Root>,
    stretch: usize,
    head: Head,
}

impl Replay {
    /// Whether it is over by the time `now`.
    pub fn ends_at(&mut self, now: u64) -> bool {
        self.end = self.end.or((now >= self.present).then_some(Replayed::Present));
        self.end.is_some()
    }
}

/// A VM whose present is set aside until this is dropped.
pub struct Past<'a> {
    context: &'a mut Context,
    present: u64,
    checkpoint: Checkpoint,
    footprint: usize,
    stack: interp::Stack,
    pinned: Vec<u64>,
    roots: Roots,
    hosts: HostObjects,
    jobs: Jobs,
    output: String,
    armed: Box<[bool]>,
    depth: u64,
    nesting: u32,
    failed_frame: u64,
}

impl<'a> Past<'a> {
    pub(super) fn new(context: &'a mut Context, present: u64) -> Past<'a> {
        let mut checkpoint = Checkpoint::default();
        context.checkpoint_into(&mut checkpoint);
        context.watching.is_stopped = false;
        Past {
            present,
            checkpoint,
            footprint: context.heap.footprint(),
            stack: take(&mut context.stack),
            pinned: take(&mut context.heap.pinned),
            roots: take(&mut context.heap.roots),
            hosts: take(&mut context.heap.hosts),
            jobs: take(&mut context.jobs),
            output: take(&mut context.output),
            armed: context.watching.armed.clone(),
            depth: replace(&mut context.depth, context.limits.depth.into()),
            nesting: take(&mut context.nesting),
            failed_frame: take(&mut context.watching.failed_frame),
            context,
        }
    }

    /// The times at which a replay can start, from the oldest. There is at least one.
    pub fn starts(&self) -> Vec<u64> {
        self.context.watching.history.starts().collect()
    }

    /// Runs again from `start`, which is one of [`starts`](Self::starts), with another watcher. That is
    /// first called at `start`, and then as it asks.
    pub fn replay(&mut self, start: u64, watcher: &mut ReplayWatcher<'_>) -> Replayed {
        let context = &mut *self.context;
        let stretches = &mut context.watching.history.stretches;
        let stretch = stretches.iter().position(|stretch| stretch.since + 1 == start);
        let found = stretch.and_then(|index| Some((index, stretches[index].moment.take()?)));
        let (stretch, moment) = found.expect("a replay starts at a checkpoint");
        let roots = context.return_to(&moment);
        context.watching.history.stretches[stretch].moment = Some(moment);

        // SAFETY: only the lifetime changes, and the replay, which has the pointer, ends below.
        let watcher = unsafe {
            std::mem::transmute::<NonNull<ReplayWatcher<'_>>, NonNull<ReplayWatcher<'static>>>(
                NonNull::from(watcher),
            )
        };
        let (present, head) = (self.present, Head::default());
        context.watching.replay =
            Some(Replay { watcher, present, end: None, roots, stretch, head });
        (context.watching.wake, context.watching.countdown) = (start, 1);
        // SAFETY: the call that the present is in has lent the state.
        let mut scope = unsafe { scope_of(context) };
        while scope.context.next_record().is_some_and(|record| play(&mut scope, record)) {
            scope.context.jobs.failures.clear();
        }
        drop(scope);
        let replay = context.watching.replay.take();
        replay.and_then(|replay| replay.end).unwrap_or(Replayed::Diverged)
    }
}

impl Drop for Past<'_> {
    fn drop(&mut self) {
        let context = &mut *self.context;
        context.watching.replay = None;
        (context.heap.roots, context.heap.hosts) = (take(&mut self.roots), take(&mut self.hosts));
        (context.stack, context.heap.pinned) = (take(&mut self.stack), take(&mut self.pinned));
        // SAFETY: the stack and the pins are those that the checkpoint was taken with.
        unsafe { context.rollback(&self.checkpoint) }.expect("the VM has made the checkpoint");
        // What replays have reserved is gone.
        context.heap.reserve_again(self.footprint);
        context.heap.release(context.heap.footprint() - self.footprint);
        (context.jobs, context.output) = (take(&mut self.jobs), take(&mut self.output));
        (context.depth, context.nesting) = (self.depth, self.nesting);
        context.watching.armed = take(&mut self.armed);
        (context.watching.failed_frame, context.watching.is_stopped) = (self.failed_frame, true);
    }
}

impl Context {
    /// Goes back to `moment` while no call is active, and gives the host's roots of that time.
    fn return_to(&mut self, moment: &Moment) -> HashMap<usize, Root> {
        (self.heap.roots, self.heap.hosts, self.jobs) = Default::default();
        // SAFETY: there are no frames, and the pins and the roots become those of the checkpoint.
        unsafe { self.rollback(&moment.checkpoint) }.expect("the VM has made the checkpoint");
        self.heap.pinned.clone_from(&moment.handles);
        (self.meter, self.fuel) = (moment.meter.clone(), moment.fuel);
        let roots = moment.roots.iter();
        roots.map(|&(index, object)| (index, self.heap.roots.insert(object))).collect()
    }

    /// The next record of a replay that has not ended.
    pub(super) fn next_record(&mut self) -> Option<Record> {
        let replay = self.watching.replay.as_mut().filter(|replay| replay.end.is_none())?;
        loop {
            let tape = &self.watching.history.stretches.get(replay.stretch)?.tape;
            if let Some(record) = tape.read(&mut replay.head) {
                return Some(record);
            }
            (replay.stretch, replay.head) = (replay.stretch + 1, Head::default());
        }
    }

    /// The answer that the last record refers to.
    pub(super) fn next_answer<T: Any + Clone>(&mut self) -> Option<T> {
        let replay = self.watching.replay.as_mut()?;
        self.watching.history.stretches.get(replay.stretch)?.tape.answer(&mut replay.head)
    }
}

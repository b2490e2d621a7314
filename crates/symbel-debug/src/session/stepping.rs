//! Where a step ends.
//!
//! A step belongs to a thread and to a depth in it, not to a frame of the interpreter. So a step over
//! `yield` lets other jobs and the host run, and ends when the same job goes on.

use std::collections::BTreeSet;

use symbel_vm::debug::Why;

use crate::view::{Frame, MAIN_THREAD, View};

/// Which calls a step may end in.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// Any.
    Into,
    /// The one that it starts in, and its callers.
    Over,
    /// Only its callers.
    Out,
}

#[derive(Clone)]
pub struct Step {
    /// The reason that its halt gives.
    pub reason: &'static str,
    /// `None` if any statement ends it.
    thread: Option<u64>,
    reach: Reach,
    /// The depth that it starts at. That of the main thread also counts the library's calls.
    depth: usize,
    /// The statement whose line it must leave, or come round to again.
    line_of: Option<usize>,
    /// The only statements at which it can end, if there are few.
    candidates: Option<Vec<usize>>,
    /// How many jobs had ended when its own was last known to be alive.
    ended_jobs: u64,
}

impl Step {
    /// A step that the next statement ends.
    pub fn anywhere() -> Step {
        Step {
            reason: "step",
            thread: None,
            reach: Reach::Into,
            depth: 0,
            line_of: None,
            candidates: None,
            ended_jobs: 0,
        }
    }

    pub fn to_entry() -> Step {
        Step { reason: "entry", ..Step::anywhere() }
    }

    /// A step of `thread`, whose calls are `stack`.
    pub fn new(
        view: &mut View<'_, '_>,
        thread: u64,
        stack: &[Frame],
        reach: Reach,
        by_line: bool,
    ) -> Step {
        let Some(top) = stack.first() else { return Step::anywhere() };
        let depth = match top.level {
            Some(level) if thread == MAIN_THREAD => view.stop.depth() - level,
            Some(_) => view.running_frames(true).count(),
            // The calls below a state are those that it covers.
            None => {
                let is_state = |frame: &Frame| view.target.routine_of(frame.statement).is_state;
                stack.iter().position(is_state).map_or(stack.len(), |state| state + 1)
            }
        };
        let info = &view.target.info;
        let candidates = (reach != Reach::Into).then(|| {
            let callers = stack.iter().copied().chain(view.running_frames(false));
            let callers = callers.map(|frame| view.target.routine_of(frame.statement));
            // A transition takes a job to any state.
            let states =
                info.routines.iter().flatten().filter(|it| it.is_state && thread != MAIN_THREAD);
            let ranges = callers.chain(states).map(|it| (it.statements.start, it.statements.end));
            BTreeSet::from_iter(ranges).into_iter().flat_map(|(start, end)| start..end).collect()
        });
        let (line_of, ended_jobs) = (by_line.then_some(top.statement), view.ended_jobs());
        Step { reason: "step", thread: Some(thread), reach, depth, line_of, candidates, ended_jobs }
    }

    pub fn forget_program(&mut self) {
        (self.line_of, self.candidates) = (None, None);
    }

    pub fn candidates(&self) -> Option<&[usize]> {
        self.candidates.as_deref()
    }

    /// Whether it starts at the first statement of its thread's outermost call, so that what came before
    /// was another call or another thread.
    pub fn starts_thread(&self, view: &View<'_, '_>) -> bool {
        let at_entry = |frame: Frame| {
            frame.site.is_none() && view.target.info.statements[frame.statement].is_entry
        };
        let mut frames = view.running_frames(self.thread != Some(MAIN_THREAD));
        frames
            .next()
            .is_some_and(|top| at_entry(top) && !view.target.routine_of(top.statement).is_state)
            && frames.next().is_none()
    }

    /// Lets any statement end it if its job has ended, or its call has returned to the host. Tells
    /// whether that has just happened.
    pub fn widen_if_stranded(&mut self, view: &mut View<'_, '_>, why: Why<'_>) -> bool {
        let is_stranded = match self.thread {
            None => false,
            Some(MAIN_THREAD) => matches!(why, Why::Entry),
            Some(thread) => {
                let ended = view.ended_jobs();
                std::mem::replace(&mut self.ended_jobs, ended) != ended
                    && view.jobs().iter().all(|job| job.thread != thread)
            }
        };
        if is_stranded {
            *self = Step::anywhere();
        }
        is_stranded
    }

    /// Whether it ends at `statement`, which is about to run.
    pub fn ends_at(&self, view: &mut View<'_, '_>, statement: usize) -> bool {
        let (depth, needs_thread) = match self.thread {
            None => return true,
            Some(MAIN_THREAD) => (view.stop.depth(), self.reach != Reach::Into),
            Some(_) => (view.running_frames(true).take(self.depth + 1).count(), true),
        };
        let [now, before] =
            [Some(statement), self.line_of].map(|id| id.map(|id| view.target.info.statements[id]));
        let is_same_line = now.zip(before).is_some_and(|(now, before)| {
            (now.function, now.line) == (before.function, before.line)
                && now.column != before.column
        });
        let is_within_reach = match self.reach {
            _ if is_same_line && depth == self.depth => false,
            Reach::Into => true,
            Reach::Over => depth <= self.depth,
            Reach::Out => depth < self.depth,
        };
        is_within_reach && (!needs_thread || self.thread == Some(view.current_thread()))
    }
}

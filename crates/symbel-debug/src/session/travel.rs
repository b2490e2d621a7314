//! Stepping back: replay to find the last moment that fits, then replay once more up to it.

use std::ops::{ControlFlow, Range};

use symbel_vm::debug::{Past, Replayed, Why};

use super::stepping::Step;
use super::{Gone, Halt, Motion, Session};
use crate::evaluate::{Evaluator, Expression};
use crate::view::{Target, View};

/// How much time the first search covers. Each further one covers this many times more.
const FIRST_WINDOW: u64 = 1024;
const WINDOW_GROWTH: u64 = 16;

/// What to go back to.
pub enum Goal {
    /// The last statement at which this would end.
    Step(Step),
    /// The last hit of a breakpoint.
    Breakpoint,
}

/// An evaluation that changed the run, and that a replay must do again.
#[derive(Clone)]
pub struct Edit {
    pub time: u64,
    /// The thread and the position in its stack of the frame that it was made in.
    pub frame: Option<(u64, usize)>,
    pub text: String,
}

impl Edit {
    fn apply(&self, view: &mut View<'_, '_>) {
        let frame = self.frame.and_then(|(thread, position)| {
            let job = view.jobs().into_iter().find(|job| job.thread == thread);
            view.stack(job.as_ref()).get(position).copied()
        });
        // It fails now if and as it failed then.
        let _ =
            Expression::parse(&self.text).and_then(|it| Evaluator::new(view, frame, None).run(&it));
    }
}

impl Goal {
    /// What it comes to at the moment that it is set.
    fn settled(self, view: &View<'_, '_>) -> Goal {
        match self {
            Goal::Step(step) if step.starts_thread(view) => Goal::Step(Step::anywhere()),
            other => other,
        }
    }
}

impl Session {
    /// Goes back, and serves the client in the past until it comes to the present again. Gives the halt
    /// to report there, where `present` was reported before.
    pub(super) fn travel(
        &mut self,
        view: &mut View<'_, '_>,
        goal: Goal,
        present: Halt,
    ) -> Result<Halt, Gone> {
        let (now, target, goal) = (view.stop.now(), view.target, goal.settled(view));
        let since = view.stop.recorded_since().unwrap_or(now);
        self.edits.retain(|edit| edit.time >= since);
        let end = view.stop.visit_past(|past| self.roam(past, target, now, goal)).transpose()?;
        self.next_poll = now;
        let was_stepping = self.step.is_some();
        Ok(match end {
            Some(Replayed::Diverged) => {
                let news = "the recording does not replay, and starts over; this is the present";
                self.client.outbox.output("important", &format!("{news}\n"));
                view.stop.record(false);
                view.stop.record(true);
                Halt { description: Some(news.to_owned()), ..present }
            }
            Some(Replayed::Present) if was_stepping && present.error.is_none() => {
                Halt::described("step", "Back in the present")
            }
            Some(Replayed::Present) => {
                Halt { description: Some("Back in the present".to_owned()), ..present }
            }
            _ => Halt { description: Some("Nothing earlier is recorded".to_owned()), ..present },
        })
    }

    /// Ends with [`Replayed::Left`] if there is nowhere to go from the present.
    fn roam(
        &mut self,
        past: &mut Past<'_>,
        target: &Target,
        present: u64,
        mut goal: Goal,
    ) -> Result<Replayed, Gone> {
        let mut from = present;
        loop {
            let (time, halt) = match self.search(past, target, from, &goal) {
                Ok(Some(found)) => found,
                Ok(None) if from == present => return Ok(Replayed::Left),
                Ok(None) => (from, Halt::described("entry", "Nothing earlier is recorded")),
                Err(end) => return Ok(end),
            };
            let mut departure = Ok(None);
            let end = self.replay(past, target, time, |session, view, why| {
                let now = view.stop.now();
                let halt = match now.cmp(&time) {
                    std::cmp::Ordering::Less => return ControlFlow::Continue(time),
                    std::cmp::Ordering::Equal => Ok(Some(halt.clone())),
                    std::cmp::Ordering::Greater => session.look(view, why),
                };
                match halt.and_then(|halt| halt.map(|halt| session.halt(view, &halt)).transpose()) {
                    Ok(None | Some(Motion::Forwards)) => {
                        return ControlFlow::Continue(session.prepare(view));
                    }
                    Ok(Some(Motion::Backwards(goal))) => {
                        departure = Ok(Some((now, goal.settled(view))))
                    }
                    Err(Gone) => departure = Err(Gone),
                }
                ControlFlow::Break(())
            });
            match departure? {
                Some(next) => (from, goal) = next,
                None => return Ok(end),
            }
        }
    }

    /// The last moment before `before` that meets the goal, or else the first statement that is recorded.
    fn search(
        &mut self,
        past: &mut Past<'_>,
        target: &Target,
        before: u64,
        goal: &Goal,
    ) -> Result<Option<(u64, Halt)>, Replayed> {
        let starts = past.starts();
        let (mut end, mut width) = (before, FIRST_WINDOW);
        while let Some(&start) = starts.iter().rfind(|&&start| start < end) {
            let window = start.max(end.saturating_sub(width))..end;
            if let Some(found) = self.scan(past, target, window.clone(), goal)? {
                return Ok(Some(found));
            }
            (end, width) = (window.start, width.saturating_mul(WINDOW_GROWTH));
        }
        let mut first = None;
        self.replay(past, target, starts[0], |_, view, why| match why {
            Why::Statement(_) => {
                first = Some(view.stop.now());
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(view.stop.now() + 1),
        });
        let halt = Halt::described("entry", "The start of the recording");
        Ok(first.filter(|&first| first < before).map(|first| (first, halt)))
    }

    /// The last moment in `window` that meets the goal.
    fn scan(
        &mut self,
        past: &mut Past<'_>,
        target: &Target,
        window: Range<u64>,
        goal: &Goal,
    ) -> Result<Option<(u64, Halt)>, Replayed> {
        let (mut last, mut is_armed) = (None, false);
        let end = self.replay(past, target, window.start, |session, view, why| {
            let now = view.stop.now();
            if now >= window.end {
                return ControlFlow::Break(());
            } else if now < window.start {
                return ControlFlow::Continue(window.start);
            }
            // A long search ends where it has got to if the client pauses it, or has gone.
            if !is_armed && (session.poll(view).is_err() || session.pause.is_some()) {
                last = Some((now, Halt::because("pause")));
                return ControlFlow::Break(());
            }
            let (halt, candidates) = match goal {
                Goal::Breakpoint => (session.breakpoints.hit(view, why, None), Some(&[][..])),
                Goal::Step(step) => {
                    let ends =
                        matches!(why, Why::Statement(statement) if step.ends_at(view, statement));
                    (ends.then(|| Halt::because("step")), step.candidates())
                }
            };
            last = halt.map(|halt| (now, halt)).or(last.take());
            if !std::mem::replace(&mut is_armed, true) {
                view.stop.arm(
                    session
                        .breakpoints
                        .statements()
                        .chain(candidates.into_iter().flatten().copied()),
                );
            }
            ControlFlow::Continue(if candidates.is_some() { window.end } else { now + 1 })
        });
        if end == Replayed::Diverged { Err(end) } else { Ok(last) }
    }

    /// Replays from the last checkpoint at or before `time`, with nothing armed and the user's edits made
    /// again. `watch` gives the time at which it wants to be called next.
    fn replay(
        &mut self,
        past: &mut Past<'_>,
        target: &Target,
        time: u64,
        mut watch: impl FnMut(&mut Session, &mut View<'_, '_>, Why<'_>) -> ControlFlow<(), u64>,
    ) -> Replayed {
        let start =
            past.starts().into_iter().rfind(|&start| start <= time).expect("the time is recorded");
        let mut next_edit = self.edits.partition_point(|edit| edit.time < start);
        past.replay(start, &mut |stop, why| {
            let view = &mut View { stop, target };
            if view.stop.now() == start {
                view.stop.arm([]);
            }
            while let Some(edit) =
                self.edits.get(next_edit).filter(|edit| edit.time <= view.stop.now())
            {
                edit.apply(view);
                next_edit += 1;
            }
            let wake = watch(self, view, why)?;
            view.stop.wake_at(self.edits.get(next_edit).map_or(wake, |edit| edit.time.min(wake)));
            ControlFlow::Continue(())
        })
    }
}

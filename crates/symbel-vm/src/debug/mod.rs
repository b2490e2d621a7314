//! What a debugger builds on: stops, the frames at a stop, and a recording that replays.
//!
//! A program [with debug information](Program::with_debug_info) is interpreted with one more handler at
//! each statement. That handler counts *time*, and calls the VM's *watcher* if the statement is armed
//! or the time that the watcher asked for has come. Calls from the host and errors count as one unit
//! each, and are always shown. So a time names one moment of a run, and names it again in a replay.
//!
//! | module | job |
//! |---|---|
//! | `stop` | what a watcher can see and change |
//! | `tape` | the log of all that reaches a script from outside |
//! | `boundary` | writes that log, and plays the host's part from it |
//! | `history` | the checkpoints between stretches of tape, within a budget |
//! | `past` | sets the present aside, and runs the recording again |

#![allow(unsafe_code)]

mod boundary;
mod history;
mod past;
mod stop;
mod tape;

use std::ops::ControlFlow;
use std::sync::Arc;

use symbel_bytecode::debug::{DebugInfo, Routine};
use symbel_bytecode::{Reg, Verified};

pub(crate) use boundary::call_host;
pub use history::HISTORY_BYTES;
pub use past::{Past, Replayed};
pub use stop::{Lent, Stop};
pub(crate) use tape::Act;

use crate::abi::Context;
use crate::error::{ErrorKind, Failed, Outcome, Reach};
use crate::host::contain;
pub use crate::interp::inspect::Activation;
use crate::{LoadError, Program, RuntimeError, interp};

/// How many statements one call by a watcher may take.
const EVALUATION_STATEMENTS: u64 = 10_000_000;

/// Why a watcher is called.
#[derive(Clone, Copy, Debug)]
pub enum Why<'a> {
    /// The host is calling the script, and no call is active yet.
    Entry,
    /// This one of [`DebugInfo::statements`] is about to run.
    Statement(usize),
    /// The innermost frame has just failed.
    Error(&'a RuntimeError),
}

/// What a VM calls at its stops. The script, and the host with it, waits until it returns.
pub type Watcher = Box<dyn FnMut(&mut Stop<'_>, Why<'_>) + Send>;

/// What a program holds for a debugger.
pub(crate) struct Debuggable {
    pub info: Arc<DebugInfo>,
    /// By function, the registers that keep their slot and their object for the whole call, in order.
    pub pinned: Box<[Box<[Reg]>]>,
}

impl Program {
    /// Loads `module` so that it can be [watched](crate::Vm::watch). It is only ever interpreted.
    pub fn with_debug_info(module: Verified, info: DebugInfo) -> Result<Arc<Program>, LoadError> {
        // The interpreter searches these for its stops, and must not meet one that it did not expect.
        let is_in_order = |routine: &Routine| {
            let own = info.statements.get(routine.statements.clone());
            own.is_some_and(|own| own.is_sorted_by_key(|start| (start.block, start.index)))
        };
        if !info.routines.iter().flatten().all(is_in_order) {
            return Err(LoadError("the debug information is not in the order of the code".into()));
        }
        let pinned = interp::inspect::pinned_registers(&module, &info);
        let mut program = Program::new(module, None)?;
        Arc::get_mut(&mut program).expect("it is new").debuggable =
            Some(Debuggable { info: Arc::new(info), pinned });
        Ok(program)
    }

    /// What it was [loaded with](Self::with_debug_info).
    pub fn debug_info(&self) -> Option<&Arc<DebugInfo>> {
        self.debuggable.as_ref().map(|debuggable| &debuggable.info)
    }
}

/// What a VM holds for a debugger.
#[derive(Default)]
pub(crate) struct Watching {
    /// How long it is until `wake`. Without a watcher it wraps, and so never gets there.
    pub countdown: u64,
    /// By statement.
    pub armed: Box<[bool]>,
    /// Whether there is a watcher. Nothing else here matters without one.
    pub is_on: bool,
    /// The address of the frame at whose error the watcher has been called, or 0.
    pub failed_frame: u64,
    wake: u64,
    /// Whether the watcher is running, so that what happens is not part of the run.
    is_stopped: bool,
    watcher: Option<Watcher>,
    history: history::History,
    replay: Option<past::Replay>,
}

impl Watching {
    fn now(&self) -> u64 {
        self.wake.wrapping_sub(self.countdown)
    }

    /// Whether what runs has run before, so that its output is not to be repeated.
    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    /// Forgets the recording, since the VM has changed in a way that is not on it.
    pub fn forget(&mut self) {
        if !self.is_replaying() {
            self.history.clear();
        }
    }
}

impl Context {
    pub(crate) fn watch(&mut self, watcher: Option<Watcher>) {
        let statements = self.program.debug_info().map(|info| info.statements.len());
        let watcher = watcher.filter(|_| statements.is_some());
        self.watching = Watching {
            armed: vec![false; statements.unwrap_or(0)].into(),
            is_on: watcher.is_some(),
            watcher,
            ..Watching::default()
        };
    }

    /// The interpreter has counted a statement that is armed, or at which the countdown has ended.
    #[cold]
    pub(crate) fn reach_statement(&mut self, statement: usize) -> Outcome {
        match &self.watching {
            Watching { is_stopped: true, countdown: 0, .. } => {
                let message =
                    format_args!("the call has not ended after {EVALUATION_STATEMENTS} statements");
                Err(self.stop(ErrorKind::Fuel, message))
            }
            Watching { is_stopped: true, .. } | Watching { is_on: false, .. } => Ok(()),
            watching => self.show(watching.now(), Why::Statement(statement)),
        }
    }

    /// The interpreter is about to leave the innermost `frame` with the error that waits in the context.
    #[cold]
    pub(crate) fn reach_error(&mut self, frame: u64) {
        let Some(error) = self.failure.fresh().filter(|_| self.watching.is_on) else { return };
        if error.kind() == ErrorKind::Interrupt {
            // A replay could not tell when it came.
            return self.watching.forget();
        }
        let is_mistake =
            error.reach() != Reach::Abandoned && !matches!(error.kind(), ErrorKind::Exit(_));
        if is_mistake && !self.watching.is_stopped {
            let error = error.clone();
            self.watching.failed_frame = frame;
            // If the watcher fails, its error takes the place of this one.
            let _ = self.show(self.watching.now() + 1, Why::Error(&error));
            self.watching.failed_frame = 0;
        }
    }

    /// Calls the watcher, with all set aside that its own calls would disturb.
    fn show(&mut self, now: u64, why: Why<'_>) -> Outcome {
        if self.watching.replay.as_mut().is_some_and(|replay| replay.ends_at(now)) {
            return Err(self.leave_replay());
        }
        let (builder, failure) =
            (std::mem::take(&mut self.builder), std::mem::take(&mut self.failure));
        let meter = (std::mem::take(&mut self.meter), std::mem::take(&mut self.fuel));
        let (wake, mut watcher) = (self.watching.wake, self.watching.watcher.take());
        let replaying = self.watching.replay.as_ref().map(|replay| replay.watcher);
        self.watching.is_stopped = true;

        // SAFETY: a watcher is only called during a call, to which the host has lent its state.
        let mut stop = unsafe { Stop::new(self, now, wake) };
        let flow = contain(|| {
            Ok(match (replaying, &mut watcher) {
                // SAFETY: a replay borrows its watcher for as long as it lasts, and stops do not nest.
                (Some(mut watcher), _) => unsafe { watcher.as_mut()(&mut stop, why) },
                (None, watcher) => {
                    watcher.iter_mut().for_each(|watcher| watcher(&mut stop, why));
                    ControlFlow::Continue(())
                }
            })
        });
        let wake = stop.end();

        let present = self.watching.replay.as_ref().map_or(u64::MAX, |replay| replay.present);
        let watching = &mut self.watching;
        watching.wake = if wake > now { wake.min(present) } else { present };
        (watching.countdown, watching.is_stopped) = (watching.wake - now, false);
        watching.watcher = watcher;
        std::mem::replace(&mut self.builder, builder).discard(&mut self.heap);
        (self.failure, (self.meter, self.fuel)) = (failure, meter);
        match flow {
            Ok(ControlFlow::Continue(())) => Ok(()),
            Ok(ControlFlow::Break(())) => Err(self.end_replay(Replayed::Left)),
            Err(panic) => Err(self.throw(panic)),
        }
    }

    /// Raises the error that takes a replay out of all its calls.
    fn leave_replay(&mut self) -> Failed {
        self.stop(ErrorKind::Interrupt, format_args!("the replay has ended"))
    }

    fn end_replay(&mut self, how: Replayed) -> Failed {
        self.watching.replay.iter_mut().for_each(|replay| _ = replay.end.get_or_insert(how));
        self.leave_replay()
    }
}

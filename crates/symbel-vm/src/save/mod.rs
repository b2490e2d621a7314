//! Saves and reloads, which are one mechanism: a reload is a save that never leaves memory, restored
//! into another program.
//!
//! A save describes itself, and is matched with a program by name. Jobs need no code of their own here,
//! as the scheduler is written in Symbel. A restore builds a new context, which replaces the running
//! one only when all has gone well.
//!
//! | module | job |
//! |---|---|
//! | `format`, `catalogue` | the bytes, and what a program's types are to them |
//! | `write`, `describe`, `path` | from a heap to a save |
//! | `names`, `align`, `matching`, `places` | what an edit has made of each type, closure and wait |
//! | `read`, `loss`, `restore` | from a save to a heap |

#![allow(unsafe_code)]

mod align;
mod catalogue;
mod describe;
mod format;
mod hash;
mod loss;
mod matching;
mod names;
mod path;
mod places;
mod read;
mod restore;
mod write;

use std::any::Any;
use std::fmt;
use std::mem::swap;
use std::sync::Arc;

pub use format::ENVELOPE as SAVE_ENVELOPE;
use format::Output;
use restore::Hosts;
pub use write::largest_save;

use crate::abi::Context;
use crate::host::contain;
use crate::library::SlotRequest;
use crate::object::Call;
use crate::{ErrorKind, Linked, RuntimeError, Vm};

/// Turns the host's objects into bytes and back. `ty` is the name of one's type.
pub trait Keeper<S> {
    /// The bytes that stand for a value, or why there are none.
    fn save(&self, state: &mut S, ty: &str, value: &mut dyn Any) -> Result<Vec<u8>, RuntimeError>;

    /// A value for bytes from a save, which may be anything.
    fn restore(
        &self,
        state: &mut S,
        ty: &str,
        bytes: &[u8],
    ) -> Result<Box<dyn Any + Send>, RuntimeError>;
}

/// How a restore or a reload goes about it.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether what cannot be carried over is left out, and does not fail it.
    pub drops_losses: bool,
    /// Whether the program's `reloaded()` runs.
    pub announces: bool,
}

/// What did not go on exactly as it was after a restore or a reload, in words for a person.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Carried {
    /// The states that start over, since the places of their jobs could not be found.
    pub restarted: Vec<String>,
    /// What was left out, if the host allows that.
    pub dropped: Vec<String>,
}

/// Why a save, a restore or a reload did not happen. The VM is as it was.
#[non_exhaustive]
pub enum SaveError {
    /// The VM holds something that cannot be saved. The text starts with the way to it.
    Unsavable(String),
    /// The bytes are no save, or a damaged one.
    Unreadable(String),
    /// All that the program has no place for.
    Incompatible(Vec<String>),
    /// An initialiser or `reloaded()` failed, or a limit was reached.
    Runtime(RuntimeError),
}

impl SaveError {
    fn out_of_memory(limit: usize) -> SaveError {
        let message = format!("out of memory: the save needs more than the limit of {limit} bytes");
        SaveError::Runtime(RuntimeError::of_kind(ErrorKind::Memory, message))
    }
}

impl From<RuntimeError> for SaveError {
    fn from(error: RuntimeError) -> SaveError {
        SaveError::Runtime(error)
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SaveError::Unsavable(problem) => write!(f, "cannot save {problem}"),
            SaveError::Unreadable(problem) => f.write_str(problem),
            SaveError::Incompatible(causes) => {
                f.write_str("the game cannot be carried over into this program:")?;
                causes.iter().try_for_each(|cause| write!(f, "\n  {cause}"))
            }
            SaveError::Runtime(error) => error.fmt(f),
        }
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SaveError {}

impl<S> Vm<S> {
    /// Its variables, all that they reach, its jobs and its random state. Its globals are initialised.
    pub fn save(&mut self, state: &mut S, keeper: &dyn Keeper<S>) -> Result<Vec<u8>, SaveError> {
        let written = write::write(Call::new(&mut self.context), &[], true, &mut |ty, _, value| {
            contain(|| keeper.save(state, ty, &mut **value))
                .map_err(|error| error.message().to_owned())
        });
        written.map(|(bytes, _)| bytes)
    }

    /// Replaces its state with a saved one. The host's [`Root`](crate::Root)s are no longer its own.
    pub fn restore(
        &mut self,
        state: &mut S,
        bytes: &[u8],
        keeper: &dyn Keeper<S>,
        options: Options,
    ) -> Result<Carried, SaveError> {
        let code = (Arc::clone(&self.context.program), Arc::clone(&self.context.host_fns));
        // SAFETY: its functions come from a `Linked<S>`.
        unsafe {
            restore::replace(&mut self.context, code, state, bytes, Hosts::Saved(keeper), options)
        }
    }

    /// Goes on in another program, with the host's objects and roots. Its globals are initialised.
    pub fn reload(
        &mut self,
        state: &mut S,
        linked: &Linked<S>,
        options: Options,
    ) -> Result<Carried, SaveError> {
        let (slots, objects): (Vec<_>, Vec<_>) = self.context.heap.roots.entries().unzip();
        let (bytes, roots) =
            write::write(Call::new(&mut self.context), &objects, true, &mut |_, index, _| {
                let mut bytes = Output::default();
                bytes.number(index);
                Ok(bytes.0)
            })?;
        let code = (Arc::clone(&linked.program), Arc::clone(&linked.functions));
        let hosts = Hosts::Running { slots: &slots, roots: &roots };
        // SAFETY: the functions come from a `Linked<S>`.
        unsafe { restore::replace(&mut self.context, code, state, &bytes, hosts, options) }
    }

    /// Lets scripts call `save(slot)` and `load(slot)`. The host then answers their requests.
    pub fn grant_slots(&mut self) {
        self.context.slots.granted = true;
    }

    /// The requests that have no answer yet, in order. Their jobs wait until they have one.
    #[inline]
    pub fn slot_requests(&mut self) -> Vec<SlotRequest> {
        self.context.slots.open()
    }

    /// Lets the job that made a request go on in its next turn.
    pub fn answer_slot_request(&mut self, request: &SlotRequest, went_well: bool) {
        self.context.slots.answer(request, went_well);
    }
}

impl Context {
    /// Exchanges all that belongs to the host and not to the game. Doing it again undoes it.
    fn trade_settings(&mut self, other: &mut Context) {
        swap(&mut self.environment, &mut other.environment);
        swap(&mut self.flushes_lines, &mut other.flushes_lines);
        swap(&mut self.limits, &mut other.limits);
        swap(&mut self.meter, &mut other.meter);
        swap(&mut self.fuel, &mut other.fuel);
        swap(&mut self.depth, &mut other.depth);
        swap(&mut self.mode, &mut other.mode);
        swap(&mut self.jobs.failures, &mut other.jobs.failures);
    }
}

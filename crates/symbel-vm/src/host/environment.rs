//! Everything that a script reaches outside the VM without a function of the host.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::abi::Context;
use crate::error::{Outcome, RuntimeError};

/// A script's output, input and reports. By default it gets no input, file or clock, and its output
/// is dropped. An error or a panic in a method is an error of the script.
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Environment: Any + Send {
    /// Takes output. The VM buffers it until a host function is called, the script reads or a job
    /// fails, and at the latest until the call ends.
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        Ok(())
    }

    /// Whether each line should be written as soon as it ends, as on a terminal. It is asked once.
    fn wants_lines(&self) -> bool {
        false
    }

    /// What `args()` gives.
    fn args(&self) -> Vec<String> {
        Vec::new()
    }

    /// The next line of input.
    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        Ok(Input::Ended)
    }

    /// The content of a text file, if it can be read. The VM has no room for more than `most` bytes.
    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        Err(RuntimeError::new("the host has not granted `read_file`"))
    }

    /// Seconds of real time since some fixed moment.
    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Err(RuntimeError::new("the host has not granted `clock`"))
    }

    /// Hears that a job has failed. An error that it hands back waits for
    /// [`Vm::take_job_failures`](crate::Vm::take_job_failures).
    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        Some(error)
    }

    /// Whether [`transition`](Self::transition) should be called.
    fn wants_transitions(&self) -> bool {
        false
    }

    /// Hears that a job has changed its state.
    fn transition(&mut self, transition: Transition<'_>) {}
}

/// The environment of a new VM.
pub(crate) struct Sealed;

impl Environment for Sealed {}

/// What the input has for a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A whole line, without its line end.
    Line(String),
    /// Nothing yet. The script asks again in the next tick.
    Pending,
    /// Nothing ever again.
    Ended,
}

/// One change of a job's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition<'a> {
    /// The number of the job.
    pub job: i64,
    /// The statement that caused it, such as `next`.
    pub verb: &'a str,
    /// The state before.
    pub from: Option<&'a str>,
    /// The state after.
    pub to: Option<&'a str>,
}

/// Runs code of the host, and turns a panic, which must not cross an engine, into an error.
#[inline(always)]
pub(crate) fn contain<R>(
    action: impl FnOnce() -> Result<R, RuntimeError>,
) -> Result<R, RuntimeError> {
    #[cold]
    fn describe(panic: Box<dyn Any + Send>) -> RuntimeError {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        RuntimeError::new(format!("the host panicked: {message}"))
    }
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| Err(describe(panic)))
}

impl Context {
    /// Calls a method of the environment.
    pub(crate) fn ask<R: Clone + Send + 'static>(
        &mut self,
        question: impl FnOnce(&mut dyn Environment) -> Result<R, RuntimeError>,
    ) -> Outcome<R> {
        #[cfg(feature = "debugger")]
        if self.watching.is_on {
            return self.ask_watched(question);
        }
        contain(|| question(&mut *self.environment)).map_err(|error| self.throw(error))
    }

    /// Hands the environment output. No log holds this, since a debugger flushes it at any time.
    pub(crate) fn tell(&mut self, text: &str) -> Outcome {
        #[cfg(feature = "debugger")]
        if self.watching.is_replaying() {
            return Ok(());
        }
        contain(|| self.environment.write(text)).map_err(|error| self.throw(error))
    }
}

//! A script's output, and what the host grants it.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;

use symbel::{Outcome, RuntimeError};

use super::VmPointer;
use crate::error::{Result, Status, report};
use crate::ffi::{Data, Sink, Text, c_string, given, slice, variant};
use crate::sources::{Reader, ask};

unsafe extern "C" {
    /// cbindgen:ignore
    safe fn putchar(byte: c_int) -> c_int;
}

/// What the input has for a script.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Input {
    /// The sink has a whole line, without its line end.
    Line,
    /// Nothing yet. The script asks again in the next tick.
    Pending,
    /// Nothing ever again.
    Ended,
}

/// One change of a job's state.
#[repr(C)]
pub struct Transition<'a> {
    /// The number of the job.
    job: i64,
    /// The statement that caused it, such as "next".
    verb: Text<'a>,
    /// The state before, or null.
    from: Text<'a>,
    /// The state after, or null.
    to: Text<'a>,
}

/// All that a script reaches without a host function. Any member may be null. The callbacks get the
/// VM's `state`, and cannot enter the VM.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Environment {
    /// Takes what `out` prints, in place of `stdout`. No NUL follows the text.
    write:
        Option<unsafe extern "C-unwind" fn(state: *mut c_void, text: *const c_char, size: usize)>,
    /// Hears that a job has changed its state.
    transition: Option<unsafe extern "C-unwind" fn(state: *mut c_void, change: &Transition<'_>)>,
    /// Serves `read_line`.
    read_line: Option<
        unsafe extern "C-unwind" fn(state: *mut c_void, line: *mut Sink) -> MaybeUninit<Input>,
    >,
    /// Serves `read_file`. The path is the script's, unchecked.
    read_file: Reader,
    /// Serves `clock`: seconds since some fixed moment.
    clock: Option<unsafe extern "C-unwind" fn(state: *mut c_void) -> f64>,
    /// What `args()` gives. They are copied.
    args: *const *const c_char,
    arg_count: usize,
}

pub(super) struct Callbacks {
    given: Environment,
    args: Vec<String>,
    state: Data,
}

// SAFETY: the one pointer in `given` is never followed again.
unsafe impl Send for Callbacks {}

impl Callbacks {
    pub(super) fn none(state: Data) -> Callbacks {
        Callbacks { given: Environment::default(), args: Vec::new(), state }
    }
}

fn not_granted(name: &str) -> RuntimeError {
    RuntimeError::new(format!("the host has not granted `{name}`"))
}

impl symbel::Environment for Callbacks {
    fn write(&mut self, text: &str) -> Outcome {
        match self.given.write {
            // SAFETY: the host gave the callback for this.
            Some(write) => unsafe { write(self.state.0, text.as_ptr().cast(), text.len()) },
            // Through C's own buffer, so that it keeps its order with what the host prints.
            None if text.bytes().all(|byte| putchar(byte.into()) >= 0) => {}
            None => return Err(RuntimeError::new("cannot write the output")),
        }
        Ok(())
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Outcome<symbel::Input> {
        let mut line = Sink::default();
        // SAFETY: the host gave the callback for this.
        let answer = self.given.read_line.map(|read| unsafe { read(self.state.0, &raw mut line) });
        Ok(
            match answer
                .and_then(|answer| variant(answer, &[Input::Line, Input::Pending, Input::Ended]))
            {
                Some(Input::Line) => symbel::Input::Line(line.into_text()),
                Some(Input::Pending) => symbel::Input::Pending,
                Some(Input::Ended) | None => symbel::Input::Ended,
            },
        )
    }

    fn read_file(&mut self, path: &str, _: usize) -> Outcome<Option<String>> {
        self.given.read_file.ok_or_else(|| not_granted("read_file"))?;
        let content = ask(self.given.read_file, self.state, path);
        Ok(content.and_then(|content| String::from_utf8(content.0.concat()).ok()))
    }

    fn clock(&mut self) -> Outcome<f64> {
        // SAFETY: the host gave the callback for this.
        self.given
            .clock
            .map(|clock| unsafe { clock(self.state.0) })
            .ok_or_else(|| not_granted("clock"))
    }

    fn wants_transitions(&self) -> bool {
        self.given.transition.is_some()
    }

    fn transition(&mut self, change: symbel::Transition<'_>) {
        let names = [Some(change.verb), change.from, change.to].map(|name| name.map(c_string));
        let [verb, from, to] =
            names.each_ref().map(|name| name.as_deref().map_or(Text::NULL, Text::of));
        if let Some(hear) = self.given.transition {
            // SAFETY: the host gave the callback for this.
            unsafe { hear(self.state.0, &Transition { job: change.job, verb, from, to }) };
        }
    }
}

/// Replaces the environment of a VM with a copy of this one.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_environment(
    vm: VmPointer<'_>,
    environment: Option<&Environment>,
) -> Status {
    report(|| {
        let (given, state) = (*given(environment, "the environment")?, vm.get()?.state);
        // SAFETY: the host passes that many C strings.
        let args = unsafe {
            slice(given.args.cast::<Text<'_>>(), given.arg_count, "the list of arguments")?
        };
        let args = args
            .iter()
            .map(|arg| arg.get("an argument").map(str::to_owned))
            .collect::<Result<_>>()?;
        vm.set(|vm| vm.set_environment(Callbacks { given, args, state }))
    })
}

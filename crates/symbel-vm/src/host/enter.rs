//! Entering script code, from the host or from the library, and what every way out restores.

#![allow(unsafe_code)]

use std::sync::Arc;

use symbel_bytecode::{FuncId, InitialValue, Initialiser};

use crate::abi::{Binding, Context, Header, Mode, Status, call_function};
use crate::error::{ErrorKind, Failed, Reach, RuntimeError};
use crate::object::pointer;

/// How often calls may pass from a script through the host or the library and back into a script.
const MAX_NESTING: u32 = 1000;

/// What the VM keeps for the scheduler.
#[derive(Default)]
pub(crate) struct Jobs {
    /// How many calls of `__protect` are under way.
    pub protections: u32,
    /// The first error that one has caught since the last report.
    pub caught: Option<RuntimeError>,
    /// Those that wait for the host. They count towards the memory cap.
    pub failures: Vec<RuntimeError>,
    /// What `__count_guards` counts.
    pub guards: i64,
    /// The nesting of the host function whose callback has cancelled the running job, or 0.
    abandoned_at: u32,
}

/// The error that takes a job which has cancelled itself out of all its calls.
pub(crate) fn abandonment() -> RuntimeError {
    RuntimeError::new("the job has ended").reaching(Reach::Abandoned)
}

/// Runs `action` with room on the native stack for one more engine, library call and host function.
#[inline]
pub(crate) fn on_enough_stack<R>(action: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 * 1024, 2 * 1024 * 1024, action)
}

impl Context {
    /// Calls a function for the host.
    ///
    /// # Safety
    ///
    /// `slots` holds its arguments and has room for its results, and `state` is the host's.
    #[inline(always)]
    pub(crate) unsafe fn enter(
        &mut self,
        function: FuncId,
        slots: *mut u64,
    ) -> Result<(), RuntimeError> {
        // SAFETY: as the caller promises.
        let outcome = unsafe {
            if self.nesting == 0
                && self.ready[Mode::Unmetered as usize]
                && self.mode == Mode::Unmetered
            {
                self.run(function, slots)
            } else {
                self.run_with_care(function, slots)
            }
        };
        self.leave(outcome)
    }

    /// Hands the host the output and the error of a call that has ended.
    #[inline(always)]
    pub(super) fn leave(&mut self, outcome: Result<(), Failed>) -> Result<(), RuntimeError> {
        if outcome.is_ok() && !self.has_output() { Ok(()) } else { self.hand_over(outcome) }
    }

    /// # Safety
    ///
    /// As for [`enter`](Self::enter).
    #[inline(always)]
    unsafe fn run(&mut self, function: FuncId, slots: *mut u64) -> Result<(), Failed> {
        let depth = self.depth;
        self.nesting += 1;
        // SAFETY: as the caller promises.
        let status = unsafe { call_function(self, function, slots) };
        self.nesting -= 1;
        self.depth = depth;
        if status == Status::Ok { Ok(()) } else { Err(Failed) }
    }

    /// Runs a call that is the first, or metered, or nested in another.
    ///
    /// # Safety
    ///
    /// As for [`enter`](Self::enter).
    #[inline(never)]
    unsafe fn run_with_care(&mut self, function: FuncId, slots: *mut u64) -> Result<(), Failed> {
        if self.nesting >= MAX_NESTING {
            let message = format_args!(
                "calls between the script and the host nest more than {MAX_NESTING} deep"
            );
            return Err(self.stop(ErrorKind::Depth, message));
        }
        if self.nesting > 0 {
            let guards = self.jobs.guards;
            // SAFETY: as the caller promises.
            let outcome = on_enough_stack(|| unsafe { self.run(function, slots) });
            return outcome.inspect_err(|_| self.jobs.guards = self.jobs.guards.min(guards));
        }
        if !std::mem::replace(&mut self.ready[self.mode as usize], true)
            && let Some(engine) = self.program.engine()
        {
            engine.prepare(&self.program, self.mode);
        }
        self.start_meter();
        // SAFETY: likewise.
        unsafe { self.run(function, slots) }
    }

    #[cold]
    fn hand_over(&mut self, outcome: Result<(), Failed>) -> Result<(), RuntimeError> {
        let outcome = outcome.map_err(|failed| self.catch(failed));
        match &outcome {
            Err(_) if self.nesting == 0 => self.jobs.guards = 0,
            Err(error) if error.reach() == Reach::Abandoned => {
                self.jobs.abandoned_at = self.nesting
            }
            _ => {}
        }
        let flushed = self.flush().map_err(|failed| self.catch(failed));
        if let (Err(error), Some(interrupt), 0) = (&outcome, &self.meter.interrupt, self.nesting)
            && error.kind() == ErrorKind::Interrupt
        {
            interrupt.cancel();
        }
        outcome.and(flushed)
    }

    /// The outcome of a host function. A job that its callback has cancelled goes no further, whatever
    /// the function has made of that callback's error.
    #[inline(always)]
    pub(super) fn unless_abandoned(
        &self,
        outcome: Result<(), RuntimeError>,
    ) -> Result<(), RuntimeError> {
        if self.jobs.abandoned_at == 0 { outcome } else { self.abandon_caller(outcome) }
    }

    #[cold]
    fn abandon_caller(&self, outcome: Result<(), RuntimeError>) -> Result<(), RuntimeError> {
        let ends_call = outcome.as_ref().is_err_and(|error| error.reach() == Reach::Call);
        if ends_call || self.jobs.abandoned_at != self.nesting {
            outcome
        } else {
            Err(abandonment())
        }
    }

    /// Runs the initialisers that have not yet run.
    ///
    /// # Safety
    ///
    /// `state` is the host's.
    pub(super) unsafe fn initialise(&mut self) -> Result<(), RuntimeError> {
        // SAFETY: as the caller promises.
        unsafe { self.initialise_but(|_| false) }
    }

    /// As [`initialise`](Self::initialise), but passes over those whose global `has_value`.
    ///
    /// # Safety
    ///
    /// Likewise.
    pub(crate) unsafe fn initialise_but(
        &mut self,
        has_value: impl Fn(&Initialiser) -> bool,
    ) -> Result<(), RuntimeError> {
        let pending = self.initialised..self.program.module().initialisers.len();
        if pending.is_empty() {
            return Ok(());
        }
        if self.nesting > 0 {
            return Err(RuntimeError::new("cannot initialise the globals while a script runs"));
        }
        let program = Arc::clone(&self.program);
        let mut slots = smallvec::SmallVec::<[u64; 16]>::new();
        for step in &program.module().initialisers[pending] {
            if has_value(step) {
                self.initialised += 1;
                continue;
            }
            slots.clear();
            match &step.value {
                InitialValue::Constant(leaves) => {
                    slots.extend(leaves.iter().map(|&leaf| program.constant(leaf)));
                }
                &InitialValue::Computed(function) => {
                    slots.resize(program.signatures[function.index()].words, 0);
                    // SAFETY: the function takes nothing, and its results fit.
                    unsafe { self.enter(function, slots.as_mut_ptr())? };
                }
            }
            let offset =
                program.row_offset(step.global, step.symbol).expect("the module is verified");
            // SAFETY: the verifier has matched the value with the global, which lies at this offset.
            unsafe { self.store_globals(offset, slots.iter().copied()) };
            self.initialised += 1;
        }
        Ok(())
    }
}

/// The body of `__protect`.
///
/// # Safety
///
/// As for an [`ImportFn`](crate::abi::ImportFn).
pub(crate) unsafe extern "C" fn protect(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
) -> Status {
    // SAFETY: the engine lends its context, and the slot holds a function value. That is the one
    // argument of its method, which has no results.
    unsafe {
        let context = &mut *context;
        let function =
            context.program.method(binding.params[0].ty, 0, (*pointer::<Header>(*slots)).ty);
        let turn_end = context.meter.turn_end;
        context.jobs.protections += 1;
        let outcome = context.run_with_care(function, slots);
        context.jobs.protections -= 1;
        context.jobs.abandoned_at = 0;
        context.meter.turn_end = turn_end;
        *slots = match outcome.map_err(|failed| context.catch(failed)) {
            Ok(()) => 0,
            Err(error) if error.reach() == Reach::Call => {
                context.jobs.caught = None;
                return Err(context.throw(error)).into();
            }
            Err(error) if error.reach() == Reach::Abandoned => 2,
            Err(error) => {
                context.jobs.caught.get_or_insert(error);
                1
            }
        };
        Status::Ok
    }
}

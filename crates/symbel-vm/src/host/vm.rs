//! One running instance of a program.

#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use symbel_bytecode::FuncId;

use super::{Checkpoint, Environment, ForeignCheckpoint, Linked, Scope};
use crate::abi::Context;
use crate::library::Random;
use crate::{InterruptHandle, Limits, Program, RuntimeError, Stress};

/// The globals, heap and limits of one instance of a program, in a host whose state is an `S`.
///
/// It holds no state of the host: each call borrows that.
pub struct Vm<S = ()> {
    pub(crate) context: Box<Context>,
    state: PhantomData<fn(S) -> S>,
}

// SAFETY: the context's pointers lead to memory that it owns, or to the program, which is `Sync`. Its
// environment and host values are `Send`, and the host's state is only there during a call.
unsafe impl<S> Send for Vm<S> {}

impl<S> Vm<S> {
    /// A VM with zeroed globals, which [`Scope::initialise`] then sets.
    pub fn new(linked: &Linked<S>) -> Vm<S> {
        Vm {
            context: Context::new(Arc::clone(&linked.program), Arc::clone(&linked.functions)),
            state: PhantomData,
        }
    }

    /// Its program.
    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.context.program
    }

    /// Lends it the host's state, to call functions and exchange values.
    #[inline(always)]
    pub fn scope<'a>(&'a mut self, state: &'a mut S) -> Scope<'a, S> {
        // SAFETY: its functions come from a `Linked<S>`.
        unsafe { Scope::new(&mut self.context, state) }
    }

    /// [`Scope::call`] in a scope of its own, for a function whose results hold no reference.
    #[inline(always)]
    pub fn call(
        &mut self,
        state: &mut S,
        function: FuncId,
        slots: &mut [u64],
    ) -> Result<(), RuntimeError> {
        self.scope(state).call(function, slots)
    }

    /// Lets the engine compile what a small program is sure to need, which takes some milliseconds.
    pub fn warm_up(&self) {
        let program = self.program();
        program.engine().inspect(|engine| engine.warm_up(program, self.context.mode));
    }

    /// Replaces its environment.
    pub fn set_environment(&mut self, environment: Box<dyn Environment>) {
        self.context.flushes_lines = environment.wants_lines();
        self.context.environment = environment;
    }

    /// Its environment, if that is an `E`.
    pub fn environment<E: Environment>(&mut self) -> Option<&mut E> {
        (&mut *self.context.environment as &mut dyn Any).downcast_mut()
    }

    /// Its limits.
    pub fn limits(&self) -> Limits {
        self.context.limits
    }

    /// Replaces its limits. A [total](crate::Fuel::Total) of fuel starts over.
    pub fn set_limits(&mut self, limits: Limits) {
        self.context.set_limits(limits);
        self.context.collect_if_over_cap();
    }

    /// The means to stop its script. From now on it runs the code that polls, as under a fuel limit.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        let handle = self.context.meter.interrupt.get_or_insert_default().clone();
        self.context.choose_mode();
        handle
    }

    /// The means to read `global` from another thread, if it is an internal `int`.
    pub fn probe(&self, global: symbel_bytecode::GlobalId) -> Option<super::Probe> {
        super::Probe::new(&self.context, global)
    }

    /// The fuel that it has spent. Calls and loops count only under a fuel limit or an interrupt handle.
    pub fn fuel_spent(&self) -> u64 {
        self.context.fuel_spent()
    }

    /// Starts the random sequence over, as a script's `seed(n)` does.
    pub fn seed(&mut self, n: i64) {
        #[cfg(feature = "debugger")]
        self.context.watching.forget();
        self.context.random = Random(n as u64);
    }

    /// The errors of the jobs that have failed since the last time: see [`Environment::job_failed`].
    pub fn take_job_failures(&mut self) -> Vec<RuntimeError> {
        let failures = std::mem::take(&mut self.context.jobs.failures);
        self.context.heap.release(failures.iter().map(RuntimeError::size).sum());
        failures
    }

    /// Makes `checkpoint` a copy of all that its script can change, and reuses the memory that it has.
    pub fn checkpoint_into(&mut self, checkpoint: &mut Checkpoint) {
        self.context.checkpoint_into(checkpoint);
    }

    /// Goes back, or forward, to one of its checkpoints.
    pub fn rollback(&mut self, checkpoint: &Checkpoint) -> Result<(), ForeignCheckpoint> {
        #[cfg(feature = "debugger")]
        self.context.watching.forget();
        // A scope that was leaked has left its pins.
        self.context.heap.pinned.clear();
        // SAFETY: no call is active, and nothing is pinned.
        unsafe { self.context.rollback(checkpoint) }
    }

    /// The bytes that count towards its memory cap, garbage included.
    pub fn memory_used(&self) -> usize {
        self.context.heap.footprint()
    }

    /// How many collections it has made.
    pub fn collections(&self) -> u64 {
        self.context.heap.collections()
    }

    /// Frees all that is unreachable now.
    pub fn collect(&mut self) {
        self.context.collect();
    }

    /// Does the collector's work ahead of time, for as long as there is some and `go_on` says so. It
    /// asks every few tens of microseconds. Tells whether work is left.
    pub fn collect_while(&mut self, mut go_on: impl FnMut() -> bool) -> bool {
        while go_on() {
            if !self.context.collect_a_little() {
                return false;
            }
        }
        true
    }

    /// [`collect_while`](Self::collect_while) for at most about `duration`, such as the rest of a frame.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn collect_for(&mut self, duration: std::time::Duration) -> bool {
        let start = std::time::Instant::now();
        self.collect_while(|| start.elapsed() < duration)
    }

    /// Has `watcher` called at its stops from now on, if its program [has debug
    /// information](Program::with_debug_info). Time and the recording start over.
    #[cfg(feature = "debugger")]
    pub fn watch(&mut self, watcher: Option<crate::debug::Watcher>) {
        self.context.watch(watcher);
    }

    /// Whether it has a watcher. It loses that with its program.
    #[cfg(feature = "debugger")]
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.context.watching.is_on
    }

    /// Makes it collect far too often, for tests.
    pub fn set_stress(&mut self, stress: Stress) {
        self.context.set_stress(stress);
    }
}

//! One running instance of a program.

#[cfg(feature = "debugger")]
mod debugging;
mod rollback;
mod saves;

use symbel_bytecode::{FuncId, GlobalId, Module, Test, Type, TypeId, entry};

use crate::function::find_type;
use crate::hooks::Hooks;
use crate::value::{WriteArgs, global, members, set_global};
use crate::{
    Environment, Error, FromScript, Function, InterruptHandle, Limits, Loader, Member, Outcome,
    Program, RuntimeError, Scope, ScriptSet, Stress, ToScript, Transition,
};

/// The globals, heap and jobs of one instance of a program, in a host whose state is an `S`.
///
/// It holds none of that state: each call borrows it. Its script reaches no file, clock or input unless
/// an [`Environment`] grants it, and it has the default [`Limits`].
pub struct Vm<S = ()> {
    pub(crate) inner: symbel_vm::Vm<S>,
    program: Program<S>,
    initialised: bool,
    saves: saves::Settings<S>,
    #[cfg(feature = "debugger")]
    debugger: Option<crate::debug::Debugger>,
}

impl<S: 'static> Vm<S> {
    /// Loads a file with the defaults of [`Loader`], and makes a VM for it.
    pub fn load(path: &str) -> Result<Vm<S>, Error> {
        Ok(Vm::new(&Loader::new().load(path)?))
    }

    /// A VM in which nothing has run yet.
    pub fn new(program: &Program<S>) -> Vm<S> {
        let mut inner = symbel_vm::Vm::new(&program.linked);
        inner.set_environment(Box::new(Hooks::default()));
        Vm {
            inner,
            program: program.clone(),
            initialised: false,
            saves: Default::default(),
            #[cfg(feature = "debugger")]
            debugger: None,
        }
    }

    /// Its program, from which more VMs can be made.
    pub fn program(&self) -> &Program<S> {
        &self.program
    }

    /// Lends it the host's state, to work with its [objects](crate::Object) and [symbols](Member).
    ///
    /// Like everything else that takes the state, this first initialises the globals if they are not yet.
    #[inline(always)]
    pub fn scope<'a>(&'a mut self, state: &'a mut S) -> Outcome<Scope<'a, S>> {
        if !self.initialised {
            self.initialise(state)?;
        }
        Ok(self.inner.scope(state))
    }

    #[cold]
    fn initialise(&mut self, state: &mut S) -> Outcome {
        self.inner.scope(state).initialise().map(|()| self.initialised = true)
    }

    #[cfg(not(feature = "debugger"))]
    #[inline(always)]
    pub(crate) fn attend(&mut self, _: &mut S) {}

    fn call_entry(
        &mut self,
        state: &mut S,
        function: Option<FuncId>,
        slots: &mut [u64],
    ) -> Outcome {
        let mut scope = self.scope(state)?;
        function.map_or(Ok(()), |function| scope.call(function, slots))
    }

    /// Calls `main` if there is one, or spawns it if it is a task.
    ///
    /// This is the one call that may wait for the native engine: it compiles a small program's loops.
    pub fn start(&mut self, state: &mut S) -> Outcome {
        self.attend(state);
        self.inner.warm_up();
        let main = self.program.bytecode().export(entry::MAIN).map(|export| export.function);
        self.call_entry(state, main, &mut [])
    }

    /// Runs one of the program's `test` blocks.
    pub fn run_test(&mut self, state: &mut S, test: &Test) -> Outcome {
        self.call_entry(state, Some(test.function), &mut [])
    }

    /// Advances time by `dt` seconds and runs each job that is due.
    ///
    /// Gives the errors of the jobs that failed, and last the one that ended the tick early, such as an
    /// [`exit`](crate::ErrorKind::Exit), if any did.
    #[must_use = "these are the errors of the jobs"]
    pub fn tick(&mut self, state: &mut S, dt: f64) -> Vec<RuntimeError> {
        self.attend(state);
        let outcome = self.call_entry(state, self.program.tick, &mut [dt.to_bits()]);
        let mut errors = self.inner.take_job_failures();
        errors.extend(outcome.err());
        self.serve_slots(state);
        errors
    }

    /// How many jobs have not ended.
    pub fn job_count(&mut self, state: &mut S) -> Outcome<usize> {
        self.attend(state);
        let mut slots = [0];
        self.call_entry(state, self.program.job_count, &mut slots).map(|()| slots[0] as usize)
    }

    /// Finds a function and checks that it takes the tuple `A` and gives `R`.
    ///
    /// `name` is a top-level function, or `Type.method` for a method of an interface or a set, whose
    /// first argument is an [`Object`](crate::Object) or a [`Member`].
    pub fn function<A: WriteArgs, R: FromScript>(
        &self,
        name: &str,
    ) -> Result<Function<A, R>, Error> {
        Function::new(self.inner.program(), name)
    }

    /// Reads a global.
    pub fn global<T: FromScript>(&mut self, state: &mut S, name: &str) -> Outcome<T> {
        global(&mut self.scope(state)?, name)
    }

    /// Writes a global variable.
    pub fn set_global<T: ToScript>(&mut self, state: &mut S, name: &str, value: T) -> Outcome {
        set_global(&mut self.scope(state)?, name, value)
    }

    /// Every symbol of a set of the host: its own in name order, then those that scripts have added.
    pub fn symbols<T: ScriptSet>(&self) -> Vec<Member<T>> {
        let module = self.program.bytecode();
        find_set(module, T::SCRIPT_NAME).map_or_else(Vec::new, |ty| members(module, ty).collect())
    }

    /// Every symbol of a set that a script declares.
    pub fn symbols_of(&self, set: &str) -> Result<Vec<Member>, Error> {
        let module = self.program.bytecode();
        let ty = find_set(module, set)
            .ok_or_else(|| Error::Mismatch(format!("the program has no set `{set}`")))?;
        Ok(members(module, ty).collect())
    }

    /// Sends the script's output to `hook` and not to standard output.
    ///
    /// This and [`on_transition`](Self::on_transition) replace an [environment](Self::set_environment).
    pub fn on_output(&mut self, hook: impl FnMut(&str) + Send + 'static) {
        self.hooks().output = Some(Box::new(hook));
    }

    /// Tells `hook` of each change of a job's state.
    pub fn on_transition(&mut self, hook: impl FnMut(Transition<'_>) + Send + 'static) {
        self.hooks().transition = Some(Box::new(hook));
    }

    fn hooks(&mut self) -> &mut Hooks {
        if self.environment::<Hooks>().is_none() {
            self.set_environment(Hooks::default());
        }
        self.environment().expect("it was just set")
    }

    /// Takes over the script's output and reports, and grants it input, files or the clock.
    pub fn set_environment(&mut self, environment: impl Environment) {
        self.inner.set_environment(Box::new(environment));
    }

    /// Its environment, if that is an `E`.
    pub fn environment<E: Environment>(&mut self) -> Option<&mut E> {
        self.inner.environment()
    }

    /// Its limits.
    pub fn limits(&self) -> Limits {
        self.inner.limits()
    }

    /// Replaces its limits.
    pub fn set_limits(&mut self, limits: Limits) {
        self.inner.set_limits(limits);
    }

    /// The means to stop its script from another thread.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        self.inner.interrupt_handle()
    }

    /// For profilers: the means to read `global` from another thread, if it is an internal `int`.
    #[doc(hidden)]
    pub fn probe(&self, global: GlobalId) -> Option<crate::Probe> {
        self.inner.probe(global)
    }

    /// The fuel that it has spent under a fuel limit.
    pub fn fuel_spent(&self) -> u64 {
        self.inner.fuel_spent()
    }

    /// The bytes that count towards its memory cap, garbage included.
    pub fn memory_used(&self) -> usize {
        self.inner.memory_used()
    }

    /// Frees all that is unreachable now, and drops the host's values among it.
    pub fn collect(&mut self) {
        self.inner.collect();
    }

    /// Does the collector's work ahead of time for at most about `duration`, such as the rest of a frame.
    /// Tells whether work is left.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn collect_for(&mut self, duration: std::time::Duration) -> bool {
        self.inner.collect_for(duration)
    }

    /// Starts the random sequence over, as a script's `seed(n)` does.
    pub fn seed(&mut self, n: i64) {
        self.inner.seed(n);
    }

    /// Makes it collect far too often, for tests.
    pub fn set_stress(&mut self, stress: Stress) {
        self.inner.set_stress(stress);
    }
}

fn find_set(module: &Module, name: &str) -> Option<TypeId> {
    find_type(module, name).filter(|ty| matches!(module.types[ty.index()], Type::Set(_)))
}

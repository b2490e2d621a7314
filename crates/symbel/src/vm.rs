//! One running instance of a program.

use symbel_bytecode::{FuncId, Test, entry};

use crate::{Environment, Error, InterruptHandle, Limits, Loader, Program, RuntimeError, Stress};

/// The globals, heap and jobs of one instance of a program, in a host whose state is an `S`.
pub struct Vm<S = ()> {
    inner: symbel_vm::Vm<S>,
    tick: Option<FuncId>,
    job_count: Option<FuncId>,
}

impl<S> Vm<S> {
    /// Loads a file with the defaults of [`Loader`], and makes a VM for it.
    pub fn load(path: &str) -> Result<Vm<S>, Error> {
        Ok(Vm::new(&Loader::new().load(path)?))
    }

    /// A VM that has not started yet.
    pub fn new(program: &Program<S>) -> Vm<S> {
        let find = |name| program.bytecode().export(name).map(|export| export.function);
        Vm {
            inner: symbel_vm::Vm::new(&program.linked),
            tick: find(entry::TICK),
            job_count: find(entry::JOB_COUNT),
        }
    }

    /// Initialises the globals, then calls `main` if there is one, or spawns it if it is a task.
    pub fn start(&mut self, state: &mut S) -> Result<(), RuntimeError> {
        let main = self.inner.program().module().export(entry::MAIN).map(|export| export.function);
        self.inner.scope(state).initialise()?;
        main.map_or(Ok(()), |main| self.inner.call(state, main, &mut []))
    }

    /// Initialises the globals, then runs one of the program's `test` blocks.
    pub fn run_test(&mut self, state: &mut S, test: &Test) -> Result<(), RuntimeError> {
        self.inner.scope(state).initialise()?;
        self.inner.call(state, test.function, &mut [])
    }

    /// Advances time by `dt` seconds and runs each job that is due.
    ///
    /// Gives the errors of the jobs that failed, and last the one that ended the tick early, if any did.
    pub fn tick(&mut self, state: &mut S, dt: f64) -> Vec<RuntimeError> {
        let outcome =
            self.tick.map_or(Ok(()), |tick| self.inner.call(state, tick, &mut [dt.to_bits()]));
        let mut errors = self.inner.take_job_failures();
        errors.extend(outcome.err());
        errors
    }

    /// How many jobs have not ended.
    pub fn job_count(&mut self, state: &mut S) -> Result<usize, RuntimeError> {
        let mut slots = [0];
        self.job_count.map_or(Ok(()), |function| self.inner.call(state, function, &mut slots))?;
        Ok(slots[0] as usize)
    }

    /// Connects the script's output, input and reports.
    pub fn set_environment(&mut self, environment: impl Environment) {
        self.inner.set_environment(Box::new(environment));
    }

    /// Its environment, if that is an `E`.
    pub fn environment<E: Environment>(&mut self) -> Option<&mut E> {
        self.inner.environment()
    }

    /// Replaces its limits.
    pub fn set_limits(&mut self, limits: Limits) {
        self.inner.set_limits(limits);
    }

    /// The means to stop its script from another thread.
    pub fn interrupt_handle(&mut self) -> InterruptHandle {
        self.inner.interrupt_handle()
    }

    /// The fuel that it has spent under a fuel limit.
    pub fn fuel_spent(&self) -> u64 {
        self.inner.fuel_spent()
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

//! Runs one case as `symbel run` would, and records what it prints.

use std::collections::VecDeque;
use std::fmt;

use symbel::bytecode::Verified;
use symbel::{
    Engine, Environment, Error, ErrorKind, Fuel, Input, Limits, Loader, RuntimeError, Stress, Vm,
};

use crate::case::Case;

/// Ends a case whose jobs never do.
const MOST_TICKS: usize = 1_000_000;

pub struct Setup {
    pub name: &'static str,
    pub engine: Engine,
    pub stress: Stress,
    pub metered: bool,
}

#[derive(Default, PartialEq)]
pub struct Outcome {
    pub status: i64,
    pub output: String,
    pub errors: String,
}

impl Outcome {
    pub fn rejected(error: &Error) -> Outcome {
        Outcome { status: 2, output: String::new(), errors: format!("{error}\n") }
    }

    fn report(&mut self, error: &RuntimeError) {
        match error.kind() {
            ErrorKind::Exit(code) => self.status = code,
            _ => (self.status, self.errors) = (1, format!("{}error: {error}\n", self.errors)),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "status {} and\n{}{}", self.status, self.output, self.errors)
    }
}

#[derive(Default)]
pub struct Recorder {
    input: VecDeque<String>,
    outcome: Outcome,
}

impl Environment for Recorder {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.outcome.output += text;
        Ok(())
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        Ok(self.input.pop_front().map_or(Input::Ended, Input::Line))
    }

    fn read_file(&mut self, path: &str, _most: usize) -> Result<Option<String>, RuntimeError> {
        Ok(std::fs::read_to_string(path).ok())
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(0.0)
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.outcome.report(&error);
        None
    }
}

/// Also gives the fuel that it spent.
pub fn run(case: &Case, setup: &Setup, module: Verified) -> (Outcome, u64) {
    let mut vm = match Loader::new().engine(setup.engine).link(&case.path, module) {
        Ok(program) => Vm::new(&program),
        Err(error) => return (Outcome::rejected(&error), 0),
    };
    let fuel = case.fuel.or(setup.metered.then_some(1 << 40)).map_or(Fuel::Unlimited, Fuel::Total);
    vm.set_limits(Limits {
        fuel,
        memory: Some(case.memory.unwrap_or(1 << 30) as usize),
        ..Limits::default()
    });
    vm.set_stress(setup.stress);
    (record(case, &mut vm, |_| {}), vm.fuel_spent())
}

/// `before_tick` may replace the VM, if it moves the environment along.
pub fn record(case: &Case, vm: &mut Vm, before_tick: impl FnMut(&mut Vm)) -> Outcome {
    vm.set_environment(Recorder {
        input: case.input.lines().map(String::from).collect(),
        outcome: Outcome::default(),
    });

    let end = run_to_end(vm, before_tick);
    let mut outcome = std::mem::take(&mut vm.environment::<Recorder>().unwrap().outcome);
    end.unwrap_or_else(|error| outcome.report(&error));
    outcome
}

fn run_to_end(vm: &mut Vm, mut before_tick: impl FnMut(&mut Vm)) -> Result<(), RuntimeError> {
    vm.start(&mut ())?;
    for _ in 0..MOST_TICKS {
        if vm.job_count(&mut ())? == 0 {
            return Ok(());
        }
        before_tick(vm);
        vm.tick(&mut (), 1.0 / 60.0).pop().map_or(Ok(()), Err)?;
    }
    Err(RuntimeError::new("the jobs do not end"))
}

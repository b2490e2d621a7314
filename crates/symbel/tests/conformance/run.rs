//! Runs one case as `symbel run` would, and records what it prints.

use std::collections::VecDeque;
use std::fmt;

use libtest_mimic::Failed;
use symbel::{
    Environment, Error, ErrorKind, Fuel, Input, Limits, Program, RuntimeError, Stress, Vm,
};

use crate::case::Case;

/// Ends a case whose jobs never do.
const MOST_TICKS: usize = 1_000_000;

/// A program, and how its VMs run.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub program: &'a Program,
    pub stress: Stress,
    pub metered: bool,
}

impl Setup<'_> {
    pub fn vm(&self, case: &Case) -> Vm {
        let mut vm = Vm::new(self.program);
        let fuel = case.fuel.or(self.metered.then_some(1 << 40));
        vm.set_limits(Limits {
            fuel: fuel.map_or(Fuel::Unlimited, Fuel::Total),
            memory: Some(case.memory.unwrap_or(1 << 30) as usize),
            ..Limits::default()
        });
        vm.set_stress(if case.heavy { Stress::Off } else { self.stress });
        vm
    }

    /// Also gives the fuel that it spent.
    pub fn run(&self, case: &Case) -> (Outcome, u64) {
        let mut vm = self.vm(case);
        (record(case, &mut vm, |_| {}), vm.fuel_spent())
    }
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

    /// Fails unless it is what was `expected`.
    pub fn expect(&self, expected: &Outcome, configuration: &str) -> Result<(), Failed> {
        if self == expected {
            return Ok(());
        }
        Err(format!("[{configuration}] gives\n{self}\nnot\n{expected}").into())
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

/// `before_tick` may replace the VM, if it moves the environment along.
pub fn record(case: &Case, vm: &mut Vm, before_tick: impl FnMut(&mut Vm)) -> Outcome {
    vm.set_environment(Recorder {
        input: case.input.lines().map(String::from).collect(),
        outcome: Outcome::default(),
    });

    let end = match case.rounds {
        Some(rounds) => run_rounds(vm, rounds, before_tick),
        None => run_to_end(vm, before_tick),
    };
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
        tick(vm)?;
    }
    Err(RuntimeError::new("the jobs do not end"))
}

fn run_rounds(
    vm: &mut Vm,
    rounds: usize,
    mut before_tick: impl FnMut(&mut Vm),
) -> Result<(), RuntimeError> {
    let program = vm.program().clone();
    let exports = program.bytecode().exports.iter().map(|export| &export.name);
    let mut steps: Vec<_> = exports.filter(|name| name.starts_with("step")).collect();
    steps.sort();
    let note = |vm: &mut Vm, result: Result<(), RuntimeError>| {
        result.unwrap_or_else(|error| vm.environment::<Recorder>().unwrap().outcome.report(&error));
    };
    vm.start(&mut ())?;
    for test in &program.bytecode().tests {
        let result = vm.run_test(&mut (), test);
        note(vm, result);
    }
    for _ in 0..rounds {
        before_tick(vm);
        tick(vm)?;
        for step in &steps {
            let result = vm.function::<(), ()>(step).unwrap().call(vm, &mut (), ());
            note(vm, result);
        }
    }
    Ok(())
}

fn tick(vm: &mut Vm) -> Result<(), RuntimeError> {
    vm.tick(&mut (), 1.0 / 60.0).pop().map_or(Ok(()), Err)
}

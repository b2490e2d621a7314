//! The smallest host: it runs a `.syb` file with the VM alone, and no compiler or native engine.
//!
//! `cargo run -p symbel-vm --example minimal_host game.syb`

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use symbel_bytecode::{entry, file, verify};
use symbel_vm::{Environment, Linked, Program, RuntimeError, Vm};

struct Console;

impl Environment for Console {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        let written = std::io::stdout().write_all(text.as_bytes());
        written.map_err(|error| RuntimeError::new(error.to_string()))
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a .syb file")?;
    let module = verify(file::decode(&std::fs::read(path)?)?)?;
    let find = |name| module.export(name).map(|export| export.function);
    let main = find(entry::MAIN).ok_or("the program has no `main`")?;
    let scheduler = find(entry::TICK).zip(find(entry::JOB_COUNT));

    let mut vm = Vm::new(&Linked::new(Program::new(module, None)?, |_, _| None)?);
    vm.set_environment(Box::new(Console));
    vm.scope(&mut ()).initialise()?;
    vm.call(&mut (), main, &mut [])?;

    let Some((tick, job_count)) = scheduler else { return Ok(()) };
    loop {
        let mut count = [0];
        vm.call(&mut (), job_count, &mut count)?;
        if count == [0] {
            return Ok(());
        }
        vm.call(&mut (), tick, &mut [f64::to_bits(1.0 / 60.0)])?;
        vm.take_job_failures().pop().map_or(Ok(()), Err)?;
    }
}

//! Runs a program for a client of the adapter, whose console gets its output.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;
use symbel::debug::{Debugger, Handshake, Outbox};
use symbel::{Environment, ErrorKind, Input, Limits, Loader, RuntimeError, SaveFolder, Vm};

use crate::commands::run::TICK_SECONDS;
use crate::console::{read_text, without_mark};
use crate::failure::Failure;

/// Whether the program may read the standard input.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    /// It carries the protocol.
    Taken,
    /// The client reads it only while the program is halted.
    Shared,
}

/// The arguments of `launch`.
#[derive(Deserialize)]
struct Launch {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<PathBuf>,
    /// A file of the lines that the program reads.
    input: Option<PathBuf>,
    #[serde(default)]
    seed: i64,
}

/// Launches or attaches, as the client has asked, and serves it until it has gone.
pub fn adapt(handshake: Handshake, keys: Keys) {
    if !handshake.is_launch() {
        return handshake.relay();
    }
    let mut vm = match prepare(&handshake, keys) {
        Ok(vm) => vm,
        Err(problem) => return handshake.refuse(&problem),
    };
    // A program that is launched ends with its client, wherever it is.
    let on_close = move || {
        if keys == Keys::Taken {
            std::process::exit(0);
        }
    };
    let (outbox, debugger) = (handshake.outbox(), Debugger::serve(handshake, on_close));
    debugger.wait_for_client();
    vm.set_debugger(Some(debugger));
    let status = match play(&mut vm) {
        Ok(()) => vm.environment::<Launched>().is_some_and(|it| it.failed).into(),
        Err(error) => {
            if !matches!(error.kind(), ErrorKind::Exit(_)) {
                outbox.output("stderr", &format!("error: {error}\n"));
            }
            Failure::Runtime(error).status()
        }
    };
    vm.set_debugger(None).into_iter().for_each(|debugger| debugger.finish(status));
    loop {
        std::thread::park();
    }
}

fn prepare(handshake: &Handshake, keys: Keys) -> Result<Vm, String> {
    let launch = Launch::deserialize(handshake.arguments());
    let Launch { program, args, cwd, input, seed } =
        launch.map_err(|error| format!("cannot launch: {error}"))?;
    let about = |path: &PathBuf, error: io::Error| format!("{}: {error}", path.display());
    cwd.iter()
        .try_for_each(|cwd| std::env::set_current_dir(cwd).map_err(|error| about(cwd, error)))?;
    let lines: Box<dyn Iterator<Item = String> + Send> = match (input, keys) {
        (Some(path), _) => {
            let text = std::fs::read_to_string(&path).map_err(|error| about(&path, error))?;
            Box::new(without_mark(&text).lines().map(str::to_owned).collect::<Vec<_>>().into_iter())
        }
        (None, Keys::Shared) => Box::new(std::iter::from_fn(|| io::stdin().lines().next()?.ok())),
        (None, Keys::Taken) => Box::new(std::iter::empty()),
    };
    let loaded = Loader::new().require_main(true).debug_info(true).load(&program);
    let mut vm = Vm::new(&loaded.map_err(|error| error.to_string())?);
    vm.seed(seed);
    vm.grant_slots(SaveFolder::new(Path::new(&program).with_file_name("saves")));
    vm.set_limits(Limits {
        memory: Some(usize::try_from(4_u64 << 30).unwrap_or(usize::MAX)),
        ..Limits::default()
    });
    vm.set_environment(Launched {
        outbox: handshake.outbox(),
        args,
        lines,
        started: Instant::now(),
        failed: false,
    });
    Ok(vm)
}

fn play(vm: &mut Vm) -> Result<(), RuntimeError> {
    vm.start(&mut ())?;
    while vm.job_count(&mut ())? > 0 {
        vm.tick(&mut (), TICK_SECONDS).pop().map_or(Ok(()), Err)?;
    }
    Ok(())
}

struct Launched {
    outbox: Outbox,
    args: Vec<String>,
    lines: Box<dyn Iterator<Item = String> + Send>,
    started: Instant,
    /// Whether a job has failed.
    failed: bool,
}

impl Environment for Launched {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.outbox.output("stdout", text);
        Ok(())
    }

    fn wants_lines(&self) -> bool {
        true
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        Ok(self.lines.next().map_or(Input::Ended, Input::Line))
    }

    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        read_text(path, most)
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(self.started.elapsed().as_secs_f64())
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.failed = true;
        self.outbox.output("stderr", &format!("error: {error}\n"));
        None
    }
}

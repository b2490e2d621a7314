//! `symbel run`: calls `main`, then ticks until no job is left.

use std::path::{Path, PathBuf};
use std::time::Duration;

use symbel::{ErrorKind, Vm};

use crate::console::Console;
use crate::failure::{Failure, Outcome, complain};
use crate::options::RunOptions;
use crate::profile::Profiler;
use crate::saving::{SaveOptions, Watcher};

pub const TICK_SECONDS: f64 = 1.0 / 60.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    saving: SaveOptions,
    /// Stop after this many ticks.
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Log each change of a job's state to standard error.
    #[arg(long)]
    trace_states: bool,
    /// Print the time spent in each function, and draw a flame graph in this file.
    #[arg(long, value_name = "SVG", num_args = 0..=1, require_equals = true, default_missing_value = "profile.svg")]
    profile: Option<PathBuf>,
    /// Wait for a debugger at this port or host:port.
    #[arg(long, value_name = "ADDRESS", conflicts_with = "profile")]
    debug: Option<String>,
    /// The program, then what its `args()` gives.
    #[arg(value_names = ["FILE", "ARGS"], required = true, trailing_var_arg = true, num_args = 1..)]
    command: Vec<String>,
}

pub fn execute(mut args: Args) -> Outcome {
    let path = args.command.remove(0);
    let loader = args.options.loader().require_main(true).debug_info(args.debug.is_some());
    let (program, profiler) = match args.profile {
        Some(graph) => Profiler::load(&loader, &path, graph).map(|it| (it.0, Some(it.1)))?,
        None => (loader.load(&path)?, None),
    };
    // The process is about to end, and freeing a large heap would only take time.
    let vm = Box::leak(Box::new(args.options.vm(&program)));
    vm.set_environment(Console::new(args.command, args.trace_states));
    let _recording = profiler.map(|profiler| profiler.start(vm)).transpose()?;
    if let Some(address) = &args.debug {
        let debugger = vm.debug(address)?;
        debugger.address().inspect(|it| complain(format_args!("waiting for a debugger at {it}")));
        debugger.wait_for_client();
    }

    let ended = play(vm, &args.saving, args.ticks, Path::new(&path));
    if let Some(debugger) = vm.set_debugger(None) {
        debugger.finish(ended.as_ref().map_or_else(Failure::status, |()| 0));
    }
    ended
}

fn play(vm: &mut Vm, saving: &SaveOptions, ticks: Option<u64>, path: &Path) -> Outcome {
    let ended = saving.start(vm, path).and_then(|watcher| tick(vm, ticks, watcher));
    match &ended {
        Err(Failure::Runtime(error)) if matches!(error.kind(), ErrorKind::Exit(_)) => {
            saving.finish(vm)?
        }
        Ok(()) => saving.finish(vm)?,
        // A run that has failed must not replace a good save.
        Err(_) => {}
    }
    ended?;
    if console(vm).failed { Err(Failure::Status(1)) } else { Ok(()) }
}

fn tick(vm: &mut Vm, most: Option<u64>, mut watcher: Option<Watcher>) -> Outcome {
    for _ in 0..most.unwrap_or(u64::MAX) {
        if let Some(watcher) = &mut watcher {
            watcher.await_tick(vm)?;
        } else if vm.job_count(&mut ())? == 0 {
            break;
        }
        console(vm).pause_for_input(Duration::from_secs_f64(TICK_SECONDS));
        // The console has reported the failures of jobs, so an error here ended the tick itself.
        vm.tick(&mut (), TICK_SECONDS).pop().map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn console(vm: &mut Vm) -> &mut Console {
    vm.environment().expect("the command has set it")
}

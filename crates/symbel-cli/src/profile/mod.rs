//! `symbel run --profile`: where a script's time goes.
//!
//! The optimised bytecode is [instrumented](instrument) to keep one word up to date, which tells what
//! code is running, and a thread [samples](sampler) that word. So the profile is the same in kind on
//! both engines, and it sees inlined functions and library calls where they really run.

mod flame;
mod instrument;
mod place;
mod sampler;
mod tree;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use symbel::bytecode::verify;
use symbel::{Loader, Program, Vm};

use crate::failure::{Failure, Outcome, complain};
use instrument::Instruments;
use sampler::Sampler;

const SAMPLE_PERIOD: Duration = Duration::from_millis(1);

/// The status of a process that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// A program that can be profiled, before it runs.
pub struct Profiler {
    instruments: Instruments,
    graph: PathBuf,
}

impl Profiler {
    /// Loads the program at `path`. Its flame graph will go to `graph`.
    pub fn load(loader: &Loader, path: &str, graph: PathBuf) -> Outcome<(Program, Profiler)> {
        if graph.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::file(graph.display(), "name the flame graph NAME.svg"));
        }
        let mut module = loader.bytecode(path)?.into_module();
        let instruments = instrument::instrument(&mut module)
            .ok_or_else(|| Failure::file(path, "the program is too large to profile"))?;
        let module = verify(module).map_err(|error| Failure::file(path, error))?;
        Ok((loader.link(path, module)?, Profiler { instruments, graph }))
    }

    /// Samples `vm` until the result is dropped or the user presses Ctrl-C, and then reports.
    pub fn start(self, vm: &Vm) -> Outcome<Recording> {
        let Profiler { instruments, graph: path } = self;
        let file = File::create(&path).map_err(|error| Failure::file(path.display(), error))?;
        let sampler = Sampler::new(instruments, vm);
        let shared = Arc::new(Mutex::new(Some(Progress { sampler, file, path })));

        let interrupted = Recording(Arc::clone(&shared));
        // Without the handler, Ctrl-C only loses the profile.
        let _ = ctrlc::set_handler(move || {
            crate::terminal::restore();
            interrupted.report();
            std::process::exit(INTERRUPTED);
        });
        let recording = Recording(Arc::clone(&shared));
        thread::spawn(move || {
            let mut last = Instant::now();
            loop {
                thread::sleep(SAMPLE_PERIOD);
                let Ok(mut progress) = shared.lock() else { break };
                let Some(Progress { sampler, .. }) = &mut *progress else { break };
                let now = Instant::now();
                sampler.sample(now - std::mem::replace(&mut last, now));
            }
        });
        Ok(recording)
    }
}

/// A profile that is being taken.
pub struct Recording(Arc<Mutex<Option<Progress>>>);

struct Progress {
    sampler: Sampler,
    file: File,
    path: PathBuf,
}

impl Recording {
    fn report(&self) {
        let Ok(mut progress) = self.0.lock() else { return };
        let Some(Progress { sampler, mut file, path }) = progress.take() else { return };
        let tree = sampler.finish();
        complain(tree.table());
        match file.write_all(flame::draw(&tree).as_bytes()) {
            Ok(()) => complain(format_args!("The flame graph is in {}.", path.display())),
            Err(error) => _ = Failure::file(path.display(), error).report(),
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.report();
    }
}

//! Runs the processes, and takes their time and peak memory.

use std::env::consts::{ARCH, OS};
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::contender::Contender;
use crate::results::{Row, Sample, Table};
use crate::workload::{Workload, bench_folder, read};

/// How to measure.
#[derive(clap::Args)]
pub struct Method {
    /// How many times to run each; the best counts. Rhai runs once.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Count processor time and not wall-clock time, for a busy machine.
    #[arg(long)]
    cpu_time: bool,
}

impl Method {
    /// The contenders take turns within each round, so that a slow spell of the machine hits them all.
    pub fn table(&self, contenders: Vec<Contender>, workloads: &[Workload]) -> Result<Table> {
        let mut rows = Vec::new();
        for workload in workloads.iter().filter(|_| !contenders.is_empty()) {
            let Workload { name, size, expected } = workload;
            eprintln!("running {name} {size}");
            let mut expected = expected.clone();
            let mut row = Row { name: name.clone(), size: size.clone(), samples: Vec::new() };
            for round in 0..self.rounds {
                for &contender in contenders.iter().filter(|it| round == 0 || !it.is_slow()) {
                    let Some(mut command) = contender.command(workload) else { continue };
                    let what = format!("{name} on {}", contender.title());
                    let (sample, output) = self.sample(command.arg(size)).context(what.clone())?;
                    let expected = expected.get_or_insert_with(|| output.clone());
                    ensure!(output == *expected, "{what} printed {output:?}, not {expected:?}");
                    row.samples.push((contender, sample));
                }
            }
            rows.push(row);
        }
        Ok(Table { contenders, rows })
    }

    fn sample(&self, command: &mut Command) -> Result<(Sample, String)> {
        #[cfg(unix)]
        start_by_fork(command);
        let start = Instant::now();
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let mut output = String::new();
        child.stdout.take().context("no output")?.read_to_string(&mut output)?;
        let end = child.wait4()?;
        let time =
            if self.cpu_time { end.rusage.utime + end.rusage.stime } else { start.elapsed() };
        ensure!(end.status.success(), "{}", end.status);
        Ok((Sample { seconds: time.as_secs_f64(), peak_bytes: end.rusage.maxrss }, output))
    }

    /// The command, the machine and the versions, as a paragraph.
    pub fn describe(&self) -> Result<String> {
        let arguments: String = std::env::args().skip(1).map(|it| format!(" {it}")).collect();
        let cores = thread::available_parallelism()?;
        let cpus = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
        let model = model.map_or("an unknown processor", |(_, name)| name);
        let rustc = String::from_utf8(Command::new("rustc").arg("--version").output()?.stdout)?;
        let rustc = rustc.split(' ').nth(1).context("rustc gave no version")?;
        let lock = read(&bench_folder().join("Cargo.lock"))?;
        let version = |package: &str| {
            let after = lock.split_once(&format!("name = \"{package}\""));
            after.and_then(|(_, after)| after.split('"').nth(1)).context("a peer is not locked")
        };
        let (mlua, rhai, rounds) = (version("mlua")?, version("rhai")?, self.rounds);
        let clock = if self.cpu_time { "processor" } else { "wall-clock" };
        Ok(format!(
            "`cargo compare{arguments}` took these figures on {cores} cores of {model} ({ARCH} {OS}), \
             with rustc {rustc}, `mlua` {mlua} and `rhai` {rhai}. Each is the best of {rounds}, \
             except that Rhai runs once, and times are {clock} times.\n"
        ))
    }
}

/// Linux counts towards a child's peak what it held before `exec`. After `posix_spawn` that is all of this
/// process, which is as large as a small contender. After `fork` it is only the few pages that this has
/// written to.
#[cfg(unix)]
fn start_by_fork(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
}

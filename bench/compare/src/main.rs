//! Times the workloads as whole processes on Symbel and its peers, checks their outputs and prints ratios.
//!
//! The contenders take turns within each round, so that a slow spell of the machine hits them all.

mod contender;
mod report;
mod workload;

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use wait4::Wait4;

use contender::Contender;
use workload::Workload;

/// Times Symbel beside its peers.
#[derive(Parser)]
struct Options {
    /// The workloads to run; all by default.
    workloads: Vec<String>,
    /// Use the small sizes, where start-up dominates.
    #[arg(long)]
    small: bool,
    /// How many times to run each; the best counts.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Run only these contenders.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Contender>,
    /// Count processor time and not wall-clock time, for a busy machine.
    #[arg(long)]
    cpu_time: bool,
}

/// What one process took.
#[derive(Clone, Copy)]
struct Sample {
    seconds: f64,
    peak_bytes: u64,
}

/// The best samples of one workload. A contender that has no version of it has none.
struct Row {
    name: String,
    samples: Vec<(Contender, Sample)>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let contenders = if options.only.is_empty() { Contender::all() } else { &options.only };
    let workloads = Workload::load(&options.workloads, options.small)?;
    contender::build(contenders, &workloads)?;

    let mut rows = Vec::new();
    for workload in &workloads {
        eprintln!("running {}", workload.name);
        let mut best: Vec<Option<Sample>> = vec![None; contenders.len()];
        for _ in 0..options.rounds {
            for (contender, best) in contenders.iter().zip(&mut best) {
                let Some(command) = contender.command(workload) else { continue };
                let sample = measure(command, workload, options.cpu_time)
                    .with_context(|| format!("{} on {}", workload.name, contender.title()))?;
                *best = Some(best.filter(|best| best.seconds < sample.seconds).unwrap_or(sample));
            }
        }
        let samples =
            contenders.iter().zip(best).filter_map(|(&contender, best)| Some((contender, best?)));
        rows.push(Row { name: workload.name.clone(), samples: samples.collect() });
    }
    report::print(contenders, &rows);
    Ok(())
}

fn measure(mut command: Command, workload: &Workload, cpu_time: bool) -> Result<Sample> {
    let start = Instant::now();
    let mut child = command.arg(&workload.size).stdout(Stdio::piped()).spawn()?;
    let mut output = String::new();
    child.stdout.take().context("no output")?.read_to_string(&mut output)?;
    let end = child.wait4()?;
    let time = if cpu_time { end.rusage.utime + end.rusage.stime } else { start.elapsed() };
    ensure!(end.status.success(), "{}", end.status);
    ensure!(output == workload.expected, "printed {output:?}, not {:?}", workload.expected);
    Ok(Sample { seconds: time.as_secs_f64(), peak_bytes: end.rusage.maxrss })
}

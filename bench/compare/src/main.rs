//! Times the workloads as whole processes on Symbel and its peers, checks their outputs, and prints the
//! figures or writes them into the manual.
//!
//! Rhai is too slow for the full sizes. It gets a table of its own at reduced ones, in which those that
//! it is compared with run again: no figure is scaled from one size to another.

mod chart;
mod contender;
mod measure;
mod page;
mod results;
mod tables;
mod workload;

use std::fs;

use anyhow::{Result, ensure};
use clap::Parser;

use contender::Contender::{self, Interp, Lua54, Luajit, Native};
use measure::Method;
use results::{Results, Table};
use workload::{Scale, Workload, bench_folder, read};

/// Times Symbel beside its peers.
#[derive(Parser)]
struct Options {
    /// The workloads to run; all by default.
    workloads: Vec<String>,
    /// Use the small sizes, where start-up dominates.
    #[arg(long)]
    small: bool,
    /// Run only these contenders.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Contender>,
    #[command(flatten)]
    method: Method,
    /// Put the tables into docs/performance.md, and draw its chart.
    #[arg(long, conflicts_with_all = ["workloads", "small", "only"])]
    write: bool,
    /// Run nothing, and take the figures of the last run.
    #[arg(long, conflicts_with_all = ["workloads", "small", "only", "Method"])]
    last: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let record = bench_folder().join("target/results.json");
    let results =
        if options.last { serde_json::from_str(&read(&record)?)? } else { run(&options)? };
    fs::write(record, serde_json::to_string(&results)?)?;

    let parts = tables::parts(&results);
    for (_, text) in parts.iter().filter(|(_, text)| !text.is_empty()) {
        println!("{text}");
    }
    if options.write {
        ensure!(results.is_complete, "the last run left out workloads, sizes or contenders");
        page::write(&parts, &chart::draw(&results))?;
    }
    Ok(())
}

fn run(options: &Options) -> Result<Results> {
    let Options { workloads: names, small, only, method, .. } = options;
    let chosen = if only.is_empty() { Contender::all() } else { only };
    let workloads = Workload::load(names, if *small { Scale::Small } else { Scale::Full })?;
    contender::build(chosen, &workloads)?;

    let (slow, rest): (Vec<_>, Vec<_>) = chosen.iter().partition(|it| it.is_slow() && !small);
    let main = method.table(rest, &workloads)?;
    let mut reduced = Table::default();
    if !slow.is_empty() {
        let beside = [Native, Interp, Luajit, Lua54].into_iter().filter(|it| chosen.contains(it));
        let workloads = Workload::load(names, Scale::Reduced)?;
        reduced = method.table(beside.chain(slow).collect(), &workloads)?;
    }
    let is_complete = names.is_empty() && only.is_empty() && !small;
    Ok(Results { method: method.describe()?, is_complete, main, reduced })
}

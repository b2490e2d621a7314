//! Whatever passes the verifier is safe to run: tested on mutants of the conformance programs.
//!
//! A seed decides everything about one mutant. They run in a child process, so that a crash or a hang
//! is reported with its seed and the rest go on.
//!
//! | variable | meaning |
//! |---|---|
//! | `SYMBEL_MUTANTS` | how many must pass the verifier |
//! | `SYMBEL_SEED` | the first seed |
//! | `SYMBEL_SHOW` | a folder, to which each of those is written as assembly before it runs |

mod code;
mod declarations;
mod ending;
mod mutant;
mod random;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};

use mutant::Corpus;

const QUICK_COUNT: u64 = 300;
/// Far longer than any mutant takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_FAILURES: usize = 20;
/// Set for the child.
const WORKER: &str = "SYMBEL_MUTANT_WORKER";

fn main() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let (seed, count) = (number("SYMBEL_SEED", 0), number("SYMBEL_MUTANTS", QUICK_COUNT));
    if env::var_os(WORKER).is_some() {
        // Hosts call from threads as small as this.
        let small = thread::Builder::new().stack_size(512 << 10);
        return small.spawn(move || work(seed, count)).unwrap().join().unwrap();
    }
    let trial = Trial::test("verified_mutants_run_safely", move || supervise(seed, count));
    libtest_mimic::run(&Arguments::from_args(), vec![trial]).exit();
}

/// Prints each seed before it is tried, and `ran` after each mutant that passed the verifier.
fn work(first: u64, count: u64) {
    let corpus = Corpus::load();
    let seeds = (first..).inspect(|seed| println!("{seed}"));
    for (seed, mutant) in
        seeds.filter_map(|seed| Some((seed, corpus.mutant(seed)?))).take(count as usize)
    {
        if let Ok(folder) = env::var("SYMBEL_SHOW") {
            fs::write(
                format!("{folder}/{seed}.dasm"),
                symbel_asm::disassemble(&mutant.module, |_| None),
            )
            .unwrap();
        }
        mutant.run();
        println!("ran");
    }
}

fn supervise(first: u64, count: u64) -> Result<(), Failed> {
    let (mut next, mut ran, mut failures) = (first, 0, Vec::new());
    while ran < count && failures.len() < MOST_FAILURES {
        let mut child = Command::new(env::current_exe()?)
            .envs(
                [(WORKER, 1), ("SYMBEL_SEED", next), ("SYMBEL_MUTANTS", count - ran)]
                    .map(|(name, value)| (name, value.to_string())),
            )
            .stdout(Stdio::piped())
            .spawn()?;
        let (sender, lines) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().ok_or("no pipe")?);
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let started = next;
        let hangs = loop {
            match lines.recv_timeout(PATIENCE).map(|line| line.parse::<u64>()) {
                Ok(Ok(seed)) => next = seed + 1,
                Ok(Err(_)) => ran += 1,
                Err(end) => break end == RecvTimeoutError::Timeout,
            }
        };
        if hangs {
            child.kill()?;
        }
        let status = child.wait()?;
        if next == started {
            return Err("the corpus does not load".into());
        } else if !status.success() {
            let end = if hangs { "it hangs".to_owned() } else { status.to_string() };
            failures.push(format!("SYMBEL_MUTANTS=1 SYMBEL_SEED={}: {end}", next - 1));
            eprintln!("{}", failures[failures.len() - 1]);
        }
    }
    println!("{ran} of {} mutants passed the verifier and ran", next - first);
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}

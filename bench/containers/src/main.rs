//! Measures `text` and `graph` through scripts, beside the Rust libraries for the same jobs.

#[allow(dead_code, reason = "only some of its operations depend on the sizes")]
#[path = "../../../crates/symbel-vm/src/containers/chunks/mod.rs"]
mod chunks;
mod maze;
mod script;
mod sizes;
mod text;

use std::process::ExitCode;

use cpu_time::ThreadTime;

const USAGE: &str = "usage: text | sizes | maze MAP SCENARIOS | check MAP SCENARIOS";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["text"] => text::run(),
        ["sizes"] => sizes::run(),
        ["maze", map, scenarios] => maze::race(map, scenarios),
        ["check", map, scenarios] => maze::check(map, scenarios),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

/// The processor time of one of `count` rounds, less that of reading the clock.
fn nanoseconds(count: usize, round: impl FnMut(usize)) -> f64 {
    let start = ThreadTime::now();
    (0..count).for_each(round);
    let end = ThreadTime::now();
    let reading = end.elapsed();
    (end.duration_since(start).as_secs_f64() - reading.as_secs_f64()) * 1e9 / count as f64
}

/// The numbers that a script's `random_int` gives from the seed 0.
#[derive(Default)]
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(x ^ x >> 31) * end as u128) >> 64) as usize
    }
}

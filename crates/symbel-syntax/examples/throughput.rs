//! Measures the parser and the formatter on the given files, repeated to 100,000 lines.
//!
//! `cargo run --release -p symbel-syntax --example throughput -- bench/workloads/*.sy`

use std::hint::black_box;
use std::time::Instant;

use symbel_syntax::{format, parse};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files = std::env::args().skip(1).map(std::fs::read_to_string);
    let text = files.collect::<Result<Vec<_>, _>>()?.join("\n");
    if text.is_empty() || !parse(&text).errors.is_empty() {
        return Err("give one or more .sy files that parse".into());
    }
    let text = text.repeat(100_000_usize.div_ceil(text.lines().count()));
    measure("parse", &text, || drop(black_box(parse(&text))));
    measure("format", &text, || drop(black_box(format(&text))));
    Ok(())
}

/// Prints the best of 30 runs, freeing the result included.
fn measure(name: &str, text: &str, run: impl Fn()) {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    let seconds = (0..30).map(time).fold(f64::INFINITY, f64::min);
    let (lines, bytes) = (text.lines().count() as f64, text.len() as f64);
    println!(
        "{name}: {:.2} million lines/s, {:.0} MB/s",
        lines / seconds / 1e6,
        bytes / seconds / 1e6
    );
}

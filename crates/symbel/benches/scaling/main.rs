//! Times the library and the Rust interface at three sizes, for `bench/scaling/run.py`.
//!
//! The arguments are `library` or `rust`, then a part of the labels to keep. Under `cargo test`, it runs
//! each row once, and fails if an entry of the library has none.

mod interface;
mod library;
mod stopwatch;

use symbel::Engine;

use stopwatch::Stopwatch;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// Small, usual, and ten times that.
const SIZES: [usize; 3] = [10, 100, 1000];

fn main() {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        let mut watch = Stopwatch::untimed();
        library::run(&mut watch, Engine::Interpreter, SIZES[0]);
        library::assert_complete(&watch.rows);
        return interface::run(&mut watch, Engine::Interpreter, SIZES[0]);
    }
    let filter = words.get(1).map_or("", String::as_str);
    let is_chosen = |part: &str| words.first().is_none_or(|chosen| chosen == part);
    for size in SIZES {
        for (name, engine) in [("native", Engine::NativeEager), ("interp", Engine::Interpreter)] {
            if is_chosen("library") {
                library::run(&mut Stopwatch::new(name, filter), engine, size);
            }
        }
        if is_chosen("rust") {
            interface::run(&mut Stopwatch::new("Rust", filter), Engine::Native, size);
        }
    }
}

//! Times the optimiser on the given scripts, or on the benchmark workloads.
//!
//! `cargo bench -p symbel-optimiser [-- FILE...]`

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use symbel_bytecode::{Module, verify};
use symbel_compiler::{MemorySources, Options, compile};

const TIME_PER_SCRIPT: Duration = Duration::from_millis(200);

fn main() {
    let mut paths: Vec<PathBuf> =
        env::args().skip(1).filter(|arg| !arg.starts_with('-')).map(PathBuf::from).collect();
    if paths.is_empty() {
        let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/workloads"));
        paths.extend(folder.unwrap().flatten().map(|entry| entry.path()));
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
        paths.sort();
    }
    let size = |module: &Module| module.functions.iter().flat_map(|f| f.instrs()).count();
    println!("{:<16}{:>8}{:>10}{:>10}{:>12}", "script", "lines", "instrs in", "out", "best, us");
    for path in paths {
        let source = fs::read_to_string(&path).unwrap();
        let sources = MemorySources::new().with("main.sy", source.as_str());
        let compiled = compile(&sources, "main.sy", &Options::default());
        let module = verify(compiled.unwrap_or_else(|errors| panic!("{errors}")).module).unwrap();
        let (start, mut best, mut after) = (Instant::now(), Duration::MAX, 0);
        while start.elapsed() < TIME_PER_SCRIPT {
            let (input, begun) = (module.clone(), Instant::now());
            let output = symbel_optimiser::optimise(input);
            best = best.min(begun.elapsed());
            after = size(&output);
        }
        let (name, lines) = (path.file_stem().unwrap().display(), source.lines().count());
        println!("{name:<16}{lines:>8}{:>10}{after:>10}{:>12}", size(&module), best.as_micros());
    }
}

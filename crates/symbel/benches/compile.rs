//! The speed of the compiler, on a program of 50,000 lines that is made of copies of the workloads.

use std::fs;
use std::time::Instant;

use symbel::{Loader, Vm};

const LINES: usize = 50_000;
const RUNS: usize = 7;

/// Gives the entry file and its count of lines. Each copy can be reached, so none is dropped unseen.
fn write_program(folder: &str) -> (String, usize) {
    let workloads =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/workloads")).unwrap();
    let mut paths: Vec<_> = workloads.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
    paths.sort();

    fs::create_dir_all(folder).unwrap();
    let (mut imports, mut cases, mut lines) = (String::new(), String::new(), 0);
    for (index, path) in paths.iter().cycle().enumerate() {
        if lines >= LINES {
            break;
        }
        let source = fs::read_to_string(path).unwrap().replace("main()", &format!("run{index}()"));
        lines += source.lines().count();
        fs::write(format!("{folder}/part{index}.sy"), source).unwrap();
        imports += &format!("import part{index};\n");
        cases += &format!("{index}: run{index}();\n");
    }
    let entry = format!("{folder}/main.sy");
    fs::write(&entry, format!("{imports}main() {{ select (args().len - 1) {{\n{cases}}} }}"))
        .unwrap();
    (entry, lines)
}

/// The time ends before what `action` made is freed.
fn best_seconds<T>(action: impl Fn() -> T) -> f64 {
    let time = |_| {
        let start = Instant::now();
        let _made = action();
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(time).fold(f64::MAX, f64::min)
}

fn main() {
    let (entry, lines) = write_program(concat!(env!("CARGO_TARGET_TMPDIR"), "/large_program"));
    for (name, optimise) in [("optimiser off", false), ("optimiser on", true)] {
        let loader = Loader::<()>::new().optimise(optimise);
        let compile = best_seconds(|| loader.bytecode(&entry).unwrap());
        let start = best_seconds(|| {
            let mut vm = Vm::new(&loader.load(&entry).unwrap());
            vm.start(&mut ()).unwrap();
            vm
        });
        let rate = lines as f64 / compile;
        println!(
            "{name}: {rate:.0} lines a second to verified bytecode; {lines} lines run after {start:.3} s"
        );
    }
}

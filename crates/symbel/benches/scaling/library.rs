//! The host of `bench/scaling/library`, which grants it everything and keeps all of it in memory.

use std::collections::BTreeSet;
use std::time::Instant;
use std::{fs, io};

use symbel::{Callback, Engine, Environment, Input, Loader, Outcome, Scope, Slots, Sources, Vm};

use crate::ROOT;
use crate::stopwatch::{Row, Stopwatch};

pub fn run(watch: &mut Stopwatch, engine: Engine, size: usize) {
    let program = Loader::new().engine(engine).sources(Files { size }).load("main.sy");
    let mut vm = Vm::new(&program.unwrap_or_else(|error| panic!("{error}")));
    vm.set_environment(World { size, start: Instant::now() });
    vm.grant_slots(Slot(Vec::new()));
    let run = vm.function::<(usize,), ()>("run").unwrap();
    run.call(&mut vm, watch, (size,)).unwrap_or_else(|error| panic!("{error}"));
    while vm.job_count(watch).unwrap() > 0 {
        assert_eq!(vm.tick(watch, 1.0), []);
    }
}

/// Panics unless each function, method and property in the manual is named by a row of its section.
pub fn assert_complete(rows: &[Row]) {
    let mut timed = BTreeSet::new();
    for Row { section, label, .. } in rows {
        let names = label.split(':').next().unwrap().split(", ");
        timed.extend(names.map(|name| (section.as_str(), name)));
    }
    let page = fs::read_to_string(format!("{ROOT}/docs/library.md")).unwrap();
    let (mut section, mut entries) = ("", BTreeSet::new());
    for line in page.lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        if let Some(entry) = line.strip_prefix("| `").filter(|it| !it.starts_with("const ")) {
            let head = entry.split(['(', '`']).next().unwrap();
            let name = head.rsplit(' ').next().unwrap().split('<').next().unwrap();
            entries.insert((section, name));
        }
    }
    assert!(entries.contains(&("Arrays", "map")), "the page has changed its form");
    let missing: Vec<_> = entries.difference(&timed).collect();
    assert!(missing.is_empty(), "bench/scaling/library has no row for {missing:?}");
}

/// Whether `action` ends in an error.
#[symbel::api(Stopwatch)]
fn stops(scope: &mut Scope<Stopwatch>, action: Callback) -> bool {
    action.call_in(scope, ()).is_err()
}

/// The folder, and a file with a set of `size` symbols.
struct Files {
    size: usize,
}

impl Sources for Files {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if path != "items.sy" {
            return fs::read(format!("{ROOT}/bench/scaling/library/{path}"));
        }
        let symbols = (0..self.size).map(|id| format!("/// An item.\nsymbol Item Item{id} {{}}\n"));
        Ok(format!("set Item {{}}\n{}", symbols.collect::<String>()).into())
    }

    fn list(&self, _folder: &str) -> io::Result<Vec<String>> {
        Ok(Vec::new())
    }
}

struct World {
    size: usize,
    start: Instant,
}

impl Environment for World {
    fn write(&mut self, _text: &str) -> Outcome {
        Ok(())
    }

    fn args(&self) -> Vec<String> {
        vec!["--fast".to_owned(); self.size]
    }

    fn poll_line(&mut self) -> Outcome<Input> {
        Ok(Input::Line("m".repeat(self.size)))
    }

    fn read_file(&mut self, _path: &str, _most: usize) -> Outcome<Option<String>> {
        Ok(Some("m".repeat(self.size)))
    }

    fn clock(&mut self) -> Outcome<f64> {
        Ok(self.start.elapsed().as_secs_f64())
    }
}

struct Slot(Vec<u8>);

impl Slots for Slot {
    fn write(&mut self, _slot: &str, save: &[u8]) -> io::Result<()> {
        save.clone_into(&mut self.0);
        Ok(())
    }

    fn read(&mut self, _slot: &str, _most: usize) -> io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }
}

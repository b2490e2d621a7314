//! The repository's own files, from which the corpora start and the mutators take their words.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use symbel::bytecode::Verified;
use walkdir::WalkDir;

use crate::project;

/// A larger file would slow every run that starts from it.
pub const LARGEST: usize = 8 << 10;

const FOLDERS: [&str; 7] = [
    "tests/conformance",
    "tests/saves",
    "bench/workloads",
    "web/examples",
    "crates/symbel-compiler/tests/errors",
    "crates/symbel-syntax/tests/it/samples",
    "examples/arena/scripts",
];

/// Programs in the form of [`project`], some of them with errors.
pub static SCRIPTS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| programs("sy"));

/// Assembly as people write it.
pub static ASSEMBLY: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| programs("dasm"));

pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    fs::read(repository().join(path)).unwrap()
}

/// Each program that compiles, without the optimiser and with it.
pub fn modules() -> impl Iterator<Item = Verified> {
    SCRIPTS
        .iter()
        .chain(&*ASSEMBLY)
        .flat_map(|program| {
            let (entry, loader) = project::loader("", program);
            [false, true].map(|optimise| loader.clone().optimise(optimise).bytecode(&entry).ok())
        })
        .flatten()
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn paths_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

fn programs(extension: &str) -> Vec<Vec<u8>> {
    let paths = FOLDERS.iter().flat_map(|folder| paths_in(&repository().join(folder), extension));
    let program = |path: PathBuf| {
        let (mut program, folder) = (read(&path), path.parent().unwrap());
        if path.ends_with("main.sy") {
            for other in paths_in(folder, extension).iter().filter(|other| **other != path) {
                let name = other.strip_prefix(folder).unwrap().display();
                program.extend([format!("file {name}\n").into_bytes(), read(other)].concat());
            }
        }
        program
    };
    paths.map(program).filter(|program| program.len() <= LARGEST).collect()
}

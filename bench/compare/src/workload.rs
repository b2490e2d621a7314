//! The workloads: `NAME.sy` and its translations, with sizes in `sizes.tsv` and outputs beside them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// A column of `sizes.tsv`.
#[derive(Clone, Copy)]
pub enum Scale {
    /// Start-up dominates.
    Small,
    Full,
    /// About a twentieth of the full work, which Rhai can do in a few seconds.
    Reduced,
}

/// One program at one size.
pub struct Workload {
    pub name: String,
    pub size: String,
    /// At the reduced size there is none, and the contenders must agree with each other.
    pub expected: Option<String>,
}

/// The `bench` folder.
pub fn bench_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package lies in a folder")
}

/// The text of a file, or an error that names it.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| path.display().to_string())
}

fn file(name: &str) -> PathBuf {
    bench_folder().join("workloads").join(name)
}

impl Workload {
    /// The workloads with these names, or all if there are no names.
    pub fn load(names: &[String], scale: Scale) -> Result<Vec<Workload>> {
        let mut workloads = Vec::new();
        for line in read(&file("sizes.tsv"))?.lines() {
            let [name, small, full, reduced] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("sizes.tsv: expected a name and three sizes in {line:?}");
            };
            if names.is_empty() || names.iter().any(|wanted| wanted == name) {
                let output = |scale| read(&file(&format!("{name}.{scale}.out")));
                let (size, expected) = match scale {
                    Scale::Small => (small, Some(output("small")?)),
                    Scale::Full => (full, Some(output("full")?)),
                    Scale::Reduced => (reduced, None),
                };
                workloads.push(Workload { name: name.to_owned(), size: size.to_owned(), expected });
            }
        }
        match names.iter().find(|&name| workloads.iter().all(|workload| workload.name != *name)) {
            Some(name) => bail!("there is no workload {name:?}"),
            None => Ok(workloads),
        }
    }

    /// Its source in the language with this extension, if it has been written in it.
    pub fn source(&self, extension: &str) -> Option<PathBuf> {
        Some(file(&format!("{}.{extension}", self.name))).filter(|path| path.exists())
    }
}

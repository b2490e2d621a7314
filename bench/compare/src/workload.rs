//! The workloads: `NAME.sy` and its translations, with sizes in `sizes.tsv` and outputs beside them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

/// One program at one size.
pub struct Workload {
    pub name: String,
    pub size: String,
    pub expected: String,
}

/// The `bench` folder.
pub fn bench_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package lies in a folder")
}

fn file(name: &str) -> PathBuf {
    bench_folder().join("workloads").join(name)
}

impl Workload {
    /// The workloads with these names, or all if there are no names.
    pub fn load(names: &[String], small: bool) -> Result<Vec<Workload>> {
        let mut workloads = Vec::new();
        for line in fs::read_to_string(file("sizes.tsv"))?.lines() {
            let [name, small_size, full_size] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("sizes.tsv: expected a name and two sizes in {line:?}");
            };
            if names.is_empty() || names.iter().any(|wanted| wanted == name) {
                let (size, scale) = if small { (small_size, "small") } else { (full_size, "full") };
                let output = file(&format!("{name}.{scale}.out"));
                let expected =
                    fs::read_to_string(&output).with_context(|| output.display().to_string())?;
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

//! Builds the fixtures with `rustc` and `cc` directly, which takes a fraction of Cargo's time.

use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

/// The linkers that every layout is checked with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Linker {
    Bfd,
    Lld,
}

impl Linker {
    /// Options for `cc`. The lld is the one that comes with Rust.
    pub fn options(self) -> Vec<String> {
        match self {
            Self::Bfd => vec!["-fuse-ld=bfd".to_owned()],
            Self::Lld => {
                let libraries = stdout(rustc().arg("--print=target-libdir"));
                vec![format!("-B{}/../bin/gcc-ld", libraries.trim()), "-fuse-ld=lld".to_owned()]
            }
        }
    }

    pub fn rustc_options(self) -> Vec<String> {
        self.options().iter().map(|option| format!("-Clink-arg={option}")).collect()
    }

    /// lld signs what it links.
    pub fn assert_linked(self, binary: &Path) {
        let bytes = std::fs::read(binary).unwrap();
        let is_signed = String::from_utf8_lossy(&bytes).contains("Linker: LLD");
        assert_eq!(is_signed, self == Self::Lld, "{self:?} did not link {}", binary.display());
    }
}

/// A folder with `symbel-sets` built in it, and the options that everything there is built with.
pub struct Build {
    folder: TempDir,
    options: Vec<String>,
}

impl Build {
    pub fn new(options: &[&str]) -> Self {
        Self::with_crate_options(options, &[])
    }

    /// `crate_options` are for `symbel-sets` alone.
    pub fn with_crate_options(options: &[&str], crate_options: &[&str]) -> Self {
        let options = options.iter().map(|&option| option.to_owned()).collect();
        let build = Self { folder: TempDir::new().unwrap(), options };
        let macros = dependency("symbel_sets_macros", DLL_SUFFIX);
        let mut command = build.rustc("../../src/lib.rs", &[]);
        command.args(["--crate-name=symbel_sets", "--crate-type=rlib", &macros]);
        stdout(command.args(crate_options));
        build
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// A command that compiles a fixture into the folder, given crates that are already there.
    pub fn rustc(&self, source: &str, crates: &[&str]) -> Command {
        let mut command = rustc();
        command.current_dir(fixtures()).args([source, "--edition=2024", "-Dwarnings"]);
        command.args(&self.options).arg("--out-dir").arg(self.folder.path());
        command.arg("-L").arg(self.folder.path());
        command.arg(format!("-Ldependency={}", dependencies().display()));
        for name in crates {
            let library = self.path(&format!("lib{name}.rlib"));
            command.arg(format!("--extern={name}={}", library.display()));
        }
        command
    }

    pub fn library(&self, source: &str, crates: &[&str]) {
        stdout(self.rustc(source, crates).arg("--crate-type=rlib"));
    }
}

fn rustc() -> Command {
    Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
}

/// The C compiler, strict, in the folder of fixtures.
pub fn cc() -> Command {
    let mut command = Command::new(std::env::var_os("CC").unwrap_or("cc".into()));
    command.current_dir(fixtures());
    command.args(["-I../../include", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]);
    command
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// Where Cargo put this test and what it depends on.
fn dependencies() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// The `--extern` option for Cargo's latest build of a crate.
pub fn dependency(name: &str, suffix: &str) -> String {
    let files = std::fs::read_dir(dependencies()).unwrap().flatten().filter(|file| {
        let file = file.file_name().to_string_lossy().into_owned();
        file.starts_with(&format!("lib{name}-")) && file.ends_with(suffix)
    });
    let latest = files.max_by_key(|file| file.metadata().unwrap().modified().unwrap());
    format!("--extern={name}={}", latest.expect("Cargo has built it").path().display())
}

/// Runs a command that must succeed.
pub fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Runs a command that must fail.
pub fn stderr(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}

//! Who runs the workloads, and how each is built and started.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::workload::{Workload, bench_folder};

/// One implementation in one mode.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Contender {
    Native,
    Interp,
    Luajit,
    LuajitOff,
    Luau,
    LuauInterp,
    Lua54,
    RhaiGrain,
    Rhai,
    Rust,
}

/// Builds what the contenders need.
pub fn build(contenders: &[Contender], workloads: &[Workload]) -> Result<()> {
    let root = bench_folder().join("..");
    if contenders.contains(&Contender::Native) || contenders.contains(&Contender::Interp) {
        run(cargo("symbel-cli", "release")
            .current_dir(&root)
            .arg("--target-dir")
            .arg(root.join("target")))?;
    }
    fs::create_dir_all(program_folder())?;
    let mut features: Vec<_> =
        contenders.iter().filter_map(|contender| contender.peer_feature()).collect();
    features.dedup();
    // One binary can link only one peer, so each is built in turn and copied aside.
    for feature in features {
        let target = bench_folder().join("target");
        let profile = if feature == "rhai" { "rhai" } else { "release" };
        run(cargo("peer", profile)
            .current_dir(bench_folder())
            .args(["--features", feature, "--target-dir"])
            .arg(&target))?;
        fs::copy(target.join(format!("{profile}/peer{EXE_SUFFIX}")), program(feature))?;
    }
    for workload in workloads.iter().filter(|_| contenders.contains(&Contender::Rust)) {
        let Some(source) = workload.source("rs") else { continue };
        run(Command::new("rustc")
            .args(["--edition=2024", "-Copt-level=3", "-o"])
            .arg(program(&workload.name))
            .arg(source))?;
    }
    Ok(())
}

impl Contender {
    pub fn all() -> &'static [Contender] {
        Contender::value_variants()
    }

    pub fn title(self) -> &'static str {
        match self {
            Contender::Native => "Symbel native",
            Contender::Interp => "Symbel interp",
            Contender::Luajit => "LuaJIT",
            Contender::LuajitOff => "LuaJIT -joff",
            Contender::Luau => "Luau native",
            Contender::LuauInterp => "Luau interp",
            Contender::Lua54 => "Lua 5.4",
            Contender::RhaiGrain => "Rhai Grain",
            Contender::Rhai => "Rhai",
            Contender::Rust => "Rust",
        }
    }

    /// Whether the full sizes would take it many minutes.
    pub fn is_slow(self) -> bool {
        matches!(self, Contender::Rhai | Contender::RhaiGrain)
    }

    /// Whether it runs machine code, or in the case of Rhai bytecode.
    pub fn is_compiled(self) -> bool {
        use Contender::*;
        matches!(self, Native | Luajit | Luau | RhaiGrain | Rust)
    }

    /// The command that runs `workload`, less its size.
    pub fn command(self, workload: &Workload) -> Option<Command> {
        if let Some(feature) = self.peer_feature() {
            let mut command = Command::new(program(feature));
            command.arg(if self.is_compiled() { "compiled" } else { "plain" });
            command.arg(workload.source(feature).or_else(|| workload.source("lua"))?);
            return Some(command);
        }
        if self == Contender::Rust {
            return workload.source("rs").map(|_| Command::new(program(&workload.name)));
        }
        let mut command =
            Command::new(bench_folder().join(format!("../target/release/symbel{EXE_SUFFIX}")));
        let engine = if self.is_compiled() { "native" } else { "interp" };
        command.args(["run", "--engine", engine]).arg(workload.source("sy")?);
        Some(command)
    }

    /// The feature of the `peer` package, which is also the extension of a version written for it alone.
    fn peer_feature(self) -> Option<&'static str> {
        match self {
            Contender::Luajit | Contender::LuajitOff => Some("luajit"),
            Contender::Luau | Contender::LuauInterp => Some("luau"),
            Contender::Lua54 => Some("lua54"),
            Contender::Rhai | Contender::RhaiGrain => Some("rhai"),
            Contender::Native | Contender::Interp | Contender::Rust => None,
        }
    }
}

fn program_folder() -> PathBuf {
    bench_folder().join("target/programs")
}

fn program(name: &str) -> PathBuf {
    program_folder().join(format!("{name}{EXE_SUFFIX}"))
}

fn cargo(package: &str, profile: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["build", "--profile", profile, "--package", package]);
    command
}

fn run(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "failed: {command:?}");
    Ok(())
}

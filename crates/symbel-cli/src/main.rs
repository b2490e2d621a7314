//! The `symbel` command.

#![forbid(unsafe_code)]

mod commands;
mod console;
mod failure;
mod options;

use clap::Parser;

use commands::{build, check, disasm, run, test};

/// A fast, statically typed scripting language for games.
#[derive(Parser)]
#[command(name = "symbel", version)]
enum Command {
    /// Run a .sy, .dasm or .syb file.
    Run(run::Args),
    /// Report a program's errors without running it.
    Check(check::Args),
    /// Run `test` blocks.
    Test(test::Args),
    /// Compile a program to a .syb file.
    Build(build::Args),
    /// Print a program's bytecode, as text that assembles back to it.
    Disasm(disasm::Args),
}

fn main() {
    let outcome = match Command::parse() {
        Command::Run(args) => run::execute(args),
        Command::Check(args) => check::execute(args),
        Command::Test(args) => test::execute(args),
        Command::Build(args) => build::execute(args),
        Command::Disasm(args) => disasm::execute(args),
    };
    std::process::exit(outcome.map_or_else(failure::Failure::report, |()| 0));
}

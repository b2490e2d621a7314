//! The `symbel` command.

#![forbid(unsafe_code)]

mod commands;
mod console;
mod debugging;
mod failure;
mod map;
mod options;
mod profile;
mod reference;
mod repl;
mod saving;
mod terminal;
mod transcript;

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
    /// Run `test` blocks and replay transcripts.
    Test(test::Args),
    /// Compile a program to a .syb file.
    Build(build::Args),
    /// Print a program's bytecode, as text that assembles back to it.
    Disasm(disasm::Args),
    /// Draw a story's rooms as SVG, and list unreachable rooms and one-way exits.
    Map(commands::map::Args),
    /// Write a story as a folder of static files that plays in a browser.
    Publish(commands::publish::Args),
    /// Run code as you type it.
    Repl(commands::repl::Args),
    /// Lay source out in the standard style.
    Fmt(commands::fmt::Args),
    /// Debug a program at a prompt, or attach to a running game.
    Debug(commands::debug::Args),
    /// Run the debug adapter, for an editor.
    Dap(commands::dap::Args),
    /// Run the language server, for an editor.
    Lsp(commands::lsp::Args),
    /// Start a project from a template.
    New(commands::new::Args),
    /// Write a searchable reference of a program and the built-in library.
    Doc(commands::doc::Args),
    /// Print the script that completes this command in a shell.
    Completions(commands::completions::Args),
}

fn main() {
    let outcome = match Command::parse() {
        Command::Run(args) => run::execute(args),
        Command::Check(args) => check::execute(args),
        Command::Test(args) => test::execute(args),
        Command::Build(args) => build::execute(args),
        Command::Disasm(args) => disasm::execute(args),
        Command::Map(args) => commands::map::execute(args),
        Command::Publish(args) => commands::publish::execute(args),
        Command::Repl(args) => commands::repl::execute(args),
        Command::Fmt(args) => commands::fmt::execute(args),
        Command::Debug(args) => commands::debug::execute(args),
        Command::Dap(args) => commands::dap::execute(args),
        Command::Lsp(args) => commands::lsp::execute(args),
        Command::New(args) => commands::new::execute(args),
        Command::Doc(args) => commands::doc::execute(args),
        Command::Completions(args) => commands::completions::execute(args),
    };
    terminal::restore();
    std::process::exit(outcome.map_or_else(failure::Failure::report, |()| 0));
}

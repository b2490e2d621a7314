//! `symbel completions`: prints the script that completes this command in a shell.

use std::io::{self, Write};

use clap::CommandFactory;

use crate::failure::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The shell.
    shell: clap_complete::Shell,
}

pub fn execute(args: Args) -> Outcome {
    // The generator panics if it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Command::command(), "symbel", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

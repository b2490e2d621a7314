//! `symbel disasm`: prints a program's bytecode.

use std::fs;
use std::io::{self, Write};

use crate::failure::Outcome;
use crate::options::CompileOptions;

#[derive(clap::Args)]
pub struct Args {
    /// A .sy, .dasm or .syb file.
    file: String,
    #[command(flatten)]
    options: CompileOptions,
}

pub fn execute(args: Args) -> Outcome {
    let module = args.options.loader().bytecode(&args.file)?;
    // A foreign module chooses these paths, so only what looks like source is read.
    let is_source = |path: &&str| path.ends_with(".sy") || path.ends_with(".dasm");
    let listing = symbel_asm::disassemble(&module, |file| {
        fs::read_to_string(Some(&file.path[..]).filter(is_source)?).ok()
    });
    Ok(io::stdout().write_all(listing.as_bytes())?)
}

//! `symbel build`: writes a program's bytecode to a file.

use std::path::{Path, PathBuf};

use symbel::bytecode::file;

use crate::failure::{Failure, Outcome};
use crate::options::CompileOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The program's entry file.
    file: String,
    /// Where to write it; FILE with the extension .syb by default.
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Leave out file names and line numbers.
    #[arg(long)]
    strip: bool,
    #[command(flatten)]
    options: CompileOptions,
}

pub fn execute(args: Args) -> Outcome {
    let output = args.output.unwrap_or_else(|| Path::new(&args.file).with_extension("syb"));
    if output.extension().is_some_and(|extension| extension == "sy" || extension == "dasm") {
        return Err(Failure::file(
            output.display(),
            "this would overwrite source; name the output NAME.syb",
        ));
    }
    let mut module = args.options.loader().bytecode(&args.file)?.into_module();
    if args.strip {
        file::strip(&mut module);
    }
    std::fs::write(&output, file::encode(&module))
        .map_err(|error| Failure::file(output.display(), error))
}

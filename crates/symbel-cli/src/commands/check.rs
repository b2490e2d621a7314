//! `symbel check`: compiles programs, with their tests, and runs nothing.

use symbel::Loader;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The entry file of each program.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
}

pub fn execute(args: Args) -> Outcome {
    let loader = Loader::<()>::new().optimise(false).tests(true);
    let errors = args.files.iter().filter_map(|path| loader.bytecode(path).err());
    errors
        .map(|error| Failure::Load(error).report())
        .max()
        .map_or(Ok(()), |status| Err(Failure::Status(status)))
}

//! `symbel map`: draws a story's rooms, and lists what is likely to be a mistake among them.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::failure::{Failure, Outcome, complain};
use crate::map::{World, svg};
use crate::options::RunOptions;

#[derive(clap::Args)]
pub struct Args {
    /// The entry file of a program that imports `story`.
    file: String,
    /// Where to write the SVG; standard output by default.
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> Outcome {
    if let Some(path) = args.output.as_ref().filter(|it| it.extension().is_some_and(|e| e == "sy"))
    {
        return Err(Failure::file(
            path.display(),
            "this would overwrite source; name the output NAME.svg",
        ));
    }
    let program = args.options.loader().require_main(true).load(&args.file)?;
    let world = World::of(&mut args.options.vm(&program))?
        .ok_or_else(|| Failure::file(&args.file, "this is not a story: it does not call `play`"))?;
    let (picture, report) = (svg::draw(&world), world.report().join("\n"));
    match &args.output {
        Some(path) => {
            std::fs::write(path, picture).map_err(|error| Failure::file(path.display(), error))?;
            writeln!(io::stdout(), "{report}")?;
        }
        None => {
            io::stdout().write_all(picture.as_bytes())?;
            complain(report);
        }
    }
    Ok(())
}

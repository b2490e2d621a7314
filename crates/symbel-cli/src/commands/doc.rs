//! `symbel doc`: writes the reference of a program and of the built-in library.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use symbel::Loader;

use crate::failure::{Failure, Outcome};
use crate::reference::{html, library, markdown, program};

#[derive(clap::Args)]
pub struct Args {
    /// The program's entry file. Without it, only the built-in library is described.
    file: Option<String>,
    /// Where to write the page: NAME.html, NAME.md for Markdown, or `-` for HTML on standard output.
    #[arg(short, long, value_name = "OUT", default_value = "reference.html")]
    output: PathBuf,
}

pub fn execute(Args { file, output }: Args) -> Outcome {
    let render = match output.extension().and_then(|extension| extension.to_str()) {
        Some("html" | "htm") => html::render,
        Some("md") => markdown::render,
        _ if output == Path::new("-") => html::render,
        _ => return Err(Failure::file(output.display(), "name the page NAME.html or NAME.md")),
    };
    let mut sections = match &file {
        Some(path) => program::sections(&Loader::<()>::new().analyse(path)?, path),
        None => Vec::new(),
    };
    sections.extend(library::sections());
    let page =
        render(&file.map_or("The built-in library".to_owned(), |path| title(&path)), &sections);
    if output == Path::new("-") {
        return Ok(io::stdout().write_all(page.as_bytes())?);
    }
    std::fs::write(&output, page).map_err(|error| Failure::file(output.display(), error))?;
    Ok(writeln!(io::stdout(), "Wrote {}.", output.display())?)
}

/// The name of the entry file, or for a `main.sy` that of its folder.
fn title(path: &str) -> String {
    let path = Path::new(path).canonicalize().unwrap_or(path.into());
    let folder = path.parent().and_then(Path::file_name).filter(|_| path.ends_with("main.sy"));
    folder.or(path.file_stem()).unwrap_or_default().to_string_lossy().into_owned()
}

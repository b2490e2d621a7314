//! `symbel fmt`: lays source out in the one style.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use symbel_syntax::SourceFile;

use crate::failure::{Failure, Outcome, complain};

/// Folders that hold no one's own source.
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders to search for .sy files. With `-`, standard input goes to standard output.
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any.
    #[arg(long)]
    check: bool,
}

pub fn execute(args: Args) -> Outcome {
    let mut paths = Vec::new();
    for path in args.paths {
        find_sources(path, &mut paths)?;
    }
    let failures = paths.iter().filter_map(|path| format_file(path, args.check).err());
    failures.map(Failure::report).max().map_or(Ok(()), |status| Err(Failure::Status(status)))
}

fn find_sources(path: PathBuf, found: &mut Vec<PathBuf>) -> Outcome {
    if !path.is_dir() {
        found.push(path);
        return Ok(());
    }
    let children = path.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut children = children.map_err(|error| Failure::file(path.display(), error))?;
    children.sort_by_key(fs::DirEntry::file_name);
    for entry in children {
        let (name, child) = (entry.file_name(), entry.path());
        let wanted = if child.is_dir() {
            !child.is_symlink() && SKIPPED_FOLDERS.iter().all(|skipped| name != *skipped)
        } else {
            child.is_file() && child.extension().is_some_and(|extension| extension == "sy")
        };
        if wanted && !name.as_encoded_bytes().starts_with(b".") {
            find_sources(child, found)?;
        }
    }
    Ok(())
}

fn format_file(path: &Path, check: bool) -> Outcome {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "<stdin>".into() } else { path.to_string_lossy() };
    if path.extension().is_some_and(|extension| extension == "dasm" || extension == "syb") {
        return Err(Failure::file(name, "only Symbel source (.sy) can be formatted"));
    }
    let bytes = if is_piped { read_input() } else { fs::read(path) };
    let source = String::from_utf8(bytes.map_err(|error| Failure::file(&name, error))?)
        .map_err(|_| Failure::file(&name, "the file is not UTF-8; save it as UTF-8"))?;
    let tidy = symbel_syntax::format(&source).map_err(|errors| {
        let file = SourceFile { name: &name, text: &source };
        complain(symbel_syntax::render(&errors, &[file], true).trim_end());
        Failure::Status(2)
    })?;
    let tidy = encode_like(&source, tidy);
    match (check, tidy == source) {
        (false, _) if is_piped => Ok(io::stdout().write_all(tidy.as_bytes())?),
        (_, true) => Ok(()),
        (false, false) => {
            symbel::write_file(path, tidy.as_bytes()).map_err(|error| Failure::file(name, error))
        }
        (true, false) => {
            // The status tells of the difference even if no one reads the name.
            let _ = writeln!(io::stdout(), "{name}");
            Err(Failure::Status(1))
        }
    }
}

fn read_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

/// Gives `tidy` the byte-order mark of `source`, and the line end of its first line.
fn encode_like(source: &str, tidy: String) -> String {
    let mark = if source.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let has_crlf = source.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    mark.to_owned() + &if has_crlf { tidy.replace('\n', "\r\n") } else { tidy }
}

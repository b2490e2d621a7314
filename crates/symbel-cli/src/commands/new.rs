//! `symbel new`: starts a project from a template.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, which is made if it is not there.
    folder: PathBuf,
    /// What to start from.
    #[arg(short, long, default_value = "script")]
    template: Template,
    /// For the Rust template: the repository that the `symbel` crate comes from. By default it comes
    /// from the sources that this command was built from.
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Template {
    /// A script with a symbol set, a task and a test.
    Script,
    /// A text adventure.
    Story,
    /// A Rust program that runs a script.
    Rust,
}

pub fn execute(args: Args) -> Outcome {
    if args.git.is_some() && args.template != Template::Rust {
        return Err(Failure::Usage("--git is only for `--template rust`".into()));
    }
    let manifest;
    let (files, command): (&[(&str, &str)], _) = match args.template {
        Template::Script => {
            (&[("main.sy", include_str!("../../templates/script/main.sy"))], "symbel run main.sy")
        }
        Template::Story => {
            (&[("main.sy", include_str!("../../templates/story/main.sy"))], "symbel run main.sy")
        }
        Template::Rust => {
            manifest = cargo_manifest(&args)?;
            (
                &[
                    ("Cargo.toml", &manifest),
                    ("src/main.rs", include_str!("../../templates/rust/main.rs")),
                    ("scripts/main.sy", include_str!("../../templates/rust/main.sy")),
                    ("scripts/host.extern.sy", include_str!("../../templates/rust/host.extern.sy")),
                ],
                "cargo run",
            )
        }
    };
    let paths = files.iter().map(|file| args.folder.join(file.0));
    if let Some(taken) = paths.clone().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::file(taken.display(), "it exists already, so nothing was written"));
    }
    for (path, (_, content)) in paths.zip(files) {
        create(&path, content).map_err(|error| Failure::file(path.display(), error))?;
    }
    let folder = args.folder.display();
    Ok(writeln!(io::stdout(), "Created {folder}. In that folder, start it with:\n    {command}")?)
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(content.as_bytes())
}

fn cargo_manifest(args: &Args) -> Outcome<String> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("symbel");
    let dependency = match (&args.git, sources.to_str()) {
        (Some(url), _) => format!("git = {}", toml_string(url)),
        (None, Some(path)) if sources.join("Cargo.toml").is_file() => {
            format!("path = {}", toml_string(path))
        }
        (None, _) => {
            let problem = "Symbel's sources are not there; name their repository with --git URL";
            return Err(Failure::file(sources.display(), problem));
        }
    };
    let name = package_name(&std::path::absolute(&args.folder)?);
    Ok(format!(
        include_str!("../../templates/rust/Cargo.toml.in"),
        name = name,
        dependency = dependency
    ))
}

/// The folder's name, as far as Cargo takes it for a package with a binary.
fn package_name(folder: &Path) -> String {
    const TAKEN: [&str; 5] = ["build", "deps", "examples", "incremental", "symbel"];
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if words.first().is_none_or(|word| word.starts_with(char::is_numeric) || TAKEN.contains(word)) {
        words.insert(0, "game");
    }
    words.join("-")
}

fn toml_string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

//! `symbel test`: runs each `test` block, and replays each transcript, in a VM of its own.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use symbel::bytecode::Test;
use symbel::{Environment, Program, RuntimeError};

use crate::console::read_text;
use crate::failure::{Failure, Outcome};
use crate::options::RunOptions;
use crate::transcript::{self, Transcript};

#[derive(clap::Args)]
pub struct Args {
    /// Entry files, transcripts or folders. A folder stands for its .sy and .transcript files, the
    /// transcripts in its `tests`, and the folders below it that have a main.sy.
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name contains this.
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// Rewrite each transcript that differs from what the program prints.
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> Outcome {
    let mut entries = Vec::new();
    for path in &args.paths {
        find_entries(path, &mut entries).map_err(|error| Failure::file(path.display(), error))?;
    }
    let loader = args.options.loader().tests(true);
    let mut out = io::stdout().lock();
    let (mut passed, mut failed, mut status) = (0, 0, 0);
    // A file that several programs import is tested with the first.
    let mut tested_files = HashSet::new();
    let mut games = HashMap::new();
    for entry in entries {
        if is_transcript(&entry) {
            if entry.to_string_lossy().contains(&args.filter) {
                match replay(&args, &entry, &mut games, &mut out) {
                    Ok(true) => passed += 1,
                    Ok(false) => failed += 1,
                    Err(failure) => status = status.max(failure.report()),
                }
            }
            continue;
        }
        let program = match loader.load(&entry.to_string_lossy()) {
            Ok(program) => program,
            Err(error) => {
                status = Failure::Load(error).report();
                continue;
            }
        };
        let module = program.bytecode();
        for test in module.tests.iter().filter(|test| test.name.contains(&args.filter)) {
            let file = module.files.get(test.file.index()).map_or("", |file| &file.path);
            if tested_files.contains(file) {
                continue;
            }
            let Capture { output, errors, .. } = run(&args.options, &program, test);
            writeln!(
                out,
                "{} {file}: {}",
                if errors.is_empty() { "ok  " } else { "FAIL" },
                test.name
            )?;
            if errors.is_empty() {
                passed += 1;
                continue;
            }
            failed += 1;
            output.lines().try_for_each(|line| writeln!(out, "     | {line}"))?;
            errors
                .iter()
                .for_each(|error| crate::failure::complain(format_args!("error: {error}")));
        }
        tested_files.extend(module.files.iter().map(|file| file.path.clone()));
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    match status.max(i32::from(failed > 0)) {
        0 => Ok(()),
        status => Err(Failure::Status(status)),
    }
}

/// Lists `main.sy` first, since the other files of its folder may need the symbols that it brings in.
fn find_entries(path: &Path, entries: &mut Vec<PathBuf>) -> io::Result<()> {
    if !path.is_dir() {
        entries.push(path.to_owned());
        return Ok(());
    }
    let mut children =
        path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort_by_key(|child| (!child.ends_with("main.sy"), child.clone()));
    for child in children {
        if child.extension().is_some_and(|extension| extension == "sy") || is_transcript(&child) {
            entries.push(child);
        } else if child.ends_with("tests") && child.is_dir() && !child.join("main.sy").is_file() {
            let mut found = Vec::new();
            find_entries(&child, &mut found)?;
            entries.extend(found.into_iter().filter(|path| is_transcript(path)));
        } else if child.join("main.sy").is_file() && !child.is_symlink() {
            find_entries(&child, entries)?;
        }
    }
    Ok(())
}

fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == transcript::EXTENSION)
}

/// Tells whether the transcript at `path` passes. `games` keeps the programs that have been loaded.
fn replay(
    args: &Args,
    path: &Path,
    games: &mut HashMap<PathBuf, Program>,
    out: &mut impl Write,
) -> Outcome<bool> {
    let transcript = Transcript::read(path)?;
    let program = match games.entry(transcript.program()?) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let loader = args.options.loader().require_main(true);
            let program = loader.load(&new.key().to_string_lossy())?;
            new.insert(program)
        }
    };
    let name = path.display();
    let actual = match transcript.replay(&mut args.options.vm(program)) {
        Ok(actual) => actual,
        Err(error) => {
            writeln!(out, "FAIL {name}")?;
            crate::failure::complain(format_args!("error: {error}"));
            return Ok(false);
        }
    };
    match transcript.difference(&actual) {
        None => writeln!(out, "ok   {name}")?,
        Some(_) if args.update => {
            symbel::write_file(path, actual.as_bytes())
                .map_err(|error| Failure::file(&name, error))?;
            writeln!(out, "ok   {name}: updated")?;
        }
        Some(difference) => {
            writeln!(out, "FAIL {name}\n{difference}If this is as meant, `--update` accepts it.")?;
            return Ok(false);
        }
    }
    Ok(true)
}

fn run(options: &RunOptions, program: &Program, test: &Test) -> Capture {
    let mut vm = options.vm(program);
    vm.set_environment(Capture::default());
    let outcome = vm.run_test(&mut (), test);
    let mut capture: Capture = std::mem::take(vm.environment().expect("it was set above"));
    capture.errors.extend(outcome.err());
    capture
}

/// Keeps a test's output, to show it if the test fails.
#[derive(Default)]
struct Capture {
    output: String,
    errors: Vec<RuntimeError>,
    first_clock: Option<Instant>,
}

impl Capture {
    /// Output past this is dropped, so that an endless loop cannot fill memory.
    const MAX_OUTPUT_BYTES: usize = 1 << 20;
}

impl Environment for Capture {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.output +=
            &text[..text.floor_char_boundary(Capture::MAX_OUTPUT_BYTES - self.output.len())];
        Ok(())
    }

    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        read_text(path, most)
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(self.first_clock.get_or_insert_with(Instant::now).elapsed().as_secs_f64())
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.errors.push(error);
        None
    }
}

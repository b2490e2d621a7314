//! Transcripts: a game as it looks on a terminal, in which each line that begins with `>` is input.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use similar::TextDiff;
use symbel::{Environment, ErrorKind, Input, RuntimeError, SaveFolder, Vm};

use crate::console::{read_text, without_mark};
use crate::failure::{Failure, Outcome};

pub const EXTENSION: &str = "transcript";
const PROMPT: &str = "> ";
/// These end a program that neither stops nor reads.
const MAX_TICKS: usize = 1_000_000;
const MAX_OUTPUT_BYTES: usize = 1 << 26;

/// A transcript's file.
pub struct Transcript {
    path: PathBuf,
    expected: String,
}

impl Transcript {
    pub fn read(path: &Path) -> Outcome<Transcript> {
        let bytes = fs::read(path).map_err(|error| Failure::file(path.display(), error))?;
        let text = String::from_utf8(bytes).map_err(|_| {
            Failure::file(path.display(), "the file is not UTF-8; save it as UTF-8")
        })?;
        Ok(Transcript { path: path.to_owned(), expected: tidy(without_mark(&text)) })
    }

    /// The program that it plays: the `.sy` file of its name, or `main.sy` beside or above it.
    pub fn program(&self) -> Outcome<PathBuf> {
        let path = &self.path;
        [
            path.with_extension("sy"),
            path.with_file_name("main.sy"),
            path.with_file_name("../main.sy"),
        ]
        .into_iter()
        .find(|candidate| candidate.is_file())
        .ok_or_else(|| {
            let problem = "there is no .sy file of this name, and no main.sy beside or above it";
            Failure::file(path.display(), problem)
        })
    }

    /// Types its commands into `vm`, and gives the transcript that results.
    pub fn replay(&self, vm: &mut Vm) -> Result<String, RuntimeError> {
        let saves = tempfile::tempdir()
            .map_err(|error| RuntimeError::new(format!("cannot make a save folder: {error}")))?;
        vm.grant_slots(SaveFolder::new(saves.path()));
        let commands = self.expected.lines().filter_map(|line| line.strip_prefix('>'));
        let Player { screen, commands, .. } =
            play(vm, commands.map(|line| line.trim().to_owned()).collect(), Vec::new())?;
        // Commands that were never read stay, so that updating a transcript loses none.
        let unread = commands.iter().map(|command| format!("\n{PROMPT}{command}\n"));
        let ending = if commands.is_empty() { "" } else { "\n[The program has ended.]\n" };
        Ok(tidy(&format!("{screen}{ending}{}", unread.collect::<String>())))
    }

    /// How `actual` differs from the file, if it does.
    pub fn difference(&self, actual: &str) -> Option<String> {
        (self.expected != actual).then(|| {
            let diff = TextDiff::from_lines(self.expected.as_str(), actual);
            diff.unified_diff().header("expected", "actual").to_string()
        })
    }
}

/// Without what editors add or strip: CR, spaces at the ends of lines, blank lines around the whole.
fn tidy(text: &str) -> String {
    let lines: String = text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    format!("{}\n", lines.trim_matches('\n'))
}

/// Runs a program with `commands` as its input, until it ends or asks for more.
pub fn play(
    vm: &mut Vm,
    commands: VecDeque<String>,
    args: Vec<String>,
) -> Result<Player, RuntimeError> {
    fn player(vm: &mut Vm) -> &mut Player {
        vm.environment().expect("`play` has set it")
    }
    vm.set_environment(Player { commands, args, ..Player::default() });
    let mut run = || {
        vm.start(&mut ())?;
        for _ in 0..MAX_TICKS {
            if vm.job_count(&mut ())? == 0 || player(vm).has_run_out {
                return Ok(());
            }
            vm.tick(&mut (), 1.0 / 60.0).into_iter().next().map_or(Ok(()), Err)?;
        }
        Err(RuntimeError::new(format!("the program has not ended after {MAX_TICKS} ticks")))
    };
    match run() {
        Err(error) if error.kind() != ErrorKind::Exit(0) => Err(error),
        _ => Ok(std::mem::take(player(vm))),
    }
}

/// Stands in for someone at a terminal.
#[derive(Default)]
pub struct Player {
    /// The output, with the input echoed.
    pub screen: String,
    commands: VecDeque<String>,
    args: Vec<String>,
    has_run_out: bool,
}

impl Environment for Player {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        if self.screen.len() + text.len() > MAX_OUTPUT_BYTES {
            return Err(RuntimeError::new(format!("the output passes {MAX_OUTPUT_BYTES} bytes")));
        }
        self.screen += text;
        Ok(())
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        let line_start = self.screen.rfind('\n').map_or(0, |at| at + 1);
        match self.screen[line_start..].trim() {
            "" | ">" => self.screen.truncate(line_start),
            _ => self.screen.push('\n'),
        }
        let Some(command) = self.commands.pop_front() else {
            self.has_run_out = true;
            return Ok(Input::Ended);
        };
        self.screen += &format!("{PROMPT}{command}\n");
        Ok(Input::Line(command))
    }

    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        read_text(path, most)
    }

    /// The clock stands still, so that a replay is the same each time.
    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(0.0)
    }
}

//! The lines that the user types, for the prompt and for a script's `read_line` alike.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use symbel::{Environment, ErrorKind, Input, RuntimeError};

use crate::console::Console;

const HISTORY_FILE: &str = ".symbel_history";
const HISTORY_ENTRIES: usize = 1000;

pub enum Line {
    Text(String),
    /// The user pressed Ctrl-C.
    Dropped,
    Ended,
}

/// A [`Console`] whose input is shared with the prompt.
pub struct Terminal {
    console: Console,
    /// None if the input is a pipe.
    editor: Option<DefaultEditor>,
    is_mid_line: bool,
}

impl Terminal {
    pub fn new() -> Terminal {
        let config = Config::builder().max_history_size(HISTORY_ENTRIES).ok();
        let config = config.filter(|_| io::stdin().is_terminal());
        let mut editor = config.and_then(|config| DefaultEditor::with_config(config.build()).ok());
        if let Some((editor, path)) = editor.as_mut().zip(history_path()) {
            // There is none at first.
            let _ = editor.load_history(&path);
        }
        Terminal { console: Console::new(Vec::new(), false), editor, is_mid_line: false }
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    pub fn read(&mut self, prompt: &str) -> Result<Line, RuntimeError> {
        self.end_line();
        let Some(editor) = &mut self.editor else {
            let Input::Line(line) = self.console.poll_line()? else { return Ok(Line::Ended) };
            return Ok(Line::Text(line));
        };
        match editor.readline(prompt) {
            Ok(line) => Ok(Line::Text(line)),
            Err(ReadlineError::Interrupted) => Ok(Line::Dropped),
            Err(ReadlineError::Eof) => Ok(Line::Ended),
            Err(error) => Err(RuntimeError::new(format!("cannot read the input: {error}"))),
        }
    }

    /// Adds to the history. The session is of use without one, so a failure is let pass.
    pub fn remember(&mut self, input: &str) {
        let Some(editor) = &mut self.editor else { return };
        let _ = editor.add_history_entry(input);
        let _ = history_path().map(|path| editor.append_history(&path));
    }

    /// Keeps the prompt from overwriting the script's last words.
    pub fn end_line(&mut self) {
        if self.is_mid_line && self.is_interactive() {
            let _ = self.write("\n");
        }
    }
}

fn history_path() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join(HISTORY_FILE))
}

impl Environment for Terminal {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.is_mid_line = text.chars().last().map_or(self.is_mid_line, |last| last != '\n');
        self.console.write(text)
    }

    fn wants_lines(&self) -> bool {
        self.console.wants_lines()
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        match self.read("")? {
            Line::Text(line) => Ok(Input::Line(line)),
            Line::Dropped => {
                Err(RuntimeError::of_kind(ErrorKind::Interrupt, "the script was interrupted"))
            }
            Line::Ended => Ok(Input::Ended),
        }
    }

    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        self.console.read_file(path, most)
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        self.console.clock()
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.console.job_failed(error)
    }
}

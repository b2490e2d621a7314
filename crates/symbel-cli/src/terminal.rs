//! A script's text on a terminal: word wrap for its output, and line editing for its input.
//!
//! The editor blocks, so it runs on a thread of its own while the script's jobs go on ticking.

use std::io;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor, ExternalPrinter};
use symbel::Input;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter, WrapAlgorithm};

/// Wraps output that arrives in pieces.
#[derive(Default)]
pub struct Wrapper {
    /// What stands on the cursor's line.
    pub line: String,
}

impl Wrapper {
    /// `text` with line breaks in place of the spaces at which it would pass `width`.
    pub fn wrap(&mut self, text: &str, width: usize) -> String {
        let mut wrapped = String::new();
        for piece in text.split_inclusive('\n') {
            let words = piece.trim_end();
            let column = display_width(&self.line);
            if column + display_width(words) <= width {
                wrapped += words;
            } else {
                let taken = " ".repeat(column.min(width));
                let options = Options::new(width)
                    .initial_indent(&taken)
                    .wrap_algorithm(WrapAlgorithm::FirstFit)
                    .word_splitter(WordSplitter::NoHyphenation);
                let filled = textwrap::fill(words, options);
                wrapped += filled.strip_prefix(&taken).unwrap_or(&filled);
            }
            wrapped += &piece[words.len()..];
            let start = wrapped.rfind(['\n', '\r']);
            if start.is_some() {
                self.line.clear();
            }
            self.line += &wrapped[start.map_or(0, |at| at + 1)..];
        }
        wrapped
    }
}

/// Reads lines with editing and history.
pub struct Keyboard {
    prompts: Sender<String>,
    lines: Receiver<Input>,
    /// None on a terminal that cannot move its cursor.
    printer: Option<Box<dyn ExternalPrinter + Send>>,
    is_editing: bool,
}

impl Keyboard {
    pub fn open() -> rustyline::Result<Keyboard> {
        mode::remember();
        // Without bracketed paste, each pasted line is a command.
        let config = Config::builder().auto_add_history(true).bracketed_paste(false);
        let mut editor = DefaultEditor::with_config(config.max_history_size(1000)?.build())?;
        let printer = editor.create_external_printer().ok().map(|it| Box::new(it) as _);
        let (prompts, requests) = channel::<String>();
        let (answers, lines) = channel();
        std::thread::spawn(move || {
            requests.iter().try_for_each(|prompt| answers.send(edit(&mut editor, &prompt)))
        });
        Ok(Keyboard { prompts, lines, printer, is_editing: false })
    }

    pub fn is_editing(&self) -> bool {
        self.is_editing
    }

    /// Starts on a line. The editor draws `prompt` over the cursor's line.
    pub fn begin(&mut self, prompt: String) {
        let prompt = if self.printer.is_some() { prompt } else { String::new() };
        self.is_editing = self.prompts.send(prompt).is_ok();
    }

    /// The line, if the user finishes it within `patience`.
    pub fn finish(&mut self, patience: Duration) -> Option<Input> {
        let input = match self.lines.recv_timeout(patience) {
            Ok(input) => input,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Input::Ended,
        };
        self.is_editing = false;
        Some(input)
    }

    /// Prints whole lines above the one that is being edited, and tells whether it could.
    pub fn print_above(&mut self, lines: &str) -> bool {
        self.printer.as_mut().is_some_and(|printer| printer.print(lines.to_owned()).is_ok())
    }
}

fn edit(editor: &mut DefaultEditor, prompt: &str) -> Input {
    let mut was_interrupted = false;
    loop {
        match editor.readline(prompt) {
            Ok(line) => return Input::Line(line),
            // One Ctrl-C may be meant for the line, and should not cost a game.
            Err(ReadlineError::Interrupted) if !was_interrupted => {
                was_interrupted = true;
                crate::failure::complain("(Press Ctrl-C again to stop the program.)");
            }
            Err(ReadlineError::Interrupted) => std::process::exit(130),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                crate::failure::complain("warning: that line is not UTF-8; type it again");
            }
            Err(_) => return Input::Ended,
        }
    }
}

pub use mode::restore;

/// A program may end while a line is being edited, which would leave the terminal raw.
#[cfg(unix)]
mod mode {
    use std::io::stdin;
    use std::sync::OnceLock;

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

    static ORIGINAL: OnceLock<Option<Termios>> = OnceLock::new();

    pub fn remember() {
        ORIGINAL.get_or_init(|| tcgetattr(stdin()).ok());
    }

    /// Puts the terminal back as it was before the first line was edited.
    pub fn restore() {
        if let Some(Some(original)) = ORIGINAL.get() {
            // The process is ending, and the terminal may be gone.
            let _ = tcsetattr(stdin(), OptionalActions::Now, original);
        }
    }
}

/// The shells of Windows set the console's mode themselves.
#[cfg(not(unix))]
mod mode {
    pub fn remember() {}
    pub fn restore() {}
}

#[cfg(test)]
mod tests {
    use super::Wrapper;

    #[test]
    fn wraps_across_pieces_and_keeps_the_prompt() {
        let mut wrapper = Wrapper::default();
        let pieces = ["one two ", "three four five\n\n  six\n", ">", " "];
        let wrapped = pieces.map(|piece| wrapper.wrap(piece, 10)).concat();
        assert_eq!(wrapped, "one two \nthree four\nfive\n\n  six\n> ");
        assert_eq!(wrapper.line, "> ");
    }
}

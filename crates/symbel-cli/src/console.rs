//! What `symbel run` grants a script: the standard streams, its arguments, files and the clock.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::{Duration, Instant};

use symbel::{Environment, ErrorKind, Input, RuntimeError, Transition};

use crate::failure::{Failure, complain};
use crate::terminal::{Keyboard, Wrapper};

/// The longest line of input. No one types this much, and a script should not read a disk image as a line.
const MAX_LINE_BYTES: u64 = 1 << 26;

/// The environment of a script that the command runs.
pub struct Console {
    args: Vec<String>,
    started: Instant,
    trace_states: bool,
    /// Present if the output is a terminal.
    wrapper: Option<Wrapper>,
    /// Present once a terminal has been read.
    keyboard: Option<Keyboard>,
    /// What arrived from there during a pause.
    arrived: Option<Input>,
    /// Output that waits for the end of its line, or of the line that is being edited.
    held: String,
    awaits_input: bool,
    /// Whether a job has failed.
    pub failed: bool,
}

impl Console {
    pub fn new(args: Vec<String>, trace_states: bool) -> Console {
        let started = Instant::now();
        Console {
            args,
            started,
            trace_states,
            wrapper: io::stdout().is_terminal().then(Wrapper::default),
            keyboard: None,
            held: String::new(),
            arrived: None,
            awaits_input: false,
            failed: false,
        }
    }

    /// If the script is waiting for a terminal, sleeps until a line comes, for at most `duration`.
    pub fn pause_for_input(&mut self, duration: Duration) {
        if std::mem::take(&mut self.awaits_input) && self.arrived.is_none() {
            self.arrived = self.receive(duration);
        }
    }

    fn receive(&mut self, patience: Duration) -> Option<Input> {
        let keyboard = self.keyboard.as_mut()?;
        if !keyboard.is_editing() {
            let prompt = self.wrapper.as_mut().map(|wrapper| std::mem::take(&mut wrapper.line));
            keyboard.begin(prompt.unwrap_or_default());
        }
        keyboard.finish(patience)
    }

    fn print(&mut self, text: &str) -> io::Result<()> {
        let mut text = Cow::Borrowed(text);
        if let Some(wrapper) = &mut self.wrapper {
            // A terminal that does not know its size says 0.
            let width = Some(textwrap::termwidth()).filter(|&width| width > 0).unwrap_or(80);
            self.held += &wrapper.wrap(&text, width);
            if let Some(keyboard) = self.keyboard.as_mut().filter(|it| it.is_editing()) {
                let whole = self.held.rfind('\n').map_or(0, |at| at + 1);
                if whole == 0 || keyboard.print_above(&self.held[..whole]) {
                    self.held.drain(..whole);
                    return Ok(());
                }
            }
            text = std::mem::take(&mut self.held).into();
        }
        let mut out = io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }
}

/// A line from a pipe or a file. A bad one is mended with a warning, since a game must outlive it.
fn read_line() -> io::Result<Input> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().lock();
    if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
        return Ok(Input::Ended);
    }
    if bytes.len() as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        complain(format_args!("warning: a line of input was cut to {MAX_LINE_BYTES} bytes"));
    }
    let text = String::from_utf8_lossy(&bytes);
    if matches!(text, Cow::Owned(_)) {
        complain("warning: a line of input is not UTF-8, so some of its characters are lost");
    }
    Ok(Input::Line(without_mark(&text).lines().next().unwrap_or("").to_owned()))
}

fn unreadable(error: impl Display) -> RuntimeError {
    RuntimeError::new(format!("cannot read the input: {error}"))
}

/// `text` without its byte-order mark.
pub fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The content of a text file, for a script's `read_file`.
pub fn read_text(path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
    let mut bytes = Vec::new();
    if File::open(path)
        .and_then(|file| file.take((most as u64).saturating_add(1)).read_to_end(&mut bytes))
        .is_err()
    {
        return Ok(None);
    }
    if bytes.len() > most {
        return Err(RuntimeError::of_kind(
            ErrorKind::Memory,
            format!("out of memory: {path} is too large to read"),
        ));
    }
    Ok(str::from_utf8(&bytes).ok().map(|text| without_mark(text).to_owned()))
}

impl Environment for Console {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.print(text).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => {
                RuntimeError::of_kind(ErrorKind::Exit(0), "no one reads the output")
            }
            _ => RuntimeError::new(format!("cannot write the output: {error}")),
        })
    }

    fn wants_lines(&self) -> bool {
        self.wrapper.is_some()
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        if !io::stdin().is_terminal() {
            return read_line().map_err(unreadable);
        }
        if self.keyboard.is_none() {
            self.keyboard = Some(Keyboard::open().map_err(unreadable)?);
        }
        let input = self.arrived.take().or_else(|| self.receive(Duration::ZERO));
        self.awaits_input = input.is_none();
        if input.is_some() {
            self.write("")?;
        }
        Ok(input.unwrap_or(Input::Pending))
    }

    fn read_file(&mut self, path: &str, most: usize) -> Result<Option<String>, RuntimeError> {
        read_text(path, most)
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(self.started.elapsed().as_secs_f64())
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.failed = true;
        Failure::Runtime(error).report();
        None
    }

    fn wants_transitions(&self) -> bool {
        self.trace_states
    }

    fn transition(&mut self, Transition { job, verb, from, to }: Transition<'_>) {
        complain(format_args!(
            "job {job}: {verb}: {} -> {}",
            from.unwrap_or("-"),
            to.unwrap_or("-")
        ));
    }
}

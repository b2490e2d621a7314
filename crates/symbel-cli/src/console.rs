//! What `symbel run` grants a script: the standard streams, its arguments, files and the clock.

use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use symbel::{Environment, ErrorKind, Input, RuntimeError, Transition};

use crate::failure::Failure;

/// The longest line of input. No one types this much, and a script should not read a disk image as a line.
const MAX_LINE_BYTES: u64 = 1 << 26;

/// The environment of a script that the command runs.
pub struct Console {
    args: Vec<String>,
    started: Instant,
    trace_states: bool,
    /// The lines of a terminal, from a thread that starts at the first read.
    typed: Option<Receiver<Result<Input, RuntimeError>>>,
    /// What arrived from there during a pause.
    arrived: Option<Result<Input, RuntimeError>>,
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
            typed: None,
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

    fn receive(&mut self, patience: Duration) -> Option<Result<Input, RuntimeError>> {
        let typed = self.typed.get_or_insert_with(|| {
            let (sender, receiver) = sync_channel(0);
            std::thread::spawn(move || while sender.send(read_line()).is_ok() {});
            receiver
        });
        match typed.recv_timeout(patience) {
            Ok(input) => Some(input),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Ok(Input::Ended)),
        }
    }
}

fn read_line() -> Result<Input, RuntimeError> {
    let mut bytes = Vec::new();
    let read = io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
    match read.map_err(|error| RuntimeError::new(format!("cannot read the input: {error}")))? as u64
    {
        0 => Ok(Input::Ended),
        MAX_LINE_BYTES => {
            Err(RuntimeError::new(format!("a line of input has {MAX_LINE_BYTES} bytes or more")))
        }
        _ => {
            let text =
                str::from_utf8(&bytes).map_err(|_| RuntimeError::new("the input is not UTF-8"))?;
            Ok(Input::Line(without_mark(text).lines().next().unwrap_or("").to_owned()))
        }
    }
}

fn without_mark(text: &str) -> &str {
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
        let mut out = io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush()).map_err(|error| {
            match error.kind() {
                io::ErrorKind::BrokenPipe => {
                    RuntimeError::of_kind(ErrorKind::Exit(0), "no one reads the output")
                }
                _ => RuntimeError::new(format!("cannot write the output: {error}")),
            }
        })
    }

    fn wants_lines(&self) -> bool {
        io::stdout().is_terminal()
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn poll_line(&mut self) -> Result<Input, RuntimeError> {
        if !io::stdin().is_terminal() {
            return read_line();
        }
        let input = self.arrived.take().or_else(|| self.receive(Duration::ZERO));
        self.awaits_input = input.is_none();
        input.unwrap_or(Ok(Input::Pending))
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
        crate::failure::complain(format_args!(
            "job {job}: {verb}: {} -> {}",
            from.unwrap_or("-"),
            to.unwrap_or("-")
        ));
    }
}

//! How a command fails: what it prints to standard error, and its exit status.

use std::fmt::Display;
use std::io::{self, Write};

use symbel::{ErrorKind, RuntimeError};

/// The end of a command.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command ends with a status of its own.
pub enum Failure {
    /// The program did not compile or load.
    Load(symbel::Error),
    /// The command was given something that it cannot work with.
    Usage(String),
    /// The script stopped.
    Runtime(RuntimeError),
    /// What went wrong has been printed already.
    Status(i32),
}

impl Failure {
    /// A failure to use the file at `path`.
    pub fn file(path: impl Display, problem: impl Display) -> Failure {
        Failure::Usage(format!("{path}: {problem}"))
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> i32 {
        match &self {
            Failure::Load(error) => complain(error.render(true).trim_end()),
            Failure::Usage(message) => complain(format_args!("error: {message}")),
            Failure::Runtime(error) if !matches!(error.kind(), ErrorKind::Exit(_)) => {
                complain(format_args!("error: {error}"));
            }
            Failure::Runtime(_) | Failure::Status(_) => {}
        }
        self.status()
    }

    /// The exit status.
    pub fn status(&self) -> i32 {
        match self {
            Failure::Load(_) | Failure::Usage(_) => 2,
            Failure::Runtime(error) => match error.kind() {
                // Unix keeps only the low byte, and a failure must not turn into success.
                ErrorKind::Exit(code) if code == 0 || code as u8 != 0 => code as i32,
                _ => 1,
            },
            Failure::Status(status) => *status,
        }
    }
}

/// Prints a line to standard error, without its colours unless that is a terminal.
pub fn complain(message: impl Display) {
    // There is nowhere left to report a failure of this.
    let _ = writeln!(anstream::stderr(), "{message}");
}

impl From<symbel::Error> for Failure {
    fn from(error: symbel::Error) -> Failure {
        Failure::Load(error)
    }
}

impl From<RuntimeError> for Failure {
    fn from(error: RuntimeError) -> Failure {
        Failure::Runtime(error)
    }
}

/// A failure of the standard streams. A reader that has had enough, such as `head`, is none.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::Status(0),
            _ => Failure::Usage(error.to_string()),
        }
    }
}

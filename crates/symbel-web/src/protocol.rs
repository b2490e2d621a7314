//! The requests and replies, which `web/src/runtime/protocol.ts` mirrors.

use serde::{Deserialize, Serialize};

/// What a page asks for.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Keeps the bytes as a file, for the compiler and for a script's `read_file`.
    File {
        /// Its path, separated by `/`.
        path: String,
    },
    /// Compiles some of the files. The reply's bytes are the bytecode.
    #[cfg(feature = "compiler")]
    Compile(CompileOptions),
    /// Formats source.
    #[cfg(feature = "compiler")]
    Format {
        /// The source.
        text: String,
    },
    /// Lists the words of the language, for an editor.
    #[cfg(feature = "compiler")]
    Vocabulary,
    /// Verifies the bytes as bytecode, and makes a VM in which nothing has run.
    Load(RunOptions),
    /// Calls `main`.
    Start,
    /// Ticks until the program ends or needs something.
    Tick {
        /// The most ticks before the reply.
        most: u32,
    },
    /// Queues input for `read_line`.
    Input {
        /// A line without its line end, or none to end the input.
        line: Option<String>,
    },
    /// Saves the program. The reply's bytes are the save.
    Save,
    /// Goes on from the save in the bytes, in place of `main`.
    Restore,
    /// Tells how the `saving` or `loading` of a slot went. After `loading`, the bytes are the save.
    Answer {
        /// Whether it succeeded.
        ok: bool,
    },
}

#[cfg(feature = "compiler")]
#[derive(Debug, Deserialize)]
pub struct CompileOptions {
    pub entry: String,
    pub optimise: bool,
    pub listing: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    pub args: Vec<String>,
    pub seed: i64,
    pub fuel: Option<u64>,
    pub memory: Option<u64>,
    /// Whether each line is sent as soon as it ends.
    pub lines: bool,
}

/// What the runtime answers.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Reply {
    /// There is nothing to tell.
    Done {},
    /// The request was not carried out.
    Refused {
        /// Why not.
        refused: String,
    },
    /// The outcome of compiling.
    Compiled {
        /// The errors, each at its place.
        problems: Vec<Problem>,
        /// The same as the command line prints them.
        report: String,
        /// The bytecode as text, if it was asked for and there is any.
        listing: Option<String>,
    },
    /// The outcome of formatting.
    Formatted {
        /// None if the source does not parse.
        text: Option<String>,
    },
    /// The words of the language.
    Vocabulary {
        /// Those that cannot be names.
        reserved: &'static [&'static str],
        /// Those that are special only in some places.
        soft: &'static [&'static str],
    },
    /// Where the program stands.
    Progress(Progress),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Progress {
    /// It wants more ticks.
    Running,
    /// A job waits for a line. If it is `alone`, ticks change nothing but the time.
    Reading { alone: bool },
    /// It wants the reply's bytes kept in a slot, and then an answer.
    Saving { slot: String },
    /// It wants the bytes of a slot as an answer.
    Loading { slot: String },
    /// It is over, with the status that `symbel run` would have.
    Ended { status: i64 },
}

/// An error of the compiler or of a running script.
#[derive(Debug, Default, Serialize)]
pub struct Problem {
    pub message: String,
    pub file: String,
    pub from: Place,
    pub to: Place,
}

/// A line and a column in characters, both from 1, or zeros for no place.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

/// What goes over [`Channel::Error`](crate::Channel::Error).
#[derive(Debug, Serialize)]
pub struct Failure {
    pub problem: Problem,
    pub report: String,
}

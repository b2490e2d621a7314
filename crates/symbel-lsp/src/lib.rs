//! The language server of Symbel.
//!
//! It has no parser or checker of its own. Each file is parsed once for each of its versions, and a
//! program is checked anew, as a whole, when one of its files has changed and an answer needs it.
//!
//! - `protocol` frames messages and converts URIs.
//! - `workspace` holds the files, finds the programs that they belong to and checks those.
//! - `features` answers one kind of request in each module.
//! - `server` runs the conversation.

#![forbid(unsafe_code)]

mod features;
mod protocol;
mod server;
mod workspace;

use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc;

/// How a conversation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked for a shutdown first. The process should exit with status 0.
    Orderly,
    /// It did not. The process should exit with status 1.
    Abrupt,
}

/// Serves one client until it sends `exit` or its input ends.
///
/// `libraries` are the files that any program may import, as in
/// [`Options::libraries`](symbel_compiler::Options::libraries).
///
/// # Errors
///
/// A failure to write to `output`.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write,
    libraries: &'static [(&'static str, &'static str)],
) -> io::Result<Ending> {
    // Reading runs ahead, so that the server can tell when more edits are waiting.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Ok(Some(message)) = protocol::read(&mut input)
            && sender.send(message).is_ok()
        {}
    });
    server::Server::new(output, libraries).run(&receiver)
}

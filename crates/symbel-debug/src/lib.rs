//! The Symbel debugger: a server of the Debug Adapter Protocol that runs inside the VM.
//!
//! Threads of its own accept a client and read its messages. All else happens on the game's thread, in
//! the VM's [watcher](symbel_vm::debug::Watcher), so a stop freezes the game and needs no lock on it.
//! Hosts use it through the `debugger` feature of the `symbel` crate.
//!
//! | module | job |
//! |---|---|
//! | `transport` | messages on streams and sockets, and who may connect |
//! | `session` | one client's breakpoints, steps and requests, forwards and backwards |
//! | `view` | the threads, frames and values of a stopped VM |
//! | `evaluate` | expressions and assignments, on that view |

#![forbid(unsafe_code)]

mod debugger;
mod evaluate;
mod session;
mod transport;
mod view;

pub use debugger::Debugger;
pub use serde_json::{Value as Json, json};
pub use transport::{Handshake, Outbox, connect, read_message, write_message};

/// The result of a request, or the message that tells the user why there is none.
type Answer<T = Json> = Result<T, String>;

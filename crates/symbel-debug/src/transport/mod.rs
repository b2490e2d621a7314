//! Messages on streams and sockets, and who may connect.

mod client;
mod handshake;
mod listener;
mod token;
mod wire;

pub use client::Outbox;
pub(crate) use client::{Client, Request};
pub use handshake::Handshake;
pub(crate) use listener::Listener;
pub use listener::connect;
pub use wire::{read_message, write_message};

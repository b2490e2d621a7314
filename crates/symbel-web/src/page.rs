//! All that the runtime can reach outside itself.

use serde::Serialize;

/// What a message to the page holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Channel {
    /// What the script prints, in UTF-8.
    Output,
    /// A run-time error, in JSON.
    Error,
    /// The bytes that go with the coming reply.
    Bytes,
    /// The reply, in JSON. It is the last message of a request.
    Reply,
    /// The message of a panic, after which the instance traps.
    Panic,
}

/// The functions of the page.
#[derive(Clone, Copy)]
pub struct Page {
    /// Takes a message, and copies what it wants to keep.
    pub send: fn(Channel, &[u8]),
    /// Seconds since some fixed moment.
    pub clock: fn() -> f64,
}

impl Page {
    pub(crate) fn send_json(self, channel: Channel, message: &impl Serialize) {
        (self.send)(channel, &serde_json::to_vec(message).expect("every key is a string"));
    }
}

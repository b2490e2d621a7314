//! A client as the game's thread sees it: a queue of requests, and a place to write to.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::{Value, json};

use super::wire::{read_message, write_message};
use crate::Answer;
use crate::debugger::lock;

#[derive(Clone, Deserialize)]
pub struct Request {
    pub seq: u32,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

impl Request {
    /// Reads one of at most `most` bytes, unless the stream has ended.
    pub fn read(reader: &mut dyn BufRead, most: usize) -> io::Result<Option<Request>> {
        let Some(message) = read_message(reader, most)? else { return Ok(None) };
        let request = Some(message).filter(|message| message["type"] == "request");
        let request = request.and_then(|request| serde_json::from_value(request).ok());
        request.map(Some).ok_or_else(|| io::Error::other("a message is no request"))
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Answer<T> {
        T::deserialize(&self.arguments)
            .map_err(|error| format!("the arguments of `{}` do not fit: {error}", self.command))
    }
}

/// Sends messages to a client, from any thread. Once one cannot be sent, the connection is closed.
#[derive(Clone)]
pub struct Outbox(Arc<Mutex<Writer>>);

struct Writer {
    stream: Box<dyn Write + Send>,
    /// Ends the connection, and with it the thread that reads from it.
    close: Option<Box<dyn FnOnce() + Send>>,
    sent: u64,
}

impl Outbox {
    pub(super) fn new(stream: Box<dyn Write + Send>, close: Box<dyn FnOnce() + Send>) -> Outbox {
        Outbox(Arc::new(Mutex::new(Writer { stream, close: Some(close), sent: 0 })))
    }

    /// Numbers a message, and sends it.
    pub(super) fn send(&self, mut message: Value) {
        let mut writer = lock(&self.0);
        writer.sent += 1;
        message["seq"] = writer.sent.into();
        if writer.close.is_some() && write_message(&mut writer.stream, &message).is_err() {
            drop(writer);
            self.close();
        }
    }

    pub(crate) fn close(&self) {
        lock(&self.0).close.take().into_iter().for_each(|close| close());
    }

    pub(crate) fn respond(&self, request: &Request, answer: Answer) {
        let Request { seq, command, .. } = request;
        let mut response = json!({ "type": "response", "request_seq": seq, "command": command });
        response["success"] = answer.is_ok().into();
        match answer {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(message) => {
                // A format has no escape for a brace, so the text goes in as a variable.
                let show = matches!(&command[..], "launch" | "attach");
                let variables = json!({ "_text": message });
                response["body"] = json!({
                    "error": { "id": 1, "format": "{_text}", "variables": variables, "showUser": show },
                });
                response["message"] = message.into();
            }
        }
        self.send(response);
    }

    /// Sends an event.
    pub fn event(&self, event: &str, body: Value) {
        self.send(json!({ "type": "event", "event": event, "body": body }));
    }

    /// Sends text to the client's console. The categories are `stdout`, `stderr`, `console` and `important`.
    pub fn output(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }
}

pub struct Client {
    pub outbox: Outbox,
    /// It is disconnected once the client has gone.
    pub requests: Receiver<Request>,
    /// Its `launch` or `attach`, until that is answered.
    pub opening: Option<Request>,
    /// The numbers that it gives the first line and the first column.
    pub origin: [u32; 2],
    /// Whether the game waits for it to set its breakpoints.
    pub is_awaited: bool,
    /// Whether it stays connected after the end, until it disconnects.
    pub lingers: bool,
}

impl Client {
    /// Tells it that there is nothing more to debug.
    pub fn end(self) {
        if let Some(request) = &self.opening {
            self.outbox.respond(request, Err("the game has ended".to_owned()));
        }
        self.outbox.event("terminated", json!({}));
        if !self.lingers {
            self.outbox.close();
        }
    }
}

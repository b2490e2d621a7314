//! The base protocol: JSON-RPC messages behind a `Content-Length` header.
//!
//! The reader of `lsp-server` trusts that length and cannot say whose request was malformed, so frames
//! are read here. A bad one is answered, and the next is read as usual.

pub mod uri;

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde::Serialize;
use serde_json::Value;

/// The size of the largest message, in bytes.
const MAX_MESSAGE: u64 = 256 << 20;

/// How much of a line of the header is held at once.
const MAX_HEADER_LINE: u64 = 4096;

/// The answer to a request that fails.
#[derive(Debug, Serialize)]
pub struct Refusal {
    code: i32,
    message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl ToString) -> Refusal {
        Refusal { code: code as i32, message: message.to_string() }
    }

    /// For a valid request that cannot be met. The editor shows the message.
    pub fn because(message: impl ToString) -> Refusal {
        Refusal::new(ErrorCode::RequestFailed, message)
    }
}

/// What is no message, with the id that it seems to have, or null.
pub struct Malformed(pub Value, pub Refusal);

pub type Incoming = Result<Message, Malformed>;

/// The next message, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let refuse =
        |why: &str| Ok(Some(Err(Malformed(Value::Null, Refusal::new(ErrorCode::ParseError, why)))));
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_HEADER_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // What stands before the field is the rest of a message whose length was wrong.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
        match line.trim().is_empty() {
            true if has_header => break,
            true => {}
            false => has_header = true,
        }
    }
    let Some(length) = length else { return refuse("the header has no valid `Content-Length`") };
    if length > MAX_MESSAGE {
        return refuse("a message may have at most 256 MiB");
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    match serde_json::from_slice(&body) {
        Ok(value) => Ok(Some(classify(value))),
        Err(error) => refuse(&format!("the message is not JSON: {error}")),
    }
}

fn classify(value: Value) -> Incoming {
    let has = |key| value.get(key).is_some();
    let id = value.get("id").filter(|id| id.is_string() || id.is_number()).cloned();
    let message = if !value.is_object() {
        Err(serde::de::Error::custom("it is not an object"))
    } else if !has("method") && (has("result") || has("error")) {
        serde_json::from_value(value).map(Message::Response)
    } else if has("id") {
        serde_json::from_value(value).map(Message::Request)
    } else {
        serde_json::from_value(value).map(Message::Notification)
    };
    message.map_err(|error| {
        let why = format!("this is no JSON-RPC message: {error}");
        Malformed(id.unwrap_or_default(), Refusal::new(ErrorCode::InvalidRequest, why))
    })
}

/// Answers the request `id`, with a result that is JSON text already.
pub fn respond(
    output: &mut impl Write,
    id: &impl Serialize,
    answer: Result<String, Refusal>,
) -> io::Result<()> {
    let (key, value) = match answer {
        Ok(result) => ("result", result),
        Err(refusal) => ("error", serde_json::to_string(&refusal)?),
    };
    let id = serde_json::to_string(id)?;
    let body = format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{value}}}"#);
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

//! The protocol's framing: a `Content-Length` header, an empty line, and that many bytes of JSON.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

/// The largest request. One with ten thousand breakpoints is far smaller.
pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// The most bytes before a message's content.
const MAX_HEADER_BYTES: u64 = 1024;

fn malformed(problem: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.into())
}

/// Reads a message of at most `most` bytes. Gives `None` if the stream ends before it starts.
pub fn read_message(reader: &mut dyn BufRead, most: usize) -> io::Result<Option<Value>> {
    let (mut header, mut length, mut line) = (reader.take(MAX_HEADER_BYTES), None, String::new());
    loop {
        line.clear();
        if header.read_line(&mut line)? == 0 && header.limit() == MAX_HEADER_BYTES {
            return Ok(None);
        }
        let field = line.strip_suffix("\r\n").ok_or_else(|| malformed("a header has no end"))?;
        match field.split_once(": ") {
            None if field.is_empty() => break,
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.parse::<u64>().ok();
            }
            Some((name, _)) if name.eq_ignore_ascii_case("Content-Type") => {}
            _ => return Err(malformed("this is no header of the Debug Adapter Protocol")),
        }
    }
    let length = length.ok_or_else(|| malformed("a message has no `Content-Length`"))?;
    if length > most as u64 {
        return Err(malformed(format!("a message has {length} bytes, and the limit is {most}")));
    }
    let mut content = Vec::new();
    if reader.take(length).read_to_end(&mut content)? as u64 != length {
        return Err(malformed("a message is cut short"));
    }
    serde_json::from_slice(&content)
        .map_err(|error| malformed(format!("a message is no JSON: {error}")))
}

/// Writes a message, and flushes it.
pub fn write_message(writer: &mut dyn Write, message: &Value) -> io::Result<()> {
    let content = message.to_string();
    writer.write_all(format!("Content-Length: {}\r\n\r\n{content}", content.len()).as_bytes())?;
    writer.flush()
}

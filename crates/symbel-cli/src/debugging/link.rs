//! The client's end of the protocol.

use std::collections::VecDeque;
use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::sync::{Arc, Mutex, PoisonError};

use symbel::debug::{Json, json, read_message, write_message};

/// The body of a response, or the message of one that failed.
pub type Reply<T = Json> = Result<T, String>;

pub struct Link {
    reader: BufReader<PipeReader>,
    requests: Requests,
    /// Those that came while a response was awaited.
    events: VecDeque<Json>,
}

/// Sends requests, from any thread.
#[derive(Clone)]
pub struct Requests(Arc<Mutex<(PipeWriter, u64)>>);

impl Requests {
    /// Gives the request's number.
    pub fn send(&self, command: &str, arguments: Json) -> io::Result<u64> {
        let (writer, seq) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *seq += 1;
        let request =
            json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments });
        write_message(writer, &request).map(|()| *seq)
    }
}

impl Link {
    pub fn new(reader: PipeReader, writer: PipeWriter) -> Link {
        let requests = Requests(Arc::new(Mutex::new((writer, 0))));
        Link { reader: BufReader::new(reader), requests, events: VecDeque::new() }
    }

    pub fn requests(&self) -> Requests {
        self.requests.clone()
    }

    /// Sends a request, and waits for its response.
    pub fn ask(&mut self, command: &str, arguments: Json) -> Reply {
        let seq = self.requests.send(command, arguments).map_err(|error| error.to_string())?;
        loop {
            let mut message = self.receive()?;
            if message["type"] == "event" {
                self.events.push_back(message);
            } else if message["request_seq"] == seq {
                let problem = message["message"].as_str().map(str::to_owned);
                return problem.map_or_else(|| Ok(message["body"].take()), Err);
            }
        }
    }

    /// Waits for the next event other than output.
    pub fn event(&mut self) -> Reply {
        self.events.pop_front().map_or_else(|| self.receive(), Ok)
    }

    /// The next message, after printing the output that comes before it.
    fn receive(&mut self) -> Reply {
        loop {
            let message =
                read_message(&mut self.reader, usize::MAX).map_err(|error| error.to_string())?;
            let message = message.ok_or("the game has gone")?;
            let Some(text) =
                message["body"]["output"].as_str().filter(|_| message["event"] == "output")
            else {
                return Ok(message);
            };
            let mut stream: Box<dyn Write> = match message["body"]["category"] == "stderr" {
                true => Box::new(io::stderr()),
                false => Box::new(io::stdout()),
            };
            stream
                .write_all(text.as_bytes())
                .and_then(|()| stream.flush())
                .map_err(|error| error.to_string())?;
        }
    }
}

//! The start of a connection, up to its `launch` or `attach`, which needs no VM.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::mpsc::{SendError, sync_channel};

use serde_json::{Value, json};

use super::client::{Client, Outbox, Request};
use super::listener::connect;
use super::wire::{MAX_REQUEST_BYTES, read_message, write_message};

/// How many requests may wait for the game, after which the client's are no longer read.
const QUEUED_REQUESTS: usize = 64;
/// How many requests may come before `launch` or `attach`.
const EARLY_REQUESTS: usize = 8;

/// A client that has asked to launch or to attach, and has no answer yet.
pub struct Handshake {
    reader: Box<dyn BufRead + Send>,
    outbox: Outbox,
    /// The arguments of its `initialize`.
    introduction: Value,
    opening: Request,
    is_remote: bool,
}

impl Handshake {
    /// Answers a client on a pair of streams until it asks to launch or attach. Gives `None` if it
    /// leaves before that.
    pub fn on_streams(
        reader: impl io::Read + Send + 'static,
        writer: impl Write + Send + 'static,
    ) -> io::Result<Option<Handshake>> {
        let outbox = Outbox::new(Box::new(writer), Box::new(|| ()));
        Handshake::begin(Box::new(BufReader::new(reader)), outbox, MAX_REQUEST_BYTES, false)
    }

    pub(super) fn begin(
        mut reader: Box<dyn BufRead + Send>,
        outbox: Outbox,
        most: usize,
        is_remote: bool,
    ) -> io::Result<Option<Handshake>> {
        let mut introduction = Value::Null;
        for _ in 0..EARLY_REQUESTS {
            let Some(request) = Request::read(&mut reader, most)? else { return Ok(None) };
            let answer = match &request.command[..] {
                "launch" | "attach" => {
                    return Ok(Some(Handshake {
                        reader,
                        outbox,
                        introduction,
                        opening: request,
                        is_remote,
                    }));
                }
                "disconnect" => {
                    outbox.respond(&request, Ok(Value::Null));
                    return Ok(None);
                }
                "initialize" if request.arguments["pathFormat"] == "uri" => {
                    Err("this adapter takes paths, and no URIs".to_owned())
                }
                "initialize" => {
                    introduction = request.arguments.clone();
                    Ok(crate::session::capabilities())
                }
                other => Err(format!("`{other}` must come after `launch` or `attach`")),
            };
            outbox.respond(&request, answer);
        }
        Err(io::Error::other("the client neither launches nor attaches"))
    }

    /// Whether it asks to launch a program, and not to attach to one.
    pub fn is_launch(&self) -> bool {
        self.opening.command == "launch"
    }

    /// The arguments of that request.
    pub fn arguments(&self) -> &Value {
        &self.opening.arguments
    }

    /// Where to send it the program's output.
    pub fn outbox(&self) -> Outbox {
        self.outbox.clone()
    }

    /// Answers with an error, and ends the connection.
    pub fn refuse(mut self, why: &str) {
        self.outbox.respond(&self.opening, Err(why.to_owned()));
        // An editor reports a crash if its adapter goes before it has said so.
        while !self.is_remote
            && let Ok(Some(request)) = Request::read(&mut self.reader, MAX_REQUEST_BYTES)
        {
            let is_last = request.command == "disconnect";
            self.outbox
                .respond(&request, if is_last { Ok(Value::Null) } else { Err(why.to_owned()) });
            if is_last {
                break;
            }
        }
        self.outbox.close();
    }

    /// Reads its requests on a thread from now on. Once it has gone, `leave` runs before it is told so,
    /// and `on_close` after.
    pub(crate) fn into_client(
        self,
        leave: impl FnOnce() + Send + 'static,
        on_close: impl FnOnce() + Send + 'static,
    ) -> Client {
        let Handshake { mut reader, outbox, introduction, opening, is_remote } = self;
        let ((queue, requests), replies) = (sync_channel(QUEUED_REQUESTS), outbox.clone());
        std::thread::spawn(move || {
            let last = loop {
                match Request::read(&mut reader, MAX_REQUEST_BYTES) {
                    Ok(Some(request)) if request.command != "disconnect" => {
                        if let Err(SendError(request)) = queue.send(request) {
                            replies.respond(&request, Err("the game has ended".to_owned()));
                        }
                    }
                    last => break last,
                }
            };
            drop(queue);
            leave();
            match last {
                Ok(Some(request)) => replies.respond(&request, Ok(Value::Null)),
                Ok(None) => {}
                Err(error) => {
                    replies.output("important", &format!("closing the connection: {error}\n"))
                }
            }
            replies.close();
            on_close();
        });
        let origin =
            ["linesStartAt1", "columnsStartAt1"].map(|key| (introduction[key] != false).into());
        Client {
            outbox,
            requests,
            opening: Some(opening),
            origin,
            is_awaited: false,
            lingers: !is_remote,
        }
    }

    /// Attaches to the game that the arguments `address` and `token` name, and passes messages both ways
    /// until the client has gone.
    pub fn relay(mut self) {
        let (mut replies, mut game) = match self.reach_game() {
            Ok(streams) => streams,
            Err(error) => return self.refuse(&error.to_string()),
        };
        let outbox = self.outbox.clone();
        let downstream = std::thread::spawn(move || {
            let mut has_ended = false;
            while let Ok(Some(message @ Value::Object(_))) = read_message(&mut replies, usize::MAX)
            {
                has_ended |= message["event"] == "terminated";
                // The client has had its own answer to this one.
                if message["command"] != "initialize" {
                    outbox.send(message);
                }
            }
            if !has_ended {
                outbox.event("terminated", json!({}));
            }
        });
        let mut farewell = None;
        while let Ok(Some(request)) = Request::read(&mut self.reader, MAX_REQUEST_BYTES) {
            if request.command == "disconnect" {
                farewell = Some(request);
                break;
            }
            if downstream.is_finished() || forward(&mut game, &request).is_err() {
                self.outbox.respond(&request, Err("the game has ended".to_owned()));
            }
        }
        // The game closes its side in turn, once it is ready for another client.
        if game.shutdown(std::net::Shutdown::Write).is_ok() {
            let _ = downstream.join();
        }
        farewell.into_iter().for_each(|request| self.outbox.respond(&request, Ok(Value::Null)));
    }

    fn reach_game(&self) -> io::Result<(impl BufRead + Send + use<>, std::net::TcpStream)> {
        let mut arguments = self.opening.arguments.clone();
        let address = match &arguments["address"] {
            Value::String(address) => address.clone(),
            Value::Number(port) => port.to_string(),
            _ => return Err(io::Error::other("`attach` needs an `address`, such as \"4711\"")),
        };
        let (mut game, token) = connect(&address, arguments["token"].as_str())?;
        arguments["token"] = token.into();
        let (command, introduction) = ("initialize".to_owned(), self.introduction.clone());
        forward(&mut game, &Request { seq: 1, command, arguments: introduction })?;
        forward(&mut game, &Request { arguments, ..self.opening.clone() })?;
        Ok((BufReader::new(game.try_clone()?), game))
    }
}

fn forward(game: &mut dyn Write, Request { seq, command, arguments }: &Request) -> io::Result<()> {
    let request =
        json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments });
    write_message(game, &request)
}

//! A program, and a debugger's requests about it, over channels.
//!
//! The client sends a request once the last is answered and the game has halted, or between two ticks.
//! So an input takes the same course every time.

#![no_main]

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use symbel::debug::{Debugger, Handshake};
use symbel_fuzz::conversation::{self, Messages, Templates};
use symbel_fuzz::ending::confined;
use symbel_fuzz::random::Random;
use symbel_fuzz::{project, seeds};

symbel_fuzz::target!(seeds, |it, random| TEMPLATES.mutate(it, random), run);

const TEMPLATES: Templates = Templates(include_str!("dap.txt"));
const MOTIONS: [&str; 6] = ["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue"];
const TICKS: usize = 12;

fn seeds(random: &mut Random) -> Vec<Vec<u8>> {
    let loads = |program: &&Vec<u8>| {
        let (entry, loader) = project::loader("", program);
        loader.require_main(true).optimise(false).bytecode(&entry).is_ok()
    };
    let programs = seeds::SCRIPTS.iter().chain(&*seeds::ASSEMBLY).filter(loads);
    programs.filter_map(|program| TEMPLATES.seed(program, random)).collect()
}

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    let ((program, messages), (_folder, root)) = (project::split(input)?, conversation::folder());
    let (entry, loader) = project::loader(&root, program);
    // A VM that is not built for the debugger changes its program as the client attaches.
    let loader = loader.engine(symbel::Engine::Interpreter).optimise(false);
    let program = loader.debug_info(!random.one_in(8)).load(&entry).ok()?;
    // The debugger looks for these on the disk, and assembly may give them any path.
    let is_ours = |path: &str| {
        let name = path.strip_prefix(&root).or(path.strip_prefix("<library>/"));
        name.is_some_and(|name| name == project::confined(name))
    };
    program.bytecode().files.iter().all(|file| is_ours(&file.path)).then_some(())?;

    let Messages { framed, raw } = Messages::read(messages, "path", &|key, text| {
        if key == "path" {
            *text = format!("{root}{}", project::confined(text));
        }
    });
    let (requests, parts) = mpsc::channel();
    let (waiting, requests) = (framed.into(), Some(requests));
    let state = State { waiting, raw, requests, ..State::default() };
    let client = Client(Arc::new(Mutex::new(state)));
    client.0.lock().unwrap().send();
    let stream = Stream { parts, part: VecDeque::new(), receipt: None };
    let handshake = Handshake::on_streams(stream, client.clone()).ok()??;
    let (closed, closing) = mpsc::channel();
    let debugger = Debugger::serve(handshake, move || _ = closed.send(()));
    debugger.wait_for_client();

    let mut vm = confined(&program, symbel_fuzz::stress(random));
    vm.set_debugger(Some(debugger));
    _ = vm.start(&mut ());
    for _ in 0..TICKS {
        let receipt = client.0.lock().unwrap().send();
        receipt.iter().flatten().for_each(drop);
        _ = vm.tick(&mut (), 0.25);
    }
    client.0.lock().unwrap().requests = None;
    vm.set_debugger(None)?.finish(0);
    closing.recv().ok()
}

#[derive(Clone)]
struct Client(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    waiting: VecDeque<Value>,
    raw: Vec<u8>,
    /// Gone, once all is sent.
    requests: Option<Sender<Part>>,
    /// The command that has no answer yet.
    asked: Option<Value>,
    is_configured: bool,
    is_halted: bool,
    received: u64,
}

impl State {
    /// Sends the next request, and gives a channel that closes once the server has read it.
    fn send(&mut self) -> Option<Receiver<()>> {
        let requests = self.requests.clone().filter(|_| self.asked.is_none())?;
        let bytes = match self.waiting.pop_front() {
            Some(mut request) => {
                if let Some(fields) = request.as_object_mut() {
                    fields.entry("seq").or_insert(self.received.into());
                    fields.entry("type").or_insert("request".into());
                }
                self.asked = Some(request["command"].clone());
                conversation::frame(&request)
            }
            None => {
                self.requests = None;
                std::mem::take(&mut self.raw)
            }
        };
        let (receipt, received) = mpsc::channel();
        requests.send((bytes, receipt)).ok().map(|()| received)
    }

    fn receive(&mut self, message: Value) {
        self.received += 1;
        assert_eq!(message["seq"], self.received);
        if message["event"] == "stopped" {
            assert!(!self.is_halted || self.requests.is_none(), "a halt within a halt");
            self.is_halted = true;
            // As editors do. It gives out the numbers that other requests use.
            let thread = &message["body"]["threadId"];
            self.waiting.push_front(json!({ "command": "scopes", "arguments": { "frameId": 1 } }));
            self.waiting.push_front(
                json!({ "command": "stackTrace", "arguments": { "threadId": thread } }),
            );
        } else if message["type"] == "response" && self.requests.is_some() {
            let (command, succeeds) = (&message["command"], message["success"] == true);
            assert_eq!(self.asked.take().as_ref(), Some(command), "an answer to no request");
            self.is_configured |= succeeds && command == "configurationDone";
            self.is_halted &= !(succeeds && MOTIONS.iter().any(|motion| command == motion));
        }
        if self.is_halted || !self.is_configured {
            self.send();
        }
    }
}

/// The server writes each message in one call.
impl Write for Client {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        conversation::unframe(bytes).into_iter().for_each(|it| self.0.lock().unwrap().receive(it));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Some bytes, and what is dropped when the server asks for those after them.
type Part = (Vec<u8>, Sender<()>);

struct Stream {
    parts: Receiver<Part>,
    part: VecDeque<u8>,
    receipt: Option<Sender<()>>,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.is_empty() {
            self.receipt.take();
            if let Ok((bytes, receipt)) = self.parts.recv() {
                (self.part, self.receipt) = (bytes.into(), Some(receipt));
            }
        }
        self.part.read(buffer)
    }
}

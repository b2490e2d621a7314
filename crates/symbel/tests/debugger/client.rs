//! A client of the protocol, and a game on another thread to try it on.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use symbel::debug::{Json, json, read_message, write_message};
use symbel::{Loader, Vm};

pub struct Client {
    reader: BufReader<TcpStream>,
    pub stream: TcpStream,
    seq: u64,
    events: VecDeque<Json>,
    /// What has been sent to its console.
    pub console: String,
    /// The thread of the latest halt.
    pub thread: Json,
}

impl Client {
    pub fn connect(address: &str) -> Client {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let reader = BufReader::new(stream.try_clone().unwrap());
        Client {
            reader,
            stream,
            seq: 0,
            events: VecDeque::new(),
            console: String::new(),
            thread: 1.into(),
        }
    }

    /// The next message, or `None` once the connection is closed.
    pub fn receive(&mut self) -> Option<Json> {
        let message = match read_message(&mut self.reader, usize::MAX) {
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionReset => None,
            other => other.unwrap(),
        }?;
        // Whoever checks the messages against the protocol's schema asks for a copy.
        if let Some(path) = std::env::var_os("SYMBEL_TEST_MESSAGES") {
            let mut log = std::fs::File::options().create(true).append(true).open(path).unwrap();
            log.write_all(format!("{message}\n").as_bytes()).unwrap();
        }
        self.console.extend(message["body"]["output"].as_str());
        Some(message)
    }

    pub fn try_ask(&mut self, command: &str, arguments: Json) -> Result<Json, String> {
        self.seq += 1;
        let request = json!({ "seq": self.seq, "type": "request", "command": command, "arguments": arguments });
        write_message(&mut self.stream, &request).unwrap();
        loop {
            let mut message = self.receive().unwrap_or_else(|| panic!("no answer to {command}"));
            match message["success"].as_bool() {
                None => self.events.push_back(message),
                Some(true) => return Ok(message["body"].take()),
                Some(false) => return Err(message["message"].as_str().unwrap().to_owned()),
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Json) -> Json {
        self.try_ask(command, arguments).unwrap()
    }

    /// The body of the next event of this name.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Json {
        self.next_of(&[name])
    }

    /// The body of the next event with one of these names. No halt may come before it.
    #[track_caller]
    pub fn next_of(&mut self, names: &[&str]) -> Json {
        loop {
            let mut event = self
                .events
                .pop_front()
                .or_else(|| self.receive())
                .expect("the connection is closed");
            if names.iter().any(|name| event["event"] == *name) {
                return event["body"].take();
            }
            assert!(event["event"] != "stopped", "expected {names:?}, but got {event}");
        }
    }

    /// Sets the breakpoints of `main.sy`, and gives the answer for each.
    pub fn set(&mut self, breakpoints: Json) -> Json {
        let arguments = json!({ "source": { "path": "main.sy" }, "breakpoints": breakpoints });
        self.ask("setBreakpoints", arguments)["breakpoints"].take()
    }

    /// Waits for a halt, and gives its reason and its place: `step main:3`.
    #[track_caller]
    pub fn halt(&mut self) -> String {
        let mut halt = self.event("stopped");
        self.thread = halt["threadId"].take();
        let top = self.stack(self.thread.clone()).into_iter().next().unwrap_or_default();
        format!("{} {top}", halt["reason"].as_str().unwrap())
    }

    /// Moves the thread of the latest halt on, up to the next [`halt`](Self::halt).
    #[track_caller]
    pub fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": self.thread }));
        self.halt()
    }

    pub fn stack(&mut self, thread: Json) -> Vec<String> {
        let frames = self.frames(thread);
        frames
            .iter()
            .map(|frame| format!("{}:{}", frame["name"].as_str().unwrap(), frame["line"]))
            .collect()
    }

    pub fn frames(&mut self, thread: Json) -> Vec<Json> {
        self.ask("stackTrace", json!({ "threadId": thread }))["stackFrames"]
            .as_array()
            .unwrap()
            .clone()
    }

    fn top(&mut self) -> Json {
        self.frames(self.thread.clone()).first().map_or(Json::Null, |top| top["id"].clone())
    }

    /// The value of an expression in the innermost frame, or its error.
    pub fn print(&mut self, expression: &str) -> String {
        let arguments =
            json!({ "expression": expression, "frameId": self.top(), "context": "repl" });
        self.try_ask("evaluate", arguments).map_or_else(
            |error| format!("error: {error}"),
            |it| it["result"].as_str().unwrap().into(),
        )
    }

    /// The reference of a scope of the innermost frame.
    pub fn scope(&mut self, name: &str) -> Json {
        let arguments = json!({ "frameId": self.top() });
        let scopes = self.ask("scopes", arguments);
        scopes["scopes"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["variablesReference"].clone()
    }

    /// The reference of the variable `name` within `reference`.
    pub fn child(&mut self, reference: &Json, name: &str) -> Json {
        let all = self.ask("variables", json!({ "variablesReference": reference }));
        all["variables"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["variablesReference"].clone()
    }

    /// Variables as `a = 1; b = 2`.
    pub fn variables(&mut self, arguments: Json) -> String {
        let answer = self.ask("variables", arguments);
        let show = |it: &Json| {
            format!("{} = {}", it["name"].as_str().unwrap(), it["value"].as_str().unwrap())
        };
        answer["variables"].as_array().unwrap().iter().map(show).collect::<Vec<_>>().join("; ")
    }

    pub fn show(&mut self, scope: &str) -> String {
        let reference = self.scope(scope);
        self.variables(json!({ "variablesReference": reference }))
    }
}

/// A host on a thread of its own, whose VM listens on loopback.
pub struct Game<T = ()> {
    pub address: String,
    pub token: String,
    output: Arc<Mutex<String>>,
    thread: JoinHandle<T>,
}

impl<T: Send + 'static> Game<T> {
    /// Runs `play`, at once or when a client `is_awaited`.
    pub fn host<S: 'static>(
        loader: impl FnOnce() -> Loader<S> + Send + 'static,
        path: &str,
        is_awaited: bool,
        play: impl FnOnce(&mut Vm<S>) -> T + Send + 'static,
    ) -> Game<T> {
        let (path, output) = (path.to_owned(), Arc::new(Mutex::new(String::new())));
        let ((sender, listening), written) = (mpsc::channel(), Arc::clone(&output));
        let thread = std::thread::spawn(move || {
            let mut vm = Vm::new(&loader().load(&path).unwrap());
            vm.on_output(move |text| *written.lock().unwrap() += text);
            let debugger = vm.debug("0").unwrap();
            sender
                .send((
                    debugger.address().unwrap().to_string(),
                    debugger.token().unwrap().to_owned(),
                ))
                .unwrap();
            if is_awaited {
                debugger.wait_for_client();
            }
            play(&mut vm)
        });
        let (address, token) = listening.recv().unwrap();
        Game { address, token, output, thread }
    }

    /// A client that has attached, and has not said `configurationDone`.
    pub fn attach(&self) -> Client {
        let mut client = Client::connect(&self.address);
        client.ask("initialize", json!({ "adapterID": "symbel" }));
        client.ask("attach", json!({ "token": self.token }));
        client.event("initialized");
        client
    }

    /// A client that has set these breakpoints, and let the game run.
    pub fn debug(&self, breakpoints: Json) -> Client {
        let mut client = self.attach();
        client.set(breakpoints);
        client.ask("configurationDone", json!({}));
        client
    }

    pub fn output(&self) -> String {
        self.output.lock().unwrap().clone()
    }

    /// Waits for its end, and gives its output and its result.
    pub fn end(self) -> (String, T) {
        let result = self.thread.join().unwrap();
        (self.output.lock().unwrap().clone(), result)
    }
}

impl Game {
    /// Runs a file for a hundred ticks, once a client is there. The collector is under stress.
    pub fn file(path: &'static str, text: &'static str) -> Game {
        let loader = move || Loader::<()>::new().sources([(path, text)]).debug_info(true);
        Game::host(loader, path, true, |vm| {
            vm.set_stress(symbel::Stress::Full);
            if vm.start(&mut ()).is_ok() {
                (0..100).for_each(|_| assert_eq!(vm.tick(&mut (), 1.0), []));
            }
        })
    }

    pub fn script(text: &'static str) -> Game {
        Game::file("main.sy", text)
    }
}

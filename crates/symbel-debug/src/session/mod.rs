//! One client's session. The VM calls it at each stop, and it decides whether to halt there.
//!
//! While the game runs, requests are served every [`POLL_STATEMENTS`] and at each call from the host.
//! At a halt they are served until one of them moves on. A replay goes through the same code.

mod breakpoints;
mod disassembly;
mod inspection;
mod positions;
mod requests;
mod stepping;
mod travel;

use std::sync::Arc;
use std::sync::mpsc::TryRecvError;
use std::time::{Duration, Instant};

pub use requests::capabilities;
use serde_json::{Value as Json, json};
use symbel_vm::RuntimeError;
use symbel_vm::debug::{Stop, Why};

use crate::transport::Client;
use crate::view::{ReadSource, Target, View};
use breakpoints::Breakpoints;
use inspection::Visit;
use stepping::Step;
use travel::{Edit, Goal};

/// How many statements run between two looks for requests: under a millisecond's worth.
pub const POLL_STATEMENTS: u64 = 1 << 16;
/// How long a pause waits for a statement, after which it halts between two calls from the host.
const IDLE_PATIENCE: Duration = Duration::from_millis(100);

/// Says that the client has gone.
pub struct Gone;

pub struct Session {
    client: Client,
    /// `None` until the first stop in a program.
    target: Option<Arc<Target>>,
    breakpoints: Breakpoints,
    /// Whether the VM has other statements armed than the breakpoints and the step need.
    is_stale: bool,
    step: Option<Step>,
    /// When the client asked for a pause.
    pause: Option<Instant>,
    /// The changes that the user has made since the recording started, in order.
    edits: Vec<Edit>,
    next_poll: u64,
    /// Whether the client has asked only to run the program.
    never_halts: bool,
}

/// Why the game halts.
#[derive(Clone)]
struct Halt {
    /// In the protocol's words.
    reason: &'static str,
    description: Option<String>,
    breakpoints: Vec<u32>,
    error: Option<RuntimeError>,
}

impl Halt {
    fn because(reason: &'static str) -> Halt {
        Halt { reason, description: None, breakpoints: Vec::new(), error: None }
    }

    fn described(reason: &'static str, description: impl Into<String>) -> Halt {
        Halt { description: Some(description.into()), ..Halt::because(reason) }
    }
}

/// How the client wants to move on.
enum Motion {
    Forwards,
    Backwards(Goal),
}

impl Session {
    pub fn new(client: Client) -> Session {
        Session {
            never_halts: client.opening.as_ref().is_some_and(|it| it.arguments["noDebug"] == true),
            client,
            target: None,
            breakpoints: Breakpoints::default(),
            is_stale: true,
            step: None,
            pause: None,
            edits: Vec::new(),
            next_poll: 0,
        }
    }

    pub fn into_client(self) -> Client {
        self.client
    }

    /// The next stop is in another program, whose time starts over.
    pub fn forget_program(&mut self) {
        (self.target, self.next_poll) = (None, 0);
        self.edits.clear();
        self.step.iter_mut().for_each(Step::forget_program);
    }

    /// Deals with a stop in the present.
    pub fn reached(
        &mut self,
        stop: &mut Stop<'_>,
        why: Why<'_>,
        read_source: &ReadSource,
    ) -> Result<(), Gone> {
        let is_new = self.target.is_none();
        let target = Arc::clone(
            self.target.get_or_insert_with(|| Arc::new(Target::new(stop.program(), read_source))),
        );
        let view = &mut View { stop, target: &target };
        if is_new {
            self.begin(view)?;
        }
        if let Some(mut halt) = self.look(view, why)? {
            while let Motion::Backwards(goal) = self.halt(view, &halt)? {
                halt = self.travel(view, goal, halt)?;
            }
        }
        let wake = self.prepare(view);
        view.stop.wake_at(wake);
        Ok(())
    }

    /// Starts on a program: the first, or one that has been reloaded.
    fn begin(&mut self, view: &mut View<'_, '_>) -> Result<(), Gone> {
        view.stop.record(true);
        self.is_stale = true;
        for breakpoint in self.breakpoints.bind_all(view.target, self.client.origin) {
            self.client
                .outbox
                .event("breakpoint", json!({ "reason": "changed", "breakpoint": breakpoint }));
        }
        let Some(opening) = self.client.opening.take() else { return Ok(()) };
        self.client.outbox.respond(&opening, Ok(Json::Null));
        self.client.outbox.event("initialized", json!({}));
        while self.client.is_awaited {
            let request = self.client.requests.recv().map_err(|_| Gone)?;
            self.serve(view, &mut Visit::default(), &request);
        }
        if opening.arguments["stopOnEntry"] == true {
            self.step = Some(Step::to_entry());
        }
        Ok(())
    }

    /// Serves the requests that wait.
    fn poll(&mut self, view: &mut View<'_, '_>) -> Result<(), Gone> {
        loop {
            match self.client.requests.try_recv() {
                Ok(request) => _ = self.serve(view, &mut Visit::default(), &request),
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err(Gone),
            }
        }
    }

    /// Serves the requests that wait, if that is due, and tells whether to halt here.
    fn look(&mut self, view: &mut View<'_, '_>, why: Why<'_>) -> Result<Option<Halt>, Gone> {
        if matches!(why, Why::Entry) || view.stop.now() >= self.next_poll {
            self.next_poll = view.stop.now() + POLL_STATEMENTS;
            self.poll(view)?;
        }
        if self.never_halts {
            return Ok(None);
        }
        let logs = (!view.stop.is_past()).then_some(&self.client.outbox);
        let hit = self.breakpoints.hit(view, why, logs);
        let stepped = self.step.as_mut().and_then(|step| {
            self.is_stale |= step.widen_if_stranded(view, why);
            matches!(why, Why::Statement(statement) if step.ends_at(view, statement))
                .then(|| Halt::because(step.reason))
        });
        let is_idle = |since: &Instant| since.elapsed() > IDLE_PATIENCE;
        let pauses = self.pause.filter(|since| !matches!(why, Why::Entry) || is_idle(since));
        Ok(hit.or(stepped).or(pauses.map(|_| Halt::because("pause"))))
    }

    /// Tells the client of a halt, and serves it until it moves on.
    fn halt(&mut self, view: &mut View<'_, '_>, halt: &Halt) -> Result<Motion, Gone> {
        (self.step, self.pause, self.is_stale) = (None, None, true);
        view.stop.flush();
        let mut body = json!({ "reason": halt.reason, "threadId": view.current_thread(), "allThreadsStopped": true });
        if let Some(description) = &halt.description {
            body["description"] = json!(description);
        }
        if let Some(error) = &halt.error {
            body["text"] = error.message().into();
        }
        if !halt.breakpoints.is_empty() {
            body["hitBreakpointIds"] = json!(halt.breakpoints);
        }
        self.client.outbox.event("stopped", body);
        let visit = &mut Visit::at(halt.clone());
        loop {
            let request = self.client.requests.recv().map_err(|_| Gone)?;
            if let Some(motion) = self.serve(view, visit, &request) {
                return Ok(motion);
            }
        }
    }

    /// Arms the VM for what comes next, and gives the time at which to look again.
    fn prepare(&mut self, view: &mut View<'_, '_>) -> u64 {
        let awaited = self.step.as_ref().and_then(Step::candidates);
        if std::mem::take(&mut self.is_stale) {
            view.stop
                .arm(self.breakpoints.statements().chain(awaited.into_iter().flatten().copied()));
        }
        let wants_each = self.pause.is_some() || self.step.is_some() && awaited.is_none();
        self.next_poll = self.next_poll.min(view.stop.now() + POLL_STATEMENTS);
        if wants_each { view.stop.now() + 1 } else { self.next_poll.max(view.stop.now() + 1) }
    }
}

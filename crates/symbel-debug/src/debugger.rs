//! The handle that ties a VM to whichever client is attached.

use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use serde_json::json;
use symbel_vm::debug::{Stop, Watcher, Why};

use crate::session::{Gone, POLL_STATEMENTS, Session};
use crate::transport::{Client, Handshake, Listener};
use crate::view::ReadSource;

/// The debugger of one VM. Dropping it closes its socket and ends its client's session.
pub struct Debugger {
    seat: Arc<Seat>,
    listener: Option<Listener>,
}

/// The place of the one client.
#[derive(Default)]
pub(crate) struct Seat {
    /// Whether a client is connected.
    is_taken: AtomicBool,
    /// A client that the game's thread has not met yet.
    arrival: Mutex<Option<Client>>,
    arrived: Condvar,
    session: Mutex<Option<Session>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Seat {
    /// Lets a client in, unless another is there. `on_close` runs when it has gone.
    pub fn offer(self: &Arc<Self>, handshake: Handshake, on_close: impl FnOnce() + Send + 'static) {
        if self.is_taken.swap(true, Ordering::AcqRel) {
            return handshake.refuse("another debugger is attached to this game");
        }
        let seat = Arc::clone(self);
        let leave = move || seat.is_taken.store(false, Ordering::Release);
        *lock(&self.arrival) = Some(handshake.into_client(leave, on_close));
        self.arrived.notify_all();
    }

    fn reached(&self, stop: &mut Stop<'_>, why: Why<'_>, read_source: &ReadSource) {
        let mut session = lock(&self.session);
        loop {
            if session.is_none() {
                *session = lock(&self.arrival).take().map(Session::new);
            }
            match session.as_mut().map(|session| session.reached(stop, why, read_source)) {
                Some(Ok(())) => return,
                Some(Err(Gone)) => {
                    *session = None;
                    stop.arm([]);
                    stop.record(false);
                }
                None => return stop.wake_at(stop.now() + POLL_STATEMENTS),
            }
        }
    }

    /// Takes the client, whether or not it has met the game.
    fn evict(&self) -> Option<Client> {
        let session = lock(&self.session).take();
        lock(&self.arrival).take().or(session.map(Session::into_client))
    }
}

impl Debugger {
    /// Listens at `address`, which is `host:port` or a port on loopback. Port 0 is any free one.
    pub fn listen(address: &str) -> io::Result<Debugger> {
        let seat = Arc::default();
        Ok(Debugger { listener: Some(Listener::open(address, &seat)?), seat })
    }

    /// Serves one client, which has launched the game. `on_close` runs, on another thread, once it has gone.
    pub fn serve(handshake: Handshake, on_close: impl FnOnce() + Send + 'static) -> Debugger {
        let seat: Arc<Seat> = Arc::default();
        seat.offer(handshake, on_close);
        Debugger { seat, listener: None }
    }

    /// Where it listens, if it does.
    pub fn address(&self) -> Option<SocketAddr> {
        self.listener.as_ref().map(|listener| listener.address)
    }

    /// What a client must present there. Those of the same user on this machine find it by themselves.
    pub fn token(&self) -> Option<&str> {
        self.listener.as_ref().map(|listener| listener.token.secret())
    }

    /// Blocks until a client has attached. The next call of the script then waits for its breakpoints.
    pub fn wait_for_client(&self) {
        let arrival = lock(&self.seat.arrival);
        let is_absent = |arrival: &mut Option<Client>| arrival.is_none() && !self.is_attached();
        let arrival = self.seat.arrived.wait_while(arrival, is_absent);
        let mut arrival = arrival.unwrap_or_else(PoisonError::into_inner);
        // The seat is taken a moment before the client is put in it.
        while arrival.is_none() && lock(&self.seat.session).is_none() && self.is_attached() {
            arrival = self.seat.arrived.wait(arrival).unwrap_or_else(PoisonError::into_inner);
        }
        arrival.iter_mut().for_each(|client| client.is_awaited = true);
    }

    /// Whether a client is attached, or waits for the VM to be [watched](Self::watcher).
    #[inline]
    pub fn is_attached(&self) -> bool {
        self.seat.is_taken.load(Ordering::Relaxed)
    }

    /// The watcher for a VM that has debug information. `read_source` gives the text of a file of it.
    pub fn watcher(
        &self,
        read_source: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Watcher {
        lock(&self.seat.session).iter_mut().for_each(Session::forget_program);
        let (seat, read_source): (_, ReadSource) = (Arc::clone(&self.seat), Arc::new(read_source));
        Box::new(move |stop, why| seat.reached(stop, why, &read_source))
    }

    /// Sends the client away, since the VM cannot be watched.
    pub fn refuse(&self, why: &str) {
        if let Some(mut client) = self.seat.evict() {
            match client.opening.take() {
                Some(request) => client.outbox.respond(&request, Err(why.to_owned())),
                None => client.outbox.output("important", &format!("{why}\n")),
            }
            client.end();
        }
    }

    /// Tells the client that the game has ended with `status`, and stops listening.
    pub fn finish(self, status: i32) {
        if let Some(client) = self.seat.evict() {
            client.outbox.event("exited", json!({ "exitCode": status }));
            client.end();
        }
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.seat.evict().into_iter().for_each(Client::end);
    }
}

//! The socket. Until a connection has presented the token, it gets little time and memory and never
//! touches the game.

use std::io::{self, BufReader, Read};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use constant_time_eq::constant_time_eq;
use socket2::{SockRef, TcpKeepalive};

use super::token::Token;
use super::{Handshake, Outbox};
use crate::debugger::Seat;

/// How long a connection may take to present the token, to take a message, or to be made.
const PATIENCE: Duration = Duration::from_secs(10);
/// How many connections may be waiting to present it.
const MOST_STRANGERS: usize = 16;
/// The largest message of such a connection.
const MAX_EARLY_BYTES: usize = 64 << 10;
/// How often the listening thread looks for a connection, or for the end.
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub struct Listener {
    pub address: SocketAddr,
    pub token: Token,
    /// The thread ends when the channel is dropped.
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Listener {
    pub fn open(address: &str, seat: &Arc<Seat>) -> io::Result<Listener> {
        let socket = resolve(address).and_then(|addresses| TcpListener::bind(&addresses[..]));
        let socket = socket.map_err(|error| about(format!("cannot listen at {address}"), error))?;
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        let token = Token::publish(address)?;
        // Each stranger's thread holds a clone, so their count is that of the clones.
        let secret: Arc<str> = token.secret().into();
        let (seat, (alive, is_dropped)) = (Arc::clone(seat), mpsc::channel());
        let accept = move || {
            while is_dropped.recv_timeout(LOOK_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                for (stream, _) in std::iter::from_fn(|| socket.accept().ok()).take(MOST_STRANGERS)
                {
                    if Arc::strong_count(&secret) <= MOST_STRANGERS {
                        let (secret, seat) = (Arc::clone(&secret), Arc::clone(&seat));
                        // Whatever goes wrong ends this connection alone.
                        let _ = std::thread::Builder::new()
                            .spawn(move || admit(stream, &secret, &seat));
                    }
                }
            }
        };
        let thread = std::thread::Builder::new().name("symbel-debug".into()).spawn(accept)?;
        Ok(Listener { address, token, thread: Some((alive, thread)) })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.thread.take() {
            drop(alive);
            // Waiting frees the port for whoever listens next.
            let _ = thread.join();
        }
    }
}

fn admit(stream: TcpStream, secret: &str, seat: &Arc<Seat>) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    tune(&stream)?;
    let (is_trusted, closer) = (Arc::new(AtomicBool::new(false)), stream.try_clone()?);
    let deadline = Instant::now() + PATIENCE;
    let reader =
        Timed { stream: stream.try_clone()?, deadline, is_trusted: Arc::clone(&is_trusted) };
    let close = move || _ = closer.shutdown(Shutdown::Both);
    let outbox = Outbox::new(Box::new(stream.try_clone()?), Box::new(close));
    let begun = Handshake::begin(Box::new(BufReader::new(reader)), outbox, MAX_EARLY_BYTES, true);
    let Some(handshake) = begun? else { return Ok(()) };
    let presented = handshake.arguments()["token"].as_str().unwrap_or_default();
    if constant_time_eq(presented.as_bytes(), secret.as_bytes()) {
        is_trusted.store(true, Ordering::Relaxed);
        stream.set_read_timeout(None)?;
        seat.offer(handshake, || ());
    } else {
        handshake
            .refuse("the `token` is missing or wrong; `symbel dap` and `symbel debug` find it");
    }
    Ok(())
}

/// Sends small messages at once, and notices a peer whose machine has vanished.
fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let keepalive = TcpKeepalive::new().with_time(PATIENCE).with_interval(PATIENCE / 5);
    SockRef::from(stream).set_tcp_keepalive(&keepalive)
}

/// A stream that ends at a deadline, unless its peer is trusted by then.
struct Timed {
    stream: TcpStream,
    deadline: Instant,
    is_trusted: Arc<AtomicBool>,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_trusted.load(Ordering::Relaxed) {
            // A time of zero is an error.
            let left = self.deadline.saturating_duration_since(Instant::now());
            self.stream.set_read_timeout(Some(left))?;
        }
        self.stream.read(buffer)
    }
}

/// Connects to a game, and gives the token to present: `token`, or else the one in the game's file.
pub fn connect(address: &str, token: Option<&str>) -> io::Result<(TcpStream, String)> {
    let mut stream = Err(io::Error::other("the name has no address"));
    let failed = |error| about(format!("cannot reach a game at {address}"), error);
    for address in resolve(address).map_err(failed)? {
        stream = stream.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
    }
    let stream = stream.map_err(failed)?;
    tune(&stream)?;
    let token = match token {
        Some(token) => token.to_owned(),
        None => Token::find(stream.local_addr()?, stream.peer_addr()?)?,
    };
    Ok((stream, token))
}

/// A port alone is one on loopback.
fn resolve(address: &str) -> io::Result<Vec<SocketAddr>> {
    match address.strip_prefix(':').unwrap_or(address).parse::<u16>() {
        Ok(port) => Ok(vec![(Ipv4Addr::LOCALHOST, port).into()]),
        Err(_) => Ok(address.to_socket_addrs()?.collect()),
    }
}

fn about(subject: String, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{subject}: {error}"))
}

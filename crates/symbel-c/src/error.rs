//! Statuses, and each thread's latest failure.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use symbel::{ErrorKind, RuntimeError};

use crate::ffi::c_string;

/// How a function ended. After anything but `SYMBEL_OK`, `symbel_message` says more, what the function
/// was to give is null or none, and the VM stays usable.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It worked.
    Ok,
    /// A mistake of the script, its `fail`, or the failure of a host function.
    Error,
    /// The script called `exit`.
    Exit,
    /// The script used up its fuel.
    OutOfFuel,
    /// The script reached the memory cap.
    OutOfMemory,
    /// The script's calls nested too deeply.
    TooDeep,
    /// The host interrupted the script.
    Interrupted,
    /// A program cannot be read or compiled, or does not suit the host.
    CannotLoad,
    /// The state cannot be saved, or cannot be carried over from a save or to another program.
    CannotCarry,
    /// A mistake of the host: a null, a wrong type, an unknown name, or a call at the wrong time.
    Misuse,
    /// A bug in Symbel.
    Panic,
}

/// One error of a failure.
#[repr(C)]
pub struct Error {
    status: Status,
    /// What went wrong, without the place.
    message: *const c_char,
    /// The place, the message and the stack trace, for a person.
    report: *const c_char,
    /// Where a running script stopped; otherwise "", 0 and 0.
    file: *const c_char,
    line: u32,
    column: u32,
    /// For `SYMBEL_EXIT`, the argument of `exit`.
    exit_code: i64,
    /// The next error of the same tick, or null.
    next: *const Error,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// Why an export failed: at least one error.
#[derive(Clone)]
pub(crate) struct Failure(Box<[(Status, RuntimeError)]>);

impl Failure {
    #[cold]
    pub(crate) fn new(status: Status, message: impl fmt::Display) -> Failure {
        Failure(Box::new([(status, RuntimeError::new(message.to_string()))]))
    }

    #[cold]
    pub(crate) fn misuse(message: fmt::Arguments<'_>) -> Failure {
        Failure::new(Status::Misuse, message)
    }

    /// Fails unless `errors`, which scripts have raised, is empty.
    pub(crate) fn of_scripts(errors: Vec<RuntimeError>) -> Result {
        let errors: Box<[_]> = errors.into_iter().map(|error| (status_of(&error), error)).collect();
        if errors.is_empty() { Ok(()) } else { Err(Failure(errors)) }
    }

    fn last(&self) -> &(Status, RuntimeError) {
        self.0.last().expect("a failure has an error")
    }
}

fn status_of(error: &RuntimeError) -> Status {
    match error.kind() {
        ErrorKind::Error => Status::Error,
        ErrorKind::Exit(_) => Status::Exit,
        ErrorKind::Fuel => Status::OutOfFuel,
        ErrorKind::Memory => Status::OutOfMemory,
        ErrorKind::Depth => Status::TooDeep,
        ErrorKind::Interrupt => Status::Interrupted,
    }
}

impl From<RuntimeError> for Failure {
    #[cold]
    fn from(error: RuntimeError) -> Failure {
        // With no trace, it arose before any script ran.
        let refused = error.kind() == ErrorKind::Error && error.trace().is_empty();
        Failure(Box::new([(if refused { Status::Misuse } else { status_of(&error) }, error)]))
    }
}

impl From<symbel::Error> for Failure {
    fn from(error: symbel::Error) -> Failure {
        match error {
            symbel::Error::Mismatch(message) => Failure::new(Status::Misuse, message),
            error => Failure::new(Status::CannotLoad, error),
        }
    }
}

impl From<Failure> for RuntimeError {
    #[cold]
    fn from(failure: Failure) -> RuntimeError {
        failure.last().1.clone()
    }
}

/// A failure as C reads it.
struct Recorded {
    failure: Failure,
    moment: Moment,
    message: CString,
    errors: Vec<Error>,
    _texts: Vec<[CString; 3]>,
}

thread_local!(static LATEST: RefCell<Option<Recorded>> = const { RefCell::new(None) });

static FAILURES: AtomicU64 = AtomicU64::new(0);

/// How many failures there have been, which is cheaper to ask than a thread's own storage.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Moment(u64);

impl Moment {
    #[inline]
    pub(crate) fn now() -> Moment {
        Moment(FAILURES.load(Ordering::Relaxed))
    }

    /// This thread's latest failure, if it came after this moment.
    #[cold]
    pub(crate) fn failure_since(self) -> Option<Failure> {
        latest(|recorded| (recorded.moment >= self).then(|| recorded.failure.clone())).flatten()
    }
}

fn latest<R>(read: impl FnOnce(&Recorded) -> R) -> Option<R> {
    LATEST.try_with(|latest| latest.borrow().as_ref().map(read)).ok().flatten()
}

/// Runs the body of an export, and records its failure or panic.
#[inline(always)]
pub(crate) fn report(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(failure)) => record(failure),
        Err(panic) => {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let message = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            record(Failure::new(Status::Panic, format_args!("Symbel panicked: {message}")))
        }
    }
}

#[cold]
fn record(failure: Failure) -> Status {
    let (mut errors, mut texts, mut reports) = (Vec::new(), Vec::new(), Vec::new());
    for (status, error) in &failure.0 {
        let (place, report) = (error.trace().first(), error.to_string());
        let file = place.map_or("", |place| &place.file);
        texts.push(
            [error.message(), &report, file].map(|text| c_string(&text.replace('\0', "\\0"))),
        );
        reports.push(report.replace('\0', "\\0"));
        let [message, report, file] = texts[errors.len()].each_ref().map(|text| text.as_ptr());
        let (line, column) = place.map_or((0, 0), |place| (place.line, place.column));
        let exit_code = if let ErrorKind::Exit(code) = error.kind() { code } else { 0 };
        let next = std::ptr::null();
        errors.push(Error {
            status: *status,
            message,
            report,
            file,
            line,
            column,
            exit_code,
            next,
        });
    }
    for index in 1..errors.len() {
        errors[index - 1].next = errors.as_ptr().wrapping_add(index);
    }
    let (status, moment) = (failure.last().0, Moment(FAILURES.fetch_add(1, Ordering::Relaxed)));
    let message = c_string(&reports.join("\n"));
    // A thread that is ending has lost its storage, and gets the status alone.
    _ = LATEST.try_with(|latest| {
        latest.replace(Some(Recorded { failure, moment, message, errors, _texts: texts }))
    });
    status
}

/// The report of this thread's latest failure, for a person; "" if there was none. It lasts until the
/// next failure.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_message() -> *const c_char {
    latest(|recorded| recorded.message.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The first error of this thread's latest failure, or null. It lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_errors() -> *const Error {
    latest(|recorded| recorded.errors.as_ptr()).unwrap_or_default()
}

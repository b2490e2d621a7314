//! The errors of loading a program and of running it.

use std::fmt;

use symbel_bytecode::{FuncId, Module, SiteId};

use crate::abi::{Context, Status};

/// Why a verified module cannot run here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError(pub(crate) String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

/// What stopped a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A mistake of the script, a `fail`, or an error of a host function.
    Error,
    /// The script called `exit` with this code.
    Exit(i64),
    /// It used up its fuel.
    Fuel,
    /// It reached the memory cap, or the system has no more.
    Memory,
    /// Its calls nested too deeply.
    Depth,
    /// The host interrupted it.
    Interrupt,
}

/// One call in a stack trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The name of the function.
    pub function: String,
    /// Its file; empty without debug information.
    pub file: String,
    /// From 1; 0 without debug information.
    pub line: u32,
    /// From 1, in characters; 0 without debug information.
    pub column: u32,
}

/// Why a call or a job ended early, and where. The VM stays usable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuntimeError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    reach: Reach,
    message: String,
    trace: Vec<Frame>,
    omitted: usize,
    states: String,
}

/// What an error does to the job that it arises in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The job fails.
    Job,
    /// The job has ended itself, which is no failure.
    Abandoned,
    /// The host's whole call ends.
    Call,
}

/// How many of the innermost calls a trace keeps, and how many of the outermost.
const INNERMOST: usize = 12;
const OUTERMOST: usize = 8;

impl RuntimeError {
    /// An error for a host function to return.
    pub fn new(message: impl Into<String>) -> RuntimeError {
        RuntimeError::of_kind(ErrorKind::Error, message)
    }

    /// An error of any kind.
    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> RuntimeError {
        let reach = match kind {
            ErrorKind::Exit(_) | ErrorKind::Fuel | ErrorKind::Interrupt => Reach::Call,
            ErrorKind::Error | ErrorKind::Memory | ErrorKind::Depth => Reach::Job,
        };
        let (message, trace, states) = (message.into(), Vec::new(), String::new());
        RuntimeError(Box::new(Details { kind, reach, message, trace, omitted: 0, states }))
    }

    /// What stopped the script.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The calls that were active, innermost first, less those of the built-in library. A long trace
    /// lacks its [middle](Self::omitted).
    pub fn trace(&self) -> &[Frame] {
        &self.0.trace
    }

    /// The index in the trace before which calls are left out, and how many.
    pub fn omitted(&self) -> Option<(usize, usize)> {
        (self.0.omitted > 0).then_some((INNERMOST, self.0.omitted))
    }

    /// For the failure of a job, its stack of states, one a line and the top one first.
    pub fn states(&self) -> &str {
        &self.0.states
    }

    pub(crate) fn reach(&self) -> Reach {
        self.0.reach
    }

    pub(crate) fn reaching(mut self, reach: Reach) -> RuntimeError {
        self.0.reach = reach;
        self
    }

    pub(crate) fn in_states(mut self, states: String) -> RuntimeError {
        self.0.states = states;
        self
    }

    /// About how many bytes it holds.
    pub(crate) fn size(&self) -> usize {
        let frames = self.trace().iter();
        let trace =
            frames.map(|frame| size_of::<Frame>() + frame.function.len() + frame.file.len());
        size_of::<Details>() + self.message().len() + self.states().len() + trace.sum::<usize>()
    }

    /// Adds the calls that `frames` stand for, of which only the outermost `most` count.
    fn extend_trace(&mut self, module: &Module, frames: &[(FuncId, SiteId)], most: usize) {
        let calls = frames.iter().flat_map(|&(function, site)| {
            let function = &module.functions[function.index()];
            let mut sites = function.inlined_sites(site).peekable();
            let unknown = sites.peek().is_none().then_some(None);
            sites.map(Some).chain(unknown).map(move |site| (function, site))
        });
        let calls: Vec<_> = calls.collect();
        let mut calls = calls[calls.len().saturating_sub(most)..].to_vec();
        calls
            .retain(|(_, site)| !site.is_some_and(|site| module.files[site.file.index()].built_in));

        let Details { trace, omitted, .. } = &mut *self.0;
        for (index, &(function, site)) in calls.iter().enumerate() {
            if trace.len() >= INNERMOST && index + OUTERMOST < calls.len() {
                *omitted += 1;
                continue;
            }
            if trace.len() == INNERMOST + OUTERMOST {
                trace.remove(INNERMOST);
                *omitted += 1;
            }
            trace.push(match site {
                Some(site) => Frame {
                    function: module.strings[site.function.index()].clone(),
                    file: module.files[site.file.index()].path.clone(),
                    line: site.line,
                    column: site.column,
                },
                None => Frame {
                    function: function.name.clone(),
                    file: String::new(),
                    line: 0,
                    column: 0,
                },
            });
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Frame { function, line: 0, .. } => f.write_str(function),
            Frame { function, file, line, column } => {
                write!(f, "{function} ({file}:{line}:{column})")
            }
        }
    }
}

/// The place and the message, then a line for each call and each state.
impl fmt::Display for RuntimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Frame { file, line: line @ 1.., column, .. }) = self.trace().first() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        f.write_str(self.message())?;
        for (index, frame) in self.trace().iter().enumerate() {
            if let Some((_, count)) = self.omitted().filter(|&(at, _)| at == index) {
                write!(f, "\n    ... {count} more")?;
            }
            write!(f, "\n    at {frame}")?;
        }
        self.states().lines().try_for_each(|state| write!(f, "\n    in state {state}"))
    }
}

impl std::error::Error for RuntimeError {}

/// Says that an error waits in the [`Context`].
#[derive(Debug)]
pub(crate) struct Failed;

/// The result of whatever a script can make fail.
pub(crate) type Outcome<T = ()> = Result<T, Failed>;

impl From<Outcome> for Status {
    #[inline]
    fn from(outcome: Outcome) -> Status {
        if outcome.is_ok() { Status::Ok } else { Status::Failed }
    }
}

/// The error that is on its way out of the script.
#[derive(Default)]
pub(crate) struct Failure {
    error: Option<RuntimeError>,
    /// The frames that it has left, and that its trace lacks.
    pub frames: Vec<(FuncId, SiteId)>,
}

#[cfg(feature = "debugger")]
impl Failure {
    pub fn error(&self) -> Option<&RuntimeError> {
        self.error.as_ref()
    }

    /// The error, if it has left no frame yet.
    pub fn fresh(&self) -> Option<&RuntimeError> {
        self.error().filter(|error| self.frames.is_empty() && error.trace().is_empty())
    }
}

impl Context {
    /// Fails with a mistake of the script.
    #[cold]
    pub(crate) fn fail(&mut self, message: fmt::Arguments<'_>) -> Failed {
        self.stop(ErrorKind::Error, message)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn bad_index(&mut self, index: i64, len: usize) -> Failed {
        self.fail(format_args!("index {index} is out of bounds for an array of length {len}"))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn stop(&mut self, kind: ErrorKind, message: fmt::Arguments<'_>) -> Failed {
        self.throw(RuntimeError::of_kind(kind, fmt::format(message)))
    }

    #[cold]
    pub(crate) fn throw(&mut self, error: RuntimeError) -> Failed {
        self.failure = Failure { error: Some(error), frames: Vec::new() };
        Failed
    }

    /// Takes the error, which has come back to where [`Context::depth`] is current again. May collect.
    #[cold]
    #[inline(never)]
    pub(crate) fn catch(&mut self, _: Failed) -> RuntimeError {
        let Failure { error, frames } = std::mem::take(&mut self.failure);
        let mut error = error.expect("whoever fails records an error");
        if error.reach() != Reach::Abandoned {
            // Inlined calls do not count towards the depth, so such code gets further. The trace shows
            // where it would have stopped without inlining.
            let overflowed = error.kind() == ErrorKind::Depth && error.trace().is_empty();
            let most = if overflowed { self.depth as usize } else { usize::MAX };
            error.extend_trace(self.program.module(), &frames, most);
        }
        self.builder.truncate(0, &mut self.heap);
        self.collect_if_starved();
        error
    }
}

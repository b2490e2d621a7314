//! Collecting errors, and the phrases that they share.

use symbel_syntax::{Diagnostic, MAX_ERRORS, Span};

pub(crate) type Fallible<T = ()> = Result<T, Box<Diagnostic>>;

/// The first [`MAX_ERRORS`] errors of a file.
#[derive(Default)]
pub(crate) struct Errors(Vec<Diagnostic>);

impl Errors {
    pub fn push(&mut self, error: Diagnostic) {
        if !self.is_full() {
            self.0.push(error);
        }
    }

    /// The value, or `None` once its error is noted.
    pub fn note<T>(&mut self, result: Fallible<T>) -> Option<T> {
        result.map_err(|error| self.push(*error)).ok()
    }

    /// Whether further errors are dropped, so that searching for their help would be wasted.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_ERRORS
    }

    /// Fails with the errors in source order, if there are any.
    pub fn check(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.0.sort_by_key(|error| error.primary.span.start);
        if self.0.is_empty() { Ok(()) } else { Err(std::mem::take(&mut self.0)) }
    }

    /// The error for a name that is none of `known`.
    pub fn unknown<T, S: AsRef<str>>(
        &self,
        span: Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
        help: &str,
    ) -> Fallible<T> {
        let near = if self.is_full() { None } else { nearest(name, known) };
        fail(span, format!("unknown {what} `{name}`"), near.unwrap_or_else(|| help.to_owned()))
    }
}

pub(crate) fn fail<T>(
    span: Span,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Fallible<T> {
    Err(Diagnostic::error(span, message).with_help(help).into())
}

/// The error for a second declaration of a name.
pub(crate) fn declared_twice(what: &str, name: &str, span: Span, first: Span) -> Diagnostic {
    Diagnostic::error(span, format!("{what} `{name}` is declared twice"))
        .with_secondary(first, "first declared here")
        .with_help("rename one of them")
}

/// Suggests the one of `known` that `name` is most likely a slip for.
pub(crate) fn nearest<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    const LONGEST: usize = 64;
    let name = name.to_lowercase();
    let reach = (name.len() / 3).max(1);
    let close = known.into_iter().filter_map(|known| {
        let known = known.as_ref();
        let comparable = name.len() <= LONGEST && known.len().abs_diff(name.len()) <= reach;
        let distance = comparable.then(|| strsim::osa_distance(&name, &known.to_lowercase()))?;
        (distance <= reach).then(|| (distance, known.to_owned()))
    });
    close.min().map(|(_, known)| format!("did you mean `{known}`?"))
}

/// `count` with its noun: `1 value`, `no values`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

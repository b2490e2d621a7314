//! What is wrong with a program, where, and what to do about it.

use crate::Span;

/// Names one of the files of a program. The caller chooses the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// Whether a diagnostic stops compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program cannot run.
    Error,
    /// The program can run, but probably not as meant.
    Warning,
}

/// A stretch of source with a few words about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The file that `span` is in.
    pub file: FileId,
    /// The marked bytes.
    pub span: Span,
    /// Shown beside the mark. May be empty.
    pub message: String,
}

/// A located message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// The place at fault.
    pub primary: Label,
    /// Other places that explain it, in any file.
    pub secondary: Vec<Label>,
    /// The next step.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error at `span` of file 0; [`in_file`](Self::in_file) moves it.
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            primary: Label { file: FileId::default(), span, message: String::new() },
            secondary: Vec::new(),
            help: None,
        }
    }

    /// A warning at `span` of file 0.
    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// Moves the primary label, and every secondary label in the same file as it, to `file`.
    pub fn in_file(mut self, file: FileId) -> Diagnostic {
        let old = std::mem::replace(&mut self.primary.file, file);
        for label in self.secondary.iter_mut().filter(|label| label.file == old) {
            label.file = file;
        }
        self
    }

    /// Sets the words beside the primary span.
    pub fn with_label(mut self, message: impl Into<String>) -> Diagnostic {
        self.primary.message = message.into();
        self
    }

    /// Adds a secondary label in the file of the primary one.
    pub fn with_secondary(self, span: Span, message: impl Into<String>) -> Diagnostic {
        let file = self.primary.file;
        self.with_secondary_in(file, span, message)
    }

    /// Adds a secondary label in `file`. Call [`in_file`](Self::in_file) first.
    pub fn with_secondary_in(
        mut self,
        file: FileId,
        span: Span,
        message: impl Into<String>,
    ) -> Diagnostic {
        self.secondary.push(Label { file, span, message: message.into() });
        self
    }

    /// Sets the next step.
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }
}

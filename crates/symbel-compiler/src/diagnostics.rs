//! Diagnostics together with the files that they point into.

use std::fmt;

use symbel_syntax::{Diagnostic, Severity, SourceFile};

use crate::hir::File;

/// What the compiler has to say about a program.
#[derive(Clone, Default)]
pub struct Diagnostics {
    /// In program order.
    pub items: Vec<Diagnostic>,
    /// Indexed by the [`FileId`](symbel_syntax::FileId) of a label.
    pub files: Vec<File>,
}

impl Diagnostics {
    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Whether any of them keeps the program from running.
    pub fn has_errors(&self) -> bool {
        self.items.iter().any(|item| item.severity == Severity::Error)
    }

    /// The report for a terminal, with source lines.
    pub fn render(&self, colour: bool) -> String {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|file| SourceFile { name: &file.path, text: &file.text })
            .collect();
        symbel_syntax::render(&self.items, &files, colour)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// The report itself, so that `unwrap` and a `main` that returns an error are readable.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}

/// The candidate that `name` is most likely a slip for.
pub(crate) fn nearest<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    const LONGEST: usize = 100;
    if name.len() > LONGEST {
        return None;
    }
    let lower = name.to_lowercase();
    let limit = name.chars().count().saturating_add(1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= limit && distance * 2 < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

//! What is known of a symbol besides its value.

use crate::Key;
use crate::gather::Record;
use std::fmt;

/// A line of source code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The file, as the compiler was given it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A symbol's names, doc comment and place.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    /// The name; empty for an unnamed symbol.
    pub name: &'static str,
    /// The doc comment, without its slashes and indentation.
    pub doc: &'static str,
    /// The module that declares it; for a symbol written in C, the file.
    pub module: &'static str,
    /// Where it is declared.
    pub place: Place,
    former_names: &'static str,
    column: u32,
    pub(crate) fingerprint: u32,
}

impl Info {
    pub(crate) fn read(record: &Record) -> Self {
        let [name, former_names, module, file, doc] = record.text();
        Self {
            name,
            doc: doc.trim_matches('\n'),
            module: if module.is_empty() { file } else { module },
            place: Place { file, line: record.line },
            former_names,
            column: record.column,
            fingerprint: record.fingerprint,
        }
    }

    /// The stable key, which an unnamed symbol does not have.
    pub fn key(&self) -> Option<Key> {
        (!self.name.is_empty()).then(|| Key::of(self.name))
    }

    /// The names given with `was`.
    pub fn former_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.former_names.lines()
    }

    /// Every name that finds the symbol.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).filter(|name| !name.is_empty()).chain(self.former_names())
    }

    /// Sorts into name order: by name, and then the unnamed by where they are written.
    pub(crate) fn order(&self) -> impl Ord + use<> {
        (self.name.is_empty(), self.name, self.module, self.place, self.column, self.fingerprint)
    }
}

/// The name, or the place of an unnamed symbol.
impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            "" => write!(f, "<unnamed at {}>", self.place),
            name => f.pad(name),
        }
    }
}

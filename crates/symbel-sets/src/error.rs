//! Why a name or a key does not stand for one symbol.

use crate::{Key, Place};
use std::fmt;

/// A failed lookup, or a set whose keys are not unique.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// No symbol has or had this name.
    UnknownName {
        /// The set's name.
        set: &'static str,
        /// What was looked for.
        name: String,
    },
    /// No symbol has or had this key.
    UnknownKey {
        /// The set's name.
        set: &'static str,
        /// What was looked for.
        key: Key,
    },
    /// Two symbols have one key: they share a name or a former name, or their names hash alike.
    Collision {
        /// The set's name.
        set: &'static str,
        /// The name that gives each symbol the key, and where the symbol is declared.
        symbols: [(&'static str, Place); 2],
    },
    /// An unnamed symbol was to be saved.
    Unnamed {
        /// The set's name.
        set: &'static str,
        /// Where the symbol is declared.
        place: Place,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName { set, name } => {
                write!(f, "set `{set}` has no symbol named `{}`", name.escape_debug())
            }
            Self::UnknownKey { set, key } => write!(f, "set `{set}` has no symbol with key {key}"),
            Self::Collision { set, symbols: [(a, at_a), (b, at_b)] } if a == b => write!(
                f,
                "set `{set}` has two symbols named `{a}`, at {at_a} and {at_b}; rename one"
            ),
            Self::Collision { set, symbols: [(a, at_a), (b, at_b)] } => write!(
                f,
                "in set `{set}`, `{a}` at {at_a} and `{b}` at {at_b} have the same key; rename one"
            ),
            Self::Unnamed { set, place } => {
                write!(f, "the `{set}` at {place} has no name, so it cannot be saved; give it one")
            }
        }
    }
}

impl std::error::Error for Error {}

//! Keys: what identifies a symbol from one build to the next.

use std::fmt;

/// The 64-bit FNV-1a hash of a symbol's name: the same in every build, on every target, and in C.
///
/// Save keys or names, never ids. A `Key` need not belong to any symbol, so it can also hold on to
/// saved data whose symbol this build lacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Key(u64);

impl Key {
    /// The key of a symbol called `name`.
    pub const fn of(name: &str) -> Self {
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        let mut bytes = name.as_bytes();
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            bytes = rest;
        }
        Self(hash)
    }

    /// The key that [`Key::get`] turned into `number`.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The key as a number.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#018x}", self.0)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({self})")
    }
}

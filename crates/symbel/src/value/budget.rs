//! Limits on copying a script's value to the host.
//!
//! A script can build a value that contains itself, or that shares one large part a million times. A
//! copy of either would never end, and the VM's memory cap does not see it.

use std::cell::Cell;

use super::error;
use crate::Outcome;

/// Copying recurses on the native stack.
const MAX_DEPTH: u32 = 200;
/// 256 MiB.
const MAX_WORDS: usize = 1 << 25;

thread_local! {
    /// How many containers are being read, one inside another, and their words so far.
    static COPY: Cell<(u32, usize)> = const { Cell::new((0, 0)) };
}

/// One container that is being read.
pub struct Level(());

impl Level {
    /// Counts a container of `words` until this is dropped.
    pub fn enter(words: usize) -> Outcome<Level> {
        let (depth, spent) = COPY.get();
        if depth == MAX_DEPTH {
            return Err(error(format_args!(
                "a value for the host nests more than {MAX_DEPTH} deep"
            )));
        }
        COPY.set((depth + 1, if depth == 0 { 0 } else { spent }));
        let level = Level(());
        Level::spend(words).map(|()| level)
    }

    /// Counts `words` towards the container that is being read, if there is one.
    pub fn spend(words: usize) -> Outcome {
        let (depth, spent) = COPY.get();
        COPY.set((depth, spent.saturating_add(words)));
        if depth > 0 && spent.saturating_add(words) > MAX_WORDS {
            return Err(error(format_args!(
                "a value for the host is larger than {} MiB",
                MAX_WORDS >> 17
            )));
        }
        Ok(())
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        let (depth, spent) = COPY.get();
        COPY.set((depth - 1, spent));
    }
}

//! A look at a VM's globals from another thread, for profilers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use symbel_bytecode::GlobalId;

use crate::abi::Context;

/// Reads one global, or one field of a set, while its script runs on another thread.
///
/// Engines write each word with one aligned store, so a word is never torn. Nothing orders two
/// words, and the probe does not follow a reload.
pub struct Probe {
    words: Arc<[AtomicU64]>,
    start: usize,
}

impl Probe {
    pub(super) fn new(context: &Context, global: GlobalId) -> Probe {
        let start = context.program.global_offset(global);
        Probe { words: Arc::clone(&context.global_words), start }
    }

    /// The word at this offset in the global; 0 past the last global.
    pub fn read(&self, offset: usize) -> u64 {
        self.words[self.start..].get(offset).map_or(0, |word| word.load(Ordering::Relaxed))
    }
}

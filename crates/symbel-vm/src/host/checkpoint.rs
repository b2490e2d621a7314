//! Checkpoints: copies of a whole VM, to which it can be rolled back or forward.

#![allow(unsafe_code)]

use std::fmt;
use std::sync::atomic::Ordering;

use crate::abi::{CLASS_COUNT, Context, Run};
use crate::heap::Image;
use crate::library::{Random, SlotRequests};
use crate::text::Words;

/// All that a VM's script can change, as it was at one moment.
///
/// It stays good through any number of rollbacks, to it or to others, until the VM reloads or restores
/// a save. The default one is an empty buffer.
#[derive(Default)]
pub struct Checkpoint {
    heap: Image,
    globals: Vec<u64>,
    runs: [Run; CLASS_COUNT],
    marking: u64,
    words: Words,
    slots: SlotRequests,
    random: Random,
    initialised: usize,
}

// SAFETY: only the VM that made it follows its pointers, and the blocks behind them are shared atomically.
unsafe impl Send for Checkpoint {}
// SAFETY: likewise, and nothing changes it through a shared reference.
unsafe impl Sync for Checkpoint {}

impl Checkpoint {
    /// The bytes of its copy, which no memory cap counts.
    pub fn size(&self) -> usize {
        size_of::<Checkpoint>() + self.heap.size() + 8 * self.globals.capacity()
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checkpoint").field("size", &self.size()).finish_non_exhaustive()
    }
}

/// The refusal of a [`Checkpoint`] that the VM did not make, or made before a reload or a restore.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignCheckpoint;

impl fmt::Display for ForeignCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the checkpoint is of another VM, or from before a reload or a restore")
    }
}

impl std::error::Error for ForeignCheckpoint {}

impl Context {
    /// Copies all but the stacks, the pins and the settings.
    pub(crate) fn checkpoint_into(&mut self, checkpoint: &mut Checkpoint) {
        self.heap.copy_to(&mut checkpoint.heap);
        checkpoint.globals.clear();
        checkpoint.globals.extend(self.global_words.iter().map(|it| it.load(Ordering::Relaxed)));
        checkpoint.runs = self.runs;
        checkpoint.marking = self.marking;
        checkpoint.words = self.words.clone();
        checkpoint.slots = self.slots.clone();
        checkpoint.random = self.random;
        checkpoint.initialised = self.initialised;
    }

    /// Undoes all since [`checkpoint_into`](Self::checkpoint_into).
    ///
    /// # Safety
    ///
    /// What the stacks and the pins hold from now on was alive at the checkpoint, or is new.
    pub(crate) unsafe fn rollback(
        &mut self,
        checkpoint: &Checkpoint,
    ) -> Result<(), ForeignCheckpoint> {
        if !self.heap.made(&checkpoint.heap) {
            return Err(ForeignCheckpoint);
        }
        self.runs = checkpoint.runs;
        self.marking = checkpoint.marking;
        self.random = checkpoint.random;
        self.initialised = checkpoint.initialised;
        self.words.return_to(&checkpoint.words, &mut self.heap);
        self.slots.return_to(&checkpoint.slots, &mut self.heap);
        // SAFETY: the runs and the globals go back with the heap, and the caller vouches for all other
        // references into it.
        unsafe {
            self.store_globals(0, checkpoint.globals.iter().copied());
            self.heap.return_to(&checkpoint.heap);
        }
        Ok(())
    }
}

//! Checkpoints of a whole VM, for rollback networking, replays and debuggers.

use super::Vm;
use crate::{Checkpoint, ForeignCheckpoint, SaveError};

impl<S: 'static> Vm<S> {
    /// Copies all that its script can change: globals, heap, jobs, time and the random state.
    pub fn checkpoint(&mut self) -> Checkpoint {
        let mut checkpoint = Checkpoint::default();
        self.checkpoint_into(&mut checkpoint);
        checkpoint
    }

    /// As [`checkpoint`](Self::checkpoint), into the memory of one that is no longer needed.
    pub fn checkpoint_into(&mut self, checkpoint: &mut Checkpoint) {
        self.inner.checkpoint_into(checkpoint);
    }

    /// Goes back, or forward, to one of its checkpoints. All of them stay good.
    ///
    /// The host's own values are not rolled back. An [`Object`](crate::Object), a callback or a handle
    /// that the host got after the checkpoint is refused for as long as the VM is before that moment.
    pub fn rollback(&mut self, checkpoint: &Checkpoint) -> Result<(), ForeignCheckpoint> {
        self.inner.rollback(checkpoint)?;
        // The checkpoint knows which initialisers have run.
        self.initialised = false;
        Ok(())
    }

    /// A hash of its variables, all that they reach, its jobs and its random state, by which peers that
    /// run one program notice that they have drifted apart.
    ///
    /// It is the same on every engine, optimiser setting and platform, whatever the collector has done.
    /// Snapshots and the host's objects count by their identity alone.
    pub fn state_hash(&mut self, state: &mut S) -> Result<u64, SaveError> {
        drop(self.scope(state)?);
        self.inner.state_hash()
    }
}

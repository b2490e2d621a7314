//! A look at a VM's globals from another thread, for profilers.
//!
//! Whatever writes an internal `int` does so atomically: both engines, and
//! [`Context::store_globals`] for the rest. Snapshots leave such globals alone, and a restore writes
//! only those of a context that nobody can probe yet.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use symbel_bytecode::{GlobalId, TypeId};

use crate::abi::Context;

/// Reads one global, or one field of a set, while its script runs on another thread.
///
/// Nothing orders two words, and the probe does not follow a reload.
pub struct Probe {
    words: Arc<[AtomicU64]>,
    rows: Range<usize>,
}

impl Probe {
    pub(super) fn new(context: &Context, global: GlobalId) -> Option<Probe> {
        let (program, module) = (&context.program, context.program.module());
        module.globals.get(global.index()).filter(|it| it.internal && it.ty == TypeId::INT)?;
        let start = program.global_offset(global);
        let rows = start..start + module.global_rows(global);
        Some(Probe { words: Arc::clone(&context.global_words), rows })
    }

    /// The value in this row, from 0; or 0 if there is no such row.
    pub fn read(&self, row: usize) -> u64 {
        self.words[self.rows.clone()].get(row).map_or(0, |word| word.load(Ordering::Relaxed))
    }
}

//! The one buffer in which a VM assembles text, and the buffer of its output.
//!
//! Whoever uses the builder appends to what is there, and takes off only what it appended.

use crate::abi::Context;
use crate::error::Outcome;
use crate::heap::Heap;
use crate::object::{Call, Str};

/// The room that an idle builder keeps.
const KEPT: usize = 16 * 1024;
/// How much output waits before the host gets it.
const OUTPUT_BYTES: usize = 8 * 1024;

/// Text that is being built.
#[derive(Default)]
pub struct Builder {
    /// Call [`Call::reserve_text`] before adding to it.
    pub text: String,
    /// The room that counts towards the memory cap.
    reserved: usize,
}

impl Builder {
    /// Gives its room back.
    #[cfg(feature = "debugger")]
    pub fn discard(self, heap: &mut Heap) {
        heap.release(self.reserved);
    }

    /// Drops the text from `start` on.
    #[inline]
    pub fn truncate(&mut self, start: usize, heap: &mut Heap) {
        self.text.truncate(start);
        if self.reserved > KEPT && start == 0 {
            self.text = String::new();
            heap.release(std::mem::take(&mut self.reserved));
        }
    }
}

impl<'a> Call<'a> {
    /// Makes room in the builder for `len` more bytes, and spends their fuel. May collect.
    #[inline(always)]
    pub fn reserve_text(&mut self, len: usize) -> Outcome {
        if len > self.builder.reserved.saturating_sub(self.builder.text.len()) {
            self.grow_builder(len)?;
        }
        self.charge(len)
    }

    #[cold]
    fn grow_builder(&mut self, len: usize) -> Outcome {
        let needed = self.string_len(self.builder.text.len() as u128 + len as u128)?;
        let room = needed.max(self.builder.reserved + self.builder.reserved / 2).max(256);
        let more = room - self.builder.reserved;
        self.reserve(more)?;
        let builder = &mut self.builder;
        if builder.text.try_reserve_exact(room - builder.text.len()).is_err() {
            self.heap.release(more);
            return Err(self.system_refused(room));
        }
        builder.reserved = room;
        Ok(())
    }

    /// Adds to the builder. May collect.
    #[inline(always)]
    pub fn push_text(&mut self, text: &str) -> Outcome {
        self.reserve_text(text.len())?;
        self.builder.text.push_str(text);
        Ok(())
    }

    /// Takes what the builder holds from `start` on, and hands it to `action`.
    #[inline(always)]
    pub fn take_text<R>(
        &mut self,
        start: usize,
        action: impl FnOnce(&mut Call<'a>, &str) -> R,
    ) -> R {
        let text = std::mem::take(&mut self.builder.text);
        let result = action(self, &text[start..]);
        let Context { builder, heap, .. } = &mut **self;
        builder.text = text;
        builder.truncate(start, heap);
        result
    }

    /// Takes what the builder holds from `start` on, as a new string.
    #[inline(always)]
    pub fn finish_text(&mut self, start: usize) -> Outcome<Str<'a>> {
        self.take_text(start, Call::new_string)
    }
}

impl Context {
    /// Adds to the output.
    pub(crate) fn write(&mut self, text: &str) -> Outcome {
        if self.output.len() + text.len() > OUTPUT_BYTES {
            self.flush()?;
            if text.len() > OUTPUT_BYTES {
                return self.tell(text);
            }
        }
        self.output.push_str(text);
        if self.flushes_lines && text.contains('\n') { self.flush() } else { Ok(()) }
    }

    /// Whether output waits for the host.
    #[inline(always)]
    pub(crate) fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// Hands the host the output that is waiting.
    #[inline]
    pub(crate) fn flush(&mut self) -> Outcome {
        if self.has_output() { self.flush_now() } else { Ok(()) }
    }

    #[cold]
    fn flush_now(&mut self) -> Outcome {
        if self.is_muted {
            self.output.clear();
            return Ok(());
        }
        let mut output = std::mem::take(&mut self.output);
        let outcome = self.tell(&output);
        output.clear();
        self.output = output;
        outcome
    }
}

//! Finds and replaces patterns, in linear time, wherever the chunks end.

use memchr::memmem::Finder;

use super::{Chunks, Tree};

impl<const CHUNK: usize, const FANOUT: usize> Chunks<'_, CHUNK, FANOUT> {
    /// The least size of a *window*: the buffer through which a search slides over the chunks.
    pub const fn window_for(pattern: usize) -> usize {
        2 * if pattern < CHUNK { CHUNK } else { pattern }
    }

    /// Tells `found` the offset of each match from `at` on, until it returns `false`. The pattern is
    /// not empty, and matches do not overlap.
    pub fn search(
        &mut self,
        finder: &Finder<'_>,
        mut at: usize,
        window: &mut [u8],
        found: &mut dyn FnMut(usize) -> bool,
    ) {
        let pattern = finder.needle().len();
        while self.state.len() - at >= pattern {
            let (bytes, mut done) = (self.read(at, window), 0);
            while let Some(skipped) = finder.find(&bytes[done..]) {
                if !found(at + done + skipped) {
                    return;
                }
                done += skipped + pattern;
            }
            at += done.max(bytes.len() + 1 - pattern);
        }
    }

    /// The size of the pool in which a replacement that adds `growth` bytes is sure to fit.
    pub fn room_to_replace(&self, growth: usize, window: usize) -> usize {
        match self.state.tree.height as usize {
            0 => self.room_to_insert(growth),
            // The new tree is a window ahead, and both have nodes in part use on each level.
            height => (self.room_to_insert(growth + window))
                .saturating_add(4 * (height + 1) * Self::STRIDE),
        }
    }

    /// Replaces each match. A new tree grows out of the blocks that the old one gives up.
    pub fn replace(&mut self, finder: &Finder<'_>, with: &[u8], window: &mut [u8]) {
        let (pattern, mut other) = (finder.needle().len(), Tree::default());
        while self.state.len() > 0 {
            let (bytes, mut done) = (self.read(0, window), 0);
            // A match may begin in the last bytes of a window, which the next one reads again.
            let is_last = bytes.len() == self.state.len();
            let settled = if is_last { bytes.len() } else { bytes.len() + 1 - pattern };
            self.erase(0..settled);
            std::mem::swap(&mut self.state.tree, &mut other);
            while let Some(skipped) = finder.find(&bytes[done..]) {
                self.append(&bytes[done..done + skipped]);
                self.append(with);
                done += skipped + pattern;
            }
            self.append(&bytes[done.min(settled)..settled]);
            self.begin_change();
            std::mem::swap(&mut self.state.tree, &mut other);
            self.erase(0..done.saturating_sub(settled));
        }
        self.state.tree = other;
    }

    #[inline(never)]
    fn append(&mut self, bytes: &[u8]) {
        if !self.try_append(bytes) {
            self.insert(self.state.len(), bytes);
        }
    }
}

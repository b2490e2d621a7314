//! Memory from the system, for a page or a large object.
//!
//! Objects must come back from a checkpoint at their old addresses, so a checkpoint shares each block
//! with its heap, and a block is freed when the last of them lets go. Only the heap reads or writes it.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::Arc;

use crate::object::address;

/// A share in an allocation.
#[derive(Clone)]
pub struct Block {
    start: NonNull<u8>,
    owner: Arc<Allocation>,
}

struct Allocation(NonNull<u8>, Layout);

// SAFETY: an allocation does nothing but free itself, which any thread may do.
unsafe impl Send for Allocation {}
// SAFETY: likewise.
unsafe impl Sync for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) }
    }
}

impl Block {
    /// A zeroed block, unless the system refuses it.
    pub fn new(layout: Layout) -> Option<Block> {
        assert!(layout.size() > 0);
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Block { start, owner: Arc::new(Allocation(start, layout)) })
    }

    /// Its address.
    #[inline]
    pub fn start(&self) -> u64 {
        address(self.start.as_ptr())
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.owner.1.size()
    }

    /// Lengthens it with uninitialised bytes, which may move it. Other shares stay where they are.
    pub fn grow(&mut self, size: usize) -> Option<()> {
        let old = self.owner.1;
        assert!(size >= old.size());
        let layout = Layout::from_size_align(size, old.align()).ok()?;
        if let Some(own) = Arc::get_mut(&mut self.owner) {
            // SAFETY: it has the old layout, and the new one is valid.
            self.start = NonNull::new(unsafe { alloc::realloc(own.0.as_ptr(), old, size) })?;
            (own.0, own.1) = (self.start, layout);
        } else {
            let new = Block::new(layout)?;
            // SAFETY: they are different blocks, and the new one is no shorter.
            unsafe { new.start.copy_from_nonoverlapping(self.start, old.size()) };
            *self = new;
        }
        Some(())
    }
}

//! Objects that are too large for a page. Each is a block from the system, with its mark in its header.

use std::alloc::Layout;

use super::block::Block;
use super::image::Span;
use crate::abi::Header;
use crate::object::{OVERREAD, flag, pointer};

/// What stands before the header.
#[repr(C, align(16))]
struct Prefix {
    bytes: usize,
    /// Its place in [`LargeObjects::blocks`].
    index: usize,
}

const PREFIX: u64 = size_of::<Prefix>() as u64;

/// Owns every large object of a heap.
#[derive(Clone, Default)]
pub struct LargeObjects {
    blocks: Vec<Block>,
    /// How many of the first objects the sweep has still to look at.
    unswept: usize,
    /// The [`flag::MARK`] bit of an object that is marked. Turning it over unmarks them all.
    pub marked: u32,
    /// Their total size.
    pub bytes: usize,
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(size_of::<Prefix>() + bytes + OVERREAD, align_of::<Prefix>())
        .expect("the size of an object is limited")
}

/// The size of an object.
///
/// # Safety
///
/// `object` is a live large object.
pub unsafe fn size(object: u64) -> usize {
    // SAFETY: it has a prefix.
    unsafe { (*pointer::<Prefix>(object - PREFIX)).bytes }
}

fn object_in(block: &Block) -> u64 {
    block.start() + PREFIX
}

fn object_size(block: &Block) -> usize {
    block.size() - size_of::<Prefix>() - OVERREAD
}

impl LargeObjects {
    /// A new, zeroed object that counts as marked. Its header lacks only the type.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        let block = Block::new(layout(bytes))?;
        let object = object_in(&block);
        // SAFETY: the block has room for a prefix and a header.
        unsafe {
            *pointer(block.start()) = Prefix { bytes, index: self.blocks.len() };
            (*pointer::<Header>(object)).flags = flag::LARGE | self.marked;
        }
        self.blocks.push(block);
        self.bytes += bytes;
        Some(object)
    }

    /// Lengthens an object with uninitialised bytes, which may move it.
    ///
    /// # Safety
    ///
    /// `object` is one of these, and the caller replaces every copy of its address.
    pub unsafe fn grow(&mut self, object: u64, bytes: usize) -> Option<u64> {
        // SAFETY: it has a prefix, before and after.
        unsafe {
            let Prefix { bytes: old, index } = *pointer(object - PREFIX);
            let block = &mut self.blocks[index];
            block.grow(layout(bytes).size())?;
            *pointer(block.start()) = Prefix { bytes, index };
            self.bytes += bytes - old;
            Some(object_in(block))
        }
    }

    /// What a copy needs of each object.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.blocks.iter().map(|block| (block.start(), block.size()))
    }

    /// Makes every object wait for [`sweep_one`](Self::sweep_one).
    pub fn begin_sweep(&mut self) {
        self.unswept = self.blocks.len();
    }

    /// Looks at one more object, if one is left, and gives the bytes that this freed.
    pub fn sweep_one(&mut self) -> Option<usize> {
        self.unswept = self.unswept.checked_sub(1)?;
        // SAFETY: each block holds an object.
        let flags = unsafe { (*pointer::<Header>(object_in(&self.blocks[self.unswept]))).flags };
        Some(if flags & flag::MARK == self.marked { 0 } else { self.free(self.unswept) })
    }

    fn free(&mut self, index: usize) -> usize {
        let bytes = object_size(&self.blocks.swap_remove(index));
        if let Some(moved) = self.blocks.get(index) {
            // SAFETY: each block starts with a prefix.
            unsafe { (*pointer::<Prefix>(moved.start())).index = index };
        }
        self.bytes -= bytes;
        bytes
    }
}

//! Objects that are too large for a page. Each is a block from the system, with its mark in its header.

use std::alloc::{self, Layout};

use crate::abi::Header;
use crate::object::{OVERREAD, address, flag, pointer};

/// What stands before the header.
#[repr(C, align(16))]
struct Prefix {
    bytes: usize,
    /// Its place in [`LargeObjects::objects`].
    index: usize,
}

const PREFIX: u64 = size_of::<Prefix>() as u64;

/// Owns every large object of a heap.
#[derive(Default)]
pub struct LargeObjects {
    objects: Vec<u64>,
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

impl LargeObjects {
    /// A new, zeroed object that counts as marked. Its header lacks only the type.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        // SAFETY: the layout is not empty, and has room for a prefix and a header.
        let object = unsafe {
            let block = alloc::alloc_zeroed(layout(bytes)).cast::<Prefix>();
            *block.as_mut()? = Prefix { bytes, index: self.objects.len() };
            (*block.add(1).cast::<Header>()).flags = flag::LARGE | self.marked;
            address(block) + PREFIX
        };
        self.objects.push(object);
        self.bytes += bytes;
        Some(object)
    }

    /// Lengthens an object with uninitialised bytes, which may move it.
    ///
    /// # Safety
    ///
    /// `object` is one of these, and the caller replaces every copy of its address.
    pub unsafe fn grow(&mut self, object: u64, bytes: usize) -> Option<u64> {
        // SAFETY: the block was allocated with the layout of its recorded size.
        unsafe {
            let old = size(object);
            let block = alloc::realloc(pointer(object - PREFIX), layout(old), layout(bytes).size());
            let prefix = block.cast::<Prefix>().as_mut()?;
            prefix.bytes = bytes;
            self.bytes += bytes - old;
            self.objects[prefix.index] = address(block) + PREFIX;
            Some(address(block) + PREFIX)
        }
    }

    /// Makes every object wait for [`sweep_one`](Self::sweep_one).
    pub fn begin_sweep(&mut self) {
        self.unswept = self.objects.len();
    }

    /// Looks at one more object, if one is left, and gives the bytes that this freed.
    pub fn sweep_one(&mut self) -> Option<usize> {
        self.unswept = self.unswept.checked_sub(1)?;
        // SAFETY: the list holds only objects that are not yet freed.
        let flags = unsafe { (*pointer::<Header>(self.objects[self.unswept])).flags };
        Some(if flags & flag::MARK == self.marked { 0 } else { self.free(self.unswept) })
    }

    fn free(&mut self, index: usize) -> usize {
        let object = self.objects.swap_remove(index);
        // SAFETY: both objects come from the list, and the one that left it is freed once.
        unsafe {
            if let Some(&moved) = self.objects.get(index) {
                (*pointer::<Prefix>(moved - PREFIX)).index = index;
            }
            let bytes = size(object);
            alloc::dealloc(pointer(object - PREFIX), layout(bytes));
            self.bytes -= bytes;
            bytes
        }
    }
}

impl Drop for LargeObjects {
    fn drop(&mut self) {
        for index in (0..self.objects.len()).rev() {
            self.free(index);
        }
    }
}

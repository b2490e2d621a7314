//! Growable storage for plain data, in a buffer that one object owns.
//!
//! A store holds no references, so the marker only marks its buffer. Its bytes are borrowed together
//! with the whole [`Call`], so none is borrowed while it grows, and the buffer that it gives up needs
//! neither a pin nor a barrier.

use std::cell::Cell;

use bytemuck::Pod;
use symbel_bytecode::TypeId;

use super::value::has_flag;
use super::{BUFFER, Call, flag, pointer};
use crate::abi::{CLASS_SIZES, HEADER_BYTES, size_class};
use crate::error::Outcome;
use crate::heap::MAX_OBJECT_BYTES;

/// The most bytes that a store holds.
const MOST: usize = MAX_OBJECT_BYTES - HEADER_BYTES;

/// A field of a live object. All zero is an empty one.
#[repr(C)]
pub struct Store {
    buffer: Cell<u64>,
    bytes: Cell<u64>,
}

impl Store {
    /// Its buffer, if it has one yet.
    pub(crate) fn buffer(&self) -> Option<u64> {
        Some(self.buffer.get()).filter(|&buffer| buffer != 0)
    }

    /// All its room.
    ///
    /// # Safety
    ///
    /// For `'c`, nothing else borrows its bytes and it does not grow.
    #[inline(always)]
    pub(super) unsafe fn items<'c, T: Pod>(&self) -> &'c mut [T] {
        const { assert!(align_of::<T>() <= HEADER_BYTES) };
        let (data, bytes) = (self.buffer.get() + HEADER_BYTES as u64, self.bytes.get() as usize);
        // SAFETY: the bytes are initialised. Without a buffer, the address is still aligned and not null.
        unsafe { std::slice::from_raw_parts_mut(pointer(data), bytes / size_of::<T>()) }
    }

    /// Makes room for `count` items in all, and keeps those that it has. May collect. `what` is its
    /// owner, for an error.
    #[inline(always)]
    pub(super) fn reserve<T>(&self, call: &mut Call<'_>, count: usize, what: &str) -> Outcome {
        let bytes = (count as u64).saturating_mul(size_of::<T>() as u64);
        if bytes <= self.bytes.get() { Ok(()) } else { self.grow(call, bytes, what) }
    }

    #[cold]
    fn grow(&self, call: &mut Call<'_>, needed: u64, what: &str) -> Outcome {
        if needed > MOST as u64 {
            return Err(call.too_large(what, needed.into(), "bytes"));
        }
        let (old, len) = (self.buffer.get(), self.bytes.get() as usize);
        let grown = len + if len < 1 << 16 { len } else { len / 4 };
        let size = HEADER_BYTES + grown.clamp(needed as usize, MOST);
        let size = size_class(size).map_or(size, |class| CLASS_SIZES[class].into());
        // SAFETY: the owner keeps its buffer alive and alone holds its address, and nothing borrows the
        // bytes. The new buffer has `size` bytes, which are all written before anything may collect.
        unsafe {
            let data = |buffer| pointer::<u8>(buffer + HEADER_BYTES as u64);
            let buffer = if old != 0 && has_flag(old, flag::LARGE) {
                call.grow_large(old, size)?
            } else {
                let buffer = call.allocate(BUFFER, size)?;
                data(buffer).copy_from_nonoverlapping(data(old), len);
                buffer
            };
            data(buffer).add(len).write_bytes(0, size - HEADER_BYTES - len);
            self.buffer.set(buffer);
        }
        self.bytes.set((size - HEADER_BYTES) as u64);
        Ok(())
    }
}

impl Call<'_> {
    /// A new, pinned object of `bytes`, all zero after its header.
    #[inline(always)]
    pub(super) fn allocate_zeroed(&mut self, ty: TypeId, bytes: usize) -> Outcome<u64> {
        let word = self.allocate_pinned(ty, bytes)?;
        // SAFETY: the object is new, and has this size.
        unsafe { pointer::<u8>(word).add(HEADER_BYTES).write_bytes(0, bytes - HEADER_BYTES) };
        Ok(word)
    }
}

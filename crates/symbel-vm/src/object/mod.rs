//! Safe views of heap objects, on which the library is written.
//!
//! A view borrows a [`Call`]'s lifetime, and during that time its object stays alive and its storage
//! in place: the caller holds the arguments and all that they reach, and the call pins whatever it
//! allocates or replaces. Each change that a view makes keeps the collector's barrier.
//!
//! A reference that is read from an object may be null whatever its type says, since that holds in
//! tasks, optionals and enums. So [`Leaf`] makes every reader check.

#![allow(unsafe_code)]

mod array;
mod call;
mod cells;
mod compare;
mod freeze;
mod graph;
mod index;
mod keys;
mod map;
mod snapshot;
mod store;
mod string;
mod text;
mod value;

pub use array::Array;
pub use call::{Call, Cursor, Fixed, Word, body};
pub use graph::{Graph, GraphHead};
pub use keys::{AnyKeys, HASH_FACTOR, KeyForm, Keys, MixedKeys, PlainKeys, StringKeys, WordKeys};
pub use map::{DEAD as DEAD_ENTRY, FREE_PROBES, Map, MapHead};
pub use snapshot::{Pairs, Part, Recording, Snapshot, add_shapes};
pub use string::{Constants, Span, Str};
pub use text::{Chunks, Text, TextHead};
pub use value::{Leaf, Leaves, Object, Value, View};

use symbel_bytecode::TypeId;

/// The type in the header of a buffer: storage that only its owner knows how to read.
pub const BUFFER: TypeId = TypeId(u32::MAX);

/// How many bytes past the end of any string may be read, so that short ones need no loop.
pub const OVERREAD: usize = 16;

/// The bits of [`Header::flags`](crate::abi::Header::flags).
pub mod flag {
    /// It lies outside the pages.
    pub const LARGE: u32 = 1;
    /// The mark of a large object.
    pub const MARK: u32 = 2;
    /// It belongs to the program, and is never written or collected.
    pub const CONSTANT: u32 = 4;
    /// It is an array or a map that the marker has scanned in part.
    pub const PARTIAL: u32 = 8;
    /// It is an array or a map that cannot change, or a record that reaches only such.
    pub const FROZEN: u32 = 16;
    /// It is a string whose bytes lie in a buffer, which the word after its head refers to.
    pub const SHARED: u32 = 32;
    /// It is being printed.
    pub const VISITING: u32 = 64;
    /// The snapshot that is being taken has yet to record it.
    pub const REACHED: u32 = 128;
}

/// The pointer that a word holds.
#[inline(always)]
pub fn pointer<T>(word: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(word as usize)
}

/// The word that holds a pointer.
#[inline(always)]
pub fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

//! What an engine may assume of the VM: layouts, the context, and the slow paths.
//!
//! The interpreter and the native engine are both written against this module alone.
//!
//! - A reference is the address of an object's header, widened to a 64-bit word. Null is 0.
//! - Calls that cross between an engine, an import and the host pass their arguments as words in a
//!   buffer of *slots* ([`Kind::words`](symbel_bytecode::Kind::words) each). The results are written
//!   over them, so the buffer has room for the longer of the two lists.
//! - The caller of an import keeps its arguments alive, and the callee of any other call its own.
//! - A failure is a [`Status`]. The error waits in the [`Context`], and each frame that the failure
//!   leaves adds itself to the trace with [`trace_frame`].

#![allow(unsafe_code)]

mod context;
mod engine;
mod layout;
mod slow;

pub use context::{Context, RootFrame, Run, offset};
pub use engine::{Engine, Entry, ImportFn, LoopEntry, Mode};
pub use layout::{
    ArrayHead, CLASS_COUNT, CLASS_SIZES, HEADER_BYTES, Header, StringHead, inline_array,
    object_bytes, size_class,
};
pub use slow::{
    Trap, allocate, barrier, call_function, call_interpreted, grow_array, new_array, raise,
    refill_fuel, release_stack, reserve_stack, trace_frame,
};

pub use crate::library::Random;
pub use crate::limits::BYTES_PER_FUEL;
pub use crate::object::flag::FROZEN;
pub use crate::object::{DEAD_ENTRY, FREE_PROBES, HASH_FACTOR, OVERREAD};
pub use crate::program::Binding;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[must_use]
pub enum Status {
    /// It returned, and its results are in place.
    Ok = 0,
    /// It was stopped, and the reason is in the [`Context`].
    Failed = 1,
}

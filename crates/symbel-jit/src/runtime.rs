//! The Rust functions that generated code calls, besides the VM's own slow paths.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use symbel_bytecode::{FuncId, SiteId, scalar};
use symbel_vm::abi::{self, Context, Entry, Status, Trap};

/// The largest frame that may be entered on the strength of its caller's check.
pub const UNCHECKED_FRAME: u32 = 16 << 10;

/// What stays free below the limit: for a leaf or a stub, then for the library and the host.
const STACK_RESERVE: usize = 160 << 10;

/// The size of each further stack, besides the frame that asked for it.
const STACK_SEGMENT: usize = 2 << 20;

/// The lowest address of this stack at which a call may begin.
pub extern "C" fn stack_limit() -> usize {
    let marker = 0u8;
    let top = std::ptr::from_ref(&marker).addr();
    // A stack of unknown size counts as full.
    top.saturating_sub(stacker::remaining_stack().unwrap_or(0)) + STACK_RESERVE
}

/// Calls `entry` on a new stack that has room for `frame` bytes, and counts it towards the memory cap.
///
/// # Safety
///
/// `entry` may be called with `context` and `slots`.
pub unsafe extern "C" fn on_new_stack(
    context: *mut Context,
    slots: *mut u64,
    entry: Entry,
    frame: usize,
) -> Status {
    let bytes = STACK_SEGMENT + frame;
    // SAFETY: the caller vouches for the three, and no reference to the context spans the call.
    unsafe {
        if abi::reserve_stack(&mut *context, bytes) == Status::Failed {
            return Status::Failed;
        }
        let status = stacker::grow(bytes, || entry(context, slots));
        abi::release_stack(&mut *context, bytes);
        status
    }
}

/// Raises `trap` on the operands in the context, and starts the trace at `site`.
///
/// # Safety
///
/// The operands are what `trap` says.
pub unsafe extern "C" fn raise_at(
    context: &mut Context,
    function: FuncId,
    site: SiteId,
    trap: Trap,
) -> Status {
    let [.., a, b] = context.native;
    // SAFETY: the caller vouches for the operands.
    let status = unsafe { abi::raise(context, trap, a, b) };
    abi::trace_frame(context, function, site);
    status
}

/// Calls a function of [`symbel_bytecode::scalar`], whose convention only Rust knows.
#[allow(improper_ctypes_definitions, reason = "generated code only passes the pointer on")]
pub extern "C" fn apply_unary(function: fn(f64) -> f64, a: f64) -> f64 {
    function(a)
}

/// As [`apply_unary`].
#[allow(improper_ctypes_definitions, reason = "generated code only passes the pointer on")]
pub extern "C" fn apply_binary(function: fn(f64, f64) -> f64, a: f64, b: f64) -> f64 {
    function(a, b)
}

/// Gives the sine and writes the cosine, since systems differ in how they return two floats.
pub extern "C" fn sin_cos(angle: f64, cosine: &mut MaybeUninit<f64>) -> f64 {
    let both = scalar::sin_cos(angle);
    cosine.write(both.1);
    both.0
}

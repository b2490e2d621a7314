//! The slow paths that both engines call.
//!
//! Those that *may collect* need the caller's live references, its operands included, where the
//! collector finds them. No other starts a collection.

#![allow(unused_variables)]

use symbel_bytecode::{FuncId, SiteId, TypeId};

use super::{Context, Status};

/// An error that an instruction raises, with the meaning of the values `a` and `b` of [`raise`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Trap {
    /// `a` was divided by zero.
    DivideByZero,
    /// `a` is no shift count.
    ShiftCount,
    /// The float with the bits `a` has no integer.
    NotAnInt,
    /// A `Require` failed with the [`Fault`](symbel_bytecode::Fault) numbered `a`.
    Require,
    /// `Unwrap` met null.
    Unwrap,
    /// The index `b` is not below the `len`, or for a store the `writable`, of the array `a`.
    ArrayIndex,
    /// The `writable` of the array `a` is 0 at a pop.
    ArrayPop,
    /// The string `a` has no byte at `b`.
    StringIndex,
    /// The set with the type id `a` has no symbol with the id `b`.
    SymbolId,
    /// Calls are nested too deeply.
    Depth,
    /// Control reached an `Unreachable` exit.
    Unreachable,
}

/// Records an error, and gives [`Status::Failed`].
///
/// # Safety
///
/// `a` and `b` are what `trap` says.
pub unsafe extern "C" fn raise(context: &mut Context, trap: Trap, a: u64, b: u64) -> Status {
    Status::Failed
}

/// Adds the frame that a failure is leaving to its trace.
pub extern "C" fn trace_frame(context: &mut Context, function: FuncId, site: SiteId) {}

/// Allocates an object or a boxed enum and writes its header, or fails with 0. May collect.
///
/// # Safety
///
/// `ty` has a body, and the caller writes all its leaves before anything else may collect.
pub unsafe extern "C" fn allocate(context: &mut Context, ty: TypeId) -> u64 {
    0
}

/// Does `NewArray`, or fails with 0. May collect.
///
/// # Safety
///
/// `ty` is an array type.
pub unsafe extern "C" fn new_array(context: &mut Context, ty: TypeId, capacity: i64) -> u64 {
    0
}

/// Makes room for a push that found `len >= capacity`, or fails for a frozen array. May collect.
///
/// # Safety
///
/// `array` is a live array.
pub unsafe extern "C" fn grow_array(context: &mut Context, array: u64) -> Status {
    Status::Failed
}

/// Tells the collector of a reference that is being dropped from the heap while
/// [`Context::marking`] is set. Call it before the store or the pop. It needs no roots and cannot fail.
///
/// # Safety
///
/// `old` is null or a live reference.
pub unsafe extern "C" fn barrier(context: &mut Context, old: u64) {}

/// Gives [`Context::fuel`], which is negative, its next slice, unless a limit or an interrupt stops
/// the script.
pub extern "C" fn refill_fuel(context: &mut Context) -> Status {
    Status::Failed
}

/// Counts `bytes` more of an engine's stack towards the memory cap, or fails. May collect.
pub extern "C" fn reserve_stack(context: &mut Context, bytes: usize) -> Status {
    Status::Ok
}

/// Undoes [`reserve_stack`].
pub extern "C" fn release_stack(context: &mut Context, bytes: usize) {}

/// Calls `function` through its entry if it has one, and else in the interpreter. May collect.
///
/// # Safety
///
/// `slots` holds its arguments and has room for its results.
pub unsafe extern "C" fn call_function(
    context: *mut Context,
    function: FuncId,
    slots: *mut u64,
) -> Status {
    Status::Failed
}

/// Calls `function` in the interpreter, which counts the call's depth. May collect.
///
/// # Safety
///
/// As for [`call_function`].
pub unsafe extern "C" fn call_interpreted(
    context: *mut Context,
    function: FuncId,
    slots: *mut u64,
) -> Status {
    Status::Failed
}

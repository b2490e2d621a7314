//! The slow paths that both engines call.
//!
//! Those that *may collect* need the caller's live references, its operands included, where the
//! collector finds them. No other starts a collection.

use symbel_bytecode::scalar::Undefined;
use symbel_bytecode::{Fault, FuncId, SiteId, TypeId};

use super::{Context, Status, object_bytes};
use crate::host::on_enough_stack;
use crate::object::{Array, Call, Str};
use crate::{ErrorKind, interp};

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
    let undefined = |context: &mut Context, why: Undefined| context.fail(format_args!("{why}"));
    let fault = |context: &mut Context, fault: Fault| context.fail(format_args!("{fault}"));
    let (call, index) = (&mut Call::new(context), b as i64);
    let failed = match trap {
        Trap::DivideByZero => undefined(call, Undefined::DivideByZero(a as i64)),
        Trap::ShiftCount => undefined(call, Undefined::ShiftCount(a as i64)),
        Trap::NotAnInt => undefined(call, Undefined::NotAnInt(f64::from_bits(a))),
        Trap::Require => fault(call, Fault::try_from(a as u32).unwrap_or(Fault::None)),
        Trap::Unwrap => fault(call, Fault::None),
        Trap::ArrayIndex | Trap::ArrayPop => {
            // SAFETY: as the caller promises.
            let array = unsafe { Array::new(a, call.program) };
            match trap {
                Trap::ArrayIndex if b >= array.len() as u64 => call.bad_index(index, array.len()),
                _ if array.is_frozen() => call.frozen("array"),
                _ => call.fail(format_args!("cannot pop from an empty array")),
            }
        }
        Trap::StringIndex => {
            // SAFETY: likewise.
            let len = unsafe { Str::new(a) }.len();
            call.fail(format_args!("index {index} is out of bounds for a string of length {len}"))
        }
        Trap::SymbolId => {
            let set = call.program.module().type_name(TypeId(a as u32));
            call.fail(format_args!("the set `{set}` has no symbol with the id {index}"))
        }
        Trap::Depth => {
            let limit = call.limits.depth;
            call.stop(
                ErrorKind::Depth,
                format_args!("stack overflow: calls nest more than {limit} deep"),
            )
        }
        Trap::Unreachable => call.fail(format_args!("reached code that is marked unreachable")),
    };
    Err(failed).into()
}

/// Adds the frame that a failure is leaving to its trace.
pub extern "C" fn trace_frame(context: &mut Context, function: FuncId, site: SiteId) {
    context.failure.frames.push((function, site));
}

/// Allocates an object or a boxed enum and writes its header, or fails with 0. May collect.
///
/// # Safety
///
/// `ty` has a body, and the caller writes all its leaves before anything else may collect.
pub unsafe extern "C" fn allocate(context: &mut Context, ty: TypeId) -> u64 {
    let words = context.program.shape(ty).words;
    context.allocate(ty, object_bytes(words as u32)).unwrap_or(0)
}

/// Does `NewArray`, or fails with 0. May collect.
///
/// # Safety
///
/// `ty` is an array type.
pub unsafe extern "C" fn new_array(context: &mut Context, ty: TypeId, capacity: i64) -> u64 {
    Call::new(context).new_array_of(ty, capacity).map_or(0, |array| array.done().word())
}

/// Makes room for a push that found `len >= capacity`, or fails for a frozen array. May collect.
///
/// # Safety
///
/// `array` is a live array.
pub unsafe extern "C" fn grow_array(context: &mut Context, array: u64) -> Status {
    let call = &mut Call::new(context);
    // SAFETY: the array is live, and an engine reads its address anew after this call.
    unsafe { Array::new(array, call.program).edit(call).and_then(|array| array.grow(call)).into() }
}

/// Tells the collector of a reference that is being dropped from the heap while
/// [`Context::marking`] is set. Call it before the store or the pop. It needs no roots and cannot fail.
///
/// # Safety
///
/// `old` is null or a live reference.
pub unsafe extern "C" fn barrier(context: &mut Context, old: u64) {
    // SAFETY: as the caller promises.
    unsafe { context.barrier(old) }
}

/// Gives [`Context::fuel`], which is negative, its next slice, unless a limit or an interrupt stops
/// the script.
pub extern "C" fn refill_fuel(context: &mut Context) -> Status {
    context.refill().into()
}

/// Counts `bytes` more of an engine's stack towards the memory cap, or fails. Like [`barrier`], it
/// needs no roots and may end marking.
pub extern "C" fn reserve_stack(context: &mut Context, bytes: usize) -> Status {
    context.reserve_without_collecting(bytes).into()
}

/// Undoes [`reserve_stack`].
pub extern "C" fn release_stack(context: &mut Context, bytes: usize) {
    context.heap.release(bytes);
}

/// Calls `function` through its entry if it has one, and else in the interpreter. Collects only if it does.
///
/// # Safety
///
/// `slots` holds its arguments and has room for its results.
#[inline]
pub unsafe extern "C" fn call_function(
    context: *mut Context,
    function: FuncId,
    slots: *mut u64,
) -> Status {
    // SAFETY: as the caller promises, and an entry does what its function says.
    unsafe {
        match (*context).program.entry((*context).mode, function) {
            Some(entry) => entry(context, slots),
            None => interp::call(context, function, slots),
        }
    }
}

/// Calls `function` in the interpreter, which counts the call's depth, with enough native stack.
///
/// # Safety
///
/// As for [`call_function`].
pub unsafe extern "C" fn call_interpreted(
    context: *mut Context,
    function: FuncId,
    slots: *mut u64,
) -> Status {
    // SAFETY: as the caller promises.
    on_enough_stack(|| unsafe { interp::call(context, function, slots) })
}

//! How a native engine plugs in.
//!
//! Every call of a function by its id asks [`Program::entry`] first, and is interpreted if there
//! is none. An engine fills the entries in when it likes, from any thread.

use std::sync::Arc;

use symbel_bytecode::{BlockId, FuncId};

use super::{Binding, Context, Status};
use crate::Program;

/// Whether code counts fuel and polls for interrupts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// `Burn` does nothing.
    Unmetered = 0,
    /// `Burn` spends [`Context::fuel`].
    Metered = 1,
}

/// Runs a function with the arguments in `slots`. The caller has not counted the call's depth.
pub type Entry = unsafe extern "C" fn(context: *mut Context, slots: *mut u64) -> Status;

/// Runs the rest of an interpreted call from the start of a loop's header.
///
/// `slots` holds the registers that are live there, in ascending order, and takes the function's
/// results. The call's depth is counted already, and a failure adds its frame to the trace.
pub type LoopEntry = Entry;

/// Runs an import. It may be [`Binding::call`] of this `binding` only, which is of the program of
/// `context`. Nothing borrows the context, and `slots` holds the arguments and has room for the results.
pub type ImportFn =
    unsafe extern "C" fn(context: *mut Context, slots: *mut u64, binding: &Binding) -> Status;

/// A compiler to machine code. One engine serves one [`Program`], which owns it.
///
/// # Safety
///
/// Each entry that it publishes does what the bytecode says under the rules of [this
/// module](super), and stays valid until the engine is dropped. Safe code can call these methods with
/// any program, so the engine publishes nothing in one that does not own it.
pub unsafe trait Engine: Send + Sync {
    /// A VM is about to run code in `mode`. This comes once for each VM and mode.
    fn prepare(&self, program: &Arc<Program>, mode: Mode);

    /// The host is about to start a VM, and can spare some milliseconds, as it cannot in a frame.
    fn warm_up(&self, _program: &Arc<Program>, _mode: Mode) {}

    /// How many calls of a function, or rounds of its loops, are "often".
    fn patience(&self) -> u32 {
        500
    }

    /// The interpreter has entered `function` often, and says so again until there is an entry.
    fn function_is_hot(&self, program: &Arc<Program>, mode: Mode, function: FuncId);

    /// The interpreter has gone round the loop at `header` often, and asks again from time to time
    /// until there is an entry.
    fn loop_is_hot(
        &self,
        program: &Arc<Program>,
        mode: Mode,
        function: FuncId,
        header: BlockId,
    ) -> Option<LoopEntry>;

    /// Drops the work that it has not begun and waits for the rest, so that no thread of it outlives a
    /// library that is about to be unloaded.
    fn stop_work(&self) {}
}

//! What a host uses: a [`Vm`], the functions that it binds, and the [`Scope`] of a call.
//!
//! Values cross as words in slots, one or two for each leaf of their layout. An integer is itself, a
//! float its bits, and a vector its lanes, two to a word and the first in the low half. A reference is
//! a *handle*: 0 for null, or else a number that a scope gave out and that is good until that scope
//! ends. The VM checks each handle and its type, so no mistake of the host can harm its memory.

mod checkpoint;
/// Logs what the host does with a VM that a debugger watches: an act with its numbers and its slots or
/// text.
macro_rules! log {
    ($context:expr, $act:ident, text $text:expr) => {
        #[cfg(feature = "debugger")]
        if $context.watching.is_on {
            $context.log_text(crate::debug::Act::$act, $text);
        }
    };
    ($context:expr, $act:ident, [$($number:expr),*] $(, $slots:expr)*) => {
        #[cfg(feature = "debugger")]
        if $context.watching.is_on {
            $context.log(crate::debug::Act::$act, &[&[$($number as u64),*] $(, $slots)*]);
        }
    };
}

mod direct;
mod enter;
mod environment;
mod function;
mod probe;
mod scope;
mod values;
mod vm;

pub use checkpoint::{Checkpoint, ForeignCheckpoint};
pub use direct::Direct;
pub(crate) use enter::{Jobs, abandonment, on_enough_stack, protect};
pub use environment::{Environment, Input, Transition};
pub(crate) use environment::{Sealed, contain};
pub use function::{HostFn, Linked};
pub(crate) use function::{HostFns, call_host};
pub use probe::Probe;
pub use scope::Scope;
pub use values::{ARRAY_WORDS, Strings};
pub use vm::Vm;

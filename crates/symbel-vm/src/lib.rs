//! The Symbel virtual machine: heap, library and interpreter.
//!
//! A verified module is loaded as a [`Program`], [linked](Linked) with the host's functions, and run
//! by any number of [`Vm`]s. The crate does no I/O and has no global state: whatever a script reaches
//! outside goes through a [`HostFn`] or the [`Environment`].
//!
//! | module | job |
//! |---|---|
//! | [`abi`] | what the two engines may assume and call |
//! | `program` | what all VMs of a module share |
//! | `heap` | allocation and collection |
//! | `containers` | the data structures behind texts and graphs |
//! | `object` | safe views of strings, arrays, maps, texts, graphs and records |
//! | `library`, `text` | the built-in functions and printing, on those views |
//! | `interp` | the interpreter |
//! | `debug` | stops and replay, with the feature `debugger` |
//! | `save` | saves and reloads |
//! | `host` | calls and values across the boundary |

pub mod abi;
mod containers;
#[cfg(feature = "debugger")]
pub mod debug;
mod error;
mod heap;
mod host;
mod interp;
mod library;
mod limits;
mod object;
mod program;
mod save;
mod text;

pub use error::{ErrorKind, Frame, LoadError, RuntimeError};
pub use heap::{Root, Stress};
pub use host::{
    ARRAY_WORDS, Checkpoint, Direct, Environment, ForeignCheckpoint, HostFn, Input, Linked, Probe,
    Scope, Strings, Transition, Vm,
};
pub use library::SlotRequest;
pub use limits::{Fuel, InterruptHandle, Limits};
pub use object::Cursor;
pub use program::Program;
pub use save::{Carried, Keeper, Options as SaveOptions, SAVE_ENVELOPE, SaveError, largest_save};

//! A fast, statically typed scripting language for games.

#![forbid(unsafe_code)]

mod engine;
mod error;
mod loader;
mod sources;
mod vm;

pub use engine::Engine;
pub use error::Error;
pub use loader::{Loader, Program};
pub use sources::{Disk, Sources};
pub use symbel_bytecode as bytecode;
pub use symbel_vm::{
    Environment, ErrorKind, Frame, Fuel, Input, InterruptHandle, Limits, RuntimeError, Stress,
    Transition,
};
pub use vm::Vm;

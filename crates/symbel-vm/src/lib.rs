//! The Symbel virtual machine: heap, library and interpreter.

pub mod abi;
mod program;

pub use program::Program;

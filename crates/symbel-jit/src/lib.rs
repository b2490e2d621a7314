//! The native-code engine of Symbel: verified bytecode to machine code, with Cranelift.
//!
//! A [`Jit`] plugs into one [`Program`](symbel_vm::Program), and all the VMs of that program share its
//! code, on any thread. From the outside in:
//!
//! - `engine` and `plan` decide what is compiled when.
//! - `backend` runs Cranelift, links batches into executable memory, and holds the calling convention.
//! - `translate` turns one function into Cranelift's IR, leaving out the checks that it can prove.
//! - `runtime` is what generated code calls, besides the VM's slow paths.

mod backend;
mod engine;
mod plan;
mod runtime;
mod translate;

use std::{fmt, io};

pub use engine::Jit;

/// How a [`Jit`] works.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// When it compiles.
    pub policy: Policy,
    /// Whether it names its code in `/tmp/perf-PID.map`, for the `perf` profiler.
    pub perf_map: bool,
}

/// When code is compiled. Under any policy, a function that is too large to compile in linear time
/// is interpreted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// The loops of a small program are compiled when a VM [warms up](symbel_vm::Vm::warm_up). All
    /// else is interpreted until it is hot, and is then compiled in the background.
    #[default]
    Adaptive,
    /// Everything is compiled before the program starts.
    Eager,
    /// For testing the switches between the engines: a function or a loop is compiled alone, on the
    /// script's own thread, as soon as it repeats.
    Switching,
}

/// Why no code can be generated here.
#[derive(Debug)]
pub enum Unsupported {
    /// The processor is neither x86-64 with SSE4.1 nor AArch64.
    Processor,
    /// The system refuses to make memory executable.
    Memory(io::Error),
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unsupported::Processor => {
                f.write_str("native code needs an x86-64 processor with SSE4.1, or AArch64")
            }
            Unsupported::Memory(error) => {
                write!(f, "this system does not allow generated code to run: {error}")
            }
        }
    }
}

impl std::error::Error for Unsupported {}

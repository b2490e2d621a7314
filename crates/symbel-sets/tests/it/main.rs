//! The tests of `symbel-sets`, in one binary. Nothing here may need `unsafe`.

#![forbid(unsafe_code)]

mod cli;
mod collections;
mod help;
mod machine;
mod saving;
mod sets;

// These run `rustc` and `cc`, with options that are particular to ELF linkers.
#[cfg(target_os = "linux")]
mod c;
#[cfg(target_os = "linux")]
mod linking;
#[cfg(target_os = "linux")]
mod misuse;
#[cfg(target_os = "linux")]
mod plugins;
#[cfg(target_os = "linux")]
mod toolchain;

#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/commands.rs"]
mod commands_example;
#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/flags.rs"]
mod flags_example;
#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/states.rs"]
mod states_example;

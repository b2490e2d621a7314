//! One module for each command, with its `Args` and its `execute`.

pub mod build;
pub mod check;
pub mod disasm;
pub mod run;
pub mod test;

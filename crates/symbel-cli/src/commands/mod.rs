//! One module for each command, with its `Args` and its `execute`.

pub mod build;
pub mod check;
pub mod completions;
pub mod dap;
pub mod debug;
pub mod disasm;
pub mod doc;
pub mod fmt;
pub mod lsp;
pub mod map;
pub mod new;
pub mod publish;
pub mod repl;
pub mod run;
pub mod test;

//! The debug adapter, and its client for a terminal.

mod commands;
mod launch;
mod link;
mod terminal;

pub use launch::{Keys, adapt};
pub use link::Link;
pub use terminal::Terminal;

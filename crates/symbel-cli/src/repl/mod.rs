//! The workings of `symbel repl`.
//!
//! Each input is cut into [`pieces`]. For each, the [`session`] writes a [`draft`] of a whole program:
//! the declarations so far, and one function with the new code. It reloads that into its VM and calls
//! the function. So values and jobs live on in the VM, and nothing runs twice.

mod draft;
mod pieces;
mod session;
mod terminal;

pub use pieces::is_unfinished;
pub use session::Session;
pub use terminal::Line;

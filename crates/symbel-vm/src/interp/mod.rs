//! The interpreter.
//!
//! It does not run bytecode as it stands. At its first call a function is translated to *threaded
//! code*, a stream of 32-bit words in which the address of each handler is followed by its operands.
//! Time goes into jumping from handler to handler, so the aim is that few handlers do much:
//!
//! - [`shape`] names the parts that a handler is built of, such as "the sum of" and "a field of".
//!   [`handlers`] gives each part its behaviour, once.
//! - [`catalogue`] lists the combinations of parts that are compiled to handlers. A new fusion is one
//!   more row there.
//! - [`translate`] describes each instruction as a tree of the same parts, and covers the trees with
//!   as few rows as it can.
//! - [`machine`] is what a handler works on, and [`dispatch`] runs one after another. The [`driver`]
//!   starts them, and deals with whatever makes them stop.
//! - [`code`] keeps the translations, which all VMs of a program share. [`stack`] keeps the frames of
//!   one VM, and [`roots`] finds the references in them.
//!
//! Handlers check no more than the bytecode asks for. They trust the verifier for the kinds of
//! registers, and the translator for writing the operands that they read. The `checked` feature
//! asserts as the code runs that slots lie in their frame, and that references have their kinds.

mod catalogue;
#[cfg(feature = "checked")]
mod checked;
mod code;
mod dispatch;
mod driver;
mod handlers;
#[cfg(feature = "debugger")]
pub(crate) mod inspect;
mod machine;
mod roots;
mod shape;
mod stack;
#[cfg(test)]
mod tests;
mod translate;
mod value;

pub(crate) use code::Code;
pub(crate) use driver::call;
pub(crate) use stack::{Stack, visit_roots};

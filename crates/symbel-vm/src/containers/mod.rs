//! The data structures behind `text` and `graph`.
//!
//! They work on borrowed slices, refer to their parts by number, and never allocate. Before a change
//! they tell how much room it may need, so that nothing can fail once it has begun.

#![forbid(unsafe_code)]

pub mod chunks;
pub mod network;
mod queue;
pub mod route;

//! The VM through its public interface, on modules that are built by hand.

mod arrays;
mod graphs;
mod host;
mod maps;
mod memory;
mod nonsense;
mod strings;
mod support;
mod texts;

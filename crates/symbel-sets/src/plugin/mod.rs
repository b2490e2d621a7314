//! Symbols from shared libraries that are loaded at run time.
//!
//! A plugin is a `cdylib` that depends on the crate that declares a set, declares symbols, and
//! calls [`export_sets!`](crate::export_sets). It is an *image* of its own, with its own ids and
//! its own copy of every symbol in the crates that it shares with the host. The host loads it with
//! `Plugin::load` and adds it to a `Catalog`, which checks the layout, matches the copies with the
//! host's by name, and gives each symbol a two-part id. Only the host needs the `plugins` feature.

#[doc(hidden)]
pub mod abi;
#[cfg(feature = "plugins")]
mod catalog;
#[cfg(feature = "plugins")]
mod load;

#[cfg(feature = "plugins")]
pub use catalog::{Catalog, Member, WideId};
#[cfg(feature = "plugins")]
pub use load::{Plugin, PluginError};

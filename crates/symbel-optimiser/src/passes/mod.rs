//! The rewrites of one function, other than the simplifier. Each takes a tidy body in SSA form.

pub mod hoist;
pub mod literals;
pub mod peel;
pub mod promote;
pub mod prune;
pub mod scalarise;
pub mod select;
pub mod sink;
pub mod stores;
pub mod thread;

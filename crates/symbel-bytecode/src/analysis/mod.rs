//! Facts about code that the verifier, the optimiser and both engines share.
//!
//! None of these recurses, and each takes close to linear time, since functions may be huge.

mod cfg;
mod dominators;
mod effects;
mod liveness;
mod loops;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use effects::{Effects, Location, Summary, freezable_types};
pub use liveness::{Liveness, RegSet};
pub use loops::{Loop, LoopId, Loops};

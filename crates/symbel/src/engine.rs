//! The choice between native code and the interpreter.

use symbel_vm::abi;

/// What runs a program. Its output is the same on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Machine code: a small program at once, a large one as it gets hot. Where no code can be
    /// generated, or without the `jit` feature, this is the interpreter.
    #[default]
    Native,
    /// The interpreter alone.
    Interpreter,
    /// For tests: machine code for everything, before the first call.
    NativeEager,
    /// For tests: changes from the interpreter to machine code early and at fixed points.
    NativeSwitching,
}

impl Engine {
    #[cfg(feature = "jit")]
    pub(crate) fn create(self, perf_map: bool) -> Option<Box<dyn abi::Engine>> {
        use symbel_jit::{Jit, Options, Policy};
        let policy = match self {
            Engine::Native => Policy::Adaptive,
            Engine::Interpreter => return None,
            Engine::NativeEager => Policy::Eager,
            Engine::NativeSwitching => Policy::Switching,
        };
        Some(Box::new(Jit::new(Options { policy, perf_map }).ok()?))
    }

    #[cfg(not(feature = "jit"))]
    pub(crate) fn create(self, _perf_map: bool) -> Option<Box<dyn abi::Engine>> {
        None
    }
}

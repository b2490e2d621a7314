//! Goes from each handler to the next, until one stops.
//!
//! With `sibling_calls`, which the build script decides, a handler ends by jumping to the next with
//! the whole machine in argument registers. That holds as long as every part is inlined and lets the
//! address of no local escape. Otherwise the same handlers return to a loop.

#![allow(unsafe_code)]

pub use chosen::{Handler, handler, run};

#[cfg(not(sibling_calls))]
mod chosen {
    use crate::interp::handlers::{Flow, Statement};
    use crate::interp::machine::{Machine, Outcome, Stop};

    pub type Handler = fn(&mut Machine) -> Outcome<Flow>;

    /// The handler that runs `S`.
    pub const fn handler<S: Statement>() -> Handler {
        S::run
    }

    /// Runs from the handler that `m` is at, and leaves `m` where it stopped.
    pub fn run(m: &mut Machine) -> Stop {
        loop {
            if let Err(stop) = m.function::<Handler>()(m) {
                return stop;
            }
        }
    }
}

#[cfg(sibling_calls)]
#[allow(improper_ctypes_definitions, reason = "both sides of each call are compiled together")]
mod chosen {
    use crate::interp::handlers::{Flow, Statement};
    use crate::interp::machine::{Accumulators, Address, Machine, Packed, Reason, Stop};

    /// Runs from the handler that `m` is at, and leaves `m` where it stopped.
    pub fn run(m: &mut Machine) -> Stop {
        let reason = next(*m);
        let stack = m.stack();
        let (top, [a, b]) = (stack.top, stack.stop_values);
        (m.pc, m.frame) = (top.pc, top.frame);
        Stop { reason, a, b }
    }

    #[inline(always)]
    fn next(mut m: Machine) -> Reason {
        let handler: Handler = m.pc.read();
        let (context, Accumulators { int, float, vector }) = m.rest();
        // SAFETY: the machine is passed on as it is, at the handler that is called.
        unsafe { handler(m.take(0), m.frame, int, context, float, vector) }
    }

    macro_rules! with_convention {
        ($abi:literal) => {
            pub type Handler =
                unsafe extern $abi fn(Address, Address, i64, Address, f64, Packed) -> Reason;

            /// The handler that runs `S`.
            pub const fn handler<S: Statement>() -> Handler {
                handle::<S>
            }

            unsafe extern $abi fn handle<S: Statement>(
                pc: Address,
                frame: Address,
                int: i64,
                context: Address,
                float: f64,
                vector: Packed,
            ) -> Reason {
                let accumulators = Accumulators { int, float, vector };
                // SAFETY: these are the parts of the machine that `next` took apart.
                let mut m = unsafe { Machine::new(pc.plus(8u32), frame, context, accumulators) };
                match S::run(&mut m) {
                    Ok(Flow::Next) => next(m),
                    Ok(Flow::Jumped) => next(m),
                    Err(Stop { reason, a, b }) => stopped(m.pc, m.frame, a, m.rest().0, b, reason),
                }
            }

            #[cold]
            #[inline(never)]
            extern $abi fn stopped(
                pc: Address,
                frame: Address,
                a: i64,
                context: Address,
                b: i64,
                reason: Reason,
            ) -> Reason {
                // SAFETY: these are the parts of a machine, which is only used to reach the stack.
                let mut m = unsafe { Machine::new(pc, frame, context, Accumulators::UNKNOWN) };
                let stack = m.stack();
                (stack.top.pc, stack.top.frame, stack.stop_values) = (pc, frame, [a, b]);
                // Were the result known, callers would call this and return it themselves.
                std::hint::black_box(reason)
            }
        };
    }

    // Windows' own convention has too few argument registers.
    #[cfg(target_arch = "x86_64")]
    with_convention!("sysv64-unwind");
    #[cfg(not(target_arch = "x86_64"))]
    with_convention!("C-unwind");
}

/// Gives `N`, in a way that keeps the compiler from turning the branch that leads here into a
/// computation, for which the address of the next handler would have to wait.
#[inline(always)]
pub fn keep_branch<const N: u64>() -> u64 {
    #[allow(unused_mut, reason = "only sibling calls need hiding it")]
    let mut value = N;
    // SAFETY: there are no instructions.
    #[cfg(sibling_calls)]
    unsafe {
        std::arch::asm!("/* {} {} */", const N, inout(reg) value, options(nomem, nostack, preserves_flags));
    }
    value
}

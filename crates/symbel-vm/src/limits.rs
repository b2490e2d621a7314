//! What a host allows a script to spend, and the meter that counts fuel.
//!
//! Engines see only a slice of the fuel. The limits and the interrupt flag are checked between slices.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::{Context, Mode};
use crate::error::{ErrorKind, Outcome, Reach, RuntimeError};

/// The most fuel between two looks at the interrupt flag.
const SLICE: u64 = 8192;

/// How much fuel scripts have. A unit is a call, a round of a loop, or 64 bytes of a library
/// function's work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fuel {
    /// No limit.
    #[default]
    Unlimited,
    /// This much for each call from the host, with all that it calls.
    PerCall(u64),
    /// This much for all calls from now on.
    Total(u64),
}

/// What a VM may spend. The default is 256 MiB, 100,000 nested calls and unlimited fuel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The fuel of calls.
    pub fuel: Fuel,
    /// The fuel of one job in one tick. A job that uses it up fails, and the others go on.
    pub turn_fuel: Option<u64>,
    /// The bytes of the heap, the stacks and all else that a script makes the VM hold. A script stops
    /// when a full collection leaves less than it needs, or less than a 64th of this.
    pub memory: Option<usize>,
    /// How deeply calls may nest.
    pub depth: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { fuel: Fuel::Unlimited, turn_fuel: None, memory: Some(256 << 20), depth: 100_000 }
    }
}

/// Stops a VM's script from any thread.
#[derive(Clone, Debug, Default)]
pub struct InterruptHandle(Arc<AtomicBool>);

impl InterruptHandle {
    /// Ends the running call soon, or else the next one, with [`ErrorKind::Interrupt`].
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Withdraws an interrupt that has not ended a call yet.
    pub fn cancel(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

/// The work of a library function that one unit of fuel pays for.
pub const BYTES_PER_FUEL: usize = 64;

/// Counts fuel. The ends are values of [`Context::fuel_spent`].
#[derive(Clone)]
pub(crate) struct Meter {
    /// The sum of all slices.
    granted: u64,
    call_end: u64,
    pub turn_end: u64,
    pub interrupt: Option<InterruptHandle>,
}

impl Default for Meter {
    fn default() -> Meter {
        Meter { granted: 0, call_end: u64::MAX, turn_end: u64::MAX, interrupt: None }
    }
}

impl Context {
    pub(crate) fn set_limits(&mut self, limits: Limits) {
        #[cfg(feature = "debugger")]
        self.watching.forget();
        self.limits = limits;
        self.depth = limits.depth.into();
        self.meter.call_end = match limits.fuel {
            Fuel::Total(units) => self.fuel_spent().saturating_add(units),
            Fuel::Unlimited | Fuel::PerCall(_) => u64::MAX,
        };
        self.choose_mode();
    }

    pub(crate) fn choose_mode(&mut self) {
        let limited = self.limits.fuel != Fuel::Unlimited || self.limits.turn_fuel.is_some();
        let metered = limited || self.meter.interrupt.is_some();
        self.mode = if metered { Mode::Metered } else { Mode::Unmetered };
        self.end_slice();
    }

    pub(crate) fn fuel_spent(&self) -> u64 {
        self.meter.granted.wrapping_sub(self.fuel as u64)
    }

    /// Makes the next unit that is spent check the limits.
    fn end_slice(&mut self) {
        self.meter.granted = self.fuel_spent();
        self.fuel = 0;
    }

    /// Starts the fuel of a call from the host that no other is around.
    pub(crate) fn start_meter(&mut self) {
        if let Fuel::PerCall(units) = self.limits.fuel {
            self.meter.call_end = self.fuel_spent().saturating_add(units);
        }
        self.meter.turn_end = u64::MAX;
        self.end_slice();
    }

    /// Starts or ends the fuel of a job's turn.
    pub(crate) fn meter_turn(&mut self, begins: bool) {
        let units = self.limits.turn_fuel.filter(|_| begins);
        self.meter.turn_end = self.fuel_spent().saturating_add(units.unwrap_or(u64::MAX));
        self.end_slice();
    }

    /// Spends the fuel for work on `bytes` that is about to be done.
    #[inline(always)]
    pub(crate) fn charge(&mut self, bytes: usize) -> Outcome {
        self.spend(bytes);
        if self.fuel < 0 { self.refill() } else { Ok(()) }
    }

    /// Spends the fuel for work on `bytes`, and leaves the check to whoever spends next.
    #[inline(always)]
    pub(crate) fn spend(&mut self, bytes: usize) {
        self.fuel = self.fuel.wrapping_sub((bytes / BYTES_PER_FUEL) as i64);
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn refill(&mut self) -> Outcome {
        self.end_slice();
        let Meter { granted: spent, call_end, turn_end, ref interrupt } = self.meter;
        if interrupt.as_ref().is_some_and(|handle| handle.0.load(Ordering::Relaxed)) {
            return Err(self.stop(ErrorKind::Interrupt, format_args!("the script was interrupted")));
        }
        if let (true, Fuel::PerCall(units) | Fuel::Total(units)) =
            (spent > call_end, self.limits.fuel)
        {
            return Err(
                self.stop(ErrorKind::Fuel, format_args!("out of fuel: the limit is {units}"))
            );
        }
        if let (true, Some(units)) = (spent > turn_end, self.limits.turn_fuel) {
            let message = format!("out of fuel: the limit for a job's turn is {units}");
            let error = RuntimeError::of_kind(ErrorKind::Fuel, message);
            return Err(self.throw(error.reaching(Reach::Job)));
        }
        let slice = if self.mode == Mode::Metered { SLICE } else { 1 << 48 };
        let slice = slice.min(call_end.min(turn_end).saturating_sub(spent));
        self.meter.granted = spent.wrapping_add(slice);
        self.fuel = slice as i64;
        Ok(())
    }
}

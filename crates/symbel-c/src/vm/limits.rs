//! What a script may spend, and the collector.

use std::mem::MaybeUninit;
use std::time::Duration;

use symbel::{Fuel, InterruptHandle};

use super::VmPointer;
use crate::error::{Failure, Status, report};
use crate::ffi::{given, produce};

/// What a script may spend. A member that is 0 has its default.
#[repr(C)]
pub struct Limits {
    /// The fuel of each call or tick. By default there is no limit, and a loop can run for ever.
    call_fuel: u64,
    /// In place of that, the fuel of all calls from now on.
    total_fuel: u64,
    /// The fuel of one job in one tick. A job that uses it up fails, and the others go on.
    turn_fuel: u64,
    /// In bytes; 256 MiB by default. `SIZE_MAX` lifts the cap.
    memory: usize,
    /// How deeply calls may nest; 100,000 by default.
    depth: u32,
}

/// What a VM has spent.
#[repr(C)]
#[derive(Default)]
pub struct Usage {
    /// The fuel spent under a limit.
    fuel: u64,
    /// The bytes that count towards the cap, garbage included.
    memory: usize,
}

/// Stops a VM's script from any thread. It may outlast the VM.
pub struct Interrupter(InterruptHandle);

/// Replaces all the limits of a VM.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_limits(vm: VmPointer<'_>, limits: Option<&Limits>) -> Status {
    report(|| {
        let (wanted, default) = (given(limits, "the limits")?, symbel::Limits::default());
        let limits = symbel::Limits {
            fuel: match (wanted.call_fuel, wanted.total_fuel) {
                (0, 0) => Fuel::Unlimited,
                (units, 0) => Fuel::PerCall(units),
                (0, units) => Fuel::Total(units),
                _ => {
                    return Err(Failure::misuse(format_args!(
                        "give `call_fuel` or `total_fuel`, not both"
                    )));
                }
            },
            turn_fuel: Some(wanted.turn_fuel).filter(|&units| units != 0),
            memory: match wanted.memory {
                0 => default.memory,
                usize::MAX => None,
                bytes => Some(bytes),
            },
            depth: if wanted.depth == 0 { default.depth } else { wanted.depth },
        };
        vm.set(|vm| vm.set_limits(limits))
    })
}

/// Tells what a VM has spent.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_get_usage(
    vm: VmPointer<'_>,
    usage: Option<&mut MaybeUninit<Usage>>,
) -> Status {
    produce(usage, || {
        vm.idle(|vm, _| Ok(Usage { fuel: vm.fuel_spent(), memory: vm.memory_used() }))
    })
}

/// Frees all that is unreachable now, and destroys the host's objects among it.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_collect(vm: VmPointer<'_>) -> Status {
    report(|| vm.set(symbel::Vm::collect))
}

/// Does the collector's work ahead of time for at most about `seconds`, such as the rest of a frame.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_collect_for(vm: VmPointer<'_>, seconds: f64) -> Status {
    // A frame that has overrun has a negative rest, and NaN becomes 0 too.
    let duration = Duration::from_nanos((seconds * 1e9) as u64);
    report(|| vm.set(|vm| _ = vm.collect_for(duration)))
}

/// Makes the means to stop a VM's script. From now on the VM runs code that polls for it.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_interrupter_new(
    vm: VmPointer<'_>,
    interrupter: Option<&mut MaybeUninit<Option<Box<Interrupter>>>>,
) -> Status {
    produce(interrupter, || vm.idle(|vm, _| Ok(Some(Box::new(Interrupter(vm.interrupt_handle()))))))
}

/// Ends the running call soon, or else the next one, with `SYMBEL_INTERRUPTED`. A signal handler may
/// call this.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_interrupt(interrupter: Option<&Interrupter>) -> Status {
    report(|| given(interrupter, "the interrupter").map(|interrupter| interrupter.0.interrupt()))
}

/// Withdraws an interrupt that has not ended a call yet.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_interrupt_cancel(interrupter: Option<&Interrupter>) -> Status {
    report(|| given(interrupter, "the interrupter").map(|interrupter| interrupter.0.cancel()))
}

/// Frees an interrupter.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_interrupter_free(interrupter: Option<Box<Interrupter>>) {
    drop(interrupter);
}

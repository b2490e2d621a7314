//! Lets a debugger attach. Without the feature the exports remain and fail, so one header fits every build.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::VmPointer;
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Text, produce};
use crate::host::Host;

/// Where a VM listens for debuggers.
#[repr(C)]
pub struct DebugServer {
    port: u16,
    /// What a client must present. Those of the same user on this machine find it by themselves.
    token: [c_char; 64],
}

impl Default for DebugServer {
    fn default() -> DebugServer {
        DebugServer { port: 0, token: [0; 64] }
    }
}

#[cfg(feature = "debugger")]
impl super::Vm {
    /// Lets a client in or out, unless a script is running.
    #[inline]
    pub(super) fn attend(&self) {
        if let Ok(Some(core)) = self.core.try_borrow_mut().as_deref_mut() {
            core.vm.attend(&mut core.host);
        }
    }
}

#[cfg(feature = "debugger")]
fn listen(vm: &mut symbel::Vm<Host>, address: &str, waits: bool) -> Result<DebugServer> {
    let debugger = vm.debug(address).map_err(|error| Failure::new(Status::Error, error))?;
    let port = debugger.address().map_or(0, |address| address.port());
    let mut server = DebugServer { port, ..DebugServer::default() };
    let token = debugger.token().unwrap_or_default().bytes();
    server.token[..63].iter_mut().zip(token).for_each(|(to, from)| *to = from as c_char);
    if waits {
        debugger.wait_for_client();
    }
    Ok(server)
}

#[cfg(not(feature = "debugger"))]
fn listen(_: &mut symbel::Vm<Host>, _: &str, _: bool) -> Result<DebugServer> {
    Err(Failure::misuse(format_args!("the library was built without the feature `debugger`")))
}

/// Lets debuggers attach at `address`: a port on loopback, or `host:port`. Port 0 is any free one.
/// With `wait`, it blocks until one has. `server` may be null. It needs the feature `debugger`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_debug(
    vm: VmPointer<'_>,
    address: Text<'_>,
    wait: bool,
    server: Option<&mut MaybeUninit<DebugServer>>,
) -> Status {
    produce(server.or(Some(&mut MaybeUninit::uninit())), || {
        vm.idle(|vm, _| listen(vm, address.get("the address")?, wait))
    })
}

/// Stops listening for debuggers, and ends the session of one that is attached.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_debug_stop(vm: VmPointer<'_>) -> Status {
    report(|| {
        vm.set(|_vm| {
            #[cfg(feature = "debugger")]
            _vm.set_debugger(None);
        })
    })
}

//! A VM as C holds it.
//!
//! The host passes the same pointer inside its functions as outside. So a VM is only ever shared, and is
//! in one of three states: idle, when its core can be borrowed; in a host function, which has lent it
//! the scope; or busy, as in a destructor, when all that would enter it is refused.

mod calls;
mod debugging;
mod environment;
mod limits;
mod objects;
mod saves;

use std::cell::{Cell, RefCell, RefMut};
use std::ffi::{CString, c_void};
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Arc;

use foldhash::HashMap;
use symbel::Scope;

use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Data, given, produce};
use crate::host::Host;
use crate::loader::{Program, leave};
use crate::value::Store;

/// The globals, heap and jobs of one instance of a program. One thread at a time may use it.
pub struct Vm {
    /// Empty only while it is made and freed.
    core: RefCell<Option<Core>>,
    lent: Cell<Option<NonNull<Scope<'static, Host>>>>,
    pub(crate) state: Data,
    pub(crate) store: Arc<Store>,
    /// By signature.
    functions: RefCell<HashMap<String, Box<calls::Function>>>,
}

struct Core {
    vm: symbel::Vm<Host>,
    host: Host,
    /// About the last restore or reload.
    notes: CString,
}

/// A `symbel_vm *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct VmPointer<'a>(Option<&'a Vm>);

impl<'a> VmPointer<'a> {
    #[inline]
    fn get(self) -> Result<&'a Vm> {
        given(self.0, "the VM")
    }

    /// Runs `action` on a VM in which no script runs.
    #[inline]
    fn idle<R>(
        self,
        action: impl FnOnce(&mut symbel::Vm<Host>, &mut Host) -> Result<R>,
    ) -> Result<R> {
        let mut core = self.get()?.core()?;
        let Core { vm, host, .. } = &mut *core;
        action(vm, host)
    }

    /// The same for a change that cannot fail.
    fn set(self, change: impl FnOnce(&mut symbel::Vm<Host>)) -> Result {
        self.get()?.core().map(|mut core| change(&mut core.vm))
    }
}

impl Vm {
    #[inline(always)]
    fn core(&self) -> Result<RefMut<'_, Core>> {
        let core = self.core.try_borrow_mut().ok();
        core.and_then(|core| RefMut::filter_map(core, Option::as_mut).ok())
            .ok_or_else(|| self.busy())
    }

    #[cold]
    fn busy(&self) -> Failure {
        let place = if self.lent.get().is_some() { "a host function" } else { "this callback" };
        Failure::misuse(format_args!("a VM cannot do this inside {place}"))
    }

    /// Runs `action` in the scope of the host function that runs, or else in a new one.
    #[inline(always)]
    pub(crate) fn enter<R>(
        &self,
        action: impl FnOnce(&mut Scope<'_, Host>) -> Result<R>,
    ) -> Result<R> {
        let lent = Restore(self, self.lent.take());
        let (mut core, mut fresh);
        let scope = match lent.1 {
            // SAFETY: the scope is lent, and was just taken, so this is its only use.
            Some(lent) => unsafe { lent.cast().as_mut() },
            None => {
                core = self.core()?;
                let Core { vm, host, .. } = &mut *core;
                fresh = vm.scope(host)?;
                &mut fresh
            }
        };
        action(scope)
    }

    /// Lets what the host calls during `action` use `scope`.
    ///
    /// # Safety
    ///
    /// The scope is of this VM, and nothing else uses it meanwhile.
    #[inline(always)]
    pub(crate) unsafe fn lending<R>(
        &self,
        scope: NonNull<Scope<'static, Host>>,
        action: impl FnOnce() -> R,
    ) -> R {
        let _lent = Restore(self, self.lent.replace(Some(scope)));
        action()
    }

    #[inline]
    pub(crate) fn is_lent(&self, scope: NonNull<Scope<'static, Host>>) -> bool {
        self.lent.get() == Some(scope)
    }
}

/// Puts back what a VM had been lent.
struct Restore<'a>(&'a Vm, Option<NonNull<Scope<'static, Host>>>);

impl Drop for Restore<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.lent.set(self.1);
    }
}

/// Makes a VM in which nothing has run yet. Its host functions and callbacks get `state`. It prints to
/// `stdout`, has the default limits, and lets its script reach no file, clock or input.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_vm_new(
    program: Option<&Program>,
    state: *mut c_void,
    vm: Option<&mut MaybeUninit<*mut Vm>>,
) -> Status {
    produce(vm, || {
        let (program, state) = (given(program, "the program")?, Data(state));
        let mut vm = symbel::Vm::new(&program.inner);
        vm.set_environment(environment::Callbacks::none(state));
        let (core, lent, functions) = Default::default();
        let store = Arc::<Store>::default();
        let shell = NonNull::from(Box::leak(Box::new(Vm {
            core,
            lent,
            state,
            store: Arc::clone(&store),
            functions,
        })));
        let host =
            Host { vm: shell, state, store, draft: None, registry: Arc::clone(&program.registry) };
        // SAFETY: it was just made.
        unsafe { shell.as_ref() }.core.replace(Some(Core { vm, host, notes: CString::default() }));
        Ok(shell.as_ptr())
    })
}

/// Frees a VM with all the values and functions that came from it, and destroys the host's objects in
/// it. It fails only inside one of the VM's own callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_vm_free(vm: *mut Vm) -> Status {
    report(|| {
        // SAFETY: the host passes a VM that it has not freed.
        let Some(shell) = (unsafe { vm.as_ref() }) else { return Ok(()) };
        shell.core().map(|core| leave(core.vm.program(), &core.host.registry))?;
        // The core goes first, since the destructors that it runs may release values.
        *shell.core.borrow_mut() = None;
        // SAFETY: it came from a box, and no call of it is under way.
        drop(unsafe { Box::from_raw(vm) });
        Ok(())
    })
}

/// Initialises the globals, and calls `main` if there is one. Whatever else needs the globals also
/// initialises them, once.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_start(vm: VmPointer<'_>) -> Status {
    report(|| vm.idle(|vm, host| Failure::of_scripts(vm.start(host).err().into_iter().collect())))
}

/// Advances time by `dt` seconds and runs each job that is due. A job that fails does not stop the
/// others: `symbel_errors` lists them all, and the status is that of the last.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_tick(vm: VmPointer<'_>, dt: f64) -> Status {
    report(|| vm.idle(|vm, host| Failure::of_scripts(vm.tick(host, dt))))
}

/// Counts the jobs that have not ended.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_job_count(
    vm: VmPointer<'_>,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    produce(count, || vm.idle(|vm, host| Ok(vm.job_count(host)?)))
}

/// Starts the random sequence over, as a script's `seed(n)` does.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_seed(vm: VmPointer<'_>, n: i64) -> Status {
    report(|| vm.set(|vm| vm.seed(n)))
}

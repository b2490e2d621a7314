//! The functions of the host, and the program that they are bound to.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use symbel_bytecode::{Import, Provider};

use super::Scope;
use super::environment::contain;
use crate::abi::{Binding, Context, Status};
use crate::object::{address, pointer};
use crate::program::Signature;
use crate::{LoadError, Program, RuntimeError};

/// A host function with its state's type forgotten. It may be called only as an import of a VM whose
/// [`Context::state`] has that type.
#[derive(Clone)]
pub(crate) struct Erased {
    /// A bare pointer with the convention of an import, so that [`call_host`] only jumps to it.
    enter: unsafe extern "C" fn(*mut Context, *mut u64, &Binding, u64) -> Status,
    /// The address of what `_owner` holds, which is the last argument of `enter`.
    closure: u64,
    _owner: Arc<dyn Send + Sync>,
}

/// The function behind each import, or `None` for the library's.
pub(crate) type HostFns = Arc<[Option<Erased>]>;

/// A function that scripts can call in a host whose state is an `S`.
pub struct HostFn<S>(Erased, PhantomData<fn(&mut S)>);

impl<S> Clone for HostFn<S> {
    fn clone(&self) -> Self {
        HostFn(self.0.clone(), PhantomData)
    }
}

impl<S> HostFn<S> {
    /// Wraps a function that finds its arguments in the slots and writes its results over them.
    ///
    /// An error or a panic becomes an error of the script.
    pub fn new<F>(function: F) -> HostFn<S>
    where
        F: Fn(&mut Scope<'_, S>, &mut [u64]) -> Result<(), RuntimeError> + Send + Sync + 'static,
        S: 'static,
    {
        let owner = Arc::new(function);
        let closure = address(Arc::as_ptr(&owner));
        HostFn(Erased { enter: enter::<S, F>, closure, _owner: owner }, PhantomData)
    }
}

/// Runs a host function as an import.
///
/// # Safety
///
/// `closure` is the address of a live `F`. The rest are the arguments of an import, in a VM whose state
/// is an `S`.
unsafe extern "C" fn enter<S, F>(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
    closure: u64,
) -> Status
where
    F: Fn(&mut Scope<'_, S>, &mut [u64]) -> Result<(), RuntimeError>,
{
    let signature = &binding.signature;
    // SAFETY: as the caller promises. The engine lends its context and slots, and the scope has ended
    // when the context takes the error.
    unsafe {
        let outcome = contain(|| {
            let function = &*pointer::<F>(closure);
            let slots = std::slice::from_raw_parts_mut(slots, signature.words);
            let scope = || Scope::new(&mut *context, &mut *(*context).state.cast::<S>());
            if signature.is_scalar {
                let mut scope = scope();
                let outcome = function(&mut scope, slots);
                scope.context.unless_abandoned(outcome)
            } else {
                with_handles(scope(), function, signature, slots)
            }
        });
        outcome.map_err(|error| (*context).throw(error)).into()
    }
}

/// # Safety
///
/// `slots` holds live arguments of `signature`.
#[inline(never)]
unsafe fn with_handles<S>(
    mut scope: Scope<'_, S>,
    function: &impl Fn(&mut Scope<'_, S>, &mut [u64]) -> Result<(), RuntimeError>,
    signature: &Signature,
    slots: &mut [u64],
) -> Result<(), RuntimeError> {
    let context = std::ptr::from_ref::<Context>(scope.context);
    // SAFETY: as the caller promises.
    unsafe { scope.context.export(&signature.params, slots) };
    let outcome = function(&mut scope, slots);
    scope.context.unless_abandoned(outcome)?;
    assert!(std::ptr::eq(scope.context, context), "a host function replaced its scope");
    log!(scope.context, Return, [], &slots[..signature.results.words]);
    scope.context.import(&signature.results, slots)
}

/// The body of every import that the host provides.
///
/// # Safety
///
/// As for an [`ImportFn`](crate::abi::ImportFn).
pub(crate) unsafe extern "C" fn call_host(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
) -> Status {
    // SAFETY: these are the arguments of an import.
    unsafe {
        #[cfg(feature = "debugger")]
        if (*context).watching.is_on {
            return call_with_care(context, slots, binding);
        }
        if (*context).has_output() {
            return call_with_care(context, slots, binding);
        }
        call_bound(context, slots, binding)
    }
}

/// [`call_host`] where output waits or a debugger watches.
///
/// # Safety
///
/// As for an [`ImportFn`](crate::abi::ImportFn).
#[cold]
#[inline(never)]
unsafe extern "C" fn call_with_care(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
) -> Status {
    // SAFETY: these are the arguments of an import.
    unsafe {
        if let Err(failed) = (*context).flush() {
            return Err(failed).into();
        }
        let call = || call_bound(context, slots, binding);
        #[cfg(feature = "debugger")]
        if (*context).watching.is_on {
            return crate::debug::call_host(context, slots, binding, call);
        }
        call()
    }
}

/// # Safety
///
/// As for [`call_host`].
#[inline(always)]
unsafe fn call_bound(context: *mut Context, slots: *mut u64, binding: &Binding) -> Status {
    // SAFETY: a context keeps one table for all its life. `Linked<S>` has made that for its program,
    // with a function for each import of the host, and gives it only to a `Vm<S>`.
    unsafe {
        let functions = &*Arc::as_ptr(&(*context).host_fns);
        let function = functions.get_unchecked(binding.import.index()).as_ref().unwrap_unchecked();
        (function.enter)(context, slots, binding, function.closure)
    }
}

/// A program with a function for each of its host imports: all that a [`Vm`](crate::Vm) is made from.
pub struct Linked<S> {
    pub(crate) program: Arc<Program>,
    pub(crate) functions: HostFns,
    state: PhantomData<fn(&mut S)>,
}

impl<S> Clone for Linked<S> {
    fn clone(&self) -> Self {
        Linked {
            program: Arc::clone(&self.program),
            functions: Arc::clone(&self.functions),
            ..*self
        }
    }
}

impl<S> Linked<S> {
    /// Binds each host import of `program` to what `find` gives for its name and types.
    pub fn new(
        program: Arc<Program>,
        mut find: impl FnMut(&str, &Import) -> Option<HostFn<S>>,
    ) -> Result<Linked<S>, LoadError> {
        let functions = program.module().imports.iter().map(|import| match &import.provider {
            Provider::Library(_) => Ok(None),
            Provider::Host(name) => match find(name, import) {
                Some(function) => Ok(Some(function.0)),
                None => Err(LoadError(format!(
                    "the program needs the function `{name}`, which the host lacks"
                ))),
            },
        });
        Ok(Linked { functions: functions.collect::<Result<_, _>>()?, program, state: PhantomData })
    }

    /// Its program.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }
}

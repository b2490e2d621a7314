//! The functions of the host, and the program that they are bound to.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use symbel_bytecode::{Import, Provider};

use super::Scope;
use super::environment::contain;
use crate::abi::{Binding, Context, Status};
use crate::{LoadError, Program, RuntimeError};

/// A host function with its state's type forgotten. It may be called only as an import of a VM whose
/// [`Context::state`] has that type.
type Erased = dyn Fn(*mut Context, *mut u64, &Binding) -> Status + Send + Sync;

/// The function behind each import, or `None` for the library's.
pub(crate) type HostFns = Arc<[Option<Arc<Erased>>]>;

/// A function that scripts can call in a host whose state is an `S`.
pub struct HostFn<S>(Arc<Erased>, PhantomData<fn(&mut S)>);

impl<S> Clone for HostFn<S> {
    fn clone(&self) -> Self {
        HostFn(Arc::clone(&self.0), PhantomData)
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
        let erased = move |context: *mut Context, slots: *mut u64, binding: &Binding| {
            let signature = &binding.signature;
            let outcome = contain(|| {
                // SAFETY: the engine lends its context and slots, which hold the import's arguments.
                // `Linked<S>` gives this function only to a `Vm<S>`, whose scopes lend it an `S`.
                let (mut scope, slots) = unsafe {
                    let slots = std::slice::from_raw_parts_mut(slots, signature.words);
                    (Scope::new(&mut *context, &mut *(*context).state.cast::<S>()), slots)
                };
                if signature.is_scalar {
                    return function(&mut scope, slots);
                }
                // SAFETY: likewise.
                unsafe { scope.context.export(&signature.params, slots) };
                function(&mut scope, slots)?;
                assert!(std::ptr::eq(scope.context, context), "a host function replaced its scope");
                log!(scope.context, Return, [], &slots[..signature.results.words]);
                scope.context.import(&signature.results, slots)
            });
            // SAFETY: the scope has ended.
            outcome.map_err(|error| unsafe { (*context).throw(error) }).into()
        };
        HostFn(Arc::new(erased), PhantomData)
    }
}

/// The body of every import that the host provides.
pub(crate) unsafe extern "C" fn call_host(
    context: *mut Context,
    slots: *mut u64,
    binding: &Binding,
) -> Status {
    // SAFETY: the engine lends its context, which keeps one table of functions for all its life.
    unsafe {
        if let Err(failed) = (*context).flush() {
            return Err(failed).into();
        }
        let function = (&*Arc::as_ptr(&(*context).host_fns))[binding.import.index()].as_deref();
        let call = || function.expect("linking has bound every import")(context, slots, binding);
        #[cfg(feature = "debugger")]
        if (*context).watching.is_on {
            return crate::debug::call_host(context, slots, binding, call);
        }
        call()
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

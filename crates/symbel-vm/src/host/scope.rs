//! A stretch of time in which the host has lent its state to a VM, and holds handles into its heap.

#![allow(unsafe_code)]

use std::sync::Arc;

use symbel_bytecode::{FuncId, Kind, TypeId};

use crate::abi::Context;
use crate::object::Object;
use crate::program::{Signature, Slots};
use crate::{Program, Root, RuntimeError};

/// Calls a VM's functions and reads and makes its values. What its handles refer to stays alive until
/// it ends.
pub struct Scope<'a, S> {
    pub(crate) context: &'a mut Context,
    state: &'a mut S,
    /// How many handles there were before it.
    handles: usize,
    /// The VM's host functions take exactly an `S`.
    invariant: std::marker::PhantomData<fn(S) -> S>,
}

impl<S> Drop for Scope<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        self.context.heap.pinned.truncate(self.handles);
    }
}

impl<'a, S> Scope<'a, S> {
    /// # Safety
    ///
    /// The host functions of `context` were made for `S`.
    #[inline(always)]
    pub(crate) unsafe fn new(context: &'a mut Context, state: &'a mut S) -> Scope<'a, S> {
        Scope {
            handles: context.heap.pinned.len(),
            context,
            state,
            invariant: std::marker::PhantomData,
        }
    }

    /// A scope within this one, whose handles end with it.
    #[inline]
    pub fn nested(&mut self) -> Scope<'_, S> {
        // SAFETY: the context and the type of the state are the same.
        unsafe { Scope::new(self.context, self.state) }
    }

    /// The host's state.
    #[inline(always)]
    pub fn state(&mut self) -> &mut S {
        self.state
    }

    /// The host's state together with a view of the VM's values, so that a function of the state can
    /// borrow its arguments.
    #[inline(always)]
    pub fn split(&mut self) -> (&mut S, super::values::Strings<'_>) {
        (self.state, super::values::Strings(self.context))
    }

    /// The program that the VM runs.
    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.context.program
    }

    #[inline(always)]
    fn lend_state<R>(&mut self, action: impl FnOnce(&mut Context) -> R) -> R {
        let outer =
            std::mem::replace(&mut self.context.state, std::ptr::from_mut(self.state).cast());
        let result = action(self.context);
        self.context.state = outer;
        result
    }

    /// Gives the globals their first values. After an error, it goes on with the one that failed.
    pub fn initialise(&mut self) -> Result<(), RuntimeError> {
        #[cfg(feature = "debugger")]
        if self.context.watching.is_on {
            self.lend_state(|context| context.announce_call(crate::debug::Act::Initialise, &[]))?;
        }
        // SAFETY: the state is lent.
        self.lend_state(|context| unsafe { context.initialise() })
    }

    /// Calls a function with the arguments in `slots`, and leaves its results there. `slots` is at
    /// least as long as both.
    #[inline(always)]
    pub fn call(&mut self, function: FuncId, slots: &mut [u64]) -> Result<(), RuntimeError> {
        #[cfg(feature = "debugger")]
        if self.context.watching.is_on {
            let (act, parts) = (crate::debug::Act::Call, [&[function.0.into()], &*slots]);
            self.lend_state(|context| context.announce_call(act, &parts))?;
        }
        self.lend_state(|context| match context.program.signatures.get(function.index()) {
            // SAFETY: the state is lent, the slots are long enough, and any word is a valid scalar.
            Some(signature) if signature.is_scalar && signature.words <= slots.len() => unsafe {
                context.enter(function, slots.as_mut_ptr())
            },
            // SAFETY: the state is lent.
            _ => unsafe { context.enter_with_handles(function, slots) },
        })
    }

    /// Calls a method of `interface`, or with method 0 a function value, on the object in `slots[0]`.
    pub fn call_method(
        &mut self,
        interface: TypeId,
        method: u32,
        slots: &mut [u64],
    ) -> Result<(), RuntimeError> {
        let ty = self.context.object(slots.first().copied().unwrap_or(0))?.ty();
        let methods = self.program().module().implementation(ty, interface);
        match methods.and_then(|methods| methods.get(method as usize)) {
            Some(&function) => self.call(function, slots),
            None => Err(self.context.mismatch(ty, "an object with that method")),
        }
    }

    /// Keeps an object beyond this scope.
    pub fn root(&mut self, handle: u64) -> Result<Root, RuntimeError> {
        let object = self.context.object(handle)?.word();
        let root = self.context.heap.roots.insert(object);
        log!(self.context, Root, [handle, root.index()]);
        Ok(root)
    }

    /// A handle to the object of `root`.
    pub fn local(&mut self, root: &Root) -> Result<u64, RuntimeError> {
        let object =
            self.context.heap.roots.get(root).ok_or_else(|| misuse("an object of another VM"))?;
        if object == 0 {
            return Err(misuse(
                "an object that it got after the checkpoint that the VM is back at",
            ));
        }
        log!(self.context, Local, [root.index()]);
        Ok(self.context.handle(object))
    }
}

/// The error for something that the host should not have passed.
#[cold]
pub(super) fn misuse(what: &str) -> RuntimeError {
    RuntimeError::new(format!("the host passed {what}"))
}

impl Context {
    /// A new handle to a live object, or 0 for null.
    #[inline]
    pub(crate) fn handle(&mut self, object: u64) -> u64 {
        if object == 0 {
            return 0;
        }
        self.heap.pinned.push(object);
        self.heap.pinned.len() as u64
    }

    /// The object of a handle. It stays alive while the handle's scope does.
    #[inline]
    pub(crate) fn object<'a>(&self, handle: u64) -> Result<Object<'a>, RuntimeError> {
        let pinned = usize::try_from(handle.wrapping_sub(1))
            .ok()
            .and_then(|index| self.heap.pinned.get(index));
        // SAFETY: what is pinned is alive. Only a library function pins buffers and objects that are
        // not yet whole, and none is under way while the host has a scope.
        pinned.and_then(|&word| unsafe { Object::new(word) }).ok_or_else(|| {
            misuse(if handle == 0 {
                "none in place of an object"
            } else {
                "a handle whose scope has ended"
            })
        })
    }

    #[cold]
    pub(super) fn mismatch(&self, given: TypeId, wanted: &str) -> RuntimeError {
        misuse(&format!(
            "a value of type `{}` in place of {wanted}",
            self.program.module().type_name(given)
        ))
    }

    /// The reference that a handle stands for, if it is of `kind`.
    #[inline]
    pub(crate) fn resolve(&self, handle: u64, kind: Kind) -> Result<u64, RuntimeError> {
        if let (0, Kind::Nullable(_)) = (handle, kind) {
            return Ok(0);
        }
        let (object, module) = (self.object(handle)?, self.program.module());
        match kind.referent() {
            Some(wanted) if !module.fits(Some(Kind::Ref(object.ty())), kind) => {
                Err(self.mismatch(object.ty(), &format!("`{}`", module.type_name(wanted))))
            }
            _ => Ok(object.word()),
        }
    }

    /// Turns the handles in `slots` into references.
    pub(crate) fn import(&self, layout: &Slots, slots: &mut [u64]) -> Result<(), RuntimeError> {
        for &(slot, kind) in &layout.references {
            slots[slot] = self.resolve(slots[slot], kind)?;
        }
        Ok(())
    }

    /// Turns the references in `slots` into handles.
    ///
    /// # Safety
    ///
    /// `slots` holds live values of `layout`.
    pub(crate) unsafe fn export(&mut self, layout: &Slots, slots: &mut [u64]) {
        for &(slot, _) in &layout.references {
            slots[slot] = self.handle(slots[slot]);
        }
    }

    /// # Safety
    ///
    /// The host's state is lent.
    unsafe fn enter_with_handles(
        &mut self,
        function: FuncId,
        slots: &mut [u64],
    ) -> Result<(), RuntimeError> {
        let signature = self.program.signatures.get(function.index());
        let signature = signature.filter(|signature| signature.words <= slots.len());
        let signature: *const Signature =
            signature.ok_or_else(|| misuse("an unknown function or too few slots"))?;
        // SAFETY: the context keeps its program. The handles are checked before the call, and the
        // results are those of the signature.
        unsafe {
            self.import(&(*signature).params, slots)?;
            self.enter(function, slots.as_mut_ptr())?;
            self.export(&(*signature).results, slots);
        }
        Ok(())
    }
}

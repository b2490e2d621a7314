//! Values of the host that scripts hold but cannot look into.
//!
//! The VM owns an `Arc<RwLock<T>>`. A call borrows through a clone of it, so the host's state and the
//! VM stay free, and a borrow that Rust forbids is an error of the script.

use std::any::type_name;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, RwLock, TryLockError, TryLockResult};

use symbel_bytecode::TypeId;
use symbel_vm::Root;

use super::{FromScript, Lends, LendsMut, ToScript, Value, described_as, error};
use crate::{Outcome, Scope};

/// A type that scripts hold as an `extern class`. It is dropped some time after nothing refers to it.
pub trait Opaque: Value + Send + Sync + Sized + 'static {}

/// Moves `value` into the VM.
pub fn write_opaque<T: Opaque, S>(
    value: T,
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    slots: &mut [u64],
) -> Outcome {
    scope.new_host(ty, Box::new(Shared::new(value))).map(|object| slots[0] = object)
}

/// An opaque value during a call.
pub struct Shared<T>(Arc<RwLock<T>>);

impl<T> Shared<T> {
    pub(crate) fn new(value: T) -> Shared<T> {
        Shared(Arc::new(RwLock::new(value)))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Shared(Arc::clone(&self.0))
    }
}

impl<T: Opaque> Value for Shared<T> {
    described_as!(T);
}

impl<T: Opaque> FromScript for Shared<T> {
    fn read<S>(scope: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
        let value = scope.host(slots[0])?.downcast_ref::<Shared<T>>();
        value.cloned().ok_or_else(|| error(format_args!("the object is no `{}`", type_name::<T>())))
    }
}

/// A panic in an earlier call was reported then, and does not bar the value.
fn guard<T, G>(attempt: TryLockResult<G>) -> Outcome<G> {
    attempt.or_else(|refusal| match refusal {
        TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
        TryLockError::WouldBlock => {
            Err(error(format_args!("this `{}` is already in use", type_name::<T>())))
        }
    })
}

impl<T: Opaque> Lends<T> for Shared<T> {
    fn lend(&self) -> Outcome<impl Deref<Target = T>> {
        guard::<T, _>(self.0.try_read())
    }
}

impl<T: Opaque> LendsMut<T> for Shared<T> {
    fn lend_mut(&self) -> Outcome<impl DerefMut<Target = T>> {
        guard::<T, _>(self.0.try_write())
    }
}

/// An opaque value that the host keeps along with the script. It goes back as the same object.
pub struct Handle<T> {
    value: Shared<T>,
    root: Root,
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Handle { value: self.value.clone(), root: self.root.clone() }
    }
}

impl<T: Opaque> Handle<T> {
    /// Borrows the value, unless it is being changed.
    pub fn get(&self) -> Outcome<impl Deref<Target = T>> {
        self.value.lend()
    }

    /// Borrows the value to change it, unless it is borrowed.
    pub fn get_mut(&self) -> Outcome<impl DerefMut<Target = T>> {
        self.value.lend_mut()
    }
}

impl<T: Opaque> Value for Handle<T> {
    described_as!(T);
}

impl<T: Opaque> FromScript for Handle<T> {
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        Ok(Handle { value: Shared::read(scope, ty, slots)?, root: scope.root(slots[0])? })
    }
}

impl<T: Opaque> ToScript for Handle<T> {
    fn write<S>(self, scope: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
        scope.local(&self.root).map(|object| slots[0] = object)
    }
}

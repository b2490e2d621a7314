//! Parameters that a host function takes by reference: something owns the value during the call.

use std::ops::{Deref, DerefMut};

use symbel_bytecode::TypeId;

use super::{FromScript, Value, described_as};
use crate::{Outcome, Scope};

/// A type that a host function may take by reference.
#[diagnostic::on_unimplemented(
    message = "a host function cannot take `&{Self}`",
    note = "take it by value, or derive `symbel::Value` or `symbel::Opaque`"
)]
pub trait Lend {
    /// What is read from the script.
    type Owner: Lends<Self>;
}

/// Owns a `T` during a call.
pub trait Lends<T: ?Sized>: FromScript {
    /// Borrows it.
    fn lend(&self) -> Outcome<impl Deref<Target = T>>;
}

/// Owns a `T` whose changes the script sees.
#[diagnostic::on_unimplemented(
    message = "a host function cannot take `&mut {T}`",
    note = "the function would change a copy; return the new value, or derive `symbel::Opaque`"
)]
pub trait LendsMut<T: ?Sized> {
    /// Borrows it to change it.
    fn lend_mut(&self) -> Outcome<impl DerefMut<Target = T>>;
}

/// A copy of the script's value.
pub struct Copied<T>(T);

impl<T: Value> Value for Copied<T> {
    described_as!(T);
}

impl<T: FromScript> FromScript for Copied<T> {
    #[inline]
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        T::read(scope, ty, slots).map(Copied)
    }
}

impl<T: FromScript + std::borrow::Borrow<B>, B: ?Sized + 'static> Lends<B> for Copied<T> {
    #[inline]
    fn lend(&self) -> Outcome<impl Deref<Target = B>> {
        Ok(self.0.borrow())
    }
}

impl Lend for str {
    type Owner = Copied<String>;
}

impl<T: FromScript + 'static> Lend for [T] {
    type Owner = Copied<Vec<T>>;
}

/// A string that stays in the VM, for a function that borrows it in place.
pub struct StringHandle(pub u64);

impl Value for StringHandle {
    described_as!(String);
}

impl FromScript for StringHandle {
    #[inline(always)]
    fn read<S>(_: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
        Ok(StringHandle(slots[0]))
    }
}

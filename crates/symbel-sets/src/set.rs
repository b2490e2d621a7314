//! The operations on a whole set.

use crate::gather::{self, Gathered};
use crate::index::Index;
use crate::{Error, Id, Key, Symbol};

/// An iterator over a set: it knows its length, runs both ways and can be cloned.
pub trait SymbolIter<T>: ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone {}

impl<T, I: ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone> SymbolIter<T> for I {}

/// A type whose values are declared anywhere with [`#[symbol]`](macro@crate::symbol).
/// [`#[set]`](macro@crate::set) implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a symbol set", note = "give it `#[set]`")]
pub trait Set: Gathered {
    /// The type's name.
    const NAME: &'static str = Self::LAYOUT.name;

    /// The number of symbols, which is also the highest id.
    #[inline]
    fn count() -> usize {
        gather::symbols::<Self>().len()
    }

    /// The symbols in name order, which no linker or build setting changes: by the bytes of the
    /// name, and then the unnamed ones by module, file and line.
    fn iter() -> impl SymbolIter<&'static Symbol<Self>> {
        Self::ids().map(Id::symbol)
    }

    /// The ids, in the order of [`Set::iter`].
    fn ids() -> impl SymbolIter<Id<Self>> {
        Index::of::<Self>().order.iter().map(|&position| Id::at(position))
    }

    /// The symbols in the order of their ids, which the linker chooses. This is a walk over an
    /// array, for work where the order does not matter.
    #[inline]
    fn link_order() -> impl SymbolIter<&'static Symbol<Self>> {
        gather::symbols::<Self>()
    }

    /// The symbol with this id, if it is from 1 to the count.
    #[inline]
    fn from_id(id: u32) -> Option<&'static Symbol<Self>> {
        gather::get(id.wrapping_sub(1))
    }

    /// The one symbol that has this name, or had it before a rename.
    fn from_name(name: &str) -> Result<&'static Symbol<Self>, Error> {
        Ok(Id::<Self>::at(Index::of::<Self>().find_name(name)?).symbol())
    }

    /// The one symbol that has this key, or had it before a rename.
    fn from_key(key: Key) -> Result<&'static Symbol<Self>, Error> {
        Ok(Id::<Self>::at(Index::of::<Self>().find_key(key)?).symbol())
    }

    /// The symbol whose bytes include `address`: that of its value, say, or of one of its fields.
    #[inline]
    fn from_address<T: ?Sized>(address: *const T) -> Option<&'static Symbol<Self>> {
        gather::get(gather::position_around::<Self>(address.addr())?)
    }

    /// Whether `address` is inside one of the symbols.
    #[inline]
    fn contains<T: ?Sized>(address: *const T) -> bool {
        gather::position_around::<Self>(address.addr()).is_some()
    }

    /// Checks that no two symbols have the same name, former name or key. Lookups and saves report
    /// a collision when they meet it; call this in a test to learn of it first.
    fn check() -> Result<(), Error> {
        Index::of::<Self>().check()
    }
}

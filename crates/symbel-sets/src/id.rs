//! Small dense numbers for symbols.

use crate::symbol::foreign_symbol;
use crate::{Set, Symbol, gather};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

/// The number of a symbol of `S`, from 1 to the count. It takes four bytes, as does an
/// `Option<Id<S>>`, and dereferences to the symbol.
///
/// The linker chooses the numbers, so they differ between builds. With `serde`, an id is saved as
/// its symbol's name or key. Ids sort in name order, as symbols do.
#[repr(transparent)]
pub struct Id<S>(NonZeroU32, PhantomData<fn() -> S>);

impl<S: Set> Id<S> {
    /// The id with this number, if it is from 1 to the count.
    #[inline]
    pub fn new(number: u32) -> Option<Self> {
        S::from_id(number).map(|_| Self::at(number - 1))
    }

    #[inline]
    pub(crate) fn at(position: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position), PhantomData)
    }

    /// The number, from 1.
    #[inline]
    pub fn get(self) -> u32 {
        self.0.get()
    }

    /// The number less one: an index into an array with an element for each symbol.
    #[inline]
    pub fn index(self) -> usize {
        self.get() as usize - 1
    }

    /// The symbol.
    #[inline]
    pub fn symbol(self) -> &'static Symbol<S> {
        gather::get(self.get() - 1).unwrap_or_else(|| foreign_symbol(S::NAME))
    }
}

impl<S: Set> From<&Symbol<S>> for Id<S> {
    #[inline]
    fn from(symbol: &Symbol<S>) -> Self {
        symbol.id()
    }
}

impl<S: Set> std::ops::Deref for Id<S> {
    type Target = Symbol<S>;

    #[inline]
    fn deref(&self) -> &Symbol<S> {
        self.symbol()
    }
}

impl<S> Clone for Id<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Id<S> {}

impl<S> PartialEq for Id<S> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<S> Eq for Id<S> {}

impl<S> Hash for Id<S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<S: Set> Ord for Id<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.symbol().cmp(other.symbol())
    }
}

impl<S: Set> PartialOrd for Id<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<S: Set> fmt::Debug for Id<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}#{}", self.symbol(), self.0)
    }
}

//! Arrays with an element for each symbol of a set.

use crate::{Id, Set, Symbol, SymbolIter};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A `T` for each symbol of `S`, indexed by `&Symbol<S>` or `Id<S>`. This is the place for what
/// changes, or differs between two games in one process.
pub struct Table<S, T> {
    /// In link order.
    values: Box<[T]>,
    set: PhantomData<fn() -> S>,
}

impl<S: Set, T> Table<S, T> {
    /// Calls `value` for each symbol, in name order.
    pub fn from_fn(mut value: impl FnMut(&'static Symbol<S>) -> T) -> Self {
        let mut values: Vec<_> =
            S::iter().map(|symbol| (symbol.id().get(), value(symbol))).collect();
        values.sort_unstable_by_key(|&(id, _)| id);
        Self { values: values.into_iter().map(|(_, value)| value).collect(), set: PhantomData }
    }

    /// The symbols and their values, in name order.
    pub fn iter(&self) -> impl SymbolIter<(&'static Symbol<S>, &T)> {
        S::ids().map(|id| (id.symbol(), &self[id]))
    }

    /// The symbols and their values, to change, in name order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&'static Symbol<S>, &mut T)> {
        let mut entries: Vec<_> = S::link_order().zip(&mut self.values).collect();
        entries.sort_unstable_by_key(|&(symbol, _)| symbol);
        entries.into_iter()
    }

    /// The values, in link order.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The values, to change, in link order.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<S: Set, T: Default> Default for Table<S, T> {
    fn default() -> Self {
        Self { values: S::link_order().map(|_| T::default()).collect(), set: PhantomData }
    }
}

impl<S: Set, T, I: Into<Id<S>>> Index<I> for Table<S, T> {
    type Output = T;

    #[inline]
    fn index(&self, symbol: I) -> &T {
        &self.values[symbol.into().index()]
    }
}

impl<S: Set, T, I: Into<Id<S>>> IndexMut<I> for Table<S, T> {
    #[inline]
    fn index_mut(&mut self, symbol: I) -> &mut T {
        &mut self.values[symbol.into().index()]
    }
}

impl<S, T: Clone> Clone for Table<S, T> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), set: PhantomData }
    }
}

impl<S, T: PartialEq> PartialEq for Table<S, T> {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl<S, T: Eq> Eq for Table<S, T> {}

impl<S: Set, T: fmt::Debug> fmt::Debug for Table<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

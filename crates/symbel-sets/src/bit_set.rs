//! Subsets of a set, a bit for each symbol.
//!
//! Invariant: the last word is not zero, so equal subsets have equal words.

use crate::{Id, Set, Symbol};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{
    BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Sub, SubAssign,
};

/// Some of the symbols of `S`, however many it has. Methods take a `&Symbol<S>` or an `Id<S>`;
/// `|`, `&`, `^`, `-` and `!` work on references.
pub struct BitSet<S> {
    words: Vec<u64>,
    set: PhantomData<fn() -> S>,
}

impl<S: Set> BitSet<S> {
    /// No symbols.
    pub const fn new() -> Self {
        Self { words: Vec::new(), set: PhantomData }
    }

    /// Every symbol.
    pub fn all() -> Self {
        S::link_order().collect()
    }

    /// Adds `symbol`, and tells whether it was missing.
    pub fn insert(&mut self, symbol: impl Into<Id<S>>) -> bool {
        let id = symbol.into();
        let (word, bit) = locate(id);
        if word >= self.words.len() {
            // Refuses the id of another image's symbol before it can size the vector.
            id.symbol();
            self.words.resize(word + 1, 0);
        }
        let was_missing = self.words[word] & bit == 0;
        self.words[word] |= bit;
        was_missing
    }

    /// Takes `symbol` out, and tells whether it was there.
    pub fn remove(&mut self, symbol: impl Into<Id<S>>) -> bool {
        let id = symbol.into();
        let was_there = self.contains(id);
        if was_there {
            let (word, bit) = locate(id);
            self.words[word] &= !bit;
            self.trim();
        }
        was_there
    }

    /// Takes every symbol out.
    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// Whether `symbol` is there.
    #[inline]
    pub fn contains(&self, symbol: impl Into<Id<S>>) -> bool {
        let (word, bit) = locate(symbol.into());
        self.words.get(word).is_some_and(|word| word & bit != 0)
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether `other` has all of these.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.len() <= other.words.len()
            && self.words.iter().zip(&other.words).all(|(a, b)| a & !b == 0)
    }

    /// Whether `other` has none of these.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).all(|(a, b)| a & b == 0)
    }

    /// The symbols, in name order.
    pub fn iter(&self) -> impl crate::SymbolIter<&'static Symbol<S>> + use<S> {
        let mut symbols: Vec<_> = self.link_order().collect();
        symbols.sort_unstable();
        symbols.into_iter()
    }

    /// The symbols in the order of their ids, which takes no sorting.
    pub fn link_order(&self) -> impl Iterator<Item = &'static Symbol<S>> {
        (0u32..).zip(&self.words).flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Id::<S>::at(index * u64::BITS + rest.trailing_zeros()).symbol())
        })
    }

    fn combine(&mut self, other: &Self, operation: impl Fn(u64, u64) -> u64) {
        self.words.resize(self.words.len().max(other.words.len()), 0);
        let others = other.words.iter().copied().chain(std::iter::repeat(0));
        self.words.iter_mut().zip(others).for_each(|(a, b)| *a = operation(*a, b));
        self.trim();
    }

    fn trim(&mut self) {
        while self.words.pop_if(|word| *word == 0).is_some() {}
    }
}

#[inline]
fn locate<S: Set>(id: Id<S>) -> (usize, u64) {
    (id.index() / 64, 1 << (id.index() % 64))
}

macro_rules! operator {
    ($trait:ident $method:ident, $assign_trait:ident $assign:ident, $operation:expr) => {
        impl<S: Set> $assign_trait<&BitSet<S>> for BitSet<S> {
            fn $assign(&mut self, other: &Self) {
                self.combine(other, $operation);
            }
        }

        impl<S: Set> $trait for &BitSet<S> {
            type Output = BitSet<S>;

            fn $method(self, other: Self) -> BitSet<S> {
                let mut result = self.clone();
                result.$assign(other);
                result
            }
        }
    };
}

operator!(BitOr bitor, BitOrAssign bitor_assign, |a, b| a | b);
operator!(BitAnd bitand, BitAndAssign bitand_assign, |a, b| a & b);
operator!(BitXor bitxor, BitXorAssign bitxor_assign, |a, b| a ^ b);
operator!(Sub sub, SubAssign sub_assign, |a, b| a & !b);

impl<S: Set> Not for &BitSet<S> {
    type Output = BitSet<S>;

    fn not(self) -> BitSet<S> {
        &BitSet::all() - self
    }
}

impl<S: Set, T: Into<Id<S>>> Extend<T> for BitSet<S> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, symbols: I) {
        for symbol in symbols {
            self.insert(symbol);
        }
    }
}

impl<S: Set, T: Into<Id<S>>> FromIterator<T> for BitSet<S> {
    fn from_iter<I: IntoIterator<Item = T>>(symbols: I) -> Self {
        let mut set = Self::new();
        set.extend(symbols);
        set
    }
}

impl<S: Set, const N: usize> From<[&Symbol<S>; N]> for BitSet<S> {
    fn from(symbols: [&Symbol<S>; N]) -> Self {
        symbols.into_iter().collect()
    }
}

impl<S: Set> Default for BitSet<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Clone for BitSet<S> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), set: PhantomData }
    }
}

impl<S> PartialEq for BitSet<S> {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl<S> Eq for BitSet<S> {}

impl<S> std::hash::Hash for BitSet<S> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.words.hash(hasher);
    }
}

impl<S: Set> fmt::Debug for BitSet<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

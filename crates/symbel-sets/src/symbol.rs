//! One member of a set.

use crate::gather::{self, Seal};
use crate::index::Index;
use crate::{Id, Info, Key, Set};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

/// A value that is in the set `S`. It dereferences to the value and is no larger, except that it
/// takes a byte where the value takes none.
///
/// Every symbol is a static, so `&'static Symbol<S>` is how symbols refer to each other. They are
/// equal only if they are the same symbol, and sort in name order.
///
/// A symbol of a plugin, reached through a field of another, has no id or name in this program:
/// asking for one panics, though in a release build only once the id is used.
/// `plugin::Catalog::resolve` gives it both.
#[repr(C)]
pub struct Symbol<S: Set> {
    #[doc(hidden)]
    pub __value: S,
    #[doc(hidden)]
    pub __seal: Seal<S>,
}

impl<S: Set> Symbol<S> {
    /// The value. Unlike `Deref`, this works in constants.
    #[inline]
    pub const fn value(&self) -> &S {
        &self.__value
    }

    /// The id: a subtraction, a multiplication and a shift.
    #[inline]
    pub fn id(&self) -> Id<S> {
        Id::at(gather::position(if cfg!(debug_assertions) { self.in_this_image() } else { self }))
    }

    /// The name; empty for an unnamed symbol.
    pub fn name(&self) -> &'static str {
        self.info().name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.info().doc
    }

    /// The stable key, which an unnamed symbol does not have.
    pub fn key(&self) -> Option<Key> {
        self.info().key()
    }

    /// The names, doc comment and place.
    pub fn info(&self) -> &'static Info {
        &Index::of::<S>().infos[self.in_this_image().id().index()]
    }

    /// How many symbols come before this one in name order. Unlike the id, it is the same however
    /// the program is linked.
    pub fn rank(&self) -> usize {
        Index::of::<S>().ranks[self.in_this_image().id().index()] as usize
    }

    #[inline]
    fn in_this_image(&self) -> &Self {
        if S::contains(self) { self } else { foreign_symbol(S::NAME) }
    }
}

#[cold]
pub(crate) fn foreign_symbol(set: &str) -> ! {
    panic!("this `{set}` belongs to another executable or library: resolve it with a `Catalog`")
}

impl<S: Set> std::ops::Deref for Symbol<S> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        self.value()
    }
}

impl<S: Set> PartialEq for Symbol<S> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<S: Set> Eq for Symbol<S> {}

impl<S: Set> Hash for Symbol<S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self, hasher);
    }
}

impl<S: Set> Ord for Symbol<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl<S: Set> PartialOrd for Symbol<S> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The name, or the place of an unnamed symbol.
impl<S: Set> fmt::Display for Symbol<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if S::contains(self) { self.info().fmt(f) } else { f.pad("<of another image>") }
    }
}

/// The set and the name but not the value, so that a cycle of symbols can derive `Debug`.
impl<S: Set> fmt::Debug for Symbol<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{self}", S::NAME)
    }
}

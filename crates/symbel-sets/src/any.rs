//! References to symbols whose set is known only at run time.

use crate::{Info, Set, Symbol};
use std::any::Any;
use std::fmt;

/// A reference to a symbol of any set. It can be made in a constant, so it can be a symbol's field.
#[derive(Clone, Copy)]
pub struct AnySymbol(&'static dyn Erased);

trait Erased: Any + Sync + fmt::Debug {
    fn set_name(&self) -> &'static str;
    fn describe(&self) -> &'static Info;
}

impl<S: Set> Erased for Symbol<S> {
    fn set_name(&self) -> &'static str {
        S::NAME
    }

    fn describe(&self) -> &'static Info {
        self.info()
    }
}

impl AnySymbol {
    /// Forgets which set `symbol` is in.
    pub const fn new<S: Set>(symbol: &'static Symbol<S>) -> Self {
        Self(symbol)
    }

    /// The name of its set.
    pub fn set_name(self) -> &'static str {
        self.0.set_name()
    }

    /// Its names, doc comment and place.
    pub fn info(self) -> &'static Info {
        self.0.describe()
    }

    /// The symbol, if it is in `S`.
    pub fn downcast<S: Set>(self) -> Option<&'static Symbol<S>> {
        (self.0 as &dyn Any).downcast_ref()
    }

    fn address(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }
}

impl<S: Set> From<&'static Symbol<S>> for AnySymbol {
    fn from(symbol: &'static Symbol<S>) -> Self {
        Self::new(symbol)
    }
}

impl PartialEq for AnySymbol {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for AnySymbol {}

impl std::hash::Hash for AnySymbol {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.address().hash(hasher);
    }
}

impl fmt::Debug for AnySymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for AnySymbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info().fmt(f)
    }
}

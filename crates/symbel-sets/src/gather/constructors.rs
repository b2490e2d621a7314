//! The wasm back end: each symbol has a constructor that registers its record, and the first use
//! of the set sorts them. A symbol's position is its place in the order of addresses.
//!
//! `--cfg symbel_sets_constructors` selects it on ELF targets too, which is how it is tested
//! without a wasm toolchain.

use super::{Gathered, Record};
use crate::{Set, Symbol};
use std::marker::PhantomData;
use std::sync::{Mutex, OnceLock, PoisonError};

/// A set's registry.
pub type Source<S> = &'static Registry<S>;

/// The records of the symbols of `S`.
pub struct Registry<S> {
    arriving: Mutex<Vec<&'static Record>>,
    sorted: OnceLock<Vec<&'static Record>>,
    set: PhantomData<S>,
}

#[doc(hidden)]
#[macro_export]
macro_rules! __source {
    ($set:ident, $tag:literal) => {{
        static REGISTRY: $crate::__private::Registry<$set> = $crate::__private::Registry::empty();
        &REGISTRY
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __place_value {
    ($tag:literal, $($item:tt)*) => { $($item)* };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __place_record {
    ($set:ty, $tag:literal, $record:expr) => {
        const _: () = {
            static __RECORD: $crate::__private::Record = $record;
            extern "C" fn __register() {
                // The wasm linker may run constructors at every call of an export.
                static ONCE: ::std::sync::Once = ::std::sync::Once::new();
                let registry = <$set as $crate::__private::Gathered>::source();
                // SAFETY: the record is that of a symbol of this set.
                ONCE.call_once(|| unsafe { registry.add(&__RECORD) });
            }
            #[used]
            #[unsafe(link_section = ".init_array")]
            static __CONSTRUCTOR: extern "C" fn() = __register;
        };
    };
}

impl<S: Gathered> Registry<S> {
    /// A registry with no symbols yet.
    pub const fn empty() -> Self {
        Self { arriving: Mutex::new(Vec::new()), sorted: OnceLock::new(), set: PhantomData }
    }

    /// # Safety
    /// `record` must point at a `Symbol<S>`.
    pub unsafe fn add(&self, record: &'static Record) {
        let name = S::LAYOUT.name;
        assert!(self.sorted.get().is_none(), "set `{name}` was used before its constructors ran");
        self.arriving.lock().unwrap_or_else(PoisonError::into_inner).push(record);
    }

    fn sorted(&self) -> &[&'static Record] {
        self.sorted.get_or_init(|| {
            let mut records = self.arriving.lock().unwrap_or_else(PoisonError::into_inner);
            records.sort_unstable_by_key(|record| record.address());
            std::mem::take(&mut records)
        })
    }
}

pub(crate) fn records<S: Gathered>() -> impl Iterator<Item = &'static Record> {
    S::source().sorted().iter().copied()
}

pub(crate) fn symbols<S: Set>() -> impl crate::SymbolIter<&'static Symbol<S>> {
    // SAFETY: the contract of `Registry::add`.
    S::source().sorted().iter().map(|record| unsafe { &*record.address().cast() })
}

pub(crate) fn get<S: Set>(position: u32) -> Option<&'static Symbol<S>> {
    let record = S::source().sorted().get(position as usize)?;
    // SAFETY: the contract of `Registry::add`.
    Some(unsafe { &*record.address().cast() })
}

/// Out of range for a symbol of another image.
pub(crate) fn position<S: Set>(symbol: &Symbol<S>) -> u32 {
    position_around::<S>(std::ptr::from_ref(symbol).addr()).unwrap_or(u32::MAX)
}

/// The position of the symbol whose bytes include `address`.
pub(crate) fn position_around<S: Set>(address: usize) -> Option<u32> {
    let records = S::source().sorted();
    let position = records.partition_point(|r| r.address().addr() <= address).checked_sub(1)?;
    let offset = address - records[position].address().addr();
    (offset < size_of::<Symbol<S>>()).then_some(position as u32)
}

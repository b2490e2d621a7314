//! How a set finds its symbols: the only code that knows about linkers.
//!
//! Each symbol is two statics: its value, and a [`Record`] that points at the value and holds its
//! name, doc comment and place. A back end gathers both and gives every symbol a *position*, from
//! 0 up to the count. [`sections`] lets the linker lay the values out as one array. On wasm, where
//! a named section cannot hold a pointer, `constructors` has each symbol register itself.
//!
//! Invariant: a `Symbol<S>` is made only by the macros in [`declare`], which gather it into `S`.
//! A reference to one can still come from another image, such as a plugin, so no position is
//! trusted: every access by position is bounds-checked.

#![allow(unsafe_code)]

mod declare;
mod record;

#[cfg(any(target_family = "wasm", symbel_sets_constructors))]
mod constructors;
#[cfg(any(target_family = "wasm", symbel_sets_constructors))]
pub use constructors::*;

#[cfg(not(any(target_family = "wasm", symbel_sets_constructors)))]
mod platform;
#[cfg(not(any(target_family = "wasm", symbel_sets_constructors)))]
mod sections;
#[cfg(not(any(target_family = "wasm", symbel_sets_constructors)))]
pub use sections::*;

pub use record::Record;

use crate::index::Index;
use crate::layout::Layout;
use std::mem::MaybeUninit;
use std::sync::OnceLock;

/// What `#[set]` tells the back end.
///
/// # Safety
/// `source` must lead to symbols of this very type and to their records, and nothing else.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a symbol set", note = "give it `#[set]`")]
pub unsafe trait Gathered: Sized + Sync + 'static {
    /// One byte if the type has no size, so that each symbol has an address; otherwise none.
    type Padding: Sync;
    /// A hash of the section name.
    const TAG: u64;
    /// The type's name and shape.
    const LAYOUT: Layout;
    /// Where the symbols are.
    fn source() -> Source<Self>;
    /// Where the index is kept once it is built.
    fn index_cell() -> &'static OnceLock<Index>;
}

/// The part of a symbol that safe code cannot make or copy.
#[repr(C)]
pub struct Seal<S: Gathered> {
    padding: MaybeUninit<S::Padding>,
    // Last, so that the compiler sees that a symbol is sized without asking for `Padding`, which
    // depends on the size of a set that may refer to its own symbols.
    writable: Writable,
}

impl<S: Gathered> Seal<S> {
    /// # Safety
    /// The seal must go into a static that is gathered into `S`.
    pub const unsafe fn new() -> Self {
        Self { padding: MaybeUninit::zeroed(), writable: Writable::new() }
    }
}

/// Makes a static writable on Windows, whose linkers keep read-only and writable parts of a section
/// apart.
#[repr(C)]
struct Writable(#[cfg(any(windows, target_os = "uefi"))] std::cell::UnsafeCell<[u8; 0]>);

// SAFETY: it holds no data.
unsafe impl Sync for Writable {}
impl std::panic::RefUnwindSafe for Writable {}

impl Writable {
    const fn new() -> Self {
        Self(
            #[cfg(any(windows, target_os = "uefi"))]
            std::cell::UnsafeCell::new([]),
        )
    }
}

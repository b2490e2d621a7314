//! The description that goes with each symbol. `symbel_sets.h` and plugins share its layout.

use super::Writable;
use crate::{Set, Symbol};
use std::borrow::Cow;

/// A symbol's address, text and place; or, with no address, a set's claim to its sections.
///
/// The text is one string so that the loader has one pointer to relocate for it. It holds the
/// name, the former names (each ended by a newline), the module, the file and the doc comment, with
/// a NUL after each.
#[repr(C)]
pub struct Record {
    address: *const (),
    text: *const u8,
    text_len: u32,
    pub(crate) stride: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) fingerprint: u32,
    writable: Writable,
}

// SAFETY: a record never changes, and points at constant text and at a symbol, which is `Sync`.
unsafe impl Sync for Record {}

impl Record {
    /// Describes `symbol`, or claims the sections for `S` if there is none.
    pub const fn new<S: Set>(
        symbol: Option<&'static Symbol<S>>,
        text: &'static str,
        [line, column, fingerprint]: [u32; 3],
    ) -> Self {
        Self {
            address: match symbol {
                Some(symbol) => std::ptr::from_ref(symbol).cast(),
                None => std::ptr::null(),
            },
            text: text.as_ptr(),
            text_len: text.len() as u32,
            stride: size_of::<Symbol<S>>() as u32,
            line,
            column,
            fingerprint,
            writable: Writable::new(),
        }
    }

    pub(crate) fn address(&self) -> *const () {
        self.address
    }

    pub(crate) fn is_claim(&self) -> bool {
        self.address.is_null()
    }

    /// The five parts of the text.
    pub(crate) fn text(&self) -> [&'static str; 5] {
        // SAFETY: `new` and the C header both store a string literal and its length.
        let bytes = unsafe { std::slice::from_raw_parts(self.text, self.text_len as usize) };
        let text = match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        };
        let mut parts = text.trim_end_matches('\0').splitn(5, '\0');
        std::array::from_fn(|_| parts.next().unwrap_or(""))
    }
}

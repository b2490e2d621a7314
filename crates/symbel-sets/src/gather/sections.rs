//! The native back end: the linker lays a set's values out as one array, and nothing runs before
//! `main`. A symbol's position is its place in that array.

use super::{Gathered, Record};
use crate::{Set, Symbol};
use std::marker::PhantomData;
use std::ops::Range;

/// The addresses of a set's two sections.
pub struct Source<S> {
    /// The section of values.
    pub values: Range<usize>,
    /// The section of records.
    pub records: Range<usize>,
    /// The type of the values.
    pub set: PhantomData<S>,
}

#[doc(hidden)]
#[macro_export]
macro_rules! __source {
    ($set:ident, $tag:literal) => {{
        // Two sets with one tag fail to link. Where LTO hides that, the index finds two claims.
        #[unsafe(export_name = ::core::concat!("symbel_set_declared_once_", $tag))]
        static GUARD: u8 = 0;
        $crate::__place_record!(
            $set,
            $tag,
            $crate::__private::Record::new::<$set>(
                ::core::option::Option::None,
                ::core::concat!("\0\0\0", ::core::file!(), "\0\0"),
                [::core::line!(), 0, 0],
            )
        );
        $crate::__private::Source {
            values: $crate::__bounds!($crate::Symbol<$set>, "v", $tag),
            records: $crate::__bounds!($crate::__private::Record, "r", $tag),
            set: ::core::marker::PhantomData,
        }
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __place_value {
    ($tag:literal, $($item:tt)*) => {
        #[used]
        #[unsafe(link_section = $crate::__section!("v", $tag))]
        $($item)*
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __place_record {
    ($set:ty, $tag:literal, $record:expr) => {
        const _: () = {
            #[used]
            #[unsafe(link_section = $crate::__section!("r", $tag))]
            static __RECORD: $crate::__private::Record = $record;
        };
    };
}

/// Hides where an address came from. The optimiser takes a section's bounds for objects of their
/// own, and would assume that they differ and that a write through one changes no named symbol.
#[inline(always)]
fn opaque(mut address: usize) -> usize {
    std::cfg_select! {
        any(
            target_arch = "x86_64", target_arch = "x86", target_arch = "aarch64",
            target_arch = "arm", target_arch = "riscv64",
        ) => {
            // SAFETY: the assembly is a comment.
            unsafe {
                std::arch::asm!(
                    "/* {0} */",
                    inout(reg) address,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
        }
        _ => { address = std::hint::black_box(address); }
    }
    address
}

/// # Safety
/// `section` must be the bounds of a section that holds only `T`s.
#[inline(always)]
unsafe fn elements<T>(section: Range<usize>) -> &'static [T] {
    let (start, end) = (opaque(section.start), opaque(section.end));
    // Only there does an empty section have no anchor to align it.
    if cfg!(target_vendor = "apple") && start == end {
        return &[];
    }
    let first = std::ptr::with_exposed_provenance(start);
    // SAFETY: the linker put whole, aligned `T`s end to end, and they last as long as the program.
    unsafe { std::slice::from_raw_parts(first, (end - start) / size_of::<T>()) }
}

#[inline(always)]
fn values<S: Set>() -> &'static [Symbol<S>] {
    // SAFETY: the contract of `Gathered`.
    unsafe { elements(S::source().values) }
}

pub(crate) fn records<S: Gathered>() -> impl Iterator<Item = &'static Record> {
    // SAFETY: the contract of `Gathered`.
    unsafe { elements(S::source().records) }.iter()
}

#[inline]
pub(crate) fn symbols<S: Set>() -> impl crate::SymbolIter<&'static Symbol<S>> {
    values::<S>().iter()
}

#[inline]
pub(crate) fn get<S: Set>(position: u32) -> Option<&'static Symbol<S>> {
    // Comparing offsets spares the division that the slice's length would take.
    let Range { start, end } = S::source().values;
    let (start, end) = (opaque(start), opaque(end));
    let offset = (position as usize).checked_mul(size_of::<Symbol<S>>())?;
    let first = std::ptr::with_exposed_provenance::<Symbol<S>>(start);
    // SAFETY: a whole number of symbols past the start and before the end, there is a symbol.
    (offset < end - start).then(|| unsafe { &*first.byte_add(offset) })
}

/// Meaningless, and all but certainly out of range, for a symbol of another image.
#[inline]
pub(crate) fn position<S: Set>(symbol: &Symbol<S>) -> u32 {
    // The offset is a multiple of the size, so to divide is to multiply by the inverse of the
    // size's odd factor and shift. In 32 bits, loops of that vectorise.
    let (shift, inverse) = const {
        let shift = size_of::<Symbol<S>>().trailing_zeros();
        let odd = (size_of::<Symbol<S>>() >> shift) as u32;
        // Odd numbers form a group of order 2^31 under wrapping multiplication.
        (shift, odd.wrapping_pow((1 << 31) - 1))
    };
    let offset = std::ptr::from_ref(symbol).addr().wrapping_sub(opaque(S::source().values.start));
    (offset as u32).wrapping_mul(inverse) >> shift
}

/// The position of the symbol whose bytes include `address`.
#[inline]
pub(crate) fn position_around<S: Set>(address: usize) -> Option<u32> {
    let Range { start, end } = S::source().values;
    let (start, end) = (opaque(start), opaque(end));
    let offset = address.wrapping_sub(start);
    (offset < end - start).then(|| (offset / size_of::<Symbol<S>>()) as u32)
}

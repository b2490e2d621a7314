//! Section names and bounds in each object format. `symbel_sets.h` uses the same names.
//!
//! `__section!(kind, tag)` is the section for values (`"v"`) or records (`"r"`), and
//! `__bounds!(Type, kind, tag)` is the range of addresses that it takes up.

/// ELF linkers define `__start_` and `__stop_` for a section whose name is a C identifier.
#[cfg(not(any(target_vendor = "apple", windows, target_os = "uefi")))]
mod elf {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __section {
        ($kind:literal, $tag:literal) => {
            ::core::concat!("symbel_", $kind, "_", $tag)
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __bounds {
        ($element:ty, $kind:literal, $tag:literal) => {{
            // Makes the section exist, and aligns it, when the set is empty.
            #[used]
            #[unsafe(link_section = $crate::__section!($kind, $tag))]
            static ANCHOR: [$element; 0] = [];
            unsafe extern "C" {
                #[link_name = ::core::concat!("__start_", $crate::__section!($kind, $tag))]
                static START: [u8; 0];
                #[link_name = ::core::concat!("__stop_", $crate::__section!($kind, $tag))]
                static STOP: [u8; 0];
            }
            (&raw const START).addr()..(&raw const STOP).addr()
        }};
    }
}

/// Mach-O linkers define `section$start` and `section$end`, and make the section if it is missing.
/// An anchor would break the packing, since an empty static takes a byte in this format.
#[cfg(target_vendor = "apple")]
mod mach_o {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __section {
        ($kind:literal, $tag:literal) => {
            ::core::concat!("__DATA,", $kind, "_", $tag, ",regular,no_dead_strip")
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __bounds {
        ($element:ty, $kind:literal, $tag:literal) => {{
            // The first byte tells LLVM to add no underscore.
            unsafe extern "C" {
                #[link_name = ::core::concat!("\x01section$start$__DATA$", $kind, "_", $tag)]
                static START: [u8; 0];
                #[link_name = ::core::concat!("\x01section$end$__DATA$", $kind, "_", $tag)]
                static STOP: [u8; 0];
            }
            (&raw const START).addr()..(&raw const STOP).addr()
        }};
    }
}

/// PE linkers merge `.data$x` into `.data` in the order of `x`, so a set needs no page of its own
/// and its name has no limit.
#[cfg(any(windows, target_os = "uefi"))]
mod pe {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __section {
        ($kind:literal, $tag:literal) => {
            $crate::__section!($kind, $tag, "b")
        };
        ($kind:literal, $tag:literal, $part:literal) => {
            ::core::concat!(".data$symbel_", $kind, "_", $tag, "$", $part)
        };
    }

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __bounds {
        ($element:ty, $kind:literal, $tag:literal) => {{
            #[used]
            #[unsafe(link_section = $crate::__section!($kind, $tag, "a"))]
            static mut START: [$element; 0] = [];
            #[used]
            #[unsafe(link_section = $crate::__section!($kind, $tag, "c"))]
            static mut STOP: [$element; 0] = [];
            (&raw const START).addr()..(&raw const STOP).addr()
        }};
    }
}

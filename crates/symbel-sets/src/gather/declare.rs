//! What the attributes expand to on every back end. All of a user's `unsafe` is written here.

#[doc(hidden)]
#[macro_export]
macro_rules! __implement_set {
    ($set:ident, $name:literal, $tag:literal, $version:literal, [$($fields:tt)*]) => {
        impl $crate::Set for $set {}

        // SAFETY: `__source!` names the sections by `$tag`, and each symbol asserts that its type
        // has that `TAG`.
        unsafe impl $crate::__private::Gathered for $set {
            type Padding = [u8; (::core::mem::size_of::<$set>() == 0) as usize];
            const TAG: u64 = $crate::Key::of($tag).get();
            const LAYOUT: $crate::__private::Layout = $crate::__private::Layout {
                name: $name,
                module: ::core::module_path!(),
                version: $version,
                fields: &[$($fields)*],
            };

            #[inline]
            fn source() -> $crate::__private::Source<Self> {
                $crate::__source!($set, $tag)
            }

            #[inline]
            fn index_cell() -> &'static ::std::sync::OnceLock<$crate::__private::Index> {
                static INDEX: ::std::sync::OnceLock<$crate::__private::Index> =
                    ::std::sync::OnceLock::new();
                &INDEX
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __define_symbol {
    (
        $set:ty, $tag:literal, [$($c_name:literal)?], $fingerprint:literal,
        $name:literal, [$($former:literal)*], [$($doc:tt)*],
        $(#[$attribute:meta])* $visibility:vis static $symbol:ident = $value:expr
    ) => {
        $crate::__place_value! {
            $tag,
            $(#[$attribute])*
            $(#[unsafe(export_name = $c_name)])?
            // A struct literal, so that temporaries in the value live as long as the static.
            $visibility static $symbol: $crate::Symbol<$set> = $crate::Symbol {
                __value: $value,
                // SAFETY: this static is gathered into the set, as is its record.
                __seal: unsafe { $crate::__private::Seal::new() },
            };
        }
        $crate::__place_record!($set, $tag, $crate::__private::Record::new::<$set>(
            ::core::option::Option::Some(&$symbol),
            ::core::concat!(
                $name, "\0", $($former, "\n",)* "\0", ::core::module_path!(), "\0",
                ::core::file!(), "\0", $($doc)* "\0"
            ),
            [::core::line!(), ::core::column!(), $fingerprint],
        ));
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __import_symbol {
    (
        $set:ty, $c_name:literal,
        $(#[$attribute:meta])* $visibility:vis static $symbol:ident
    ) => {
        // SAFETY: the C header gives this name only to a symbol of this set.
        #[allow(improper_ctypes)]
        unsafe extern "C" {
            $(#[$attribute])*
            #[link_name = $c_name]
            $visibility safe static $symbol: $crate::Symbol<$set>;
        }
    };
}

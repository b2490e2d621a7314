//! What a plugin hands its host. It is all `repr(C)`, since it is read before the two are known to
//! come from one compiler. A change here or in `Record` needs a new name for the entry point.

use crate::gather::{self, Record};
use crate::{Set, Symbol};
use std::any::TypeId;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Makes sets of a `cdylib` visible to its host: `export_sets!(Command, Tag)`. Call it once.
#[macro_export]
macro_rules! export_sets {
    ($($set:ty),+ $(,)?) => {
        const _: () = {
            use $crate::plugin::abi::{Export, List};

            #[unsafe(no_mangle)]
            extern "C" fn symbel_sets_exports_v1() -> List<Export> {
                List::leak(::std::vec![$(Export::of::<$set>()),+])
            }
        };
    };
}

/// A slice that lasts as long as the process.
#[repr(C)]
pub struct List<T> {
    pub(super) first: *const T,
    pub(super) len: usize,
}

impl<T> List<T> {
    /// Gives up `items` for good.
    pub fn leak(items: Vec<T>) -> Self {
        let items = items.leak();
        Self { first: items.as_ptr(), len: items.len() }
    }
}

/// One set of a plugin.
#[repr(C)]
pub struct Export {
    pub(super) path: List<u8>,
    pub(super) layout: List<u8>,
    /// In the order of the plugin's ids.
    pub(super) records: List<&'static Record>,
}

impl Export {
    /// Describes this image's `S`.
    pub fn of<S: Set>() -> Self {
        let mut records: Vec<_> = gather::records::<S>().filter(|r| !r.is_claim()).collect();
        records.sort_unstable_by_key(|record| record.address());
        Self {
            path: List::leak(path::<S>().into()),
            layout: List::leak(layout::<S>().into()),
            records: List::leak(records),
        }
    }
}

pub(super) fn path<S: Set>() -> String {
    format!("{}::{}", S::LAYOUT.module, S::NAME)
}

/// A line for each thing that host and plugin must agree on.
pub(super) fn layout<S: Set>() -> String {
    // The ids of the standard library's types differ between compilers, as Rust's ABI may.
    let compiler = BuildHasherDefault::<DefaultHasher>::new().hash_one(TypeId::of::<String>());
    let mut lines =
        vec![format!("compiler {compiler:016x}"), format!("version {}", S::LAYOUT.version)];
    lines.extend(S::LAYOUT.fields.iter().map(ToString::to_string));
    lines.push(format!("size {}, alignment {}", size_of::<Symbol<S>>(), align_of::<S>()));
    lines.join("\n")
}

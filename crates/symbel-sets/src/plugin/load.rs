//! Loading a plugin, and reading its symbols once their layout is known to be the host's.
//!
//! A library is never unloaded, which is what makes every reference into it `'static`.

#![allow(unsafe_code)]

use super::abi::{self, Export, List};
use crate::{Info, Set, Symbol};
use std::fmt;
use std::path::{Path, PathBuf};

/// A loaded shared library that calls [`export_sets!`](crate::export_sets).
pub struct Plugin {
    path: PathBuf,
    exports: &'static [Export],
}

// SAFETY: the exports never change, and lead only to text and to records, which are `Sync`.
unsafe impl Send for Plugin {}
// SAFETY: as for `Send`.
unsafe impl Sync for Plugin {}

impl Plugin {
    /// Loads the library at `path`, for the rest of the process. A relative path starts at the
    /// working directory; the system's library folders are not searched.
    ///
    /// A plugin is native code with all the rights of the program, and starts running here. Load
    /// only what you would link: no check can keep a faulty one from breaking memory safety.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, PluginError> {
        let path = path.as_ref();
        let error = |problem| PluginError { path: path.to_owned(), problem };
        // SAFETY: the library is trusted as part of the program, as documented above.
        let library = unsafe { libloading::Library::new(Path::new(".").join(path)) };
        let library = Box::leak(Box::new(library.map_err(|cause| error(cause.to_string()))?));
        // SAFETY: only `export_sets!` defines this name, and with this type.
        let entry =
            unsafe { library.get::<extern "C" fn() -> List<Export>>(b"symbel_sets_exports_v1") };
        let entry = entry.map_err(|_| error("it does not call `export_sets!`".to_owned()))?;
        Ok(Self { path: path.to_owned(), exports: items(&entry()) })
    }

    /// Where it was loaded from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it exports the set `S`, in any layout.
    pub fn exports<S: Set>(&self) -> bool {
        self.export::<S>().is_some()
    }

    /// The plugin's symbols of `S`, in the order of its ids.
    pub(super) fn symbols<S: Set>(&self) -> Result<Vec<(&'static Symbol<S>, Info)>, PluginError> {
        let missing = || self.error(format!("it does not export the set `{}`", abi::path::<S>()));
        let export = self.export::<S>().ok_or_else(missing)?;
        let (ours, theirs) = (abi::layout::<S>(), String::from_utf8_lossy(items(&export.layout)));
        // The last line of each is its size, so a missing field shows as a difference too.
        if let Some((ours, theirs)) = ours.lines().zip(theirs.lines()).find(|(a, b)| a != b) {
            return Err(self.error(format!(
                "its `{}` has `{theirs}` where the host's has `{ours}`; rebuild the plugin",
                S::NAME
            )));
        }
        let symbols = items(&export.records).iter().map(|record| {
            // SAFETY: the plugin's type has the path, the compiler and the layout of `S`. For what its
            // fields refer to, the set's version stands, which is trusted as the plugin's code is.
            (unsafe { &*record.address().cast() }, Info::read(record))
        });
        Ok(symbols.collect())
    }

    pub(super) fn error(&self, problem: String) -> PluginError {
        PluginError { path: self.path.clone(), problem }
    }

    fn export<S: Set>(&self) -> Option<&'static Export> {
        let path = abi::path::<S>();
        self.exports.iter().find(|export| items(&export.path) == path.as_bytes())
    }
}

fn items<T>(list: &List<T>) -> &'static [T] {
    // SAFETY: only `List::leak` makes a list, in an image that stays loaded.
    unsafe { std::slice::from_raw_parts(list.first, list.len) }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plugin").field(&self.path).finish()
    }
}

/// A plugin that cannot be loaded, or does not fit its host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PluginError {
    path: PathBuf,
    problem: String,
}

impl fmt::Display for PluginError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot use the plugin {}: {}", self.path.display(), self.problem)
    }
}

impl std::error::Error for PluginError {}

//! Symbol sets: declare a thing anywhere, and the program has it.
//!
//! A set is an enum and an array in one. Its symbols are declared in any module of any crate, and
//! the linker gathers them: there is no central list, build script or call to make at start-up.
//!
//! ```
//! use symbel_sets::{Set, Symbol, set, symbol};
//!
//! #[set]
//! struct Command {
//!     run: fn(&mut String),
//!     #[default(None)]
//!     undo: Option<&'static Symbol<Command>>,
//! }
//!
//! /// Adds a full stop.
//! #[symbol(Command { undo: Some(&ERASE) })]
//! fn stop(text: &mut String) {
//!     text.push('.');
//! }
//!
//! #[symbol(Command)]
//! fn erase(text: &mut String) {
//!     text.pop();
//! }
//!
//! let names: Vec<_> = Command::iter().map(|command| command.name()).collect();
//! assert_eq!(names, ["erase", "stop"]);
//! assert_eq!(STOP.doc(), "Adds a full stop.");
//! assert_eq!(Command::from_id(STOP.id().get()), Some(&STOP));
//! assert_eq!(Command::from_name("stop")?.undo, Some(&ERASE));
//! # Ok::<(), symbel_sets::Error>(())
//! ```
//!
//! Start with [`#[set]`](macro@set), [`#[symbol]`](macro@symbol), [`Set`] and [`Symbol`]. C code
//! defines and shares sets with `include/symbel_sets.h`.
//!
//! A crate that the program never names is not linked, and its symbols are missing: write
//! `use that_crate as _;`.
//!
//! | feature | adds |
//! |---|---|
//! | `serde` | saving of symbols, ids, [`BitSet`]s and [`Table`]s by name or key |
//! | `clap` | the `cli` module |
//! | `plugins` | loading of [plugins](plugin) |

mod any;
mod bit_set;
#[cfg(feature = "clap")]
pub mod cli;
mod error;
mod gather;
pub mod help;
mod id;
mod index;
mod info;
mod key;
mod layout;
pub mod machine;
pub mod plugin;
#[cfg(feature = "serde")]
mod saving;
mod set;
mod symbol;
mod table;

pub use any::AnySymbol;
pub use bit_set::BitSet;
pub use error::Error;
pub use id::Id;
pub use info::{Info, Place};
pub use key::Key;
pub use set::{Set, SymbolIter};
pub use symbol::Symbol;
pub use table::Table;

/// The type must be `Sync` and not generic. It may have no size, and the set no symbols.
///
/// | on a field | meaning |
/// |---|---|
/// | `#[default(value)]` | a symbol may leave the field out |
/// | `#[function]` | takes the function under `#[symbol]`; without it, the first `fn` field does |
///
/// | option | meaning |
/// |---|---|
/// | `c = "name"` | shares the set with C under this name; needs `#[repr(C)]` |
/// | `version = 2` | refuses plugins that were built with another number |
/// | `crate = path` | where this crate is, if it is re-exported; the set's symbols use it too |
///
/// This also defines a hidden macro with the type's name, which `#[symbol]` calls. So a symbol
/// names its set by a path or an import, not by a `type` alias, and "cannot find macro" means that
/// the type has no `#[set]`.
pub use symbel_sets_macros::set;

/// ```
/// # use symbel_sets::{Set, set, symbol};
/// #[set]
/// struct Tool {
///     apply: fn(i32) -> i32,
///     #[default(|_| true)]
///     fits: fn(i32) -> bool,
/// }
///
/// // A value. `NEGATE` is a `Symbol<Tool>`.
/// #[symbol]
/// static NEGATE: Tool = Tool { apply: |n| -n };
///
/// // A value with no name.
/// #[symbol]
/// const _: Tool = Tool { apply: i32::abs };
///
/// // A function, which stays callable. The symbol is `DOUBLE`, and its name is "double".
/// #[symbol(Tool { fits: |n| n < 1000 })]
/// fn double(n: i32) -> i32 { n * 2 }
///
/// // Several functions, each for the field of its name. The symbol is `HALVE`.
/// #[symbol(Tool, was = "half")]
/// mod halve {
///     fn apply(n: i32) -> i32 { n / 2 }
///     fn fits(n: i32) -> bool { n % 2 == 0 }
/// }
/// # assert_eq!(Tool::count(), 4);
/// ```
///
/// | option | meaning |
/// |---|---|
/// | `name = "text"` | the name, in place of the identifier |
/// | `was = "text"` | a former name, which lookups and saved data still find; may be repeated |
/// | `unnamed` | gives a function's symbol no name and no static |
/// | `c = "name"` | on `static NAME: Set;`, refers to the symbol that C defines with this name |
/// | `crate = path` | where this crate is, if not where the set said |
pub use symbel_sets_macros::symbol;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/symbol-sets-rust.md")]
struct Manual;

/// What the macros expand to. Not part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::gather::*;
    pub use crate::index::Index;
    pub use crate::layout::{Field, Layout};
    pub use symbel_sets_macros::declare;
}

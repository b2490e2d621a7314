//! A fast, statically typed scripting language for games.
//!
//! ```
//! #[derive(Default)]
//! struct Game {
//!     score: i64,
//! }
//!
//! #[symbel::api]
//! impl Game {
//!     /// Adds to the score.
//!     fn reward(&mut self, points: i64) {
//!         self.score += points;
//!     }
//! }
//!
//! let script = "
//!     task drip() { while (true) { wait(1.0); reward(1); } }
//!     bool on_key(int key) { reward(10); return key == 'q'; }
//!     main() { spawn drip(); }";
//! let program = symbel::Loader::<Game>::new().sources([("main.sy", script)]).load("main.sy")?;
//!
//! let (mut game, mut vm) = (Game::default(), symbel::Vm::new(&program));
//! let on_key = vm.function::<(i64,), bool>("on_key")?;
//! vm.start(&mut game)?;
//! assert!(!on_key.call(&mut vm, &mut game, (32,))?);
//! for _ in 0..3 {
//!     for error in vm.tick(&mut game, 1.0) {
//!         eprintln!("{error}");
//!     }
//! }
//! assert_eq!(game.score, 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start with [`Vm`], [`#[api]`](macro@api) and the table in [`value`].
//!
//! | feature | adds |
//! |---|---|
//! | `compiler` (default) | loading of `.sy` and `.dasm` files; without it only `.syb` files load |
//! | `jit` (default) | the native engine |
//! | `debugger` | `Vm::debug`, which lets a debugger attach |
//! | `glam`, `mint` | their vectors as script values |

#![forbid(unsafe_code)]

mod api;
mod engine;
mod error;
mod function;
mod hooks;
mod loader;
mod slots;
mod sources;
pub mod value;
mod vm;

pub use api::Api;
pub use engine::Engine;
pub use error::{Error, ReloadError};
pub use function::Function;
#[cfg(feature = "compiler")]
pub use loader::libraries::LIBRARIES;
pub use loader::{Loader, Program};
pub use slots::{SaveFolder, SlotError, Slots, read_file, write_file};
pub use sources::{Disk, Sources, Stamp};
pub use symbel_bytecode as bytecode;
#[cfg(feature = "debugger")]
pub use symbel_debug as debug;
/// It becomes an `extern class`. `#[symbel(name = "Other")]` renames it.
pub use symbel_macros::Opaque;
/// It becomes an `extern struct` or `extern enum`. Unnamed fields are called `value`, or `value0`,
/// `value1` and so on. `#[symbel(name = "other")]` renames the type, a field or a variant.
pub use symbel_macros::Value;
/// | on | scripts see |
/// |---|---|
/// | `impl Game` | each function, as a top-level function |
/// | `impl Sprite`, with `api(Game)` | those that take `self` as methods of `Sprite`, and the rest at top level |
/// | a function | it; the host is the type behind its first parameter, or is named as in `api(Game)` |
/// | a struct, with `api(Game)` | a [symbol set](sets), whose `fn` fields are its methods |
///
/// It may stand in any module of any crate. A parameter of type `&Game`, `&mut Game` or
/// `&mut Scope<Game>` is filled in by the VM; the last lets the function call the script.
///
/// `#[symbel(skip)]` leaves out a function or a field, and `#[symbel(name = "other")]` renames it.
pub use symbel_macros::api;
pub use symbel_sets as sets;
#[doc(hidden)]
pub use symbel_vm::Probe;
pub use symbel_vm::{
    Carried, Checkpoint, Environment, ErrorKind, ForeignCheckpoint, Frame, Fuel, Input,
    InterruptHandle, Limits, RuntimeError, SaveError, Scope, Stress, Transition,
};
pub use value::{
    Callback, Finisher, FromScript, Handle, Member, Object, Opaque, ScriptSet, Task, ToScript,
    Value, Word,
};
pub use vm::Vm;

/// The result of whatever runs a script or crosses to one.
pub type Outcome<T = ()> = Result<T, RuntimeError>;

/// What the macros expand to. Not part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::api::Registration;
}

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../../../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "compiler"))]
#[doc = include_str!("../../../docs/saves.md")]
struct SavesGuide;

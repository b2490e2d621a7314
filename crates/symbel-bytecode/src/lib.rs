//! The instruction set, module format and verifier of Symbel.
//!
//! A [`Module`] is what the compiler and the assembler write, what the optimiser rewrites, and what
//! both engines run. It has two levels of type:
//!
//! - A [`Type`] is what a script sees. It carries the names that printing, saves and the host need.
//! - A [`Kind`] is what one register holds: an integer, a float, a vector or a typed reference.
//!
//! [`Layouts`] flattens each type to a list of kinds, its *leaves*. Structs, optionals and small enums
//! therefore exist in code only as runs of registers, and no instruction knows of them.
//!
//! Engines accept only a [`Verified`] module. Verification proves that every register is written
//! before it is read and holds its kind. It does not prove that an integer leaf is a sensible `bool`,
//! word, symbol or tag, so whatever reads one through a [`Type`] must check its range.

#![forbid(unsafe_code)]

pub mod analysis;
mod code;
pub mod continuity;
pub mod debug;
pub mod file;
mod ids;
mod layout;
pub mod library;
mod listing;
mod module;
mod ops;
pub mod parallel;
pub mod scalar;
mod types;
mod verify;

pub use code::{Block, Exit, FloatBits, Function, Instr, Operand, Site};
pub use ids::{
    BlockId, FileId, FuncId, GlobalId, ImportId, Reg, SiteId, StringId, TableId, TypeId,
};
pub use layout::{Kind, Layout, LayoutError, Layouts, MAX_OBJECT_LEAVES, MAX_VALUE_LEAVES};
pub use library::Native;
pub use listing::Spelling;
pub use module::{
    Export, Global, Import, InitialValue, Initialiser, Module, Provider, SourceFile, Table, Test,
    entry,
};
pub use ops::{Effect, Fault, Immediate, Op, OpInfo, Slot};
pub use types::{
    Enum, Field, Implementation, Interface, Method, Name, Object, Record, Role, Set, Symbol, Type,
};
pub use verify::{CodePosition, Verified, VerifyError, verify};

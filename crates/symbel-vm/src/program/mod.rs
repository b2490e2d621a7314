//! A loaded module: all that VMs share and never change.
#![allow(unused_variables, missing_docs)]

use std::sync::atomic::AtomicPtr;

use symbel_bytecode::{FuncId, GlobalId, ImportId, StringId, TypeId};
pub use symbel_bytecode::Module as Verified;

use crate::abi::{Engine, Entry, ImportFn, Mode};

#[repr(C)]
pub struct Binding {
    pub call: ImportFn,
}

pub struct Program {
    module: Verified,
    bindings: Vec<Binding>,
}

impl Program {
    pub fn module(&self) -> &Verified { &self.module }
    pub fn engine(&self) -> Option<&dyn Engine> { None }
    /// By function id: null or an [`Entry`]. The table does not move.
    pub fn entries(&self, mode: Mode) -> &[AtomicPtr<()>] { &[] }
    pub fn entry(&self, mode: Mode, function: FuncId) -> Option<Entry> { None }
    /// # Safety
    /// See [`Engine`].
    #[allow(unsafe_code)]
    pub unsafe fn publish(&self, mode: Mode, function: FuncId, entry: Entry) {}
    /// The reference to a string constant: the same in every VM, never collected, needs no rooting.
    pub fn string(&self, id: StringId) -> u64 { 0 }
    /// The first word of a global. Symbol `id`'s row of a column starts `(id - 1) * words` later.
    pub fn global_offset(&self, global: GlobalId) -> usize { 0 }
    /// Does not move.
    pub fn binding(&self, import: ImportId) -> &Binding { &self.bindings[import.index()] }
    /// An object of type `t` implements a method with `methods()[method_base(interface, method) + t]`.
    pub fn method_base(&self, interface: TypeId, method: u32) -> isize { 0 }
    pub fn methods(&self) -> &[FuncId] { &[] }
}

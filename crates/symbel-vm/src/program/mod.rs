//! A loaded module: all that VMs share. Only its tables of entries change, and those atomically.

mod dispatch;
mod shape;
mod signature;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use symbel_bytecode::{FuncId, GlobalId, ImportId, Operand, StringId, TypeId, Verified};

pub(crate) use shape::{Form, Shape, references};
pub use signature::Binding;
pub(crate) use signature::{Place, Signature, Slots};

use crate::abi::{Engine, Entry, Mode};
use crate::object::{Constants, KeyForm};
use crate::{LoadError, interp};
use dispatch::Dispatch;

/// The most words that the globals may take. Every VM allocates them before any limit is set.
const MAX_GLOBAL_WORDS: usize = 1 << 24;

/// A verified module, made ready to run. Any number of VMs share it, on any threads.
pub struct Program {
    engine: Option<Box<dyn Engine>>,
    module: Verified,
    constants: Constants,
    shapes: Box<[Shape]>,
    bindings: Box<[Binding]>,
    dispatch: Dispatch,
    /// The first word of each global, and then their total.
    global_offsets: Box<[usize]>,
    /// The words of all globals that hold references.
    global_references: Box<[u32]>,
    entries: [Box<[AtomicPtr<()>]>; 2],
    /// By function.
    pub(crate) signatures: Box<[Signature]>,
    /// The word literals.
    pub(crate) words: IndexSet<Box<str>, FixedState>,
    /// The position of the initialiser of each global and symbol.
    pub(crate) initialisers: HashMap<(GlobalId, u32), usize, FixedState>,
    pub(crate) interp: interp::Code,
    #[cfg(feature = "debugger")]
    pub(crate) debuggable: Option<crate::debug::Debuggable>,
}

impl Program {
    /// Loads `module`, to run on `engine` or else in the interpreter alone.
    pub fn new(
        module: Verified,
        engine: Option<Box<dyn Engine>>,
    ) -> Result<Arc<Program>, LoadError> {
        let shapes = shape::shapes(&module);
        let imports = module.imports.iter().enumerate();
        let bindings =
            imports.map(|(id, import)| Binding::new(&module, ImportId::new(id), import, &shapes));
        let signatures = module.functions.iter().map(|function| {
            let params = Slots::new(function.param_kinds().iter().copied());
            Signature::new(params, Slots::new(function.results.iter().copied()))
        });
        let initialisers = module.initialisers.iter().map(|step| (step.global, step.symbol));
        let (global_offsets, global_references) = lay_out_globals(&module)?;
        Ok(Arc::new(Program {
            engine,
            constants: Constants::new(&module.strings)
                .ok_or_else(|| LoadError("a string constant is too long".to_owned()))?,
            bindings: bindings.collect(),
            shapes,
            dispatch: Dispatch::new(&module)?,
            global_offsets: global_offsets.into(),
            global_references: global_references.into(),
            entries: [(); 2]
                .map(|()| module.functions.iter().map(|_| AtomicPtr::default()).collect()),
            signatures: signatures.collect(),
            words: module.words.iter().map(|word| word.as_str().into()).collect(),
            initialisers: initialisers.zip(0..).collect(),
            interp: interp::Code::new(&module),
            #[cfg(feature = "debugger")]
            debuggable: None,
            module,
        }))
    }

    /// Its module.
    #[inline]
    pub fn module(&self) -> &Verified {
        &self.module
    }

    /// Its native engine, if it has one.
    #[inline]
    pub fn engine(&self) -> Option<&dyn Engine> {
        self.engine.as_deref()
    }

    /// For each function, null or an [`Entry`]. The table does not move. It is not public, since whoever
    /// can reach it can write to it.
    #[inline]
    pub(crate) fn entries(&self, mode: Mode) -> &[AtomicPtr<()>] {
        &self.entries[mode as usize]
    }

    /// The machine code of `function`, if there is any yet.
    #[inline]
    #[allow(unsafe_code)]
    pub fn entry(&self, mode: Mode, function: FuncId) -> Option<Entry> {
        let entry = self.entries(mode)[function.index()].load(Ordering::Acquire);
        // SAFETY: only `publish` writes the table, and `None` is null.
        unsafe { std::mem::transmute::<*mut (), Option<Entry>>(entry) }
    }

    /// Whether any of its VMs has interpreted `function` in `mode`.
    pub fn has_interpreted(&self, mode: Mode, function: FuncId) -> bool {
        self.interp.has_run(mode, function)
    }

    /// Makes every later call of `function` in `mode` go to `entry`.
    ///
    /// # Safety
    ///
    /// `entry` is as [`Engine`] demands.
    #[allow(unsafe_code)]
    pub unsafe fn publish(&self, mode: Mode, function: FuncId, entry: Entry) {
        self.entries(mode)[function.index()].store(entry as *mut (), Ordering::Release);
    }

    /// The reference to a string constant. It is the same in every VM, and needs no root.
    #[inline]
    pub fn string(&self, id: StringId) -> u64 {
        self.constants.get(id.index()).word()
    }

    /// The hash under which a map keeps a string constant.
    pub fn string_hash(&self, id: StringId) -> u32 {
        self.constants.get(id.index()).hash()
    }

    /// Whether the keys of this type of map are hashed and compared as the words that they are.
    pub fn has_word_keys(&self, map: TypeId) -> bool {
        matches!(self.shape(map).keys, KeyForm::Word | KeyForm::Plain)
    }

    /// The word of an operand that is no register.
    pub(crate) fn constant(&self, operand: Operand) -> u64 {
        match operand {
            Operand::Int(value) => value as u64,
            Operand::Float(bits) => bits.0,
            Operand::String(id) => self.string(id),
            Operand::Null | Operand::Reg(_) => 0,
        }
    }

    /// The first word of a global. In a column, the row of symbol `id` is `id - 1` values further on.
    #[inline]
    pub fn global_offset(&self, global: GlobalId) -> usize {
        self.global_offsets[global.index()]
    }

    /// How to call an import. The binding does not move.
    #[inline]
    pub fn binding(&self, import: ImportId) -> &Binding {
        &self.bindings[import.index()]
    }

    /// An object of type `t` that implements `interface` has this method at
    /// `methods()[method_base(interface, method) + t]`.
    #[inline]
    pub fn method_base(&self, interface: TypeId, method: u32) -> isize {
        self.dispatch.base(interface, method)
    }

    /// See [`method_base`](Self::method_base). An entry that no call reaches may be no function's id.
    #[inline]
    pub fn methods(&self) -> &[FuncId] {
        &self.dispatch.functions
    }

    /// The function through which `object`, which implements `interface`, implements a method.
    pub(crate) fn method(&self, interface: TypeId, method: u32, object: TypeId) -> FuncId {
        self.methods()[object.index().wrapping_add_signed(self.method_base(interface, method))]
    }

    #[inline(always)]
    pub(crate) fn shape(&self, ty: TypeId) -> &Shape {
        &self.shapes[ty.index()]
    }

    /// The registers of a function that a debugger may read at any stop.
    #[cfg_attr(not(feature = "debugger"), allow(unused_variables))]
    pub(crate) fn pinned(&self, function: FuncId) -> &[symbel_bytecode::Reg] {
        #[cfg(feature = "debugger")]
        if let Some(debuggable) = &self.debuggable {
            return &debuggable.pinned[function.index()];
        }
        &[]
    }

    pub(crate) fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    pub(crate) fn constants(&self) -> &Constants {
        &self.constants
    }

    pub(crate) fn global_words(&self) -> usize {
        self.global_offsets[self.module.globals.len()]
    }

    /// The first word of a global's value, or of that of a symbol, if there is such a symbol.
    pub(crate) fn row_offset(&self, global: GlobalId, symbol: u32) -> Option<usize> {
        let declared = self.module.globals.get(global.index())?;
        let row = symbol.checked_sub(declared.set.is_some().into())? as usize;
        let words = self.module.layouts().value(declared.ty).words as usize;
        (row < self.module.global_rows(global)).then(|| self.global_offset(global) + row * words)
    }

    pub(crate) fn global_references(&self) -> impl Iterator<Item = usize> {
        self.global_references.iter().map(|&offset| offset as usize)
    }
}

fn lay_out_globals(module: &Verified) -> Result<(Vec<usize>, Vec<u32>), LoadError> {
    let (mut offsets, mut references, mut total) = (vec![0], Vec::new(), 0usize);
    for (id, global) in module.globals.iter().enumerate() {
        let (layout, start) = (module.layouts().value(global.ty), total);
        total = total.saturating_add(
            module.global_rows(GlobalId::new(id)).saturating_mul(layout.words as usize),
        );
        if total > MAX_GLOBAL_WORDS {
            return Err(LoadError(format!(
                "the globals take more than {} bytes",
                8 * MAX_GLOBAL_WORDS
            )));
        }
        let rows = (start..total).step_by(layout.words as usize);
        references.extend(rows.flat_map(|row| shape::references(layout, row as u32)));
        offsets.push(total);
    }
    Ok((offsets, references))
}

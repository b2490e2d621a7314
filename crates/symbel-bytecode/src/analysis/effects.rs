//! What each function may change, with everything that it calls.
//!
//! Memory is told apart by type, which verification makes sound. A summary has a fixed size: in a
//! program that writes very many locations some share a bit, which only loses precision.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::library::Access;
use crate::{FuncId, GlobalId, Import, Module, Native, Op, Provider, Role, Type, TypeId};

const SUMMARY_WORDS: usize = 6;

/// A class of memory. Two different ones never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// One leaf of the objects of a type.
    Field(TypeId, u32),
    /// One leaf of a global or a column.
    Global(GlobalId, u32),
    /// The elements of the arrays of a type, or the content of its maps, texts or graphs.
    Items(TypeId),
    /// The length and the storage address of the arrays of a type.
    Length(TypeId),
}

/// What some code may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// It may allocate, so the collector may ask for roots.
    pub collects: bool,
    /// It may reach the host or restore a snapshot, and so write all that is mutable.
    pub anything: bool,
    written: [u64; SUMMARY_WORDS],
}

impl Summary {
    const ANYTHING: Summary =
        Summary { collects: true, anything: true, written: [!0; SUMMARY_WORDS] };

    /// Adds what `other` may do.
    #[inline]
    pub fn merge(&mut self, other: &Summary) {
        self.collects |= other.collects;
        self.anything |= other.anything;
        self.written.iter_mut().zip(other.written).for_each(|(own, other)| *own |= other);
    }
}

/// The summaries of a verified module. They stay true of code that is optimised or inlined afterwards.
#[derive(Clone, Debug)]
pub struct Effects {
    /// The bit of each location that some instruction writes.
    bits: HashMap<Location, usize>,
    /// Functions, then set tables, then the methods of interfaces, then imports.
    nodes: Vec<Summary>,
    first_table: usize,
    first_method: Vec<usize>,
    first_import: usize,
    immutable_types: Vec<bool>,
    immutable_globals: Vec<bool>,
}

impl Effects {
    /// Summarises every function.
    pub fn new(module: &Module) -> Effects {
        let first_table = module.functions.len();
        let mut first_import = first_table + module.tables.len();
        let mut first_method = Vec::with_capacity(module.types.len());
        for ty in &module.types {
            first_method.push(first_import);
            first_import +=
                if let Type::Interface(interface) = ty { interface.methods.len() } else { 0 };
        }
        let immutable =
            |ty: &Type| !matches!(ty, Type::Object(object) if object.role != Role::Closure);
        let mut effects = Effects {
            bits: HashMap::default(),
            nodes: vec![Summary::default(); first_import],
            first_table,
            first_method,
            first_import,
            immutable_types: module.types.iter().map(immutable).collect(),
            immutable_globals: module.globals.iter().map(|global| !global.mutable).collect(),
        };
        for import in &module.imports {
            let summary = effects.summarise_import(import);
            effects.nodes.push(summary);
        }
        let callers = effects.summarise_bodies(module);
        effects.propagate(&callers);
        effects
    }

    /// What a call of `function` may do.
    #[inline]
    pub fn of_function(&self, function: FuncId) -> &Summary {
        &self.nodes[function.index()]
    }

    /// What an instruction may do.
    pub fn of(&self, op: Op) -> Summary {
        if let Some(callee) = self.callee(op) {
            return self.nodes[callee];
        }
        let mut summary = Summary { collects: allocates(op), ..Summary::default() };
        for location in written_by(op) {
            match self.bits.get(&location) {
                Some(bit) => summary.written[bit / 64] |= 1 << (bit % 64),
                None => return Summary::ANYTHING,
            }
        }
        summary
    }

    /// Whether the collector may run during an instruction.
    #[inline]
    pub fn may_collect(&self, op: Op) -> bool {
        self.callee(op).map_or(allocates(op), |callee| self.nodes[callee].collects)
    }

    /// Whether the summarised code may write `location`.
    #[inline]
    pub fn may_write(&self, summary: &Summary, location: Location) -> bool {
        let is_set = |bit: &usize| summary.written[bit / 64] >> (bit % 64) & 1 != 0;
        if summary.anything {
            !self.is_immutable(location)
        } else {
            self.bits.get(&location).is_some_and(is_set)
        }
    }

    /// Whether nothing can write `location` during a call: a closure, a boxed enum or a read-only global.
    #[inline]
    pub fn is_immutable(&self, location: Location) -> bool {
        match location {
            Location::Field(ty, _) => self.immutable_types[ty.index()],
            Location::Global(global, _) => self.immutable_globals[global.index()],
            Location::Items(_) | Location::Length(_) => false,
        }
    }

    #[inline]
    fn callee(&self, op: Op) -> Option<usize> {
        match op {
            Op::Call { function } => Some(function.index()),
            Op::CallTable { table } => Some(self.first_table + table.index()),
            Op::CallMethod { ty, method } => Some(self.first_method[ty.index()] + method as usize),
            Op::CallImport { import } => Some(self.first_import + import.index()),
            _ => None,
        }
    }

    fn record(&mut self, summary: &mut Summary, location: Location) {
        let next = self.bits.len() % (SUMMARY_WORDS * 64);
        let bit = *self.bits.entry(location).or_insert(next);
        summary.written[bit / 64] |= 1 << (bit % 64);
    }

    fn summarise_import(&mut self, import: &Import) -> Summary {
        let Provider::Library(native) = import.provider else { return Summary::ANYTHING };
        let mut summary = Summary { collects: native.info().allocates, ..Summary::default() };
        match native.info().access {
            Access::Anything => return Summary::ANYTHING,
            Access::Changes => {
                self.record(&mut summary, Location::Items(import.params[0]));
                self.record(&mut summary, Location::Length(import.params[0]));
            }
            Access::Pure | Access::Reads | Access::External | Access::Stops => {}
        }
        summary
    }

    /// Records what each function does itself, and returns the callers of each node.
    fn summarise_bodies(&mut self, module: &Module) -> Vec<Vec<usize>> {
        let mut callers = vec![Vec::new(); self.nodes.len()];
        for (node, function) in module.functions.iter().enumerate() {
            let mut summary = Summary::default();
            for instr in function.instrs() {
                summary.collects |= allocates(instr.op);
                written_by(instr.op).for_each(|location| self.record(&mut summary, location));
                match self.callee(instr.op) {
                    Some(import) if import >= self.first_import => {
                        summary.merge(&self.nodes[import])
                    }
                    Some(callee) if callers[callee].last() != Some(&node) => {
                        callers[callee].push(node)
                    }
                    _ => {}
                }
            }
            self.nodes[node] = summary;
        }
        for (index, table) in module.tables.iter().enumerate() {
            table
                .functions
                .iter()
                .for_each(|function| callers[function.index()].push(self.first_table + index));
        }
        for ty in &module.types {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                for (method, function) in given.methods.iter().enumerate() {
                    callers[function.index()]
                        .push(self.first_method[given.interface.index()] + method);
                }
            }
        }
        callers
    }

    fn propagate(&mut self, callers: &[Vec<usize>]) {
        let mut pending: VecDeque<usize> = (0..self.first_table).collect();
        let mut queued: Vec<bool> =
            (0..self.nodes.len()).map(|node| node < self.first_table).collect();
        while let Some(callee) = pending.pop_front() {
            queued[callee] = false;
            for &caller in &callers[callee] {
                let mut merged = self.nodes[caller];
                merged.merge(&self.nodes[callee]);
                if std::mem::replace(&mut self.nodes[caller], merged) != merged && !queued[caller] {
                    queued[caller] = true;
                    pending.push_back(caller);
                }
            }
        }
    }
}

#[inline]
fn allocates(op: Op) -> bool {
    matches!(op, Op::New { .. } | Op::NewArray { .. } | Op::PushItem { .. })
}

#[inline]
fn written_by(op: Op) -> impl Iterator<Item = Location> {
    let locations = match op {
        Op::SetField { ty, leaf } => [Some(Location::Field(ty, leaf)), None],
        Op::SetGlobal { global, leaf } | Op::SetColumn { global, leaf } => {
            [Some(Location::Global(global, leaf)), None]
        }
        Op::SetItem { ty, .. } => [Some(Location::Items(ty)), None],
        Op::PushItem { ty } | Op::PopItem { ty } => {
            [Some(Location::Items(ty)), Some(Location::Length(ty))]
        }
        _ => [None, None],
    };
    locations.into_iter().flatten()
}

/// For each type, whether freezing may reach a value of it. Other arrays need no test for being frozen.
pub fn freezable_types(module: &Module) -> Vec<bool> {
    let mut implementers: HashMap<TypeId, Vec<TypeId>> = HashMap::default();
    for (index, ty) in module.types.iter().enumerate() {
        let Type::Object(object) = ty else { continue };
        object.implements.iter().for_each(|given| {
            implementers.entry(given.interface).or_default().push(TypeId::new(index))
        });
    }
    let freezes = |import: &&Import| import.provider == Provider::Library(Native::Freeze);
    let mut pending: Vec<TypeId> =
        module.imports.iter().filter(freezes).map(|import| import.params[0]).collect();
    let mut reached = vec![false; module.types.len()];
    while let Some(ty) = pending.pop() {
        if !std::mem::replace(&mut reached[ty.index()], true) {
            pending.extend(module.types[ty.index()].parts());
            pending.extend(implementers.remove(&ty).into_iter().flatten());
        }
    }
    reached
}

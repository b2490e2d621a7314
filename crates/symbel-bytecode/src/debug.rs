//! What a debugger needs to know about unoptimised code.
//!
//! It is a table beside the [`Module`](crate::Module) and no part of a `.syb` file: the code is the same
//! with and without it, and a debugger gets both by compiling the source again.

use std::ops::Range;

use crate::{BlockId, FileId, FuncId, Reg, TypeId};

/// The statements and variables of a module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugInfo {
    /// By function id; `None` for one that is built in or has no source.
    pub routines: Vec<Option<Routine>>,
    /// In the order of their functions, blocks and instructions.
    pub statements: Vec<Statement>,
    /// Each after those that are in scope where it is declared.
    pub variables: Vec<Variable>,
    /// The functions that an expression may call.
    pub callables: Vec<Callable>,
}

/// The source of one function of the module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routine {
    /// As traces name it.
    pub name: String,
    /// Its file.
    pub file: FileId,
    /// Whether it is the body of a state.
    pub is_state: bool,
    /// Whether it was written in assembly, so that its variables are registers.
    pub is_assembly: bool,
    /// Its part of [`DebugInfo::statements`].
    pub statements: Range<usize>,
    /// Its part of [`DebugInfo::variables`]. Any other that is in its scope lies only in its frame.
    pub variables: Range<usize>,
    /// The register that refers to its heap frame, if it has one.
    pub frame: Option<Reg>,
    /// For a task, the statement in which it waits at each value of its frame's first field.
    pub suspensions: Vec<Option<usize>>,
}

/// A place where a debugger can stop: just before an instruction or an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    /// The function that it lies in.
    pub function: FuncId,
    /// Its block.
    pub block: BlockId,
    /// Its first instruction, or their count for the exit.
    pub index: u32,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The last variable that came into scope.
    pub scope: Option<usize>,
    /// Whether it runs once in each call, and before all others.
    pub is_entry: bool,
}

/// A local variable or a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: TypeId,
    /// The one that came into scope before it.
    pub outer: Option<usize>,
    /// What its holders hold.
    pub storage: Storage,
    /// One for each leaf of that.
    pub holders: Vec<Holder>,
}

/// What the [`Holder`]s of a variable hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Its value.
    Value,
    /// A reference to the cell in which closures share it.
    Cell,
    /// An array and an index, as it is a name for that element.
    Element,
}

/// Where one leaf is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holder {
    /// Its register.
    pub register: Reg,
    /// The leaf of the [frame](Routine::frame) that has a copy. Only that is always up to date.
    pub mirror: Option<u32>,
}

/// A function or a method that returns without suspending.
#[derive(Clone, Debug, PartialEq)]
pub struct Callable {
    /// `twice`, `Point.sum` or `first<int>`.
    pub name: String,
    /// The import path of its file.
    pub origin: String,
    /// Its code.
    pub function: FuncId,
    /// Its parameters, the receiver first.
    pub params: Vec<TypeId>,
    /// Its result, if it has one.
    pub result: Option<TypeId>,
    /// Whether it gives the new value of its receiver after that.
    pub changes_receiver: bool,
}

impl DebugInfo {
    /// The source of `function`, if it has any.
    pub fn routine(&self, function: FuncId) -> Option<&Routine> {
        self.routines.get(function.index())?.as_ref()
    }

    /// The statement to which an instruction belongs.
    pub fn statement_at(&self, function: FuncId, block: BlockId, index: u32) -> Option<usize> {
        let range = self.routine(function)?.statements.clone();
        let own = &self.statements[range.clone()];
        let count = own.partition_point(|start| (start.block, start.index) <= (block, index));
        (!own.is_empty()).then(|| range.start + count.saturating_sub(1))
    }

    /// The variables in scope at a statement, from the latest, with those that others shadow.
    pub fn scope(&self, statement: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.statements[statement].scope, |&id| self.variables[id].outer)
    }
}

//! Turns the typed tree into bytecode that verifies and runs as it is.
//!
//! - A value is a list of operands, one for each leaf of its type. An operand may be of a narrower
//!   kind than its leaf, such as a class where an interface is wanted.
//! - Each variable has registers of its own, and each instruction the position of its source, since
//!   the debugger runs this code unoptimised.
//! - Types and functions are lowered when they are first named, starting from what the host can call,
//!   so the module holds only the part of the library that the program uses.
//! - What a save can hold (closures, cells, frames) is named after its source, never numbered by its
//!   place in the module.
//!
//! [`Unit`] is the state of the whole module, and [`Body`](body::Body) that of one function.

mod body;
mod builder;
mod calls;
mod closures;
mod conditions;
mod continuity;
mod debug;
mod defers;
mod entries;
mod expressions;
mod fingerprints;
mod frames;
mod globals;
mod loops;
mod places;
mod reach;
mod select;
mod sets;
mod spares;
mod statements;
mod states;
mod tasks;
#[cfg(test)]
mod tests;
mod types;
mod unwinding;
mod waits;

use std::collections::VecDeque;

use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::continuity::Routine;
use symbel_bytecode::debug::DebugInfo;
use symbel_bytecode::{
    FileId, FuncId, Function, Import, ImportId, Module, Native, Op, Operand, Provider, Site,
    SourceFile, StringId, TypeId,
};
use symbel_syntax::{Diagnostic, LineIndex};

use crate::hir::{self, Const, Program, Ty};
use builder::Builder;
use types::Types;

/// The operands of a value, one for each leaf; none for `void`.
type Value = SmallVec<[Operand; 3]>;

/// The types of the parameters or the results of a function.
type TypeList = SmallVec<[TypeId; 4]>;

/// Lowers a checked program. It fails only for a type that is too large to lay out.
pub fn lower(program: &Program, debug: bool) -> Result<(Module, DebugInfo), Vec<Diagnostic>> {
    Types::check_sizes(program)?;
    let mut unit = Unit::new(program);
    unit.notes = debug.then(debug::Notes::default);
    unit.declare_globals();
    unit.declare_entries();
    unit.drain();
    unit.provide_for_saves();
    unit.guard_cancellable_functions();
    unit.check_early_reads();
    unit.describe_for_saves();
    let info = unit.finish_notes();
    Ok((unit.finish()?, info))
}

/// The module that is being written.
struct Unit<'p> {
    program: &'p Program,
    /// All of it but the types.
    module: Module,
    types: Types<'p>,
    strings: HashMap<Box<str>, StringId>,
    words: HashMap<Box<str>, i64>,
    natives: HashMap<(Native, TypeList), ImportId>,
    host_imports: HashMap<String, ImportId>,
    /// What each function of the tree became. For a task, it is the function that makes its frame.
    functions: Vec<Option<FuncId>>,
    /// Those that have an id but no code yet.
    pending: VecDeque<hir::FuncId>,
    /// The plain functions with deferred statements.
    deferring: Vec<hir::FuncId>,
    tasks: HashMap<hir::FuncId, tasks::Task>,
    /// The tasks whose frames are used again, and whose functions for that have no code yet.
    reused: Vec<hir::FuncId>,
    /// The functions through which tasks are called dynamically.
    task_entries: HashMap<hir::FuncId, FuncId>,
    /// Where each task waits. They have no lines yet.
    routines: Vec<(hir::FuncId, Routine)>,
    closures: closures::Closures,
    sets: sets::SetData,
    /// Whether each local can change in the middle of an expression.
    volatile: Vec<bool>,
    lines: Vec<Option<LineIndex>>,
    notes: Option<debug::Notes>,
}

impl<'p> Unit<'p> {
    fn new(program: &'p Program) -> Unit<'p> {
        let file = |path: &str, built_in| SourceFile { path: path.to_owned(), built_in };
        let files = program.files.iter().map(|given| file(&given.path, given.built_in));
        let files = files.chain([file("<generated>", true)]).collect();
        Unit {
            program,
            module: Module { files, ..Module::default() },
            types: Types::new(program),
            strings: HashMap::default(),
            words: HashMap::default(),
            natives: HashMap::default(),
            host_imports: HashMap::default(),
            functions: vec![None; program.functions.len()],
            pending: VecDeque::new(),
            deferring: Vec::new(),
            tasks: HashMap::default(),
            reused: Vec::new(),
            task_entries: HashMap::default(),
            routines: Vec::new(),
            closures: closures::Closures::new(program),
            sets: sets::SetData::default(),
            volatile: places::volatile_locals(program),
            lines: vec![None; program.files.len()],
            notes: None,
        }
    }

    /// Lowers everything that has been named, and all that it names in turn.
    fn drain(&mut self) {
        loop {
            if let Some(class) = self.types.take_new_class() {
                self.implement(class);
            } else if let Some(source) = self.pending.pop_front() {
                let id = self.function(source);
                if self.program[source].is_task {
                    self.lower_task(source, id);
                } else {
                    self.module.functions[id.index()] = self.lower_plain(source);
                }
            } else if let Some(source) = self.reused.pop() {
                self.lower_reuse(source);
            } else {
                return;
            }
        }
    }

    fn finish(mut self) -> Result<Module, Vec<Diagnostic>> {
        self.sets.initialisers.append(&mut self.module.initialisers);
        self.module.initialisers = self.sets.initialisers;
        self.module.types = self.types.finish()?;
        Ok(self.module)
    }

    /// The id of a function, whose code follows later.
    fn function(&mut self, source: hir::FuncId) -> FuncId {
        if let Some(id) = self.functions[source.index()] {
            return id;
        }
        let id = self.add_function(Function::default());
        self.functions[source.index()] = Some(id);
        self.pending.push_back(source);
        id
    }

    fn add_function(&mut self, function: Function) -> FuncId {
        self.module.functions.push(function);
        FuncId::new(self.module.functions.len() - 1)
    }

    /// A function of the library that the checker was asked to supply.
    fn hook(&self, name: &str) -> hir::FuncId {
        self.program.hook(name).expect("the checker supplies the hooks that a program needs")
    }

    fn call_to_hook(&mut self, name: &str) -> Op {
        Op::Call { function: self.function(self.hook(name)) }
    }

    /// Ends a function that was made from `source`, and turns its offsets into sites.
    fn locate(&mut self, code: Builder, source: hir::FuncId) -> Function {
        let source = &self.program[source];
        let name = match source.kind {
            hir::FunctionKind::Closure(_) => self.string(&format!("fn in {}", source.name.text)),
            _ => self.string(&source.name.text),
        };
        let text = &self.program.files[source.file.0 as usize].text;
        let lines = self.lines[source.file.0 as usize].get_or_insert_with(|| LineIndex::new(text));
        code.finish(|offset| {
            let (line, column) = lines.line_column(offset);
            Site { function: name, file: FileId(source.file.0), line, column, caller: None }
        })
    }

    /// Ends a function that has no source. Traces leave it out.
    fn hide(&mut self, code: Builder) -> Function {
        let (function, file) = (self.string(""), FileId::new(self.program.files.len()));
        code.finish(|_| Site { function, file, line: 1, column: 1, caller: None })
    }

    fn add_hidden(&mut self, code: Builder) -> FuncId {
        let function = self.hide(code);
        self.add_function(function)
    }

    fn string(&mut self, text: &str) -> StringId {
        if let Some(&id) = self.strings.get(text) {
            return id;
        }
        let id = StringId::new(self.module.strings.len());
        self.module.strings.push(text.to_owned());
        self.strings.insert(text.into(), id);
        id
    }

    fn word(&mut self, text: &str) -> i64 {
        if text.is_empty() {
            return 0;
        }
        *self.words.entry(text.into()).or_insert_with(|| {
            self.module.words.push(text.to_owned());
            self.module.words.len() as i64 - 1
        })
    }

    /// The one leaf of a constant other than `none`.
    fn scalar(&mut self, constant: &Const) -> Option<Operand> {
        Some(match constant {
            Const::Int(value) => Operand::Int(*value),
            Const::Float(value) => Operand::float(*value),
            Const::Bool(value) => Operand::Int((*value).into()),
            Const::String(text) => Operand::String(self.string(text)),
            Const::Word(text) => Operand::Int(self.word(text)),
            Const::Symbol(id) => Operand::Int((*id).into()),
            Const::None => return None,
        })
    }

    /// The call of a library function at these types.
    fn native(&mut self, native: Native, params: &[TypeId], results: &[TypeId]) -> Op {
        let key = (native, params.iter().chain(results).copied().collect());
        let import = *self.natives.entry(key).or_insert_with(|| {
            add_import(&mut self.module, Provider::Library(native), params, results)
        });
        Op::CallImport { import }
    }

    /// The call of a function of the host.
    fn host(&mut self, name: &str, params: &[TypeId], results: &[TypeId]) -> Op {
        let same_types = |id: &ImportId| {
            let known = &self.module.imports[id.index()];
            known.params == params && known.results == results
        };
        let import = self.host_imports.get(name).copied().filter(same_types).unwrap_or_else(|| {
            let id = add_import(&mut self.module, Provider::Host(name.to_owned()), params, results);
            self.host_imports.insert(name.to_owned(), id);
            id
        });
        Op::CallImport { import }
    }

    /// The types of the parameters of a function of the tree.
    fn param_types(&mut self, source: hir::FuncId) -> TypeList {
        let program = self.program;
        self.types.list(program[source].params.iter().map(|&param| program[param].ty))
    }

    /// What a call of a plain function gives: its result, then the new `this` if it changes that.
    fn result_types(&mut self, source: hir::FuncId) -> TypeList {
        let function = &self.program[source];
        let this: Option<Ty> = function.changes_this.then(|| self.program[function.params[0]].ty);
        self.types.list([function.result].into_iter().chain(this))
    }
}

fn add_import(
    module: &mut Module,
    provider: Provider,
    params: &[TypeId],
    results: &[TypeId],
) -> ImportId {
    module.imports.push(Import { provider, params: params.to_vec(), results: results.to_vec() });
    ImportId::new(module.imports.len() - 1)
}

/// Runs one level of a recursion whose depth the source decides.
#[inline]
fn deeper<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}

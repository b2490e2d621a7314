//! Notes statements and variables for a debugger, if one has asked.
//!
//! Later passes insert instructions, so the start of a statement is first a *mark* in the code. The
//! marks are taken out at the very end, which leaves the code as it is without them.

use symbel_bytecode::debug::{self, Callable, DebugInfo, Holder, Routine, Statement, Storage};
use symbel_bytecode::{BlockId, FuncId, Function, Op, Operand, Reg};
use symbel_syntax::Span;

use super::Unit;
use super::body::{Body, Variable};
use super::frames::Frame;
use crate::hir::{self, FunctionKind, LocalId, Stmt, StmtKind, Ty};

/// No real instruction burns nothing. Its argument is the index of its [`Mark`].
const MARK: Op = Op::Burn { units: 0 };

/// The notes on a whole module.
#[derive(Default)]
pub(super) struct Notes {
    marks: Vec<Mark>,
    variables: Vec<debug::Variable>,
    bodies: Vec<Noted>,
}

struct Mark {
    body: usize,
    offset: u32,
    scope: Option<usize>,
    is_entry: bool,
}

/// A [`Routine`] whose suspensions are still indices of marks.
struct Noted {
    routine: Routine,
    latest_mark: Option<usize>,
}

/// Where the function that is being lowered stands in the notes.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    /// `None` if no notes are taken on it.
    body: Option<usize>,
    /// The last variable that came into scope.
    pub(super) scope: Option<usize>,
    /// Whether the statements at hand are only a part of one in the source.
    is_quiet: bool,
}

impl Unit<'_> {
    pub(super) fn begin_notes(&mut self, source: hir::FuncId) -> Cursor {
        let function = &self.program[source];
        let is_built_in = || self.program.files[function.file.0 as usize].built_in;
        let Some(notes) = self.notes.as_mut().filter(|_| !is_built_in()) else {
            return Cursor::default();
        };
        let routine = Routine {
            is_state: function.kind == FunctionKind::State,
            variables: notes.variables.len()..notes.variables.len(),
            ..Routine::default()
        };
        notes.bodies.push(Noted { routine, latest_mark: None });
        Cursor { body: Some(notes.bodies.len() - 1), ..Cursor::default() }
    }

    /// Notes where in `frame` the variables of a function have their copies.
    pub(super) fn note_frame(&mut self, cursor: Cursor, frame: &Frame) {
        let Some((notes, body)) = self.notes.as_mut().zip(cursor.body) else { return };
        let routine = &mut notes.bodies[body].routine;
        routine.frame = Some(frame.this);
        let variables = notes.variables[routine.variables.clone()].iter_mut();
        for holder in variables.flat_map(|variable| &mut variable.holders) {
            holder.mirror = frame.mirror_of(holder.register);
        }
    }

    /// Takes the marks out of the code.
    pub(super) fn finish_notes(&mut self) -> DebugInfo {
        let Some(mut notes) = self.notes.take() else { return DebugInfo::default() };
        let mut info = DebugInfo { callables: self.callables(), ..DebugInfo::default() };
        let mut placed = vec![None; notes.marks.len()];
        for (id, function) in (0..).map(FuncId).zip(&mut self.module.functions) {
            let first = info.statements.len();
            let body = take_marks(id, function, &notes.marks, &mut placed, &mut info.statements);
            info.routines.push(body.map(|body| {
                let (routine, site) =
                    (std::mem::take(&mut notes.bodies[body].routine), function.sites[0]);
                Routine {
                    name: self.module.strings[site.function.index()].clone(),
                    file: site.file,
                    statements: first..info.statements.len(),
                    suspensions: routine.suspensions.iter().map(|&mark| placed[mark?]).collect(),
                    ..routine
                }
            }));
        }
        DebugInfo { variables: notes.variables, ..info }
    }

    fn callables(&mut self) -> Vec<Callable> {
        let mut callables = Vec::new();
        for (source, declared) in (0..).map(hir::FuncId).zip(&self.program.functions) {
            let is_named = matches!(declared.kind, FunctionKind::Function | FunctionKind::Method);
            let lowered = self.functions[source.index()].filter(|_| is_named && !declared.is_task);
            callables.extend(lowered.map(|function| Callable {
                name: declared.name.text.clone(),
                origin: declared.name.origin.clone(),
                function,
                params: self.param_types(source).into_vec(),
                result: (declared.result != Ty::VOID).then(|| self.types.id(declared.result)),
                changes_receiver: declared.changes_this,
            }));
        }
        callables
    }
}

/// Turns the marks in `function` into statements, and gives the body that they belong to.
fn take_marks(
    id: FuncId,
    function: &mut Function,
    marks: &[Mark],
    placed: &mut [Option<usize>],
    statements: &mut Vec<Statement>,
) -> Option<usize> {
    let mut body = None;
    for (block, code) in (0..).map(BlockId).zip(&mut function.blocks) {
        let mut index = 0;
        code.instrs.retain(|instr| {
            let (MARK, &[Operand::Int(number)]) = (instr.op, &instr.args[..]) else {
                index += 1;
                return true;
            };
            let (mark, site) = (&marks[number as usize], function.sites[instr.site.index()]);
            // A mark that has no code of its own gives way to the next.
            let idle = statements
                .pop_if(|last| (last.function, last.block, last.index) == (id, block, index));
            (placed[number as usize], body) = (Some(statements.len()), Some(mark.body));
            statements.push(Statement {
                function: id,
                block,
                index,
                line: site.line,
                column: site.column,
                scope: mark.scope,
                is_entry: mark.is_entry || idle.is_some_and(|idle| idle.is_entry),
            });
            false
        });
    }
    body
}

impl<'p> Body<'_, 'p> {
    /// Marks the start of the function, once its parameters are variables.
    pub(super) fn mark_entry(&mut self) {
        self.add_mark(self.function().span, true);
    }

    /// Marks the start of a statement, unless it is one of several that the checker made of one.
    #[inline]
    pub(super) fn mark_statement(&mut self, statement: &Stmt) {
        let Some((notes, body)) = self.unit.notes.as_ref().zip(self.cursor.body) else { return };
        let latest = notes.bodies[body].latest_mark.map(|mark| &notes.marks[mark]);
        let repeats = latest.is_some_and(|it| !it.is_entry && it.offset == statement.span.start);
        if !repeats && !matches!(statement.kind, StmtKind::Block(_) | StmtKind::Loop { .. }) {
            self.mark(statement.span);
        }
    }

    /// Marks a place to stop at, such as the test of a loop.
    #[inline]
    pub(super) fn mark(&mut self, span: Span) {
        self.add_mark(span, false);
    }

    fn add_mark(&mut self, span: Span, is_entry: bool) {
        let Cursor { body: Some(body), scope, is_quiet: false } = self.cursor else { return };
        let Some(notes) = &mut self.unit.notes else { return };
        let (number, offset) = (notes.marks.len(), span.start);
        notes.marks.push(Mark { body, offset, scope, is_entry });
        notes.bodies[body].latest_mark = Some(number);
        let outer = std::mem::replace(&mut self.code.offset, offset);
        self.code.emit(MARK, &[], &[Operand::Int(number as i64)]);
        self.code.offset = outer;
    }

    /// Runs `lower` without marking the statements that it lowers.
    pub(super) fn quietly(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.cursor.is_quiet, true);
        lower(self);
        self.cursor.is_quiet = outer;
    }

    /// Notes that the task waits in the statement at hand while its frame's point is `point`.
    pub(super) fn note_suspension(&mut self, point: usize) {
        let Some((notes, body)) = self.unit.notes.as_mut().zip(self.cursor.body) else { return };
        let Noted { routine, latest_mark } = &mut notes.bodies[body];
        routine.suspensions.resize(point, None);
        routine.suspensions.push(*latest_mark);
    }

    /// Brings a variable into scope.
    #[inline]
    pub(super) fn note_variable(&mut self, local: LocalId, variable: &Variable) {
        match variable {
            _ if self.cursor.body.is_none() => {}
            Variable::Direct(value) => self.note_holders(local, Storage::Value, value),
            &Variable::Cell(_, cell) => self.note_holders(local, Storage::Cell, &[cell.into()]),
            Variable::InFrame(..) => {}
        }
    }

    pub(super) fn note_holders(&mut self, local: LocalId, storage: Storage, leaves: &[Operand]) {
        let name = &self.program[local].name;
        let Some(body) = self.cursor.body.filter(|_| !name.is_empty()) else { return };
        let holder = |register: Reg| Holder { register, mirror: None };
        let holders = leaves.iter().map(|leaf| leaf.reg().map(holder)).collect();
        let ty = self.type_of(local);
        let (Some(notes), Some(holders)) = (&mut self.unit.notes, holders) else { return };
        let outer = self.cursor.scope.replace(notes.variables.len());
        notes.variables.push(debug::Variable {
            name: name.to_string(),
            ty,
            outer,
            storage,
            holders,
        });
        notes.bodies[body].routine.variables.end = notes.variables.len();
    }
}

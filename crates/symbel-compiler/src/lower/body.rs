//! The state of the function that is being lowered, and its variables.

use foldhash::HashMap;
use symbel_bytecode::{Exit, Function, Kind, Native, Op, Operand, Reg, TypeId};
use symbel_syntax::Span;

use super::builder::{Builder, Registers, operands};
use super::debug::Cursor;
use super::defers::Defers;
use super::frames::Frame;
use super::loops::Loop;
use super::{Unit, Value};
use crate::hir::{self, ExprId, LocalId, Program, Ty};

pub(super) struct Body<'u, 'p> {
    pub(super) unit: &'u mut Unit<'p>,
    pub(super) program: &'p Program,
    pub(super) source: hir::FuncId,
    pub(super) code: Builder,
    pub(super) variables: HashMap<LocalId, Variable>,
    pub(super) loops: Vec<Loop>,
    pub(super) defers: Defers<'p>,
    /// In a task, or in a function that its job may have to unwind.
    pub(super) frame: Option<Frame>,
    pub(super) cursor: Cursor,
}

/// Where a local is kept.
#[derive(Clone)]
pub(super) enum Variable {
    /// In these operands, which are registers of its own if anything assigns it.
    Direct(Value),
    /// In the cell of this type that the register refers to.
    Cell(TypeId, Reg),
    /// From this leaf on, in the frame of this type that is being unwound: the function's parameter.
    InFrame(TypeId, u32),
}

impl<'p> Unit<'p> {
    /// The code of a function that is no task.
    pub(super) fn lower_plain(&mut self, source: hir::FuncId) -> Function {
        let mut body = self.plain_body(source);
        body.plain_code();
        let Body { code, defers, .. } = body;
        if defers.any() {
            self.deferring.push(source);
        }
        self.locate(code, source)
    }

    pub(super) fn plain_body(&mut self, source: hir::FuncId) -> Body<'_, 'p> {
        let (params, results) = (self.incoming_types(source), self.result_types(source));
        let (params, results) = (self.types.all_leaves(&params), self.types.all_leaves(&results));
        let name = self.full_name(source).text;
        Body::new(self, source, Builder::new(name, params, results))
    }
}

impl<'u, 'p> Body<'u, 'p> {
    /// Starts a function, with the fuel that a call costs.
    pub(super) fn new(unit: &'u mut Unit<'p>, source: hir::FuncId, mut code: Builder) -> Self {
        let program = unit.program;
        code.offset = program[source].span.start;
        code.burn();
        Body {
            cursor: unit.begin_notes(source),
            unit,
            program,
            source,
            code,
            variables: HashMap::default(),
            loops: Vec::new(),
            defers: Defers::default(),
            frame: None,
        }
    }

    pub(super) fn function(&self) -> &'p hir::Function {
        &self.program[self.source]
    }

    pub(super) fn plain_code(&mut self) {
        let hir::Body::Code(statements) = &self.function().body else {
            let args = self.code.params(0);
            let results = self.call_plain(self.source, &args);
            return self.code.give(&results);
        };
        self.bind_params(Reg(0));
        self.mark_entry();
        self.block(statements);
        self.fall_off_the_end();
    }

    pub(super) fn fall_off_the_end(&mut self) {
        let function = self.function();
        if function.result == Ty::VOID && function.kind != hir::FunctionKind::State {
            self.return_value(Value::new());
        }
        self.code.end(Exit::Unreachable);
    }

    /// Makes variables of the captures and the parameters, which are in registers from `first` on.
    pub(super) fn bind_params(&mut self, first: Reg) {
        let mut next = first.0;
        if let hir::FunctionKind::Closure(_) = self.function().kind {
            self.bind_captures(first);
            next += 1;
        }
        for &param in &self.function().params {
            let ty = self.type_of(param);
            let end = next + self.unit.types.leaves(ty).len() as u32;
            let value: Value = (next..end).map(|index| Reg(index).into()).collect();
            if self.needs_cell(param) {
                self.declare(param, &value);
            } else {
                self.bind(param, Variable::Direct(value));
            }
            next = end;
        }
    }

    /// Has the instructions that follow come from `span`.
    #[inline]
    pub(super) fn at(&mut self, span: Span) {
        self.code.offset = span.start;
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Ty) -> TypeId {
        self.unit.types.id(ty)
    }

    pub(super) fn type_of(&mut self, local: LocalId) -> TypeId {
        self.ty(self.program[local].ty)
    }

    pub(super) fn type_at(&mut self, expr: ExprId) -> TypeId {
        self.ty(self.program[expr].ty)
    }

    /// New registers for a value.
    #[inline]
    pub(super) fn fresh(&mut self, ty: TypeId) -> Registers {
        self.registers_for(ty, |kind| kind)
    }

    /// New registers for a value that some paths leave zero.
    pub(super) fn fresh_nullable(&mut self, ty: TypeId) -> Registers {
        self.registers_for(ty, Kind::or_null)
    }

    #[inline]
    fn registers_for(&mut self, ty: TypeId, kind: impl Fn(Kind) -> Kind) -> Registers {
        if let Some(frame) = &mut self.frame {
            frame.note_value(self.code.next_register(), ty);
        }
        self.unit.types.leaves(ty).iter().map(|&leaf| self.code.register(kind(leaf))).collect()
    }

    /// Emits an operation whose results are values of these types.
    pub(super) fn produce(&mut self, op: Op, results: &[TypeId], args: &[Operand]) -> Value {
        let mut registers = Registers::new();
        results.iter().for_each(|&ty| registers.extend(self.fresh(ty)));
        self.code.emit(op, &registers, args);
        operands(&registers)
    }

    pub(super) fn native(
        &mut self,
        native: Native,
        params: &[TypeId],
        results: &[TypeId],
        args: &[Operand],
    ) -> Value {
        let op = self.unit.native(native, params, results);
        self.produce(op, results, args)
    }

    /// Copies a value into new registers.
    pub(super) fn copied(&mut self, ty: TypeId, value: &[Operand]) -> Registers {
        let registers = self.fresh(ty);
        self.copy_all(&registers, value);
        registers
    }

    pub(super) fn copy_all(&mut self, targets: &[Reg], value: &[Operand]) {
        targets.iter().zip(value).for_each(|(&target, &leaf)| self.code.copy(target, leaf));
    }

    /// Evaluates an expression into registers that it does not read.
    pub(super) fn evaluate_into(&mut self, targets: &[Reg], expr: ExprId) {
        let first_temporary = self.code.next_register();
        let value = self.expr(expr);
        self.move_into(targets, &value, first_temporary);
    }

    /// Moves a value that was just computed, whose registers from `first_temporary` on have no other use.
    pub(super) fn move_into(&mut self, targets: &[Reg], value: &[Operand], first_temporary: Reg) {
        match (targets, value) {
            (&[target], &[Operand::Reg(reg)])
                if reg >= first_temporary && self.code.redirect(reg, target) => {}
            _ => self.copy_all(targets, value),
        }
    }

    /// A value from leaves that may be null where its type's are not.
    pub(super) fn narrow(&mut self, ty: TypeId, leaves: &[Operand]) -> Value {
        let mut value = Value::from_slice(leaves);
        for (index, leaf) in value.iter_mut().enumerate() {
            let wanted = self.unit.types.leaves(ty)[index];
            if let (Kind::Ref(_), None | Some(Kind::Nullable(_))) =
                (wanted, self.code.function.kind_of(*leaf))
            {
                *leaf = self.code.compute(Op::Unwrap, wanted, &[*leaf]);
            }
        }
        value
    }

    pub(super) fn needs_cell(&self, local: LocalId) -> bool {
        self.program[local].captured && self.program[local].assigned
    }

    pub(super) fn bind(&mut self, local: LocalId, variable: Variable) {
        if let Some(frame) = &mut self.frame {
            frame.note_variable(&self.program[local].name, &variable);
            // A cleanup within this one may change its field, so that is where it is looked for.
            if frame.note_twin(local, &variable) && matches!(variable, Variable::Direct(_)) {
                return self.note_variable(local, &variable);
            }
        }
        self.note_variable(local, &variable);
        self.variables.insert(local, variable);
    }

    /// Makes a fresh variable with a copy of `value`.
    pub(super) fn declare(&mut self, local: LocalId, value: &[Operand]) {
        let variable = if self.needs_cell(local) {
            let ty = self.unit.cell(local);
            let cell = self.fresh(ty)[0];
            self.code.emit(Op::New { ty }, &[cell], value);
            Variable::Cell(ty, cell)
        } else {
            let ty = self.type_of(local);
            Variable::Direct(operands(&self.copied(ty, value)))
        };
        self.bind(local, variable);
    }

    /// Makes a fresh variable with the value of `expr`.
    pub(super) fn declare_with(&mut self, local: LocalId, expr: ExprId) {
        if self.needs_cell(local) {
            let value = self.expr(expr);
            return self.declare(local, &value);
        }
        let ty = self.type_of(local);
        let registers = self.fresh(ty);
        self.evaluate_into(&registers, expr);
        self.note_initial(&registers, expr);
        self.bind(local, Variable::Direct(operands(&registers)));
    }

    /// Where a local is. Code that unwinds a frame finds there what it did not declare itself.
    pub(super) fn variable(&mut self, local: LocalId) -> Variable {
        match self.variables.get(&local) {
            // This is quicker than `clone`.
            Some(Variable::Direct(value)) => Variable::Direct(Value::from_slice(value)),
            Some(variable) => variable.clone(),
            None => self.variable_from_frame(local),
        }
    }
}

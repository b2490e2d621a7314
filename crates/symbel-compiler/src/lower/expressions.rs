//! Expressions, evaluated for their value.

use smallvec::smallvec;
use symbel_bytecode::{Exit, Native, Op, Operand, Type, TypeId, library::Access, scalar};
use symbel_syntax::ast::Align;

use super::body::Body;
use super::builder::operands;
use super::{Value, deeper};
use crate::hir::{Expr, ExprId, ExprKind, Intrinsic, Piece, Ty, TyKind};

impl Body<'_, '_> {
    pub(super) fn expr(&mut self, id: ExprId) -> Value {
        deeper(|| self.evaluate(id))
    }

    /// Evaluates an expression of one leaf.
    pub(super) fn scalar(&mut self, id: ExprId) -> Operand {
        self.expr(id)[0]
    }

    /// The leaves of several expressions, evaluated in order.
    pub(super) fn exprs(&mut self, ids: &[ExprId]) -> Value {
        let mut leaves = Value::new();
        ids.iter().for_each(|&id| leaves.extend(self.expr(id)));
        leaves
    }

    /// Evaluates an expression to operands that later statements cannot change.
    pub(super) fn hold(&mut self, id: ExprId) -> Value {
        let first_temporary = self.code.next_register();
        let value = self.expr(id);
        let is_fixed = match self.program[id].kind {
            ExprKind::Local(local) => !self.program[local].assigned,
            _ => value.iter().filter_map(|leaf| leaf.reg()).all(|reg| reg >= first_temporary),
        };
        let ty = self.type_at(id);
        if is_fixed { value } else { operands(&self.copied(ty, &value)) }
    }

    fn evaluate(&mut self, id: ExprId) -> Value {
        let expr = &self.program[id];
        match &expr.kind {
            ExprKind::Const(constant) => {
                let ty = self.ty(expr.ty);
                match self.unit.scalar(constant) {
                    Some(leaf) => self.wrap(ty, smallvec![leaf]),
                    None => self.zeros(ty),
                }
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Column(..)
            | ExprKind::Field(..)
            | ExprKind::Payload { .. }
            | ExprKind::Lane(..)
            | ExprKind::Item(..)
            | ExprKind::Entry(..)
            | ExprKind::Narrowed(_)
            | ExprKind::Unwrap(_) => {
                let place = self.place(id);
                self.load(&place)
            }
            ExprKind::Wrap(content) => {
                let (content, ty) = (self.expr(*content), self.ty(expr.ty));
                self.wrap(ty, content)
            }
            ExprKind::Upcast(value) => self.expr(*value),
            ExprKind::Downcast(value) => {
                let class = self.program.content(expr.ty).expect("a cast gives an optional");
                let op = Op::Cast { ty: self.ty(class) };
                self.operation(op, &[*value], expr)
            }
            ExprKind::Op(op, args) => self.operation(*op, args, expr),
            ExprKind::Chain(first, steps) => {
                let ty = self.ty(expr.ty);
                let kind = self.unit.types.leaves(ty)[0];
                let mut result = self.scalar(*first);
                for step in steps {
                    let operand = self.scalar(step.operand);
                    self.at(step.span);
                    result = self.code.compute(step.op, kind, &[result, operand]);
                }
                smallvec![result]
            }
            ExprKind::Concat(parts) => self.concat(parts, expr),
            ExprKind::Interpolate(pieces) => self.interpolate(pieces, expr),
            ExprKind::IsNone(_)
            | ExprKind::IsVariant(..)
            | ExprKind::Compare(..)
            | ExprKind::Equal(..)
            | ExprKind::Not(_)
            | ExprKind::Bind(..)
            | ExprKind::And(_)
            | ExprKind::Or(_) => smallvec![self.truth(id)],
            ExprKind::Conditional(arms, last) => self.conditional(arms, *last, expr.ty),
            ExprKind::Sequence(statements, value) => {
                self.quietly(|this| statements.iter().for_each(|part| this.statement(part)));
                // The value may lie in a local that these statements declared.
                value.map_or_else(Value::new, |value| self.conditional(&[], value, expr.ty))
            }
            ExprKind::Record(fields) => {
                let fields = fields.iter().map(|&(position, value)| (position as usize, value));
                self.aggregate(expr, None, fields)
            }
            ExprKind::Variant(variant, payload) => {
                self.aggregate(expr, Some(*variant), payload.iter().copied().enumerate())
            }
            ExprKind::Array(items) => self.array(items, expr),
            ExprKind::Repeat { count, value } => self.repeat(*count, *value, expr),
            ExprKind::Map(entries) => self.map(entries, expr),
            ExprKind::Closure(function) => self.closure(*function, expr),
            ExprKind::Call(callee, args) => self.call(*callee, args, expr),
            ExprKind::Native(native, args) => self.library_call(*native, args, expr),
            ExprKind::Intrinsic(intrinsic, args) => self.intrinsic(*intrinsic, args, expr),
            ExprKind::Spawn(callee, args) => self.spawn(*callee, args, expr),
            ExprKind::SpawnState(state, frame) => {
                let args = self.state_with_frame(*state, *frame);
                self.at(expr.span);
                self.call_hook("__spawn_state", &args)
            }
        }
    }

    /// The leaves of `none`, or of anything else that is all zero.
    pub(super) fn zeros(&mut self, ty: TypeId) -> Value {
        self.unit.types.leaves(ty).iter().map(|&kind| self.code.zero(kind)).collect()
    }

    /// Puts the tag before `content`, if `ty` is an optional that has one.
    fn wrap(&mut self, ty: TypeId, mut content: Value) -> Value {
        if self.unit.types.leaves(ty).len() > content.len() {
            content.insert(0, Operand::Int(1));
        }
        content
    }

    fn operation(&mut self, op: Op, args: &[ExprId], expr: &Expr) -> Value {
        let args = self.exprs(args);
        if let Some(Ok(folded)) = scalar::fold(op, &args) {
            return smallvec![folded];
        }
        let results = self.unit.types.list([expr.ty]);
        self.at(expr.span);
        self.produce(op, &results, &args)
    }

    fn conditional(&mut self, arms: &[(ExprId, ExprId)], last: ExprId, ty: Ty) -> Value {
        let result = self.unit.types.list([ty]).first().map(|&ty| self.fresh(ty));
        let result = result.unwrap_or_default();
        if arms.is_empty() {
            self.evaluate_into(&result, last);
            return operands(&result);
        }
        let done = self.code.block();
        for &(condition, value) in arms {
            let next = self.code.block();
            self.proceed_if(condition, next);
            self.evaluate_into(&result, value);
            self.code.jump(done);
            self.code.enter(next);
        }
        self.evaluate_into(&result, last);
        self.code.enter(done);
        operands(&result)
    }

    /// A struct, an object or an enum, from its fields' positions and values.
    fn aggregate(
        &mut self,
        expr: &Expr,
        variant: Option<u32>,
        fields: impl Iterator<Item = (usize, ExprId)>,
    ) -> Value {
        let ty = self.ty(expr.ty);
        let mut leaves = vec![None; self.unit.types.fields(ty).leaves.len()];
        if let Some(variant) = variant {
            leaves[0] = Some(Operand::Int(variant.into()));
        }
        for (position, value) in fields {
            let value = self.expr(value);
            let starts = &self.unit.types.fields(ty).fields[variant.unwrap_or(0) as usize];
            let run = leaves[starts[position] as usize..].iter_mut();
            run.zip(value).for_each(|(leaf, operand)| *leaf = Some(operand));
        }
        self.at(expr.span);
        let kinds = &self.unit.types.fields(ty).leaves;
        let leaves = leaves.into_iter().zip(kinds);
        let leaves = leaves.map(|(leaf, &kind)| leaf.unwrap_or_else(|| self.code.zero(kind)));
        let leaves: Value = leaves.collect();
        if self.unit.types.is_reference(ty) {
            self.produce(Op::New { ty }, &[ty], &leaves)
        } else {
            leaves
        }
    }

    fn array(&mut self, items: &[ExprId], expr: &Expr) -> Value {
        let ty = self.ty(expr.ty);
        self.at(expr.span);
        let array = self.produce(Op::NewArray { ty }, &[ty], &[Operand::Int(items.len() as i64)]);
        items.iter().for_each(|&item| self.push_item(ty, array[0], item, expr));
        array
    }

    fn push_item(&mut self, ty: TypeId, array: Operand, item: ExprId, expr: &Expr) {
        let mut args = self.expr(item);
        args.insert(0, array);
        self.at(expr.span);
        self.code.emit(Op::PushItem { ty }, &[], &args);
    }

    fn repeat(&mut self, count: ExprId, value: ExprId, expr: &Expr) -> Value {
        let (ty, count) = (self.ty(expr.ty), self.scalar(count));
        if matches!(self.program[value].kind, ExprKind::Const(_) | ExprKind::Local(_)) {
            let (item, mut args) = (self.type_at(value), self.expr(value));
            args.push(count);
            self.at(expr.span);
            return self.native(Native::ArrayFill, &[item, TypeId::INT], &[ty], &args);
        }
        self.at(expr.span);
        let array = self.produce(Op::NewArray { ty }, &[ty], &[count]);
        let (test, done) = (self.code.block(), self.code.block());
        let made = self.copied(TypeId::INT, &[Operand::Int(0)])[0];
        self.code.enter(test);
        let more = self.code.int(Op::Lt, &[made.into(), count]);
        self.code.proceed_if(more, done);
        self.code.burn();
        self.push_item(ty, array[0], value, expr);
        self.code.emit(Op::Add, &[made], &[made.into(), Operand::Int(1)]);
        self.code.jump(test);
        self.code.enter(done);
        array
    }

    fn map(&mut self, entries: &[(ExprId, ExprId)], expr: &Expr) -> Value {
        let ty = self.ty(expr.ty);
        self.at(expr.span);
        let map = self.native(Native::MapNew, &[], &[ty], &[]);
        for &(key, value) in entries {
            let mut args = self.exprs(&[key, value]);
            args.insert(0, map[0]);
            let params = [ty, self.type_at(key), self.type_at(value)];
            self.at(expr.span);
            self.native(Native::MapSet, &params, &[], &args);
        }
        map
    }

    /// The first part is joined to the rest last, since the VM appends to a long string in place.
    fn concat(&mut self, parts: &[ExprId], expr: &Expr) -> Value {
        const STRING: TypeId = TypeId::STRING;
        let mut parts = self.exprs(parts);
        self.at(expr.span);
        if parts.len() > 3 {
            for part in parts.drain(1..) {
                self.native(Native::BuildAdd, &[STRING], &[], &[part]);
            }
            parts.extend(self.native(Native::BuildFinish, &[], &[STRING], &[]));
        }
        let join = |a, b| self.native(Native::Concat, &[STRING; 2], &[STRING], &[a, b])[0];
        parts.into_iter().reduce(join).into_iter().collect()
    }

    /// No script code may run while a string is being built, so the holes are evaluated first. One
    /// that a later hole might change is printed at once.
    fn interpolate(&mut self, pieces: &[Piece], expr: &Expr) -> Value {
        let last_effect = pieces.iter().rposition(|piece| !self.only_reads(piece.value));
        let mut holes = Vec::with_capacity(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            let mut hole = (*piece, self.type_at(piece.value), self.expr(piece.value));
            if Some(index) < last_effect && self.can_change(hole.1) {
                let text = self.build_string([hole], expr);
                hole = (Piece { spec: None, ..*piece }, TypeId::STRING, text);
            }
            holes.push(hole);
        }
        self.build_string(holes, expr)
    }

    fn build_string(
        &mut self,
        holes: impl IntoIterator<Item = (Piece, TypeId, Value)>,
        expr: &Expr,
    ) -> Value {
        self.at(expr.span);
        for (piece, ty, mut args) in holes {
            let Some(spec) = piece.spec else {
                self.native(Native::BuildAdd, &[ty], &[], &args);
                continue;
            };
            let align = spec.align.map_or(0, |side| if side == Align::Left { 1 } else { 2 });
            let (width, precision) =
                (spec.width.unwrap_or(0), spec.precision.map_or(-1, i64::from));
            args.extend([align, spec.zero.into(), width.into(), precision].map(Operand::Int));
            let params = [ty, TypeId::INT, TypeId::BOOL, TypeId::INT, TypeId::INT];
            self.native(Native::BuildFormat, &params, &[], &args);
        }
        self.native(Native::BuildFinish, &[], &[TypeId::STRING], &[])
    }

    /// Whether an expression is plainly without effects.
    fn only_reads(&self, mut id: ExprId) -> bool {
        loop {
            match self.program[id].kind {
                ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Global(_) => return true,
                ExprKind::Field(whole, _) | ExprKind::Narrowed(whole) => id = whole,
                _ => return false,
            }
        }
    }

    /// Whether what a value prints as can change while its leaves stay the same.
    fn can_change(&self, ty: TypeId) -> bool {
        let types = &self.unit.types;
        let referents = types.leaves(ty).iter().filter_map(|kind| kind.referent());
        referents.into_iter().any(|referent| types.table()[referent.index()] != Type::String)
    }

    fn library_call(&mut self, native: Native, args: &[ExprId], expr: &Expr) -> Value {
        let (program, row) = (self.program, native.info());
        let params = self.unit.types.list(args.iter().map(|&arg| program[arg].ty));
        let results = match program[expr.ty] {
            _ if row.results.is_empty() => Default::default(),
            TyKind::Struct(record) if row.results.len() > 1 => {
                self.unit.types.list(program[record].fields.iter().map(|field| field.ty))
            }
            _ => self.unit.types.list([expr.ty]),
        };
        let args = self.exprs(args);
        self.at(expr.span);
        let value = self.native(native, &params, &results, &args);
        if row.access != Access::Stops {
            return value;
        }
        self.code.end(Exit::Unreachable);
        let unused = self.unit.types.list([expr.ty]).first().map(|&ty| self.fresh(ty));
        operands(&unused.unwrap_or_default())
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[ExprId], expr: &Expr) -> Value {
        let on_array = match intrinsic {
            Intrinsic::ArrayLen => |ty| Op::Len { ty },
            Intrinsic::ArrayPush => |ty| Op::PushItem { ty },
            Intrinsic::ArrayPop => |ty| Op::PopItem { ty },
            _ => return self.set_intrinsic(intrinsic, args, expr),
        };
        let op = on_array(self.type_at(args[0]));
        self.operation(op, args, expr)
    }
}

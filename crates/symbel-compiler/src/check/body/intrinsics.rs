//! What each call of a [built-in](crate::check::builtins) becomes.

use smallvec::SmallVec;
use symbel_bytecode::{Native, Op};
use symbel_syntax::Span;
use symbel_syntax::ast::BinaryOp;

use super::calls::{Arg, Callable, Target, arity_error};
use super::operators::is_number;
use crate::check::Checker;
use crate::check::builtins::Meaning;
use crate::check::types::OPEN;
use crate::hir::{Const, ExprId, ExprKind, Intrinsic, Stmt, StmtKind, Ty};

impl<'a> Checker<'a> {
    pub(super) fn call_built_in(
        &mut self,
        callable: &Callable,
        args: &[Arg<'a>],
        span: Span,
    ) -> ExprId {
        let Target::BuiltIn(row, owner) = callable.target else {
            return self.abandon_call(args, span);
        };
        let (least, most) = row.arity().unwrap_or_default();
        if !(least..=most).contains(&args.len()) {
            let error = arity_error(&callable.name, (least, most), args.len(), span);
            self.report(error.with_help(format!("it is `{}`", row.signature)));
            return self.abandon_call(args, span);
        }
        let item = self.parts(owner).first().copied().unwrap_or(OPEN);
        let mut args: SmallVec<[_; 4]> = args.iter().map(|&arg| self.argument(arg, item)).collect();
        let Some(ty) = self.operand_type(row.meaning, &args, item) else {
            return self.broken(span);
        };
        for (index, arg) in args.iter_mut().enumerate() {
            let wanted = match (row.meaning, index) {
                (Meaning::Lerp, 2) => Ty::FLOAT,
                (Meaning::Assert, 1) => Ty::STRING,
                _ => ty,
            };
            *arg = self.coerce(*arg, wanted);
        }
        if args.iter().any(|&arg| self.ty(arg) == Ty::UNKNOWN) {
            return self.broken(span);
        }

        let mut before = Vec::new();
        let value = match (row.meaning, callable.receiver) {
            (Meaning::Method(intrinsic), Some(receiver)) => {
                self.container_method(intrinsic, receiver, &args, item, span)
            }
            (Meaning::Assert, _) => self.assert(args[0], args.get(1).copied(), span),
            (Meaning::Convert(to), _) => self.convert(args[0], to, span),
            (Meaning::FromId, _) => self.symbol_from_id(owner, args[0], &mut before, span),
            (Meaning::FromName, _) => {
                let result = self.optional(owner);
                self.add(ExprKind::Intrinsic(Intrinsic::SetFromName, args.to_vec()), result, span)
            }
            (meaning, _) => self.math(meaning, &args, ty, &mut before, span),
        };
        self.sequence(before, value, span)
    }

    /// The type that the arguments of a built-in are converted to.
    fn operand_type(&mut self, meaning: Meaning, args: &[ExprId], item: Ty) -> Option<Ty> {
        let first = args.first().map_or(Ty::VOID, |&first| self.ty(first));
        Some(match meaning {
            Meaning::Numeric(..) | Meaning::Clamp
                if args.iter().all(|&arg| self.plain(self.ty(arg)) != Ty::FLOAT) =>
            {
                Ty::INT
            }
            Meaning::Lerp
            | Meaning::Dot
            | Meaning::Length
            | Meaning::Distance
            | Meaning::Normalize
                if self.plain(first).lanes().is_some() =>
            {
                self.plain(first)
            }
            Meaning::Dot | Meaning::Length | Meaning::Distance | Meaning::Normalize => {
                if first != Ty::UNKNOWN {
                    let help = if is_number(first) {
                        "`abs(x)` is the length of a number"
                    } else {
                        "the length of a container is its `.len`"
                    };
                    self.report(
                        error!(
                            self.span(args[0]),
                            "expected a vector, but found `{}`",
                            self.show(first)
                        )
                        .with_help(help),
                    );
                }
                return None;
            }
            Meaning::Cross => Ty::VEC3,
            Meaning::Assert => Ty::BOOL,
            Meaning::FromId => Ty::INT,
            Meaning::Convert(Ty::INT) if self.plain(first) != Ty::FLOAT => Ty::INT,
            Meaning::Convert(Ty::STRING) => {
                let value = self.closed(args[0]);
                let value = self.settled(value);
                self.ty(value)
            }
            Meaning::Convert(Ty::WORD) if first == Ty::WORD => first,
            Meaning::Convert(Ty::TEXT | Ty::WORD) | Meaning::FromName => Ty::STRING,
            Meaning::Method(_) => item,
            _ => Ty::FLOAT,
        })
    }

    fn math(
        &mut self,
        meaning: Meaning,
        args: &[ExprId],
        ty: Ty,
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> ExprId {
        let on_numbers = |int, float| if ty == Ty::INT { int } else { float };
        match (meaning, args) {
            (Meaning::Numeric(int, float), _) => self.op(on_numbers(int, float), args, ty, span),
            (Meaning::Math(op), _) => self.op(op, args, ty, span),
            (Meaning::Vector(vector), _) => self.op(Op::VNew, args, vector, span),
            (Meaning::Dot, _) => self.op(Op::VDot, args, Ty::FLOAT, span),
            (Meaning::Clamp, &[x, lo, hi]) => {
                let raised = self.op(on_numbers(Op::Max, Op::FMax), &[x, lo], ty, span);
                self.op(on_numbers(Op::Min, Op::FMin), &[raised, hi], ty, span)
            }
            (Meaning::IsNan, &[x]) => {
                let x = self.stash(x, before);
                self.op(Op::FNe, &[x, x], Ty::BOOL, span)
            }
            (Meaning::Lerp, &[a, b, t]) => {
                let a = self.stash(a, before);
                let whole = self.binary(BinaryOp::Sub, span, b, a);
                let part = self.binary(BinaryOp::Mul, span, whole, t);
                let sum = self.binary(BinaryOp::Add, span, a, part);
                self.program[sum].span = span;
                sum
            }
            (Meaning::Length, &[v]) => {
                let v = self.stash(v, before);
                self.length(v, span)
            }
            (Meaning::Distance, _) => {
                let difference = self.op(Op::VSub, args, ty, span);
                self.math(Meaning::Length, &[difference], ty, before, span)
            }
            (Meaning::Normalize, &[v]) => {
                let v = self.stash(v, before);
                let length = self.length(v, span);
                let (length, no_length) = (self.stash(length, before), self.zero(Ty::FLOAT, span));
                let is_zero = self.equal(length, no_length, span);
                let kind = ExprKind::Conditional(
                    vec![(is_zero, self.zero(ty, span))],
                    self.binary(BinaryOp::Div, span, v, length),
                );
                self.add(kind, ty, span)
            }
            (Meaning::Cross, &[a, b]) => {
                let (a, b) = (self.stash(a, before), self.stash(b, before));
                let products = [(1, 2), (2, 1)].map(|(by_a, by_b)| {
                    let factors = [self.rotated(a, by_a, span), self.rotated(b, by_b, span)];
                    self.op(Op::VMul, &factors, ty, span)
                });
                self.op(Op::VSub, &products, ty, span)
            }
            _ => self.broken(span),
        }
    }

    /// The length of a vector that may be used twice, to the precision of a lane.
    fn length(&mut self, v: ExprId, span: Span) -> ExprId {
        let square = self.op(Op::VDot, &[v, v], Ty::FLOAT, span);
        let root = self.op(Op::Sqrt, &[square], Ty::FLOAT, span);
        self.op(Op::Narrow, &[root], Ty::FLOAT, span)
    }

    /// The lanes of a `vec3` from the one at `by`, round and round.
    fn rotated(&mut self, v: ExprId, by: u32, span: Span) -> ExprId {
        let lanes =
            [0, 1, 2].map(|lane| self.add(ExprKind::Lane(v, (lane + by) % 3), Ty::FLOAT, span));
        self.op(Op::VNew, &lanes, Ty::VEC3, span)
    }

    fn convert(&mut self, value: ExprId, to: Ty, span: Span) -> ExprId {
        let kind = match to {
            _ if self.const_of(value).is_some() && self.ty(value) == to => {
                self.program[value].kind.clone()
            }
            // The result is a value, even where the argument is a variable.
            _ if self.ty(value) == to => ExprKind::Sequence(Vec::new(), Some(value)),
            Ty::INT => return self.op(Op::ToInt, &[value], to, span),
            Ty::TEXT => ExprKind::Native(Native::TextNew, vec![value]),
            Ty::WORD => ExprKind::Native(Native::ToWord, vec![value]),
            _ => ExprKind::Native(Native::ToString, vec![value]),
        };
        self.add(kind, to, span)
    }

    fn assert(&mut self, mut holds: ExprId, message: Option<ExprId>, span: Span) -> ExprId {
        let mut stmts = Vec::new();
        let mut message = message.unwrap_or_else(|| self.zero(Ty::STRING, span));
        // The message is an argument like any other, but no one can tell if a plain one is put off.
        let is_plain = |value: ExprId| {
            matches!(self.program[value].kind, ExprKind::Const(_) | ExprKind::Local(_))
        };
        let can_wait = match &self.program[message].kind {
            ExprKind::Interpolate(pieces) => pieces.iter().all(|piece| is_plain(piece.value)),
            _ => is_plain(message),
        };
        if !can_wait {
            (holds, message) = (self.stash(holds, &mut stmts), self.stash(message, &mut stmts));
        }
        let failure =
            self.add(ExprKind::Native(Native::AssertFailed, vec![message]), Ty::VOID, span);
        let arm = (self.not(holds, span), vec![Stmt { kind: StmtKind::Expr(failure), span }]);
        stmts.push(Stmt { kind: StmtKind::If(vec![arm], Vec::new()), span });
        self.add(ExprKind::Sequence(stmts, None), Ty::VOID, span)
    }

    fn symbol_from_id(
        &mut self,
        set: Ty,
        id: ExprId,
        before: &mut Vec<Stmt>,
        span: Span,
    ) -> ExprId {
        let (id, count) = (self.stash(id, before), self.decl_of(set).map_or(0, |decl| decl.count));
        let tests = [(BinaryOp::Ge, 1), (BinaryOp::Le, count)].map(|(op, bound)| {
            let bound = self.constant(Const::Int(bound.into()), Ty::INT, span);
            self.binary(op, span, id, bound)
        });
        let (is_in_set, ty) = (self.logical(true, tests.into(), span), self.optional(set));
        let symbol = self.add(ExprKind::Intrinsic(Intrinsic::SymbolAt, vec![id]), set, span);
        let kind = ExprKind::Conditional(
            vec![(is_in_set, self.coerce(symbol, ty))],
            self.constant(Const::None, ty, span),
        );
        self.add(kind, ty, span)
    }

    fn container_method(
        &mut self,
        intrinsic: Intrinsic,
        receiver: ExprId,
        args: &[ExprId],
        item: Ty,
        span: Span,
    ) -> ExprId {
        let apply = |this: &mut Self, receiver: ExprId, result| {
            let operands = [receiver].into_iter().chain(args.iter().copied()).collect();
            this.add(ExprKind::Intrinsic(intrinsic, operands), result, span)
        };
        match intrinsic {
            Intrinsic::ArrayPop => apply(self, receiver, item),
            Intrinsic::FlagsHas => apply(self, receiver, Ty::BOOL),
            // Flags are a value, so the variable gets a new one.
            Intrinsic::FlagsWith | Intrinsic::FlagsWithout => {
                let kind = self.update(receiver, |this, old| apply(this, old, this.ty(old)));
                self.add(ExprKind::Sequence(vec![Stmt { kind, span }], None), Ty::VOID, span)
            }
            _ => apply(self, receiver, Ty::VOID),
        }
    }
}

//! Arithmetic, comparison and equality, and their values on constants.

use symbel_bytecode::{Op, Operand, scalar};
use symbel_syntax::Span;
use symbel_syntax::ast::{self, BinaryOp, UnaryOp};

use crate::check::Checker;
use crate::check::properties::Trait;
use crate::check::types::OPEN;
use crate::hir::{Comparison, Const, ExprId, ExprKind, Intrinsic, Step, Ty, TyKind};

/// The longest string that `+` makes when compiling. Constants that double one another stop here.
const MAX_FOLDED_STRING: usize = 1024;

/// The opcodes of an operator on ints, on floats and on vectors.
fn opcodes(op: BinaryOp) -> [Option<Op>; 3] {
    let int = |op| [Some(op), None, None];
    match op {
        BinaryOp::Add => [Op::Add, Op::FAdd, Op::VAdd].map(Some),
        BinaryOp::Sub => [Op::Sub, Op::FSub, Op::VSub].map(Some),
        BinaryOp::Mul => [Op::Mul, Op::FMul, Op::VMul].map(Some),
        BinaryOp::Div => [Op::Div, Op::FDiv, Op::VDiv].map(Some),
        BinaryOp::Rem => [Some(Op::Rem), Some(Op::FRem), None],
        BinaryOp::Shl => int(Op::Shl),
        BinaryOp::Shr => int(Op::Shr),
        BinaryOp::UShr => int(Op::Ushr),
        BinaryOp::BitAnd => int(Op::And),
        BinaryOp::BitXor => int(Op::Xor),
        BinaryOp::BitOr => int(Op::Or),
        _ => [None; 3],
    }
}

pub(super) fn is_number(ty: Ty) -> bool {
    ty == Ty::INT || ty == Ty::FLOAT
}

impl<'a> Checker<'a> {
    /// The result of an opcode on constants. One that would fail is left to fail when it runs.
    fn fold(&mut self, op: Op, args: &[ExprId], ty: Ty, span: Span) -> Option<ExprId> {
        let operands = args.iter().map(|&arg| match *self.const_of(arg)? {
            Const::Int(value) => Some(Operand::Int(value)),
            Const::Float(value) => Some(Operand::float(value)),
            _ => None,
        });
        let operands = operands.collect::<Option<smallvec::SmallVec<[_; 4]>>>()?;
        let value = match scalar::fold(op, &operands)?.ok()? {
            Operand::Int(value) if ty == Ty::BOOL => Const::Bool(value != 0),
            Operand::Int(value) => Const::Int(value),
            Operand::Float(value) => Const::Float(value.get()),
            _ => return None,
        };
        Some(self.constant(value, ty, span))
    }

    pub(super) fn op(&mut self, op: Op, args: &[ExprId], ty: Ty, span: Span) -> ExprId {
        self.fold(op, args, ty, span)
            .unwrap_or_else(|| self.add(ExprKind::Op(op, args.to_vec()), ty, span))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, source: &'a ast::Expr, span: Span) -> ExprId {
        let value = self.value(source);
        let ty = self.ty(value);
        match (op, ty) {
            (_, Ty::UNKNOWN) => value,
            (UnaryOp::Neg, Ty::INT) => {
                let zero = self.constant(Const::Int(0), ty, span);
                self.op(Op::Sub, &[zero, value], ty, span)
            }
            (UnaryOp::BitNot, Ty::INT) => {
                let ones = self.constant(Const::Int(-1), ty, span);
                self.op(Op::Xor, &[value, ones], ty, span)
            }
            (UnaryOp::Neg, Ty::FLOAT) => self.op(Op::FNeg, &[value], ty, span),
            (UnaryOp::Neg, Ty::VEC2 | Ty::VEC3 | Ty::VEC4) => self.op(Op::VNeg, &[value], ty, span),
            _ => {
                let help = match op {
                    _ if self.plain(ty) != ty => self.help_for_optional(value),
                    _ if ty == Ty::BOOL => "`!` is the opposite of a `bool`".to_owned(),
                    UnaryOp::Neg => "it takes a number or a vector".to_owned(),
                    _ => "it takes an `int`".to_owned(),
                };
                self.fail(
                    error!(span, "`{}` does not apply to a `{}`", op.symbol(), self.show(ty))
                        .with_help(help),
                )
            }
        }
    }

    /// A chain of operators of one level that evaluate both their operands.
    pub(super) fn operations(
        &mut self,
        first: &'a ast::Expr,
        rest: &'a [ast::Operation],
    ) -> ExprId {
        let mut left = self.expr(first, OPEN);
        for link in rest {
            // A name takes nothing from a hint but better advice, should it be unknown.
            let is_named = matches!(link.operand.kind, ast::ExprKind::Name(_));
            let right = self.expr(&link.operand, if is_named { self.ty(left) } else { OPEN });
            left = self.binary(link.op, link.op_span, left, right);
        }
        left
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: ExprId,
        right: ExprId,
    ) -> ExprId {
        let span = self.span(left).to(self.span(right));
        let result = match op {
            _ if self.ty(left) == Ty::UNKNOWN || self.ty(right) == Ty::UNKNOWN => {
                Some(self.broken(span))
            }
            BinaryOp::Eq => Some(self.equal(left, right, span)),
            BinaryOp::Ne => {
                let is_equal = self.equal(left, right, span);
                Some(self.not(is_equal, span))
            }
            BinaryOp::Lt => self.order(Comparison::Lt, left, right, span),
            BinaryOp::Le => self.order(Comparison::Le, left, right, span),
            BinaryOp::Gt => self.order(Comparison::Gt, left, right, span),
            BinaryOp::Ge => self.order(Comparison::Ge, left, right, span),
            _ => self.arithmetic(op, op_span, left, right),
        };
        result.unwrap_or_else(|| self.report_operands(op, op_span, left, right))
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: ExprId,
        right: ExprId,
    ) -> Option<ExprId> {
        let (a, b, span) = (self.ty(left), self.ty(right), self.span(left).to(self.span(right)));
        let [on_ints, on_floats, on_vectors] = opcodes(op);
        let scales = matches!(op, BinaryOp::Mul | BinaryOp::Div);
        let (opcode, ty) = match (a, b) {
            (Ty::INT, Ty::INT) => (on_ints?, a),
            _ if is_number(a) && is_number(b) => (on_floats?, Ty::FLOAT),
            _ if a.lanes().is_some() && (a == b || (scales && is_number(b))) => (on_vectors?, a),
            _ if b.lanes().is_some() && is_number(a) && op == BinaryOp::Mul => (on_vectors?, b),
            (Ty::STRING, Ty::STRING) if op == BinaryOp::Add => {
                return Some(self.concat(left, right, span));
            }
            _ => return self.combine_flags(op, left, right, span),
        };
        let (left, right) = (self.spread(left, ty), self.spread(right, ty));
        if let Some(folded) = self.fold(opcode, &[left, right], ty, span) {
            return Some(folded);
        }
        let step = Step { op: opcode, operand: right, span: op_span };
        let chain = &mut self.program[left];
        let ExprKind::Chain(_, steps) = &mut chain.kind else {
            return Some(self.add(ExprKind::Chain(left, vec![step]), ty, span));
        };
        steps.push(step);
        chain.span = span;
        Some(left)
    }

    /// A number as a `ty`, which for a vector has it in each lane.
    pub(super) fn spread(&mut self, value: ExprId, ty: Ty) -> ExprId {
        if ty.lanes().is_none() || self.ty(value) == ty {
            return self.coerce(value, ty);
        }
        let lane = self.coerce(value, Ty::FLOAT);
        self.op(Op::VSplat, &[lane], ty, self.span(value))
    }

    fn concat(&mut self, left: ExprId, right: ExprId, span: Span) -> ExprId {
        if let (Some(Const::String(a)), Some(Const::String(b))) =
            (self.const_of(left), self.const_of(right))
            && a.len() + b.len() <= MAX_FOLDED_STRING
        {
            return self.constant(Const::String(format!("{a}{b}").into()), Ty::STRING, span);
        }
        let joined = &mut self.program[left];
        let ExprKind::Concat(parts) = &mut joined.kind else {
            return self.add(ExprKind::Concat(vec![left, right]), Ty::STRING, span);
        };
        parts.push(right);
        joined.span = span;
        left
    }

    fn combine_flags(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let intrinsic = match op {
            BinaryOp::BitOr => Intrinsic::FlagsUnion,
            BinaryOp::BitAnd => Intrinsic::FlagsIntersection,
            BinaryOp::Sub => Intrinsic::FlagsDifference,
            _ => return None,
        };
        let ty = [self.ty(left), self.ty(right)]
            .into_iter()
            .find(|&ty| matches!(self.program[ty], TyKind::Flags(_)))?;
        let mut operands = [left, right];
        self.try_coerce_all(&mut operands, ty)
            .then(|| self.add(ExprKind::Intrinsic(intrinsic, operands.into()), ty, span))
    }

    fn order(
        &mut self,
        comparison: Comparison,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let ty = match (self.ty(left), self.ty(right)) {
            (ty @ (Ty::INT | Ty::STRING), other) if ty == other => ty,
            (a, b) if is_number(a) && is_number(b) => Ty::FLOAT,
            _ => return None,
        };
        let (a, b) = (self.coerce(left, ty), self.coerce(right, ty));
        let (less, at_most) = if ty == Ty::INT { (Op::Lt, Op::Le) } else { (Op::FLt, Op::FLe) };
        let folded = match comparison {
            Comparison::Lt => self.fold(less, &[a, b], Ty::BOOL, span),
            Comparison::Le => self.fold(at_most, &[a, b], Ty::BOOL, span),
            Comparison::Gt => self.fold(less, &[b, a], Ty::BOOL, span),
            Comparison::Ge => self.fold(at_most, &[b, a], Ty::BOOL, span),
        };
        Some(
            folded.unwrap_or_else(|| self.add(ExprKind::Compare(comparison, a, b), Ty::BOOL, span)),
        )
    }

    /// `left == right`
    pub(super) fn equal(&mut self, left: ExprId, right: ExprId, span: Span) -> ExprId {
        for (none, other) in [(right, left), (left, right)] {
            if self.const_of(none) == Some(&Const::None) {
                let other = self.closed(other);
                let optional = self.need_optional(
                    other,
                    "a test for `none`",
                    "remove the test, or add `?` to the type",
                );
                return self.add(ExprKind::IsNone(optional), Ty::BOOL, span);
            }
        }
        let mut operands = [left, right];
        let common = self.join(self.ty(left), self.ty(right)).map(|ty| self.close(ty));
        let Some(ty) = common.filter(|&ty| self.try_coerce_all(&mut operands, ty)) else {
            let [a, b] = operands.map(|operand| self.ty(operand));
            let help = match (self.plain(a), self.plain(b)) {
                (Ty::STRING, Ty::WORD) | (Ty::WORD, Ty::STRING) => {
                    "a word is written as `#lamp`, and `word(s)` makes one of a string"
                }
                (Ty::STRING, Ty::TEXT) | (Ty::TEXT, Ty::STRING) => {
                    "`string(t)` gives the content of a text"
                }
                (Ty::STRING, Ty::INT) | (Ty::INT, Ty::STRING) => {
                    "`s[i]` and `'a'` are ints; `chr(code)` and `string(n)` make strings"
                }
                _ => "both sides must have one type",
            };
            return self.fail(
                error!(span, "cannot compare a `{}` with a `{}`", self.show(a), self.show(b))
                    .with_help(help),
            );
        };
        if let Some(culprit) = self.find(Trait::NoEquality, ty) {
            let error = error!(span, "{} cannot be compared", self.show_holder(ty, culprit));
            return self.fail(error.with_help(
                "functions have no equality; keep a word or a symbol beside one to tell it by",
            ));
        }
        match operands.map(|operand| self.const_of(operand)) {
            [Some(a), Some(b)] => self.constant(Const::Bool(a == b), Ty::BOOL, span),
            _ => self.add(ExprKind::Equal(operands[0], operands[1]), Ty::BOOL, span),
        }
    }

    fn report_operands(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: ExprId,
        right: ExprId,
    ) -> ExprId {
        let (a, b) = (self.ty(left), self.ty(right));
        if let Some(void) = [left, right].into_iter().find(|&operand| self.ty(operand) == Ty::VOID)
        {
            return self.settled(void);
        }
        let optional = [left, right]
            .into_iter()
            .find(|&operand| self.program.content(self.ty(operand)).is_some());
        let orders = matches!(op, BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge);
        let help = match (op, a, &self.program[a]) {
            _ if optional.is_some() => "",
            (BinaryOp::Add, Ty::TEXT, _) => "a text grows in place, with `append`",
            (BinaryOp::Add, _, TyKind::Array(_)) => {
                "an array grows in place, with `push` or `extend`"
            }
            (BinaryOp::Add, ..) if a == Ty::STRING || b == Ty::STRING => {
                r#"`+` joins only strings: write `string(x)`, or `$"...{x}"`"#
            }
            (BinaryOp::Mul, Ty::STRING, _) => "write `s.repeat(n)`",
            (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, Ty::BOOL, _) => {
                "for a `bool`, write `&&`, `||` or `!=`"
            }
            (BinaryOp::BitXor, Ty::FLOAT, _) => "`pow(a, b)` raises to a power",
            (_, Ty::BOOL, _) if orders => "comparisons do not chain: write `a < b && b < c`",
            (.., TyKind::Set(_)) if orders => "compare the `.id` of each symbol",
            _ if orders => "only numbers and strings have an order",
            (.., TyKind::Flags(_)) => {
                "flags have `|`, `&` and `-` with flags of the same set, such as `[Set.Name]`"
            }
            _ if a.lanes().is_some() || b.lanes().is_some() => {
                "a vector has `+ - * /` with one of its own size, and `* /` by a number"
            }
            _ if opcodes(op)[1].is_none() => "it takes two ints",
            _ => "it takes two numbers",
        };
        let help = optional.map_or(help.to_owned(), |optional| self.help_for_optional(optional));
        let error = error!(
            op_span,
            "`{}` does not apply to `{}` and `{}`",
            op.symbol(),
            self.show(a),
            self.show(b)
        );
        self.report(error.with_help(help));
        self.broken(self.span(left).to(self.span(right)))
    }
}

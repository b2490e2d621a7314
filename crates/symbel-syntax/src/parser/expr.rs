//! Operators, by precedence climbing that gathers each level into one flat node.

use super::{Parser, T};
use crate::ast::{BinaryOp, Expr, ExprKind, Name, Operation, Suffix, SuffixKind, UnaryOp};

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Expr {
        let expr = self.expr_or_range();
        if matches!(expr.kind, ExprKind::Range { .. }) {
            let help =
                "a range goes after `in` or in a case of `select`; take a part with `slice(a, b)`";
            self.report_if_sound(expr.span, "a range is not a value", help);
        }
        expr
    }

    pub(super) fn expr_or_range(&mut self) -> Expr {
        let first = self.conditional();
        if !self.eat(T::DotDot) {
            return first;
        }
        if matches!(self.kind, T::Assign | T::Dot | T::Lt) {
            self.fail(
                self.span(),
                "a range has one form, `a..b`",
                "`b` is excluded: write `a..b + 1` to include it",
            );
            self.bump();
        }
        let end = self.conditional();
        self.finish(
            first.span.start,
            ExprKind::Range { start: Box::new(first), end: Box::new(end) },
        )
    }

    pub(super) fn finish(&self, start: u32, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    fn conditional(&mut self) -> Expr {
        let mut last = self.binary(0);
        if !self.at(T::Question) {
            return last;
        }
        let start = last.span.start;
        let mut arms = Vec::with_capacity(1);
        while self.eat(T::Question) {
            arms.push((last, self.nested(Self::conditional)));
            last = match self.expect(T::Colon, "a conditional looks like `test ? a : b`") {
                true => self.binary(0),
                false => self.finish(self.start(), ExprKind::Error),
            };
        }
        self.finish(start, ExprKind::Conditional { arms, otherwise: Box::new(last) })
    }

    /// Operators that bind more tightly than precedence `floor`.
    pub(super) fn binary(&mut self, floor: u8) -> Expr {
        let mut left = self.cast();
        let mut next = self.binary_operator();
        while let Some(level) = next.map(|(op, _)| op.precedence()).filter(|&level| level > floor) {
            let mut rest = Vec::with_capacity(1);
            while let Some((op, length)) = next.filter(|(op, _)| op.precedence() == level) {
                let op_span = self.bump_several(length);
                if self.is_joined(self.position) {
                    self.refuse_foreign_operator(op);
                }
                rest.push(Operation { op, op_span, operand: self.binary(level) });
                next = self.binary_operator();
            }
            left = self.finish(left.span.start, ExprKind::Binary { first: Box::new(left), rest });
        }
        left
    }

    /// Reports `===` and its like, at the token after `op`.
    fn refuse_foreign_operator(&mut self, op: BinaryOp) {
        let (operator, help) = match (op, self.kind) {
            (BinaryOp::Eq, T::Assign) => ("===", "write `==`"),
            (BinaryOp::Ne, T::Assign) => ("!==", "write `!=`, or `! ==` to unwrap and compare"),
            (BinaryOp::Lt, T::Gt) => ("<>", "write `!=`"),
            (BinaryOp::Mul, T::Star) => ("**", "write `pow(a, b)`"),
            _ => return,
        };
        let span = self.tokens[self.position - 1].span.to(self.bump());
        self.report_if_sound(span, &format!("there is no `{operator}` operator"), help);
    }

    /// The operator that starts here, and its length in tokens.
    fn binary_operator(&self) -> Option<(BinaryOp, usize)> {
        let op = match self.kind {
            T::Star => BinaryOp::Mul,
            T::Slash => BinaryOp::Div,
            T::Percent => BinaryOp::Rem,
            T::Plus => BinaryOp::Add,
            T::Minus => BinaryOp::Sub,
            T::Shl => BinaryOp::Shl,
            T::Amp => BinaryOp::BitAnd,
            T::Caret => BinaryOp::BitXor,
            T::Pipe => BinaryOp::BitOr,
            T::Coalesce => BinaryOp::Coalesce,
            T::Lt => BinaryOp::Lt,
            T::Le => BinaryOp::Le,
            T::Ge => BinaryOp::Ge,
            T::EqEq => BinaryOp::Eq,
            T::Ne => BinaryOp::Ne,
            T::AndAnd => BinaryOp::And,
            T::OrOr => BinaryOp::Or,
            T::Gt => {
                return match self.source.as_bytes()[self.start() as usize..] {
                    [_, b'>', b'=', ..] | [_, b'>', b'>', b'=', ..] => None,
                    [_, b'>', b'>', ..] => Some((BinaryOp::UShr, 3)),
                    [_, b'>', ..] => Some((BinaryOp::Shr, 2)),
                    _ => Some((BinaryOp::Gt, 1)),
                };
            }
            _ => return None,
        };
        Some((op, 1))
    }

    /// The operator within the assignment sign that starts here, and the sign's length in tokens.
    pub(super) fn assignment_sign(&self) -> Option<(Option<BinaryOp>, usize)> {
        let op = match self.kind {
            T::Assign => return Some((None, 1)),
            T::StarAssign => BinaryOp::Mul,
            T::SlashAssign => BinaryOp::Div,
            T::PercentAssign => BinaryOp::Rem,
            T::PlusAssign => BinaryOp::Add,
            T::MinusAssign => BinaryOp::Sub,
            T::ShlAssign => BinaryOp::Shl,
            T::AmpAssign => BinaryOp::BitAnd,
            T::CaretAssign => BinaryOp::BitXor,
            T::PipeAssign => BinaryOp::BitOr,
            T::CoalesceAssign => BinaryOp::Coalesce,
            T::Gt => {
                return match self.source.as_bytes()[self.start() as usize..] {
                    [_, b'>', b'=', ..] => Some((Some(BinaryOp::Shr), 2)),
                    [_, b'>', b'>', b'=', ..] => Some((Some(BinaryOp::UShr), 3)),
                    _ => None,
                };
            }
            _ => return None,
        };
        Some((Some(op), 1))
    }

    fn cast(&mut self) -> Expr {
        let mut value = self.unary();
        if !self.eat_word("as") {
            return value;
        }
        // The type takes no `?`, which would be the start of `?:` or `??`.
        let ty = self.bare_type();
        value = self
            .finish(value.span.start, ExprKind::Cast { value: Box::new(value), ty: Box::new(ty) });
        if self.at(T::Question) && matches!(self.peek(1), T::Semi | T::RParen | T::Comma) {
            self.fail(
                self.span(),
                "the type after `as` takes no `?`",
                "remove it: the result is optional anyway",
            );
            self.bump();
        } else if matches!(self.kind, T::QuestionDot | T::Bang) || self.at_word("as") {
            self.fail(value.span, "this cast needs parentheses", "write `(actor as Goblin)?.hp`");
        }
        value
    }

    fn unary(&mut self) -> Expr {
        let start = self.start();
        let op = match self.kind {
            T::Minus => UnaryOp::Neg,
            T::Bang => UnaryOp::Not,
            T::Tilde => UnaryOp::BitNot,
            T::Spawn => {
                self.bump();
                let operand = self.nested(Self::postfix);
                return self.finish(start, ExprKind::Spawn(Box::new(operand)));
            }
            _ => return self.postfix(),
        };
        self.bump();
        // The smallest int is a literal only with its sign.
        if op == UnaryOp::Neg && self.at(T::Number) && is_min_magnitude(self.text()) {
            self.bump();
            return self.finish(start, ExprKind::Int(i64::MIN));
        }
        // `-(a)` is one level, which the parentheses count.
        let operand = if self.at(T::LParen) { self.postfix() } else { self.nested(Self::unary) };
        self.finish(start, ExprKind::Unary { op, operand: Box::new(operand) })
    }

    pub(super) fn postfix(&mut self) -> Expr {
        let base = self.primary();
        let mut suffixes = Vec::new();
        loop {
            let (start, open) = (self.start(), self.position);
            let kind = match self.kind {
                T::LParen => SuffixKind::Call(self.list(T::RParen, Self::argument)),
                T::Dot => {
                    self.bump();
                    SuffixKind::Member(self.member_name())
                }
                T::QuestionDot => {
                    self.bump();
                    SuffixKind::OptionalMember(self.member_name())
                }
                T::LBracket => {
                    self.bump();
                    let index = self.nested(Self::expr);
                    self.close(open, T::RBracket);
                    SuffixKind::Index(Box::new(index))
                }
                T::Bang => {
                    self.bump();
                    SuffixKind::Unwrap
                }
                _ => break,
            };
            if suffixes.is_empty() {
                suffixes.reserve_exact(if matches!(self.kind, T::LParen | T::Dot | T::LBracket) {
                    2
                } else {
                    1
                });
            }
            suffixes.push(Suffix { kind, span: self.span_from(start) });
        }
        if suffixes.is_empty() {
            return base;
        }
        self.finish(base.span.start, ExprKind::Postfix { base: Box::new(base), suffixes })
    }

    /// The name after the dot of an expression.
    fn member_name(&mut self) -> Name {
        // `a.` ends a line that is still being typed, and the next line is a declaration.
        let is_next_statement = !self.is_joined(self.position)
            && self.on_new_line()
            && self
                .declared_name()
                .is_some_and(|name| self.kind_at(name + 1) == T::Assign && !self.starts_line(name));
        if is_next_statement {
            self.missing_name("a member name")
        } else {
            self.name("a member name")
        }
    }

    fn argument(&mut self) -> Expr {
        let start = self.start();
        if self.at(T::Name) && self.peek(1) == T::Colon {
            let span = self.bump_several(2);
            self.report_if_sound(
                span,
                "arguments have no names",
                "pass them in order; fields are named in braces",
            );
        }
        if !self.at(T::Var) || (!self.in_case_label && self.on_new_line()) {
            return self.expr();
        }
        self.bump();
        let name = self.name("a name to bind");
        let binding = self.finish(start, ExprKind::Binding(name));
        if !self.in_case_label {
            self.fail(
                binding.span,
                "`var` binds an argument only in a case of `select`",
                "remove `var`",
            );
        }
        binding
    }
}

fn is_min_magnitude(digits: &str) -> bool {
    digits.bytes().filter(|&byte| byte != b'_').eq(*b"9223372036854775808")
}

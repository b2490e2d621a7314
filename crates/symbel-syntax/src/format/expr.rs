//! The layout of expressions.

use super::{Piece, Writer};
use crate::ast::{
    BinaryOp, Closure, ClosureBody, Expr, ExprKind, Operation, Suffix, SuffixKind, UnaryOp,
};
use crate::{TokenKind as T, with_stack};

impl Writer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) {
        with_stack(|| match &expr.kind {
            ExprKind::Paren(inner) => self.parenthesised(inner),
            ExprKind::Array(items) => self.literal(items, items.iter().all(is_short), Self::expr),
            ExprKind::Repeat { value, count } => {
                self.token();
                self.expr(value);
                self.word();
                self.expr(count);
                self.token();
            }
            ExprKind::Map(entries) if entries.is_empty() => {
                (0.."[:]".len()).for_each(|_| self.token())
            }
            ExprKind::Map(entries) => self.literal(entries, false, |w, (key, value)| {
                w.expr(key);
                w.word();
                w.expr(value);
            }),
            ExprKind::Record(record) => {
                self.through(record.ty.span.end);
                self.literal(&record.fields, false, |w, field| {
                    w.token();
                    if w.token_if(T::Colon) {
                        w.space();
                        w.expr(&field.value);
                    }
                });
            }
            ExprKind::Closure(closure) => self.closure(closure),
            ExprKind::Unary { op, operand } => {
                self.token();
                // Two minus signs together would be `--`.
                if *op == UnaryOp::Neg && self.at(T::Minus) {
                    self.space();
                }
                self.expr(operand);
            }
            ExprKind::Binary { first, rest } => self.binary(first, rest),
            ExprKind::Cast { value, ty } => {
                self.expr(value);
                self.spaced();
                self.through(ty.span.end);
            }
            ExprKind::Conditional { arms, otherwise } => self.conditional(arms, otherwise),
            ExprKind::Postfix { base, suffixes } => self.postfix(base, suffixes),
            ExprKind::Range { start, end } => {
                self.expr(start);
                self.token();
                self.expr(end);
            }
            ExprKind::Spawn(operand) => {
                self.word();
                self.expr(operand);
            }
            _ => self.through(expr.span.end),
        });
    }

    pub(super) fn parenthesised(&mut self, inner: &Expr) {
        self.token();
        self.expr(inner);
        self.token();
    }

    /// The `= value` of a declaration, if it has one.
    pub(super) fn initialiser(&mut self, value: Option<&Expr>) {
        if let Some(value) = value {
            self.spaced();
            self.expr(value);
        }
    }

    /// Breaks before operators: all of a chain of `&&` or `||`, and others where the line is full.
    fn binary(&mut self, first: &Expr, rest: &[Operation]) {
        let operation = |w: &mut Self, operation: &Operation| {
            w.through(operation.op_span.end);
            w.space();
            w.expr(&operation.operand);
        };
        self.group(|w| {
            w.expr(first);
            w.indented(|w| {
                for next in rest {
                    if matches!(next.op, BinaryOp::And | BinaryOp::Or) {
                        w.gap(Piece::Line);
                        operation(w, next);
                    } else {
                        w.fill(|w| operation(w, next));
                    }
                }
            });
        });
    }

    /// Breaks before each `:`, and before the `?` too if there is only one.
    fn conditional(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) {
        self.group(|w| {
            w.expr(&arms[0].0);
            w.indented(|w| {
                for (index, (_, value)) in arms.iter().enumerate() {
                    w.gap(if arms.len() == 1 { Piece::Line } else { Piece::Space });
                    w.word();
                    w.expr(value);
                    w.gap(Piece::Line);
                    w.word();
                    w.expr(arms.get(index + 1).map_or(otherwise, |(condition, _)| condition));
                }
            });
        });
    }

    /// A chain of three calls or more breaks before each member that follows a call.
    fn postfix(&mut self, base: &Expr, suffixes: &[Suffix]) {
        let is_link = |left: &Suffix, right: &Suffix| {
            matches!(left.kind, SuffixKind::Call(_))
                && matches!(right.kind, SuffixKind::Member(_) | SuffixKind::OptionalMember(_))
        };
        let links = || suffixes.chunk_by(|left, right| !is_link(left, right));
        if links().nth(2).is_none() {
            self.expr(base);
            return self.suffixes(suffixes);
        }
        self.group(|w| {
            w.expr(base);
            let mut links = links();
            w.suffixes(links.next().unwrap_or_default());
            w.indented(|w| {
                for link in links {
                    w.gap(Piece::SoftLine);
                    w.suffixes(link);
                }
            });
        });
    }

    fn suffixes(&mut self, suffixes: &[Suffix]) {
        for suffix in suffixes {
            match &suffix.kind {
                SuffixKind::Call(args) => self.call(args),
                SuffixKind::Index(index) => self.parenthesised(index),
                _ => self.through(suffix.span.end),
            }
        }
    }

    /// A final closure with a block, or a lone literal, breaks by itself inside unbroken parentheses.
    pub(super) fn call(&mut self, args: &[Expr]) {
        let hugs = |last: &Expr, others: &[Expr]| match &last.kind {
            ExprKind::Closure(closure) => matches!(closure.body, ClosureBody::Block(_)),
            ExprKind::Array(_) | ExprKind::Map(_) | ExprKind::Record(_) => others.is_empty(),
            _ => false,
        };
        let Some((last, others)) = args.split_last().filter(|(last, others)| hugs(last, others))
        else {
            return self.arguments(args, Self::expr);
        };
        self.token();
        self.series(others, Self::expr);
        if self.token_if(T::Comma) {
            self.space();
        }
        self.expr(last);
        self.token();
    }

    fn closure(&mut self, closure: &Closure) {
        self.until(&[T::FatArrow, T::LBrace]);
        self.space();
        match &closure.body {
            ClosureBody::Block(block) => self.function_body(block),
            ClosureBody::Expr(value) => {
                self.word();
                self.expr(value);
            }
        }
    }
}

/// Whether `expr` is a plain value, of which a line can hold several.
fn is_short(mut expr: &Expr) -> bool {
    while let ExprKind::Unary { operand, .. } = &expr.kind {
        expr = operand;
    }
    use ExprKind::{Bool, Float, Int, Name, None, Postfix, String, Word};
    match &expr.kind {
        Postfix { base, suffixes } => {
            matches!(
                (&base.kind, &suffixes[..]),
                (Name(_), [Suffix { kind: SuffixKind::Member(_), .. }])
            )
        }
        String(text) => text.len() <= 20,
        kind => matches!(kind, Int(_) | Float(_) | Bool(_) | None | Word(_) | Name(_)),
    }
}

//! The ways to ask for an expression, and the forms that have no file of their own.

use symbel_syntax::Span;
use symbel_syntax::ast::{self, BinaryOp, ExprKind as Source, UnaryOp};

use super::calls::Usage;
use crate::check::declare::TypeKind;
use crate::check::types::OPEN;
use crate::check::{Checker, with_stack};
use crate::hir::{Const, ExprId, ExprKind, Piece, Ty, TyKind};

/// An expression without the parentheses around it.
pub(super) fn bare(mut source: &ast::Expr) -> &ast::Expr {
    while let Source::Paren(inner) = &source.kind {
        source = inner;
    }
    source
}

impl<'a> Checker<'a> {
    /// An expression as a `ty`.
    pub(super) fn expect(&mut self, source: &'a ast::Expr, ty: Ty) -> ExprId {
        let value = self.expr(source, ty);
        self.coerce(value, ty)
    }

    /// An expression that must have a type of its own.
    pub(super) fn value(&mut self, source: &'a ast::Expr) -> ExprId {
        let value = self.expr(source, OPEN);
        self.settled(value)
    }

    /// The first value of something whose type is `ty`, or is open if left to that value.
    pub fn initial_value(&mut self, source: &'a ast::Expr, ty: Ty) -> ExprId {
        if ty == OPEN { self.value(source) } else { self.expect(source, ty) }
    }

    /// An expression that is only printed, so that `none` and `[]` need no more of a type.
    pub(super) fn printable(&mut self, source: &'a ast::Expr) -> ExprId {
        let value = self.expr(source, OPEN);
        let value = self.closed(value);
        self.settled(value)
    }

    /// Any expression. Its type may be open or `void`.
    pub(super) fn expr(&mut self, source: &'a ast::Expr, hint: Ty) -> ExprId {
        let span = source.span;
        match source.kind {
            Source::Int(value) => self.constant(Const::Int(value), Ty::INT, span),
            Source::Float(value) => self.constant(Const::Float(value), Ty::FLOAT, span),
            Source::Bool(value) => self.constant(Const::Bool(value), Ty::BOOL, span),
            Source::String(ref text) => {
                self.constant(Const::String(text.clone()), Ty::STRING, span)
            }
            Source::Word(ref text) => self.constant(Const::Word(text.clone()), Ty::WORD, span),
            Source::Name(_) => {
                let denoted = self.denote_base(source, None, hint);
                self.as_value(denoted, hint, span)
            }
            _ => with_stack(|| self.compound(bare(source), hint)),
        }
    }

    fn compound(&mut self, source: &'a ast::Expr, hint: Ty) -> ExprId {
        let span = source.span;
        match &source.kind {
            Source::None => {
                let ty = self.optional(OPEN);
                self.constant(Const::None, ty, span)
            }
            Source::This => self.this(span).unwrap_or_else(|| {
                let error = error!(span, "there is no `this` here");
                self.fail(error.with_help("only a method, or a state with a frame, has one"))
            }),
            Source::Interpolation(pieces) => self.interpolation(pieces, span),
            Source::Array(items) => self.array(items, hint, span),
            Source::Repeat { value, count } => self.repetition(value, count, hint, span),
            Source::Map(entries) => self.map(entries, hint, span),
            Source::Record(record) => self.record(record, hint, span),
            Source::Closure(closure) => self.closure(closure, hint, span),
            Source::Unary { op: UnaryOp::Not, .. } => self.test(source),
            Source::Unary { op, operand } => self.unary(*op, operand, span),
            Source::Binary { first, rest } => match rest[0].op {
                BinaryOp::And | BinaryOp::Or => self.test(source),
                BinaryOp::Coalesce => self.coalesce(first, rest, hint, span),
                _ => self.operations(first, rest),
            },
            Source::Cast { value, ty } => self.cast(value, ty, span),
            Source::Conditional { arms, otherwise } => {
                self.conditional(arms, otherwise, hint, span)
            }
            Source::Postfix { base, suffixes } => {
                self.postfix(base, suffixes, Usage { hint, spawn: None })
            }
            Source::Spawn(operand) => self.spawn(operand, span),
            Source::Binding(_) => {
                let error =
                    error!(span, "`var` binds only a field of the outermost variant in a pattern");
                self.fail(
                    error
                        .with_help("bind the whole field, and take it apart with another `select`"),
                )
            }
            Source::Range { .. } => {
                self.fail(error!(span, "a range stands only in `for` and `select`"))
            }
            Source::Error => self.broken(span),
            _ => self.expr(source, hint),
        }
    }

    /// The receiver of the method, the frame of the state, or the symbol being initialised.
    pub(super) fn this(&mut self, span: Span) -> Option<ExprId> {
        match (self.body.this, self.body.subject) {
            (Some(this), _) => Some(self.read(this, span)),
            (None, subject) => subject.map(|(set, id)| self.constant(Const::Symbol(id), set, span)),
        }
    }

    /// A condition that is used as a value.
    fn test(&mut self, source: &'a ast::Expr) -> ExprId {
        let before = self.body.flow.clone();
        let (test, _) = self.condition(source);
        self.body.flow = before;
        test
    }

    fn interpolation(&mut self, pieces: &'a [ast::Piece], span: Span) -> ExprId {
        let pieces = pieces.iter().map(|piece| match piece {
            ast::Piece::Text(text) => Piece {
                value: self.constant(Const::String(text.clone()), Ty::STRING, span),
                spec: None,
            },
            ast::Piece::Hole { value, spec } => Piece { value: self.printable(value), spec: *spec },
        });
        let kind = ExprKind::Interpolate(pieces.collect());
        self.add(kind, Ty::STRING, span)
    }

    fn conditional(
        &mut self,
        arms: &'a [(ast::Expr, ast::Expr)],
        otherwise: &'a ast::Expr,
        hint: Ty,
        span: Span,
    ) -> ExprId {
        let before = self.body.flow.clone();
        let (mut tests, mut values) = (Vec::new(), Vec::new());
        for (test, value) in arms {
            let (test, when_false) = self.condition(test);
            tests.push(test);
            values.push(self.expr(value, self.hint_after(&values, hint)));
            self.body.flow = when_false;
        }
        values.push(self.expr(otherwise, self.hint_after(&values, hint)));
        self.body.flow = before;
        self.choice(tests, values, hint, "the values of `?:`", span)
    }

    fn coalesce(
        &mut self,
        first: &'a ast::Expr,
        rest: &'a [ast::Operation],
        hint: Ty,
        span: Span,
    ) -> ExprId {
        let (mut tests, mut values) = (Vec::new(), Vec::new());
        let mut next = self.expr(first, hint);
        for link in rest {
            // A literal `none` has nothing to give.
            if self.const_of(next) != Some(&Const::None) {
                let value = self.settled(next);
                let optional =
                    self.need_optional(value, "`??`", "remove the `??` and what follows it");
                let (test, content) = self.bind_content(optional);
                tests.push(test);
                values.push(content);
            }
            next = self.expr(&link.operand, self.hint_after(&values, hint));
        }
        values.push(next);
        self.choice(tests, values, hint, "the two sides of `??`", span)
    }

    /// The first value whose test holds, or else the last, which has no test.
    pub(super) fn choice(
        &mut self,
        tests: Vec<ExprId>,
        mut values: Vec<ExprId>,
        hint: Ty,
        what: &str,
        span: Span,
    ) -> ExprId {
        // A result that cannot be `none` narrows what it is assigned to.
        let plain = self.plain(hint);
        let ty = if plain != hint && self.try_coerce_all(&mut values, plain) {
            plain
        } else {
            self.unify_values(&mut values, hint, what)
        };
        let taken = tests
            .iter()
            .position(|&test| self.const_of(test) != Some(&Const::Bool(false)))
            .unwrap_or(tests.len());
        let is_decided = tests.get(taken).is_none_or(|&test| self.const_of(test).is_some());
        if let Some(value) = self.const_of(values[taken]).filter(|_| is_decided) {
            return self.constant(value.clone(), ty, span);
        }
        let otherwise = values[tests.len()];
        if tests.is_empty() {
            return otherwise;
        }
        self.add(
            ExprKind::Conditional(tests.into_iter().zip(values).collect(), otherwise),
            ty,
            span,
        )
    }

    /// A test that an optional has a value, and that value for where the test has held.
    pub(super) fn bind_content(&mut self, optional: ExprId) -> (ExprId, ExprId) {
        let span = self.span(optional);
        let content = self.temporary(self.plain(self.ty(optional)), span);
        (self.add(ExprKind::Bind(content, optional), Ty::BOOL, span), self.read(content, span))
    }

    pub(super) fn is_present(&mut self, optional: ExprId, span: Span) -> ExprId {
        let is_none = self.add(ExprKind::IsNone(optional), Ty::BOOL, span);
        self.not(is_none, span)
    }

    /// `value` as the optional that `what` needs.
    pub(super) fn need_optional(&mut self, value: ExprId, what: &str, help: &str) -> ExprId {
        let value = self.widened(value);
        let ty = self.ty(value);
        if ty == Ty::UNKNOWN || self.program.content(ty).is_some() {
            return value;
        }
        let error = error!(
            self.span(value),
            "{what} needs an optional, but a `{}` is never `none`",
            self.show(ty)
        );
        self.fail(error.with_help(help))
    }

    fn cast(&mut self, source: &'a ast::Expr, target: &'a ast::Type, span: Span) -> ExprId {
        let (value, written) = (self.value(source), self.resolve_type(target));
        let (from, to) = (self.plain(self.ty(value)), self.plain(written));
        let is_class = matches!(self.program[to], TyKind::Class(_));
        if from == Ty::UNKNOWN || to == Ty::UNKNOWN {
            return self.broken(span);
        } else if is_class && (from == to || self.interfaces(to).contains(&from)) {
            let ty = self.optional(to);
            return self.add(ExprKind::Downcast(value), ty, span);
        } else if self.interfaces(from).contains(&to) {
            let ty = if from == self.ty(value) { written } else { self.optional(to) };
            return self.coerce(value, ty);
        }
        let (shown_from, shown_to) = (self.show(from), self.show(to));
        let error = if is_class && self.decl_if(from, TypeKind::Interface).is_some() {
            error!(span, "a `{shown_from}` is never a `{shown_to}`").with_help(format!(
                "`{shown_to}` does not list `{shown_from}` among its interfaces"
            ))
        } else {
            let help = match to {
                Ty::INT | Ty::FLOAT | Ty::STRING | Ty::TEXT | Ty::WORD => {
                    format!("write `{shown_to}({})`", self.quote(source.span))
                }
                _ => "`as` asks whether a value of an interface is of a certain class".to_owned(),
            };
            error!(span, "`as` cannot turn a `{shown_from}` into a `{shown_to}`").with_help(help)
        };
        self.fail(error)
    }
}

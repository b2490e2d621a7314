//! Where a function assigns to each name. Narrowing must know this ahead of the code, to deal with
//! loops and closures. The search is by spelling alone, and is made only if a local is optional.

use foldhash::HashMap;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, ClosureBody, ExprKind, OutItem, Piece, StmtKind, SuffixKind};

use crate::check::with_stack;

#[derive(Clone, Copy)]
pub(super) enum Code<'a> {
    Block(&'a ast::Block),
    Expr(&'a ast::Expr),
}

#[derive(Clone, Copy)]
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    pub at: u32,
    /// The start of the innermost closure or `defer` around it, or 0.
    pub delayed_from: u32,
}

#[derive(Default)]
pub(super) struct Assignments<'a> {
    code: Option<Code<'a>>,
    is_searched: bool,
    /// In source order, as are the lists by name.
    all: Vec<Assignment<'a>>,
    by_name: HashMap<&'a str, Vec<Assignment<'a>>>,
    delayed_from: u32,
}

impl<'a> Assignments<'a> {
    pub fn of(code: Option<Code<'a>>) -> Assignments<'a> {
        Assignments { code, ..Assignments::default() }
    }

    /// Each `name = ...` within `span`, to one name or to any.
    pub fn within(&mut self, name: Option<&'a str>, span: Span) -> &[Assignment<'a>] {
        if !std::mem::replace(&mut self.is_searched, true) {
            match self.code {
                Some(Code::Block(block)) => self.stmts(&block.stmts),
                Some(Code::Expr(expr)) => self.expr(expr),
                None => {}
            }
            self.all.sort_by_key(|found| found.at);
            for found in &self.all {
                self.by_name.entry(found.name).or_default().push(*found);
            }
        }
        let list = match name {
            Some(name) => self.by_name.get(name).map_or(&[][..], |list| list),
            None => &self.all,
        };
        let rest = &list[list.partition_point(|found| found.at < span.start)..];
        &rest[..rest.partition_point(|found| found.at < span.end)]
    }

    fn delayed(&mut self, span: Span, search: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.delayed_from, span.start);
        search(self);
        self.delayed_from = outer;
    }

    fn stmts(&mut self, stmts: impl IntoIterator<Item = &'a ast::Stmt>) {
        stmts.into_iter().for_each(|stmt| with_stack(|| self.stmt(stmt)));
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a ast::Expr>) {
        exprs.into_iter().for_each(|expr| with_stack(|| self.expr(expr)));
    }

    fn stmt(&mut self, stmt: &'a ast::Stmt) {
        match &stmt.kind {
            StmtKind::Block(block) => self.stmts(&block.stmts),
            StmtKind::Var(decl) => self.exprs(decl.vars.iter().flat_map(|var| &var.init)),
            StmtKind::Assign(assign) => {
                // No compound assignment can make a value `none`.
                if let (ExprKind::Name(name), None) =
                    (&super::expr::bare(&assign.target).kind, assign.op)
                {
                    self.all.push(Assignment {
                        name,
                        at: assign.value.span.end.saturating_sub(1),
                        delayed_from: self.delayed_from,
                    });
                }
                self.exprs([&assign.target, &assign.value]);
            }
            StmtKind::Step { target, .. } => self.expr(target),
            StmtKind::If { arms, otherwise } => {
                self.exprs(arms.iter().map(|arm| &arm.condition.value));
                self.stmts(arms.iter().map(|arm| &arm.body).chain(otherwise.as_deref()));
            }
            StmtKind::While { condition, body } => {
                self.expr(&condition.value);
                self.stmts([&**body]);
            }
            StmtKind::DoWhile { body, condition } => {
                self.expr(condition);
                self.stmts([&**body]);
            }
            StmtKind::For(it) => {
                self.exprs(&it.condition);
                self.stmts(it.init.iter().chain(&it.step).chain([&it.body]));
            }
            StmtKind::ForIn(it) => {
                self.expr(&it.source);
                self.stmts([&it.body]);
            }
            StmtKind::Select(it) => {
                self.exprs(it.cases.iter().flat_map(|case| &case.labels).chain([&it.subject]));
                self.stmts(it.cases.iter().map(|case| &case.body).chain(&it.otherwise));
            }
            StmtKind::Expr(value) | StmtKind::Return(Some(value)) | StmtKind::Next(value) => {
                self.expr(value)
            }
            StmtKind::Out(items) => self.exprs(items.iter().filter_map(|item| match item {
                OutItem::Value(value) => Some(value),
                OutItem::End(_) => None,
            })),
            StmtKind::Defer(body) => self.delayed(stmt.span, |this| this.stmts([&**body])),
            StmtKind::Push(it) => {
                self.exprs([&it.frame, &it.then, &it.on].into_iter().flatten().chain([&it.target]))
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        match &expr.kind {
            ExprKind::Closure(closure) => self.delayed(expr.span, |this| match &closure.body {
                ClosureBody::Expr(value) => this.exprs([value]),
                ClosureBody::Block(block) => this.stmts(&block.stmts),
            }),
            ExprKind::Interpolation(pieces) => {
                self.exprs(pieces.iter().filter_map(|piece| match piece {
                    Piece::Hole { value, .. } => Some(value),
                    Piece::Text(_) => None,
                }))
            }
            ExprKind::Paren(inner)
            | ExprKind::Spawn(inner)
            | ExprKind::Unary { operand: inner, .. }
            | ExprKind::Cast { value: inner, .. } => {
                self.exprs([&**inner]);
            }
            ExprKind::Array(items) => self.exprs(items),
            ExprKind::Repeat { value: a, count: b } | ExprKind::Range { start: a, end: b } => {
                self.exprs([&**a, &**b])
            }
            ExprKind::Map(pairs) => self.exprs(pairs.iter().flat_map(|(a, b)| [a, b])),
            ExprKind::Conditional { arms, otherwise } => {
                self.exprs(arms.iter().flat_map(|(a, b)| [a, b]).chain([&**otherwise]))
            }
            ExprKind::Record(record) => self.exprs(record.fields.iter().map(|field| &field.value)),
            ExprKind::Binary { first, rest } => {
                self.exprs(rest.iter().map(|link| &link.operand).chain([&**first]))
            }
            ExprKind::Postfix { base, suffixes } => {
                self.exprs([&**base]);
                for suffix in suffixes {
                    match &suffix.kind {
                        SuffixKind::Call(args) => self.exprs(args),
                        SuffixKind::Index(index) => self.exprs([&**index]),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}

//! The layout of statements.

use super::{Piece, Writer};
use crate::ast::{Block, Condition, For, ForIn, OutItem, Push, Select, Stmt, StmtKind};
use crate::{TokenKind as T, with_stack};

impl Writer<'_> {
    /// The body of a function or the like. One simple statement may stay on the line of its braces.
    pub(super) fn function_body(&mut self, body: &Block) {
        let is_short = matches!(&body.stmts[..], [only] if is_simple(only));
        self.block(body, if is_short { self.one_line_gap(body.span.end) } else { Piece::HardLine });
    }

    fn block(&mut self, block: &Block, gap: Piece<'static>) {
        self.lines(&block.stmts, gap, Self::stmt);
    }

    fn lines<I>(&mut self, items: &[I], gap: Piece<'static>, item: impl Fn(&mut Self, &I)) {
        let Some((first, rest)) = items.split_first() else { return self.empty_brackets(true) };
        self.brackets(gap, |w| {
            item(w, first);
            for next in rest {
                w.separator(gap);
                item(w, next);
            }
        });
    }

    /// A controlled statement, with the gap before it.
    fn body(&mut self, body: &Stmt) {
        if let StmtKind::Block(_) = body.kind {
            self.space();
            self.stmt(body);
        } else {
            self.indented(|w| w.fill(|w| w.stmt(body)));
        }
    }

    /// The `else` or `while` that follows `body`.
    fn keyword_after(&mut self, body: &Stmt) {
        self.gap(if let StmtKind::Block(_) = body.kind { Piece::Space } else { Piece::HardLine });
        self.token();
    }

    fn stmt(&mut self, stmt: &Stmt) {
        with_stack(|| {
            self.clause(stmt);
            if is_simple(stmt) || matches!(stmt.kind, StmtKind::DoWhile { .. }) {
                self.token();
            }
        });
    }

    /// A statement without its own `;`.
    fn clause(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Empty | StmtKind::Error => {}
            StmtKind::Block(block) => self.block(block, Piece::HardLine),
            StmtKind::Var(decl) => self.var_decl(decl),
            StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Assign(assign) => {
                self.expr(&assign.target);
                self.space();
                self.through(assign.op_span.end);
                self.space();
                self.expr(&assign.value);
            }
            StmtKind::Step { target, .. } => {
                let is_prefix = self.token_if(T::PlusPlus) || self.token_if(T::MinusMinus);
                self.expr(target);
                if !is_prefix {
                    self.token();
                }
            }
            StmtKind::If { arms, otherwise } => {
                for (index, arm) in arms.iter().enumerate() {
                    self.header(|w| w.condition(&arm.condition));
                    self.body(&arm.body);
                    if index + 1 < arms.len() {
                        self.keyword_after(&arm.body);
                        self.space();
                    } else if let Some(otherwise) = otherwise {
                        self.keyword_after(&arm.body);
                        self.body(otherwise);
                    }
                }
            }
            StmtKind::While { condition, body } => {
                self.header(|w| w.condition(condition));
                self.body(body);
            }
            StmtKind::DoWhile { body, condition } => {
                self.token();
                self.body(body);
                self.keyword_after(body);
                self.space();
                self.parenthesised(condition);
            }
            StmtKind::For(header) => self.for_loop(header),
            StmtKind::ForIn(header) => self.for_in(header),
            StmtKind::Select(select) => self.select(select),
            StmtKind::Defer(body) => {
                self.token();
                self.body(body);
            }
            StmtKind::Return(Some(value)) | StmtKind::Next(value) => {
                self.word();
                self.expr(value);
            }
            StmtKind::Out(items) => {
                self.word();
                self.series(items, |w, item| match item {
                    OutItem::Value(value) => w.expr(value),
                    OutItem::End(_) => w.token(),
                });
            }
            StmtKind::Push(push) => self.push(push),
            StmtKind::Return(None)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Yield
            | StmtKind::Pop
            | StmtKind::Stay => self.token(),
        }
    }

    /// A keyword and its parentheses.
    fn header(&mut self, content: impl FnOnce(&mut Self)) {
        self.word();
        self.token();
        content(self);
        self.token();
    }

    fn condition(&mut self, condition: &Condition) {
        if let Some(name) = &condition.binding {
            self.through(name.span.end);
            self.spaced();
        }
        self.expr(&condition.value);
    }

    fn for_loop(&mut self, For { init, condition, step, body }: &For) {
        self.header(|w| {
            w.series(init, Self::clause);
            w.indented(|w| {
                w.token();
                if let Some(condition) = condition {
                    w.fill(|w| w.expr(condition));
                }
                w.token();
                if !step.is_empty() {
                    w.fill(|w| w.series(step, Self::clause));
                }
            });
        });
        self.body(body);
    }

    fn for_in(&mut self, ForIn { value, source, body, .. }: &ForIn) {
        self.header(|w| {
            w.through(value.span.end);
            w.spaced();
            w.expr(source);
        });
        self.body(body);
    }

    fn select(&mut self, select: &Select) {
        self.header(|w| w.expr(&select.subject));
        self.space();
        self.lines(&select.cases, Piece::HardLine, |w, case| {
            w.series(&case.labels, Self::expr);
            w.token();
            if let StmtKind::Block(block) = &case.body.kind {
                w.space();
                w.block(block, w.one_line_gap(block.span.end));
            } else {
                w.body(&case.body);
            }
        });
        if let Some(otherwise) = &select.otherwise {
            self.space();
            self.token();
            self.body(otherwise);
        }
    }

    fn push(&mut self, push: &Push) {
        self.word();
        self.expr(&push.target);
        if let Some(frame) = &push.frame {
            self.call(std::slice::from_ref(frame));
        }
        if let Some(last) = push.then.as_ref().or(push.on.as_ref()) {
            self.spaced();
            self.expr(last);
        }
    }
}

/// Whether `stmt` controls no other statement.
fn is_simple(stmt: &Stmt) -> bool {
    use StmtKind::{Block, Defer, DoWhile, For, ForIn, If, Select, While};
    !matches!(
        stmt.kind,
        Block(_)
            | If { .. }
            | While { .. }
            | DoWhile { .. }
            | For(_)
            | ForIn(_)
            | Select(_)
            | Defer(_)
    )
}

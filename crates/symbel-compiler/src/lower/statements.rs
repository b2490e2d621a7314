//! Statements and blocks.

use super::body::{Body, Variable};
use super::{Value, deeper};
use crate::hir::{ExprId, Stmt, StmtKind};

impl<'p> Body<'_, 'p> {
    /// Lowers statements, and then those that they deferred.
    pub(super) fn block(&mut self, statements: &'p [Stmt]) {
        self.scope(|body| {
            let depth = body.defers.depth();
            statements.iter().for_each(|statement| body.statement(statement));
            body.close_defers(depth);
        });
    }

    /// Runs `lower`, after which the variables that it declared are gone.
    pub(super) fn scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let outer = self.frame.as_ref().map(|frame| frame.scope_depth());
        let variables = self.cursor.scope;
        deeper(|| lower(self));
        self.cursor.scope = variables;
        if let Some((frame, depth)) = self.frame.as_mut().zip(outer) {
            frame.leave_scope(depth);
        }
    }

    pub(super) fn statement(&mut self, statement: &'p Stmt) {
        let span = statement.span;
        self.at(span);
        self.mark_statement(statement);
        match &statement.kind {
            StmtKind::Block(statements) => self.block(statements),
            StmtKind::Let(local, value) => self.declare_with(*local, *value),
            StmtKind::Expr(expr) => drop(self.expr(*expr)),
            StmtKind::Assign(target, value) => {
                let place = self.target(*target);
                self.assign(&place, *value);
            }
            StmtKind::Update { target, old, value } => {
                let place = self.target(*target);
                let before = self.load(&place);
                self.variables.insert(*old, Variable::Direct(before));
                self.assign(&place, *value);
            }
            StmtKind::If(arms, otherwise) => self.choice(arms, otherwise),
            StmtKind::Loop { condition, test_first, body, fresh, step } => {
                self.repeat_while(*condition, *test_first, body, fresh, step, span);
            }
            StmtKind::For(iteration, body) => self.scope(|this| this.visit(iteration, body, span)),
            StmtKind::Select { subject, cases, otherwise } => {
                self.select(*subject, cases, otherwise.as_deref());
            }
            StmtKind::Break => self.leave_loop(|innermost| innermost.done),
            StmtKind::Continue => self.leave_loop(|innermost| innermost.next_round),
            StmtKind::Return(value) => {
                let value = value.map_or_else(Value::new, |value| self.expr(value));
                self.at(span);
                self.return_value(value);
            }
            StmtKind::Defer(statements) => self.defer(statements),
            StmtKind::Yield => self.suspend(),
            StmtKind::Transition(transition) => self.transition(*transition, span),
            StmtKind::Interrupt { state, frame, job } => {
                let mut args = self.state_with_frame(*state, *frame);
                args.push(self.scalar(*job));
                self.at(span);
                self.call_hook("__push_on", &args);
            }
        }
    }

    fn choice(&mut self, arms: &'p [(ExprId, Vec<Stmt>)], otherwise: &'p [Stmt]) {
        let done = self.code.block();
        for (index, (condition, statements)) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len() && otherwise.is_empty();
            let next = if is_last { done } else { self.code.block() };
            self.scope(|body| {
                if index > 0 {
                    body.mark(body.program[*condition].span);
                }
                body.proceed_if(*condition, next);
                body.block(statements);
            });
            if !is_last {
                self.code.jump(done);
                self.code.enter(next);
            }
        }
        self.block(otherwise);
        self.code.enter(done);
    }
}

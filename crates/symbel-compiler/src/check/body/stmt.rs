//! Statements, but for loops, `select` and transitions.

use symbel_bytecode::Native;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, OutItem, StmtKind as Source, VarKeyword};

use super::Frame;
use super::flow::Flow;
use super::locals::{Access, Alias};
use crate::check::declare::FieldDecl;
use crate::check::types::OPEN;
use crate::check::{Checker, with_stack};
use crate::hir::{Const, ExprId, ExprKind, FunctionKind, Stmt, StmtKind, Ty};

/// Those of a local, which can have none.
static NO_ATTRIBUTES: ast::Attributes =
    ast::Attributes { doc: None, was: Vec::new(), private: None };

impl<'a> Checker<'a> {
    pub(super) fn block(&mut self, block: &'a ast::Block) -> Vec<Stmt> {
        self.scope(block.span, |this| this.stmts(&block.stmts))
    }

    /// The body of an `if`, a loop or a case.
    pub(super) fn branch(&mut self, stmt: &'a ast::Stmt) -> Vec<Stmt> {
        match &stmt.kind {
            Source::Block(block) => self.block(block),
            _ => self.scope(stmt.span, |this| this.stmts(std::slice::from_ref(stmt))),
        }
    }

    /// Checks statements in the current scope, and keeps those that a path reaches.
    pub(super) fn stmts(&mut self, stmts: &'a [ast::Stmt]) -> Vec<Stmt> {
        let mut out = Vec::with_capacity(stmts.len());
        with_stack(|| {
            for stmt in stmts {
                let (is_reachable, count) = (self.body.flow.is_reachable, out.len());
                self.body.flow.uncovered = None;
                if let Some(kind) = self.stmt(stmt, &mut out) {
                    out.push(Stmt { kind, span: stmt.span });
                }
                if !is_reachable {
                    out.truncate(count);
                }
            }
        });
        out
    }

    /// Adds what a statement becomes to `out`, or gives the last part of that.
    fn stmt(&mut self, stmt: &'a ast::Stmt, out: &mut Vec<Stmt>) -> Option<StmtKind> {
        let span = stmt.span;
        self.body.at = span;
        Some(match &stmt.kind {
            Source::Empty | Source::Error => return None,
            Source::Block(block) => StmtKind::Block(self.block(block)),
            Source::Var(decl) => {
                let ty = decl.ty.as_ref().map_or(OPEN, |ty| self.resolve_type(ty));
                for var in FieldDecl::all(decl, &NO_ATTRIBUTES) {
                    out.push(Stmt { kind: self.declaration(var, ty), span });
                }
                return None;
            }
            Source::Expr(source) => {
                let value = self.expr(source, OPEN);
                self.body.flow.is_reachable &= !self.never_returns(value);
                StmtKind::Expr(self.closed(value))
            }
            Source::Assign(assign) => self.assign(assign),
            Source::Step { target, op } => self.step(target, *op, span),
            Source::If { arms, otherwise } => self.if_chain(arms, otherwise.as_deref()),
            Source::While { condition, body } => self.while_loop(condition, body, span),
            Source::DoWhile { body, condition } => self.do_loop(body, condition, span),
            Source::For(it) => self.for_loop(it, span),
            Source::ForIn(it) => self.for_in(it, span, out),
            Source::Select(it) => self.select(it, out),
            Source::Break => self.jump(StmtKind::Break, "break", span),
            Source::Continue => self.jump(StmtKind::Continue, "continue", span),
            Source::Return(value) => self.return_stmt(value.as_ref(), span),
            Source::Out(items) => {
                out.extend(items.iter().map(|item| Stmt { kind: self.print(item), span }));
                return None;
            }
            Source::Defer(body) => self.defer(body, span),
            Source::Yield => {
                self.check_may_suspend(span, "`yield`", "");
                StmtKind::Yield
            }
            Source::Next(_) | Source::Push(_) | Source::Pop | Source::Stay => self.transition(stmt),
        })
    }

    fn declaration(&mut self, var: FieldDecl<'a>, written: Ty) -> StmtKind {
        let given = match var.init {
            Some(init) => self.expr(init, written),
            None => self.first_value(var, written),
        };
        let is_present = self.program.content(self.ty(given)).is_none();
        // A copy of a narrowed local is an optional too, so that it can walk a list to its end.
        let value = if written == OPEN {
            self.settled(self.widened(given))
        } else {
            self.coerce(given, written)
        };
        let ty = if written == OPEN { self.ty(value) } else { written };
        let access =
            if var.keyword == VarKeyword::Const { Access::Const } else { Access::Variable };
        let local = self.declare_local(var.name, ty, access);
        if is_present
            && self.locals[local.index()].slot.is_none()
            && written == OPEN
            && self.ty(given) != ty
            && self.widened(given) == value
        {
            // A closure assigns the copy, so it could never be narrowed.
            self.program[local].ty = self.ty(given);
            return StmtKind::Let(local, given);
        }
        self.narrow(local, is_present);
        if access == Access::Const
            && self.const_of(value).is_some_and(|value| *value != Const::None)
        {
            self.locals[local.index()].alias = Alias::Const(value);
        }
        StmtKind::Let(local, value)
    }

    /// Checks the parentheses of an `if` or a `while`, in the scope of its body.
    pub(super) fn guard(&mut self, guard: &'a ast::Condition) -> (ExprId, Flow) {
        let Some(name) = &guard.binding else { return self.condition(&guard.value) };
        let value = self.value(&guard.value);
        let optional = self.need_optional(
            value,
            "`var` in a condition",
            "declare the variable before the statement",
        );
        let when_none = self.body.flow.clone();
        let local = self.declare_local(name, self.plain(self.ty(optional)), Access::Bound);
        (self.add(ExprKind::Bind(local, optional), Ty::BOOL, guard.value.span), when_none)
    }

    fn if_chain(&mut self, arms: &'a [ast::IfArm], otherwise: Option<&'a ast::Stmt>) -> StmtKind {
        let mut after = Flow::nowhere();
        let arms = (arms.iter())
            .map(|arm| {
                self.scope(arm.body.span, |this| {
                    let (test, when_false) = this.guard(&arm.condition);
                    let body = this.branch(&arm.body);
                    after.meet(this.switch_flow(when_false));
                    (test, body)
                })
            })
            .collect();
        let otherwise = otherwise.map_or_else(Vec::new, |stmt| self.branch(stmt));
        if after.is_reachable {
            self.body.flow.meet(after);
        }
        StmtKind::If(arms, otherwise)
    }

    fn jump(&mut self, kind: StmtKind, keyword: &str, span: Span) -> StmtKind {
        let Frame { outer_loops, is_deferring, .. } = *self.body.frame();
        if self.body.loops.len() > outer_loops {
            let (flow, innermost) = (self.body.flow.clone(), self.body.loops.len() - 1);
            let innermost = &mut self.body.loops[innermost];
            if keyword == "break" { &mut innermost.exit } else { &mut innermost.again }.meet(flow);
            self.body.flow.is_reachable = false;
        } else if is_deferring {
            self.report_jump_from_defer(keyword, span);
        } else {
            let help = match (keyword, outer_loops) {
                (_, 1..) => {
                    "a closure cannot leave the loop around it; `return` leaves the closure"
                }
                ("break", _) => "remove it: a case of `select` needs none",
                _ => "remove it, or use `return`",
            };
            self.report(error!(span, "`{keyword}` is not inside a loop").with_help(help));
        }
        kind
    }

    pub(super) fn report_jump_from_defer(&mut self, keyword: &str, span: Span) {
        let error = error!(span, "a deferred statement cannot jump out with `{keyword}`");
        self.report(
            error.with_help("it runs while its block is being left; use `if` to skip the rest"),
        );
    }

    fn return_stmt(&mut self, source: Option<&'a ast::Expr>, span: Span) -> StmtKind {
        let Frame { function, result, is_deferring, .. } = *self.body.frame();
        let given = source.map(|source| self.expr(source, result));
        let kind = self.program[function].kind;
        self.body.flow.is_reachable = false;
        if is_deferring {
            self.report_jump_from_defer("return", span);
        } else if kind == FunctionKind::State {
            self.report(
                error!(span, "a state cannot `return`")
                    .with_help("leave it with `pop;` or `next State;`"),
            );
        } else if self.is_open(result) {
            // The closure converts this copy in place, once it has seen every `return`.
            let value = given.map(|given| {
                let copy = self.program[given].clone();
                self.add(copy.kind, copy.ty, copy.span)
            });
            self.body.frame().returns.push(value.ok_or(span));
            return StmtKind::Return(value);
        } else if let Some(given) = given {
            return self.return_value(given, result);
        } else if !matches!(result, Ty::VOID | Ty::UNKNOWN) {
            let error = error!(span, "this `return` needs a `{}`", self.show(result));
            self.report(error.with_help("write the value after `return`"));
        }
        StmtKind::Return(None)
    }

    fn return_value(&mut self, given: ExprId, result: Ty) -> StmtKind {
        let (ty, span) = (self.ty(given), self.span(given));
        if result != Ty::VOID {
            return StmtKind::Return(Some(self.coerce(given, result)));
        } else if !matches!(ty, Ty::VOID | Ty::UNKNOWN) {
            let function = self.body.frame().function;
            let help = match self.program[function].kind {
                FunctionKind::Function | FunctionKind::Method => {
                    format!("write the return type `{}` before its name", self.show(ty))
                }
                _ => "remove the value".to_owned(),
            };
            self.report(
                error!(span, "this function returns nothing, but is given a value").with_help(help),
            );
        }
        StmtKind::Block(
            [StmtKind::Expr(given), StmtKind::Return(None)].map(|kind| Stmt { kind, span }).into(),
        )
    }

    fn print(&mut self, item: &'a OutItem) -> StmtKind {
        let value =
            match *item {
                OutItem::Value(ref source) => self.printable(source),
                OutItem::End(span) => {
                    if self.has_variable("end", span) {
                        let error = error!(span, "`end` may mean the variable or a newline here");
                        self.report(error.with_help(
                            r#"write `(end)` for the variable, or `"\n"` for a newline"#,
                        ));
                    }
                    self.constant(Const::String("\n".into()), Ty::STRING, span)
                }
            };
        StmtKind::Expr(self.add(
            ExprKind::Native(Native::Print, vec![value]),
            Ty::VOID,
            self.span(value),
        ))
    }

    fn defer(&mut self, body: &'a ast::Stmt, span: Span) -> StmtKind {
        let outer_flow = self.enter_delayed(span.start);
        let open_loops = self.body.loops.len();
        let frame = self.body.frame();
        let outer = (frame.is_deferring, frame.outer_loops);
        (frame.is_deferring, frame.outer_loops) = (true, open_loops);
        let stmts = self.branch(body);
        let frame = self.body.frame();
        (frame.is_deferring, frame.outer_loops) = outer;
        self.body.flow = outer_flow;
        StmtKind::Defer(stmts)
    }

    /// Reports `what` unless the code being checked may yield. `other_way` ends the help.
    pub(super) fn check_may_suspend(&mut self, span: Span, what: &str, other_way: &str) {
        let Frame { function, is_deferring, .. } = *self.body.frame();
        let code = &self.program[function];
        if is_deferring {
            let error = error!(span, "a deferred statement cannot {what}");
            self.report(error.with_help(format!(
                "it must run at once: move this out of the `defer`{other_way}"
            )));
        } else if !code.is_task {
            let remedy = match code.kind {
                FunctionKind::Closure(_) => "write `task fn` for this closure".to_owned(),
                FunctionKind::Function | FunctionKind::Method => {
                    format!("declare `{}` as a `task`", self.quote(code.span))
                }
                _ => "move this into a `task`".to_owned(),
            };
            self.report(
                error!(span, "only a task or a state can {what}").with_help(remedy + other_way),
            );
        }
    }
}

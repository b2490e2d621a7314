//! Loops.

use symbel_syntax::Span;
use symbel_syntax::ast;

use super::expr::bare;
use super::flow::Flow;
use super::locals::{Access, Alias};
use super::postfix::Denoted;
use crate::check::Checker;
use crate::check::declare::TypeKind;
use crate::check::types::OPEN;
use crate::hir::{
    Const, ExprId, ExprKind, Intrinsic, Iteration, LocalId, Stmt, StmtKind, Ty, TyKind,
};

/// What a `for ... in` visits.
#[derive(Clone, Copy)]
enum Visited {
    Range(ExprId, ExprId),
    /// A set, and the ids from the first up to the second.
    Set(Ty, ExprId, ExprId),
    /// The temporary that holds it, and the type of an element.
    Array(LocalId, Ty),
    Map(ExprId, Ty, Ty),
    Flags(ExprId, Ty),
    Broken,
}

impl<'a> Checker<'a> {
    /// Records the way out where a loop's test fails. Gives the test, unless it always holds.
    fn test_round(&mut self, (test, when_false): (ExprId, Flow)) -> Option<ExprId> {
        if self.const_of(test) == Some(&Const::Bool(true)) {
            return None;
        }
        self.leave_loop(when_false);
        Some(test)
    }

    fn round_body(&mut self, body: &'a ast::Stmt) -> Vec<Stmt> {
        let stmts = self.branch(body);
        self.end_round();
        stmts
    }

    pub(super) fn while_loop(
        &mut self,
        guard: &'a ast::Condition,
        body: &'a ast::Stmt,
        span: Span,
    ) -> StmtKind {
        self.repeat(span, |this| {
            this.scope(span, |this| {
                let guard = this.guard(guard);
                let (condition, body) = (this.test_round(guard), this.round_body(body));
                StmtKind::Loop {
                    condition,
                    test_first: true,
                    body,
                    fresh: Vec::new(),
                    step: Vec::new(),
                }
            })
        })
    }

    pub(super) fn do_loop(
        &mut self,
        body: &'a ast::Stmt,
        test: &'a ast::Expr,
        span: Span,
    ) -> StmtKind {
        self.repeat(span, |this| {
            let (body, test) = (this.round_body(body), this.condition(test));
            let condition = this.test_round(test);
            StmtKind::Loop {
                condition,
                test_first: false,
                body,
                fresh: Vec::new(),
                step: Vec::new(),
            }
        })
    }

    pub(super) fn for_loop(&mut self, it: &'a ast::For, span: Span) -> StmtKind {
        self.scope(span, |this| {
            let mut stmts = this.stmts(&it.init);
            let fresh: Vec<_> = (stmts.iter())
                .filter_map(|stmt| {
                    if let StmtKind::Let(local, _) = stmt.kind { Some(local) } else { None }
                })
                .collect();
            let rounds =
                Span::new(it.init.last().map_or(span.start, |last| last.span.end), span.end);
            let kind = this.repeat(rounds, |this| {
                let test = it.condition.as_ref().map(|test| this.condition(test));
                let condition = test.and_then(|test| this.test_round(test));
                let (body, step) = (this.round_body(&it.body), this.stmts(&it.step));
                StmtKind::Loop { condition, test_first: true, body, fresh: fresh.clone(), step }
            });
            stmts.push(Stmt { kind, span });
            StmtKind::Block(stmts)
        })
    }

    pub(super) fn for_in(
        &mut self,
        it: &'a ast::ForIn,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> StmtKind {
        let mut visited = self.visited(&it.source, out);
        if it.is_ref && !matches!(visited, Visited::Array(..) | Visited::Broken) {
            let error = error!(it.value.span, "`ref` stands only for an element of an array");
            self.report(
                error.with_help("write `var`; to change a value of a map, assign to `table[key]`"),
            );
            visited = Visited::Broken;
        } else if let (Some(key), Visited::Range(..) | Visited::Set(..) | Visited::Flags(..)) =
            (&it.key, visited)
        {
            let error = error!(key.span, "only a loop over an array or a map has two variables");
            self.report(error.with_help(format!("write `for (var {} in ...)`", it.value.text)));
            visited = Visited::Broken;
        }
        self.repeat(span, |this| {
            this.leave_loop(this.body.flow.clone());
            this.scope(span, |this| {
                let mut body = Vec::new();
                let iteration = this.iteration(it, visited, &mut body);
                let rest = this.round_body(&it.body);
                StmtKind::For(
                    iteration,
                    if body.is_empty() { rest } else { body.into_iter().chain(rest).collect() },
                )
            })
        })
    }

    fn visited(&mut self, source: &'a ast::Expr, out: &mut Vec<Stmt>) -> Visited {
        let span = source.span;
        if let ast::ExprKind::Range { start, end } = &bare(source).kind {
            return Visited::Range(self.expect(start, Ty::INT), self.expect(end, Ty::INT));
        }
        let denoted = self.denote(source);
        if let Denoted::Type(set) = denoted
            && let Some(decl) = self.decl_if(set, TypeKind::Set)
        {
            let ids = [1, i64::from(self.declarations.types[decl].count) + 1];
            let [start, end] = ids.map(|id| self.constant(Const::Int(id), Ty::INT, span));
            return Visited::Set(set, start, end);
        }
        if matches!(denoted, Denoted::Type(ty) if self.decl_if(ty, TypeKind::Enum).is_some()) {
            let error = error!(span, "cannot loop over the enum `{}`", self.quote(span));
            self.report(error.with_help("list its variants in an array, or make it a `set`"));
            return Visited::Broken;
        }
        let value = self.as_value(denoted, OPEN, span);
        let value = self.closed(value);
        let ty = self.ty(value);
        let help = match self.program[ty] {
            TyKind::Array(item) => return Visited::Array(self.hold(value, out), item),
            TyKind::Map(key, item) => return Visited::Map(value, key, item),
            TyKind::Flags(set) => return Visited::Flags(value, set),
            TyKind::Unknown => return Visited::Broken,
            TyKind::Optional(_) => self.help_for_optional(value),
            _ if ty == Ty::STRING => {
                "loop over its `.chars()`, `.words()` or `.lines()`".to_owned()
            }
            _ if ty == Ty::INT => format!("to count, write `0..{}`", self.quote(span)),
            _ => "a loop visits a range, an array, a map, a set or flags".to_owned(),
        };
        self.report(error!(span, "cannot loop over a `{}`", self.show(ty)).with_help(help));
        Visited::Broken
    }

    /// Declares the variables of one round. What must come before its body is added to `body`.
    fn iteration(
        &mut self,
        it: &'a ast::ForIn,
        visited: Visited,
        body: &mut Vec<Stmt>,
    ) -> Iteration {
        let span = it.value.span;
        let key_ty = match visited {
            Visited::Map(_, key, _) => key,
            Visited::Broken => Ty::UNKNOWN,
            _ => Ty::INT,
        };
        let key = it.key.as_ref().map(|key| self.declare_local(key, key_ty, Access::Visited));
        let variable = |this: &mut Self, ty| this.declare_local(&it.value, ty, Access::Visited);
        match (visited, key) {
            (Visited::Range(start, end), _) => {
                Iteration::Range { counter: variable(self, Ty::INT), start, end }
            }
            (Visited::Set(set, start, end), _) => {
                let counter = self.temporary(Ty::INT, span);
                let id = self.read(counter, span);
                let symbol =
                    self.add(ExprKind::Intrinsic(Intrinsic::SymbolAt, vec![id]), set, span);
                body.push(Stmt { kind: StmtKind::Let(variable(self, set), symbol), span });
                Iteration::Range { counter, start, end }
            }
            (Visited::Array(array, item), _) if it.is_ref => {
                let index = key.unwrap_or_else(|| self.temporary(Ty::INT, span));
                let alias = variable(self, item);
                let facts = &mut self.locals[alias.index()];
                (facts.alias, facts.slot) = (Alias::Item(array, index), None);
                Iteration::Array {
                    array: self.read(array, it.source.span),
                    index: Some(index),
                    item: None,
                    alias: Some(alias),
                }
            }
            (Visited::Array(array, item), index) => Iteration::Array {
                array: self.read(array, it.source.span),
                index,
                item: Some(variable(self, item)),
                alias: None,
            },
            (Visited::Map(map, _, value), Some(key)) => {
                Iteration::Map { map, key, value: Some(variable(self, value)) }
            }
            (Visited::Map(map, key, _), None) => {
                Iteration::Map { map, key: variable(self, key), value: None }
            }
            (Visited::Flags(flags, set), _) => {
                Iteration::Flags { flags, symbol: variable(self, set) }
            }
            (Visited::Broken, _) => {
                Iteration::Flags { flags: self.broken(span), symbol: variable(self, Ty::UNKNOWN) }
            }
        }
    }
}

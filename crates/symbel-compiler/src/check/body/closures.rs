//! Closures, and named functions, methods and built-ins as values.

use symbel_syntax::Span;
use symbel_syntax::ast::{self, ClosureBody};

use super::Frame;
use super::assignments::{Assignments, Code};
use super::calls::{Arg, Callable, Target, Usage};
use super::locals::Access;
use crate::check::Checker;
use crate::check::outline;
use crate::check::report::counted;
use crate::check::types::OPEN;
use crate::hir::{
    Body, ExprId, ExprKind, FuncId, FunctionKind, Signature, Stmt, StmtKind, Ty, TyKind,
};

impl<'a> Checker<'a> {
    /// The function type that the context would like, if any.
    fn wanted_signature(&self, hint: Ty) -> Option<Signature> {
        match &self.program[self.plain(hint)] {
            TyKind::Function(signature) => Some(signature.clone()),
            _ => None,
        }
    }

    pub(super) fn closure(&mut self, tree: &'a ast::Closure, hint: Ty, span: Span) -> ExprId {
        let mut wanted = self.wanted_signature(hint);
        let mut is_broken = hint == Ty::UNKNOWN;
        if let Some(count) = wanted
            .as_ref()
            .map(|wanted| wanted.params.len())
            .filter(|&count| count != tree.params.len())
        {
            let error = error!(
                span,
                "this closure has {}, but is called with {count}",
                counted(tree.params.len(), "parameter")
            );
            self.report(error.with_help(format!(
                "a `{}` is wanted; call a parameter `_` if it is not used",
                self.show(hint)
            )));
            (wanted, is_broken) = (None, true);
        }
        let result = match (&tree.result, &wanted) {
            (Some(written), _) => self.resolve_type(written),
            (None, Some(wanted)) => wanted.result,
            (None, None) if is_broken => Ty::UNKNOWN,
            (None, None) => OPEN,
        };
        // Outside a function, nothing has looked for assignments yet.
        let owner = self.body.frame().function;
        if self.program[owner].kind == FunctionKind::Initialiser {
            self.body.assignments = Assignments::of(Some(match &tree.body {
                ClosureBody::Expr(value) => Code::Expr(value),
                ClosureBody::Block(block) => Code::Block(block),
            }));
        }

        let closure = self.nested(tree.is_task, result, span, |this, function| {
            this.check_distinct(tree.params.iter().map(|param| &param.name), "the parameter");
            for (index, param) in tree.params.iter().enumerate() {
                let from_context =
                    wanted.as_ref().map_or(if is_broken { Ty::UNKNOWN } else { OPEN }, |wanted| {
                        wanted.params[index]
                    });
                let ty = this.closure_param(param, from_context);
                let local = this.declare_hiding(&param.name, ty, Access::Variable);
                this.program[function].params.push(local);
            }
            this.program[function].lines = match &tree.body {
                ClosureBody::Block(block) => outline::of_block(block),
                ClosureBody::Expr(source) => outline::of_expression(source.span),
            };
            match &tree.body {
                ClosureBody::Block(block) => this.closure_block(block, function),
                ClosureBody::Expr(source) => {
                    let value = this.expr(source, result);
                    this.closure_value(value)
                }
            }
        });
        if is_broken { self.broken(span) } else { closure }
    }

    fn closure_param(&mut self, param: &'a ast::ClosureParam, from_context: Ty) -> Ty {
        if let Some(written) = &param.ty {
            return self.resolve_type(written);
        } else if self.is_open(from_context) {
            let error = error!(param.name.span, "cannot tell the type of `{}`", param.name.text);
            self.report(error.with_help(format!("write it, as in `fn(int {})`", param.name.text)));
            return Ty::UNKNOWN;
        }
        from_context
    }

    /// A closure whose parameters and statements come from `fill`, which also settles an open result.
    fn nested(
        &mut self,
        is_task: bool,
        result: Ty,
        span: Span,
        fill: impl FnOnce(&mut Self, FuncId) -> Vec<Stmt>,
    ) -> ExprId {
        let owner = self.body.frame().function;
        let function = self.add_code(
            self.program[owner].name.clone(),
            FunctionKind::Closure(owner),
            (self.file(), span),
        );
        self.program[function].is_task = is_task;
        let outer_flow = self.enter_delayed(span.start);
        self.body.frames.push(Frame::new(function, result, self.body.loops.len()));
        let stmts = self.scope(span, |this| fill(this, function));
        let result = self.body.frames.pop().map_or(result, |frame| frame.result);
        self.body.flow = outer_flow;

        (self.program[function].result, self.program[function].body) = (result, Body::Code(stmts));
        let params =
            self.program[function].params.iter().map(|&param| self.program[param].ty).collect();
        if self.body.is_probing() {
            self.discard(function);
        }
        self.body.at = span;
        let ty = self.intern(TyKind::Function(Signature { params, result, is_task }));
        self.add(ExprKind::Closure(function), ty, span)
    }

    /// The body of a closure that is one expression. Where nothing is wanted, its value is dropped.
    fn closure_value(&mut self, value: ExprId) -> Vec<Stmt> {
        let (wanted, span) = (self.body.frame().result, self.span(value));
        let kind = if wanted == Ty::VOID || (self.is_open(wanted) && self.ty(value) == Ty::VOID) {
            self.body.frame().result = Ty::VOID;
            StmtKind::Expr(self.closed(value))
        } else if self.is_open(wanted) {
            let ty = self.join(wanted, self.ty(value)).unwrap_or(self.ty(value));
            let value = self.try_coerce(value, ty).unwrap_or(value);
            let value = self.settled(value);
            self.body.frame().result = self.ty(value);
            StmtKind::Return(Some(value))
        } else {
            StmtKind::Return(Some(self.coerce(value, wanted)))
        };
        vec![Stmt { kind, span }]
    }

    fn closure_block(&mut self, block: &'a ast::Block, function: FuncId) -> Vec<Stmt> {
        let stmts = self.whole_body(block);
        let wanted = self.body.frame().result;
        if !self.is_open(wanted) {
            return stmts;
        }
        let returns = std::mem::take(&mut self.body.frame().returns);
        let slots: Vec<_> = returns.iter().copied().flatten().collect();
        let mut values: Vec<_> = (slots.iter())
            .map(|&slot| {
                let copy = self.program[slot].clone();
                self.add(copy.kind, copy.ty, copy.span)
            })
            .collect();
        let mut result = if values.is_empty() {
            Ty::VOID
        } else {
            self.unify_values(&mut values, wanted, "the results of a closure")
        };
        if let Some(&first) = values.first().filter(|_| result != Ty::UNKNOWN) {
            let joined = self
                .join(wanted, result)
                .filter(|&joined| self.try_coerce_all(&mut values, joined));
            result = joined.unwrap_or(result);
            if self.is_open(result) {
                let error = error!(self.span(first), "cannot tell what this closure returns");
                self.report(
                    error.with_help("write the type after its parameters, as in `fn() -> int?`"),
                );
                result = Ty::UNKNOWN;
            } else if self.body.flow.is_reachable || slots.len() < returns.len() {
                self.report(self.missing_return(function, result));
            }
        }
        for (slot, value) in slots.into_iter().zip(values) {
            self.program[slot] = self.program[value].clone();
        }
        self.body.frame().result = result;
        stmts
    }

    /// Something callable that is not called. Unless it is a plain function, it gets a closure that
    /// passes its parameters on, and that holds the receiver as it is now.
    pub(super) fn function_value(&mut self, callable: Callable, hint: Ty, span: Span) -> ExprId {
        let (heading, wanted) = (self.heading_of(&callable), self.wanted_signature(hint));
        let is_declared = matches!(callable.target, Target::Declared(..) | Target::Dynamic(..));
        let own = heading
            .as_ref()
            .map(|heading| heading.signature())
            .filter(|own| !own.params.iter().any(|&ty| self.is_open(ty)));
        let from_context = wanted
            .as_ref()
            .map(|wanted| &wanted.params)
            .filter(|params| !params.iter().any(|&ty| self.is_open(ty)));
        let params = match (&own, from_context) {
            (Some(own), Some(params))
                if is_declared
                    && (params.len() == own.params.len()
                        || !heading.as_ref().is_some_and(|it| it.takes(params.len()))) =>
            {
                own.params.clone()
            }
            (_, Some(params)) => params.clone(),
            (Some(own), None)
                if is_declared
                    || wanted.is_some()
                    || (hint == OPEN && callable.receiver.is_none()) =>
            {
                own.params.clone()
            }
            _ if hint == Ty::UNKNOWN => return self.broken(span),
            _ => {
                let source = self.quote(span);
                let error = match callable.target {
                    Target::Variant(..) => error!(span, "the variant `{source}` needs its fields").with_help(format!("write `{source}(...)`, in a pattern with `var x` or `_` for each")),
                    _ => error!(span, "`{source}` is a function, and is not called").with_help(format!("write `{source}(...)`; as a value, it needs a context that gives its type")),
                };
                return self.fail(error);
            }
        };

        if let (Target::Declared(decl, Ty::VOID), Some(own), Some(heading)) =
            (callable.target, own, &heading)
            && own.params == params
            && heading.variables.is_empty()
            && !self.declarations.functions[decl].is_extern
            && let Some(function) = self.function(decl, Ty::VOID, &[])
        {
            let ty = self.intern(TyKind::Function(own));
            self.note(callable.name.span, heading.place, ty);
            return self.add(ExprKind::Closure(function), ty, span);
        }

        let mut before = Vec::new();
        let receiver = callable.receiver.map(|receiver| self.hold(receiver, &mut before));
        let (is_task, result) = (
            heading.is_some_and(|heading| heading.is_task),
            wanted.map_or(OPEN, |wanted| wanted.result),
        );
        let closure = self.nested(is_task, result, span, |this, function| {
            let locals: Vec<_> = params.iter().map(|&ty| this.temporary(ty, span)).collect();
            let args: Vec<_> =
                locals.iter().map(|&local| Arg::Checked(this.read(local, span))).collect();
            this.program[function].params = locals;
            let callable = Callable {
                receiver: receiver.map(|receiver| this.read(receiver, span)),
                ..callable
            };
            let value = this.call(&callable, &args, Usage { hint: result, spawn: None }, span);
            this.closure_value(value)
        });
        self.sequence(before, closure, span)
    }

    /// `value`, after some statements.
    pub(super) fn sequence(&mut self, before: Vec<Stmt>, value: ExprId, span: Span) -> ExprId {
        if before.is_empty() {
            value
        } else {
            self.add(ExprKind::Sequence(before, Some(value)), self.ty(value), span)
        }
    }
}

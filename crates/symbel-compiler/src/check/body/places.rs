//! Assignments, what can be assigned, and which methods of structs change their receiver.

use foldhash::HashMap;
use symbel_syntax::ast::{self, BinaryOp, VarKeyword};
use symbel_syntax::{Diagnostic, Span};

use super::expr::bare;
use super::locals::Access;
use super::operators::is_number;
use crate::check::declare::Member;
use crate::check::types::OPEN;
use crate::check::{Checker, EnvId};
use crate::hir::{
    Callee, Const, ExprId, ExprKind, FuncId, Intrinsic, LocalId, StmtKind, Ty, TyKind,
};

/// A call of a struct's method.
pub struct ReceiverUse {
    pub(super) method: FuncId,
    pub(super) receiver: ExprId,
    pub(super) env: EnvId,
}

impl<'a> Checker<'a> {
    pub(super) fn assign(&mut self, assign: &'a ast::Assign) -> StmtKind {
        let target = self.target(&assign.target);
        let Some(op) = assign.op else { return self.store(self.widened(target), &assign.value) };
        if op != BinaryOp::Coalesce {
            let operand = self.expr(&assign.value, OPEN);
            return self.update(target, |this, old| this.binary(op, assign.op_span, old, operand));
        }
        let target = self.need_optional(target, "`??=`", "write `=`");
        let fallback = self.expr(&assign.value, self.ty(target));
        let stmt = self.update(target, |this, old| {
            let (test, content) = this.bind_content(old);
            this.choice(
                vec![test],
                vec![content, fallback],
                this.ty(old),
                "the two sides of `??=`",
                assign.value.span,
            )
        });
        if let ExprKind::Local(local) = self.program[target].kind
            && self.program.content(self.ty(fallback)).is_none()
        {
            self.narrow(local, true);
        }
        stmt
    }

    /// `target++` or `target--`
    pub(super) fn step(&mut self, source: &'a ast::Expr, op: BinaryOp, span: Span) -> StmtKind {
        let target = self.target(source);
        let ty = self.ty(target);
        if !is_number(ty) && ty != Ty::UNKNOWN {
            let help = if self.plain(ty) == ty {
                "it takes an `int` or a `float`".to_owned()
            } else {
                self.help_for_optional(target)
            };
            let error =
                error!(span, "`{0}{0}` does not apply to a `{1}`", op.symbol(), self.show(ty));
            return StmtKind::Expr(self.fail(error.with_help(help)));
        }
        let one = self.constant(Const::Int(1), Ty::INT, source.span);
        self.update(target, |this, old| this.binary(op, span, old, one))
    }

    fn target(&mut self, source: &'a ast::Expr) -> ExprId {
        if let ast::ExprKind::Postfix { suffixes, .. } = &bare(source).kind
            && let Some(link) = suffixes.iter().rfind(|link| {
                matches!(link.kind, ast::SuffixKind::OptionalMember(_) | ast::SuffixKind::Unwrap)
            })
            && link.kind != ast::SuffixKind::Unwrap
        {
            let error = error!(link.span, "cannot assign through `?.`");
            return self.fail(error.with_help(
                "write `if (var x = optional) x.field = ...;`, or `optional!.field = ...;`",
            ));
        }
        self.value(source)
    }

    fn store(&mut self, target: ExprId, source: &'a ast::Expr) -> StmtKind {
        let ty = self.ty(target);
        let given = self.expr(source, ty);
        let value = self.coerce(given, ty);
        if let Some((setter, receiver)) = self.setter(target) {
            let call = ExprKind::Call(Callee::Function(setter), vec![receiver, value]);
            return StmtKind::Expr(self.add(call, Ty::VOID, self.span(target)));
        }
        self.change(target);
        if let ExprKind::Local(local) = self.program[target].kind {
            self.narrow(local, self.program.content(self.ty(given)).is_none());
        }
        StmtKind::Assign(target, value)
    }

    /// Stores in `target` what `compute` makes of its old value.
    pub(super) fn update(
        &mut self,
        target: ExprId,
        compute: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> StmtKind {
        let (ty, span) = (self.ty(target), self.span(target));
        self.change(target);
        let old = self.temporary(ty, span);
        let read = self.read(old, span);
        let value = compute(self, read);
        if (ty, self.ty(value)) == (Ty::INT, Ty::FLOAT) {
            let error = error!(
                self.span(value),
                "the result is a `float`, but `{}` is an `int`",
                self.quote(span)
            );
            return StmtKind::Expr(self.fail(
                error.with_help("declare it as a `float`, or convert the result with `int(...)`"),
            ));
        }
        StmtKind::Update { target, old, value: self.coerce(value, ty) }
    }

    /// For a property of a prelude class, the method that assigns it, with the receiver.
    fn setter(&mut self, target: ExprId) -> Option<(FuncId, ExprId)> {
        let ExprKind::Call(Callee::Function(getter), ref args) = self.program[target].kind else {
            return None;
        };
        let (receiver, getter) = (*args.first()?, &self.program[getter]);
        let property =
            getter.name.text.split_once(".__get_").filter(|_| self.is_prelude(getter.file))?.1;
        let decl = self.decl_of(self.ty(receiver))?;
        let &Member::Method(position) = decl.members.get(format!("__set_{property}").as_str())?
        else {
            return None;
        };
        Some((self.function(decl.methods[position], self.ty(receiver), &[])?, receiver))
    }

    /// Records that a place is assigned, or reports why it cannot be.
    fn change(&mut self, place: ExprId) {
        match self.root(place) {
            Ok(None) => {}
            Ok(Some(local)) => _ = self.mark_assigned(local),
            Err(culprit) => {
                let span = self.span(place);
                self.report(self.explain_read_only(
                    error!(span, "cannot change `{}`", self.quote(span)),
                    culprit,
                ));
            }
        }
    }

    /// Gives the method that this shows to change its receiver, if that is news.
    fn mark_assigned(&mut self, local: LocalId) -> Option<FuncId> {
        let was_assigned = std::mem::replace(&mut self.program[local].assigned, true);
        let method = self.program[local].owner;
        (self.locals[local.index()].access == Access::StructReceiver && !was_assigned).then(|| {
            self.program[method].changes_this = true;
            method
        })
    }

    /// The local that stores a place inline, if any; or else the part of it that is not assignable.
    fn root(&self, mut place: ExprId) -> Result<Option<LocalId>, ExprId> {
        loop {
            place = match self.program[place].kind {
                _ if self.ty(place) == Ty::UNKNOWN => return Ok(None),
                ExprKind::Local(local)
                    if matches!(
                        self.locals[local.index()].access,
                        Access::Variable | Access::StructReceiver
                    ) =>
                {
                    return Ok(Some(local));
                }
                ExprKind::Global(global) | ExprKind::Column(global, _)
                    if self.program[global].mutable =>
                {
                    return Ok(None);
                }
                ExprKind::Item(..) | ExprKind::Entry(..) => return Ok(None),
                ExprKind::Field(owner, position) => {
                    let decl = self.decl_of(self.ty(owner));
                    if decl.is_some_and(|decl| {
                        decl.fields[position as usize].keyword == VarKeyword::Const
                    }) {
                        return Err(place);
                    } else if !matches!(self.program[self.ty(owner)], TyKind::Struct(_)) {
                        return Ok(None);
                    }
                    owner
                }
                ExprKind::Lane(inner, _) | ExprKind::Narrowed(inner) | ExprKind::Unwrap(inner) => {
                    inner
                }
                _ => return Err(place),
            };
        }
    }

    /// Adds why `culprit` cannot be changed to an error.
    fn explain_read_only(&self, error: Diagnostic, culprit: ExprId) -> Diagnostic {
        let source = self.quote(self.span(culprit));
        let constant =
            (format!("`{source}` is a constant"), "declare it without `const` to change it");
        let (place, (cause, help)) = match self.program[culprit].kind {
            ExprKind::Local(local) if self.locals[local.index()].access != Access::Temporary => {
                let read_only = format!("`{source}` is read-only");
                let place = Some((self.file(), self.program[local].span));
                match self.locals[local.index()].access {
                    Access::Const => (place, constant),
                    Access::Visited => (
                        place,
                        (
                            read_only,
                            "copy it to a variable, or write `for (ref x in items)` to change the elements of an array",
                        ),
                    ),
                    Access::Bound => (
                        place,
                        (
                            read_only,
                            "it is a copy: put it in a variable, change that and store it back",
                        ),
                    ),
                    _ => (
                        None,
                        (
                            "`this` is read-only".to_owned(),
                            "only a method of a struct can replace it; return the new value",
                        ),
                    ),
                }
            }
            ExprKind::Global(global) => (self.globals.places.get(&global).copied(), constant),
            ExprKind::Column(column, _) => (
                self.globals.places.get(&column).copied(),
                (
                    format!("the field `{}` is read-only", self.program[column].name.text),
                    "write `var` before the field in the set",
                ),
            ),
            ExprKind::Const(_) | ExprKind::Field(..) if symbel_syntax::is_name(source) => {
                (None, constant)
            }
            ExprKind::Const(_) | ExprKind::Field(..) => {
                (None, (constant.0, "only a variable, a field or an element can be changed"))
            }
            ExprKind::Op(symbel_bytecode::Op::StringByte, _) => {
                (None, ("a string never changes".to_owned(), "build a new one, or use a `text`"))
            }
            ExprKind::Native(symbel_bytecode::Native::TextByte, _) => {
                (None, ("a text is not edited by byte".to_owned(), "use `erase` and `insert`"))
            }
            ExprKind::Intrinsic(Intrinsic::ArrayLen, _) => {
                (None, ("the length is read-only".to_owned(), "use `push`, `pop` or `clear`"))
            }
            _ => (
                None,
                (
                    format!("`{source}` is a value, not a variable"),
                    "put it in a variable, and change that",
                ),
            ),
        };
        let error =
            Diagnostic { message: format!("{}: {cause}", error.message), ..error }.with_help(help);
        place.into_iter().fold(error, |error, place| self.point_at(error, place, "declared here"))
    }

    /// Works out which methods change `this` through others, and checks their receivers and forms.
    pub fn check_receivers(&mut self) {
        let mut uses: HashMap<FuncId, Vec<ReceiverUse>> = HashMap::default();
        for call in std::mem::take(&mut self.functions.receivers) {
            uses.entry(call.method).or_default().push(call);
        }
        let methods = (0..self.program.functions.len() as u32).map(FuncId);
        let mut changing: Vec<_> =
            methods.filter(|&method| self.program[method].changes_this).collect();
        while let Some(method) = changing.pop() {
            self.check_changing_method(method);
            for ReceiverUse { receiver, env, .. } in uses.remove(&method).unwrap_or_default() {
                match self.root(receiver) {
                    Ok(root) => changing.extend(root.and_then(|local| self.mark_assigned(local))),
                    Err(culprit) => {
                        self.body.env = env;
                        let code = &self.program[method];
                        let error = error!(
                            self.span(receiver),
                            "cannot call `{}`, which changes its receiver", code.name.text
                        );
                        self.report(self.explain_read_only(error, culprit));
                    }
                }
            }
        }
    }

    fn check_changing_method(&mut self, method: FuncId) {
        let code = &self.program[method];
        let (fault, help) = if code.is_task {
            ("be a task", "it works on a copy of the struct, so make the type a class")
        } else if code.params.first().is_some_and(|&this| self.program[this].captured) {
            (
                "use `this` or its fields in a closure",
                "copy what the closure needs to locals, or make the type a class",
            )
        } else {
            return;
        };
        let error =
            error!(code.span, "`{}` changes its struct, so it cannot {fault}", code.name.text);
        self.report_in(EnvId::of(code.file), error.with_help(help));
    }

    /// Whether evaluating a place twice does no more than evaluating it once.
    pub(super) fn is_plain_place(&self, mut place: ExprId) -> bool {
        loop {
            let is_simple = |index: ExprId| {
                matches!(self.program[index].kind, ExprKind::Local(_) | ExprKind::Const(_))
            };
            place = match self.program[place].kind {
                ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Const(_) => return true,
                ExprKind::Field(inner, _)
                | ExprKind::Column(_, inner)
                | ExprKind::Narrowed(inner)
                | ExprKind::Unwrap(inner) => inner,
                ExprKind::Item(inner, index) | ExprKind::Entry(inner, index)
                    if is_simple(index) =>
                {
                    inner
                }
                _ => return false,
            };
        }
    }
}

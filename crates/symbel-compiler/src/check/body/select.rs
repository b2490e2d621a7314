//! `select`: its labels, its patterns, and whether its cases cover every value.

use foldhash::HashSet;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, BinaryOp, SuffixKind};

use super::calls::{Callable, Target};
use super::expr::bare;
use super::flow::Flow;
use super::locals::Access;
use super::postfix::Denoted;
use crate::check::Checker;
use crate::check::declare::TypeKind;
use crate::check::report::counted;
use crate::hir::{Case, Const, ExprId, ExprKind, Label, Stmt, StmtKind, Ty, TyKind};

/// The value that a `select` looks at, and what its cases have covered so far.
struct Subject {
    value: ExprId,
    /// For an optional, the test that it is not `none`.
    is_present: Option<ExprId>,
    /// What it holds if so; otherwise the value itself.
    content: ExprId,
    /// The variants by position, or `false` and `true` as 0 and 1.
    covered: HashSet<u32>,
    covers_none: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn select(&mut self, it: &'a ast::Select, out: &mut Vec<Stmt>) -> StmtKind {
        let mut subject = self.subject(it, out);
        let (before, mut after) = (self.body.flow.clone(), Flow::nowhere());
        let cases = (it.cases.iter())
            .map(|case| {
                let case = self.scope(case.body.span, |this| this.case(case, &mut subject));
                after.meet(self.switch_flow(before.clone()));
                case
            })
            .collect();

        let missing = self.first_uncovered(&subject);
        let otherwise = it.otherwise.as_ref().map(|stmt| self.branch(stmt));
        if missing.is_none() && otherwise.is_none() {
            self.body.flow.is_reachable = false;
        } else if otherwise.is_none() {
            self.body.flow.uncovered =
                missing.as_deref().filter(|name| !name.is_empty()).map(Into::into);
        }
        if after.is_reachable {
            self.body.flow.meet(after);
        }
        let otherwise = otherwise.or(missing.map(|_| Vec::new()));
        StmtKind::Select { subject: subject.value, cases, otherwise }
    }

    fn subject(&mut self, it: &'a ast::Select, out: &mut Vec<Stmt>) -> Subject {
        let span = it.subject.span;
        let mut value = self.value(&it.subject);
        let mut labels = it.cases.iter().flat_map(|case| &case.labels);
        if labels.any(|label| label.kind == ast::ExprKind::None) {
            value = self.widened(value);
        }
        let value = self.stash(value, out);
        let mut subject = Subject {
            value,
            is_present: None,
            content: value,
            covered: HashSet::default(),
            covers_none: true,
        };
        if let Some(content) = self.program.content(self.ty(value)) {
            subject.is_present = Some(self.is_present(value, span));
            subject.content = self.add(ExprKind::Narrowed(value), content, span);
            subject.covers_none = false;
        }
        subject
    }

    /// The name of a value that no case takes, which is empty if there are too many to list.
    fn first_uncovered(&self, subject: &Subject) -> Option<String> {
        let ty = self.ty(subject.content);
        let first =
            (0..).find(|position| !subject.covered.contains(position)).unwrap_or_default() as usize;
        let missing = match self.decl_of(ty).filter(|decl| decl.kind == TypeKind::Enum) {
            Some(decl) => decl
                .variants
                .get(first)
                .map(|variant| format!("{}.{}", decl.name, variant.name.text)),
            None if ty == Ty::BOOL => ["false", "true"].get(first).map(|&name| name.to_owned()),
            None if ty == Ty::UNKNOWN => None,
            None => Some(String::new()),
        };
        missing.or_else(|| (!subject.covers_none).then(|| "none".to_owned()))
    }

    fn case(&mut self, case: &'a ast::Case, subject: &mut Subject) -> Case {
        let mut body = Vec::new();
        let mut labels = Vec::with_capacity(case.labels.len());
        for label in &case.labels {
            let Some((base, path, args)) = as_pattern(label) else {
                labels.extend(self.label(label, subject));
                continue;
            };
            if case.labels.len() > 1 {
                let error = error!(label.span, "a pattern must be in a case of its own");
                self.report(error.with_help("give each of these labels its own case"));
            }
            let variant = self.pattern_variant(base, path, args.len(), subject, label.span);
            labels.extend(variant.map(|variant| self.variant_label(variant, subject, label.span)));
            for (field, arg) in (0..).zip(args) {
                body.extend(self.bind_payload(
                    arg,
                    subject,
                    variant.map(|variant| (variant, field)),
                ));
            }
        }
        body.append(&mut self.branch(&case.body));
        Case { labels, body }
    }

    /// Checks a label that is no pattern. An empty range gives nothing.
    fn label(&mut self, source: &'a ast::Expr, subject: &mut Subject) -> Option<Label> {
        let (span, ty) = (source.span, self.ty(subject.content));
        if let ast::ExprKind::Range { start, end } = &source.kind {
            return self.range_label(start, end, subject, span);
        }
        let value = self.expr(source, ty);
        let value = self.try_coerce(value, ty).unwrap_or(value);
        match self.program[value].kind {
            _ if self.ty(value) == Ty::UNKNOWN => subject.content = value,
            ExprKind::Const(Const::None) => subject.covers_none = true,
            _ if self.ty(value) != ty => {}
            ExprKind::Variant(variant, ref payload) if payload.is_empty() => {
                return Some(self.variant_label(variant, subject, span));
            }
            ExprKind::Const(
                ref constant @ (Const::Int(_) | Const::Bool(_) | Const::Word(_) | Const::Symbol(_)),
            ) => {
                if let Const::Bool(holds) = *constant {
                    subject.covered.insert(holds.into());
                }
                if subject.is_present.is_none() {
                    return Some(Label::Const(constant.clone()));
                }
            }
            _ => {}
        }
        Some(Label::Test(self.equal(subject.value, value, span)))
    }

    fn range_label(
        &mut self,
        start: &'a ast::Expr,
        end: &'a ast::Expr,
        subject: &Subject,
        span: Span,
    ) -> Option<Label> {
        let ty = self.ty(subject.content);
        if !matches!(ty, Ty::INT | Ty::UNKNOWN) {
            let error = error!(
                span,
                "a range is of `int`, but this `select` looks at a `{}`",
                self.show(ty)
            );
            return Some(Label::Test(self.fail(error.with_help("compare it with `if` and `<`"))));
        }
        let (start, end) = (self.expect(start, Ty::INT), self.expect(end, Ty::INT));
        if let (Some(&Const::Int(start)), Some(&Const::Int(end)), None) =
            (self.const_of(start), self.const_of(end), subject.is_present)
        {
            return (start < end).then_some(Label::Range(start, end));
        }
        let mut bounds = Vec::new();
        let tests = [(BinaryOp::Ge, start), (BinaryOp::Lt, end)].map(|(op, bound)| {
            let bound = self.stash(bound, &mut bounds);
            self.binary(op, span, subject.content, bound)
        });
        let test = self.logical(true, subject.is_present.into_iter().chain(tests).collect(), span);
        Some(Label::Test(self.add(ExprKind::Sequence(bounds, Some(test)), Ty::BOOL, span)))
    }

    fn variant_label(&mut self, variant: u32, subject: &mut Subject, span: Span) -> Label {
        subject.covered.insert(variant);
        let Some(is_present) = subject.is_present else { return Label::Variant(variant) };
        let is_variant = self.add(ExprKind::IsVariant(subject.content, variant), Ty::BOOL, span);
        Label::Test(self.logical(true, vec![is_present, is_variant], span))
    }

    /// The variant that a pattern with `count` arguments names, if it is one of the subject's.
    fn pattern_variant(
        &mut self,
        base: &'a ast::Expr,
        path: &'a [ast::Suffix],
        count: usize,
        subject: &mut Subject,
        span: Span,
    ) -> Option<u32> {
        let ty = self.ty(subject.content);
        let error = match self.denote_path(base, path, ty) {
            Denoted::Callable(Callable { target: Target::Variant(decl, variant), .. }) => {
                let declared = &self.declarations.types[decl];
                let ast::Variant { name, fields, .. } = &declared.variants[variant as usize];
                if ty == Ty::UNKNOWN {
                    None
                } else if self.decl_if(ty, TypeKind::Enum) != Some(decl) {
                    Some(error!(
                        span,
                        "this pattern is of `{}`, but the `select` looks at a `{}`",
                        declared.name,
                        self.show(ty)
                    ))
                } else if fields.len() != count {
                    let error = error!(
                        span,
                        "`{}` has {}, but this pattern has {count}",
                        name.text,
                        counted(fields.len(), "field")
                    );
                    Some(
                        self.point_at(error, (declared.place.0, name.span), "declared here")
                            .with_help("write `var x` or `_` for each"),
                    )
                } else {
                    return Some(variant);
                }
            }
            Denoted::Value(value) if self.ty(value) == Ty::UNKNOWN => None,
            _ => Some(
                error!(span, "only a variant with fields can be taken apart")
                    .with_help("write it as in `Shape.Circle(var r)`"),
            ),
        };
        error.into_iter().for_each(|error| self.report(error));
        subject.content = self.broken(span);
        None
    }

    fn bind_payload(
        &mut self,
        arg: &'a ast::Expr,
        subject: &Subject,
        source: Option<(u32, u32)>,
    ) -> Option<Stmt> {
        let ast::ExprKind::Binding(name) = &arg.kind else {
            if !is_wildcard(arg) {
                let error = error!(arg.span, "a pattern takes `var x` or `_` for every field");
                self.report(
                    error.with_help("bind the field, and compare it with `if` in the case"),
                );
            }
            return None;
        };
        let (variant, field) = source.unwrap_or_default();
        let ty = match self.program[self.ty(subject.content)] {
            TyKind::Enum(_) if source.is_some() => {
                self.variants(self.ty(subject.content))[variant as usize].fields[field as usize].ty
            }
            _ => Ty::UNKNOWN,
        };
        let value =
            self.add(ExprKind::Payload { value: subject.content, variant, field }, ty, name.span);
        Some(Stmt {
            kind: StmtKind::Let(self.declare_local(name, ty, Access::Bound), value),
            span: arg.span,
        })
    }
}

/// The callee and the arguments of a label such as `Shape.Rect(var w, _)`.
fn as_pattern(label: &ast::Expr) -> Option<(&ast::Expr, &[ast::Suffix], &[ast::Expr])> {
    let ast::ExprKind::Postfix { base, suffixes } = &bare(label).kind else { return None };
    let (ast::Suffix { kind: SuffixKind::Call(args), .. }, path) = suffixes.split_last()? else {
        return None;
    };
    let binds =
        args.iter().any(|arg| matches!(arg.kind, ast::ExprKind::Binding(_)) || is_wildcard(arg));
    binds.then_some((base, path, args))
}

fn is_wildcard(arg: &ast::Expr) -> bool {
    matches!(&arg.kind, ast::ExprKind::Name(name) if name == "_")
}

//! Implicit conversions, the common type of several values, and the errors where there is neither.
//!
//! A container is never converted, but a literal of one is built anew from its converted parts. So is
//! a literal with an open type, which is how `none` and `[]` get theirs.

use symbel_bytecode::Op;
use symbel_bytecode::library::Access;
use symbel_syntax::Diagnostic;

use crate::check::declare::TypeKind;
use crate::check::types::{OPEN, Parts};
use crate::check::{Checker, with_stack};
use crate::hir::{Const, Expr, ExprId, ExprKind, Intrinsic, Stmt, StmtKind, Ty, TyKind};

/// The innermost value that does not convert, and the type that was wanted of it.
pub(super) type Mismatch = (ExprId, Ty);

impl Checker<'_> {
    /// `value` as a `to`, or an error.
    #[inline]
    pub(super) fn coerce(&mut self, value: ExprId, to: Ty) -> ExprId {
        if self.ty(value) == to {
            return value;
        }
        self.try_coerce(value, to)
            .unwrap_or_else(|(culprit, wanted)| self.fail(self.mismatch(culprit, wanted)))
    }

    pub(super) fn try_coerce(&mut self, value: ExprId, to: Ty) -> Result<ExprId, Mismatch> {
        let Expr { ty: from, span, .. } = self.program[value];
        if from == to || from == Ty::UNKNOWN || to == OPEN {
            return Ok(value);
        } else if to == Ty::UNKNOWN {
            return Ok(self.broken(span));
        }
        let kind = with_stack(|| self.conversion(value, from, to))?;
        Ok(self.add(kind, to, span))
    }

    fn conversion(&mut self, value: ExprId, from: Ty, to: Ty) -> Result<ExprKind, Mismatch> {
        let span = self.span(value);
        let contents = (self.program.content(from), self.program.content(to));
        Ok(match (&self.program[value].kind, contents) {
            _ if self.never_returns(value) => {
                let optional = self.optional(to);
                let none = self.constant(Const::None, optional, span);
                let unreached =
                    if optional == to { none } else { self.add(ExprKind::Unwrap(none), to, span) };
                ExprKind::Sequence(
                    vec![Stmt { kind: StmtKind::Expr(value), span }],
                    Some(unreached),
                )
            }
            (ExprKind::Const(Const::None), (_, Some(_))) if self.is_open(from) => {
                ExprKind::Const(Const::None)
            }
            (&ExprKind::Narrowed(optional), _) if self.ty(optional) == to => {
                self.program[optional].kind.clone()
            }
            (&ExprKind::Wrap(content), (_, Some(wanted))) => {
                ExprKind::Wrap(self.try_coerce(content, wanted)?)
            }
            (ExprKind::Conditional(arms, otherwise), _) if !self.converts(from, to) => {
                let (mut arms, otherwise) = (arms.clone(), *otherwise);
                let whole =
                    |(culprit, wanted)| if wanted == to { (value, to) } else { (culprit, wanted) };
                for (_, arm) in &mut arms {
                    *arm = self.try_coerce(*arm, to).map_err(whole)?;
                }
                ExprKind::Conditional(arms, self.try_coerce(otherwise, to).map_err(whole)?)
            }
            (_, (None, Some(wanted))) => {
                let whole =
                    |mismatch: Mismatch| if mismatch.0 == value { (value, to) } else { mismatch };
                ExprKind::Wrap(self.try_coerce(value, wanted).map_err(whole)?)
            }
            (_, (Some(Ty::INT), Some(Ty::FLOAT))) => {
                let (test, content) = self.bind_content(value);
                let converted = self.try_coerce(content, to)?;
                ExprKind::Conditional(vec![(test, converted)], self.constant(Const::None, to, span))
            }
            (&ExprKind::Const(Const::Int(n)), _) if to == Ty::FLOAT => {
                ExprKind::Const(Const::Float(n as f64))
            }
            _ if (from, to) == (Ty::INT, Ty::FLOAT) => ExprKind::Op(Op::ToFloat, vec![value]),
            _ => match contents {
                (Some(class), Some(interface)) if self.interfaces(class).contains(&interface) => {
                    ExprKind::Upcast(value)
                }
                _ if self.interfaces(from).contains(&to) => ExprKind::Upcast(value),
                _ => self.rebuilt_literal(value, to)?,
            },
        })
    }

    /// Whether the types alone say that a `from` converts to a `to`, as far as is already known.
    fn converts(&self, from: Ty, to: Ty) -> bool {
        !self.is_open(from)
            && (self.program.content(to) == Some(from)
                || (from, self.plain(to)) == (Ty::INT, Ty::FLOAT))
    }

    fn rebuilt_literal(&mut self, value: ExprId, to: Ty) -> Result<ExprKind, Mismatch> {
        if !self.is_container_literal(value) {
            return Err((value, to));
        }
        let mut kind = self.program[value].kind.clone();
        let convert = |this: &mut Self, part: &mut ExprId, ty| {
            this.try_coerce(*part, ty).map(|converted| *part = converted)
        };
        match (&mut kind, self.program[to].clone()) {
            (ExprKind::Array(items), TyKind::Array(item)) => {
                items.iter_mut().try_for_each(|part| convert(self, part, item))?
            }
            (ExprKind::Array(items), TyKind::Flags(set)) => {
                items.iter_mut().try_for_each(|part| convert(self, part, set))?;
                return Ok(ExprKind::Intrinsic(Intrinsic::FlagsOf, std::mem::take(items)));
            }
            (ExprKind::Repeat { value, .. }, TyKind::Array(item)) => convert(self, value, item)?,
            (ExprKind::Map(entries), TyKind::Map(key, item)) => {
                entries.iter_mut().try_for_each(|entry| {
                    convert(self, &mut entry.0, key)
                        .and_then(|()| convert(self, &mut entry.1, item))
                })?;
            }
            (ExprKind::Variant(variant, payload), _) => {
                let decl = self
                    .decl_if(to, TypeKind::Enum)
                    .filter(|&decl| self.decl_if(self.ty(value), TypeKind::Enum) == Some(decl));
                let heading = self.variant_heading(decl.ok_or((value, to))?, *variant);
                for (part, param) in payload.iter_mut().zip(&heading.params) {
                    let ty = self.substitute(param.ty, &self.parts(to));
                    convert(self, part, ty)?;
                }
            }
            _ => return Err((value, to)),
        }
        Ok(kind)
    }

    pub(super) fn is_container_literal(&self, value: ExprId) -> bool {
        matches!(
            self.program[value].kind,
            ExprKind::Array(_) | ExprKind::Repeat { .. } | ExprKind::Map(_) | ExprKind::Variant(..)
        )
    }

    /// Whether this is a call of `fail` or `exit`, which ends a path and may stand for any value.
    pub(super) fn never_returns(&self, value: ExprId) -> bool {
        matches!(self.program[value].kind, ExprKind::Native(native, _) if native.info().access == Access::Stops)
    }

    /// Converts all of `values` to the closed type `to`, or else none of them.
    pub(super) fn try_coerce_all(&mut self, values: &mut [ExprId], to: Ty) -> bool {
        if self.is_open(to) || to == Ty::VOID {
            return false;
        }
        let converted: Result<smallvec::SmallVec<[ExprId; 8]>, _> =
            values.iter().map(|&value| self.try_coerce(value, to)).collect();
        converted.map(|converted| values.copy_from_slice(&converted)).is_ok()
    }

    /// The hint for the next of several values that are to have one type.
    pub(super) fn hint_after(&self, earlier: &[ExprId], hint: Ty) -> Ty {
        earlier
            .first()
            .map(|&first| self.ty(first))
            .filter(|&ty| hint == OPEN && ty != Ty::VOID)
            .unwrap_or(hint)
    }

    /// Converts `values` to one type, which is the hint if they all fit it, and gives that type.
    pub(super) fn unify_values(&mut self, values: &mut [ExprId], hint: Ty, what: &str) -> Ty {
        if self.try_coerce_all(values, hint) {
            return hint;
        }
        let mut common = OPEN;
        for index in 0..values.len() {
            let value = values[index];
            if self.never_returns(value) {
                continue;
            } else if self.ty(value) == Ty::VOID {
                self.settled(value);
                return Ty::UNKNOWN;
            }
            common = match self.join(common, self.ty(value)) {
                Some(joined) => joined,
                None if self.is_open(hint) || hint == Ty::VOID => {
                    let [earlier, this] = [common, self.ty(value)].map(|ty| self.show(ty));
                    let error = error!(self.span(value), "{what} must have one type, but are `{earlier}` and `{this}`")
                        .with_secondary(self.span(values[index.saturating_sub(1)]), format!("this fits `{earlier}`"))
                        .with_label(format!("this is a `{this}`"))
                        .with_help("convert one of them, or write the type that they share where the result goes");
                    self.report(error);
                    return Ty::UNKNOWN;
                }
                None => {
                    common = hint;
                    break;
                }
            };
        }
        // Of values that never come, any type will do.
        if common == OPEN && !values.is_empty() {
            common = Ty::INT;
        }
        for value in values {
            *value = self.coerce(*value, common);
        }
        common
    }

    /// The least type that values, or at least literals, of both types convert to.
    pub(super) fn join(&mut self, a: Ty, b: Ty) -> Option<Ty> {
        match (a, b) {
            _ if a == b => return Some(a),
            (Ty::UNKNOWN, _) | (_, Ty::UNKNOWN) => return Some(Ty::UNKNOWN),
            (OPEN, other) | (other, OPEN) => return Some(other),
            (Ty::INT, Ty::FLOAT) | (Ty::FLOAT, Ty::INT) => return Some(Ty::FLOAT),
            _ => {}
        }
        if (self.plain(a), self.plain(b)) != (a, b) {
            let content = with_stack(|| self.join(self.plain(a), self.plain(b)))?;
            return Some(self.optional(content));
        }
        match (&self.program[a], &self.program[b]) {
            (TyKind::Flags(_), TyKind::Array(_)) => return Some(a),
            (TyKind::Array(_), TyKind::Flags(_)) => return Some(b),
            (TyKind::Class(_) | TyKind::Interface(_), TyKind::Class(_) | TyKind::Interface(_)) => {
                let [ours, theirs] = [a, b]
                    .map(|ty| self.interfaces(ty).iter().copied().chain([ty]).collect::<Parts>());
                let mut shared = ours.into_iter().filter(|ty| theirs.contains(ty));
                return shared.next().filter(|_| shared.next().is_none());
            }
            (TyKind::Function(_) | TyKind::Struct(_), _)
                if !self.is_open(a) && !self.is_open(b) =>
            {
                return None;
            }
            _ => {}
        }
        let parts =
            self.paired_parts(a, b)?.into_iter().map(|(a, b)| with_stack(|| self.join(a, b)));
        let parts = parts.collect::<Option<Parts>>()?;
        Some(self.with_parts(a, &parts))
    }

    /// `value` with `int` for what is open in its type.
    pub(super) fn closed(&mut self, value: ExprId) -> ExprId {
        let ty = self.close(self.ty(value));
        self.coerce(value, ty)
    }

    /// `value`, unless it is `void` or its type is open.
    pub(super) fn settled(&mut self, value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.program[value];
        if ty == Ty::VOID {
            let error = error!(span, "`{}` gives no value", self.quote(span));
            return self.fail(error.with_help(
                "what it calls returns nothing, so make the call a statement of its own",
            ));
        } else if !self.is_open(ty) {
            return value;
        }
        let example = self.close(ty);
        let error =
            error!(span, "cannot tell the type of `{}`", self.quote(span)).with_help(format!(
                "write the type where it is declared, as in `{} name = {};`",
                self.show(example),
                self.quote(span)
            ));
        self.fail(error)
    }

    /// The error for a value that is not of the type that was wanted.
    pub(super) fn mismatch(&self, value: ExprId, wanted: Ty) -> Diagnostic {
        let Expr { ty: found, span, .. } = self.program[value];
        let (source, shown) = (self.quote(span), self.show(wanted));
        let error = match found {
            Ty::VOID => error!(span, "expected `{shown}`, but `{source}` gives no value"),
            _ => error!(span, "expected `{shown}`, but found `{}`", self.show(found)),
        };
        let is_none = self.const_of(value) == Some(&Const::None);
        let help = match (found, self.plain(wanted), &self.program[found], &self.program[self.plain(wanted)]) {
            (Ty::VOID, ..) => "give the function that it calls a return type".to_owned(),
            _ if is_none && self.plain(wanted) == wanted => "only an optional can be `none`: add `?` to the type".to_owned(),
            (_, Ty::BOOL, &TyKind::Optional(content), _) if content != Ty::BOOL => format!("write `{source} != none`, or `if (var x = {source})`"),
            (.., &TyKind::Optional(content), _) if content == wanted || self.converts(content, wanted) => self.help_for_optional(value),
            (.., TyKind::Optional(_), TyKind::Interface(_)) if self.plain(wanted) == wanted => self.help_for_optional(value),
            (Ty::INT | Ty::FLOAT, Ty::BOOL, ..) => format!("compare it, as in `{source} != 0`"),
            (Ty::BOOL, Ty::INT | Ty::FLOAT, ..) => format!("write `{source} ? 1 : 0`"),
            (Ty::FLOAT, Ty::INT, ..) => format!("write `int({source})` to drop the fraction, or use a `float`"),
            (Ty::STRING, Ty::INT | Ty::FLOAT, ..) if source.contains(['+', '?']) => format!("`({source}).to_{}()` reads a number from a string", self.show(self.plain(wanted))),
            (Ty::STRING, Ty::INT | Ty::FLOAT, ..) => format!("`{source}.to_{}()` reads a number from a string", self.show(self.plain(wanted))),
            (_, Ty::INT, TyKind::Enum(_), _) => "a variant has no number: choose one with `select`, or use a `set`, whose symbols have an `.id`".to_owned(),
            (_, Ty::INT, TyKind::Set(_), _) => format!("its number is `{source}.id`"),
            (Ty::STRING, Ty::TEXT | Ty::WORD, ..) => format!("write `{}({source})`", self.show(self.plain(wanted))),
            (Ty::INT, Ty::STRING, ..) if source.starts_with('\'') => "a character literal is an `int`; write a string in double quotes".to_owned(),
            (.., TyKind::Function(signature), _) if signature.result == wanted => format!("call it: `{source}(...)`"),
            (_, Ty::STRING, ..) => format!("write `string({source})`"),
            (.., TyKind::Class(_), TyKind::Interface(_)) => format!("list `{}` after `class {} :`", self.show(self.plain(wanted)), self.show(found)),
            (.., TyKind::Interface(_), TyKind::Class(_)) => format!("`{source} as {}` gives an optional of that class", self.show(self.plain(wanted))),
            (.., TyKind::Array(_), TyKind::Array(_)) | (.., TyKind::Map(..), TyKind::Map(..)) => {
                "the elements of a container are not converted: declare it with this type, or build a new one".to_owned()
            }
            (.., TyKind::Function(ours), TyKind::Function(theirs)) if ours.is_task != theirs.is_task => {
                "a task and a plain function do not stand for each other; a task closure starts with `task fn`".to_owned()
            }
            (.., TyKind::Function(_), TyKind::Function(_)) => "wrap it in a closure that takes and gives the right types".to_owned(),
            _ if self.show(found) == shown => "these are two types of one name, from different files".to_owned(),
            _ => format!("give a `{shown}` here, or change the type that asks for one"),
        };
        error.with_help(help)
    }

    /// What to do about an optional where its content is needed.
    pub(super) fn help_for_optional(&self, value: ExprId) -> String {
        let source = self.quote(self.span(value));
        let ways = format!("use `if (var x = {source})`, `{source} ?? ...` or `{source}!`");
        match self.program[value].kind {
            ExprKind::Local(local) if self.locals[local.index()].slot.is_some() => {
                format!("it may be `none`: test `{source} != none` first, or {ways}")
            }
            ExprKind::Local(_) => {
                format!("a closure or `defer` assigns it, so no test narrows it; {ways}")
            }
            ExprKind::Field(..)
            | ExprKind::Global(_)
            | ExprKind::Column(..)
            | ExprKind::Item(..) => {
                format!("it may be `none`, and a test narrows only a local; {ways}")
            }
            _ => format!("it may be `none`; {ways}"),
        }
    }
}

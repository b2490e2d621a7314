//! Infers the type arguments of a call or a literal from its arguments, and from the type wanted of it.

use smallvec::{SmallVec, smallvec};
use symbel_syntax::Span;

use super::calls::Arg;
use crate::check::declare::TypeKind;
use crate::check::types::{OPEN, Parts};
use crate::check::{Checker, with_stack};
use crate::hir::{ExprId, Ty, TyKind};

/// What is known of the variables of a heading.
pub(super) struct Inference {
    pub types: Parts,
    /// Whether each comes from within a container or a function, where nothing converts. If not, it
    /// may still widen, as `int` does to `float`.
    is_fixed: SmallVec<[bool; 4]>,
    /// The first pattern that an argument did not fit, with the type of that argument.
    misfit: Option<(Ty, Ty)>,
}

impl Inference {
    pub fn new(count: usize) -> Inference {
        Inference { types: smallvec![OPEN; count], is_fixed: smallvec![false; count], misfit: None }
    }

    /// Settles the first variables.
    pub fn fix(&mut self, types: &[Ty]) {
        self.types[..types.len()].copy_from_slice(types);
        self.is_fixed[..types.len()].fill(true);
    }
}

impl<'a> Checker<'a> {
    /// Checks `args` against the patterns in `wanted`, and gives them unconverted.
    pub(super) fn infer(
        &mut self,
        inference: &mut Inference,
        wanted: &[Ty],
        args: &[Arg<'a>],
        result: Ty,
        hint: Ty,
    ) -> SmallVec<[ExprId; 6]> {
        if inference.types.is_empty() {
            return args.iter().zip(wanted).map(|(&arg, &ty)| self.argument(arg, ty)).collect();
        }
        // `float x = half(3)` halves an int, but `Pile<float> p = Pile.One(3)` can only hold a float.
        let mut hinted = Inference::new(inference.types.len());
        if hint != Ty::VOID {
            self.unify(
                &mut hinted,
                result,
                if self.facts(result).variable.is_some() { hint } else { self.plain(hint) },
                false,
            );
        }
        if self.facts(self.plain(result)).variable.is_none() && hint != Ty::UNKNOWN {
            self.fill_gaps(inference, &hinted);
        }

        // Functions go last, as a closure takes the types of its parameters from the rest.
        let mut values: SmallVec<[_; 6]> = smallvec![ExprId(0); args.len()];
        for takes_functions in [false, true] {
            for (index, (&arg, &pattern)) in args.iter().zip(wanted).enumerate() {
                if matches!(self.program[self.plain(pattern)], TyKind::Function(_))
                    == takes_functions
                {
                    let hint = self.substitute(pattern, &inference.types);
                    values[index] = self.argument(arg, hint);
                    let is_literal = self.is_container_literal(values[index]);
                    self.learn(inference, pattern, self.ty(values[index]), !is_literal);
                }
            }
            if takes_functions || hint != Ty::UNKNOWN {
                self.fill_gaps(inference, &hinted);
            }
        }
        values
    }

    fn fill_gaps(&mut self, inference: &mut Inference, hinted: &Inference) {
        for (ty, &hint) in inference.types.iter_mut().zip(&hinted.types) {
            if self.is_open(*ty) {
                *ty = self.join(*ty, hint).unwrap_or(*ty);
            }
        }
    }

    /// Learns from a whole argument, which may be converted. Its parts can be only if it is a literal.
    fn learn(&mut self, inference: &mut Inference, pattern: Ty, actual: Ty, are_parts_fixed: bool) {
        let is_whole = self.facts(self.plain(pattern)).variable.is_some();
        self.unify(inference, pattern, actual, are_parts_fixed && !is_whole);
    }

    fn unify(&mut self, inference: &mut Inference, pattern: Ty, actual: Ty, is_fixed: bool) {
        if !self.is_open(pattern) || actual == OPEN {
            return;
        } else if let Some(index) = self.facts(pattern).variable.map(|index| index as usize) {
            let known = inference.types[index];
            if is_fixed && !inference.is_fixed[index] && !self.is_open(actual) {
                (inference.types[index], inference.is_fixed[index]) = (actual, true);
            } else if !inference.is_fixed[index] {
                inference.types[index] = self.join(known, actual).unwrap_or(known);
            }
            return;
        }
        let pairs = match (&self.program[pattern], &self.program[actual]) {
            _ if actual == Ty::UNKNOWN => {
                Some(self.parts(pattern).into_iter().map(|part| (part, actual)).collect())
            }
            (&TyKind::Optional(content), _) => Some(smallvec![(content, self.plain(actual))]),
            (&TyKind::Flags(set), &TyKind::Array(item)) => Some(smallvec![(set, item)]),
            (_, TyKind::Class(_)) if self.decl_if(pattern, TypeKind::Interface).is_some() => {
                let interfaces = self.interfaces(actual).to_vec();
                interfaces.into_iter().find_map(|interface| self.paired_parts(pattern, interface))
            }
            _ => self.paired_parts(pattern, actual),
        };
        if pairs.is_none() {
            inference.misfit.get_or_insert((pattern, actual));
        }
        for (pattern, actual) in pairs.unwrap_or_default() {
            with_stack(|| self.unify(inference, pattern, actual, is_fixed));
        }
    }

    /// Whether every variable has a type. If not, says why.
    pub(super) fn check_inferred<'n>(
        &mut self,
        inference: &Inference,
        names: impl Iterator<Item = &'n str>,
        owner: &str,
        span: Span,
    ) -> bool {
        let mut variables = names.zip(inference.types.iter().copied());
        let Some((name, ty)) =
            variables.find(|&(_, ty)| self.is_open(ty) || matches!(ty, Ty::VOID | Ty::UNKNOWN))
        else {
            return true;
        };
        let error = match (ty, inference.misfit) {
            _ if inference.types.contains(&Ty::UNKNOWN) => return false,
            (Ty::VOID, _) => {
                error!(span, "`{owner}` needs a value for its `{name}`, but is given nothing")
                    .with_help("make the function that is passed or called here return a value")
            }
            (_, Some((pattern, actual))) => {
                let wanted = self.substitute(pattern, &inference.types);
                error!(
                    span,
                    "`{owner}` expects a `{}`, but is given a `{}`",
                    self.show(wanted),
                    self.show(actual)
                )
                .with_help("`_` stands for any type")
            }
            _ => error!(span, "cannot tell what `{name}` is in this use of `{owner}`").with_help(
                "give the result, or an argument, a written type by putting it in a variable",
            ),
        };
        self.report(error);
        false
    }
}

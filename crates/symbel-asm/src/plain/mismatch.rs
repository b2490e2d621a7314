//! Checks a statement against its instruction, and explains what does not fit.

use symbel_bytecode::Kind;
use symbel_syntax::Diagnostic;

use super::select::{Choice, Selector};
use super::{Action, Known, Place, Statement};
use crate::errors::{Fallible, counted};
use crate::reference;

impl Selector<'_, '_> {
    pub fn check(&self, statement: &Statement<'_>, args: &[Known], choice: &Choice) -> Fallible {
        let (given, made) = (statement.results.len(), choice.results.len());
        if given != made && !matches!(statement.action, Action::Pop) {
            let message = format!(
                "`{}` gives {} here, not {given}",
                self.mnemonic(statement),
                counted(made, "result")
            );
            let help = "put a register for each before `=`; an optional number takes two, the first of which is 0 for none";
            return Err(Diagnostic::error(statement.span, message).with_help(help).into());
        }
        self.check_args(statement, args, &choice.wanted)
    }

    /// In `wanted`, `None` is any reference.
    pub fn check_args(
        &self,
        statement: &Statement<'_>,
        args: &[Known],
        wanted: &[Option<Kind>],
    ) -> Fallible {
        if args.len() != wanted.len() {
            return Err(self.wrong_count(statement, wanted.len()));
        }
        for (index, (arg, &wanted)) in args.iter().zip(wanted).enumerate() {
            let is_reference = arg.held.is_none_or(|kind| kind.referent().is_some());
            if !wanted.map_or(is_reference, |wanted| self.declared.fits(arg.held, wanted)) {
                let name = wanted.map(|_| format!("`{}`", self.scope.module.kind_name(wanted)));
                return Err(self.mismatch(
                    statement,
                    args,
                    index,
                    name.as_deref().unwrap_or("a reference"),
                    wanted,
                ));
            }
        }
        Ok(())
    }

    pub fn wrong_count(&self, statement: &Statement<'_>, wanted: usize) -> Box<Diagnostic> {
        let (name, given) = (self.mnemonic(statement), statement.args.len());
        let error = Diagnostic::error(
            statement.span,
            format!("`{name}` reads {}, not {given}", counted(wanted, "value")),
        );
        Box::new(match statement.action {
            Action::Library(native, _) => {
                error.with_help(format!("write `{}`", reference::usage_of_native(native)))
            }
            Action::Operation { row, .. } => {
                error.with_help(format!("write `{}`", reference::usage_of_row(row)))
            }
            _ => error,
        })
    }

    /// The error for operand `index`, which should be `wanted`.
    pub fn mismatch(
        &self,
        statement: &Statement<'_>,
        args: &[Known],
        index: usize,
        wanted: &str,
        kind: Option<Kind>,
    ) -> Box<Diagnostic> {
        let Some(arg) = args.get(index) else { return self.wrong_count(statement, index + 1) };
        let (access, mnemonic) = (statement.args[index], self.mnemonic(statement));
        let name = |known: &Known| self.scope.module.kind_name(known.held);
        let message = format!("`{mnemonic}` needs {wanted} here, but this is `{}`", name(arg));
        let mut error = Diagnostic::error(access.span, message);
        if !matches!(access.place, Place::Constant(_)) {
            error = error.with_secondary(arg.origin, format!("it became `{}` here", name(arg)));
        }
        let is_generic = matches!(statement.action, Action::Operation { .. } | Action::Compare(_));
        if is_generic && index == 1 && args[0].held == kind {
            error = error.with_secondary(statement.args[0].span, format!("this is {wanted}"));
        }
        let help = match (arg.held, kind) {
            (Some(Kind::Int), Some(Kind::Float)) => {
                "types must match: write a float with a point, as in `2.0`, or convert with `to_float`"
            }
            (Some(Kind::Float), Some(Kind::Int)) => {
                "types must match: convert one operand with `to_int` or `to_float`"
            }
            (Some(Kind::Nullable(given)), Some(Kind::Ref(ty))) if given == ty => {
                "it may be null: `unwrap` it first"
            }
            (Some(Kind::STRING), _) if mnemonic.eq_ignore_ascii_case("add") && index == 0 => {
                "`concat` joins strings"
            }
            (Some(Kind::STRING), Some(Kind::Int | Kind::Float)) => {
                "`string.to_int` and `string.to_float` read a number from a string"
            }
            (_, Some(Kind::STRING)) => "`to_string` turns any value into a string",
            _ => "the instruction reference gives the type of each operand",
        };
        Box::new(error.with_help(help))
    }

    fn mnemonic(&self, statement: &Statement<'_>) -> &str {
        &self.scope.source[statement.span.range()]
    }
}

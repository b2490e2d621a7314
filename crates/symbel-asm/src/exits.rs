//! The five ways to end a block, which both dialects spell alike.

use symbel_bytecode::Exit;

use crate::errors::{Fallible, fail};
use crate::labels::Labels;
use crate::scope::Scope;
use crate::syntax::{Instruction, Term};

pub(crate) const MNEMONICS: [&str; 5] = ["jump", "branch", "switch", "return", "unreachable"];

/// The operands and the meaning of each of [`MNEMONICS`].
pub(crate) const FORMS: [(&str, &str); 5] = [
    ("label", "Goes to the label."),
    ("condition, yes, no", "Goes to `yes` unless the integer is zero, and else to `no`."),
    (
        "index, labels...",
        "Goes to the label that the integer indexes, or to the last if it indexes none.",
    ),
    ("values...", "Returns the values."),
    ("", "Stands where control cannot arrive. Arriving is a run-time error."),
];

/// The exit that `line` spells, unless it is some other instruction.
pub(crate) fn read(
    scope: &mut Scope<'_>,
    labels: &Labels<'_>,
    line: &Instruction<'_>,
) -> Option<Fallible<Exit>> {
    let index = MNEMONICS.iter().position(|name| name.eq_ignore_ascii_case(line.mnemonic))?;
    Some(read_operands(scope, labels, line, index))
}

fn read_operands(
    scope: &mut Scope<'_>,
    labels: &Labels<'_>,
    line: &Instruction<'_>,
    index: usize,
) -> Fallible<Exit> {
    let label = |scope: &Scope<'_>, term: &Term<'_>| labels.find(term, scope.source, &scope.errors);
    let is_bare = line.results.is_empty() && line.immediates.is_empty();
    Ok(match (is_bare.then_some(MNEMONICS[index]), &line.operands[..]) {
        (Some("jump"), [target]) => Exit::Jump(label(scope, target)?),
        (Some("branch"), [condition, yes, no]) => {
            Exit::Branch(scope.operand(condition)?, [label(scope, yes)?, label(scope, no)?])
        }
        (Some("switch"), [index, targets @ ..]) if !targets.is_empty() => Exit::Switch(
            scope.operand(index)?,
            targets.iter().map(|target| label(scope, target)).collect::<Fallible<_>>()?,
        ),
        (Some("return"), values) => {
            Exit::Return(values.iter().map(|value| scope.operand(value)).collect::<Fallible<_>>()?)
        }
        (Some("unreachable"), []) => Exit::Unreachable,
        _ => {
            let usage = format!("{} {}", MNEMONICS[index], FORMS[index].0);
            let message = format!("`{}` has the wrong operands", MNEMONICS[index]);
            return fail(line.span, message, format!("write `{}`", usage.trim_end()));
        }
    })
}

//! The typed dialect, which spells a function just as a module holds it.
//!
//! Nothing is inferred or inserted but sites, and types are left to the verifier.

use symbel_bytecode::{Block, BlockId, Exit, FuncId, Instr, Op, OpInfo, SiteId};
use symbel_syntax::Span;

use crate::errors::{Fallible, counted, fail};
use crate::labels::Labels;
use crate::scope::Scope;
use crate::syntax::{Binding, Function, Instruction, Line, Path, register};
use crate::{Spans, exits};

/// Gives a typed function its registers and results.
pub(crate) fn declare(
    scope: &mut Scope<'_>,
    id: FuncId,
    function: &Function<'_>,
    exact: bool,
) -> Fallible {
    let Some(signature) = &function.signature else {
        let help = "give it a signature, as in `func Name(r0: int) -> (int)`";
        return match function.registers.first() {
            _ if exact => fail(function.name.span, "an exact file has only typed functions", help),
            Some(first) => fail(first.name.span, "a plain function declares no registers", help),
            None => Ok(()),
        };
    };
    let declared = signature.params.iter().chain(&function.registers).enumerate();
    let registers = declared.map(|(index, Binding { name, ty })| match register(&name.text) {
        Some(number) if number as usize == index => scope.kind(ty),
        _ => fail(
            name.span,
            format!("expected `r{index}`"),
            "declare the registers in order, from `r0`",
        ),
    });
    let registers = registers.collect::<Fallible<_>>()?;
    let results = signature.results.iter().map(|ty| scope.kind(ty)).collect::<Fallible<_>>()?;
    let code = &mut scope.module.functions[id.index()];
    (code.params, code.registers, code.results) =
        (signature.params.len() as u32, registers, results);
    Ok(())
}

/// Gives a typed function its blocks.
pub(crate) fn assemble(scope: &mut Scope<'_>, id: FuncId, function: &Function<'_>) -> Spans {
    // The first block needs no label.
    let runs = function.lines.chunk_by(|_, next| matches!(next, Line::Instruction(_)));
    let mut labels = Labels::default();
    for (index, run) in runs.clone().enumerate() {
        if let Line::Label(label) = &run[0] {
            scope.errors.note(labels.add(label, BlockId::new(index)));
        }
    }
    let (mut blocks, mut spans) = (Vec::new(), Spans::new());
    for run in runs {
        let (mut instrs, mut places, mut exit) = (Vec::new(), Vec::new(), None);
        let mut last = function.end;
        for line in run {
            let line = match line {
                Line::Label(label) => {
                    last = label.span;
                    continue;
                }
                Line::Instruction(line) => line,
            };
            last = line.span;
            let result = if exit.is_some() {
                fail(last, "this follows the end of its block", "put a label before it")
            } else if let Some(read) = exits::read(scope, &labels, line) {
                read.map(|read| exit = Some(read)).inspect_err(|_| exit = Some(Exit::Unreachable))
            } else {
                instruction(scope, id, line).map(|instr| instrs.push(instr))
            };
            places.push(last);
            scope.errors.note(result);
        }
        if exit.is_none() && !function.broken {
            scope.errors.note(no_exit(last));
        }
        blocks.push(Block { instrs, exit: exit.unwrap_or_default() });
        spans.push(places);
    }
    if blocks.is_empty() && !function.broken {
        scope.errors.note(no_exit(function.end));
    }
    scope.module.functions[id.index()].blocks = blocks;
    spans
}

fn no_exit(span: Span) -> Fallible {
    let help = "in a typed function, each block ends in `jump`, `branch`, `switch`, `return` or `unreachable`";
    fail(span, "this block has no exit", help)
}

fn instruction(scope: &mut Scope<'_>, id: FuncId, line: &Instruction<'_>) -> Fallible<Instr> {
    let Some(row) = Op::TABLE.iter().find(|row| row.mnemonic.eq_ignore_ascii_case(line.mnemonic))
    else {
        let known = Op::TABLE.iter().map(|row| row.mnemonic).chain(exits::MNEMONICS);
        let help =
            "a typed function has only the VM's own instructions, and none of the plain dialect's";
        return scope.errors.unknown(line.span, "instruction", line.mnemonic, known, help);
    };
    let op = operation(scope, row, &line.immediates, line.span)?;
    let results =
        line.results.iter().map(|term| scope.destination(term)).collect::<Fallible<_>>()?;
    let args = line.operands.iter().map(|term| scope.operand(term)).collect::<Fallible<_>>()?;
    let site = match line.site {
        Some(site) if scope.positions.is_none() => SiteId(site),
        _ => scope.site(id, line.span),
    };
    Ok(Instr { op, results, args, site })
}

fn operation(scope: &mut Scope<'_>, row: &OpInfo, given: &[Path<'_>], span: Span) -> Fallible<Op> {
    if given.len() != row.immediates.len() {
        return wrong_immediates(row, given.len(), span);
    }
    let immediates =
        row.immediates.iter().zip(given).map(|(&(_, sort), path)| scope.immediate(sort, path));
    Ok(build(row, &immediates.collect::<Fallible<Vec<_>>>()?))
}

/// The operation with these immediates, which a [`Scope`] has given.
pub(crate) fn build(row: &OpInfo, immediates: &[u32]) -> Op {
    (row.build)(immediates).expect("each is there, and in range")
}

pub(crate) fn wrong_immediates<T>(row: &OpInfo, given: usize, span: Span) -> Fallible<T> {
    let wanted = counted(row.immediates.len(), "immediate");
    let message = format!("`{}` takes {wanted} in angle brackets, not {given}", row.mnemonic);
    fail(span, message, format!("write `{}`", crate::reference::head(row)))
}

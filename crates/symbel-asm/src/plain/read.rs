//! Lines to statements in blocks.

use smallvec::{SmallVec, smallvec};
use symbel_bytecode::library::{Access as Reach, Shape};
use symbel_bytecode::{BlockId, Exit, FuncId, Immediate, Native, Op, OpInfo, Operand, Slot, Type};
use symbel_syntax::Span;

use super::mnemonics::{self, Form, Meaning, Shorthand};
use super::{Access, Action, Block, Body, Comparison, Place, Statement};
use crate::errors::{Fallible, counted, fail};
use crate::labels::Labels;
use crate::scope::Scope;
use crate::syntax::{Function, Instruction, Line, Name, Term, Value};
use crate::{exits, reference, typed};

pub(super) fn body<'a>(scope: &mut Scope<'_>, id: FuncId, function: &'a Function<'a>) -> Body<'a> {
    let mut body =
        Body { name: &function.name.text, is_broken: function.broken, ..Body::default() };
    if function.signature.is_some() {
        let code = &scope.module.functions[id.index()];
        let results = (!function.broken).then_some(code.results.len());
        return Body { is_typed: true, params: code.params as usize, results, ..body };
    }

    // A block starts after the entry, at each label, and after each line that may end one.
    let mut labels = Labels::default();
    let mut count = 1;
    for line in &function.lines {
        count += usize::from(ends_block(line));
        if let Line::Label(label) = line {
            body.is_broken |= scope.errors.note(labels.add(label, BlockId::new(count))).is_none();
        }
    }
    let mut reader = Reader { scope, labels, blocks: vec![Block::default()] };
    reader.add(Statement::bare(Action::Enter, function.name.span));
    reader.end_block(None);
    for line in &function.lines {
        match line {
            Line::Label(label) => reader.end_block(Some(label.span)),
            Line::Instruction(instruction) => {
                let result = reader.instruction(instruction);
                body.is_broken |= reader.scope.errors.note(result).is_none();
                if ends_block(line) {
                    reader.end_block(None);
                }
            }
        }
    }
    reader.exit(Exit::Return(Vec::new()), function.end);
    Body { blocks: reader.blocks, ..body }
}

fn ends_block(line: &Line<'_>) -> bool {
    let Line::Instruction(line) = line else { return true };
    match mnemonics::lookup(line.mnemonic) {
        Some(Meaning::Shorthand(row)) => {
            matches!(row.form, Form::Jump | Form::JumpIf { .. } | Form::Return)
        }
        Some(Meaning::Library(native)) => native.info().access == Reach::Stops,
        Some(Meaning::Operation(_)) => false,
        None => true,
    }
}

struct Reader<'a, 's, 't> {
    scope: &'s mut Scope<'t>,
    labels: Labels<'a>,
    blocks: Vec<Block<'a>>,
}

/// How many results and arguments an instruction has, as far as that is known before its types are.
#[derive(Clone, Copy)]
struct Arity {
    results: usize,
    args: Option<usize>,
}

impl<'a> Reader<'a, '_, '_> {
    fn add(&mut self, statement: Statement<'a>) {
        self.blocks.last_mut().expect("there is an entry").statements.push(statement);
    }

    fn exit(&mut self, exit: Exit, span: Span) {
        self.add(Statement::bare(Action::Exit(exit), span));
    }

    fn next_block(&self) -> BlockId {
        BlockId::new(self.blocks.len())
    }

    /// Starts a block, into which the one before falls unless it has an exit.
    fn end_block(&mut self, label: Option<Span>) {
        let mut statements = self.blocks.iter().rev().flat_map(|block| block.statements.last());
        let span = statements.next().expect("there is an entry").span;
        let last = self.blocks.last().and_then(|block| block.statements.last());
        if !matches!(last, Some(Statement { action: Action::Exit(_), .. })) {
            self.exit(Exit::Jump(self.next_block()), span);
        }
        self.blocks.push(Block { label, statements: Vec::new() });
    }

    fn instruction(&mut self, line: &'a Instruction<'a>) -> Fallible {
        match mnemonics::lookup(line.mnemonic) {
            Some(Meaning::Shorthand(row)) => self.shorthand(row, line),
            Some(Meaning::Operation(row)) => self.operation(row, line),
            Some(Meaning::Library(native)) => self.library(native, line),
            None => self.written_exit(line),
        }
    }

    fn written_exit(&mut self, line: &Instruction<'_>) -> Fallible {
        let Some(exit) = exits::read(self.scope, &self.labels, line) else {
            let errors = &self.scope.errors;
            let known = if errors.is_full() { Vec::new() } else { mnemonics::mnemonics() };
            let help = "the instruction reference lists them all; a label ends in `:`";
            return errors.unknown(line.span, "instruction", line.mnemonic, known, help);
        };
        let exit = exit?;
        let args = exit
            .args()
            .iter()
            .zip(&line.operands)
            .map(|(&arg, term)| Access::new(arg.into(), term.span));
        let args: SmallVec<_> = args.collect();
        if matches!(exit, Exit::Return(_)) {
            for arg in args {
                self.add(Statement {
                    args: smallvec![arg],
                    ..Statement::bare(Action::Push, line.span)
                });
            }
            self.exit(Exit::Return(Vec::new()), line.span);
        } else {
            self.add(Statement { args, ..Statement::bare(Action::Exit(exit), line.span) });
        }
        Ok(())
    }

    fn shorthand(&mut self, row: &Shorthand, line: &'a Instruction<'a>) -> Fallible {
        let usage = || reference::usage_of_shorthand(row);
        let span = line.span;
        let unary = Arity { results: 1, args: Some(1) };
        let is_bare = line.immediates.is_empty();
        let statement = match (row.form, &line.operands[..]) {
            (Form::Alias(op), _) => return self.operation(op.info(), line),
            (Form::Call, _) if !is_bare => {
                return self.operation(Op::Call { function: FuncId(0) }.info(), line);
            }
            (Form::Negate, _) if is_bare => self.statement(Action::Negate, line, unary, usage)?,
            (Form::Invert, _) if is_bare => self.statement(Action::Invert, line, unary, usage)?,
            (Form::Step(by), _) if is_bare => {
                self.statement(Action::Step(by), line, unary, usage)?
            }
            (Form::Print, [_, ..]) if line.results.is_empty() => return self.print(line),
            _ if !is_bare || !line.results.is_empty() => return wrong_operands(line, usage()),
            (Form::Jump, [label]) => {
                Statement::bare(Action::Exit(Exit::Jump(self.label(label)?)), span)
            }
            (Form::JumpIf { comparison, swapped }, [a, b, label]) => {
                let mut args: SmallVec<_> = smallvec![self.source(a)?, self.source(b)?];
                args.rotate_left(usize::from(swapped));
                let exit = Exit::Branch(Operand::Null, [self.label(label)?, self.next_block()]);
                let condition = Access::new(Place::Condition, span);
                self.add(Statement {
                    action: Action::Compare(comparison),
                    span,
                    results: smallvec![condition],
                    args,
                });
                Statement {
                    args: smallvec![condition],
                    ..Statement::bare(Action::Exit(exit), span)
                }
            }
            (Form::Push, [value]) => Statement {
                args: smallvec![self.source(value)?],
                ..Statement::bare(Action::Push, span)
            },
            (Form::Pop, terms @ ([] | [_])) => Statement {
                results: self.destinations(terms)?,
                ..Statement::bare(Action::Pop, span)
            },
            (Form::Call, [callee]) => Statement::bare(
                Action::Call { function: self.callee(callee)?, stacked: true },
                span,
            ),
            (Form::Return, []) => Statement::bare(Action::Exit(Exit::Return(Vec::new())), span),
            _ => return wrong_operands(line, usage()),
        };
        self.add(statement);
        Ok(())
    }

    fn print(&mut self, line: &Instruction<'_>) -> Fallible {
        let types = self.type_arguments(line)?;
        let mut terms = &line.operands[..];
        while !terms.is_empty() {
            // A value of a given type may take several registers.
            let (value, rest) = terms.split_at(if types.is_empty() { 1 } else { terms.len() });
            let action = Action::Library(Native::Print, types.clone());
            let args = self.sources(value)?;
            self.add(Statement { args, ..Statement::bare(action, line.span) });
            terms = rest;
        }
        Ok(())
    }

    fn operation(&mut self, row: &'static OpInfo, line: &'a Instruction<'a>) -> Fallible {
        // The type may be left to the first operand, and a leaf is 0 unless it is given.
        let has_subject = matches!(row.args.first(), Some((_, Slot::Subject)));
        let given = line.immediates.len();
        if given > row.immediates.len()
            || (given == 0 && !row.immediates.is_empty() && !has_subject)
        {
            return typed::wrong_immediates(row, given, line.span);
        }
        let first =
            line.immediates.first().map(|path| self.scope.immediate(row.immediates[0].1, path));
        let (first, leaf) = (first.transpose()?, line.immediates.get(1).map(|path| &path.name));
        let action = match (row.build)(first.as_slice()) {
            Some(Op::Move) => Action::Move,
            Some(Op::Eq) => Action::Compare(Comparison::Equal),
            Some(Op::Ne) => Action::Compare(Comparison::Unequal),
            Some(Op::Lt) => Action::Compare(Comparison::Less),
            Some(Op::Le) => Action::Compare(Comparison::LessOrEqual),
            Some(Op::Call { function }) => Action::Call { function, stacked: false },
            _ => Action::Operation { row, first, leaf },
        };
        let is_run =
            |&(_, slot): &(_, Slot)| matches!(slot, Slot::Lanes | Slot::Leaves | Slot::Params);
        let arity = Arity {
            results: row.results.iter().filter(|&&slot| slot != Slot::Results).count(),
            args: (!row.args.iter().any(is_run)).then_some(row.args.len()),
        };
        let statement = self.statement(action, line, arity, || reference::usage_of_row(row))?;
        self.add(statement);
        Ok(())
    }

    fn library(&mut self, native: Native, line: &'a Instruction<'a>) -> Fallible {
        let row = native.info();
        let arity = Arity { results: row.results.iter().map(usual_leaves).sum(), args: None };
        let action = Action::Library(native, self.type_arguments(line)?);
        let mut statement =
            self.statement(action, line, arity, || reference::usage_of_native(native))?;
        if line.results.is_empty()
            && arity.results == 1
            && statement.args.len() + 1 == row.params.len()
        {
            statement.args.insert(0, statement.results[0]);
        }
        self.add(statement);
        if row.access == Reach::Stops {
            self.exit(Exit::Unreachable, line.span);
        }
        Ok(())
    }

    /// Without `=`, the results come first, and a lone one is also the first source if that is missing.
    fn statement(
        &mut self,
        action: Action<'a>,
        line: &Instruction<'_>,
        arity: Arity,
        usage: impl Fn() -> String,
    ) -> Fallible<Statement<'a>> {
        let (results, args) = match line.operands.split_at_checked(arity.results) {
            _ if !line.results.is_empty() => (&line.results[..], &line.operands[..]),
            Some((results @ [_], _))
                if arity.args == Some(line.operands.len()) && !matches!(action, Action::Move) =>
            {
                (results, &line.operands[..])
            }
            Some(split) => split,
            None => return wrong_operands(line, usage()),
        };
        if arity.args.is_some_and(|count| count != args.len()) {
            return wrong_operands(line, usage());
        }
        Ok(Statement {
            action,
            span: line.span,
            results: self.destinations(results)?,
            args: self.sources(args)?,
        })
    }

    fn type_arguments(
        &mut self,
        line: &Instruction<'_>,
    ) -> Fallible<SmallVec<[symbel_bytecode::TypeId; 2]>> {
        if let Some(extra) = line.immediates.get(2) {
            return fail(
                extra.span,
                "too many type arguments",
                "a library function has at most two, `T` and `V`",
            );
        }
        line.immediates.iter().map(|path| self.scope.ty(path)).collect()
    }

    fn source(&mut self, term: &Term<'_>) -> Fallible<Access> {
        Ok(Access::new(self.scope.operand(term)?.into(), term.span))
    }

    fn sources(&mut self, terms: &[Term<'_>]) -> Fallible<SmallVec<[Access; 2]>> {
        terms.iter().map(|term| self.source(term)).collect()
    }

    fn destinations(&mut self, terms: &[Term<'_>]) -> Fallible<SmallVec<[Access; 1]>> {
        let mut seen = foldhash::HashSet::default();
        let destination = |term: &Term<'_>| match self.scope.destination(term)? {
            reg if terms.len() > 1 && !seen.insert(reg) => fail(
                term.span,
                format!("`r{}` is written twice", reg.0),
                "give each result its own register",
            ),
            reg => Ok(Access::new(Place::Register(reg.0), term.span)),
        };
        terms.iter().map(destination).collect()
    }

    fn label(&self, term: &Term<'_>) -> Fallible<BlockId> {
        self.labels.find(term, self.scope.source, &self.scope.errors)
    }

    fn callee(&self, term: &Term<'_>) -> Fallible<FuncId> {
        let (text, number) = match &term.value {
            Value::String(text, number) => (&**text, *number),
            _ => (&self.scope.source[term.span.range()], None),
        };
        let name = Name { text: text.into(), number, span: term.span };
        self.scope.entry(Immediate::FuncId, &name).map(FuncId)
    }
}

/// How many registers a value of `shape` takes, if each type variable takes one.
pub(crate) fn usual_leaves(shape: &Shape) -> usize {
    match shape {
        Shape::Optional(Shape::Is(ty)) if !Type::PRIMITIVES[ty.index()].is_reference() => 2,
        _ => 1,
    }
}

fn wrong_operands<T>(line: &Instruction<'_>, usage: String) -> Fallible<T> {
    let (name, count) = (line.mnemonic, line.operands.len());
    let message = match line.results.is_empty() && line.immediates.is_empty() {
        true if count == 0 => format!("`{name}` lacks its operands"),
        true => format!("`{name}` cannot take {}", counted(count, "operand")),
        false => format!("`{name}` cannot be written in this form"),
    };
    fail(line.span, message, format!("write `{usage}`"))
}

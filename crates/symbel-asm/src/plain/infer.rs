//! The kind of each web, parameter and result.
//!
//! Kinds flow forwards: a statement is looked at once all that it reads is known, and gives kinds to
//! what it writes. A kind only ever widens, from null or a reference to a nullable one, so a statement
//! is looked at a few times at most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;
use symbel_bytecode::{Exit, FuncId, Kind};
use symbel_syntax::{Diagnostic, Span};

use super::select::Selector;
use super::{Access, Action, Body, Held, Known, Place, Statement};
use crate::errors::{counted, fail};

/// What is known of each *variable*: the webs, and then each function's parameters and results.
pub(super) struct Kinds {
    known: Vec<Option<Known>>,
    params: Vec<Range<usize>>,
    results: Vec<Range<usize>>,
}

impl Kinds {
    pub fn of(&self, access: &Access) -> Option<Known> {
        match access.place {
            Place::Constant(value) => {
                Some(Known { held: value.constant_kind(), origin: access.span })
            }
            _ => self.known[access.web],
        }
    }

    pub fn args(&self, statement: &Statement<'_>) -> Option<SmallVec<[Known; 4]>> {
        statement.args.iter().map(|arg| self.of(arg)).collect()
    }

    pub fn params(&self, function: FuncId) -> Option<Vec<Known>> {
        self.known[self.params[function.index()].clone()].iter().copied().collect()
    }

    pub fn results(&self, function: FuncId) -> Option<Vec<Known>> {
        self.known[self.results[function.index()].clone()].iter().copied().collect()
    }
}

/// One way in which kinds flow through a statement.
#[derive(Clone, Copy)]
enum Flow {
    /// From its operands to its results.
    Through,
    /// From its operands to the parameters of the callee.
    Arguments(FuncId),
    /// From the results of the callee to its own.
    Returned(FuncId),
    /// From the function's parameters to its results.
    Parameters(FuncId),
    /// From its operands to the function's results.
    Results(FuncId),
}

pub(super) fn kinds(selector: &mut Selector<'_, '_>, bodies: &[Body<'_>], webs: usize) -> Kinds {
    let kinds = variables(selector, bodies, webs);
    let flows = flows(bodies);
    let mut readers = vec![Vec::new(); kinds.known.len()];
    let mut missing = vec![0usize; flows.len()];
    for (index, &(flow, statement)) in flows.iter().enumerate() {
        let inputs: SmallVec<[usize; 4]> = match flow {
            Flow::Returned(callee) => kinds.results[callee.index()].clone().collect(),
            Flow::Parameters(function) => kinds.params[function.index()].clone().collect(),
            _ => statement
                .args
                .iter()
                .filter(|arg| !matches!(arg.place, Place::Constant(_)))
                .map(|arg| arg.web)
                .collect(),
        };
        for variable in inputs.into_iter().filter(|&variable| kinds.known[variable].is_none()) {
            readers[variable].push(index);
            missing[index] += 1;
        }
    }
    // The earliest goes first, so that of two that clash it is the later one that is blamed.
    let ready = (0..flows.len()).filter(|&index| missing[index] == 0).map(Reverse).collect();
    let has_clashed = vec![false; kinds.known.len()];
    let mut solver = Solver { selector, bodies, kinds, readers, missing, ready, has_clashed };
    while let Some(next @ Reverse(index)) = solver.ready.pop() {
        if solver.ready.peek() != Some(&next) {
            solver.follow(flows[index].0, flows[index].1);
        }
    }
    solver.kinds
}

fn variables(selector: &Selector<'_, '_>, bodies: &[Body<'_>], webs: usize) -> Kinds {
    let mut kinds = Kinds { known: vec![None; webs], params: Vec::new(), results: Vec::new() };
    for (body, function) in bodies.iter().zip(&selector.scope.module.functions) {
        // Only a typed function has any kinds yet.
        let mut add = |count: usize, declared: &[Kind]| {
            let known = |index| {
                declared.get(index).map(|&kind| Known { held: Some(kind), origin: Span::at(0) })
            };
            kinds.known.extend((0..count).map(known));
            kinds.known.len() - count..kinds.known.len()
        };
        kinds.params.push(add(body.params, function.param_kinds()));
        kinds.results.push(add(body.results.unwrap_or(0), &function.results));
    }
    kinds
}

fn flows<'b, 'a>(bodies: &'b [Body<'a>]) -> Vec<(Flow, &'b Statement<'a>)> {
    let mut flows = Vec::new();
    for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.is_live()) {
        for statement in body.blocks.iter().flat_map(|block| &block.statements) {
            let mut add = |flow| flows.push((flow, statement));
            match statement.action {
                Action::Enter => add(Flow::Parameters(FuncId::new(index))),
                Action::Exit(Exit::Return(_)) => add(Flow::Results(FuncId::new(index))),
                Action::Call { function, .. } => {
                    add(Flow::Arguments(function));
                    add(Flow::Returned(function));
                }
                _ if statement.results.is_empty() => {}
                _ => add(Flow::Through),
            }
        }
    }
    flows
}

struct Solver<'r, 's, 't, 'a> {
    selector: &'r mut Selector<'s, 't>,
    bodies: &'r [Body<'a>],
    kinds: Kinds,
    /// The flows that start at each variable.
    readers: Vec<Vec<usize>>,
    /// How many inputs of each flow are unknown.
    missing: Vec<usize>,
    ready: BinaryHeap<Reverse<usize>>,
    has_clashed: Vec<bool>,
}

impl Solver<'_, '_, '_, '_> {
    fn follow(&mut self, flow: Flow, statement: &Statement<'_>) -> Option<()> {
        let values: Vec<Held> = match flow {
            // A statement that does not suit its operands is reported once they are final.
            Flow::Through => {
                let args = self.kinds.args(statement)?;
                self.selector.select(statement, &args).ok()?.results.into_vec()
            }
            Flow::Parameters(function) => {
                self.kinds.params(function)?.iter().map(|known| known.held).collect()
            }
            Flow::Returned(callee) => {
                let results = self.kinds.results(callee)?;
                self.check_count(
                    statement,
                    callee,
                    "give",
                    results.len(),
                    statement.results.len(),
                )?;
                results.iter().map(|known| known.held).collect()
            }
            Flow::Arguments(function) | Flow::Results(function) => {
                return self.pass(flow, function, statement);
            }
        };
        for (result, held) in statement.results.iter().zip(values) {
            if let Some((first, [was, is])) =
                self.learn(result.web, Known { held, origin: result.span })
            {
                let source = self.selector.scope.source;
                let place = match result.place {
                    Place::Register(_) => format!("`{}`", &source[result.span.range()]),
                    _ => "a slot of the stack".to_owned(),
                };
                let error = Diagnostic::error(
                    result.span,
                    format!("{place} holds `{was}` on one path and `{is}` on another"),
                )
                .with_label(format!("`{is}` here"))
                .with_secondary(first, format!("`{was}` here"))
                .with_help("it is read after the paths meet, so give it one type on both");
                self.selector.scope.errors.push(error);
            }
        }
        Some(())
    }

    /// Hands the operands of a call or a return to the signature of `function`.
    fn pass(&mut self, flow: Flow, function: FuncId, statement: &Statement<'_>) -> Option<()> {
        let body = &self.bodies[function.index()];
        let (variables, what, help) = match flow {
            Flow::Results(_) => {
                (&self.kinds.results, "result", "a function returns the same types on each path")
            }
            _ => (
                &self.kinds.params,
                "parameter",
                "all callers of a function must agree on its types",
            ),
        };
        let variables = variables[function.index()].clone();
        if body.is_broken {
            return None;
        }
        self.check_count(statement, function, "take", variables.len(), statement.args.len())?;
        if body.is_typed {
            return None;
        }
        for (index, (variable, known)) in variables.zip(self.kinds.args(statement)?).enumerate() {
            if let Some((first, [was, is])) = self.learn(variable, known) {
                let message = format!(
                    "{what} {} of `{}` is `{is}` here, but `{was}` elsewhere",
                    index + 1,
                    body.name
                );
                let error = Diagnostic::error(statement.span, message)
                    .with_secondary(known.origin, format!("`{is}`"))
                    .with_secondary(first, format!("`{was}`"));
                self.selector.scope.errors.push(error.with_help(help));
            }
        }
        Some(())
    }

    fn check_count(
        &mut self,
        call: &Statement<'_>,
        callee: FuncId,
        verb: &str,
        wanted: usize,
        given: usize,
    ) -> Option<()> {
        if wanted == given {
            return Some(());
        }
        let message = format!(
            "`{}` {verb}s {}, not {given}",
            self.bodies[callee.index()].name,
            counted(wanted, "value")
        );
        self.selector.scope.errors.note(fail(
            call.span,
            message,
            "write `results = call<function> arguments`",
        ))
    }

    /// Widens a variable. If it cannot hold both kinds, returns the origin of the first and their names.
    fn learn(&mut self, variable: usize, new: Known) -> Option<(Span, [String; 2])> {
        let old = self.kinds.known[variable];
        let known = match old.map(|old| (old, join(old.held, new.held))) {
            None => new,
            Some((old, Some(held))) if held == old.held => return None,
            Some((old, Some(held))) => {
                Known { held, ..if new.held.is_none() || new.held == held { new } else { old } }
            }
            Some(_) if std::mem::replace(&mut self.has_clashed[variable], true) => return None,
            Some((old, None)) => {
                let names =
                    [old, new].map(|known| self.selector.scope.module.kind_name(known.held));
                return Some((old.origin, names));
            }
        };
        self.kinds.known[variable] = Some(known);
        for &reader in &self.readers[variable] {
            self.missing[reader] -= usize::from(old.is_none());
            self.ready.extend((self.missing[reader] == 0).then_some(Reverse(reader)));
        }
        None
    }
}

/// The narrowest kind that holds both.
pub(super) fn join(a: Held, b: Held) -> Option<Held> {
    match (a, b) {
        _ if a == b => Some(a),
        (None, Some(kind)) | (Some(kind), None) => {
            kind.referent().map(|ty| Some(Kind::Nullable(ty)))
        }
        _ => Some(a.map(Kind::or_null)).filter(|&wide| wide == b.map(Kind::or_null)),
    }
}

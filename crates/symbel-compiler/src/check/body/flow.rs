//! What is known at a point of the code: whether a path reaches it, and which locals are not `none`.

use std::rc::Rc;

use smallvec::SmallVec;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, BinaryOp, UnaryOp};

use super::expr::bare;
use crate::check::{Checker, with_stack};
use crate::hir::{Const, ExprId, ExprKind, LocalId, Ty};

/// How deep trial runs of loops may nest, and how many one loop gets. Past either, a loop is taken to
/// undo the narrowing of every local that it assigns.
const MAX_PROBES: u8 = 3;

/// The same goes for a loop within this many others, as each of them checks it again.
const MAX_PROBED_DEPTH: usize = 6;

#[derive(Clone, Default)]
pub(super) struct Flow {
    pub is_reachable: bool,
    /// A bit for each tracked local.
    narrowed: SmallVec<[u64; 2]>,
    /// The variant whose missing case is why a path leads here, to explain a missing `return`.
    pub uncovered: Option<Rc<str>>,
}

/// A loop that has been entered.
pub(super) struct LoopFlow {
    start: u32,
    /// What holds on every way out of it.
    pub exit: Flow,
    /// What holds at every `continue`.
    pub again: Flow,
}

impl Flow {
    pub fn start() -> Flow {
        Flow { is_reachable: true, ..Flow::default() }
    }

    pub fn nowhere() -> Flow {
        Flow::default()
    }

    fn has(&self, slot: u32) -> bool {
        self.narrowed.get(slot as usize / 64).is_some_and(|word| word >> (slot % 64) & 1 == 1)
    }

    fn set(&mut self, slot: u32, is_narrowed: bool) {
        let index = slot as usize / 64;
        if self.narrowed.len() <= index {
            self.narrowed.resize(index + 1, 0);
        }
        self.narrowed[index] =
            self.narrowed[index] & !(1 << (slot % 64)) | u64::from(is_narrowed) << (slot % 64);
    }

    /// Keeps what holds on this path and on `other` alike.
    pub fn meet(&mut self, other: Flow) {
        if !self.is_reachable {
            *self = other;
        } else if other.is_reachable {
            self.narrowed.truncate(other.narrowed.len());
            self.narrowed.iter_mut().zip(other.narrowed).for_each(|(ours, theirs)| *ours &= theirs);
            self.uncovered = None;
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn is_narrowed(&self, local: LocalId) -> bool {
        self.locals[local.index()].slot.is_some_and(|slot| self.body.flow.has(slot))
    }

    pub(super) fn narrow(&mut self, local: LocalId, is_narrowed: bool) {
        if let Some(slot) = self.locals[local.index()].slot {
            self.body.flow.set(slot, is_narrowed);
        }
    }

    /// Goes on from `flow`, and gives what was known.
    pub(super) fn switch_flow(&mut self, flow: Flow) -> Flow {
        std::mem::replace(&mut self.body.flow, flow)
    }

    /// Checks a condition and goes on where it holds. Gives what is known where it does not.
    pub(super) fn condition(&mut self, source: &'a ast::Expr) -> (ExprId, Flow) {
        let span = source.span;
        match &bare(source).kind {
            ast::ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let (test, when_false) = with_stack(|| self.condition(operand));
                (self.not(test, span), self.switch_flow(when_false))
            }
            ast::ExprKind::Binary { first, rest }
                if matches!(rest[0].op, BinaryOp::And | BinaryOp::Or) =>
            {
                let is_and = rest[0].op == BinaryOp::And;
                let (mut tests, mut decided) = (Vec::with_capacity(rest.len() + 1), None::<Flow>);
                for operand in [&**first].into_iter().chain(rest.iter().map(|link| &link.operand)) {
                    let (test, when_false) = with_stack(|| self.condition(operand));
                    let early = if is_and { when_false } else { self.switch_flow(when_false) };
                    match &mut decided {
                        Some(decided) => decided.meet(early),
                        None => decided = Some(early),
                    }
                    tests.push(test);
                }
                let decided = decided.unwrap_or_default();
                let when_false = if is_and { decided } else { self.switch_flow(decided) };
                (self.logical(is_and, tests, span), when_false)
            }
            _ => {
                let test = self.expect(source, Ty::BOOL);
                let mut when_false = self.body.flow.clone();
                let (inner, is_negated) = match self.program[test].kind {
                    ExprKind::Not(inner) => (inner, true),
                    _ => (test, false),
                };
                if let ExprKind::IsNone(tested) = self.program[inner].kind
                    && let ExprKind::Local(local) = self.program[tested].kind
                    && let Some(slot) = self.locals[local.index()].slot
                {
                    if is_negated { &mut self.body.flow } else { &mut when_false }.set(slot, true);
                }
                (test, when_false)
            }
        }
    }

    pub(super) fn not(&mut self, test: ExprId, span: Span) -> ExprId {
        match self.const_of(test) {
            Some(&Const::Bool(holds)) => self.constant(Const::Bool(!holds), Ty::BOOL, span),
            _ => self.add(ExprKind::Not(test), Ty::BOOL, span),
        }
    }

    /// `&&` or `||` of one test or more.
    pub(super) fn logical(&mut self, is_and: bool, tests: Vec<ExprId>, span: Span) -> ExprId {
        let neutral = Const::Bool(is_and);
        match tests.iter().find(|&&test| self.const_of(test) != Some(&neutral)) {
            None => self.constant(neutral, Ty::BOOL, span),
            Some(&test) if tests.len() == 1 || self.const_of(test).is_some() => test,
            _ => self.add(
                if is_and { ExprKind::And(tests) } else { ExprKind::Or(tests) },
                Ty::BOOL,
                span,
            ),
        }
    }

    /// Starts on code that runs later than it stands: a closure or a deferred statement. A local stays
    /// narrowed there only if nothing can assign it in between. Gives the flow to go back to.
    pub(super) fn enter_delayed(&mut self, start: u32) -> Flow {
        let outer = self.body.flow.clone();
        for (slot, &local) in (0..).zip(&self.body.tracked).filter(|&(slot, _)| outer.has(slot)) {
            let last_assignment = self.locals[local.index()].last_assignment;
            let declared = self.program[local].span.start;
            let repeats_from =
                self.body.loops.iter().map(|it| it.start).find(|&start| start > declared);
            if last_assignment >= repeats_from.unwrap_or(start) {
                self.body.flow.set(slot, false);
            }
        }
        (self.body.flow.is_reachable, self.body.flow.uncovered) = (true, None);
        outer
    }

    /// Checks a loop. `round` checks one round, from the test to the way back to it, and records the
    /// ways out. A local stays narrowed at the test only if each round leaves it so, which a trial run
    /// finds out.
    pub(super) fn repeat<R>(&mut self, span: Span, round: impl Fn(&mut Self) -> R) -> R {
        let run = |this: &mut Self| {
            this.body.loops.push(LoopFlow {
                start: span.start,
                exit: Flow::nowhere(),
                again: Flow::nowhere(),
            });
            let result = round(this);
            (result, this.body.loops.pop().map_or_else(Flow::nowhere, |it| it.exit))
        };
        let mut at_risk = self.narrowed_and_assigned(span);
        let mut tries = 0;
        while !at_risk.is_empty() {
            let mut entry = self.body.flow.clone();
            let mut back = Flow::start();
            if self.body.probes.max(tries) < MAX_PROBES && self.body.loops.len() < MAX_PROBED_DEPTH
            {
                self.body.probes += 1;
                let returns = self.body.frame().returns.len();
                run(self);
                self.body.frame().returns.truncate(returns);
                self.body.probes -= 1;
                back = self.body.flow.clone();
            }
            let count = at_risk.len();
            at_risk.retain(|&slot| {
                let is_kept = !back.is_reachable || back.has(slot);
                entry.set(slot, is_kept);
                is_kept
            });
            self.body.flow = entry;
            tries += 1;
            if at_risk.len() == count {
                break;
            }
        }
        let (result, exit) = run(self);
        self.body.flow = Flow { uncovered: None, ..exit };
        result
    }

    fn narrowed_and_assigned(&mut self, span: Span) -> Vec<u32> {
        let body = &mut self.body;
        if body.tracked.is_empty() {
            return Vec::new();
        }
        let assigned = body.assignments.within(None, span).iter();
        let locals = assigned.filter_map(|found| body.variables.get(found.name));
        locals
            .filter_map(|local| self.locals[local.index()].slot)
            .filter(|&slot| body.flow.has(slot))
            .collect()
    }

    /// Records a way out of the innermost loop.
    pub(super) fn leave_loop(&mut self, flow: Flow) {
        if let Some(innermost) = self.body.loops.last_mut() {
            innermost.exit.meet(flow);
        }
    }

    /// Goes on from the end of a loop's body and from each `continue`.
    pub(super) fn end_round(&mut self) {
        if let Some(innermost) = self.body.loops.last_mut().filter(|it| it.again.is_reachable) {
            self.body.flow.meet(std::mem::replace(&mut innermost.again, Flow::nowhere()));
        }
    }
}

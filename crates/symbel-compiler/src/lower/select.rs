//! `select`. Each run of constant labels becomes a jump table, a binary search, or a mix of the two.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use symbel_bytecode::{BlockId, Exit, Op, Operand};

use super::body::Body;
use super::builder::Builder;
use crate::hir::{Case, ExprId, Label, Stmt, TyKind};

/// The most intervals that are tested one by one.
const LINEAR: usize = 3;
/// The most entries that a jump table may have for each of its intervals.
const SPARSENESS: u64 = 8;

/// The values from `first` to `last`, both included, and where they lead.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    first: i64,
    last: i64,
    target: BlockId,
}

impl Interval {
    pub(super) fn point(value: i64, target: BlockId) -> Interval {
        Interval { first: value, last: value, target }
    }
}

impl<'p> Body<'_, 'p> {
    pub(super) fn select(
        &mut self,
        subject: ExprId,
        cases: &'p [Case],
        otherwise: Option<&'p [Stmt]>,
    ) {
        let targets: Vec<_> = cases.iter().map(|_| self.code.block()).collect();
        let mut run = Vec::new();
        for (case, &target) in cases.iter().zip(&targets) {
            for label in &case.labels {
                match label {
                    Label::Const(constant) => {
                        let Some(Operand::Int(value)) = self.unit.scalar(constant) else {
                            unreachable!("a constant label is one integer leaf")
                        };
                        run.push(Interval::point(value, target));
                    }
                    Label::Variant(variant) => run.push(Interval::point((*variant).into(), target)),
                    Label::Range(first, end) => {
                        run.push(Interval { first: *first, last: end - 1, target });
                    }
                    Label::Test(test) => {
                        self.try_run(subject, &mut run);
                        let next = self.code.block();
                        self.branch(*test, target, next);
                        self.code.enter(next);
                    }
                }
            }
        }
        // Where the labels cover every value, the last case needs no test.
        let [unmatched, done] = [(); 2].map(|()| self.code.block());
        let rest = targets.last().copied().filter(|_| otherwise.is_none()).unwrap_or(unmatched);
        run.retain(|interval| interval.target != rest);
        self.try_run(subject, &mut run);
        self.code.jump(rest);

        for (case, target) in cases.iter().zip(targets) {
            self.code.enter(target);
            self.block(&case.body);
            self.code.jump(done);
        }
        self.code.enter(unmatched);
        match otherwise {
            Some(statements) => self.block(statements),
            None => self.code.end(Exit::Unreachable),
        }
        self.code.enter(done);
    }

    /// Jumps to the first label of `run` that fits, or else goes on.
    fn try_run(&mut self, subject: ExprId, run: &mut Vec<Interval>) {
        if run.is_empty() {
            return;
        }
        let value = match self.program[self.program[subject].ty] {
            TyKind::Enum(_) => self.variant_of(subject),
            _ => self.scalar(subject),
        };
        let next = self.code.block();
        dispatch(&mut self.code, value, run, next);
        self.code.enter(next);
        run.clear();
    }
}

/// Ends the block with a jump to the first of `intervals` that holds `value`, or else to `otherwise`.
pub(super) fn dispatch(
    code: &mut Builder,
    value: Operand,
    intervals: &[Interval],
    otherwise: BlockId,
) {
    search(code, value, &disjoint(intervals), otherwise);
}

/// Sorts intervals, and takes from each what an earlier one covers.
fn disjoint(intervals: &[Interval]) -> Vec<Interval> {
    let mut unopened: Vec<usize> = (0..intervals.len()).collect();
    unopened.sort_by_key(|&index| Reverse(intervals[index].first));
    let mut open = BinaryHeap::new();
    let mut pieces: Vec<Interval> = Vec::with_capacity(intervals.len());
    let mut at = i64::MIN;
    loop {
        while let Some(index) = unopened.pop_if(|index| intervals[*index].first <= at) {
            open.push(Reverse(index));
        }
        while open.peek().is_some_and(|&Reverse(index): &Reverse<usize>| intervals[index].last < at)
        {
            open.pop();
        }
        let next_start = unopened.last().map(|&index| intervals[index].first);
        let Some(&Reverse(winner)) = open.peek() else {
            let Some(start) = next_start else { return pieces };
            at = start;
            continue;
        };
        let Interval { last, target, .. } = intervals[winner];
        let last = next_start.map_or(last, |start| last.min(start - 1));
        match pieces.last_mut() {
            Some(before) if before.target == target && before.last + 1 == at => before.last = last,
            _ => pieces.push(Interval { first: at, last, target }),
        }
        let Some(next) = last.checked_add(1) else { return pieces };
        at = next;
    }
}

fn search(code: &mut Builder, value: Operand, intervals: &[Interval], otherwise: BlockId) {
    if intervals.len() <= LINEAR {
        for &Interval { first, last, target } in intervals {
            let next = code.block();
            let fits = if first == last {
                code.int(Op::Eq, &[value, Operand::Int(first)])
            } else {
                let above = code.int(Op::Le, &[Operand::Int(first), value]);
                code.proceed_if(above, next);
                code.int(Op::Le, &[value, Operand::Int(last)])
            };
            code.branch(fits, target, next);
            code.enter(next);
        }
        return code.jump(otherwise);
    }

    let (first, last) = (intervals[0].first, intervals[intervals.len() - 1].last);
    if last.abs_diff(first) < intervals.len() as u64 * SPARSENESS {
        // A few unused entries are cheaper than a subtraction.
        let base = if (0..SPARSENESS as i64).contains(&first) { 0 } else { first };
        let mut table = vec![otherwise; (last - base) as usize + 2];
        for interval in intervals {
            table[(interval.first - base) as usize..=(interval.last - base) as usize]
                .fill(interval.target);
        }
        let index = if base == 0 { value } else { code.int(Op::Sub, &[value, Operand::Int(base)]) };
        return code.end(Exit::Switch(index, table));
    }

    let (low, high) = intervals.split_at(intervals.len() / 2);
    let upper = code.block();
    let is_low = code.int(Op::Lt, &[value, Operand::Int(high[0].first)]);
    code.proceed_if(is_low, upper);
    search(code, value, low, otherwise);
    code.enter(upper);
    search(code, value, high, otherwise);
}

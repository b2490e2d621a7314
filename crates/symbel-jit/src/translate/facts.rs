//! What is known of integers and references at the point of translation.
//!
//! Facts are about SSA values, so they hold wherever the place that learned them dominates. The walk
//! forgets them as it climbs back up the dominator tree. A reference counts as a positive integer and
//! null as zero. In code that cannot run, a range may be empty, and then any answer will do.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use foldhash::HashSet;

/// The least and the greatest that a value may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Default for Range {
    fn default() -> Range {
        Range::ANY
    }
}

impl Range {
    pub const ANY: Range = Range { lo: i64::MIN, hi: i64::MAX };
    pub const BOOL: Range = Range::up_to(1);

    pub const fn exactly(value: i64) -> Range {
        Range { lo: value, hi: value }
    }

    pub const fn at_least(lo: i64) -> Range {
        Range { lo, ..Range::ANY }
    }

    pub const fn at_most(hi: i64) -> Range {
        Range { hi, ..Range::ANY }
    }

    /// From zero.
    pub const fn up_to(hi: i64) -> Range {
        Range { lo: 0, hi }
    }

    pub fn constant(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn contains(self, value: i64) -> bool {
        (self.lo..=self.hi).contains(&value)
    }

    pub fn union(self, other: Range) -> Range {
        Range { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    /// The results of an operation that has its extremes at those of its operands, unless one overflows.
    pub fn combine(self, other: Range, operation: impl Fn(i64, i64) -> Option<i64>) -> Range {
        [(self.lo, other.lo), (self.lo, other.hi), (self.hi, other.lo), (self.hi, other.hi)]
            .map(|(a, b)| operation(a, b).map_or(Range::ANY, Range::exactly))
            .into_iter()
            .fold(Range { lo: i64::MAX, hi: i64::MIN }, Range::union)
    }
}

/// A comparison of two 64-bit values.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub relation: IntCC,
    pub a: Value,
    pub b: Value,
}

impl Test {
    pub fn less(a: Value, b: Value) -> Test {
        Test { relation: IntCC::SignedLessThan, a, b }
    }

    /// Whether `index` is at least 0 and less than `count`, which is not negative.
    pub fn within(index: Value, count: Value) -> Test {
        Test { relation: IntCC::UnsignedLessThan, a: index, b: count }
    }

    pub fn negated(self) -> Test {
        Test { relation: self.relation.complement(), ..self }
    }

    fn mirrored(self) -> Test {
        Test { relation: self.relation.swap_args(), a: self.b, b: self.a }
    }
}

enum Learned {
    /// With the range that it had before.
    Range(Value, Range),
    Less(Value, Value),
}

/// The facts that hold here.
#[derive(Default)]
pub struct Facts {
    ranges: SecondaryMap<Value, Range>,
    less: HashSet<(Value, Value)>,
    history: Vec<Learned>,
}

impl Facts {
    /// A point to return to with [`forget_since`](Self::forget_since).
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for learned in self.history.drain(mark..).rev() {
            match learned {
                Learned::Range(value, before) => self.ranges[value] = before,
                Learned::Less(a, b) => _ = self.less.remove(&(a, b)),
            }
        }
    }

    pub fn range(&self, value: Value) -> Range {
        self.ranges[value]
    }

    /// Learns that `value` lies in `range`.
    pub fn narrow(&mut self, value: Value, range: Range) {
        let before = self.ranges[value];
        let after = Range { lo: before.lo.max(range.lo), hi: before.hi.min(range.hi) };
        if after != before {
            self.ranges[value] = after;
            self.history.push(Learned::Range(value, before));
        }
    }

    /// Learns that `test` holds.
    pub fn assume(&mut self, test: Test) {
        let Test { relation, a, b } = test;
        let (of_a, of_b) = (self.range(a), self.range(b));
        match relation {
            IntCC::Equal => {
                self.narrow(a, of_b);
                self.narrow(b, of_a);
            }
            IntCC::NotEqual => match of_b.constant() {
                Some(b) if b == of_a.lo => self.narrow(a, Range::at_least(b.saturating_add(1))),
                Some(b) if b == of_a.hi => self.narrow(a, Range::at_most(b.saturating_sub(1))),
                _ => {}
            },
            IntCC::SignedLessThan | IntCC::SignedLessThanOrEqual => {
                let gap = i64::from(relation == IntCC::SignedLessThan);
                self.narrow(a, Range::at_most(of_b.hi.saturating_sub(gap)));
                self.narrow(b, Range::at_least(of_a.lo.saturating_add(gap)));
                if gap == 1 && self.less.insert((a, b)) {
                    self.history.push(Learned::Less(a, b));
                }
            }
            IntCC::SignedGreaterThan | IntCC::SignedGreaterThanOrEqual => {
                self.assume(test.mirrored())
            }
            IntCC::UnsignedLessThan if of_b.lo >= 0 => {
                self.narrow(a, Range::at_least(0));
                self.assume(Test::less(a, b));
            }
            _ => {}
        }
    }

    /// Whether `test` is known to hold.
    pub fn proves(&self, test: Test) -> bool {
        let Test { relation, a, b } = test;
        let (of_a, of_b) = (self.range(a), self.range(b));
        match relation {
            IntCC::Equal => a == b || (of_a == of_b && of_a.constant().is_some()),
            IntCC::NotEqual => self.proves(Test::less(a, b)) || self.proves(Test::less(b, a)),
            IntCC::SignedLessThan => of_a.hi < of_b.lo || self.less.contains(&(a, b)),
            IntCC::SignedLessThanOrEqual => {
                a == b || of_a.hi <= of_b.lo || self.less.contains(&(a, b))
            }
            IntCC::SignedGreaterThan | IntCC::SignedGreaterThanOrEqual => {
                self.proves(test.mirrored())
            }
            IntCC::UnsignedLessThan => of_a.lo >= 0 && self.proves(Test::less(a, b)),
            _ => false,
        }
    }

    /// How `test` comes out, if that is known.
    pub fn decide(&self, test: Test) -> Option<bool> {
        if self.proves(test) { Some(true) } else { self.proves(test.negated()).then_some(false) }
    }
}

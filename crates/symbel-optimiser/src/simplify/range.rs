//! The values that an integer may have.

use symbel_bytecode::Op;

/// An interval, perhaps without zero. A reference uses it too, with null as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub lo: i64,
    pub hi: i64,
    skips_zero: bool,
}

/// A set of the outcomes of comparing two integers.
pub type Order = u8;
pub const LESS: Order = 1;
pub const EQUAL: Order = 2;
pub const GREATER: Order = 4;
pub const ANY_ORDER: Order = LESS | EQUAL | GREATER;

/// The outcomes for which an integer comparison gives 1.
pub fn order_of(op: Op) -> Option<Order> {
    Some(match op {
        Op::Eq => EQUAL,
        Op::Ne => LESS | GREATER,
        Op::Lt => LESS,
        Op::Le => LESS | EQUAL,
        _ => return None,
    })
}

/// The same outcomes with the operands swapped.
pub fn mirror(order: Order) -> Order {
    order & EQUAL | (order & LESS) << 2 | (order & GREATER) >> 2
}

impl Range {
    pub const ANY: Range = Range::new(i64::MIN, i64::MAX);
    pub const NONZERO: Range = Range { skips_zero: true, ..Range::ANY };
    pub const FLAG: Range = Range::new(0, 1);
    /// No memory holds an array or a string that is longer.
    pub const LENGTH: Range = Range::new(0, 1 << 56);

    pub const fn new(lo: i64, hi: i64) -> Range {
        Range { lo, hi, skips_zero: false }
    }

    pub const fn exactly(value: i64) -> Range {
        Range::new(value, value)
    }

    pub fn single(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    pub fn is_nonzero(self) -> bool {
        self.skips_zero || self.lo > 0 || self.hi < 0
    }

    pub fn is_within(self, other: Range) -> bool {
        other.lo <= self.lo && self.hi <= other.hi
    }

    pub fn union(self, other: Range) -> Range {
        let skips_zero = self.is_nonzero() && other.is_nonzero();
        Range { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), skips_zero }
    }

    /// What is in both. If nothing is, the code cannot run and any answer will do.
    pub fn intersect(self, other: Range) -> Range {
        let skips_zero = self.skips_zero || other.skips_zero;
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        let (lo, hi) =
            (lo + i64::from(skips_zero && lo == 0), hi - i64::from(skips_zero && hi == 0));
        if lo <= hi { Range { lo, hi, skips_zero } } else { self }
    }

    /// The outcomes that comparing it with `other` may have.
    pub fn compare(self, other: Range) -> Order {
        let apart = |a: Range, b: Range| a.skips_zero && b.single() == Some(0);
        let meet = self.lo <= other.hi && other.lo <= self.hi;
        (Order::from(self.lo < other.hi) * LESS)
            | (Order::from(meet && !apart(self, other) && !apart(other, self)) * EQUAL)
            | (Order::from(self.hi > other.lo) * GREATER)
    }

    /// What is left of it, given that comparing it with `other` has one of these outcomes.
    pub fn given(self, order: Order, other: Range) -> Range {
        let gap = i64::from(order & EQUAL == 0);
        let mut bound = Range::ANY;
        if order & LESS == 0 {
            bound.lo = other.lo.saturating_add(gap);
        }
        if order & GREATER == 0 {
            bound.hi = other.hi.saturating_sub(gap);
        }
        if let (1, Some(excluded)) = (gap, other.single()) {
            bound.skips_zero = excluded == 0;
            if excluded == self.lo {
                bound.lo = bound.lo.max(excluded.saturating_add(1));
            } else if excluded == self.hi {
                bound.hi = bound.hi.min(excluded - 1);
            }
        }
        self.intersect(bound)
    }

    /// The range of what `op` gives for operands in `a` and `b`, when it does not fail.
    pub fn of(op: Op, a: Range, b: Range) -> Range {
        let checked = |lo: Option<i64>, hi: Option<i64>| {
            lo.zip(hi).map_or(Range::ANY, |(lo, hi)| Range::new(lo, hi))
        };
        let natural = a.lo >= 0 && b.lo >= 0;
        match op {
            Op::Add => checked(a.lo.checked_add(b.lo), a.hi.checked_add(b.hi)),
            Op::Sub => checked(a.lo.checked_sub(b.hi), a.hi.checked_sub(b.lo)),
            Op::Mul if natural => checked(a.lo.checked_mul(b.lo), a.hi.checked_mul(b.hi)),
            Op::Div if b.lo > 0 => Range::new(a.lo.min(0) / b.lo, a.hi.max(0) / b.lo),
            Op::Rem if b.lo >= 0 && b.hi > 0 => {
                Range::new(a.lo.clamp(1 - b.hi, 0), a.hi.clamp(0, b.hi - 1))
            }
            Op::Rem if a.lo >= 0 => Range::new(0, a.hi),
            Op::FloorMod if b.lo >= 0 && b.hi > 0 => Range::new(0, b.hi - 1),
            Op::And if natural => Range::new(0, a.hi.min(b.hi)),
            Op::And if a.lo >= 0 => Range::new(0, a.hi),
            Op::And if b.lo >= 0 => Range::new(0, b.hi),
            Op::Or | Op::Xor if natural => {
                Range::new(0, i64::MAX >> ((a.hi | b.hi).leading_zeros() - 1))
            }
            Op::Shr | Op::Ushr if a.lo >= 0 => Range::new(0, a.hi >> b.lo.clamp(0, 63)),
            Op::Ushr if b.lo > 0 => Range::new(0, (u64::MAX >> b.lo.min(63)) as i64),
            Op::Min => Range::new(a.lo.min(b.lo), a.hi.min(b.hi)),
            Op::Max => Range::new(a.lo.max(b.lo), a.hi.max(b.hi)),
            Op::Abs if a.lo > i64::MIN => Range::new(0, a.lo.abs().max(a.hi.abs())),
            Op::CountOnes | Op::TrailingZeros => Range::new(0, 64),
            Op::StringByte => Range::new(0, 255),
            Op::Len { .. } | Op::StringLen => Range::LENGTH,
            _ if crate::ir::is_comparison(op) => Range::FLAG,
            _ => Range::ANY,
        }
    }
}

#[cfg(test)]
mod tests {
    use symbel_bytecode::scalar::int_binary;

    use super::*;

    const EDGES: [i64; 11] =
        [i64::MIN, i64::MIN + 1, -7, -1, 0, 1, 2, 7, 63, i64::MAX - 1, i64::MAX];

    /// Each range between two edges, with each edge that lies in it.
    fn samples() -> Vec<(Range, i64)> {
        let ranges = EDGES.into_iter().flat_map(|lo| EDGES.map(|hi| Range::new(lo, hi)));
        let pairs = ranges.flat_map(|range| EDGES.map(|value| (range, value)));
        pairs.filter(|&(range, value)| holds(range, value)).collect()
    }

    fn holds(range: Range, value: i64) -> bool {
        (range.lo..=range.hi).contains(&value) && !(range.skips_zero && value == 0)
    }

    #[test]
    fn a_range_holds_every_result() {
        use Op::{Add, And, Div, FloorMod, Max, Min, Mul, Or, Rem, Shr, Sub, Ushr, Xor};
        let samples = samples();
        for (&(a, x), &(b, y)) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
            for op in [Add, Sub, Mul, Div, Rem, FloorMod, And, Or, Xor, Shr, Ushr, Min, Max] {
                if let Some(Ok(result)) = int_binary(op, x, y) {
                    assert!(
                        holds(Range::of(op, a, b), result),
                        "{op:?} {x} in {a:?}, {y} in {b:?}"
                    );
                }
            }
            let outcome = [LESS, EQUAL, GREATER][(x.cmp(&y) as i8 + 1) as usize];
            assert_ne!(a.compare(b) & outcome, 0, "{x} in {a:?}, {y} in {b:?}");
            for order in (1..=ANY_ORDER).filter(|order| order & outcome != 0) {
                assert!(holds(a.given(order, b), x), "{order}: {x} in {a:?}, {y} in {b:?}");
            }
        }
    }
}

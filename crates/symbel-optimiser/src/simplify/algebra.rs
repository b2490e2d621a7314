//! Identities of integers, floats and vectors. Those of floats are exact for every value.

use symbel_bytecode::Operand::{Float, Int};
use symbel_bytecode::{Op, Operand, scalar};

use super::Outcome::{self, Keep, Remove, Replace, Retry};
use super::Simplifier;
use super::facts::Definition;
use super::range::{ANY_ORDER, EQUAL, LESS, Order, Range, order_of};
use crate::ir::{Check, Inst};

const SHIFT_COUNTS: Range = Range::new(0, 63);

impl Simplifier<'_> {
    /// Applies one identity. Each leads towards a normal form, so retrying ends.
    pub(super) fn rewrite(&mut self, inst: &mut Inst) -> Outcome {
        use Op::*;
        if inst.args.first().is_some_and(|first| first.reg().is_none())
            && let Some(folded) = scalar::fold(inst.op, &inst.args)
        {
            return folded.map_or(Keep, Replace);
        }
        let Definition(op, a, b) = Definition::of(inst);
        let commutes = matches!(op, Add | Mul | And | Or | Xor | Min | Max | Eq | Ne | Same)
            || matches!(op, FAdd | FMul | FEq | FNe);
        if commutes && a.reg().is_none() && b.reg().is_some() {
            return rewritten(inst, op, &[b, a]);
        }
        match op {
            Move => Replace(a),
            Select => self.select(inst),
            Require { .. } if self.facts.range(a).is_nonzero() => Remove,
            Add | Sub | Mul => self.arithmetic(inst),
            Div | Rem | FloorMod => self.division(inst),
            And | Or | Xor | Shl | Shr | Ushr => self.bitwise(inst),
            Min | Max => match self.facts.order(a, b) {
                order if order & LESS == 0 => Replace(if op == Min { b } else { a }),
                order if order <= LESS | EQUAL => Replace(if op == Min { a } else { b }),
                _ => Keep,
            },
            Abs if self.facts.range(a).lo >= 0 => Replace(a),
            Eq | Ne | Lt | Le => self.comparison(inst),
            // This is how `libm` squares.
            Pow if b == Operand::float(2.0) => rewritten(inst, FMul, &[a, a]),
            FMul | FDiv | FSub | FNeg | Narrow | ToInt => self.float(inst),
            VLane { .. } | VSplat | VWith { .. } => self.vector(inst),
            _ => self.reference(inst),
        }
    }

    /// Whether the test that an instruction makes is known to pass.
    pub(super) fn check_of(&self, inst: &Inst) -> Check {
        let Definition(op, a, b) = Definition::of(inst);
        let passes = match op {
            Op::Div | Op::Rem | Op::FloorMod => self.facts.range(b).is_nonzero(),
            Op::Shl | Op::Shr | Op::Ushr => self.facts.range(b).is_within(SHIFT_COUNTS),
            Op::Unwrap => return self.check_of_unwrap(a),
            _ => false,
        };
        match b {
            _ if !passes => Check::Needed,
            Operand::Reg(_) => Check::Passed,
            _ => Check::Never,
        }
    }

    fn is_read_once(&self, value: Operand) -> bool {
        value.reg().is_some_and(|reg| self.uses[reg.index()] == 1)
    }

    fn is_flag(&self, value: Operand) -> bool {
        self.facts.range(value).is_within(Range::FLAG)
    }

    fn select(&self, inst: &mut Inst) -> Outcome {
        let (condition, yes, no) = (inst.args[0], inst.args[1], inst.args[2]);
        if yes == no || self.facts.range(condition).is_nonzero() {
            return Replace(yes);
        }
        match (self.facts.definition(condition), yes, no) {
            _ if condition == Int(0) => Replace(no),
            (_, Int(1), Int(0)) => rewritten(inst, Op::Ne, &[condition, Int(0)]),
            (_, Int(0), Int(1)) => rewritten(inst, Op::Eq, &[condition, Int(0)]),
            (Definition(Op::Lt | Op::Le, a, b), ..) if (a, b) == (yes, no) => {
                rewritten(inst, Op::Min, &[a, b])
            }
            (Definition(Op::Lt | Op::Le, a, b), ..) if (a, b) == (no, yes) => {
                rewritten(inst, Op::Max, &[a, b])
            }
            _ if !self.is_flag(condition) => Keep,
            _ => match self.facts.definition(yes) {
                Definition(Op::Add, base, Int(step @ (1 | -1))) if base == no => {
                    rewritten(inst, if step == 1 { Op::Add } else { Op::Sub }, &[no, condition])
                }
                _ => Keep,
            },
        }
    }

    fn arithmetic(&self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        match (op, self.facts.definition(a), b) {
            (Op::Add, _, Int(0)) | (Op::Mul, _, Int(1)) => Replace(a),
            (Op::Mul, _, Int(0)) => Replace(b),
            (Op::Sub, ..) if a == b => Replace(Int(0)),
            (Op::Sub, _, Int(n)) => rewritten(inst, Op::Add, &[a, Int(n.wrapping_neg())]),
            (Op::Sub, Definition(Op::Add, x, y), _) if y == b => Replace(x),
            (Op::Sub, Definition(Op::Add, x, y), _) if x == b => Replace(y),
            // With other readers, `x` would outlive its successor and a counter would need a copy.
            (Op::Add, Definition(Op::Add, x, Int(m)), Int(n)) if self.is_read_once(a) => {
                rewritten(inst, op, &[x, Int(m.wrapping_add(n))])
            }
            (Op::Mul, Definition(Op::Mul, x, Int(m)), Int(n)) if self.is_read_once(a) => {
                rewritten(inst, op, &[x, Int(m.wrapping_mul(n))])
            }
            _ => Keep,
        }
    }

    fn division(&self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        let Int(divisor @ 1..) = b else { return Keep };
        let dividend = self.facts.range(a);
        if divisor == 1 {
            Replace(if op == Op::Div { a } else { Int(0) })
        } else if dividend.is_within(Range::new(0, divisor - 1)) {
            Replace(if op == Op::Div { Int(0) } else { a })
        } else if divisor.count_ones() == 1 && (dividend.lo >= 0 || op == Op::FloorMod) {
            match op {
                Op::Div => rewritten(inst, Op::Shr, &[a, Int(divisor.ilog2().into())]),
                _ => rewritten(inst, Op::And, &[a, Int(divisor - 1)]),
            }
        } else if op == Op::FloorMod && dividend.lo >= 0 {
            rewritten(inst, Op::Rem, &[a, b])
        } else {
            Keep
        }
    }

    fn bitwise(&self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        match (op, b) {
            (Op::And, Int(0)) | (Op::Or, Int(-1)) => Replace(b),
            (_, Int(0)) | (Op::And, Int(-1)) => Replace(a),
            (Op::And | Op::Or, _) if a == b => Replace(a),
            (Op::Xor, _) if a == b => Replace(Int(0)),
            (Op::Xor, Int(1)) if self.is_flag(a) => rewritten(inst, Op::Eq, &[a, Int(0)]),
            (Op::And, Int(mask @ 1..))
                if mask & mask.wrapping_add(1) == 0
                    && self.facts.range(a).is_within(Range::new(0, mask)) =>
            {
                Replace(a)
            }
            _ => Keep,
        }
    }

    fn comparison(&self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        let wanted: Order = order_of(op).unwrap_or(ANY_ORDER);
        let possible = self.facts.order(a, b);
        if possible & wanted == 0 || possible & !wanted == 0 {
            return Replace(Int((possible & wanted != 0).into()));
        }
        if op == Op::Le && self.is_earlier_length(a, b) {
            return Replace(Int(1));
        }
        let (Op::Eq | Op::Ne, Int(n @ (0 | 1))) = (op, b) else { return Keep };
        if !self.is_flag(a) {
            return Keep;
        }
        if (op == Op::Ne) == (n == 0) {
            return Replace(a);
        }
        match self.facts.definition(a) {
            Definition(Op::Eq, x, y) => rewritten(inst, Op::Ne, &[x, y]),
            Definition(Op::Ne, x, y) => rewritten(inst, Op::Eq, &[x, y]),
            Definition(Op::Lt, x, y) => rewritten(inst, Op::Le, &[y, x]),
            Definition(Op::Le, x, y) => rewritten(inst, Op::Lt, &[y, x]),
            Definition(Op::FEq, x, y) => rewritten(inst, Op::FNe, &[x, y]),
            Definition(Op::FNe, x, y) => rewritten(inst, Op::FEq, &[x, y]),
            _ if op == Op::Ne => rewritten(inst, Op::Eq, &[a, Int(0)]),
            _ => Keep,
        }
    }

    /// Whether `before` is what `length` was a round earlier, in a loop that cannot shrink the array.
    fn is_earlier_length(&self, before: Operand, length: Operand) -> bool {
        match (self.facts.definition(before), self.facts.definition(length)) {
            (
                Definition(Definition::CARRIED, first, later),
                Definition(Op::Len { ty }, array, _),
            ) => later == length && self.available.has_grown(ty, array, first, length),
            _ => false,
        }
    }

    fn float(&self, inst: &mut Inst) -> Outcome {
        /// The integers that a float holds exactly.
        const EXACT: Range = Range::new(-(1 << 53), 1 << 53);
        let Definition(op, a, b) = Definition::of(inst);
        match (op, self.facts.definition(a), b) {
            (Op::FMul, _, Float(factor)) if factor.get() == 1.0 => Replace(a),
            (Op::FSub, _, Float(term)) if term.0 == 0 => Replace(a),
            (Op::FDiv, _, Float(divisor)) if has_exact_reciprocal(divisor.get()) => {
                rewritten(inst, Op::FMul, &[a, Operand::float(divisor.get().recip())])
            }
            (Op::FNeg, Definition(Op::FNeg, x, _), _) => Replace(x),
            (Op::Narrow, Definition(Op::Narrow | Op::VLane { .. } | Op::VDot, ..), _) => Replace(a),
            (Op::ToInt, Definition(Op::ToFloat, x, _), _)
                if self.facts.range(x).is_within(EXACT) =>
            {
                Replace(x)
            }
            _ => Keep,
        }
    }

    fn vector(&self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        match (op, self.facts.definition(a)) {
            (Op::VLane { .. }, Definition(Op::VSplat, x, _))
            | (Op::VLane { lane: 0 }, Definition(Op::VNew, x, _))
            | (Op::VLane { lane: 1 }, Definition(Op::VNew, _, x))
            | (Op::VSplat, Definition(Op::Narrow, x, _)) => {
                rewritten(inst, if op == Op::VSplat { op } else { Op::Narrow }, &[x])
            }
            (Op::VLane { lane }, Definition(Op::VWith { lane: set }, _, x)) if lane == set => {
                rewritten(inst, Op::Narrow, &[x])
            }
            (Op::VWith { .. }, Definition(inner, x, _)) if inner == op && self.is_read_once(a) => {
                rewritten(inst, op, &[x, b])
            }
            _ => Keep,
        }
    }
}

pub(super) fn rewritten(inst: &mut Inst, op: Op, args: &[Operand]) -> Outcome {
    inst.rewrite(op, args);
    Retry
}

/// Whether `value` is a power of two whose reciprocal is one too.
fn has_exact_reciprocal(value: f64) -> bool {
    value.is_normal() && value.recip().is_normal() && value.to_bits().trailing_zeros() >= 52
}

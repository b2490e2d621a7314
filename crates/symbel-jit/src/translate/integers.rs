//! Integer arithmetic and comparisons, with the range of each result.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, Opcode, Value};
use symbel_bytecode::Op;
use symbel_vm::abi::Trap;

use super::Translator;
use super::facts::{Range, Test};

impl Translator<'_> {
    /// `value`, or the constant that it must be, now known to lie in `range`.
    pub(super) fn bounded(&mut self, value: Value, range: Range) -> Value {
        self.facts.narrow(value, range);
        range.constant().map_or(value, |constant| self.int(constant))
    }

    /// The operations on two integers that cannot fail.
    pub(super) fn arithmetic(&mut self, op: Op, a: Value, b: Value) -> Value {
        let (of_a, of_b) = (self.facts.range(a), self.facts.range(b));
        if op == Op::Xor && of_b == Range::exactly(1) && of_a == Range::BOOL {
            let zero = self.int(0);
            return self.compare(IntCC::Equal, a, zero);
        }
        let as_wide_as_both = || {
            let both = of_a.union(of_b);
            if both.lo < 0 {
                Range::ANY
            } else {
                Range::up_to(i64::MAX >> (both.hi | 1).leading_zeros().saturating_sub(1))
            }
        };
        let ins = self.code.ins();
        let (value, range) = match op {
            Op::Add => (ins.iadd(a, b), of_a.combine(of_b, i64::checked_add)),
            Op::Sub => (ins.isub(a, b), of_a.combine(of_b, i64::checked_sub)),
            Op::Mul => (self.multiply(a, b), of_a.combine(of_b, i64::checked_mul)),
            Op::Min => (ins.smin(a, b), of_a.combine(of_b, |a, b| Some(a.min(b)))),
            Op::Max => (ins.smax(a, b), of_a.combine(of_b, |a, b| Some(a.max(b)))),
            Op::And => {
                let masks = [of_a, of_b].into_iter().filter(|range| range.lo >= 0);
                (ins.band(a, b), masks.map(|mask| mask.hi).min().map_or(Range::ANY, Range::up_to))
            }
            Op::Or => (ins.bor(a, b), as_wide_as_both()),
            _ => (ins.bxor(a, b), as_wide_as_both()),
        };
        let value = self.bounded(value, range);
        // Such as `a.len - 1`, which is an index wherever it is not negative.
        let decreases = (op == Op::Sub && of_b.lo > 0) || (op == Op::Add && of_b.hi < 0);
        if decreases && range != Range::ANY {
            self.facts.assume(Test::less(value, a));
        }
        value
    }

    pub(super) fn multiply(&mut self, a: Value, b: Value) -> Value {
        match (self.code.constant(a), self.code.constant(b)) {
            (_, Some(factor)) => self.code.times(a, factor),
            (Some(factor), _) => self.code.times(b, factor),
            _ => self.code.ins().imul(a, b),
        }
    }

    pub(super) fn add_constant(&mut self, a: Value, constant: i64) -> Value {
        let constant = self.int(constant);
        self.arithmetic(Op::Add, a, constant)
    }

    pub(super) fn int_unary(&mut self, op: Op, a: Value) -> Value {
        let Range { lo, hi } = self.facts.range(a);
        let magnitude = lo.checked_neg().map_or(Range::ANY, |least| Range::up_to(least.max(hi)));
        let (value, range) = match op {
            Op::Abs => (self.code.ins().iabs(a), magnitude),
            Op::CountOnes => (self.code.ins().popcnt(a), Range::up_to(64)),
            _ => (self.code.ins().ctz(a), Range::up_to(64)),
        };
        self.bounded(value, range)
    }

    pub(super) fn shift(&mut self, op: Op, a: Value, count: Value) -> Value {
        let width = self.int(64);
        self.guard(Test::within(count, width), Trap::ShiftCount, &[count]);
        let (of_a, of_count) = (self.facts.range(a), self.facts.range(count));
        let shifted_right = of_a.combine(of_count, |a, count| a.checked_shr(count as u32));
        let (value, range) = match op {
            Op::Shl => {
                let scaled = |a: i64, count| a.checked_mul(2i64.checked_pow(count as u32)?);
                (self.code.ins().ishl(a, count), of_a.combine(of_count, scaled))
            }
            Op::Shr => (self.code.ins().sshr(a, count), shifted_right),
            _ => {
                let greatest =
                    u64::MAX.checked_shr(of_count.lo as u32).and_then(|bits| bits.try_into().ok());
                let range = if of_a.lo >= 0 {
                    shifted_right
                } else {
                    greatest.map_or(Range::ANY, Range::up_to)
                };
                (self.code.ins().ushr(a, count), range)
            }
        };
        self.bounded(value, range)
    }

    pub(super) fn compare(&mut self, relation: IntCC, a: Value, b: Value) -> Value {
        let against_zero = match (self.code.constant(a), self.code.constant(b)) {
            (_, Some(0)) => Some(a),
            (Some(0), _) => Some(b),
            _ => None,
        };
        let test = match (relation, against_zero) {
            (IntCC::NotEqual, Some(value)) => self.is_true(value),
            (IntCC::Equal, Some(value)) => self.is_true(value).negated(),
            _ => Test { relation, a, b },
        };
        if let Some(outcome) = self.facts.decide(test) {
            return self.int(outcome.into());
        }
        let flag = self.code.ins().icmp(test.relation, test.a, test.b);
        self.flag_to_int(flag)
    }

    pub(super) fn flag_to_int(&mut self, flag: Value) -> Value {
        let value = self.code.ins().uextend(I64, flag);
        self.bounded(value, Range::BOOL)
    }

    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let test = self.is_true(condition);
        if let Some(outcome) = self.facts.decide(test) {
            return if outcome { yes } else { no };
        }
        let (flag, is_inverted) = self.flag(test);
        let (first, second) = if is_inverted { (no, yes) } else { (yes, no) };
        let value = self.code.ins().select(flag, first, second);
        self.bounded(value, self.facts.range(yes).union(self.facts.range(no)))
    }

    /// The cheapest and most telling test of whether `value` is not zero.
    pub(super) fn is_true(&mut self, value: Value) -> Test {
        if let Some(&(dividend, mask)) = self.low_bits.get(&value) {
            let bits = self.code.ins().band_imm_s(dividend, mask);
            return self.test(IntCC::NotEqual, bits, 0);
        }
        let flag = match self.code.definition(value) {
            Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => Some(arg),
            _ => self.as_guarded_value(value).map(|(flag, _)| flag),
        };
        match flag.and_then(|flag| self.code.definition(flag)) {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => {
                Test { relation: cond, a, b }
            }
            _ => self.test(IntCC::NotEqual, value, 0),
        }
    }

    /// The flag and the content of a value that is either something positive or zero, as a cast is.
    pub(super) fn as_guarded_value(&self, value: Value) -> Option<(Value, Value)> {
        let InstructionData::Ternary { opcode: Opcode::Select, args: [flag, yes, no] } =
            self.code.definition(value)?
        else {
            return None;
        };
        (self.code.constant(no) == Some(0) && self.facts.range(yes).lo > 0).then_some((flag, yes))
    }

    pub(super) fn branch_on(&mut self, test: Test, yes: (Block, &[Value]), no: (Block, &[Value])) {
        let (flag, is_inverted) = self.flag(test);
        if is_inverted { self.code.branch(flag, no, yes) } else { self.code.branch(flag, yes, no) }
    }

    /// A condition for Cranelift, and whether it says the opposite of `test`.
    fn flag(&mut self, test: Test) -> (Value, bool) {
        if let Some(outcome) = self.facts.decide(test) {
            return (self.code.int(outcome.into()), false);
        }
        // Not every target has the opposite of each comparison of floats.
        if let Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) =
            self.code.definition(test.a)
            && let Some(InstructionData::FloatCompare { .. }) = self.code.definition(arg)
            && self.code.constant(test.b) == Some(0)
            && matches!(test.relation, IntCC::Equal | IntCC::NotEqual)
        {
            return (arg, test.relation == IntCC::Equal);
        }
        (self.code.ins().icmp(test.relation, test.a, test.b), false)
    }
}

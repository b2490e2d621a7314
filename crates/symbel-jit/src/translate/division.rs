//! Quotients and remainders. A constant divisor becomes a shift or a multiplication.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::Op;
use symbel_vm::abi::Trap;

use super::Translator;
use super::facts::{Range, Test};

impl Translator<'_> {
    pub(super) fn divide(&mut self, op: Op, a: Value, b: Value) -> Value {
        let is_divisor = self.test(IntCC::NotEqual, b, 0);
        self.guard(is_divisor, Trap::DivideByZero, &[a]);
        let (of_a, of_b) = (self.facts.range(a), self.facts.range(b));
        let is_positive = of_b.lo > 0;
        if op == Op::Div {
            let value = self.quotient(a, b);
            return self.bounded(
                value,
                if is_positive { of_a.combine(of_b, i64::checked_div) } else { Range::ANY },
            );
        }
        let floors = op == Op::FloorMod && !(is_positive && of_a.lo >= 0);
        let value =
            match self.code.constant(b).filter(|&power| power > 0 && power.count_ones() == 1) {
                Some(power) if floors || of_a.lo >= 0 => self.code.ins().band_imm_s(a, power - 1),
                Some(power) => {
                    let value = self.remainder(a, b);
                    self.low_bits.insert(value, (a, power - 1));
                    value
                }
                None if floors => self.floor_mod(a, b),
                None => self.remainder(a, b),
            };
        if !floors && of_a.lo >= 0 {
            self.facts.narrow(value, Range::up_to(of_a.hi));
        }
        if is_positive {
            self.facts.narrow(value, Range::at_least(if floors { 0 } else { 1 - of_b.hi.max(1) }));
            self.facts.assume(Test::less(value, b));
        }
        value
    }

    fn quotient(&mut self, a: Value, b: Value) -> Value {
        if let Some(divisor) = self.constant_divisor(b) {
            let quotient = self.quotient_by(a, divisor.unsigned_abs());
            return if divisor < 0 { self.code.ins().ineg(quotient) } else { quotient };
        }
        if self.are_natural(a, b) {
            return self.code.ins().udiv(a, b);
        }
        // The machine refuses to divide the least integer by -1.
        let is_ordinary = self.test(IntCC::NotEqual, b, -1);
        if self.facts.proves(is_ordinary) || !self.facts.range(a).contains(i64::MIN) {
            return self.code.ins().sdiv(a, b);
        }
        self.unless(
            is_ordinary,
            |this| Some(this.code.ins().sdiv(a, b)),
            |this| Some(this.code.ins().ineg(a)),
        )
        .expect("both paths give a value")
    }

    fn quotient_by(&mut self, a: Value, divisor: u64) -> Value {
        let (is_natural, shift) = (self.facts.range(a).lo >= 0, i64::from(divisor.ilog2()));
        if divisor == 1 {
            return a;
        }
        if divisor.is_power_of_two() {
            let mut dividend = a;
            if !is_natural {
                // A shift rounds down, so a negative dividend first gains one less than the divisor.
                let sign = self.code.ins().sshr_imm_s(a, 63);
                let bias = self.code.ins().ushr_imm_s(sign, 64 - shift);
                dividend = self.code.ins().iadd(a, bias);
            }
            return self.code.ins().sshr_imm_s(dividend, shift);
        }
        // For dividends of 63 bits, this reciprocal is precise enough. Its top bit is always set.
        let reciprocal = self.code.int(((1u128 << (64 + shift)) / u128::from(divisor) + 1) as i64);
        if is_natural {
            let scaled = self.code.ins().umulhi(a, reciprocal);
            return self.code.ins().ushr_imm_s(scaled, shift);
        }
        // Read as signed, the reciprocal is 2 to the 64 too small.
        let short = self.code.ins().smulhi(a, reciprocal);
        let scaled = self.code.ins().iadd(short, a);
        let rounded_down = self.code.ins().sshr_imm_s(scaled, shift);
        let sign = self.code.ins().sshr_imm_s(a, 63);
        self.code.ins().isub(rounded_down, sign)
    }

    fn remainder(&mut self, a: Value, b: Value) -> Value {
        if self.constant_divisor(b).is_some() {
            let quotient = self.quotient(a, b);
            let whole = self.multiply(quotient, b);
            self.code.ins().isub(a, whole)
        } else if self.are_natural(a, b) {
            self.code.ins().urem(a, b)
        } else {
            self.code.ins().srem(a, b)
        }
    }

    fn floor_mod(&mut self, a: Value, b: Value) -> Value {
        let rest = self.remainder(a, b);
        let is_positive = self.facts.range(b).lo > 0;
        let signs = if is_positive { rest } else { self.code.ins().bxor(rest, b) };
        let differ = self.code.ins().sshr_imm_s(signs, 63);
        let correction = self.code.ins().band(differ, b);
        let corrected = self.code.ins().iadd(rest, correction);
        if is_positive { corrected } else { self.code.ins().select(rest, corrected, rest) }
    }

    fn constant_divisor(&self, value: Value) -> Option<i64> {
        self.code.constant(value).filter(|&divisor| divisor != 0)
    }

    fn are_natural(&self, a: Value, b: Value) -> bool {
        self.facts.range(a).lo >= 0 && self.facts.range(b).lo >= 0
    }
}

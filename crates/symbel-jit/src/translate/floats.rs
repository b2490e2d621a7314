//! Floats and vectors. What has no exact instruction calls the function in [`scalar`].
//!
//! Every vector is four lanes in a register. Those that its kind lacks hold anything.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F32X4, F64, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value};
use symbel_bytecode::{Instr, Op, scalar};
use symbel_vm::abi::Trap;

use super::Translator;
use crate::runtime;

/// How many instructions may lie between a sine and a cosine that are computed together.
const WAVE_DISTANCE: usize = 32;

impl Translator<'_> {
    pub(super) fn float_binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        match op {
            Op::FAdd | Op::VAdd => self.code.ins().fadd(a, b),
            Op::FSub | Op::VSub => self.code.ins().fsub(a, b),
            Op::FMul | Op::VMul => self.code.ins().fmul(a, b),
            Op::FDiv | Op::VDiv => self.code.ins().fdiv(a, b),
            Op::FMin | Op::FMax => {
                let (lesser, greater) = if op == Op::FMin { (a, b) } else { (b, a) };
                let takes_a = self.code.ins().fcmp(FloatCC::LessThan, lesser, greater);
                let chosen = self.code.ins().select(takes_a, a, b);
                if self.float_constant(b).is_some_and(|b| !b.is_nan()) {
                    return chosen;
                }
                let is_number = self.code.ins().fcmp(FloatCC::Ordered, b, b);
                self.code.ins().select(is_number, chosen, a)
            }
            _ => {
                let function = scalar::float_binary(op).expect("it is an operation on two floats");
                self.apply(runtime::apply_binary as *const (), function as *const (), &[a, b])
            }
        }
    }

    pub(super) fn float_unary(&mut self, op: Op, a: Value) -> Value {
        match op {
            Op::FNeg | Op::VNeg => self.code.ins().fneg(a),
            Op::FAbs => self.code.ins().fabs(a),
            Op::Sqrt => self.code.ins().sqrt(a),
            Op::Floor => self.code.ins().floor(a),
            Op::Ceil => self.code.ins().ceil(a),
            Op::Round => {
                // A whole half would also carry the float just below one half up to 1.
                let nearly_half = self.code.ins().f64const(0.5f64.next_down());
                let outwards = self.code.ins().fcopysign(nearly_half, a);
                let sum = self.code.ins().fadd(a, outwards);
                self.code.ins().trunc(sum)
            }
            Op::Narrow => {
                let lane = self.narrow(a);
                self.code.ins().fpromote(F64, lane)
            }
            _ => {
                let function = scalar::float_unary(op).expect("it is an operation on one float");
                self.apply(runtime::apply_unary as *const (), function as *const (), &[a])
            }
        }
    }

    /// A sine or a cosine. If `rest` soon wants the other, one call reduces the angle for both.
    pub(super) fn wave(&mut self, instr: &Instr, angle: Value, rest: &[Instr]) -> Value {
        let (index, other) = if instr.op == Op::Sin { (0, Op::Cos) } else { (1, Op::Sin) };
        if let Some(both) = self.waves.get(&angle) {
            return both[index];
        }
        let is_partner = |later: &Instr| later.op == other && later.args == instr.args;
        if !rest.iter().take(WAVE_DISTANCE).any(is_partner) {
            return self.float_unary(instr.op, angle);
        }
        let helper = self.code.address(runtime::sin_cos as *const ());
        let slot = self.code.frame_area(&mut self.slots, 8);
        let sine = self.code.call_host(helper, &[angle, slot], Some(F64))[0];
        let both = [sine, self.code.load(F64, slot, 0)];
        self.waves.insert(angle, both);
        both[index]
    }

    fn apply(&mut self, helper: *const (), function: *const (), args: &[Value]) -> Value {
        let [helper, function] = [helper, function].map(|address| self.code.address(address));
        self.code.call_host(helper, &[&[function], args].concat(), Some(F64))[0]
    }

    pub(super) fn float_compare(&mut self, op: Op, a: Value, b: Value) -> Value {
        let relation = match op {
            Op::FEq => FloatCC::Equal,
            Op::FNe => FloatCC::NotEqual,
            Op::FLt => FloatCC::LessThan,
            _ => FloatCC::LessThanOrEqual,
        };
        let (a, b) = self.exact_lane(a).zip(self.exact_lane(b)).unwrap_or((a, b));
        let flag = self.code.ins().fcmp(relation, a, b);
        self.flag_to_int(flag)
    }

    pub(super) fn float_to_int(&mut self, a: Value) -> Value {
        let no_integer = self.trap(Trap::NotAnInt, &[a]);
        let least = i64::MIN as f64;
        for (relation, bound) in [(FloatCC::GreaterThanOrEqual, least), (FloatCC::LessThan, -least)]
        {
            let bound = self.code.ins().f64const(bound);
            let is_inside = self.code.ins().fcmp(relation, a, bound);
            self.code.require(is_inside, no_integer);
        }
        self.code.ins().fcvt_to_sint_sat(I64, a)
    }

    /// A vector with these lanes, and the first in all the others.
    pub(super) fn vector(&mut self, lanes: &[Value]) -> Value {
        let first = self.narrow(lanes[0]);
        let vector = self.code.ins().splat(F32X4, first);
        (1..)
            .zip(&lanes[1..])
            .fold(vector, |vector, (lane, &value)| self.with_lane(vector, lane, value))
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u32) -> Value {
        let value = self.code.ins().extractlane(vector, lane as u8);
        self.code.ins().fpromote(F64, value)
    }

    pub(super) fn with_lane(&mut self, vector: Value, lane: u32, value: Value) -> Value {
        let value = self.narrow(value);
        self.code.ins().insertlane(vector, value, lane as u8)
    }

    pub(super) fn dot(&mut self, a: Value, b: Value, lanes: usize) -> Value {
        let products = self.code.ins().fmul(a, b);
        let mut sum = self.code.ins().extractlane(products, 0);
        for lane in 1..lanes {
            let product = self.code.ins().extractlane(products, lane as u8);
            sum = self.code.ins().fadd(sum, product);
        }
        self.code.ins().fpromote(F64, sum)
    }

    pub(super) fn vectors_equal(&mut self, a: Value, b: Value, lanes: usize) -> Value {
        let differing = self.code.ins().fcmp(FloatCC::NotEqual, a, b);
        let bits = self.code.ins().vhigh_bits(I64, differing);
        let (bits, zero) = (self.code.ins().band_imm_s(bits, (1 << lanes) - 1), self.int(0));
        self.compare(IntCC::Equal, bits, zero)
    }

    /// `value` rounded to the precision of a lane.
    fn narrow(&mut self, value: Value) -> Value {
        if let Some(constant) = self.float_constant(value) {
            return self.code.ins().f32const(constant as f32);
        }
        self.exact_lane(value).unwrap_or_else(|| self.code.ins().fdemote(F32, value))
    }

    /// `value` as a lane, if it is known to lose nothing as one.
    fn exact_lane(&mut self, value: Value) -> Option<Value> {
        if let Some(InstructionData::Unary { opcode: Opcode::Fpromote, arg }) =
            self.code.definition(value)
        {
            return Some(arg);
        }
        let constant = self
            .float_constant(value)
            .filter(|&constant| f64::from(constant as f32) == constant)?;
        Some(self.code.ins().f32const(constant as f32))
    }

    fn float_constant(&self, value: Value) -> Option<f64> {
        let InstructionData::UnaryIeee64 { imm, .. } = self.code.definition(value)? else {
            return None;
        };
        Some(f64::from_bits(imm.bits()))
    }
}

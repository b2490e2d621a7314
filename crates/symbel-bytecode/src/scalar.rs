//! The one meaning of each arithmetic operation.
//!
//! The constant folder and the interpreter call these functions, and native code calls them for
//! whatever has no exact machine instruction. Plain `+`, `&` and `<` need no function of their own.

use std::fmt;

use crate::{Op, Operand};

/// Why an arithmetic operation has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undefined {
    /// This dividend was divided by zero.
    DivideByZero(i64),
    /// A shift by this count.
    ShiftCount(i64),
    /// This float has no integer.
    NotAnInt(f64),
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Undefined::DivideByZero(dividend) => write!(f, "cannot divide {dividend} by zero"),
            Undefined::ShiftCount(count) => {
                write!(f, "cannot shift by {count}: the count must be 0 to 63")
            }
            Undefined::NotAnInt(value) => write!(f, "cannot convert {value:?} to an int"),
        }
    }
}

impl std::error::Error for Undefined {}

/// [`Op::Div`].
#[inline]
pub fn div(a: i64, b: i64) -> Result<i64, Undefined> {
    if b == 0 { Err(Undefined::DivideByZero(a)) } else { Ok(a.wrapping_div(b)) }
}

/// [`Op::Rem`].
#[inline]
pub fn rem(a: i64, b: i64) -> Result<i64, Undefined> {
    if b == 0 { Err(Undefined::DivideByZero(a)) } else { Ok(a.wrapping_rem(b)) }
}

/// [`Op::FloorMod`].
#[inline]
pub fn floor_mod(a: i64, b: i64) -> Result<i64, Undefined> {
    rem(a, b).map(|rest| if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest })
}

/// Checks the count of a shift.
#[inline]
pub fn shift_count(count: i64) -> Result<u32, Undefined> {
    if (0..64).contains(&count) { Ok(count as u32) } else { Err(Undefined::ShiftCount(count)) }
}

/// [`Op::ToInt`].
#[inline]
pub fn to_int(value: f64) -> Result<i64, Undefined> {
    const BOUND: f64 = -(i64::MIN as f64);
    if (-BOUND..BOUND).contains(&value) {
        Ok(value as i64)
    } else {
        Err(Undefined::NotAnInt(value))
    }
}

/// [`Op::FRem`]: C's `fmod`, without its long division where the quotient is small.
#[inline]
pub fn float_rem(a: f64, b: f64) -> f64 {
    const SPLIT: u32 = 26;
    let (dividend, divisor) = (a.abs(), b.abs());
    if dividend < divisor {
        return a;
    }
    let quotient = dividend / divisor;
    if !(quotient < f64::from(1 << SPLIT) && dividend < f64::MAX / 2.0) {
        return libm::fmod(a, b);
    }
    // Either half of the divisor times the count fits a float, so no step rounds.
    let count = f64::from(quotient as i32);
    let high = f64::from_bits(divisor.to_bits() & (!0 << (SPLIT + 1)));
    let rest = (dividend - count * high) - count * (divisor - high);
    // The quotient may have been rounded up to a whole number.
    (if rest < 0.0 { rest + divisor } else { rest }).copysign(a)
}

/// [`Op::FFloorMod`].
#[inline]
pub fn float_floor_mod(a: f64, b: f64) -> f64 {
    let rest = float_rem(a, b);
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}

/// [`Op::FMin`]. Unlike `f64::min`, it fixes which zero comes out.
#[inline]
pub fn float_min(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() { a } else { b }
}

/// [`Op::FMax`]. Unlike `f64::max`, it fixes which zero comes out.
#[inline]
pub fn float_max(a: f64, b: f64) -> f64 {
    if a > b || b.is_nan() { a } else { b }
}

/// [`Op::Sin`] and [`Op::Cos`] at once.
#[inline]
pub fn sin_cos(angle: f64) -> (f64, f64) {
    libm::sincos(angle)
}

/// [`Op::VDot`], over the first `lanes` lanes.
#[inline]
pub fn dot(a: [f32; 4], b: [f32; 4], lanes: usize) -> f64 {
    f64::from((1..lanes).fold(a[0] * b[0], |sum, lane| sum + a[lane] * b[lane]))
}

/// The function behind an operation from a float to a float.
#[inline]
pub fn float_unary(op: Op) -> Option<fn(f64) -> f64> {
    Some(match op {
        Op::FNeg => |a| -a,
        Op::FAbs => f64::abs,
        Op::Sqrt => f64::sqrt,
        Op::Floor => f64::floor,
        Op::Ceil => f64::ceil,
        Op::Round => f64::round,
        Op::Narrow => |a| f64::from(a as f32),
        Op::Exp => libm::exp,
        Op::Log => libm::log,
        Op::Sin => libm::sin,
        Op::Cos => libm::cos,
        Op::Tan => libm::tan,
        Op::Asin => libm::asin,
        Op::Acos => libm::acos,
        Op::Atan => libm::atan,
        _ => return None,
    })
}

/// The function behind an operation from two floats to a float.
#[inline]
pub fn float_binary(op: Op) -> Option<fn(f64, f64) -> f64> {
    Some(match op {
        Op::FAdd => |a, b| a + b,
        Op::FSub => |a, b| a - b,
        Op::FMul => |a, b| a * b,
        Op::FDiv => |a, b| a / b,
        Op::FRem => float_rem,
        Op::FFloorMod => float_floor_mod,
        Op::FMin => float_min,
        Op::FMax => float_max,
        Op::Pow => libm::pow,
        Op::Atan2 => libm::atan2,
        _ => return None,
    })
}

/// The result of an operation on two integers; `None` if `op` is no such operation.
#[inline(always)]
pub fn int_binary(op: Op, a: i64, b: i64) -> Option<Result<i64, Undefined>> {
    Some(match op {
        Op::Add => Ok(a.wrapping_add(b)),
        Op::Sub => Ok(a.wrapping_sub(b)),
        Op::Mul => Ok(a.wrapping_mul(b)),
        Op::Div => div(a, b),
        Op::Rem => rem(a, b),
        Op::FloorMod => floor_mod(a, b),
        Op::And => Ok(a & b),
        Op::Or => Ok(a | b),
        Op::Xor => Ok(a ^ b),
        Op::Shl => shift_count(b).map(|count| a << count),
        Op::Shr => shift_count(b).map(|count| a >> count),
        Op::Ushr => shift_count(b).map(|count| (a as u64 >> count) as i64),
        Op::Min => Ok(a.min(b)),
        Op::Max => Ok(a.max(b)),
        Op::Eq => Ok((a == b).into()),
        Op::Ne => Ok((a != b).into()),
        Op::Lt => Ok((a < b).into()),
        Op::Le => Ok((a <= b).into()),
        _ => return None,
    })
}

/// Computes a scalar operation on constants; `None` if it is not one, or they are not constants.
#[inline]
pub fn fold(op: Op, args: &[Operand]) -> Option<Result<Operand, Undefined>> {
    let int = |value: i64| Ok(Operand::Int(value));
    Some(match (op, args) {
        (_, &[Operand::Int(a), Operand::Int(b)]) => int_binary(op, a, b)?.map(Operand::Int),
        (Op::Abs, &[Operand::Int(a)]) => int(a.wrapping_abs()),
        (Op::CountOnes, &[Operand::Int(a)]) => int(a.count_ones().into()),
        (Op::TrailingZeros, &[Operand::Int(a)]) => int(a.trailing_zeros().into()),
        (Op::ToFloat, &[Operand::Int(a)]) => Ok(Operand::float(a as f64)),
        (Op::ToInt, &[Operand::Float(a)]) => to_int(a.get()).map(Operand::Int),
        (_, &[Operand::Float(a)]) => Ok(Operand::float(float_unary(op)?(a.get()))),
        (_, &[Operand::Float(a), Operand::Float(b)]) => {
            let (a, b) = (a.get(), b.get());
            match op {
                Op::FEq => int((a == b).into()),
                Op::FNe => int((a != b).into()),
                Op::FLt => int((a < b).into()),
                Op::FLe => int((a <= b).into()),
                _ => Ok(Operand::float(float_binary(op)?(a, b))),
            }
        }
        _ => return None,
    })
}

//! Operations on integers and floats. Their meaning is that of [`scalar`].

use symbel_bytecode::{Op, scalar};

use super::{Expr, exprs};
use crate::interp::machine::{Machine, Outcome};
use crate::interp::shape::*;
use crate::interp::value::Class;

exprs! {
    m;
    Add<A: Int, B: Int> -> Int = |a, b| a.wrapping_add(b);
    Sub<A: Int, B: Int> -> Int = |a, b| a.wrapping_sub(b);
    Mul<A: Int, B: Int> -> Int = |a, b| a.wrapping_mul(b);
    And<A: Int, B: Int> -> Int = |a, b| a & b;
    Or<A: Int, B: Int> -> Int = |a, b| a | b;
    Xor<A: Int, B: Int> -> Int = |a, b| a ^ b;
    Min<A: Int, B: Int> -> Int = |a, b| a.min(b);
    Max<A: Int, B: Int> -> Int = |a, b| a.max(b);
    Eq<A: Int, B: Int> -> Int = |a, b| (a == b) as i64;
    Ne<A: Int, B: Int> -> Int = |a, b| (a != b) as i64;
    Lt<A: Int, B: Int> -> Int = |a, b| (a < b) as i64;
    Le<A: Int, B: Int> -> Int = |a, b| (a <= b) as i64;
    Gt<A: Int, B: Int> -> Int = |a, b| (a > b) as i64;
    Ge<A: Int, B: Int> -> Int = |a, b| (a >= b) as i64;
    Abs<A: Int> -> Int = |a| a.wrapping_abs();
    CountOnes<A: Int> -> Int = |a| a.count_ones().into();
    TrailingZeros<A: Int> -> Int = |a| a.trailing_zeros().into();

    Div<A: Int, B: Int> -> Int = |a, b| fallible(m, scalar::div(a, b))?;
    Rem<A: Int, B: Int> -> Int = |a, b| fallible(m, scalar::rem(a, b))?;
    FloorMod<A: Int, B: Int> -> Int = |a, b| fallible(m, scalar::floor_mod(a, b))?;
    Shl<A: Int, B: Int> -> Int = |a, b| a << fallible(m, scalar::shift_count(b))?;
    Shr<A: Int, B: Int> -> Int = |a, b| a >> fallible(m, scalar::shift_count(b))?;
    Ushr<A: Int, B: Int> -> Int = |a, b| (a as u64 >> fallible(m, scalar::shift_count(b))?) as i64;
    ToInt<A: Float> -> Int = |a| fallible(m, scalar::to_int(a))?;

    DivBy<A: Int> -> Int = |a| quotient(a, m.wide(), m.operand());
    RemBy<A: Int> -> Int = |a| remainder(m, a).0;
    FloorModBy<A: Int> -> Int = |a| {
        let (rest, divisor) = remainder(m, a);
        rest + (divisor & rest >> 63)
    };
    DivPow2<A: Int> -> Int = |a| (a + (i64::from(m.operand()) & a >> 63)).wrapping_shr(m.operand());
    RemPow2<A: Int> -> Int = |a| {
        let mask = i64::from(m.operand());
        let bias = mask & a >> 63;
        ((a + bias) & mask) - bias
    };

    FAdd<A: Float, B: Float> -> Float = |a, b| a + b;
    FSub<A: Float, B: Float> -> Float = |a, b| a - b;
    FMul<A: Float, B: Float> -> Float = |a, b| a * b;
    FDiv<A: Float, B: Float> -> Float = |a, b| a / b;
    FMin<A: Float, B: Float> -> Float = |a, b| scalar::float_min(a, b);
    FMax<A: Float, B: Float> -> Float = |a, b| scalar::float_max(a, b);
    FEq<A: Float, B: Float> -> Int = |a, b| (a == b) as i64;
    FNe<A: Float, B: Float> -> Int = |a, b| (a != b) as i64;
    FLt<A: Float, B: Float> -> Int = |a, b| (a < b) as i64;
    FLe<A: Float, B: Float> -> Int = |a, b| (a <= b) as i64;
    FGt<A: Float, B: Float> -> Int = |a, b| (a > b) as i64;
    FGe<A: Float, B: Float> -> Int = |a, b| (a >= b) as i64;
    FNeg<A: Float> -> Float = |a| unary(Op::FNeg, a);
    FAbs<A: Float> -> Float = |a| unary(Op::FAbs, a);
    Sqrt<A: Float> -> Float = |a| unary(Op::Sqrt, a);
    Floor<A: Float> -> Float = |a| unary(Op::Floor, a);
    Narrow<A: Float> -> Float = |a| unary(Op::Narrow, a);
    ToFloat<A: Int> -> Float = |a| a as f64;
    Apply1<A: Float> -> Float = |a| m.function::<fn(f64) -> f64>()(a);
    Apply2<A: Float, B: Float> -> Float = |a, b| m.function::<fn(f64, f64) -> f64>()(a, b);
}

impl<T: Class, C: Expr<Int>, A: Expr<T>, B: Expr<T>> Expr<T> for Select<C, A, B> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<T::Value> {
        let (condition, yes, no) = (C::eval(m)?, A::eval(m)?, B::eval(m)?);
        Ok(std::hint::select_unpredictable(condition != 0, yes, no))
    }
}

/// Passes over the pad of an operation that can fail.
#[inline(always)]
fn fallible<T>(m: &mut Machine, result: Result<T, scalar::Undefined>) -> Outcome<T> {
    m.take(4);
    Ok(result?)
}

#[inline(always)]
fn unary(op: Op, a: f64) -> f64 {
    scalar::float_unary(op).expect("it takes one float")(a)
}

/// The multiplier and the shift that divide by `divisor`, which is above 1 (Granlund and Montgomery,
/// "Division by invariant integers using multiplication", figure 5.2).
pub fn reciprocal(divisor: i64) -> (i64, u32) {
    let shift = (divisor - 1).ilog2();
    (((1u128 << (64 + shift)) / divisor as u128 + 1) as i64, shift)
}

#[inline(always)]
fn quotient(a: i64, multiplier: i64, shift: u32) -> i64 {
    let high = ((i128::from(a) * i128::from(multiplier)) >> 64) as i64;
    a.wrapping_add(high).wrapping_shr(shift) - (a >> 63)
}

/// Gives the divisor too.
#[inline(always)]
fn remainder(m: &mut Machine, a: i64) -> (i64, i64) {
    let (quotient, divisor) = (quotient(a, m.wide(), m.operand()), m.wide());
    (a - quotient * divisor, divisor)
}

#[cfg(test)]
mod tests {
    use super::{quotient, reciprocal};

    #[test]
    fn a_reciprocal_divides_exactly() {
        let around_powers = (1..63).flat_map(|bit| [-1, 0, 1].map(|step| (1i64 << bit) + step));
        let numbers: Vec<i64> = (0..100).chain(around_powers).chain([i64::MAX]).collect();
        for &divisor in numbers.iter().filter(|&&number| number > 1) {
            let (multiplier, shift) = reciprocal(divisor);
            let last_multiple = i64::MAX / divisor * divisor;
            for &size in numbers.iter().chain(&[last_multiple, last_multiple - 1]) {
                for a in [size, -size, -size - 1] {
                    assert_eq!(quotient(a, multiplier, shift), a / divisor, "{a} / {divisor}");
                }
            }
        }
    }
}

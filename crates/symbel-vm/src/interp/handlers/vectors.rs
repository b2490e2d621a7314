//! Operations on vectors. All four lanes are computed, whatever the kind.

use symbel_bytecode::scalar;

use super::{Count, Expr, Place};
use crate::interp::machine::{Machine, Outcome};
use crate::interp::shape::*;
use crate::interp::value::{Class, Lanes};

/// A class of vector.
pub trait Vector: Class<Value = Lanes> {}

impl Vector for Pair {}
impl Vector for Quad {}

/// The number of lanes of a vector kind.
pub trait Width: Count {
    type Class: Vector;
}

impl Width for N2 {
    type Class = Pair;
}

impl Width for N3 {
    type Class = Quad;
}

impl Width for N4 {
    type Class = Quad;
}

macro_rules! by_lane {
    ($($part:ident = $operator:tt;)*) => {$(
        impl<T: Vector, A: Expr<T>, B: Expr<T>> Expr<T> for $part<A, B> {
            #[inline(always)]
            fn eval(m: &mut Machine) -> Outcome<Lanes> {
                let (a, b) = (A::eval(m)?, B::eval(m)?);
                Ok([a[0] $operator b[0], a[1] $operator b[1], a[2] $operator b[2], a[3] $operator b[3]])
            }
        }
    )*};
}

by_lane! { VAdd = +; VSub = -; VMul = *; VDiv = /; }

impl<T: Vector, A: Expr<T>> Expr<T> for VNeg<A> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<Lanes> {
        let a = A::eval(m)?;
        Ok([-a[0], -a[1], -a[2], -a[3]])
    }
}

impl<T: Vector, A: Expr<Float>> Expr<T> for VSplat<A> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<Lanes> {
        Ok([A::eval(m)? as f32; 4])
    }
}

impl<N: Width> Expr<N::Class> for VNew<N> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<Lanes> {
        let lanes = N::count(m);
        let (x, y) = (Float::load(m.slot()), Float::load(m.slot()));
        let z = if lanes > 2 { Float::load(m.slot()) } else { 0.0 };
        let w = if lanes > 3 { Float::load(m.slot()) } else { 0.0 };
        Ok([x as f32, y as f32, z as f32, w as f32])
    }
}

impl<P: Place> Expr<Float> for VLane<P> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<f64> {
        Ok(P::locate(m, false)?.plus(m.operand()).read::<f32>().into())
    }
}

impl<T: Vector, A: Expr<T>, B: Expr<Float>> Expr<T> for VWith<A, B> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<Lanes> {
        let (old, new) = (A::eval(m)?, (B::eval(m)? as f32).to_bits());
        let mask: [u32; 4] = m.take(16).read();
        let blend = |old: f32, mask: u32| f32::from_bits(old.to_bits() & !mask | new & mask);
        Ok([
            blend(old[0], mask[0]),
            blend(old[1], mask[1]),
            blend(old[2], mask[2]),
            blend(old[3], mask[3]),
        ])
    }
}

impl<N: Width, A: Expr<N::Class>, B: Expr<N::Class>> Expr<Float> for VDot<N, A, B> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<f64> {
        Ok(scalar::dot(A::eval(m)?, B::eval(m)?, N::count(m) as usize))
    }
}

impl<N: Width, A: Expr<N::Class>, B: Expr<N::Class>> Expr<Int> for VEq<N, A, B> {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<i64> {
        let (a, b, lanes) = (A::eval(m)?, B::eval(m)?, N::count(m));
        let (third, fourth) = (lanes < 3 || a[2] == b[2], lanes < 4 || a[3] == b[3]);
        Ok((a[0] == b[0] && a[1] == b[1] && third && fourth).into())
    }
}

//! The behaviour of each part that [`shape`](super::shape) names.
//!
//! A part is generic over its children, so it is written once for wherever its operands come from.
//! All is inlined, and a handler compiles to the few instructions that one would write by hand.

#![forbid(unsafe_code)]

mod arithmetic;
mod calls;
mod places;
mod statements;
mod vectors;

pub use arithmetic::reciprocal;
pub use calls::{enter, leave};

use super::machine::{Address, Machine, Outcome};
use super::shape::{Many, N0, N1, N2, N3, N4, Shape};
use super::value::Class;

/// A part that gives a value of class `T`.
pub trait Expr<T: Class>: Shape {
    fn eval(m: &mut Machine) -> Outcome<T::Value>;
}

/// A part that gives a place in memory.
pub trait Place: Shape {
    /// Whether it lies in the globals.
    const IS_GLOBAL: bool;

    fn locate(m: &mut Machine, writing: bool) -> Outcome<Address>;
}

/// A part that can be a whole handler.
pub trait Statement: Shape {
    fn run(m: &mut Machine) -> Outcome<Flow>;
}

/// How a statement ended.
#[derive(Clone, Copy)]
pub enum Flow {
    /// What follows it runs next.
    Next,
    /// The machine is at some other handler.
    Jumped,
}

impl<A: Statement, B: Statement> Statement for (A, B) {
    #[inline(always)]
    fn run(m: &mut Machine) -> Outcome<Flow> {
        match A::run(m) {
            Ok(Flow::Next) => B::run(m),
            ended => ended,
        }
    }
}

/// A part that gives a count.
pub trait Count: Shape {
    fn count(m: &mut Machine) -> u32;
}

macro_rules! counts {
    ($($part:ident = $count:expr;)*) => {$(
        impl Count for $part {
            #[inline(always)]
            fn count(_: &mut Machine) -> u32 {
                $count
            }
        }
    )*};
}

counts! { N0 = 0; N1 = 1; N2 = 2; N3 = 3; N4 = 4; }

impl Count for Many {
    #[inline(always)]
    fn count(m: &mut Machine) -> u32 {
        m.operand()
    }
}

/// Defines parts that evaluate their children in order, and then compute a value from them.
macro_rules! exprs {
    ($m:ident; $(
        $part:ident<$($child:ident: $class:ty),+> -> $result:ty = |$($value:ident),+| $body:expr;
    )*) => {$(
        impl<$($child: Expr<$class>),+> Expr<$result> for $part<$($child),+> {
            #[inline(always)]
            fn eval($m: &mut Machine) -> Outcome<<$result as Class>::Value> {
                $(let $value = $child::eval($m)?;)+
                Ok($body)
            }
        }
    )*};
}
use exprs;

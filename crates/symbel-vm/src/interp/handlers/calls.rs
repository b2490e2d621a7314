//! Calls and returns, and the counting that brings in the native engine.
//!
//! A caller writes the arguments past its own slots, where they are the first slots of the callee.
//! The callee writes the results straight to the caller's registers, which the call lists.

use symbel_bytecode::FuncId;

use super::places::symbol_row;
use super::statements::statements;
use super::{Count, Expr, Flow, Statement};
use crate::interp::code::Callee;
use crate::interp::machine::{Address, Link, Machine, Outcome, Reason, Stop};
use crate::interp::shape::*;
use crate::interp::value::Class;

/// A part that gives the function to call.
pub trait Target: Shape {
    fn callee<'a>(m: &mut Machine) -> Outcome<&'a Callee>;
}

impl Target for Direct {
    #[inline(always)]
    fn callee<'a>(m: &mut Machine) -> Outcome<&'a Callee> {
        Ok(m.address().callee(FuncId(0)))
    }
}

impl<R: Expr<Int>> Target for Method<R> {
    #[inline(always)]
    fn callee<'a>(m: &mut Machine) -> Outcome<&'a Callee> {
        let ty = Address::from_word(R::eval(m)?).object_type();
        Ok(look_up(m, ty.0.into()))
    }
}

impl<I: Expr<Int>> Target for Table<I> {
    #[inline(always)]
    fn callee<'a>(m: &mut Machine) -> Outcome<&'a Callee> {
        let row = symbol_row(I::eval(m)?, m.operand(), m.take(4))?;
        Ok(look_up(m, row))
    }
}

#[inline(always)]
fn look_up<'a>(m: &mut Machine, index: u64) -> &'a Callee {
    let function = m.address().plus(index * size_of::<FuncId>() as u64).read();
    m.address().callee(function)
}

statements! {
    m;
    Call<F: Target> {
        let callee = F::callee(m)?;
        let (frame, rest) = (m.slot(), m.operand());
        m.take(rest);
        if m.context().depth == 0 || !m.stack().fits(frame, callee.frame_bytes()) {
            return Err(Stop { reason: Reason::Call, a: Address::of(callee).word(), b: frame.word() });
        }
        enter(m, callee, frame);
        Ok(Flow::Jumped)
    }
    Import<> {
        let (binding, slots) = (m.address(), m.slot());
        m.call_import(binding, slots)?;
        Ok(Flow::Next)
    }
    Return<T: Class, E: Expr<T>> {
        let value = E::eval(m)?;
        T::store(leave(m).result(0), value);
        T::set_acc(m, value);
        Ok(Flow::Jumped)
    }
    ReturnAll<N: Count> {
        let (count, results) = (N::count(m), m.slot());
        let link = leave(m);
        for word in 0..count {
            Int::store(link.result(word), Int::load(results.plus(8 * word)));
        }
        Ok(Flow::Jumped)
    }
    Leave<> {
        Err(Reason::Leave.into())
    }
    WarmCall<> {
        let (entry, patience) = (m.address(), m.operand());
        if entry.is_published() || Link::of(m.frame).callee().count_call(patience) {
            return Err(Reason::HotCall.into());
        }
        Ok(Flow::Next)
    }
    WarmLoop<> {
        if Link::of(m.frame).callee().count_round(m.operand()) {
            return Err(Reason::HotLoop.into());
        }
        Ok(Flow::Next)
    }
}

/// Starts `callee`, which is translated, in a `frame` that fits.
#[inline(always)]
pub fn enter(m: &mut Machine, callee: &Callee, frame: Address) {
    m.context().depth -= 1;
    Link { callee: Address::of(callee), resume: m.pc, caller: m.frame }.attach(frame);
    (m.pc, m.frame) = (callee.entry(), frame);
}

/// Goes back to the caller.
#[inline(always)]
pub fn leave(m: &mut Machine) -> Link {
    let link = Link::of(m.frame);
    m.context().depth += 1;
    (m.pc, m.frame) = (link.resume, link.caller);
    link
}

//! Writing values, and going elsewhere within a function.

use super::{Count, Expr, Flow, Place, Statement};
use crate::abi::Trap;
use crate::interp::dispatch::keep_branch;
use crate::interp::machine::{Address, Detour, Machine, Outcome, Reason, Stop};
use crate::interp::shape::*;
use crate::interp::value::Class;

/// Defines statements.
macro_rules! statements {
    ($m:ident; $($part:ident<$($child:ident: $bound:path),*> $body:block)*) => {$(
        impl<$($child: $bound),*> Statement for $part<$($child),*> {
            #[inline(always)]
            fn run(#[allow(unused)] $m: &mut Machine) -> Outcome<Flow> $body
        }
    )*};
}
pub(super) use statements;

#[cfg(feature = "debugger")]
statements! {
    m;
    Watch<> {
        let (statement, watching) = (m.operand(), &mut m.context().watching);
        watching.countdown = watching.countdown.wrapping_sub(1);
        if watching.countdown == 0 || watching.armed.get(statement as usize) == Some(&true) {
            return Err(Stop { reason: Reason::Watch, a: statement.into(), b: 0 });
        }
        Ok(Flow::Next)
    }
}

statements! {
    m;
    Set<T: Class, E: Expr<T>> {
        let value = E::eval(m)?;
        set::<T>(m, value)
    }
    Store<T: Class, E: Expr<T>, P: Place> {
        let value = E::eval(m)?;
        let place = P::locate(m, true)?;
        if P::IS_GLOBAL { T::store_global(place, value) } else { T::store(place, value) }
        Ok(Flow::Next)
    }
    StoreRef<E: Expr<Int>, P: Place> {
        let (new, place) = (E::eval(m)?, P::locate(m, true)?);
        let old = Int::load(place);
        Int::store(place, new);
        // The collector does not run in between, so the barrier may come second.
        if m.context().marking != 0 {
            m.detour(Detour::Barrier, old, 0)?;
        }
        Ok(Flow::Next)
    }
    Pack<P: Place, S: Count, C: Count> {
        pack::<P, S, C>(m)?;
        Ok(Flow::Next)
    }
    New<P: Place, S: Count, C: Count> {
        let object = pack::<P, S, C>(m)?;
        set::<Int>(m, object.word())
    }
    Unpack<P: Place, N: Count> {
        let start = P::locate(m, false)?;
        for index in 0..N::count(m) {
            let word = Int::load(start.plus(m.operand()));
            if index == 0 {
                m.set_int(word);
            }
            Int::store(m.slot(), word);
        }
        Ok(Flow::Next)
    }
    Require<E: Expr<Int>> {
        let (condition, fault) = (E::eval(m)?, m.take(4));
        if condition == 0 {
            return Err(Stop::trap(Trap::Require, fault.read::<u32>().into(), 0));
        }
        Ok(Flow::Next)
    }
    Burn<> {
        m.context().fuel -= i64::from(m.operand());
        if m.context().fuel < 0 {
            m.detour(Detour::Refuel, 0, 0)?;
        }
        Ok(Flow::Next)
    }
    Unreachable<> {
        Err(Stop::trap(Trap::Unreachable, 0, 0))
    }
    Observe<> {
        let count = m.operand();
        Err(Stop { reason: Reason::Observe, a: m.take(4 * count).word(), b: count.into() })
    }
    Jump<> {
        m.jump(m.pc);
        Ok(Flow::Jumped)
    }
    If<E: Expr<Int>> {
        let condition = E::eval(m)?;
        branch(m, condition != 0)
    }
    Unless<E: Expr<Int>> {
        let condition = E::eval(m)?;
        branch(m, condition == 0)
    }
    Switch<E: Expr<Int>> {
        let index = (E::eval(m)? as u64).min(m.operand().into());
        m.jump(m.pc.plus(8 * predicted(index)));
        Ok(Flow::Jumped)
    }
}

#[inline(always)]
fn set<T: Class>(m: &mut Machine, value: T::Value) -> Outcome<Flow> {
    T::store(m.slot(), value);
    T::set_acc(m, value);
    Ok(Flow::Next)
}

#[inline(always)]
fn pack<P: Place, S: Count, C: Count>(m: &mut Machine) -> Outcome<Address> {
    let start = P::locate(m, true)?;
    let (slots, constants) = (S::count(m), C::count(m));
    for _ in 0..slots {
        let word = Int::load(m.slot());
        Int::store(start.plus(m.operand()), word);
    }
    for _ in 0..constants {
        let word = m.wide();
        Int::store(start.plus(m.operand()), word);
    }
    Ok(start)
}

#[inline(always)]
fn branch(m: &mut Machine, taken: bool) -> Outcome<Flow> {
    let target = m.take(8);
    if taken {
        keep_branch::<0>();
        m.jump(target);
        return Ok(Flow::Jumped);
    }
    Ok(Flow::Next)
}

/// `index` itself, but as a constant in a branch of its own. The processor then guesses it, and runs
/// ahead without waiting for the loads that it comes from.
#[inline(always)]
fn predicted(index: u64) -> u64 {
    macro_rules! branches {
        ($($case:literal)*) => {
            match index {
                $($case => keep_branch::<$case>(),)*
                _ => index,
            }
        };
    }
    branches!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23)
}

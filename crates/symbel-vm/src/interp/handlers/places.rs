//! Where values lie: registers, constants, globals, objects and arrays.

use symbel_bytecode::TypeId;

use super::{Expr, Place, exprs};
use crate::abi::Trap;
use crate::interp::machine::{Address, Detour, Machine, Outcome, Stop};
use crate::interp::shape::*;
use crate::interp::value::Class;

impl<T: Class> Expr<T> for Acc {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<T::Value> {
        Ok(T::acc(m))
    }
}

impl<T: Class> Expr<T> for Imm {
    #[inline(always)]
    fn eval(m: &mut Machine) -> Outcome<T::Value> {
        Ok(T::load(m.take(T::BYTES)))
    }
}

/// Defines places, each of which is also the expression that reads it.
macro_rules! places {
    ($m:ident, $writing:ident; $($part:ident<$($child:ident),*> = |$($value:ident)?$(, $more:ident)?| $body:expr;)*) => {$(
        impl<$($child: Expr<Int>),*> Place for $part<$($child),*> {
            const IS_GLOBAL: bool = matches!(Tag::$part, Tag::Global | Tag::Column);

            #[inline(always)]
            fn locate($m: &mut Machine, #[allow(unused)] $writing: bool) -> Outcome<Address> {
                let ($($value,)? $($more,)?) = ($($child::eval($m)?,)*);
                Ok($body)
            }
        }

        impl<T: Class, $($child: Expr<Int>),*> Expr<T> for $part<$($child),*> {
            #[inline(always)]
            fn eval(m: &mut Machine) -> Outcome<T::Value> {
                Ok(T::load(Self::locate(m, false)?))
            }
        }
    )*};
}

places! {
    m, writing;
    Slot<> = | | m.slot();
    Frame<> = | | m.frame;
    Global<> = | | Address::of(m.context().globals).plus(m.operand());
    Column<I> = |id| {
        let (count, size, offset, set) = (m.operand(), m.operand(), m.operand(), m.take(4));
        let row = symbol_row(id, count, set)?;
        Address::of(m.context().globals).plus(offset).plus(row * u64::from(size))
    };
    Field<O> = |object| Address::from_word(object).plus(m.operand());
    Cell<A, I> = |array, index| {
        m.take(4);
        element(array, index, 8, writing)?
    };
    Item<A, I> = |array, index| {
        let (size, offset) = (m.operand(), m.operand());
        element(array, index, size, writing)?.plus(offset)
    };
    Pushed<A> = |array| {
        let (mut array, size) = (Address::from_word(array), m.take(4));
        let mut size = size.read::<u32>();
        if array.array_len() >= array.array_capacity() {
            array = m.detour(Detour::Grow, array.word(), 0)?;
            size = m.pc.minus(4).read();
        }
        let len = array.array_len();
        array.set_array_len(len + 1);
        Address::from_word(array.array_data()).plus(len * u64::from(size))
    };
    Popped<A> = |array| {
        let mut array = Address::from_word(array);
        m.take(4);
        if array.array_writable() == 0 {
            return Err(Stop::trap(Trap::ArrayPop, array.word(), 0));
        }
        if m.context().marking != 0 {
            array = m.detour(Detour::PopBarrier, array.word(), 0)?;
        }
        let (len, size) = (array.array_len() - 1, m.pc.minus(4).read::<u32>());
        array.set_array_len(len);
        Address::from_word(array.array_data()).plus(len * u64::from(size))
    };
    Fresh<> = | | {
        let (class, size, ty) = (m.operand(), m.operand(), m.operand());
        let run = m.run(class);
        // An object that is too large for any class has the size 0.
        if run.cursor == run.limit || size == 0 {
            m.detour(Detour::Allocate, ty.into(), 0)?
        } else {
            let object = Address::from_word(run.cursor as i64);
            run.cursor += u64::from(size);
            object.write(u64::from(ty));
            object
        }
    };
}

#[inline(always)]
fn element(array: i64, index: i64, size: u32, writing: bool) -> Outcome<Address> {
    let head = Address::from_word(array);
    if index as u64 >= if writing { head.array_writable() } else { head.array_len() } {
        return Err(Stop::trap(Trap::ArrayIndex, array, index));
    }
    Ok(Address::from_word(head.array_data()).plus(index as u64 * u64::from(size)))
}

/// The position of the symbol `id` among the `count` of the set that the operand at `set` names.
#[inline(always)]
pub fn symbol_row(id: i64, count: u32, set: Address) -> Outcome<u64> {
    let row = id.wrapping_sub(1) as u64;
    if row >= count.into() {
        return Err(Stop::trap(Trap::SymbolId, set.read::<u32>().into(), id));
    }
    Ok(row)
}

exprs! {
    m;
    Unwrap<A: Int> -> Int = |object| {
        m.take(4);
        if object == 0 {
            return Err(Stop::trap(Trap::Unwrap, 0, 0));
        }
        object
    };
    Cast<A: Int> -> Int = |object| {
        let ty = TypeId(m.operand());
        if object != 0 && Address::from_word(object).object_type() == ty { object } else { 0 }
    };
    Len<A: Int> -> Int = |array| Address::from_word(array).array_len() as i64;
    StringLen<A: Int> -> Int = |string| Address::from_word(string).string_len().into();
    StringByte<A: Int, I: Int> -> Int = |string, index| {
        let head = Address::from_word(string);
        m.take(4);
        if index as u64 >= head.string_len().into() {
            return Err(Stop::trap(Trap::StringIndex, string, index));
        }
        Address::from_word(head.string_data()).plus(index as u64).read::<u8>().into()
    };
    NewArray<C: Int> -> Int = |capacity| {
        let ty = m.operand();
        m.detour(Detour::NewArray, ty.into(), capacity)?.word()
    };
}

//! A row for every instruction, with its operands in registers and commonly as constants.

use crate::interp::shape::*;

rows! {
    // Moves, and values in memory.
    T in [Int, Float, Pair, Quad], A in leaves => Set<T, A>, Return<T, A>;
    T in [Int, Float, Pair, Quad], P in [Global, Column<Slot>, Field<Slot>, Cell<Slot, Slot>, Item<Slot, Slot>]
        => Set<T, P>, Store<T, Slot, P>, Store<T, Acc, P>;
    P in [Field<Slot>, Cell<Slot, Slot>, Item<Slot, Slot>], A in leaves => StoreRef<A, P>;
    T in [Int, Float, Pair, Quad] => Set<T, Popped<Slot>>, Set<T, Select<Slot, Slot, Slot>>;
    S in few, C in [N0, N1, N2] => New<Fresh, S, C>;
    P in [Frame, Pushed<Slot>, Item<Slot, Slot>], S in few, C in [N0, N1, N2] => Pack<P, S, C>;
    P in [Frame, Pushed<Slot>, Item<Slot, Slot>] => Pack<P, Many, Many>;
    P in [Frame, Popped<Slot>, Item<Slot, Slot>], N in [N2, N3, N4, Many] => Unpack<P, N>;
    => New<Fresh, Many, Many>;
    A in [Slot, Imm] => Set<Int, NewArray<A>>;
    U<1> in [Unwrap, Cast, Len, StringLen], A in registers => Set<Int, U<A>>;
    I in leaves => Set<Int, StringByte<Slot, I>>;

    // Integers.
    O<2> in [Add, Mul, And, Or, Xor, Min, Max, Eq, Ne, Lt, Le, Gt, Ge], A in registers, B in [Slot, Imm]
        => Set<Int, O<A, B>>;
    O<2> in [Sub, Div, Rem, FloorMod, Shl, Shr, Ushr]
        => Set<Int, O<Slot, Slot>>, Set<Int, O<Acc, Slot>>, Set<Int, O<Slot, Acc>>, Set<Int, O<Imm, Slot>>;
    O<2> in [Shl, Shr, Ushr], A in registers => Set<Int, O<A, Imm>>;
    U<1> in [Abs, CountOnes, TrailingZeros, ToInt, DivBy, RemBy, FloorModBy, DivPow2, RemPow2], A in registers
        => Set<Int, U<A>>;

    // Floats.
    O<2> in [FAdd, FMul], A in registers, B in [Slot, Imm] => Set<Float, O<A, B>>;
    O<2> in [FSub, FDiv, FMin, FMax], A in registers, B in [Slot, Imm] => Set<Float, O<A, B>>;
    O<2> in [FSub, FDiv, FMin, FMax]
        => Set<Float, O<Slot, Acc>>, Set<Float, O<Imm, Slot>>, Set<Float, O<Imm, Acc>>;
    O<2> in [FEq, FNe, FLt, FLe, FGt, FGe], B in [Slot, Imm] => Set<Int, O<Slot, B>>;
    U<1> in [FNeg, FAbs, Sqrt, Floor, Narrow, ToFloat, Apply1], A in registers => Set<Float, U<A>>;
    B in [Slot, Imm] => Set<Float, Apply2<Slot, B>>;

    // Vectors.
    T in [Pair, Quad], O<2> in [VAdd, VSub, VMul, VDiv], A in registers, B in [Slot, Imm] => Set<T, O<A, B>>;
    T in [Pair, Quad], A in registers
        => Set<T, VNeg<A>>, Set<T, VSplat<A>>, Set<T, VWith<A, Slot>>;
    T in [Pair, Quad] => Set<T, VSub<Slot, Acc>>, Set<T, VWith<Slot, Acc>>;
    => Set<Pair, VNew<N2>>, Set<Quad, VNew<N3>>, Set<Quad, VNew<N4>>, Set<Float, VLane<Slot>>;
    N in [N2, N3, N4]
        => Set<Float, VDot<N, Slot, Slot>>, Set<Float, VDot<N, Acc, Acc>>, Set<Int, VEq<N, Slot, Slot>>;

    // Control.
    A in registers => If<A>, Unless<A>, Switch<A>, Require<A>;
    F in [Direct, Method<Slot>, Method<Acc>, Table<Slot>] => Call<F>;
    N in [N0, N2, N3, N4, Many] => ReturnAll<N>;
    => Jump, Burn, Unreachable, Import, WarmCall, WarmLoop, Observe;
}

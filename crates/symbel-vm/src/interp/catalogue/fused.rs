//! Rows that take in the instructions that compute their operands.

use crate::interp::shape::*;

/// A field of the object in a register.
type Member = Field<Slot>;
/// An object or an array in a global.
type Shared = Unwrap<Global>;
/// A register plus a constant.
type Near = Add<Slot, Imm>;
/// An element of one word.
type Element = Cell<Slot, Slot>;

rows! {
    // Paths to a value.
    P in [
        Field<Acc>, Field<Member>, Field<Unwrap<Slot>>, Field<Shared>, Field<Element>, Column<Acc>,
        Cell<Slot, Acc>, Cell<Slot, Imm>, Cell<Slot, Near>, Cell<Slot, Add<Slot, Slot>>, Cell<Acc, Slot>,
        Cell<Member, Slot>, Cell<Member, Acc>, Cell<Shared, Slot>, Cell<Shared, Acc>, Cell<Element, Slot>,
        Item<Slot, Acc>, Item<Slot, Imm>, Item<Member, Slot>,
    ], T in [Int, Float] => Set<T, P>;
    P in [
        Field<Member>, Field<Unwrap<Slot>>, Field<Shared>, Field<Element>,
        Cell<Slot, Imm>, Cell<Slot, Near>, Cell<Slot, Add<Slot, Slot>>, Cell<Member, Slot>,
        Cell<Shared, Slot>, Cell<Element, Slot>, Item<Member, Slot>,
    ], T in [Int, Float], A in registers => Store<T, A, P>;
    P in [Global, Member, Element, Item<Slot, Slot>, Cell<Slot, Imm>, Cell<Member, Slot>, Cell<Shared, Slot>],
        T in [Int, Float] => Store<T, Imm, P>;
    P in [Field<Acc>, Cell<Slot, Acc>, Cell<Member, Acc>], A in [Slot, Imm] => Store<Int, A, P>;
    P in [Cell<Slot, Acc>, Cell<Slot, Near>, Cell<Member, Slot>] => StoreRef<Slot, P>;
    A in [Member, Element], P in [Member, Element]
        => Store<Int, A, P>, Store<Float, A, P>, StoreRef<A, P>;
    => Store<Int, Cell<Slot, Imm>, Element>, Store<Int, Element, Cell<Slot, Imm>>;
    A in [Global, Member, Element, Field<Acc>, Field<Element>, Column<Slot>] => Set<Int, Unwrap<A>>;
    A in [Member, Shared, Element] => Set<Int, Len<A>>;
    A in [Slot, Member], I in [Slot, Near] => Set<Int, StringByte<A, I>>;
    P in [Item<Member, Slot>, Item<Slot, Acc>, Item<Slot, Imm>], N in [N2, N3] => Unpack<P, N>;
    N in [N2, N3] => Pack<Item<Member, Slot>, N, N0>;
    => Set<Int, Popped<Member>>;

    // Integers from memory.
    O<2> in [Add, Mul, And], A in [Member, Global, Element], B in leaves => Set<Int, O<A, B>>;
    A in [Member, Global, Element], B in registers => Set<Int, Sub<A, B>>, Set<Int, Sub<B, A>>;
    O<2> in [Add, Sub, Mul] => Set<Int, O<Member, Member>>, Set<Int, O<Element, Element>>;
    A in [Cell<Member, Slot>, Cell<Shared, Slot>, Cell<Slot, Near>, Item<Slot, Slot>, Len<Slot>], B in [Slot, Imm]
        => Set<Int, Add<A, B>>;

    // Two operations on integers.
    I<2> in [Mul, Shl, And], A in registers, O<2> in [Add, Or, Xor], B in [Slot, Imm] => Set<Int, O<I<A, Imm>, B>>;
    I<2> in [Add, Shr], A in registers, O<2> in [Add, Mul, And], B in [Slot, Imm] => Set<Int, O<I<A, Imm>, B>>;
    I in [Add<Slot, Imm>, Add<Slot, Slot>] => Set<Int, Shr<I, Imm>>;
    O<2> in [Min, Max], A in [Near, Add<Slot, Slot>, Add<Acc, Slot>, Element], B in registers => Set<Int, O<A, B>>;
    I<2> in [Add, Sub, Mul, Xor], A in registers, O<2> in [Add, Mul, And], B in [Slot, Imm]
        => Set<Int, O<I<A, Slot>, B>>;
    I<2> in [Add, Sub, Mul] => Set<Int, Add<I<Slot, Slot>, Acc>>, Set<Int, Sub<I<Slot, Slot>, Slot>>;
    I<2> in [Shl, Shr, Ushr] => Set<Int, Xor<I<Acc, Imm>, Acc>>;
    => Set<Int, Xor<Ushr<Slot, Imm>, Slot>>, Set<Int, Add<Mul<Slot, Slot>, Mul<Slot, Slot>>>;
    U<1> in [DivBy, RemBy, DivPow2, RemPow2], A in [Near, Add<Slot, Slot>, Add<Acc, Slot>, Mul<Slot, Imm>, Member]
        => Set<Int, U<A>>;
    A in [Mul<Global, Imm>, Add<Mul<Slot, Imm>, Slot>, Add<Mul<Slot, Imm>, Imm>, Add<Mul<Global, Imm>, Imm>]
        => Set<Int, RemBy<A>>;
    U<1> in [RemBy, RemPow2], A in registers, B in [Slot, Imm] => Set<Int, Add<U<A>, B>>;
    A in [Slot, Member], B in [Slot, Member] => Set<Int, Abs<Sub<A, B>>>;
    A in [Slot, Member], B in registers => Set<Int, Add<Abs<Sub<A, Slot>>, B>>;
    O<2> in comparisons, A in registers => Set<Int, Add<O<A, Slot>, Slot>>;
    A in [Slot, Imm], B in [Slot, Imm], C in registers => Set<Int, Select<C, A, B>>;
    O<2> in comparisons, B in [Slot, Imm]
        => Set<Int, Select<O<Slot, B>, Slot, Slot>>, Set<Int, Select<O<Slot, B>, Imm, Imm>>;

    // Floats from memory.
    O<2> in [FAdd, FSub, FMul, FDiv], A in [Member, Element, Item<Slot, Slot>], B in leaves => Set<Float, O<A, B>>;
    O<2> in [FSub, FDiv], A in registers, B in [Member, Element, Item<Slot, Slot>] => Set<Float, O<A, B>>;
    O<2> in [FAdd, FSub, FMul], A in [Member, Element, Item<Slot, Slot>] => Set<Float, O<A, A>>;

    // Two operations on floats.
    I<2> in [FAdd, FSub, FMul], A in registers, B in [Slot, Imm], O<2> in [FAdd, FSub, FMul, FDiv], C in [Slot, Imm]
        => Set<Float, O<I<A, B>, C>>;
    O<2> in [FAdd, FSub, FMul], I<2> in [FAdd, FSub, FMul], B in [Slot, Imm] => Set<Float, O<Acc, I<Slot, B>>>;
    O<2> in [FSub, FDiv], I<2> in [FAdd, FMul], A in registers, B in [Slot, Imm] => Set<Float, O<B, I<A, Slot>>>;
    A in [Slot, Acc, Member], B in [Slot, Imm] => Store<Float, FAdd<FMul<A, B>, Slot>, Member>;
    => Set<Float, FAdd<FMul<Element, Element>, Slot>>, Set<Float, FAdd<FMul<Element, Acc>, Slot>>;
    O<2> in [FAdd, FSub], B in [Slot, Imm]
        => Set<Float, O<Member, FMul<Slot, B>>>, Set<Float, O<Slot, FMul<Member, B>>>,
           Set<Float, O<Member, FMul<Member, B>>>, Set<Float, O<FMul<Slot, Slot>, FMul<Slot, B>>>;
    A in registers
        => Set<Float, FAdd<FMul<A, A>, FMul<Slot, Slot>>>, Set<Float, FMul<Sqrt<A>, A>>,
           Set<Float, Sqrt<FAdd<FMul<A, A>, FMul<Slot, Slot>>>>, Set<Float, Sqrt<FAdd<A, FMul<Slot, Slot>>>>,
           Set<Float, FAbs<FSub<A, Slot>>>, Set<Int, ToInt<Floor<A>>>;
    O<2> in [FMul, FDiv], A in [Slot, Acc, Member] => Set<Int, ToInt<Floor<O<A, Imm>>>>;
    O<2> in [FAdd, FMul, FDiv], A in registers, B in [Slot, Imm]
        => Set<Float, O<ToFloat<A>, B>>, Set<Int, ToInt<O<A, B>>>;
    O<2> in float_orders => Set<Float, Select<O<Slot, Slot>, Slot, Slot>>;

    // Vectors.
    T in [Pair, Quad], O<2> in [VMul, VDiv], A in [Slot, Acc, Member], B in registers => Set<T, O<A, VSplat<B>>>;
    T in [Pair, Quad], O<2> in [VAdd, VSub], A in [Member, Item<Slot, Slot>], B in [Slot, Acc, Member]
        => Set<T, O<A, B>>;
    T in [Pair, Quad], A in [Slot, Member, Item<Slot, Slot>], B in registers, C in [Slot, Imm, VSplat<Slot>]
        => Set<T, VAdd<A, VMul<B, C>>>;
    T in [Pair, Quad], P in [Member, Item<Slot, Slot>], A in registers
        => Store<T, VAdd<P, A>, P>, Store<T, VWith<P, A>, P>, Store<T, VAdd<P, VMul<A, VSplat<Slot>>>, P>;
    P in [Member, Element, Item<Slot, Slot>] => Set<Float, VLane<P>>;
    N in [N2, N3], A in registers => Set<Float, Sqrt<VDot<N, A, A>>>;

    // Changing a value in memory.
    P in [Member, Global, Element, Item<Slot, Slot>, Cell<Member, Slot>, Cell<Slot, Imm>], B in leaves
        => Store<Int, Add<P, B>, P>;
    P in [Member, Global, Element], O<2> in [Sub, Or], B in registers => Store<Int, O<P, B>, P>;
    P in [Member, Global, Element], A in registers, B in [Slot, Imm] => Store<Int, Add<A, B>, P>;
    P in [Member, Element], O<2> in [Add, Sub, Mul] => Store<Int, O<P, P>, P>;
    P in [Member, Element, Item<Slot, Slot>], O<2> in [FAdd, FSub, FMul], B in leaves => Store<Float, O<P, B>, P>;
    P in [Member, Element, Item<Slot, Slot>], O<2> in [FAdd, FSub], A in [Slot, Acc, P], B in [Slot, Imm]
        => Store<Float, O<P, FMul<A, B>>, P>;
    P in [Member, Element], O<2> in [FAdd, FSub, FMul], A in registers => Store<Float, O<A, Slot>, P>;
    O<2> in [FAdd, FSub] => Store<Float, O<Member, Member>, Member>;

    // Tests.
    O<2> in comparisons, B in [Slot, Imm], A in [
        Slot, Acc, Member, Field<Acc>, Global, Element, Cell<Slot, Acc>, Cell<Slot, Imm>, Cell<Member, Slot>,
        Cell<Shared, Slot>, Item<Slot, Slot>, Item<Slot, Acc>, Len<Slot>, Len<Member>, Near, Add<Slot, Slot>,
    ] => If<O<A, B>>;
    O<2> in comparisons, A in [Member, Element, Item<Slot, Slot>] => If<O<A, A>>, If<O<A, Acc>>;
    O<2> in comparisons, A in [Len<Slot>, Len<Member>, StringLen<Slot>] => If<O<Acc, A>>;
    O<2> in comparisons
        => If<O<Slot, StringLen<Slot>>>, If<O<StringByte<Slot, Slot>, Imm>>, Require<O<Slot, Slot>>,
           Require<O<Slot, Len<Slot>>>;
    O<2> in [Eq, Ne], A in [And<Slot, Imm>, And<Acc, Imm>, And<Slot, Slot>, RemPow2<Slot>, RemBy<Slot>, Rem<Slot, Slot>]
        => If<O<A, Imm>>;
    B<1> in senses, A in [Member, Field<Acc>, Global, Element, Cell<Slot, Acc>, Cell<Member, Slot>] => B<A>;
    B<1> in senses, O<2> in float_orders, A in [Slot, Acc, Member, VLane<Slot>], C in [Slot, Imm] => B<O<A, C>>;
    B<1> in senses, O<2> in float_orders => B<O<VLane<Item<Slot, Slot>>, Imm>>, B<O<VLane<Member>, Imm>>;
    B<1> in senses, O<2> in [FLt, FLe], A in registers, C in [Slot, Imm]
        => B<O<FAdd<FMul<A, A>, FMul<Slot, Slot>>, C>>;
    O<2> in [FEq, FNe], A in registers, C in [Slot, Imm] => If<O<A, C>>;
    A in [Member, Element] => Switch<A>;

    // Results.
    A in [Member, Element, Cell<Slot, Acc>, Eq<Acc, Imm>, Near, Add<Acc, Imm>, Add<Slot, Slot>, Add<Acc, Slot>, Lt<Slot, Slot>, Lt<Acc, Slot>, Gt<Acc, Imm>, Gt<Slot, Imm>]
        => Return<Int, A>;
    O<2> in [FAdd, FMul], A in registers => Return<Float, O<A, Slot>>;
}

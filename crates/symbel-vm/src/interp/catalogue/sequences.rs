//! Rows that do several statements in a row.

use crate::interp::shape::*;

type Member = Field<Slot>;
type Element = Cell<Slot, Slot>;
type Copy = Set<Int, Slot>;
type Constant = Set<Int, Imm>;
/// Adds a constant, as in counting.
type Count = Set<Int, Add<Slot, Imm>>;
type Sum = Set<Int, Add<Slot, Slot>>;
type Load = Set<Int, Member>;
type Fetch = Set<Int, Element>;
type Child = Set<Int, Unwrap<Member>>;
/// The end of a round of a counted loop.
type Round<Bound> = (Count, If<Lt<Acc, Bound>>);

rows! {
    // Counted loops, and values that are kept as well as tested.
    O<2> in comparisons, B in [Slot, Imm], S in [Count, Load, Fetch, Sum, Copy, Set<Int, Len<Slot>>]
        => (S, If<O<Acc, B>>);
    O<2> in comparisons
        => (Count, If<O<Acc, Len<Slot>>>), (Count, If<O<Slot, Slot>>), (Copy, If<O<Slot, Slot>>),
           (Constant, If<O<Acc, Slot>>), (Set<Int, StringByte<Slot, Slot>>, If<O<Acc, Imm>>),
           (Set<Int, Item<Slot, Acc>>, If<O<Acc, Slot>>);
    O<2> in [Lt, Ge, Gt, Le]
        => (Count, (Count, If<O<Acc, Slot>>)), (Count, If<O<Acc, Len<Member>>>), (Count, If<O<Global, Slot>>);
    B<1> in senses, E in [Member, Element, Cell<Slot, Imm>, Add<Slot, Imm>, Len<Slot>, Lt<Slot, Slot>, Lt<Acc, Slot>]
        => (Set<Int, E>, B<Acc>);
    B in [Slot, Imm], S in [
        Store<Int, Slot, Element>, Store<Int, Acc, Element>, Store<Int, Imm, Element>, Store<Int, Element, Element>,
        Store<Float, Acc, Element>, Pack<Pushed<Slot>, N1, N0>, Set<Int, Add<Acc, Slot>>, Set<Int, Add<Element, Slot>>,
        Set<Float, FAdd<FMul<Acc, Slot>, Slot>>, Sum,
    ] => (S, Round<B>);

    // Chains of tests, as `&&` and `||` make them.
    O<2> in comparisons, P<2> in comparisons, A in registers => (If<O<A, Imm>>, If<P<A, Imm>>);
    O<2> in [Lt, Ge], P<2> in [Lt, Ge], B in [Slot, Imm] => (If<O<Slot, B>>, If<P<Slot, Slot>>);
    B<1> in senses, O<2> in [FLt, FGt], P<2> in [FLt, FGt], C in [Slot, Imm] => (If<O<Acc, C>>, B<P<Acc, C>>);
    O<2> in comparisons, B in [Slot, Imm] => (If<O<Slot, B>>, Jump);
    O<2> in [Eq, Ne], A in registers => (If<O<A, Imm>>, Set<Int, Unwrap<A>>);

    // The commonest statements, in any order.
    A in [Copy, Constant, Count, Sum, Load, Fetch, Child, Set<Int, Acc>, Set<Int, Add<Acc, Slot>>],
    B in [Copy, Constant, Count, Load, Fetch, Jump]
        => (A, B);
    A in [Count, Sum, Load, Fetch, Child], B in [Field<Acc>, Cell<Slot, Acc>, Item<Slot, Acc>, Len<Acc>, Unwrap<Member>]
        => (A, Set<Int, B>);
    A in [Slot, Acc, Imm, Element], B in [Count, Jump, Store<Int, Acc, Element>] => (Store<Int, A, Element>, B);
    A in [Slot, Imm, Element] => (Count, Store<Int, A, Cell<Slot, Acc>>);
    A in leaves, B in [Slot, Imm] => (Store<Int, A, Member>, Store<Int, B, Member>);
    => (Fetch, (Store<Int, Element, Element>, Store<Int, Acc, Element>)), (Set<Float, Slot>, Jump),
       (Count, Switch<Slot>), (Count, (Count, Switch<Slot>)), (Unpack<Item<Slot, Slot>, N2>, Switch<Acc>),
       (Unpack<Item<Slot, Slot>, N2>, (Count, Switch<Slot>));

    // The same again, as for each of `x`, `y` and `z`.
    E in [Slot, Member, Element, FSub<Member, Slot>, FSub<Member, Member>, FSub<Slot, Slot>, FMul<Slot, Slot>, FMul<Member, Slot>]
        => (Set<Float, E>, Set<Float, E>);
    O<2> in [FAdd, FSub], E in [Slot, Member, FMul<Slot, Slot>, FMul<Acc, Slot>, FMul<Member, Slot>]
        => (Store<Float, O<Member, E>, Member>, Store<Float, O<Member, E>, Member>);
    => (Store<Int, Add<Member, Imm>, Member>, Store<Int, Add<Member, Imm>, Member>),
       (Store<Float, Slot, Member>, Store<Float, Slot, Member>);

    // A value that is stored as well as kept.
    E in [Add<Member, Imm>, Add<Member, Slot>, Add<Slot, Imm>] => (Set<Int, E>, Store<Int, Acc, Member>);
    E in [Add<Global, Imm>, RemBy<Mul<Global, Imm>>, RemBy<Mul<Slot, Imm>>] => (Set<Int, E>, Store<Int, Acc, Global>);
    O<2> in [FAdd, FSub], B in [Slot, Acc, Member, FMul<Slot, Slot>]
        => (Set<Float, O<Member, B>>, Store<Float, Acc, Member>);
    T in [Pair, Quad], P in [Member, Item<Slot, Slot>], B in [Slot, VMul<Acc, Slot>]
        => (Set<T, VAdd<P, B>>, Store<T, Acc, P>);

    // Fuel, at the start of a function or of a round.
    S in [Burn, Count, Load, Fetch, Store<Int, Slot, Element>, Store<Int, Imm, Element>, Switch<Member>] => (Burn, S);
    O<2> in comparisons, A in registers => (Burn, If<O<A, Imm>>);

    // Calls, with their arguments and results.
    S in [N1, N2, N3, N4], C in [N0, N1], F in [Direct, Method<Slot>] => (Pack<Frame, S, C>, Call<F>);
    S in [Count, Load, Child, Set<Int, Acc>, Pack<Frame, N0, N1>] => (S, Call<Direct>);
    S in [Count, Load, Child], N in [N1, N2] => (S, (Pack<Frame, N, N0>, Call<Direct>));
    S in [Load, Fetch, Child, Set<Int, Unwrap<Field<Acc>>>]
        => (S, Call<Method<Acc>>), (S, (Pack<Frame, N1, N0>, Call<Method<Acc>>));
    S in [N0, N1, N2, N3], C in [N0, N1] => (Pack<Frame, S, C>, Import), (Pack<Frame, S, C>, (Import, Copy));
    O<2> in [Eq, Ne] => (Pack<Frame, N1, N0>, (Import, (Copy, If<O<Acc, Imm>>)));
    => (Import, Copy), (Import, Unpack<Frame, N2>), (Pack<Frame, N2, N0>, (Import, Unpack<Frame, N2>));
    A in leaves => (Store<Int, A, Member>, Return<Int, Imm>), (Store<Int, A, Member>, ReturnAll<N0>);
    O<2> in comparisons, A in [Slot, Imm] => (If<O<Slot, Imm>>, Return<Int, A>);
    S in [N1, N2, N3], C in [N0, N1, N2] => (New<Fresh, S, C>, Return<Int, Acc>);
    => (Pack<Frame, N2, N0>, ReturnAll<N2>), (Pack<Frame, N1, N1>, ReturnAll<N2>), (Pack<Frame, N0, N2>, ReturnAll<N2>);
    S in [N1, N2] => (Load, Pack<Pushed<Acc>, S, N0>);
}

//! Rows that do several statements in a row.

use crate::interp::shape::*;

type Member = Field<Slot>;
type Element = Cell<Slot, Slot>;
type Copy = Set<Int, Slot>;
type Constant = Set<Int, Imm>;
/// Adds a constant, as in counting.
type Count = Set<Int, Add<Slot, Imm>>;
type Load = Set<Int, Member>;

rows! {
    // Counted loops, and values that are kept as well as tested.
    O<2> in comparisons, B in [Slot, Imm], S in [Count, Load, Set<Int, Element>, Set<Int, Add<Slot, Slot>>]
        => (S, If<O<Acc, B>>);
    O<2> in comparisons => (Count, If<O<Acc, Len<Slot>>>), (Count, If<O<Slot, Slot>>), (Copy, If<O<Slot, Slot>>);
    O<2> in [Lt, Ge, Gt, Le] => (Count, (Count, If<O<Acc, Slot>>)), (Count, If<O<Acc, Len<Member>>>);
    O<2> in [Eq, Ne], A in [Slot, Acc] => (If<O<A, Imm>>, Set<Int, Unwrap<A>>);
    => (Load, (If<Eq<Acc, Imm>>, Set<Int, Unwrap<Acc>>));
    O<2> in comparisons, P<2> in [Eq, Ne, Lt, Ge] => (If<O<Slot, Imm>>, If<P<Slot, Imm>>);

    // Moves and counters come in runs, most of all at the end of a block.
    A in [Copy, Constant, Count, Load], B in [Copy, Constant, Count, Load] => (A, B);
    A in [Copy, Constant, Count, Set<Int, Acc>, Set<Int, Add<Slot, Slot>>, Set<Float, Slot>] => (A, Jump);
    A in [Set<Int, Acc>, Set<Int, Element>, Set<Int, Add<Slot, Slot>>], B in [Copy, Count] => (A, B);
    A in [Store<Int, Slot, Element>, Store<Int, Acc, Element>, Store<Int, Element, Element>], B in [Count, Jump]
        => (A, B);
    => (Set<Float, Member>, Set<Float, Member>), (Set<Float, Slot>, Set<Float, Slot>),
       (Set<Int, Element>, Set<Int, Element>), (Count, Switch<Slot>), (Count, (Count, Switch<Slot>));
    A in [Slot, Imm, Element] => (Count, Store<Int, A, Cell<Slot, Acc>>);
    A in [Slot, Acc, Imm], B in [Slot, Imm] => (Store<Int, A, Member>, Store<Int, B, Member>);

    // A value that is stored as well as kept.
    E in [Add<Member, Imm>, Add<Member, Slot>, Add<Slot, Imm>] => (Set<Int, E>, Store<Int, Acc, Member>);
    E in [Add<Global, Imm>, RemBy<Mul<Global, Imm>>, RemBy<Mul<Slot, Imm>>] => (Set<Int, E>, Store<Int, Acc, Global>);
    O<2> in [FAdd, FSub], B in [Slot, Acc, Member, FMul<Slot, Slot>]
        => (Set<Float, O<Member, B>>, Store<Float, Acc, Member>);

    // Calls, with their arguments and results.
    S in [N1, N2, N3, N4], C in [N0, N1], F in [Direct, Method<Slot>] => (Pack<Frame, S, C>, Call<F>);
    S in [Count, Load, Set<Int, Acc>, Set<Int, Unwrap<Member>>, Set<Int, Unwrap<Slot>>, Pack<Frame, N0, N1>]
        => (S, Call<Direct>);
    S in [Load, Set<Int, Element>] => (S, Call<Method<Acc>>), (S, (Pack<Frame, N1, N0>, Call<Method<Acc>>));
    S in [N1, N2, N3], C in [N0, N1]
        => (Pack<Frame, S, C>, Import), (Pack<Frame, S, C>, (Import, Copy));
    => (Import, Copy), (Import, Unpack<Frame, N2>), (Pack<Frame, N0, N1>, Import),
       (Pack<Frame, N2, N0>, (Import, Unpack<Frame, N2>));
    A in [Slot, Imm] => (Store<Int, A, Member>, Return<Int, Imm>), (Store<Int, A, Member>, ReturnAll<N0>);
    O<2> in comparisons, A in [Slot, Imm] => (If<O<Slot, Imm>>, Return<Int, A>);
    S in [N1, N2, N3], C in [N0, N1, N2] => (New<Fresh, S, C>, Return<Int, Acc>);
    => (Pack<Frame, N2, N0>, ReturnAll<N2>), (Pack<Frame, N1, N1>, ReturnAll<N2>), (Pack<Frame, N0, N2>, ReturnAll<N2>);
    S in [N1, N2] => (Load, Pack<Pushed<Acc>, S, N0>);
}

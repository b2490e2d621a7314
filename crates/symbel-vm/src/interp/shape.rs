//! The parts that handlers are built of.
//!
//! Each part is both a type, from which the catalogue builds handlers, and a [`Tag`], from which the
//! translator builds trees. The two meet in a [`Key`]: the tags of a tree, parents first.
//!
//! A part runs its children in order and then reads its own operands, which its doc lists in
//! brackets. One that can stop has at least one operand, if only a *pad*, so that the position in
//! the code tells which part of a handler stopped.

use std::marker::PhantomData;

/// A list of tags, with zeros after the last.
#[derive(Clone, Copy, Debug)]
pub struct Key(pub [u8; 24]);

impl Key {
    /// The key of one tag.
    pub const fn of(tag: Tag) -> Key {
        let mut key = Key([0; _]);
        key.0[0] = tag.code();
        key
    }

    /// This key followed by `next`. A row that is too long fails to compile here.
    pub const fn then(mut self, next: Key) -> Key {
        let (mut to, mut from) = (0, 0);
        while self.0[to] != 0 {
            to += 1;
        }
        while next.0[from] != 0 {
            self.0[to + from] = next.0[from];
            from += 1;
        }
        self
    }
}

/// A tree of parts, as a type.
pub trait Shape {
    /// Its tags.
    const KEY: Key;
}

impl<A: Shape, B: Shape> Shape for (A, B) {
    const KEY: Key = A::KEY.then(B::KEY);
}

macro_rules! parts {
    ($($(#[$attribute:meta])* $($name:ident $(<$($child:ident),+>)?),+;)*) => {
        /// Which part a node of a tree is.
        #[cfg_attr(not(feature = "debugger"), allow(dead_code, reason = "`Watch` has no handler"))]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tag {
            $($($name,)+)*
        }

        $(parts!(@types [$(#[$attribute])*] $($name [$($($child),+)?])+);)*
    };
    (@types $attributes:tt $($name:ident $children:tt)+) => {
        $(parts!(@type $attributes $name $children);)+
    };
    (@type [$($attribute:tt)*] $name:ident [$($child:ident),*]) => {
        $($attribute)*
        pub struct $name<$($child),*>(PhantomData<($($child,)*)>);

        impl<$($child: Shape),*> Shape for $name<$($child),*> {
            const KEY: Key = Key::of(Tag::$name)$(.then($child::KEY))*;
        }
    };
}

parts! {
    /// The class of a value, which picks its accumulator. References are `Int`, `Pair` is a vector in
    /// one word, and `Quad` one in two.
    Int, Float, Pair, Quad;
    /// A count that is part of the handler.
    N0, N1, N2, N3, N4;
    /// Any count. (count)
    Many;

    /// A register. (slot)
    Slot;
    /// The register of its class that was set last, which is still at hand in the processor.
    Acc;
    /// A constant. (its bits: 64, or 128 for a `Quad`)
    Imm;
    /// The start of the frame.
    Frame;
    /// A leaf of a global. (offset)
    Global;
    /// A leaf of a symbol's field. (symbol count, row size, offset, set)
    Column<I>;
    /// A leaf of an object. (offset)
    Field<O>;
    /// An element that is one word. (pad)
    Cell<A, I>;
    /// A leaf of any element. (element size, offset)
    Item<A, I>;
    /// The element that a push adds, or that a pop removes. (element size)
    Pushed<A>, Popped<A>;
    /// A new object. (size class, its cell size, type)
    Fresh;

    /// The integer operation of that name.
    Add<A, B>, Sub<A, B>, Mul<A, B>, And<A, B>, Or<A, B>, Xor<A, B>, Min<A, B>, Max<A, B>,
    Eq<A, B>, Ne<A, B>, Lt<A, B>, Le<A, B>, Gt<A, B>, Ge<A, B>,
    Abs<A>, CountOnes<A>, TrailingZeros<A>;
    /// The integer operation of that name, which can fail. (pad)
    Div<A, B>, Rem<A, B>, FloorMod<A, B>, Shl<A, B>, Shr<A, B>, Ushr<A, B>, ToInt<A>;
    /// Division by a constant above 1. (multiplier: 64, shift, and for a remainder the divisor: 64)
    DivBy<A>, RemBy<A>, FloorModBy<A>;
    /// Division by a power of two. (the divisor less one, and for a quotient the shift)
    DivPow2<A>, RemPow2<A>;
    /// The float operation of that name.
    FAdd<A, B>, FSub<A, B>, FMul<A, B>, FDiv<A, B>, FMin<A, B>, FMax<A, B>,
    FEq<A, B>, FNe<A, B>, FLt<A, B>, FLe<A, B>, FGt<A, B>, FGe<A, B>,
    FNeg<A>, FAbs<A>, Sqrt<A>, Floor<A>, Narrow<A>, ToFloat<A>;
    /// A float operation that is a call anyway. (function: 64)
    Apply1<A>, Apply2<A, B>;
    /// The vector operation of that name.
    VAdd<A, B>, VSub<A, B>, VMul<A, B>, VDiv<A, B>, VNeg<A>, VSplat<A>;
    /// The operation of that name on vectors of `N` lanes.
    VDot<N, A, B>, VEq<N, A, B>;
    /// A vector of `N` lanes. (a slot for each)
    VNew<N>;
    /// A lane of a vector in memory. (offset)
    VLane<P>;
    /// A vector with a lane replaced. (mask: 128)
    VWith<A, B>;
    /// `A` unless `C` is zero, and else `B`.
    Select<C, A, B>;
    /// A reference that must not be null. (pad)
    Unwrap<A>;
    /// A reference if it has a type, or null. (type)
    Cast<A>;
    /// The length of an array or a string.
    Len<A>, StringLen<A>;
    /// A byte of a string. (pad)
    StringByte<A, I>;
    /// A new array. (type)
    NewArray<C>;

    /// Sets a register and the accumulator of class `T`. (slot)
    Set<T, E>;
    /// Writes a value that needs no barrier, or a reference that does.
    Store<T, E, P>, StoreRef<E, P>;
    /// Writes words from `P` on: `S` of registers, then `C` constants. (slot or 64 bits, offset; each)
    Pack<P, S, C>;
    /// Packs a new object, and sets a register to it. (as `Pack`, slot)
    New<P, S, C>;
    /// Reads `N` words from `P` on, the first also to the accumulator. (offset, slot; each)
    Unpack<P, N>;
    /// Fails if `E` is zero. (fault)
    Require<E>;
    /// Spends fuel. (units)
    Burn;
    /// Fails.
    Unreachable;
    /// Jumps always, unless `E` is zero, or if it is. (target: 64)
    Jump, If<E>, Unless<E>;
    /// Jumps through a table. (last index, targets: 64)
    Switch<E>;

    /// A function. (callee: 64)
    Direct;
    /// The function at an index. (index base: 64, callees: 64)
    Method<R>;
    /// The function of a symbol. (symbol count, set, functions: 64, callees: 64)
    Table<I>;
    /// Calls `F`, whose arguments are in place. (new frame, size of the rest, result slots from the last)
    Call<F>;
    /// Calls an import, whose arguments are in place. (binding: 64, slots)
    Import;
    /// Returns one value.
    Return<T, E>;
    /// Returns `N` words, which lie in a row. (the first slot)
    ReturnAll<N>;
    /// Hands control back to the driver, when the function that it called returns.
    Leave;
    /// Counts a call, or looks for native code to run it. (entry: 64, patience)
    WarmCall;
    /// Counts a round of a loop. (patience)
    WarmLoop;
    /// Shows the driver the references that the next statement reads. (count, registers)
    Observe;
    /// Counts a statement for a debugger, and stops there if that has asked. (statement)
    #[cfg_attr(not(feature = "debugger"), allow(dead_code))]
    Watch;
}

impl Tag {
    /// Its number in a key.
    pub const fn code(self) -> u8 {
        self as u8 + 1
    }

    /// The operation that gives the same result from swapped operands.
    pub fn mirrored(self) -> Option<Tag> {
        use Tag::*;
        Some(match self {
            Add | Mul | And | Or | Xor | Min | Max | Eq | Ne => self,
            FAdd | FMul | FEq | FNe | VAdd | VMul => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            FLt => FGt,
            FLe => FGe,
            _ => return None,
        })
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Tag> {
        use Tag::*;
        Some(match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Ge => Lt,
            Le => Gt,
            Gt => Le,
            FEq => FNe,
            FNe => FEq,
            _ => return None,
        })
    }
}

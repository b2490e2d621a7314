//! The opcode table.
//!
//! Each row gives an operation's mnemonic, immediates, operands and effect. The enum, its encoding,
//! the verifier's typing, the assembler and the instruction reference all derive from it. Files hold
//! a row's position, so a new row goes at the end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{FuncId, GlobalId, ImportId, TableId, TypeId};

/// What an operand or a result of a row must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// An integer.
    Int,
    /// A float.
    Float,
    /// A string.
    String,
    /// A vector of the instruction's one vector kind.
    Vector,
    /// One float for each lane of that kind.
    Lanes,
    /// Any reference, or null.
    AnyRef,
    /// A value of the kind of the result register.
    Same,
    /// A value of that kind, or null.
    SameOrNull,
    /// A reference to the type that the immediate names.
    Subject,
    /// That, or null.
    SubjectOrNull,
    /// The leaf that the immediates name, of the object, array element or global.
    Leaf,
    /// All the leaves of the object or array element.
    Leaves,
    /// The parameters of the callee.
    Params,
    /// The results of the callee.
    Results,
}

/// What an operation does besides computing its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Pure,
    /// It may fail, depending on its operands alone.
    Fails,
    /// It reads memory and cannot fail.
    Reads,
    /// It reads memory and may fail.
    ReadsOrFails,
    /// It makes a new object, and so may collect or run out of memory.
    Allocates,
    /// It writes memory and may fail.
    Writes,
    /// It counts towards the fuel limit, and may fail.
    Meters,
    /// Whatever its callee does.
    Calls,
}

/// What an immediate of a row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named after the Rust type of the immediate")]
pub enum Immediate {
    Index,
    TypeId,
    FuncId,
    GlobalId,
    ImportId,
    TableId,
    Fault,
}

/// One row of the table.
#[derive(Debug)]
pub struct OpInfo {
    /// Its name in assembly.
    pub mnemonic: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// The numbers that are part of the operation.
    pub immediates: &'static [(&'static str, Immediate)],
    /// What it reads.
    pub args: &'static [(&'static str, Slot)],
    /// What it writes.
    pub results: &'static [Slot],
    /// What else it does.
    pub effect: Effect,
    /// Builds the operation from its immediates, unless one is out of range.
    pub build: fn(&[u32]) -> Option<Op>,
}

/// The error that a failed [`Op::Require`] raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fault {
    /// `!` met `none`.
    None,
    /// A loop found its array shorter than in the round before.
    ArrayShrank,
    /// A callback resized the array that it was called for.
    ArrayResized,
}

impl Fault {
    /// Every fault, in the order of their numbers.
    pub const ALL: [Fault; 3] = [Fault::None, Fault::ArrayShrank, Fault::ArrayResized];
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Fault::None => "expected a value, but found none",
            Fault::ArrayShrank => {
                "the array shrank during a loop over it; use `retain` to remove elements"
            }
            Fault::ArrayResized => "the array was resized inside its own callback",
        })
    }
}

impl From<Fault> for u32 {
    fn from(fault: Fault) -> u32 {
        fault as u32
    }
}

impl TryFrom<u32> for Fault {
    type Error = ();

    fn try_from(raw: u32) -> Result<Fault, ()> {
        Fault::ALL.get(raw as usize).copied().ok_or(())
    }
}

type Index = u32;

macro_rules! ops {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident $mnemonic:literal $({ $($imm:ident: $imm_ty:ident),+ })?
        ($($arg:ident: $arg_slot:ident),*) -> ($($result:ident),*) $effect:ident;
    )*) => {
        /// An operation with its immediates.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[allow(missing_docs, reason = "the doc of a row covers its immediates")]
        pub enum Op {
            $($(#[doc = $doc])+ $name $({ $($imm: $imm_ty),+ })?,)*
        }

        enum Row {
            $($name,)*
        }

        impl Op {
            /// Every row, in opcode order.
            pub const TABLE: &'static [OpInfo] = &[$(OpInfo {
                mnemonic: $mnemonic,
                doc: concat!($($doc),+),
                immediates: &[$($((stringify!($imm), Immediate::$imm_ty)),+)?],
                args: &[$((stringify!($arg), Slot::$arg_slot)),*],
                results: &[$(Slot::$result),*],
                effect: Effect::$effect,
                build: |raw| match *raw {
                    [$($($imm),+)?] => Some(Op::$name $({ $($imm: $imm.try_into().ok()?),+ })?),
                    _ => None,
                },
            }),*];

            /// Its row of the table.
            #[inline]
            pub fn info(self) -> &'static OpInfo {
                &Op::TABLE[match self { $(Op::$name { .. } => Row::$name as usize,)* }]
            }

            /// Its immediates, in the order of [`OpInfo::immediates`].
            pub fn immediates(self) -> smallvec::SmallVec<[u32; 2]> {
                match self {
                    $(Op::$name $({ $($imm),+ })? => smallvec::SmallVec::from_slice(&[$($($imm.into()),+)?]),)*
                }
            }
        }
    };
}

ops! {
    /// Copies a value.
    Move "mov" (value: Same) -> (Same) Pure;
    /// Gives `yes` unless `condition` is zero, and else `no`.
    Select "select" (condition: Int, yes: Same, no: Same) -> (Same) Pure;
    /// Spends `units` of fuel, at least one, and polls for an interrupt. Every loop holds one, and a
    /// function that calls another has one in its first block, before any call.
    Burn "burn" { units: Index } () -> () Meters;
    /// Raises `fault` if `condition` is zero.
    Require "require" { fault: Fault } (condition: Int) -> () Fails;

    /// The wrapping sum.
    Add "add" (a: Int, b: Int) -> (Int) Pure;
    /// The wrapping difference.
    Sub "sub" (a: Int, b: Int) -> (Int) Pure;
    /// The wrapping product.
    Mul "mul" (a: Int, b: Int) -> (Int) Pure;
    /// The truncated quotient, wrapping. Fails if `b` is zero.
    Div "div" (a: Int, b: Int) -> (Int) Fails;
    /// The remainder with the sign of `a`. Fails if `b` is zero.
    Rem "rem" (a: Int, b: Int) -> (Int) Fails;
    /// The remainder with the sign of `b`. Fails if `b` is zero.
    FloorMod "floor_mod" (a: Int, b: Int) -> (Int) Fails;
    /// The bits set in both.
    And "and" (a: Int, b: Int) -> (Int) Pure;
    /// The bits set in either.
    Or "or" (a: Int, b: Int) -> (Int) Pure;
    /// The bits set in just one.
    Xor "xor" (a: Int, b: Int) -> (Int) Pure;
    /// Shifts left. Fails unless `count` is 0 to 63.
    Shl "shl" (a: Int, count: Int) -> (Int) Fails;
    /// Shifts right, keeping the sign. Fails unless `count` is 0 to 63.
    Shr "shr" (a: Int, count: Int) -> (Int) Fails;
    /// Shifts right, filling with zeros. Fails unless `count` is 0 to 63.
    Ushr "ushr" (a: Int, count: Int) -> (Int) Fails;
    /// The lesser.
    Min "min" (a: Int, b: Int) -> (Int) Pure;
    /// The greater.
    Max "max" (a: Int, b: Int) -> (Int) Pure;
    /// The magnitude, wrapping.
    Abs "abs" (a: Int) -> (Int) Pure;
    /// How many bits are set.
    CountOnes "count_ones" (a: Int) -> (Int) Pure;
    /// The position of the lowest set bit, or 64.
    TrailingZeros "trailing_zeros" (a: Int) -> (Int) Pure;
    /// 1 if equal, else 0.
    Eq "eq" (a: Int, b: Int) -> (Int) Pure;
    /// 1 if different, else 0.
    Ne "ne" (a: Int, b: Int) -> (Int) Pure;
    /// 1 if `a` is less, else 0.
    Lt "lt" (a: Int, b: Int) -> (Int) Pure;
    /// 1 if `a` is less or equal, else 0.
    Le "le" (a: Int, b: Int) -> (Int) Pure;

    /// The sum.
    FAdd "fadd" (a: Float, b: Float) -> (Float) Pure;
    /// The difference.
    FSub "fsub" (a: Float, b: Float) -> (Float) Pure;
    /// The product.
    FMul "fmul" (a: Float, b: Float) -> (Float) Pure;
    /// The quotient.
    FDiv "fdiv" (a: Float, b: Float) -> (Float) Pure;
    /// The remainder with the sign of `a`.
    FRem "frem" (a: Float, b: Float) -> (Float) Pure;
    /// The remainder with the sign of `b`.
    FFloorMod "ffloor_mod" (a: Float, b: Float) -> (Float) Pure;
    /// `a` if it is less or `b` is NaN, else `b`.
    FMin "fmin" (a: Float, b: Float) -> (Float) Pure;
    /// `a` if it is greater or `b` is NaN, else `b`.
    FMax "fmax" (a: Float, b: Float) -> (Float) Pure;
    /// `a` to the power of `b`.
    Pow "pow" (a: Float, b: Float) -> (Float) Pure;
    /// The angle of the point (`x`, `y`).
    Atan2 "atan2" (y: Float, x: Float) -> (Float) Pure;
    /// Flips the sign.
    FNeg "fneg" (a: Float) -> (Float) Pure;
    /// The magnitude.
    FAbs "fabs" (a: Float) -> (Float) Pure;
    /// The square root.
    Sqrt "sqrt" (a: Float) -> (Float) Pure;
    /// Rounds down.
    Floor "floor" (a: Float) -> (Float) Pure;
    /// Rounds up.
    Ceil "ceil" (a: Float) -> (Float) Pure;
    /// Rounds to the nearest whole number, halves away from zero.
    Round "round" (a: Float) -> (Float) Pure;
    /// Rounds to the precision of a vector lane.
    Narrow "narrow" (a: Float) -> (Float) Pure;
    /// e to the power of `a`.
    Exp "exp" (a: Float) -> (Float) Pure;
    /// The natural logarithm.
    Log "log" (a: Float) -> (Float) Pure;
    /// The sine.
    Sin "sin" (a: Float) -> (Float) Pure;
    /// The cosine.
    Cos "cos" (a: Float) -> (Float) Pure;
    /// The tangent.
    Tan "tan" (a: Float) -> (Float) Pure;
    /// The arcsine.
    Asin "asin" (a: Float) -> (Float) Pure;
    /// The arccosine.
    Acos "acos" (a: Float) -> (Float) Pure;
    /// The arctangent.
    Atan "atan" (a: Float) -> (Float) Pure;
    /// 1 if equal, else 0.
    FEq "feq" (a: Float, b: Float) -> (Int) Pure;
    /// 0 if equal, else 1.
    FNe "fne" (a: Float, b: Float) -> (Int) Pure;
    /// 1 if `a` is less, else 0.
    FLt "flt" (a: Float, b: Float) -> (Int) Pure;
    /// 1 if `a` is less or equal, else 0.
    FLe "fle" (a: Float, b: Float) -> (Int) Pure;
    /// The nearest float.
    ToFloat "to_float" (a: Int) -> (Float) Pure;
    /// Truncates. Fails for NaN and outside the range of an integer.
    ToInt "to_int" (a: Float) -> (Int) Fails;

    /// A vector with these lanes.
    VNew "vnew" (lanes: Lanes) -> (Vector) Pure;
    /// A vector with `value` in each lane.
    VSplat "vsplat" (value: Float) -> (Vector) Pure;
    /// Reads a lane.
    VLane "vlane" { lane: Index } (vector: Vector) -> (Float) Pure;
    /// The vector with a lane replaced.
    VWith "vwith" { lane: Index } (vector: Vector, value: Float) -> (Vector) Pure;
    /// The sum by lane.
    VAdd "vadd" (a: Vector, b: Vector) -> (Vector) Pure;
    /// The difference by lane.
    VSub "vsub" (a: Vector, b: Vector) -> (Vector) Pure;
    /// The product by lane.
    VMul "vmul" (a: Vector, b: Vector) -> (Vector) Pure;
    /// The quotient by lane.
    VDiv "vdiv" (a: Vector, b: Vector) -> (Vector) Pure;
    /// Flips the sign of each lane.
    VNeg "vneg" (a: Vector) -> (Vector) Pure;
    /// The sum of the products by lane, added from the first.
    VDot "vdot" (a: Vector, b: Vector) -> (Float) Pure;
    /// 1 if each lane is equal, else 0.
    VEq "veq" (a: Vector, b: Vector) -> (Int) Pure;

    /// 1 if both are the same object or both are null, else 0. Not for comparing two strings.
    Same "same" (a: AnyRef, b: AnyRef) -> (Int) Pure;
    /// The reference itself. Fails if it is null.
    Unwrap "unwrap" (value: SameOrNull) -> (Same) Fails;
    /// The reference if it is to an object of type `ty`, else null.
    Cast "cast" { ty: TypeId } (value: AnyRef) -> (SubjectOrNull) Pure;
    /// A new object or boxed enum with these leaves.
    New "new" { ty: TypeId } (leaves: Leaves) -> (Subject) Allocates;
    /// Reads a leaf of an object or a boxed enum.
    GetField "get_field" { ty: TypeId, leaf: Index } (object: Subject) -> (Leaf) Reads;
    /// Writes a leaf of an object other than a closure.
    SetField "set_field" { ty: TypeId, leaf: Index } (object: Subject, value: Leaf) -> () Writes;

    /// Reads a leaf of a global.
    GetGlobal "get_global" { global: GlobalId, leaf: Index } () -> (Leaf) Reads;
    /// Writes a leaf of a mutable global.
    SetGlobal "set_global" { global: GlobalId, leaf: Index } (value: Leaf) -> () Writes;
    /// Reads a leaf of a symbol's field. Fails if the set has no such id.
    GetColumn "get_column" { global: GlobalId, leaf: Index } (id: Int) -> (Leaf) ReadsOrFails;
    /// Writes a leaf of a symbol's mutable field. Fails if the set has no such id.
    SetColumn "set_column" { global: GlobalId, leaf: Index } (id: Int, value: Leaf) -> () Writes;

    /// A new, empty array with room for `capacity` elements. Fails if that is negative or impossible.
    NewArray "new_array" { ty: TypeId } (capacity: Int) -> (Subject) Allocates;
    /// How many elements an array has.
    Len "len" { ty: TypeId } (array: Subject) -> (Int) Reads;
    /// Reads a leaf of an element. Fails for a bad index.
    GetItem "get_item" { ty: TypeId, leaf: Index } (array: Subject, index: Int) -> (Leaf) ReadsOrFails;
    /// Writes a leaf of an element. Fails for a bad index, or else for a frozen array.
    SetItem "set_item" { ty: TypeId, leaf: Index } (array: Subject, index: Int, value: Leaf) -> () Writes;
    /// Appends an element, and so may collect. Fails for a frozen array.
    PushItem "push_item" { ty: TypeId } (array: Subject, leaves: Leaves) -> () Writes;
    /// Removes the last element and gives it. Fails for a frozen or an empty array.
    PopItem "pop_item" { ty: TypeId } (array: Subject) -> (Leaves) Writes;
    /// How many bytes a string has.
    StringLen "string_len" (string: String) -> (Int) Pure;
    /// Reads a byte of a string. Fails for a bad index.
    StringByte "string_byte" (string: String, index: Int) -> (Int) Fails;

    /// Calls a function.
    Call "call" { function: FuncId } (args: Params) -> (Results) Calls;
    /// Calls a method of the interface `ty`, or a function value, as the receiver implements it.
    CallMethod "call_method" { ty: TypeId, method: Index } (receiver: Subject, args: Params) -> (Results) Calls;
    /// Calls a symbol's method. Fails if the set has no such id.
    CallTable "call_table" { table: TableId } (id: Int, args: Params) -> (Results) Calls;
    /// Calls the library or the host.
    CallImport "call_import" { import: ImportId } (args: Params) -> (Results) Calls;
}

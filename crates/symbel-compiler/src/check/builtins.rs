//! The built-ins that are neither library rows nor prelude source, as they take several types or
//! become single opcodes; and the lookup of both these and the rows by name.

use std::sync::LazyLock;

use foldhash::HashMap;
use symbel_bytecode::{Native, Op};

use crate::hir::{Intrinsic, Ty};

/// A built-in function, constant or member.
#[derive(Debug)]
pub struct BuiltIn {
    /// `name`, or `family.name` for a member, where the family is `array`, `flags`, `string` or `symbol`.
    pub name: &'static str,
    /// As it would be declared. `N` is `int` or `float`, and `V` a vector.
    pub signature: &'static str,
    /// What it does.
    pub doc: &'static str,
    pub(super) meaning: Meaning,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Int(i64),
    Float(f64),
    /// The first opcode on ints, or else the second on floats.
    Numeric(Op, Op),
    /// An opcode on floats.
    Math(Op),
    Clamp,
    Lerp,
    IsNan,
    Dot,
    Cross,
    Length,
    Distance,
    Normalize,
    Assert,
    Convert(Ty),
    Vector(Ty),
    StringLen,
    /// A member that is read without parentheses.
    Property(Intrinsic, Ty),
    /// A method whose arguments are elements of its receiver.
    Method(Intrinsic),
    FromId,
    FromName,
}

impl BuiltIn {
    /// The least and the most arguments that it takes; `None` if it is not called.
    pub(super) fn arity(&self) -> Option<(usize, usize)> {
        let (_, params) = self.signature.strip_suffix(')')?.split_once('(')?;
        let count = if params.is_empty() { 0 } else { params.matches(',').count() + 1 };
        Some((count - params.matches('=').count(), count))
    }
}

macro_rules! built_ins {
    ($($(#[doc = $doc:literal])+ $name:literal $signature:literal $meaning:expr;)*) => {
        /// Every [`BuiltIn`].
        pub static BUILT_INS: &[BuiltIn] = {
            use Meaning::*;
            &[$(BuiltIn { name: $name, signature: $signature, doc: concat!($($doc),+), meaning: $meaning }),*]
        };
    };
}

built_ins! {
    /// The ratio of a circle's circumference to its diameter.
    "PI" "const float PI" Float(std::f64::consts::PI);
    /// Infinity.
    "INF" "const float INF" Float(f64::INFINITY);
    /// The smallest `int`.
    "INT_MIN" "const int INT_MIN" Int(i64::MIN);
    /// The largest `int`.
    "INT_MAX" "const int INT_MAX" Int(i64::MAX);

    /// The magnitude.
    "abs" "N abs(N x)" Numeric(Op::Abs, Op::FAbs);
    /// The lesser. NaN is ignored.
    "min" "N min(N a, N b)" Numeric(Op::Min, Op::FMin);
    /// The greater. NaN is ignored.
    "max" "N max(N a, N b)" Numeric(Op::Max, Op::FMax);
    /// The remainder with the sign of `b`.
    "mod" "N mod(N a, N b)" Numeric(Op::FloorMod, Op::FFloorMod);
    /// `x`, but at least `lo` and at most `hi`.
    "clamp" "N clamp(N x, N lo, N hi)" Clamp;
    /// The square root.
    "sqrt" "float sqrt(float x)" Math(Op::Sqrt);
    /// `base` to the power of `exponent`.
    "pow" "float pow(float base, float exponent)" Math(Op::Pow);
    /// e to the power of `x`.
    "exp" "float exp(float x)" Math(Op::Exp);
    /// The natural logarithm.
    "log" "float log(float x)" Math(Op::Log);
    /// The sine.
    "sin" "float sin(float radians)" Math(Op::Sin);
    /// The cosine.
    "cos" "float cos(float radians)" Math(Op::Cos);
    /// The tangent.
    "tan" "float tan(float radians)" Math(Op::Tan);
    /// The arcsine, in radians.
    "asin" "float asin(float x)" Math(Op::Asin);
    /// The arccosine, in radians.
    "acos" "float acos(float x)" Math(Op::Acos);
    /// The arctangent, in radians.
    "atan" "float atan(float x)" Math(Op::Atan);
    /// The angle of the point (`x`, `y`), in radians.
    "atan2" "float atan2(float y, float x)" Math(Op::Atan2);
    /// Rounds down.
    "floor" "float floor(float x)" Math(Op::Floor);
    /// Rounds up.
    "ceil" "float ceil(float x)" Math(Op::Ceil);
    /// Rounds to the nearest whole number, halves away from zero.
    "round" "float round(float x)" Math(Op::Round);
    /// `a + (b - a) * t`, for floats or vectors.
    "lerp" "V lerp(V a, V b, float t)" Lerp;
    /// Whether `x` is not a number.
    "is_nan" "bool is_nan(float x)" IsNan;

    /// The dot product.
    "dot" "float dot(V a, V b)" Dot;
    /// The cross product.
    "cross" "vec3 cross(vec3 a, vec3 b)" Cross;
    /// The length of a vector.
    "length" "float length(V v)" Length;
    /// The distance between two points.
    "distance" "float distance(V a, V b)" Distance;
    /// The vector of length 1 in the same direction. That of zero is zero.
    "normalize" "V normalize(V v)" Normalize;
    /// A vector of two lanes.
    "vec2" "vec2 vec2(float x, float y)" Vector(Ty::VEC2);
    /// A vector of three lanes.
    "vec3" "vec3 vec3(float x, float y, float z)" Vector(Ty::VEC3);
    /// A vector of four lanes.
    "vec4" "vec4 vec4(float x, float y, float z, float w)" Vector(Ty::VEC4);

    /// Truncates. NaN, or a float outside the range of `int`, is an error.
    "int" "int int(float x)" Convert(Ty::INT);
    /// The nearest float.
    "float" "float float(int n)" Convert(Ty::FLOAT);
    /// What `out` prints for a value.
    "string" "string string(T value)" Convert(Ty::STRING);
    /// A new text with this content.
    "text" "text text(string content)" Convert(Ty::TEXT);
    /// The word with these letters, in lower case.
    "word" "word word(string letters)" Convert(Ty::WORD);
    /// Stops with an error unless `ok`.
    "assert" "void assert(bool ok, string message = \"\")" Assert;

    /// How many bytes it has.
    "string.len" "int len" StringLen;
    /// How many elements it has.
    "array.len" "int len" Property(Intrinsic::ArrayLen, Ty::INT);
    /// Appends an element.
    "array.push" "void push(T item)" Method(Intrinsic::ArrayPush);
    /// Removes the last element and returns it.
    "array.pop" "T pop()" Method(Intrinsic::ArrayPop);
    /// How many symbols it has.
    "flags.len" "int len" Property(Intrinsic::FlagsLen, Ty::INT);
    /// Whether it has this symbol.
    "flags.has" "bool has(S symbol)" Method(Intrinsic::FlagsHas);
    /// Adds a symbol.
    "flags.add" "void add(S symbol)" Method(Intrinsic::FlagsWith);
    /// Removes a symbol.
    "flags.remove" "void remove(S symbol)" Method(Intrinsic::FlagsWithout);
    /// Its number in its set, from 1.
    "symbol.id" "int id" Property(Intrinsic::SymbolId, Ty::INT);
    /// Its name, which is empty for an unnamed symbol.
    "symbol.name" "string name" Property(Intrinsic::SymbolName, Ty::STRING);
    /// Its doc comment.
    "symbol.doc" "string doc" Property(Intrinsic::SymbolDoc, Ty::STRING);
    /// The symbol with this id.
    "set.from_id" "S? from_id(int id)" FromId;
    /// The symbol with this name.
    "set.from_name" "S? from_name(string name)" FromName;
}

/// An entry of either table.
#[derive(Clone, Copy)]
pub(super) enum Row {
    BuiltIn(&'static BuiltIn),
    Native(Native),
}

impl Row {
    /// With its family.
    pub fn name(self) -> &'static str {
        match self {
            Row::BuiltIn(row) => row.name,
            Row::Native(native) => native.info().name,
        }
    }
}

static ROWS: LazyLock<HashMap<(&str, &str), Row>> = LazyLock::new(|| {
    let built_ins = BUILT_INS.iter().map(|row| (row.name, Row::BuiltIn(row)));
    let natives = Native::ALL.iter().map(|&native| (native.info().name, Row::Native(native)));
    built_ins
        .chain(natives)
        .map(|(name, row)| (name.split_once('.').unwrap_or(("", name)), row))
        .collect()
});

/// The member `name` of a family of types, or with an empty family the top-level name.
pub(super) fn find(family: &str, name: &str) -> Option<Row> {
    ROWS.get(&(family, name)).copied()
}

/// The names in a family that scripts may use.
pub(super) fn names(family: &str) -> impl Iterator<Item = &'static str> {
    ROWS.keys().filter(move |key| key.0 == family && !key.1.starts_with("__")).map(|key| key.1)
}

//! Expressions. Their parts are evaluated in the order that they are listed.
//!
//! A *place* is what can be assigned: a `Local`, `Global`, `Column`, `Item`, `Entry` or `Field` of a
//! class, or a `Field` of a struct, a `Lane`, a `Narrowed` or an `Unwrap` of a place.

use symbel_bytecode::{Native, Op};
use symbel_syntax::ast::FormatSpec;

use super::{ExprId, FuncId, GlobalId, LocalId, SmolStr, Span, Stmt, Ty};

/// An expression with its type.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Which expression.
    pub kind: ExprKind,
    /// Its type; [`Ty::VOID`] if it has no value.
    pub ty: Ty,
    /// Its source, from where an error in it should point.
    pub span: Span,
}

/// A value that is known when compiling. Its type comes with it.
#[derive(Clone, Debug, PartialEq)]
pub enum Const {
    /// An `int`.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `bool`.
    Bool(bool),
    /// A `string`.
    String(SmolStr),
    /// A `word`.
    Word(SmolStr),
    /// The symbol with this id.
    Symbol(u32),
    /// `none`, of an optional type.
    None,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A constant.
    Const(Const),
    /// A local of this function, or one that it captures.
    Local(LocalId),
    /// A global.
    Global(GlobalId),
    /// A field of this symbol.
    Column(GlobalId, ExprId),
    /// The field at this position of a struct or a class.
    Field(ExprId, u32),
    /// A lane of a vector.
    Lane(ExprId, u32),
    /// `array[index]`
    Item(ExprId, ExprId),
    /// `map[key]`. Assigning to it inserts; assigning to a part of it needs the key to be there.
    Entry(ExprId, ExprId),

    /// An optional that holds this value.
    Wrap(ExprId),
    /// The content of an optional; an error if it is `none`.
    Unwrap(ExprId),
    /// The content of an optional that is known not to be `none`.
    Narrowed(ExprId),
    /// Whether an optional is `none`.
    IsNone(ExprId),
    /// Whether an optional has a value. If so, the local is declared with it.
    Bind(LocalId, ExprId),
    /// A class as its interface, or an optional class as the optional interface.
    Upcast(ExprId),
    /// An interface or a class, optional or not, as the optional class that is this expression's type.
    Downcast(ExprId),

    /// An opcode without immediates that takes these operands and gives one result.
    Op(Op, Vec<ExprId>),
    /// `a + b - c` on ints, floats or vectors: each step applies to the result so far.
    Chain(ExprId, Vec<Step>),
    /// Two or more strings, joined.
    Concat(Vec<ExprId>),
    /// Orders two ints, floats or strings.
    Compare(Comparison, ExprId, ExprId),
    /// `==` on two values of one type.
    Equal(ExprId, ExprId),
    /// `!a`
    Not(ExprId),
    /// `a && b && c`
    And(Vec<ExprId>),
    /// `a || b || c`
    Or(Vec<ExprId>),
    /// The value of the first arm whose condition holds, or else the last expression. It may be void.
    Conditional(Vec<(ExprId, ExprId)>, ExprId),
    /// Statements that do not jump out, and then the value, unless this is void. They are no block.
    Sequence(Vec<Stmt>, Option<ExprId>),

    /// A struct or a new object. Each field is listed once with its position, in evaluation order.
    Record(Vec<(u32, ExprId)>),
    /// The variant at this position, with its payload.
    Variant(u32, Vec<ExprId>),
    /// Whether an enum is this variant.
    IsVariant(ExprId, u32),
    /// A field of the payload of an enum that is known to be this variant.
    Payload {
        /// The enum.
        value: ExprId,
        /// The position of the variant.
        variant: u32,
        /// The position of the field.
        field: u32,
    },
    /// A new array.
    Array(Vec<ExprId>),
    /// A new array. `count` is evaluated first, and then `value` once for each element.
    Repeat {
        /// The length.
        count: ExprId,
        /// An element.
        value: ExprId,
    },
    /// A new map.
    Map(Vec<(ExprId, ExprId)>),
    /// `$"..."`
    Interpolate(Vec<Piece>),
    /// A closure with its captures, or a top-level function as a value.
    Closure(FuncId),

    /// A call. The receiver or function value is the first argument. Calling a task waits for it.
    Call(Callee, Vec<ExprId>),
    /// A library function, at the types of its arguments and of this expression.
    Native(Native, Vec<ExprId>),
    /// A built-in that depends on how its types are laid out.
    Intrinsic(Intrinsic, Vec<ExprId>),
    /// Makes a job of a call to a task.
    Spawn(Callee, Vec<ExprId>),
    /// Makes a job of a state, with its frame. Unless the state is a constant, the two may not fit.
    SpawnState(ExprId, Option<ExprId>),
}

/// One link of an [`ExprKind::Chain`].
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// An opcode with two operands and a result, all of the chain's type.
    pub op: Op,
    /// Its second operand.
    pub operand: ExprId,
    /// The operator.
    pub span: Span,
}

/// An ordering operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

/// A part of an interpolated string. Literal text is a string constant.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// What is printed.
    pub value: ExprId,
    /// How it is padded.
    pub spec: Option<FormatSpec>,
}

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// This function.
    Function(FuncId),
    /// The first argument, which is a function value.
    Value,
    /// The method at this position of the first argument's interface.
    Interface(u32),
    /// The method at this position of the first argument's set.
    Set(u32),
}

/// The built-ins of [`ExprKind::Intrinsic`], each with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `(array) -> int`
    ArrayLen,
    /// `(array, item)`
    ArrayPush,
    /// `(array) -> item`
    ArrayPop,
    /// `(symbol) -> int`
    SymbolId,
    /// `(symbol) -> string`
    SymbolName,
    /// `(symbol) -> string`
    SymbolDoc,
    /// `(int) -> symbol`, of an id that is known to be in the set.
    SymbolAt,
    /// `() -> symbol[]`, frozen.
    SetAll,
    /// `(string) -> symbol?`. The empty name finds nothing.
    SetFromName,
    /// `(symbols...) -> flags`
    FlagsOf,
    /// `(flags, symbol) -> bool`
    FlagsHas,
    /// `(flags, symbol) -> flags`
    FlagsWith,
    /// `(flags, symbol) -> flags`
    FlagsWithout,
    /// `(flags) -> int`
    FlagsLen,
    /// `(flags, flags) -> flags`
    FlagsUnion,
    /// `(flags, flags) -> flags`
    FlagsIntersection,
    /// `(flags, flags) -> flags`
    FlagsDifference,
}

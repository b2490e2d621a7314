//! Expressions. Literals are decoded.

use super::{Block, FieldValue, Name, SmolStr, Type};
use crate::Span;

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Which expression.
    pub kind: ExprKind,
    /// Its source.
    pub span: Span,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// An integer or character literal. Hex and binary ones may be negative, and so is
    /// `-9223372036854775808`; any other minus sign is a [`Unary`](Self::Unary).
    Int(i64),
    /// A float literal.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// `none`
    None,
    /// A string literal of one line or several.
    String(SmolStr),
    /// `#lamp`, lower-cased.
    Word(SmolStr),
    /// `$"hp {hp}"`
    Interpolation(Vec<Piece>),
    /// A name, `_` included.
    Name(SmolStr),
    /// `this`
    This,
    /// `(a)`
    Paren(Box<Expr>),
    /// `[1, 2]` or `[]`
    Array(Vec<Expr>),
    /// `[value; count]`
    Repeat {
        /// Evaluated once for each element.
        value: Box<Expr>,
        /// The length.
        count: Box<Expr>,
    },
    /// `["a": 1]` or `[:]`, as keys with their values.
    Map(Vec<(Expr, Expr)>),
    /// `Point{x: 1}` or `Stack<int>{}`
    Record(Box<Record>),
    /// `fn(a) => a + 1`
    Closure(Box<Closure>),
    /// `-a`, `!a` or `~a`
    Unary {
        /// The operator.
        op: UnaryOp,
        /// What it applies to.
        operand: Box<Expr>,
    },
    /// `a + b - c`: operators of one precedence level. They group leftwards, except for `??`.
    Binary {
        /// The leftmost operand.
        first: Box<Expr>,
        /// At least one.
        rest: Vec<Operation>,
    },
    /// `a as T`
    Cast {
        /// What is cast.
        value: Box<Expr>,
        /// The type asked for.
        ty: Box<Type>,
    },
    /// `a ? b : c ? d : e`
    Conditional {
        /// At least one condition, each with its value.
        arms: Vec<(Expr, Expr)>,
        /// The value if no condition holds.
        otherwise: Box<Expr>,
    },
    /// `a.b(c)[d]!`. A method call is a member suffix and then a call suffix.
    Postfix {
        /// Never itself a `Postfix`.
        base: Box<Expr>,
        /// At least one.
        suffixes: Vec<Suffix>,
    },
    /// `a..b`. The parser allows it only as the source of a `for` and as a case label.
    Range {
        /// Included.
        start: Box<Expr>,
        /// Excluded.
        end: Box<Expr>,
    },
    /// `spawn patrol(g)`, `spawn Intro` or `spawn S(frame)`, with the whole postfix chain as its operand.
    Spawn(Box<Expr>),
    /// `var x` as an argument of a call. The parser allows it only within a case label.
    Binding(Name),
    /// Broken or missing code.
    Error,
}

/// An operator with its right operand.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    /// The operator.
    pub op: BinaryOp,
    /// The operator's source.
    pub op_span: Span,
    /// What stands to its right.
    pub operand: Expr,
}

/// One link of a postfix chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Suffix {
    /// Which suffix.
    pub kind: SuffixKind,
    /// The suffix alone, from its `.`, `(`, `[` or `!`.
    pub span: Span,
}

/// The forms of a [`Suffix`].
#[derive(Clone, Debug, PartialEq)]
pub enum SuffixKind {
    /// `.name`
    Member(Name),
    /// `?.name`
    OptionalMember(Name),
    /// `(a, b)`
    Call(Vec<Expr>),
    /// `[i]`
    Index(Box<Expr>),
    /// `!`
    Unwrap,
}

/// A literal of a struct, class or frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Always [`Named`](super::TypeKind::Named).
    pub ty: Type,
    /// In source order.
    pub fields: Vec<FieldValue>,
}

/// A function literal.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    /// Whether it starts with `task`.
    pub is_task: bool,
    /// Its parameters.
    pub params: Vec<ClosureParam>,
    /// What follows `->`.
    pub result: Option<Type>,
    /// Its body.
    pub body: ClosureBody,
}

/// A parameter of a [`Closure`].
#[derive(Clone, Debug, PartialEq)]
pub struct ClosureParam {
    /// Its type, unless left to the context.
    pub ty: Option<Type>,
    /// Its name.
    pub name: Name,
}

/// The body of a [`Closure`].
#[derive(Clone, Debug, PartialEq)]
pub enum ClosureBody {
    /// `=> value`
    Expr(Expr),
    /// `{ ... }`
    Block(Block),
}

/// A part of an interpolated string.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Literal text, never empty.
    Text(SmolStr),
    /// `{value}` or `{value:spec}`
    Hole {
        /// What is printed.
        value: Expr,
        /// What follows the `:`.
        spec: Option<FormatSpec>,
    },
}

/// The `>08.2` of `{x:>08.2}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSpec {
    /// `<` or `>`.
    pub align: Option<Align>,
    /// Whether to pad with zeros.
    pub zero: bool,
    /// The least number of characters.
    pub width: Option<u16>,
    /// What follows the dot.
    pub precision: Option<u16>,
    /// Its source, from the `:`.
    pub span: Span,
}

/// Which side of its width a value keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// `<`
    Left,
    /// `>`
    Right,
}

/// A prefix operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-`
    Neg,
    /// `!`
    Not,
    /// `~`
    BitNot,
}

impl UnaryOp {
    /// The operator as written.
    pub const fn symbol(self) -> &'static str {
        match self {
            UnaryOp::Neg => "-",
            UnaryOp::Not => "!",
            UnaryOp::BitNot => "~",
        }
    }
}

macro_rules! binary_operators {
    ($($level:literal: $($name:ident $symbol:literal),+;)+) => {
        /// An infix operator.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BinaryOp {
            $($(#[doc = concat!("`", $symbol, "`")] $name,)+)+
        }

        impl BinaryOp {
            /// The operator as written.
            pub const fn symbol(self) -> &'static str {
                match self {
                    $($(BinaryOp::$name => $symbol,)+)+
                }
            }

            /// How tightly it binds: 1 for `||`, and more for tighter operators.
            pub const fn precedence(self) -> u8 {
                match self {
                    $($(BinaryOp::$name)|+ => $level,)+
                }
            }
        }
    };
}

binary_operators! {
    11: Mul "*", Div "/", Rem "%";
    10: Add "+", Sub "-";
    9: Shl "<<", Shr ">>", UShr ">>>";
    8: BitAnd "&";
    7: BitXor "^";
    6: BitOr "|";
    5: Coalesce "??";
    4: Lt "<", Le "<=", Gt ">", Ge ">=";
    3: Eq "==", Ne "!=";
    2: And "&&";
    1: Or "||";
}

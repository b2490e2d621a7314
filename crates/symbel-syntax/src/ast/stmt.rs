//! Statements.

use super::{BinaryOp, Expr, Name, Type};
use crate::Span;

/// Statements between braces.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// The statements.
    pub stmts: Vec<Stmt>,
    /// From `{` to `}`, or to where the parser gave up on finding it.
    pub span: Span,
}

/// A statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    /// Which statement.
    pub kind: StmtKind,
    /// Its source, with the `;`.
    pub span: Span,
}

/// The forms of a [`Stmt`].
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// `{ ... }`
    Block(Block),
    /// A lone `;`.
    Empty,
    /// Local variables or constants.
    Var(VarDecl),
    /// A call or a `spawn`. Any other expression here has been reported by the parser.
    Expr(Expr),
    /// `a = b;` or `a += b;`
    Assign(Box<Assign>),
    /// `a++;` or `a--;`, also written before the target.
    Step {
        /// What changes.
        target: Box<Expr>,
        /// [`BinaryOp::Add`] or [`BinaryOp::Sub`].
        op: BinaryOp,
    },
    /// A whole `if`, `else if`, `else` chain.
    If {
        /// At least one.
        arms: Vec<IfArm>,
        /// What follows the last `else`.
        otherwise: Option<Box<Stmt>>,
    },
    /// `while (a) ...`
    While {
        /// Tested before each round.
        condition: Box<Condition>,
        /// The body.
        body: Box<Stmt>,
    },
    /// `do ... while (a);`
    DoWhile {
        /// The body.
        body: Box<Stmt>,
        /// Tested after each round.
        condition: Box<Expr>,
    },
    /// `for (init; condition; step) ...`
    For(Box<For>),
    /// `for (var x in items) ...`
    ForIn(Box<ForIn>),
    /// `select (value) { ... } else ...`
    Select(Box<Select>),
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `return;` or `return x;`
    Return(Option<Expr>),
    /// `out a, b, end;`
    Out(Vec<OutItem>),
    /// `defer statement`
    Defer(Box<Stmt>),
    /// `yield;`
    Yield,
    /// `next S;`
    Next(Expr),
    /// `push S(frame) then T;` or `push S(frame) on j;`
    Push(Box<Push>),
    /// `pop;`
    Pop,
    /// `stay;`
    Stay,
    /// Code that was skipped.
    Error,
}

/// The keyword that starts a [`VarDecl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKeyword {
    /// No keyword: `int n;`
    None,
    /// `var n = 1;` or `var int n;`
    Var,
    /// `const n = 1;` or `const int n = 1;`
    Const,
}

/// A declaration of locals, globals or fields.
#[derive(Clone, Debug, PartialEq)]
pub struct VarDecl {
    /// `var`, `const` or neither.
    pub keyword: VarKeyword,
    /// The type of all its variables. Always there if there is no keyword.
    pub ty: Option<Type>,
    /// At least one.
    pub vars: Vec<Var>,
}

/// One name of a [`VarDecl`].
#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    /// Its name.
    pub name: Name,
    /// What follows `=`. Whether it may be absent is for the checker to say.
    pub init: Option<Expr>,
}

/// An assignment. Whether the target can be assigned is for the checker to say.
#[derive(Clone, Debug, PartialEq)]
pub struct Assign {
    /// What changes.
    pub target: Expr,
    /// The `+` of `+=`: an arithmetic, shift or bitwise operator, or `??`. `None` for `=`.
    pub op: Option<BinaryOp>,
    /// The assignment sign.
    pub op_span: Span,
    /// The right side.
    pub value: Expr,
}

/// What stands in the parentheses of `if` or `while`.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The `x` of `var x = optional`.
    pub binding: Option<Name>,
    /// The test, or the optional.
    pub value: Expr,
}

/// One `if (condition) body` of a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct IfArm {
    /// The test.
    pub condition: Condition,
    /// What runs if it holds.
    pub body: Stmt,
}

/// A C-style loop.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    /// One declaration, or any number of assignments and calls.
    pub init: Vec<Stmt>,
    /// Tested before each round.
    pub condition: Option<Expr>,
    /// The assignments and calls that follow each round.
    pub step: Vec<Stmt>,
    /// The body.
    pub body: Stmt,
}

/// A loop over a range, container or set.
#[derive(Clone, Debug, PartialEq)]
pub struct ForIn {
    /// Whether `ref` stands in place of `var`.
    pub is_ref: bool,
    /// The first of two names: the index or key.
    pub key: Option<Name>,
    /// The only name, or the second of two.
    pub value: Name,
    /// What follows `in`; may be a [`Range`](super::ExprKind::Range).
    pub source: Expr,
    /// The body.
    pub body: Stmt,
}

/// A `select` statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Select {
    /// What is compared.
    pub subject: Expr,
    /// The cases, from the top.
    pub cases: Vec<Case>,
    /// What follows `else`.
    pub otherwise: Option<Stmt>,
}

/// One case of a [`Select`].
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// At least one. `Shape.Rect(var w, _)` is a call whose arguments are a
    /// [`Binding`](super::ExprKind::Binding) and the name `_`.
    pub labels: Vec<Expr>,
    /// What runs.
    pub body: Stmt,
}

/// One item of `out`.
#[derive(Clone, Debug, PartialEq)]
pub enum OutItem {
    /// A value to print.
    Value(Expr),
    /// A bare `end`.
    End(Span),
}

/// A `push` statement. At most one of `then` and `on` is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Push {
    /// The state: `S`, `State.S` or a variable.
    pub target: Expr,
    /// The argument of a final `(frame)`.
    pub frame: Option<Expr>,
    /// What follows `then`.
    pub then: Option<Expr>,
    /// What follows `on`.
    pub on: Option<Expr>,
}

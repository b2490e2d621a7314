//! Statements. Each `Vec<Stmt>` is a block: its locals and its deferred statements end with it.
//! Statements that no path reaches are left out.

use super::{Const, ExprId, LocalId, Span};

/// A statement.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// Which statement.
    pub kind: StmtKind,
    /// Its source.
    pub span: Span,
}

/// The forms of a [`Stmt`].
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// `{ ... }`
    Block(Vec<Stmt>),
    /// Declares a local, which is a fresh variable each time.
    Let(LocalId, ExprId),
    /// Evaluates an expression and drops its value, if any.
    Expr(ExprId),
    /// Evaluates the operands of the place, then the value, and stores it.
    Assign(ExprId, ExprId),
    /// `+=` and its kin: evaluates the operands of `target` once, reads it into `old`, evaluates
    /// `value` and stores that.
    Update {
        /// A place.
        target: ExprId,
        /// A temporary that only `value` uses.
        old: LocalId,
        /// The new value.
        value: ExprId,
    },
    /// Runs the first arm whose condition holds, or else the last block.
    If(Vec<(ExprId, Vec<Stmt>)>, Vec<Stmt>),
    /// `while`, `do` and the C-style `for`.
    Loop {
        /// `None` if it always holds.
        condition: Option<ExprId>,
        /// False for `do`, whose first round is not tested.
        test_first: bool,
        /// One round.
        body: Vec<Stmt>,
        /// The variables of a `for`, each replaced by a fresh copy before `step`.
        fresh: Vec<LocalId>,
        /// Runs after the body, and after a `continue`.
        step: Vec<Stmt>,
    },
    /// `for (... in ...)`
    For(Iteration, Vec<Stmt>),
    /// Runs the first case with a label that fits, or else `otherwise`.
    Select {
        /// A local that nothing assigns.
        subject: ExprId,
        /// From the top. A label may repeat or overlap an earlier one.
        cases: Vec<Case>,
        /// `None` if the labels cover every value.
        otherwise: Option<Vec<Stmt>>,
    },
    /// Leaves the innermost loop.
    Break,
    /// Ends the round of the innermost loop.
    Continue,
    /// `return`
    Return(Option<ExprId>),
    /// Runs these statements when the block is left. They neither suspend nor jump out.
    Defer(Vec<Stmt>),
    /// `yield`
    Yield,
    /// `next`, `push`, `pop` or `stay`, directly in the body of a state.
    Transition(Transition),
    /// `push state(frame) on job`
    Interrupt {
        /// A `State`.
        state: ExprId,
        /// Its frame.
        frame: Option<ExprId>,
        /// The job to interrupt.
        job: ExprId,
    },
}

/// What a [`StmtKind::For`] visits. Its variables are fresh in each round, and are never assigned.
#[derive(Clone, Copy, Debug)]
pub enum Iteration {
    /// The ints from `start` up to `end`, each evaluated once.
    Range {
        /// The current int.
        counter: LocalId,
        /// Included.
        start: ExprId,
        /// Excluded.
        end: ExprId,
    },
    /// The elements of an array. `ref p` has no `item`: each use of it is an `Item`.
    Array {
        /// A local that nothing assigns.
        array: ExprId,
        /// The position.
        index: Option<LocalId>,
        /// A copy of the element.
        item: Option<LocalId>,
        /// The `p` of `ref p`, for a debugger.
        alias: Option<LocalId>,
    },
    /// The entries of a map.
    Map {
        /// Evaluated once.
        map: ExprId,
        /// The key.
        key: LocalId,
        /// The value.
        value: Option<LocalId>,
    },
    /// The symbols of a `flags` value, in id order.
    Flags {
        /// Evaluated once.
        flags: ExprId,
        /// The current symbol.
        symbol: LocalId,
    },
}

/// One case of a [`StmtKind::Select`].
#[derive(Clone, Debug)]
pub struct Case {
    /// Tried in order.
    pub labels: Vec<Label>,
    /// It starts by declaring what a pattern binds.
    pub body: Vec<Stmt>,
}

/// One label of a [`Case`].
#[derive(Clone, Debug)]
pub enum Label {
    /// The subject, an `int`, `bool`, `word` or symbol, is this.
    Const(Const),
    /// The subject, an `int`, is at least the first and below the second, which is greater.
    Range(i64, i64),
    /// The subject, an enum, is the variant at this position.
    Variant(u32),
    /// This `bool` expression holds.
    Test(ExprId),
}

/// How a state ends its turn. Each `ExprId` but a frame is a `State`; the frame of a constant one has
/// been checked, and that of any other must be at run time.
#[derive(Clone, Copy, Debug)]
pub enum Transition {
    /// `next state;`
    Next(ExprId),
    /// `push state(frame) then state;`
    Push {
        /// What runs on top.
        state: ExprId,
        /// Its frame.
        frame: Option<ExprId>,
        /// Where the job is after the `pop`; without it, it goes on after this statement.
        then: Option<ExprId>,
    },
    /// `pop;`
    Pop,
    /// `stay;`
    Stay,
}

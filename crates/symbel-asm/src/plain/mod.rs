//! The plain dialect: untyped registers, and a stack that passes parameters and results.
//!
//! The stack exists only here. Its depth is known at each instruction, so each of its slots becomes
//! one more register, and the bytecode is as the compiler would write it. The passes, in order:
//!
//! 1. [`read`] turns lines into [`Statement`]s in blocks.
//! 2. [`stack`] finds the depths, and so how many parameters and results each function has.
//! 3. [`webs`] joins each read of a place to the writes that reach it. A web has one kind and becomes
//!    one register of the bytecode, which is how `r0` can hold different types at different points.
//! 4. [`infer`] spreads kinds from constants through statements and calls; [`select`] tells it which
//!    instruction a statement is, given the kinds of its operands.
//! 5. [`emit`] writes the bytecode.
//!
//! A function with a mistake is *broken*: later passes skip it, and say nothing of what depends on it.

mod emit;
mod infer;
mod library;
mod mismatch;
pub(crate) mod mnemonics;
mod read;
mod select;
mod stack;
mod webs;

pub(crate) use read::usual_leaves;
use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Native, OpInfo, Operand, TypeId, Verified};
use symbel_syntax::Span;

use crate::Spans;
use crate::scope::Scope;
use crate::syntax::{File, Name};

/// Gives each plain function its signature and its code, and the spans of that code.
///
/// One whose parameters get no types, as nothing calls it, stays empty.
pub(crate) fn assemble(
    scope: &mut Scope<'_>,
    declared: &Verified,
    file: &File<'_>,
    spans: &mut [Spans],
) {
    let functions = file.functions.iter().enumerate();
    let mut bodies: Vec<Body<'_>> = functions
        .map(|(index, function)| read::body(scope, FuncId::new(index), function))
        .collect();
    stack::resolve(&mut bodies, &mut scope.errors);
    let count = webs::number(&mut bodies, scope);
    let mut selector = select::Selector::new(scope, declared);
    let kinds = infer::kinds(&mut selector, &bodies, count);
    for (index, body) in bodies.iter().enumerate().filter(|(_, body)| body.is_live()) {
        spans[index] =
            emit::function(&mut selector, &kinds, FuncId::new(index), body).unwrap_or_default();
    }
}

/// A function of either dialect. Only a plain one has blocks.
#[derive(Default)]
struct Body<'a> {
    name: &'a str,
    /// The first holds just the entry, so nothing jumps to it.
    blocks: Vec<Block<'a>>,
    is_typed: bool,
    is_broken: bool,
    /// How many values it takes.
    params: usize,
    /// How many values it gives, unless it never returns.
    results: Option<usize>,
}

impl Body<'_> {
    /// Whether the passes still work on it.
    fn is_live(&self) -> bool {
        !self.is_typed && !self.is_broken
    }
}

#[derive(Default)]
struct Block<'a> {
    /// Its label, if it has one.
    label: Option<Span>,
    /// The last one is its exit. After [`stack`], a block that is never reached has none.
    statements: Vec<Statement<'a>>,
}

impl Block<'_> {
    fn targets(&self) -> &[BlockId] {
        match self.statements.last().map(|last| &last.action) {
            Some(Action::Exit(exit)) => exit.targets(),
            _ => &[],
        }
    }
}

struct Statement<'a> {
    action: Action<'a>,
    /// That of its mnemonic.
    span: Span,
    results: SmallVec<[Access; 1]>,
    args: SmallVec<[Access; 2]>,
}

impl<'a> Statement<'a> {
    fn bare(action: Action<'a>, span: Span) -> Statement<'a> {
        Statement { action, span, results: SmallVec::new(), args: SmallVec::new() }
    }
}

enum Action<'a> {
    /// Writes the parameters.
    Enter,
    Move,
    Push,
    Pop,
    /// A row of the opcode table, or its twin for floats or vectors. A leaf may be a field's name.
    Operation {
        row: &'static OpInfo,
        first: Option<u32>,
        leaf: Option<&'a Name<'a>>,
    },
    /// A library function, with the type arguments that the text gives.
    Library(Native, SmallVec<[TypeId; 2]>),
    Compare(Comparison),
    Negate,
    Invert,
    /// Adds this to a number.
    Step(i64),
    /// With `stacked`, the arguments and results are on the stack.
    Call {
        function: FuncId,
        stacked: bool,
    },
    /// Its operands are those of the statement.
    Exit(Exit),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    LessOrEqual,
}

/// One operand or result.
#[derive(Clone, Copy)]
struct Access {
    place: Place,
    span: Span,
    /// Set by [`webs`], unless it is a constant.
    web: usize,
}

impl Access {
    fn new(place: Place, span: Span) -> Access {
        Access { place, span, web: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Constant(Operand),
    Register(u32),
    /// A slot of the stack, counted from its top at the function's entry.
    Slot(i64),
    /// The outcome of the comparison in a conditional jump.
    Condition,
}

impl From<Operand> for Place {
    fn from(operand: Operand) -> Place {
        operand.reg().map_or(Place::Constant(operand), |reg| Place::Register(reg.0))
    }
}

/// The kind of a value, or `None` for one that is always null.
type Held = Option<Kind>;

/// What a place holds, and the text that first made it so.
#[derive(Clone, Copy)]
struct Known {
    held: Held,
    origin: Span,
}

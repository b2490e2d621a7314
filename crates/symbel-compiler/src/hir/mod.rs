//! The typed tree: what the checker makes and lowering consumes.
//!
//! - **It is monomorphic and resolved.** Each use of a generic is a type or function of its own, and
//!   no name is left to look up. A [`Program`] leaves the checker only if it has no errors.
//! - **Conversions are explicit.** Every operand, argument, field and result has exactly the type that
//!   is wanted. Defaults of parameters and fields are filled in.
//! - **Expressions and locals live in two program-wide tables.** An expression may be referred to from
//!   several places of one function, and is evaluated at each. Operator, `?:` and `else if` chains are
//!   flat, but a postfix chain nests once per link, so a pass that recurses must grow its stack.
//! - **Spans are in the file of the function** that they are reached from.
//!
//! # How the prelude is bound
//!
//! A name that no file declares is looked up in these places:
//!
//! 1. The prelude, which is the Symbel source in `library::FILES`. Its files see one another. Its
//!    `extend<T> T[] { ... }` blocks add methods to built-in types, `job` is one of its classes (a method
//!    `__get_x` is the property `x`, and `__set_x` assigns it), and
//!    `wait`, `join`, `tick`, `time`, `delta`, `state_time` and `read_line` are among its functions.
//!    Its functions and globals are checked, and appear here, only if they are used. Scripts cannot
//!    name anything in it that is `private` or starts with `__`. Its `extern` functions are
//!    [`Body::Intrinsic`], and its `extern` classes [`TyKind::Host`], for lowering to give a meaning.
//! 2. The rows of [`Native`](symbel_bytecode::Native), as [`ExprKind::Native`]. Only the prelude may
//!    call a `__row`. A row with several results gives a struct with the fields `first`, `second`...
//! 3. The checker's table of built-ins, which become [`ExprKind::Op`] and [`ExprKind::Intrinsic`].
//!
//! If a program has a task, a state or a use of the scheduler, the prelude functions that
//! `library::JOB_HOOKS` names are checked too, and listed in [`Program::hooks`].

mod expr;
mod stmt;
mod types;

use std::ops::{Index, IndexMut};

pub use expr::{Callee, Comparison, Const, Expr, ExprKind, Intrinsic, Piece, Step};
pub use stmt::{Case, Iteration, Label, Stmt, StmtKind, Transition};
pub use symbel_bytecode::Name;
pub use symbel_syntax::ast::SmolStr;
pub use symbel_syntax::{FileId, Span};
pub use types::{
    Enum, Field, Implementation, Interface, Method, Record, RecordKind, Set, SetMethod, Signature,
    Symbol, TyKind, Variant,
};

/// A checked program. Index it with any of the ids.
#[derive(Debug, Default)]
pub struct Program {
    /// Every type, once. Some are unused, and some of those mention [`Ty::UNKNOWN`].
    pub types: Vec<TyKind>,
    /// Structs, classes and frames.
    pub records: Vec<Record>,
    /// Enums.
    pub enums: Vec<Enum>,
    /// Interfaces.
    pub interfaces: Vec<Interface>,
    /// Symbol sets. The first is `State`.
    pub sets: Vec<Set>,
    /// Functions, methods, closures, bodies of states and tests, and initialisers.
    pub functions: Vec<Function>,
    /// Globals and the fields of sets.
    pub globals: Vec<Global>,
    /// The expressions of all functions.
    pub exprs: Vec<Expr>,
    /// The locals and parameters of all functions.
    pub locals: Vec<Local>,
    /// In the order that they run: one for each global, and for each symbol of each column.
    pub initialisers: Vec<Initialiser>,
    /// The initial values that fields of structs and classes declare, with the type and the position.
    pub field_defaults: Vec<(Ty, u32, InitialValue)>,
    /// The symbols of the set `State`, in id order.
    pub states: Vec<State>,
    /// The functions that a host may call, `main` and `reloaded` among them. Any may be a task.
    pub exports: Vec<(String, FuncId)>,
    /// The `test` blocks with their titles, if they were asked for.
    pub tests: Vec<(String, FuncId)>,
    /// The functions of `library::JOB_HOOKS`; empty if the program needs no scheduler.
    pub hooks: Vec<(&'static str, FuncId)>,
    /// Indexed by [`FileId`].
    pub files: Vec<File>,
}

impl Program {
    /// The prelude function of this name from `library::JOB_HOOKS`, if the scheduler is needed.
    pub fn hook(&self, name: &str) -> Option<FuncId> {
        self.hooks.iter().find(|hook| hook.0 == name).map(|hook| hook.1)
    }

    /// What an optional holds, if `ty` is one.
    pub fn content(&self, ty: Ty) -> Option<Ty> {
        match self[ty] {
            TyKind::Optional(content) => Some(content),
            _ => None,
        }
    }
}

macro_rules! tables {
    ($($id:ident $table:ident $entry:ty;)*) => {$(
        #[doc = concat!("An entry of [`Program::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            /// The position of the entry in its table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Program {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.index()]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

tables! {
    Ty types TyKind;
    RecordId records Record;
    EnumId enums Enum;
    InterfaceId interfaces Interface;
    SetId sets Set;
    FuncId functions Function;
    GlobalId globals Global;
    ExprId exprs Expr;
    LocalId locals Local;
}

/// A source file of the program.
#[derive(Clone, Debug)]
pub struct File {
    /// As errors name it.
    pub path: String,
    /// Its text, which spans index.
    pub text: std::sync::Arc<str>,
    /// Whether it is part of the prelude.
    pub built_in: bool,
}

/// Anything with code.
#[derive(Debug)]
pub struct Function {
    /// `twice`, `Point.sum`, `first<int>`, or the name of the state, test or global. A closure has the
    /// name of the function around it.
    pub name: Name,
    /// What it stands for in the source.
    pub kind: FunctionKind,
    /// The file of its spans.
    pub file: FileId,
    /// Its name, or the whole of a closure.
    pub span: Span,
    /// The receiver of a method, or the frame of a state, is first.
    pub params: Vec<LocalId>,
    /// [`Ty::VOID`] if it returns nothing. Otherwise no path reaches the end of its body.
    pub result: Ty,
    /// Whether it may suspend: a task or a state.
    pub is_task: bool,
    /// Whether it is a struct method that changes `this`. Each call then has a place as its first
    /// argument, and stores the final `this` back there.
    pub changes_this: bool,
    /// The locals of enclosing functions that it, or a closure within it, uses.
    pub captures: Vec<LocalId>,
    /// Its code.
    pub body: Body,
    /// Its body as it was written, and then each statement, after the one around it.
    pub lines: Vec<Line>,
}

/// Where one of the [`Function::lines`] stands in the source.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// All of it.
    pub span: Span,
    /// Where the part ends that comes before the statements in it.
    pub head_end: u32,
    /// The index of the line around it.
    pub parent: u32,
}

/// What a [`Function`] stands for in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// A top-level function.
    Function,
    /// A method.
    Method,
    /// A closure in this function.
    Closure(FuncId),
    /// The body of a state.
    State,
    /// The body of a test.
    Test,
    /// The first value of a global, or the default of a field.
    Initialiser,
}

/// The code of a [`Function`].
#[derive(Debug)]
pub enum Body {
    /// Statements, which are one block.
    Code(Vec<Stmt>),
    /// The host provides it, under this name.
    Host(String),
    /// An `extern` function of the prelude, by its bare name.
    Intrinsic(SmolStr),
}

/// A local variable, a parameter or a temporary.
#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary.
    pub name: SmolStr,
    /// Its declared type.
    pub ty: Ty,
    /// Its name in the source.
    pub span: Span,
    /// The function that declares it.
    pub owner: FuncId,
    /// Whether a closure uses it.
    pub captured: bool,
    /// Whether it, or a part that it stores inline, is changed anywhere after its declaration.
    pub assigned: bool,
}

/// A global, a symbol's own `var` field, or a *column*: one field of every symbol of a set.
#[derive(Clone, Debug)]
pub struct Global {
    /// A symbol's own field is called `Set.Symbol.field`.
    pub name: Name,
    /// The type of one value.
    pub ty: Ty,
    /// For a column, the type of its set.
    pub set: Option<Ty>,
    /// Whether code may write it.
    pub mutable: bool,
    /// Whether the prelude declares it.
    pub internal: bool,
}

/// Gives a global, or one symbol's entry of a column, its first value.
#[derive(Clone, Debug)]
pub struct Initialiser {
    /// What it sets.
    pub global: GlobalId,
    /// The id of the symbol; 0 unless the global is a column.
    pub symbol: u32,
    /// Where the value comes from.
    pub value: InitialValue,
}

/// Where the value of an [`Initialiser`] comes from.
#[derive(Clone, Debug)]
pub enum InitialValue {
    /// A constant of the global's type.
    Const(Const),
    /// A function without parameters. It freezes the value itself where that is needed.
    Computed(FuncId),
}

/// A state.
#[derive(Clone, Debug)]
pub struct State {
    /// Its body, which takes the frame, if any. No path reaches its end.
    pub body: FuncId,
    /// The class of its frame.
    pub frame: Option<Ty>,
    /// The frame's `string log()`.
    pub log: Option<FuncId>,
}

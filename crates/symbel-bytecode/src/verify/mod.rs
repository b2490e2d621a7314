//! The verifier, which every module passes before it runs, the compiler's too.
//!
//! It proves what the engines take on trust:
//!
//! - every id is in range, and every operand and result has the kind that its row asks for;
//! - no register is read before it is written;
//! - every function that a call may reach has the signature of that call;
//! - code cannot run for ever without burning fuel.
//!
//! It takes linear time: a module that would need more is refused.

mod continuity;
mod declarations;
mod flow;
mod typing;

use std::fmt;
use std::ops::Deref;

use foldhash::HashSet;

use crate::{BlockId, FuncId, GlobalId, Kind, Layout, Layouts, Module, Type, TypeId, parallel};

/// About how fast code is checked.
const REGISTERS_PER_MICROSECOND: usize = 8;

/// Checks a module.
pub fn verify(module: Module) -> Result<Verified, VerifyError> {
    let outside_code = |message| VerifyError { message, position: None };
    let verified = declarations::check_types(module).map_err(outside_code)?;
    declarations::check_tables(&verified).map_err(outside_code)?;
    continuity::check(&verified).map_err(outside_code)?;
    let registers: usize = verified.functions.iter().map(|it| it.registers.len()).sum();
    let outcomes =
        parallel::map(&verified.functions, registers / REGISTERS_PER_MICROSECOND, |function| {
            typing::check(&verified, function).and_then(|()| flow::check(function))
        });
    for (index, (function, outcome)) in verified.functions.iter().zip(outcomes).enumerate() {
        outcome.map_err(|flaw| VerifyError {
            message: format!(
                "in function `{}`, block {}: {}",
                function.name, flaw.block.0, flaw.message
            ),
            position: Some(CodePosition {
                function: FuncId::new(index),
                block: flaw.block,
                instr: flaw.instr,
            }),
        })?;
    }
    Ok(verified)
}

/// A module that [`verify`] accepted, with its layouts.
#[derive(Clone, Debug)]
pub struct Verified {
    module: Module,
    layouts: Layouts,
    bodies: Vec<Option<Layout>>,
    /// Each object type with each interface that it implements.
    implements: HashSet<(TypeId, TypeId)>,
}

impl Verified {
    /// Gives up the proof, so that the module can be changed.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// The layouts of values.
    #[inline]
    pub fn layouts(&self) -> &Layouts {
        &self.layouts
    }

    /// The layout of what follows the header of `ty`, which is an object type or a boxed enum.
    #[inline]
    pub fn body(&self, ty: TypeId) -> &Layout {
        self.bodies[ty.index()].as_ref().expect("the type has a body")
    }

    /// The layout of one element of `array`, which is an array type.
    #[inline]
    pub fn element(&self, array: TypeId) -> &Layout {
        let Type::Array(item) = self.types[array.index()] else { panic!("the type is an array") };
        self.layouts.value(item)
    }

    /// How many values a global holds: one, or for a column one for each symbol.
    #[inline]
    pub fn global_rows(&self, global: GlobalId) -> usize {
        self.globals[global.index()].set.map_or(1, |set| self.symbol_count(set))
    }

    /// Whether a value of kind `given`, or null for `None`, may stand where `wanted` is asked for.
    #[inline]
    pub fn fits(&self, given: Option<Kind>, wanted: Kind) -> bool {
        match (given, wanted) {
            (None, wanted) => matches!(wanted, Kind::Nullable(_)),
            (Some(Kind::Ref(given)), Kind::Ref(wanted) | Kind::Nullable(wanted))
            | (Some(Kind::Nullable(given)), Kind::Nullable(wanted)) => {
                given == wanted || self.implements.contains(&(given, wanted))
            }
            (Some(given), wanted) => given == wanted,
        }
    }
}

impl Deref for Verified {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}

/// Why a module was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// What is wrong, and where.
    pub message: String,
    /// The place, if it is in code.
    pub position: Option<CodePosition>,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

/// One instruction of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodePosition {
    /// Its function.
    pub function: FuncId,
    /// Its block.
    pub block: BlockId,
    /// Its index in the block; the count of instructions stands for the exit.
    pub instr: usize,
}

/// A fault in a function.
struct Flaw {
    block: BlockId,
    instr: usize,
    message: String,
}

type Check<T = ()> = Result<T, String>;

/// Leaves a [`Check`] with a message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err(format!($($message)+)),
        }
    };
}
use ensure;

fn lookup<'a, T>(table: &'a [T], id: impl Into<u32>, what: &str) -> Check<&'a T> {
    let id = id.into();
    table.get(id as usize).ok_or_else(|| format!("there is no {what} {id}"))
}

//! How pieces of native code call each other.
//!
//! A body takes the calls that may still be nested, the fuel if it is metered, and its arguments. It
//! returns a status, the fuel again, and its results. All of these travel in registers.

use cranelift_codegen::ir::types::{F32X4, F64, I32, I64};
use cranelift_codegen::ir::{AbiParam, Signature, Type};
use cranelift_codegen::isa::CallConv;
use symbel_bytecode::{BlockId, FuncId, Function, Kind};
use symbel_vm::abi::{Mode, offset};

/// The word of the context that holds the lowest stack address at which a call may begin.
pub const STACK_LIMIT: i32 = offset::NATIVE;
/// The word of the context that tells a stub whom to call.
pub const CALLEE: i32 = offset::NATIVE + 8;
/// The words of the context that carry the operands of a slow path or a trap. The first takes the result.
pub const OPERANDS: [i32; 2] = [offset::NATIVE + 16, offset::NATIVE + 24];

/// Code to compile: a function from its start, or from the header of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit {
    /// The function.
    pub function: FuncId,
    /// Where a call that the interpreter began goes on.
    pub header: Option<BlockId>,
}

impl From<FuncId> for Unit {
    fn from(function: FuncId) -> Unit {
        Unit { function, header: None }
    }
}

/// A piece of code that the linker places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// The translated bytecode.
    Body(Unit),
    /// The way into a body from a slot buffer.
    Entry(Unit),
    /// Where a call of the function goes: its body, or a detour through the VM.
    Callee(FuncId),
    /// The way out to the function [`CALLEE`], on whichever engine and stack it needs.
    Bridge(Prototype),
    /// Calls the Rust function [`CALLEE`] on the [`OPERANDS`], and changes no register.
    SlowPath,
}

/// The parameters and results of a body, as the machine tells them apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    /// Whether fuel is passed along.
    pub metered: bool,
    /// What it takes.
    pub params: Vec<Kind>,
    /// What it returns.
    pub results: Vec<Kind>,
}

impl Prototype {
    /// The prototype of a function that takes and returns these kinds.
    pub fn new(
        mode: Mode,
        params: impl IntoIterator<Item = Kind>,
        results: impl IntoIterator<Item = Kind>,
    ) -> Prototype {
        let plain = |kind: Kind| kind.referent().map_or(kind, |_| Kind::Int);
        Prototype {
            metered: mode == Mode::Metered,
            params: params.into_iter().map(plain).collect(),
            results: results.into_iter().map(plain).collect(),
        }
    }

    /// The prototype of `function`.
    pub fn of(mode: Mode, function: &Function) -> Prototype {
        Prototype::new(
            mode,
            function.param_kinds().iter().copied(),
            function.results.iter().copied(),
        )
    }

    /// How many values come before the arguments, and before the results.
    pub fn prefix(&self) -> usize {
        1 + usize::from(self.metered)
    }

    /// The size of a slot buffer for a call.
    pub fn slot_bytes(&self) -> u32 {
        let bytes = |kinds: &[Kind]| kinds.iter().map(|kind| 8 * kind.words()).sum::<u32>();
        bytes(&self.params).max(bytes(&self.results))
    }

    /// The signature of the body.
    pub fn signature(&self) -> Signature {
        let list = |first: Type, kinds: &[Kind]| {
            let leaves = kinds.iter().map(|&kind| machine_type(kind));
            [first]
                .into_iter()
                .chain(self.metered.then_some(I64))
                .chain(leaves)
                .map(AbiParam::new)
                .collect()
        };
        Signature {
            params: list(I64, &self.params),
            returns: list(I32, &self.results),
            call_conv: CallConv::Tail,
        }
    }
}

/// The type of the machine register that holds a leaf.
pub fn machine_type(kind: Kind) -> Type {
    match kind {
        Kind::Int | Kind::Ref(_) | Kind::Nullable(_) => I64,
        Kind::Float => F64,
        Kind::Vec2 | Kind::Vec3 | Kind::Vec4 => F32X4,
    }
}

//! Functions: typed registers, and blocks of instructions that each end in one exit.
//!
//! A register may be written any number of times. An instruction reads all its arguments before it
//! writes a result, so one register may be both.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{BlockId, FileId, Kind, Op, Reg, SiteId, StringId};

/// The code of one function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Function {
    /// What listings call it. Traces use [`Site::function`].
    pub name: String,
    /// How many of the first registers are its parameters.
    pub params: u32,
    /// What it returns.
    pub results: Vec<Kind>,
    /// The kind of each register.
    pub registers: Vec<Kind>,
    /// The first is the entry, to which nothing jumps. Engines keep this order where they can.
    pub blocks: Vec<Block>,
    /// The source positions of its instructions; empty without debug information.
    pub sites: Vec<Site>,
}

impl Function {
    /// The kinds of its parameters.
    pub fn param_kinds(&self) -> &[Kind] {
        &self.registers[..self.params as usize]
    }

    /// Adds a register.
    pub fn add_register(&mut self, kind: Kind) -> Reg {
        self.registers.push(kind);
        Reg::new(self.registers.len() - 1)
    }

    /// The kind of `operand`, or `None` for null, which fits every nullable kind.
    #[inline]
    pub fn kind_of(&self, operand: Operand) -> Option<Kind> {
        match operand {
            Operand::Reg(reg) => Some(self.registers[reg.index()]),
            constant => constant.constant_kind(),
        }
    }

    /// Every instruction, in block order.
    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.iter().flat_map(|block| &block.instrs)
    }

    /// The source position `site`, then that of each call through which it was inlined.
    pub fn inlined_sites(&self, site: SiteId) -> impl Iterator<Item = &Site> {
        std::iter::successors(self.sites.get(site.index()), |site| {
            self.sites.get(site.caller?.index())
        })
    }
}

/// A position in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The name of the source function that it lies in.
    pub function: StringId,
    /// Its file.
    pub file: FileId,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// For inlined code, the position of the call, which is listed earlier.
    pub caller: Option<SiteId>,
}

/// Instructions that run in a row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Its instructions.
    pub instrs: Vec<Instr>,
    /// Where control goes after them.
    pub exit: Exit,
}

/// One operation with its operands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instr {
    /// What it does.
    pub op: Op,
    /// The registers that it writes, all different.
    pub results: SmallVec<[Reg; 4]>,
    /// The values that it reads.
    pub args: SmallVec<[Operand; 3]>,
    /// Where it comes from.
    pub site: SiteId,
}

impl Instr {
    /// Builds an instruction.
    #[inline]
    pub fn new(op: Op, results: &[Reg], args: &[Operand], site: SiteId) -> Instr {
        Instr { op, results: small(results), args: small(args), site }
    }
}

/// The usual lengths are spelt out, so that they are copied without a call.
#[inline]
fn small<A: smallvec::Array<Item: Copy>>(items: &[A::Item]) -> SmallVec<A> {
    match *items {
        [] => SmallVec::new(),
        [a] => SmallVec::from_slice(&[a]),
        [a, b] => SmallVec::from_slice(&[a, b]),
        _ => SmallVec::from_slice(items),
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    /// Goes to the block.
    Jump(BlockId),
    /// Goes to the first block if the integer is not zero, and else to the second.
    Branch(Operand, [BlockId; 2]),
    /// Goes to the block that the integer indexes, or to the last if it indexes none.
    Switch(Operand, Vec<BlockId>),
    /// Returns these values.
    Return(Vec<Operand>),
    /// Stands where control cannot arrive, as after `fail`. Arriving is a run-time error.
    #[default]
    Unreachable,
}

impl Exit {
    /// The blocks that may run next, with repeats.
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Exit::Jump(target) => std::slice::from_ref(target),
            Exit::Branch(_, targets) => targets,
            Exit::Switch(_, targets) => targets,
            Exit::Return(_) | Exit::Unreachable => &[],
        }
    }

    /// [`targets`](Self::targets), to change.
    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Exit::Jump(target) => std::slice::from_mut(target),
            Exit::Branch(_, targets) => targets,
            Exit::Switch(_, targets) => targets,
            Exit::Return(_) | Exit::Unreachable => &mut [],
        }
    }

    /// The values that it reads.
    pub fn args(&self) -> &[Operand] {
        match self {
            Exit::Branch(value, _) | Exit::Switch(value, _) => std::slice::from_ref(value),
            Exit::Return(values) => values,
            Exit::Jump(_) | Exit::Unreachable => &[],
        }
    }

    /// [`args`](Self::args), to change.
    pub fn args_mut(&mut self) -> &mut [Operand] {
        match self {
            Exit::Branch(value, _) | Exit::Switch(value, _) => std::slice::from_mut(value),
            Exit::Return(values) => values,
            Exit::Jump(_) | Exit::Unreachable => &mut [],
        }
    }
}

/// A value that an instruction reads.
///
/// A reference may stand where its nullable kind, or an interface that it implements, is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    /// The content of a register.
    Reg(Reg),
    /// An integer constant.
    Int(i64),
    /// A float constant.
    Float(FloatBits),
    /// A string constant.
    String(StringId),
    /// The null reference.
    Null,
}

impl Operand {
    /// A float constant.
    #[inline]
    pub fn float(value: f64) -> Operand {
        Operand::Float(FloatBits::new(value))
    }

    /// The register, unless it is a constant.
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        if let Operand::Reg(reg) = self { Some(reg) } else { None }
    }

    /// The kind of a constant other than null.
    #[inline]
    pub fn constant_kind(self) -> Option<Kind> {
        match self {
            Operand::Int(_) => Some(Kind::Int),
            Operand::Float(_) => Some(Kind::Float),
            Operand::String(_) => Some(Kind::STRING),
            Operand::Reg(_) | Operand::Null => None,
        }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Operand {
        Operand::Reg(reg)
    }
}

/// A double that is compared and hashed by its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FloatBits(pub u64);

impl FloatBits {
    /// The bits of `value`. All NaNs give the same, since processors disagree on theirs.
    #[inline]
    pub fn new(value: f64) -> FloatBits {
        FloatBits(if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() })
    }

    /// The double.
    #[inline]
    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

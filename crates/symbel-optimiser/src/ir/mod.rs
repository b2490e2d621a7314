//! A function as the passes see it: bytecode whose blocks take parameters.
//!
//! Between passes a [`Body`] is in SSA form and *tidy*: every block is reachable, and the target of a
//! branch or a switch has no other predecessor. So only jumps pass values, and what a branch proves
//! holds throughout its target.
//!
//! A pass may break both rules. It copies code with the same registers, or writes a register several
//! times, and leaves it to [`tidy`] and [`repair`] to restore them.

mod packed;
mod sites;
mod ssa;
mod tidy;

use smallvec::SmallVec;
use symbel_bytecode::analysis::{Cfg, Dominators, LoopId, Loops};
use symbel_bytecode::{
    BlockId, Effect, Exit, Function, Instr, Kind, Op, Operand, Reg, Site, SiteId,
};

pub use packed::Packed;
pub use sites::SiteCopier;
pub use ssa::repair;
pub use tidy::{compact, tidy};

/// The code of one function. Its parameters are those of the first block.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub kinds: Vec<Kind>,
    pub blocks: Vec<Block>,
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: SmallVec<[Reg; 4]>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// What a jump gives to the parameters of its target.
    pub passed: Vec<Operand>,
}

#[derive(Debug)]
pub struct Inst {
    pub op: Op,
    pub results: SmallVec<[Reg; 4]>,
    pub args: SmallVec<[Operand; 3]>,
    pub site: SiteId,
    pub check: Check,
}

/// What is known of the test that an operation makes before it gives its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    /// It may fail.
    Needed,
    /// It cannot fail where it stands, so it may be removed but not moved up.
    Passed,
    /// It cannot fail anywhere.
    Never,
}

impl Body {
    /// The function as it is: neither tidy nor in SSA form.
    pub fn import(function: &Function) -> Body {
        let import = |block: &symbel_bytecode::Block| Block {
            insts: (block.instrs.iter())
                .map(|instr| Inst::new(instr.op, &instr.results, &instr.args, instr.site))
                .collect(),
            exit: block.exit.clone(),
            ..Block::default()
        };
        let mut blocks: Vec<Block> = function.blocks.iter().map(import).collect();
        blocks[0].params = (0..function.params).map(Reg).collect();
        Body { kinds: function.registers.clone(), blocks, sites: function.sites.clone() }
    }

    pub fn add_register(&mut self, kind: Kind) -> Reg {
        self.kinds.push(kind);
        Reg::new(self.kinds.len() - 1)
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId::new(self.blocks.len() - 1)
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// The measure of all budgets.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// How often each register is read.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.kinds.len()];
        for block in &self.blocks {
            block.each_use(|reg| counts[reg.index()] += 1);
        }
        counts
    }

    /// The block that writes each register.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![BlockId(0); self.kinds.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            block.each_definition(|reg| homes[reg.index()] = BlockId::new(index));
        }
        homes
    }
}

impl std::ops::Index<BlockId> for Body {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl std::ops::IndexMut<BlockId> for Body {
    fn index_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }
}

/// The kind of `operand`, or `None` for null.
pub fn kind_of(kinds: &[Kind], operand: Operand) -> Option<Kind> {
    operand.reg().map_or(operand.constant_kind(), |reg| Some(kinds[reg.index()]))
}

impl Block {
    /// A block that does nothing but jump.
    pub fn jump(target: BlockId, passed: Vec<Operand>) -> Block {
        Block { exit: Exit::Jump(target), passed, ..Block::default() }
    }

    pub fn size(&self) -> usize {
        self.insts.len() + self.exit.targets().len().saturating_sub(1) + self.passed.len() / 4
    }

    /// Whether it ends in a failure, and so runs at most once.
    pub fn is_cold(&self) -> bool {
        matches!(self.exit, Exit::Unreachable)
    }

    /// The values that are read after the last instruction.
    pub fn exit_args(&self) -> &[Operand] {
        if let Exit::Jump(_) = self.exit { &self.passed } else { self.exit.args() }
    }

    pub fn exit_args_mut(&mut self) -> &mut [Operand] {
        if let Exit::Jump(_) = self.exit { &mut self.passed } else { self.exit.args_mut() }
    }

    pub fn each_use(&self, mut visit: impl FnMut(Reg)) {
        for inst in &self.insts {
            registers(&inst.args).for_each(&mut visit);
        }
        registers(self.exit_args()).for_each(visit);
    }

    pub fn each_definition(&self, mut visit: impl FnMut(Reg)) {
        self.params.iter().copied().for_each(&mut visit);
        for inst in &self.insts {
            inst.results.iter().copied().for_each(&mut visit);
        }
    }

    /// Replaces every register that it reads or writes.
    pub fn rename(&mut self, mut rename: impl FnMut(Reg) -> Reg) {
        self.params.iter_mut().for_each(|reg| *reg = rename(*reg));
        for inst in &mut self.insts {
            registers_mut(&mut inst.args).for_each(|reg| *reg = rename(*reg));
            inst.results.iter_mut().for_each(|reg| *reg = rename(*reg));
        }
        registers_mut(self.exit_args_mut()).for_each(|reg| *reg = rename(*reg));
    }
}

/// The registers among `operands`.
pub fn registers(operands: &[Operand]) -> impl Iterator<Item = Reg> {
    operands.iter().filter_map(|operand| operand.reg())
}

fn registers_mut(operands: &mut [Operand]) -> impl Iterator<Item = &mut Reg> {
    operands.iter_mut().filter_map(|arg| if let Operand::Reg(reg) = arg { Some(reg) } else { None })
}

impl Inst {
    #[inline]
    pub fn new(op: Op, results: &[Reg], args: &[Operand], site: SiteId) -> Inst {
        let Instr { results, args, .. } = Instr::new(op, results, args, site);
        Inst { op, results, args, site, check: Check::Needed }
    }

    /// A copy. It cannot fail, so any site will do.
    pub fn copy(to: Reg, from: Operand) -> Inst {
        Inst::new(Op::Move, &[to], &[from], SiteId(0))
    }

    /// Turns it into another operation with the same result.
    pub fn rewrite(&mut self, op: Op, args: &[Operand]) {
        (self.op, self.args, self.check) = (op, SmallVec::from_slice(args), Check::Needed);
    }

    pub fn effect(&self) -> Effect {
        self.op.info().effect
    }

    /// Whether it may go when nothing reads its results.
    pub fn is_removable(&self) -> bool {
        match self.effect() {
            Effect::Pure | Effect::Reads => true,
            Effect::Fails | Effect::ReadsOrFails => self.check != Check::Needed,
            Effect::Allocates => {
                matches!(self.op, Op::New { .. }) || matches!(self.args[0], Operand::Int(0..=1024))
            }
            Effect::Writes | Effect::Meters | Effect::Calls => false,
        }
    }

    /// Whether it may run on paths where it did not.
    pub fn is_speculable(&self) -> bool {
        matches!(self.effect(), Effect::Pure | Effect::Reads) || self.check == Check::Never
    }

    pub fn is_burn(&self) -> bool {
        matches!(self.op, Op::Burn { .. })
    }
}

impl Clone for Inst {
    // The derived clone would extend each list through an iterator.
    fn clone(&self) -> Inst {
        Inst { check: self.check, ..Inst::new(self.op, &self.results, &self.args, self.site) }
    }
}

/// Whether `op` gives 0 or 1 from comparing two values.
pub fn is_comparison(op: Op) -> bool {
    use Op::{Eq, FEq, FLe, FLt, FNe, Le, Lt, Ne, Same, VEq};
    matches!(op, Eq | Ne | Lt | Le | FEq | FNe | FLt | FLe | VEq | Same)
}

/// The shape of a body's control flow.
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Flow {
    pub fn of(body: &Body) -> Flow {
        let cfg = Cfg::new(body.blocks.len(), |block| body[block].exit.targets().iter().copied());
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Flow { cfg, dominators, loops }
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops.all()[id].header
    }

    /// The blocks that jump into a loop from outside.
    pub fn entries(&self, id: LoopId) -> impl Iterator<Item = BlockId> {
        let sources = self.cfg.predecessors(self.header(id)).iter().copied();
        sources.filter(move |&source| !self.loops.contains(id, source))
    }

    /// The blocks that jump back to the header of a loop.
    pub fn latches(&self, id: LoopId) -> impl Iterator<Item = BlockId> {
        let sources = self.cfg.predecessors(self.header(id)).iter().copied();
        sources.filter(move |&source| self.loops.contains(id, source))
    }

    /// The loops that hold no other.
    pub fn innermost_loops(&self) -> impl Iterator<Item = LoopId> {
        let loops = &self.loops;
        (0..loops.all().len()).filter(|&id| loops.blocks(id).len() == loops.own_blocks(id).len())
    }
}

/// Values by index, whose changes are undone when a walk of the dominator tree leaves their block.
pub struct Scoped<T> {
    values: Vec<T>,
    undo: Vec<(u32, T)>,
}

impl<T: Copy> Scoped<T> {
    pub fn new(values: Vec<T>) -> Scoped<T> {
        Scoped { undo: Vec::with_capacity(values.len().min(32)), values }
    }

    pub fn get(&self, index: usize) -> T {
        self.values[index]
    }

    /// Adds an entry, and returns its index.
    pub fn push(&mut self, value: T) -> usize {
        self.values.push(value);
        self.values.len() - 1
    }

    /// Sets a value for good.
    pub fn define(&mut self, index: usize, value: T) {
        self.values[index] = value;
    }

    /// Sets a value until the scope ends.
    pub fn assume(&mut self, index: usize, value: T) {
        self.undo.push((index as u32, std::mem::replace(&mut self.values[index], value)));
    }

    /// Names the present scope, for [`restore`](Self::restore).
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn restore(&mut self, mark: usize) {
        for (index, value) in self.undo.drain(mark..).rev() {
            self.values[index as usize] = value;
        }
    }
}

/// An allowance of work.
pub struct Budget(pub usize);

impl Budget {
    /// Takes `cost` from it; `None` if it has less.
    pub fn spend(&mut self, cost: usize) -> Option<()> {
        self.0 = self.0.checked_sub(cost)?;
        Some(())
    }
}

/// Where a switch with these targets goes for `value`.
pub fn switch_target(targets: &[BlockId], value: i64) -> BlockId {
    targets[usize::try_from(value).unwrap_or(usize::MAX).min(targets.len() - 1)]
}

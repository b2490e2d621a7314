//! Writes the blocks of one function.
//!
//! After an exit there is no current block until one is entered, and whatever is emitted meanwhile is
//! dropped. Blocks end up in the order that they were entered, without those that nothing reaches.

use smallvec::SmallVec;
use symbel_bytecode::{
    Block, BlockId, Exit, Function, Instr, Kind, Op, Operand, Reg, Site, SiteId, scalar,
};

use super::Value;

/// The registers that one instruction writes.
pub(super) type Registers = SmallVec<[Reg; 4]>;

pub(super) struct Builder {
    pub(super) function: Function,
    current: Option<BlockId>,
    entered: Vec<BlockId>,
    /// Where in the source the next instruction comes from.
    pub(super) offset: u32,
    /// The offset of each site.
    offsets: Vec<u32>,
    /// That of the latest instruction.
    site: SiteId,
}

impl Builder {
    pub(super) fn new(name: String, params: Vec<Kind>, results: Vec<Kind>) -> Builder {
        let function = Function {
            name,
            params: params.len() as u32,
            results,
            registers: params,
            blocks: vec![Block::default()],
            sites: Vec::new(),
        };
        let entry = BlockId(0);
        Builder {
            function,
            current: Some(entry),
            entered: vec![entry],
            offset: 0,
            offsets: Vec::new(),
            site: SiteId(0),
        }
    }

    /// The parameters from the one at `first` on.
    pub(super) fn params(&self, first: u32) -> Value {
        (first..self.function.params).map(|index| Reg(index).into()).collect()
    }

    #[inline]
    pub(super) fn register(&mut self, kind: Kind) -> Reg {
        self.function.add_register(kind)
    }

    /// The register that will be added next.
    pub(super) fn next_register(&self) -> Reg {
        Reg::new(self.function.registers.len())
    }

    pub(super) fn kind(&self, reg: Reg) -> Kind {
        self.function.registers[reg.index()]
    }

    pub(super) fn block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId::new(self.function.blocks.len() - 1)
    }

    /// The block that is being written.
    pub(super) fn current(&self) -> Option<BlockId> {
        self.current
    }

    /// Whether the current block has no exit yet.
    pub(super) fn is_open(&self) -> bool {
        self.current.is_some()
    }

    /// Goes on in `block`, to which the current one falls through if it has no exit.
    pub(super) fn enter(&mut self, block: BlockId) {
        self.jump(block);
        self.current = Some(block);
        self.entered.push(block);
    }

    pub(super) fn end(&mut self, exit: Exit) {
        if let Some(block) = self.current.take() {
            self.function.blocks[block.index()].exit = exit;
        }
    }

    pub(super) fn jump(&mut self, target: BlockId) {
        self.end(Exit::Jump(target));
    }

    pub(super) fn branch(&mut self, condition: Operand, yes: BlockId, no: BlockId) {
        match condition {
            Operand::Int(known) => self.jump(if known != 0 { yes } else { no }),
            _ => self.end(Exit::Branch(condition, [yes, no])),
        }
    }

    /// Goes on in a new block if the condition holds, and else to `otherwise`.
    pub(super) fn proceed_if(&mut self, condition: Operand, otherwise: BlockId) {
        let next = self.block();
        self.branch(condition, next, otherwise);
        self.enter(next);
    }

    pub(super) fn give(&mut self, results: &[Operand]) {
        self.end(Exit::Return(results.to_vec()));
    }

    /// The site of the current offset.
    #[inline]
    fn site(&mut self) -> SiteId {
        if self.offsets.get(self.site.index()) != Some(&self.offset) {
            self.site = SiteId::new(self.offsets.len());
            self.offsets.push(self.offset);
        }
        self.site
    }

    /// Has the instructions that follow come from an earlier site.
    pub(super) fn return_to(&mut self, site: SiteId) {
        (self.site, self.offset) = (site, self.offsets[site.index()]);
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, results: &[Reg], args: &[Operand]) {
        if let Some(block) = self.current {
            let instr = Instr::new(op, results, args, self.site());
            self.function.blocks[block.index()].instrs.push(instr);
        }
    }

    /// Emits an operation with one result, unless its operands are constants that fold.
    #[inline]
    pub(super) fn compute(&mut self, op: Op, kind: Kind, args: &[Operand]) -> Operand {
        if let Some(Ok(folded)) = scalar::fold(op, args) {
            return folded;
        }
        let result = self.register(kind);
        self.emit(op, &[result], args);
        result.into()
    }

    pub(super) fn int(&mut self, op: Op, args: &[Operand]) -> Operand {
        self.compute(op, Kind::Int, args)
    }

    /// Emits a call, or another operation with several results.
    pub(super) fn call(&mut self, op: Op, results: &[Kind], args: &[Operand]) -> Value {
        let results: Registers = results.iter().map(|&kind| self.register(kind)).collect();
        self.emit(op, &results, args);
        operands(&results)
    }

    pub(super) fn burn(&mut self) {
        self.emit(Op::Burn { units: 1 }, &[], &[]);
    }

    pub(super) fn copy(&mut self, target: Reg, value: Operand) {
        self.emit(Op::Move, &[target], &[value]);
    }

    /// The leaf that is all zero bits.
    pub(super) fn zero(&mut self, kind: Kind) -> Operand {
        zero_constant(kind)
            .unwrap_or_else(|| self.compute(Op::VSplat, kind, &[Operand::float(0.0)]))
    }

    /// Emits a read whose result may be null into `target`, which need not admit that.
    pub(super) fn read_nullable(&mut self, op: Op, target: Reg, args: &[Operand]) {
        if let Kind::Ref(ty) = self.kind(target) {
            let loose = self.compute(op, Kind::Nullable(ty), args);
            self.emit(Op::Unwrap, &[target], &[loose]);
        } else {
            self.emit(op, &[target], args);
        }
    }

    /// Has the last instruction write `target` in place of `temporary`, if it is what wrote that.
    pub(super) fn redirect(&mut self, temporary: Reg, target: Reg) -> bool {
        let same_kind = self.kind(temporary) == self.kind(target);
        let block = self.current.map(|block| &mut self.function.blocks[block.index()]);
        match block.and_then(|block| block.instrs.last_mut()) {
            Some(last) if same_kind && last.results[..] == [temporary] => {
                last.results[0] = target;
                true
            }
            _ => false,
        }
    }

    /// Emits instructions, but no exit, into a block that has been written, at `position`.
    pub(super) fn insert(
        &mut self,
        block: BlockId,
        position: usize,
        write: impl FnOnce(&mut Self),
    ) {
        let rest = self.function.blocks[block.index()].instrs.split_off(position);
        let current = self.current.replace(block);
        write(self);
        self.current = current;
        self.function.blocks[block.index()].instrs.extend(rest);
    }

    pub(super) fn finish(self, site: impl FnMut(u32) -> Site) -> Function {
        let Builder { mut function, entered, offsets, .. } = self;
        function.sites = offsets.into_iter().map(site).collect();
        if function.blocks.len() == 1 {
            return function;
        }

        let mut renamed = vec![None; function.blocks.len()];
        let mut unvisited = vec![BlockId(0)];
        while let Some(block) = unvisited.pop() {
            if renamed[block.index()].replace(block).is_none() {
                unvisited.extend(function.blocks[block.index()].exit.targets());
            }
        }
        let mut blocks = Vec::with_capacity(entered.len());
        for block in entered {
            if let Some(new) = &mut renamed[block.index()] {
                *new = BlockId::new(blocks.len());
                blocks.push(std::mem::take(&mut function.blocks[block.index()]));
            }
        }
        for target in blocks.iter_mut().flat_map(|block| block.exit.targets_mut()) {
            *target = renamed[target.index()].expect("what a reached block jumps to is reached");
        }
        Function { blocks, ..function }
    }
}

/// The leaf that is all zero bits, unless it is a vector, for which there are no constants.
pub(super) fn zero_constant(kind: Kind) -> Option<Operand> {
    match kind {
        Kind::Int => Some(Operand::Int(0)),
        Kind::Float => Some(Operand::float(0.0)),
        Kind::Ref(_) | Kind::Nullable(_) => Some(Operand::Null),
        Kind::Vec2 | Kind::Vec3 | Kind::Vec4 => None,
    }
}

pub(super) fn operands(registers: &[Reg]) -> Value {
    registers.iter().map(|&reg| reg.into()).collect()
}

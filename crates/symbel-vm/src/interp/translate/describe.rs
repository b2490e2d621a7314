//! Each instruction as a tree. Those that move many words are in [`transfer`](super::transfer).

use symbel_bytecode::analysis::Cfg;
use symbel_bytecode::{
    BlockId, Effect, Exit, FuncId, Function, GlobalId, Instr, Kind, Op, Operand, Reg, TypeId,
    scalar,
};

use super::registers::{Home, Registers};
use super::tree::{Forest, NodeId, Role, Word, class_of};
use crate::Program;
use crate::abi::{HEADER_BYTES, Mode};
use crate::interp::code::Position;
use crate::interp::handlers::reciprocal;
use crate::interp::shape::Tag;

/// The trees of one block.
pub struct Described<'a> {
    pub instrs: &'a [Instr],
    /// What folding must know of each instruction.
    pub facts: Vec<Facts>,
    /// Each with the index of its instruction. The last is the exit, unless that is a plain jump.
    pub statements: Vec<(u32, NodeId)>,
}

/// What folding must know of an instruction.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The tree of its value, if that may be computed later, in its use.
    pub value: Option<NodeId>,
    /// How often its result is read; over 1 if another block may read it.
    pub uses: u32,
    /// Whether it can fail.
    pub stops: bool,
}

/// Whether the collector may look at the frame during `op`.
pub fn may_collect(op: Op) -> bool {
    matches!(op.info().effect, Effect::Allocates | Effect::Calls)
        || matches!(op, Op::PushItem { .. })
}

/// Describes the blocks of one function.
pub struct Describer<'a> {
    pub program: &'a Program,
    pub mode: Mode,
    pub id: FuncId,
    pub function: &'a Function,
    pub forest: Forest,
    pub registers: Registers,
    /// For each register, the instruction that set it last.
    setters: Vec<Option<Position>>,
    /// The instruction being described.
    pub at: Position,
    /// The index of the block's latest call.
    pub last_call: Option<u32>,
    pub facts: Vec<Facts>,
    statements: Vec<(u32, NodeId)>,
}

impl<'a> Describer<'a> {
    pub fn new(program: &'a Program, mode: Mode, id: FuncId, cfg: &Cfg) -> Describer<'a> {
        let function = &program.module().functions[id.index()];
        Describer {
            program,
            mode,
            id,
            function,
            forest: Forest::default(),
            registers: Registers::new(function, cfg, program.pinned(id)),
            setters: vec![None; function.registers.len()],
            at: Position { block: BlockId(0), index: 0 },
            last_call: None,
            facts: Vec::new(),
            statements: Vec::new(),
        }
    }

    /// Describes a block, which `counts_rounds` if native code may take over there.
    pub fn block(&mut self, id: BlockId, counts_rounds: bool) -> Described<'a> {
        let block = &self.function.blocks[id.index()];
        (self.at, self.last_call) = (Position { block: id, index: 0 }, None);
        self.facts = vec![Facts::default(); block.instrs.len() + 1];
        if let Some(patience) = self.program.engine().map(|engine| Word::Bits(engine.patience())) {
            if id == BlockId(0) {
                let [low, high] = Word::address(&self.program.entries(self.mode)[self.id.index()]);
                self.statement(Tag::WarmCall, &[], &[low, high, patience]);
            } else if counts_rounds {
                self.stopping_statement(Tag::WarmLoop, &[], &[patience]);
            }
        }

        let mut rest = &block.instrs[..];
        loop {
            let unwatched = rest;
            #[cfg(feature = "debugger")]
            let unwatched = &unwatched[..unwatched.len().min(self.watch())];
            let Some(first) = unwatched.first() else { break };
            let count = self.element_run(unwatched).unwrap_or_else(|| {
                self.instr(first);
                1
            });
            for instr in rest.split_off(..count).expect("a run is part of the rest") {
                self.count_uses(&instr.args);
                instr.results.iter().for_each(|reg| self.setters[reg.index()] = Some(self.at));
                self.at.index += 1;
            }
        }
        self.exit(&block.exit);
        self.count_uses(block.exit.args());
        for &reg in block.instrs.iter().flat_map(|instr| &instr.results) {
            if let Some(setter) =
                self.setter(reg).filter(|_| self.registers.all[reg.index()].crosses_blocks)
            {
                self.facts[setter as usize].uses += 2;
            }
        }
        let (facts, statements) =
            (std::mem::take(&mut self.facts), std::mem::take(&mut self.statements));
        Described { instrs: &block.instrs, facts, statements }
    }

    fn count_uses(&mut self, args: &[Operand]) {
        for reg in args.iter().filter_map(|arg| arg.reg()) {
            if let Some(setter) = self.setter(reg) {
                self.facts[setter as usize].uses += 1;
            }
        }
    }

    /// The index of the instruction of this block that set `reg` last.
    pub fn setter(&self, reg: Reg) -> Option<u32> {
        self.setters[reg.index()].filter(|at| at.block == self.at.block).map(|at| at.index)
    }

    fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(_) => {}
            Exit::Branch(condition, _) => {
                let condition = self.operand(*condition);
                self.statement(Tag::If, &[condition], &[]);
            }
            Exit::Switch(index, targets) => {
                let index = self.operand(*index);
                let mut words = vec![Word::Bits(targets.len() as u32 - 1)];
                words.extend(targets.iter().map(|&target| Word::Target(target)));
                self.statement(Tag::Switch, &[index], &words);
            }
            Exit::Return(values) => self.give_back(values),
            Exit::Unreachable => _ = self.stopping_statement(Tag::Unreachable, &[], &[]),
        }
    }

    fn instr(&mut self, instr: &Instr) {
        let args = &instr.args[..];
        match instr.op {
            Op::Burn { .. } if self.mode == Mode::Unmetered => {}
            Op::Burn { units } => _ = self.stopping_statement(Tag::Burn, &[], &[Word::Bits(units)]),
            Op::Unwrap if self.registers.holder(instr.results[0]) != instr.results[0] => {}
            Op::Require { fault } => {
                let condition = self.operand(args[0]);
                self.stopping_statement(Tag::Require, &[condition], &[Word::Bits(fault.into())]);
            }
            Op::SetField { .. }
            | Op::SetItem { .. }
            | Op::SetGlobal { .. }
            | Op::SetColumn { .. } => {
                self.store(instr);
            }
            Op::New { ty } => self.new_object(ty, instr),
            Op::PushItem { ty } => self.push(ty, instr),
            Op::PopItem { ty } => self.pop(ty, instr),
            Op::Call { .. } | Op::CallMethod { .. } | Op::CallTable { .. } => self.call(instr),
            Op::CallImport { import } => self.call_import(import, instr),
            Op::NewArray { ty } => {
                let capacity = self.leaf(args[0]);
                let array = self.stopping(Tag::NewArray, &[capacity], &[Word::Bits(ty.0)]);
                self.set(instr.results[0], array);
            }
            _ => {
                let value = self.value(instr);
                self.facts[self.at.index as usize].value = Some(value);
                self.set(instr.results[0], value);
            }
        }
    }

    fn store(&mut self, instr: &Instr) {
        let value = *instr.args.last().expect("a store has a value");
        let kind = self.function.kind_of(value);
        let is_reference = kind.is_none_or(|kind| kind.referent().is_some());
        let (value, place) = (self.operand(value), self.place(instr));
        if is_reference && matches!(instr.op, Op::SetField { .. } | Op::SetItem { .. }) {
            self.statement(Tag::StoreRef, &[value, place], &[]);
        } else {
            let class = self.forest.marker(kind.map_or(Tag::Int, class_of));
            self.statement(Tag::Store, &[class, value, place], &[]);
        }
    }

    /// The place that `instr` reads or writes.
    fn place(&mut self, instr: &Instr) -> NodeId {
        let module = self.program.module();
        match instr.op {
            Op::GetField { ty, leaf } | Op::SetField { ty, leaf } => {
                let offset = HEADER_BYTES as u32 + 8 * module.body(ty).offsets[leaf as usize];
                self.apply(Tag::Field, &instr.args[..1], &[Word::Bits(offset)])
            }
            Op::GetItem { ty, leaf } | Op::SetItem { ty, leaf } => {
                self.element(ty, module.element(ty).offsets[leaf as usize], &instr.args)
            }
            Op::GetGlobal { global, leaf } | Op::SetGlobal { global, leaf } => {
                self.forest.add(Tag::Global, &[], &[self.global_offset(global, leaf)])
            }
            Op::GetColumn { global, leaf } | Op::SetColumn { global, leaf } => {
                let column = &module.globals[global.index()];
                let set = column.set.expect("the verifier has seen that it is a column");
                let words = [
                    Word::Bits(module.symbol_count(set) as u32),
                    Word::Bits(8 * module.layouts().value(column.ty).words),
                    self.global_offset(global, leaf),
                    Word::Bits(set.0),
                ];
                let id = self.operand(instr.args[0]);
                self.stopping(Tag::Column, &[id], &words)
            }
            op => unreachable!("{op:?} names no place"),
        }
    }

    /// The place of a `word` of the element that the first two of `args` name.
    pub fn element(&mut self, array: TypeId, word: u32, args: &[Operand]) -> NodeId {
        let children = [self.operand(args[0]), self.operand(args[1])];
        match self.program.module().element(array).words {
            1 => self.stopping(Tag::Cell, &children, &[Word::PAD]),
            size => {
                self.stopping(Tag::Item, &children, &[Word::Bits(8 * size), Word::Bits(8 * word)])
            }
        }
    }

    fn global_offset(&self, global: GlobalId, leaf: u32) -> Word {
        let module = self.program.module();
        let layout = module.layouts().value(module.globals[global.index()].ty);
        Word::Bits(8 * (self.program.global_offset(global) as u32 + layout.offsets[leaf as usize]))
    }

    /// The value of an instruction that has one result and writes nothing else.
    fn value(&mut self, instr: &Instr) -> NodeId {
        /// Matches the operations that have a part of the same name.
        macro_rules! named {
            ($($name:ident)*) => { match instr.op { $(Op::$name => Some(Tag::$name),)* _ => None } };
        }
        let args = &instr.args[..];
        if let Some(value) = self.with_constants(instr) {
            return value;
        }
        if let Some(tag) = named!(
            Select Add Sub Mul And Or Xor Min Max Abs CountOnes TrailingZeros Eq Ne Lt Le
            FAdd FSub FMul FDiv FMin FMax FNeg FAbs Sqrt Floor Narrow FEq FNe FLt FLe ToFloat
            VSplat VAdd VSub VMul VDiv VNeg StringLen
        ) {
            return self.apply(tag, args, &[]);
        }
        if let Some(tag) = named!(Div Rem FloorMod Shl Shr Ushr ToInt Unwrap StringByte) {
            let node = self.apply(tag, args, &[Word::PAD]);
            let is_shift = matches!(tag, Tag::Shl | Tag::Shr | Tag::Ushr);
            if !(is_shift && matches!(args[1], Operand::Int(0..64))) {
                self.may_stop(node);
            }
            return node;
        }
        if let Some(function) = scalar::float_unary(instr.op) {
            return self.apply(Tag::Apply1, args, &Word::address(function as *const ()));
        }
        if let Some(function) = scalar::float_binary(instr.op) {
            return self.apply(Tag::Apply2, args, &Word::address(function as *const ()));
        }
        match instr.op {
            Op::Move => self.operand(args[0]),
            Op::Same => self.apply(Tag::Eq, args, &[]),
            Op::Cast { ty } => self.apply(Tag::Cast, args, &[Word::Bits(ty.0)]),
            Op::Len { .. } => self.apply(Tag::Len, args, &[]),
            Op::VLane { lane } => self.apply(Tag::VLane, args, &[Word::Bits(4 * lane)]),
            Op::VWith { lane } => {
                let mask = [0, 1, 2, 3].map(|each| Word::Bits(if each == lane { !0 } else { 0 }));
                self.apply(Tag::VWith, args, &mask)
            }
            Op::VDot | Op::VEq => {
                let lanes = self.function.kind_of(args[0]).and_then(Kind::lanes);
                let lanes = self.forest.count(lanes.expect("it takes vectors"), true);
                let children = [lanes, self.operand(args[0]), self.operand(args[1])];
                self.forest.add(
                    if instr.op == Op::VDot { Tag::VDot } else { Tag::VEq },
                    &children,
                    &[],
                )
            }
            Op::VNew => {
                let words: Vec<_> =
                    args.iter().map(|&lane| Word::Slot(self.in_register(lane), 0)).collect();
                let lanes = self.forest.count(args.len(), true);
                self.forest.add(Tag::VNew, &[lanes], &words)
            }
            _ => self.place(instr),
        }
    }

    /// The value of an instruction for which its constant operands allow something cheaper.
    fn with_constants(&mut self, instr: &Instr) -> Option<NodeId> {
        Some(match (instr.op, &instr.args[..]) {
            (Op::Sub, &[a, Operand::Int(b)]) => {
                self.apply(Tag::Add, &[a, Operand::Int(b.wrapping_neg())], &[])
            }
            (Op::Div | Op::Rem | Op::FloorMod, &[a, Operand::Int(divisor @ 2..)]) => {
                self.divide(instr.op, a, divisor)
            }
            (Op::VNew | Op::VSplat, lanes) if lanes.iter().all(|lane| lane.reg().is_none()) => {
                let class = self.registers.class(instr.results[0]);
                let lanes = lanes.iter().cycle().take(if class == Tag::Quad { 4 } else { 2 });
                let narrowed = |&lane| (f64::from_bits(self.bits(lane)) as f32).to_bits();
                let words: Vec<_> = lanes.map(narrowed).map(Word::Bits).collect();
                self.forest.constant(class, &words)
            }
            _ => return None,
        })
    }

    fn divide(&mut self, op: Op, a: Operand, divisor: i64) -> NodeId {
        let mask = u32::try_from(divisor - 1).ok().filter(|_| divisor.count_ones() == 1);
        let (multiplier, shift) = reciprocal(divisor);
        let ([m0, m1], [d0, d1]) = (Word::wide(multiplier as u64), Word::wide(divisor as u64));
        let words = [m0, m1, Word::Bits(shift), d0, d1];
        match (op, mask) {
            (Op::Div, Some(mask)) => {
                self.apply(Tag::DivPow2, &[a], &[Word::Bits(mask), Word::Bits(divisor.ilog2())])
            }
            (Op::Div, None) => self.apply(Tag::DivBy, &[a], &words[..3]),
            (Op::Rem, Some(mask)) => self.apply(Tag::RemPow2, &[a], &[Word::Bits(mask)]),
            (Op::Rem, None) => self.apply(Tag::RemBy, &[a], &words),
            (_, Some(mask)) => self.apply(Tag::And, &[a, Operand::Int(mask.into())], &[]),
            (_, None) => self.apply(Tag::FloorModBy, &[a], &words),
        }
    }

    fn apply(&mut self, tag: Tag, args: &[Operand], words: &[Word]) -> NodeId {
        let children: smallvec::SmallVec<[_; 3]> =
            args.iter().map(|&arg| self.operand(arg)).collect();
        self.forest.add(tag, &children, words)
    }

    /// The leaf for `operand`, onto which the tree that computes it may be grafted.
    pub fn operand(&mut self, operand: Operand) -> NodeId {
        let leaf = self.leaf(operand);
        if let Some(setter) = operand.reg().and_then(|reg| self.setter(reg)) {
            self.forest[leaf].role = Role::SetBy(setter);
        }
        leaf
    }

    /// The leaf for `operand`, which stays one.
    pub fn leaf(&mut self, operand: Operand) -> NodeId {
        if let Operand::Reg(reg) = operand {
            return self.forest.slot(self.registers.holder(reg));
        }
        let words = Word::wide(self.bits(operand));
        self.forest.constant(operand.constant_kind().map_or(Tag::Int, class_of), &words)
    }

    fn in_register(&mut self, lane: Operand) -> Reg {
        lane.reg().unwrap_or_else(|| {
            let (reg, value) = (self.registers.add(Tag::Float, Home::None), self.leaf(lane));
            self.set(reg, value);
            reg
        })
    }

    /// The word of a constant.
    pub fn bits(&self, constant: Operand) -> u64 {
        match constant {
            Operand::Int(value) => value as u64,
            Operand::Float(bits) => bits.0,
            Operand::String(id) => self.program.string(id),
            Operand::Null => 0,
            Operand::Reg(_) => unreachable!("a register is no constant"),
        }
    }

    /// A node at which the current instruction can stop or call.
    pub fn stopping(&mut self, tag: Tag, children: &[NodeId], words: &[Word]) -> NodeId {
        let node = self.forest.add(tag, children, words);
        self.may_stop(node);
        node
    }

    fn may_stop(&mut self, node: NodeId) {
        self.forest[node].position = Some(self.at);
        self.facts[self.at.index as usize].stops = true;
    }

    pub fn statement(&mut self, tag: Tag, children: &[NodeId], words: &[Word]) -> NodeId {
        let node = self.forest.add(tag, children, words);
        self.statements.push((self.at.index, node));
        node
    }

    pub fn stopping_statement(&mut self, tag: Tag, children: &[NodeId], words: &[Word]) -> NodeId {
        let node = self.statement(tag, children, words);
        self.may_stop(node);
        node
    }

    pub fn set(&mut self, reg: Reg, value: NodeId) {
        let node = self.forest.set(reg, self.registers.class(reg), value);
        self.statements.push((self.at.index, node));
    }
}

//! How each register is used, and where it lies in the frame.
//!
//! A register that only one block mentions is *local*. The verifier has seen that it is written
//! before it is read, so it is dead wherever a block ends, and can share its slot.

use symbel_bytecode::analysis::Cfg;
use symbel_bytecode::{BlockId, Exit, Function, Op, Operand, Reg};

use super::tree::{Forest, NodeId, class_of};
use crate::interp::machine::Link;
use crate::interp::shape::Tag;

/// Where a register lies, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Nowhere so far, or at all if its value goes straight to its use.
    None,
    /// Among the function's own slots.
    Own(u32),
    /// Among the arguments of the next call.
    Outgoing(u32),
    /// With another register, which holds the same value for as long as this one is live.
    With(Reg),
}

/// What is known of one register.
#[derive(Clone, Debug)]
pub struct Register {
    pub class: Tag,
    pub home: Home,
    /// Whether some block reads a value that it did not write itself.
    pub crosses_blocks: bool,
    local: bool,
    /// How often it is read or written.
    mentions: u32,
    /// How often it is written, a parameter's first value included.
    writes: u32,
    /// The last statement of its block that names it, if it is local.
    last_statement: u32,
}

impl Register {
    fn new(class: Tag, home: Home) -> Register {
        Register {
            class,
            home,
            crosses_blocks: false,
            local: true,
            mentions: 0,
            writes: 0,
            last_statement: 0,
        }
    }

    /// Whether it is written once and read once, in one block.
    pub fn is_temporary(&self) -> bool {
        self.local && self.mentions == 2
    }

    fn words(&self) -> u32 {
        if self.class == Tag::Quad { 2 } else { 1 }
    }
}

/// The registers of a function, and after them those that the translator adds.
pub struct Registers {
    pub all: Vec<Register>,
    /// How many words the own slots take.
    own_words: u32,
    /// How many words the largest list of arguments or results takes.
    pub outgoing_words: u32,
    /// The slots of one and of two words that no local register holds at present.
    free: [Vec<u32>; 2],
}

impl Registers {
    /// Each of `pinned` gets a slot of its own, to which every write goes.
    pub fn new(function: &Function, cfg: &Cfg, pinned: &[Reg]) -> Registers {
        let kinds = function.registers.iter();
        let all = kinds.map(|&kind| Register::new(class_of(kind), Home::None)).collect();
        let mut this = Registers { all, own_words: 0, outgoing_words: 0, free: Default::default() };
        let mut seen_in: Vec<Option<BlockId>> = vec![None; function.registers.len()];
        for &id in cfg.order() {
            let mut mention = |reg: Reg, reads: bool| {
                let register = &mut this.all[reg.index()];
                let before = seen_in[reg.index()].replace(id);
                register.mentions += 1;
                register.writes += u32::from(!reads);
                register.crosses_blocks |= reads && before != Some(id);
                register.local &=
                    !register.crosses_blocks && before.is_none_or(|other| other == id);
            };
            let block = &function.blocks[id.index()];
            for instr in &block.instrs {
                instr.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| mention(reg, true));
                instr.results.iter().for_each(|&reg| mention(reg, false));
            }
            block.exit.args().iter().filter_map(|arg| arg.reg()).for_each(|reg| mention(reg, true));
        }
        for param in (0..function.params).map(Reg) {
            this.all[param.index()].local = false;
            this.all[param.index()].writes += 1;
            this.give_slot(param);
        }
        for &reg in pinned {
            let register = &mut this.all[reg.index()];
            (register.local, register.crosses_blocks, register.writes) = (false, true, u32::MAX);
            this.give_slot(reg);
        }
        cfg.order().iter().for_each(|&block| this.skip_proved_unwraps(function, cfg, block));
        this
    }

    /// Lets the result of an `Unwrap` that is right behind a test for null lie with its operand.
    ///
    /// If both are written just once, no path sets the operand while the result is live: it would
    /// reach a read of the result without a write.
    fn skip_proved_unwraps(&mut self, function: &Function, cfg: &Cfg, block: BlockId) {
        let Some(tested) = proved_not_null(function, cfg, block) else { return };
        for instr in &function.blocks[block.index()].instrs {
            if let (Op::Unwrap, &[result]) = (instr.op, &instr.results[..])
                && instr.args[0] == tested.into()
                && [tested, result].iter().all(|reg| self.all[reg.index()].writes == 1)
            {
                self.all[result.index()].home = Home::With(self.holder(tested));
                self.all[result.index()].local = false;
            }
        }
    }

    /// The register that stands for `reg` in the trees.
    pub fn holder(&self, reg: Reg) -> Reg {
        if let Home::With(other) = self.all[reg.index()].home { other } else { reg }
    }

    /// Adds a local register.
    pub fn add(&mut self, class: Tag, home: Home) -> Reg {
        self.all.push(Register::new(class, home));
        Reg::new(self.all.len() - 1)
    }

    pub fn class(&self, reg: Reg) -> Tag {
        self.all[reg.index()].class
    }

    /// Finds room for the registers that the statements of one block name.
    pub fn assign_slots(&mut self, forest: &Forest, statements: &[NodeId]) {
        let mut named: Vec<(u32, Reg)> = Vec::new();
        for (index, &statement) in (0..).zip(statements) {
            forest.walk(statement, &mut |node| {
                named.extend(node.registers().map(|reg| (index, reg)))
            });
        }
        named.iter().for_each(|&(index, reg)| self.all[reg.index()].last_statement = index);
        for statement in named.chunk_by(|a, b| a.0 == b.0) {
            // Slots are freed afterwards, as a statement may write one register before it reads another.
            statement.iter().for_each(|&(_, reg)| self.give_slot(reg));
            for &(index, reg) in statement {
                let register = &mut self.all[reg.index()];
                if let (true, Home::Own(word)) = (register.local, register.home)
                    && register.last_statement == index
                {
                    register.last_statement = u32::MAX;
                    self.free[register.words() as usize - 1].push(word);
                }
            }
        }
    }

    fn give_slot(&mut self, reg: Reg) {
        let register = &mut self.all[reg.index()];
        if register.home == Home::None {
            let free = &mut self.free[register.words() as usize - 1];
            let reused = if register.local { free.pop() } else { None };
            register.home = Home::Own(reused.unwrap_or(self.own_words));
            self.own_words += if reused.is_none() { register.words() } else { 0 };
        }
    }

    /// The offset in the frame of a word of a call's arguments, once all slots are assigned.
    pub fn outgoing_offset(&self, word: u32) -> u32 {
        8 * (self.own_words + word) + Link::BYTES
    }

    /// The offset in the frame of a register, once all slots are assigned.
    pub fn offset(&self, reg: Reg) -> u32 {
        match self.all[reg.index()].home {
            Home::None => 0,
            Home::Own(word) => 8 * word,
            Home::With(other) => self.offset(other),
            Home::Outgoing(word) => self.outgoing_offset(word),
        }
    }
}

/// The register that the only way into `block` has just found not to be null.
fn proved_not_null(function: &Function, cfg: &Cfg, block: BlockId) -> Option<Reg> {
    let &[before] = cfg.predecessors(block) else { return None };
    let before = &function.blocks[before.index()];
    let Exit::Branch(Operand::Reg(condition), [if_null, _]) = before.exit else { return None };
    let test =
        before.instrs.last().filter(|test| test.op == Op::Same && test.results[0] == condition)?;
    match test.args[..] {
        [Operand::Reg(reg), Operand::Null] | [Operand::Null, Operand::Reg(reg)]
            if if_null != block =>
        {
            Some(reg)
        }
        _ => None,
    }
}

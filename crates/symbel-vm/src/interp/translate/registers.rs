//! How each register is used, and where it lies in the frame.
//!
//! A register that only one block mentions is *local*. The verifier has seen that it is written
//! before it is read, so it is dead wherever a block ends, and can share its slot.

use symbel_bytecode::analysis::Cfg;
use symbel_bytecode::{BlockId, Function, Reg};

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
    /// The last statement of its block that names it, if it is local.
    last_statement: u32,
}

impl Register {
    fn new(class: Tag, home: Home) -> Register {
        Register { class, home, crosses_blocks: false, local: true, mentions: 0, last_statement: 0 }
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
    pub fn new(function: &Function, cfg: &Cfg) -> Registers {
        let kinds = function.registers.iter();
        let all = kinds.map(|&kind| Register::new(class_of(kind), Home::None)).collect();
        let mut this = Registers { all, own_words: 0, outgoing_words: 0, free: Default::default() };
        let mut seen_in: Vec<Option<BlockId>> = vec![None; function.registers.len()];
        for &id in cfg.order() {
            let mut mention = |reg: Reg, reads: bool| {
                let register = &mut this.all[reg.index()];
                let before = seen_in[reg.index()].replace(id);
                register.mentions += 1;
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
            this.give_slot(param);
        }
        this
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
            Home::Outgoing(word) => self.outgoing_offset(word),
        }
    }
}

//! From the bytecode of a function to threaded code, in time linear in its size.
//!
//! 1. [`describe`] turns each instruction into a [`tree`] with registers and constants as leaves.
//! 2. [`fold`] grafts a tree whose value is used once onto its user, where a handler does both.
//! 3. [`registers`] gives each register that is left a slot.
//! 4. [`order`] lines the blocks up, with as few jumps as it can.
//! 5. [`emit`] picks handlers, each for one tree or several in a row, and writes the words.

#![forbid(unsafe_code)]

mod describe;
mod emit;
mod fold;
mod order;
mod registers;
mod search;
mod transfer;
mod tree;
#[cfg(feature = "debugger")]
mod watch;

use symbel_bytecode::analysis::{Cfg, Dominators, Loops};
use symbel_bytecode::{BlockId, FuncId, Function, Reg};

use super::code::Body;
use crate::Program;
use crate::abi::Mode;
use crate::interp::shape::Tag;
use describe::Describer;
use tree::{Forest, NodeId, Word};

/// Translates one function.
pub fn translate(program: &Program, mode: Mode, id: FuncId) -> Body {
    let function = &program.module().functions[id.index()];
    let cfg = Cfg::of(function);
    let loops = program.engine().map(|_| Loops::new(&cfg, &Dominators::new(&cfg)));
    let mut describer = Describer::new(program, mode, id, &cfg);
    let mut blocks = Vec::with_capacity(function.blocks.len());
    for block in (0..function.blocks.len()).map(BlockId::new) {
        blocks.push(cfg.is_reachable(block).then(|| {
            let counts_rounds = loops.as_ref().is_some_and(|loops| loops.is_header(block));
            let described = describer.block(block, counts_rounds);
            let (forest, registers) = (&mut describer.forest, &mut describer.registers);
            let statements = fold::block(forest, registers, described);
            registers.assign_slots(forest, &statements);
            if cfg!(feature = "checked") {
                observed(forest, function, statements)
            } else {
                statements
            }
        }));
    }
    let Describer { mut forest, registers, .. } = describer;
    let lines = order::line_up(&mut forest, function, &cfg, &blocks);
    emit::body(&forest, &registers, function, &lines)
}

/// Puts an `Observe` before each of `statements` that reads references.
fn observed(forest: &mut Forest, function: &Function, statements: Vec<NodeId>) -> Vec<NodeId> {
    let is_reference = |reg: &Reg| {
        function.registers.get(reg.index()).is_some_and(|kind| kind.referent().is_some())
    };
    let mut all = Vec::new();
    for statement in statements {
        let mut read = Vec::new();
        forest.walk(statement, &mut |node| match node.tag {
            Tag::Slot | Tag::Pack => read.extend(node.registers()),
            Tag::New => read.extend(node.registers().take(node.registers().count() - 1)),
            _ => {}
        });
        read.retain(is_reference);
        if !read.is_empty() {
            let words = [read.len() as u32].into_iter().chain(read.iter().map(|reg| reg.0));
            all.push(forest.add(Tag::Observe, &[], &words.map(Word::Bits).collect::<Vec<_>>()));
        }
        all.push(statement);
    }
    all
}

//! Puts instructions where the interpreter can fuse them with their readers.

use symbel_bytecode::{Exit, Op, Operand};

use crate::ir::{Block, Body, is_comparison};

/// How far back in a block a definition is looked for.
const WINDOW: usize = 16;

pub fn schedule(body: &mut Body) {
    let uses = body.use_counts();
    for block in &mut body.blocks {
        if let Exit::Branch(Operand::Reg(condition), _) = block.exit
            && uses[condition.index()] == 1
            && let Some(position) = defined_at(block, condition.into())
        {
            if is_comparison(block.insts[position].op) {
                block.insts[position..].rotate_left(1);
            } else if let (Op::Rem, Operand::Int(divisor @ 1..)) = (
                block.insts[position].op,
                *block.insts[position].args.last().unwrap_or(&Operand::Null),
            ) && divisor.count_ones() == 1
            {
                // Whether a remainder is zero does not depend on the dividend's sign.
                let dividend = block.insts[position].args[0];
                block.insts[position].rewrite(Op::And, &[dividend, Operand::Int(divisor - 1)]);
            }
        }
    }
}

fn defined_at(block: &Block, value: Operand) -> Option<usize> {
    let mut recent = (0..block.insts.len()).rev().take(WINDOW);
    recent.find(|&position| block.insts[position].results.iter().any(|&reg| value == reg.into()))
}

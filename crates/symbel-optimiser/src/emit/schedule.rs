//! Shapes the test that ends a block, so that an engine can fuse it with the branch.

use symbel_bytecode::{Exit, Op, Operand};

use crate::ir::{Body, is_comparison};

pub fn schedule(body: &mut Body) {
    let uses = body.use_counts();
    for block in &mut body.blocks {
        let Exit::Branch(Operand::Reg(condition), _) = block.exit else { continue };
        let position = block.insts.iter().rposition(|inst| inst.results[..] == [condition]);
        let Some(position) = position.filter(|_| uses[condition.index()] == 1) else { continue };
        let test = &mut block.insts[position];
        // Whether a remainder is zero does not depend on the sign of the dividend.
        if let (Op::Rem, &[dividend, Operand::Int(divisor @ 1..)]) = (test.op, &test.args[..])
            && divisor.count_ones() == 1
        {
            test.rewrite(Op::And, &[dividend, Operand::Int(divisor - 1)]);
        }
        if is_comparison(test.op) || test.op == Op::And {
            block.insts[position..].rotate_left(1);
        }
    }
}

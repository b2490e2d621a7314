//! Checks what depends on the paths through a well-typed function: initialisation and fuel.

use super::Flaw;
use crate::analysis::{Cfg, Liveness};
use crate::{Block, BlockId, Function, Op, Operand, Reg};

/// The steps that liveness may take: enough for 10,000 variables that live across 100,000 blocks.
const BASE_BUDGET: usize = 1 << 25;
const BUDGET_PER_BLOCK: usize = 64;

pub(super) fn check(function: &Function) -> Result<(), Flaw> {
    let cfg = Cfg::of(function);
    check_initialised(function, &cfg)?;
    check_calls_burn(function)?;
    check_cycles_burn(function, &cfg)
}

fn check_initialised(function: &Function, cfg: &Cfg) -> Result<(), Flaw> {
    let budget = BASE_BUDGET + BUDGET_PER_BLOCK * function.blocks.len();
    let liveness = Liveness::within(function, cfg, budget).ok_or_else(|| Flaw {
        block: BlockId(0),
        instr: 0,
        message: "too many values are live across too many branches; split the function".to_owned(),
    })?;
    let Some(reg) = liveness.live_in(BlockId(0)).find(|reg| reg.0 >= function.params) else {
        return Ok(());
    };
    let (block, instr) = find_early_read(function, cfg, reg);
    Err(Flaw { block, instr, message: format!("r{} may be read before it is written", reg.0) })
}

fn find_early_read(function: &Function, cfg: &Cfg, reg: Reg) -> (BlockId, usize) {
    let mut seen = vec![false; function.blocks.len()];
    let mut pending = vec![BlockId(0)];
    'blocks: while let Some(block) = pending.pop() {
        let code = &function.blocks[block.index()];
        for (position, instr) in code.instrs.iter().enumerate() {
            if instr.args.contains(&Operand::Reg(reg)) {
                return (block, position);
            } else if instr.results.contains(&reg) {
                continue 'blocks;
            }
        }
        if code.exit.args().contains(&Operand::Reg(reg)) {
            return (block, code.instrs.len());
        }
        pending.extend(
            cfg.successors(block)
                .iter()
                .filter(|next| !std::mem::replace(&mut seen[next.index()], true)),
        );
    }
    (BlockId(0), 0)
}

/// Without this, recursion could take exponential time for free.
fn check_calls_burn(function: &Function) -> Result<(), Flaw> {
    for (index, code) in function.blocks.iter().enumerate() {
        for (position, instr) in code.instrs.iter().enumerate() {
            match instr.op {
                Op::Burn { .. } if index == 0 => return Ok(()),
                Op::Call { .. } | Op::CallMethod { .. } | Op::CallTable { .. } => {
                    let message =
                        "a function that calls another must first `burn` in its first block"
                            .to_owned();
                    return Err(Flaw { block: BlockId::new(index), instr: position, message });
                }
                _ => {}
            }
        }
    }
    Ok(())
}

/// Peels off the blocks that burn, then each block that only peeled ones lead to. What is left has a cycle.
fn check_cycles_burn(function: &Function, cfg: &Cfg) -> Result<(), Flaw> {
    let burns = |code: &Block| code.instrs.iter().any(|instr| matches!(instr.op, Op::Burn { .. }));
    let mut waiting = vec![0; function.blocks.len()];
    for &block in cfg.order() {
        if !burns(&function.blocks[block.index()]) {
            waiting[block.index()] = cfg.predecessors(block).len();
        }
    }
    let mut peeled: Vec<BlockId> =
        cfg.order().iter().copied().filter(|block| waiting[block.index()] == 0).collect();
    while let Some(block) = peeled.pop() {
        for &next in cfg.successors(block) {
            if waiting[next.index()] == 1 {
                peeled.push(next);
            }
            waiting[next.index()] = waiting[next.index()].saturating_sub(1);
        }
    }
    match cfg.order().iter().find(|block| waiting[block.index()] > 0) {
        Some(&block) => Err(Flaw { block, instr: 0, message: "a loop has no `burn`".to_owned() }),
        None => Ok(()),
    }
}

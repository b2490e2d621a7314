//! Which registers of a frame hold references that may still be read.
//!
//! This follows from the bytecode's liveness, as the translator moves nothing past an instruction
//! that may collect. It is worked out only for the points where the collector finds a frame.

use std::sync::OnceLock;

use symbel_bytecode::analysis::{Cfg, Liveness, RegSet};
use symbel_bytecode::{BlockId, Function, Op, Reg};

use super::code::{Body, Position};

/// What has been worked out for one function.
#[derive(Default)]
pub struct RootMaps(OnceLock<Box<Solved>>);

struct Solved {
    cfg: Cfg,
    liveness: Liveness,
    by_point: Box<[OnceLock<Box<[Reg]>>]>,
}

impl Body {
    /// The references that a frame at `point` must keep alive.
    pub fn roots_at(&self, function: &Function, point: usize) -> &[Reg] {
        let solved = self.solve(function);
        solved.by_point[point].get_or_init(|| {
            let Position { block, index } = self.points[point].position;
            let instrs = &function.blocks[block.index()].instrs[index as usize..];
            let mut live = RegSet::default();
            solved.liveness.before_exit(function, &solved.cfg, block, &mut live);
            instrs.iter().skip(1).rev().for_each(|instr| live.step_back(instr));
            if let Some(instr) = instrs.first() {
                if calls_script(instr.op) {
                    // The callee owns the arguments.
                    instr.results.iter().for_each(|&reg| live.remove(reg));
                } else {
                    live.step_back(instr);
                }
            }
            live.iter().filter(|reg| function.registers[reg.index()].referent().is_some()).collect()
        })
    }

    /// The registers that are live at the start of `block`, in order.
    pub fn live_in(&self, function: &Function, block: BlockId) -> impl Iterator<Item = Reg> {
        self.solve(function).liveness.live_in(block)
    }

    fn solve(&self, function: &Function) -> &Solved {
        self.roots.0.get_or_init(|| {
            let cfg = Cfg::of(function);
            let liveness = Liveness::new(function, &cfg);
            let by_point = self.points.iter().map(|_| OnceLock::new()).collect();
            Box::new(Solved { cfg, liveness, by_point })
        })
    }
}

/// Whether `op` calls a function of the module.
pub fn calls_script(op: Op) -> bool {
    matches!(op, Op::Call { .. } | Op::CallMethod { .. } | Op::CallTable { .. })
}

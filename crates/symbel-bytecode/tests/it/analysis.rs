//! The fast analyses agree with their definitions on random graphs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use symbel_bytecode::analysis::{Cfg, Dominators, Liveness, Loops, RegSet};
use symbel_bytecode::{Block, BlockId, Exit, Function, Instr, Kind, Op, Operand, Reg, SiteId};

/// Spread over several groups of 64.
const REGISTERS: [Reg; 5] = [Reg(0), Reg(1), Reg(63), Reg(64), Reg(130)];

fn functions() -> impl Strategy<Value = Function> {
    let register = || prop::sample::select(&REGISTERS[..]);
    let copy = (register(), register())
        .prop_map(|(to, from)| Instr::new(Op::Move, &[to], &[from.into()], SiteId(0)));
    (2..14u32).prop_flat_map(move |count| {
        let targets = prop::collection::vec((1..count).prop_map(BlockId), 0..4);
        let block =
            (prop::collection::vec(copy.clone(), 0..3), targets).prop_map(|(instrs, targets)| {
                Block { instrs, exit: Exit::Switch(Operand::Int(0), targets) }
            });
        prop::collection::vec(block, count as usize).prop_map(|blocks| Function {
            blocks,
            registers: vec![Kind::Int; 131],
            ..Function::default()
        })
    })
}

/// Whether a path from `from` meets a `goal` block without passing a `barred` one first.
fn reaches(
    cfg: &Cfg,
    from: BlockId,
    goal: impl Fn(BlockId) -> bool,
    barred: impl Fn(BlockId) -> bool,
) -> bool {
    let mut seen = vec![from];
    let mut pending = vec![from];
    while let Some(block) = pending.pop() {
        if goal(block) {
            return true;
        }
        for &next in cfg.successors(block).iter().filter(|_| !barred(block)) {
            if !seen.contains(&next) {
                seen.push(next);
                pending.push(next);
            }
        }
    }
    false
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 400, ..ProptestConfig::default() })]

    #[test]
    fn a_dominator_bars_every_path(function in functions()) {
        let cfg = Cfg::of(&function);
        let dominators = Dominators::new(&cfg);
        for &a in cfg.order() {
            for &b in cfg.order() {
                let avoidable = a != b && reaches(&cfg, BlockId(0), |block| block == b, |block| block == a);
                prop_assert_eq!(dominators.dominates(a, b), !avoidable);
            }
        }
    }

    #[test]
    fn a_loop_holds_what_reaches_its_back_edges(function in functions()) {
        let cfg = Cfg::of(&function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        for &header in cfg.order() {
            let is_latch = |block| dominators.dominates(header, block) && cfg.successors(block).contains(&header);
            prop_assert_eq!(loops.is_header(header), cfg.order().iter().copied().any(is_latch));
            let Some(id) = loops.all().iter().position(|found| found.header == header) else { continue };
            for &block in cfg.order() {
                let inside = block == header || reaches(&cfg, block, |b| b != header && is_latch(b), |b| b == header);
                prop_assert_eq!(loops.contains(id, block), inside);
                prop_assert_eq!(loops.blocks(id).contains(&block), inside);
            }
        }
    }

    #[test]
    fn a_live_register_is_read_before_it_is_written(function in functions()) {
        let cfg = Cfg::of(&function);
        let liveness = Liveness::new(&function, &cfg);
        let mut set = RegSet::default();
        for &block in cfg.order() {
            liveness.before_exit(&function, &cfg, block, &mut set);
            function.blocks[block.index()].instrs.iter().rev().for_each(|instr| set.step_back(instr));
            prop_assert_eq!(set.iter().count(), liveness.live_in(block).count());
            for reg in REGISTERS {
                let first_use = |block: BlockId| {
                    let mut instrs = function.blocks[block.index()].instrs.iter();
                    instrs.find(|instr| instr.args[0] == reg.into() || instr.results[0] == reg)
                };
                let reads = |block| first_use(block).is_some_and(|instr| instr.args[0] == reg.into());
                let live = reaches(&cfg, block, reads, |block| first_use(block).is_some());
                prop_assert_eq!(liveness.is_live_in(block, reg), live);
                prop_assert_eq!(set.contains(reg), live);
            }
        }
    }
}

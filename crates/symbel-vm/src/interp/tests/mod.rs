//! Checks that fusing changes nothing that a script or a host can see.

mod generate;
#[path = "../../../../../tests/support/writer.rs"]
mod writer;

use symbel_bytecode::{FloatBits, FuncId, Instr, Module, Op, SiteId, verify};

use crate::{Fuel, HostFn, Limits, Linked, Program, RuntimeError, Stress, Vm};

/// `module` with a call of the host after each instruction, across which nothing is fused or kept.
fn kept_apart(mut module: Module) -> Module {
    let idle = Instr::new(Op::CallImport { import: generate::IDLE }, &[], &[], SiteId(0));
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        let apart = block.instrs.drain(..).flat_map(|instr| [instr, idle.clone()]);
        // Enough at the start that the block is not copied either.
        block.instrs = std::iter::repeat_n(idle.clone(), 5).chain(apart).collect();
    }
    module
}

/// All that a run shows: its log, how it ended, and the fuel that it spent.
fn run(
    module: Module,
    fuel: Fuel,
    stress: Stress,
) -> (Vec<[u64; 7]>, Result<(), RuntimeError>, u64) {
    let log = HostFn::<Vec<[u64; 7]>>::new(|scope, slots| {
        let float = |value: f64| FloatBits::new(value).0;
        let lane = |word: usize, lane: usize| {
            let bytes = slots[word].to_ne_bytes();
            float(f32::from_ne_bytes(bytes.as_chunks().0[lane]).into())
        };
        let real = float(f64::from_bits(slots[1]));
        scope.state().push([
            slots[0],
            real,
            lane(2, 0),
            lane(2, 1),
            lane(3, 0),
            lane(3, 1),
            lane(4, 0),
        ]);
        Ok(())
    });
    let program = Program::new(verify(module).unwrap(), None).unwrap();
    let find = |name: &str, _: &_| {
        Some(if name == "log" { log.clone() } else { HostFn::new(|_, _| Ok(())) })
    };
    let mut vm = Vm::new(&Linked::new(program, find).unwrap());
    vm.set_limits(Limits { fuel, ..Limits::default() });
    vm.set_stress(stress);
    let mut logged = Vec::new();
    let outcome = vm.call(&mut logged, FuncId(0), &mut []);
    (logged, outcome, vm.fuel_spent())
}

#[test]
fn fused_code_does_what_separate_instructions_do() {
    let seeds = if cfg!(debug_assertions) { 150 } else { 5000 };
    let mut failures = 0;
    for seed in 0..seeds {
        let module = generate::module(seed);
        let fuel = [Fuel::Unlimited, Fuel::Unlimited, Fuel::Total(seed % 40)][seed as usize % 3];
        let stress = if seed % 5 == 0 { Stress::Full } else { Stress::Off };
        let expected = run(kept_apart(module.clone()), fuel, Stress::Off);
        assert_eq!(run(module, fuel, stress), expected, "seed {seed}");
        failures += u64::from(expected.1.is_err());
    }
    assert!((seeds / 10..seeds * 3 / 4).contains(&failures), "{failures} of {seeds} runs failed");
}

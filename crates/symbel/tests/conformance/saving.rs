//! Saves a case at every tick, and goes on from the save in a new VM of another configuration.

use libtest_mimic::Failed;
use symbel::bytecode::entry;
use symbel::{Engine, Limits, Loader, Program, Stress, Vm};

use crate::case::Case;
use crate::run::{Outcome, Recorder};

/// From one to the next, the engine or the optimiser's setting changes.
const CONFIGURATIONS: [(Engine, bool); 4] = [
    (Engine::Interpreter, false),
    (Engine::NativeEager, true),
    (Engine::Interpreter, true),
    (Engine::NativeEager, false),
];

/// A case that ticks for longer is then saved ever more rarely.
const EVERY_TICK_UNTIL: u32 = 512;

/// Whether the case runs as it does unbroken, and whether all configurations save the same bytes.
pub fn check(case: &Case, unbroken: &Outcome) -> Result<(), Failed> {
    let load =
        |(engine, optimise)| Loader::new().engine(engine).optimise(optimise).load(&case.path);
    let plain = load(CONFIGURATIONS[0])?;
    if plain.bytecode().export(entry::TICK).is_none() || case.fuel.or(case.memory).is_some() {
        return Ok(());
    }
    let programs =
        [plain, load(CONFIGURATIONS[1])?, load(CONFIGURATIONS[2])?, load(CONFIGURATIONS[3])?];

    let mut next = programs.iter().cycle().skip(1);
    let outcome = run(case, &programs[0], |old, save| {
        let mut new = vm(next.next().unwrap());
        new.set_stress(if case.heavy { Stress::Off } else { Stress::Incremental });
        new.restore(&mut (), &save)?;
        new.set_environment(std::mem::take(old.environment::<Recorder>().unwrap()));
        *old = new;
        Ok(())
    })?;
    if outcome != *unbroken {
        return Err(format!("[saved at every tick] gives\n{outcome}\nnot\n{unbroken}").into());
    }

    let saves = |program| {
        let mut saves = Vec::new();
        let keep = |_: &mut Vm, save| {
            saves.push(save);
            Ok(())
        };
        run(case, program, keep).map(|_| saves)
    };
    if saves(&programs[0])? != saves(&programs[1])? {
        return Err("the plain interpreter and optimised native code save different bytes".into());
    }
    Ok(())
}

fn vm(program: &Program) -> Vm {
    let mut vm = Vm::new(program);
    vm.set_limits(Limits { memory: Some(1 << 30), ..Limits::default() });
    vm
}

fn run(
    case: &Case,
    program: &Program,
    mut after_saving: impl FnMut(&mut Vm, Vec<u8>) -> Result<(), Failed>,
) -> Result<Outcome, Failed> {
    let (mut vm, mut ticks, mut result) = (vm(program), 0u32, Ok(()));
    let outcome = crate::run::record(case, &mut vm, |vm| {
        ticks += 1;
        if result.is_ok() && (ticks <= EVERY_TICK_UNTIL || ticks.is_power_of_two()) {
            result = vm.save(&mut ()).map_err(Failed::from).and_then(|save| after_saving(vm, save));
        }
    });
    result.map(|()| outcome)
}

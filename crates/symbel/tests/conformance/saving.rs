//! Saves a case at every tick, and goes on from the save in a new VM of another configuration.

use libtest_mimic::Failed;
use symbel::Vm;
use symbel::bytecode::{Native, Provider};

use crate::case::Case;
use crate::run::{Outcome, Recorder, Setup};

/// A case that ticks for longer is then saved ever more rarely.
const EVERY_TICK_UNTIL: u32 = 512;

type Save = Vec<u8>;

/// Whether the case runs as it does unbroken, when each of `setups` in turn takes it over.
pub fn check_restores(case: &Case, setups: &[Setup], unbroken: &Outcome) -> Result<(), Failed> {
    let mut next = setups.iter().cycle().skip(1);
    let outcome = run(case, setups[0], |old, save| {
        let mut new = next.next().unwrap().vm(case);
        new.restore(&mut (), &save)?;
        new.set_environment(std::mem::take(old.environment::<Recorder>().unwrap()));
        *old = new;
        Ok(())
    });
    outcome?.0.expect(unbroken, "saved at every tick")
}

/// Runs the case in one VM. Gives its outcome, its saves and the fuel that it spent.
pub fn saves(case: &Case, setup: Setup) -> Result<(Outcome, Vec<Save>, u64), Failed> {
    let mut saves = Vec::new();
    // Generated programs are compared under forced collections, which change what two snapshots share.
    // The hash of a save leaves snapshots out.
    let mut imports = setup.program.bytecode().imports.iter();
    let by_hash = case.rounds.is_some()
        && imports.any(|import| import.provider == Provider::Library(Native::Snapshot));
    let (outcome, spent) = run(case, setup, |vm, save| {
        saves.push(if by_hash { vm.state_hash(&mut ())?.to_le_bytes().into() } else { save });
        Ok(())
    })?;
    Ok((outcome, saves, spent))
}

pub fn expect_same(saves: &[Save], others: &[Save], name: &str) -> Result<(), Failed> {
    let Some(tick) = (0..saves.len().max(others.len())).find(|&at| saves.get(at) != others.get(at))
    else {
        return Ok(());
    };
    let [save, other] =
        [saves, others].map(|saves| saves.get(tick).map_or(&[][..], Vec::as_slice).escape_ascii());
    Err(format!("[{name}] before tick {tick} saves\n{other}\nnot\n{save}").into())
}

fn run(
    case: &Case,
    setup: Setup,
    mut after_saving: impl FnMut(&mut Vm, Save) -> Result<(), Failed>,
) -> Result<(Outcome, u64), Failed> {
    let (mut vm, mut ticks, mut result) = (setup.vm(case), 0u32, Ok(()));
    let outcome = crate::run::record(case, &mut vm, |vm| {
        ticks += 1;
        if result.is_ok() && (ticks <= EVERY_TICK_UNTIL || ticks.is_power_of_two()) {
            result = vm.save(&mut ()).map_err(Failed::from).and_then(|save| after_saving(vm, save));
        }
    });
    result.map(|()| (outcome, vm.fuel_spent()))
}

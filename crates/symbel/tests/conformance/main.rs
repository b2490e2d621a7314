//! Runs every script under `tests/conformance` in every configuration.
//!
//! `SYMBEL_BLESS=1` rewrites the `.err` files, and `SYMBEL_ONLY=interp` keeps the configurations with
//! that word in their name.

mod case;
mod generate;
mod generated;
mod run;
mod saving;

use std::{env, fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};
use symbel::bytecode::{Verified, entry, file, verify};
use symbel::{Engine, Loader, Program, Stress};

use case::Case;
use run::{Outcome, Setup};

/// Hosts call from threads as small as this.
const STACK_BYTES: usize = 512 * 1024;

/// Each has a name, an engine, forced collections, and whether fuel is counted.
const CONFIGURATIONS: [(&str, Engine, Stress, bool); 9] = [
    ("interp", Engine::Interpreter, Stress::Off, false),
    ("interp collecting", Engine::Interpreter, Stress::Full, false),
    ("interp marking metered", Engine::Interpreter, Stress::Incremental, true),
    ("interp metered", Engine::Interpreter, Stress::Off, true),
    ("native", Engine::NativeEager, Stress::Off, false),
    ("native collecting", Engine::NativeEager, Stress::Full, false),
    ("native marking metered", Engine::NativeEager, Stress::Incremental, true),
    ("switching collecting", Engine::NativeSwitching, Stress::Full, false),
    ("default", Engine::Native, Stress::Off, false),
];

fn main() {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance")).unwrap();
    let written =
        Case::all().into_iter().map(|case| trial(case.name.clone(), move || check(&case)));
    let generated = generated::seeds()
        .map(|seed| trial(format!("generated/{seed}"), move || generated::check(seed)));
    let conclusion =
        libtest_mimic::run(&Arguments::from_args(), written.chain(generated).collect());
    generated::print_tally();
    conclusion.exit();
}

fn trial(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    let small = thread::Builder::new().name(name.clone()).stack_size(STACK_BYTES);
    Trial::test(name, move || small.spawn(test)?.join().map_err(|_| "panicked")?)
}

fn check(case: &Case) -> Result<(), Failed> {
    let only = env::var("SYMBEL_ONLY").unwrap_or_default();
    let mut first: Option<Outcome> = None;
    // The configurations of one engine share its code.
    let mut linked: Vec<((Engine, bool), Program)> = Vec::new();
    for optimise in [false, true] {
        let module =
            match Loader::<()>::new().optimise(optimise).require_main(true).bytecode(&case.path) {
                Ok(module) => module,
                Err(error) => return compare(case, &Outcome::rejected(&error)),
            };
        let module = round_trip(&module)?;
        let mut fuel = None;
        for (name, engine, stress, metered) in CONFIGURATIONS {
            let name = format!("{}, {name}", if optimise { "optimised" } else { "plain" });
            if linked.last().is_none_or(|last| last.0 != (engine, optimise)) {
                match Loader::new().engine(engine).link(&case.path, module.clone()) {
                    Ok(program) => linked.push(((engine, optimise), program)),
                    Err(error) => return compare(case, &Outcome::rejected(&error)),
                }
            }
            if !name.contains(&only) || (case.heavy && stress != Stress::Off) {
                continue;
            }
            let program = &linked[linked.len() - 1].1;
            let (outcome, spent) = Setup { program, stress, metered }.run(case);
            let in_setup = |problem: &str| Failed::from(format!("[{name}] {problem}"));
            match &first {
                None => compare(case, &outcome)
                    .map_err(|failed| in_setup(failed.message().unwrap_or("")))?,
                Some(first) => outcome.expect(first, &name)?,
            }
            if metered && outcome.status == 0 && *fuel.get_or_insert(spent) != spent {
                return Err(in_setup(&format!("spends {spent} fuel, and another engine {fuel:?}")));
            }
            first = Some(outcome);
        }
    }

    let has_jobs = linked[0].1.bytecode().export(entry::TICK).is_some();
    let Some(unbroken) = first.filter(|_| has_jobs && case.fuel.or(case.memory).is_none()) else {
        return Ok(());
    };
    // From one to the next, the engine or the optimiser's setting changes.
    let setups = [
        (Engine::Interpreter, false),
        (Engine::NativeEager, true),
        (Engine::Interpreter, true),
        (Engine::NativeEager, false),
    ]
    .map(|wanted| Setup {
        program: &linked.iter().find(|(key, _)| *key == wanted).unwrap().1,
        stress: Stress::Incremental,
        metered: false,
    });
    saving::check_restores(case, &setups, &unbroken)?;
    let saves =
        |setup| saving::saves(case, Setup { stress: Stress::Off, ..setup }).map(|run| run.1);
    saving::expect_same(&saves(setups[0])?, &saves(setups[1])?, "optimised, native")
}

/// Passes the module through a listing and a file, neither of which may change it.
fn round_trip(module: &Verified) -> Result<Verified, Failed> {
    let bytes = file::encode(module);
    let listing = symbel_asm::disassemble(module, |file| fs::read_to_string(&file.path).ok());
    let assembled =
        symbel_asm::assemble("listing.dasm", &listing).map_err(|errors| format!("{errors:?}"))?;
    if file::encode(&assembled.module) != bytes {
        return Err("the listing assembles to other bytes".into());
    }
    Ok(verify(file::decode(&bytes)?)?)
}

fn compare(case: &Case, outcome: &Outcome) -> Result<(), Failed> {
    if (outcome.status, &outcome.output) != (case.status, &case.output) {
        return Err(
            format!("gives\n{outcome}\nnot status {} and\n{}", case.status, case.output).into()
        );
    }
    if let Some(place) = case.line.map(|line| format!("{}:{line}:", case.path))
        && !outcome.errors.contains(&place)
    {
        return Err(format!("the error does not name {place}\n{outcome}").into());
    }
    let snapshot = format!("{}.err", case.name);
    match fs::read_to_string(&snapshot) {
        _ if env::var_os("SYMBEL_BLESS").is_some() && !outcome.errors.is_empty() => {
            Ok(fs::write(snapshot, &outcome.errors)?)
        }
        Ok(errors) if errors != outcome.errors => {
            Err(format!("reports\n{}\nnot\n{errors}", outcome.errors).into())
        }
        _ => Ok(()),
    }
}

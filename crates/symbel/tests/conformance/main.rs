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
use symbel::bytecode::{Verified, file, verify};
use symbel::{Engine, Loader, Stress};

use case::Case;
use run::{Outcome, Setup};

/// Hosts call from threads as small as this.
const STACK_BYTES: usize = 512 * 1024;

const SETUPS: [Setup; 9] = [
    Setup { name: "interp", engine: Engine::Interpreter, stress: Stress::Off, metered: false },
    Setup {
        name: "interp collecting",
        engine: Engine::Interpreter,
        stress: Stress::Full,
        metered: false,
    },
    Setup {
        name: "interp marking metered",
        engine: Engine::Interpreter,
        stress: Stress::Incremental,
        metered: true,
    },
    Setup {
        name: "interp metered",
        engine: Engine::Interpreter,
        stress: Stress::Off,
        metered: true,
    },
    Setup { name: "native", engine: Engine::NativeEager, stress: Stress::Off, metered: false },
    Setup {
        name: "native collecting",
        engine: Engine::NativeEager,
        stress: Stress::Full,
        metered: false,
    },
    Setup {
        name: "native marking metered",
        engine: Engine::NativeEager,
        stress: Stress::Incremental,
        metered: true,
    },
    Setup {
        name: "switching collecting",
        engine: Engine::NativeSwitching,
        stress: Stress::Full,
        metered: false,
    },
    Setup { name: "default", engine: Engine::Native, stress: Stress::Off, metered: false },
];

fn main() {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance")).unwrap();
    let written =
        Case::all().into_iter().map(|case| trial(case.name.clone(), move || check(&case)));
    let generated = generated::seeds()
        .map(|seed| trial(format!("generated/{seed}"), move || generated::check(seed, check)));
    libtest_mimic::run(&Arguments::from_args(), written.chain(generated).collect()).exit();
}

fn trial(name: String, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    let small = thread::Builder::new().name(name.clone()).stack_size(STACK_BYTES);
    Trial::test(name, move || small.spawn(test)?.join().map_err(|_| "panicked")?)
}

fn check(case: &Case) -> Result<(), Failed> {
    let only = env::var("SYMBEL_ONLY").unwrap_or_default();
    let mut first: Option<Outcome> = None;
    for optimise in [false, true] {
        let module =
            match Loader::<()>::new().optimise(optimise).require_main(true).bytecode(&case.path) {
                Ok(module) => module,
                Err(error) => return compare(case, &Outcome::rejected(&error)),
            };
        let module = round_trip(&module)?;
        let mut fuel = None;
        for setup in &SETUPS {
            let name = format!("{}, {}", if optimise { "optimised" } else { "plain" }, setup.name);
            if !name.contains(&only) || (case.heavy && setup.stress != Stress::Off) {
                continue;
            }
            let (outcome, spent) = run::run(case, setup, module.clone());
            let in_setup = |problem: &str| Failed::from(format!("[{name}] {problem}"));
            match &first {
                None => compare(case, &outcome)
                    .map_err(|failed| in_setup(failed.message().unwrap_or("")))?,
                Some(first) if *first != outcome => {
                    return Err(in_setup(&format!("gives\n{outcome}\nnot\n{first}")));
                }
                Some(_) => {}
            }
            if setup.metered && outcome.status == 0 && *fuel.get_or_insert(spent) != spent {
                return Err(in_setup(&format!("spends {spent} fuel, and another engine {fuel:?}")));
            }
            first = Some(outcome);
        }
    }
    first.map_or(Ok(()), |unbroken| saving::check(case, &unbroken))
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

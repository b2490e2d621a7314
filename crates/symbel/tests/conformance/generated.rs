//! Generated programs as cases. What the plain interpreter prints is expected of every other
//! configuration, and of the program once it is formatted.
//!
//! `SYMBEL_PROGRAMS=1000..2000` chooses the seeds. The source of one that fails is left in the build folder.

use std::ops::Range;
use std::{env, fs};

use libtest_mimic::Failed;
use symbel::{Engine, Loader, Stress};

use crate::case::Case;
use crate::generate;
use crate::run::{self, Outcome, Setup};

const QUICK: Range<u64> = 0..12;
/// A program that needs more than this is passed over, as the configurations without a limit might not end.
const FUEL: u64 = 20_000;

pub fn seeds() -> Range<u64> {
    let Ok(range) = env::var("SYMBEL_PROGRAMS") else { return QUICK };
    let (first, end) = range.split_once("..").expect("SYMBEL_PROGRAMS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Has `check` run the program of `seed`.
pub fn check(seed: u64, check: fn(&Case) -> Result<(), Failed>) -> Result<(), Failed> {
    let name = format!("{}/generated_{seed}", env!("CARGO_TARGET_TMPDIR"));
    let (path, source) = (format!("{name}.sy"), generate::program(seed));
    let case = Case { name, path, fuel: Some(FUEL), ..Case::default() };

    let formatted = symbel_syntax::format(&source).map_err(|errors| format!("{errors:?}"))?;
    let after_formatting = reference(&case, &formatted)?;
    let Outcome { status, output, errors } = reference(&case, &source)?;
    if (status, &output) != (after_formatting.status, &after_formatting.output) {
        return Err("formatting changes what it does".into());
    }
    let case = Case { status, output, fuel: None, ..case };
    if !errors.contains("out of fuel") {
        check(&case)?;
    }
    Ok(fs::remove_file(case.path)?)
}

fn reference(case: &Case, source: &str) -> Result<Outcome, Failed> {
    fs::write(&case.path, source)?;
    let module = Loader::<()>::new().optimise(false).bytecode(&case.path)?;
    let setup = Setup {
        name: "reference",
        engine: Engine::Interpreter,
        stress: Stress::Off,
        metered: true,
    };
    Ok(run::run(case, &setup, module).0)
}

//! Generated programs as cases. What the plain interpreter does is expected of the other configurations.
//!
//! Compiling costs far more than running, so a program is optimised, listed and turned into machine code
//! once each, and its seed chooses among the combinations.
//!
//! `SYMBEL_PROGRAMS=1000..2000` chooses the seeds. The source of one that fails is left in the build
//! folder. With `SYMBEL_REPLAY=1` that source is checked as it stands, so it can be cut down by hand.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs};

use fastrand::Rng;
use libtest_mimic::Failed;
use symbel::bytecode::{Module, Verified, entry, verify};
use symbel::{Callback, Engine, Loader, Stress};

use crate::case::Case;
use crate::generate::{self, ENTRY, File};
use crate::run::{Outcome, Setup};
use crate::{round_trip, saving};

const QUICK: Range<u64> = 0..100;

/// A program that needs more fuel, memory or output than this is replaced by its seed's next one.
const FUEL: u64 = 20_000;
const MEMORY: u64 = 1 << 20;
const OUTPUT: usize = 100_000;

/// How many rounds the host runs, for a program without jobs and with them.
const ROUNDS: [usize; 2] = [3, 10];

static TALLY: Mutex<Tally> =
    Mutex::new(Tally { lines: Vec::new(), with_jobs: 0, with_errors: 0, replaced: 0 });

/// What the programs were like.
struct Tally {
    lines: Vec<usize>,
    with_jobs: usize,
    with_errors: usize,
    replaced: usize,
}

pub fn print_tally() {
    let Tally { lines, with_jobs, with_errors, replaced } = &mut *TALLY.lock().unwrap();
    lines.sort();
    if let Some(most) = lines.last() {
        let (count, total, median) =
            (lines.len(), lines.iter().sum::<usize>(), lines[lines.len() / 2]);
        eprintln!(
            "{count} generated programs of {total} lines (median {median}, most {most}): \
             {with_jobs} with jobs, {with_errors} with a run-time error; {replaced} more ran too long"
        );
    }
}

pub fn seeds() -> Range<u64> {
    let Ok(range) = env::var("SYMBEL_PROGRAMS") else { return QUICK };
    let (first, end) = range.split_once("..").expect("SYMBEL_PROGRAMS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn check(seed: u64) -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated_{seed}"));
    let path = folder.join(ENTRY).display().to_string();
    let replay = env::var_os("SYMBEL_REPLAY").is_some();
    let mut rng = Rng::with_seed(seed);
    let choices = rng.fork();
    loop {
        let (plain, lines) = match replay {
            true => (loader().bytecode(&path)?, 0),
            false => compile_formatted(&folder, generate::program(rng.fork()))?,
        };
        let has_jobs = plain.export(entry::TICK).is_some();
        let rounds = Some(ROUNDS[usize::from(has_jobs)]);
        let case = Case { path: path.clone(), rounds, ..Case::default() };
        let outcome = compare(case, plain, choices.clone())?;
        if replay {
            return Ok(());
        }
        fs::remove_dir_all(&folder)?;
        let mut tally = TALLY.lock().unwrap();
        let Some(outcome) = outcome else {
            tally.replaced += 1;
            continue;
        };
        tally.lines.push(lines);
        tally.with_jobs += usize::from(has_jobs);
        tally.with_errors += usize::from(!outcome.errors.is_empty());
        return Ok(());
    }
}

/// It compiles without the optimiser, for a host with a few functions.
fn loader() -> Loader {
    Loader::new().optimise(false).tests(true).with_api(|api| {
        api.function("host_sum", |_, (items,): (Vec<i64>,)| {
            items.into_iter().fold(0, i64::wrapping_add)
        });
        api.function("host_join", |_, (s, i, f): (String, i64, f64)| format!("{s}{i}{f:?}"));
        api.function("host_call", |scope, (callback, n): (Callback<(i64,), i64>, i64)| {
            callback.call_in(scope, (n,))
        });
    })
}

/// Compiles the files before and after formatting, which may change only positions. Gives the
/// latter's bytecode, and how many lines they have.
fn compile_formatted(folder: &Path, mut files: Vec<File>) -> Result<(Verified, usize), Failed> {
    let compile = |files: &[File]| -> Result<Verified, Failed> {
        for File { path, text } in files {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        Ok(loader().bytecode(&folder.join(ENTRY).display().to_string())?)
    };
    let before = compile(&files)?;
    for File { text, .. } in &mut files {
        *text = symbel_syntax::format(text).map_err(|errors| format!("{errors:?}"))?;
    }
    let after = compile(&files)?;
    if without_positions(before.into_module()) != without_positions(Module::clone(&after)) {
        return Err("formatting changes the bytecode".into());
    }
    Ok((after, files.iter().map(|file| file.text.lines().count()).sum()))
}

fn without_positions(mut module: Module) -> Module {
    for site in module.functions.iter_mut().flat_map(|function| &mut function.sites) {
        (site.line, site.column) = (1, 1);
    }
    module
}

/// Now and then it optimises the result again, or checks that a second attempt gives the same.
fn optimise(plain: &Verified, rng: &mut Rng) -> Result<Verified, Failed> {
    let optimise = |module: &Verified| verify(symbel_optimiser::optimise(module.clone()));
    let optimised = optimise(plain)?;
    match rng.u8(..20) {
        0 => Ok(optimise(&optimised)?),
        1 if *optimise(plain)? != *optimised => Err("the optimiser is not deterministic".into()),
        _ => Ok(optimised),
    }
}

/// Gives what all configurations agree on, or nothing if the program runs too long.
fn compare(case: Case, plain: Verified, mut rng: Rng) -> Result<Option<Outcome>, Failed> {
    let link = |engine, module| loader().engine(engine).link(&case.path, module);
    let reference = link(Engine::Interpreter, plain.clone())?;
    let reference = Setup { program: &reference, stress: Stress::Off, metered: true };
    let limited =
        Case { fuel: Some(FUEL), memory: Some(MEMORY), rounds: case.rounds, ..Case::default() };
    let (expected, _) = reference.run(&limited);
    if ["out of fuel", "out of memory"].iter().any(|limit| expected.errors.contains(limit))
        || expected.output.len() > OUTPUT
    {
        return Ok(None);
    }
    let (_, saves, plain_fuel) = saving::saves(&case, reference)?;

    let optimised = optimise(&plain, &mut rng)?;
    let interpreted = link(Engine::Interpreter, optimised.clone())?;
    let is_optimised = rng.u8(..5) > 0;
    let engine = if rng.u8(..3) == 0 { Engine::NativeSwitching } else { Engine::NativeEager };
    let native = link(engine, round_trip(if is_optimised { &optimised } else { &plain })?)?;

    let mut stresses = [Stress::Full, Stress::Incremental, Stress::Off];
    rng.shuffle(&mut stresses);
    let metered = rng.u8(..4) == 0;
    let natively = |stress| Setup { program: &native, stress, metered };
    let interpreted = Setup { program: &interpreted, stress: stresses[0], metered };
    let check = |name: &str, setup: Setup| {
        let name = format!("{name}, stress {:?}, metered {metered}", setup.stress);
        let (outcome, its_saves, fuel) = saving::saves(&case, setup)?;
        outcome.expect(&expected, &name)?;
        saving::expect_same(&saves, &its_saves, &name).map(|()| fuel)
    };
    let optimised_fuel = check("optimised Interpreter", interpreted)?;
    // The optimiser may save fuel that the library charges, so each module has its own count.
    let (twin, fuel) =
        if is_optimised { (interpreted, optimised_fuel) } else { (reference, plain_fuel) };
    let name = format!("{} {engine:?}", if is_optimised { "optimised" } else { "plain" });
    for stress in [Stress::Full, if rng.bool() { Stress::Incremental } else { Stress::Off }] {
        let spent = check(&name, natively(stress))?;
        if metered && spent != fuel {
            return Err(format!("[{name}] spends {spent} fuel, not {fuel}").into());
        }
    }
    if metered {
        let scant = Case { fuel: Some(rng.u64(..=fuel)), memory: None, ..limited };
        let expected = twin.run(&scant).0;
        natively(stresses[1]).run(&scant).0.expect(&expected, &format!("{name}, scant fuel"))?;
        if plain_fuel == optimised_fuel {
            let other = if is_optimised { reference } else { interpreted };
            other.run(&scant).0.expect(&expected, "the other module, scant fuel")?;
        }
    }

    let plainly = Setup { stress: stresses[2], metered: false, ..reference };
    let mut relay = [plainly, natively(stresses[1]), interpreted, natively(stresses[2])];
    relay.rotate_left(rng.usize(..4));
    saving::check_restores(&case, &relay, &expected)?;
    Ok(Some(expected))
}

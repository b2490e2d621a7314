//! A program, and a save without its header, which is restored into it.

#![no_main]

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use symbel::{Engine, Program, SaveError, Stress};
use symbel_fuzz::ending::{End, assert_alike, confined};
use symbel_fuzz::random::Random;
use symbel_fuzz::{mutate_bytes, project, random_for, seeds, text};
use symbel_vm::SAVE_ENVELOPE;

symbel_fuzz::target!(seeds, mutate, run);

/// A save with fewer bytes holds next to nothing.
const SMALLEST: usize = 40;
const KEPT_PROGRAMS: usize = 1500;

/// The program for the interpreter, and for some texts also as native code. Nothing, if it has errors.
fn builds(text: &[u8]) -> Vec<Program> {
    static KNOWN: LazyLock<Mutex<HashMap<Vec<u8>, Vec<Program>>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap();
    if known.len() > KEPT_PROGRAMS {
        known.clear();
    }
    let build = || {
        let (entry, loader) = project::loader("", text);
        let (loader, is_native) = (loader.optimise(false), random_for(text).one_in(8));
        let engines =
            [Engine::Interpreter].into_iter().chain(is_native.then_some(Engine::NativeEager));
        engines.map_while(|engine| loader.clone().engine(engine).load(&entry).ok()).collect()
    };
    known.entry(text.to_vec()).or_insert_with(build).clone()
}

fn seeds(_: &mut Random) -> Vec<Vec<u8>> {
    let unchanged = seeds::SCRIPTS.iter().map(|script| [script.clone(), script.clone()]);
    let seed = |[before, after]: [Vec<u8>; 2]| {
        let mut vm = confined(builds(&before).first()?, Stress::Off);
        _ = vm.start(&mut ());
        (0..2).for_each(|_| _ = vm.tick(&mut (), 0.25));
        let save = vm.save(&mut ()).ok()?;
        let payload = SAVE_ENVELOPE.unseal(&save).unwrap();
        (SMALLEST..seeds::LARGEST).contains(&payload.len()).then(|| project::join(&after, payload))
    };
    unchanged.chain(edits()).filter_map(seed).collect()
}

/// The programs of `tests/edits`, before and after.
fn edits() -> Vec<[Vec<u8>; 2]> {
    let files = ["data", "places"].map(|name| seeds::read(format!("tests/edits/{name}.txt")));
    let side = |case: &str, other: &str| {
        let lines = case.lines().skip(1).take_while(|line| *line != "---");
        let own = lines.filter(|line| !line.starts_with(other));
        let lines: Vec<_> = own.map(|line| line.trim_start_matches(['+', '-']).trim()).collect();
        format!("task say(string line) {{ out line; yield; }}\n{}\n", lines.join("\n")).into_bytes()
    };
    let cases = String::from_utf8(files.concat()).unwrap();
    cases.split("=== ").skip(1).map(|case| [side(case, "+"), side(case, "-")]).collect()
}

fn mutate(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let (program, save) = project::split(input)?;
    if random.one_in(64) {
        let edited = text::mutate(program, &seeds::SCRIPTS, random);
        if let Some(edited) = edited.filter(|edited| !builds(edited).is_empty()) {
            return Some(project::join(&edited, save));
        }
    }
    let forged = if random.one_in(16) { None } else { forge(save, random) };
    Some(project::join(program, &forged.unwrap_or_else(|| mutate_bytes(save))))
}

/// Changes one part of a save, and keeps the lengths right.
fn forge(save: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let ((mut schema, mut globals), mut rest) = postcard::take_from_bytes(save).ok()?;
    let mut objects: Vec<(u32, Vec<u8>)> = Vec::new();
    while let Ok((object, after)) = postcard::take_from_bytes(rest) {
        objects.push(object);
        rest = after;
    }
    match random.below(12) {
        0..=2 => forge_values(&mut schema, random)?,
        3..=5 => forge_values(&mut globals, random)?,
        6 => random.rearrange(&mut objects)?,
        7 => random.pick_mut(&mut objects)?.0 = random.pick(&objects)?.0,
        _ => forge_values(&mut random.pick_mut(&mut objects)?.1, random)?,
    }
    let start = postcard::to_allocvec(&(schema, globals)).ok()?;
    objects.iter().try_fold(start, |save, object| postcard::to_extend(object, save).ok())
}

fn forge_values(bytes: &mut Vec<u8>, random: &mut Random) -> Option<()> {
    let at = random.among((0..bytes.len()).filter(|&at| !bytes[at].is_ascii_alphabetic()))?;
    match random.below(5) {
        0 => bytes[at] = random.below(16) as u8,
        1 => bytes[at] = bytes[at].wrapping_add_signed(random.0.i8(-2..=2)),
        2 => _ = bytes.splice(at..=at, postcard::to_allocvec(&(random.integer() as u64)).ok()?),
        _ => *bytes = mutate_bytes(bytes),
    }
    Some(())
}

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    let (program, save) = project::split(input)?;
    let (save, choices) = (SAVE_ENVELOPE.seal(&[save]), random.0.u64(..));
    let ends = builds(program).into_iter().map(|it| restore(&it, &save, &mut random_for(choices)));
    if let [interpreted, native] = &ends.collect::<Vec<_>>()[..] {
        assert_alike(interpreted, native, "the engines differ");
    }
    Some(())
}

/// How the game goes on, unless the save is refused.
fn restore(program: &Program, save: &[u8], random: &mut Random) -> Option<End> {
    let mut vm = confined(program, symbel_fuzz::stress(random));
    vm.drop_losses(random.one_in(2));
    let before = random.one_in(8).then(|| vm.state_hash(&mut ()).ok()).flatten();
    if let Err(refusal) = vm.restore(&mut (), save) {
        assert!(!refusal.to_string().is_empty());
        assert_eq!(before?, vm.state_hash(&mut ()).unwrap(), "a refused save has changed the game");
        return None;
    }
    if random.one_in(2) {
        // Limits can stop this, but nothing is wrong with the VM's own save.
        let reloaded = vm.reload(&mut (), program);
        assert!(!matches!(reloaded, Err(SaveError::Unreadable(_))), "{reloaded:?}");
    }
    let end = End::after_ticks(&mut vm, Vec::new());
    vm.collect();
    if let Ok(again) = vm.save(&mut ()) {
        let restored = confined(program, Stress::Off).restore(&mut (), &again);
        assert!(!matches!(restored, Err(SaveError::Unreadable(_))), "{restored:?}");
    }
    end
}

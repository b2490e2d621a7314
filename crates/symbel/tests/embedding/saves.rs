//! Saves and reloads as a host sees them: hooks, handles, files, and saves that are not as written.

use std::sync::Arc;
use std::{fs, io};

use symbel::{
    Callback, Engine, ErrorKind, Finisher, Fuel, Handle, Limits, Loader, Object, Program,
    ReloadError, RuntimeError, SaveError, SaveFolder, Slots, Stress, Task, Vm,
};
use symbel_vm::SAVE_ENVELOPE;

use crate::edits::{Files, Screen, tick};

const ENGINES: [Engine; 2] = [Engine::Interpreter, Engine::NativeEager];
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/saves");

fn program(text: &str, engine: Engine) -> Program {
    Files::default().write("main.sy", text).load(engine).unwrap()
}

fn fixture(engine: Engine) -> (Program, Vec<u8>) {
    let source = fs::read_to_string(format!("{FIXTURES}/version-1.sy")).unwrap();
    (program(&source, engine), fs::read(format!("{FIXTURES}/version-1.save")).unwrap())
}

#[test]
fn a_save_of_version_1_opens() {
    for (program, save) in ENGINES.map(fixture) {
        let screen = Screen::default();
        let mut vm = screen.vm(&program);
        assert_eq!(vm.restore(&mut (), &save).unwrap(), Default::default());
        tick(&mut vm, &mut (), 100);
        assert_eq!(screen.take(), fs::read_to_string(format!("{FIXTURES}/version-1.out")).unwrap());
    }
}

#[test]
fn a_damaged_save_is_refused() {
    let (program, save) = fixture(Engine::Interpreter);
    let mut vm = Vm::new(&program);
    let mut refusal = |bytes: &[u8]| match vm.restore(&mut (), bytes) {
        Err(SaveError::Unreadable(problem)) => problem,
        other => panic!("{other:?}"),
    };
    for at in 0..save.len() {
        refusal(&save[..at]);
        refusal(&[&save[..at], &[save[at] ^ 1 << (at % 8)], &save[at + 1..]].concat());
    }
    let newer = [&save[..8], &[2], &save[9..]].concat();
    let changed = [&save[..save.len() - 1], b"?"].concat();
    let bad =
        [&b"hello"[..], &save[..save.len() - 5], &newer, &changed, &SAVE_ENVELOPE.seal(&[b"?"])];
    insta::assert_snapshot!(bad.map(refusal).join("\n"), @r"
    this is not a Symbel save
    the save is cut short: 5 or more of its bytes are missing
    the save is in version 2 of the format, and this release reads version 1
    the save is damaged: it does not match its header
    the save is malformed: its values do not match its own types
    ");
}

/// Whatever is accepted then runs, is collected and is saved again.
#[test]
fn a_forged_save_does_no_harm() {
    let rounds = std::env::var("SYMBEL_FORGERIES").map_or(1500, |count| count.parse().unwrap());
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(9), 0);
    for (program, save) in ENGINES.map(fixture) {
        let payload = SAVE_ENVELOPE.unseal(&save).unwrap();
        for _ in 0..rounds {
            let mut forged = payload.to_vec();
            for _ in 0..random.u8(1..4) {
                // The values lie at the end.
                let from = if random.bool() { 0 } else { forged.len() * 3 / 4 };
                let at = random.usize(from..forged.len());
                let choices = [0, 0xff, random.u8(..40), forged[at].wrapping_add(1)];
                forged[at] = random.choice(choices).unwrap();
            }
            let mut vm = Screen::default().vm(&program);
            vm.set_limits(Limits {
                fuel: Fuel::Total(50_000),
                memory: Some(4 << 20),
                depth: 200,
                turn_fuel: None,
            });
            vm.drop_losses(random.bool());
            if vm.restore(&mut (), &SAVE_ENVELOPE.seal(&[&forged])).is_ok() {
                accepted += 1;
                (0..6).for_each(|_| _ = vm.tick(&mut (), 0.5));
                vm.collect();
                _ = vm.reload(&mut (), &program);
            }
        }
    }
    assert!(accepted > rounds / 10, "only {accepted} forgeries got far enough to test anything");
}

#[test]
fn a_restore_stays_within_the_memory_cap() {
    let program = program("int[] all; main() { all = [0; 1000000]; }", Engine::Interpreter);
    let mut large = Vm::new(&program);
    large.start(&mut ()).unwrap();
    let mut small = Vm::new(&program);
    small.set_limits(Limits { memory: Some(4 << 20), ..Limits::default() });
    let refusal = small.restore(&mut (), &large.save(&mut ()).unwrap());
    assert!(matches!(refusal, Err(SaveError::Runtime(error)) if error.kind() == ErrorKind::Memory));
}

#[test]
fn long_chains_need_no_stack_and_lose_their_links_in_linear_time() {
    let source = |symbols: &str| {
        format!(
            "set End {{}} {symbols} enum List {{ Last(End last), Link(List rest) }} List? list;
             main() {{ var made = List.Last(End.all[0]); for (var i in 0..50000) made = List.Link(made); list = made; }}"
        )
    };
    let run = move || {
        let before = program(&source("symbol End A {}"), Engine::Interpreter);
        let mut vm = Vm::new(&before);
        vm.start(&mut ()).unwrap();
        vm.reload(&mut (), &before).unwrap();
        vm.reload(&mut (), &program(&source("symbol End B {}"), Engine::Interpreter))
            .unwrap_err()
            .to_string()
    };
    let refusal =
        std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
    insta::assert_snapshot!(refusal, @r"
    the game cannot be carried over into this program:
      `list` holds `End.A`, which is gone
    ");
}

#[derive(symbel::Opaque)]
struct Portrait(String, #[allow(dead_code, reason = "it counts the live values")] Arc<()>);

#[derive(Default)]
struct Stage {
    fades: Vec<(i64, Finisher<i64>)>,
    alive: Arc<()>,
}

#[symbel::api]
impl Stage {
    fn portrait(&mut self, file: String) -> Portrait {
        Portrait(file, Arc::clone(&self.alive))
    }

    fn file_of(&self, portrait: &Portrait) -> String {
        portrait.0.clone()
    }

    fn fade(&mut self, level: i64) -> Task<i64> {
        let (task, finisher) = Task::new();
        self.fades.push((level, finisher));
        task.saved_as("fade", level.to_string())
    }
}

const SCENE: &str = r#"
    class Actor { Portrait? face; int lines; }
    map<string, Actor[]> cast = ["hall": [Actor{}, Actor{}]];
    Actor lead() { return cast["hall"][1]; }
    Portrait face() { return lead().face!; }
    fn() -> int cue() { var n = 0; return fn() -> int { n++; return n * 10; }; }
    task scene() { out fade(3), file_of(face()); }
    play() { spawn scene(); }
    main() { lead().face = portrait("ann.png"); }"#;

fn scene(text: &str, engine: Engine, has_hooks: bool) -> Program<Stage> {
    let loader = Loader::<Stage>::new().sources(Files::default().write("main.sy", text).clone());
    let loader = loader.engine(engine).with_api(|api| {
        if has_hooks {
            api.saves(
                |_, portrait: &Portrait| portrait.0.clone().into(),
                |stage, bytes| Ok(stage.portrait(String::from_utf8_lossy(bytes).into())),
            );
            api.resumes("fade", |stage, bytes| {
                let level = String::from_utf8_lossy(bytes).parse();
                Ok(stage.fade(level.map_err(|_| RuntimeError::new("no level"))?))
            });
        }
    });
    loader.load("main.sy").unwrap()
}

fn play(vm: &mut Vm<Stage>, stage: &mut Stage) {
    vm.function::<(), ()>("play").unwrap().call(vm, stage, ()).unwrap();
    tick(vm, stage, 1);
}

fn finish(vm: &mut Vm<Stage>, stage: &mut Stage) {
    stage.fades.drain(..).for_each(|(level, finisher)| finisher.finish(level * 2));
    tick(vm, stage, 1);
}

#[test]
fn what_has_no_hook_is_named_by_its_path() {
    let (stage, program) = (&mut Stage::default(), scene(SCENE, Engine::Interpreter, false));
    let (mut waiting, mut holding) = (Vm::new(&program), Vm::new(&program));
    play(&mut waiting, stage);
    holding.start(stage).unwrap();
    let errors = [waiting, holding].map(|mut vm| vm.save(stage).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r"
    cannot save a job that waits in `task fade`: a pending task of the host needs `Task::saved_as` and `Api::resumes`
    cannot save `cast.values()[0][1].face`: the host's `Portrait` needs a hook from `Api::saves`
    ");
}

#[test]
fn the_hosts_objects_and_tasks_go_through_their_hooks() {
    let (screen, [first, second]) =
        (Screen::default(), ENGINES.map(|engine| scene(SCENE, engine, true)));
    let (mut vm, stage) = (screen.vm(&first), &mut Stage::default());
    vm.start(stage).unwrap();
    play(&mut vm, stage);
    let save = vm.save(stage).unwrap();
    let (mut vm, stage) = (screen.vm(&second), &mut Stage::default());
    vm.restore(stage, &save).unwrap();
    assert_eq!(vm.save(stage).unwrap(), save);
    finish(&mut vm, stage);
    assert_eq!(screen.take(), "6ann.png");
}

#[test]
fn what_the_host_holds_outlives_reloads_that_work_and_that_fail() {
    let edited = format!("class First {{}} var first = First{{}}; {SCENE}");
    let edited =
        edited.replace("Actor { ", "Actor { string mood = \"calm\"; ").replace("n * 10", "n * 100");
    let failing = format!("{edited} reloaded() {{ fail(\"no\"); }}");
    for engine in ENGINES {
        let (screen, stage) = (Screen::default(), &mut Stage::default());
        let mut vm = screen.vm(&scene(SCENE, engine, false));
        vm.set_stress(Stress::Full);
        vm.start(stage).unwrap();
        play(&mut vm, stage);
        let lead = vm.function::<(), Object>("lead").unwrap();
        let actor = lead.call(&mut vm, stage, ()).unwrap();
        let face =
            vm.function::<(), Handle<Portrait>>("face").unwrap().call(&mut vm, stage, ()).unwrap();
        let cue =
            vm.function::<(), Callback<(), i64>>("cue").unwrap().call(&mut vm, stage, ()).unwrap();
        assert_eq!(cue.call(&mut vm, stage, ()), Ok(10));

        assert!(vm.reload(stage, &scene(&failing, engine, false)).is_err());
        assert_eq!(cue.call(&mut vm, stage, ()), Ok(20));
        vm.reload(stage, &scene(&edited, engine, false)).unwrap();
        assert_eq!(cue.call(&mut vm, stage, ()), Ok(300));

        actor.set(&mut vm.scope(stage).unwrap(), "lines", 4).unwrap();
        let again = lead.call(&mut vm, stage, ()).unwrap();
        assert_eq!(again.get::<i64, _>(&mut vm.scope(stage).unwrap(), "lines"), Ok(4));
        face.get_mut().unwrap().0 = "bo.png".to_owned();
        finish(&mut vm, stage);
        assert_eq!((&*screen.take(), Arc::strong_count(&stage.alive)), ("6bo.png", 2));
    }
}

/// A program owns its machine code, so one that is dropped has left nothing.
#[test]
fn a_thousand_reloads_leak_nothing() {
    let files = Files::default();
    let edit = |n: i64| {
        files.write(
            "main.sy",
            &format!("var sums = [0]; add() {{ sums[0] += {n}; }} var name = word(\"w{n}\");"),
        )
    };
    let mut vm = Vm::new(&edit(0).load(Engine::NativeEager).unwrap());
    let (add, mut memory) = (vm.function::<(), ()>("add").unwrap(), None);
    for n in 1..=1000 {
        let old = Arc::downgrade(vm.program().code());
        edit(n);
        assert!(vm.reload_if_changed(&mut ()).unwrap().is_some());
        add.call(&mut vm, &mut (), ()).unwrap();
        assert_eq!(old.strong_count(), 0);
        assert_eq!(*memory.get_or_insert(vm.memory_used()), vm.memory_used());
    }
    assert_eq!(vm.global::<Vec<i64>>(&mut (), "sums"), Ok(vec![500_500]));
}

#[test]
fn each_change_of_the_files_is_acted_on_once() {
    let (files, screen) = (Files::default(), Screen::default());
    files.write("main.sy", "import tools.*; set Tool {} reloaded() { out Tool.count; }");
    files.write("tools/axe.sy", "import main; symbol Tool Axe {}");
    let mut vm = screen.vm(&files.load(Engine::Native).unwrap());
    let mut after = |path, text| {
        files.write(path, text);
        let outcome = vm.reload_if_changed(&mut ());
        assert!(matches!(vm.reload_if_changed(&mut ()), Ok(None)));
        outcome.map(|_| screen.take())
    };
    assert_eq!(after("tools/.axe.sy.swp", "?").unwrap(), "");
    assert!(matches!(
        after("tools/saw.sy", "import main; symbol Tool Saw {"),
        Err(ReloadError::Load(_))
    ));
    assert_eq!(after("tools/saw.sy", "import main; symbol Tool Saw {}").unwrap(), "2");
    assert_eq!(after("tools/saw.sy", "").unwrap(), "");
    assert!(after("tools/saw.sy", "import extra;").is_err());
    assert_eq!(after("extra.sy", "// Found now.").unwrap(), "1");
    files.0.lock().unwrap().remove("tools/axe.sy");
    assert_eq!(
        [(); 3].map(|()| vm.reload_if_changed(&mut ()).unwrap().is_some()),
        [false, true, false]
    );
}

#[test]
fn an_edit_of_a_large_program_runs_at_once_and_is_optimised_later() {
    let (files, screen) = (Files::default(), Screen::default());
    let source = |n| format!("var n = {n}; reloaded() {{ out n; }} // {}", "-".repeat(70_000));
    let mut vm = screen.vm(&files.write("main.sy", &source(1)).load(Engine::Native).unwrap());
    files.write("main.sy", &source(2));
    assert!(vm.reload_if_changed(&mut ()).unwrap().is_some());
    let plain = Arc::downgrade(vm.program().code());
    for _ in (0..6000).take_while(|_| plain.strong_count() > 0) {
        std::thread::sleep(std::time::Duration::from_millis(10));
        assert!(vm.reload_if_changed(&mut ()).unwrap().is_none());
    }
    assert_eq!((plain.strong_count(), &*screen.take()), (0, "1"));
}

#[test]
fn a_script_saves_and_loads_where_the_host_grants_it() {
    let script = r#"
        var gold = 1;
        task main() {
            out load("none"), save("../out"), " ";
            out save("slot 1"), resumed_from_save(), gold, " ";
            if (resumed_from_save()) return;
            gold = 2;
            load("slot 1");
            out "unreachable";
        }"#;
    for engine in ENGINES {
        let (folder, screen) = (tempfile::tempdir().unwrap(), Screen::default());
        let mut vm = screen.vm(&program(script, engine));
        vm.start(&mut ()).unwrap();
        assert_eq!(vm.tick(&mut (), 1.0)[0].message(), "the host has not granted `load`");
        vm.grant_slots(SaveFolder::new(folder.path().join("saves")));
        vm.start(&mut ()).unwrap();
        tick(&mut vm, &mut (), 8);
        assert_eq!(screen.take(), "falsefalse truefalse1 truetrue1 ");
        let count = |path: &str| fs::read_dir(folder.path().join(path)).unwrap().count();
        assert_eq!((count(""), count("saves")), (1, 1));
    }
}

#[test]
fn a_job_waits_for_storage_that_is_not_ready() {
    struct Slow(u32);
    impl Slots for Slow {
        fn write(&mut self, _: &str, _: &[u8]) -> io::Result<()> {
            self.0 += 1;
            if self.0 < 3 { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
        }

        fn read(&mut self, _: &str, _: usize) -> io::Result<Vec<u8>> {
            Ok(b"not a save".to_vec())
        }
    }
    let screen = Screen::default();
    let script = "task main() { out save(\"a\"), round(time() * 60), load(\"a\"); }";
    let mut vm = screen.vm(&program(script, Engine::Interpreter));
    vm.grant_slots(Slow(0));
    vm.start(&mut ()).unwrap();
    tick(&mut vm, &mut (), 6);
    assert_eq!(screen.take(), "true4.0false");
}

#[test]
fn a_slots_name_stays_in_its_folder() {
    let folder = SaveFolder::new("saves");
    for name in [
        "",
        " ",
        ".",
        "..",
        "../a",
        "a/b",
        "a\\b",
        "/a",
        "C:a",
        "a\0",
        "a\n",
        "NUL",
        "com1 ",
        &"a".repeat(101),
    ] {
        assert!(folder.path(name).is_err(), "{name:?}");
    }
    assert_eq!(folder.path("Zoë's 2nd").unwrap(), std::path::Path::new("saves/Zoë's 2nd.save"));
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_and_never_written_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let [file, old, link] = ["file", "old", "link"].map(|name| folder.path().join(name));
    symbel::write_file(&file, b"first").unwrap();
    fs::hard_link(&file, &old).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    symbel::write_file(&link, b"second").unwrap();
    assert_eq!([&file, &old].map(|path| fs::read_to_string(path).unwrap()), ["second", "first"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

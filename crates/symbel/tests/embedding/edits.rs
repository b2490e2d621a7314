//! Runs the cases of `tests/edits`, whose README gives their format.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::{fs, io};

use symbel::{Carried, Engine, Loader, Program, SaveError, Sources, Stress, Vm};

const SAY: &str = "task say(string line) { out line, \" \"; yield; }\n";

/// Files that a test can change.
#[derive(Clone, Default)]
pub struct Files(pub Arc<Mutex<BTreeMap<String, String>>>);

impl Files {
    pub fn write(&self, path: &str, text: &str) -> &Files {
        self.0.lock().unwrap().insert(path.to_owned(), text.to_owned());
        self
    }

    pub fn load(&self, engine: Engine) -> Result<Program, symbel::Error> {
        let loader = Loader::new().sources(self.clone()).engine(engine);
        loader.optimise(engine != Engine::Interpreter).load("main.sy")
    }
}

impl Sources for Files {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let files = self.0.lock().unwrap();
        files.get(path).map(|text| text.clone().into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let files = self.0.lock().unwrap();
        Ok(files
            .keys()
            .filter_map(|path| Some(path.strip_prefix(folder)?.strip_prefix('/')?.into()))
            .collect())
    }
}

/// What one or more VMs have printed.
#[derive(Clone, Default)]
pub struct Screen(Arc<Mutex<String>>);

impl Screen {
    pub fn vm<S: 'static>(&self, program: &Program<S>) -> Vm<S> {
        let (mut vm, screen) = (Vm::new(program), self.clone());
        vm.on_output(move |text| screen.add(text));
        vm
    }

    fn add(&self, text: &str) {
        self.0.lock().unwrap().push_str(text);
    }

    pub fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn tick<S: 'static>(vm: &mut Vm<S>, state: &mut S, count: usize) {
    (0..count).for_each(|_| assert_eq!(vm.tick(state, 1.0 / 60.0), []));
}

/// The program without the lines that start with `other`.
fn version(listing: &str, own: &str, other: &str) -> Files {
    let (files, mut path) = (Files::default(), "main.sy");
    files.write(path, SAY);
    for line in listing.lines().filter(|line| !line.starts_with(other)) {
        let line = line.strip_prefix(own).unwrap_or(line);
        match line.strip_prefix("file ") {
            Some(next) => path = next,
            None => {
                *files.0.lock().unwrap().entry(path.to_owned()).or_default() += &format!("{line}\n")
            }
        }
    }
    files
}

fn run(before: &Program, after: &Program, reloads: bool, drops: bool) -> String {
    let screen = Screen::default();
    let mut vm = screen.vm(before);
    vm.start(&mut ()).unwrap();
    tick(&mut vm, &mut (), 2);
    screen.add("| ");
    let save = vm.save(&mut ()).unwrap();
    if !reloads {
        vm = screen.vm(after);
    }
    vm.drop_losses(drops);
    vm.set_stress(if reloads { Stress::Full } else { Stress::Incremental });
    match if reloads { vm.reload(&mut (), after) } else { vm.restore(&mut (), &save) } {
        Ok(Carried { restarted, dropped }) => {
            restarted.iter().for_each(|state| screen.add(&format!("[{state}] ")));
            if !dropped.is_empty() {
                screen.add(&format!("[dropped: {}] ", dropped.join("; ")));
            }
            tick(&mut vm, &mut (), 8);
        }
        Err(error) => {
            assert!(
                !reloads || vm.save(&mut ()).unwrap() == save,
                "a refused reload has changed the game"
            );
            screen.add(&match error {
                SaveError::Incompatible(causes) => format!("[{}]", causes.join("; ")),
                SaveError::Runtime(error) => format!("[{}]", error.message()),
                other => panic!("{other}"),
            });
        }
    }
    screen.take().trim().to_owned()
}

fn check(file: &str) {
    let cases =
        fs::read_to_string(format!("{}/../../tests/edits/{file}", env!("CARGO_MANIFEST_DIR")));
    let mut failures = Vec::new();
    for case in cases.unwrap().split("=== ").skip(1) {
        let (name, rest) = case.split_once('\n').unwrap();
        let (listing, expected) = rest.split_once("\n---\n").unwrap();
        let mut attempt = |first, second, reloads| {
            let before = version(listing, "- ", "+ ").load(first)?;
            let after = version(listing, "+ ", "- ").load(second)?;
            let output = run(&before, &after, reloads, name.contains("dropping"));
            if output != expected.trim() {
                failures.push(format!("{name} (reload: {reloads}) gives\n{output}"));
            }
            Ok::<(), symbel::Error>(())
        };
        let (plain, native) = (Engine::Interpreter, Engine::NativeEager);
        let loaded = attempt(plain, native, true).and_then(|()| attempt(native, plain, false));
        failures.extend(loaded.err().map(|error| format!("{name}: {error}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn places() {
    check("places.txt");
}

#[test]
fn data() {
    check("data.txt");
}

/// Lines are inserted, deleted and swapped at random. A job that goes on does so after its own line.
#[test]
fn a_job_never_resumes_at_another_line() {
    let program = |lines: &[u32]| {
        let body: String = lines.iter().map(|line| format!("say(\"{line}\");")).collect();
        let main = format!("{SAY} task main() {{ {body} }}");
        Files::default().write("main.sy", &main).load(Engine::Interpreter).unwrap()
    };
    let (mut random, before) = (fastrand::Rng::with_seed(6), Vec::from_iter(0..6));
    let (screen, old) = (Screen::default(), program(&before));
    for _ in 0..150 {
        let (mut after, kind) = (before.clone(), random.u8(0..3));
        for fresh in 10..random.u32(11..14) {
            let (at, other) = (random.usize(..after.len()), random.usize(..after.len()));
            match kind {
                0 => after.insert(at, fresh),
                1 => _ = after.remove(at),
                _ => after.swap(at, other),
            }
        }
        let new = program(&after);
        for line in 0..6 {
            let mut vm = screen.vm(&old);
            vm.start(&mut ()).unwrap();
            tick(&mut vm, &mut (), line as usize + 1);
            screen.take();
            let position = after.iter().position(|&it| it == line);
            if vm.reload(&mut (), &new).is_ok() {
                tick(&mut vm, &mut (), 10);
                let rest =
                    position.map(|at| after[at + 1..].iter().map(|it| format!("{it} ")).collect());
                assert_eq!(Some(screen.take()), rest, "line {line} in {after:?}");
            } else {
                assert!(position.is_none() || kind == 2, "line {line} is not found in {after:?}");
            }
        }
    }
}

#[test]
fn flags_cross_the_boundary_of_64_symbols_in_mid_loop() {
    let program = |added: u32| {
        let symbols: String =
            (0..added).chain(100..160).map(|n| format!("symbol Key K{n} {{}}")).collect();
        let main = format!(
            "{SAY} set Key {{}} {symbols} flags<Key> held;
             task main() {{ held = [Key.K100, Key.K130, Key.K159]; for (var key in held) say(key.name); out held; }}"
        );
        Files::default().write("main.sy", &main).load(Engine::NativeEager).unwrap()
    };
    let (narrow, wide) = (program(0), program(70));
    for (before, after) in [(&narrow, &wide), (&wide, &narrow)] {
        assert_eq!(run(before, after, true, false), "K100 K130 | K159 [K100, K130, K159]");
    }
}

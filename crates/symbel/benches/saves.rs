//! The time to save and restore large heaps, and from an edit to its new code running.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use symbel::{Engine, Limits, Loader, Vm};

/// Each figure is the best of this many runs, which leaves out what the system took from one.
const RUNS: usize = 7;

/// Objects in a shuffled array, each of which also refers to a random other.
const HEAP: &str = "
    class Node { int id; float weight; Node? link; }
    Node[] nodes;
    fill(int count) {
        for (var id in 0..count) nodes.push(Node{id, weight: random()});
        for (var node in nodes) node.link = nodes[random_int(0, count)];
        nodes.shuffle();
    }";

/// One of the files of a program of 10,000 lines has ten of these, each with its own number for `#`.
const PART: &str = "class Foe# {
    int hp = 10;
    vec2 at;
    string name;
    hurt(int damage) { hp = max(hp - damage, 0); }
}
Foe#[] foes#;
int total#() {
    var sum = 0;
    for (var foe in foes#) {
        if (foe.hp > 0) sum += foe.hp;
    }
    return sum;
}
task patrol#(Foe# foe) {
    while (foe.hp > 0) {
        foe.at += vec2(1, 0);
        wait(0.5);
        if (total#() < 5) out $\"{foe.name} flees\", end;
    }
}
start#() {
    for (var i in 0..25) foes#.push(Foe#{name: \"foe\"});
    spawn patrol#(foes#[0]);
}
";
const FILES: usize = 40;

fn main() {
    for count in [100_000, 1_000_000] {
        heap(count);
    }
    reload("native", Engine::Native, true);
    reload("interpreter", Engine::Interpreter, true);
    reload("native, not optimised", Engine::Native, false);
}

fn best(mut action: impl FnMut()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        action();
        start.elapsed()
    };
    (0..RUNS).map(time).min().unwrap()
}

fn heap(count: i64) {
    let mut vm = Vm::new(&Loader::new().sources([("main.sy", HEAP)]).load("main.sy").unwrap());
    vm.set_limits(Limits { memory: None, ..Limits::default() });
    vm.function::<(i64,), ()>("fill").unwrap().call(&mut vm, &mut (), (count,)).unwrap();
    let mut bytes = Vec::new();
    let save = best(|| bytes = vm.save(&mut ()).unwrap());
    let restore = best(|| _ = vm.restore(&mut (), &bytes).unwrap());
    println!("{count} objects: save {save:.1?}, restore {restore:.1?}, {} bytes", bytes.len());
}

fn reload(name: &str, engine: Engine, optimise: bool) {
    let folder = tempfile::tempdir().unwrap();
    let parts = folder.path().join("parts");
    fs::create_dir(&parts).unwrap();
    // As old as the files of a project mostly are, whose times can be trusted.
    let age = |path: &_| {
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap()
    };
    for file in 0..FILES {
        let text: String =
            (0..10).map(|part| PART.replace('#', &(file * 10 + part).to_string())).collect();
        let path = parts.join(format!("part{file}.sy"));
        fs::write(&path, text).unwrap();
        age(&path);
    }
    age(&parts);
    let (entry, mut version) = (folder.path().join("main.sy"), 0);
    let starts: String = (0..FILES * 10).map(|part| format!("start{part}(); ")).collect();
    let edit = |version: i64| {
        let text =
            format!("import parts.*; main() {{ {starts} }} int version() {{ return {version}; }}");
        fs::write(&entry, text).unwrap();
    };
    edit(version);
    let loader = Loader::new().engine(engine).optimise(optimise);
    let mut vm = Vm::new(&loader.load(entry.to_str().unwrap()).unwrap());
    let current = vm.function::<(), i64>("version").unwrap();
    vm.start(&mut ()).unwrap();
    let mut reload = || {
        version += 1;
        let start = Instant::now();
        edit(version);
        vm.reload_if_changed(&mut ()).unwrap();
        assert_eq!(vm.tick(&mut (), 0.5), []);
        assert_eq!(current.call(&mut vm, &mut (), ()), Ok(version));
        let time = start.elapsed();
        // The optimiser's thread finishes between two edits.
        std::thread::sleep(Duration::from_millis(500));
        vm.reload_if_changed(&mut ()).unwrap();
        time
    };
    let whole = (0..RUNS).map(|_| reload()).min().unwrap();
    let program = vm.program().clone();
    let carry = best(|| _ = vm.reload(&mut (), &program).unwrap());
    let idle = best(|| assert!(vm.reload_if_changed(&mut ()).unwrap().is_none()));
    println!(
        "{name}: edit to new code {whole:.1?}, of which carrying over {carry:.1?}; no change {idle:.1?}"
    );
}

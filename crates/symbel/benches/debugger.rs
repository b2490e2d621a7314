//! What the debugger costs: `cargo bench -p symbel --features debugger --bench debugger [WORKLOAD...]`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/debugger/client.rs"]
mod client;

use std::time::Instant;

use client::Game;
use symbel::debug::json;
use symbel::{Environment, Loader, Vm};

const WORKLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/workloads");

/// A thousand jobs, each of which calls the host twice in each tick.
const SWARM: &str = "\
int ticks;
task chase(int id) {
    var trail = [vec2(0, 0); 16];
    while (true) {
        trail[ticks % 16] = position(id);
        steer(id, vec2(1, 1) - trail[0]);
        yield;
    }
}
task main() {
    for (var id in 0..1000) spawn chase(id);
    while (true) {
        ticks++;
        yield;
    }
}";

struct Swarm(Vec<[f32; 2]>);

#[symbel::api]
impl Swarm {
    fn position(&self, id: i64) -> [f32; 2] {
        self.0[id as usize]
    }

    fn steer(&mut self, id: i64, towards: [f32; 2]) {
        self.0[id as usize] = towards;
    }
}

struct Size(String);

impl Environment for Size {
    fn args(&self) -> Vec<String> {
        vec![self.0.clone()]
    }
}

/// The milliseconds that this thread has run, which other load does not add to. Only Linux tells them.
fn busy() -> f64 {
    // The count is brought up to date when the thread gives way.
    std::thread::yield_now();
    let stat = std::fs::read_to_string("/proc/thread-self/schedstat").expect("this runs on Linux");
    stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6
}

fn peak_mebibytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

fn history() {
    let before = peak_mebibytes();
    let loader = || Loader::<Swarm>::new().sources([("main.sy", SWARM)]).debug_info(true);
    let game = Game::host(loader, "main.sy", true, |vm| {
        let swarm = &mut Swarm(vec![[0.0; 2]; 1000]);
        vm.start(swarm).unwrap();
        (0..6001).for_each(|_| assert!(vm.tick(swarm, 0.016).is_empty()));
    });
    let mut client =
        game.debug(json!([{ "line": 14, "condition": "ticks == 6000 || ticks == 5400" }]));
    client.halt();
    client.go("continue");
    for command in ["stepBack", "reverseContinue", "reverseContinue"] {
        let start = Instant::now();
        let (halt, time) = (client.go(command), start.elapsed());
        println!("{command} to tick {} ({halt}): {time:.0?}", client.print("ticks"));
    }
    println!("peak memory of the game and its recording: {:.1} MiB", peak_mebibytes() - before);
}

fn run(vm: &mut Vm, size: String) -> f64 {
    vm.set_environment(Size(size));
    let start = busy();
    vm.start(&mut ()).unwrap();
    while vm.job_count(&mut ()).unwrap() > 0 {
        assert!(vm.tick(&mut (), 1.0 / 60.0).is_empty());
    }
    busy() - start
}

fn main() {
    history();
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    println!("| ms | no debugger | listening | attached |\n|---|--:|--:|--:|");
    for row in std::fs::read_to_string(format!("{WORKLOADS}/sizes.tsv")).unwrap().lines() {
        let [name, _, size, ..] = row.split('\t').collect::<Vec<_>>()[..] else { continue };
        if !wanted.is_empty() && !wanted.iter().any(|it| it == name) {
            continue;
        }
        let (path, size) = (format!("{WORKLOADS}/{name}.sy"), size.to_owned());
        let served = |is_attached| {
            let size = size.clone();
            let game = Game::host(Loader::<()>::new, &path, is_attached, |vm| run(vm, size));
            let _client = is_attached.then(|| game.debug(json!([])));
            game.end().1
        };
        let rounds =
            [(); 3].map(|()| [run(&mut Vm::load(&path).unwrap(), size.clone()), served(false)]);
        let [alone, listening] =
            [0, 1].map(|at| rounds.iter().fold(f64::MAX, |best, it| best.min(it[at])));
        println!("| {name} | {alone:.0} | {listening:.0} | {:.0} |", served(true));
    }
}

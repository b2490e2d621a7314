//! The fixed costs of a VM: creating one, calls across its boundary, the collector's pauses,
//! checkpoints, snapshots, and frames in which code turns hot. An argument such as `pauses` chooses one
//! part, and `--cpu-time` leaves out the time in which the system ran something else.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use symbel::bytecode::{FuncId, entry};
use symbel::{Engine, Loader};
use symbel_jit::{Jit, Options, Policy};
use symbel_vm::{Checkpoint, HostFn, Linked, Program, Vm};

/// A lone figure is the best of this many runs, which leaves out what the system took from one.
const RUNS: usize = 7;
const CYCLES: u64 = 10;
/// The script's million nodes, and the array of them.
const LIVE_BYTES: f64 = 40e6;

type Part = (&'static str, &'static str, fn(&Linked<()>));
const PARTS: [Part; 4] = [
    ("calls", "runtime.sy", calls),
    ("pauses", "runtime.sy", pauses),
    ("checkpoints", "rollback.sy", checkpoints),
    ("snapshots", "rollback.sy", snapshots),
];

fn main() {
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for native in [true, false] {
        println!("{}", if native { "native" } else { "interpreter" });
        let is_chosen = |name| chosen.as_ref().is_none_or(|chosen| chosen == name);
        for (_, script, run) in PARTS.into_iter().filter(|part| is_chosen(part.0)) {
            run(&link(script, native));
        }
        if is_chosen("warming") {
            warming(if native { Engine::Native } else { Engine::Interpreter });
        }
    }
}

fn link(script: &str, native: bool) -> Linked<()> {
    let path = format!("{}/benches/{script}", env!("CARGO_MANIFEST_DIR"));
    let module = Loader::<()>::new().bytecode(&path).unwrap_or_else(|error| panic!("{error}"));
    let options = Options { policy: Policy::Eager, perf_map: false };
    let engine = native.then(|| Box::new(Jit::new(options).unwrap()) as _);
    let add = HostFn::new(|_, slots| {
        slots[0] = slots[0].wrapping_add(slots[1]);
        Ok(())
    });
    Linked::new(Program::new(module, engine).unwrap(), |_, _| Some(add.clone())).unwrap()
}

fn export(linked: &Linked<()>, name: &str) -> FuncId {
    linked.program().module().export(name).unwrap().function
}

fn started(linked: &Linked<()>) -> Vm {
    let mut vm = Vm::new(linked);
    vm.scope(&mut ()).initialise().unwrap();
    vm
}

fn seconds(action: impl FnOnce()) -> f64 {
    static CPU_TIME: LazyLock<bool> =
        LazyLock::new(|| std::env::args().any(|it| it == "--cpu-time"));
    if *CPU_TIME {
        let start = ThreadTime::now();
        action();
        return start.elapsed().as_secs_f64();
    }
    let start = Instant::now();
    action();
    start.elapsed().as_secs_f64()
}

fn report(name: &str, count: u64, mut action: impl FnMut(u64)) {
    let best = (0..RUNS).map(|_| seconds(|| action(count))).fold(f64::MAX, f64::min);
    println!("  {name:34}{:10.1} ns", best * 1e9 / count as f64);
}

fn calls(linked: &Linked<()>) {
    let (mut vm, add, call_host) =
        (started(linked), export(linked, "add"), export(linked, "call_host"));
    report("create, initialise and drop a VM", 1000, |count| {
        (0..count).for_each(|_| drop(black_box(started(linked))));
    });
    report("call into the script", 200_000, |count| {
        (0..count).for_each(|round| vm.call(&mut (), add, black_box(&mut [round, 1])).unwrap());
    });
    report("call into the host", 200_000, |count| {
        vm.call(&mut (), call_host, &mut [count]).unwrap()
    });
}

fn pauses(linked: &Linked<()>) {
    let (step, mut peak) = (export(linked, "step"), 0);
    let runs = (0..RUNS).map(|_| {
        let (mut vm, mut frames) = (started(linked), Vec::new());
        vm.call(&mut (), export(linked, "populate"), &mut []).unwrap();
        let end = vm.collections() + CYCLES;
        while vm.collections() < end {
            frames.push(seconds(|| vm.call(&mut (), step, &mut []).unwrap()));
            peak = vm.memory_used().max(peak);
        }
        frames
    });
    let runs: Vec<Vec<f64>> = runs.collect();
    // The collector does the same work in the same frame of every run.
    let best = |frame: usize| {
        runs.iter().filter_map(|run| run.get(frame)).fold(f64::MAX, |a, &b| a.min(b))
    };
    report_heading(runs[0].len(), "frames");
    for (number, run) in (1..).zip(&runs) {
        report_frames(&format!("run {number}"), run.clone());
    }
    report_frames("each frame at its best", (0..runs[0].len()).map(best).collect());
    println!("  {:34}{:10.2} x", "peak memory, of the live size", peak as f64 / LIVE_BYTES);
}

/// Each frame makes two more functions hot and does little else, so its whole time bounds the wait
/// for the native engine.
fn warming(engine: Engine) {
    const FRAMES: usize = 1000;
    let function = |n| {
        format!("fn(int x) {{ for (var i in 0..600) x = (x * {n} + i) % (x & 63 | 1); return x; }}")
    };
    let functions: Vec<_> = (0..2 * FRAMES).map(function).collect();
    let source = format!(
        "var steps = [{}];
        int play(int frame) {{
            var sum = 0;
            for (var i in max(0, 2 * frame - 4)..2 * frame + 2) sum += steps[i](frame);
            return sum;
        }}",
        functions.join(",\n")
    );
    let program =
        Loader::new().engine(engine).sources([("main.sy", &*source.leak())]).load("main.sy");
    let mut vm = symbel::Vm::new(&program.unwrap_or_else(|error| panic!("{error}")));
    let play = vm.function::<(usize,), i64>("play").unwrap();
    vm.start(&mut ()).unwrap();
    let frames = (0..FRAMES).map(|frame| {
        // The compiler's thread may end meanwhile, so that a frame must start another.
        std::thread::sleep(Duration::from_millis(2));
        seconds(|| _ = black_box(play.call(&mut vm, &mut (), (frame,)).unwrap()))
    });
    let frames = frames.collect();
    report_heading(FRAMES, "frames");
    report_frames("while code turns hot", frames);
}

fn report_heading(count: usize, what: &str) {
    println!(
        "  {:34}{:>10}{:>10}{:>10}",
        format!("ms in {count} {what}"),
        "median",
        "99.9%",
        "slowest"
    );
}

fn report_frames(name: &str, mut frames: Vec<f64>) {
    frames.sort_by(f64::total_cmp);
    let at = |share: f64| frames[(frames.len() as f64 * share).ceil() as usize - 1] * 1e3;
    println!("    {name:32}{:10.3}{:10.3}{:10.3}", at(0.5), at(0.999), at(1.0));
}

/// Keeps the last eight ticks, and goes back seven in each, as rollback networking may.
fn checkpoints(linked: &Linked<()>) {
    let (mut vm, tick) = (started(linked), export(linked, entry::TICK));
    vm.call(&mut (), export(linked, "start_match"), &mut []).unwrap();
    let mut ring: [Checkpoint; 8] = Default::default();
    let [mut fresh, mut reused, mut rollbacks] = [(); 3].map(|()| Vec::new());
    for frame in 0..2000 {
        vm.call(&mut (), tick, &mut [(1.0f64 / 60.0).to_bits()]).unwrap();
        fresh.push(seconds(|| vm.checkpoint_into(&mut Checkpoint::default())));
        reused.push(seconds(|| vm.checkpoint_into(&mut ring[frame % 8])));
        if frame >= 7 {
            rollbacks.push(seconds(|| vm.rollback(&ring[(frame + 1) % 8]).unwrap()));
            vm.rollback(&ring[frame % 8]).unwrap();
        }
    }
    report_heading(fresh.len(), "ticks");
    report_frames("checkpoint into a new buffer", fresh);
    report_frames("checkpoint into a used one", reused);
    report_frames("rollback", rollbacks);
    report_size("a checkpoint", ring[0].size());
    report("the state hash", 1, |_| _ = black_box(vm.state_hash().unwrap()));
}

fn report_size(name: &str, bytes: usize) {
    println!("  {name:34}{:10.2} MB", bytes as f64 / 1e6);
}

fn snapshots(linked: &Linked<()>) {
    let (mut vm, play) = (started(linked), export(linked, "play"));
    vm.call(&mut (), export(linked, "build_world"), &mut []).unwrap();
    for (name, turns) in [("the world", 0), ("with 1 snapshot", 1), ("with 100 snapshots", 100)] {
        let (state, slots) = (&mut (), &mut [turns]);
        let mut scope = vm.scope(state);
        scope.call(play, slots).unwrap();
        let _levels = scope.root(slots[0]).unwrap();
        drop(scope);
        vm.collect();
        report_size(name, vm.memory_used());
    }
    report("a turn with its snapshot", 100, |turns| vm.call(&mut (), play, &mut [turns]).unwrap());
    vm.collect();
    let first = seconds(|| vm.call(&mut (), play, &mut [1]).unwrap());
    println!("  {:34}{:10.1} ns", "the same, with none to share with", first * 1e9);
    let (state, slots) = (&mut (), &mut [100]);
    let mut scope = vm.scope(state);
    scope.call(play, slots).unwrap();
    report("a restore", 100, |count| {
        scope.call(export(linked, "undo"), &mut [slots[0], count]).unwrap()
    });
}

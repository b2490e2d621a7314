//! The fixed costs of a VM: creating one, calls across its boundary, and the collector's pauses.

use std::hint::black_box;
use std::time::Instant;

use symbel::Loader;
use symbel::bytecode::FuncId;
use symbel_jit::{Jit, Options, Policy};
use symbel_vm::{HostFn, Linked, Program, Vm};

/// Each figure is the best of this many runs, which leaves out what the system took from one.
const RUNS: usize = 7;
const CYCLES: u64 = 10;
/// The script's million nodes, and the array of them.
const LIVE_BYTES: f64 = 40e6;

fn main() {
    for native in [true, false] {
        let linked = link(native);
        println!("{}", if native { "native" } else { "interpreter" });
        calls(&linked);
        pauses(&linked);
    }
}

fn link(native: bool) -> Linked<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/runtime.sy");
    let module = Loader::<()>::new().bytecode(path).unwrap_or_else(|error| panic!("{error}"));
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

/// The collector does the same work in the same frame of every run.
fn pauses(linked: &Linked<()>) {
    let (step, mut frames, mut peak) = (export(linked, "step"), Vec::new(), 0);
    for _ in 0..RUNS {
        let mut vm = started(linked);
        vm.call(&mut (), export(linked, "populate"), &mut []).unwrap();
        let (end, mut frame) = (vm.collections() + CYCLES, 0);
        while vm.collections() < end {
            let time = seconds(|| vm.call(&mut (), step, &mut []).unwrap());
            frames.resize(frames.len().max(frame + 1), f64::MAX);
            frames[frame] = time.min(frames[frame]);
            (frame, peak) = (frame + 1, vm.memory_used().max(peak));
        }
    }
    frames.sort_by(f64::total_cmp);
    for (name, share) in
        [("fastest", 0.0), ("median", 0.5), ("99.9th-percentile", 0.999), ("slowest", 1.0)]
    {
        let time = frames[((frames.len() - 1) as f64 * share).ceil() as usize];
        println!("  {:34}{:10.3} ms", format!("{name} frame of {}", frames.len()), time * 1e3);
    }
    println!("  {:34}{:10.2} x", "peak memory, of the live size", peak as f64 / LIVE_BYTES);
}

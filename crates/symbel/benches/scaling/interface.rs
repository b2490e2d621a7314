//! What a Rust host does with `bench/scaling/game.sy`. The C and wasm hosts have the same rows.

use std::fs;
use std::hint::black_box;

use symbel::bytecode::{file, verify};
use symbel::{Engine, FromScript, Loader, ToScript, Vm};

use crate::ROOT;
use crate::stopwatch::Stopwatch;

const SECTION: &str = "Hosts";

pub fn run(watch: &mut Stopwatch, engine: Engine, size: usize) {
    let read = |name| fs::read_to_string(format!("{ROOT}/bench/scaling/{name}")).unwrap();
    let part = read("part.sy");
    let parts = (0..size / 2).map(|number| part.replace("_N", &number.to_string()));
    let source = read("game.sy") + &parts.collect::<String>();
    let loader = Loader::<()>::new().engine(engine).sources([("main.sy", &*source.leak())]);
    let bytes = file::encode(&loader.bytecode("main.sy").unwrap());
    watch.time(SECTION, "load: 10 n lines of source", "n", || loader.load("main.sy").unwrap());
    watch.time(SECTION, "load: their bytecode", "n", || {
        loader.link("main.syb", verify(file::decode(&bytes).unwrap()).unwrap()).unwrap()
    });

    let program = loader.load("main.sy").unwrap();
    watch.time(SECTION, "make and start a VM", "1", || Vm::new(&program).start(&mut ()).unwrap());
    let vm = &mut Vm::new(&program);
    vm.function::<(usize,), ()>("populate").unwrap().call(vm, &mut (), (size,)).unwrap();
    watch.time(SECTION, "tick: n jobs", "n", || assert_eq!(vm.tick(&mut (), 1.0), []));
    let save = vm.save(&mut ()).unwrap();
    watch.time(SECTION, "save: n jobs and n objects", "n", || vm.save(&mut ()).unwrap());
    watch.time(SECTION, "restore", "n", || vm.restore(&mut (), &save).unwrap());

    let add = vm.function::<(usize, i64), i64>("add").unwrap();
    watch.time(SECTION, "call: two ints", "1", || {
        add.call(vm, &mut (), black_box((size, 1))).unwrap()
    });
    pass::<_, String>(watch, vm, "string", "a string of n bytes", &*"m".repeat(size));
    pass::<_, Vec<i64>>(watch, vm, "ints", "n ints", &vec![7i64; size][..]);
    pass::<_, Vec<String>>(watch, vm, "strings", "n short strings", &vec!["goblin"; size][..]);
}

fn pass<T: ToScript + Copy, R: FromScript>(
    watch: &mut Stopwatch,
    vm: &mut Vm,
    kind: &str,
    what: &str,
    value: T,
) {
    let put = vm.function::<(T,), ()>(&format!("put_{kind}")).unwrap();
    let get = vm.function::<(), R>(&format!("get_{kind}")).unwrap();
    put.call(vm, &mut (), (value,)).unwrap();
    watch.time(SECTION, &format!("pass in: {what}"), "n", || {
        put.call(vm, &mut (), (value,)).unwrap()
    });
    watch.time(SECTION, &format!("take out: {what}"), "n", || get.call(vm, &mut (), ()).unwrap());
}

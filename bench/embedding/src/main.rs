//! Times calls across the boundary and the creation of a VM, beside the Lua that the features select.

use std::ffi::c_int;
use std::hint::black_box;
use std::time::Instant;

use mlua::{Lua, ffi};
use symbel::{Engine, Loader, Vm};

const CALLS: i64 = 1_000_000;
const CREATIONS: i64 = 500;
const ROUNDS: usize = 9;

const SYMBEL: &str = "
    int add(int a, int b) { return a + b; }
    int call_host(int count) { var sum = 0; for (var i in 0..count) sum = host_add(sum, i); return sum; }";
const LUA: &str = "
    function add(a, b) return a + b end
    function call_host(f, count) local sum = 0 for i = 0, count - 1 do sum = f(sum, i) end return sum end";

struct Game;

#[symbel::api]
impl Game {
    fn host_add(&mut self, a: i64, b: i64) -> i64 {
        a + b
    }
}

/// The nanoseconds of one of `count` steps, at best. `run` gives the sum of the steps' numbers.
fn time(count: i64, mut run: impl FnMut() -> i64) -> f64 {
    let round = |_| {
        let start = Instant::now();
        assert_eq!(run(), count * (count - 1) / 2);
        start.elapsed().as_secs_f64() * 1e9 / count as f64
    };
    (0..ROUNDS).map(round).fold(f64::MAX, f64::min)
}

fn symbel(engine: Engine) -> [f64; 3] {
    let program =
        Loader::new().engine(engine).sources([("main.sy", SYMBEL)]).load("main.sy").unwrap();
    let mut vm = Vm::new(&program);
    let add = vm.function::<(i64, i64), i64>("add").unwrap();
    let call_host = vm.function::<(i64,), i64>("call_host").unwrap();
    [
        time(CALLS, || call_host.call(&mut vm, &mut Game, (CALLS,)).unwrap()),
        time(CALLS, || {
            (0..CALLS).fold(0, |sum, i| add.call(&mut vm, &mut Game, (sum, i)).unwrap())
        }),
        time(CREATIONS, || {
            (0..CREATIONS).inspect(|_| black_box(Vm::new(&program)).start(&mut Game).unwrap()).sum()
        }),
    ]
}

fn open_lua() -> Lua {
    let lua = Lua::new();
    lua.load(LUA).exec().unwrap();
    lua
}

fn mlua() -> [f64; 3] {
    let lua = open_lua();
    let [add, call_host] =
        ["add", "call_host"].map(|name| lua.globals().get::<mlua::Function>(name).unwrap());
    let host_add = lua.create_function(|_, (a, b): (f64, f64)| Ok(a + b)).unwrap();
    [
        time(CALLS, || call_host.call::<f64>((&host_add, CALLS as f64)).unwrap() as i64),
        time(CALLS, || (0..CALLS).fold(0.0, |sum, i| add.call((sum, i as f64)).unwrap()) as i64),
        time(CREATIONS, || (0..CREATIONS).inspect(|_| drop(black_box(open_lua()))).sum()),
    ]
}

unsafe extern "C-unwind" fn raw_add(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Lua calls this with its state, which has room for one result.
    unsafe {
        ffi::lua_pushnumber(state, ffi::lua_tonumber(state, 1) + ffi::lua_tonumber(state, 2))
    };
    1
}

/// Lua's C API with no wrapper, and for creation a state with no libraries and no script.
fn raw_lua() -> [f64; 3] {
    let lua = open_lua();
    let [add, call_host] =
        ["add", "call_host"].map(|name| lua.globals().get::<mlua::Function>(name).unwrap());
    // SAFETY: the function keeps to the rules of the C API.
    let host_add = unsafe { lua.create_c_function(raw_add) }.unwrap();
    let call_script = || {
        let mut sum = 0.0;
        // SAFETY: `add` is at index 1, and each round leaves the stack as it found it.
        let calls = |state| unsafe {
            for i in 0..CALLS {
                ffi::lua_pushvalue(state, 1);
                ffi::lua_pushnumber(state, sum);
                ffi::lua_pushnumber(state, i as f64);
                assert_eq!(ffi::lua_pcall(state, 2, 1, 0), 0);
                sum = ffi::lua_tonumber(state, -1);
                ffi::lua_pop(state, 1);
            }
        };
        // SAFETY: as above.
        unsafe { lua.exec_raw::<()>(&add, calls) }.unwrap();
        sum as i64
    };
    // SAFETY: the state is closed once, and not used.
    let create = |_: &i64| unsafe { ffi::lua_close(black_box(ffi::luaL_newstate())) };
    [
        time(CALLS, || call_host.call::<f64>((&host_add, CALLS as f64)).unwrap() as i64),
        time(CALLS, call_script),
        time(CREATIONS, || (0..CREATIONS).inspect(create).sum()),
    ]
}

fn main() {
    let peer = if cfg!(feature = "luau") { "Luau" } else { "LuaJIT" };
    let rows = [
        ("Symbel, native".to_owned(), symbel(Engine::Native)),
        ("Symbel, interpreter".to_owned(), symbel(Engine::Interpreter)),
        (format!("{peer}, mlua"), mlua()),
        (format!("{peer}, raw C API"), raw_lua()),
    ];
    println!("| ns | call into the host | call into a script | create a VM |\n|---|--:|--:|--:|");
    for (name, [host, script, create]) in rows {
        println!("| {name} | {host:.1} | {script:.1} | {create:.0} |");
    }
}

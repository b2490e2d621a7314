//! `peer compiled|plain FILE SIZE`: runs a workload, with each implementation set up for its best speed.
//!
//! `compiled` is machine code for LuaJIT and Luau, and bytecode for Rhai. Like Symbel and Rust, all leave
//! their heaps to the operating system.

#[cfg(not(feature = "rhai"))]
mod lua;
#[cfg(feature = "rhai")]
mod rhai;

#[cfg(feature = "rhai")]
use crate::rhai::run;
#[cfg(not(feature = "rhai"))]
use lua::run;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [mode, file, size] = &args[..] else {
        return Err("usage: peer compiled|plain FILE SIZE".into());
    };
    run(mode == "compiled", &std::fs::read_to_string(file)?, size)
}

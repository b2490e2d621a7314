//! Writes bytecode by hand, and loads it on either engine.

use std::sync::Arc;

use symbel_bytecode::{FuncId, Module, verify};
use symbel_jit::{Jit, Options, Policy};
use symbel_vm::abi::{Engine, Mode};
use symbel_vm::{Linked, Program, RuntimeError, Vm};

#[path = "../../../../tests/support/writer.rs"]
mod writer;

pub use writer::{BURN, Writer, module};

/// Without a policy, for the interpreter alone.
pub fn load(module: &Module, policy: Option<Policy>) -> Arc<Program> {
    let jit = policy.map(|policy| Jit::new(Options { policy, ..Options::default() }).unwrap());
    Program::new(verify(module.clone()).unwrap(), jit.map(|jit| Box::new(jit) as Box<dyn Engine>))
        .unwrap()
}

pub fn vm(program: &Arc<Program>) -> Vm {
    Vm::new(&Linked::new(Arc::clone(program), |_, _| None).unwrap())
}

pub fn is_native(program: &Program, function: FuncId) -> bool {
    [Mode::Unmetered, Mode::Metered].iter().any(|&mode| program.entry(mode, function).is_some())
}

/// Calls a function, and gives its slots.
pub fn call(vm: &mut Vm, function: FuncId, args: &[u64]) -> Result<[u64; 8], RuntimeError> {
    let mut slots = [0; 8];
    slots[..args.len()].copy_from_slice(args);
    vm.call(&mut (), function, &mut slots).map(|()| slots)
}

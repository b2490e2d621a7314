//! Runs any program within limits, and compares how it ends. The fuzz targets use this too.

use symbel::bytecode::Verified;
use symbel::{
    Engine, Environment, ErrorKind, Fuel, Limits, Loader, Program, RuntimeError, Stress, Vm,
};

const FUEL: u64 = 3000;
const MEMORY: usize = 8 << 20;
const DEPTH: u32 = 300;
const TICKS: usize = 20;

/// A VM in which no script takes long. It keeps the output for [`End::after_ticks`].
pub fn confined(program: &Program, stress: Stress) -> Vm {
    let mut vm = Vm::new(program);
    vm.set_limits(Limits {
        fuel: Fuel::Total(FUEL),
        memory: Some(MEMORY),
        depth: DEPTH,
        ..Limits::default()
    });
    vm.set_stress(stress);
    vm.set_environment(End::default());
    vm
}

#[derive(Debug, Default, PartialEq)]
pub struct End {
    pub output: String,
    pub errors: Vec<RuntimeError>,
}

impl End {
    /// Nothing, if it cannot be linked.
    pub fn of(path: &str, module: &Verified, engine: Engine, stress: Stress) -> Option<End> {
        let mut vm =
            confined(&Loader::new().engine(engine).link(path, module.clone()).ok()?, stress);
        // An error leaves the VM usable, so it goes on regardless.
        let starts = [vm.start(&mut ()), vm.start(&mut ())];
        End::after_ticks(&mut vm, starts.into_iter().filter_map(Result::err).collect())
    }

    /// Ticks a [`confined`] VM that has had `errors` so far.
    pub fn after_ticks(vm: &mut Vm, mut errors: Vec<RuntimeError>) -> Option<End> {
        errors.extend((0..TICKS).flat_map(|_| vm.tick(&mut (), 0.25)));
        Some(End { errors, ..std::mem::take(vm.environment()?) })
    }

    pub fn reached(&self, limit: ErrorKind) -> bool {
        self.errors.iter().any(|error| error.kind() == limit)
    }
}

#[track_caller]
pub fn assert_alike(a: &Option<End>, b: &Option<End>, context: &str) {
    // The engines keep their stacks, and their garbage, in different amounts of memory.
    if !a.iter().chain(b).any(|end| end.reached(ErrorKind::Memory)) {
        assert_eq!(a, b, "{context}");
    }
}

impl Environment for End {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.output += text;
        Ok(())
    }
}

//! Tests of the optimiser, from source text.

mod listings;
mod scale;

use std::sync::Arc;

use symbel_bytecode::{Verified, entry, verify};
use symbel_compiler::{MemorySources, Options, compile};
use symbel_vm::{Environment, Fuel, Limits, Linked, Program, RuntimeError, Vm};

fn plain(source: &str) -> Verified {
    let sources = MemorySources::new().with("main.sy", source);
    let compiled = compile(&sources, "main.sy", &Options::default());
    verify(compiled.unwrap_or_else(|errors| panic!("{errors}")).module).unwrap()
}

fn optimised(module: Verified) -> Verified {
    verify(symbel_optimiser::optimise(module)).unwrap()
}

#[derive(Default)]
struct Transcript(String);

impl Environment for Transcript {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.0 += text;
        Ok(())
    }

    fn job_failed(&mut self, error: RuntimeError) -> Option<RuntimeError> {
        self.0 += &format!("job failed: {error}\n");
        None
    }
}

/// What `main` prints, with its errors, and the fuel that it spends.
fn run(module: Verified, fuel: u64) -> (String, u64) {
    let main = module.export(entry::MAIN).unwrap().function;
    let program: Arc<Program> = Program::new(module, None).unwrap();
    let mut vm = Vm::<()>::new(&Linked::new(program, |_, _| None).unwrap());
    vm.set_environment(Box::<Transcript>::default());
    vm.set_limits(Limits { fuel: Fuel::Total(fuel), ..Limits::default() });
    let initialised = vm.scope(&mut ()).initialise();
    let end = initialised.and_then(|()| vm.call(&mut (), main, &mut []));
    let mut transcript = std::mem::take(&mut vm.environment::<Transcript>().unwrap().0);
    transcript.extend(end.err().map(|error| format!("failed: {error}\n")));
    (transcript, vm.fuel_spent())
}

/// The compiler guards such reads, but other bytecode need not.
#[test]
fn a_constant_is_not_known_before_its_initialiser() {
    for (value, read) in [("P{n: 7}", "LATE.n"), ("six() + 1", "LATE"), ("[7]", "LATE[0]")] {
        let source = format!(
            "struct P {{ int n; }} int six() {{ return 6; }}
             const LATE = {value}; int read() {{ return {read}; }}
             var early = read(); main() {{ out early, read(); }}"
        );
        let mut module = plain(&source).into_module();
        module.initialisers.reverse();
        let module = verify(module).unwrap();
        let expected = run(module.clone(), 100);
        assert!(!expected.0.starts_with("77"));
        assert_eq!(run(optimised(module), 100), expected, "{source}");
    }
}

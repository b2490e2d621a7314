//! The options that several commands share.

use clap::{Args, ValueEnum};
use symbel::{Engine, Fuel, Limits, Loader, Program, Vm};

/// How a program is compiled.
#[derive(Args)]
pub struct CompileOptions {
    /// Skip the optimiser.
    #[arg(long, alias = "no-optimize")]
    no_optimise: bool,
}

impl CompileOptions {
    pub fn loader(&self) -> Loader {
        Loader::new().optimise(!self.no_optimise)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// Machine code.
    Native,
    /// The interpreter.
    Interp,
}

/// How a program is run.
#[derive(Args)]
pub struct RunOptions {
    /// What runs the program.
    #[arg(long, default_value = "native")]
    engine: EngineName,
    /// The start of the random sequence.
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// Stop after this many loop rounds and calls.
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Stop if the script needs more memory than this, such as 1000000 or 64MiB.
    #[arg(long, value_name = "BYTES", default_value = "4GiB", value_parser = |text: &str| parse_size::parse_size(text))]
    max_memory: u64,
    #[command(flatten)]
    compile: CompileOptions,
}

impl RunOptions {
    pub fn loader(&self) -> Loader {
        let engine = match self.engine {
            EngineName::Native => Engine::Native,
            EngineName::Interp => Engine::Interpreter,
        };
        self.compile.loader().engine(engine).perf_map(std::env::var_os("SYMBEL_PERF_MAP").is_some())
    }

    pub fn vm(&self, program: &Program) -> Vm {
        let mut vm = Vm::new(program);
        vm.seed(self.seed);
        vm.set_limits(Limits {
            fuel: self.fuel.map_or(Fuel::Unlimited, Fuel::Total),
            memory: Some(self.max_memory.try_into().unwrap_or(usize::MAX)),
            ..Limits::default()
        });
        vm
    }
}

//! Runs one of this package's scripts as native code.

use cpu_time::ProcessTime;
use symbel::{Environment, Loader, RuntimeError, Vm};

struct Host {
    args: Vec<String>,
    output: String,
    start: ProcessTime,
}

impl Environment for Host {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.output.push_str(text);
        Ok(())
    }

    fn args(&self) -> Vec<String> {
        self.args.clone()
    }

    fn clock(&mut self) -> Result<f64, RuntimeError> {
        Ok(self.start.elapsed().as_secs_f64())
    }
}

/// What the script prints.
pub fn run(name: &str, args: &[&str]) -> String {
    let path = format!("{}/{name}", env!("CARGO_MANIFEST_DIR"));
    let program = Loader::new().load(&path).unwrap_or_else(|error| panic!("{error}"));
    let args = args.iter().map(|&arg| arg.to_owned()).collect();
    let mut vm = Vm::new(&program);
    vm.set_environment(Host { args, output: String::new(), start: ProcessTime::now() });
    vm.start(&mut ()).unwrap_or_else(|error| panic!("{error}"));
    std::mem::take(&mut vm.environment::<Host>().expect("it was just set").output)
}

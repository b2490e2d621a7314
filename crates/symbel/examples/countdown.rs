//! A host that a debugger can attach to, if it is built with `--features debugger`.

const SCRIPT: &str = r#"
task main() {
    for (var left = 3; left > 0; left--) {
        out left, end;
        wait(1.0);
    }
    out "lift-off", end;
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = symbel::Loader::<()>::new().sources([("main.sy", SCRIPT)]).load("main.sy")?;
    let mut vm = symbel::Vm::new(&program);

    #[cfg(feature = "debugger")]
    {
        eprintln!("waiting for `symbel debug --attach 4711`");
        vm.debug("4711")?.wait_for_client();
    }

    vm.start(&mut ())?;
    while vm.job_count(&mut ())? > 0 {
        vm.tick(&mut (), 0.5).iter().for_each(|error| eprintln!("{error}"));
    }
    Ok(())
}

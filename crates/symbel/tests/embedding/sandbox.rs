//! The limits hold on both engines and inside the library, and leave the VM usable.

use std::time::Duration;

use symbel::{ErrorKind, Fuel, Limits, Stress, Vm};

use crate::game::Game;
use crate::{call, on_each_engine_with};

const MOD: &str = r#"
    spin() { while (true) { } }
    search() { var long = "a".repeat(10_000_000); while (true) long.contains("b"); }
    hoard() { string[] all; while (true) all.push("x".repeat(1000) + string(all.len)); }
    name_things() { for (var i in 0..INT_MAX) word(string(i)); }
    dive() { dive(); }
    snoop() { read_file("Cargo.toml"); }
    time_it() { clock(); }
    task hog() { while (true) { } }
    task count() { for (var i in 0..2) { out i; yield; } }
    fine() { out [1, 2].map(fn(n) => n * 2); }"#;

fn stops(name: &'static str, limits: Limits, kind: ErrorKind) {
    on_each_engine_with(Stress::Off, MOD, |vm, game| {
        vm.set_limits(limits);
        assert_eq!(call(vm, game, name).unwrap_err().kind(), kind, "{name}");
        assert!(vm.memory_used() <= limits.memory.unwrap());
        still_works(vm, game);
        Ok(())
    });
}

fn still_works(vm: &mut Vm<Game>, game: &mut Game) {
    call(vm, game, "fine").unwrap();
    assert_eq!(game.take_output(), "[2, 4]");
}

#[test]
fn each_limit_stops_a_call() {
    let fuel = Limits { fuel: Fuel::PerCall(1_000_000), ..Limits::default() };
    stops("spin", fuel, ErrorKind::Fuel);
    stops("search", fuel, ErrorKind::Fuel);
    stops("hoard", Limits { memory: Some(4 << 20), ..Limits::default() }, ErrorKind::Memory);
    stops("dive", Limits { depth: 50, ..Limits::default() }, ErrorKind::Depth);
}

#[test]
fn by_default_memory_is_capped_and_nothing_is_granted() {
    stops("hoard", Limits::default(), ErrorKind::Memory);
    stops("snoop", Limits::default(), ErrorKind::Error);
    stops("time_it", Limits::default(), ErrorKind::Error);
}

#[test]
fn words_count_towards_the_cap() {
    on_each_engine_with(Stress::Off, MOD, |vm, game| {
        vm.set_limits(Limits { memory: Some(4 << 20), ..Limits::default() });
        assert_eq!(call(vm, game, "name_things").unwrap_err().kind(), ErrorKind::Memory);
        Ok(())
    });
}

#[test]
fn a_job_that_hogs_its_turn_fails_alone() {
    on_each_engine_with(Stress::Off, MOD, |vm, game| {
        vm.set_limits(Limits { turn_fuel: Some(1000), ..Limits::default() });
        call(vm, game, "hog").and_then(|()| call(vm, game, "count"))?;
        let errors = [vm.tick(game, 1.0), vm.tick(game, 1.0)].concat();
        assert_eq!(errors.iter().map(|error| error.kind()).collect::<Vec<_>>(), [ErrorKind::Fuel]);
        assert_eq!(game.take_output(), "01");
        Ok(())
    });
}

#[test]
fn another_thread_interrupts() {
    on_each_engine_with(Stress::Off, MOD, |vm, game| {
        for name in ["spin", "search"] {
            let handle = vm.interrupt_handle();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(20));
                handle.interrupt();
            });
            assert_eq!(call(vm, game, name).unwrap_err().kind(), ErrorKind::Interrupt);
            still_works(vm, game);
        }
        Ok(())
    });
}

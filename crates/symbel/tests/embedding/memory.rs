//! The memory cap counts everything, and the VM outlives every refusal.

use symbel::{Engine, ErrorKind, Limits, Outcome, Stress, Vm};

use crate::game::Game;
use crate::village::{VILLAGE, begin, census, tick};
use crate::{call, loader, on_each_engine_with};

const DAYS: i64 = 8;

/// Goes on ticking after an error, so that no job is left to disturb the next run.
fn play(vm: &mut Vm<Game>, game: &mut Game) -> Outcome<String> {
    call(vm, game, "reset")?;
    begin(vm, game, DAYS)?;
    let ticks: Vec<Outcome> = (0..DAYS + 3).map(|_| tick(vm, game)).collect();
    ticks.into_iter().collect::<Outcome>().and_then(|()| census(vm, game))
}

#[test]
fn each_allocation_may_fail() {
    for engine in [Engine::Interpreter, Engine::NativeEager] {
        let program = loader(VILLAGE).engine(engine).load("main.sy").unwrap();
        let expected = play(&mut Vm::new(&program), &mut Game::default()).unwrap();
        for granted in 0.. {
            let (mut vm, mut game) = (Vm::new(&program), Game::default());
            vm.set_stress(Stress::RefuseAfter(granted));
            let Err(error) = play(&mut vm, &mut game) else {
                assert!(granted > 300, "a refusal after {granted} went unreported");
                break;
            };
            assert_eq!(error.kind(), ErrorKind::Memory, "{engine:?} after {granted}: {error}");
            vm.set_stress(Stress::Off);
            let again = play(&mut vm, &mut game);
            assert_eq!(again.as_ref(), Ok(&expected), "{engine:?} after {granted}: {error}");
            assert_eq!(vm.job_count(&mut game), Ok(0), "{engine:?} after {granted}: {error}");
        }
    }
}

#[test]
fn stack_and_heap_share_the_cap() {
    let script = r#"
        int[] ballast;
        fill() { ballast = [0; 1_500_000]; }
        drop_it() { ballast = []; }
        int dive(int n) { return n == 0 ? 0 : dive(n - 1) ^ dive(0) ^ n; }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let dive = vm.function::<(i64,), i64>("dive").unwrap();
        vm.set_limits(Limits { memory: Some(16 << 20), depth: u32::MAX, ..Limits::default() });
        let mut depths = (0..).map(|step| (50_000.0 * 1.5f64.powi(step)) as i64);
        call(vm, game, "fill")?;
        let too_deep = depths.find(|&depth| dive.call(vm, game, (depth,)).is_err()).unwrap();
        assert_eq!(dive.call(vm, game, (too_deep,)).unwrap_err().kind(), ErrorKind::Memory);
        call(vm, game, "drop_it")?;
        vm.collect();
        dive.call(vm, game, (too_deep,)).map(drop)
    });
}

#[test]
fn a_job_that_fills_the_heap_fails_alone() {
    let script = r#"
        class Link { Link? next; }
        task hoard() { Link? all; for (var i in 0..1_000_000) all = Link{next: all}; out all; }
        task count() { for (var i in 0..2) { out $"{i}!"; yield; } }
        main() { spawn hoard(); spawn count(); }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        vm.set_limits(Limits { memory: Some(1 << 20), ..Limits::default() });
        assert_eq!(tick(vm, game).unwrap_err().kind(), ErrorKind::Memory);
        tick(vm, game)?;
        assert_eq!(game.take_output(), "0!1!");
        assert!(vm.memory_used() <= 1 << 20);
        Ok(())
    });
}

/// The heap is wide and shuffled enough for the marker to gather its references by page.
#[test]
fn a_scattered_heap_survives_relinking_and_rollback() {
    let script = "
        class Node { int value; Node? next; }
        Node[] chains;
        build() {
            for (var i in 0..160_000) chains.push(Node{value: i});
            chains.shuffle();
            for (var i in 40_000..chains.len) chains[i - 40_000].next = chains[i];
            chains = chains.slice(0, 40_000);
        }
        relink() {
            for (var i in 0..20_000) {
                var a = chains[random_int(0, chains.len)];
                var b = chains[random_int(0, chains.len)];
                var rest = a.next!;
                a.next = b.next;
                b.next = Node{value: rest.value, next: rest.next};
            }
        }
        int total() {
            var sum = 0;
            for (var head in chains)
                for (Node? node = head; node != none; node = node.next) sum += node.value;
            return sum;
        }";
    on_each_engine_with(Stress::Off, script, |vm, game| {
        call(vm, game, "build")?;
        vm.set_stress(Stress::Incremental);
        // A collection lasts some five rounds.
        for _round in 0..12 {
            let checkpoint = vm.checkpoint();
            call(vm, game, "relink")?;
            vm.rollback(&checkpoint).unwrap();
            call(vm, game, "relink")?;
        }
        let total = vm.function::<(), i64>("total").unwrap().call(vm, game, ())?;
        assert_eq!(total, (0..160_000).sum::<i64>());
        Ok(())
    });
}

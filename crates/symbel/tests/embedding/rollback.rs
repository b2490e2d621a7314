//! Checkpoints and the state hash.

use symbel::{Checkpoint, Engine, ForeignCheckpoint, Object, Stress, Vm};

use crate::game::Game;
use crate::village::{VILLAGE, begin, census, saving_loader, tick};
use crate::{call, on_each_engine, on_each_engine_with};

#[test]
fn every_checkpoint_goes_on_as_the_first_run_did() {
    const TICKS: usize = 40;
    for stress in [Stress::Off, Stress::Incremental, Stress::Full] {
        on_each_engine_with(stress, VILLAGE, |vm, game| {
            begin(vm, game, 1000)?;
            let mut history = Vec::new();
            for _ in 0..TICKS {
                let checkpoint = vm.checkpoint();
                tick(vm, game)?;
                history.push((checkpoint, census(vm, game)?));
            }
            let mut random = fastrand::Rng::with_seed(1);
            let mut reused = Checkpoint::default();
            for round in 0..20 {
                let start = random.usize(..TICKS);
                vm.rollback(&history[start].0).unwrap();
                for (_, expected) in history[start..].iter().take(4) {
                    vm.checkpoint_into(&mut reused);
                    call(vm, game, "reset")?;
                    if round % 2 == 0 {
                        vm.collect();
                    }
                    vm.rollback(&reused).unwrap();
                    tick(vm, game)?;
                    assert_eq!(census(vm, game)?, *expected, "{stress:?} from {start}");
                }
            }
            Ok(())
        });
    }
}

#[test]
fn memory_that_was_freed_or_moved_comes_back() {
    let script = r#"
        int[] long; string[] names; word last;
        grow() { for (var i in 0..50_000) { long.push(i); names.push(string(i)); } last = word(names[long.len / 3]); }
        forget() { long = []; names = []; last = word("other" + string(long.len)); }
        string check() { return $"{long.len} {long[long.len - 1]} {names[long.len / 2]} {last}"; }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let check = vm.function::<(), String>("check").unwrap();
        let mut moments = Vec::new();
        for _ in 0..2 {
            call(vm, game, "grow")?;
            moments.push((check.call(vm, game, ())?, vm.memory_used(), vm.checkpoint()));
        }
        for (expected, memory, checkpoint) in moments.iter().cycle().take(3) {
            call(vm, game, "forget")?;
            vm.collect();
            vm.rollback(checkpoint).unwrap();
            assert_eq!(vm.memory_used(), *memory);
            assert_eq!(check.call(vm, game, ())?, *expected);
            assert!((memory / 2..memory + memory / 8).contains(&checkpoint.size()));
        }
        Ok(())
    });
}

#[test]
fn host_values_live_as_long_as_a_checkpoint_needs_them() {
    let script = "Sprite? sprite; make() { sprite = new_sprite(); } int step() { return sprite!.advance(1); }";
    on_each_engine(script, |vm, game| {
        let step = vm.function::<(), i64>("step").unwrap();
        call(vm, game, "make")?;
        let first = vm.checkpoint();
        assert_eq!(step.call(vm, game, ())?, 1);
        call(vm, game, "make")?;
        let second = vm.checkpoint();
        call(vm, game, "make")?;
        for (checkpoint, frame) in [(&first, 2), (&second, 1), (&first, 3)] {
            vm.rollback(checkpoint).unwrap();
            vm.collect();
            assert_eq!((step.call(vm, game, ())?, game.sprites_alive()), (frame, 2));
        }
        drop((first, second));
        vm.collect();
        assert_eq!(game.sprites_alive(), 1);
        Ok(())
    });
}

#[test]
fn an_object_from_the_future_is_refused_until_the_vm_is_there_again() {
    on_each_engine("class Box { int n; } Box make(int n) { return Box{n}; }", |vm, game| {
        let make = vm.function::<(i64,), Object>("make").unwrap();
        let old = make.call(vm, game, (1,))?;
        let past = vm.checkpoint();
        let new = make.call(vm, game, (2,))?;
        old.set(&mut vm.scope(game)?, "n", 10)?;
        let present = vm.checkpoint();

        vm.rollback(&past).unwrap();
        let other = make.call(vm, game, (3,))?;
        assert_eq!(old.get::<i64, _>(&mut vm.scope(game)?, "n")?, 1);
        assert_eq!(
            new.get::<i64, _>(&mut vm.scope(game)?, "n").unwrap_err().message(),
            "the host passed an object that it got after the checkpoint that the VM is back at"
        );

        vm.rollback(&present).unwrap();
        vm.collect();
        let scope = &mut vm.scope(game)?;
        assert_eq!([old.get::<i64, _>(scope, "n")?, new.get(scope, "n")?], [10, 2]);
        assert!(other.get::<i64, _>(scope, "n").is_err());
        Ok(())
    });
}

#[test]
fn a_job_fails_if_it_waits_again_for_a_task_that_has_ended() {
    on_each_engine(r#"task main() { out ask("Age?"); }"#, |vm, game| {
        tick(vm, game)?;
        let waiting = vm.checkpoint();
        game.questions.remove(0).1.finish(7);
        tick(vm, game)?;
        vm.rollback(&waiting).unwrap();
        assert_eq!(tick(vm, game).unwrap_err().message(), "the host's task has already ended");
        Ok(())
    });
}

#[test]
fn only_a_vms_own_checkpoints_fit() {
    on_each_engine("int n = 1;", |vm, game| {
        let mut other = Vm::new(vm.program());
        let unborn = other.checkpoint();
        assert_eq!(vm.rollback(&unborn), Err(ForeignCheckpoint));
        assert_eq!(vm.rollback(&Checkpoint::default()), Err(ForeignCheckpoint));

        other.set_global(game, "n", 2)?;
        other.rollback(&unborn).unwrap();
        assert_eq!(other.global::<i64>(game, "n")?, 1);

        other.reload(game, vm.program()).unwrap();
        assert_eq!(other.rollback(&unborn), Err(ForeignCheckpoint));
        Ok(())
    });
}

#[test]
fn the_hash_follows_the_state_and_nothing_else() {
    let hashes = |engine, optimise, stress, reloads| {
        let program = saving_loader().engine(engine).optimise(optimise).load("main.sy").unwrap();
        let (vm, game) = (&mut Vm::new(&program), &mut Game::default());
        vm.set_stress(stress);
        begin(vm, game, 1000).unwrap();
        let step = |_| {
            if reloads {
                let save = vm.save(game).unwrap();
                vm.restore(game, &save).unwrap();
            }
            let (before, checkpoint) = (vm.state_hash(game).unwrap(), vm.checkpoint());
            vm.seed(-1);
            assert_ne!(vm.state_hash(game).unwrap(), before);
            vm.rollback(&checkpoint).unwrap();
            tick(vm, game).unwrap();
            before
        };
        (0..30).map(step).collect::<Vec<u64>>()
    };
    let plain = hashes(Engine::Interpreter, false, Stress::Off, false);
    assert!(plain.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(hashes(Engine::Interpreter, true, Stress::Full, false), plain);
    assert_eq!(hashes(Engine::NativeEager, true, Stress::Incremental, false), plain);
    assert_eq!(hashes(Engine::NativeEager, true, Stress::Off, true), plain);
}

//! Checkpoints, and what snapshots cost.

use symbel::{Checkpoint, ForeignCheckpoint, Object, Stress, Vm};

use crate::village::{VILLAGE, begin, census, tick};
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
        Ok(())
    });
}

#[test]
fn a_hundred_snapshots_cost_little_more_than_one() {
    let script = r#"
        class Thing { int turns; int[] parts; }
        Thing[] things = [Thing{}; 2000];
        int[] grid = [0; 20_000];
        map<int, int> table;
        text log;
        main() { for (var i in 0..2000) { table[i] = i; log.append("Some words. "); } }
        snapshot[] play(int turns) {
            snapshot[] levels;
            for (var turn in 0..turns) {
                things[17 * turn].turns++;
                things[turn] = Thing{};
                grid[100 * turn]++;
                table[turn]++;
                log.append("A turn. ");
                levels.push(snapshot());
            }
            return levels;
        }
        class Kept { snapshot[] levels; }
        Kept keep(int turns) { return Kept{levels: play(turns)}; }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let keep = vm.function::<(i64,), Object>("keep").unwrap();
        let mut memory_with = |turns| {
            let _levels = keep.call(vm, game, (turns,))?;
            // A cap that is too low makes it give back its spare pages.
            let limits = vm.limits();
            vm.set_limits(symbel::Limits { memory: Some(0), ..limits });
            vm.set_limits(limits);
            symbel::Outcome::Ok(vm.memory_used())
        };
        let (none, one, hundred) = (memory_with(0)?, memory_with(1)?, memory_with(100)?);
        assert!(hundred - none < 5 * (one - none), "{none} {one} {hundred}");
        Ok(())
    });
}

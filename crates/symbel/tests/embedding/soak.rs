//! A long game with reloads, saves and rollbacks. `SYMBEL_SOAK_TICKS` says how long.

use symbel::{Checkpoint, Engine, Vm};

use crate::game::Game;
use crate::village::{begin, saving_loader, tick};

/// The ticks between two saves.
const ROUND: usize = 50;
const MEASURES: [&str; 4] = ["memory", "save", "host values", "checkpoint"];

#[test]
fn memory_stays_flat() {
    let ticks = std::env::var("SYMBEL_SOAK_TICKS").map_or(2400, |ticks| ticks.parse().unwrap());
    let programs = [Engine::NativeEager, Engine::Interpreter]
        .map(|engine| saving_loader().engine(engine).load("main.sy").unwrap());
    let (vm, game) = (&mut Vm::new(&programs[0]), &mut Game::default());
    begin(vm, game, i64::MAX).unwrap();
    let mut checkpoint = Checkpoint::default();
    // A reload makes a new heap, which would hide a leak in the old one. So half the game has none.
    for reloads in [true, false] {
        let round = |round: usize| {
            vm.checkpoint_into(&mut checkpoint);
            tick(vm, game).unwrap();
            vm.rollback(&checkpoint).unwrap();
            (0..ROUND).for_each(|_| tick(vm, game).unwrap());
            let save = vm.save(game).unwrap();
            let sample = [vm.memory_used(), save.len(), game.sprites_alive(), checkpoint.size()];
            match round % 3 {
                _ if !reloads => {}
                0 => drop(vm.restore(game, &save).unwrap()),
                _ => drop(vm.reload(game, &programs[round % 2]).unwrap()),
            }
            sample
        };
        let samples: Vec<_> = (0..ticks / 2 / ROUND).map(round).collect();
        let (early, late) = samples.split_at(samples.len() / 3);
        for (index, name) in MEASURES.iter().enumerate() {
            let [early, late] =
                [early, late].map(|it| it.iter().map(|it| it[index]).max().unwrap());
            println!("{name}: at most {early} in the first third, and {late} after it");
            assert!(late <= early + early / 2, "{name} grew from {early} to {late}");
        }
    }
}

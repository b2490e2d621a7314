//! A game whose rules are in `scripts/main.sy`.

use std::error::Error;
use std::fs;

#[derive(Default)]
struct Game {
    score: i64,
}

// Scripts can call every function here.
#[symbel::api]
impl Game {
    /// Adds to the score, and gives the new total.
    fn reward(&mut self, points: i64) -> i64 {
        self.score += points;
        self.score
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("Final score: {}", play("scripts")?);
    Ok(())
}

pub fn play(scripts: &str) -> Result<i64, Box<dyn Error>> {
    let loader = symbel::Loader::<Game>::new();
    if cfg!(debug_assertions) {
        // `symbel check` and editors learn the game's functions from this file.
        fs::write(format!("{scripts}/host.extern.sy"), loader.api().declarations())?;
    }
    let mut vm = symbel::Vm::new(&loader.load(&format!("{scripts}/main.sy"))?);
    let on_hit = vm.function::<(&str,), ()>("on_hit")?;

    let mut game = Game::default();
    vm.start(&mut game)?;
    on_hit.call(&mut vm, &mut game, ("goblin",))?;
    while vm.job_count(&mut game)? > 0 {
        for error in vm.tick(&mut game, 1.0 / 60.0) {
            eprintln!("{error}");
        }
    }
    Ok(game.score)
}

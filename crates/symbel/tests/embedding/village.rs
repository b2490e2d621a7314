//! The host's side of `village.sy`.

use symbel::{Loader, Outcome, Vm};

use crate::game::{Game, Sprite};

pub const VILLAGE: &str = include_str!("village.sy");

pub fn begin(vm: &mut Vm<Game>, game: &mut Game, days: i64) -> Outcome {
    vm.function::<(i64,), ()>("begin").unwrap().call(vm, game, (days,))
}

pub fn census(vm: &mut Vm<Game>, game: &mut Game) -> Outcome<String> {
    vm.function::<(), String>("census").unwrap().call(vm, game, ())
}

/// Ticks, and gives the first error.
pub fn tick(vm: &mut Vm<Game>, game: &mut Game) -> Outcome {
    vm.tick(game, 1.0 / 60.0).into_iter().next().map_or(Ok(()), Err)
}

/// Loads the village for a host that can save its sprites.
pub fn saving_loader() -> Loader<Game> {
    crate::loader(VILLAGE).with_api(|api| {
        api.saves::<Sprite>(|_, _| Vec::new(), |game, _| Ok(Sprite::new(game)));
    })
}

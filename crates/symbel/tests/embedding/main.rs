//! The embedding API, used as a game would use it. Each script runs on both engines.

mod calls;
mod edits;
mod game;
mod linking;
mod memory;
mod rollback;
mod sandbox;
mod saves;
mod sets;
mod soak;
mod tasks;
mod undo;
mod values;
mod village;

use symbel::{Engine, Error, Loader, Outcome, Stress, Vm};

use game::Game;

/// Starts `script` on each engine, collecting at every allocation, and hands it to `test`.
fn on_each_engine(script: &'static str, test: impl Fn(&mut Vm<Game>, &mut Game) -> Outcome) {
    on_each_engine_with(Stress::Full, script, test);
}

fn on_each_engine_with(
    stress: Stress,
    script: &'static str,
    test: impl Fn(&mut Vm<Game>, &mut Game) -> Outcome,
) {
    for engine in [Engine::Interpreter, Engine::NativeEager] {
        let mut vm = Vm::new(&loader(script).engine(engine).load("main.sy").unwrap());
        let mut game = Game::default();
        let output = game.output.clone();
        vm.on_output(move |text| output.lock().unwrap().push_str(text));
        vm.set_stress(stress);
        vm.start(&mut game)
            .and_then(|()| test(&mut vm, &mut game))
            .unwrap_or_else(|error| panic!("{engine:?}: {error}"));
    }
}

fn loader(script: &'static str) -> Loader<Game> {
    Loader::new().sources([("main.sy", script)])
}

/// Calls a function without arguments or result.
fn call(vm: &mut Vm<Game>, game: &mut Game, name: &str) -> Outcome {
    vm.function::<(), ()>(name).unwrap().call(vm, game, ())
}

fn refusal<T>(outcome: Result<T, Error>) -> String {
    outcome.err().expect("it is refused").to_string()
}

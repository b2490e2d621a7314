use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use symbel::debug::json;
use symbel::{Engine, Loader};

use crate::client::Game;

const COUNTER: &str = "\
int reloads;
reloaded() { reloads++; }
task count() {
    var n = 0;
    while (true) {
        n += 1;
        yield;
    }
}
main() { spawn count(); }
";

/// A game that ticks and reloads until the sender is dropped. It gives its reloads, and whether it is
/// back in the usual build.
pub fn endless(path: &std::path::Path, engine: Engine) -> (Game<(i64, bool)>, Sender<()>) {
    let ((alive, is_dropped), (has_started, started)) = (channel(), channel());
    let loader = move || Loader::<()>::new().engine(engine);
    let game = Game::host(loader, path.to_str().unwrap(), false, move |vm| {
        vm.start(&mut ()).unwrap();
        loop {
            let last = is_dropped.recv_timeout(Duration::from_millis(1));
            vm.reload_if_changed(&mut ()).unwrap();
            assert!(vm.tick(&mut (), 1.0).is_empty());
            let _ = has_started.send(());
            if last == Err(std::sync::mpsc::RecvTimeoutError::Disconnected) {
                return (
                    vm.global(&mut (), "reloads").unwrap(),
                    vm.program().code().debug_info().is_none(),
                );
            }
        }
    });
    started.recv().unwrap();
    (game, alive)
}

pub fn script(text: &str) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.sy");
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

pub fn counter() -> (tempfile::TempDir, std::path::PathBuf) {
    script(COUNTER)
}

#[test]
fn to_a_running_game_and_through_a_reload() {
    for engine in [Engine::NativeEager, Engine::Interpreter] {
        let (_folder, path) = counter();
        let (game, alive) = endless(&path, engine);
        let mut client = game.debug(json!([{ "line": 6 }]));
        assert_eq!(
            (client.halt(), client.print("n > 0")),
            ("breakpoint count:6".into(), "true".into())
        );
        client.print("n = 1000");

        let edited =
            COUNTER.replace("int reloads;", "int reloads;\n\n").replace("n += 1", "n += 500");
        symbel::write_file(&path, edited.as_bytes()).unwrap();
        client.set(json!([{ "line": 8, "condition": "reloads == 1" }]));
        client.ask("continue", json!({ "threadId": 2 }));
        assert_eq!(client.event("breakpoint")["breakpoint"]["line"], 8);
        assert_eq!(client.halt(), "breakpoint count:8");
        let before: i64 = client.print("n").parse().unwrap();
        client.go("next");
        assert_eq!((before > 1000, client.print("n")), (true, (before + 500).to_string()));
        assert_eq!(
            (client.go("stepBack"), client.print("n")),
            ("step count:8".into(), before.to_string())
        );

        client.ask("disconnect", json!({}));
        let mut second = game.attach();
        second.go("pause");
        second.ask("disconnect", json!({}));
        drop(alive);
        assert_eq!(game.end().1, (1, true));
    }
}

#[test]
fn a_game_whose_script_is_idle_can_be_paused() {
    let (_folder, path) = script("int reloads = 4; task main() { wait(1e9); }");
    let (game, _alive) = endless(&path, Engine::Native);
    let mut client = game.attach();
    assert_eq!((client.go("pause"), client.print("reloads")), ("pause ".into(), "4".into()));
    assert_eq!(client.stack(2.into()), ["main:1"]);
}

#[test]
fn bytecode_is_refused_and_runs_on() {
    let (_folder, path) = counter();
    let module = Loader::<()>::new().bytecode(path.to_str().unwrap()).unwrap();
    std::fs::write(path.with_extension("syb"), symbel::bytecode::file::encode(&module)).unwrap();
    let (game, alive) = endless(&path.with_extension("syb"), Engine::Native);
    let refusal = crate::client::Client::connect(&game.address)
        .try_ask("attach", json!({ "token": game.token }));
    assert!(refusal.unwrap_err().ends_with("bytecode cannot be debugged; load its source instead"));
    drop(alive);
    assert_eq!(game.end().1, (0, true));
}

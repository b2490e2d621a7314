//! Steps through the conformance programs, looking at all that there is, and then back.

use std::path::{Path, PathBuf};

use symbel::debug::{Json, json};
use symbel::{Loader, Stress, Vm};

use crate::client::{Client, Game};

/// How many steps are taken in each program, and how far the rest of it may run.
const STEPS: usize = 12;
const FUEL: u64 = 5_000;

fn programs(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_program = |path: &Path| path.extension().is_some_and(|it| it == "sy" || it == "dasm");
    paths
        .flat_map(|path| {
            if path.is_dir() {
                programs(&path)
            } else {
                Vec::from_iter(is_program(&path).then_some(path))
            }
        })
        .collect()
}

fn play(vm: &mut Vm) -> Vec<String> {
    vm.set_limits(symbel::Limits { fuel: symbel::Fuel::Total(FUEL), depth: 200, ..vm.limits() });
    vm.set_stress(Stress::Incremental);
    let mut errors = Vec::from_iter(vm.start(&mut ()).err());
    (0..50).for_each(|_| errors.extend(vm.tick(&mut (), 0.1)));
    errors.iter().map(ToString::to_string).collect()
}

/// Every thread's calls, with their variables.
fn everything(client: &mut Client) -> String {
    let mut seen = String::new();
    for thread in client.ask("threads", json!({}))["threads"].as_array().unwrap().iter().take(4) {
        for frame in client.frames(thread["id"].clone()).iter().take(4) {
            let locals =
                client.ask("scopes", json!({ "frameId": frame["id"] }))["scopes"][0].take();
            seen += &format!(
                "{} {} {}: {}\n",
                thread["name"],
                frame["name"],
                frame["line"],
                client.variables(locals)
            );
        }
    }
    seen
}

/// Takes a step, and tells whether the program is still there.
fn step(client: &mut Client) -> bool {
    client.ask("stepIn", json!({ "threadId": client.thread }));
    halts(client)
}

fn halts(client: &mut Client) -> bool {
    let halt = client.next_of(&["stopped", "terminated"]);
    client.thread = halt["threadId"].clone();
    client.thread != Json::Null
}

#[test]
fn debugging_changes_nothing_and_the_past_looks_as_it_did() {
    let loader = || Loader::<()>::new().require_main(true).debug_info(true);
    let all = programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance"));
    let sound =
        all.iter().map(|path| path.to_str().unwrap()).filter(|path| loader().load(path).is_ok());
    let mut count = 0;
    for path in sound {
        let plain =
            move || loader().debug_info(false).optimise(false).engine(symbel::Engine::Interpreter);
        let expected = Game::host(plain, path, false, play);
        let game = Game::host(loader, path, true, play);
        let mut client = Client::connect(&game.address);
        client.ask("attach", json!({ "token": game.token, "stopOnEntry": true }));
        client.ask("setExceptionBreakpoints", json!({ "filters": [] }));
        client.ask("configurationDone", json!({}));
        let (mut is_there, mut seen) = (halts(&mut client), Vec::new());
        while is_there && seen.len() < STEPS {
            seen.push(everything(&mut client));
            is_there = step(&mut client);
        }
        // A request for a slot starts the recording over.
        if is_there
            && client.try_ask("reverseContinue", json!({ "threadId": 1 })).is_ok()
            && halts(&mut client)
        {
            let whole = everything(&mut client) == seen[0];
            for before in seen.iter().filter(|_| whole) {
                assert_eq!(&everything(&mut client), before, "{path}");
                step(&mut client);
            }
            count += usize::from(whole);
        }
        drop(client);
        assert_eq!(game.end(), expected.end(), "{path}");
    }
    assert!(count > 20, "only {count} programs were replayed");
}

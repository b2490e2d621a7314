use std::io::Write;

use symbel::Engine;
use symbel::debug::{Json, json};

use crate::attaching::{counter, endless};
use crate::client::{Client, Game};

/// Attaches as soon as the game has noticed that the last client is gone.
fn attach_again<T>(game: &Game<T>) -> Client {
    loop {
        let mut client = Client::connect(&game.address);
        match client.try_ask("attach", json!({ "token": game.token })) {
            Ok(_) => return client,
            Err(problem) => assert_eq!(problem, "another debugger is attached to this game"),
        }
    }
}

#[test]
fn only_the_token_lets_a_client_in() {
    let (_folder, path) = counter();
    let (game, _alive) = endless(&path, Engine::Native);
    assert!(game.address.starts_with("127.0.0.1:"));
    for token in [Json::Null, "".into(), game.token[1..].into(), 7.into()] {
        let mut stranger = Client::connect(&game.address);
        assert!(
            stranger
                .try_ask("evaluate", json!({ "expression": "1" }))
                .unwrap_err()
                .contains("must come after")
        );
        assert!(
            stranger
                .try_ask("attach", json!({ "token": token }))
                .unwrap_err()
                .contains("missing or wrong")
        );
        assert_eq!(stranger.receive(), None);
    }
    let (_silent, _first) = (Client::connect(&game.address), game.attach());
    let second = Client::connect(&game.address).try_ask("attach", json!({ "token": game.token }));
    assert_eq!(second.unwrap_err(), "another debugger is attached to this game");
    assert_eq!(symbel::debug::connect(&game.address, None).unwrap().1, game.token);
}

#[test]
fn a_bad_message_closes_only_its_connection() {
    let (_folder, path) = counter();
    let (game, alive) = endless(&path, Engine::Native);
    let framed = |content: &str| format!("Content-Length: {}\r\n\r\n{content}", content.len());
    let messages = [
        "GET / HTTP/1.1\r\n\r\n".to_owned(),
        "Content-Length: 99999999999\r\n\r\n".to_owned(),
        "Content-Length: -1\r\n\r\n".to_owned(),
        "x".repeat(2000),
        framed("{"),
        framed("[]"),
        framed("null"),
        framed(&"[".repeat(10_000)),
    ];
    for message in messages {
        let mut halted = attach_again(&game);
        halted.go("pause");
        for mut client in [Client::connect(&game.address), halted] {
            client.stream.write_all(message.as_bytes()).unwrap();
            while client.receive().is_some() {}
        }
    }
    drop(alive);
    assert_eq!(game.end().1, (0, true));
}

#[test]
fn unfit_arguments_get_errors() {
    let mut client =
        Game::script("main() {\nvar a = [1];\nout a;\n}").debug(json!([{ "line": 3 }]));
    client.halt();
    let commands = "setBreakpoints stackTrace scopes variables evaluate setVariable setExpression source disassemble next stepBack goto";
    for value in [Json::Null, u64::MAX.into(), (-1).into(), "0x7fffffffffffffff".into()] {
        let keys = "threadId frameId variablesReference source sourceReference memoryReference breakpoints";
        let arguments: Json = keys.split(' ').map(|key| (key, value.clone())).collect();
        commands.split(' ').for_each(|command| {
            assert!(client.try_ask(command, arguments.clone()).is_err(), "{command} {value}")
        });
    }
    assert_eq!(client.set(json!([{ "line": u32::MAX, "column": u32::MAX }]))[0]["verified"], false);
    assert!(
        client
            .try_ask("source", json!({ "source": { "path": "Cargo.toml" }, "sourceReference": 0 }))
            .is_err()
    );
    assert_eq!(client.print("a"), "[1]");
}

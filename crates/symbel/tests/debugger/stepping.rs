use symbel::debug::json;

use crate::client::{Client, Game};

fn steps(client: &mut Client, commands: &str) -> String {
    let halts = commands.split(' ').map(|command| client.go(command).replace("step ", ""));
    halts.collect::<Vec<_>>().join(" ")
}

#[test]
fn into_over_and_out() {
    let game = Game::script(
        "int fib(int n) {
            if (n < 2) return n;
            return fib(n - 1) + fib(n - 2);
        }
        main() {
            var total = fib(3);
            for (int i = 0; i < 2; i++) {
                defer total += 1;
                total += fib(i);
            }
            var kept = [3, 1].map(fn(n) {
                return n + total;
            });
            out kept;
        }",
    );
    let mut client = game.debug(json!([{ "line": 6 }]));
    client.halt();
    assert_eq!(steps(&mut client, "stepIn stepIn stepIn stepOut"), "fib:2 fib:3 fib:2 main:7");
    assert_eq!(
        steps(&mut client, "next next next next next next next stepIn stepOut"),
        "main:9 main:8 main:7 main:9 main:8 main:7 main:11 fn in main:12 main:14"
    );
    drop(client);
    assert_eq!(game.end().0, "[8, 6]");
}

const GUARDS: &str = "\
task int walk(int steps) {
    var left = steps;
    while (left > 0) {
        yield;
        left--;
    }
    return steps;
}
task patrol(string name) {
    var walked = walk(2);
    wait(3.0);
    out name, walked;
}
state Idle {
    push Alert;
    pop;
}
state Alert {
    var fear = 7;
    wait(20.0);
    pop;
}
job? sleeper;
main() {
    spawn patrol(\"a\");
    spawn patrol(\"b\");
    spawn Idle;
    sleeper = spawn patrol(\"c\");
    sleeper!.paused = true;
}
";

#[test]
fn a_step_follows_its_job_across_yields() {
    let game = Game::script(GUARDS);
    let mut client = game.debug(json!([{ "line": 10, "condition": "name == \"b\"" }]));
    assert_eq!(client.halt(), "breakpoint patrol:10");
    assert_eq!(steps(&mut client, "stepIn next next next"), "walk:2 walk:3 walk:4 walk:5");
    assert_eq!((client.thread.clone(), client.print("left")), (json!(3), "2".into()));
    assert_eq!(steps(&mut client, "stepOut next"), "patrol:11 patrol:12");
    assert_eq!(
        (client.show("Locals"), game.output()),
        ("name = \"b\"; walked = 2".into(), "a2".into())
    );
    // The job ends, and so does the step, at the next statement of any.
    assert_eq!(steps(&mut client, "next"), "state Alert:21");
}

#[test]
fn jobs_are_threads_with_their_states() {
    let game = Game::script(GUARDS);
    let mut client = game.attach();
    let filters =
        json!({ "filters": [], "filterOptions": [{ "filterId": "states", "condition": "Alert" }] });
    client.ask("setExceptionBreakpoints", filters);
    client.ask("configurationDone", json!({}));
    assert_eq!(client.halt(), "breakpoint state Alert:18");
    let threads = client.ask("threads", json!({}));
    let names: Vec<_> = threads["threads"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        names,
        ["main", "job 1: patrol", "job 2: patrol", "job 3: Alert < Idle", "job 4: patrol"]
    );
    assert_eq!(client.stack(4.into()), ["state Alert:18", "state Idle:15"]);
    assert_eq!(client.stack(2.into()), ["walk:4", "patrol:10"]);
    assert_eq!(client.stack(5.into()), ["patrol:10"]);
    assert!(client.stack(1.into()).is_empty());

    // A suspended job's variables can be read and set.
    client.thread = 2.into();
    assert_eq!(client.show("Locals"), "steps = 2; left = 1");
    assert_eq!(
        (client.print("steps = 40"), client.print("sleeper.paused")),
        ("40".into(), "true".into())
    );
    drop(client);
    assert_eq!(game.end().0, "a40b2");
}

#[test]
fn a_pause_halts_an_endless_loop() {
    let game = Game::script("bool going = true;\nmain() {\nwhile (going) {}\nout \"done\";\n}");
    let mut client = game.debug(json!([]));
    assert_eq!(
        client.try_ask("stackTrace", json!({ "threadId": 1 })).unwrap_err(),
        "the game is running; pause it first"
    );
    assert!(client.go("pause").starts_with("pause main:"));
    assert_eq!(client.go("next"), "step main:3");
    client.print("going = false");
    drop(client);
    assert_eq!(game.end().0, "done");
}

#[test]
fn assembly_has_registers_and_a_listing() {
    let text = "func _Main {\n mov r3, 2\n mov r0, \"n\"\nagain:\n dec r3\n jg r3, 0, again\n out r0, r3\n}";
    let game = Game::file("main.dasm", text);
    let mut client = game.attach();
    client.ask(
        "setBreakpoints",
        json!({ "source": { "path": "main.dasm" }, "breakpoints": [{ "line": 3 }] }),
    );
    client.ask("configurationDone", json!({}));
    assert_eq!(client.halt(), "breakpoint _Main:3");
    assert_eq!(steps(&mut client, "next next next next"), "_Main:5 _Main:6 _Main:5 _Main:6");
    assert_eq!(client.show("Registers"), "r0 = \"n\"; r3 = 0");

    let here = client.frames(1.into())[0]["instructionPointerReference"].clone();
    let listing = client.ask(
        "disassemble",
        json!({ "memoryReference": here, "instructionOffset": -50, "instructionCount": 100 }),
    );
    let rows = listing["instructions"].as_array().unwrap();
    assert_eq!((rows.len(), &rows[0]["presentationHint"]), (100, &json!("invalid")));
    assert_eq!((&rows[50]["address"], &rows[50]["line"]), (&here, &json!(6)));
    assert!(rows[50]["instruction"].as_str().unwrap().contains("lt 0, r0"), "{}", rows[50]);

    let last = rows.iter().find(|row| row["line"] == 7).unwrap();
    client.ask(
        "setInstructionBreakpoints",
        json!({ "breakpoints": [{ "instructionReference": last["address"] }] }),
    );
    client.print("r3 = -5");
    assert_eq!(client.go("continue"), "instruction breakpoint _Main:7");
    drop(client);
    assert_eq!(game.end().0, "n-5");
}

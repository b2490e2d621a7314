use symbel::Loader;
use symbel::debug::json;

use crate::client::Game;

const COUNT: &str = "\
int twice(int n) {
    return n * 2;
}

main() {
    // A comment.

    for (var i in 0..6) {
        out twice(i), ' ' - ' ';
    }
    var items = [1];
    out items[twice(1)];
}
";

#[test]
fn one_on_a_line_without_a_statement_moves_and_says_so() {
    let game = Game::script(COUNT);
    let mut client = game.attach();
    let answers =
        client.set(json!([{ "line": 6 }, { "line": 14 }, { "line": 9, "condition": "i >" }]));
    assert_eq!(answers[0]["line"], 8);
    assert_eq!(answers[0]["message"], "moved to line 8, as line 6 has no statement");
    assert_eq!(answers[1]["message"], "no statement follows this line");
    assert_eq!(answers[2]["verified"], false);
    client.ask("configurationDone", json!({}));
    assert_eq!(client.halt(), "breakpoint main:8");
}

#[test]
fn conditions_counts_and_messages() {
    let game = Game::script(COUNT);
    let mut client = game.debug(json!([
        { "line": 2, "hitCondition": "% 3", "logMessage": "{{n}} is {n}, halved {n / 2.0:.2}" },
        { "line": 9, "condition": "i % 2 == 1", "hitCondition": ">= 2" },
    ]));
    assert_eq!((client.halt(), client.print("i")), ("breakpoint main:9".into(), "3".into()));
    assert_eq!(game.output(), "002040");
    assert_eq!(
        (client.go("continue"), client.print("i")),
        ("breakpoint main:9".into(), "5".into())
    );
    client.go("continue");
    assert_eq!(client.console, "{n} is 2, halved 1.00\n{n} is 5, halved 2.50\n");
}

#[test]
fn a_condition_that_fails_halts_and_tells_why() {
    let mut client = Game::script(COUNT).debug(json!([{ "line": 9, "condition": "twice(i) > 4" }]));
    assert_eq!(client.halt(), "breakpoint main:9");
    assert!(client.console.contains("cannot assign, or call"), "{}", client.console);
}

#[test]
fn functions_and_errors() {
    let game = Game::script(COUNT);
    let mut client = game.attach();
    let wishes = json!({ "breakpoints": [{ "name": "twice", "condition": "n == 4" }, { "name": "thrice" }] });
    let answers = client.ask("setFunctionBreakpoints", wishes);
    assert_eq!(
        answers["breakpoints"][1]["message"],
        "the program has no function or state `thrice`"
    );
    client.ask("configurationDone", json!({}));
    assert_eq!(client.halt(), "function breakpoint twice:2");
    assert_eq!(client.stack(1.into()), ["twice:2", "main:9"]);
    assert_eq!(client.go("continue"), "exception main:12");
    let error = client.ask("exceptionInfo", json!({ "threadId": 1 }));
    assert_eq!(error["description"], "index 2 is out of bounds for an array of length 1");
    assert_eq!(client.print("$\"{items} {twice(4)}\""), "\"[1] 8\"");
    client.ask("continue", json!({ "threadId": 1 }));
    client.event("terminated");
}

#[test]
#[cfg(unix)]
fn paths_match_through_links_and_either_separator() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
    std::fs::create_dir(&real).unwrap();
    std::fs::write(real.join("main.sy"), format!("\u{feff}{}", COUNT.replace('\n', "\r\n")))
        .unwrap();
    std::fs::write(folder.path().join("main.sy"), COUNT).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let game = Game::host(Loader::<()>::new, real.join("main.sy").to_str().unwrap(), true, |vm| {
        vm.start(&mut ())
    });

    let mut client = game.attach();
    let mut binds = |path: &str| {
        let arguments = json!({ "source": { "path": path }, "breakpoints": [{ "line": 2 }] });
        client.ask("setBreakpoints", arguments)["breakpoints"][0]["verified"] == true
    };
    let linked = link.join("main.sy").to_str().unwrap().to_owned();
    assert!(
        binds(&linked.replace('/', "\\")) && binds("C:\\game\\real\\main.sy") && binds(&linked)
    );
    assert!(!binds(folder.path().join("main.sy").to_str().unwrap()));
    client.ask("configurationDone", json!({}));
    assert_eq!(client.halt(), "breakpoint twice:2");
    assert_eq!(client.frames(1.into())[0]["source"]["path"], linked);
}

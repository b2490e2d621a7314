//! `symbel debug` and `symbel run --debug`.

use std::io::{BufRead, BufReader, Write};

use crate::support::{Project, Run};

const GAME: &str = "\
import tools;
int total;

task count(string name) {
    for (var i in 1..4) {
        total += twice(i);
        out name, i, end;
        yield;
    }
}

main() {
    spawn count(\"n\");
}
";

fn project() -> Project {
    Project::new(&[("main.sy", GAME), ("tools.sy", "int twice(int n) {\n    return n * 2;\n}\n")])
}

#[test]
fn a_session_at_the_prompt() {
    let commands = "b 3\nb tools.sy:2 if n == 2\nb nowhere\nc\nn\n\ninfo locals\nd 1\nc\nbt\nup\np total + i\n\
        set total = 100\ni threads\ni b\nl\nfinish\nrn\nrc\np nothing\nwhat\ndisas\nd\ndprintf main.sy:8, total {total}\nc\nc\n";
    let session = project().pipe("debug main.sy", commands).ok();
    // An address depends on the size of the library.
    let words =
        session.split(' ').map(|word| if word.starts_with("0x") { "ADDRESS" } else { word });
    insta::assert_snapshot!(words.collect::<Vec<_>>().join(" "));
}

#[test]
fn what_cannot_be_debugged_is_an_error() {
    let project = Project::script("main() { out 1 }");
    let run = project.run("debug main.sy");
    assert!(run.status == 2 && run.err.starts_with("error: missing `;`"), "{run}");
    let run = project.run("debug --attach 127.0.0.1");
    assert!(
        run.status == 2 && run.err.starts_with("error: cannot reach a game at 127.0.0.1"),
        "{run}"
    );
}

#[test]
fn it_attaches_and_leaves_the_game_running() {
    let project = project();
    let command = |args: &str| {
        project.command(args).env("SYMBEL_DEBUG_DIR", project.path("tokens")).spawn().unwrap()
    };
    let (mut game, mut line) = (command("run --debug 0 main.sy"), String::new());
    BufReader::new(game.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.trim().strip_prefix("waiting for a debugger at ").unwrap();

    let mut client = command(&format!("debug --attach {address}"));
    client.stdin.take().unwrap().write_all(b"b count\nc\nset name = \"m\"\n").unwrap();
    let session = Run::from(client.wait_with_output().unwrap()).ok();
    assert!(session.contains("Breakpoint 1.\n[job 1]\ncount at main.sy:5\n"), "{session}");
    assert_eq!(Run::from(game.wait_with_output().unwrap()).ok(), "m1\nm2\nm3\n");
}

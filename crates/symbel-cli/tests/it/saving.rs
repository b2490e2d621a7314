//! `symbel run` with `--save`, `--restore` and `--watch`.

use std::io::{BufRead, BufReader};

use crate::support::{ENGINES, Project};

const SCENE: &str = r#"
task say(string line) { out line, end; yield; }
task main() { say("one"); say("two"); say("three"); }"#;

#[test]
fn a_run_goes_on_from_its_save_after_an_edit() {
    for engine in ENGINES {
        let project = Project::script(SCENE);
        assert_eq!(project.run("run --ticks 2 --save game main.sy").ok(), "one\ntwo\n");
        project.write("main.sy", SCENE.replace("say(\"one\");", "say(\"zero\"); say(\"one\");"));
        assert_eq!(
            project.run(&format!("run --engine {engine} --restore game main.sy")).ok(),
            "three\n"
        );
    }
}

#[test]
fn what_cannot_be_restored_is_told() {
    let project = Project::script(SCENE);
    project.run("run --ticks 2 --save game main.sy").ok();
    project.write("main.sy", SCENE.replace("say(\"two\");", ""));
    let runs = ["--restore game", "--restore game --drop-losses", "--restore main.sy"];
    insta::assert_snapshot!(runs.map(|args| project.run(&format!("run {args} main.sy")).to_string()).concat(), @r"
    [status 2]
    error: game: the game cannot be carried over into this program:
      a job waits in the task `main`, at a place that cannot be found beyond doubt
    help: declare a rename with `@was(old)`, or go on without these with --drop-losses
    [status 0]
    warning: dropped: a job waits in the task `main`, at a place that cannot be found beyond doubt
    [status 2]
    error: main.sy: this is not a Symbel save
    ");
}

#[test]
fn a_failed_run_leaves_the_last_save() {
    let project = Project::new(&[("main.sy", "main() { fail(\"no\"); }"), ("game", "last")]);
    assert_eq!(project.run("run --save game main.sy").status, 1);
    assert_eq!(project.read("game"), "last");
}

#[test]
fn slots_lie_beside_the_program() {
    let script = "task main() { if (!load(\"a\")) save(\"a\"); out resumed_from_save(); }";
    let project = Project::new(&[("game/main.sy", script)]);
    assert_eq!(project.run("run game/main.sy").ok(), "false");
    assert!(project.path("game/saves/a.save").is_file());
    assert_eq!(project.run("run game/main.sy").ok(), "true");
}

#[test]
fn watching_survives_a_broken_edit() {
    let script = "var n = 0; main() { n = 7; out \"ready\", end; }";
    let project = Project::script(script);
    // The ticks end a run that never sees the edits.
    let mut child = project.command("run --watch --ticks 3600 main.sy").spawn().unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut err = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(out.next().unwrap(), "ready");
    project.write("main.sy", format!("{script} reloaded() {{"));
    assert!(err.any(|line| line == "not reloaded; the old code runs on"));
    project.write("main.sy", format!("{script} reloaded() {{ out n, end; exit(3); }}"));
    assert_eq!(out.next().unwrap(), "7");
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

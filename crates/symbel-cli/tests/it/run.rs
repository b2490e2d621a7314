use std::io::Read;

use insta::assert_snapshot;

use crate::support::{ENGINES, Project, Run};

/// Runs a script on both engines, which must agree.
fn run(script: &str, options: &str, input: impl AsRef<[u8]>) -> Run {
    let project = Project::script(script);
    let [native, interp] =
        ENGINES.map(|engine| project.pipe(&format!("run --engine {engine} {options}"), &input));
    assert_eq!(native, interp);
    native
}

const ECHO: &str =
    r#"task main() { while (var line = read_line()) out [line], " at ", time() < 0.02, end; }"#;

#[test]
fn arguments_after_the_file_go_to_the_script() {
    let out = run("main() { out args(), end; }", "main.sy --seed 3 -h two", "").ok();
    assert_eq!(out, "[\"--seed\", \"3\", \"-h\", \"two\"]\n");
}

#[test]
fn the_seed_starts_the_random_sequence() {
    let script = "main() { var first = random(); seed(-7); out first == random(); }";
    assert_eq!(run(script, "--seed -7 main.sy", "").ok(), "true");
    assert_eq!(run(script, "main.sy", "").ok(), "false");
}

#[test]
fn the_status_is_the_script_s_exit_code() {
    for (code, status) in [(0, 0), (7, 7), (256, 1)] {
        let script = format!("main() {{ out 1; exit({code}); }}");
        assert_eq!(run(&script, "main.sy", ""), Run { status, out: "1".into(), err: "".into() });
    }
}

#[test]
fn a_run_time_error_has_its_place_and_trace() {
    let script =
        "int third(int[] items) {\n    return items[2];\n}\nmain() { out 1, end, third([1]); }";
    assert_snapshot!(run(script, "main.sy", ""));
}

#[test]
fn a_program_that_cannot_start_gives_status_2() {
    assert_snapshot!(run("main() { out tiem(); }", "main.sy", ""));
    assert_snapshot!(run("int n;", "main.sy", ""));
    for options in
        ["absent.sy", "absent.dasm", "absent.syb", "--fuel lots main.sy", "--nope main.sy", ""]
    {
        let run = run("main() {}", options, "");
        assert!(run.status == 2 && run.out.is_empty() && run.err.starts_with("error"), "{run}");
    }
}

#[test]
fn limits_stop_a_script() {
    assert_snapshot!(run("main() { while (true) {} }", "--fuel 1000 main.sy", ""));
    let hoarder = "main() { int[] all; while (true) all.push(1); }";
    assert_snapshot!(run(hoarder, "--max-memory 4MiB main.sy", ""));
}

#[test]
fn ticks_go_on_until_no_job_is_left_or_the_limit() {
    let script =
        "task main() { for (var i in 0..5) { out i; yield; } out \" \", round(1 / delta()); }";
    assert_eq!(run(script, "main.sy", "").ok(), "01234 60.0");
    assert_eq!(run(script, "--ticks 2 main.sy", "").ok(), "01");
}

#[test]
fn a_failed_job_does_not_stop_the_others() {
    let script = r#"task bad() { fail("oh"); }
task good() { wait(1.0); out "done", end; }
main() { spawn bad(); spawn good(); }"#;
    assert_snapshot!(run(script, "main.sy", ""));
}

#[test]
fn transitions_can_be_logged() {
    let script = "state A { next B; } state B { pop; } main() { spawn A; }";
    assert_snapshot!(run(script, "--trace-states main.sy", ""));
}

#[test]
fn lines_from_a_pipe_come_without_a_tick_between() {
    let expected = "[\"one\"] at true\n[\"\"] at true\n[\"é\"] at true\n";
    assert_eq!(run(ECHO, "main.sy", "one\n\né\n").ok(), expected);
    assert_eq!(run(ECHO, "main.sy", "\u{feff}one\r\n\r\né").ok(), expected);
}

#[test]
fn a_file_is_the_same_as_any_editor_saves_it() {
    let source =
        "// A note.\nint crème = 1;\nmain() {\n    out crème, \"\"\"\n    a\n    b\"\"\";\n}\n";
    let assembly = "; A note.\nfunc _Main {\n    out 1\n    out \"a\\nb\"\n}\n";
    let project = Project::new(&[]);
    for (file, text) in [("main.sy", source), ("main.dasm", assembly)] {
        for variant in [
            format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
            text.replace("    ", "\t"),
            text.replacen('è', "e\u{300}", 1),
        ] {
            project.write(file, variant);
            assert_eq!(project.run(&format!("run {file}")).ok(), "1a\nb");
        }
        project.write(file, text.replace('\n', "\r"));
    }
    assert_eq!(project.run("run main.dasm").ok(), "1a\nb");
    assert!(project.run("check main.sy").err.starts_with("error: this line ends in a CR alone"));
}

#[test]
fn what_is_not_utf_8_is_named_as_such() {
    let project = Project::script(ECHO);
    project.write("old.sy", b"main() { out \"\xe9\"; }");
    project.write("old.dasm", b"; \xe9\nfunc _Main {\n}\n");
    for (args, status) in
        [("run main.sy", 0), ("run old.sy", 2), ("run old.dasm", 2), ("fmt old.sy", 2)]
    {
        let run = project.pipe(args, b"caf\xe9\n");
        assert!(run.status == status && run.err.contains("UTF-8"), "{args}: {run}");
    }
}

#[test]
fn a_reader_that_leaves_ends_the_script_quietly() {
    let project = Project::script("main() { while (true) out 1, end; }");
    let mut child = project.command("run main.sy").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    Run::from(child.wait_with_output().unwrap()).ok();
}

#[test]
fn files_and_the_clock_are_granted() {
    let script = r#"main() { out read_file("a.txt"), read_file("b.txt"), clock() >= 0; }"#;
    let project = Project::new(&[("main.sy", script), ("a.txt", "\u{feff}text ")]);
    assert_eq!(project.run("run main.sy").ok(), "text nonetrue");
}

#[test]
fn shells_learn_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Project::new(&[]).run(&format!("completions {shell}")).ok();
        assert!(script.contains("disasm") && script.contains("max-memory"), "{shell}");
    }
}

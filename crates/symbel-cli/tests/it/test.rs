use insta::assert_snapshot;

use crate::support::{ENGINES, Project};

const TESTS: &str = r#"int count;
test "first" { count++; out "unseen"; assert(count == 1); }
test "second" { count++; assert(count == 1); }
test "broken" { out "count is ", count, end; assert(count == 1, "no count"); }"#;

#[test]
fn each_test_has_a_vm_and_only_failures_show_their_output() {
    let project = Project::script(TESTS);
    let [native, interp] = ENGINES.map(|it| project.run(&format!("test --engine {it} main.sy")));
    assert_eq!(native, interp);
    assert_snapshot!(native);
}

#[test]
fn a_filter_picks_tests() {
    let out = Project::script(TESTS).run("test --filter sec main.sy").ok();
    assert_eq!(out, "ok   main.sy: second\n1 passed, 0 failed\n");
}

#[test]
fn a_folder_s_imported_files_are_tested_once() {
    let project =
        Project::new(&[("game/main.sy", "import dice;"), ("game/dice.sy", "test \"rolls\" {}")]);
    assert!(project.run("test").ok().ends_with("rolls\n1 passed, 0 failed\n"));
}

#[test]
fn a_compile_error_gives_status_2() {
    assert_eq!(Project::script("test \"t\" { nope(); }").run("test").status, 2);
}

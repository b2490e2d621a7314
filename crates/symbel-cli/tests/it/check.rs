use insta::assert_snapshot;

use crate::support::Project;

#[test]
fn nothing_runs_and_no_main_is_needed() {
    let project = Project::new(&[("main.sy", "main() { out 1 / 0; }"), ("part.sy", "int n;")]);
    assert_eq!(project.run("check main.sy part.sy").ok(), "");
}

#[test]
fn every_file_is_reported_with_its_tests() {
    let project =
        Project::new(&[("a.sy", "int n = \"one\";"), ("b.sy", "test \"t\" { asert(true); }")]);
    assert_snapshot!(project.run("check a.sy b.sy"));
}

#[test]
fn the_host_s_declarations_stand_in_for_the_host() {
    let project = Project::script("main() { out roll(6); }");
    assert_eq!(project.run("check main.sy").status, 2);
    project.write("host.extern.sy", "extern int roll(int sides);");
    project.run("check main.sy").ok();
}

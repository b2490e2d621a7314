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

#[test]
fn a_missing_file_and_a_missing_library_are_named() {
    let project = Project::script("symbol Room Hall {}");
    assert_snapshot!(project.run("check absent.sy main.sy"));
}

/// So an editor shows no errors in it, and a project may keep an edited copy.
#[test]
fn the_story_library_is_an_ordinary_program() {
    let project = Project::script("import story; import story.*; symbol Room Hall {}");
    symbel::LIBRARIES.iter().for_each(|(path, text)| project.write(path, text));
    project.run("check story.sy main.sy").ok();
}

#[test]
fn a_file_that_is_named_after_the_library_imports_the_library() {
    Project::new(&[("story.sy", "import story; symbol Room Hall {}")]).run("check story.sy").ok();
}

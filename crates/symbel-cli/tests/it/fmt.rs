use insta::assert_snapshot;

use crate::support::Project;

const MESSY: &str = "main(){\nout \"\"\"\n  a\n  \"\"\";// why\n}";

fn tidy() -> String {
    symbel_syntax::format(MESSY).unwrap()
}

#[test]
fn a_folder_s_own_sources_are_formatted() {
    let files = ["a.sy", "npc/b.sy", ".cache/c.sy", "target/d.sy", "notes.txt"];
    let project = Project::new(&files.map(|path| (path, MESSY)));
    let check = project.run("fmt --check");
    assert_eq!((check.status, check.out.replace('\\', "/")), (1, "./a.sy\n./npc/b.sy\n".into()));
    assert_eq!(project.read("a.sy"), MESSY);

    assert_eq!(project.run("fmt").ok(), "");
    assert_eq!(files.map(|path| project.read(path) == tidy()), [true, true, false, false, false]);
    assert_eq!(project.run("fmt --check").ok(), "");
}

#[test]
fn a_file_that_does_not_parse_is_left_alone() {
    let project = Project::new(&[("a.sy", "main(){out 1}"), ("b.sy", MESSY)]);
    assert_snapshot!(project.run("fmt a.sy b.sy"));
    assert_eq!([project.read("a.sy"), project.read("b.sy")], ["main(){out 1}".into(), tidy()]);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new(&[]);
    assert_eq!(project.pipe("fmt -", MESSY).ok(), tidy());
    assert_eq!(project.pipe("fmt --check -", MESSY).status, 1);
    assert_eq!(project.pipe("fmt --check -", tidy()).ok(), "");
}

#[test]
fn a_windows_file_stays_one() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let project = Project::script(&windows(MESSY));
    project.run("fmt main.sy").ok();
    assert_eq!(project.read("main.sy"), windows(&tidy()));
    project.run("fmt --check main.sy").ok();
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("real/tool.sy", MESSY), ("locked.sy", MESSY)]);
    fs::set_permissions(project.path("real/tool.sy"), Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(project.path("locked.sy"), Permissions::from_mode(0o444)).unwrap();
    symlink("real/tool.sy", project.path("link.sy")).unwrap();
    symlink("..", project.path("real/up")).unwrap();

    assert_eq!(project.run("fmt").err, "error: ./locked.sy: the file is read-only\n");
    assert!(project.path("link.sy").is_symlink());
    assert_eq!(project.read("real/tool.sy"), tidy());
    assert_eq!(fs::metadata(project.path("link.sy")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(project.path("real")).unwrap().count(), 2);
}

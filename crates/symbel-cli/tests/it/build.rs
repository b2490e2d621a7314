//! `symbel build` and `symbel disasm`.

use std::fs;

use insta::assert_snapshot;

use crate::support::{ENGINES, Project, repository};

const SCRIPT: &str = "main() {\n    out 6 * 7, end;\n    out args()[0];\n}\n";

#[test]
fn a_built_file_runs_as_its_source_does() {
    let project = Project::script(SCRIPT);
    project.run("build main.sy").ok();
    for engine in ENGINES {
        let run = |file| project.run(&format!("run --engine {engine} {file}"));
        assert_eq!(run("main.syb"), run("main.sy"));
    }
    project.run("build main.sy --strip -o bare.syb").ok();
    assert_snapshot!(project.run("run bare.syb"));
}

#[test]
fn a_listing_shows_the_source_and_assembles_back() {
    let project = Project::script(SCRIPT);
    let listing = project.run("disasm main.sy").ok();
    assert!(listing.contains("out 6 * 7, end;"), "{listing}");
    project.write("listing.dasm", listing);
    let [first, second] = ["main.sy", "listing.dasm"].map(|file| {
        project.run(&format!("build {file} -o out.syb")).ok();
        fs::read(project.path("out.syb")).unwrap()
    });
    assert_eq!(first, second);
    assert_eq!(project.run("run listing.dasm x").ok(), "42\nx");
}

#[test]
fn source_is_never_overwritten() {
    let project = Project::script(SCRIPT);
    assert_snapshot!(project.run("build main.sy -o main.sy"));
    assert_eq!(project.read("main.sy"), SCRIPT);
}

#[test]
fn a_damaged_file_is_refused() {
    let project = Project::script(SCRIPT);
    project.run("build main.sy").ok();
    let bytes = fs::read(project.path("main.syb")).unwrap();
    project.write("main.syb", &bytes[..bytes.len() - 1]);
    let [run, disasm] = ["run main.syb", "disasm main.syb"].map(|args| project.run(args));
    assert_eq!(run, disasm);
    assert!(run.status == 2 && run.err.starts_with("error: main.syb: "), "{run}");
}

/// The file stays as it is: every later release must run it.
#[test]
fn bytecode_of_version_1_runs() {
    let fixture = |name| fs::read(repository().join("tests/saves").join(name)).unwrap();
    let project = Project::new(&[]);
    for name in ["version-1.syb", "version-1.save", "version-1.out"] {
        project.write(name, fixture(name));
    }
    for engine in ENGINES {
        let run = project.run(&format!(
            "run --engine {engine} --ticks 100 --restore version-1.save version-1.syb"
        ));
        assert_eq!(run.ok(), project.read("version-1.out"));
    }
}

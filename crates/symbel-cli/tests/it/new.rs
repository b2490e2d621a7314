use insta::assert_snapshot;

use crate::support::{ENGINES, Project, repository};

#[path = "../../templates/rust/main.rs"]
#[allow(dead_code, reason = "its `main` needs the project as the current folder")]
mod host;

#[test]
fn the_script_and_the_story_run_and_are_formatted() {
    for (template, input, ending) in [
        ("script", "", "The monster falls."),
        ("story", "get match\nn\nkindle beacon\n", "The ship is saved"),
    ] {
        let project = Project::new(&[]);
        project.run(&format!("new game --template {template}")).ok();
        for engine in ENGINES {
            let out = project.pipe(&format!("run --engine {engine} game/main.sy"), input).ok();
            assert!(out.contains(ending), "{out}");
        }
        project.run("test game").ok();
        project.run("fmt --check game").ok();
    }
}

#[test]
fn the_rust_host_runs_its_script() {
    let project = Project::new(&[]);
    project.run("new 3D.Game -t rust").ok();
    project.run("check 3D.Game/scripts/main.sy").ok();
    project.run("fmt --check").ok();
    let declarations = project.read("3D.Game/scripts/host.extern.sy");
    assert_eq!(host::play(project.path("3D.Game/scripts").to_str().unwrap()).unwrap(), 13);
    assert_eq!(project.read("3D.Game/scripts/host.extern.sy"), declarations);

    let manifest = project.read("3D.Game/Cargo.toml");
    assert!(manifest.contains("name = \"game-3d-game\""), "{manifest}");
    let sources = manifest.split("path = \"").nth(1).unwrap().split('"').next().unwrap();
    assert_eq!(
        std::fs::canonicalize(sources).unwrap(),
        repository().join("crates/symbel").canonicalize().unwrap()
    );
}

#[test]
fn a_repository_s_address_stays_text() {
    let project = Project::new(&[]);
    project.run(r#"new game -t rust --git file:///a\b"c"#).ok();
    assert!(project.read("game/Cargo.toml").contains(r#"symbel = { git = "file:///a\\b\"c" }"#));
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::new(&[("game/scripts/main.sy", "mine")]);
    assert_snapshot!(project.run("new game -t rust").to_string().replace('\\', "/"));
    assert_eq!(project.read("game/scripts/main.sy"), "mine");
    assert!(!project.path("game/Cargo.toml").exists());
}

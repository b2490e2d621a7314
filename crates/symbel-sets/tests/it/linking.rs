//! One program of three crates, built every way: it must print the same each time.

use crate::toolchain::{Build, Linker, fixtures, stderr, stdout};
use std::process::Command;

fn check(options: &[&str], program_options: &[&[&str]]) {
    let build = Build::new(options);
    build.library("crates/base.rs", &["symbel_sets"]);
    // These two reach `symbel-sets` only through the re-export in `base`.
    build.library("crates/extra.rs", &["base"]);
    let expected = std::fs::read_to_string(fixtures().join("crates/app.out")).unwrap();
    for &options in program_options {
        for linker in [Linker::Bfd, Linker::Lld] {
            let mut rustc = build.rustc("crates/app.rs", &["base", "extra"]);
            stdout(rustc.args(options).args(linker.rustc_options()));
            linker.assert_linked(&build.path("app"));
            let output = stdout(&mut Command::new(build.path("app")));
            assert_eq!(output, expected, "with {linker:?} and {options:?}");
        }
    }
}

const COLLECT: &str = "-Clink-arg=-Wl,--gc-sections,-z,start-stop-gc";

#[test]
fn debug() {
    check(&[], &[&[COLLECT], &["-Clink-arg=-Wl,--no-gc-sections"]]);
}

#[test]
fn release_and_thin_lto() {
    check(&["-O"], &[&[COLLECT], &[COLLECT, "-Clto=thin"]]);
}

#[test]
fn fat_lto() {
    check(&["-O", "-Ccodegen-units=1"], &[&[COLLECT, "-Clto=fat"]]);
}

#[test]
fn the_constructor_back_end() {
    check(&["--cfg=symbel_sets_constructors"], &[&[COLLECT]]);
}

#[test]
fn two_sets_never_share_a_section() {
    let build = Build::new(&[]);
    for name in ["one", "two"] {
        let mut rustc = build.rustc("crates/twin.rs", &["symbel_sets"]);
        stdout(rustc.args(["--crate-type=rlib", "--crate-name", name]));
    }
    let rustc = || build.rustc("crates/twins.rs", &["symbel_sets", "one", "two"]);
    assert!(stderr(&mut rustc()).contains("symbel_set_declared_once_twin"));

    // Where a link lets the second definition through, the index refuses it.
    stdout(rustc().arg("-Clink-arg=-Wl,--allow-multiple-definition"));
    let panic = stderr(&mut Command::new(build.path("twins")));
    assert!(
        panic.contains("crates/twin.rs:3 and crates/twin.rs:3 have the same section"),
        "{panic}"
    );
}

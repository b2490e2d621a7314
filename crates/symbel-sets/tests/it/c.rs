//! The C header, alone and with Rust.

use crate::toolchain::{Build, Linker, cc, fixtures, stderr, stdout};
use std::process::Command;

#[test]
fn a_program_with_no_rust() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let expected = std::fs::read_to_string(fixtures().join("c/alone.out")).unwrap();
    let collect = ["-O2", "-fdata-sections", "-Wl,--gc-sections,-z,start-stop-gc"];
    let builds: [(Linker, &[&str]); 6] = [
        (Linker::Bfd, &["-O0"]),
        (Linker::Lld, &["-O0"]),
        (Linker::Bfd, &collect),
        (Linker::Lld, &collect),
        (Linker::Bfd, &["-O3", "-flto", "-Wl,--gc-sections"]),
        (Linker::Bfd, &["-O2", "-fno-pie", "-no-pie"]),
    ];
    for (linker, options) in builds {
        let mut cc = cc();
        cc.args(["-std=c11", "c/alone.c", "c/tools.c"]).args(options).args(linker.options());
        stdout(cc.arg("-o").arg(&program));
        linker.assert_linked(&program);
        assert_eq!(
            stdout(&mut Command::new(&program)),
            expected,
            "with {linker:?} and {options:?}"
        );
    }
}

#[test]
fn c_and_rust_share_a_set() {
    let build = Build::new(&[]);
    let object = build.path("shared.o");
    let compile_c = |options: &[&str]| {
        stdout(cc().args(["-O2", "-c", "c/shared.c", "-o"]).arg(&object).args(options))
    };
    let rustc = || {
        let mut rustc = build.rustc("c/shared.rs", &["symbel_sets"]);
        rustc.arg(format!("-Clink-arg={}", object.display()));
        rustc
    };
    let expected = std::fs::read_to_string(fixtures().join("c/shared.out")).unwrap();
    compile_c(&[]);
    for (linker, level) in [(Linker::Bfd, "-Copt-level=0"), (Linker::Lld, "-O")] {
        stdout(rustc().arg(level).args(linker.rustc_options()));
        assert_eq!(stdout(&mut Command::new(build.path("shared"))), expected, "with {linker:?}");
    }

    compile_c(&["-DEXTRA_FIELD"]);
    stdout(&mut rustc());
    let panic = stderr(&mut Command::new(build.path("shared")));
    assert!(panic.contains("set `Spell` is linked wrongly: `"), "{panic}");
    assert!(panic.contains("takes 32 bytes, not 24"), "{panic}");
}

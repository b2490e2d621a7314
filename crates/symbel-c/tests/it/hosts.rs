//! Builds each host against the static and the shared library, and runs it on both engines.
//!
//! `SYMBEL_RUNNER` is a command to run them under, such as Valgrind.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const STRICT: [&str; 6] = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror", "-O1"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Cargo builds the libraries beside this test.
fn libraries() -> PathBuf {
    env::current_exe().unwrap().with_file_name("")
}

pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}\n{stderr}", output.status);
    stdout
}

pub fn compiler(name: &str, standard: &str) -> Command {
    let mut command = Command::new(name);
    command.current_dir(root().join("tests/hosts")).arg(standard).args(STRICT);
    command.arg("-I").arg(root().join("include"));
    command.arg("-I").arg(root().join("../symbel-sets/include"));
    command
}

pub fn link_shared<'a>(compiler: &'a mut Command, program: &Path) -> &'a mut Command {
    // By its path, since Cargo puts a folder that may hold an older copy first on the search path.
    let library = libraries().join(format!("libsymbel_c_tested{}", env::consts::DLL_SUFFIX));
    compiler.arg(library).args(["-pthread", "-o"]).arg(program)
}

fn link_static<'a>(compiler: &'a mut Command, program: &Path) -> &'a mut Command {
    let unused =
        if cfg!(target_vendor = "apple") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections" };
    compiler
        .arg(libraries().join("libsymbel_c_tested.a"))
        .args([unused, "-lm", "-ldl", "-pthread", "-o"])
        .arg(program)
}

fn check_host(name: &str, standard: &str, sources: &[&str], expected: &str) {
    let (folder, hosts) = (tempfile::tempdir().unwrap(), root().join("tests/hosts"));
    let (program, expected) = (folder.path().join("host"), hosts.join(expected));
    let runner = env::var("SYMBEL_RUNNER").unwrap_or_default();
    for link in [link_static, link_shared] {
        stdout(link(compiler(name, standard).args(sources), &program));
        for engine in ["native", "interpreter"] {
            let mut words = runner.split_whitespace().chain([program.to_str().unwrap(), engine]);
            let mut host = Command::new(words.next().unwrap());
            let output = stdout(host.args(words).arg(folder.path()).current_dir(&hosts));
            if env::var_os("SYMBEL_BLESS").is_some() {
                fs::write(&expected, &output).unwrap();
            }
            assert_eq!(output, fs::read_to_string(&expected).unwrap(), "on the {engine} engine");
        }
    }
}

#[test]
fn a_host_in_c() {
    check_host("cc", "-std=c11", &["host.c", "functions.c"], "host.c.out");
}

#[test]
fn a_host_in_cpp() {
    check_host("c++", "-std=c++11", &["host.cpp"], "host.cpp.out");
}

#[test]
fn the_header_works_without_symbol_sets() {
    let mut cc = Command::new("cc");
    cc.args(STRICT).args([
        "-std=c99",
        "-DSYMBEL_NO_SETS",
        "-fsyntax-only",
        "-xc",
        "/dev/null",
        "-include",
    ]);
    assert_eq!(stdout(cc.arg(root().join("include/symbel.h"))), "");
}

/// The first sample of the guide is the example, and the others are the guide's own.
#[test]
fn the_samples_of_the_guide_compile_and_the_first_runs() {
    let guide = fs::read_to_string(root().join("../../docs/embedding-c.md")).unwrap();
    let samples: Vec<_> =
        guide.split("```c\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert_eq!(samples[0], fs::read_to_string(root().join("example/main.c")).unwrap());

    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("guide.c"), folder.path().join("guide"));
    fs::write(&source, samples.concat()).unwrap();
    stdout(link_shared(compiler("cc", "-std=c11").arg(&source), &program));
    let output = stdout(Command::new(program).current_dir(root().join("example")));
    assert_eq!(output, "The score is 10.\nThe score is 11.\nThe score is 12.\n");
}

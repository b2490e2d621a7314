//! A host and its plugins, which link the crate that declares their sets.

use crate::toolchain::{Build, Linker, dependency, stdout};
use std::process::Command;

#[test]
fn a_host_gathers_its_plugins_and_refuses_those_that_do_not_fit() {
    let libloading = dependency("libloading", ".rlib");
    let build = Build::with_crate_options(&[], &["--cfg=feature=\"plugins\"", &libloading]);
    let plugin = |name: &str, linker: Linker, options: &[&str]| {
        let mut rustc = build.rustc("plugins/plugin.rs", &["symbel_sets", "api"]);
        rustc.args(["--crate-type=cdylib", "--crate-name", name, "--cfg", name]);
        stdout(rustc.args(options).args(linker.rustc_options()));
    };
    for change in ["changed_field", "changed_version"] {
        let mut api = build.rustc("plugins/api.rs", &["symbel_sets"]);
        stdout(api.args(["--crate-type=rlib", "--cfg", change]));
        plugin(change, Linker::Lld, &[]);
    }
    build.library("plugins/api.rs", &["symbel_sets"]);
    plugin("fire", Linker::Bfd, &["-O"]);
    plugin("ice", Linker::Lld, &[]);
    plugin("clash", Linker::Lld, &[]);
    plugin("silent", Linker::Lld, &[]);

    // A host that exports everything must not lend its section bounds to a plugin.
    let mut host = build.rustc("plugins/host.rs", &["symbel_sets", "api"]);
    stdout(host.arg("-Clink-arg=-rdynamic"));
    insta::assert_snapshot!(
        "host",
        stdout(Command::new(build.path("host")).current_dir(build.path("")))
    );
}

//! Chooses how the interpreter goes from one handler to the next, and whether it has fused ones.
//!
//! Stable Rust does not promise that a call in tail position reuses the frame. LLVM does so on the
//! targets named here, provided that it optimises for speed and nothing instruments the code.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(sibling_calls, smallest)");
    let setting = |name: &str| env::var(name).unwrap_or_default();
    let optimised = matches!(&*setting("OPT_LEVEL"), "2" | "3");
    let supported = matches!(&*setting("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64")
        && setting("CARGO_CFG_TARGET_POINTER_WIDTH") == "64";
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let altered = [
        "opt-level=0",
        "opt-level=1",
        "opt-level=s",
        "opt-level=z",
        "sanitize",
        "instrument",
        "profile-generate",
    ]
    .iter()
    .any(|flag| flags.contains(flag));
    if setting("OPT_LEVEL") == "z" {
        println!("cargo::rustc-cfg=smallest");
    }
    if optimised && supported && !altered && env::var_os("CARGO_CFG_MIRI").is_none() {
        println!("cargo::rustc-cfg=sibling_calls");
    }
}

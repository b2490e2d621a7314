//! The committed header is what cbindgen writes.

use std::path::Path;
use std::{env, fs};

fn generate(root: &Path) -> String {
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    // Short names for the common constants, and no gap in the pointer types that are renamed.
    let tidying = [
        ("SYMBEL_STATUS_", "SYMBEL_"),
        ("SYMBEL_KIND_", "SYMBEL_"),
        ("SYMBEL_ENGINE_", "SYMBEL_"),
        ("char * ", "char *"),
        ("symbel_vm * ", "symbel_vm *"),
    ];
    let header = String::from_utf8(header).unwrap();
    tidying.iter().fold(header, |header, (from, to)| header.replace(from, to))
}

#[test]
fn the_header_is_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, header) = (root.join("include/symbel.h"), generate(root));
    if env::var_os("SYMBEL_BLESS").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let is_fresh = fs::read_to_string(path).unwrap().lines().eq(header.lines());
    assert!(is_fresh, "run `SYMBEL_BLESS=1 cargo test -p symbel-c header`");
}

use std::collections::HashSet;
use std::{env, fs};

use symbel_bytecode::{Native, Op};

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/instructions.md");
    let page = symbel_asm::instruction_reference();
    if env::var_os("SYMBEL_BLESS").is_some() {
        fs::write(path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(page.lines());
    assert!(is_current, "run `SYMBEL_BLESS=1 cargo test -p symbel-asm reference`");
}

#[test]
fn no_library_function_hides_behind_an_operation() {
    let keys: HashSet<_> =
        symbel_asm::mnemonics().iter().map(|name| name.replace('.', "_")).collect();
    assert_eq!(keys.len(), symbel_asm::mnemonics().len());
    for native in Native::ALL {
        let key = native.info().name.trim_start_matches('_').replace('.', "_");
        assert!(keys.contains(&key) && Op::TABLE.iter().all(|row| row.mnemonic != key), "{key}");
    }
}

#[test]
fn the_manual_assembles() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/assembly.md");
    let page = fs::read_to_string(path).unwrap();
    let examples = page.split("```dasm").skip(1).map(|rest| rest.split("```").next().unwrap());
    assert!(examples.map(crate::module).count() >= 3);
}

//! No text panics or overflows a small stack, and long files take no more than their share of time.

use std::{fs, thread};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn on_small_stack(text: String) -> Result<(), String> {
    let thread = thread::Builder::new().stack_size(512 << 10);
    thread.spawn(move || crate::assemble(&text).map(drop)).unwrap().join().unwrap()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn long_files_assemble() {
    const N: usize = 10_000;
    let main = |body: String| format!("func _Main {{\nmov r0, 0\n{body}}}\n");
    let chain = lines(N, |i| format!("func F{i} {{\n call F{}\n}}", i + 1));
    for text in [
        main(lines(N, |i| format!("r{} = add r{i}, 1\nje r{}, 0, l{i}\nl{i}:", i + 1, i + 1))),
        main(lines(N, |i| format!("push \"{i}\"")) + &lines(N, |_| "pop r0".to_owned())),
        main(lines(N, |_| "array.fill r0, 1".to_owned())),
        main(lines(N, |i| format!("l{i}:\ninc r0\nje r0, 9, l{}", i / 2))),
        format!("{chain}func F{N} {{\n pop r0\n}}\n{}", main("push 1\ncall F0\n".to_owned())),
    ] {
        let exact = symbel_asm::disassemble(&crate::module(&text), |_| Some(text.clone()));
        on_small_stack(exact).and(on_small_stack(text)).unwrap();
    }
}

#[test]
fn limits_are_stated() {
    let doubling = lines(60, |i| format!("func F{i} {{\n call F{0}\n call F{0}\n}}", i + 1));
    for (text, limit) in [
        (format!("#global g: {}int", "graph<".repeat(100_000)), "more than 256 levels"),
        (format!("{doubling}func F60 {{\n push 1\n}}"), "more than 1024 parameters or results"),
        (format!("#module (files: [(other: {})", "[".repeat(100_000)), "recursion limit"),
        ("func F {\n pop r0\n call F\n}".to_owned(), "more than 1024 parameters or results"),
    ] {
        let errors = on_small_stack(text).unwrap_err();
        assert!(errors.contains(limit), "{errors}");
    }
    let nested =
        format!("#global g: {}int{}\nfunc _Main {{ }}", "graph<".repeat(250), ">".repeat(250));
    on_small_stack(nested).unwrap();
}

/// The conformance cases and their disassemblies, each cut after every blank and mark.
fn samples() -> Vec<Vec<String>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/asm");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "dasm");
    paths.sort();
    let plain = paths.iter().map(|path| fs::read_to_string(path).unwrap());
    let both = plain.flat_map(|text| {
        let exact =
            crate::assemble(&text).ok().map(|module| symbel_asm::disassemble(&module, |_| None));
        exact.into_iter().chain([text])
    });
    let pieces = |text: String| {
        let pieces = text.split_inclusive([' ', '\n', ',', '<', '>', '(', ')']);
        pieces.filter(|&piece| piece != " ").map(String::from).collect()
    };
    both.map(pieces).collect()
}

#[test]
fn edited_files_assemble_or_are_refused() {
    let (samples, mnemonics) = (samples(), symbel_asm::mnemonics());
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    let edits = prop::collection::vec((0..5, any::<Index>(), any::<Index>()), 1..4);
    proptest!(config, |(sample: Index, edits in edits)| {
        let mut pieces = sample.get(&samples).clone();
        for (edit, at, other) in edits {
            let (at, piece) = (at.index(pieces.len()), other.get(&pieces).clone());
            let is_mnemonic = |piece: &&mut String| mnemonics.iter().any(|known| known == piece.trim());
            match edit {
                0 => pieces[at].clear(),
                1 => pieces[at] += &piece,
                2 => pieces[at] = piece,
                _ => pieces[at..].iter_mut().filter(is_mnemonic).take(1).for_each(|piece| *piece = format!("{} ", other.get(&mnemonics))),
            }
        }
        if let Ok(module) = crate::assemble(&pieces.concat()) {
            prop_assert_eq!(crate::module(&symbel_asm::disassemble(&module, |_| None)), module);
        }
    });
}

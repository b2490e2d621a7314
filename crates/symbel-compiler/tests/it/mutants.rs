//! Programs with a few tokens changed. Whatever comes of that, the compiler must not panic, and what it
//! accepts must pass the verifier. `SYMBEL_MUTANTS` sets how many are made of each program.

use std::{fs, panic};

use symbel_compiler::Options;

use crate::compile_text;

fn programs() -> Vec<String> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");
    let folders =
        ["core", "sets", "jobs"].map(|group| fs::read_dir(format!("{root}/{group}")).unwrap());
    let mut paths: Vec<_> =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "sy"));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// Most changes keep the syntax, so that they reach the checker.
fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    const VALUES: [&str; 9] =
        ["none", "[]", "[:]", "1", "1.5", "\"s\"", "this", "fail(\"\")", "fn() => 1"];
    let tokens = symbel_syntax::parse(text).tokens;
    let mut words: Vec<_> = tokens.iter().map(|token| token.span.range()).collect();
    if random.u8(..4) > 0 {
        words.retain(|word| {
            text[word.clone()].starts_with(|first: char| first.is_alphanumeric() || first == '"')
        });
    }
    let (Some(victim), Some(other)) = (random.choice(&words), random.choice(&words)) else {
        return String::new();
    };
    let replacement = match random.u8(..8) {
        0 => "",
        1 | 2 => VALUES[random.usize(..VALUES.len())],
        3 => &format!("{}{}", &text[victim.clone()], ["?", "[]", "!", "()"][random.usize(..4)]),
        _ => &text[other.clone()],
    };
    format!("{}{replacement}{}", &text[..victim.start], &text[victim.end..])
}

#[test]
fn no_mutant_breaks_the_compiler() {
    let count = std::env::var("SYMBEL_MUTANTS").map_or(12, |count| count.parse().unwrap());
    let options = Options { tests: true, ..Options::default() };
    let mut random = fastrand::Rng::with_seed(1);
    let mut failures = Vec::new();
    for program in programs() {
        for _ in 0..count {
            let text = mutate(&program, &mut random);
            let run = || match compile_text(&text, &options) {
                Ok(compiled) => _ = symbel_bytecode::verify(compiled.module).unwrap(),
                Err(errors) => assert!(errors.has_errors() && !errors.render(false).is_empty()),
            };
            if panic::catch_unwind(run).is_err() {
                failures.extend(
                    text.lines()
                        .find(|line| !program.contains(line))
                        .map(str::to_owned)
                        .or(Some(text.clone())),
                );
            }
        }
    }
    assert!(failures.is_empty(), "these changes broke it:\n{}", failures.join("\n"));
}

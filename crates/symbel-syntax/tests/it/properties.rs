//! What holds for any input.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use symbel_syntax::{RESERVED_WORDS, SOFT_KEYWORDS, SourceFile, parse, render};

use crate::corpus;

/// Runs `test` on the same `cases` values every time. `PROPTEST_CASES` asks for more.
pub fn for_all<S: Strategy>(cases: u32, values: S, test: impl Fn(S::Value)) {
    let cases = cases.max(Config::default().cases);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&values, |value| {
        test(value);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

fn fragment() -> impl Strategy<Value = String> {
    let signs = r##"( ) [ ] { } , ; : . .. @was( -> => ? ?. ?? ! ++ - * < > >= == = += x T f( 1 1.5 0x ' " """ $" $""" # #" \ \u{ {{ }} // /// /* */ é extend main(){"##;
    prop_oneof![
        6 => select(signs.split(' ').map(String::from).collect::<Vec<_>>()),
        2 => select([RESERVED_WORDS, SOFT_KEYWORDS].concat()).prop_map(|word| format!(" {word} ")),
        2 => select(vec![" ", "\n", "\r\n", "\r"]).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ]
}

/// The project's scripts with a few pieces replaced.
pub fn damaged_scripts() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..8usize, fragment()), 1..4);
    let sources = corpus::sources();
    (0..sources.len(), edits).prop_map(move |(script, edits)| {
        let mut text = sources[script].clone();
        for (place, length, fragment) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &fragment);
        }
        text
    })
}

/// Nothing panics, the tokens cover all but white space, and every error is located and has advice.
fn check(text: String) {
    let parsed = parse(&text);
    let mut rest = text.strip_prefix('\u{feff}').map_or(0, |rest| text.len() - rest.len());
    for token in &parsed.tokens {
        assert_eq!(text[rest..token.span.start as usize].trim_ascii(), "");
        rest = token.span.end as usize;
    }
    assert_eq!(text[rest..].trim_ascii(), "");
    for error in &parsed.errors {
        assert!(
            text.get(error.primary.span.range()).is_some() && error.help.is_some(),
            "{error:?}"
        );
    }
    if parsed.errors.is_empty() {
        let tree = format!("{:?}", parsed.file);
        assert!(!tree.contains("kind: Error"), "broken code with no error");
    } else {
        let report =
            render(&parsed.errors[..1], &[SourceFile { name: "main.sy", text: &text }], false);
        assert!(report.contains("main.sy:"));
    }
}

#[test]
fn any_run_of_fragments_is_handled() {
    let start = select(vec!["", "main() {", "var x = ", "class C {", "var x = $\"{"]);
    let text = (start, prop::collection::vec(fragment(), 0..30))
        .prop_map(|(start, rest)| start.to_owned() + &rest.concat());
    for_all(3000, text, check);
}

#[test]
fn any_damaged_script_is_handled() {
    for_all(1500, damaged_scripts(), check);
}

#[test]
fn any_unfinished_script_is_handled() {
    let text = include_str!("samples/every_form.sy");
    text.char_indices().for_each(|(end, _)| check(text[..end].to_owned()));
}

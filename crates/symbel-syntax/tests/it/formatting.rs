//! The formatter: its style, and that it changes nothing but layout.

use proptest::prelude::*;
use proptest::sample::select;
use symbel_syntax::{MAX_NESTING, TokenKind, format, parse};

use crate::properties::{damaged_scripts, for_all};
use crate::{corpus, limits, parse_cleanly};

/// The tree without its spans, and the comments.
fn meaning(text: &str) -> (String, Vec<String>) {
    let parsed = parse_cleanly(text);
    let tree = format!("{:?}", parsed.file);
    let parts = tree.split("..").map(|part| part.trim_matches(|c: char| c.is_ascii_digit()));
    let comments = parsed.tokens.iter().filter(|token| token.kind.is_comment());
    (
        parts.collect(),
        comments.map(|token| text[token.span.range()].trim_end().replace('\r', "")).collect(),
    )
}

fn check(text: &str) -> String {
    let tidy = format(text).unwrap();
    assert!(meaning(text) == meaning(&tidy), "the meaning changed:\n{tidy}");
    let again = format(&tidy).unwrap();
    let same = tidy.bytes().zip(again.bytes()).take_while(|(a, b)| a == b).count();
    let near = |text: &str| {
        text.lines()
            .skip(tidy[..same].lines().count().saturating_sub(4))
            .take(8)
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert!(tidy == again, "a second run changed\n{}\ninto\n{}", near(&tidy), near(&again));
    tidy
}

/// `text` with what `gap` gives between its tokens, outside strings.
fn respaced(text: &str, mut gap: impl FnMut(&str) -> String) -> String {
    let (mut out, mut done, mut open_strings) = (String::new(), 0, 0);
    let mut previous = None;
    for token in parse(text).tokens {
        let before = &text[done..token.span.start as usize];
        let is_fixed = match previous.replace(token.kind) {
            None | Some(TokenKind::LineComment | TokenKind::DocComment) => true,
            Some(kind) => open_strings > 0 || (kind == TokenKind::Gt && before.is_empty()),
        };
        out += &if is_fixed { before.to_owned() } else { gap(before) };
        out += &text[token.span.range()];
        done = token.span.end as usize;
        open_strings += i32::from(token.kind == TokenKind::InterpolationStart);
        open_strings -= i32::from(token.kind == TokenKind::InterpolationEnd);
    }
    out
}

/// Checks the project's scripts with one gap in `rarity` replaced by one of `gaps`.
fn check_with_gaps(gaps: &'static [&'static str]) {
    let sources = corpus::sources();
    let choices = prop::collection::vec((any::<u8>(), select(gaps)), 61).no_shrink();
    for_all(
        300,
        (0..sources.len(), select(&[1, 4, 16][..]), choices),
        |(script, rarity, choices)| {
            let mut choices = choices.iter().cycle();
            check(&respaced(&sources[script], |old| {
                choices
                    .next()
                    .filter(|(roll, _)| roll % rarity == 0)
                    .map_or(old, |(_, new)| new)
                    .to_owned()
            }));
        },
    );
}

#[test]
fn every_form() {
    insta::assert_snapshot!(check(include_str!("samples/every_form.sy")));
}

#[test]
fn long_lines_and_comments() {
    insta::assert_snapshot!(check(include_str!("samples/untidy.sy")));
}

#[test]
fn spaces_tabs_and_line_ends_make_no_difference() {
    for text in corpus::sources() {
        let tidy = check(&text);
        let wide = respaced(&text, |old| format!(" {old}\t "));
        let windows = format!(
            "\u{feff}{}",
            wide.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\n', "\r\n")
        );
        assert_eq!(format(&windows).unwrap(), tidy);
    }
}

#[test]
fn any_spacing_is_safe() {
    check_with_gaps(&[" ", "\t  ", "\n", "\r\n", "\n\n\n"]);
}

#[test]
fn a_comment_is_safe_anywhere() {
    check_with_gaps(&[
        " /* a */ ",
        " /* a comment that is long enough to push the code after it past the margin of its line */",
        " // b\n",
        " /// c\n",
        "\n// d\n",
        "\n\n/* e */ ",
        "\n/* f */ /* g */\n\n",
        " /* h\n   i */ ",
        "\n",
    ]);
}

#[test]
fn damaged_code_is_formatted_or_refused() {
    for_all(1000, damaged_scripts(), |text| match format(&text) {
        Ok(_) => drop(check(&text)),
        Err(errors) => assert_eq!(errors, parse(&text).errors),
    });
}

#[test]
fn odd_corners() {
    assert_eq!(check(" \n"), "");
    assert_eq!(check("\n\n// Only this.  "), "// Only this.\n");
    for text in [
        "var s = \"\"\"a\r\r\nb\"\"\";",
        ";; class A { ; } ; enum B { ; } enum C { D,; ; f() { } }",
        "T? ? x;",
    ] {
        check(text);
    }
}

#[test]
fn deep_and_long_programs_fit_a_small_stack() {
    limits::on_small_stack(|| {
        for text in limits::nestings(MAX_NESTING as usize - 1).chain(limits::long_programs(10_000))
        {
            let tidy = format(&text).unwrap();
            assert!(format(&tidy).unwrap() == tidy, "{}", &text[..50]);
        }
    });
}

//! Deep and long programs, on a small stack.

use symbel_syntax::{MAX_ERRORS, MAX_NESTING, parse};

use crate::parse_cleanly;

pub fn on_small_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, test).unwrap();
    });
}

/// Each way to nest, as: start, what opens a level, middle, what closes a level, end.
const NESTINGS: &[[&str; 5]] = &[
    ["var x = ", "(", "1", ")", ";"],
    ["var x = ", "[", "1", "]", ";"],
    ["var x = ", "[1: ", "1", "]", ";"],
    ["var x = ", "f(", "1", ")", ";"],
    ["var x = ", "a[", "1", "]", ";"],
    ["var x = ", "P{p: ", "1", "}", ";"],
    ["var x = ", "!", "a", "", ";"],
    ["var x = ", "-(", "1", ")", ";"],
    ["var x = ", "a ? ", "1", " : 2", ";"],
    ["var x = ", "fn() => ", "1", "", ";"],
    ["var x = ", "fn() { return ", "1", "; }", ";"],
    ["var x = ", "$\"{", "1", "}\"", ";"],
    [
        "var x = ",
        "a ? b : a || b && c == d < e ?? f | g ^ h & i << j + k * -(",
        "1",
        ").m as T",
        ";",
    ],
    [
        "var x = ",
        "-(",
        "1",
        ").m as T * a + b << c & d ^ e | f ?? g < h == i && j || k ? l : m",
        ";",
    ],
    ["", "A<", "B", ">", " x;"],
    ["", "", "int", "[]", " x;"],
    ["", "fn() -> ", "int", "", " x;"],
    ["main() { ", "{ ", "", "} ", "}"],
    ["main() { ", "if (a) { ", "", "} ", "}"],
    ["main() { ", "while (a) ", ";", "", "}"],
    ["main() { ", "select (a) { 1: ", ";", "} ", "}"],
];

pub fn nestings(depth: usize) -> impl Iterator<Item = String> {
    NESTINGS.iter().map(move |[start, open, middle, close, end]| {
        [start, &*open.repeat(depth), middle, &close.repeat(depth), end].concat()
    })
}

pub fn long_programs(length: usize) -> impl Iterator<Item = String> {
    [
        ["var x = 1", " + 1", ";"],
        ["var x = a", " ?? a", ";"],
        ["var x = ", "a ? 1 : ", "2;"],
        ["var x = a", ".b()", ";"],
        ["var x = [", "a < b, ", "];"],
        ["var x = $\"", "{a} ", "\";"],
        ["var ", "é", " = 1;"],
        ["main() { ", "if (a) f(); else ", "g(); }"],
        ["main() { ", "int x; /* c */ ", "}"],
        ["", "/// Doc.\n", "int x;"],
    ]
    .into_iter()
    .map(move |[start, part, end]| [start, &part.repeat(length), end].concat())
}

#[test]
fn nesting_up_to_the_limit_parses_and_drops() {
    on_small_stack(|| {
        nestings(MAX_NESTING as usize - 1).for_each(|text| drop(parse_cleanly(&text)))
    });
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    on_small_stack(|| {
        let wrapped_types = "A<".repeat(200) + "B" + &("[]".repeat(50) + ">").repeat(200) + " x;";
        for text in nestings(MAX_NESTING as usize + 1).chain(nestings(3000)).chain([wrapped_types])
        {
            let messages: Vec<_> =
                parse(&text).errors.into_iter().map(|error| error.message).collect();
            assert_eq!(
                messages,
                ["this code is nested more than 256 levels deep"],
                "{}",
                &text[..50]
            );
        }
    });
}

#[test]
fn long_programs_do_not_count_as_deep() {
    on_small_stack(|| long_programs(30_000).for_each(|text| drop(parse_cleanly(&text))));
}

#[test]
fn a_flood_of_errors_gives_a_short_report() {
    for line in ["int x = ;\n", "int x = ;", "? ", "\\'", "$\"{", "\\\"", "\\ "] {
        let text = line.repeat(50_000);
        assert!((1..=MAX_ERRORS).contains(&parse(&text).errors.len()));
        assert!(crate::report(&text).len() < 50_000);
    }
}

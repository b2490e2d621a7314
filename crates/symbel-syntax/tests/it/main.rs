//! Tests of the public interface.

mod corpus;
mod errors;
mod formatting;
mod limits;
mod positions;
mod properties;
mod trees;

use symbel_syntax::{Parsed, SourceFile, parse, render};

/// What the author of `text` would read.
fn report(text: &str) -> String {
    render(&parse(text).errors, &[SourceFile { name: "main.sy", text }], false)
}

#[track_caller]
fn parse_cleanly(text: &str) -> Parsed {
    let parsed = parse(text);
    assert!(parsed.errors.is_empty(), "{}", report(text));
    parsed
}

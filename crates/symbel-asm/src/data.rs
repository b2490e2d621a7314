//! The parts of a module that are not code, in RON and through their serde derives, so that a new
//! field needs no syntax. A field that has its default value is left out.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;
use symbel_syntax::{ColumnUnit, LineIndex, Position, Span};

use crate::errors::{Fallible, fail};

/// Deeper than any part of a module, and shallow enough for a small stack.
const MAX_DEPTH: usize = 40;

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::UNWRAP_NEWTYPES | Extensions::IMPLICIT_SOME)
        .with_recursion_limit(MAX_DEPTH)
}

/// A struct, with a line for each field and for each entry of a list.
pub(crate) fn write<T: Serialize + Default>(value: &T) -> String {
    let pretty = |value: &T| {
        let style = PrettyConfig::new().new_line("\n").depth_limit(2).enumerate_arrays(true);
        options().to_string_pretty(value, style).expect("every module can be written")
    };
    let (text, defaults) = (pretty(value), pretty(&T::default()));
    let is_default = |line: &str| {
        line.ends_with(',') && line.contains(": ") && defaults.lines().any(|other| other == line)
    };
    let mut lines: Vec<&str> = Vec::new();
    for line in text.lines().filter(|line| !is_default(line)) {
        // A struct of which no field is left goes too.
        if lines.pop_if(|last| last.ends_with(": (") && line.trim() == "),").is_none() {
            lines.push(line);
        }
    }
    lines.join("\n")
}

pub(crate) fn read<T: DeserializeOwned>(source: &str, span: Span) -> Fallible<T> {
    let text = &source[span.range()];
    crate::with_stack(|| options().from_str(text)).or_else(|error| {
        let ron::error::Position { line, col } = error.span.start;
        let position = Position { line: line as u32 - 1, column: col as u32 - 1 };
        let at = Span::at(span.start + LineIndex::new(text).offset(position, ColumnUnit::Char));
        fail(
            at,
            format!("invalid data: {}", error.code),
            "`symbel disasm` shows how data is written",
        )
    })
}

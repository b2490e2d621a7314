//! The formatter.
//!
//! It walks the tree only to choose spaces and breaks. All text comes from a [cursor](writer) over the
//! tokens, which also brings each comment along, so the tokens cannot change, apart from trailing commas.
//!
//! The author's line breaks count in three places, each of which formatting again leaves as it is: a blank
//! line is kept; a short block or a type that is written on one line stays there if it fits; and a literal
//! or enum with a line break after its opening bracket keeps its rows.

mod expr;
mod item;
mod layout;
mod list;
mod stmt;
mod writer;

use layout::Piece;
use writer::Writer;

use crate::Diagnostic;

/// Lays `source` out in the standard style: 4 spaces, 110 columns, LF line ends and no byte-order mark.
///
/// ```
/// let tidy = symbel_syntax::format("int  twice(int n){return n*2;}").unwrap();
/// assert_eq!(tidy, "int twice(int n) { return n * 2; }\n");
/// ```
///
/// # Errors
///
/// The syntax errors, if `source` does not parse.
pub fn format(source: &str) -> Result<String, Vec<Diagnostic>> {
    let parsed = crate::parse(source);
    if !parsed.errors.is_empty() {
        return Err(parsed.errors);
    }
    let mut writer = Writer::new(source, &parsed.tokens);
    writer.file(&parsed.file);
    Ok(layout::print(&writer.finish()))
}

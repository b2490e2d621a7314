//! The reference that `symbel doc` writes: [`program`] and [`library`] gather [sections](Section), and
//! [`html`] and [`markdown`] lay them out.
//!
//! Every string here is plain text. In a doc, only backticks, blank lines and fences mean anything.

mod declarations;
pub mod html;
pub mod library;
pub mod markdown;
pub mod program;

/// Entries under one heading.
pub struct Section {
    pub title: &'static str,
    /// What holds for all its entries.
    pub notes: &'static str,
    pub is_built_in: bool,
    pub entries: Vec<Entry>,
}

/// One declaration.
#[derive(Default)]
pub struct Entry {
    /// Empty for an unnamed symbol.
    pub name: String,
    /// Its source, without any body.
    pub signature: String,
    pub doc: String,
    /// `file:line`, or empty.
    pub place: String,
    /// Its fields, methods, variants or symbols.
    pub members: Vec<Entry>,
}

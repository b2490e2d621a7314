//! The reference as Markdown, with a table for each section.

use std::fmt::Write;

use super::{Entry, Section};

pub fn render(title: &str, sections: &[Section]) -> String {
    let mut page = format!("# {}\n\n`symbel doc` writes this page.\n", plain(title));
    for section in sections {
        let _ = write!(page, "\n## {}\n\n", section.title);
        if !section.notes.is_empty() {
            let _ = write!(page, "{}\n\n", section.notes);
        }
        page += "| declaration | description |\n|---|---|\n";
        rows(&mut page, &section.entries, 0);
    }
    page
}

fn rows(page: &mut String, entries: &[Entry], depth: usize) {
    for entry in entries {
        let words = entry.doc.split_whitespace().collect::<Vec<_>>().join(" ");
        let parts = words.split('`').enumerate();
        let doc: String = parts
            .map(|(index, part)| if index % 2 == 0 { plain(part) } else { code(part) })
            .collect();
        let _ = writeln!(page, "| {}{} | {doc} |", "&emsp;".repeat(depth), code(&entry.signature));
        rows(page, &entry.members, depth + 1);
    }
}

fn plain(text: &str) -> String {
    let escape = |c| "\\`*_[]<>&|~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

fn code(text: &str) -> String {
    let text = text.replace('\n', " ").replace('|', "\\|");
    match text.split(|c| c != '`').map(str::len).max() {
        _ if text.is_empty() => text,
        None | Some(0) => format!("`{text}`"),
        Some(longest) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

//! The reference as one HTML page that needs no other file. Its script only hides and shows entries.

use std::collections::HashMap;
use std::fmt::Write;

use html_escape::{encode_quoted_attribute as attribute, encode_text as text};
use symbel_syntax::TokenKind;

use super::{Entry, Section};

/// The soft keywords that can start a declaration.
const DECLARING_WORDS: [&str; 4] = ["set", "symbol", "state", "frame"];

pub fn render(title: &str, sections: &[Section]) -> String {
    let own = sections.iter().filter(|section| !section.is_built_in);
    let types = own.flat_map(|section| &section.entries).filter(|entry| !entry.members.is_empty());
    let mut page = Page {
        html: String::new(),
        linked: types.map(|entry| &entry.name[..]).collect(),
        anchors: HashMap::new(),
    };
    let (mut contents, mut group) = (String::new(), None);
    for section in sections {
        if group.replace(section.is_built_in) != Some(section.is_built_in) {
            contents += if section.is_built_in { "<h2>Built in</h2>" } else { "<h2>Program</h2>" };
        }
        let Section { title, notes, entries, .. } = section;
        let id = format!("section-{}", title.to_lowercase().replace(' ', "-"));
        let _ = write!(contents, "<a href=\"#{id}\">{title}</a>");
        let _ = writeln!(page.html, "<section id=\"{id}\"><h2>{title}</h2>{}", prose(notes));
        entries.iter().for_each(|entry| page.entry("", entry));
        page.html += "</section>\n";
    }
    format!(
        include_str!("page.html"),
        title = text(title),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        contents = contents,
        sections = page.html,
    )
}

struct Page<'a> {
    html: String,
    /// The names that link to their entry wherever a signature has them.
    linked: std::collections::HashSet<&'a str>,
    /// How often each anchor has been wanted.
    anchors: HashMap<String, usize>,
}

impl Page<'_> {
    fn entry(&mut self, owner: &str, entry: &Entry) {
        let path = format!("{owner}{}", entry.name);
        let uses = self.anchors.entry(path.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let id =
            attribute(&path).into_owned() + &if *uses > 1 { format!("-{uses}") } else { "".into() };
        let signature = self.signature(entry, &id);
        let _ = write!(self.html, "<article id=\"{id}\"><div><header><code>{signature}</code>");
        let (place, doc) = (text(&entry.place), prose(&entry.doc));
        let _ = writeln!(self.html, "<small>{place}</small></header>{doc}</div>");
        entry.members.iter().for_each(|member| self.entry(&format!("{path}."), member));
        self.html += "</article>\n";
    }

    fn signature(&self, entry: &Entry, id: &str) -> String {
        let (source, mut html, mut end) = (&entry.signature, String::new(), 0);
        let tokens = symbel_syntax::parse(source).tokens;
        // A type may have the same name, so the declared one is the last before any list or value.
        let head = tokens.iter().take_while(|token| {
            !matches!(token.kind, TokenKind::Assign | TokenKind::Colon | TokenKind::In)
        });
        let (family, name) = entry.name.rsplit_once('.').unwrap_or(("", &entry.name));
        let mut named = head.filter(|token| &source[token.span.range()] == name);
        let called = named.clone().find(|token| source[token.span.end as usize..].starts_with('('));
        let declared = called.or_else(|| named.by_ref().last());

        for token in &tokens {
            let range = token.span.range();
            let word = text(&source[range.clone()]);
            html += &source[std::mem::replace(&mut end, range.end).min(range.start)..range.start];
            let starts_declaration = range.start == 0 || &source[..range.start] == "extern ";
            let _ = match token.kind {
                _ if Some(token) == declared => {
                    let dot = if family.is_empty() { "" } else { "." };
                    write!(html, "<a class=\"name\" href=\"#{id}\"><i>{family}{dot}</i>{word}</a>")
                }
                kind if kind.is_keyword()
                    || starts_declaration && DECLARING_WORDS.contains(&&*word) =>
                {
                    write!(html, "<b>{word}</b>")
                }
                TokenKind::Name if self.linked.contains(&*word) => {
                    write!(html, "<a href=\"#{word}\">{word}</a>")
                }
                TokenKind::Number | TokenKind::Char | TokenKind::String | TokenKind::Word => {
                    write!(html, "<em>{word}</em>")
                }
                _ => html.write_str(&word),
            };
        }
        html
    }
}

/// A doc as paragraphs, with code between backticks and in fences.
fn prose(doc: &str) -> String {
    let mut html = String::new();
    for (index, part) in doc.split("```").enumerate() {
        if index % 2 == 1 {
            let code = part.split_once('\n').map_or(part, |(_language, code)| code);
            let _ = write!(html, "<pre>{}</pre>", text(code));
            continue;
        }
        for paragraph in part.split("\n\n").map(str::trim).filter(|it| !it.is_empty()) {
            html += "<p>";
            let mut rest = paragraph;
            while let Some((before, after)) = rest.split_once('`')
                && let Some((code, after)) = after.split_once('`')
            {
                let _ = write!(html, "{}<code>{}</code>", text(before), text(code));
                rest = after;
            }
            let _ = write!(html, "{}</p>", text(rest).replace("\n- ", "<br>- "));
        }
    }
    html
}

//! Diagnostics as text for a terminal.
//!
//! Only a bounded excerpt of the source reaches the drawing library, so neither the time taken nor the
//! output grows with the length of a line or a span.

use std::collections::HashMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Label, LineIndex, Severity, Span};

/// How many diagnostics are shown; the rest are counted.
const MAX_SHOWN: usize = 50;
/// How many secondary labels of one diagnostic are shown.
const MAX_LABELS: usize = 8;
/// How many bytes of a line are shown on either side of the start of a label.
const REACH: u32 = 120;
/// How many bytes of a message are shown.
const MAX_MESSAGE: usize = 2000;
const ELLIPSIS: &str = "...";

/// A file that labels may point into.
#[derive(Clone, Copy, Debug)]
pub struct SourceFile<'a> {
    /// The path to show.
    pub name: &'a str,
    /// The text that the spans count in.
    pub text: &'a str,
}

/// Draws `diagnostics`, each with its `file:line:column` and its lines of source, ending in a newline.
///
/// A [`FileId`](crate::FileId) is an index into `files`; a label in no such file is left out. With
/// `colour` the text has ANSI styles.
pub fn render(diagnostics: &[Diagnostic], files: &[SourceFile<'_>], colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(400);
    let mut indexes = HashMap::new();
    let mut blocks = Vec::new();
    for diagnostic in diagnostics.iter().take(MAX_SHOWN) {
        let mut excerpts: Vec<Excerpt<'_>> = Vec::new();
        let secondary = diagnostic
            .secondary
            .iter()
            .take(MAX_LABELS)
            .map(|label| (AnnotationKind::Context, label));
        for (kind, label) in
            [(AnnotationKind::Primary, &diagnostic.primary)].into_iter().chain(secondary)
        {
            let Some(&file) = files.get(label.file.0 as usize) else { continue };
            let index = indexes.entry(label.file).or_insert_with(|| LineIndex::new(file.text));
            if !excerpts.iter_mut().any(|excerpt| excerpt.add(kind, label)) {
                excerpts.push(Excerpt::new(file, index, kind, label));
            }
        }
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(shorten(&diagnostic.message)));
        for excerpt in &excerpts {
            group = excerpt.draw(group);
        }
        let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(shorten(help)));
        blocks.push(renderer.render(&[group.elements(help)]) + "\n");
    }
    if diagnostics.len() > MAX_SHOWN {
        blocks.push(format!("... and {} more\n", diagnostics.len() - MAX_SHOWN));
    }
    blocks.join("\n")
}

/// Cuts a long message, and keeps quoted source from sending control codes to the terminal.
fn shorten(message: &str) -> String {
    let kept = &message[..message.floor_char_boundary(MAX_MESSAGE)];
    let safe = kept.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    if kept.len() < message.len() { safe + ELLIPSIS } else { safe }
}

/// One line of source, or a part of a long one, with the labels that start in it.
struct Excerpt<'a> {
    file: SourceFile<'a>,
    line: Span,
    shown: Span,
    /// The line and column of the first label.
    place: (u32, u32),
    labels: Vec<(AnnotationKind, &'a Label)>,
}

impl<'a> Excerpt<'a> {
    fn new(
        file: SourceFile<'a>,
        index: &LineIndex,
        kind: AnnotationKind,
        label: &'a Label,
    ) -> Excerpt<'a> {
        let line = index.line_span(index.line(label.span.start)).unwrap_or_default();
        let at = label.span.start.clamp(line.start, line.end);
        let boundary = |offset: u32| {
            file.text.floor_char_boundary(offset.clamp(line.start, line.end) as usize) as u32
        };
        let shown =
            Span::new(boundary(at.saturating_sub(REACH)), boundary(at.saturating_add(REACH)));
        Excerpt { file, line, shown, place: index.line_column(at), labels: vec![(kind, label)] }
    }

    /// Takes `label` if it starts in the part that is shown.
    fn add(&mut self, kind: AnnotationKind, label: &'a Label) -> bool {
        let fits = label.file == self.labels[0].1.file && self.shown.touches(label.span.start);
        if fits {
            self.labels.push((kind, label));
        }
        fits
    }

    fn draw(&self, group: Group<'a>) -> Group<'a> {
        let Excerpt { file, line, shown, place: (row, column), .. } = *self;
        let before = if shown.start > line.start { ELLIPSIS } else { "" };
        let after = if shown.end < line.end { ELLIPSIS } else { "" };
        let local = |offset: u32| {
            let offset =
                file.text.floor_char_boundary(offset.clamp(shown.start, shown.end) as usize);
            offset - shown.start as usize + before.len()
        };
        let annotations = self.labels.iter().map(|(kind, label)| {
            let message = (!label.message.is_empty()).then(|| shorten(&label.message));
            kind.span(local(label.span.start)..local(label.span.end.max(label.span.start)))
                .label(message)
        });
        let snippet = Snippet::source([before, &file.text[shown.range()], after].concat())
            .line_start(row as usize)
            .annotations(annotations);
        if before.is_empty() {
            return group.element(snippet.path(file.name));
        }
        // The library would count the column from the start of the excerpt.
        group
            .element(Origin::path(file.name).line(row as usize).char_column(column as usize))
            .element(snippet)
    }
}

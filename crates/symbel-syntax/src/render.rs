//! Diagnostics as text for a terminal.
//!
//! Only a bounded excerpt of the source reaches the drawing library, so neither the time taken nor the
//! output grows with the length of a line or a span.

use std::collections::HashMap;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Label, LineIndex, Severity, Span};

/// How many diagnostics are shown; the rest are counted.
const MAX_SHOWN: usize = 50;
/// How many secondary labels of one diagnostic are shown.
const MAX_LABELS: usize = 8;
/// How many bytes of a line are shown on either side of the start of a label.
const REACH: u32 = 100;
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
        let group = Group::with_title(level.primary_title(shorten(&diagnostic.message)))
            .elements(excerpts.iter().map(Excerpt::snippet))
            .elements(diagnostic.help.as_deref().map(|help| Level::HELP.message(shorten(help))));
        blocks.push(excerpts.iter().fold(renderer.render(&[group]), Excerpt::mend_column) + "\n");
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

    fn prefix(&self) -> &'static str {
        if self.shown.start > self.line.start { ELLIPSIS } else { "" }
    }

    /// The part of the line that is shown before `offset`.
    fn shown_before(&self, offset: u32) -> &'a str {
        let shown = &self.file.text[self.shown.range()];
        &shown[..shown.floor_char_boundary(offset.saturating_sub(self.shown.start) as usize)]
    }

    fn snippet(&self) -> Snippet<'a, Annotation<'a>> {
        let local = |offset| self.prefix().len() + self.shown_before(offset).len();
        let annotations = self.labels.iter().map(|(kind, Label { span, message, .. })| {
            let message = (!message.is_empty()).then(|| shorten(message));
            kind.span(local(span.start)..local(span.end.max(span.start))).label(message)
        });
        let suffix = if self.shown.end < self.line.end { ELLIPSIS } else { "" };
        Snippet::source([self.prefix(), &self.file.text[self.shown.range()], suffix].concat())
            .path(self.file.name)
            .line_start(self.place.0 as usize)
            .annotations(annotations)
    }

    /// The library counts the column from the start of what it is given, which for a cut line is wrong.
    fn mend_column(drawn: String, excerpt: &Excerpt<'_>) -> String {
        let (name, (line, column)) = (excerpt.file.name, excerpt.place);
        let counted = excerpt.prefix().len()
            + excerpt.shown_before(excerpt.labels[0].1.span.start).chars().count()
            + 1;
        drawn.replacen(
            &format!("{name}:{line}:{counted}\n"),
            &format!("{name}:{line}:{column}\n"),
            1,
        )
    }
}

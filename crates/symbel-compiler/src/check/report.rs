//! Collects errors: each fault once, with the uses that led into a generic, and no cascades.

use foldhash::HashSet;
use symbel_syntax::{Diagnostic, FileId, Label, Span};

use super::{Checker, EnvId, Place};
use crate::diagnostics::nearest;

/// No one reads more errors than this, and each may cost a search for near names.
const MAX_ERRORS: usize = 100;

/// How many uses of generics are shown for one error.
const MAX_USES: usize = 3;

#[derive(Default)]
pub(super) struct Errors {
    list: Vec<Diagnostic>,
    /// A generic body is checked once per use, but a fault in it is worth one error.
    places: HashSet<Place>,
    /// How many were reported, whether they are listed or not.
    pub count: usize,
}

impl Checker<'_> {
    /// Reports an error in the code being checked.
    pub fn report(&mut self, error: Diagnostic) {
        if !self.body.is_probing() {
            self.report_in(self.body.env, error);
        }
    }

    /// Reports an error whose primary span is in the file of `env`.
    pub fn report_in(&mut self, mut env: EnvId, mut error: Diagnostic) {
        self.errors.count += 1;
        // A fault in the library's source is that of the script which used it at the wrong type.
        let mut library_use = None;
        while let Some(origin) = &self.env(env).origin
            && self.is_prelude(self.env(env).file)
        {
            library_use = Some(&origin.name);
            (env, error.primary.span) = (origin.env, origin.span);
        }
        if let Some(name) = library_use {
            error.primary.message = format!("in this use of `{name}`");
            error.secondary.clear();
            error.help = name.ends_with(".sort").then(|| {
                "say which goes first, as in `items.sort(fn(a, b) => a.rank < b.rank)`".to_owned()
            });
        }

        error = error.in_file(self.env(env).file);
        let labels =
            error.secondary.iter_mut().chain([&mut error.primary]).map(|label| &mut label.message);
        labels.chain(&mut error.help).chain([&mut error.message]).for_each(mend_articles);
        let origins = std::iter::successors(self.env(env).origin.as_ref(), |origin| {
            self.env(origin.env).origin.as_ref()
        });
        for origin in origins.take(MAX_USES) {
            let (file, span) = (self.env(origin.env).file, origin.span);
            let is_shown = error
                .secondary
                .iter()
                .chain([&error.primary])
                .any(|seen| (seen.file, seen.span) == (file, span));
            if !self.is_prelude(file) && !is_shown {
                let message = format!("in this use of `{}`", origin.name);
                error.secondary.push(Label { file, span, message });
            }
        }

        let place = (error.primary.file, error.primary.span);
        if !self.has_enough_errors()
            && !self.is_in_broken_item(place)
            && self.errors.places.insert(place)
        {
            self.errors.list.push(error);
        }
    }

    pub fn has_enough_errors(&self) -> bool {
        self.errors.list.len() >= MAX_ERRORS
    }

    /// Reports that a name was not found, unless a file that is broken or missing may declare it.
    pub fn report_unknown(&mut self, error: impl FnOnce(&mut Self) -> Diagnostic) {
        if self.project.errors.is_empty() && !self.has_enough_errors() && !self.body.is_probing() {
            let error = error(self);
            self.report(error);
        }
    }

    /// The parser's guess at a declaration with a syntax error is no ground for further errors.
    fn is_in_broken_item(&self, (file, span): Place) -> bool {
        let unit = self.unit(file);
        let items = &unit.tree.items;
        let after = items.partition_point(|item| item.span.start <= span.start);
        let start = after.checked_sub(1).map_or(0, |index| items[index].span.start);
        let end = items.get(after).map_or(u32::MAX, |item| item.span.start);
        unit.faults.iter().any(|fault| (start..=end).contains(fault))
    }

    /// Adds a label at a declaration, unless that is the prelude's.
    pub fn point_at(&self, error: Diagnostic, (file, span): Place, message: &str) -> Diagnostic {
        if self.is_prelude(file) { error } else { error.with_secondary_in(file, span, message) }
    }

    /// Reports a second declaration of a name, with both places.
    pub fn report_duplicate(&mut self, what: &str, span: Span, first: Place, help: &str) {
        let error = error!(span, "{what} is declared twice").with_label("declared again here");
        let error = self.point_at(error, first, "first declared here");
        self.report(error.with_help(help));
    }

    /// All errors, those of the parser included, in program order.
    pub fn take_errors(&mut self) -> Vec<Diagnostic> {
        let mut errors = self.project.errors.clone();
        errors.append(&mut self.errors.list);
        errors.sort_by_key(|error| self.position(error.primary.file, error.primary.span));
        errors
    }

    /// A key that sorts places in program order.
    pub fn position(&self, file: FileId, span: Span) -> (u32, u32) {
        (self.declarations.ranks[file.0 as usize], span.start)
    }
}

/// Messages are written with "a `Type`", and cannot know when the type starts with a vowel.
fn mend_articles(text: &mut String) {
    let starts_word = |at: usize| at == 0 || text[..at].ends_with(' ');
    let has_vowel = |at: usize| text[at + 3..].starts_with(|first| "aeioAEIO".contains(first));
    let articles = text.rmatch_indices("a `").map(|found| found.0);
    for at in articles.filter(|&at| starts_word(at) && has_vowel(at)).collect::<Vec<_>>() {
        text.insert(at + 1, 'n');
    }
}

/// Adds "did you mean" to an error, or else the fallback help, if there is one.
pub(super) fn suggest<'c>(
    error: Diagnostic,
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
    fallback: impl Into<String>,
) -> Diagnostic {
    let help =
        nearest(name, candidates).map_or(fallback.into(), |near| format!("did you mean `{near}`?"));
    if help.is_empty() { error } else { error.with_help(help) }
}

/// `a`, `a and b`, or `a, b and c`, each in backquotes, and cut short if there are many.
pub(super) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    const MOST: usize = 8;
    let mut names = names.into_iter();
    let mut shown: Vec<_> =
        names.by_ref().take(MOST).map(|name| format!("`{}`", name.as_ref())).collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// `1 argument` or `2 arguments`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

//! The errors of the open files and of the programs that they belong to.

use std::collections::BTreeMap;

use foldhash::HashSet;
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Message,
    PublishDiagnosticsParams, Uri,
};
use symbel_syntax::{Label, Severity};

use crate::workspace::{Lines, Workspace, is_library};

/// What the client has been told.
#[derive(Default)]
pub struct Published {
    by_path: BTreeMap<String, (Uri, Vec<Diagnostic>)>,
    /// The documents that get an answer even if it is the same, as they have a new version.
    renewed: HashSet<String>,
}

impl Published {
    pub fn renew(&mut self, path: &str) {
        self.renewed.insert(path.to_owned());
    }

    /// Checks what has changed, and gives what the client must now be told.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut old = std::mem::take(&mut self.by_path);
        let mut news = Vec::new();
        for (path, diagnostics) in collect(workspace) {
            let Some(uri) = workspace.files.uri_of(&path) else { continue };
            let known = old.remove(&path).map(|known| known.1).unwrap_or_default();
            if known != diagnostics || self.renewed.contains(&path) {
                let version = workspace.files.open.get(&path).map(|document| document.version);
                let diagnostics = diagnostics.clone();
                news.push(PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics });
            }
            self.by_path.insert(path, (uri, diagnostics));
        }
        self.renewed.clear();
        let gone = old.into_values().filter(|known| !known.1.is_empty());
        news.extend(gone.map(|(uri, _)| PublishDiagnosticsParams {
            uri,
            version: None,
            diagnostics: Vec::new(),
        }));
        news
    }
}

/// By path, with an entry for each open document.
fn collect(workspace: &Workspace) -> BTreeMap<String, Vec<Diagnostic>> {
    let (mut found, mut entries) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (path, document) in &workspace.files.open {
        let list = found.entry(path.clone()).or_default();
        if !document.is_assembly {
            entries.extend(workspace.entries(path).into_iter().take(1));
        } else if let Err(errors) = symbel_asm::assemble(path, &document.text) {
            let lines = Lines::new(&document.text, true);
            let locate = |label: &Label| {
                Some(Location { uri: document.uri.clone(), range: lines.range(label.span) })
            };
            list.extend(errors.iter().filter_map(|error| convert(error, locate)));
        }
    }
    entries.sort_unstable();
    entries.dedup();
    workspace.keep_programs(|entry| entries.iter().any(|wanted| wanted == entry));

    for entry in &entries {
        let program = workspace.program(entry);
        for error in &program.diagnostics {
            // A fault in a library's generic is shown at the script's use of it.
            let is_in_script = |label: &&Label| !is_library(&program.source(label.file).path);
            let mut labels = std::iter::once(&error.primary).chain(&error.secondary);
            let mut error = error.clone();
            if let Some(label) = labels.find(is_in_script) {
                (error.primary.file, error.primary.span) = (label.file, label.span);
            }
            let locate = |label: &Label| workspace.location(program.source(label.file), label.span);
            let list = found.entry(program.source(error.primary.file).path.clone()).or_default();
            let new = convert(&error, locate).filter(|new| !list.contains(new));
            list.extend(new);
        }
    }
    found
}

fn convert(
    error: &symbel_syntax::Diagnostic,
    locate: impl Fn(&Label) -> Option<Location>,
) -> Option<Diagnostic> {
    let mut message = error.message.clone();
    if !error.primary.message.is_empty() {
        message += &format!("\n{}", error.primary.message);
    }
    if let Some(help) = &error.help {
        message += &format!("\nhelp: {help}");
    }
    let related = error.secondary.iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: locate(label)?,
            message: label.message.clone(),
        })
    });
    Some(Diagnostic {
        range: locate(&error.primary)?.range,
        severity: Some(match error.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        source: Some("symbel".to_owned()),
        message: Message::String(message),
        related_information: (!error.secondary.is_empty()).then(|| related.collect()),
        ..Diagnostic::default()
    })
}

//! The outline of a file, and the search for declarations in the whole workspace.

use std::collections::BTreeSet;

use lsp_types::{
    BaseSymbolInformation, DocumentSymbol, SymbolInformation, SymbolKind, WorkspaceSymbolParams,
};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::{Context, InDocument, fit};
use crate::protocol::uri;
use crate::workspace::{Declaration, Kind, Source, Workspace, is_library};

/// How many of the best matches a search gives.
const MAX_MATCHES: usize = 1000;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outline {
    Nested(Vec<DocumentSymbol>),
    Flat(Vec<SymbolInformation>),
}

pub fn outline(context: Context, params: InDocument) -> Option<Outline> {
    let source = context.workspace.script(&params.text_document.uri)?;
    if !context.client.nests_symbols {
        let flat = listed(&source).filter_map(|it| information(context.workspace, &source, it));
        return Some(Outline::Flat(flat.collect()));
    }
    let mut items: Vec<DocumentSymbol> = Vec::new();
    for declaration in listed(&source) {
        #[allow(deprecated, reason = "the field must be given")]
        let symbol = DocumentSymbol {
            name: source.slice(declaration.name).to_owned(),
            detail: Some(declaration.description.heading.clone()),
            kind: symbol_kind(declaration.description.kind)?,
            tags: None,
            deprecated: None,
            range: source.lines.range(declaration.whole),
            selection_range: source.lines.range(declaration.name),
            children: None,
        };
        let parent = source.declarations().parent(declaration).filter(|it| !it.name.is_empty());
        match parent.and(items.last_mut()) {
            Some(parent) => parent.children.get_or_insert_default().push(symbol),
            None => items.push(symbol),
        }
    }
    Some(Outline::Nested(items))
}

pub fn search(context: Context, params: WorkspaceSymbolParams) -> Vec<SymbolInformation> {
    let workspace = context.workspace;
    let sources: Vec<_> =
        scripts(workspace).iter().filter_map(|path| workspace.files.source(path).ok()).collect();
    let mut matches = Vec::new();
    for source in &sources {
        let rate = |it: &Declaration| fit(&params.query, source.slice(it.name));
        matches.extend(listed(source).filter_map(|it| Some((rate(it)?, source, it))));
    }
    matches.sort_by_key(|found| found.0);
    let best = matches.into_iter().take(MAX_MATCHES);
    best.filter_map(|(_, source, it)| information(workspace, source, it)).collect()
}

/// The scripts in the editor's folders, and in the programs of the open files.
fn scripts(workspace: &Workspace) -> BTreeSet<String> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let walks = workspace.folders.iter().map(|it| WalkDir::new(it).into_iter());
    let mut paths: BTreeSet<_> = (walks.flat_map(|walk| walk.filter_entry(is_searched)).flatten())
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "sy"))
        .filter_map(|entry| uri::normalise(entry.path()))
        .collect();
    for open in workspace.files.open.values().filter_map(|it| workspace.start_of(&it.uri)) {
        let sources = open.program.sources.iter().filter(|source| !is_library(&source.path));
        paths.extend(sources.map(|source| source.path.clone()));
    }
    paths
}

fn listed(source: &Source) -> impl Iterator<Item = &Declaration> {
    let all = source.declarations().all.iter();
    all.filter(|it| !it.name.is_empty() && symbol_kind(it.description.kind).is_some())
}

fn information(
    workspace: &Workspace,
    source: &Source,
    it: &Declaration,
) -> Option<SymbolInformation> {
    let parent = source.declarations().parent(it);
    #[allow(deprecated, reason = "the field must be given")]
    Some(SymbolInformation {
        deprecated: None,
        location: workspace.location(source, it.name)?,
        base_symbol_information: BaseSymbolInformation {
            name: source.slice(it.name).to_owned(),
            kind: symbol_kind(it.description.kind)?,
            tags: None,
            container_name: parent.map(|parent| source.slice(parent.name).to_owned()),
        },
    })
}

fn symbol_kind(kind: Kind) -> Option<SymbolKind> {
    Some(match kind {
        Kind::Struct => SymbolKind::Struct,
        Kind::Class | Kind::Frame => SymbolKind::Class,
        Kind::Interface => SymbolKind::Interface,
        Kind::Enum | Kind::Set => SymbolKind::Enum,
        Kind::Variant | Kind::Symbol => SymbolKind::EnumMember,
        Kind::State => SymbolKind::Event,
        Kind::Function | Kind::Test => SymbolKind::Function,
        Kind::Method => SymbolKind::Method,
        Kind::Field => SymbolKind::Field,
        Kind::Global => SymbolKind::Variable,
        Kind::Constant => SymbolKind::Constant,
        _ => return None,
    })
}

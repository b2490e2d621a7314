//! From a name to its declaration, its implementations and its other uses.

use lsp_types::{DocumentHighlight, Location, ReferenceParams, TextDocumentPositionParams};
use symbel_compiler::Referent;
use symbel_syntax::Span;

use super::Context;
use super::family::{Family, Member};

pub fn definition(context: Context, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
    let cursor = context.workspace.cursor(&at)?;
    let mut places: Vec<_> = (cursor.names().iter())
        .filter_map(|name| match name.referent {
            Referent::Declared(file, span) if !span.is_empty() => Some((file, span)),
            Referent::Module(file) => Some((file, Span::at(0))),
            _ => None,
        })
        .collect();
    places.dedup();
    let locate = |(file, span)| context.workspace.location(cursor.program.source(file), span);
    Some(places.into_iter().filter_map(locate).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

pub fn implementations(context: Context, at: TextDocumentPositionParams) -> Option<Vec<Location>> {
    let cursor = context.workspace.cursor(&at)?;
    let referent = cursor.names().first()?.referent;
    let pairs = cursor.program.implementations.iter();
    let mut places: Vec<_> = pairs
        .filter(|[it, _]| referent == Referent::Declared(it.0, it.1))
        .map(|it| it[1])
        .collect();
    places.sort_unstable();
    places.dedup();
    let locate = |(file, span)| context.workspace.location(cursor.program.source(file), span);
    Some(places.into_iter().filter_map(locate).collect())
}

pub fn references(context: Context, params: ReferenceParams) -> Option<Vec<Location>> {
    let workspace = context.workspace;
    let family = Family::at(workspace, &workspace.cursor(&params.text_document_position_params)?)?;
    let mut found = Vec::new();
    for (path, places) in &family.places {
        let is_wanted = |span: &Span| {
            params.context.include_declaration
                || !family.members.contains(&Member::Declared(path.clone(), *span))
        };
        let spans = places.spans.keys().copied().filter(is_wanted);
        found.extend(spans.filter_map(|span| workspace.location(&places.source, span)));
    }
    Some(found)
}

pub fn highlights(
    context: Context,
    at: TextDocumentPositionParams,
) -> Option<Vec<DocumentHighlight>> {
    let cursor = context.workspace.cursor(&at)?;
    let (first, source) = (cursor.names().first()?, cursor.source());
    let mut spans: Vec<_> = (cursor.program.names(cursor.file).iter())
        .filter(|it| it.referent == first.referent)
        .map(|it| it.span)
        .filter(|&span| source.slice(span) == source.slice(first.span))
        .collect();
    spans.dedup();
    let highlight = |span| DocumentHighlight { range: source.lines.range(span), kind: None };
    Some(spans.into_iter().map(highlight).collect())
}

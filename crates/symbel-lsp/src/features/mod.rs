//! The answers to requests. A feature reads the workspace and changes nothing.

pub mod completion;
mod describe;
pub mod diagnostics;
mod family;
pub mod formatting;
pub mod hover;
pub mod navigation;
pub mod rename;
pub mod signature;
pub mod symbols;
pub mod tokens;

use lsp_types::Documentation;
use serde_json::Value;

use crate::workspace::Workspace;

/// What a feature works with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub workspace: &'a Workspace,
    pub client: &'a Client,
}

/// The part of a request's parameters that names its document.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InDocument {
    text_document: lsp_types::TextDocumentIdentifier,
}

/// What the client has said that it can do, and wants.
#[derive(Default)]
pub struct Client {
    pub watches_files: bool,
    pub prepares_renames: bool,
    nests_symbols: bool,
    takes_label_offsets: bool,
    markdown_in_hover: bool,
    markdown_in_completion: bool,
    markdown_in_signature: bool,
    /// Whether it colours keywords, literals and comments itself.
    has_grammar: bool,
}

impl Client {
    /// From the parameters of `initialize`.
    pub fn new(params: &Value) -> Client {
        let (all, text) = (&params["capabilities"], &params["capabilities"]["textDocument"]);
        let signature = &text["signatureHelp"]["signatureInformation"];
        let has_markdown =
            |formats: &Value| formats.as_array().is_some_and(|it| it.contains(&"markdown".into()));
        Client {
            watches_files: all["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            prepares_renames: text["rename"]["prepareSupport"] == true,
            nests_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            takes_label_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
            markdown_in_hover: has_markdown(&text["hover"]["contentFormat"]),
            markdown_in_completion: has_markdown(
                &text["completion"]["completionItem"]["documentationFormat"],
            ),
            markdown_in_signature: has_markdown(&signature["documentationFormat"]),
            has_grammar: params["initializationOptions"]["hasGrammar"] == true,
        }
    }
}

fn markup(value: String, is_markdown: bool) -> lsp_types::MarkupContent {
    use lsp_types::MarkupKind::{Markdown, PlainText};
    lsp_types::MarkupContent { kind: if is_markdown { Markdown } else { PlainText }, value }
}

fn documentation(doc: &str, is_markdown: bool) -> Option<Documentation> {
    (!doc.is_empty()).then(|| match is_markdown {
        true => Documentation::MarkupContent(markup(doc.to_owned(), true)),
        false => Documentation::String(doc.to_owned()),
    })
}

/// How well `name` fits what was typed, 0 being best. It must have those letters in order, in any case.
fn fit(typed: &str, name: &str) -> Option<u8> {
    let lower = |text| str::chars(text).flat_map(char::to_lowercase);
    let (mut letters, mut start) = (lower(name), lower(name));
    if lower(typed).all(|wanted| start.next() == Some(wanted)) {
        return Some(u8::from(start.next().is_some() || typed.is_empty()));
    }
    lower(typed).all(|wanted| letters.any(|letter| letter == wanted)).then_some(2)
}

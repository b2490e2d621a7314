//! Semantic tokens: each name by what it stands for and, for an editor with no grammar, all the rest.

use lsp_types::Position;
use serde::Serialize;
use symbel_compiler::{Reference, Referent};
use symbel_syntax::{SOFT_KEYWORDS, Token, TokenKind as T};

use super::describe::describe;
use super::{Context, InDocument};
use crate::workspace::{Cursor, Kind, is_library};

pub const TYPES: [&str; 18] = [
    "namespace",
    "type",
    "struct",
    "class",
    "interface",
    "enum",
    "typeParameter",
    "enumMember",
    "function",
    "method",
    "property",
    "parameter",
    "variable",
    "keyword",
    "comment",
    "string",
    "number",
    "event",
];

/// In the order of their bits.
pub const MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

#[derive(Serialize)]
pub struct Tokens {
    data: Vec<u32>,
}

pub fn full(context: Context, params: InDocument) -> Option<Tokens> {
    let file = context.workspace.start_of(&params.text_document.uri)?;
    let source = file.source();
    let (mut data, mut last) = (Vec::new(), Position::default());
    for token in &source.tokens {
        let names = match token.kind {
            T::Name => file.program.names_at(file.file, token.span.start),
            _ => &[],
        };
        let (ty, modifiers) = match names.first() {
            Some(name) => classify_name(&file, name),
            None if context.client.has_grammar => continue,
            None => (classify_token(*token, source.slice(token.span)), 0),
        };
        let Some(ty) = TYPES.iter().position(|known| *known == ty) else { continue };
        for part in source.lines.split(token.span) {
            let lsp_types::Range { start, end } = source.lines.range(part);
            let from = if start.line == last.line { last.character } else { 0 };
            let length = end.character - start.character;
            data.extend([
                start.line - last.line,
                start.character - from,
                length,
                ty as u32,
                modifiers,
            ]);
            last = start;
        }
    }
    Some(Tokens { data })
}

fn classify_name(file: &Cursor, name: &Reference) -> (&'static str, u32) {
    let kind = describe(&file.program, "", name.referent, name.ty).kind;
    let ty = match kind {
        Kind::Module => "namespace",
        Kind::BuiltInType => "type",
        Kind::Struct => "struct",
        Kind::Class | Kind::Frame => "class",
        Kind::Interface => "interface",
        Kind::Enum | Kind::Set => "enum",
        Kind::TypeParameter => "typeParameter",
        Kind::Variant | Kind::Symbol => "enumMember",
        Kind::State => "event",
        Kind::Function | Kind::Test => "function",
        Kind::Method => "method",
        Kind::Field => "property",
        Kind::Parameter => "parameter",
        Kind::Global | Kind::Constant | Kind::Local => "variable",
    };
    let is_built_in = match name.referent {
        Referent::Declared(home, _) | Referent::Module(home) => {
            is_library(&file.program.source(home).path)
        }
        _ => true,
    };
    let is_declaration = name.referent == Referent::Declared(name.file, name.span);
    let modifiers = [is_declaration, kind == Kind::Constant, is_built_in];
    (ty, (0..).zip(modifiers).map(|(bit, is_set)| u32::from(is_set) << bit).sum())
}

/// Empty for a token that has no colour.
fn classify_token(token: Token, text: &str) -> &'static str {
    match token.kind {
        kind if kind.is_keyword() => "keyword",
        kind if kind.is_comment() => "comment",
        T::Name if SOFT_KEYWORDS.contains(&text) => "keyword",
        T::Number | T::Char => "number",
        T::String
        | T::Word
        | T::InterpolationStart
        | T::InterpolationText
        | T::InterpolationEnd => "string",
        _ => "",
    }
}

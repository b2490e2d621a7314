//! The heading of the call around the cursor. The call is found in the tokens, as it is seldom finished.

use lsp_types::{
    ActiveParameter, ParameterInformation, ParameterInformationLabel, SignatureHelp,
    SignatureInformation, TextDocumentPositionParams,
};
use symbel_compiler::Referent;
use symbel_syntax::{Span, TokenKind as T};

use super::describe::{describe, parameters};
use super::{Context, documentation};
use crate::workspace::{Cursor, Description};

pub fn help(context: Context, at: TextDocumentPositionParams) -> Option<SignatureHelp> {
    let cursor = context.workspace.cursor(&at)?;
    let mut tokens = cursor.source().code_before(cursor.offset).peekable();
    let (mut depth, mut commas) = (0_u32, 0);
    let (description, params) = loop {
        let token = tokens.next()?;
        let before = tokens.peek();
        match token.kind {
            T::RParen | T::RBracket | T::RBrace => depth += 1,
            T::LParen | T::LBracket | T::LBrace if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            T::Comma => commas += 1,
            T::Semi => return None,
            T::LBrace if !matches!(before?.kind, T::Name | T::Gt) => return None,
            T::LParen if let Some(callee) = callee(&cursor, before?.span) => break callee,
            T::LParen | T::LBracket | T::LBrace => commas = 0,
            _ => {}
        }
    };

    let heading = description.heading;
    let label = |span: Span| match context.client.takes_label_offsets {
        true => {
            let units = |end: u32| heading[..end as usize].encode_utf16().count() as u32;
            ParameterInformationLabel::Tuple((units(span.start), units(span.end)))
        }
        false => ParameterInformationLabel::String(heading[span.range()].to_owned()),
    };
    let params =
        params.into_iter().map(|it| ParameterInformation { label: label(it), documentation: None });
    Some(SignatureHelp {
        signatures: vec![SignatureInformation {
            parameters: Some(params.collect()),
            documentation: documentation(&description.doc, context.client.markdown_in_signature),
            label: heading,
            active_parameter: None,
        }],
        active_signature: Some(0),
        active_parameter: Some(ActiveParameter::Int(commas)),
    })
}

/// What the name at `span` calls, with its parameters.
fn callee(cursor: &Cursor, span: Span) -> Option<(Description, Vec<Span>)> {
    let name =
        cursor.program.names_at(cursor.file, span.start).iter().find(|it| it.span == span)?;
    if name.referent == Referent::Declared(cursor.file, span) {
        return None;
    }
    let text = cursor.source().slice(span);
    let mut description = describe(&cursor.program, text, name.referent, name.ty).into_owned();
    let params = description.params.take().or_else(|| {
        let ty = cursor.program.type_name(name.ty)?;
        ty.clone_into(&mut description.heading);
        parameters(ty).filter(|_| ty.trim_start_matches("task ").starts_with("fn("))
    })?;
    Some((description, params))
}

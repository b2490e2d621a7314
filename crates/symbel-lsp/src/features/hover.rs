//! The heading and doc of the name under the pointer.

use lsp_types::{Contents, Hover, TextDocumentPositionParams};
use symbel_compiler::Referent;

use super::describe::describe;
use super::{Context, markup};
use crate::workspace::{Kind, Program};

pub fn hover(context: Context, at: TextDocumentPositionParams) -> Option<Hover> {
    let cursor = context.workspace.cursor(&at)?;
    let (program, source, name) = (&*cursor.program, cursor.source(), cursor.names().first()?);
    let description = describe(program, source.slice(name.span), name.referent, name.ty);
    let mut code = description.heading.clone();
    if let (Kind::Field | Kind::Method, Some(owner)) =
        (description.kind, owner(program, name.referent))
    {
        code = format!("// in {owner}\n{code}");
    }
    let is_markdown = context.client.markdown_in_hover;
    if is_markdown {
        // No line of the code can close the fence, as none starts with a backquote.
        code = format!("```symbel\n{code}\n```");
    }
    let doc = Some(description.doc.as_str()).filter(|doc| !doc.is_empty());
    let text = match doc.or_else(|| inherited_doc(program, name.referent)) {
        Some(doc) => format!("{code}\n\n{doc}"),
        None => code,
    };
    let range = Some(source.lines.range(name.span));
    Some(Hover { contents: Contents::MarkupContent(markup(text, is_markdown)), range })
}

/// The heading of what a member is declared in.
fn owner(program: &Program, referent: Referent) -> Option<&str> {
    let Referent::Declared(file, span) = referent else { return None };
    let declarations = program.source(file).declarations();
    Some(&declarations.parent(declarations.at(span)?)?.description.heading)
}

/// The doc of the method of an interface or a set that a method gives.
fn inherited_doc(program: &Program, referent: Referent) -> Option<&str> {
    let mut pairs = program.implementations.iter();
    let &[(file, span), _] = pairs.find(|[_, it]| referent == Referent::Declared(it.0, it.1))?;
    let doc = &program.source(file).declarations().at(span)?.description.doc;
    (!doc.is_empty()).then_some(doc)
}

//! Renaming, which changes every use of a name or refuses.
//!
//! Clashes are not predicted but looked for: each program is checked with the edits made, and must have
//! no new error, and no name that now stands for something else.

use std::collections::BTreeSet;
use std::rc::Rc;

use lsp_types::{Range, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use symbel_compiler::Referent;
use symbel_syntax::ast::ItemKind;
use symbel_syntax::{
    RESERVED_WORDS, SOFT_KEYWORDS, Severity, Span, Token, TokenKind as T, is_name,
};

use super::Context;
use super::family::{Family, Member, Places, Roles, spelled};
use crate::protocol::Refusal;
use crate::workspace::{Declaration, Kind, Program, Source, Workspace, is_library};

macro_rules! refuse {
    ($($message:tt)+) => {
        return Err(Refusal::because(format!($($message)+)))
    };
}

pub fn prepare(context: Context, at: TextDocumentPositionParams) -> Result<Range, Refusal> {
    Ok(renameable(context.workspace, &at)?.1)
}

pub fn rename(context: Context, params: RenameParams) -> Result<WorkspaceEdit, Refusal> {
    let (workspace, new) = (context.workspace, params.new_name.as_str());
    let (family, _) = renameable(workspace, &params.text_document_position_params)?;
    if RESERVED_WORDS.contains(&new) {
        refuse!("`{new}` is a reserved word");
    } else if !is_name(new) || new == "_" {
        refuse!("`{new}` is not a name: use letters, digits and `_`, and start with a letter");
    } else if new == family.name {
        return Ok(WorkspaceEdit::default());
    }
    check_members(&family, new)?;

    let drafts: Vec<_> =
        family.places.values().map(|it| Draft::new(it, &family.name, new)).collect();
    let sources: Vec<_> = drafts.iter().map(|draft| draft.source.clone()).collect();
    for before in &family.programs {
        let after = workspace.check_drafts(&before.entry, &sources, None);
        check_errors(before, &after)?;
        check_meanings(&after, &drafts, new)?;
        check_none_lost(before, &after, &family, new)?;
    }
    let changes = drafts
        .into_iter()
        .filter_map(|it| Some((workspace.files.uri_of(&it.source.path)?, it.edits)));
    Ok(WorkspaceEdit { changes: Some(changes.collect()), ..WorkspaceEdit::default() })
}

/// The family of the name at the cursor and the range of that name, if it may be given another.
fn renameable(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Result<(Family, Range), Refusal> {
    let cursor = workspace.cursor(at);
    let Some((family, cursor)) = cursor.and_then(|it| Some((Family::at(workspace, &it)?, it)))
    else {
        refuse!("there is no known name here");
    };
    check_members(&family, &family.name)?;
    if let Some(path) = family.places.keys().find(|path| is_library(path)) {
        refuse!("`{}` is named in `{path}`, which cannot be changed", family.name);
    }
    check_complete(&family)?;
    Ok((family, cursor.source().lines.range(cursor.names()[0].span)))
}

/// The members of a family that are declared in scripts, with their declarations unless they are locals.
fn declared(family: &Family) -> impl Iterator<Item = (&Source, Span, Option<&Declaration>)> {
    family.members.iter().filter_map(|member| {
        let Member::Declared(path, span) = member else { return None };
        let source = &*family.places.get(path)?.source;
        Some((source, *span, source.declarations().at(*span)))
    })
}

/// Refuses what others know by its name, be that the old or the new one.
fn check_members(family: &Family, name: &str) -> Result<(), Refusal> {
    for member in &family.members {
        match member {
            Member::Module(_) => {
                refuse!("`{name}` is the name of a file: rename that, and its imports")
            }
            Member::Declared(path, _) if !is_library(path) => {}
            _ => refuse!("`{name}` is built in, or is tied to a member that is"),
        }
    }
    for (source, span, declaration) in declared(family) {
        let Some(declaration) = declaration else { continue };
        let parent = source.declarations().parent(declaration).map(|it| it.description.kind);
        match (declaration.description.kind, parent, name) {
            (Kind::Parameter, ..) => {}
            _ if declaration.is_extern => {
                refuse!("`{name}` is the host's, declared `extern` at {}", source.locate(span))
            }
            (Kind::Function, _, "main" | "reloaded") | (Kind::Method, Some(Kind::Frame), "log") => {
                refuse!("the VM calls `{name}` by that name")
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses if the name is written where the checker cannot tell what it stands for.
fn check_complete(family: &Family) -> Result<(), Refusal> {
    let Some((home, span, declaration)) = declared(family).next() else { return Ok(()) };
    let kind = declaration.map_or(Kind::Local, |it| it.description.kind);
    let is_local = matches!(kind, Kind::Local | Kind::Parameter | Kind::TypeParameter);
    let scope = home.item_around(span.start).filter(|_| is_local).map(|item| item.1);
    for program in &family.programs {
        for (file, source) in program.files().filter(|it| !is_library(&it.1.path)) {
            for token in source.tokens.iter().filter(|it| source.slice(it.span) == family.name) {
                let start = token.span.start;
                let is_in_scope =
                    scope.is_none_or(|it| source.path == home.path && it.touches(start));
                if is_in_scope
                    && program.names_at(file, start).is_empty()
                    && may_be_use(source, *token, is_local)
                {
                    refuse!(
                        "it is not known what `{}` stands for at {}: mend the code there, or use its generic",
                        family.name,
                        source.locate(token.span)
                    );
                }
            }
        }
    }
    Ok(())
}

fn may_be_use(source: &Source, token: Token, is_local: bool) -> bool {
    let before: Vec<_> = source.code_before(token.span.start).take(3).map(|it| it.kind).collect();
    let item = source.item_around(token.span.start).map(|item| item.0);
    let is_in_import = item.is_some_and(|item| {
        matches!(item.kind, ItemKind::Import(_)) && item.span.touches(token.span.start)
    });
    match before[..] {
        _ if is_in_import || token.kind != T::Name => false,
        // `@was(old_name)`
        [T::At, ..] | [T::LParen, T::Name, T::At] => false,
        [T::Dot | T::QuestionDot, ..] => !is_local,
        _ => !SOFT_KEYWORDS.contains(&source.slice(token.span)),
    }
}

/// A file as it will be.
struct Draft {
    source: Rc<Source>,
    edits: Vec<TextEdit>,
    /// Where the new name has been put.
    renamed: BTreeSet<Span>,
}

impl Draft {
    fn new(Places { source, spans }: &Places, old: &str, new: &str) -> Draft {
        let (mut text, mut edits, mut renamed) = (String::new(), Vec::new(), BTreeSet::new());
        let mut done = 0;
        for (&span, &Roles { is_shorthand, is_label, is_other }) in spans {
            let (before, after) = match (is_label, is_other) {
                (false, true) if is_shorthand => (format!("{old}: "), String::new()),
                (true, false) if is_shorthand => (String::new(), format!(": {old}")),
                _ => Default::default(),
            };
            text += source.slice(Span::new(done, span.start));
            let start = (text.len() + before.len()) as u32;
            renamed.insert(Span::new(start, start + new.len() as u32));
            let new_text = before + new + &after;
            text += &new_text;
            edits.push(TextEdit { range: source.lines.range(span), new_text });
            done = span.end;
        }
        text += &source.text()[done as usize..];
        Draft { source: Rc::new(Source::parse(&source.path, &text, false)), edits, renamed }
    }
}

fn check_errors(before: &Program, after: &Program) -> Result<(), Refusal> {
    let errors = |program: &Program| -> Vec<_> {
        let errors = program.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        let locate = |it: &symbel_syntax::Label| program.source(it.file).locate(it.span);
        errors.map(|error| (locate(&error.primary), error.message.clone())).collect()
    };
    // Edits keep every line where it is, but a message may quote the name.
    let mut old = errors(before);
    for (place, message) in errors(after) {
        match old.iter().position(|known| known.0 == place) {
            Some(index) => _ = old.swap_remove(index),
            None => refuse!("that name would give an error at {place}: {message}"),
        }
    }
    Ok(())
}

/// Checks that each place has a meaning still: `out end;` would not print a variable of that name.
fn check_none_lost(
    before: &Program,
    after: &Program,
    family: &Family,
    new: &str,
) -> Result<(), Refusal> {
    let count = |program| spelled(program, &family.name).count() + spelled(program, new).count();
    if count(after) < count(before) {
        refuse!("`{new}` has a meaning of its own where `{}` is used", family.name);
    }
    Ok(())
}

/// Checks that the renamed places stand for renamed declarations, and no others do.
fn check_meanings(after: &Program, drafts: &[Draft], new: &str) -> Result<(), Refusal> {
    let renamed: Vec<_> = (after.sources.iter())
        .map(|source| drafts.iter().find(|draft| Rc::ptr_eq(&draft.source, source)))
        .map(|draft| draft.map(|draft| &draft.renamed))
        .collect();
    let is_renamed = |file: symbel_syntax::FileId, span| {
        renamed[file.0 as usize].is_some_and(|it| it.contains(&span))
    };
    for (source, meanings) in spelled(after, new) {
        for name in meanings {
            let means_renamed =
                matches!(name.referent, Referent::Declared(file, span) if is_renamed(file, span));
            if means_renamed != is_renamed(name.file, name.span) {
                refuse!(
                    "`{new}` would then stand for something else at {}",
                    source.locate(name.span)
                );
            }
        }
    }
    Ok(())
}

//! Completion. The tokens before the cursor tell what sort of name is wanted. For names in code, the
//! file is checked with a stand-in at the cursor, and the checker lists what could stand there.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashSet;
use lsp_types::{
    CompletionItem, CompletionItemKind as ItemKind, CompletionItemTextEdit, CompletionList,
    CompletionParams, TextEdit,
};
use symbel_compiler::{Candidate, HOST_FILE};
use symbel_syntax::{RESERVED_WORDS, SOFT_KEYWORDS, Span, Token, TokenKind as T, is_name};

use super::describe::describe;
use super::{Context, documentation, fit};
use crate::workspace::{Kind, Program, Source, Workspace, split_path};

/// How many of the best matches are sent. The client asks again as more is typed.
const MAX_ITEMS: usize = 500;

/// A name that no script declares.
const STAND_IN: &str = "__cursor__";

pub fn complete(context: Context, params: CompletionParams) -> Option<CompletionList> {
    let (workspace, at) = (context.workspace, params.text_document_position_params);
    let Some(source) = workspace.script(&at.text_document.uri) else {
        workspace.files.open.get(&workspace.files.path_of(&at.text_document.uri))?;
        let items = symbel_asm::mnemonics().into_iter().map(|it| plain(it, ItemKind::Keyword));
        return Some(list(items.collect(), false));
    };
    let entry = workspace.entries(&source.path).into_iter().next()?;
    let offset = source.lines.offset(at.position);
    let name = match source.token_at(offset) {
        Some(token)
            if source.slice(token.span).starts_with('#')
                && !token.kind.is_comment()
                && token.kind != T::InterpolationText =>
        {
            return Some(words(&workspace.program(&entry), &source, token.span, offset));
        }
        Some(token) if token.kind == T::Name || token.kind.is_keyword() => token.span,
        Some(token) if is_in_text(token, offset) => return None,
        _ => Span::at(offset),
    };
    let typed = source.slice(Span::new(name.start, offset));
    if let Some(folder) = import_folder(&source, name.start) {
        return Some(list(modules(workspace, split_path(&entry).0, &folder), false));
    }

    let before = source.code_before(name.start).next();
    let is_member = matches!(before.map(|it| it.kind), Some(T::Dot | T::QuestionDot));
    let is_triggered = params.context.is_some_and(|it| it.trigger_character.is_some());
    let names_new_thing = before.is_some_and(|it| {
        matches!(it.kind, T::Class | T::Struct | T::Enum | T::Interface | T::Ref)
    });
    if (is_triggered && !is_member) || names_new_thing {
        return None;
    }
    let program = check_with_stand_in(workspace, &entry, &source, name, is_member);
    let offered = &program.completions;
    let (lists, has_keywords): (&[&[Candidate]], _) = match before.map(|it| source.slice(it.span)) {
        _ if is_member => (&[&offered.members], false),
        Some("spawn" | "next" | "push" | "then") => (&[&offered.states, &offered.in_scope], false),
        Some("{" | "," | ";" | "}") if !offered.fields.is_empty() => {
            match is_in_symbol(&source, offset) {
                true => (&[&offered.fields, &offered.in_scope], true),
                false => (&[&offered.fields], false),
            }
        }
        _ => (&[&offered.in_scope], true),
    };
    Some(rank(context, &program, lists, has_keywords, typed))
}

/// Whether a cursor that is in a token, or at its end, is in a comment or a literal.
fn is_in_text(token: Token, offset: u32) -> bool {
    match token.kind {
        T::LineComment | T::DocComment | T::Number | T::Error | T::FormatSpec => true,
        T::InterpolationStart | T::InterpolationText | T::HoleEnd => true,
        T::BlockComment | T::String | T::Char => offset < token.span.end,
        _ => false,
    }
}

fn is_in_symbol(source: &Source, offset: u32) -> bool {
    let item = source.item_around(offset);
    let is_symbol =
        item.is_some_and(|it| matches!(it.0.kind, symbel_syntax::ast::ItemKind::Symbol(_)));
    let depth = |start: u32| {
        let tokens = source.code_before(offset).take_while(|token| token.span.start >= start);
        tokens
            .map(|it| i32::from(it.kind == T::LBrace) - i32::from(it.kind == T::RBrace))
            .sum::<i32>()
    };
    is_symbol && item.is_some_and(|it| depth(it.1.start) == 1)
}

fn check_with_stand_in(
    workspace: &Workspace,
    entry: &str,
    source: &Source,
    name: Span,
    is_member: bool,
) -> Program {
    let (before, after) =
        (&source.text()[..name.start as usize], &source.text()[name.end as usize..]);
    // `a.b` with a name after it, as on the next line, would be the type of a declaration.
    let is_followed = source.code_after(name.end).is_some_and(|next| next.kind == T::Name);
    let ends_line = after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n', '/']);
    let end = if is_member && is_followed && ends_line { ";" } else { " " };
    let draft = Source::parse(&source.path, &[before, STAND_IN, end, after].concat(), false);
    workspace.check_drafts(entry, &[Rc::new(draft)], Some((&source.path, name.start + 1)))
}

/// The best matches. Of two with one name, the earlier hides the later.
fn rank(
    context: Context,
    program: &Program,
    lists: &[&[Candidate]],
    has_keywords: bool,
    typed: &str,
) -> CompletionList {
    let mut seen = HashSet::from_iter([STAND_IN]);
    let mut matches = Vec::new();
    for (list, candidates) in lists.iter().enumerate() {
        for it in candidates.iter().filter(|it| !it.name.is_empty() && seen.insert(&it.name)) {
            let Some(fit) = fit(typed, &it.name) else { continue };
            let description = describe(program, &it.name, it.referent, it.ty);
            let distance = match description.kind {
                Kind::Local | Kind::Parameter => 0,
                Kind::Field | Kind::Method | Kind::Variant | Kind::Symbol => 1,
                _ => 2,
            };
            matches.push(((list, fit, distance), it.name.as_str(), Some(description)));
        }
    }
    let keywords =
        RESERVED_WORDS.iter().chain(SOFT_KEYWORDS).filter(|it| has_keywords && !seen.contains(*it));
    matches.extend(
        keywords.filter_map(|&word| Some(((lists.len() - 1, fit(typed, word)?, 2), word, None))),
    );
    matches.sort_unstable_by_key(|found| (found.0, found.1));

    let is_incomplete = matches.len() > MAX_ITEMS;
    let items =
        matches.into_iter().take(MAX_ITEMS).enumerate().map(|(rank, (_, name, description))| {
            let description = description.map(Cow::into_owned);
            let kind = description.as_ref().map_or(ItemKind::Keyword, |it| item_kind(it.kind));
            let is_markdown = context.client.markdown_in_completion;
            CompletionItem {
                documentation: description
                    .as_ref()
                    .and_then(|it| documentation(&it.doc, is_markdown)),
                detail: description.map(|it| it.heading),
                sort_text: Some(format!("{rank:03}")),
                ..plain(name.to_owned(), kind)
            }
        });
    // What does not fit has been left out, so the list does not hold for fewer letters either.
    list(items.collect(), is_incomplete || !typed.is_empty())
}

/// Every other word literal of the program.
fn words(program: &Program, source: &Source, literal: Span, offset: u32) -> CompletionList {
    let mut words = BTreeSet::new();
    for other in &program.sources {
        let is_elsewhere = |token: &&Token| other.path != source.path || token.span != literal;
        let literals = other.tokens.iter().filter(|it| it.kind == T::Word).filter(is_elsewhere);
        words.extend(literals.map(|token| other.slice(token.span).to_lowercase()));
    }
    // An editor may have closed the quotes already. A literal that is left open takes the whole line.
    let is_closed = source.slice(literal).len() > 2 && source.slice(literal).ends_with('"');
    let range =
        source.lines.range(Span::new(literal.start, if is_closed { literal.end } else { offset }));
    let items = words.into_iter().filter(|word| word != "#\"\"").map(|word| CompletionItem {
        text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit {
            range,
            new_text: word.clone(),
        })),
        ..plain(word, ItemKind::Value)
    });
    list(items.collect(), false)
}

/// If `offset` is in the path of an import, the folders before it, each with a `/` after it.
fn import_folder(source: &Source, offset: u32) -> Option<String> {
    let (mut tokens, mut folder) = (source.code_before(offset), String::new());
    loop {
        match tokens.next()?.kind {
            T::Import => return Some(folder),
            T::Dot => {
                let name = tokens.next().filter(|it| it.kind == T::Name)?;
                folder = format!("{}/{folder}", source.slice(name.span));
            }
            _ => return None,
        }
    }
}

/// The scripts, folders and libraries that an import can name in a folder.
fn modules(workspace: &Workspace, root: &str, folder: &str) -> Vec<CompletionItem> {
    let path = format!("{root}{folder}");
    let mut files = workspace.files.scripts_in(&path).unwrap_or_default();
    let libraries = workspace.options.libraries.iter();
    files.extend(libraries.filter_map(|library| library.0.strip_prefix(folder).map(str::to_owned)));
    let stems = files.iter().filter(|it| *it != HOST_FILE).filter_map(|it| it.strip_suffix(".sy"));
    let mut items: Vec<_> = stems.map(|stem| plain(stem.to_owned(), ItemKind::Module)).collect();
    // A document that is no file has no root.
    let entries = (!root.is_empty()).then(|| std::fs::read_dir(&path));
    let entries = entries.into_iter().flatten().flatten().flatten();
    let folders =
        entries.filter(|it| it.path().is_dir()).filter_map(|it| it.file_name().into_string().ok());
    items.extend(folders.map(|name| plain(name, ItemKind::Folder)));
    items.retain(|item| is_name(&item.label));
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.dedup_by(|a, b| a.label == b.label);
    items
}

fn plain(label: String, kind: ItemKind) -> CompletionItem {
    CompletionItem { label, kind: Some(kind), ..CompletionItem::default() }
}

fn list(items: Vec<CompletionItem>, is_incomplete: bool) -> CompletionList {
    CompletionList { is_incomplete, items, ..CompletionList::default() }
}

fn item_kind(kind: Kind) -> ItemKind {
    match kind {
        Kind::Module => ItemKind::Module,
        Kind::BuiltInType | Kind::Struct => ItemKind::Struct,
        Kind::Class | Kind::Frame => ItemKind::Class,
        Kind::Interface => ItemKind::Interface,
        Kind::Enum | Kind::Set => ItemKind::Enum,
        Kind::TypeParameter => ItemKind::TypeParameter,
        Kind::Variant | Kind::Symbol => ItemKind::EnumMember,
        Kind::State => ItemKind::Event,
        Kind::Function | Kind::Test => ItemKind::Function,
        Kind::Method => ItemKind::Method,
        Kind::Field => ItemKind::Field,
        Kind::Constant => ItemKind::Constant,
        Kind::Global | Kind::Parameter | Kind::Local => ItemKind::Variable,
    }
}

//! The sections that describe a program.

use std::collections::HashMap;

use symbel_compiler::hir::FileId;
use symbel_compiler::{Analysis, Referent};
use symbel_syntax::ast::{Item, ItemKind, TypeDeclKind};

use super::declarations::Declarations;
use super::{Entry, Section};

const TITLES: [&str; 6] = ["Sets", "Types", "Functions", "States", "Globals", "Host API"];

fn section_of(item: &Item) -> usize {
    match &item.kind {
        _ if item.is_extern => 5,
        ItemKind::Type(ty) if ty.kind == TypeDeclKind::Set => 0,
        ItemKind::Function(_) => 2,
        ItemKind::State(_) => 3,
        ItemKind::Global(_) => 4,
        _ => 1,
    }
}

/// What the program that starts in the file `entry` declares, by name. A symbol stands under its set.
pub fn sections(analysis: &Analysis, entry: &str) -> Vec<Section> {
    let folder = &entry[..entry.rfind(std::path::is_separator).map_or(0, |at| at + 1)];
    let definitions: HashMap<_, _> =
        analysis.references.iter().map(|name| ((name.file, name.span), name.referent)).collect();
    let mut sections =
        TITLES.map(|title| Section { title, notes: "", is_built_in: false, entries: Vec::new() });
    let (mut types, mut symbols) = (HashMap::new(), Vec::<(_, Entry)>::new());

    let files = (0..).map(FileId).zip(&analysis.program.files);
    for (id, file) in files.filter(|(_, file)| !file.built_in) {
        // The import of a library brings the files of its folder, and not those further down.
        let is_inner = file.path.starts_with("<library>/") && file.path.matches('/').count() > 2;
        let path = file.path.strip_prefix(folder).unwrap_or(&file.path);
        let file = Declarations::new(path, &file.text);
        for item in file.items() {
            if let ItemKind::Symbol(symbol) = &item.kind {
                let set = definitions.get(&(id, symbol.set.name.span)).copied();
                symbols.extend(file.entries(item).into_iter().map(|entry| (set, entry)));
                continue;
            }
            if is_inner {
                continue;
            }
            let section = section_of(item);
            let entries = &mut sections[section].entries;
            if let ItemKind::Type(ty) = &item.kind {
                types.insert(Some(Referent::Declared(id, ty.name.span)), (section, entries.len()));
            }
            entries.extend(file.entries(item));
        }
    }
    for (set, symbol) in symbols {
        if let Some(&(section, index)) = types.get(&set) {
            sections[section].entries[index].members.push(symbol);
        }
    }
    for section in &mut sections {
        section.entries.sort_by_cached_key(|entry| entry.name.to_lowercase());
    }
    sections.into_iter().filter(|section| !section.entries.is_empty()).collect()
}

//! Finds the programs that a file belongs to, by their entry files.
//!
//! Imports start at the entry's folder, so an entry that reaches a file lies in one of the folders above
//! it. There, a script is an entry if it has `main`, or if no other entry imports it.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use symbel_compiler::HOST_FILE;
use symbel_syntax::ast::{self, ItemKind};
use symbel_syntax::is_name;

use super::{Files, Source, split_path};

struct Entry {
    path: String,
    has_main: bool,
    /// Itself, and all that it imports at any depth.
    files: HashSet<String>,
}

/// The possible entries of each folder that has been looked at. It holds for one round.
#[derive(Default)]
pub struct Entries(HashMap<String, Rc<[Entry]>>);

impl Entries {
    /// At least one. The file itself is first if it has `main`; then come others that have.
    pub fn of(&mut self, files: &Files, path: &str) -> Vec<String> {
        let mut folders = Vec::new();
        let mut rest = path.strip_suffix(".sy").unwrap_or_default();
        while let (folder, _) = split_path(rest)
            && !folder.is_empty()
        {
            let known = self.0.entry(folder.to_owned());
            folders.push(known.or_insert_with(|| survey(files, folder).into()).clone());
            rest = &folder[..folder.len() - 1];
            // No import can lead through a folder that is not called by a name.
            if !is_name(split_path(rest).1) {
                break;
            }
        }

        let mut found: Vec<&Entry> = Vec::new();
        for entry in folders.iter().rev().flat_map(|entries| entries.iter()) {
            let is_part = || found.iter().any(|outer| outer.files.contains(&entry.path));
            if entry.files.contains(path) && (entry.has_main || !is_part()) {
                found.push(entry);
            }
        }
        found.sort_by_key(|it| (!it.has_main, it.path != path, !is_usual_entry(&it.path)));
        match found.is_empty() {
            true => vec![path.to_owned()],
            false => found.iter().map(|entry| entry.path.clone()).collect(),
        }
    }
}

fn is_usual_entry(path: &str) -> bool {
    split_path(path).1 == "main.sy"
}

fn survey(files: &Files, root: &str) -> Vec<Entry> {
    let names = files.scripts_in(root).unwrap_or_default();
    let mut scripts: Vec<_> = (names.iter().filter(|name| *name != HOST_FILE))
        .filter_map(|name| files.source(&format!("{root}{name}")).ok())
        .collect();
    let imported: HashSet<_> = scripts.iter().flat_map(|it| imports(files, root, it)).collect();
    // Those that are imported come last, and are left over only in a cycle that nothing else imports.
    scripts.sort_by_cached_key(|it| {
        (!it.has_main(), imported.contains(&it.path), !is_usual_entry(&it.path))
    });

    let (mut entries, mut covered) = (Vec::new(), HashSet::<String>::default());
    for script in scripts {
        let has_main = script.has_main();
        if !has_main && covered.contains(&script.path) {
            continue;
        }
        let path = script.path.clone();
        let mut reached = HashSet::from_iter([path.clone(), format!("{root}{HOST_FILE}")]);
        let mut waiting = vec![script];
        while let Some(script) = waiting.pop() {
            let new =
                imports(files, root, &script).into_iter().filter(|it| reached.insert(it.clone()));
            waiting.extend(new.filter_map(|path| files.source(&path).ok()));
        }
        covered.extend(reached.iter().cloned());
        entries.push(Entry { path, has_main, files: reached });
    }
    entries
}

/// The paths that a script's imports name, in a program whose entry is in `root`.
fn imports(files: &Files, root: &str, script: &Source) -> Vec<String> {
    let mut paths = Vec::new();
    for item in script.items() {
        let ItemKind::Import(import) = &item.kind else { continue };
        let parts: Vec<_> = import.path.iter().map(ast::Name::as_str).collect();
        let path = format!("{root}{}", parts.join("/"));
        if import.is_glob {
            let folder = path.trim_end_matches('/');
            let names = files.scripts_in(folder).unwrap_or_default();
            paths.extend(names.iter().map(|name| format!("{folder}/{name}")));
        } else {
            paths.push(path + ".sy");
        }
    }
    paths
}

//! Reads and parses the entry file and all that it imports, and puts the files in program order.

use std::cell::LazyCell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use symbel_bytecode::parallel;
use symbel_syntax::ast::{self, ItemKind, SmolStr};
use symbel_syntax::{Diagnostic, FileId, Span};

use crate::diagnostics::nearest;
use crate::hir::File;
use crate::{MemorySources, Options, Sources, Syntax, library};

/// The host's declarations, beside the entry file, for tools that run without the host.
pub const HOST_FILE: &str = "host.extern.sy";

/// About how fast source is parsed.
const BYTES_PER_MICROSECOND: usize = 40;

/// Who wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Prelude,
    /// The `extern` declarations of [`Options::declarations`].
    Host,
    /// One of [`Options::libraries`].
    Library,
    Script,
}

/// A parsed file.
#[derive(Clone)]
pub(crate) struct Unit {
    pub file: File,
    /// What an `import` calls it: `npc.goblin`.
    pub module: String,
    pub role: Role,
    pub tree: Arc<ast::File>,
    /// The files whose names it sees, each with the name that qualifies them.
    pub imports: Vec<(SmolStr, FileId)>,
    /// Where its syntax errors start, in ascending order.
    pub faults: Vec<u32>,
}

/// All the files of a program.
pub(crate) struct Project {
    /// Indexed by [`FileId`]. The prelude is first.
    pub units: Vec<Unit>,
    /// Program order: each file comes after those that it imports, unless they import it too.
    pub order: Vec<FileId>,
    pub entry: FileId,
    pub host: Option<FileId>,
    pub errors: Vec<Diagnostic>,
}

pub(crate) fn load(sources: &dyn Sources, entry: &str, options: &Options) -> Project {
    let name_start = entry.rfind(std::path::is_separator).map_or(0, |at| at + 1);
    let (root, name) = entry.split_at(name_start);
    let libraries: Libraries<'_> = LazyCell::new(Box::new(|| {
        options.libraries.iter().fold(MemorySources::new(), |all, file| all.with(file.0, file.1))
    }));
    let mut loader = Loader {
        sources,
        libraries,
        root,
        units: Vec::new(),
        unparsed: Vec::new(),
        known: HashMap::default(),
        errors: Vec::new(),
    };

    (loader.units, loader.errors) = prelude();
    let declarations = match &options.declarations {
        Some(text) => Some(("<host>".to_owned(), text.as_bytes().to_vec())),
        None if name == HOST_FILE => None,
        None => {
            let path = format!("{root}{HOST_FILE}");
            sources.read(&path).ok().map(|content| (path, content))
        }
    };
    let host = declarations.map(|(path, content)| loader.add(path, "", Role::Host, content));
    let mut order: Vec<_> = (0..loader.units.len() as u32).map(FileId).collect();

    let module = name.strip_suffix(".sy").unwrap_or(name);
    let (content, failure) = match sources.read(entry) {
        Ok(content) => (content, None),
        Err(failure) => (Vec::new(), Some(failure)),
    };
    let file = loader.add(entry.to_owned(), module, Role::Script, content);
    loader.known.insert((Role::Script, name.to_owned()), file);
    if let Some(failure) = failure {
        let error = Diagnostic::error(Span::at(0), format!("cannot read `{entry}`: {failure}"));
        loader.errors.push(error.in_file(file));
    }
    loader.follow_imports(file, &mut order);
    Project { units: loader.units, order, entry: file, host, errors: loader.errors }
}

/// The built-in files. Most hosts compile once, so only one that comes back keeps their trees.
fn prelude() -> (Vec<Unit>, Vec<Diagnostic>) {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    static KEPT: LazyLock<(Vec<Unit>, Vec<Diagnostic>)> = LazyLock::new(parse_prelude);
    if IS_FIRST.swap(false, Ordering::Relaxed) { parse_prelude() } else { KEPT.clone() }
}

fn parse_prelude() -> (Vec<Unit>, Vec<Diagnostic>) {
    let mut errors = Vec::new();
    let units = (0..).zip(library::FILES).map(|(id, &(path, text))| {
        let mut unit = Unit::new(path.to_owned(), "$prelude", Role::Prelude, text.into());
        unit.set_syntax(FileId(id), parse(&unit.file.text), &mut errors);
        unit
    });
    (units.collect(), errors)
}

fn parse(text: &Arc<str>) -> Syntax {
    let parsed = symbel_syntax::parse(text);
    Syntax { text: Arc::clone(text), tree: Arc::new(parsed.file), errors: parsed.errors }
}

impl Unit {
    /// A file whose tree is still empty.
    fn new(path: String, module: &str, role: Role, text: Arc<str>) -> Unit {
        Unit {
            file: File { path, text, built_in: role == Role::Prelude },
            module: module.to_owned(),
            role,
            tree: Arc::default(),
            imports: Vec::new(),
            faults: Vec::new(),
        }
    }

    fn set_syntax(&mut self, id: FileId, parsed: Syntax, errors: &mut Vec<Diagnostic>) {
        self.faults = parsed.errors.iter().map(|error| error.primary.span.start).collect();
        errors.extend(parsed.errors.into_iter().map(|error| error.in_file(id)));
        (self.file.text, self.tree) = (parsed.text, parsed.tree);
    }
}

/// [`Options::libraries`], copied only if an import needs them.
type Libraries<'a> = LazyCell<MemorySources, Box<dyn FnOnce() -> MemorySources + 'a>>;

struct Loader<'a> {
    sources: &'a dyn Sources,
    libraries: Libraries<'a>,
    /// The folder of the entry file, with its final separator.
    root: &'a str,
    units: Vec<Unit>,
    /// The files that have been read since the last were parsed.
    unparsed: Vec<FileId>,
    /// By path from the root.
    known: HashMap<(Role, String), FileId>,
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn add(&mut self, path: String, module: &str, role: Role, content: Vec<u8>) -> FileId {
        let id = FileId(self.units.len() as u32);
        let unit = match String::from_utf8(content) {
            Ok(text) => {
                let kept = self.sources.syntax(&path);
                let mut unit = Unit::new(path, module, role, text.into());
                match kept {
                    Some(parsed) => unit.set_syntax(id, parsed, &mut self.errors),
                    None => self.unparsed.push(id),
                }
                unit
            }
            Err(failure) => {
                let valid = failure.utf8_error().valid_up_to();
                let error =
                    Diagnostic::error(Span::at(valid as u32), "this file is not valid UTF-8")
                        .with_help("save it with the encoding UTF-8");
                self.errors.push(error.in_file(id));
                let text = String::from_utf8_lossy(&failure.as_bytes()[..valid]);
                Unit::new(path, module, role, text.into())
            }
        };
        self.units.push(unit);
        id
    }

    /// Parses the waiting files side by side.
    fn parse_new_files(&mut self) {
        let (files, units) = (std::mem::take(&mut self.unparsed), &self.units);
        let text = |file: &FileId| &units[file.0 as usize].file.text;
        let bytes: usize = files.iter().map(|file| text(file).len()).sum();
        let all = parallel::map(&files, bytes / BYTES_PER_MICROSECOND, |file| parse(text(file)));
        for (file, parsed) in files.into_iter().zip(all) {
            self.units[file.0 as usize].set_syntax(file, parsed, &mut self.errors);
        }
    }

    /// Walks the imports depth first, with a stack of its own, as they may form a long chain.
    fn follow_imports(&mut self, entry: FileId, order: &mut Vec<FileId>) {
        let mut entered = foldhash::HashSet::from_iter([entry]);
        let mut stack = vec![(entry, 0)];
        self.read_imports(entry);
        while let Some((file, next)) = stack.pop() {
            let Some(&(_, imported)) = self.units[file.0 as usize].imports.get(next) else {
                order.push(file);
                continue;
            };
            stack.push((file, next + 1));
            if entered.insert(imported) {
                self.read_imports(imported);
                stack.push((imported, 0));
            }
        }
    }

    fn read_imports(&mut self, file: FileId) {
        self.parse_new_files();
        let Unit { tree, role, .. } = &self.units[file.0 as usize];
        let (tree, role) = (tree.clone(), *role);
        let mut imports = Vec::new();
        for item in &tree.items {
            let ItemKind::Import(import) = &item.kind else { continue };
            if import.path.iter().any(ast::Name::is_missing) {
                continue;
            }
            let parts: Vec<_> = import.path.iter().map(ast::Name::as_str).collect();
            let path = parts.join("/");
            let mut found = self.import(role, &path, import.is_glob, &mut imports);
            if role == Role::Script && found.as_ref().is_err_and(is_absent) {
                found = self.import(Role::Library, &path, import.is_glob, &mut imports);
            } else if !import.is_glob
                && self.known.get(&(Role::Script, format!("{path}.sy"))) == Some(&file)
            {
                // A story in a file called `story.sy` means the library, if there is one of its name.
                _ = self.import(Role::Library, &path, false, &mut imports);
            }
            if let Err(failure) = found {
                let error = self.import_error(import, &path, &failure);
                self.errors.push(error.in_file(file));
            }
        }
        imports.retain(|&(_, imported)| imported != file);
        self.units[file.0 as usize].imports = imports;
    }

    fn import(
        &mut self,
        role: Role,
        path: &str,
        is_glob: bool,
        imports: &mut Vec<(SmolStr, FileId)>,
    ) -> io::Result<()> {
        let last = |path: &str| SmolStr::new(path.rsplit('/').next().unwrap_or(path));
        if is_glob {
            for module in self.modules_in(role, path)? {
                imports.push((last(&module), self.file(role, &module)?));
            }
            return Ok(());
        }
        imports.push((last(path), self.file(role, path)?));
        // A library is one import, however many files it has.
        if role == Role::Library {
            for part in self.modules_in(role, path).unwrap_or_default() {
                imports.push((last(path), self.file(role, &part)?));
            }
        }
        Ok(())
    }

    /// The paths of the source files in a folder, in name order and without their extension.
    fn modules_in(&self, role: Role, folder: &str) -> io::Result<Vec<String>> {
        let mut names = match role {
            Role::Library => self.libraries.list(folder)?,
            _ => self.sources.list(format!("{}{folder}", self.root).trim_end_matches('/'))?,
        };
        names.sort();
        // Editors and file managers leave hidden files such as `._goblin.sy` beside the real ones.
        let stems = names.iter().filter(|name| !name.starts_with('.'));
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        Ok(stems
            .filter_map(|name| Some(format!("{prefix}{}", name.strip_suffix(".sy")?)))
            .collect())
    }

    fn file(&mut self, role: Role, module: &str) -> io::Result<FileId> {
        let key = (role, format!("{module}.sy"));
        if let Some(&file) = self.known.get(&key) {
            return Ok(file);
        }
        let (content, path) = if role == Role::Library {
            (self.libraries.read(&key.1)?, format!("<library>/{}", key.1))
        } else {
            let path = format!("{}{}", self.root, key.1);
            (self.sources.read(&path)?, path)
        };
        let file = self.add(path, &module.replace('/', "."), role, content);
        self.known.insert(key, file);
        Ok(file)
    }

    fn import_error(&self, import: &ast::Import, path: &str, failure: &io::Error) -> Diagnostic {
        let (noun, ending) = if import.is_glob { ("folder", "") } else { ("file", ".sy") };
        let full = format!("`{}{path}{ending}`", self.root);
        if !is_absent(failure) {
            return Diagnostic::error(import.span, format!("cannot read {full}: {failure}"));
        }
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let siblings: Vec<_> = [Role::Script, Role::Library]
            .into_iter()
            .flat_map(|role| self.modules_in(role, folder).unwrap_or_default())
            .collect();
        let whole_folder = format!("{path}/*");
        let near = match import.is_glob {
            true => siblings.iter().map(String::as_str).find(|sibling| *sibling == path),
            false if self.modules_in(Role::Script, path).is_ok() => Some(whole_folder.as_str()),
            false => nearest(path, siblings.iter().map(String::as_str)),
        };
        let help = match near {
            Some(near) => format!("did you mean `import {};`?", near.replace('/', ".")),
            None => "imports are found from the folder of the entry file".to_owned(),
        };
        Diagnostic::error(import.span, format!("there is no {noun} {full}")).with_help(help)
    }
}

fn is_absent(failure: &io::Error) -> bool {
    matches!(failure.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

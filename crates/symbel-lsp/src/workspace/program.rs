//! A checked program, with its names by file and position.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::rc::Rc;

use symbel_compiler::hir::Ty;
use symbel_compiler::{Completions, Options, Reference, Referent, Sources, Syntax};
use symbel_syntax::{Diagnostic, FileId, Span};

use super::{Files, Source, is_library};

/// What a program was made from, and what was looked for in vain.
#[derive(Default)]
struct Inputs {
    files: Vec<(String, Option<Rc<Source>>)>,
    folders: Vec<(String, Option<Vec<String>>)>,
}

/// Hands files to the compiler, and notes which.
struct Reader<'a> {
    files: &'a Files,
    /// Versions that stand in for those of `files`.
    drafts: &'a [Rc<Source>],
    inputs: RefCell<Inputs>,
}

impl Reader<'_> {
    fn source(&self, path: &str) -> io::Result<Rc<Source>> {
        let draft = self.drafts.iter().find(|draft| draft.path == path);
        draft.map_or_else(|| self.files.source(path), |draft| Ok(draft.clone()))
    }
}

impl Sources for Reader<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let source = self.source(path);
        self.inputs.borrow_mut().files.push((path.to_owned(), source.as_ref().ok().cloned()));
        match self.files.is_garbled(path) {
            true => std::fs::read(path),
            false => Ok(source?.text().into()),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let names = self.files.scripts_in(folder);
        self.inputs.borrow_mut().folders.push((folder.to_owned(), names.as_ref().ok().cloned()));
        names
    }

    fn syntax(&self, path: &str) -> Option<Syntax> {
        Some(self.source(path).ok()?.syntax.clone())
    }
}

/// The names in one file, which are put in order when they are first asked for.
#[derive(Clone, Default)]
struct Names {
    unsorted: RefCell<Vec<Reference>>,
    sorted: OnceCell<Vec<Reference>>,
}

pub struct Program {
    pub entry: String,
    /// Indexed by [`FileId`].
    pub sources: Vec<Rc<Source>>,
    pub diagnostics: Vec<Diagnostic>,
    /// Each method of an interface or a set, with each that gives it.
    pub implementations: Vec<[(FileId, Span); 2]>,
    pub completions: Completions,
    type_names: Vec<String>,
    /// Indexed by [`FileId`].
    names: Vec<Names>,
    inputs: Inputs,
}

impl Program {
    /// Checks a program. With a cursor, only its completions are of use.
    pub fn check(
        files: &Files,
        drafts: &[Rc<Source>],
        entry: &str,
        options: &Options,
        cursor: Option<(&str, u32)>,
    ) -> Program {
        let reader = Reader { files, drafts, inputs: RefCell::default() };
        let analysis = match cursor {
            Some(cursor) => symbel_compiler::analyse_at(&reader, entry, options, cursor),
            None => symbel_compiler::analyse(&reader, entry, options),
        };
        let sources: Vec<_> = (analysis.program.files.iter())
            .map(|file| match is_library(&file.path) {
                true => files.library(&file.path, &file.text),
                false => (reader.source(&file.path))
                    .unwrap_or_else(|_| Rc::new(Source::parse(&file.path, "", false))),
            })
            .collect();
        let mut names = vec![Names::default(); sources.len()];
        for reference in analysis.references {
            names[reference.file.0 as usize].unsorted.get_mut().push(reference);
        }
        Program {
            entry: entry.to_owned(),
            sources,
            diagnostics: analysis.diagnostics.items,
            implementations: analysis.implementations,
            completions: analysis.completions,
            type_names: analysis.type_names,
            names,
            inputs: reader.inputs.into_inner(),
        }
    }

    /// Whether checking it again would give the same.
    pub fn is_current(&self, files: &Files) -> bool {
        let address = |source: &Option<Rc<Source>>| source.as_ref().map(Rc::as_ptr);
        let Inputs { files: read, folders } = &self.inputs;
        read.iter().all(|(path, then)| address(&files.source(path).ok()) == address(then))
            && folders.iter().all(|(folder, then)| files.scripts_in(folder).ok() == *then)
    }

    pub fn source(&self, file: FileId) -> &Rc<Source> {
        &self.sources[file.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &Rc<Source>)> {
        (0..).map(FileId).zip(&self.sources)
    }

    pub fn file(&self, path: &str) -> Option<FileId> {
        self.sources.iter().rposition(|source| source.path == path).map(|it| FileId(it as u32))
    }

    /// How a type is spelled, unless it is not known.
    pub fn type_name(&self, ty: Ty) -> Option<&str> {
        self.type_names.get(ty.index()).map(String::as_str).filter(|&name| name != "_")
    }

    /// The uses and declarations in a file, in source order, with each meaning of a name once.
    pub fn names(&self, file: FileId) -> &[Reference] {
        let Names { unsorted, sorted } = &self.names[file.0 as usize];
        sorted.get_or_init(|| {
            let mut names = unsorted.take();
            let declared = self.source(file).declarations().all.iter().filter(|it| it.is_named);
            names.extend(declared.map(|it| Reference {
                file,
                span: it.name,
                referent: Referent::Declared(file, it.name),
                ty: Ty::UNKNOWN,
                is_label: false,
            }));
            names.retain(|name| !name.span.is_empty());
            names.sort_by_key(|name| (name.span, name.is_label, name.ty == Ty::UNKNOWN));
            let mut seen = foldhash::HashSet::default();
            names.retain(|name| seen.insert((name.span, name.is_label, name.referent)));
            names
        })
    }

    /// The meanings of the name that a cursor at `offset` touches. The `x` of `Point{x}` is first a variable.
    pub fn names_at(&self, file: FileId, offset: u32) -> &[Reference] {
        let names = self.names(file);
        let rest = &names[names.partition_point(|name| name.span.end < offset)..];
        &rest[..rest.partition_point(|name| name.span.start <= offset)]
    }
}

//! The files and programs that the server knows.
//!
//! Nothing here is invalidated by hand: a program notes what it was made from, and is checked again when
//! it is asked for and one of those has changed.

mod declarations;
mod entries;
mod files;
mod program;
mod source;

use std::cell::RefCell;
use std::rc::Rc;

pub use declarations::{Declaration, Description, Kind};
pub use files::{Document, Files};
use foldhash::HashMap;
use lsp_types::{Location, TextDocumentPositionParams, Uri};
pub use program::Program;
pub use source::{Lines, Source};
use symbel_compiler::{Options, Reference};
use symbel_syntax::{FileId, Span};

/// How the compiler's paths start for the files that are shipped with it.
const LIBRARY: &str = "<library>/";

pub fn is_library(path: &str) -> bool {
    path.starts_with(LIBRARY)
}

/// The folder, with its final `/`, and the name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

pub struct Workspace {
    pub files: Files,
    /// The folders that the editor has open.
    pub folders: Vec<String>,
    pub options: Options,
    entries: RefCell<entries::Entries>,
    /// By entry.
    programs: RefCell<HashMap<String, Rc<Program>>>,
}

/// A place in a file of a checked program.
pub struct Cursor {
    pub program: Rc<Program>,
    pub file: FileId,
    pub offset: u32,
}

impl Cursor {
    pub fn source(&self) -> &Rc<Source> {
        self.program.source(self.file)
    }

    /// The meanings of the name that it touches.
    pub fn names(&self) -> &[Reference] {
        self.program.names_at(self.file, self.offset)
    }
}

impl Workspace {
    pub fn new(libraries: &'static [(&'static str, &'static str)]) -> Workspace {
        Workspace {
            files: Files::default(),
            folders: Vec::new(),
            options: Options { tests: true, libraries, ..Options::default() },
            entries: RefCell::default(),
            programs: RefCell::default(),
        }
    }

    /// Starts on an answer, for which each file is looked at once.
    pub fn start_round(&mut self) {
        self.files.start_round();
        self.entries.take();
    }

    /// Drops the programs that `is_wanted` does not name.
    pub fn keep_programs(&self, is_wanted: impl Fn(&str) -> bool) {
        self.programs.borrow_mut().retain(|entry, _| is_wanted(entry));
    }

    /// The entry of each program that a file belongs to, the likeliest first.
    pub fn entries(&self, path: &str) -> Vec<String> {
        if is_library(path) {
            let programs = self.programs.borrow();
            let users = programs.values().filter(|program| program.file(path).is_some());
            return users.map(|program| program.entry.clone()).collect();
        }
        self.entries.borrow_mut().of(&self.files, path)
    }

    pub fn program(&self, entry: &str) -> Rc<Program> {
        let mut programs = self.programs.borrow_mut();
        let known = programs.remove(entry).filter(|program| program.is_current(&self.files));
        let program = known.unwrap_or_else(|| Rc::new(self.check_drafts(entry, &[], None)));
        programs.insert(entry.to_owned(), program.clone());
        program
    }

    /// Checks a program as it would be with other versions of some files.
    pub fn check_drafts(
        &self,
        entry: &str,
        drafts: &[Rc<Source>],
        cursor: Option<(&str, u32)>,
    ) -> Program {
        Program::check(&self.files, drafts, entry, &self.options, cursor)
    }

    /// The script that a URI names. Assembly is none.
    pub fn script(&self, uri: &Uri) -> Option<Rc<Source>> {
        let path = self.files.path_of(uri);
        let is_assembly = self.files.open.get(&path).map(|document| document.is_assembly);
        self.files.source(&path).ok().filter(|_| !is_assembly.unwrap_or(path.ends_with(".dasm")))
    }

    /// The start of a script, in the program that it belongs to.
    pub fn start_of(&self, uri: &Uri) -> Option<Cursor> {
        let path = &self.script(uri)?.path;
        let program = self.program(self.entries(path).first()?);
        Some(Cursor { file: program.file(path)?, program, offset: 0 })
    }

    pub fn cursor(&self, at: &TextDocumentPositionParams) -> Option<Cursor> {
        let start = self.start_of(&at.text_document.uri)?;
        Some(Cursor { offset: start.source().lines.offset(at.position), ..start })
    }

    pub fn location(&self, source: &Source, span: Span) -> Option<Location> {
        Some(Location { uri: self.files.uri_of(&source.path)?, range: source.lines.range(span) })
    }
}

//! The files: the editor's documents, and below them the disk, each parsed once for each version.
//!
//! The disk is looked at anew in each round, so answers are current even if the client reports no changes.

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;
use std::{fs, io};

use foldhash::HashMap;
use lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use symbel_syntax::MAX_SOURCE_BYTES;
use tempfile::TempDir;

use super::{LIBRARY, Lines, Source, is_library, split_path};
use crate::protocol::uri;

/// A file that is open in the editor.
pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    pub is_assembly: bool,
    source: OnceCell<Rc<Source>>,
}

impl Document {
    pub fn new(uri: Uri, version: i32, text: String, is_assembly: bool) -> Document {
        Document { uri, version, text, is_assembly, source: OnceCell::new() }
    }

    pub fn apply(&mut self, change: Change) {
        self.source.take();
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let lines = Lines::new(&self.text, true);
                let [a, b] = [part.range.start, part.range.end].map(|at| lines.offset(at) as usize);
                self.text.replace_range(a.min(b)..a.max(b), &part.text);
            }
        }
    }
}

struct OnDisk {
    stamp: (Option<SystemTime>, u64),
    /// The last round in which the stamp was seen to be current.
    round: u64,
    is_utf8: bool,
    source: Rc<Source>,
}

#[derive(Default)]
pub struct Files {
    /// By path, or by URI for one that is no file.
    pub open: HashMap<String, Document>,
    round: u64,
    disk: RefCell<HashMap<String, OnDisk>>,
    library: RefCell<HashMap<String, Rc<Source>>>,
    /// Where the library is written for editors to open, once they are sent there.
    copies: OnceCell<Option<TempDir>>,
}

impl Files {
    pub fn start_round(&mut self) {
        self.round += 1;
    }

    /// Drops what was read from a file, whose stamp may not show that it has changed.
    pub fn forget(&mut self, path: &str) {
        self.disk.get_mut().remove(path);
    }

    pub fn source(&self, path: &str) -> io::Result<Rc<Source>> {
        if let Some(document) = self.open.get(path) {
            let parse = || Rc::new(Source::parse(path, &document.text, true));
            return Ok(document.source.get_or_init(parse).clone());
        } else if is_library(path) {
            return self.library.borrow().get(path).cloned().ok_or(io::ErrorKind::NotFound.into());
        } else if Path::new(path).is_relative() {
            // A document that is no file has no folder to import from.
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut disk = self.disk.borrow_mut();
        if let Some(known) = disk.get(path).filter(|known| known.round == self.round) {
            return Ok(known.source.clone());
        }
        let known = disk.remove(path);
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() > MAX_SOURCE_BYTES as u64 {
            return Err(io::Error::other("it is not a plain file of at most 1 GiB"));
        }
        let stamp = (metadata.modified().ok(), metadata.len());
        let (is_utf8, source) = match known.filter(|known| known.stamp == stamp) {
            Some(known) => (known.is_utf8, known.source),
            None => {
                let bytes = fs::read(path)?;
                let source = Source::parse(path, &String::from_utf8_lossy(&bytes), false);
                (source.text().as_bytes() == bytes, Rc::new(source))
            }
        };
        let entry = OnDisk { stamp, round: self.round, is_utf8, source: source.clone() };
        disk.insert(path.to_owned(), entry);
        Ok(source)
    }

    /// Whether the [source](Self::source) of a file differs from its bytes, which are not UTF-8.
    pub fn is_garbled(&self, path: &str) -> bool {
        !self.open.contains_key(path) && self.disk.borrow().get(path).is_some_and(|it| !it.is_utf8)
    }

    /// The file of the library that has this path and text.
    pub fn library(&self, path: &str, text: &str) -> Rc<Source> {
        let mut library = self.library.borrow_mut();
        let parse = || Rc::new(Source::parse(path, text, false));
        library.entry(path.to_owned()).or_insert_with(parse).clone()
    }

    /// The names of the scripts in a folder, in order, those that are not saved yet included.
    pub fn scripts_in(&self, folder: &str) -> io::Result<Vec<String>> {
        if Path::new(folder).is_relative() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let folder = format!("{}/", folder.trim_end_matches('/'));
        let open = self.open.keys().map(|path| split_path(path));
        let mut names: Vec<_> =
            open.filter(|it| it.0 == folder).map(|it| it.1.to_owned()).collect();
        match fs::read_dir(&folder) {
            Ok(entries) => {
                names
                    .extend(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()));
            }
            Err(error) if names.is_empty() => return Err(error),
            Err(_) => {}
        }
        names.retain(|name| name.ends_with(".sy") && !name.starts_with('.'));
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    pub fn path_of(&self, uri: &Uri) -> String {
        let Some(path) = uri::to_path(&uri.0) else { return uri.0.replace('/', "%2F") };
        let copies = self.copies.get().and_then(|it| uri::normalise(it.as_ref()?.path()));
        match copies.and_then(|folder| path.strip_prefix(&folder)?.strip_prefix('/')) {
            Some(name) => format!("{LIBRARY}{name}"),
            None => path,
        }
    }

    /// `None` for a file of the library that cannot be written out.
    pub fn uri_of(&self, path: &str) -> Option<Uri> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        let Some(name) = path.strip_prefix(LIBRARY) else {
            return Some(uri::from_path(path).into());
        };
        let folder = self.copies.get_or_init(|| TempDir::with_prefix("symbel-library-").ok());
        let copy = folder.as_ref()?.path().join(name);
        if !copy.exists() {
            fs::create_dir_all(copy.parent()?).ok()?;
            fs::write(&copy, self.source(path).ok()?.text()).ok()?;
            let mut permissions = fs::metadata(&copy).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&copy, permissions).ok()?;
        }
        Some(uri::from_path(&uri::normalise(&copy)?).into())
    }
}

//! Where source files come from. The compiler does no I/O of its own.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use symbel_syntax::{Diagnostic, ast};

/// The files of a project. Paths have `/` between their parts, and those of imports start with the
/// folder of the entry file.
pub trait Sources {
    /// The content of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names of the files directly in a folder, in any order. The empty path is the top folder.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// The file at `path` as it was parsed before, for sources that keep that. It must be of the text
    /// that [`read`](Self::read) gives, or of the library that errors call by this path.
    fn syntax(&self, _path: &str) -> Option<Syntax> {
        None
    }
}

/// A parsed file.
#[derive(Clone, Debug)]
pub struct Syntax {
    /// Its text.
    pub text: Arc<str>,
    /// Its tree.
    pub tree: Arc<ast::File>,
    /// Its syntax errors.
    pub errors: Vec<Diagnostic>,
}

/// Files that are held in memory.
#[derive(Clone, Debug, Default)]
pub struct MemorySources {
    files: BTreeMap<String, Vec<u8>>,
}

impl MemorySources {
    /// No files.
    pub fn new() -> MemorySources {
        MemorySources::default()
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), content.into());
    }

    /// The same files and one more.
    pub fn with(mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) -> MemorySources {
        self.insert(path, content);
        self
    }
}

impl Sources for MemorySources {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut inside = self
            .files
            .range(prefix.clone()..)
            .map_while(|(path, _)| path.strip_prefix(&prefix))
            .peekable();
        if inside.peek().is_none() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(inside.filter(|name| !name.contains('/')).map(str::to_owned).collect())
    }
}

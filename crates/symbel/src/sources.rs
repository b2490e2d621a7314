//! Where a program's files come from.

use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io};

/// The files of a program. Paths are separated by `/`, and an import's is joined to the entry's folder.
pub trait Sources: Send + Sync {
    /// The content of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The names of the files in a folder, in any order. The current folder is `""`.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// Something cheap to get that changes whenever a file or a folder does. Without it,
    /// [`Vm::reload_if_changed`](crate::Vm::reload_if_changed) compares the content.
    fn stamp(&self, _path: &str) -> Option<Stamp> {
        None
    }
}

/// Stands for one state of a file, such as its time and its length.
pub type Stamp = (u128, u64);

/// File systems keep times this coarsely, so a file that is younger may change again unnoticed.
const TIME_GRAIN: Duration = Duration::from_secs(2);

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Sources for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        fs::read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(if folder.is_empty() { "." } else { folder })? {
            let entry = entry?;
            if entry.path().is_file() {
                names.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        Ok(names)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        let file = fs::metadata(if path.is_empty() { "." } else { path }).ok()?;
        let time = file.modified().ok()?;
        let stamp = (time.duration_since(UNIX_EPOCH).ok()?.as_nanos(), file.len());
        (time.elapsed().ok()? > TIME_GRAIN).then_some(stamp)
    }
}

/// Files that are part of the host's binary, as pairs of a path and a text.
impl<const N: usize> Sources for [(&'static str, &'static str); N] {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = self.iter().find(|file| file.0 == path);
        file.map(|file| file.1.into()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let paths = self.iter().map(|file| file.0.rsplit_once('/').unwrap_or(("", file.0)));
        Ok(paths.filter(|path| path.0 == folder).map(|path| path.1.to_owned()).collect())
    }
}

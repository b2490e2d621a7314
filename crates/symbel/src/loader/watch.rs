//! What a program was loaded from, and whether that has changed since.
//!
//! A load notes each file that it reads or fails to find, and each folder that it lists. So a new file
//! counts as soon as an import would see it.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Loader, Program};
use crate::{Error, Sources, Stamp};

/// The most source that is optimised before an edit runs.
const QUICK_BYTES: usize = 64 << 10;

/// How a program came about.
pub(crate) struct Origin<S> {
    pub loader: Loader<S>,
    pub path: String,
    pub watch: Watch,
}

/// What one load saw.
#[derive(Clone, Default)]
pub(crate) struct Watch {
    seen: Vec<Seen>,
    /// Whether a file was gone at the last look.
    has_missed: bool,
}

#[derive(Clone)]
struct Seen {
    path: String,
    /// While this stays the same, the content is not looked at.
    stamp: Option<Stamp>,
    content: Content,
}

/// `None` where reading failed.
#[derive(Clone, PartialEq)]
enum Content {
    File(Option<Arc<[u8]>>),
    Folder(Option<Vec<String>>),
}

impl Content {
    fn of_file(read: &io::Result<Vec<u8>>) -> Content {
        Content::File(read.as_deref().ok().map(Arc::from))
    }

    /// An editor's own files come and go.
    fn of_folder(listed: &io::Result<Vec<String>>) -> Content {
        Content::Folder(listed.as_ref().ok().map(|names| {
            let mut names: Vec<_> =
                names.iter().filter(|name| name.ends_with(".sy")).cloned().collect();
            names.sort_unstable();
            names
        }))
    }
}

struct Recorder {
    sources: Arc<dyn Sources>,
    seen: Mutex<Vec<Seen>>,
}

impl Recorder {
    /// The stamp is taken first, so that a change during the read is noticed later.
    fn note<T>(&self, path: &str, read: impl FnOnce() -> T, content: fn(&T) -> Content) -> T {
        let (stamp, read) = (self.sources.stamp(path), read());
        let seen = Seen { path: path.to_owned(), stamp, content: content(&read) };
        self.seen.lock().unwrap_or_else(PoisonError::into_inner).push(seen);
        read
    }
}

impl Sources for Recorder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.note(path, || self.sources.read(path), Content::of_file)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.note(folder, || self.sources.list(folder), Content::of_folder)
    }
}

/// The files as they were.
#[cfg(feature = "debugger")]
impl Sources for Watch {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let found = self.seen.iter().find_map(|seen| match &seen.content {
            Content::File(bytes) if seen.path == path => bytes.as_deref(),
            _ => None,
        });
        found.map(Vec::from).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let found = self.seen.iter().find_map(|seen| match &seen.content {
            Content::Folder(names) if seen.path == folder => names.clone(),
            _ => None,
        });
        found.ok_or(io::ErrorKind::NotFound.into())
    }
}

impl<S: 'static> Loader<S> {
    /// Loads a program, and tells what that saw even if it failed.
    pub(crate) fn load_watched(
        &self,
        path: &str,
        may_optimise: bool,
    ) -> (Result<Program<S>, Error>, Watch) {
        let optimise = self.optimise && may_optimise;
        let recorder =
            Arc::new(Recorder { sources: Arc::clone(&self.sources), seen: Mutex::default() });
        let program = Loader { sources: recorder.clone(), optimise, ..self.clone() }.build(path);
        let seen =
            std::mem::take(&mut *recorder.seen.lock().unwrap_or_else(PoisonError::into_inner));
        let watch = Watch { seen, has_missed: false };
        let program = program.map(|program| {
            let origin =
                Origin { loader: self.clone(), path: path.to_owned(), watch: watch.clone() };
            Program { origin: Some(Arc::new(origin)), ..program }
        });
        (program, watch)
    }
}

impl Watch {
    /// Whether both loads saw the same.
    pub fn agrees_with(&self, other: &Watch) -> bool {
        self.seen.iter().map(|seen| &seen.content).eq(other.seen.iter().map(|seen| &seen.content))
    }
}

impl<S> Origin<S> {
    /// Whether optimising its files again would hold up an edit noticeably.
    pub fn is_slow_to_optimise(&self) -> bool {
        let len = |seen: &Seen| match &seen.content {
            Content::File(Some(bytes)) if seen.path.ends_with(".sy") => bytes.len(),
            _ => 0,
        };
        self.loader.optimise && self.watch.seen.iter().map(len).sum::<usize>() > QUICK_BYTES
    }

    /// Whether anything in `watch` is different now.
    pub fn has_changed(&self, watch: &mut Watch) -> bool {
        let (sources, mut has_changed) = (&self.loader.sources, false);
        let has_missed = std::mem::take(&mut watch.has_missed);
        for seen in &mut watch.seen {
            let stamp = sources.stamp(&seen.path);
            if stamp.is_some() && stamp == seen.stamp {
                continue;
            }
            let content = match seen.content {
                Content::File(_) => Content::of_file(&sources.read(&seen.path)),
                Content::Folder(_) => Content::of_folder(&sources.list(&seen.path)),
            };
            match (&seen.content, &content) {
                (before, now) if before == now => seen.stamp = stamp,
                // An editor empties a file before it writes it. Reloading that would drop its variables.
                (Content::File(Some(_)), Content::File(Some(now))) if now.is_empty() => {
                    return false;
                }
                // Others move it away for a moment.
                (Content::File(Some(_)), Content::File(None)) if !has_missed => {
                    watch.has_missed = true;
                    return false;
                }
                _ => has_changed = true,
            }
        }
        has_changed
    }
}

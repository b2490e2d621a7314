//! Where a C host's files come from.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::io;
use std::sync::Arc;

use symbel::{Disk, Sources, Stamp};

use crate::error::{Status, report};
use crate::ffi::{Data, Sink, Text, c_string, given, slice};
use crate::loader::Loader;

/// Adds the content of the file at `path` to `sink`, or adds each name of a file in the folder at
/// `path`. Tells whether there is such a thing. Paths are separated by `/`, and the current folder is "".
pub type Reader = Option<
    unsafe extern "C-unwind" fn(data: *mut c_void, path: *const c_char, sink: *mut Sink) -> bool,
>;

/// The files in memory, then the host's callbacks. With neither, the disk.
#[derive(Clone, Default)]
pub(crate) struct Files {
    added: BTreeMap<String, Arc<[u8]>>,
    callbacks: Option<(Reader, Reader, Data)>,
}

pub(crate) fn ask(reader: Reader, data: Data, path: &str) -> Option<Sink> {
    let mut sink = Sink::default();
    // A NUL would make the host read another path.
    let reader = reader.filter(|_| !path.contains('\0'))?;
    // SAFETY: the host gave the callback for this, and the arguments last for the call.
    unsafe { reader(data.0, c_string(path).as_ptr(), &raw mut sink) }.then_some(sink)
}

impl Files {
    fn are_on_disk(&self) -> bool {
        self.added.is_empty() && self.callbacks.is_none()
    }
}

impl Sources for Files {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.are_on_disk() {
            return Disk.read(path);
        }
        let asked = || self.callbacks.and_then(|(read, _, data)| ask(read, data, path));
        let added = self.added.get(path).map(|content| content.to_vec());
        added.or_else(|| asked().map(|sink| sink.0.concat())).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        if self.are_on_disk() {
            return Disk.list(folder);
        }
        let added = self.added.keys().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
        let mut names: Vec<_> =
            added.filter(|path| path.0 == folder).map(|path| path.1.to_owned()).collect();
        let asked = self.callbacks.and_then(|(_, list, data)| ask(list, data, folder));
        names.extend(
            asked.unwrap_or_default().0.iter().map(|name| String::from_utf8_lossy(name).into()),
        );
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.are_on_disk().then(|| Disk.stamp(path))?
    }
}

/// Copies a file into the loader, in place of any of that path. The loader then reads no disk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_add_file(
    loader: Option<&mut Loader>,
    path: Text<'_>,
    content: *const c_void,
    size: usize,
) -> Status {
    report(|| {
        // SAFETY: the host passes that many bytes.
        let content = unsafe { slice(content.cast::<u8>(), size, "the content")? };
        given(loader, "the loader")?
            .files
            .added
            .insert(path.get("the path")?.to_owned(), content.into());
        Ok(())
    })
}

/// Has the loader read files through the host, and not from disk. `list` serves `import folder.*;`
/// and may be null. Reloads and the debugger use them too, so `data` must outlast the programs' VMs.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_sources(
    loader: Option<&mut Loader>,
    read: Reader,
    list: Reader,
    data: *mut c_void,
) -> Status {
    report(|| {
        given(read, "the function that reads")?;
        given(loader, "the loader")
            .map(|loader| loader.files.callbacks = Some((read, list, Data(data))))
    })
}

//! Where the saves that a script makes are kept, and how a file is written so that none is lost.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{error, fmt};

use crate::SaveError;

/// The longest name of a slot in a folder.
const MAX_NAME_BYTES: usize = 100;

/// The storage behind a script's `save(slot)` and `load(slot)`. A name is whatever the script gave.
///
/// A call that fails with [`io::ErrorKind::WouldBlock`] is made again after the next tick.
#[allow(unused_variables, reason = "the names document the parameters")]
pub trait Slots: Send + 'static {
    /// Keeps a save in place of the slot's last.
    fn write(&mut self, slot: &str, save: &[u8]) -> io::Result<()>;

    /// The save in a slot. None that can be restored has more than `most` bytes.
    fn read(&mut self, slot: &str, most: usize) -> io::Result<Vec<u8>>;

    /// Hears why the script is about to get `false`.
    fn failed(&mut self, slot: &str, error: &SlotError) {}
}

/// Why a script's `save` or `load` failed.
#[derive(Debug)]
pub enum SlotError {
    /// The storage failed.
    Io(io::Error),
    /// The game could not be saved, or the save not restored.
    Save(SaveError),
}

impl From<io::Error> for SlotError {
    fn from(error: io::Error) -> SlotError {
        SlotError::Io(error)
    }
}

impl From<SaveError> for SlotError {
    fn from(error: SaveError) -> SlotError {
        SlotError::Save(error)
    }
}

impl fmt::Display for SlotError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SlotError::Io(error) => error.fmt(f),
            SlotError::Save(error) => error.fmt(f),
        }
    }
}

impl error::Error for SlotError {}

/// Slots as the files `NAME.save` in one folder, which is made when the first is written.
#[derive(Clone, Debug)]
pub struct SaveFolder {
    folder: PathBuf,
    on_failure: fn(&str, &SlotError),
}

impl SaveFolder {
    /// The slots in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> SaveFolder {
        SaveFolder { folder: folder.into(), on_failure: |_, _| {} }
    }

    /// Tells `hook` of each slot that fails, and why.
    pub fn on_failure(self, hook: fn(&str, &SlotError)) -> SaveFolder {
        SaveFolder { on_failure: hook, ..self }
    }

    /// The file of a slot. Its name is up to 100 bytes of letters, digits, spaces, `-`, `_` and `'`.
    pub fn path(&self, slot: &str) -> io::Result<PathBuf> {
        let is_plain =
            slot.chars().all(|letter| letter.is_alphanumeric() || " -_'".contains(letter));
        if is_plain && slot.len() <= MAX_NAME_BYTES && !slot.trim().is_empty() && !is_device(slot) {
            return Ok(self.folder.join(format!("{slot}.save")));
        }
        let rule = format!(
            "a slot's name is up to {MAX_NAME_BYTES} bytes of letters, digits, spaces, `-`, `_` and `'`, and no device's"
        );
        Err(io::Error::new(io::ErrorKind::InvalidFilename, rule))
    }
}

/// Windows takes these names for devices in every folder, whatever follows a dot.
fn is_device(name: &str) -> bool {
    let name = name.trim_end().to_ascii_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    matches!(&*name, "con" | "prn" | "aux" | "nul")
        || port.is_some_and(|rest| rest.chars().count() == 1 && rest.chars().all(char::is_numeric))
}

impl Slots for SaveFolder {
    fn write(&mut self, slot: &str, save: &[u8]) -> io::Result<()> {
        let path = self.path(slot)?;
        fs::create_dir_all(&self.folder)?;
        write_file(path, save)
    }

    fn read(&mut self, slot: &str, most: usize) -> io::Result<Vec<u8>> {
        read_file(self.path(slot)?, most)
    }

    fn failed(&mut self, slot: &str, error: &SlotError) {
        (self.on_failure)(slot, error);
    }
}

/// The content of a file, unless it has more than `most` bytes.
pub fn read_file(path: impl AsRef<Path>, most: usize) -> io::Result<Vec<u8>> {
    let (file, mut content) = (File::open(path)?, Vec::new());
    let most = most as u64;
    if file.metadata()?.len() > most
        || file.take(most.saturating_add(1)).read_to_end(&mut content)? as u64 > most
    {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("the file has over {most} bytes"),
        ));
    }
    Ok(content)
}

/// Gives a file new content, so that a kill, a power cut or a full disk leaves the old or the new whole.
///
/// A link still leads to the file, and it keeps its permissions.
pub fn write_file(path: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let (target, permissions) = match fs::metadata(path) {
        // A device or a pipe is written to, and not replaced.
        Ok(old) if !old.is_file() => return fs::write(path, content),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old) => (path.canonicalize()?, Some(old.permissions())),
        Err(_) => (std::path::absolute(path)?, None),
    };
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    permissions.map(|permissions| draft.as_file().set_permissions(permissions)).transpose()?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    // The new name is part of the folder, which only Unix can sync.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

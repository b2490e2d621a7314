//! Why a program did not load.

use std::fmt;

/// Why a program did not load.
#[non_exhaustive]
pub enum Error {
    /// Mistakes in its source.
    #[cfg(feature = "compiler")]
    Compile(Box<symbel_compiler::Diagnostics>),
    /// A file that cannot be read, is no valid bytecode, or does not suit this host.
    Load {
        /// The file.
        path: String,
        /// What is wrong with it.
        message: String,
    },
    /// The program lacks something that the host asked for, or has it with other types.
    Mismatch(String),
}

impl Error {
    pub(crate) fn load(path: &str, problem: impl fmt::Display) -> Error {
        Error::Load { path: path.to_owned(), message: problem.to_string() }
    }

    /// The report for a person, with or without a terminal's colour codes.
    #[cfg_attr(not(feature = "compiler"), allow(unused_variables))]
    pub fn render(&self, colour: bool) -> String {
        match self {
            #[cfg(feature = "compiler")]
            Error::Compile(diagnostics) => diagnostics.render(colour),
            Error::Load { path, message } => format!("error: {path}: {message}"),
            Error::Mismatch(message) => format!("error: {message}"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Why an edit was not taken up. The old code runs on.
pub enum ReloadError {
    /// The edited program does not load.
    Load(Error),
    /// The game cannot be carried over into it.
    Carry(crate::SaveError),
}

impl From<Error> for ReloadError {
    fn from(error: Error) -> ReloadError {
        ReloadError::Load(error)
    }
}

impl From<crate::SaveError> for ReloadError {
    fn from(error: crate::SaveError) -> ReloadError {
        ReloadError::Carry(error)
    }
}

impl fmt::Display for ReloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReloadError::Load(error) => error.fmt(f),
            ReloadError::Carry(error) => write!(f, "error: {error}"),
        }
    }
}

impl fmt::Debug for ReloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ReloadError {}

//! From source or assembly text to verified bytecode.

use std::io;

use symbel_bytecode::{Verified, verify};
use symbel_compiler::{Diagnostics, Options, hir};

use super::{Loader, has_extension};
use crate::{Error, Sources};

impl<S: 'static> Loader<S> {
    pub(super) fn compile(&self, path: &str) -> Result<Verified, Error> {
        let (module, worth_optimising) = if has_extension(path, "dasm") {
            let assembled = self.assemble(path, symbel_asm::assemble)?;
            (assembled.module, assembled.optimise)
        } else {
            let options = self.compiler_options(path)?;
            let compiled = symbel_compiler::compile(&ForCompiler(&*self.sources), path, &options);
            (compiled.map_err(|errors| self.refusal(path, errors))?.module, true)
        };
        let verified = |module| verify(module).map_err(|error| Error::load(path, error));
        let module = verified(module)?;
        if self.optimise && worth_optimising {
            verified(symbel_optimiser::optimise(module))
        } else {
            Ok(module)
        }
    }

    /// A file that cannot be read has no line to show.
    fn refusal(&self, path: &str, errors: Diagnostics) -> Error {
        let is_blank = errors.files.iter().any(|file| file.path == path && file.text.is_empty());
        let failure = is_blank.then(|| self.sources.read(path)).and_then(Result::err);
        failure.map_or_else(|| errors.into(), |error| Error::load(path, error))
    }

    /// For tools: the typed tree of a `.sy` file that has no errors, and what its names stand for.
    #[doc(hidden)]
    pub fn analyse(&self, path: &str) -> Result<symbel_compiler::Analysis, Error> {
        let options = self.compiler_options(path)?;
        let analysis = symbel_compiler::analyse(&ForCompiler(&*self.sources), path, &options);
        if analysis.diagnostics.has_errors() {
            return Err(analysis.diagnostics.into());
        }
        Ok(analysis)
    }

    pub(super) fn compiler_options(&self, path: &str) -> Result<Options, Error> {
        self.api.check().map_err(|problem| Error::load(path, problem))?;
        Ok(Options {
            declarations: (!self.api.is_empty()).then(|| self.api.declarations()),
            tests: self.tests,
            require_main: self.require_main,
            libraries: super::libraries::LIBRARIES,
            ..Options::default()
        })
    }

    pub(super) fn assemble<T>(
        &self,
        path: &str,
        assemble: fn(&str, &str) -> Result<T, Vec<symbel_syntax::Diagnostic>>,
    ) -> Result<T, Error> {
        let bytes = self.sources.read(path).map_err(|error| Error::load(path, error))?;
        let text = String::from_utf8(bytes)
            .map_err(|_| Error::load(path, "the file is not UTF-8; save it as UTF-8"))?;
        match assemble(path, &text) {
            Ok(assembled) => Ok(assembled),
            Err(items) => {
                let files =
                    vec![hir::File { path: path.into(), text: text.into(), built_in: false }];
                Err(Diagnostics { items, files }.into())
            }
        }
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Error {
        Error::Compile(Box::new(diagnostics))
    }
}

/// The compiler has a trait of its own, since a host may link [`Sources`] without the compiler.
pub(super) struct ForCompiler<'a>(pub &'a dyn Sources);

impl symbel_compiler::Sources for ForCompiler<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }
}

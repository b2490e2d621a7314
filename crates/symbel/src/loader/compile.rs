//! From source or assembly text to verified bytecode.

use std::io;

use symbel_bytecode::{Module, Verified, verify};
use symbel_compiler::{Diagnostics, Options, hir};

use super::{Loader, has_extension};
use crate::{Error, Sources};

impl<S: 'static> Loader<S> {
    pub(super) fn compile(&self, path: &str) -> Result<Verified, Error> {
        let (module, worth_optimising) = if has_extension(path, "dasm") {
            self.assemble(path)?
        } else {
            self.api.check().map_err(|problem| Error::load(path, problem))?;
            let options = Options {
                declarations: (!self.api.is_empty()).then(|| self.api.declarations()),
                tests: self.tests,
                require_main: self.require_main,
                ..Options::default()
            };
            (symbel_compiler::compile(&ForCompiler(&*self.sources), path, &options)?.module, true)
        };
        let verified = |module| verify(module).map_err(|error| Error::load(path, error));
        let module = verified(module)?;
        if self.optimise && worth_optimising {
            verified(symbel_optimiser::optimise(module))
        } else {
            Ok(module)
        }
    }

    fn assemble(&self, path: &str) -> Result<(Module, bool), Error> {
        let bytes = self.sources.read(path).map_err(|error| Error::load(path, error))?;
        let text = String::from_utf8(bytes)
            .map_err(|_| Error::load(path, "the file is not UTF-8; save it as UTF-8"))?;
        match symbel_asm::assemble(path, &text) {
            Ok(assembled) => Ok((assembled.module, assembled.optimise)),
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
struct ForCompiler<'a>(&'a dyn Sources);

impl symbel_compiler::Sources for ForCompiler<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }
}

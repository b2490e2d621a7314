//! The build of a program that a debugger can watch, and the way between that and the usual one.

use std::sync::Arc;

use symbel_bytecode::verify;

use super::compile::ForCompiler;
use super::{Loader, Origin, Program, has_extension};
use crate::{Error, LIBRARIES, Sources};

impl<S: 'static> Loader<S> {
    /// Whether programs are built for a debugger from the start: interpreted and not optimised.
    ///
    /// A debugger can attach to any program, so this matters only for debugging the initialisers of
    /// globals, which have run by the time that a VM changes its program.
    pub fn debug_info(self, debug_info: bool) -> Self {
        Loader { debug_info, ..self }
    }

    pub(super) fn build_for_debugger(&self, path: &str) -> Result<Program<S>, Error> {
        let (module, info) = if has_extension(path, "syb") {
            return Err(Error::load(path, "bytecode cannot be debugged; load its source instead"));
        } else if has_extension(path, "dasm") {
            let (assembled, info) = self.assemble(path, symbel_asm::assemble_for_debugger)?;
            (assembled.module, info)
        } else {
            let options =
                symbel_compiler::Options { debug_info: true, ..self.compiler_options(path)? };
            let compiled = symbel_compiler::compile(&ForCompiler(&*self.sources), path, &options)?;
            (compiled.module, compiled.debug_info)
        };
        let module = verify(module).map_err(|error| Error::load(path, error))?;
        self.bind(path, symbel_vm::Program::with_debug_info(module, info))
    }
}

impl<S: 'static> Program<S> {
    /// The same program, from its files as they were when it was loaded, with or without debug information.
    pub(crate) fn rebuilt(&self, debug_info: bool) -> Result<Program<S>, Error> {
        let Some(Origin { loader, path, watch }) = self.origin.as_deref() else {
            return Err(Error::Mismatch("the program was not loaded from source".to_owned()));
        };
        let loader = loader.clone().debug_info(debug_info);
        let program = loader.clone().sources(watch.clone()).build(path)?;
        let origin = Origin { loader, path: path.clone(), watch: watch.clone() };
        Ok(Program { origin: Some(Arc::new(origin)), ..program })
    }

    /// Gives the text that a file of it was compiled from.
    pub(crate) fn texts(&self) -> impl Fn(&str) -> Option<String> + Send + Sync + use<S> {
        let watch = self.origin.as_ref().map(|origin| origin.watch.clone()).unwrap_or_default();
        move |path| {
            let shipped =
                || LIBRARIES.iter().find(|file| path.ends_with(file.0)).map(|file| file.1.into());
            String::from_utf8(watch.read(path).ok().or_else(shipped)?).ok()
        }
    }
}

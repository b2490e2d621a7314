//! The way from a file to a [`Program`]: compile or decode, optimise, verify, link.

#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "debugger")]
mod debugging;
#[cfg(feature = "compiler")]
pub(crate) mod libraries;
mod watch;

use std::sync::Arc;

use symbel_bytecode::{FuncId, Verified, entry, file, verify};
use symbel_vm::Linked;

pub(crate) use self::watch::{Origin, Watch};
use crate::api::Keepers;
use crate::{Api, Disk, Engine, Error, Sources};

/// Loads programs for a host whose state is an `S`.
#[cfg_attr(not(feature = "compiler"), allow(dead_code, reason = "some options are the compiler's"))]
pub struct Loader<S = ()> {
    sources: Arc<dyn Sources>,
    engine: Engine,
    optimise: bool,
    tests: bool,
    require_main: bool,
    perf_map: bool,
    #[cfg(feature = "debugger")]
    debug_info: bool,
    api: Api<S>,
}

impl<S: 'static> Default for Loader<S> {
    fn default() -> Self {
        Loader {
            sources: Arc::new(Disk),
            engine: Engine::default(),
            optimise: true,
            tests: false,
            require_main: false,
            perf_map: false,
            #[cfg(feature = "debugger")]
            debug_info: false,
            api: Api::gather(),
        }
    }
}

impl<S> Clone for Loader<S> {
    fn clone(&self) -> Self {
        Loader { sources: Arc::clone(&self.sources), api: self.api.clone(), ..*self }
    }
}

impl<S: 'static> Loader<S> {
    /// A loader that reads the file system, optimises, and runs native code.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads files from `sources`.
    pub fn sources(self, sources: impl Sources + 'static) -> Self {
        Loader { sources: Arc::new(sources), ..self }
    }

    /// Lets `add` extend what `#[symbel::api]` has declared.
    pub fn with_api(mut self, add: impl FnOnce(&mut Api<S>)) -> Self {
        add(&mut self.api);
        self
    }

    /// What the host offers to scripts.
    pub fn api(&self) -> &Api<S> {
        &self.api
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Loader { engine, ..self }
    }

    /// Turns the optimiser on or off.
    pub fn optimise(self, optimise: bool) -> Self {
        Loader { optimise, ..self }
    }

    /// Whether `test` blocks are compiled.
    pub fn tests(self, tests: bool) -> Self {
        Loader { tests, ..self }
    }

    /// Whether source without a `main` is an error.
    pub fn require_main(self, require_main: bool) -> Self {
        Loader { require_main, ..self }
    }

    /// Whether native code is listed in the file from which Linux's `perf` takes its names.
    pub fn perf_map(self, perf_map: bool) -> Self {
        Loader { perf_map, ..self }
    }

    /// Loads a `.sy`, `.dasm` or `.syb` file, with all that it imports.
    pub fn load(&self, path: &str) -> Result<Program<S>, Error> {
        self.load_watched(path, true).0
    }

    /// The verified bytecode of a `.sy`, `.dasm` or `.syb` file.
    pub fn bytecode(&self, path: &str) -> Result<Verified, Error> {
        #[cfg(feature = "compiler")]
        if !has_extension(path, "syb") {
            return self.compile(path);
        }
        let bytes = self.sources.read(path).map_err(|error| Error::load(path, error))?;
        let module = file::decode(&bytes).map_err(|error| Error::load(path, error))?;
        verify(module).map_err(|error| Error::load(path, format_args!("invalid bytecode: {error}")))
    }

    /// Binds bytecode to the engine and the host. Errors name it `path`.
    pub fn link(&self, path: &str, module: Verified) -> Result<Program<S>, Error> {
        self.bind(path, symbel_vm::Program::new(module, self.engine.create(self.perf_map)))
    }

    fn build(&self, path: &str) -> Result<Program<S>, Error> {
        #[cfg(feature = "debugger")]
        if self.debug_info {
            return self.build_for_debugger(path);
        }
        self.link(path, self.bytecode(path)?)
    }

    fn bind(
        &self,
        path: &str,
        code: Result<Arc<symbel_vm::Program>, symbel_vm::LoadError>,
    ) -> Result<Program<S>, Error> {
        code.map_err(|error| error.to_string())
            .and_then(|program| self.api.link(program))
            .map(|linked| Program::new(linked, Arc::clone(&self.api.keepers)))
            .map_err(|error| Error::load(path, error))
    }
}

#[cfg(feature = "compiler")]
fn has_extension(path: &str, extension: &str) -> bool {
    std::path::Path::new(path)
        .extension()
        .is_some_and(|given| given.eq_ignore_ascii_case(extension))
}

/// A loaded program. Clones and VMs share its bytecode and machine code, on any thread.
pub struct Program<S = ()> {
    pub(crate) linked: Linked<S>,
    pub(crate) tick: Option<FuncId>,
    pub(crate) job_count: Option<FuncId>,
    pub(crate) keepers: Arc<Keepers<S>>,
    pub(crate) origin: Option<Arc<Origin<S>>>,
}

impl<S> Clone for Program<S> {
    fn clone(&self) -> Self {
        let (keepers, origin) = (Arc::clone(&self.keepers), self.origin.clone());
        Program { linked: self.linked.clone(), keepers, origin, ..*self }
    }
}

impl<S> Program<S> {
    fn new(linked: Linked<S>, keepers: Arc<Keepers<S>>) -> Program<S> {
        let find = |name| linked.program().module().export(name).map(|export| export.function);
        Program {
            tick: find(entry::TICK),
            job_count: find(entry::JOB_COUNT),
            linked,
            keepers,
            origin: None,
        }
    }

    /// The loader and the path that it came from, unless it was [linked](Loader::link) from bytecode.
    pub fn source(&self) -> Option<(&Loader<S>, &str)> {
        self.origin.as_ref().map(|origin| (&origin.loader, &*origin.path))
    }

    /// What its VMs run, as [`Scope::program`](crate::Scope::program) gives it.
    pub fn code(&self) -> &Arc<symbel_vm::Program> {
        self.linked.program()
    }

    /// Its bytecode.
    pub fn bytecode(&self) -> &Verified {
        self.linked.program().module()
    }
}

//! From files and the host's declarations to a program.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::error::{Failure, Status, report};
use crate::ffi::{Buffer, Text, given, produce, variant};
use crate::host::{Host, Offer, Registry};
use crate::sources::Files;

/// Holds the host's declarations and loads programs with them. Make one with `symbel_loader_new`.
#[derive(Default)]
pub struct Loader {
    pub(crate) offer: Offer,
    pub(crate) files: Files,
    engine: symbel::Engine,
    skips_optimiser: bool,
}

/// A loaded program. Any number of VMs share it, on any threads.
pub struct Program {
    pub(crate) inner: symbel::Program<Host>,
    pub(crate) registry: Arc<Registry>,
}

/// Ends the compiler's thread if the caller, who is about to be freed, is the last to hold `program`.
/// The host may unload the library next.
pub(crate) fn leave(program: &symbel::Program<Host>, registry: &Arc<Registry>) {
    if let (Some(engine), 1) = (program.code().engine(), Arc::strong_count(registry)) {
        engine.stop_work();
    }
}

/// What runs a program. Its output is the same on each.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Engine {
    /// Machine code, where that can be generated. The default.
    Native,
    /// The interpreter alone.
    Interpreter,
}

/// Makes a loader that has none of the declarations of the `SYMBEL_HOST_` macros.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_loader_new_empty(
    loader: Option<&mut MaybeUninit<Option<Box<Loader>>>>,
) -> Status {
    produce(loader, || Ok(Some(Box::default())))
}

/// Frees a loader. Its programs go on working.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_loader_free(loader: Option<Box<Loader>>) {
    drop(loader);
}

/// Chooses the engine of the programs that are loaded from now on.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_engine(
    loader: Option<&mut Loader>,
    engine: MaybeUninit<Engine>,
) -> Status {
    report(|| {
        given(loader, "the loader")?.engine =
            match variant(engine, &[Engine::Native, Engine::Interpreter]) {
                Some(Engine::Native) => symbel::Engine::Native,
                Some(Engine::Interpreter) => symbel::Engine::Interpreter,
                None => return Err(Failure::misuse(format_args!("there is no such engine"))),
            };
        Ok(())
    })
}

/// Turns the optimiser on, as it is at first, or off.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_optimise(loader: Option<&mut Loader>, optimise: bool) -> Status {
    report(|| given(loader, "the loader").map(|loader| loader.skips_optimiser = !optimise))
}

/// Writes the host's declarations as scripts see them. Saved as `host.extern.sy` beside a program's
/// entry file, they let `symbel check`, `symbel build` and editors work without the host.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_declarations(
    loader: Option<&Loader>,
    text: Option<&mut MaybeUninit<Buffer>>,
) -> Status {
    produce(text, || {
        Ok(given(loader, "the loader")?.offer.build()?.0.declarations().into_bytes().into())
    })
}

/// Loads a `.sy`, `.dasm` or `.syb` file with all that it imports, and checks it against the host's
/// declarations.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_load(
    loader: Option<&Loader>,
    path: Text<'_>,
    program: Option<&mut MaybeUninit<Option<Box<Program>>>>,
) -> Status {
    produce(program, || {
        let loader = given(loader, "the loader")?;
        let (offered, registry) = loader.offer.build()?;
        let inner = symbel::Loader::new()
            .with_api(|api| *api = offered)
            .sources(loader.files.clone())
            .engine(loader.engine)
            .optimise(!loader.skips_optimiser)
            .load(path.get("the path")?)?;
        Ok(Some(Box::new(Program { inner, registry: Arc::new(registry) })))
    })
}

/// Frees a program. Its VMs go on working.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_program_free(program: Option<Box<Program>>) {
    program.iter().for_each(|program| leave(&program.inner, &program.registry));
}

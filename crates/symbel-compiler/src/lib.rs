//! The Symbel compiler: source text to bytecode.
//!
//! It loads the entry file and its imports, checks them into a [typed tree](hir), and lowers that to a
//! [`Module`], which is neither optimised nor verified yet. It does no I/O of its own.
//!
//! ```
//! use symbel_compiler::{MemorySources, Options, compile};
//!
//! let sources = MemorySources::new().with("main.sy", "main() { out sqrt(2), end; }");
//! let compiled = compile(&sources, "main.sy", &Options::default())?;
//! assert!(compiled.module.export("main").is_some());
//! # Ok::<(), symbel_compiler::Diagnostics>(())
//! ```

#![forbid(unsafe_code)]

mod check;
mod diagnostics;
pub mod hir;
mod library;
mod load;
mod lower;
mod sources;

pub use check::{BUILT_INS, BuiltIn};
pub use diagnostics::Diagnostics;
pub use sources::{MemorySources, Sources};
use symbel_bytecode::Module;
use symbel_syntax::{FileId, Span};

/// What to compile besides the sources, and what to ask of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether `test` blocks are checked and compiled.
    pub tests: bool,
    /// Whether a program without `main` is an error.
    pub require_main: bool,
    /// The host's `extern` declarations, which every file sees. A script may repeat any of them.
    /// Without them, the file `host.extern.sy` beside the entry is read, if it is there.
    pub declarations: Option<String>,
    /// Files by path and text, for imports that the project has no file for. `import story;` brings
    /// `story.sy` and every file in the folder `story`.
    pub libraries: Vec<(String, String)>,
}

/// A program as bytecode.
#[derive(Debug)]
pub struct Compiled {
    /// Neither optimised nor verified.
    pub module: Module,
    /// What is probably not as meant. Its `files` are all that the program was made from.
    pub warnings: Diagnostics,
}

/// A program without errors.
#[derive(Debug)]
pub struct Checked {
    /// Its typed tree.
    pub program: hir::Program,
    /// What is probably not as meant. Its `files` are all that the program was made from.
    pub warnings: Diagnostics,
}

/// All that an editor can learn of a program, which may be broken.
#[derive(Debug)]
pub struct Analysis {
    /// Its typed tree, which has gaps if there are errors.
    pub program: hir::Program,
    /// Its errors and warnings.
    pub diagnostics: Diagnostics,
    /// Its names, in no order. One in a generic body is there once for each use of the generic.
    pub references: Vec<Reference>,
}

/// A name in the source, and what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The file that the name is in.
    pub file: FileId,
    /// The name.
    pub span: Span,
    /// The name in its declaration, unless it is built into the compiler or the VM.
    pub definition: Option<(FileId, Span)>,
    /// The type that it has or names; for a function that is declared or called, its result.
    pub ty: hir::Ty,
}

/// Compiles the program that starts in the file `entry`.
pub fn compile(
    sources: &dyn Sources,
    entry: &str,
    options: &Options,
) -> Result<Compiled, Diagnostics> {
    let Checked { program, warnings } = check(sources, entry, options)?;
    match lower::lower(&program) {
        Ok(module) => Ok(Compiled { module, warnings }),
        Err(items) => Err(Diagnostics { items, ..warnings }),
    }
}

/// Checks the program that starts in the file `entry`.
pub fn check(
    sources: &dyn Sources,
    entry: &str,
    options: &Options,
) -> Result<Checked, Diagnostics> {
    let Analysis { program, diagnostics, .. } =
        check::check(&load::load(sources, entry, options), options, false);
    if diagnostics.has_errors() {
        Err(diagnostics)
    } else {
        Ok(Checked { program, warnings: diagnostics })
    }
}

/// Checks a program as far as it can be, and records what each name stands for.
pub fn analyse(sources: &dyn Sources, entry: &str, options: &Options) -> Analysis {
    check::check(&load::load(sources, entry, options), options, true)
}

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

mod analysis;
mod check;
mod diagnostics;
pub mod hir;
mod library;
mod load;
mod lower;
mod sources;

pub use analysis::{Analysis, Candidate, Completions, Reference, Referent};
pub use check::{BUILT_INS, BuiltIn};
pub use diagnostics::Diagnostics;
pub use load::HOST_FILE;
pub use sources::{MemorySources, Sources, Syntax};
use symbel_bytecode::Module;
use symbel_bytecode::debug::DebugInfo;
use symbel_syntax::{FileId, Span};

/// What to compile besides the sources, and what to ask of them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether `test` blocks are checked and compiled.
    pub tests: bool,
    /// Whether a program without `main` is an error.
    pub require_main: bool,
    /// Whether to note statements and variables for a debugger.
    pub debug_info: bool,
    /// The host's `extern` declarations, which every file sees. A script may repeat any of them.
    /// Without them, the file `host.extern.sy` beside the entry is read, if it is there.
    pub declarations: Option<String>,
    /// Files by path and text, for imports that the project has no file for. `import story;` brings
    /// `story.sy` and every file in the folder `story`.
    pub libraries: &'static [(&'static str, &'static str)],
}

/// A program as bytecode.
#[derive(Debug)]
pub struct Compiled {
    /// Neither optimised nor verified.
    pub module: Module,
    /// Empty unless the options ask for it. It fits the module only as long as that is not optimised.
    pub debug_info: DebugInfo,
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

/// Compiles the program that starts in the file `entry`.
pub fn compile(
    sources: &dyn Sources,
    entry: &str,
    options: &Options,
) -> Result<Compiled, Diagnostics> {
    let Checked { program, warnings } = check(sources, entry, options)?;
    match lower::lower(&program, options.debug_info) {
        Ok((module, debug_info)) => Ok(Compiled { module, debug_info, warnings }),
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
        check::check(&load::load(sources, entry, options), options, None);
    if diagnostics.has_errors() {
        Err(diagnostics)
    } else {
        Ok(Checked { program, warnings: diagnostics })
    }
}

/// Checks a program as far as it can be, and records what each name stands for.
pub fn analyse(sources: &dyn Sources, entry: &str, options: &Options) -> Analysis {
    check::check(&load::load(sources, entry, options), options, Some(Box::default()))
}

/// Finds what may stand in place of the name at `offset` in the file `path` of a program. Only the
/// [`completions`](Analysis::completions) are whole, as the bodies that do not bear on them are skipped.
pub fn analyse_at(
    sources: &dyn Sources,
    entry: &str,
    options: &Options,
    (path, offset): (&str, u32),
) -> Analysis {
    let project = load::load(sources, entry, options);
    let file = project.units.iter().rposition(|unit| unit.file.path == path);
    let cursor = file.map(|file| (FileId(file as u32), Span::at(offset)));
    check::check(&project, options, Some(Box::new(check::Notes { cursor, ..Default::default() })))
}

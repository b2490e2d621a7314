//! The checker: syntax trees in, the [typed tree](crate::hir) and diagnostics out.
//!
//! It first lists what every file declares. All else is worked out on first use and remembered: the
//! fields of a type, the signature of a function, the value of a constant, an instance of a generic.
//! Bodies wait in a queue, so calls never make it recurse.
//!
//! Broken code gets the type [`Ty::UNKNOWN`], which fits everything, so that one fault is one error.

/// Builds an error from a span and a format string.
macro_rules! error {
    ($span:expr, $($message:tt)+) => {
        symbel_syntax::Diagnostic::error($span, format!($($message)+))
    };
}

mod body;
mod builtins;
mod declare;
mod defaults;
mod entry;
mod functions;
mod globals;
mod layout;
mod names;
mod nominal;
mod notes;
mod outline;
mod properties;
mod report;
mod sets;
mod types;

use symbel_syntax::{FileId, Span, ast};

pub use self::builtins::{BUILT_INS, BuiltIn};
use self::defaults::Unused;
pub(crate) use self::notes::Notes;
use crate::hir::{Program, Ty};
use crate::load::{Project, Role, Unit};
use crate::{Analysis, Diagnostics, Options};

/// Where something stands in the source.
type Place = (FileId, Span);

/// Checks a whole program, and fills in the notes if there are any.
pub(crate) fn check(project: &Project, options: &Options, notes: Option<Box<Notes>>) -> Analysis {
    let mut unused = if notes.is_some() { Unused::None } else { Unused::All };
    let mut checker = Checker::new(project, options, notes);
    while !checker.run(&mut unused) {
        checker = Checker::new(project, options, None);
    }
    let diagnostics =
        Diagnostics { items: checker.take_errors(), files: checker.program.files.clone() };
    let mut type_names = Vec::new();
    if checker.notes.is_some() {
        checker.finish_notes();
        type_names.extend((0..checker.program.types.len() as u32).map(|ty| checker.show(Ty(ty))));
    }
    let Notes { references, implementations, completions, .. } = *checker.notes.unwrap_or_default();
    let program = checker.program;
    Analysis { program, diagnostics, references, implementations, type_names, completions }
}

struct Checker<'a> {
    project: &'a Project,
    options: &'a Options,
    program: Program,
    /// The first are those of the files, by [`FileId`].
    envs: Vec<Env<'a>>,
    declarations: declare::Declarations<'a>,
    types: types::Types,
    functions: functions::Functions<'a>,
    defaults: defaults::Defaults,
    globals: globals::Globals,
    reachable: properties::Memo,
    /// The code being checked. Work on another declaration sets it aside meanwhile.
    body: body::State<'a>,
    /// Parallel to [`Program::locals`].
    locals: Vec<body::LocalFacts>,
    errors: report::Errors,
    notes: Option<Box<Notes>>,
}

/// What gives the names in a piece of source their meaning: its file and its type arguments.
struct Env<'a> {
    file: FileId,
    bindings: Vec<(&'a ast::Name, Ty)>,
    /// For an instance of a generic, the use that first asked for it.
    origin: Option<Origin>,
    /// How many instances lead to this one.
    depth: u32,
}

struct Origin {
    /// `first<int>`
    name: String,
    env: EnvId,
    span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct EnvId(u32);

impl EnvId {
    fn of(file: FileId) -> EnvId {
        EnvId(file.0)
    }
}

impl<'a> Checker<'a> {
    fn new(project: &'a Project, options: &'a Options, notes: Option<Box<Notes>>) -> Self {
        let files = project.units.iter().map(|unit| unit.file.clone()).collect();
        let base = |file| Env { file: FileId(file), bindings: Vec::new(), origin: None, depth: 0 };
        Checker {
            project,
            options,
            program: Program { files, ..Program::default() },
            envs: (0..project.units.len() as u32).map(base).collect(),
            declarations: declare::Declarations::default(),
            types: types::Types::default(),
            functions: functions::Functions::default(),
            defaults: defaults::Defaults::default(),
            globals: globals::Globals::default(),
            reachable: properties::Memo::default(),
            body: body::State::new(EnvId::of(project.entry)),
            locals: Vec::new(),
            errors: report::Errors::default(),
            notes,
        }
    }

    /// Tells whether its errors are the program's. If not, a new checker must try with `unused` as it
    /// is now.
    fn run(&mut self, unused: &mut Unused) -> bool {
        self.add_primitive_types();
        self.focus_on_cursor();
        self.declare_all();
        self.check_declarations();
        self.export_functions();
        self.finish_pending();
        let fewer = self.check_unused_defaults(unused);
        self.add_hooks();
        self.check_receivers();
        self.check_keys();
        self.check_layouts();
        self.order_initialisers();
        self.list_field_defaults();
        let Some(fewer) = fewer.filter(|_| self.errors.count > 0) else { return true };
        *unused = fewer;
        false
    }

    /// Checks whatever has been named but not yet looked into, until nothing is left.
    fn finish_pending(&mut self) {
        while self.check_next_body() || self.finish_next_type() || self.check_next_global() {}
    }

    fn env(&self, env: EnvId) -> &Env<'a> {
        &self.envs[env.0 as usize]
    }

    fn add_env(&mut self, env: Env<'a>) -> EnvId {
        self.envs.push(env);
        EnvId(self.envs.len() as u32 - 1)
    }

    /// The file of the code being checked.
    fn file(&self) -> FileId {
        self.env(self.body.env).file
    }

    fn unit(&self, file: FileId) -> &'a Unit {
        &self.project.units[file.0 as usize]
    }

    fn is_prelude(&self, file: FileId) -> bool {
        self.unit(file).role == Role::Prelude
    }

    /// Runs `work` on source that belongs to `env`, with the current body set aside.
    fn within<R>(&mut self, env: EnvId, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.body, body::State::new(env));
        let result = with_stack(|| work(self));
        self.body = outer;
        result
    }
}

/// Runs one level of a recursion, on a new stretch of stack if this one is nearly full.
#[inline]
fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

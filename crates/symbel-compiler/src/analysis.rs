//! What the checker tells an editor about a program, which may be broken.

use symbel_syntax::{FileId, Span};

use crate::{Diagnostics, hir};

/// All that an editor can learn of a program.
#[derive(Debug)]
pub struct Analysis {
    /// Its typed tree, which has gaps if there are errors, and cannot be lowered.
    pub program: hir::Program,
    /// Its errors and warnings.
    pub diagnostics: Diagnostics,
    /// Its names, each at least once. One in a generic body is there for each use of the generic; a
    /// generic that nothing uses is taken at type arguments that have no members.
    pub references: Vec<Reference>,
    /// The name of each method of an interface or a set, with that of each method that gives it.
    pub implementations: Vec<[(FileId, Span); 2]>,
    /// How a script spells each type, by its index.
    pub type_names: Vec<String>,
    /// What may stand at the cursor of [`analyse_at`](crate::analyse_at).
    pub completions: Completions,
}

/// A name in the source, and what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The file that the name is in.
    pub file: FileId,
    /// The name.
    pub span: Span,
    /// What it stands for.
    pub referent: Referent,
    /// The type that it has or names; for a function, its result. It may be unknown.
    pub ty: hir::Ty,
    /// Whether it names a field of a record literal. The `x` of `Point{x}` is there as both.
    pub is_label: bool,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    /// What is declared with the name at this place.
    Declared(FileId, Span),
    /// An imported file.
    Module(FileId),
    /// The [`BuiltIn`](crate::BuiltIn) or the [`Native`](symbel_bytecode::Native) of this name.
    Row(&'static str),
    /// A built-in type.
    Type,
    /// A lane of a vector, or the `count` or `all` of a set.
    Property,
}

/// The names that may stand in place of the one at a cursor.
#[derive(Debug, Default)]
pub struct Completions {
    /// What may follow the dot, if there is one before the name.
    pub members: Vec<Candidate>,
    /// What is still to be given, if the name starts a member of a record literal or a symbol.
    pub fields: Vec<Candidate>,
    /// Every name that is visible there, the nearest first. Those that it hides follow it.
    pub in_scope: Vec<Candidate>,
    /// The states.
    pub states: Vec<Candidate>,
}

/// One of the [`Completions`].
#[derive(Debug)]
pub struct Candidate {
    /// What is typed.
    pub name: hir::SmolStr,
    /// What it would stand for.
    pub referent: Referent,
    /// The type of a local or a property; otherwise unknown.
    pub ty: hir::Ty,
}

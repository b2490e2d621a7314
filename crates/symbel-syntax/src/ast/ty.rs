//! Types as written.

use super::Path;
use crate::Span;

/// A type. Parentheses leave no node.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    /// Which type.
    pub kind: TypeKind,
    /// Its source.
    pub span: Span,
}

/// The forms of a [`Type`].
#[derive(Clone, Debug, PartialEq)]
pub enum TypeKind {
    /// `int`, `Stack<int>`, `map<K, V>`, `goblin.Type`.
    Named(Box<NamedType>),
    /// `T[]`.
    Array(Box<Type>),
    /// `T?`. `T??` gives one node.
    Optional(Box<Type>),
    /// `fn(A, B) -> R` or `task fn(A)`.
    Function(Box<FunctionType>),
    /// `void`. The parser allows it only as a return type.
    Void,
    /// Broken code.
    Error,
}

/// A type's name with its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedType {
    /// The name.
    pub path: Path,
    /// What stands between `<` and `>`.
    pub args: Vec<Type>,
}

/// The type of a function value.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionType {
    /// Whether it starts with `task`.
    pub is_task: bool,
    /// The parameter types.
    pub params: Vec<Type>,
    /// What follows `->`.
    pub result: Option<Type>,
}

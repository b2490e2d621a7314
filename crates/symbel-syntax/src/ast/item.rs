//! Declarations: the top level of a file and the members of types.

use super::{Block, Expr, Name, Path, Type, VarDecl};
use crate::Span;

/// One source file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    /// Its declarations, imports included, in source order.
    pub items: Vec<Item>,
}

impl Drop for File {
    fn drop(&mut self) {
        // Each level of nesting can hold a node for every precedence level, and dropping recurses.
        const STACK: usize = if cfg!(debug_assertions) { 4 << 20 } else { 1 << 20 };
        stacker::maybe_grow(STACK, STACK, || self.items.clear());
    }
}

/// What may stand before any declaration, member or variant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// The `///` lines, each without its slashes and one following space, joined by `\n`.
    pub doc: Option<Box<str>>,
    /// The earlier names from each `@was(old_name)`, in source order.
    pub was: Vec<Name>,
    /// The `private` keyword.
    pub private: Option<Span>,
}

/// A top-level declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// Its doc, renames and visibility.
    pub attributes: Attributes,
    /// Whether it starts with `extern`. The parser allows that only on functions, tasks, structs,
    /// classes, enums, sets and symbols.
    pub is_extern: bool,
    /// What it declares.
    pub kind: ItemKind,
    /// From its first token after the doc comment to its last.
    pub span: Span,
}

/// The forms of an [`Item`].
#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    /// `import npc.goblin;`
    Import(Import),
    /// A function or task. It has a body exactly if it is not `extern` (or the code is broken).
    Function(Function),
    /// Global variables or constants.
    Global(VarDecl),
    /// A struct, class, interface, frame or set.
    Type(TypeDecl),
    /// An enum.
    Enum(EnumDecl),
    /// `symbol Command Save { ... }`
    Symbol(SymbolDecl),
    /// `state Swing in Fight { ... }`
    State(StateDecl),
    /// `test "name" { ... }`
    Test(TestDecl),
    /// `extend<T> T[] { ... }`
    Extend(ExtendDecl),
    /// Code that was skipped.
    Error,
}

/// `import npc.goblin;` or `import npc.*;`.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// The names between the dots, without the `*`.
    pub path: Vec<Name>,
    /// Whether it ends in `*`.
    pub is_glob: bool,
    /// The path, with the `*`.
    pub span: Span,
}

/// A function, task or method.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Whether it starts with `task`.
    pub is_task: bool,
    /// The return type, unless it is left out. An explicit `void` is [`Void`](super::TypeKind::Void).
    pub result: Option<Type>,
    /// Its name.
    pub name: Name,
    /// The `T` of `first<T>`.
    pub type_params: Vec<Name>,
    /// Its parameters.
    pub params: Vec<Param>,
    /// `None` if a `;` stands in its place. Which methods may lack a body is for the checker to say.
    pub body: Option<Block>,
}

/// A parameter of a [`Function`].
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// Its type.
    pub ty: Type,
    /// Its name.
    pub name: Name,
    /// What follows `=`.
    pub default: Option<Expr>,
}

/// The keyword of a [`TypeDecl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeDeclKind {
    /// `struct`
    Struct,
    /// `class`
    Class,
    /// `interface`
    Interface,
    /// `frame`
    Frame,
    /// `set`
    Set,
}

/// A type that is a list of members. The parser takes every part on every kind; the checker
/// refuses what makes no sense, such as a field of an interface or a generic set.
#[derive(Clone, Debug, PartialEq)]
pub struct TypeDecl {
    /// Its keyword.
    pub kind: TypeDeclKind,
    /// Its name.
    pub name: Name,
    /// The `T` of `Stack<T>`.
    pub type_params: Vec<Name>,
    /// What follows `:`.
    pub interfaces: Vec<Type>,
    /// Fields and methods. Empty for the opaque `extern class Sprite;`.
    pub members: Vec<Member>,
}

/// A field or method.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its doc, renames and visibility.
    pub attributes: Attributes,
    /// What it declares.
    pub kind: MemberKind,
    /// From its first token after the doc comment to its last.
    pub span: Span,
}

/// The forms of a [`Member`].
#[derive(Clone, Debug, PartialEq)]
pub enum MemberKind {
    /// `float x, y = 1;`, `var int uses;`, or with no type `var uses = 0;`.
    Field(VarDecl),
    /// A method.
    Method(Function),
    /// `label = "Save";`. The parser allows it only in a symbol.
    Value(FieldValue),
}

/// A field's name with its value, in a symbol or a record literal.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldValue {
    /// The field.
    pub name: Name,
    /// Its value. For the shorthand `Point{x}` this is the name `x`, with the same span.
    pub value: Expr,
}

/// `enum Shape { Dot, Circle(float r); methods }`
#[derive(Clone, Debug, PartialEq)]
pub struct EnumDecl {
    /// Its name.
    pub name: Name,
    /// The `T` of `Pile<T>`.
    pub type_params: Vec<Name>,
    /// Its variants.
    pub variants: Vec<Variant>,
    /// What follows the `;`. The parser allows only methods.
    pub members: Vec<Member>,
}

/// One variant of an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    /// Its doc and renames.
    pub attributes: Attributes,
    /// Its name.
    pub name: Name,
    /// Its payload. The parser allows no defaults here.
    pub fields: Vec<Param>,
    /// From its name to its last token.
    pub span: Span,
}

/// A member of a symbol set.
#[derive(Clone, Debug, PartialEq)]
pub struct SymbolDecl {
    /// The set that it joins.
    pub set: Path,
    /// Its name, if it has one.
    pub name: Option<Name>,
    /// Field values, its own fields and methods. Empty for `extern symbol Command Quit;`.
    pub members: Vec<Member>,
}

/// A state.
#[derive(Clone, Debug, PartialEq)]
pub struct StateDecl {
    /// Its name.
    pub name: Name,
    /// What follows `in`.
    pub frame: Option<Path>,
    /// Its body.
    pub body: Block,
}

/// A test.
#[derive(Clone, Debug, PartialEq)]
pub struct TestDecl {
    /// The decoded string after `test`, with the span of the literal.
    pub name: Name,
    /// Its body.
    pub body: Block,
}

/// Methods added to a built-in type.
#[derive(Clone, Debug, PartialEq)]
pub struct ExtendDecl {
    /// The `T` of `extend<T>`.
    pub type_params: Vec<Name>,
    /// The type that gains the methods.
    pub target: Type,
    /// The parser allows only methods.
    pub members: Vec<Member>,
}

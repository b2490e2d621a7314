//! Types. They are interned, so two are equal exactly if their ids are.

use super::{EnumId, FileId, FuncId, InterfaceId, Name, RecordId, SetId, SmolStr, Span, Ty};

/// The forms of a type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    /// One of the first ten types, whose ids are those of the bytecode's primitives.
    Primitive(symbel_bytecode::TypeId),
    /// What a call that returns nothing has. No value has it.
    Void,
    /// The type of broken code, and the parts of a type that are still to be inferred. Nothing that a
    /// program without errors uses has it.
    Unknown,
    /// `T[]`
    Array(Ty),
    /// `map<K, V>`
    Map(Ty, Ty),
    /// `graph<K>`
    Graph(Ty),
    /// `T?`, where `T` is no optional.
    Optional(Ty),
    /// `flags<S>`
    Flags(Ty),
    /// `fn(A) -> R` or `task fn(A) -> R`
    Function(Signature),
    /// A struct, which never contains itself.
    Struct(RecordId),
    /// A class or a frame.
    Class(RecordId),
    /// An enum.
    Enum(EnumId),
    /// An interface.
    Interface(InterfaceId),
    /// A symbol set.
    Set(SetId),
    /// An `extern class`.
    Host(Box<Name>),
}

#[allow(missing_docs, reason = "each is named after its type")]
impl Ty {
    pub const INT: Ty = Ty(0);
    pub const FLOAT: Ty = Ty(1);
    pub const BOOL: Ty = Ty(2);
    pub const WORD: Ty = Ty(3);
    pub const VEC2: Ty = Ty(4);
    pub const VEC3: Ty = Ty(5);
    pub const VEC4: Ty = Ty(6);
    pub const STRING: Ty = Ty(7);
    pub const TEXT: Ty = Ty(8);
    pub const SNAPSHOT: Ty = Ty(9);
    pub const VOID: Ty = Ty(10);
    pub const UNKNOWN: Ty = Ty(11);
    pub const STATE: Ty = Ty(12);

    /// How many lanes it has, if it is a vector.
    pub fn lanes(self) -> Option<u32> {
        (Ty::VEC2..=Ty::VEC4).contains(&self).then(|| self.0 - Ty::VEC2.0 + 2)
    }
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Without the receiver.
    pub params: Vec<Ty>,
    /// [`Ty::VOID`] if it returns nothing.
    pub result: Ty,
    /// Whether it may suspend.
    pub is_task: bool,
}

/// A struct, class or frame.
#[derive(Clone, Debug)]
pub struct Record {
    /// With its type arguments.
    pub name: Name,
    /// Which of them.
    pub kind: RecordKind,
    /// Its fields, in declaration order.
    pub fields: Vec<Field>,
    /// The interfaces of a class.
    pub implements: Vec<Implementation>,
    /// Where its name is declared.
    pub place: (FileId, Span),
}

/// What a [`Record`] was declared as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// `struct`
    Struct,
    /// `class`
    Class,
    /// `frame`
    Frame,
    /// The prelude's class `job`.
    Job,
}

/// A field of a [`Record`] or a [`Variant`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Ty,
}

/// How a class implements an interface.
#[derive(Clone, Debug)]
pub struct Implementation {
    /// The interface.
    pub interface: Ty,
    /// One for each of its methods, with exactly that signature after the receiver.
    pub methods: Vec<FuncId>,
}

/// An enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// With its type arguments.
    pub name: Name,
    /// In declaration order.
    pub variants: Vec<Variant>,
    /// Whether it must be a reference. Every cycle of inline containment passes through such an enum.
    pub boxed: bool,
    /// Where its name is declared.
    pub place: (FileId, Span),
}

/// One variant of an [`Enum`].
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its payload.
    pub fields: Vec<Field>,
}

/// An interface.
#[derive(Clone, Debug)]
pub struct Interface {
    /// With its type arguments.
    pub name: Name,
    /// In declaration order.
    pub methods: Vec<Method>,
}

/// One method of an [`Interface`].
#[derive(Clone, Debug)]
pub struct Method {
    /// Its name.
    pub name: SmolStr,
    /// What it takes and gives.
    pub signature: Signature,
}

/// A symbol set. Its fields are [globals](super::Global).
#[derive(Clone, Debug)]
pub struct Set {
    /// Its name.
    pub name: Name,
    /// In id order.
    pub symbols: Vec<Symbol>,
    /// In declaration order.
    pub methods: Vec<SetMethod>,
}

/// One member of a [`Set`].
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Empty for an unnamed symbol.
    pub name: Name,
    /// Its `.doc`.
    pub doc: SmolStr,
    /// All of its declaration, if it is unnamed.
    pub declaration: (FileId, Span),
}

/// One method of a [`Set`].
#[derive(Clone, Debug)]
pub struct SetMethod {
    /// Its name.
    pub name: SmolStr,
    /// What it takes and gives.
    pub signature: Signature,
    /// One for each symbol, in id order. Each takes the symbol first.
    pub functions: Vec<FuncId>,
}

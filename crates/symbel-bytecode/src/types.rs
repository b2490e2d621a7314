//! Types as scripts see them.
//!
//! Every module's table starts with [`Type::PRIMITIVES`]. A type that is stored inline in another (a
//! struct's field, an unboxed enum's payload, an optional's content) has a lower id than its holder,
//! so no value has an infinite size and one pass lays them all out. Types are equal only if their ids
//! are, so a writer lists `int[]` once.

use serde::{Deserialize, Serialize};

use crate::{FuncId, TypeId};

/// The description of a value that drives marking, printing, comparing and saving it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// A wrapping 64-bit integer.
    Int,
    /// A double.
    Float,
    /// An integer leaf, 0 or 1.
    Bool,
    /// An integer leaf: an index into [`Module::words`](crate::Module::words), which a VM extends.
    Word,
    /// Two 32-bit lanes.
    Vec2,
    /// Three 32-bit lanes.
    Vec3,
    /// Four 32-bit lanes.
    Vec4,
    /// A reference to immutable UTF-8.
    String,
    /// A reference to UTF-8 that is edited in place.
    Text,
    /// A reference to a recorded state.
    Snapshot,
    /// A reference to a growable array, whose elements are stored inline.
    Array(TypeId),
    /// A reference to an insertion-ordered table from keys to values.
    Map(TypeId, TypeId),
    /// A reference to a graph with keys of this type.
    Graph(TypeId),
    /// A value or `none`: null for a reference, 0 for a symbol, and otherwise a 0-or-1 leaf followed
    /// by the content's leaves, all zero for `none`.
    Optional(TypeId),
    /// A subset of `set`, in which symbol `id` is bit `id - 1`.
    Flags {
        /// The set of symbols.
        set: TypeId,
        /// For a set of over 64 symbols, the type `int[]`: the value is then a reference to an array
        /// with 64 bits an element, which is never changed. Otherwise the value is one integer leaf.
        wide: Option<TypeId>,
    },
    /// Its fields' leaves, or one zero leaf if it has no fields.
    Struct(Record),
    /// See [`Enum`].
    Enum(Enum),
    /// A reference to a record with identity.
    Object(Object),
    /// A reference to any [`Object`] that implements it.
    Interface(Interface),
    /// An integer leaf: the 1-based id of a symbol.
    Set(Set),
    /// A reference to an opaque object of the host.
    Host(Name),
}

impl Type {
    /// The first entries of every type table, in the order of the constants on [`TypeId`].
    pub const PRIMITIVES: [Type; 10] = [
        Type::Int,
        Type::Float,
        Type::Bool,
        Type::Word,
        Type::Vec2,
        Type::Vec3,
        Type::Vec4,
        Type::String,
        Type::Text,
        Type::Snapshot,
    ];

    /// Whether a value is one reference to a heap object of this type.
    pub fn is_reference(&self) -> bool {
        match self {
            Type::String
            | Type::Text
            | Type::Snapshot
            | Type::Array(_)
            | Type::Map(..)
            | Type::Graph(_) => true,
            Type::Object(_) | Type::Interface(_) | Type::Host(_) => true,
            Type::Enum(declared) => declared.boxed,
            _ => false,
        }
    }

    /// The types of what a value of it holds directly.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (arguments, records) = match self {
            Type::Array(part) | Type::Graph(part) | Type::Optional(part) => {
                ([Some(*part), None], &[][..])
            }
            Type::Map(key, value) => ([Some(*key), Some(*value)], &[][..]),
            Type::Flags { set, wide } => ([Some(*set), *wide], &[][..]),
            Type::Struct(record) | Type::Object(Object { record, .. }) => {
                ([None; 2], std::slice::from_ref(record))
            }
            Type::Enum(declared) => ([None; 2], &declared.variants[..]),
            _ => ([None; 2], &[][..]),
        };
        let fields = records.iter().flat_map(|record| &record.fields).map(|field| field.ty);
        arguments.into_iter().flatten().chain(fields)
    }

    /// The name of a declared type.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Type::Struct(record) | Type::Object(Object { record, .. }) => Some(&record.name),
            Type::Enum(Enum { name, .. })
            | Type::Interface(Interface { name, .. })
            | Type::Set(Set { name, .. })
            | Type::Host(name) => Some(name),
            _ => None,
        }
    }
}

#[allow(missing_docs, reason = "each is named after its entry of `Type::PRIMITIVES`")]
impl TypeId {
    pub const INT: TypeId = TypeId(0);
    pub const FLOAT: TypeId = TypeId(1);
    pub const BOOL: TypeId = TypeId(2);
    pub const WORD: TypeId = TypeId(3);
    pub const VEC2: TypeId = TypeId(4);
    pub const VEC3: TypeId = TypeId(5);
    pub const VEC4: TypeId = TypeId(6);
    pub const STRING: TypeId = TypeId(7);
    pub const TEXT: TypeId = TypeId(8);
    pub const SNAPSHOT: TypeId = TypeId(9);
}

/// What a declaration is called. Saves and reloads match by this, never by position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Name {
    /// As written, with the arguments of a generic type: `Stack<int>`.
    pub text: String,
    /// The import path of the declaring file, which tells equal names apart; empty for members.
    pub origin: String,
    /// Earlier names, from `@was`.
    pub was: Vec<String>,
}

impl Name {
    /// The origin of a symbol that the host declares.
    pub const HOST_ORIGIN: &str = "$host";
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Name { text: text.to_owned(), ..Name::default() }
    }
}

/// Named fields: a struct, the body of an object, or a variant of an enum.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record {
    /// The name of the type or variant.
    pub name: Name,
    /// In declaration order.
    pub fields: Vec<Field>,
}

/// One field of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: TypeId,
}

/// The index of a variant, then leaves that the variants share. Unused leaves are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Enum {
    /// Its name.
    pub name: Name,
    /// In declaration order.
    pub variants: Vec<Record>,
    /// Whether a value is a reference to an immutable object with those leaves, as it must be for an
    /// enum that contains itself.
    pub boxed: bool,
}

/// A heap record with identity.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Object {
    /// What it stands for in the source.
    pub role: Role,
    /// Its name and fields.
    pub record: Record,
    /// The interfaces that a reference to it may be used as.
    pub implements: Vec<Implementation>,
}

/// What an [`Object`] stands for in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A `class` or a `frame`.
    Class,
    /// The captures of a function value. It is immutable and implements its function type.
    Closure,
    /// One variable that closures share.
    Cell,
    /// The variables of a running task or state. Every reference in it may be null, as not yet set.
    Task,
    /// A `job`, which prints as one word and which a snapshot does not enter.
    Job,
}

/// The functions through which an [`Object`] implements an interface.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Implementation {
    /// The interface.
    pub interface: TypeId,
    /// One for each of its methods. Each takes the object before the method's parameters.
    pub methods: Vec<FuncId>,
}

/// A declared interface, or a function type, which is an interface with one method.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interface {
    /// For a function type, its spelling: `fn(int) -> bool`.
    pub name: Name,
    /// In declaration order.
    pub methods: Vec<Method>,
}

/// One method of an [`Interface`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method {
    /// Its name; empty in a function type.
    pub name: String,
    /// Its parameters, without the receiver.
    pub params: Vec<TypeId>,
    /// Its results.
    pub results: Vec<TypeId>,
}

/// A symbol set. Its fields are [columns](crate::Global::set) and its methods [tables](crate::Table).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Set {
    /// Its name.
    pub name: Name,
    /// In id order.
    pub symbols: Vec<Symbol>,
}

/// One member of a [`Set`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Symbol {
    /// Empty for an unnamed symbol.
    pub name: Name,
}

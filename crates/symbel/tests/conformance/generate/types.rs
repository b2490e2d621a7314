//! The types of generated programs.

use std::fmt;

use super::{Generator, Variable};

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int,
    Float,
    Bool,
    String,
    Word,
    Text,
    Vector(usize),
    Array(Box<Ty>),
    Map(Box<Ty>, Box<Ty>),
    Optional(Box<Ty>),
    Struct(usize),
    Class(usize),
    Enum(usize),
    /// The interface that every class implements.
    Actor,
    /// The one set, and flags of it.
    Kind,
    Flags,
    Graph,
    /// `fn(int) -> int`.
    Function,
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int => f.write_str("int"),
            Ty::Float => f.write_str("float"),
            Ty::Bool => f.write_str("bool"),
            Ty::String => f.write_str("string"),
            Ty::Word => f.write_str("word"),
            Ty::Text => f.write_str("text"),
            Ty::Vector(lanes) => write!(f, "vec{lanes}"),
            Ty::Array(item) => write!(f, "{item}[]"),
            Ty::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Ty::Optional(content) => write!(f, "{content}?"),
            Ty::Struct(index) => write!(f, "S{index}"),
            Ty::Class(index) => write!(f, "C{index}"),
            Ty::Enum(index) => write!(f, "E{index}"),
            Ty::Actor => f.write_str("Actor"),
            Ty::Kind => f.write_str("Kind"),
            Ty::Flags => f.write_str("flags<Kind>"),
            Ty::Graph => f.write_str("graph<int>"),
            Ty::Function => f.write_str("(fn(int) -> int)"),
        }
    }
}

impl Ty {
    pub fn array(&self) -> Ty {
        Ty::Array(Box::new(self.clone()))
    }

    pub fn optional(&self) -> Ty {
        if let Ty::Optional(_) = self { self.clone() } else { Ty::Optional(Box::new(self.clone())) }
    }

    /// Structs and enums are given no function fields, so they can always be compared.
    pub fn is_comparable(&self) -> bool {
        match self {
            Ty::Array(part) | Ty::Map(_, part) | Ty::Optional(part) => part.is_comparable(),
            other => *other != Ty::Function,
        }
    }
}

impl Generator {
    pub(super) fn any_type(&mut self) -> Ty {
        if self.one_in(3) { Ty::Int } else { self.pick(&self.types.clone()) }
    }

    pub(super) fn type_where(&mut self, test: impl Fn(&Ty) -> bool) -> Option<Ty> {
        self.find(&self.types.clone(), test)
    }

    /// Adds `ty`, and some containers of it, to the types in use.
    pub(super) fn add_type(&mut self, ty: Ty) {
        self.types.push(ty.clone());
        let container = match self.rng.usize(..6) {
            0 | 1 => ty.array(),
            2 => ty.optional(),
            3 => {
                let is_key = |key: &Ty| {
                    matches!(
                        key,
                        Ty::Int | Ty::String | Ty::Word | Ty::Kind | Ty::Class(_) | Ty::Struct(0)
                    )
                };
                Ty::Map(Box::new(self.type_where(is_key).unwrap_or(Ty::Int)), Box::new(ty))
            }
            _ => return,
        };
        if !self.types.contains(&container) {
            self.add_type(container);
        }
    }

    pub(super) fn variable(&mut self, ty: Ty, assignable: bool) -> Variable {
        Variable { name: self.name("v"), ty, assignable }
    }

    /// The fields that a value of `ty` has.
    pub(super) fn fields(&self, ty: &Ty) -> Vec<Variable> {
        let field = |name: &str, ty| Variable { name: name.to_owned(), ty, assignable: true };
        match ty {
            Ty::Struct(index) => self.structs[*index].clone(),
            Ty::Class(index) => self.classes[*index].clone(),
            Ty::Vector(lanes) => {
                ["x", "y", "z", "w"][..*lanes].iter().map(|lane| field(lane, Ty::Float)).collect()
            }
            Ty::Kind => vec![field("uses", Ty::Int)],
            _ => Vec::new(),
        }
    }
}

//! The types of generated programs.

use std::fmt;

use super::{Generator, Variable};

#[derive(Clone, Default, PartialEq)]
pub enum Ty {
    #[default]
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
    Graph(Box<Ty>),
    /// A generic, recursive enum.
    Pile(Box<Ty>),
    Struct(usize),
    Class(usize),
    Enum(usize),
    /// The interface that every class implements.
    Actor,
    /// A set, and flags of it.
    Kind,
    Flags,
    Job,
    State,
    Snapshot,
    /// `fn(int) -> int`, and the same as a task.
    Function,
    Task,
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
            Ty::Graph(node) => write!(f, "graph<{node}>"),
            Ty::Pile(item) => write!(f, "Pile<{item}>"),
            Ty::Struct(index) => write!(f, "S{index}"),
            Ty::Class(index) => write!(f, "C{index}"),
            Ty::Enum(index) => write!(f, "E{index}"),
            Ty::Actor => f.write_str("Actor"),
            Ty::Kind => f.write_str("Kind"),
            Ty::Flags => f.write_str("flags<Kind>"),
            Ty::Job => f.write_str("job"),
            Ty::State => f.write_str("State"),
            Ty::Snapshot => f.write_str("snapshot"),
            Ty::Function => f.write_str("(fn(int) -> int)"),
            Ty::Task => f.write_str("(task fn(int) -> int)"),
        }
    }
}

impl Ty {
    pub fn array(&self) -> Ty {
        Ty::Array(Box::new(self.clone()))
    }

    pub fn optional(&self) -> Ty {
        if self.is_optional() { self.clone() } else { Ty::Optional(Box::new(self.clone())) }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Ty::Optional(_))
    }

    /// What a container holds, which `@T` stands for in its forms. Any other type is its own.
    pub fn element(&self) -> &Ty {
        match self {
            Ty::Array(part) | Ty::Map(_, part) | Ty::Optional(part) | Ty::Pile(part) => part,
            other => other,
        }
    }

    /// Structs and enums are given only fields that can be compared.
    pub fn is_comparable(&self) -> bool {
        match self {
            Ty::Function | Ty::Task | Ty::Snapshot => false,
            _ => self.element() == self || self.element().is_comparable(),
        }
    }

    /// Whether it has literals that are constants.
    pub fn is_simple(&self) -> bool {
        matches!(self, Ty::Int | Ty::Float | Ty::Bool | Ty::String | Ty::Word | Ty::Kind)
    }

    /// The first struct and the first enum are given only fields that are keys.
    pub fn is_key(&self) -> bool {
        (self.is_simple() && *self != Ty::Float)
            || matches!(self, Ty::Class(_) | Ty::Struct(0) | Ty::Enum(0))
    }

    pub fn has_zero(&self) -> bool {
        use Ty::*;
        matches!(self, Int | Float | Bool | String | Word | Text | Vector(_) | Flags)
            || matches!(self, Array(_) | Map(..) | Optional(_) | Graph(_))
    }
}

impl Generator {
    /// Most often the program's focus, or that of a variable in scope.
    pub(super) fn any_type(&mut self) -> Ty {
        match self.rng.usize(..8) {
            6 | 7 => self.focus.clone(),
            0 => Ty::Int,
            1 if self.is_dense => Ty::Int,
            1..4 if !self.scope.is_empty() => {
                self.scope[self.rng.usize(..self.scope.len())].ty.clone()
            }
            _ => self.types[self.rng.usize(..self.types.len())].clone(),
        }
    }

    pub(super) fn type_where(&mut self, test: impl Fn(&Ty) -> bool) -> Option<Ty> {
        self.find(&self.types.clone(), test)
    }

    /// Adds `ty`, and some containers of it, to the types in use.
    pub(super) fn add_type(&mut self, ty: Ty) {
        self.types.push(ty.clone());
        let container = match self.rng.usize(..16) {
            _ if ty.element().element() != ty.element() => return,
            0..12 if self.is_dense && *ty.element() == ty => ty.array(),
            _ if self.is_dense => return,
            0..4 => ty.array(),
            4 | 5 => ty.optional(),
            6 | 7 => {
                Ty::Map(Box::new(self.type_where(Ty::is_key).unwrap_or_default()), Box::new(ty))
            }
            8 => Ty::Pile(Box::new(ty)),
            _ => return,
        };
        if !self.types.contains(&container) {
            self.add_type(container);
        }
    }

    pub(super) fn variable(&mut self, ty: Ty, assignable: bool) -> Variable {
        let prefix = if self.one_in(30) { "größe" } else { "v" };
        Variable { name: self.name(prefix), ty, assignable }
    }

    /// Variables of types that pass `test`.
    pub(super) fn variables(&mut self, count: usize, test: impl Fn(&Ty) -> bool) -> Vec<Variable> {
        let variable = |_| {
            let ty = Some(self.any_type()).filter(&test).unwrap_or_default();
            self.variable(ty, true)
        };
        (0..count).map(variable).collect()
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

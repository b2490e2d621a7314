//! The signatures of the library functions that are written in Rust.
//!
//! One row of the table serves the checker, the verifier, the optimiser, the assembler and the
//! manual; the VM holds the bodies. A row named `string.find` is a method, or with no parentheses in
//! the source a property, of its first parameter. A row named `__build_add` is for the compiler and
//! for the part of the library that is written in Symbel, and scripts cannot name it.

mod table;

use std::fmt;

pub use table::Native;

use crate::{Import, Module, Type, TypeId};

/// The type of a parameter or a result, which may mention two type variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One of [`Type::PRIMITIVES`].
    Is(TypeId),
    /// The first variable: any value, an element, or a key.
    T,
    /// The second variable: the value of a map.
    V,
    /// An array of this.
    Array(&'static Shape),
    /// This or `none`. Of an optional, it is that optional.
    Optional(&'static Shape),
    /// `map<T, V>`.
    Map,
    /// `graph<T>`.
    Graph,
    /// `fn()`.
    Action,
}

/// As a script spells it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Is(ty) => f.write_str(&Module::default().type_name(*ty)),
            Shape::T => f.write_str("T"),
            Shape::V => f.write_str("V"),
            Shape::Array(item) => write!(f, "{item}[]"),
            Shape::Optional(content) => write!(f, "{content}?"),
            Shape::Map => f.write_str("map<T, V>"),
            Shape::Graph => f.write_str("graph<T>"),
            Shape::Action => f.write_str("fn()"),
        }
    }
}

/// One parameter of a row.
#[derive(Debug)]
pub struct Param {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub shape: Shape,
    /// Its default, as source text.
    pub default: Option<&'static str>,
}

/// What script-visible memory a library function touches. Any of them may fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// None: equal arguments give equal, immutable results.
    Pure,
    /// It reads what its arguments reach, or makes a mutable object.
    Reads,
    /// As `Reads`, and it changes the container that is its first argument.
    Changes,
    /// As `Reads`, and it uses state of the VM or the host, such as the output or the random state.
    External,
    /// It never returns.
    Stops,
    /// It may change anything, and call script code.
    Anything,
}

/// One row of the table.
#[derive(Debug)]
pub struct NativeInfo {
    /// `receiver.name`, `name` or `__name`.
    pub name: &'static str,
    /// What it does.
    pub doc: &'static str,
    /// Its parameters.
    pub params: &'static [Param],
    /// Its results.
    pub results: &'static [Shape],
    /// What memory it touches.
    pub access: Access,
    /// Whether it may allocate, and so collect.
    pub allocates: bool,
}

impl NativeInfo {
    /// Whether it is read without parentheses.
    pub fn is_property(&self) -> bool {
        self.name.ends_with(".len")
    }

    /// As a script would declare it, without its receiver: `int? find(string pattern, int from = 0)`.
    pub fn signature(&self) -> String {
        let member = self.name.split_once('.').map(|(_, member)| member);
        let params = self.params[member.is_some().into()..].iter().map(|param| {
            let default = param.default.map_or(String::new(), |value| format!(" = {value}"));
            format!("{} {}{default}", param.shape, param.name)
        });
        let result = self.results.first().map_or("void".to_owned(), Shape::to_string);
        let head = format!("{result} {}", member.unwrap_or(self.name));
        if self.is_property() {
            return head;
        }
        format!("{head}({})", params.collect::<Vec<_>>().join(", "))
    }

    /// Whether scripts cannot name it.
    pub fn is_internal(&self) -> bool {
        self.name.starts_with("__")
    }

    /// Whether the types of `import` are an instance of this row.
    pub fn accepts(&self, module: &Module, import: &Import) -> bool {
        let mut variables = Variables { types: &module.types, bound: [None; 2] };
        let shapes = self.params.iter().map(|param| &param.shape).chain(self.results);
        import.params.len() == self.params.len()
            && import.results.len() == self.results.len()
            && shapes
                .zip(import.params.iter().chain(&import.results))
                .all(|(shape, &ty)| variables.fit(shape, ty))
    }
}

struct Variables<'a> {
    types: &'a [Type],
    bound: [Option<TypeId>; 2],
}

impl Variables<'_> {
    fn fit(&mut self, shape: &Shape, id: TypeId) -> bool {
        let Some(ty) = self.types.get(id.index()) else { return false };
        match (shape, ty) {
            (Shape::Is(wanted), _) => *wanted == id,
            (Shape::T, _) => *self.bound[0].get_or_insert(id) == id,
            (Shape::V, _) => *self.bound[1].get_or_insert(id) == id,
            (Shape::Array(item), Type::Array(given)) => self.fit(item, *given),
            (Shape::Optional(content), Type::Optional(given)) => {
                self.fit(content, *given) || self.fit(content, id)
            }
            (Shape::Map, Type::Map(key, value)) => {
                self.fit(&Shape::T, *key) && self.fit(&Shape::V, *value)
            }
            (Shape::Graph, Type::Graph(key)) => self.fit(&Shape::T, *key),
            (Shape::Action, Type::Interface(interface)) => {
                matches!(&interface.methods[..], [only] if only.params.is_empty() && only.results.is_empty())
            }
            _ => false,
        }
    }
}

//! The named types of a host.

use std::any::type_name;
use std::collections::BTreeMap;

use crate::Value;

/// The structs, enums, opaque types and sets that a host's functions name.
#[derive(Clone, Debug, Default)]
pub struct Types {
    pub(super) declared: BTreeMap<String, Declared>,
    /// The names that stand for two things.
    pub(super) clashes: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub doc: String,
    pub form: Form,
    /// Tells a second mention of a type from another type of the same name.
    rust_name: &'static str,
}

/// What a named type consists of.
#[derive(Clone, Debug)]
pub enum Form {
    /// Fields.
    Struct(Vec<Field>),
    /// Variants, each with its fields.
    Enum(Vec<(String, Vec<Field>)>),
    /// Nothing that scripts see.
    Class,
    /// The host's symbols in name order, each with its doc comment.
    Set(Vec<(String, String)>),
}

/// A field or a parameter.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type, as a script spells it.
    pub ty: String,
}

impl Types {
    /// Declares the Rust type `T` as `name`, unless that has been done, and gives that name.
    pub fn declare<T>(
        &mut self,
        name: &str,
        doc: &str,
        form: impl FnOnce(&mut Types) -> Form,
    ) -> String {
        match self.declared.get(name) {
            Some(known) if known.rust_name == type_name::<T>() => {}
            Some(_) => self.clashes.push(name.to_owned()),
            None => {
                // It is listed first, since its fields may name it.
                let declared = Declared {
                    doc: doc.to_owned(),
                    form: Form::Class,
                    rust_name: type_name::<T>(),
                };
                self.declared.insert(name.to_owned(), declared);
                let form = form(self);
                self.declared.entry(name.to_owned()).and_modify(|declared| declared.form = form);
            }
        }
        name.to_owned()
    }

    /// Describes a field or parameter of type `T`.
    pub fn field<T: Value>(&mut self, name: &str) -> Field {
        Field { name: name.to_owned(), ty: T::describe(self) }
    }
}

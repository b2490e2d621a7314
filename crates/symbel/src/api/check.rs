//! Compares the host's types with a program's, by spelling both the same way.

use std::collections::HashSet;

use symbel_bytecode::{Module, Name, Record, Role, Set, Type, TypeId};

use super::text::{fields_text, variants_text};
use super::{Field, Form, Types};
use crate::{Outcome, RuntimeError, Value};

/// Stands for any class, declared interface or job. No script can spell it.
pub const ANY_OBJECT: &str = "<object>";
/// Stands for any set that the host does not declare.
pub const ANY_SYMBOL: &str = "<symbol>";
/// Stands for any type of a global or a field, in a value that checks its type each time it crosses.
pub const ANY_VALUE: &str = "<value>";
/// The type of what a task of the host gives at once.
pub(super) const TICKET: &str = "$Ticket";
/// Bytecode can make a type contain itself, and no host spells one this deep.
const MAX_DEPTH: u32 = 12;

/// `ty[]` or `ty?`.
pub fn with_suffix(ty: String, suffix: &str) -> String {
    match ty {
        _ if ty == "void" || (suffix == "?" && ty.ends_with('?') && !ty.starts_with("fn(")) => ty,
        _ if ty.starts_with("fn(") => format!("({ty}){suffix}"),
        _ => ty + suffix,
    }
}

/// `fn(params) -> result`.
pub fn function_spelling(params: &[String], result: &str) -> String {
    let params = params.join(", ");
    if matches!(result, "void" | "") {
        format!("fn({params})")
    } else {
        format!("fn({params}) -> {result}")
    }
}

/// Checks the parameters and results that the host has for `name` against the program's.
pub(crate) fn check_signature(
    types: &Types,
    module: &Module,
    name: &str,
    host: (&[String], &[String]),
    script: (&[TypeId], &[TypeId]),
) -> Result<(), String> {
    let mut speller = Speller::new(types, module);
    let results: Vec<_> = host.1.iter().map(String::as_str).filter(|&ty| ty != "void").collect();
    let wanted = function_spelling(host.0, &results.join(", "));
    if wanted != speller.function(script.0, script.1, MAX_DEPTH) {
        let names =
            |types: &[TypeId]| types.iter().map(|&ty| module.type_name(ty)).collect::<Vec<_>>();
        let given = function_spelling(&names(script.0), &names(script.1).join(", "));
        return Err(format!("`{name}` is `{given}` in the script, but `{wanted}` in the host"));
    }
    speller.check_named()
}

/// Checks that the field or global `name` of type `ty` is a `T`.
pub(crate) fn check_value<T: Value>(module: &Module, ty: TypeId, name: &str) -> Outcome {
    let mut types = Types::default();
    let wanted = T::describe(&mut types);
    let mut speller = Speller::new(&types, module);
    if wanted != ANY_VALUE && wanted != speller.spell(ty, MAX_DEPTH) {
        let given = module.type_name(ty);
        return Err(RuntimeError::new(format!(
            "`{name}` is `{given}` in the script, but `{wanted}` in the host"
        )));
    }
    speller.check_named().map_err(RuntimeError::new)
}

/// Spells a program's types as the host does, and notes the named ones that it meets.
struct Speller<'a> {
    types: &'a Types,
    module: &'a Module,
    seen: HashSet<TypeId>,
    unchecked: Vec<TypeId>,
    /// How many more types it spells. A hostile type could otherwise take exponential time.
    budget: u32,
}

impl<'a> Speller<'a> {
    fn new(types: &'a Types, module: &'a Module) -> Self {
        Speller { types, module, seen: HashSet::new(), unchecked: Vec::new(), budget: 100_000 }
    }

    fn function(&mut self, params: &[TypeId], results: &[TypeId], depth: u32) -> String {
        let mut spell_all =
            |types: &[TypeId]| types.iter().map(|&ty| self.spell(ty, depth)).collect::<Vec<_>>();
        function_spelling(&spell_all(params), &spell_all(results).join(", "))
    }

    fn spell(&mut self, id: TypeId, depth: u32) -> String {
        let (Some(depth), Some(budget)) = (depth.checked_sub(1), self.budget.checked_sub(1)) else {
            return "...".to_owned();
        };
        self.budget = budget;
        match &self.module.types[id.index()] {
            Type::Array(item) => with_suffix(self.spell(*item, depth), "[]"),
            Type::Optional(content) => with_suffix(self.spell(*content, depth), "?"),
            Type::Map(key, value) => {
                format!("map<{}, {}>", self.spell(*key, depth), self.spell(*value, depth))
            }
            Type::Interface(interface) => match &interface.methods[..] {
                [only] if only.name.is_empty() => self.function(&only.params, &only.results, depth),
                _ => ANY_OBJECT.to_owned(),
            },
            Type::Object(object) if matches!(object.role, Role::Class | Role::Job) => {
                ANY_OBJECT.to_owned()
            }
            Type::Set(set) if !self.types.declared.contains_key(&set.name.text) => {
                ANY_SYMBOL.to_owned()
            }
            Type::Host(name) if name.text == TICKET => TICKET.to_owned(),
            ty => {
                if ty.name().is_some() && self.seen.insert(id) {
                    self.unchecked.push(id);
                }
                self.module.type_name(id)
            }
        }
    }

    fn fields(&mut self, record: &Record) -> Vec<Field> {
        let field = |field: &symbel_bytecode::Field| Field {
            name: field.name.text.clone(),
            ty: self.spell(field.ty, MAX_DEPTH),
        };
        record.fields.iter().map(field).collect()
    }

    /// Checks that each named type has the same content on both sides.
    fn check_named(mut self) -> Result<(), String> {
        while let Some(id) = self.unchecked.pop() {
            let name = self.module.type_name(id);
            let given = match &self.module.types[id.index()] {
                Type::Struct(record) => Form::Struct(self.fields(record)),
                Type::Enum(declared) => Form::Enum(
                    declared
                        .variants
                        .iter()
                        .map(|variant| (variant.name.text.clone(), self.fields(variant)))
                        .collect(),
                ),
                Type::Set(set) => self.types.check_symbols(set).map(|()| Form::Set(Vec::new()))?,
                Type::Host(_) => Form::Class,
                _ => return Err(format!("the host cannot take a `{name}`")),
            };
            let (given, wanted) = (
                outline(&given),
                self.types.declared.get(&name).map(|declared| outline(&declared.form)),
            );
            if wanted.as_ref() != Some(&given) {
                let wanted = wanted.map_or("built in".to_owned(), |wanted| format!("`{wanted}`"));
                return Err(format!(
                    "`{name}` is `{given}` in the script, but {wanted} in the host"
                ));
            }
        }
        Ok(())
    }
}

fn outline(form: &Form) -> String {
    match form {
        Form::Struct(fields) => format!("struct {{ {} }}", fields_text(fields, "; ")),
        Form::Enum(variants) => format!("enum {{ {} }}", variants_text(variants, ", ")),
        Form::Class => "extern class".to_owned(),
        Form::Set(_) => "set".to_owned(),
    }
}

impl Types {
    /// Checks that `set` was compiled with exactly the symbols that the host has for it.
    pub(super) fn check_symbols(&self, set: &Set) -> Result<(), String> {
        let Some(Form::Set(wanted)) =
            self.declared.get(&set.name.text).map(|declared| &declared.form)
        else {
            return Ok(());
        };
        let wanted: Vec<_> = wanted.iter().map(|symbol| &symbol.0[..]).collect();
        let given = set.symbols.iter().take_while(|symbol| symbol.name.origin == Name::HOST_ORIGIN);
        let given: Vec<_> = given.map(|symbol| &symbol.name.text[..]).collect();
        if given == wanted {
            return Ok(());
        }
        Err(format!(
            "the program expects the host's symbols of `{}` to be {given:?}, but they are {wanted:?}",
            set.name.text
        ))
    }
}

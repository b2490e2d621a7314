//! The values of expressions, and how they go from and to the VM's.

use symbel_bytecode::{Type, TypeId};

use super::Evaluator;
use crate::Answer;
use crate::view::{Detail, Value, View, message};

/// What an expression gives. A literal or a result stays outside the VM until it is stored.
#[derive(Clone)]
pub enum Term {
    /// What a function without a result gives.
    Void,
    None,
    Int(i64),
    Float(f64),
    Bool(bool),
    String(String),
    Word(String),
    Vector(Vec<f32>),
    List(Vec<Term>),
    Stored(Value),
    /// One lane of a vector.
    Lane(Value, usize),
    /// The name of a set or an enum.
    Type(TypeId),
    /// The name of a file of the program.
    File(String),
}

/// The lanes of a vector.
pub fn lanes(vector: &Value) -> Vec<f32> {
    let halves = vector.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    halves.take((vector.ty.0 - TypeId::VEC2.0 + 2) as usize).map(f32::from_bits).collect()
}

impl Term {
    /// It as the source spells it.
    pub fn describe(&self, view: &mut View<'_, '_>, detail: Detail) -> String {
        match self {
            Term::Void => String::new(),
            Term::None => "none".to_owned(),
            Term::Int(value) => value.to_string(),
            Term::Float(value) => format!("{value:?}"),
            Term::Bool(value) => value.to_string(),
            Term::String(text) => format!("{text:?}"),
            Term::Word(letters) => format!("#{letters}"),
            Term::Vector(lanes) => {
                let spelled: Vec<_> = lanes.iter().map(|lane| format!("{lane:?}")).collect();
                format!("vec{}({})", lanes.len(), spelled.join(", "))
            }
            Term::List(items) => {
                let spelled: Vec<_> =
                    items.iter().map(|item| item.describe(view, Detail::Line)).collect();
                format!("[{}]", spelled.join(", "))
            }
            Term::Stored(value) => view.describe(value, detail),
            Term::Lane(vector, lane) => format!("{:?}", lanes(vector)[*lane]),
            &Term::Type(ty) => view.module().type_name(ty),
            Term::File(name) => name.clone(),
        }
    }

    pub fn type_name(&self, view: &View<'_, '_>) -> String {
        let name = match self {
            Term::Stored(value) => return view.module().type_name(value.ty),
            Term::Vector(lanes) => return format!("vec{}", lanes.len()),
            Term::Void => "void",
            Term::None => "none",
            Term::Int(_) => "int",
            Term::Float(_) | Term::Lane(..) => "float",
            Term::Bool(_) => "bool",
            Term::String(_) => "string",
            Term::Word(_) => "word",
            Term::List(_) => "array",
            Term::Type(_) => "type",
            Term::File(_) => "file",
        };
        name.to_owned()
    }
}

impl Evaluator<'_, '_, '_> {
    /// Unwraps an optional, and takes a number, a string or the like out of the VM.
    pub(super) fn plain(&mut self, term: Term) -> Answer<Term> {
        let value = match term {
            Term::Stored(value) => self.view.content(&value),
            Term::Lane(vector, lane) => return Ok(Term::Float(lanes(&vector)[lane].into())),
            other => return Ok(other),
        };
        let Some(value) = value else { return Ok(Term::None) };
        let mut print = || self.view.stop.display(value.ty, &value.words).map_err(message);
        Ok(match value.ty {
            TypeId::INT => Term::Int(value.word() as i64),
            TypeId::FLOAT => Term::Float(f64::from_bits(value.word())),
            TypeId::BOOL => Term::Bool(value.word() != 0),
            TypeId::WORD => Term::Word(print()?),
            TypeId::STRING | TypeId::TEXT => Term::String(print()?),
            TypeId::VEC2 | TypeId::VEC3 | TypeId::VEC4 => Term::Vector(lanes(&value)),
            _ => Term::Stored(value),
        })
    }

    pub(super) fn expected(&self, wanted: &str, found: &Term) -> String {
        format!("expected {wanted}, but found `{}`", found.type_name(self.view))
    }

    pub(super) fn truth(&mut self, term: Term) -> Answer<bool> {
        match self.plain(term)? {
            Term::Bool(value) => Ok(value),
            other => Err(self.expected("a `bool`", &other)),
        }
    }

    pub(super) fn number(&mut self, term: Term) -> Answer<f64> {
        match self.plain(term)? {
            Term::Int(value) => Ok(value as f64),
            Term::Float(value) => Ok(value),
            other => Err(self.expected("a number", &other)),
        }
    }

    /// What `out` prints.
    pub fn print(&mut self, term: Term) -> Answer<String> {
        match self.plain(term)? {
            Term::String(text) | Term::Word(text) => Ok(text),
            Term::Stored(value) => self.view.stop.display(value.ty, &value.words).map_err(message),
            other => Ok(other.describe(self.view, Detail::Page)),
        }
    }

    /// The words of `term` as a value of `ty`, with the language's implicit conversions.
    pub(super) fn words_for(&mut self, ty: TypeId, term: Term) -> Answer<Vec<u64>> {
        if let Term::Stored(value) = &term
            && value.ty == ty
        {
            return Ok(value.words.clone());
        }
        let (module, term) = (self.view.module(), self.plain(term)?);
        let words = match (self.view.declared(ty), term) {
            (Type::Optional(_), Term::None) => self.view.room(ty),
            (&Type::Optional(content), term) => {
                let has_tag = !module.layouts().value(ty).fields.is_empty();
                has_tag.then_some(1).into_iter().chain(self.words_for(content, term)?).collect()
            }
            (Type::Int, Term::Int(value)) => vec![value as u64],
            (Type::Float, term @ (Term::Int(_) | Term::Float(_))) => {
                vec![self.number(term)?.to_bits()]
            }
            (Type::Bool, Term::Bool(value)) => vec![value.into()],
            (Type::String, Term::String(text)) => {
                vec![self.view.stop.new_string(&text).map_err(message)?]
            }
            (Type::Word, Term::Word(letters)) => {
                // A new word takes a number, which a replay must give it too.
                self.change()?;
                vec![self.view.stop.word(&letters).map_err(message)?]
            }
            (_, Term::Vector(lanes)) if ty.0 == TypeId::VEC2.0 + lanes.len() as u32 - 2 => {
                let word = |pair: &[f32]| {
                    pair.iter().rfold(0, |word, lane| word << 32 | u64::from(lane.to_bits()))
                };
                lanes.chunks(2).map(word).collect()
            }
            (&Type::Array(item), Term::List(items)) => {
                let array = self.view.stop.new_array(ty, items.len()).map_err(message)?;
                for term in items {
                    let words = self.words_for(item, term)?;
                    self.view.stop.array_push(array, &words).map_err(message)?;
                }
                vec![array]
            }
            (_, Term::Stored(value))
                if value.ty == ty || module.implementation(value.ty, ty).is_some() =>
            {
                value.words
            }
            (_, other) => return Err(self.expected(&format!("`{}`", module.type_name(ty)), &other)),
        };
        Ok(words)
    }
}

//! Values, their parts, and the places that they were read from.

use std::ops::Range;

use symbel_bytecode::{GlobalId, Layout, Record, Role, Type, TypeId};
use symbel_vm::Cursor;

use super::{Detail, Frame, View, message};
use crate::Answer;

/// A copy of a value. Its references are handles, which last until the VM goes on.
#[derive(Clone)]
pub struct Value {
    pub ty: TypeId,
    pub words: Vec<u64>,
    /// Where it lies, if it can be assigned: in what, and from which word of that on.
    pub place: Option<(Container, usize)>,
}

/// Something that is read and written as a whole.
#[derive(Clone)]
pub enum Container {
    /// The holders of this variable.
    Variable(Frame, usize),
    /// With the id of a symbol, or 0.
    Global(GlobalId, u32),
    /// The fields of this object.
    Body(u64),
    /// An element of this array.
    Item(u64, usize),
    /// What this map has for the key, which is the given value.
    Entry(u64, Vec<u64>, Vec<u64>),
}

/// One part of a value.
pub struct Child {
    pub name: String,
    /// What an expression adds to the whole to get it, if one can.
    pub suffix: Option<String>,
    pub value: Value,
}

impl Value {
    pub fn new(ty: TypeId, words: Vec<u64>) -> Value {
        Value { ty, words, place: None }
    }

    pub fn within(ty: TypeId, words: Vec<u64>, container: Container) -> Value {
        Value { ty, words, place: Some((container, 0)) }
    }

    /// Its only word, if it is a number, a symbol or a reference.
    pub fn word(&self) -> u64 {
        self.words[0]
    }
}

impl View<'_, '_> {
    /// Room for a value.
    pub fn room(&self, ty: TypeId) -> Vec<u64> {
        vec![0; self.module().layouts().value(ty).words as usize]
    }

    /// The part of `whole` that starts at a leaf of its `layout`.
    fn part(&self, whole: &Value, layout: &Layout, leaf: u32, ty: TypeId) -> Value {
        let first = layout.offsets[leaf as usize] as usize;
        let place = whole.place.clone().map(|(container, offset)| (container, offset + first));
        Value { ty, words: whole.words[first..][..self.room(ty).len()].to_vec(), place }
    }

    /// What an optional holds, or an interface refers to. `None` is `none`, or a reference not yet set.
    pub fn content(&self, value: &Value) -> Option<Value> {
        let layout = self.module().layouts().value(value.ty);
        match *self.declared(value.ty) {
            Type::Optional(_) if value.word() == 0 => None,
            Type::Optional(ty) => {
                let first = layout.fields.first().map_or(0, |content| content[0]);
                self.content(&self.part(value, layout, first, ty))
            }
            Type::Interface(_) => {
                Some(Value::new(self.stop.type_of(value.word()).ok()?, value.words.clone()))
            }
            ref other => Some(value.clone()).filter(|_| !other.is_reference() || value.word() != 0),
        }
    }

    /// The leaves of an object or a boxed enum.
    pub fn body(&mut self, object: u64) -> Answer<Value> {
        let ty = self.stop.type_of(object).map_err(message)?;
        let mut words = vec![0; self.module().body(ty).words as usize];
        self.stop.fields(object, &mut words).map_err(message)?;
        Ok(Value::within(ty, words, Container::Body(object)))
    }

    /// The name and the fields of a struct, an object or the variant of an enum, hidden ones included.
    pub fn record(&mut self, value: &Value) -> Option<(String, Vec<(String, Value)>)> {
        let (declared, module) = (self.declared(value.ty), self.module());
        let (mut whole, layout) = match declared {
            Type::Struct(_) | Type::Enum(_) | Type::Object(_) if declared.is_reference() => {
                (self.body(value.word()).ok()?, module.body(value.ty))
            }
            _ => (value.clone(), module.layouts().value(value.ty)),
        };
        let (variant, record): (usize, &Record) = match declared {
            Type::Struct(record) => (0, record),
            Type::Object(object) => (0, &object.record),
            Type::Enum(declared) => {
                whole.place = None;
                (whole.word() as usize, declared.variants.get(whole.word() as usize)?)
            }
            _ => return None,
        };
        let fields = record.fields.iter().zip(&layout.fields[variant]).map(|(field, &leaf)| {
            (field.name.text.clone(), self.part(&whole, layout, leaf, field.ty))
        });
        Some((record.name.text.clone(), fields.collect()))
    }

    /// The content of a field of a record, unless that is `none`.
    pub fn field(&mut self, value: &Value, name: &str) -> Option<Value> {
        let (_, field) = self.record(value)?.1.into_iter().find(|(own, _)| own == name)?;
        self.content(&field)
    }

    pub fn global(&mut self, id: GlobalId, symbol: u32) -> Answer<Value> {
        let global = &self.module().globals[id.index()];
        let mut words = self.room(global.ty);
        self.stop.global(id, symbol, &mut words).map_err(message)?;
        let place = global.mutable.then_some((Container::Global(id, symbol), 0));
        Ok(Value { ty: global.ty, words, place })
    }

    pub fn item(&mut self, array: u64, ty: TypeId, index: usize) -> Answer<Value> {
        let mut words = self.room(ty);
        self.stop.array_get(array, index, &mut words).map_err(message)?;
        Ok(Value::within(ty, words, Container::Item(array, index)))
    }

    /// The key and the value of a map's entry after `cursor`.
    pub fn entry(&mut self, map: &Value, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let &Type::Map(keys, values) = self.declared(map.ty) else { return None };
        let (mut key, mut value) = (self.room(keys), self.room(values));
        self.stop.map_next(map.word(), cursor, &mut key, &mut value).ok().filter(|&found| found)?;
        let container = Container::Entry(map.word(), key.clone(), value.clone());
        Some((Value::new(keys, key), Value::within(values, value, container)))
    }

    /// Moves `cursor` past `most` entries of a map, and gives how many there were.
    fn skip_entries(&mut self, map: &Value, cursor: &mut Cursor, most: usize) -> usize {
        let &Type::Map(keys, values) = self.declared(map.ty) else { return 0 };
        let (mut key, mut value) = (self.room(keys), self.room(values));
        let mut next = || self.stop.nested().map_next(map.word(), cursor, &mut key, &mut value);
        (0..most).take_while(|_| next() == Ok(true)).count()
    }

    /// How many elements or entries it has, if it is an array or a map.
    pub fn len(&mut self, value: &Value) -> Option<usize> {
        match self.declared(value.ty) {
            Type::Array(_) => self.stop.array_len(value.word()).ok(),
            Type::Map(..) => Some(self.skip_entries(value, &mut Cursor::default(), usize::MAX)),
            _ => None,
        }
    }

    /// Those parts of the [content](Self::content) of a value that are at the positions `range`.
    pub fn children(&mut self, value: &Value, range: Range<usize>) -> Vec<Child> {
        let element = |label: String, is_literal: bool, value| {
            let name = format!("[{label}]");
            Child { suffix: is_literal.then(|| name.clone()), name, value }
        };
        match *self.declared(value.ty) {
            Type::Array(ty) => {
                let items = range
                    .map_while(|index| Some((index, self.item(value.word(), ty, index).ok()?)));
                items.map(|(index, item)| element(index.to_string(), true, item)).collect()
            }
            Type::Map(keys, _) => {
                let is_literal =
                    keys <= TypeId::STRING || matches!(self.declared(keys), Type::Set(_));
                let cursor = &mut Cursor::default();
                if self.skip_entries(value, cursor, range.start) < range.start {
                    return Vec::new();
                }
                let entries = range.map_while(|_| {
                    let (key, entry) = self.entry(value, cursor)?;
                    Some(element(self.describe(&key, Detail::Line), is_literal, entry))
                });
                entries.collect()
            }
            _ => {
                let members = self.members(value).into_iter().skip(range.start).take(range.len());
                members
                    .map(|(name, value)| Child { suffix: Some(format!(".{name}")), name, value })
                    .collect()
            }
        }
    }

    /// The fields that a script can name, of a record or a symbol, or what a closure has captured.
    pub fn members(&mut self, value: &Value) -> Vec<(String, Value)> {
        match self.declared(value.ty) {
            Type::Set(_) => self.symbol_fields(value),
            Type::Object(object) if matches!(object.role, Role::Job | Role::Task) => Vec::new(),
            Type::Object(object) if object.role == Role::Closure => {
                let captures = self.record(value).unwrap_or_default().1.into_iter();
                let captured = |(name, capture): (String, Value)| match self.declared(capture.ty) {
                    Type::Object(cell) if cell.role == Role::Cell => self.record(&capture)?.1.pop(),
                    _ => Some((name, Value { place: None, ..capture })),
                };
                captures.filter_map(captured).collect()
            }
            _ => self.record(value).unwrap_or_default().1,
        }
    }

    fn symbol_fields(&mut self, symbol: &Value) -> Vec<(String, Value)> {
        let Type::Set(set) = self.declared(symbol.ty) else { return Vec::new() };
        let Some(own) = set.symbols.get((symbol.word() as usize).wrapping_sub(1)) else {
            return Vec::new();
        };
        let prefix = format!("{}.{}.", set.name.text, own.name.text);
        let fields = (0..).map(GlobalId).zip(&self.module().globals).filter_map(|(id, global)| {
            let (name, row) = match global.set {
                Some(set) if set == symbol.ty => (&global.name.text[..], symbol.word() as u32),
                _ => (global.name.text.strip_prefix(&prefix)?, 0),
            };
            Some((name.to_owned(), self.global(id, row).ok()?)).filter(|_| !name.starts_with('$'))
        });
        fields.collect()
    }

    /// Replaces `target` where it was read from.
    pub fn store(&mut self, target: &Value, words: &[u64]) -> Answer<()> {
        let (container, offset) = target.place.as_ref().ok_or("this cannot be assigned")?;
        let spliced = |mut whole: Vec<u64>| {
            whole[*offset..][..words.len()].copy_from_slice(words);
            whole
        };
        let stored = match *container {
            Container::Variable(frame, variable) => {
                let whole = self.read_holders(frame, variable).ok_or("the variable is gone")?;
                return self.write_holders(frame, variable, &spliced(whole));
            }
            Container::Global(id, symbol) => {
                let whole = spliced(self.global(id, symbol)?.words);
                self.stop.set_global(id, symbol, &whole)
            }
            Container::Body(object) => {
                let whole = spliced(self.body(object)?.words);
                self.stop.set_body(object, &whole)
            }
            Container::Item(array, index) => {
                let &Type::Array(ty) = self.declared(self.stop.type_of(array).map_err(message)?)
                else {
                    unreachable!("an item was read from it")
                };
                let whole = spliced(self.item(array, ty, index)?.words);
                self.stop.array_set(array, index, &whole)
            }
            Container::Entry(map, ref key, ref whole) => {
                self.stop.map_set(map, key, &spliced(whole.clone()))
            }
        };
        stored.map_err(message)
    }
}

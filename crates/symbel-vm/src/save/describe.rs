//! Writes the schema: the types that a save comes to use, in that order.

use foldhash::HashMap;
use symbel_bytecode::{Name, Record, Type, TypeId, Verified};

use super::catalogue::{Catalogue, cell_content};
use super::format::{Code, Family, Fields, Label, Saved, SavedId, Schema, Waits};

pub struct Describer<'m> {
    module: &'m Verified,
    pub catalogue: Catalogue<'m>,
    pub schema: Schema,
    ids: Vec<Option<SavedId>>,
    /// Those that have an id and no description yet.
    pending: Vec<TypeId>,
    families: HashMap<u32, u32>,
}

/// The id of [`Saved::Reference`].
const REFERENCE: SavedId = 0;

impl<'m> Describer<'m> {
    pub fn new(module: &'m Verified) -> Describer<'m> {
        Describer {
            module,
            catalogue: Catalogue::new(module),
            schema: Schema { types: vec![Saved::Reference], ..Schema::default() },
            ids: vec![None; module.types.len()],
            pending: Vec::new(),
            families: HashMap::default(),
        }
    }

    /// The saved type of a value of `ty`.
    pub fn value(&mut self, ty: TypeId) -> SavedId {
        if self.module.types[ty.index()].is_reference() { REFERENCE } else { self.content(ty) }
    }

    /// The saved type of an object of `ty`, or of a value that is no reference.
    #[inline]
    pub fn content(&mut self, ty: TypeId) -> SavedId {
        *self.ids[ty.index()].get_or_insert_with(|| {
            self.pending.push(ty);
            self.schema.types.push(Saved::Reference);
            self.schema.types.len() as SavedId - 1
        })
    }

    pub fn finish(mut self) -> Schema {
        while let Some(ty) = self.pending.pop() {
            let id = self.content(ty);
            self.schema.types[id as usize] = self.describe(ty);
        }
        self.schema
    }

    fn describe(&mut self, ty: TypeId) -> Saved {
        let declared = &self.module.types[ty.index()];
        let name = self.catalogue.names[ty.index()].as_ref();
        let name = name.map(|(_, name)| label(name)).unwrap_or_default();
        match declared {
            Type::Int => Saved::Int,
            Type::Float => Saved::Float,
            Type::Bool => Saved::Bool,
            Type::Word => Saved::Word,
            Type::Vec2 => Saved::Vector(2),
            Type::Vec3 => Saved::Vector(3),
            Type::Vec4 => Saved::Vector(4),
            Type::String => Saved::String,
            Type::Text => Saved::Text,
            Type::Host(_) => Saved::Host(name),
            Type::Snapshot => Saved::Snapshot,
            Type::Interface(_) => Saved::Reference,
            &Type::Array(item) => Saved::Array(self.value(item)),
            &Type::Map(key, value) => Saved::Map(self.value(key), self.value(value)),
            &Type::Graph(key) => Saved::Graph(self.value(key)),
            &Type::Optional(content) => Saved::Optional(self.value(content)),
            &Type::Flags { set, .. } => Saved::Flags(self.value(set)),
            Type::Set(set) => {
                let names = set.symbols.iter().map(|symbol| symbol.name.text.clone());
                Saved::Symbol(name, names.collect(), self.catalogue.unnamed(ty).to_vec())
            }
            Type::Struct(record) => Saved::Record(name, self.fields(record)),
            Type::Enum(declared) => {
                let variant = |it: &Record| (it.name.text.clone(), self.fields(it));
                Saved::Enum(name, declared.variants.iter().map(variant).collect())
            }
            Type::Object(object) => match (cell_content(declared), self.code(ty)) {
                (Some(content), _) => Saved::Cell(self.value(content)),
                (_, None) => Saved::Record(name, self.fields(&object.record)),
                (_, Some(code)) => match self.waits(ty, &object.record) {
                    Some(waits) => Saved::Frame(code, waits),
                    None => Saved::Closure(code, self.fields(&object.record)),
                },
            },
        }
    }

    fn fields(&mut self, record: &Record) -> Fields {
        record.fields.iter().map(|field| (field.name.text.clone(), self.value(field.ty))).collect()
    }

    fn code(&mut self, ty: TypeId) -> Option<Code> {
        let code = *self.catalogue.code.get(&ty)?;
        let family = *self.families.entry(code.family).or_insert_with(|| {
            let family = &self.module.continuity.families[code.family as usize];
            let members = family.members.iter().map(|member| member.print).collect();
            self.schema.families.push(Family {
                kin: family.kin,
                name: label(&family.name),
                members,
            });
            self.schema.families.len() as u32 - 1
        });
        Some(Code { family, ..code })
    }

    fn waits(&mut self, ty: TypeId, frame: &Record) -> Option<Waits> {
        let routine = self.catalogue.routine(ty)?;
        let slots = routine.slots.iter().map(|held| {
            (
                held.name.clone(),
                self.value(frame.fields[held.field as usize].ty),
                held.points.clone(),
            )
        });
        Some(Waits {
            slots: slots.collect(),
            lines: routine.lines.clone(),
            points: routine.points.iter().map(|point| point.line).collect(),
        })
    }
}

pub fn label(name: &Name) -> Label {
    Label { text: name.text.clone(), origin: name.origin.clone() }
}

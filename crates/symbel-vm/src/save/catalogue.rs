//! What the types of a program are to a save, for the writer and the reader alike.

use foldhash::HashMap;
use symbel_bytecode::continuity::{Fingerprint, Routine};
use symbel_bytecode::{Layout, Name, Record, Role, Type, TypeId, Verified};

use super::format::Code;

/// The kinds of type within which a name is looked for. A struct may become a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    Record,
    Enum,
    Set,
    Host,
}

pub struct Catalogue<'m> {
    module: &'m Verified,
    /// The family and the member behind each closure and frame.
    pub code: HashMap<TypeId, Code>,
    routines: Vec<Option<&'m Routine>>,
    /// Of the types that go by a name. Those that would have the same are told apart in their origin.
    pub names: Vec<Option<(Sort, Name)>>,
}

impl<'m> Catalogue<'m> {
    pub fn new(module: &'m Verified) -> Catalogue<'m> {
        let continuity = &module.continuity;
        let mut routines = vec![None; module.types.len()];
        continuity.routines.iter().for_each(|it| routines[it.frame.index()] = Some(it));
        let mut code = HashMap::default();
        for (declared, family) in continuity.families.iter().zip(0..) {
            for (types, member) in declared.members.iter().zip(0..) {
                let frame = types.frame.filter(|frame| routines[frame.index()].is_some());
                code.extend(
                    types.value.into_iter().chain(frame).map(|ty| (ty, Code { family, member })),
                );
            }
        }
        let mut twins: HashMap<_, u32> = HashMap::default();
        let name = |(ty, id): (&'m Type, TypeId)| {
            let sort = match ty {
                Type::Object(_) if code.contains_key(&id) || cell_content(ty).is_some() => {
                    return None;
                }
                Type::Object(_) | Type::Struct(_) => Sort::Record,
                Type::Enum(_) => Sort::Enum,
                Type::Set(_) => Sort::Set,
                Type::Host(_) => Sort::Host,
                _ => return None,
            };
            let declared = ty.name()?;
            let count = twins.entry((sort, &declared.text, &declared.origin)).or_default();
            *count += 1;
            let mut name = declared.clone();
            if *count > 1 {
                name.origin += &format!("#{count}");
            }
            Some((sort, name))
        };
        let names = module.types.iter().zip((0..).map(TypeId)).map(name).collect();
        Catalogue { module, code, routines, names }
    }

    /// Where frames of this type wait, if it is one of a task or a state.
    #[inline]
    pub fn routine(&self, ty: TypeId) -> Option<&'m Routine> {
        self.routines[ty.index()].filter(|_| self.code.contains_key(&ty))
    }

    /// The fingerprints of the unnamed symbols of a set.
    pub fn unnamed(&self, set: TypeId) -> &'m [Fingerprint] {
        let found = self.module.continuity.unnamed.iter().find(|(ty, _)| *ty == set);
        found.map_or(&[], |(_, prints)| prints)
    }
}

/// The type of the variable in a cell.
#[inline]
pub fn cell_content(ty: &Type) -> Option<TypeId> {
    match ty {
        Type::Object(object) if object.role == Role::Cell && object.record.fields.len() == 1 => {
            Some(object.record.fields[0].ty)
        }
        _ => None,
    }
}

/// The variants of an enum, or the one record of a struct or an object, and where their fields lie.
#[inline]
pub fn records(module: &Verified, ty: TypeId) -> (&[Record], &Layout) {
    use std::slice::from_ref;
    match &module.types[ty.index()] {
        Type::Object(object) => (from_ref(&object.record), module.body(ty)),
        Type::Enum(declared) if declared.boxed => (&declared.variants, module.body(ty)),
        Type::Enum(declared) => (&declared.variants, module.layouts().value(ty)),
        Type::Struct(record) => (from_ref(record), module.layouts().value(ty)),
        _ => (&[], module.layouts().value(ty)),
    }
}

/// The word at which a field starts.
#[inline]
pub fn offset(layout: &Layout, variant: usize, field: usize) -> usize {
    layout.offsets[layout.fields[variant][field] as usize] as usize
}

/// How many words of an optional come before its content.
#[inline]
pub fn tag_words(module: &Verified, optional: TypeId) -> usize {
    module.layouts().value(optional).fields.len()
}

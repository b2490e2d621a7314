//! Objects of a script that the host keeps.

use symbel_bytecode::{Role, Type, TypeId};
use symbel_vm::Root;

use super::{FromScript, ToScript, Value, error, spelled, with_slots};
use crate::api::{ANY_OBJECT, check_value};
use crate::{Outcome, Scope};

/// An object of any class, or a job. It stays alive while the host has this.
///
/// The methods of its interfaces are [functions](crate::Vm::function) that take it first.
#[derive(Clone, Debug)]
pub struct Object(Root);

/// Where one field of an object is.
struct Place {
    object: u64,
    ty: TypeId,
    offset: usize,
    /// The size of the whole object.
    words: usize,
}

impl Object {
    /// The name of its class.
    pub fn class<S>(&self, scope: &mut Scope<'_, S>) -> Outcome<String> {
        let object = scope.local(&self.0)?;
        Ok(scope.program().module().type_name(scope.type_of(object)?))
    }

    /// Reads a field.
    pub fn get<T: FromScript, S: 'static>(
        &self,
        scope: &mut Scope<'_, S>,
        field: &str,
    ) -> Outcome<T> {
        let scope = &mut scope.nested();
        let place = self.place::<T, S>(scope, field)?;
        with_slots(place.words, |slots| {
            scope.fields(place.object, slots)?;
            T::read(scope, place.ty, &slots[place.offset..])
        })
    }

    /// Writes a field.
    pub fn set<T: ToScript, S: 'static>(
        &self,
        scope: &mut Scope<'_, S>,
        field: &str,
        value: T,
    ) -> Outcome {
        let scope = &mut scope.nested();
        let place = self.place::<T, S>(scope, field)?;
        with_slots(place.words, |slots| {
            scope.fields(place.object, slots)?;
            value.write(scope, place.ty, &mut slots[place.offset..])?;
            scope.set_fields(place.object, slots)
        })
    }

    fn place<T: Value, S>(&self, scope: &mut Scope<'_, S>, field: &str) -> Outcome<Place> {
        let object = scope.local(&self.0)?;
        let (class, module) = (scope.type_of(object)?, scope.program().module());
        let fields = match &module.types[class.index()] {
            Type::Object(declared) if declared.role == Role::Class => &declared.record.fields[..],
            _ => &[],
        };
        let index = fields.iter().position(|declared| declared.name.text == field);
        let index = index.ok_or_else(|| {
            error(format_args!("`{}` has no field `{field}`", module.type_name(class)))
        })?;
        let (ty, layout) = (fields[index].ty, module.body(class));
        check_value::<T>(module, ty, field)?;
        let offset = layout.offsets[layout.fields[0][index] as usize] as usize;
        Ok(Place { object, ty, offset, words: layout.words as usize })
    }
}

impl Value for Object {
    spelled!(ANY_OBJECT, 1);
}

impl FromScript for Object {
    fn read<S>(scope: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
        scope.root(slots[0]).map(Object)
    }
}

impl Value for &Object {
    spelled!(ANY_OBJECT, 1);
}

impl ToScript for &Object {
    #[inline]
    fn write<S>(self, scope: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
        scope.local(&self.0).map(|object| slots[0] = object)
    }
}

impl ToScript for Object {
    #[inline]
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        (&self).write(scope, ty, slots)
    }
}

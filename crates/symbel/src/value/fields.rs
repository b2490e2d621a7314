//! Values in a row: the parameters of a call, and the fields of a struct or a variant.

use symbel_bytecode::{Enum, Layout, Type, TypeId, Verified};

use super::budget::Level;
use super::{FromScript, ToScript, Value, error, with_slots, words};
use crate::{Outcome, Scope};

/// A position among values that lie in one run of slots.
///
/// Looking up a type never panics, so that it compiles to nothing for a value that ignores its type.
pub struct Fields<'a> {
    source: Source<'a>,
    index: usize,
    offset: usize,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    List(&'a [TypeId]),
    Struct(TypeId),
    Variant(TypeId, usize),
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(crate) fn of_list(types: &'a [TypeId]) -> Fields<'a> {
        Fields { source: Source::List(types), index: 0, offset: 0 }
    }

    /// The first field of the struct `ty`.
    #[inline(always)]
    pub fn of_struct(ty: TypeId) -> Fields<'a> {
        Fields { source: Source::Struct(ty), index: 0, offset: 0 }
    }

    /// How many values there are in all.
    #[inline]
    pub fn count(&self, module: &Verified) -> usize {
        match self.source {
            Source::List(types) => types.len(),
            Source::Struct(ty) => module.types[ty.index()].parts().count(),
            Source::Variant(ty, tag) => enumeration(module, ty).0.variants[tag].fields.len(),
        }
    }

    /// Reads the next value.
    #[inline(always)]
    pub fn read<T: FromScript, S: 'static>(
        &mut self,
        scope: &mut Scope<'_, S>,
        slots: &[u64],
    ) -> Outcome<T> {
        let (ty, offset) = self.advance::<T, S>(scope);
        T::read(scope, ty, &slots[offset..])
    }

    /// Writes the next value.
    #[inline(always)]
    pub fn write<T: ToScript, S: 'static>(
        &mut self,
        scope: &mut Scope<'_, S>,
        slots: &mut [u64],
        value: T,
    ) -> Outcome {
        let (ty, offset) = self.advance::<T, S>(scope);
        value.write(scope, ty, &mut slots[offset..])
    }

    #[inline(always)]
    fn advance<T: Value, S>(&mut self, scope: &Scope<'_, S>) -> (TypeId, usize) {
        let module = scope.program().module();
        let ty = match self.source {
            Source::List(types) => types.get(self.index).copied(),
            Source::Struct(ty) => match module.types.get(ty.index()) {
                Some(Type::Struct(record)) => record.fields.get(self.index).map(|field| field.ty),
                _ => None,
            },
            Source::Variant(ty, tag) => {
                let (declared, layout) = enumeration(module, ty);
                self.offset = layout.offsets[layout.fields[tag][self.index] as usize] as usize;
                Some(declared.variants[tag].fields[self.index].ty)
            }
        };
        let found = (ty.unwrap_or_default(), self.offset);
        self.index += 1;
        self.offset += words::<T, S>(scope, found.0);
        found
    }
}

/// An enum, with the layout of its tag and its variants.
#[inline]
fn enumeration(module: &Verified, ty: TypeId) -> (&Enum, &Layout) {
    let Type::Enum(declared) = &module.types[ty.index()] else {
        unreachable!("the type was checked")
    };
    (declared, if declared.boxed { module.body(ty) } else { module.layouts().value(ty) })
}

/// Has `read` build a value of the enum `ty` from its variant's number and fields.
#[inline]
pub fn read_variant<T, S>(
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    slots: &[u64],
    read: impl FnOnce(&mut Scope<'_, S>, usize, Fields<'_>, &[u64]) -> Outcome<T>,
) -> Outcome<T> {
    let (declared, layout) = enumeration(scope.program().module(), ty);
    let (boxed, count, size) = (declared.boxed, declared.variants.len(), layout.words as usize);
    with_slots(size, |body| {
        if boxed {
            scope.fields(slots[0], body)?
        } else {
            body[..size].copy_from_slice(&slots[..size])
        }
        let tag = usize::try_from(body[0]).ok().filter(|&tag| tag < count);
        let tag = tag.ok_or_else(|| error(format_args!("an enum has no variant {}", body[0])))?;
        let _level = boxed.then(|| Level::enter(size)).transpose()?;
        read(scope, tag, Fields { source: Source::Variant(ty, tag), index: 0, offset: 0 }, body)
    })
}

/// Writes variant `tag` of the enum `ty`, whose fields `write` gives.
#[inline]
pub fn write_variant<S>(
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    tag: usize,
    slots: &mut [u64],
    write: impl FnOnce(&mut Scope<'_, S>, Fields<'_>, &mut [u64]) -> Outcome,
) -> Outcome {
    let (declared, layout) = enumeration(scope.program().module(), ty);
    let (boxed, size) = (declared.boxed, layout.words as usize);
    with_slots(size, |body| {
        body[0] = tag as u64;
        write(scope, Fields { source: Source::Variant(ty, tag), index: 0, offset: 0 }, body)?;
        if boxed {
            slots[0] = scope.new_object(ty, body)?
        } else {
            slots[..size].copy_from_slice(&body[..size])
        }
        Ok(())
    })
}

//! Optionals, arrays and maps, which cross as copies, and the wrappers that scripts do not see.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::hash::{BuildHasher, Hash};

use smallvec::{SmallVec, smallvec};
use symbel_bytecode::TypeId;
use symbel_vm::{ARRAY_WORDS, Cursor};

use super::budget::Level;
use super::{FromScript, ToScript, Types, Value, described_as, part, words};
use crate::api::with_suffix;
use crate::{Outcome, RuntimeError, Scope};

impl<T: Value> Value for Option<T> {
    fn describe(types: &mut Types) -> String {
        with_suffix(T::describe(types), "?")
    }
}

/// The content's type, the word at which it starts, and the size of the whole.
#[inline]
fn optional<S>(scope: &Scope<'_, S>, ty: TypeId) -> (TypeId, usize, usize) {
    let module = scope.program().module();
    let layout = module.layouts().value(ty);
    (part(module, ty, 0), layout.fields.len(), layout.words as usize)
}

impl<T: FromScript> FromScript for Option<T> {
    #[inline]
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        let (content, start, _) = optional(scope, ty);
        (slots[0] != 0).then(|| T::read(scope, content, &slots[start..])).transpose()
    }
}

impl<T: ToScript> ToScript for Option<T> {
    #[inline]
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        let (content, start, size) = optional(scope, ty);
        slots[..size].fill(0);
        slots[0] = self.is_some().into();
        self.map_or(Ok(()), |value| value.write(scope, content, &mut slots[start..]))
    }
}

impl<T: Value> Value for Vec<T> {
    const WORDS: Option<usize> = Some(1);

    fn describe(types: &mut Types) -> String {
        with_suffix(T::describe(types), "[]")
    }
}

impl<T: FromScript> FromScript for Vec<T> {
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        let (array, item) = (slots[0], part(scope.program().module(), ty, 0));
        let len = scope.array_len(array)?;
        let stride = words::<T, S>(scope, item);
        let _level = Level::enter(len.saturating_mul(stride))?;
        let (mut items, mut batch) = (Vec::with_capacity(len), batch(stride, len));
        let most = batch.len() / stride;
        while items.len() < len {
            let (scope, count) = (&mut scope.nested(), most.min(len - items.len()));
            scope.array_read(array, items.len(), count, &mut batch)?;
            for slots in batch.chunks_exact(stride).take(count) {
                items.push(T::read(scope, item, slots)?);
            }
        }
        Ok(items)
    }
}

/// Slots for as many elements as cross at a time, since each crossing checks the array anew.
#[inline(always)]
fn batch(stride: usize, len: usize) -> SmallVec<[u64; ARRAY_WORDS]> {
    smallvec![0; stride * (ARRAY_WORDS / stride).min(len).max(1)]
}

fn write_array<T: ToScript, S: 'static>(
    mut items: impl ExactSizeIterator<Item = T>,
    scope: &mut Scope<'_, S>,
    ty: TypeId,
) -> Outcome<u64> {
    let (array, item) = (scope.new_array(ty, items.len())?, part(scope.program().module(), ty, 0));
    let stride = words::<T, S>(scope, item);
    let mut batch = batch(stride, items.len());
    while items.len() > 0 {
        let (scope, mut count) = (&mut scope.nested(), 0);
        for (slots, value) in batch.chunks_exact_mut(stride).zip(&mut items) {
            value.write(scope, item, slots)?;
            count += 1;
        }
        scope.array_extend(array, count, &batch)?;
    }
    Ok(array)
}

impl<T: ToScript> ToScript for Vec<T> {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        write_array(self.into_iter(), scope, ty).map(|array| slots[0] = array)
    }
}

impl<T: Value> Value for &[T] {
    described_as!(Vec<T>);
}

impl<T: ToScript + Clone> ToScript for &[T] {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        write_array(self.iter().cloned(), scope, ty).map(|array| slots[0] = array)
    }
}

macro_rules! maps {
    ($($map:ty, [$($extra:tt)*], [$($key_bound:tt)*];)*) => {$(
        impl<K: Value, V: Value, $($extra)*> Value for $map {
            const WORDS: Option<usize> = Some(1);

            fn describe(types: &mut Types) -> String {
                format!("map<{}, {}>", K::describe(types), V::describe(types))
            }
        }

        impl<K: FromScript + $($key_bound)*, V: FromScript, $($extra)*> FromScript for $map {
            fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
                read_map(scope, ty, slots[0])
            }
        }

        impl<K: ToScript, V: ToScript, $($extra)*> ToScript for $map {
            fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
                write_map(self, scope, ty).map(|map| slots[0] = map)
            }
        }
    )*};
}

maps! {
    HashMap<K, V, H>, [H: BuildHasher + Default], [Eq + Hash];
    BTreeMap<K, V>, [], [Ord];
}

/// The type of a map's keys and of its values, each with slots for one.
fn entry_slots<S>(scope: &Scope<'_, S>, ty: TypeId) -> [(TypeId, Vec<u64>); 2] {
    let module = scope.program().module();
    [0, 1]
        .map(|index| part(module, ty, index))
        .map(|ty| (ty, vec![0; module.layouts().value(ty).words as usize]))
}

/// Copies the entries of a map of type `ty`.
pub fn read_map<K: FromScript, V: FromScript, M: FromIterator<(K, V)>, S: 'static>(
    scope: &mut Scope<'_, S>,
    ty: TypeId,
    map: u64,
) -> Outcome<M> {
    let ([(key_type, mut key), (value_type, mut value)], mut cursor) =
        (entry_slots(scope, ty), Cursor::default());
    let _level = Level::enter(0)?;
    let mut next = || {
        Level::spend(key.len() + value.len())?;
        let scope = &mut scope.nested();
        if !scope.map_next(map, &mut cursor, &mut key, &mut value)? {
            return Ok(None);
        }
        Ok(Some((K::read(scope, key_type, &key)?, V::read(scope, value_type, &value)?)))
    };
    std::iter::from_fn(|| next().transpose()).collect()
}

/// Makes a map of type `ty`.
pub fn write_map<K: ToScript, V: ToScript, S: 'static>(
    entries: impl IntoIterator<Item = (K, V)>,
    scope: &mut Scope<'_, S>,
    ty: TypeId,
) -> Outcome<u64> {
    let ([(key_type, mut key), (value_type, mut value)], map) =
        (entry_slots(scope, ty), scope.new_map(ty)?);
    for entry in entries {
        let scope = &mut scope.nested();
        entry.0.write(scope, key_type, &mut key)?;
        entry.1.write(scope, value_type, &mut value)?;
        scope.map_set(map, &key, &value)?;
    }
    Ok(map)
}

impl<T: Value> Value for Box<T> {
    fn describe(types: &mut Types) -> String {
        T::describe(types)
    }
}

impl<T: FromScript> FromScript for Box<T> {
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        T::read(scope, ty, slots).map(Box::new)
    }
}

impl<T: ToScript> ToScript for Box<T> {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        (*self).write(scope, ty, slots)
    }
}

impl<T: Value, E> Value for Result<T, E> {
    described_as!(T);
}

/// An `Err` becomes an error of the script. A [`RuntimeError`] stays as it is, so an `exit` or the end
/// of the fuel in a nested call goes on outwards.
impl<T: ToScript, E: Into<Box<dyn Error>>> ToScript for Result<T, E> {
    #[inline]
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        self.map_err(|error| script_error(error.into()))?.write(scope, ty, slots)
    }
}

#[cold]
fn script_error(error: Box<dyn Error>) -> RuntimeError {
    error.downcast().map_or_else(|other| RuntimeError::new(other.to_string()), |own| *own)
}

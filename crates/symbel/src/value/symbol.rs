//! Symbols across the boundary.
//!
//! A script numbers the host's symbols first, in name order, so a symbol's id there is its rank plus one.

use std::marker::PhantomData;
use std::ops::Deref;

use symbel_bytecode::{Module, Type, TypeId};
use symbel_sets::{Set, Symbol};

use super::{Form, FromScript, ToScript, Types, Value, described_as, error, with_slots, words};
use crate::api::{ANY_SYMBOL, check_value};
use crate::{Outcome, Scope};

/// A symbol set that scripts see. `#[symbel::api(Host)]` on its struct implements this.
pub trait ScriptSet: Set {
    /// What scripts call it.
    const SCRIPT_NAME: &'static str;
    /// Its doc comment.
    const DOC: &'static str;
}

/// The set of a [`Member`]: a [`ScriptSet`], or `()` for any set that only scripts declare.
pub trait SetName {
    /// The set as a script spells it.
    fn describe(types: &mut Types) -> String;
}

impl SetName for () {
    fn describe(_: &mut Types) -> String {
        ANY_SYMBOL.to_owned()
    }
}

impl<T: ScriptSet> SetName for T {
    fn describe(types: &mut Types) -> String {
        let symbols = || {
            T::iter().map(|symbol| (symbol.name().to_owned(), symbol.doc().to_owned())).collect()
        };
        types.declare::<T>(T::SCRIPT_NAME, T::DOC, |_| Form::Set(symbols()))
    }
}

/// A symbol as scripts have it, whether the host or a script declared it.
///
/// The methods of its set are [functions](crate::Vm::function) that take it first. It finds a named
/// symbol again after a reload has changed the ids.
pub struct Member<T = ()> {
    set: String,
    name: String,
    id: u32,
    kind: PhantomData<fn() -> T>,
}

/// The symbols of the set `ty`, in id order.
pub(crate) fn members<T>(module: &Module, ty: TypeId) -> impl Iterator<Item = Member<T>> {
    (1..=module.symbol_count(ty) as u64).filter_map(move |id| Member::find(module, ty, id))
}

impl<T> Member<T> {
    fn find(module: &Module, ty: TypeId, id: u64) -> Option<Member<T>> {
        let Type::Set(set) = &module.types[ty.index()] else { return None };
        let name = set.symbols.get(usize::try_from(id.checked_sub(1)?).ok()?)?.name.text.clone();
        Some(Member { set: set.name.text.clone(), name, id: id as u32, kind: PhantomData })
    }

    /// Its name; empty for an unnamed symbol.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its id in the program that it came from.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Its id in the set `ty`, if it is in that.
    fn id_in(&self, module: &Module, ty: TypeId) -> Option<u32> {
        let Type::Set(set) = &module.types[ty.index()] else { return None };
        let is_it = |symbol: &symbel_bytecode::Symbol| {
            symbol.name.text == self.name || symbol.name.was.contains(&self.name)
        };
        if set.name.text != self.set && !set.name.was.contains(&self.set) {
            None
        } else if set.symbols.get(self.id as usize - 1).is_some_and(is_it) {
            Some(self.id)
        } else {
            set.symbols
                .iter()
                .position(is_it)
                .filter(|_| !self.name.is_empty())
                .map(|index| index as u32 + 1)
        }
    }

    /// Reads one of its fields.
    pub fn get<V: FromScript, S: 'static>(
        &self,
        scope: &mut Scope<'_, S>,
        field: &str,
    ) -> Outcome<V> {
        let module = scope.program().module();
        let mut columns =
            (0..).zip(&module.globals).filter(|(_, global)| global.name.text == field);
        let found = columns
            .find_map(|(index, global)| Some((index, global.ty, self.id_in(module, global.set?)?)));
        let (global, ty, id) =
            found.ok_or_else(|| error(format_args!("`{self:?}` has no field `{field}`")))?;
        check_value::<V>(module, ty, field)?;
        with_slots(words::<V, S>(scope, ty), |slots| {
            let scope = &mut scope.nested();
            scope.global(symbel_bytecode::GlobalId(global), id, slots)?;
            V::read(scope, ty, slots)
        })
    }
}

impl<T: ScriptSet> Member<T> {
    /// The Rust symbol, unless a script declared it.
    pub fn in_host(&self) -> Option<&'static Symbol<T>> {
        T::iter().nth(self.id as usize - 1)
    }
}

impl<T> Clone for Member<T> {
    fn clone(&self) -> Self {
        Member { set: self.set.clone(), name: self.name.clone(), ..*self }
    }
}

impl<T> PartialEq for Member<T> {
    fn eq(&self, other: &Self) -> bool {
        (&self.set, &self.name) == (&other.set, &other.name)
            && (!self.name.is_empty() || self.id == other.id)
    }
}

impl<T> Eq for Member<T> {}

impl<T> std::fmt::Debug for Member<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.set, self.name)
    }
}

impl<T: SetName> Value for Member<T> {
    const WORDS: Option<usize> = Some(1);

    fn describe(types: &mut Types) -> String {
        T::describe(types)
    }
}

impl<T: SetName> FromScript for Member<T> {
    fn read<S>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        Member::find(scope.program().module(), ty, slots[0])
            .ok_or_else(|| error(format_args!("no symbol has the id {}", slots[0])))
    }
}

impl<T: SetName> Value for &Member<T> {
    described_as!(Member<T>);
}

impl<T: SetName> ToScript for &Member<T> {
    fn write<S>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        let module = scope.program().module();
        let id = self.id_in(module, ty).ok_or_else(|| {
            error(format_args!("`{self:?}` is not in `{}`", module.type_name(ty)))
        })?;
        slots[0] = id.into();
        Ok(())
    }
}

impl<T: SetName> ToScript for Member<T> {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        (&self).write(scope, ty, slots)
    }
}

impl<T: ScriptSet> Value for &'static Symbol<T> {
    described_as!(Member<T>);
}

impl<T: ScriptSet> ToScript for &'static Symbol<T> {
    fn write<S>(self, _: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
        slots[0] = self.rank() as u64 + 1;
        Ok(())
    }
}

/// A symbol that the host declared. One of a script is an error.
pub struct HostSymbol<T: Set>(&'static Symbol<T>);

impl<T: Set> Deref for HostSymbol<T> {
    type Target = Symbol<T>;

    fn deref(&self) -> &Symbol<T> {
        self.0
    }
}

impl<T: ScriptSet> Value for HostSymbol<T> {
    described_as!(Member<T>);
}

impl<T: ScriptSet> FromScript for HostSymbol<T> {
    #[inline]
    fn read<S>(_: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
        let id = usize::try_from(slots[0].wrapping_sub(1)).ok().and_then(|rank| T::ids().nth(rank));
        id.map(|id| HostSymbol(id.symbol())).ok_or_else(|| {
            error(format_args!("this `{}` is not one of the host's", T::SCRIPT_NAME))
        })
    }
}

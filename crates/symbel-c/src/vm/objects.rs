//! The values that the host keeps, objects of both sides, and symbols.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use symbel::bytecode::{Module, Set, Type, TypeId};
use symbel::{FromScript, Member, Scope, ToScript};

use super::VmPointer;
use super::calls::give_value;
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Data, Text, given, produce};
use crate::host::{Foreign, Host};
use crate::value::{Kind, Value, View};

/// Copies a value for the host to keep, such as an argument that is a closure. The objects in it stay
/// alive until `symbel_release`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_keep(
    vm: VmPointer<'_>,
    value: Value,
    kept: Option<&mut MaybeUninit<Value>>,
) -> Status {
    produce(kept, || vm.get()?.store.keep(&value))
}

/// Frees a value that belongs to the host, and makes it none. Numbers, vectors and symbols need none
/// of this, and take no harm from it.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_release(vm: VmPointer<'_>, value: Option<&mut Value>) -> Status {
    report(|| {
        let value = given(value, "the value")?;
        vm.get()?.store.release(value).map(|()| *value = Value::default())
    })
}

/// Makes an object of one of the host's classes. The VM destroys `pointer` some time after nothing
/// refers to the object, or at once if this fails. Only with no VM or no such class is it left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_new_object(
    vm: VmPointer<'_>,
    class_name: Text<'_>,
    pointer: *mut c_void,
    object: *mut Value,
) -> Status {
    let make = |scope: &mut Scope<'_, Host>| {
        let (scope, name) = (&mut scope.nested(), class_name.get("the name of the class")?);
        let class = scope.state().registry.classes.get(name).copied();
        let class = class
            .ok_or_else(|| Failure::misuse(format_args!("the host declares no class `{name}`")))?;
        given((!pointer.is_null()).then_some(()), "the pointer")?;
        let foreign = Box::new(Foreign { pointer: Data(pointer), class });
        let is_it = |ty: &Type| matches!(ty, Type::Host(own) if own.text == name);
        let ty = scope.program().module().types.iter().position(is_it);
        let ty =
            ty.ok_or_else(|| Failure::misuse(format_args!("the program does not use `{name}`")))?;
        let handle = scope.new_host(TypeId::new(ty), foreign)?;
        Ok(Value::of_handle(scope, handle)?)
    };
    // SAFETY: the host passes a place for the object, or null.
    unsafe { give_value(vm, object, make) }
}

/// Gives the host's pointer in an object of the class, or a symbol of the set, `type_name`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_pointer(
    vm: VmPointer<'_>,
    value: Value,
    type_name: Text<'_>,
    pointer: Option<&mut MaybeUninit<*mut c_void>>,
) -> Status {
    produce(pointer, || {
        vm.get()?
            .enter(|scope| scope.state().pointer_to(&value, type_name.get("the name of the type")?))
    })
}

/// Reads a field of an object or a symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_get(
    vm: VmPointer<'_>,
    of: Value,
    field: Text<'_>,
    value: *mut Value,
) -> Status {
    let read = |scope: &mut Scope<'_, Host>| {
        let (field, store) = (field.get("the field")?, &scope.state().store);
        let View::Symbol { set, .. } = of.view(store)? else {
            return Ok(store.object(&of)?.get(scope, field)?);
        };
        let (ty, mut id) = (find_set(scope.program().module(), set)?.0, [0]);
        of.write(scope, ty, &mut id)?;
        Ok(<Member>::read(scope, ty, &id)?.get(scope, field)?)
    };
    // SAFETY: the host passes a place for the value, or null.
    unsafe { give_value(vm, value, read) }
}

/// Writes a field of an object.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set(
    vm: VmPointer<'_>,
    of: Value,
    field: Text<'_>,
    value: Value,
) -> Status {
    report(|| {
        let vm = vm.get()?;
        vm.enter(|scope| Ok(vm.store.object(&of)?.set(scope, field.get("the field")?, value)?))
    })
}

pub(super) fn find_set<'a>(module: &'a Module, name: &str) -> Result<(TypeId, &'a Set)> {
    let found = (0..).zip(&module.types).find_map(|(index, ty)| match ty {
        Type::Set(set) if set.name.text == name => Some((TypeId(index), set)),
        _ => None,
    });
    found.ok_or_else(|| Failure::misuse(format_args!("the program has no set `{name}`")))
}

/// Gives an array of all the symbols of a set: the host's in name order, then those of scripts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_symbols(
    vm: VmPointer<'_>,
    set: Text<'_>,
    symbols: *mut Value,
) -> Status {
    let list = |scope: &mut Scope<'_, Host>| {
        let (program, Host { store, draft, .. }) = (Arc::clone(scope.program()), scope.state());
        let (_, set) = find_set(program.module(), set.get("the set")?)?;
        let all = (1..).zip(&set.symbols);
        let all: Vec<_> =
            all.map(|(id, symbol)| store.symbol(&set.name.text, &symbol.name.text, id)).collect();
        Ok(store.arena(draft).list(Kind::Array, 0, &all))
    };
    // SAFETY: the host passes a place for the array, or null.
    unsafe { give_value(vm, symbols, list) }
}

/// The host's symbol at `address` as a value; none if there is no such symbol, as at null.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_symbol_at(vm: VmPointer<'_>, address: *const c_void) -> Value {
    let mut value = Value::default();
    report(|| {
        vm.get()?.enter(|scope| {
            let Host { store, registry, .. } = scope.state();
            if let Some((set, index)) = registry.addresses.get(&Data(address.cast_mut())) {
                value = store.symbol(set, &registry.sets[set][*index].name, *index as u32 + 1);
            }
            Ok(())
        })
    });
    value
}

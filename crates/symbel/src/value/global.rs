//! The globals of a script, by name.

use symbel_bytecode::{GlobalId, TypeId, Verified};

use super::{FromScript, ToScript, Value, error, with_slots};
use crate::api::check_value;
use crate::{Outcome, Scope};

/// Reads a global from inside a host function, as [`Vm::global`](crate::Vm::global) does from outside.
pub fn global<T: FromScript, S: 'static>(scope: &mut Scope<'_, S>, name: &str) -> Outcome<T> {
    let (global, ty, words) = find::<T>(scope.program().module(), name)?;
    let scope = &mut scope.nested();
    with_slots(words, |slots| {
        scope.global(global, 0, slots).and_then(|()| T::read(scope, ty, slots))
    })
}

/// Writes a global variable from inside a host function.
pub fn set_global<T: ToScript, S: 'static>(
    scope: &mut Scope<'_, S>,
    name: &str,
    value: T,
) -> Outcome {
    let (global, ty, words) = find::<T>(scope.program().module(), name)?;
    let scope = &mut scope.nested();
    with_slots(words, |slots| {
        value.write(scope, ty, slots).and_then(|()| scope.set_global(global, 0, slots))
    })
}

/// Of several with one name it takes the last in program order, which is the entry file's.
fn find<T: Value>(module: &Verified, name: &str) -> Outcome<(GlobalId, TypeId, usize)> {
    let index = module
        .globals
        .iter()
        .rposition(|global| global.name.text == name && global.set.is_none() && !global.internal)
        .ok_or_else(|| error(format_args!("the program has no global `{name}`")))?;
    let ty = module.globals[index].ty;
    check_value::<T>(module, ty, name)?;
    Ok((GlobalId::new(index), ty, module.layouts().value(ty).words as usize))
}

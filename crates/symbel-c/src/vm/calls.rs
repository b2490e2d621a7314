//! Calls from the host into a script, and its globals.

use std::mem::MaybeUninit;
use std::sync::Arc;

use symbel::bytecode::{Role, Type, TypeId};
use symbel::value::{ANY_OBJECT, ANY_SYMBOL, global, set_global};
use symbel::{Callback, FromScript, Scope, ToScript};

use super::VmPointer;
use super::objects::find_set;
use crate::error::{Failure, Result, Status, report};
use crate::ffi::{Text, given, produce};
use crate::host::{Host, Spelled};
use crate::value::{List, Value};

/// A function of a script. It lasts as long as the VM that found it, works in every VM of the same
/// program, and finds its place again after a reload.
pub struct Function(symbel::Function<List, Value>);

/// The body of an export that gives a value, unless `result` is null.
///
/// # Safety
///
/// `result` is null or writable. It may be one of the arguments, so it is written last.
#[inline(always)]
pub(super) unsafe fn give_value(
    vm: VmPointer<'_>,
    result: *mut Value,
    make: impl FnOnce(&mut Scope<'_, Host>) -> Result<Value>,
) -> Status {
    let mut value = Value::default();
    let status = report(|| {
        vm.get()?.enter(|scope| {
            let made = make(scope);
            let Host { store, draft, .. } = scope.state();
            let (draft, made) = (draft.take(), made?);
            if !result.is_null() {
                value = store.hand_over(made, draft);
            }
            Ok(())
        })
    });
    if !result.is_null() {
        // SAFETY: as the caller promises.
        unsafe { result.write(value) };
    }
    status
}

/// As `give_value`, for a call of the script, before which a debugger may attach.
///
/// # Safety
///
/// Likewise.
#[inline(always)]
unsafe fn give_result(
    vm: VmPointer<'_>,
    result: *mut Value,
    call: impl FnOnce(&mut Scope<'_, Host>) -> Result<Value>,
) -> Status {
    #[cfg(feature = "debugger")]
    report(|| {
        vm.0.inspect(|vm| vm.attend());
        Ok(())
    });
    // SAFETY: as the caller promises.
    unsafe { give_value(vm, result, call) }
}

/// Finds a function and checks its signature, which is written as for `symbel_add_function`:
/// `"bool on_key(int key)"`. A method of an interface or a set, `"void Actor.update(float dt)"`,
/// takes the object or the symbol as its first argument. A task has no result, and a call spawns it.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_find(
    vm: VmPointer<'_>,
    signature: Text<'_>,
    function: Option<&mut MaybeUninit<*const Function>>,
) -> Status {
    produce(function, || {
        let (vm, signature) = (vm.get()?, signature.get("the signature")?);
        if !vm.functions.borrow().contains_key(signature) {
            let found = match vm.core() {
                // Finding runs no script, so it does not initialise the globals.
                Ok(core) => find(core.vm.program().code(), &core.host, signature),
                Err(_) => {
                    vm.enter(|scope| find(&scope.program().clone(), scope.state(), signature))
                }
            };
            vm.functions.borrow_mut().insert(signature.to_owned(), Box::new(found?));
        }
        Ok(&raw const *vm.functions.borrow()[signature])
    })
}

fn find(program: &Arc<symbel_vm::Program>, host: &Host, signature: &str) -> Result<Function> {
    let (spelled, registry) = (Spelled::parse(signature)?, &host.registry);
    if spelled.field_default.is_some() {
        return Err(spelled.mentions.refuse("expected a function; `symbel_get` reads a field"));
    }
    spelled
        .mentions
        .check(|name| registry.names.contains(name) || spelled.owner.as_ref() == Some(name))?;
    let receiver = spelled.owner.as_deref().map(|owner| match find_set(program.module(), owner) {
        Ok(_) if registry.sets.contains_key(owner) => owner,
        Ok(_) => ANY_SYMBOL,
        Err(_) => ANY_OBJECT,
    });
    let params = receiver.into_iter().chain(spelled.params.iter().map(|param| &param.ty[..]));
    let (params, types) = (params.map(str::to_owned).collect(), registry.types.clone());
    let result = if spelled.is_task { "void" } else { &spelled.result }.to_owned();
    Ok(Function(symbel::Function::spelled(program, &spelled.path(), types, params, result)?))
}

/// Calls a function of the script, from outside or from inside a host function. `SYMBEL_VALUES`
/// gives `args` and `count`. `result` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_invoke(
    vm: VmPointer<'_>,
    function: Option<&Function>,
    args: *const Value,
    count: usize,
    result: *mut Value,
) -> Status {
    let call = |scope: &mut Scope<'_, Host>| {
        Ok(given(function, "the function")?.0.call_in(scope, List { items: args, count })?)
    };
    // SAFETY: the host passes a place for the result, or null.
    unsafe { give_result(vm, result, call) }
}

/// Calls a closure or another function value, as `symbel_invoke` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_invoke_value(
    vm: VmPointer<'_>,
    function: Value,
    args: *const Value,
    count: usize,
    result: *mut Value,
) -> Status {
    let call = |scope: &mut Scope<'_, Host>| {
        let (scope, mut handle) = (&mut scope.nested(), [0]);
        scope.state().store.object(&function)?.write(scope, TypeId::default(), &mut handle)?;
        let (class, module) = (scope.type_of(handle[0])?, scope.program().module());
        if !matches!(&module.types[class.index()], Type::Object(object) if object.role == Role::Closure)
        {
            return Err(Failure::misuse(format_args!(
                "`{}` is no function",
                module.type_name(class)
            )));
        }
        let callback = Callback::<List, Value>::read(scope, class, &handle)?;
        Ok(callback.call_in(scope, List { items: args, count })?)
    };
    // SAFETY: the host passes a place for the result, or null.
    unsafe { give_result(vm, result, call) }
}

/// Reads a global.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn symbel_global(
    vm: VmPointer<'_>,
    name: Text<'_>,
    value: *mut Value,
) -> Status {
    // SAFETY: the host passes a place for the value, or null.
    unsafe { give_value(vm, value, |scope| Ok(global(scope, name.get("the name")?)?)) }
}

/// Writes a global variable.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_set_global(vm: VmPointer<'_>, name: Text<'_>, value: Value) -> Status {
    report(|| vm.get()?.enter(|scope| Ok(set_global(scope, name.get("the name")?, value)?)))
}

//! Function values of a script that the host keeps.

use std::marker::PhantomData;
use std::sync::Arc;

use symbel_bytecode::{Type, TypeId};

use super::{Args, FromScript, Object, ToScript, Types, Value, WriteArgs, error, with_slots};
use crate::api::{Signature, function_spelling};
use crate::{Outcome, Scope, Vm};

/// A closure or function of a script, with the arguments `A` (a tuple) and the result `R`. It stays
/// alive, with what it captures, while the host has this.
pub struct Callback<A = (), R = ()>(Object, PhantomData<fn() -> (A, R)>);

impl<A, R> Clone for Callback<A, R> {
    fn clone(&self) -> Self {
        Callback(self.0.clone(), PhantomData)
    }
}

impl<A: WriteArgs, R: FromScript> Callback<A, R> {
    /// Calls it in the VM that it came from.
    pub fn call<S: 'static>(&self, vm: &mut Vm<S>, state: &mut S, args: A) -> Outcome<R> {
        self.call_in(&mut vm.scope(state)?, args)
    }

    /// Calls it from inside a host function.
    pub fn call_in<S: 'static>(&self, scope: &mut Scope<'_, S>, args: A) -> Outcome<R> {
        let (scope, mut closure) = (&mut scope.nested(), [0]);
        (&self.0).write(scope, TypeId::default(), &mut closure)?;
        // Its types are looked up now, since a reload may have renumbered them.
        let program = Arc::clone(scope.program());
        let (module, class) = (program.module(), scope.type_of(closure[0])?);
        let implemented = match &module.types[class.index()] {
            Type::Object(object) => object.implements.first(),
            _ => None,
        };
        let (function, method) = implemented
            .and_then(|given| match &module.types[given.interface.index()] {
                Type::Interface(interface) => given.methods.first().zip(interface.methods.first()),
                _ => None,
            })
            .ok_or_else(|| error(format_args!("`{}` is no function", module.type_name(class))))?;
        let signature = Signature::new(module, &method.params, &method.results);
        with_slots(signature.words + 1, |slots| {
            slots[0] = closure[0];
            args.write(scope, signature.params(), &mut slots[1..])?;
            scope.call(*function, slots)?;
            R::read(scope, signature.result, slots)
        })
    }
}

impl<A: Args, R: Value> Value for Callback<A, R> {
    const WORDS: Option<usize> = Some(1);

    fn describe(types: &mut Types) -> String {
        function_spelling(&A::describe(types), &R::describe(types))
    }
}

impl<A: Args, R: Value> FromScript for Callback<A, R> {
    fn read<S: 'static>(scope: &mut Scope<'_, S>, ty: TypeId, slots: &[u64]) -> Outcome<Self> {
        Ok(Callback(Object::read(scope, ty, slots)?, PhantomData))
    }
}

impl<A: Args, R: Value> ToScript for Callback<A, R> {
    fn write<S: 'static>(self, scope: &mut Scope<'_, S>, ty: TypeId, slots: &mut [u64]) -> Outcome {
        self.0.write(scope, ty, slots)
    }
}

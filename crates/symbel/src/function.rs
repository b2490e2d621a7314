//! Functions of a script that the host calls.

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use symbel_bytecode::{FuncId, Module, TableId, Type, TypeId};
use symbel_vm::{Direct, Program};

use crate::api::{Signature, Types, check_signature};
use crate::value::{WriteArgs, with_slots};
use crate::{Error, FromScript, Outcome, RuntimeError, Scope, Vm};

/// A function of a script, with the arguments `A` (a tuple) and the result `R`.
///
/// It works in every VM of the program that it was found in. In another program, as after a reload, it
/// finds and checks the function of its name again.
pub struct Function<A = (), R = ()> {
    wanted: Box<Wanted>,
    first: Found,
    /// The short way to `first`, if it passes only numbers.
    direct: Option<Direct>,
    latest: Mutex<Option<Arc<Found>>>,
    /// Covariant, so that one that is kept for `&'static str` also takes a string that is only lent.
    signature: PhantomData<fn() -> (A, R)>,
}

/// The function as the host spells it.
struct Wanted {
    name: String,
    types: Types,
    params: Vec<String>,
    result: [String; 1],
}

/// The function in one program.
struct Found {
    /// Weak, so that a reload frees the old code, while no other program can take its address.
    program: Weak<Program>,
    target: Target,
    signature: Signature,
}

#[derive(Clone, Copy)]
enum Target {
    Function(FuncId),
    Interface(TypeId, u32),
    Set(TableId),
}

impl<A: WriteArgs, R: FromScript> Function<A, R> {
    /// Finds the function `name` from inside a host function, as [`Vm::function`] does from outside.
    pub fn find<S>(scope: &Scope<'_, S>, name: &str) -> Result<Self, Error> {
        Self::new(scope.program(), name)
    }

    pub(crate) fn new(program: &Arc<Program>, name: &str) -> Result<Self, Error> {
        let mut types = Types::default();
        let (params, result) = (A::describe(&mut types), R::describe(&mut types));
        Self::spelled(program, name, types, params, result)
    }

    /// Finds a function whose types the host learns only at run time, and spells as scripts do. `A`
    /// and `R` must then check each value that crosses.
    pub fn spelled(
        program: &Arc<Program>,
        name: &str,
        types: Types,
        params: Vec<String>,
        result: String,
    ) -> Result<Self, Error> {
        let wanted = Box::new(Wanted { name: name.to_owned(), types, params, result: [result] });
        let first = wanted.look_up(program).map_err(Error::Mismatch)?;
        let direct = match first.target {
            Target::Function(function) => Direct::new(program, function),
            Target::Interface(..) | Target::Set(_) => None,
        };
        Ok(Function { wanted, first, direct, latest: Mutex::new(None), signature: PhantomData })
    }

    /// Calls it. A task is spawned.
    #[inline(always)]
    pub fn call<S: 'static>(&self, vm: &mut Vm<S>, state: &mut S, args: A) -> Outcome<R> {
        vm.attend(state);
        let Some(direct) = self.direct.as_ref().filter(|it| it.is_in(vm.inner.program())) else {
            return self.call_in_new_scope(vm, state, args);
        };
        let signature = &self.first.signature;
        with_slots(Self::words(signature), |slots| {
            args.write(&mut vm.scope(state)?, signature.params(), slots)?;
            vm.inner.call_direct(state, direct, slots)?;
            R::read(&mut vm.inner.scope(state), signature.result, slots)
        })
    }

    /// Not rare, but slow enough not to notice that it lies out of the way.
    #[cold]
    #[inline(never)]
    fn call_in_new_scope<S: 'static>(&self, vm: &mut Vm<S>, state: &mut S, args: A) -> Outcome<R> {
        self.call_with(&mut vm.scope(state)?, args)
    }

    /// How many slots a call needs, as a constant where the types tell.
    #[inline(always)]
    fn words(signature: &Signature) -> usize {
        A::WORDS.zip(R::WORDS).map_or(signature.words, |(args, result)| args.max(result))
    }

    /// Calls it from inside a host function.
    #[inline]
    pub fn call_in<S: 'static>(&self, scope: &mut Scope<'_, S>, args: A) -> Outcome<R> {
        self.call_with(&mut scope.nested(), args)
    }

    #[inline(always)]
    fn call_with<S: 'static>(&self, scope: &mut Scope<'_, S>, args: A) -> Outcome<R> {
        let later;
        let found = if self.first.is_in(scope.program()) {
            &self.first
        } else {
            later = self.find_again(scope.program())?;
            &*later
        };
        with_slots(Self::words(&found.signature), |slots| {
            args.write(scope, found.signature.params(), slots)?;
            match found.target {
                Target::Function(function) => scope.call(function, slots)?,
                Target::Interface(ty, method) => scope.call_method(ty, method, slots)?,
                Target::Set(table) => call_table(scope, table, slots)?,
            }
            R::read(scope, found.signature.result, slots)
        })
    }

    #[cold]
    fn find_again(&self, program: &Arc<Program>) -> Outcome<Arc<Found>> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        match &*latest {
            Some(found) if found.is_in(program) => Ok(Arc::clone(found)),
            _ => Ok(Arc::clone(
                latest.insert(Arc::new(self.wanted.look_up(program).map_err(RuntimeError::new)?)),
            )),
        }
    }
}

impl Wanted {
    fn look_up(&self, program: &Arc<Program>) -> Result<Found, String> {
        let (module, name) = (program.module(), &self.name);
        let (target, params, results) =
            target(module, name).ok_or_else(|| format!("the program has no function `{name}`"))?;
        let host = (&self.params[..], &self.result[..]);
        check_signature(&self.types, module, name, host, (&params, results))?;
        Ok(Found {
            program: Arc::downgrade(program),
            target,
            signature: Signature::new(module, &params, results),
        })
    }
}

impl Found {
    #[inline(always)]
    fn is_in(&self, program: &Arc<Program>) -> bool {
        self.program.as_ptr() == Arc::as_ptr(program)
    }
}

/// What `name` calls, with its parameters and results.
fn target<'a>(module: &'a Module, name: &str) -> Option<(Target, Vec<TypeId>, &'a [TypeId])> {
    if let Some(export) = module.export(name) {
        return Some((Target::Function(export.function), export.params.clone(), &export.results));
    }
    let (owner, method) = name.rsplit_once('.')?;
    let ty = find_type(module, owner)?;
    let (target, params, results) = if let Type::Interface(interface) = &module.types[ty.index()] {
        let (index, found) =
            (0..).zip(&interface.methods).find(|(_, declared)| declared.name == method)?;
        (Target::Interface(ty, index), &found.params, &found.results)
    } else {
        let (index, found) =
            (0..).zip(&module.tables).find(|(_, table)| table.set == ty && table.name == method)?;
        (Target::Set(TableId(index)), &found.params, &found.results)
    };
    Some((target, [&[ty], &params[..]].concat(), results))
}

/// The interface or set called `name`.
pub(crate) fn find_type(module: &Module, name: &str) -> Option<TypeId> {
    let is_it = |ty: &Type| {
        matches!(ty, Type::Interface(_) | Type::Set(_))
            && ty.name().is_some_and(|own| own.text == name)
    };
    module.types.iter().position(is_it).map(TypeId::new)
}

fn call_table<S>(scope: &mut Scope<'_, S>, table: TableId, slots: &mut [u64]) -> Outcome {
    let functions = &scope.program().module().tables[table.index()].functions;
    let function =
        usize::try_from(slots[0].wrapping_sub(1)).ok().and_then(|index| functions.get(index));
    scope.call(*function.ok_or_else(|| RuntimeError::new("the set has no such symbol"))?, slots)
}

//! One call of a host function.
//!
//! Its arguments are copied out before it runs, and its result is written as soon as it is given, so
//! that this may point into the function's own stack. Numbers, the common case, take a short cut each way.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use symbel::value::Signature;
use symbel::{Outcome, RuntimeError, Scope, Task, ToScript};

use super::{Host, Spelled};
use crate::error::{Failure, Moment, Result, Status, report};
use crate::ffi::{Data, Text, given, variant};
use crate::value::{Held, Kind, Value, kind_name};
use crate::vm::Vm;

/// A function of the host. It ends with `symbel_return` or `symbel_fail`, or with `SYMBEL_OK` if it
/// has no result. Returning the status of any other function that failed passes that failure on.
pub type HostFunction = Option<unsafe extern "C-unwind" fn(call: *mut Call) -> MaybeUninit<Status>>;

/// What a host function is given. It lasts until the function returns.
///
/// cbindgen:field-names=[vm, state, data, self, receiver, args, count, frame_, number_kind_, number_]
#[repr(C)]
pub struct Call {
    vm: *mut Vm,
    /// What `symbel_vm_new` was given.
    state: *mut c_void,
    /// What `symbel_add_function` was given.
    data: *mut c_void,
    /// In a method, the host's pointer to the object or the symbol.
    this: *mut c_void,
    /// In a method, what it is called on.
    receiver: Value,
    /// The arguments, which have the types of the signature.
    args: *const Value,
    count: usize,
    frame: *const c_void,
    /// The kind of the result while `symbel_return` may put it in the next member, and otherwise none.
    number_kind: MaybeUninit<Kind>,
    number: u64,
}

/// A host function with its declaration.
pub(super) struct Body {
    function: unsafe extern "C-unwind" fn(*mut Call) -> MaybeUninit<Status>,
    data: Data,
    pub spelled: Spelled,
    /// The kinds of the parameters, if they are a few numbers.
    numbers: Option<Vec<Kind>>,
    /// The kind of the result if that is a number, and otherwise none.
    number_result: Kind,
    is_void: bool,
}

const FEW: usize = 6;

/// The private side of a [`Call`].
pub(super) struct Frame<'a> {
    pub spelled: &'a Spelled,
    pub vm: &'a Vm,
    scope: NonNull<Scope<'static, Host>>,
    signature: &'a Signature,
    args: &'a [Value],
    slots: RefCell<&'a mut [u64]>,
    has_returned: Cell<bool>,
    /// The first mistake, which fails the call whatever the function returns.
    failure: Cell<Option<Failure>>,
}

impl Body {
    pub(super) fn new(
        function: unsafe extern "C-unwind" fn(*mut Call) -> MaybeUninit<Status>,
        data: Data,
        spelled: Spelled,
    ) -> Body {
        let number = |ty: &str| match ty {
            "int" => Some(Kind::Int),
            "float" => Some(Kind::Float),
            _ => None,
        };
        let numbers: Option<Vec<_>> =
            spelled.params.iter().map(|param| number(&param.ty)).collect();
        Body {
            function,
            data,
            numbers: numbers.filter(|kinds| kinds.len() <= FEW && spelled.owner.is_none()),
            number_result: number(&spelled.result)
                .filter(|_| !spelled.is_task)
                .unwrap_or(Kind::None),
            is_void: spelled.result == "void" && !spelled.is_task,
            spelled,
        }
    }

    #[inline]
    pub(super) fn run(
        &self,
        scope: &mut Scope<'_, Host>,
        signature: &Signature,
        slots: &mut [u64],
    ) -> Outcome {
        let Some(kinds) = &self.numbers else {
            return self.run_with_copies(scope, signature, slots);
        };
        let (mut values, count) = ([MaybeUninit::uninit(); FEW], kinds.len());
        for ((value, &kind), &bits) in values.iter_mut().zip(kinds).zip(&slots[..count]) {
            value.write(Value::number(kind, bits));
        }
        // SAFETY: that many were just written.
        self.call(scope, signature, slots, unsafe { values[..count].assume_init_ref() })
    }

    #[inline(never)]
    fn run_with_copies(
        &self,
        scope: &mut Scope<'_, Host>,
        signature: &Signature,
        slots: &mut [u64],
    ) -> Outcome {
        let values = Value::read_all(scope, signature.params(), slots);
        let Host { store, draft, .. } = scope.state();
        let arena = draft.take().map(|arena| store.shelve(arena));
        let outcome = match values {
            Ok(ref values) => self.call(scope, signature, slots, values),
            Err(error) => Err(error),
        };
        if let Some(arena) = arena {
            scope.state().store.free(arena);
        }
        outcome
    }

    #[inline(always)]
    fn call(
        &self,
        scope: &mut Scope<'_, Host>,
        signature: &Signature,
        slots: &mut [u64],
        values: &[Value],
    ) -> Outcome {
        let (spelled, host) = (&self.spelled, scope.state());
        let (receiver, this, args) = match values {
            [receiver, args @ ..] if spelled.owner.is_some() => {
                (*receiver, self.this(host, receiver)?, args)
            }
            _ => (Value::default(), std::ptr::null_mut(), values),
        };
        // SAFETY: a VM cannot be freed while its script runs.
        let (pointer, vm) = (host.vm, unsafe { host.vm.as_ref() });
        let (scope, slots) = (NonNull::from(scope).cast(), RefCell::new(slots));
        let (has_returned, failure) = Default::default();
        let frame = Frame { spelled, vm, scope, signature, args, slots, has_returned, failure };
        let mut call = Call {
            vm: pointer.as_ptr(),
            state: vm.state.0,
            data: self.data.0,
            this,
            receiver,
            args: args.as_ptr(),
            count: args.len(),
            frame: std::ptr::from_ref(&frame).cast(),
            number_kind: MaybeUninit::new(self.number_result),
            number: 0,
        };
        let start = Moment::now();
        // SAFETY: the scope is not used here until the function, which the host gave for this, returns.
        let status = unsafe { vm.lending(scope, || (self.function)(&raw mut call)) };
        if self.number_result != Kind::None && variant(call.number_kind, &[Kind::None]).is_some() {
            frame.slots.borrow_mut()[0] = call.number;
            frame.note_result().unwrap_or_else(|failure| frame.fail(&failure));
        }
        match (frame.failure.take(), variant(status, &[Status::Ok])) {
            (None, Some(_)) if frame.has_returned.get() || self.is_void => Ok(()),
            (failure, ok) => Err(self.explain(failure, ok.is_some(), start)),
        }
    }

    fn this(&self, host: &Host, receiver: &Value) -> Result<*mut c_void> {
        match &self.spelled.owner {
            Some(owner) if receiver.is(Kind::Object) || receiver.is(Kind::Symbol) => {
                host.pointer_to(receiver, owner)
            }
            _ => Ok(std::ptr::null_mut()),
        }
    }

    #[cold]
    fn explain(&self, failure: Option<Failure>, said_ok: bool, start: Moment) -> RuntimeError {
        let path = self.spelled.path();
        match failure.or_else(|| start.failure_since().filter(|_| !said_ok)) {
            Some(failure) => failure.into(),
            None if said_ok => RuntimeError::new(format!("the host's `{path}` gave no result")),
            None => RuntimeError::new(format!("the host's `{path}` failed")),
        }
    }
}

/// Runs the body of an export that takes a call, which then fails if the body does.
#[inline(always)]
pub(super) fn in_call(
    call: Option<NonNull<Call>>,
    body: impl FnOnce(&Frame<'_>) -> Result,
) -> Status {
    report(|| {
        // SAFETY: the host passes the call that it was given, while that lasts.
        let frame = unsafe { &*given(call, "the call")?.as_ref().frame.cast::<Frame<'_>>() };
        body(frame).inspect_err(|failure| frame.fail(failure))
    })
}

impl Frame<'_> {
    #[cold]
    fn fail(&self, failure: &Failure) {
        self.failure.set(self.failure.take().or_else(|| Some(failure.clone())));
    }

    #[cold]
    pub(super) fn misuse(&self, problem: &str) -> Failure {
        Failure::misuse(format_args!("the host's `{}` {problem}", self.spelled.path()))
    }

    #[inline]
    fn note_result(&self) -> Result {
        if self.has_returned.replace(true) { Err(self.misuse("gave two results")) } else { Ok(()) }
    }

    /// Gives the call its result.
    #[inline]
    pub(super) fn give(&self, result: impl ToScript) -> Result {
        if !self.vm.is_lent(self.scope) {
            return Err(self.misuse("gave its result from inside another call"));
        }
        self.note_result()?;
        self.vm.enter(|scope| {
            let written = self.signature.write_result(scope, &mut self.slots.borrow_mut(), result);
            written.map_err(|error| match error.kind() {
                symbel::ErrorKind::Error => {
                    self.misuse(&format!("gave a wrong result: {}", error.message()))
                }
                _ => error.into(),
            })
        })
    }

    fn argument(&self, index: usize) -> Result<&Value> {
        let count = self.args.len();
        let missing = || self.misuse(&format!("read argument {index}, but has {count}, from 0"));
        self.args.get(index).ok_or_else(missing)
    }
}

/// What `symbel_return` does, for bindings that cannot use an inline function.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_return_value(call: Option<NonNull<Call>>, result: Value) -> Status {
    in_call(call, |frame| {
        if frame.spelled.is_task {
            frame.give(Task::ready(Held::new(&frame.vm.store, &result)?))
        } else {
            frame.give(result)
        }
    })
}

/// Makes a host function fail: the script gets an error with this message. See also `symbel_fail`.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_fail_with(call: Option<NonNull<Call>>, message: Text<'_>) -> Status {
    in_call(call, |_| Err(Failure::new(Status::Error, message.lossy())))
}

/// The host's pointer in an argument, which is an object of the class or a symbol of the set
/// `type_name`. For `none` it is null; for anything else it is null, and the call fails.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_pointer_arg(
    call: Option<NonNull<Call>>,
    index: usize,
    type_name: Text<'_>,
) -> *mut c_void {
    let mut pointer = std::ptr::null_mut();
    in_call(call, |frame| {
        let (value, name) = (frame.argument(index)?, type_name.get("the name of the type")?);
        if !value.is(Kind::None) {
            pointer = frame.vm.enter(|scope| scope.state().pointer_to(value, name))?;
        }
        Ok(())
    });
    pointer
}

/// Private: fails a call whose argument was read as another kind.
#[unsafe(no_mangle)]
pub extern "C" fn symbel_refuse_arg_(
    call: Option<NonNull<Call>>,
    index: usize,
    wanted: MaybeUninit<Kind>,
) {
    in_call(call, |frame| {
        let (given, wanted) = (kind_name(frame.argument(index)?.kind), kind_name(wanted));
        Err(frame.misuse(&format!("read argument {index} as {wanted}, but it is {given}")))
    });
}

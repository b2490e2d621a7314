//! Calls across the boundary, the environment, and the host's mistakes.

use symbel_bytecode::{FuncId, Native, Provider, Type, TypeId, verify};
use symbel_vm::{
    Environment, ErrorKind, Fuel, HostFn, Limits, Linked, Program, RuntimeError, Stress, Vm,
};

use crate::support::*;

fn with_host<S>(params: &[TypeId], results: &[TypeId], function: HostFn<S>) -> (Vm<S>, FuncId) {
    let mut builder = Builder::default();
    let forward = builder.import(Provider::Host("helper".to_owned()), params, results);
    (Vm::new(&builder.link(Some(function))), forward)
}

#[test]
fn a_host_function_borrows_the_state_and_exchanges_strings() {
    let greet = HostFn::<Vec<String>>::new(|scope, slots| {
        let (names, strings) = scope.split();
        names.push(strings.string(slots[0])?.to_owned());
        let greeting = format!("Hello, {}", names.join(" and "));
        slots[0] = scope.new_string(&greeting)?;
        Ok(())
    });
    let (mut vm, greet) = with_host(&[STRING], &[STRING], greet);
    vm.set_stress(Stress::Full);
    let mut names = vec!["Ada".to_owned()];
    let scope = &mut vm.scope(&mut names);
    let name = scope.new_string("Dov").unwrap();
    assert_eq!(call_for_string(scope, greet, &[name]), "Hello, Ada and Dov");
}

#[test]
fn an_error_or_a_panic_of_the_host_leaves_the_vm_usable() {
    let moody = HostFn::<()>::new(|_, slots| match slots[0] {
        0 => Err(RuntimeError::new("no such door")),
        1 => panic!("lost"),
        _ => Ok(()),
    });
    let (mut vm, moody) = with_host(&[INT], &[INT], moody);
    let mut attempt = |arg| vm.call(&mut (), moody, &mut [arg]).map_err(|error| error.to_string());
    assert_eq!(attempt(0).unwrap_err(), "no such door\n    at forward");
    assert_eq!(attempt(1).unwrap_err(), "the host panicked: lost\n    at forward");
    assert_eq!(attempt(2), Ok(()));
}

#[test]
fn recursion_through_the_host_works_and_then_is_an_error() {
    let count_down = HostFn::<u64>::new(|scope, slots| {
        *scope.state() += 1;
        slots[0] -= 1;
        if slots[0] == 0 { Ok(()) } else { scope.call(FuncId(0), slots) }
    });
    let (mut vm, count_down) = with_host(&[INT], &[], count_down);
    let test = move || {
        let error = vm.call(&mut 0, count_down, &mut [u64::MAX]).unwrap_err();
        assert_eq!((error.kind(), error.trace().len()), (ErrorKind::Depth, 20));
        assert_eq!(error.omitted(), Some((12, 980)));
        let mut calls = 0;
        vm.call(&mut calls, count_down, &mut [900]).unwrap();
        assert_eq!(calls, 900);
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(test).unwrap().join().unwrap();
}

#[test]
fn wrong_handles_are_refused() {
    let mut builder = Builder::default();
    let array = builder.ty(Type::Array(INT));
    let trim = builder.native(Native::StringTrim, &[STRING], &[STRING]);
    let linked = builder.link(None);
    let (mut vm, mut other, mut state) = (Vm::new(&linked), Vm::new(&linked), ());
    let mut scope = vm.scope(&mut state);
    let items = scope.new_array(array, 0).unwrap();
    let stale = scope.nested().new_string("gone").unwrap();
    let mut refusal = |slots: &mut [u64]| scope.call(trim, slots).unwrap_err().to_string();
    assert_eq!(refusal(&mut [0]), "the host passed none in place of an object");
    assert_eq!(refusal(&mut [stale]), "the host passed a handle whose scope has ended");
    assert_eq!(
        refusal(&mut [items]),
        "the host passed a value of type `int[]` in place of `string`"
    );
    assert_eq!(refusal(&mut []), "the host passed an unknown function or too few slots");
    let root = scope.root(items).unwrap();
    assert!(other.scope(&mut ()).local(&root).is_err());

    let liar = HostFn::new(|_, slots| {
        slots[0] = 99;
        Ok(())
    });
    let (mut vm, liar) = with_host(&[], &[STRING], liar);
    assert!(vm.call(&mut (), liar, &mut [0]).is_err());
}

#[test]
fn a_missing_host_function_is_a_load_error() {
    let mut builder = Builder::default();
    builder.import(Provider::Host("roll".to_owned()), &[], &[]);
    let program = Program::new(verify(builder.module).unwrap(), None).unwrap();
    let error = Linked::<()>::new(program, |_, _| None).err().unwrap();
    assert_eq!(error.to_string(), "the program needs the function `roll`, which the host lacks");
}

struct Screen(String);

impl Environment for Screen {
    fn write(&mut self, text: &str) -> Result<(), RuntimeError> {
        self.0 += text;
        if self.0.len() > 4 { Err(RuntimeError::new("the screen is full")) } else { Ok(()) }
    }
}

#[test]
fn the_environment_takes_output_and_grants_nothing_by_default() {
    let mut builder = Builder::default();
    let print = builder.native(Native::Print, &[INT], &[]);
    let clock = builder.native(Native::Clock, &[], &[TypeId::FLOAT]);
    let mut vm = builder.vm(Stress::Off);
    vm.set_environment(Box::new(Screen(String::new())));
    vm.call(&mut (), print, &mut [123]).unwrap();
    assert_eq!(vm.environment::<Screen>().unwrap().0, "123");
    assert_eq!(vm.call(&mut (), print, &mut [45]).unwrap_err().message(), "the screen is full");
    assert_eq!(
        vm.call(&mut (), clock, &mut [0]).unwrap_err().message(),
        "the host has not granted `clock`"
    );
}

#[test]
fn library_calls_spend_fuel_by_size_and_notice_an_interrupt() {
    let mut builder = Builder::default();
    let array = builder.ty(Type::Array(INT));
    let fill = builder.native(Native::ArrayFill, &[INT, INT], &[array]);
    let mut vm = builder.vm(Stress::Off);
    let fill = |vm: &mut Vm, units: u64| {
        vm.call(&mut (), fill, &mut [0, 8 * units]).map_err(|error| error.kind())
    };
    vm.set_limits(Limits { fuel: Fuel::PerCall(100), ..Limits::default() });
    assert_eq!(
        [100, 101, 100].map(|units| fill(&mut vm, units)),
        [Ok(()), Err(ErrorKind::Fuel), Ok(())]
    );
    vm.set_limits(Limits { fuel: Fuel::Total(100), ..Limits::default() });
    assert_eq!(
        [60, 40, 1].map(|units| fill(&mut vm, units)),
        [Ok(()), Ok(()), Err(ErrorKind::Fuel)]
    );
    vm.set_limits(Limits::default());
    vm.interrupt_handle().interrupt();
    assert_eq!([1, 1].map(|units| fill(&mut vm, units)), [Err(ErrorKind::Interrupt), Ok(())]);
}

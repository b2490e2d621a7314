//! What is compiled when, and who owns the code.

use std::sync::Arc;
use std::time::Duration;

use symbel_bytecode::{Exit, Export, FuncId, Kind, Module, Op, Operand, Reg, TypeId};
use symbel_jit::Policy;

use crate::support::{BURN, Writer, call, is_native, load, module, vm};

/// Adds a function of `n` that squares it `steps` times in a row.
fn straight(module: &mut Module, steps: usize) -> FuncId {
    let mut code = Writer::new(&[Kind::Int], &[Kind::Int]);
    let last = (0..steps).fold(Reg(0).into(), |value, _| code.int(Op::Mul, &[value, value]));
    code.finish(module, &[last])
}

/// Adds a function of `n` that sums what `each` gives for 1 to `n`.
fn summing(module: &mut Module, each: FuncId) -> FuncId {
    let (mut code, n) = (Writer::new(&[Kind::Int], &[Kind::Int]), Reg(0));
    code.emit(BURN, &[], &[]);
    let sum = code.value(Op::Move, Kind::Int, &[Operand::Int(0)]);
    let (round, after) = (code.block(), code.block());
    code.end(Exit::Jump(round), round);
    code.emit(BURN, &[], &[]);
    let term = code.int(Op::Call { function: each }, &[n.into()]);
    code.emit(Op::Add, &[sum], &[sum.into(), term]);
    code.emit(Op::Sub, &[n], &[n.into(), Operand::Int(1)]);
    code.end(Exit::Branch(n.into(), [round, after]), after);
    code.finish(module, &[sum.into()])
}

fn export(module: &mut Module, function: FuncId) {
    let name = format!("f{}", function.0);
    module.exports.push(Export {
        name,
        function,
        params: vec![TypeId::INT],
        results: vec![TypeId::INT],
    });
}

/// A module, and its exported function that sums squares.
fn squares() -> (Module, FuncId) {
    let mut module = module();
    let square = straight(&mut module, 1);
    let sum = summing(&mut module, square);
    export(&mut module, sum);
    (module, sum)
}

#[test]
fn a_small_program_starts_with_its_reachable_loops_compiled() {
    let (mut module, sum) = squares();
    let once = straight(&mut module, 1);
    export(&mut module, once);
    let unreachable = summing(&mut module, once);

    let program = load(&module, Some(Policy::Adaptive));
    let mut vm = vm(&program);
    assert_eq!(call(&mut vm, sum, &[3]).unwrap()[0], 14);
    assert!(!is_native(&program, sum), "a mere call waits for no compiler");
    vm.warm_up();
    assert_eq!(call(&mut vm, once, &[3]).unwrap()[0], 9);
    assert_eq!(
        [FuncId(0), sum, once, unreachable].map(|id| is_native(&program, id)),
        [true, true, false, false]
    );
}

#[test]
fn a_large_program_is_compiled_as_it_gets_hot() {
    let (mut module, sum) = squares();
    straight(&mut module, 30_000);
    let program = load(&module, Some(Policy::Adaptive));
    let mut vm = vm(&program);
    vm.warm_up();
    assert_eq!(call(&mut vm, sum, &[3]).unwrap()[0], 14);
    assert!(!is_native(&program, sum));

    let has_switched = (0..3_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        let was_native = is_native(&program, sum);
        assert_eq!(call(&mut vm, sum, &[1_000]).unwrap()[0], 333_833_500);
        was_native
    });
    assert!(has_switched);
}

#[test]
fn native_code_calls_a_function_that_is_too_large_for_it() {
    let mut module = module();
    let huge = straight(&mut module, 30_000);
    let sum = summing(&mut module, huge);
    let program = load(&module, Some(Policy::Eager));
    assert_eq!(call(&mut vm(&program), sum, &[2]).unwrap()[0], 1);
    assert_eq!([huge, sum].map(|id| is_native(&program, id)), [false, true]);
}

#[test]
fn threads_share_the_code() {
    let (module, sum) = squares();
    for policy in [Policy::Eager, Policy::Switching] {
        let program = load(&module, Some(policy));
        std::thread::scope(|threads| {
            for _ in 0..4 {
                threads.spawn(|| {
                    assert_eq!(call(&mut vm(&program), sum, &[1_000]).unwrap()[0], 333_833_500)
                });
            }
        });
        assert!(is_native(&program, FuncId(0)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn code_is_never_writable_and_goes_with_its_program() {
    let executable_bytes = || {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        assert!(!maps.contains(" rwx"));
        let size = |line: &str| {
            let (start, end) = line.split_once(' ').unwrap().0.split_once('-').unwrap();
            usize::from_str_radix(end, 16).unwrap() - usize::from_str_radix(start, 16).unwrap()
        };
        maps.lines().filter(|line| line.contains(" r-xp ")).map(size).sum::<usize>()
    };
    let (mut module, reloads) = (module(), 1_000);
    let square = straight(&mut module, 1);
    let before = executable_bytes();
    for _ in 0..reloads {
        let program = load(&module, Some(Policy::Eager));
        assert_eq!(call(&mut vm(&program), square, &[3]).unwrap()[0], 9);
        assert!(is_native(&program, square) && Arc::strong_count(&program) == 1);
    }
    // A leak would take a page each time. Other tests have some code of their own meanwhile.
    assert!(executable_bytes() < before + reloads * 4096 / 2);
}

#[test]
#[should_panic = "an engine serves only the program that owns it"]
fn an_engine_publishes_no_code_in_another_program() {
    let (module, sum) = squares();
    let (owner, other) = (load(&module, Some(Policy::Eager)), load(&module, None));
    owner.engine().unwrap().function_is_hot(&other, symbel_vm::abi::Mode::Unmetered, sum);
}

//! Recursion is limited by its depth alone, whatever the size of the frames or of the thread's stack.

use symbel_bytecode::{FuncId, Kind, Module, Op, Operand, Reg};
use symbel_jit::Policy;
use symbel_vm::{ErrorKind, Limits};

use crate::support::{BURN, Writer, call, is_native, load, module, vm};

const DESCEND: FuncId = FuncId(0);

/// A function that calls itself `n` times, with `locals` values live across each call.
fn recursion(locals: i64) -> Module {
    let (mut module, n) = (module(), Reg(0).into());
    let mut code = Writer::new(&[Kind::Int], &[Kind::Int]);
    code.emit(BURN, &[], &[]);
    let is_last = code.int(Op::Le, &[n, Operand::Int(0)]);
    code.return_if(is_last, &[Operand::Int(1)]);
    // A division stays on its side of the call.
    let locals: Vec<_> =
        (0..locals).map(|local| code.int(Op::Div, &[Operand::Int(1_000_003 * local), n])).collect();
    let fewer = code.int(Op::Sub, &[n, Operand::Int(1)]);
    let below = code.int(Op::Call { function: DESCEND }, &[fewer]);
    let sum = locals.into_iter().fold(below, |sum, local| code.int(Op::Add, &[sum, local]));
    code.finish(&mut module, &[sum]);
    module
}

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_recursion_fits_a_small_thread() {
    on_small_stack(|| {
        for (locals, levels) in [(0, 99_999), (50, 10_000), (2_200, 300)] {
            let [interpreted, native] =
                [None, Some(Policy::Eager)].map(|policy| load(&recursion(locals), policy));
            let expected = call(&mut vm(&interpreted), DESCEND, &[levels]).unwrap();
            assert_eq!(call(&mut vm(&native), DESCEND, &[levels]).unwrap(), expected);
            assert!(is_native(&native, DESCEND));
        }
    });
}

#[test]
fn depth_is_counted_exactly() {
    on_small_stack(|| {
        for depth in [1, 2, 30_000] {
            let [expected, eager, switching] = [None, Some(Policy::Eager), Some(Policy::Switching)]
                .map(|policy| {
                    let mut vm = vm(&load(&recursion(3), policy));
                    vm.set_limits(Limits { depth, ..Limits::default() });
                    let error = call(&mut vm, DESCEND, &[depth.into()]).unwrap_err();
                    (error, call(&mut vm, DESCEND, &[u64::from(depth) - 1]).unwrap())
                });
            assert_eq!(expected.0.kind(), ErrorKind::Depth);
            assert_eq!([&eager, &switching], [&expected; 2]);
        }
    });
}

#[test]
fn further_stacks_count_towards_the_memory_cap() {
    on_small_stack(|| {
        let mut vm = vm(&load(&recursion(50), Some(Policy::Eager)));
        vm.set_limits(Limits { memory: Some(8 << 20), ..Limits::default() });
        assert_eq!(call(&mut vm, DESCEND, &[90_000]).unwrap_err().kind(), ErrorKind::Memory);
        assert!(call(&mut vm, DESCEND, &[5_000]).is_ok());
    });
}

//! Rhai, which walks the syntax tree by default and has a bytecode machine called Grain.

use std::mem::ManuallyDrop;

use rhai::grain::{Compiler, Vm};
use rhai::{Engine, Scope};

/// Rhai recurses on the native stack, and a flood fill overflows the usual 8 MiB.
const STACK_BYTES: usize = 256 << 20;

/// Runs `source`, which finds its size in `N`.
pub fn run(compiled: bool, source: &str, size: &str) -> crate::Outcome {
    stacker::grow(STACK_BYTES, || evaluate(compiled, source, size))
}

fn evaluate(compiled: bool, source: &str, size: &str) -> crate::Outcome {
    let engine = ManuallyDrop::new(Engine::new());
    let mut scope = ManuallyDrop::new(Scope::new());
    scope.push_constant("N", size.parse::<i64>()?);
    let tree = engine.compile(source)?;
    if compiled {
        let program = Compiler::new().compile(&tree).into_shared();
        _ = Vm::new(&engine).eval_with_callbacks(&mut scope, &program)?;
    } else {
        engine.run_ast_with_scope(&mut scope, &tree)?;
    }
    Ok(())
}

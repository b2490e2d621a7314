//! The bytecode optimiser of Symbel. It runs once, above both engines.
//!
//! The result prints the same, fails with the same errors and traces, and passes the same `Burn`s in
//! the same order. It may use less: less memory, fewer levels of the depth limit, and none of the fuel
//! that a repeated pure library call would have charged by size.
//!
//! | folder | job |
//! |---|---|
//! | `ir` | functions in SSA form, and how they get there |
//! | `simplify` | the one forward pass that folds, numbers values and forwards memory |
//! | `passes` | the other rewrites of one function |
//! | `calls` | the call graph, inlining, devirtualisation and specialisation |
//! | `emit` | leaving SSA and laying out blocks |
//!
//! `pipeline` puts them in order. Nothing recurses, and whatever could outgrow its input has a budget.

#![forbid(unsafe_code)]

mod calls;
mod emit;
mod ir;
mod memory;
mod passes;
mod pipeline;
mod program;
mod simplify;

use symbel_bytecode::{FuncId, Function, InitialValue, Module, Op, Type, Verified};

/// Rewrites `module` to run faster and behave the same. The result passes verification.
pub fn optimise(module: Verified) -> Module {
    let functions = pipeline::run(&module);
    let mut module = module.into_module();
    install(&mut module, functions);
    module
}

/// Replaces the module's functions with those that are still needed, and closes the gaps in their ids.
fn install(module: &mut Module, functions: Vec<Option<Function>>) {
    let mut ids = Vec::with_capacity(functions.len());
    module.functions.clear();
    for function in functions {
        ids.push(FuncId::new(module.functions.len()));
        module.functions.extend(function);
    }
    let renumber = |id: &mut FuncId| *id = ids[id.index()];
    let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks);
    for instr in blocks.flat_map(|block| &mut block.instrs) {
        if let Op::Call { function } = &mut instr.op {
            renumber(function);
        }
    }
    let defaults = module.continuity.defaults.iter_mut().map(|default| &mut default.value);
    for value in module.initialisers.iter_mut().map(|it| &mut it.value).chain(defaults) {
        if let InitialValue::Computed(function) = value {
            renumber(function);
        }
    }
    for ty in &mut module.types {
        if let Type::Object(object) = ty {
            object.implements.iter_mut().flat_map(|given| &mut given.methods).for_each(renumber);
        }
    }
    module.tables.iter_mut().flat_map(|table| &mut table.functions).for_each(renumber);
    module.exports.iter_mut().for_each(|export| renumber(&mut export.function));
    module.tests.iter_mut().for_each(|test| renumber(&mut test.function));
}

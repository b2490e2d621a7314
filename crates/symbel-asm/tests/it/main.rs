//! Tests of the assembler that run no code. Those that do are under `tests/conformance/asm`.

mod errors;
mod exact;
mod hostile;
mod reference;

use symbel_bytecode::Module;
use symbel_syntax::{SourceFile, render};

fn assemble(text: &str) -> Result<Module, String> {
    match symbel_asm::assemble("test.dasm", text) {
        Ok(assembled) => Ok(assembled.module),
        Err(errors) => Err(render(&errors, &[SourceFile { name: "test.dasm", text }], false)),
    }
}

#[track_caller]
fn module(text: &str) -> Module {
    assemble(text).unwrap_or_else(|errors| panic!("{errors}"))
}

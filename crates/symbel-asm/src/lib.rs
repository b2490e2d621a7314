//! The assembler and disassembler for Symbel bytecode.
//!
//! A function is written in one of two dialects. In the *plain* one, types are inferred and a stack
//! passes parameters and results. The *typed* one spells the bytecode as it is, and is what
//! [`disassemble`] prints. Both take their instructions from the tables of `symbel-bytecode`.
//!
//! ```
//! let text = "func _Main {\n mov r0, 6\n mul r0, 7\n out r0\n}";
//! let module = symbel_asm::assemble("answer.dasm", text).unwrap().module;
//!
//! let exact = symbel_asm::disassemble(&module, |_| Some(text.to_owned()));
//! assert!(exact.contains("r1 = mul r0, 7"));
//! assert_eq!(symbel_asm::assemble("exact.dasm", &exact).unwrap().module, module);
//! ```

#![forbid(unsafe_code)]

mod data;
mod debug;
mod declarations;
mod disassemble;
mod errors;
mod exits;
mod labels;
mod names;
mod plain;
mod reference;
mod scope;
mod syntax;
mod typed;

pub use disassemble::disassemble;
pub use plain::mnemonics::mnemonics;
pub use reference::instruction_reference;
use symbel_bytecode::debug::DebugInfo;
use symbel_bytecode::{FuncId, Module, VerifyError, verify};
use symbel_syntax::{Diagnostic, MAX_SOURCE_BYTES, Span};

/// What [`assemble`] makes.
#[derive(Clone, Debug)]
pub struct Assembled {
    /// It has passed the verifier.
    pub module: Module,
    /// Whether it should be optimised like compiled source. An `#exact` file should not.
    pub optimise: bool,
}

/// Assembles the text of a `.dasm` file, which traces will call `path`.
///
/// The errors are in source order, and in file 0.
pub fn assemble(path: &str, text: &str) -> Result<Assembled, Vec<Diagnostic>> {
    assemble_with(path, text, |_, _| ()).map(|(assembled, ())| assembled)
}

/// [`assemble`], and what a debugger needs to know about the module as long as it is not optimised.
pub fn assemble_for_debugger(
    path: &str,
    text: &str,
) -> Result<(Assembled, DebugInfo), Vec<Diagnostic>> {
    assemble_with(path, text, debug::describe)
}

/// `describe` sees the scope once its module has passed the verifier.
fn assemble_with<T>(
    path: &str,
    text: &str,
    describe: impl FnOnce(&scope::Scope<'_>, &[Spans]) -> T,
) -> Result<(Assembled, T), Vec<Diagnostic>> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(vec![Diagnostic::error(Span::at(0), "this file is larger than 1 GiB")]);
    }
    let mut errors = errors::Errors::default();
    let mut file = syntax::parse(text, &mut errors);
    let mut scope = declarations::declare(path, text, &mut file, errors);
    let mut spans = vec![Spans::new(); file.functions.len()];

    if file.functions.iter().any(|function| function.signature.is_none()) {
        // Inference relies on the declarations, so they are verified before there is any code.
        match verify(scope.module.clone()) {
            Ok(declared) => plain::assemble(&mut scope, &declared, &file, &mut spans),
            Err(error) => scope.errors.push(locate(error, &file, &spans)),
        }
    }
    for (index, function) in file.functions.iter().enumerate() {
        if function.signature.is_some() {
            spans[index] = typed::assemble(&mut scope, FuncId::new(index), function);
        }
    }
    if !file.exact {
        let exported = declarations::export(&mut scope, &file, |index| !spans[index].is_empty());
        scope.errors.note(exported);
    }
    scope.errors.check()?;
    let verified = verify(scope.module).map_err(|error| vec![locate(error, &file, &spans)])?;
    scope.module = verified.into_module();
    let description = describe(&scope, &spans);
    Ok((Assembled { module: scope.module, optimise: !file.exact }, description))
}

/// Where each instruction of a function is written, and then its exit, by block.
type Spans = Vec<Vec<Span>>;

/// Points a refusal of the verifier at the text.
fn locate(error: VerifyError, file: &syntax::File<'_>, spans: &[Spans]) -> Diagnostic {
    let in_code = error.position.and_then(|at| {
        let span = spans.get(at.function.index())?.get(at.block.index())?.get(at.instr)?;
        let (_, problem) = error.message.split_once(&format!("`, block {}: ", at.block.0))?;
        Some(Diagnostic::error(*span, problem))
    });
    let in_data =
        || Diagnostic::error(Span::at(file.module.map_or(0, |data| data.start)), &error.message);
    in_code.unwrap_or_else(in_data).with_label("the verifier refuses this")
}

/// Runs one level of a recursion, on a new stretch of stack if this one is nearly full.
fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(256 << 10, 2 << 20, level)
}

//! What each mnemonic of the plain dialect means: a shorthand, a row of the opcode table, or a row of
//! the library.

use std::sync::LazyLock;

use foldhash::HashMap;
use symbel_bytecode::{Native, Op, OpInfo};

use super::Comparison::{self, Equal, Less, LessOrEqual, Unequal};
use crate::exits;

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    Shorthand(&'static Shorthand),
    Operation(&'static OpInfo),
    Library(Native),
}

/// An instruction that only the plain dialect has.
pub(crate) struct Shorthand {
    pub mnemonic: &'static str,
    pub operands: &'static str,
    pub doc: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// Another name for this operation.
    Alias(Op),
    Negate,
    Invert,
    Step(i64),
    Jump,
    JumpIf {
        comparison: Comparison,
        swapped: bool,
    },
    Push,
    Pop,
    Call,
    Return,
    Print,
}

const fn shorthand(
    mnemonic: &'static str,
    operands: &'static str,
    form: Form,
    doc: &'static str,
) -> Shorthand {
    Shorthand { mnemonic, operands, doc, form }
}

const fn jump_if(
    mnemonic: &'static str,
    comparison: Comparison,
    swapped: bool,
    doc: &'static str,
) -> Shorthand {
    shorthand(mnemonic, "a, b, label", Form::JumpIf { comparison, swapped }, doc)
}

pub(crate) static SHORTHANDS: &[Shorthand] = &[
    shorthand("mod", "dest, source", Form::Alias(Op::Rem), "The same as `rem`."),
    shorthand("neg", "dest", Form::Negate, "Flips the sign of a number or a vector."),
    shorthand("not", "dest", Form::Invert, "Flips every bit of an integer."),
    shorthand("inc", "dest", Form::Step(1), "Adds one to a number."),
    shorthand("dec", "dest", Form::Step(-1), "Takes one from a number."),
    shorthand("jmp", "label", Form::Jump, "Goes to the label."),
    jump_if("je", Equal, false, "Jumps if `a == b`."),
    jump_if("jne", Unequal, false, "Jumps if `a != b`."),
    jump_if("jl", Less, false, "Jumps if `a < b`."),
    jump_if("jle", LessOrEqual, false, "Jumps if `a <= b`."),
    jump_if("jg", Less, true, "Jumps if `a > b`."),
    jump_if("jge", LessOrEqual, true, "Jumps if `a >= b`."),
    shorthand("push", "source", Form::Push, "Puts a value on the stack."),
    shorthand("pop", "dest", Form::Pop, "Takes a value off the stack; with no `dest`, drops it."),
    shorthand(
        "call",
        "function",
        Form::Call,
        "Calls a function, whose arguments and results are on the stack.",
    ),
    shorthand("ret", "", Form::Return, "Returns, as the end of a function does."),
    shorthand("out", "values...", Form::Print, "Prints each value; `end` is a newline."),
];

static MEANINGS: LazyLock<HashMap<String, Meaning>> = LazyLock::new(|| {
    // Where two have one name, the later wins.
    let library =
        Native::ALL.iter().map(|&native| (key(&of_native(native)), Meaning::Library(native)));
    let operations = Op::TABLE.iter().map(|row| (key(row.mnemonic), Meaning::Operation(row)));
    let shorthands = SHORTHANDS.iter().map(|row| (key(row.mnemonic), Meaning::Shorthand(row)));
    library.chain(operations).chain(shorthands).collect()
});

/// Letter case does not count, and a dot is an underscore.
fn key(mnemonic: &str) -> String {
    mnemonic.to_ascii_lowercase().replace('.', "_")
}

pub(crate) fn lookup(mnemonic: &str) -> Option<Meaning> {
    MEANINGS.get(mnemonic).or_else(|| MEANINGS.get(&key(mnemonic))).copied()
}

/// The mnemonic of a library function: its name, with `__text_new` becoming `text.new`.
pub(crate) fn of_native(native: Native) -> String {
    let name = native.info().name.trim_start_matches('_');
    let is_receiver = |prefix: &str| {
        let mut names = Native::ALL.iter().filter_map(|other| other.info().name.split_once('.'));
        names.any(|(receiver, _)| receiver == prefix)
    };
    match name.split_once('_') {
        Some((receiver, rest)) if is_receiver(receiver) => format!("{receiver}.{rest}"),
        _ => name.to_owned(),
    }
}

/// Every mnemonic of the plain dialect, which has all of the typed one's, in alphabetical order.
pub fn mnemonics() -> Vec<String> {
    let fixed =
        SHORTHANDS.iter().map(|row| row.mnemonic).chain(Op::TABLE.iter().map(|row| row.mnemonic));
    let library = Native::ALL.iter().map(|&native| of_native(native));
    let mut all: Vec<_> = fixed.chain(exits::MNEMONICS).map(str::to_owned).chain(library).collect();
    all.sort();
    all.dedup();
    all
}

//! How each instruction is written, for errors and for the manual, straight from the tables.

use symbel_bytecode::library::Shape;
use symbel_bytecode::{Effect, Fault, Module, Native, Op, OpInfo, Slot};

use crate::exits;
use crate::plain::mnemonics::{SHORTHANDS, Shorthand, of_native};

const INTRODUCTION: &str = "\
# Instruction reference

This page is generated from the opcode and library tables: after changing one, run
`SYMBEL_BLESS=1 cargo test -p symbel-asm reference`. [Assembly](assembly.md) explains the notation.
";

/// The instruction reference, in Markdown.
pub fn instruction_reference() -> String {
    let shorthands =
        SHORTHANDS.iter().map(|row| vec![code(&usage_of_shorthand(row)), row.doc.to_owned()]);
    let exits = exits::MNEMONICS
        .iter()
        .zip(exits::FORMS)
        .map(|(name, (operands, doc))| vec![code(&format!("{name} {operands}")), doc.to_owned()]);
    let operations = Op::TABLE.iter().map(|row| {
        let args =
            join(row.args.iter().map(|&(name, slot)| format!("{name}: {}", slot_name(slot))));
        let results = join(row.results.iter().map(|&slot| slot_name(slot).to_owned()));
        vec![
            code(&head(row)),
            code(&args),
            code(&results),
            effect_name(row.effect).to_owned(),
            row.doc.trim().to_owned(),
        ]
    });
    let library = Native::ALL.iter().map(|&native| {
        let row = native.info();
        let params = join(row.params.iter().map(|param| {
            let default = param.default.map(|value| format!(" = {value}")).unwrap_or_default();
            format!("{}: {}{default}", param.name, shape_name(&param.shape))
        }));
        let results = join(row.results.iter().map(shape_name));
        vec![code(&of_native(native)), code(&params), code(&results), row.doc.trim().to_owned()]
    });
    let faults =
        Fault::ALL.iter().map(|fault| vec![code(&format!("{fault:?}")), fault.to_string()]);
    [
        INTRODUCTION.to_owned(),
        section("Shorthands", "Only plain functions have these.", &["Written", "Meaning"], shorthands),
        section("Exits", "Each block of a typed function ends in one of these.", &["Written", "Meaning"], exits),
        section(
            "Operations",
            "These are the VM's instructions. `ty` stands for the type in the angle brackets, and `leaf` for the kind of\n\
             the leaf that they name. Each `same` is one kind throughout an instruction, and so is each `vector`.",
            &["Mnemonic", "Reads", "Writes", "Effect", "Meaning"],
            operations,
        ),
        section("Faults", "These are the errors that `require` raises.", &["Name", "Message"], faults),
        section(
            "Library",
            "A plain function calls these by their mnemonics, and a typed one through `call_import`. A `bool` or a `word`\n\
             is an integer. An optional number takes two registers: 0 or 1, then the number.",
            &["Mnemonic", "Reads", "Writes", "Meaning"],
            library,
        ),
    ]
    .join("\n")
}

fn section(
    title: &str,
    lead: &str,
    columns: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let rows: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!(
        "## {title}\n\n{lead}\n\n| {} |\n|{}\n{rows}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    )
}

pub(crate) fn usage_of_shorthand(row: &Shorthand) -> String {
    format!("{} {}", row.mnemonic, row.operands).trim_end().to_owned()
}

pub(crate) fn usage_of_row(row: &OpInfo) -> String {
    usage(row.results.len(), &head(row), row.args.iter().map(|arg| arg.0))
}

pub(crate) fn usage_of_native(native: Native) -> String {
    let row = native.info();
    let results = row.results.iter().map(crate::plain::usual_leaves).sum();
    usage(results, &of_native(native), row.params.iter().map(|param| param.name))
}

fn usage<'a>(results: usize, head: &str, args: impl Iterator<Item = &'a str>) -> String {
    let dest = |number| if results == 1 { "dest".to_owned() } else { format!("dest{number}") };
    let operands = join((1..=results).map(dest).chain(args.map(str::to_owned)));
    format!("{head} {operands}").trim_end().to_owned()
}

/// The mnemonic with the names of its immediates.
pub(crate) fn head(row: &OpInfo) -> String {
    match row.immediates {
        [] => row.mnemonic.to_owned(),
        all => format!(
            "{}<{}>",
            row.mnemonic,
            join(all.iter().map(|immediate| immediate.0.to_owned()))
        ),
    }
}

pub(crate) fn shape_name(shape: &Shape) -> String {
    match shape {
        Shape::Is(ty) => Module::default().type_name(*ty),
        Shape::T => "T".to_owned(),
        Shape::V => "V".to_owned(),
        Shape::Array(item) => shape_name(item) + "[]",
        Shape::Optional(content) => shape_name(content) + "?",
        Shape::Map => "map<T, V>".to_owned(),
        Shape::Graph => "graph<T>".to_owned(),
        Shape::Action => "fn()".to_owned(),
    }
}

fn slot_name(slot: Slot) -> &'static str {
    match slot {
        Slot::Int => "int",
        Slot::Float => "float",
        Slot::String => "string",
        Slot::Vector => "vector",
        Slot::Lanes => "float...",
        Slot::AnyRef => "reference?",
        Slot::Same => "same",
        Slot::SameOrNull => "same?",
        Slot::Subject => "ty",
        Slot::SubjectOrNull => "ty?",
        Slot::Leaf => "leaf",
        Slot::Leaves => "leaf...",
        Slot::Params => "parameter...",
        Slot::Results => "result...",
    }
}

fn effect_name(effect: Effect) -> &'static str {
    match effect {
        Effect::Pure => "",
        Effect::Fails => "may fail",
        Effect::Reads => "reads",
        Effect::ReadsOrFails => "reads, may fail",
        Effect::Allocates => "allocates",
        Effect::Writes => "writes",
        Effect::Meters => "spends fuel",
        Effect::Calls => "calls",
    }
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{}`", text.trim_end()) }
}

fn join(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

//! The bytecode as a listing. An address is the position of an instruction or an exit in the whole module.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use symbel_bytecode::{BlockId, FuncId, Spelling};

use super::{Session, positions};
use crate::Answer;
use crate::transport::Request;
use crate::view::Target;

/// The address of the first instruction. Clients list those before an address too, which must have some.
const BASE: i64 = 0x10_0000;
/// The most instructions in one answer.
const MOST_INSTRUCTIONS: i64 = 10_000;

/// The address of the start of a statement.
pub fn address_of(target: &Target, statement: usize) -> String {
    let start = target.info.statements[statement];
    let blocks = &target.module().functions[start.function.index()].blocks[..start.block.index()];
    let before: usize = blocks.iter().map(|block| block.instrs.len() + 1).sum();
    spell(
        BASE + (target.first_addresses[start.function.index()] + before) as i64
            + i64::from(start.index),
    )
}

fn spell(address: i64) -> String {
    format!("{address:#x}")
}

fn parse(reference: &str) -> Answer<i64> {
    let address =
        reference.strip_prefix("0x").and_then(|digits| i64::from_str_radix(digits, 16).ok());
    address.ok_or_else(|| format!("`{reference}` is no address"))
}

fn locate(target: &Target, address: i64) -> Option<(FuncId, BlockId, u32)> {
    let position = usize::try_from(address.checked_sub(BASE)?).ok()?;
    let function = target.first_addresses.partition_point(|&first| first <= position) - 1;
    let mut rest = position - target.first_addresses[function];
    for (id, block) in (0..).map(BlockId).zip(&target.module().functions.get(function)?.blocks) {
        if rest <= block.instrs.len() {
            return Some((FuncId::new(function), id, rest as u32));
        }
        rest -= block.instrs.len() + 1;
    }
    None
}

/// The statement that the instruction at an address belongs to.
pub fn statement_at(target: &Target, reference: &str, offset: i64) -> Answer<usize> {
    let found = locate(target, parse(reference)?.saturating_add(offset));
    let statement =
        found.and_then(|(function, block, index)| target.info.statement_at(function, block, index));
    statement.ok_or_else(|| "no code with a source is at this address".to_owned())
}

pub fn disassemble(session: &Session, target: &Target, request: &Request) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Arguments {
        memory_reference: String,
        #[serde(default)]
        offset: i64,
        #[serde(default)]
        instruction_offset: i64,
        instruction_count: u32,
    }
    let arguments: Arguments = request.parse()?;
    let count =
        Some(i64::from(arguments.instruction_count)).filter(|&count| count <= MOST_INSTRUCTIONS);
    let count = count
        .ok_or_else(|| format!("at most {MOST_INSTRUCTIONS} instructions are listed at once"))?;
    let first = parse(&arguments.memory_reference)?
        .saturating_add(arguments.offset)
        .saturating_add(arguments.instruction_offset);
    let rows = (0..count).map(|index| row(session, target, first.saturating_add(index)));
    Ok(json!({ "instructions": rows.collect::<Vec<_>>() }))
}

fn row(session: &Session, target: &Target, address: i64) -> Json {
    let Some((id, block, index)) = locate(target, address) else {
        return json!({ "address": spell(address), "instruction": "", "presentationHint": "invalid" });
    };
    let (module, function) = (target.module(), &target.module().functions[id.index()]);
    let code = &function.blocks[block.index()];
    let text = code
        .instrs
        .get(index as usize)
        .map_or_else(|| module.exit(&code.exit), |instr| module.instr(instr));
    let label = if index == 0 { format!("b{}:", block.0) } else { String::new() };
    let mut row = json!({ "address": spell(address), "instruction": format!("{label:6}{text}"), "symbol": function.name });
    if let Some(statement) = target.info.statement_at(id, block, index) {
        let (start, file) = (target.info.statements[statement], target.routine_of(statement).file);
        let [line, column] =
            positions::for_client(target, session.client.origin, file, start.line, start.column);
        (row["location"], row["line"], row["column"]) =
            (session.source(target, file), line.into(), column.into());
    }
    row
}

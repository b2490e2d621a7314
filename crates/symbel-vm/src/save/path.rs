//! Spells the way to an object that cannot be saved, such as `world.enemies[3].sprite`.

use std::cell::Cell;

use symbel_bytecode::{GlobalId, Role, Type, TypeId, Verified};

use super::catalogue::{Catalogue, cell_content, offset, records, tag_words};
use crate::host::on_enough_stack;
use crate::object::{Call, Object, Value, View};

/// A longer path loses its middle.
const MOST_STEPS: usize = 16;

/// `chain` is the object, the one that refers to it, and so on up to one that a global refers to.
pub fn to<'a>(call: &Call<'a>, catalogue: &Catalogue<'_>, mut chain: Vec<Object<'a>>) -> String {
    let module = call.program.module();
    // The way through the scheduler's own objects would tell a reader nothing.
    let frame = chain.iter().skip(1).position(|it| catalogue.routine(it.ty()).is_some());
    chain.truncate(frame.map_or(chain.len(), |position| position + 2));
    chain.reverse();
    let mut path = String::new();
    if frame.is_none() {
        path = global_holding(call, chain[0].word()).unwrap_or_else(|| "?".to_owned());
    }
    for (index, pair) in chain.windows(2).enumerate() {
        if index < MOST_STEPS / 2 || index + MOST_STEPS / 2 >= chain.len() - 1 {
            path += &step(call, pair[0], pair[1].word()).unwrap_or_default();
        } else if index == MOST_STEPS / 2 {
            path += " ... ";
        }
    }
    let task = module.type_name(chain[0].ty());
    match path.strip_prefix('.').filter(|_| frame.is_some()) {
        None => format!("`{path}`"),
        Some(rest) if rest.starts_with('$') => format!("a job that waits in `{task}`"),
        Some(rest) => format!("`{rest}` in `{task}`"),
    }
}

fn global_holding(call: &Call<'_>, target: u64) -> Option<String> {
    let module = call.program.module();
    module.globals.iter().zip((0..).map(GlobalId)).find_map(|(global, id)| {
        (0..module.global_rows(id)).find_map(|row| {
            let symbol = if global.set.is_some() { row as u32 + 1 } else { 0 };
            let rest = within(module, global.ty, call.row_cells(id, symbol), target)?;
            let owner = match global.set.map(|set| &module.types[set.index()]) {
                Some(Type::Set(set)) => {
                    format!("{}.{}.", set.name.text, set.symbols[row].name.text)
                }
                _ => String::new(),
            };
            Some(format!("{owner}{}{rest}", global.name.text))
        })
    })
}

fn step<'a>(call: &Call<'a>, holder: Object<'a>, target: u64) -> Option<String> {
    let module = call.program.module();
    let search = |index: usize, value: Value<'_>, what: &str| {
        Some(format!("{what}[{index}]{}", within(module, value.ty(), value.cells(), target)?))
    };
    match holder.view(call.program) {
        View::Array(array) => array.iter().enumerate().find_map(|(at, item)| search(at, item, "")),
        View::Map(map) => map.iter().enumerate().find_map(|(at, (key, value))| {
            search(at, key, ".keys()").or_else(|| search(at, value, ".values()"))
        }),
        View::Record(_) => {
            let (cells, ty) = (holder.cells(call.program), &module.types[holder.ty().index()]);
            match cell_content(ty) {
                Some(content) => within(module, content, cells, target),
                None => among_fields(module, holder.ty(), cells, target),
            }
        }
        _ => None,
    }
}

fn within(module: &Verified, ty: TypeId, cells: &[Cell<u64>], target: u64) -> Option<String> {
    match &module.types[ty.index()] {
        declared if declared.is_reference() => (cells[0].get() == target).then(String::new),
        &Type::Optional(content) => {
            within(module, content, &cells[tag_words(module, ty)..], target)
        }
        _ => on_enough_stack(|| among_fields(module, ty, cells, target)),
    }
}

fn among_fields(module: &Verified, ty: TypeId, cells: &[Cell<u64>], target: u64) -> Option<String> {
    let (variants, layout) = records(module, ty);
    let declared = &module.types[ty.index()];
    let variant = if let Type::Enum(_) = declared { cells[0].get() as usize } else { 0 };
    let is_frame = matches!(declared, Type::Object(object) if object.role == Role::Task);
    variants.get(variant)?.fields.iter().enumerate().find_map(|(position, field)| {
        let rest = within(module, field.ty, &cells[offset(layout, variant, position)..], target)?;
        // A frame numbers the variables that share a name.
        let name = field.name.text.split_once('#').filter(|_| is_frame);
        Some(format!(".{}{rest}", name.map_or(&*field.name.text, |(name, _)| name)))
    })
}

//! What an instruction's time is charged to: the source functions that it lies in, and the library
//! function that it calls.

use std::collections::HashMap;

use symbel::bytecode::{Function, Instr, Module, Op, Provider, Site};

/// A function of the source or of the library.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame {
    pub name: String,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Origin {
    /// The path is empty without debug information.
    File(String),
    Library,
}

impl Frame {
    /// Where it comes from, for a person.
    pub fn source(&self) -> &str {
        match &self.origin {
            Origin::File(path) => path,
            Origin::Library => "(built in)",
        }
    }
}

/// The frames of a module, and its *places*: the lists of frames that one call of a bytecode function
/// stands for at some instruction, the outermost first.
#[derive(Default)]
pub struct Places {
    pub frames: Vec<Frame>,
    pub places: Vec<Vec<usize>>,
    frame_ids: HashMap<Frame, usize>,
    place_ids: HashMap<Vec<usize>, usize>,
}

impl Places {
    /// The number of the place of `instr`.
    pub fn of(&mut self, module: &Module, function: &Function, instr: &Instr) -> usize {
        let mut frames: Vec<_> =
            function.inlined_sites(instr.site).map(|site| frame_at(module, site)).collect();
        if function.sites.is_empty() {
            frames.push(Frame { name: function.name.clone(), origin: Origin::File(String::new()) });
        }
        frames.reverse();
        frames.extend(library_call(module, instr.op).map(library_frame));
        let place = frames.into_iter().map(|it| intern(&mut self.frames, &mut self.frame_ids, it));
        intern(&mut self.places, &mut self.place_ids, place.collect())
    }
}

fn intern<T: Clone + Eq + std::hash::Hash>(
    items: &mut Vec<T>,
    ids: &mut HashMap<T, usize>,
    item: T,
) -> usize {
    *ids.entry(item).or_insert_with_key(|item| {
        items.push(item.clone());
        items.len() - 1
    })
}

fn frame_at(module: &Module, site: &Site) -> Frame {
    let (name, file) = (&module.strings[site.function.index()], &module.files[site.file.index()]);
    if file.built_in {
        library_frame(name)
    } else {
        Frame { name: name.clone(), origin: Origin::File(file.path.clone()) }
    }
}

/// Drops the underscores that hide a name from scripts, and the suffix of an overload.
fn library_frame(name: &str) -> Frame {
    let name = name.trim_start_matches('_');
    let name = name.split_once("__").map_or(name, |(plain, _)| plain);
    Frame { name: name.to_owned(), origin: Origin::Library }
}

fn library_call(module: &Module, op: Op) -> Option<&str> {
    use Op::{Acos, Asin, Atan, Atan2, Cos, Exp, Log, Pow, Sin, Tan};
    match op {
        Op::CallImport { import } => Some(match &module.imports[import.index()].provider {
            Provider::Library(native) => native.info().name,
            Provider::Host(name) => name,
        }),
        Pow | Exp | Log | Sin | Cos | Tan | Asin | Acos | Atan | Atan2 => Some(op.info().mnemonic),
        _ => None,
    }
}

//! The names by which assembly refers to the entries of a module.
//!
//! The assembler looks a name up here, and the disassembler asks here whether a name would lead back
//! to its entry, so the two cannot disagree.

use foldhash::HashMap;
use symbel_bytecode::{Immediate, Module, StringId, Type, TypeId};

#[derive(Default)]
pub(crate) struct Names {
    /// By sort of immediate. `None` stands for several entries.
    entries: HashMap<usize, HashMap<String, Option<u32>>>,
    /// The first id of each type that is spelt from its parts.
    composed: HashMap<Type, TypeId>,
    /// The first id of each string.
    strings: HashMap<String, StringId>,
}

impl Names {
    pub fn of(module: &Module) -> Names {
        use Immediate::{Fault, FuncId, GlobalId, ImportId, TableId};
        let mut names = Names::default();
        for sort in [FuncId, GlobalId, ImportId, TableId, Fault] {
            for (id, name) in (0..).map_while(|id| Some((id, module.entry_name(sort, id)?))) {
                names.add(sort, name, id);
            }
        }
        (0..module.types.len()).for_each(|index| names.add_type(module, TypeId::new(index)));
        for (index, string) in module.strings.iter().enumerate() {
            names.add_string(string, StringId::new(index));
        }
        names
    }

    pub fn add(&mut self, sort: Immediate, name: String, id: u32) {
        let is_primitive =
            |id: u32| sort == Immediate::TypeId && id < Type::PRIMITIVES.len() as u32;
        let entry = self.entries.entry(sort as usize).or_default().entry(name);
        entry.and_modify(|first| *first = first.filter(|&id| is_primitive(id))).or_insert(Some(id));
    }

    pub fn add_type(&mut self, module: &Module, id: TypeId) {
        match &module.types[id.index()] {
            ty @ (Type::Array(_) | Type::Optional(_) | Type::Map(..) | Type::Graph(_)) => {
                self.composed.entry(ty.clone()).or_insert(id);
            }
            _ => self.add(Immediate::TypeId, module.type_name(id), id.0),
        }
    }

    pub fn add_string(&mut self, text: &str, id: StringId) {
        self.strings.entry(text.to_owned()).or_insert(id);
    }

    /// The entry called `name`; `Some(None)` if there are several.
    pub fn entry(&self, sort: Immediate, name: &str) -> Option<Option<u32>> {
        self.entries.get(&(sort as usize))?.get(name).copied()
    }

    pub fn all(&self, sort: Immediate) -> impl Iterator<Item = &String> {
        self.entries.get(&(sort as usize)).into_iter().flat_map(|entries| entries.keys())
    }

    pub fn composed(&self, ty: &Type) -> Option<TypeId> {
        self.composed.get(ty).copied()
    }

    pub fn string(&self, text: &str) -> Option<StringId> {
        self.strings.get(text).copied()
    }
}

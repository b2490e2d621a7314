//! A whole program: its types, globals, functions, and what it takes from and offers to the host.

use serde::{Deserialize, Serialize};

use crate::continuity::Continuity;
use crate::{FileId, FuncId, Function, GlobalId, Name, Native, Operand, Type, TypeId};

/// The names of the exports that the VM itself calls.
pub mod entry {
    /// `()`: the start of the program. For a task, it spawns it.
    pub const MAIN: &str = "main";
    /// `(float dt)`: runs each due job once. A program that has no jobs and no time has none.
    pub const TICK: &str = "$tick";
    /// `() -> int`: how many jobs have not ended. It comes with [`TICK`].
    pub const JOB_COUNT: &str = "$job_count";
    /// `(job, int most) -> bool`: starts over the job's states that a restore has left without a
    /// routine, and tells whether all could. It comes with [`TICK`].
    pub const MEND: &str = "$mend";
    /// `()`: runs after a reload or a restore, if the program declares it.
    pub const RELOADED: &str = "reloaded";
}

/// A program, not yet verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Module {
    /// Starts with [`Type::PRIMITIVES`].
    pub types: Vec<Type>,
    /// String constants, and the function names of sites.
    pub strings: Vec<String>,
    /// The word literals, all different, starting with the empty word.
    pub words: Vec<String>,
    /// Global variables and the fields of symbols.
    pub globals: Vec<Global>,
    /// Run in this order before anything else.
    pub initialisers: Vec<Initialiser>,
    /// The library and host functions that it calls.
    pub imports: Vec<Import>,
    /// Its code.
    pub functions: Vec<Function>,
    /// The methods of sets.
    pub tables: Vec<Table>,
    /// The functions that the host may call.
    pub exports: Vec<Export>,
    /// Its `test` blocks, if it was compiled with them.
    pub tests: Vec<Test>,
    /// The files that sites name; empty without debug information.
    pub files: Vec<SourceFile>,
    /// What saves and reloads need beyond its types.
    pub continuity: Continuity,
}

impl Default for Module {
    fn default() -> Module {
        Module {
            types: Type::PRIMITIVES.to_vec(),
            strings: Vec::new(),
            words: vec![String::new()],
            globals: Vec::new(),
            initialisers: Vec::new(),
            imports: Vec::new(),
            functions: Vec::new(),
            tables: Vec::new(),
            exports: Vec::new(),
            tests: Vec::new(),
            files: Vec::new(),
            continuity: Continuity::default(),
        }
    }
}

impl Module {
    /// The export called `name`.
    pub fn export(&self, name: &str) -> Option<&Export> {
        self.exports.iter().find(|export| export.name == name)
    }

    /// How many symbols `set` has; 0 if it is no set.
    pub fn symbol_count(&self, set: TypeId) -> usize {
        match self.types.get(set.index()) {
            Some(Type::Set(set)) => set.symbols.len(),
            _ => 0,
        }
    }

    /// Whether `object` is an object type that implements `interface`, and through which functions.
    pub fn implementation(&self, object: TypeId, interface: TypeId) -> Option<&[FuncId]> {
        let Type::Object(object) = self.types.get(object.index())? else { return None };
        object
            .implements
            .iter()
            .find(|given| given.interface == interface)
            .map(|given| &given.methods[..])
    }

    /// `ty` as a script spells it, shortened where it nests deeply.
    pub fn type_name(&self, ty: TypeId) -> String {
        self.spell(ty, 8)
    }

    fn spell(&self, ty: TypeId, depth: u32) -> String {
        let (Some(ty), Some(depth)) = (self.types.get(ty.index()), depth.checked_sub(1)) else {
            return "...".to_owned();
        };
        match ty {
            Type::Array(item) => format!("{}[]", self.spell(*item, depth)),
            Type::Optional(content) => format!("{}?", self.spell(*content, depth)),
            Type::Map(key, value) => {
                format!("map<{}, {}>", self.spell(*key, depth), self.spell(*value, depth))
            }
            Type::Graph(key) => format!("graph<{}>", self.spell(*key, depth)),
            Type::Flags { set, .. } => format!("flags<{}>", self.spell(*set, depth)),
            _ => {
                ty.name().map_or_else(|| format!("{ty:?}").to_lowercase(), |name| name.text.clone())
            }
        }
    }
}

/// A global variable, or a *column*: one field of every symbol of a set.
///
/// It is all zero until it is initialised, so its reference leaves are read as nullable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    /// For a column, the name of the field.
    pub name: Name,
    /// The type of one value.
    pub ty: TypeId,
    /// For a column, the set whose ids index it.
    pub set: Option<TypeId>,
    /// Whether code may write it. If not, only initialisers do, so it is constant during any call.
    pub mutable: bool,
    /// Whether it belongs to the scheduler, so that a snapshot leaves it alone.
    pub internal: bool,
}

/// Gives a global, or one symbol's entry of a column, its first value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Initialiser {
    /// What it sets. No other initialiser sets the same.
    pub global: GlobalId,
    /// The id of the symbol; 0 unless the global is a column.
    pub symbol: u32,
    /// Where the value comes from.
    pub value: InitialValue,
}

/// Where the value of an [`Initialiser`] comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InitialValue {
    /// One constant for each leaf.
    Constant(Vec<Operand>),
    /// The results of a function without parameters.
    Computed(FuncId),
}

/// A function outside the module, with the types that this module uses it at.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Import {
    /// Who implements it.
    pub provider: Provider,
    /// Its parameters, the receiver first.
    pub params: Vec<TypeId>,
    /// Its results.
    pub results: Vec<TypeId>,
}

/// Who implements an [`Import`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Provider {
    /// The VM's library.
    Library(Native),
    /// The host, under this name. It may do anything, calls back into the script included.
    Host(String),
}

/// One method of a set: a function for each symbol, all with one signature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The name of the method.
    pub name: String,
    /// The set.
    pub set: TypeId,
    /// The method's parameters. Each function takes the symbol's id before them.
    pub params: Vec<TypeId>,
    /// The method's results.
    pub results: Vec<TypeId>,
    /// In id order.
    pub functions: Vec<FuncId>,
}

/// A function that the host may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// What the host asks for.
    pub name: String,
    /// Its code.
    pub function: FuncId,
    /// Its parameters.
    pub params: Vec<TypeId>,
    /// Its results.
    pub results: Vec<TypeId>,
}

/// A `test` block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// Its title.
    pub name: String,
    /// Its code, which takes and returns nothing.
    pub function: FuncId,
    /// The file that declares it.
    pub file: FileId,
}

/// A file that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceFile {
    /// As errors name it.
    pub path: String,
    /// Whether it is part of the built-in library, whose frames traces leave out.
    pub built_in: bool,
}

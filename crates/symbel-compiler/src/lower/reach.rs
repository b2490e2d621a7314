//! Which functions can call which, in a module whose types are still apart from it.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::{
    FuncId, Implementation, Module, Native, Op, Provider, TableId, Type, TypeId,
};

/// What a call names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Function(FuncId),
    Method(TypeId, u32),
    Table(TableId),
    Import(usize),
}

impl Target {
    fn of(op: Op) -> Option<Target> {
        Some(match op {
            Op::Call { function } => Target::Function(function),
            Op::CallMethod { ty, method } => Target::Method(ty, method),
            Op::CallTable { table } => Target::Table(table),
            Op::CallImport { import } => Target::Import(import.index()),
            _ => return None,
        })
    }
}

fn implementations(ty: &Type) -> impl Iterator<Item = (Target, FuncId)> {
    let implements: &[Implementation] =
        if let Type::Object(it) = ty { &it.implements } else { &[] };
    implements.iter().flat_map(|given| {
        (0..)
            .map(|method| Target::Method(given.interface, method))
            .zip(given.methods.iter().copied())
    })
}

/// For each function, whether a call of it can lead to an operation that passes `is_sought`, by way of
/// `functions` alone and with no import between.
pub(super) fn callers_of(
    module: &Module,
    types: &[Type],
    functions: impl Iterator<Item = FuncId>,
    is_sought: impl Fn(Op) -> bool,
) -> Vec<bool> {
    let mut unvisited = Vec::new();
    let mut callers: HashMap<Target, Vec<Target>> = HashMap::default();
    let mut link = |callee, caller| callers.entry(callee).or_default().push(caller);
    for id in functions {
        let function = &module.functions[id.index()];
        unvisited
            .extend(function.instrs().any(|it| is_sought(it.op)).then_some(Target::Function(id)));
        let callees = function.instrs().filter_map(|instr| Target::of(instr.op));
        callees.for_each(|callee| link(callee, Target::Function(id)));
    }
    for (method, function) in types.iter().flat_map(implementations) {
        link(Target::Function(function), method);
    }
    for (table, id) in module.tables.iter().zip((0..).map(TableId)) {
        table.functions.iter().for_each(|&it| link(Target::Function(it), Target::Table(id)));
    }

    let mut leads_there = vec![false; module.functions.len()];
    while let Some(target) = unvisited.pop() {
        if let Target::Function(id) = target {
            leads_there[id.index()] = true;
        }
        unvisited.extend(callers.remove(&target).unwrap_or_default());
    }
    leads_there
}

/// Each function that the roots can reach when they run in order, with the label of the first that can.
///
/// A method is reached only once it has been called and an object of its class has been made.
pub(super) fn first_reached(
    module: &Module,
    types: &[Type],
    roots: impl Iterator<Item = (usize, FuncId)>,
) -> Vec<(FuncId, usize)> {
    let mut reached = Vec::new();
    let mut called = HashSet::default();
    let mut made = HashSet::default();
    let mut uncalled: HashMap<Target, Vec<Target>> = HashMap::default();
    let mut unvisited = Vec::new();
    for (label, root) in roots {
        unvisited.push(Target::Function(root));
        while let Some(target) = unvisited.pop() {
            if !called.insert(target) {
                continue;
            }
            match target {
                Target::Method(..) => {
                    unvisited.extend(uncalled.remove(&target).unwrap_or_default())
                }
                Target::Table(table) => {
                    let functions = &module.tables[table.index()].functions;
                    unvisited.extend(functions.iter().copied().map(Target::Function));
                }
                Target::Import(import) => {
                    let import = &module.imports[import];
                    if import.provider == Provider::Library(Native::Protect) {
                        unvisited.push(Target::Method(import.params[0], 0));
                    }
                }
                Target::Function(id) => {
                    reached.push((id, label));
                    for instr in module.functions[id.index()].instrs() {
                        unvisited.extend(Target::of(instr.op));
                        let Op::New { ty } = instr.op else { continue };
                        let is_first = made.insert(ty);
                        for (method, function) in
                            implementations(&types[ty.index()]).filter(|_| is_first)
                        {
                            let list = if called.contains(&method) {
                                &mut unvisited
                            } else {
                                uncalled.entry(method).or_default()
                            };
                            list.push(Target::Function(function));
                        }
                    }
                }
            }
        }
    }
    reached
}

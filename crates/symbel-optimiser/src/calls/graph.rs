//! Which function may call which.

use symbel_bytecode::library::Access;
use symbel_bytecode::{FuncId, InitialValue, Module, Op, Type, TypeId};

use crate::program::Program;

/// Its nodes are the functions, then the set tables, then the types.
pub struct CallGraph {
    first_table: usize,
    /// What each node may run. For an interface, that is every implementation.
    calls: Vec<Vec<u32>>,
    /// For each function, the types that it makes. Their methods may come to be inlined into it.
    makes: Vec<Vec<u32>>,
    /// For each function, how many instructions call it by name.
    pub call_counts: Vec<u32>,
}

impl CallGraph {
    pub fn new(program: &Program) -> CallGraph {
        let module = program.module;
        let first_table = module.functions.len();
        let first_type = first_table + module.tables.len();
        let type_node = |ty: TypeId| first_type as u32 + ty.0;
        let mut calls = vec![Vec::new(); first_type + module.types.len()];
        let mut makes = vec![Vec::new(); first_table];
        let mut call_counts = vec![0; first_table];
        for (node, function) in module.functions.iter().enumerate() {
            for instr in function.instrs() {
                match instr.op {
                    Op::Call { function } => {
                        calls[node].push(function.0);
                        call_counts[function.index()] += 1;
                    }
                    Op::CallTable { table } => calls[node].push(first_table as u32 + table.0),
                    Op::CallMethod { ty, .. } => calls[node].push(type_node(ty)),
                    Op::CallImport { import } if program.access(import) == Access::Anything => {
                        let params = &module.imports[import.index()].params;
                        calls[node].extend(params.iter().copied().map(type_node));
                    }
                    Op::New { ty } => makes[node].push(type_node(ty)),
                    _ => {}
                }
            }
        }
        for (table, node) in module.tables.iter().zip(first_table..) {
            calls[node].extend(table.functions.iter().map(|function| function.0));
        }
        for (ty, node) in module.types.iter().zip(first_type..) {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                for owner in [node, type_node(given.interface) as usize] {
                    calls[owner].extend(given.methods.iter().map(|function| function.0));
                }
            }
        }
        CallGraph { first_table, calls, makes, call_counts }
    }

    /// The functions that `roots` lead to, each after its callees unless they are in a cycle with it.
    pub fn bottom_up(&self, roots: impl Iterator<Item = FuncId>) -> Vec<FuncId> {
        self.postorder(roots, &self.makes)
    }

    /// For each function, whether it may run while the globals are being initialised.
    pub fn runs_early(&self, module: &Module) -> Vec<bool> {
        let mut early = vec![false; self.first_table];
        for function in self.postorder(initialisers(module), &[]) {
            early[function.index()] = true;
        }
        early
    }

    fn postorder(&self, roots: impl Iterator<Item = FuncId>, extra: &[Vec<u32>]) -> Vec<FuncId> {
        let edges = |node: u32| {
            let extra = extra.get(node as usize).map_or(&[][..], Vec::as_slice);
            (node, self.calls[node as usize].iter().chain(extra))
        };
        let mut seen = vec![false; self.calls.len()];
        let mut visit = |node: u32| !std::mem::replace(&mut seen[node as usize], true);
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in roots {
            path.extend(visit(root.0).then(|| edges(root.0)));
            while let Some((node, rest)) = path.last_mut() {
                if let Some(&next) = rest.find(|&&next| visit(next)) {
                    path.push(edges(next));
                } else {
                    order.extend(((*node as usize) < self.first_table).then_some(FuncId(*node)));
                    path.pop();
                }
            }
        }
        order
    }
}

/// The functions that compute first values, in the order that they run.
pub fn initialisers(module: &Module) -> impl Iterator<Item = FuncId> {
    module.initialisers.iter().filter_map(|initialiser| match initialiser.value {
        InitialValue::Computed(function) => Some(function),
        InitialValue::Constant(_) => None,
    })
}

/// The functions that may be called other than by name.
///
/// That is every method of every type: a save or a reload may bring objects that this code never makes.
pub fn roots(module: &Module) -> impl Iterator<Item = FuncId> {
    let implementations = module.types.iter().flat_map(|ty| match ty {
        Type::Object(object) => &object.implements[..],
        _ => &[],
    });
    initialisers(module)
        .chain(module.continuity.functions())
        .chain(module.exports.iter().map(|export| export.function))
        .chain(module.tests.iter().map(|test| test.function))
        .chain(module.tables.iter().flat_map(|table| table.functions.iter().copied()))
        .chain(implementations.flat_map(|given| given.methods.iter().copied()))
}

//! Which function may call which.

use smallvec::SmallVec;
use symbel_bytecode::library::Access;
use symbel_bytecode::{FuncId, InitialValue, Module, Op, Type, TypeId, Verified};

use crate::program::{Program, Turn};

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

/// Functions that lead to each other, or one that is in no cycle.
pub struct Group {
    /// Each comes after its callees, as far as the cycles allow.
    pub functions: SmallVec<[FuncId; 4]>,
    /// Above that of every other group that it leads to.
    pub level: u32,
}

/// A node on the path of the search for groups.
struct Visit {
    node: usize,
    number: u32,
    next_edge: usize,
    /// How many nodes were waiting for a group when the search came here.
    waiting: usize,
    /// The highest level that was met below it.
    level: u32,
}

const UNSEEN: u32 = 0;
const GROUPED: u32 = u32::MAX;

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

    /// The functions that `roots` lead to, each group after those that it leads to.
    pub fn bottom_up(&self, roots: impl Iterator<Item = FuncId>) -> Vec<Group> {
        self.groups(roots, &self.makes)
    }

    /// For each function, the first turn in which it may run.
    pub fn first_turns(&self, module: &Verified) -> Vec<Turn> {
        let (mut turns, mut waiting) = (vec![Turn::LATER; self.calls.len()], Vec::new());
        for (turn, initialiser) in Turn::of_initialisers(module) {
            let InitialValue::Computed(function) = initialiser.value else { continue };
            waiting.push(function.0);
            while let Some(node) = waiting.pop() {
                if turn < turns[node as usize] {
                    turns[node as usize] = turn;
                    waiting.extend(&self.calls[node as usize]);
                }
            }
        }
        turns.truncate(self.first_table);
        turns
    }

    /// Tarjan's search for strongly connected components, with each one's members in postorder.
    fn groups(&self, roots: impl Iterator<Item = FuncId>, extra: &[Vec<u32>]) -> Vec<Group> {
        let edge = |node: usize, index: usize| {
            let calls = &self.calls[node];
            calls.get(index).or_else(|| extra.get(node)?.get(index - calls.len())).copied()
        };
        // For each node, the least number of those without a group that it is known to lead to.
        let mut lowest = vec![UNSEEN; self.calls.len()];
        let mut levels = vec![0; self.calls.len()];
        let (mut groups, mut waiting, mut path) = (Vec::new(), Vec::new(), Vec::new());
        let mut numbers = 1..;
        let mut enter = |node: usize, lowest: &mut [u32], waiting: usize| {
            lowest[node] = numbers.next().unwrap_or_default();
            Visit { node, number: lowest[node], next_edge: 0, waiting, level: 0 }
        };
        for root in roots {
            if lowest[root.index()] == UNSEEN {
                path.push(enter(root.index(), &mut lowest, 0));
            }
            while let Some(visit) = path.last_mut() {
                match edge(visit.node, visit.next_edge).map(|next| next as usize) {
                    // The edge is looked at again on the way back.
                    Some(next) if lowest[next] == UNSEEN => {
                        path.push(enter(next, &mut lowest, waiting.len()));
                    }
                    Some(next) => {
                        lowest[visit.node] = lowest[visit.node].min(lowest[next]);
                        visit.level = visit.level.max(levels[next]);
                        visit.next_edge += 1;
                    }
                    None => {
                        waiting.push(visit.node);
                        levels[visit.node] = visit.level;
                        if lowest[visit.node] == visit.number {
                            let (members, level) = (&waiting[visit.waiting..], visit.level + 1);
                            for &member in members {
                                (lowest[member], levels[member]) = (GROUPED, level);
                            }
                            let members = waiting.drain(visit.waiting..);
                            let functions = members.filter(|&node| node < self.first_table);
                            let functions = functions.map(FuncId::new).collect();
                            groups.push(Group { functions, level });
                        }
                        path.pop();
                    }
                }
            }
        }
        groups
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

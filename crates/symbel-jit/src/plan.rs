//! Chooses the functions that are compiled together.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::analysis::Cfg;
use symbel_bytecode::{FuncId, Function, InitialValue, Module, Op, Type, TypeId};

/// The most instructions that a program waits for before it starts.
const UP_FRONT: usize = 2_000;
/// A program with more instructions than this is not even searched for them.
const SMALL_PROGRAM: usize = 20_000;
/// The most instructions that hot functions wait for besides their own.
const COMPANY: usize = 1_000;

/// Who may call whom.
pub struct CallGraph {
    implementations: HashMap<(TypeId, u32), Vec<FuncId>>,
}

impl CallGraph {
    /// The calls of `module`.
    pub fn new(module: &Module) -> CallGraph {
        let mut implementations: HashMap<_, Vec<_>> = HashMap::default();
        for ty in &module.types {
            let Type::Object(object) = ty else { continue };
            for given in &object.implements {
                for (method, &function) in (0..).zip(&given.methods) {
                    implementations.entry((given.interface, method)).or_default().push(function);
                }
            }
        }
        CallGraph { implementations }
    }

    /// The functions that an operation may call.
    fn callees<'a>(&'a self, module: &'a Module, op: &'a Op) -> &'a [FuncId] {
        let of_method =
            |ty, method| self.implementations.get(&(ty, method)).map_or(&[][..], Vec::as_slice);
        match op {
            Op::Call { function } => std::slice::from_ref(function),
            Op::CallTable { table } => &module.tables[table.index()].functions,
            &Op::CallMethod { ty, method } => of_method(ty, method),
            // An import that is given a function value is likely to call it.
            Op::CallImport { import } => {
                module.imports[import.index()].params.first().map_or(&[], |&ty| of_method(ty, 0))
            }
            _ => &[],
        }
    }

    /// `roots` and all that they may call, nearest first, short of what `admit` refuses.
    fn reach(
        &self,
        module: &Module,
        roots: impl Iterator<Item = FuncId>,
        mut admit: impl FnMut(FuncId) -> bool,
    ) -> Vec<FuncId> {
        let mut seen = HashSet::default();
        let mut reached: Vec<_> = roots.filter(|&root| seen.insert(root)).collect();
        let mut expanded = HashSet::default();
        let mut next = 0;
        while let Some(function) = reached.get(next) {
            for instr in module.functions[function.index()].instrs() {
                let callees = self.callees(module, &instr.op);
                if !callees.is_empty() && expanded.insert(instr.op) {
                    reached.extend(
                        callees.iter().filter(|&&callee| seen.insert(callee) && admit(callee)),
                    );
                }
            }
            next += 1;
        }
        reached
    }

    /// The `hot` functions and their callees, as far as those are `wanted` and do not hold them up long.
    pub fn company(
        &self,
        module: &Module,
        hot: impl Iterator<Item = FuncId>,
        wanted: impl Fn(FuncId) -> bool,
    ) -> Vec<FuncId> {
        let mut room = COMPANY;
        let mut fits = |id: FuncId| {
            room.checked_sub(size(&module.functions[id.index()])).map(|left| room = left).is_some()
        };
        self.reach(module, hot, |callee| wanted(callee) && fits(callee))
    }
}

/// What is worth compiling before a program starts: nothing, unless all that may repeat is small.
pub fn up_front(module: &Module) -> Vec<FuncId> {
    if module.functions.iter().map(size).sum::<usize>() > SMALL_PROGRAM {
        return Vec::new();
    }
    let graph = CallGraph::new(module);
    let initialisers =
        module.initialisers.iter().filter_map(|initialiser| match initialiser.value {
            InitialValue::Computed(function) => Some(function),
            InitialValue::Constant(_) => None,
        });
    let exports = module.exports.iter().map(|export| export.function);
    let tests = module.tests.iter().map(|test| test.function);
    let reachable = graph.reach(module, exports.chain(tests).chain(initialisers), |_| true);

    // Most of the scheduler's loops seldom run, so the built-in library waits until it is hot.
    let is_own = |id: FuncId| !is_built_in(module, &module.functions[id.index()]);
    let repeating = reachable
        .into_iter()
        .filter(|&id| is_own(id) && repeats(id, &module.functions[id.index()]));
    let chosen = graph.reach(module, repeating, is_own);
    let total: usize = chosen.iter().map(|id| size(&module.functions[id.index()])).sum();
    if total <= UP_FRONT { chosen } else { Vec::new() }
}

fn is_built_in(module: &Module, function: &Function) -> bool {
    let own_site = function.sites.iter().find(|site| site.caller.is_none());
    own_site.is_some_and(|site| module.files[site.file.index()].built_in)
}

/// How many instructions and exits a function has.
fn size(function: &Function) -> usize {
    function.blocks.iter().map(|block| block.instrs.len() + 1).sum()
}

/// Whether a function loops or calls itself.
fn repeats(id: FuncId, function: &Function) -> bool {
    let cfg = Cfg::of(function);
    let turns_back =
        |&block| cfg.successors(block).iter().any(|&next| cfg.rank(next) <= cfg.rank(block));
    cfg.order().iter().any(turns_back)
        || function.instrs().any(|instr| instr.op == Op::Call { function: id })
}

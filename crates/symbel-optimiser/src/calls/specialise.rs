//! Copies a function for the exact types of the closures and objects that a call passes it, so that
//! the copy's calls through them become direct. This is how a comparison gets inlined into `sort`.

use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::{FuncId, Function, Kind, Op};

use super::Callees;
use crate::ir::{Body, Budget};
use crate::program::Program;

const MAX_SIZE: usize = 1000;
const BASE_BUDGET: usize = 20_000;

/// A function, and narrower kinds for some of its parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub original: FuncId,
    params: SmallVec<[(usize, Kind); 2]>,
}

impl Variant {
    /// Its code, not yet simplified.
    pub fn body(&self, callees: &Callees) -> Option<Body> {
        let mut body = callees.get(self.original)?.body.unpack();
        for &(position, kind) in &self.params {
            body.kinds[body.blocks[0].params[position].index()] = kind;
        }
        Some(body)
    }
}

/// The copies that were asked for. Their ids follow those of the module's functions.
pub struct Variants {
    first: usize,
    all: Vec<Variant>,
    ids: HashMap<Variant, FuncId>,
    budget: Budget,
}

impl Variants {
    pub fn new(program: &Program) -> Variants {
        let functions = &program.module.functions;
        let size: usize =
            functions.iter().flat_map(|f| &f.blocks).map(|block| block.instrs.len()).sum();
        let budget = Budget(BASE_BUDGET + size / 2);
        Variants { first: functions.len(), all: Vec::new(), ids: HashMap::default(), budget }
    }

    pub fn get(&self, function: FuncId) -> Option<&Variant> {
        self.all.get(function.index().checked_sub(self.first)?)
    }

    /// Points the calls of `caller` at copies, and shows `visit` where each of its calls goes.
    pub fn redirect_calls(
        &mut self,
        program: &Program,
        callees: &Callees,
        caller: &mut Function,
        mut visit: impl FnMut(FuncId),
    ) {
        for call in caller.blocks.iter_mut().flat_map(|block| &mut block.instrs) {
            let Op::Call { function } = &mut call.op else { continue };
            if let Some(callee) = callees.get(*function).filter(|callee| callee.size <= MAX_SIZE)
                && let params = callee.narrowed_by(program, &caller.registers, &call.args).collect()
                && let Some(copy) = self.id_of(Variant { original: *function, params }, callee.size)
            {
                *function = copy;
            }
            visit(*function);
        }
    }

    fn id_of(&mut self, variant: Variant, size: usize) -> Option<FuncId> {
        if variant.params.is_empty() {
            return None;
        }
        self.ids.get(&variant).copied().or_else(|| {
            self.budget.spend(size)?;
            let id = FuncId::new(self.first + self.all.len());
            self.all.push(variant.clone());
            self.ids.insert(variant, id);
            Some(id)
        })
    }
}

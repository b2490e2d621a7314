//! Copies a function for the exact types of the closures and objects that a call passes it, so that
//! the copy's calls through them become direct. This is how a comparison gets inlined into `sort`.

use foldhash::HashMap;
use smallvec::SmallVec;
use symbel_bytecode::{FuncId, Kind, Op};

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
        let mut body = callees.get(self.original)?.body.clone();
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

    /// Points the calls of `body` at copies. No pass may follow that asks what a call does.
    pub fn redirect_calls(&mut self, program: &Program, callees: &Callees, body: &mut Body) {
        for index in 0..body.blocks.len() {
            for position in 0..body.blocks[index].insts.len() {
                let call = &body.blocks[index].insts[position];
                if let Op::Call { function: original } = call.op
                    && let Some(callee) =
                        callees.get(original).filter(|callee| callee.size <= MAX_SIZE)
                    && let params = callee.narrowed_by(program, body, call).collect()
                    && let Some(function) = self.id_of(Variant { original, params }, callee.size)
                {
                    body.blocks[index].insts[position].op = Op::Call { function };
                }
            }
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

//! The optimisations that look across calls.

pub mod devirtualise;
pub mod graph;
pub mod inline;
pub mod recursion;
pub mod specialise;

use std::sync::OnceLock;

use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Op, Operand};

use crate::ir::{Block, Body, Flow, Inst, Packed};
use crate::program::Program;

/// An optimised function, before its loops are worked on, as its callers see it.
pub struct Callee {
    pub body: Packed,
    size: usize,
    has_loops: bool,
    is_recursive: bool,
    /// One bit for each of the first parameters that decides where a dynamic call goes.
    dispatches_on: u64,
}

/// The functions that have been optimised so far, by id.
pub struct Callees(Vec<OnceLock<Callee>>);

impl Callees {
    pub fn new(count: usize) -> Callees {
        Callees((0..count).map(|_| OnceLock::new()).collect())
    }

    pub fn get(&self, function: FuncId) -> Option<&Callee> {
        self.0.get(function.index())?.get()
    }

    pub fn insert(&self, function: FuncId, body: &Body, flow: &Flow) {
        let mut dispatches_on = 0;
        let mut note = |value: Operand| {
            let mut params = body.blocks[0].params.iter().take(u64::BITS as usize);
            if let Some(position) = params.position(|&param| value == param.into()) {
                dispatches_on |= 1 << position;
            }
        };
        for inst in body.insts() {
            match inst.op {
                Op::CallMethod { .. } | Op::Cast { .. } => note(inst.args[0]),
                Op::Call { function } => {
                    let positions = self.get(function).into_iter().flat_map(Callee::dispatchers);
                    positions.for_each(|position| note(inst.args[position]));
                }
                _ => {}
            }
        }
        let is_recursive = body.insts().any(|inst| inst.op == Op::Call { function });
        self.0[function.index()].get_or_init(|| Callee {
            size: body.size(),
            has_loops: !flow.loops.all().is_empty(),
            is_recursive,
            dispatches_on,
            body: Packed::new(body),
        });
    }
}

impl Callee {
    /// The positions of the parameters that decide where a dynamic call goes.
    fn dispatchers(&self) -> impl Iterator<Item = usize> {
        let count = (u64::BITS - self.dispatches_on.leading_zeros()) as usize;
        (0..count).filter(|position| self.dispatches_on >> position & 1 != 0)
    }

    /// Those of them for which `args`, in registers of `kinds`, have an object of a known type where
    /// any would do.
    fn narrowed_by(
        &self,
        program: &Program,
        kinds: &[Kind],
        args: &[Operand],
    ) -> impl Iterator<Item = (usize, Kind)> {
        self.dispatchers().filter_map(|position| {
            let given = kinds[args[position].reg()?.index()];
            let declared = self.body.kinds[self.body.params()[position].index()];
            let narrows =
                program.exact_type(given).is_some() && program.exact_type(declared).is_none();
            narrows.then_some((position, given))
        })
    }
}

/// Replaces each call at `places`, which are sorted, with other blocks.
///
/// `expand` is given the call and the block that takes its results. It adds its blocks, and returns
/// the one to jump to with what to pass it.
fn replace_calls(
    body: &mut Body,
    places: &[(BlockId, usize)],
    mut expand: impl FnMut(&mut Body, Inst, BlockId) -> (BlockId, Vec<Operand>),
) {
    // From the back, so that each instruction is moved once and the places stay valid.
    for &(id, position) in places.iter().rev() {
        let block = &mut body[id];
        let insts = block.insts.split_off(position + 1);
        let Some(call) = block.insts.pop() else { continue };
        let (exit, passed) = (std::mem::take(&mut block.exit), std::mem::take(&mut block.passed));
        let rest = body.add_block(Block { params: call.results.clone(), insts, exit, passed });
        let (target, passed) = expand(body, call, rest);
        (body[id].exit, body[id].passed) = (Exit::Jump(target), passed);
    }
}

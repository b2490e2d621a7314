//! Turns a dynamic call with few targets into tests and direct calls, which inlining then removes.

use std::cmp::Reverse;

use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Op, Operand, TypeId};

use super::inline::{self, Inliner};
use super::replace_calls;
use crate::ir::{Block, Body, Check, Flow, Inst};
use crate::program::Program;

/// The most targets of a call outside a loop, and in one.
const MAX_TARGETS: [usize; 2] = [3, 6];
/// The most symbols that a switch tells apart.
const MAX_SYMBOLS: usize = 32;

/// Which calls to expand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those of an interface with one implementer, which need no test.
    Certain,
    /// All with few targets.
    Tested,
}

/// Returns whether the body needs tidying.
pub fn devirtualise(inliner: &Inliner, body: &mut Body, flow: &Flow, reach: Reach) -> bool {
    let mut wanted = Vec::new();
    for (block, id) in body.blocks.iter().zip((0..).map(BlockId)) {
        let depth = flow.loops.depth(id) as usize;
        if block.is_cold() || inliner.runs_once && depth == 0 {
            continue;
        }
        let most = if reach == Reach::Certain { 1 } else { MAX_TARGETS[depth.min(1)] };
        for (position, call) in block.insts.iter().enumerate() {
            let functions =
                callees_of(inliner.program, call.op, reach).filter(|all| all.len() <= most);
            if let Some(growth) = functions.and_then(|all| growth(inliner, &all, depth)) {
                wanted.push((Reverse(depth), growth, id, position));
            }
        }
    }
    if wanted.is_empty() {
        return false;
    }
    let places = inline::afford(wanted, &mut Inliner::budget(body));
    replace_calls(body, &places, |body, call, rest| {
        let first = match call.op {
            Op::CallTable { table } => {
                switch(&inliner.program.module.tables[table.index()].functions, body, &call, rest)
            }
            _ => chain(inliner.program, body, &call, rest),
        };
        (first, Vec::new())
    });
    !places.is_empty()
}

/// The functions that `call` may reach, if it is dynamic and they are not far too many.
fn callees_of(program: &Program, call: Op, reach: Reach) -> Option<SmallVec<[FuncId; 8]>> {
    match call {
        Op::CallMethod { ty, .. } if program.implementers(ty).len() <= MAX_TARGETS[1] => {
            Some(targets(program, call).map(|(_, function)| function).collect())
        }
        Op::CallTable { table } if reach == Reach::Tested => {
            let all = &program.module.tables[table.index()].functions;
            let mut distinct = (all.len() <= MAX_SYMBOLS).then(|| SmallVec::from_slice(all))?;
            distinct.sort_unstable();
            distinct.dedup();
            Some(distinct)
        }
        _ => None,
    }
}

/// The code that inlining `functions` would add, if most of them are small enough.
fn growth(inliner: &Inliner, functions: &[FuncId], depth: usize) -> Option<usize> {
    let small = (functions.iter().filter_map(|&function| inliner.callees.get(function)))
        .filter(|callee| !callee.is_recursive && callee.size <= inline::limit(callee, depth));
    (2 * small.clone().count() > functions.len()).then(|| small.map(|callee| callee.size + 4).sum())
}

/// A block that makes `call` and passes its results to `rest`.
fn call_block(body: &mut Body, mut call: Inst, rest: BlockId) -> Block {
    call.results.iter_mut().for_each(|reg| *reg = body.add_register(body.kinds[reg.index()]));
    let passed = call.results.iter().map(|&reg| reg.into()).collect();
    Block { insts: vec![call], ..Block::jump(rest, passed) }
}

/// Builds a switch on the symbol. An id that is none still goes to the table, to fail there.
fn switch(functions: &[FuncId], body: &mut Body, call: &Inst, rest: BlockId) -> BlockId {
    let mut arm = |op| {
        let block = call_block(body, Inst { op, ..call.clone() }, rest);
        body.add_block(block)
    };
    let mut arms = vec![arm(call.op); functions.len() + 2];
    for (index, &function) in functions.iter().enumerate() {
        let earlier = functions[..index].iter().position(|&other| other == function);
        arms[index + 1] = earlier.map_or_else(|| arm(Op::Call { function }), |at| arms[at + 1]);
    }
    body.add_block(Block { exit: Exit::Switch(call.args[0], arms), ..Block::default() })
}

/// Each type that the receiver of `call` may have, with the function that it then reaches.
fn targets(program: &Program, call: Op) -> impl DoubleEndedIterator<Item = (TypeId, FuncId)> {
    let Op::CallMethod { ty, method } = call else {
        unreachable!("only method calls have targets")
    };
    program.implementers(ty).iter().filter_map(move |&object| {
        Some((object, program.module.implementation(object, ty)?[method as usize]))
    })
}

/// Builds the chain of tests from its end, and returns its first block.
fn chain(program: &Program, body: &mut Body, call: &Inst, rest: BlockId) -> BlockId {
    let is_only = targets(program, call.op).count() == 1;
    let mut next = None;
    for (ty, function) in targets(program, call.op).rev() {
        let [maybe, object] =
            [Kind::Nullable(ty), Kind::Ref(ty)].map(|kind| body.add_register(kind));
        let cast = Inst::new(Op::Cast { ty }, &[maybe], &call.args[..1], call.site);
        let mut unwrap = Inst::new(Op::Unwrap, &[object], &[maybe.into()], call.site);
        unwrap.check = if is_only { Check::Never } else { Check::Passed };
        let mut direct = Inst { op: Op::Call { function }, ..call.clone() };
        direct.args[0] = object.into();
        let mut hit = call_block(body, direct, rest);
        next = Some(match next {
            None => {
                hit.insts.splice(..0, [cast, unwrap]);
                body.add_block(hit)
            }
            Some(miss) => {
                hit.insts.insert(0, unwrap);
                let differs = body.add_register(Kind::Int);
                let test =
                    Inst::new(Op::Same, &[differs], &[maybe.into(), Operand::Null], call.site);
                let exit = Exit::Branch(differs.into(), [miss, body.add_block(hit)]);
                body.add_block(Block { insts: vec![cast, test], exit, ..Block::default() })
            }
        });
    }
    next.expect("the interface has an implementer")
}

//! Turns a call through an interface with very few implementers into tests and direct calls, which
//! inlining then removes.

use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Op, Operand, TypeId};

use super::{Callees, inline, replace_calls};
use crate::ir::{Block, Body, Check, Flow, Inst};
use crate::program::Program;

/// Expands the calls that have at most `max_targets`. Returns whether the body needs tidying.
pub fn devirtualise(
    program: &Program,
    callees: &Callees,
    body: &mut Body,
    flow: &Flow,
    max_targets: usize,
) -> bool {
    let mut places = Vec::new();
    for (block, id) in body.blocks.iter().zip((0..).map(BlockId)) {
        let will_inline = |(_, function): (TypeId, FuncId)| {
            let depth = flow.loops.depth(id) as usize;
            (callees.get(function)).is_some_and(|callee| {
                !callee.is_recursive && callee.size <= inline::limit(callee, depth)
            })
        };
        for (position, call) in block.insts.iter().enumerate() {
            if let Op::CallMethod { ty, .. } = call.op
                && (1..=max_targets).contains(&program.implementers(ty).len())
                && targets(program, call.op).all(will_inline)
            {
                places.push((id, position));
            }
        }
    }
    replace_calls(body, &places, |body, call, rest| {
        (expand(program, body, &call, rest), Vec::new())
    });
    !places.is_empty()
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
fn expand(program: &Program, body: &mut Body, call: &Inst, rest: BlockId) -> BlockId {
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
        direct.results.iter_mut().for_each(|reg| *reg = body.add_register(body.kinds[reg.index()]));

        let mut hit = Block::jump(rest, direct.results.iter().map(|&reg| reg.into()).collect());
        next = Some(match next {
            None => {
                hit.insts = vec![cast, unwrap, direct];
                body.add_block(hit)
            }
            Some(miss) => {
                hit.insts = vec![unwrap, direct];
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

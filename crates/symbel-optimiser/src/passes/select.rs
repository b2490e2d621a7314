//! Replaces a branch that only chooses one integer or reference with a `Select`.
//!
//! The arms may hold one cheap instruction between them, so the interpreter runs no more than before
//! and no processor has a branch to mispredict.

use symbel_bytecode::{BlockId, Exit, Kind, Op, Operand, SiteId};

use crate::ir::{Block, Body, Flow, Inst};

/// Returns whether the body needs tidying.
pub fn convert(body: &mut Body, flow: &Flow) -> bool {
    let mut changed = false;
    for &id in flow.cfg.order() {
        let Exit::Branch(condition, arms) = body[id].exit else { continue };
        let Some((join, position)) = choice(body, arms) else { continue };
        let result = body.add_register(body.kinds[body[join].params[position].index()]);
        let [yes, no] = arms.map(|arm| std::mem::take(&mut body[arm]));
        let args = [condition, yes.passed[position], no.passed[position]];
        let block = &mut body[id];
        block.insts.extend(yes.insts.into_iter().chain(no.insts));
        block.insts.push(Inst::new(Op::Select, &[result], &args, SiteId(0)));
        block.exit = yes.exit;
        block.passed = yes.passed;
        block.passed[position] = result.into();
        changed = true;
    }
    changed
}

/// Where both arms go, and the position of the one value in which they differ.
pub fn choice(body: &Body, arms: [BlockId; 2]) -> Option<(BlockId, usize)> {
    let [yes, no]: [&Block; 2] = arms.map(|arm| &body[arm]);
    let Exit::Jump(join) = yes.exit else { return None };
    if no.exit != yes.exit {
        return None;
    }
    let mut differing = (0..yes.passed.len()).filter(|&at| yes.passed[at] != no.passed[at]);
    let (Some(position), None) = (differing.next(), differing.next()) else { return None };
    let kind = body.kinds[body[join].params[position].index()];
    let is_cheap = match (&yes.insts[..], &no.insts[..]) {
        ([], []) => true,
        // The simplifier turns this one into adding the condition.
        ([step], []) => {
            step.op == Op::Add
                && matches!(step.args[..], [base, Operand::Int(1 | -1)] if base == no.passed[position])
        }
        _ => false,
    };
    (is_cheap && (kind == Kind::Int || kind.referent().is_some())).then_some((join, position))
}

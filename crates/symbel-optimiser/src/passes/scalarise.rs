//! Keeps the leaves of an object in registers when the object is only ever read and written.

use symbel_bytecode::{Op, Reg};

use crate::ir::{Body, Inst, registers};
use crate::program::Program;

const MAX_LEAVES: usize = 64;

/// Returns whether the body needs repair.
pub fn scalarise(program: &Program, body: &mut Body) -> bool {
    let mut objects: Vec<_> = (body.insts())
        .filter_map(|inst| match inst.op {
            Op::New { ty } if inst.args.len() <= MAX_LEAVES => Some((inst.results[0], ty)),
            _ => None,
        })
        .collect();
    if objects.is_empty() {
        return false;
    }
    let escapes = escaping(body);
    objects.retain(|(object, _)| !escapes[object.index()]);
    if objects.is_empty() {
        return false;
    }

    let mut first_leaf = vec![None; body.kinds.len()];
    for (object, ty) in objects {
        first_leaf[object.index()] = Some(body.kinds.len() as u32);
        body.kinds.extend(&program.module.body(ty).leaves);
    }
    for block in &mut body.blocks {
        let mut insts = Vec::with_capacity(block.insts.len());
        for inst in block.insts.drain(..) {
            let object = match inst.op {
                Op::New { .. } => Some(inst.results[0]),
                Op::GetField { .. } | Op::SetField { .. } => inst.args[0].reg(),
                _ => None,
            };
            let Some(first) = object.and_then(|object| first_leaf[object.index()]) else {
                insts.push(inst);
                continue;
            };
            match inst.op {
                Op::GetField { leaf, .. } => {
                    insts.push(Inst::copy(inst.results[0], Reg(first + leaf).into()));
                }
                Op::SetField { leaf, .. } => {
                    insts.push(Inst::copy(Reg(first + leaf), inst.args[1]))
                }
                _ => insts.extend(
                    inst.args
                        .iter()
                        .zip(first..)
                        .map(|(&value, leaf)| Inst::copy(Reg(leaf), value)),
                ),
            }
        }
        block.insts = insts;
    }
    true
}

/// For each register, whether it is used as anything but the object of a field access.
fn escaping(body: &Body) -> Vec<bool> {
    let mut escapes = vec![false; body.kinds.len()];
    for block in &body.blocks {
        for inst in &block.insts {
            let skipped = usize::from(matches!(inst.op, Op::GetField { .. } | Op::SetField { .. }));
            registers(&inst.args[skipped..]).for_each(|reg| escapes[reg.index()] = true);
        }
        registers(block.exit_args()).for_each(|reg| escapes[reg.index()] = true);
    }
    escapes
}

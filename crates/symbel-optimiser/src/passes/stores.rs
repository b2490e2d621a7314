//! Removes a store to a field or a global that is overwritten before anything could see it.

use smallvec::SmallVec;
use symbel_bytecode::{Effect, Op, Operand};

use crate::ir::Body;
use crate::memory::load_of;

const MAX_TRACKED: usize = 16;

pub fn remove_overwritten(body: &mut Body) {
    // The places that the rest of the block writes first: their load, and the object if any.
    let mut overwritten: SmallVec<[(Op, Option<Operand>); MAX_TRACKED]> = SmallVec::new();
    for block in &mut body.blocks {
        overwritten.clear();
        let mut found = false;
        for inst in block.insts.iter_mut().rev() {
            if let (Op::SetField { .. } | Op::SetGlobal { .. }, Some(load)) =
                (inst.op, load_of(inst.op))
            {
                let place = (load, (inst.args.len() > 1).then_some(inst.args[0]));
                if overwritten.contains(&place) {
                    inst.args.clear();
                    found = true;
                } else if overwritten.len() < MAX_TRACKED {
                    overwritten.push(place);
                }
            } else if inst.effect() == Effect::Allocates || !inst.is_removable() {
                overwritten.clear();
            } else {
                overwritten.retain(|place| place.0 != inst.op);
            }
        }
        if found {
            block.insts.retain(|inst| inst.effect() != Effect::Writes || !inst.args.is_empty());
        }
    }
}

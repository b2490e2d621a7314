//! Reads an array literal that never escapes or changes straight from the values that it was made of.
//!
//! Its length becomes a constant, so a loop over it unrolls. Once nothing reads it, it is not made.

use foldhash::HashMap;
use symbel_bytecode::{Op, Operand, Reg};

use crate::ir::{Body, Inst, registers};

const MAX_ITEMS: i64 = 16;

struct Literal {
    block: usize,
    /// The leaves of all its elements.
    leaves: Vec<Operand>,
    count: i64,
    is_read: bool,
    /// Whether some read needs the array itself.
    is_needed: bool,
}

/// Returns whether the body changed. It may then hold copies.
pub fn dissolve(body: &mut Body) -> bool {
    let literals = find(body);
    if literals.is_empty() {
        return false;
    }
    let mut changed = false;
    for block in &mut body.blocks {
        block.insts.retain_mut(|inst| {
            let Some(literal) = array_of(inst).and_then(|array| literals.get(&array)) else {
                return true;
            };
            if let Some(value) = literal.read(inst) {
                inst.rewrite(Op::Move, &[value]);
                changed = true;
            }
            let goes = !literal.is_needed && matches!(inst.op, Op::PushItem { .. });
            changed |= goes;
            !goes
        });
    }
    changed
}

impl Literal {
    /// What `inst` gives, if it reads the length or an element at a known index.
    fn read(&self, inst: &Inst) -> Option<Operand> {
        match (inst.op, &inst.args[..]) {
            (Op::Len { .. }, _) => Some(Operand::Int(self.count)),
            (Op::GetItem { leaf, .. }, &[_, Operand::Int(index)])
                if (0..self.count).contains(&index) =>
            {
                let width = self.leaves.len() / self.count as usize;
                Some(self.leaves[index as usize * width + leaf as usize])
            }
            _ => None,
        }
    }
}

/// The array that `inst` pushes to or reads.
fn array_of(inst: &Inst) -> Option<Reg> {
    matches!(inst.op, Op::PushItem { .. } | Op::Len { .. } | Op::GetItem { .. })
        .then(|| inst.args[0].reg())?
}

/// The arrays that are filled in the block that makes them, and after that only read.
fn find(body: &Body) -> HashMap<Reg, Literal> {
    let mut literals = HashMap::default();
    for (index, block) in body.blocks.iter().enumerate() {
        for inst in &block.insts {
            if let (Op::NewArray { .. }, [Operand::Int(1..=MAX_ITEMS)]) = (inst.op, &inst.args[..])
            {
                let literal = Literal {
                    block: index,
                    leaves: Vec::new(),
                    count: 0,
                    is_read: false,
                    is_needed: false,
                };
                literals.insert(inst.results[0], literal);
            } else if let Some(array) = array_of(inst)
                && let Some(literal) =
                    literals.get_mut(&array).filter(|literal| literal.block == index)
            {
                if !matches!(inst.op, Op::PushItem { .. }) {
                    literal.is_read = true;
                } else if literal.is_read {
                    literals.remove(&array);
                } else {
                    literal.leaves.extend(&inst.args[1..]);
                    literal.count += 1;
                }
            }
        }
    }
    for (index, block) in body.blocks.iter().enumerate() {
        if literals.is_empty() {
            break;
        }
        for inst in &block.insts {
            let mut escaping = &inst.args[..];
            if let Some(literal) = array_of(inst).and_then(|array| literals.get_mut(&array)) {
                let pushes = matches!(inst.op, Op::PushItem { .. });
                literal.is_needed |= !pushes && literal.read(inst).is_none();
                escaping = &escaping[usize::from(!pushes || literal.block == index)..];
            }
            registers(escaping).for_each(|reg| drop(literals.remove(&reg)));
        }
        registers(block.exit_args()).for_each(|reg| drop(literals.remove(&reg)));
    }
    literals
}

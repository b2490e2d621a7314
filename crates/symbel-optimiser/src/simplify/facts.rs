//! What is known of each value at the present point of the walk.

use foldhash::HashMap;
use symbel_bytecode::{Op, Operand, Reg};

use super::range::{ANY_ORDER, EQUAL, Order, Range, mirror, order_of};
use crate::ir::{Inst, Scoped};

/// How a register was computed: the operation and its first two operands.
#[derive(Clone, Copy)]
pub struct Definition(pub Op, pub Operand, pub Operand);

impl Definition {
    /// Marks a loop's parameter, with its value in the first round and that which the loop passes on.
    /// No instruction has this operation once it is simplified.
    pub const CARRIED: Op = Op::Move;
    /// Stands for any other parameter, or a constant.
    pub const UNKNOWN: Definition = Definition(Op::Move, Operand::Null, Operand::Null);

    pub fn of(inst: &Inst) -> Definition {
        let arg = |index| inst.args.get(index).copied().unwrap_or(Operand::Null);
        Definition(inst.op, arg(0), arg(1))
    }
}

pub struct Facts {
    definitions: Vec<Definition>,
    ranges: Scoped<Range>,
    /// How pairs of registers compare, and where in `orders` each pair is, the lower register first.
    orders: Scoped<Order>,
    pairs: HashMap<(Reg, Reg), usize>,
}

impl Facts {
    pub fn new(registers: usize) -> Facts {
        Facts {
            definitions: vec![Definition::UNKNOWN; registers],
            ranges: Scoped::new(vec![Range::ANY; registers]),
            orders: Scoped::new(Vec::new()),
            pairs: HashMap::default(),
        }
    }

    pub fn mark(&self) -> (usize, usize) {
        (self.ranges.mark(), self.orders.mark())
    }

    pub fn restore(&mut self, mark: (usize, usize)) {
        self.ranges.restore(mark.0);
        self.orders.restore(mark.1);
    }

    pub fn define(&mut self, reg: Reg, definition: Definition, range: Range) {
        self.definitions[reg.index()] = definition;
        self.ranges.define(reg.index(), range);
    }

    pub fn definition(&self, value: Operand) -> Definition {
        value.reg().map_or(Definition::UNKNOWN, |reg| self.definitions[reg.index()])
    }

    pub fn range(&self, value: Operand) -> Range {
        match value {
            Operand::Reg(reg) => self.ranges.get(reg.index()),
            Operand::Int(value) => Range::exactly(value),
            Operand::Null => Range::exactly(0),
            Operand::String(_) => Range::NONZERO,
            Operand::Float(_) => Range::ANY,
        }
    }

    /// The outcomes that comparing two integers may have.
    pub fn order(&self, a: Operand, b: Operand) -> Order {
        let known = |pair| self.pairs.get(&pair).map_or(ANY_ORDER, |&at| self.orders.get(at));
        let related = match (a, b) {
            _ if a == b => return EQUAL,
            (Operand::Reg(a), Operand::Reg(b)) if a < b => known((a, b)),
            (Operand::Reg(a), Operand::Reg(b)) => mirror(known((b, a))),
            _ => ANY_ORDER,
        };
        related & self.range(a).compare(self.range(b))
    }

    pub fn narrow(&mut self, value: Operand, range: Range) {
        if let Operand::Reg(reg) = value {
            let old = self.ranges.get(reg.index());
            let new = old.intersect(range);
            if new != old {
                self.ranges.assume(reg.index(), new);
            }
        }
    }

    /// Takes it as given that `condition` is not zero, or that it is.
    pub fn assume(&mut self, condition: Operand, holds: bool) {
        self.narrow(condition, if holds { Range::NONZERO } else { Range::exactly(0) });
        let Definition(op, a, b) = self.definition(condition);
        if let Some(order) = order_of(op) {
            self.assume_order(a, b, if holds { order } else { order ^ ANY_ORDER });
        } else if op == Op::Same && b == Operand::Null {
            self.narrow(a, if holds { Range::exactly(0) } else { Range::NONZERO });
        }
    }

    fn assume_order(&mut self, a: Operand, b: Operand, order: Order) {
        self.narrow(a, self.range(a).given(order, self.range(b)));
        self.narrow(b, self.range(b).given(mirror(order), self.range(a)));
        if let (Operand::Reg(a), Operand::Reg(b)) = (a, b) {
            let (pair, order) = if a < b { ((a, b), order) } else { ((b, a), mirror(order)) };
            let at = *self.pairs.entry(pair).or_insert_with(|| self.orders.push(ANY_ORDER));
            self.orders.assume(at, self.orders.get(at) & order);
        }
    }
}

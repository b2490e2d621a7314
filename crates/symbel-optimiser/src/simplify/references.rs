//! What follows from the types of references and from the constants of the program.

use std::slice::ChunksExact;

use symbel_bytecode::Operand::{Int, Null};
use symbel_bytecode::{FuncId, Kind, Native, Op, Operand, StringId, TypeId};

use super::Outcome::{self, Keep, Replace};
use super::Simplifier;
use super::facts::Definition;
use crate::ir::{Check, Inst, kind_of};
use crate::program::Turn;

impl Simplifier<'_> {
    pub(super) fn reference(&mut self, inst: &mut Inst) -> Outcome {
        let Definition(op, a, b) = Definition::of(inst);
        let known = match (op, a, b) {
            (Op::Same, ..) => self.same(a, b).map(|same| Int(same.into())),
            (Op::Unwrap, ..) => matches!(self.kind(a), Some(Kind::Ref(_))).then_some(a),
            (Op::Cast { .. }, Null, _) => Some(Null),
            (Op::Cast { ty }, ..) => (self.kind(a))
                .and_then(|kind| self.program.exact_type(kind))
                .map(|exact| if exact == ty { a } else { Null }),
            (Op::GetGlobal { global, leaf }, ..) => {
                self.program.constant(global, 0, leaf, self.turn)
            }
            (Op::GetColumn { global, leaf }, Int(id), _) => {
                self.program.constant(global, id, leaf, self.turn)
            }
            (Op::Len { ty }, ..) => self.table(ty, a).map(|items| Int(items.len() as i64)),
            (Op::GetItem { ty, leaf }, _, Int(index @ 0..)) => (self.table(ty, a))
                .and_then(|mut items| Some(items.nth(index.try_into().ok()?)?[leaf as usize])),
            (Op::StringLen, Operand::String(id), _) => Some(Int(self.string(id).len() as i64)),
            (Op::StringByte, Operand::String(id), Int(index)) => usize::try_from(index)
                .ok()
                .and_then(|index| Some(Int((*self.string(id).as_bytes().get(index)?).into()))),
            (Op::CallImport { import }, Operand::String(a), Operand::String(b))
                if self.program.native(import) == Some(Native::StringEquals) =>
            {
                Some(Int((self.string(a) == self.string(b)).into()))
            }
            (Op::CallMethod { .. } | Op::CallTable { .. }, ..) => {
                if let Some(function) = self.only_callee(op, a) {
                    inst.op = Op::Call { function };
                }
                None
            }
            _ => None,
        };
        known.map_or(Keep, Replace)
    }

    /// Gives a reference the narrowest kind that it can have, which all its readers accept.
    pub(super) fn narrow_result(&mut self, inst: &Inst) {
        let [result] = inst.results[..] else { return };
        if self.kinds[result.index()].referent().is_none() {
            return;
        }
        let narrowest = match inst.op {
            Op::Unwrap => self.kind(inst.args[0]).and_then(Kind::referent).map(Kind::Ref),
            op => self.program.result_kind(op),
        };
        if let Some(kind) = narrowest {
            self.kinds[result.index()] = kind;
        }
    }

    pub(super) fn check_of_unwrap(&self, value: Operand) -> Check {
        if self.is_filled(value) {
            Check::Never
        } else if self.facts.range(value).is_nonzero() {
            Check::Passed
        } else {
            Check::Needed
        }
    }

    /// The elements of `array`, if it is a constant.
    fn table(&self, ty: TypeId, array: Operand) -> Option<ChunksExact<'_, Operand>> {
        let Definition(Op::Unwrap, loaded, _) = self.facts.definition(array) else { return None };
        let leaves = self.program.table(self.facts.definition(loaded).0, self.turn)?;
        Some(leaves.chunks_exact(self.program.module.element(ty).leaves.len()))
    }

    fn is_filled(&self, value: Operand) -> bool {
        self.turn == Turn::LATER && self.program.is_filled(self.facts.definition(value).0)
    }

    fn kind(&self, value: Operand) -> Option<Kind> {
        kind_of(self.kinds, value)
    }

    fn string(&self, id: StringId) -> &str {
        &self.program.module.strings[id.index()]
    }

    fn same(&self, a: Operand, b: Operand) -> Option<bool> {
        let is_null = |value| self.facts.range(value).single() == Some(0);
        let is_set = |value| {
            matches!(self.kind(value), Some(Kind::Ref(_))) || self.facts.range(value).is_nonzero()
        };
        let is_new = |value| matches!(self.facts.definition(value).0, Op::New { .. });
        if a == b || is_null(a) && is_null(b) {
            return Some(true);
        }
        let differ = is_null(a) && is_set(b) || is_set(a) && is_null(b) || is_new(a) && is_new(b);
        differ.then_some(false)
    }

    /// The function that a dynamic call with this first operand must reach.
    fn only_callee(&self, call: Op, first: Operand) -> Option<FuncId> {
        let module = self.program.module;
        match (call, first) {
            (Op::CallMethod { ty, method }, _) => {
                Some(module.implementation(self.kind(first)?.referent()?, ty)?[method as usize])
            }
            (Op::CallTable { table }, Int(id @ 1..)) => {
                module.tables[table.index()].functions.get(usize::try_from(id - 1).ok()?).copied()
            }
            _ => None,
        }
    }
}

//! Lets a task that calls another again and again use one frame for all those calls.
//!
//! The frames of a job then stay together in memory, and a tick makes no garbage of them. A caller
//! keeps a *spare* only from a return to its next call. A spare refers to nothing, not even to spares
//! of its own, so it keeps nothing alive. No point holds its field, so no save does.

use symbel_bytecode::{FuncId, Function, Kind, Op, Operand, Reg, TypeId};

use super::body::Body;
use super::builder::Builder;
use super::{Unit, Value};
use crate::hir::{self, FunctionKind};

/// The functions that work on the spare frames of one task.
#[derive(Clone, Copy)]
pub(super) struct Reuse {
    /// Takes the task's arguments and then a spare, and makes that the frame of a new call.
    refill: FuncId,
    /// Makes a spare of a frame that has returned.
    empty: FuncId,
}

/// The field in which a caller keeps its spare for one task.
#[derive(Clone, Copy)]
pub(super) struct Spare {
    ty: TypeId,
    leaf: u32,
    reuse: Reuse,
}

impl Unit<'_> {
    fn reuse(&mut self, source: hir::FuncId) -> Reuse {
        if let Some(reuse) = self.task(source).reuse {
            return reuse;
        }
        let [refill, empty] = [(); 2].map(|()| self.add_function(Function::default()));
        let task = self.tasks.get_mut(&source).expect("it has just been named");
        self.reused.push(source);
        *task.reuse.insert(Reuse { refill, empty })
    }

    /// Writes the code of a [`Reuse`], from the one instruction that makes a new frame of the task.
    pub(super) fn lower_reuse(&mut self, source: hir::FuncId) {
        let (ty, reuse, start) =
            (self.task(source).frame, self.reuse(source), self.function(source));
        let start = &self.module.functions[start.index()];
        let made = start.instrs().find(|instr| instr.op == Op::New { ty });
        let (this, params) = (Kind::Ref(ty), start.param_kinds());
        let begin = |role, params| Builder::new(format!("{}.{role}", start.name), params, vec![]);
        let mut refill = begin("refill", [params, &[this]].concat());
        let mut empty = begin("empty", vec![this]);
        for (&first, leaf) in made.expect("the task is lowered").args.iter().zip(0..) {
            let set = Op::SetField { ty, leaf };
            let kind = first.reg().map(|reg| (reg, start.registers[reg.index()]));
            if first == Operand::Null || kind.is_some_and(|(_, kind)| kind.referent().is_some()) {
                empty.emit(set, &[], &[Reg(0).into(), Operand::Null]);
            }
            let first = match kind {
                Some((reg, kind)) if reg.index() >= params.len() => refill.zero(kind),
                _ => first,
            };
            if first != Operand::Null {
                refill.emit(set, &[], &[Reg::new(params.len()).into(), first]);
            }
        }
        for (id, mut code) in [(reuse.refill, refill), (reuse.empty, empty)] {
            code.give(&[]);
            self.module.functions[id.index()] = self.hide(code);
        }
    }
}

impl Body<'_, '_> {
    /// The spare for a call of `source` from here, if the call may repeat.
    pub(super) fn spare(&mut self, source: hir::FuncId) -> Option<Spare> {
        if self.loops.is_empty() && self.function().kind != FunctionKind::State {
            return None;
        }
        let (ty, reuse) = (self.unit.task(source).frame, self.unit.reuse(source));
        let frame = self.frame.as_mut().expect("only a task waits");
        let leaf = match frame.spares.get(&ty) {
            Some(&leaf) => leaf,
            None => frame.add_field("$spare", ty, &self.unit.types),
        };
        frame.spares.insert(ty, leaf);
        Some(Spare { ty, leaf, reuse })
    }

    /// As [`start_task`](Self::start_task), but takes the spare if there is one.
    pub(super) fn start_in_spare(
        &mut self,
        spare: Spare,
        source: hir::FuncId,
        args: &[Operand],
    ) -> Operand {
        let get = self.frame().get(spare.leaf);
        let kept = self.code.compute(get, Kind::Nullable(spare.ty), &[Reg(0).into()]);
        let is_missing = self.code.int(Op::Same, &[kept, Operand::Null]);
        let routine = self.code.register(Kind::Ref(spare.ty));
        let [reused, fresh, ready] = [(); 3].map(|()| self.code.block());
        self.code.branch(is_missing, fresh, reused);

        self.code.enter(fresh);
        let made = self.start_task(source, args);
        self.code.copy(routine, made);
        self.code.jump(ready);

        self.code.enter(reused);
        self.code.emit(Op::Unwrap, &[routine], &[kept]);
        self.frame.iter().for_each(|frame| frame.set(&mut self.code, spare.leaf, Operand::Null));
        let args: Value = args.iter().copied().chain([routine.into()]).collect();
        self.code.emit(Op::Call { function: spare.reuse.refill }, &[], &args);
        self.code.enter(ready);
        routine.into()
    }

    /// Keeps the frame of a call whose result has been read.
    pub(super) fn keep_spare(&mut self, spare: Spare, finished: Operand) {
        self.code.emit(Op::Call { function: spare.reuse.empty }, &[], &[finished]);
        self.frame.iter().for_each(|frame| frame.set(&mut self.code, spare.leaf, finished));
    }
}

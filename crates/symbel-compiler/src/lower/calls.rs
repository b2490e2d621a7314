//! Calls of plain functions, and the first step of a call of a task, which makes its frame.

use symbel_bytecode::{Fault, Op, Operand, TypeId};

use super::body::Body;
use super::{TypeList, Value};
use crate::hir::{self, Callee, Expr, ExprId, Signature, Ty, TyKind};

impl<'p> Body<'_, 'p> {
    pub(super) fn call(&mut self, callee: Callee, args: &[ExprId], expr: &Expr) -> Value {
        if let Callee::Function(function) = callee
            && self.program[function].changes_this
        {
            return self.call_changing(function, args, expr);
        }
        let leaves = self.exprs(args);
        self.at(expr.span);
        let Callee::Function(function) = callee else {
            let (signature, value) = self.call_dynamic(callee, args[0], &leaves);
            return if signature.is_task { self.await_dynamic(signature, &value) } else { value };
        };
        if self.program[function].is_task {
            self.await_task(function, &leaves)
        } else {
            self.call_plain(function, &leaves)
        }
    }

    pub(super) fn spawn(&mut self, callee: Callee, args: &[ExprId], expr: &Expr) -> Value {
        let leaves = self.exprs(args);
        self.at(expr.span);
        let routine = match callee {
            Callee::Function(function) => self.start_task(function, &leaves),
            _ => self.call_dynamic(callee, args[0], &leaves).1[0],
        };
        self.call_hook("__spawn", &[routine])
    }

    pub(super) fn call_hook(&mut self, name: &str, args: &[Operand]) -> Value {
        self.call_plain(self.unit.hook(name), args)
    }

    pub(super) fn call_plain(&mut self, function: hir::FuncId, args: &[Operand]) -> Value {
        let results = self.unit.result_types(function);
        let op = match &self.program[function].body {
            hir::Body::Code(_) => Op::Call { function: self.unit.function(function) },
            hir::Body::Host(name) => {
                let params = self.unit.param_types(function);
                self.unit.host(name, &params, &results)
            }
            hir::Body::Intrinsic(name) => match name.as_str() {
                "__require_unresized" => Op::Require { fault: Fault::ArrayResized },
                "__count_ones" => Op::CountOnes,
                "__trailing_zeros" => Op::TrailingZeros,
                "__start" => Op::CallTable { table: self.unit.state_starters() },
                _ => unreachable!("the library declares no intrinsic `{name}`"),
            },
        };
        self.produce(op, &results, args)
    }

    /// Calls a struct's method on a copy, and stores the copy back.
    fn call_changing(&mut self, function: hir::FuncId, args: &[ExprId], expr: &Expr) -> Value {
        let receiver = self.place(args[0]);
        let mut leaves = self.load(&receiver);
        let size = leaves.len();
        leaves.extend(self.exprs(&args[1..]));
        self.at(expr.span);
        let mut results = self.call_plain(function, &leaves);
        let this = results.len() - size;
        self.store(&receiver, &results[this..]);
        results.truncate(this);
        results
    }

    /// Calls a function value, or a method of an interface or a set.
    fn call_dynamic(
        &mut self,
        callee: Callee,
        receiver: ExprId,
        args: &[Operand],
    ) -> (&'p Signature, Value) {
        let program = self.program;
        let receiver: Ty = program[receiver].ty;
        let ty: TypeId = self.ty(receiver);
        let (signature, op) = match (callee, &program[receiver]) {
            (Callee::Value, TyKind::Function(signature)) => {
                (signature, Op::CallMethod { ty, method: 0 })
            }
            (Callee::Interface(method), TyKind::Interface(interface)) => {
                let declared = &program[*interface].methods[method as usize];
                (&declared.signature, Op::CallMethod { ty, method })
            }
            (Callee::Set(method), TyKind::Set(set)) => {
                let table = self.unit.method_table(*set, method);
                (&program[*set].methods[method as usize].signature, Op::CallTable { table })
            }
            _ => unreachable!("the checker matches a callee to its receiver"),
        };
        let results: TypeList = self.unit.types.dynamic_results(signature);
        (signature, self.produce(op, &results, args))
    }
}

//! Deferred statements, and the jumps that run them.
//!
//! Each is written once, where its block ends. A jump that leaves the block notes its target in a
//! selector and goes to the innermost one, which passes on outwards until the target is reached. So
//! the code is linear in the source, however many ways lead out.

use foldhash::HashMap;
use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Op, Operand, Reg};

use super::Value;
use super::body::{Body, Variable};
use super::builder::{Registers, operands, zero_constant};
use super::select::{Interval, dispatch};
use crate::hir::Stmt;

#[derive(Default)]
pub(super) struct Defers<'p> {
    /// The latest is last.
    pending: Vec<Pending<'p>>,
    /// Holds the id of the block that a jump is on its way to. A deferred statement that defers others
    /// has its own.
    selector: Option<Reg>,
    /// In the code that unwinds: its function, and the position of each cleanup, by its first statement.
    unwinding: Option<(FuncId, HashMap<*const Stmt, usize>)>,
    /// There, the position of the cleanup that runs after all that are pending.
    pub(super) outermost: usize,
    /// Whether a deferred statement is being lowered.
    nested: bool,
    /// Where a `return` arrives, and where it keeps its value meanwhile.
    returning: Option<(BlockId, Registers)>,
    /// Those that unwinding may have to run. A frame holds the position of the latest, from 1.
    pub(super) cleanups: Vec<Cleanup<'p>>,
}

struct Pending<'p> {
    statements: &'p [Stmt],
    entry: BlockId,
    /// The targets of the jumps for which it is the last to run.
    targets: Vec<BlockId>,
    /// The fewest that stay pending after a jump through it.
    shallowest: usize,
    /// Its position among the cleanups, from 1.
    number: usize,
    scope: Option<usize>,
}

/// A deferred statement, as unwinding knows it.
pub(super) struct Cleanup<'p> {
    pub(super) statements: &'p [Stmt],
    /// The position of the one that runs after it, from 1; 0 for none.
    pub(super) outer: usize,
    /// For a debugger, the last variable that is in scope.
    pub(super) scope: Option<usize>,
    /// Whether it is part of another.
    pub(super) is_nested: bool,
}

impl Defers<'_> {
    pub(super) fn depth(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn any(&self) -> bool {
        !self.cleanups.is_empty()
    }

    /// For the `function` that runs `cleanups`, within which it meets some of them again.
    pub(super) fn unwinding(function: FuncId, cleanups: &[Cleanup<'_>]) -> Self {
        let numbered = cleanups.iter().zip(1..).filter(|(it, _)| !it.statements.is_empty());
        let numbers = numbered.map(|(cleanup, number)| (cleanup.statements.as_ptr(), number));
        Defers { unwinding: Some((function, numbers.collect())), ..Defers::default() }
    }

    pub(super) fn latest(&self) -> usize {
        self.pending.last().map_or(self.outermost, |pending| pending.number)
    }
}

impl<'p> Body<'_, 'p> {
    pub(super) fn defer(&mut self, statements: &'p [Stmt]) {
        let (outer, scope) = (self.defers.latest(), self.cursor.scope);
        let number = if let Some((_, numbers)) = &self.defers.unwinding {
            numbers.get(&statements.as_ptr()).copied().unwrap_or(outer)
        } else {
            let is_nested = self.defers.nested;
            self.defers.cleanups.push(Cleanup { statements, outer, scope, is_nested });
            self.defers.cleanups.len()
        };
        self.arm(number);
        self.defers.pending.push(Pending {
            statements,
            entry: self.code.block(),
            targets: Vec::new(),
            shallowest: usize::MAX,
            number,
            scope,
        });
    }

    /// Jumps to `target`, by way of the deferred statements above `depth`.
    pub(super) fn leave(&mut self, depth: usize, target: BlockId) {
        let Defers { pending, selector, .. } = &mut self.defers;
        let Some(latest) = pending[depth..].last_mut().filter(|_| self.code.is_open()) else {
            return self.code.jump(target);
        };
        let selector = *selector.get_or_insert_with(|| self.code.register(Kind::Int));
        self.code.copy(selector, Operand::Int(target.0.into()));
        self.code.jump(latest.entry);
        latest.shallowest = latest.shallowest.min(depth);
        pending[depth].targets.push(target);
    }

    /// Ends a block, outside which `depth` deferred statements are pending.
    pub(super) fn close_defers(&mut self, depth: usize) {
        if self.defers.depth() == depth {
            return;
        }
        let after = self.code.block();
        self.leave(depth, after);
        while self.defers.depth() > depth {
            self.write_latest_defer();
        }
        self.code.enter(after);
    }

    fn write_latest_defer(&mut self) {
        let Some(mut pending) = self.defers.pending.pop() else { return };
        self.code.enter(pending.entry);
        let selector = self.defers.selector.take();
        let nested = std::mem::replace(&mut self.defers.nested, true);
        self.cursor.scope = pending.scope;
        match self.defers.unwinding {
            Some((unwind, _)) if !pending.statements.is_empty() => {
                self.run_one_cleanup(unwind, pending.number);
            }
            _ => {
                self.arm(self.defers.latest());
                self.block(pending.statements);
            }
        }
        (self.defers.selector, self.defers.nested) = (selector, nested);

        pending.targets.sort_unstable();
        pending.targets.dedup();
        let passes_on = pending.shallowest < self.defers.depth();
        let otherwise = match self.defers.pending.last_mut().filter(|_| passes_on) {
            Some(outer) => {
                outer.shallowest = outer.shallowest.min(pending.shallowest);
                Some(outer.entry)
            }
            None => pending.targets.pop(),
        };
        match selector.zip(otherwise) {
            Some((selector, otherwise)) => {
                let point = |target: &BlockId| Interval::point(target.0.into(), *target);
                let targets: Vec<_> = pending.targets.iter().map(point).collect();
                dispatch(&mut self.code, selector.into(), &targets, otherwise);
            }
            None => self.code.end(Exit::Unreachable),
        }
    }

    /// `return`
    pub(super) fn return_value(&mut self, mut value: Value) {
        if self.function().is_task {
            self.store_result(&value);
            value.clear();
        }
        if self.defers.depth() == 0 {
            return self.finish_call(value);
        }
        let is_first = self.defers.returning.is_none();
        let (arrival, kept) = match self.defers.returning.clone() {
            Some(returning) => returning,
            None => (self.code.block(), self.keep_for_return(!value.is_empty())),
        };
        self.copy_all(&kept, &value);
        self.leave(0, arrival);
        if is_first {
            self.code.enter(arrival);
            if !kept.is_empty() {
                let ty = self.ty(self.function().result);
                value = self.narrow(ty, &operands(&kept));
            }
            self.finish_call(value);
            self.defers.returning = Some((arrival, kept));
        }
    }

    /// Registers for the result. They start as zero, since the verifier cannot see that only a
    /// `return` selects the block that reads them.
    fn keep_for_return(&mut self, has_value: bool) -> Registers {
        if !has_value {
            return Registers::new();
        }
        let ty = self.ty(self.function().result);
        let kept = self.fresh_nullable(ty);
        self.code.insert(BlockId(0), 1, |code| {
            for &reg in &kept {
                match zero_constant(code.kind(reg)) {
                    Some(zero) => code.copy(reg, zero),
                    None => code.emit(Op::VSplat, &[reg], &[Operand::float(0.0)]),
                }
            }
        });
        kept
    }

    fn finish_call(&mut self, mut results: Value) {
        let function = self.function();
        if function.is_task {
            results.push(Operand::Int(1));
        } else if self.frame.is_some() {
            self.call_hook("__unguard", &[]);
        }
        if function.changes_this
            && let Variable::Direct(this) = self.variable(function.params[0])
        {
            results.extend(this);
        }
        self.code.give(&results);
    }
}

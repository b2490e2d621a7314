//! What `cancel()` runs: the deferred statements that are pending in a frame.
//!
//! They are lowered a second time, into a function that finds their variables in the frame. A plain
//! function has no frame, unless it defers something and can reach a `cancel()`, perhaps by way of the
//! host: its job might then cancel itself from within the call. Those few are lowered again, with a
//! frame that they announce to the scheduler for as long as they run.

use symbel_bytecode::{BlockId, Exit, FuncId, Kind, Native, Op, Operand, Provider, Reg};

use super::body::Body;
use super::builder::Builder;
use super::defers::{Cleanup, Defers};
use super::frames::Frame;
use super::tasks::Task;
use super::{Unit, reach};
use crate::hir;

impl Unit<'_> {
    pub(super) fn guard_cancellable_functions(&mut self) {
        let (abandon, imports) = (Provider::Library(Native::Abandon), &self.module.imports);
        if self.deferring.is_empty() || imports.iter().all(|import| import.provider != abandon) {
            return;
        }
        let may_abandon = |op| {
            let Op::CallImport { import } = op else { return false };
            let provider = &imports[import.index()].provider;
            *provider == abandon || matches!(provider, Provider::Host(_))
        };
        let functions = (0..self.module.functions.len()).map(FuncId::new);
        let cancels = reach::callers_of(&self.module, self.types.table(), functions, may_abandon);
        for source in std::mem::take(&mut self.deferring) {
            let id = self.function(source);
            if cancels[id.index()] {
                self.module.functions[id.index()] = self.lower_guarded(source);
            }
        }
        self.drain();
    }

    fn lower_guarded(&mut self, source: hir::FuncId) -> symbel_bytecode::Function {
        let (task, incoming) = (self.add_routine("call", source), self.incoming_types(source));
        let mut never_resumed = self.frame_method(source, task.frame, "resume", &[Kind::Int]);
        never_resumed.end(Exit::Unreachable);
        self.module.functions[task.resume.index()] = self.hide(never_resumed);
        let guard = self.call_to_hook("__guard");

        let mut body = self.plain_body(source);
        let this = body.code.register(Kind::Ref(task.frame));
        let mut frame = Frame::new(task.frame, this, None, &body.unit.types);
        let mut next = Reg(0);
        for ty in incoming {
            frame.note_value(next, ty);
            next.0 += body.unit.types.leaves(ty).len() as u32;
        }
        body.frame = Some(frame);
        body.plain_code();
        let (mut code, frame) = body.finish_with_frame(task);

        code.offset = self.program[source].span.start;
        code.insert(BlockId(0), 1, |code| {
            let params = (0..next.0).map(|index| (Reg(index), Reg(index).into()));
            let leaves = frame.first_leaves(code, params);
            code.emit(Op::New { ty: task.frame }, &[this], &leaves);
            code.emit(guard, &[], &[this.into()]);
        });
        self.complete_frame(frame, source);
        self.locate(code, source)
    }
}

impl<'p> Body<'_, 'p> {
    /// Writes the function that unwinds the frame, and then keeps the frame up to date in this one.
    pub(super) fn finish_with_frame(self, task: Task) -> (Builder, Frame) {
        let Body { unit, source, mut code, variables, defers, frame, cursor, .. } = self;
        let mut frame = frame.expect("the function has a frame");
        let this = std::mem::replace(&mut frame.this, Reg(0));
        frame.outer_variables = Some(variables);

        let unwind = unit.frame_method(source, task.frame, "unwind", &[]);
        let mut body = Body::new(unit, source, unwind);
        (body.frame, body.defers) = (Some(frame), Defers::unwinding(task.unwind, &defers.cleanups));
        body.unwind_callees();
        body.run_cleanups(&defers.cleanups);
        let unwinding = body.cursor;
        let Body { code: mut unwind, frame: Some(mut frame), .. } = body else {
            unreachable!("the frame stays with the body")
        };
        frame.mirror_twins(&mut unwind);
        unit.module.functions[task.unwind.index()] = unit.locate(unwind, source);

        unit.note_frame(unwinding, &frame);
        frame.this = this;
        code.offset = unit.program[source].span.start;
        let routine = frame.mirror_registers(&mut code, &unit.types);
        unit.note_frame(cursor, &frame);
        unit.routines.extend(routine.map(|routine| (source, routine)));
        (code, frame)
    }

    fn unwind_callees(&mut self) {
        for callee in self.frame().callees.clone() {
            let get = self.frame().get(callee.leaf);
            let routine = self.code.compute(get, Kind::Nullable(callee.ty), &[Reg(0).into()]);
            let idle = self.code.int(Op::Same, &[routine, Operand::Null]);
            let [active, next] = [(); 2].map(|()| self.code.block());
            self.code.branch(idle, next, active);
            self.code.enter(active);
            let routine = self.narrow(callee.ty, &[routine]);
            self.code.emit(callee.unwind, &[], &routine);
            self.code.enter(next);
        }
    }

    fn run_cleanups(&mut self, cleanups: &[Cleanup<'p>]) {
        let Some(armed) = self.frame().armed else { return self.code.give(&[]) };
        let get = self.frame().get(armed);
        let signed = self.code.int(get, &[Reg(0).into()]);
        let any_nested = cleanups.iter().any(|cleanup| cleanup.is_nested);
        let latest = if any_nested { self.code.int(Op::Abs, &[signed]) } else { signed };
        let mut entries: Vec<_> = (0..=cleanups.len()).map(|_| self.code.block()).collect();
        let done = entries[0];
        if let hir::Body::Host(name) = &self.function().body {
            self.code.proceed_if(latest, done);
            self.cancel_ticket(name);
        } else {
            entries.push(done);
            self.code.end(Exit::Switch(latest, entries.clone()));
        }
        // One that is within another comes first, and so gives that one's variables their fields.
        for (cleanup, &entry) in cleanups.iter().zip(&entries[1..]).rev() {
            self.code.enter(entry);
            self.defers.outermost = cleanup.outer;
            self.arm(cleanup.outer);
            self.cursor.scope = cleanup.scope;
            self.block(cleanup.statements);
            if cleanup.is_nested {
                let is_alone = self.code.int(Op::Lt, &[signed, Operand::Int(0)]);
                self.code.branch(is_alone, done, entries[cleanup.outer]);
            } else {
                self.code.jump(entries[cleanup.outer]);
            }
        }
        self.code.enter(done);
        self.code.give(&[]);
    }

    /// Has the function `unwind` call itself for a cleanup that is part of another, so that its code
    /// stands there only once. A negative number asks for that one alone.
    pub(super) fn run_one_cleanup(&mut self, unwind: FuncId, number: usize) {
        let frame = self.frame.as_ref().expect("only a frame is unwound");
        let armed = frame.armed.expect("a cleanup is pending");
        frame.set(&mut self.code, armed, Operand::Int(-(number as i64)));
        self.code.emit(Op::Call { function: unwind }, &[], &[Reg(0).into()]);
    }

    fn cancel_ticket(&mut self, name: &str) {
        self.arm(0);
        let frame = self.frame.as_mut().expect("a task has a frame");
        let ticket = frame.ticket.expect("a task of the host has a ticket");
        let leaf = frame.mirror(ticket, None, &self.unit.types);
        let ty = self.unit.types.ticket();
        let ticket = self.code.register(Kind::Ref(ty));
        self.code.read_nullable(frame.get(leaf), ticket, &[Reg(0).into()]);
        let cancel = self.unit.host(&format!("{name}.cancel"), &[ty], &[]);
        self.code.emit(cancel, &[], &[ticket.into()]);
    }
}

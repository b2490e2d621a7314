//! Tasks and states, as state machines.
//!
//! Each becomes a [frame](super::frames) and three functions: one makes the frame from the arguments,
//! one resumes it and tells whether it has returned, and one [unwinds](super::unwinding) it. A task that
//! calls another keeps that one's frame in its own, so resuming a job descends through plain calls.

use symbel_bytecode::{BlockId, Exit, FuncId, Function, Implementation, Kind, Op, Operand, Reg};
use symbel_bytecode::{Role, TypeId};

use super::body::Body;
use super::builder::{Builder, Registers, operands};
use super::frames::{Callee, Frame, POINT, RESULT};
use super::places::Place;
use super::spares::Reuse;
use super::{TypeList, Unit, Value};
use crate::hir::{self, FunctionKind, Signature, Ty};

/// The positions of the methods of the library's `__Routine`.
const RESUME: u32 = 0;
const UNWIND: u32 = 1;

/// What a function that resumes gives while its task has not returned.
const SUSPENDED: Operand = Operand::Int(0);

/// The parts of a task but the function that makes its frame.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub(super) frame: TypeId,
    pub(super) resume: FuncId,
    pub(super) unwind: FuncId,
    pub(super) reuse: Option<Reuse>,
}

impl Unit<'_> {
    /// The ids of the parts of a task, whose fields and code follow later.
    pub(super) fn task(&mut self, source: hir::FuncId) -> Task {
        if let Some(&task) = self.tasks.get(&source) {
            return task;
        }
        self.function(source);
        let is_state = self.program[source].kind == FunctionKind::State;
        let task = self.add_routine(if is_state { "state" } else { "task" }, source);
        self.tasks.insert(source, task);
        task
    }

    /// Adds the type of a frame, which implements `__Routine` through two functions with no code yet.
    pub(super) fn add_routine(&mut self, role: &str, source: hir::FuncId) -> Task {
        let frame = self.types.add_object(Role::Task, self.object_name(role, source));
        let [resume, unwind] = [(); 2].map(|()| self.add_function(Function::default()));
        let interface = self.types.routine();
        self.types.implement(frame, Implementation { interface, methods: vec![resume, unwind] });
        Task { frame, resume, unwind, reuse: None }
    }

    /// Starts a method of a frame.
    pub(super) fn frame_method(
        &self,
        source: hir::FuncId,
        frame: TypeId,
        name: &str,
        results: &[Kind],
    ) -> Builder {
        let name = format!("{}.{name}", self.full_name(source).text);
        Builder::new(name, vec![Kind::Ref(frame)], results.to_vec())
    }

    /// Writes the code of a task. `start` is the id of the function that makes its frame.
    pub(super) fn lower_task(&mut self, source: hir::FuncId, start: FuncId) {
        let (task, incoming) = (self.task(source), self.incoming_types(source));
        let result = self.types.list([self.program[source].result]).first().copied();
        let frame = Frame::new(task.frame, Reg(0), result, &self.types);
        let code = self.frame_method(source, task.frame, "resume", &[Kind::Int]);
        let mut body = Body::new(self, source, code);
        body.frame = Some(frame);
        let params = body.task_code(&incoming);
        let (code, frame) = body.finish_with_frame(task);
        self.module.functions[task.resume.index()] = self.locate(code, source);

        let (name, kinds) = (self.full_name(source).text, self.types.all_leaves(&incoming));
        let mut code = Builder::new(name, kinds, vec![Kind::Ref(task.frame)]);
        let args = code.params(0);
        let leaves = frame.first_leaves(&mut code, params.into_iter().zip(args));
        let made = code.compute(Op::New { ty: task.frame }, Kind::Ref(task.frame), &leaves);
        code.give(&[made]);
        self.module.functions[start.index()] = self.hide(code);
        self.complete_frame(frame, source);
    }

    pub(super) fn complete_frame(&mut self, frame: Frame, source: hir::FuncId) {
        let function = &self.program[source];
        self.types.set_fields(frame.ty, frame.into_fields(), (function.file, function.span));
    }

    /// The function through which a value, an interface or a set calls `source`. With `receiver`, it
    /// takes an object of that type first, and ignores it.
    pub(super) fn dynamic_entry(
        &mut self,
        source: hir::FuncId,
        receiver: Option<TypeId>,
    ) -> FuncId {
        let (function, id) = (&self.program[source], self.function(source));
        match (receiver, self.task_entries.get(&source)) {
            (None, Some(&entry)) => return entry,
            (None, None) if !function.is_task => return id,
            _ => {}
        }
        let mut params = self.incoming_types(source);
        params.insert_many(0, receiver);
        let results = self.types.dynamic_results(&super::closures::signature(self.program, source));
        let (params, results) = (self.types.all_leaves(&params), self.types.all_leaves(&results));
        let name = format!("{}.entry", self.full_name(source).text);
        let mut code = Builder::new(name, params, results.clone());
        let (call, args) = (Op::Call { function: id }, code.params(receiver.is_some().into()));
        code.burn();
        let value = if function.is_task {
            let frame = self.task(source).frame;
            self.implement_outcome(source, frame);
            Value::from_elem(code.compute(call, Kind::Ref(frame), &args), results.len())
        } else {
            code.call(call, &results, &args)
        };
        code.give(&value);
        let entry = self.add_hidden(code);
        if receiver.is_none() {
            self.task_entries.insert(source, entry);
        }
        entry
    }

    /// Lets a caller that does not know the type of the frame read the task's result.
    fn implement_outcome(&mut self, source: hir::FuncId, frame: TypeId) {
        let result = self.program[source].result;
        if result == Ty::VOID {
            return;
        }
        let (interface, result) = (self.types.outcome(result), self.types.id(result));
        let kinds = self.types.leaves(result);
        let mut code = self.frame_method(source, frame, "result", kinds);
        let registers: Registers = kinds.iter().map(|&kind| code.register(kind)).collect();
        for (&reg, leaf) in registers.iter().zip(RESULT..) {
            code.read_nullable(Op::GetField { ty: frame, leaf }, reg, &[Reg(0).into()]);
        }
        code.give(&operands(&registers));
        let methods = vec![self.add_hidden(code)];
        self.types.implement(frame, Implementation { interface, methods });
    }
}

impl Body<'_, '_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frame.as_mut().expect("only a task suspends")
    }

    /// Writes the function that resumes. Gives the registers that stand for the task's arguments.
    fn task_code(&mut self, incoming: &[TypeId]) -> Registers {
        let get_point = self.frame().get(POINT);
        let point = self.code.int(get_point, &[Reg(0).into()]);
        let start = self.code.block();
        self.frame().add_point(start, 0, 0);
        self.frame().reload_at(start);
        self.code.enter(start);

        let first = self.code.next_register();
        let (program, mut params) = (self.program, Registers::new());
        let names = self.function().params.iter().map(|&param| program[param].name.clone());
        let closure = (incoming.len() > names.len()).then(|| "$closure".into());
        for (&ty, name) in incoming.iter().zip(closure.into_iter().chain(names)) {
            let registers = self.fresh(ty);
            self.frame().note_argument(name, registers[0]);
            params.extend(registers);
        }
        match &self.function().body {
            hir::Body::Code(statements) => {
                self.bind_params(first);
                self.mark_entry();
                if self.function().kind == FunctionKind::State {
                    // `stay` comes back to the state's frame from anywhere.
                    self.frame().waits.always_needed.extend(params.first());
                    self.begin_state();
                }
                self.block(statements);
                self.fall_off_the_end();
            }
            hir::Body::Host(name) => self.host_task(name, incoming, &operands(&params)),
            hir::Body::Intrinsic(name) => unreachable!("the library declares no task `{name}`"),
        }

        self.code.function.blocks[0].exit = match self.frame().points[..] {
            [only] => Exit::Jump(only),
            [first, second] => Exit::Branch(point, [second, first]),
            ref points => Exit::Switch(point, points.to_vec()),
        };
        params
    }

    /// Has the next turn start at `block`.
    pub(super) fn set_point(&mut self, block: BlockId) {
        let frame = self.frame.as_mut().expect("only a task suspends");
        let armed = if frame.ticket.is_some() { 1 } else { self.defers.latest() };
        let point = frame.add_point(block, self.code.offset, armed);
        frame.waits.add_resumption(self.code.current(), block);
        frame.set(&mut self.code, POINT, point);
        let number = frame.points.len() - 1;
        self.note_suspension(number);
    }

    pub(super) fn end_turn(&mut self) {
        self.code.give(&[SUSPENDED]);
    }

    /// `yield`
    pub(super) fn suspend(&mut self) {
        let after = self.code.block();
        self.set_point(after);
        self.end_turn();
        self.frame().reload_at(after);
        self.code.enter(after);
    }

    pub(super) fn store_result(&mut self, value: &[Operand]) {
        let frame = self.frame.as_ref().expect("a task has a frame");
        value.iter().zip(RESULT..).for_each(|(&part, leaf)| frame.set(&mut self.code, leaf, part));
    }

    /// Makes the frame of a call.
    pub(super) fn start_task(&mut self, source: hir::FuncId, args: &[Operand]) -> Operand {
        let (function, frame) = (self.unit.function(source), self.unit.task(source).frame);
        self.produce(Op::Call { function }, &[frame], args)[0]
    }

    /// Calls a task that is known by name.
    pub(super) fn await_task(&mut self, source: hir::FuncId, args: &[Operand]) -> Value {
        if self.program.hook("wait") == Some(source) {
            self.call_hook("__sleep", args);
            self.suspend();
            return Value::new();
        }
        let spare = self.spare(source);
        let routine = match spare {
            Some(spare) => self.start_in_spare(spare, source, args),
            None => self.start_task(source, args),
        };
        let task = self.unit.task(source);
        let [resume, unwind] = [task.resume, task.unwind].map(|function| Op::Call { function });
        let callee = self.callee(task.frame, resume, unwind);
        self.run_to_end(callee, routine);
        let mut value = Value::new();
        if let Some(&ty) = self.unit.types.list([self.program[source].result]).first() {
            let (finished, at) = (self.callee_frame(callee), self.span());
            value = self.load(&Place::field(task.frame, finished, RESULT, ty, at).nullable());
        }
        if let Some(spare) = spare {
            let finished = self.callee_frame(callee);
            self.keep_spare(spare, finished);
        }
        self.set_callee(callee, Operand::Null);
        value
    }

    /// Runs the task that a dynamic call started.
    pub(super) fn await_dynamic(&mut self, signature: &Signature, started: &[Operand]) -> Value {
        let ty = self.unit.types.routine();
        let [resume, unwind] = [RESUME, UNWIND].map(|method| Op::CallMethod { ty, method });
        let callee = self.callee(ty, resume, unwind);
        self.run_to_end(callee, started[0]);
        self.set_callee(callee, Operand::Null);
        if signature.result == Ty::VOID {
            return Value::new();
        }
        let (ty, result) = (self.unit.types.outcome(signature.result), self.ty(signature.result));
        self.produce(Op::CallMethod { ty, method: 0 }, &[result], &started[1..])
    }

    fn span(&self) -> hir::Span {
        hir::Span::at(self.code.offset)
    }

    /// The field for callees with frames of type `ty`.
    fn callee(&mut self, ty: TypeId, resume: Op, unwind: Op) -> Callee {
        let (frame, types) = (self.frame.as_mut().expect("only a task waits"), &self.unit.types);
        if let Some(&index) = frame.callee_positions.get(&ty) {
            return frame.callees[index];
        }
        let name = types.name(ty);
        let callee =
            Callee { ty, leaf: frame.add_field(&format!("${name}"), ty, types), resume, unwind };
        frame.callee_positions.insert(ty, frame.callees.len());
        frame.callees.push(callee);
        callee
    }

    fn set_callee(&mut self, callee: Callee, routine: Operand) {
        self.frame.iter().for_each(|frame| frame.set(&mut self.code, callee.leaf, routine));
    }

    fn callee_frame(&mut self, callee: Callee) -> Operand {
        let (get, routine) =
            (self.frame().get(callee.leaf), self.code.register(Kind::Ref(callee.ty)));
        self.code.read_nullable(get, routine, &[Reg(0).into()]);
        routine.into()
    }

    /// Resumes `routine` now and in each later turn, until it has returned.
    fn run_to_end(&mut self, callee: Callee, routine: Operand) {
        let [poll, suspended, after] = [(); 3].map(|()| self.code.block());
        self.set_callee(callee, routine);
        self.set_point(poll);
        self.frame().waits.add_call(callee.leaf);
        self.code.enter(poll);
        let routine = self.callee_frame(callee);
        let returned = self.code.int(callee.resume, &[routine]);
        self.code.branch(returned, after, suspended);
        self.code.enter(suspended);
        self.end_turn();
        self.frame().reload_at(after);
        self.code.enter(after);
    }

    /// A task of the host: `name` gives a ticket, and `name.poll` is asked about it once a turn.
    fn host_task(&mut self, name: &str, params: &[TypeId], args: &[Operand]) {
        let ticket_ty = [self.unit.types.ticket()];
        let start = self.unit.host(name, params, &ticket_ty);
        let ticket = self.produce(start, &ticket_ty, args);
        self.frame().ticket = ticket[0].reg();
        self.arm(1);

        let result = Some(self.function().result).filter(|&result| result != Ty::VOID);
        let mut results = TypeList::from_elem(TypeId::BOOL, 1);
        results.extend(result.map(|result| self.unit.types.optional(result)));
        let poll = self.unit.host(&format!("{name}.poll"), &ticket_ty, &results);
        let [ask, pending, done] = [(); 3].map(|()| self.code.block());
        self.code.enter(ask);
        let answer = self.produce(poll, &results, &ticket);
        self.code.branch(answer[0], done, pending);
        self.code.enter(pending);
        self.suspend();
        self.code.jump(ask);

        self.code.enter(done);
        self.arm(0);
        let size = result.map(|result| self.ty(result));
        let size = size.map_or(0, |ty| self.unit.types.leaves(ty).len());
        self.return_value(Value::from_slice(&answer[answer.len() - size..]));
    }
}

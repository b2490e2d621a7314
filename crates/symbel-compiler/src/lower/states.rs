//! States: their transitions, and what the library's stack of states needs to know about them.

use symbel_bytecode::{Implementation, Kind, Op, Operand, Reg, Table, TableId, TypeId};
use symbel_syntax::Span;

use super::body::Body;
use super::builder::{Builder, operands};
use super::{Unit, Value};
use crate::hir::{self, ExprId, Transition, Ty};

impl Unit<'_> {
    /// The library's interface of every `frame`.
    fn any_frame(&mut self) -> Option<Ty> {
        self.types.library_interface("__Frame")
    }

    /// The table behind `__start`, which makes a new run of a state's body.
    pub(super) fn state_starters(&mut self) -> TableId {
        let frame = self.any_frame().expect("`__start` takes a frame");
        let routine = self.types.library_interface("__Routine").expect("`__start` gives one");
        let (params, results) = ([self.types.optional(frame)], [self.types.optional(routine)]);
        let states = self.program.states.iter();
        let functions = states.map(|state| self.state_starter(state, params[0], results[0]));
        let table = Table {
            functions: functions.collect(),
            name: "$start".to_owned(),
            set: self.types.id(Ty::STATE),
            params: params.to_vec(),
            results: results.to_vec(),
        };
        self.module.tables.push(table);
        TableId::new(self.module.tables.len() - 1)
    }

    fn state_starter(
        &mut self,
        state: &hir::State,
        frame: TypeId,
        routine: TypeId,
    ) -> symbel_bytecode::FuncId {
        let name = format!("{}.start", self.full_name(state.body).text);
        let params = self.types.all_leaves(&[TypeId::INT, frame]);
        let mut code = Builder::new(name, params, self.types.all_leaves(&[routine]));
        let [fits, misfit] = [(); 2].map(|()| code.block());
        let mut given = Operand::Reg(Reg(1));
        code.burn();
        let class = state.frame.map(|class| self.types.id(class));
        if let Some(ty) = class {
            given = code.compute(Op::Cast { ty }, Kind::Nullable(ty), &[given]);
        }
        let absent = code.int(Op::Same, &[given, Operand::Null]);
        let (if_absent, if_present) = if class.is_some() { (misfit, fits) } else { (fits, misfit) };
        code.branch(absent, if_absent, if_present);

        code.enter(fits);
        let args = class.map(|ty| code.compute(Op::Unwrap, Kind::Ref(ty), &[given]));
        let (function, task) = (self.function(state.body), self.task(state.body));
        let started = code.compute(Op::Call { function }, Kind::Ref(task.frame), args.as_slice());
        code.give(&[started]);
        code.enter(misfit);
        code.give(&[Operand::Null]);
        self.add_hidden(code)
    }

    /// Has a `frame` implement `__Frame`, if the program has states.
    pub(super) fn implement_frame(&mut self, class: Ty) {
        let Some(interface) = self.any_frame() else { return };
        let (interface, ty) = (self.types.id(interface), self.types.id(class));
        let name = format!("{}.describe", self.types.name(ty));
        let result = Kind::STRING.or_null();
        let mut code = Builder::new(name, vec![Kind::Ref(ty)], vec![result]);
        let state = self.program.states.iter().find(|state| state.frame == Some(class));
        let entry = state.and_then(|state| state.log).map_or(Operand::Null, |log| {
            code.burn();
            code.compute(Op::Call { function: self.function(log) }, result, &[Reg(0).into()])
        });
        code.give(&[entry]);
        let methods = vec![self.add_hidden(code)];
        self.types.implement(ty, Implementation { interface, methods });
    }
}

impl Body<'_, '_> {
    /// Starts the state's clock. What follows is where `stay` goes on.
    pub(super) fn begin_state(&mut self) {
        self.call_hook("__begin_state", &[]);
        let [again, body] = [(); 2].map(|()| self.code.block());
        let frame = self.frame();
        frame.again = Some(frame.add_point(again, 0, 0));
        frame.reload_at(again);
        self.code.jump(body);
        self.code.enter(again);
        self.code.enter(body);
    }

    /// A state and its frame, or null for none.
    pub(super) fn state_with_frame(&mut self, state: ExprId, frame: Option<ExprId>) -> Value {
        let state = self.scalar(state);
        Value::from_slice(&[state, frame.map_or(Operand::Null, |frame| self.scalar(frame))])
    }

    pub(super) fn transition(&mut self, transition: Transition, span: Span) {
        let (hook, args) = match transition {
            Transition::Next(state) => ("__next", self.expr(state)),
            Transition::Push { state, frame, then } => {
                let mut args = self.state_with_frame(state, frame);
                args.push(then.map_or(Operand::Int(0), |then| self.scalar(then)));
                if then.is_none() {
                    self.at(span);
                    self.call_hook("__push", &args);
                    return self.suspend();
                }
                ("__push", args)
            }
            Transition::Pop => ("__pop", Value::new()),
            Transition::Stay => {
                self.leave_state(span);
                let frame = self.frame.as_ref().expect("a state has a frame");
                let again = frame.again.expect("`stay` stands only in a state");
                frame.set(&mut self.code, super::frames::POINT, again);
                return self.end_turn();
            }
        };
        self.at(span);
        let args = self.keep_across_defers(hook, args);
        self.leave_state(span);
        self.call_hook(hook, &args);
        self.end_turn();
    }

    /// Copies the arguments of a transition, which its deferred statements must not change.
    fn keep_across_defers(&mut self, hook: &str, mut args: Value) -> Value {
        if self.defers.depth() > 0 {
            let types = self.unit.param_types(self.unit.hook(hook));
            for (arg, ty) in args.iter_mut().zip(types).filter(|(arg, _)| arg.reg().is_some()) {
                *arg = operands(&self.copied(ty, &[*arg]))[0];
            }
        }
        args
    }

    /// Runs all deferred statements.
    fn leave_state(&mut self, span: Span) {
        self.at(span);
        if self.defers.depth() > 0 {
            let after = self.code.block();
            self.leave(0, after);
            self.code.enter(after);
        }
    }
}

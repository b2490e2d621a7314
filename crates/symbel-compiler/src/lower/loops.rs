//! Loops. Each is tested at the top, which the optimiser expects, and burns fuel once a round.

use symbel_bytecode::debug::Storage;
use symbel_bytecode::{BlockId, Fault, Native, Op, Operand, Reg, TypeId};
use symbel_syntax::Span;

use super::body::{Body, Variable};
use super::builder::operands;
use super::places::Place;
use crate::hir::{ExprId, ExprKind, Intrinsic, Iteration, LocalId, Stmt, StmtKind, TyKind};

const ZERO: Operand = Operand::Int(0);
const ONE: Operand = Operand::Int(1);

/// Where `continue` and `break` go.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub(super) next_round: BlockId,
    pub(super) done: BlockId,
    /// How many deferred statements were pending outside it.
    defers: usize,
}

impl<'p> Body<'_, 'p> {
    pub(super) fn leave_loop(&mut self, target: impl FnOnce(Loop) -> BlockId) {
        let innermost = *self.loops.last().expect("the checker allows this only in a loop");
        self.leave(innermost.defers, target(innermost));
    }

    /// Writes a loop. `begin` and `end` may leave it, through the block that they are given.
    fn rounds(
        &mut self,
        span: Span,
        begin: impl FnOnce(&mut Self, BlockId),
        body: &'p [Stmt],
        end: impl FnOnce(&mut Self, BlockId),
    ) {
        let [top, next_round, done] = [(); 3].map(|()| self.code.block());
        self.code.enter(top);
        self.scope(|this| {
            this.at(span);
            begin(this, done);
            this.at(span);
            this.code.burn();
            this.loops.push(Loop { next_round, done, defers: this.defers.depth() });
            this.block(body);
            this.loops.pop();
        });
        self.code.enter(next_round);
        self.at(span);
        end(self, done);
        self.code.jump(top);
        self.code.enter(done);
    }

    /// `while`, `do` and the `for` of C.
    pub(super) fn repeat_while(
        &mut self,
        condition: Option<ExprId>,
        test_first: bool,
        body: &'p [Stmt],
        fresh: &[LocalId],
        step: &'p [Stmt],
        span: Span,
    ) {
        let test = |this: &mut Self, done, now: bool| {
            if now {
                this.mark(
                    condition.filter(|_| !test_first).map_or(span, |it| this.program[it].span),
                );
            }
            if let Some(condition) = condition.filter(|_| now) {
                this.proceed_if(condition, done);
            }
        };
        let end = |this: &mut Self, done| {
            fresh.iter().for_each(|&local| this.renew(local, span));
            this.quietly(|this| this.block(step));
            test(this, done, !test_first);
        };
        self.rounds(span, |this, done| test(this, done, test_first), body, end);
    }

    /// Leaves a variable's cell to the closures of the round that has ended.
    fn renew(&mut self, local: LocalId, span: Span) {
        if let Variable::Cell(ty, cell) = self.variable(local) {
            let place = self.local(local, span);
            let value = self.load(&place);
            self.code.emit(Op::New { ty }, &[cell], &value);
        }
    }

    /// `for (... in ...)`
    pub(super) fn visit(&mut self, iteration: &Iteration, body: &'p [Stmt], span: Span) {
        match *iteration {
            Iteration::Range { counter, start, end } => {
                let start = self.scalar(start);
                let end = self.hold(end)[0];
                self.at(span);
                let counter = match self.visited_set(body, counter) {
                    // A frame must know the counter for a symbol, whose id an edit may change.
                    Some(set) => {
                        let id = self.copied(set, &[start]);
                        self.bind(counter, Variable::Direct(operands(&id)));
                        id[0]
                    }
                    None => self.counter(Some(counter), start),
                };
                let begin = |this: &mut Self, done| this.proceed_below(counter, end, done);
                self.visit_rounds(span, begin, body, Some(counter));
            }
            Iteration::Array { array, index, item, alias } => {
                self.visit_array(array, index, [item, alias], body, span);
            }
            Iteration::Map { map, key, value } => self.visit_map(map, key, value, body, span),
            Iteration::Flags { flags, symbol } => self.visit_flags(flags, symbol, body, span),
        }
    }

    /// The set whose ids a loop counts, if it is a loop over a set.
    fn visited_set(&mut self, body: &[Stmt], counter: LocalId) -> Option<TypeId> {
        let StmtKind::Let(symbol, value) = body.first()?.kind else { return None };
        let is_id = matches!(self.program[value].kind, ExprKind::Intrinsic(Intrinsic::SymbolAt, _));
        (is_id && self.program[counter].name.is_empty()).then(|| self.type_of(symbol))
    }

    fn counter(&mut self, local: Option<LocalId>, start: Operand) -> Reg {
        let counter = self.copied(TypeId::INT, &[start]);
        if let Some(local) = local {
            self.bind(local, Variable::Direct(operands(&counter)));
        }
        counter[0]
    }

    fn proceed_below(&mut self, counter: Reg, end: Operand, done: BlockId) {
        let more = self.code.int(Op::Lt, &[counter.into(), end]);
        self.code.proceed_if(more, done);
    }

    /// The rounds of a `for (... in ...)`, each of which ends by adding one to `counter`.
    fn visit_rounds(
        &mut self,
        span: Span,
        begin: impl FnOnce(&mut Self, BlockId),
        body: &'p [Stmt],
        counter: Option<Reg>,
    ) {
        self.rounds(span, begin, body, |this, _| {
            this.mark(span);
            if let Some(counter) = counter {
                this.code.emit(Op::Add, &[counter], &[counter.into(), ONE]);
            }
        });
    }

    fn visit_array(
        &mut self,
        array: ExprId,
        index: Option<LocalId>,
        [item, alias]: [Option<LocalId>; 2],
        body: &'p [Stmt],
        span: Span,
    ) {
        let (ty, array) = (self.type_at(array), self.hold(array)[0]);
        self.at(span);
        let index = self.counter(index, ZERO);
        let len_before = self.fresh(TypeId::INT)[0];
        self.code.emit(Op::Len { ty }, &[len_before], &[array]);
        let begin = |this: &mut Self, done| {
            let len = this.code.int(Op::Len { ty }, &[array]);
            let intact = this.code.int(Op::Le, &[len_before.into(), len]);
            this.code.emit(Op::Require { fault: Fault::ArrayShrank }, &[], &[intact]);
            this.code.copy(len_before, len);
            this.proceed_below(index, len, done);
            if let Some(alias) = alias {
                this.note_holders(alias, Storage::Element, &[array, index.into()]);
            }
            if let Some(item) = item {
                let place = Place::item(ty, [array, index.into()], this.type_of(item), span);
                let value = this.load(&place);
                this.bind(item, Variable::Direct(value));
            }
        };
        self.visit_rounds(span, begin, body, Some(index));
    }

    fn visit_map(
        &mut self,
        map: ExprId,
        key: LocalId,
        value: Option<LocalId>,
        body: &'p [Stmt],
        span: Span,
    ) {
        let TyKind::Map(keys, values) = self.program[self.program[map].ty] else {
            unreachable!("the checker chose this loop for a map")
        };
        let (ty, map) = (self.type_at(map), self.hold(map)[0]);
        self.at(span);
        let (position, stamp) = (self.counter(None, ZERO), self.counter(None, ZERO));
        let found = [self.unit.types.optional(keys), self.unit.types.optional(values)];
        let (params, results) =
            ([ty, TypeId::INT, TypeId::INT], [TypeId::INT, TypeId::INT, found[0], found[1]]);
        let next = self.unit.native(Native::MapNext, &params, &results);
        let begin = |this: &mut Self, done| {
            let entry = found.map(|ty| this.fresh(ty));
            let results = [&[position, stamp], &entry[0][..], &entry[1]].concat();
            this.code.emit(next, &results, &[map, position.into(), stamp.into()]);
            this.code.proceed_if(position.into(), done);
            for (local, optional) in [Some(key), value].into_iter().zip(entry) {
                let Some(local) = local else { continue };
                let ty = this.type_of(local);
                let content = &optional[optional.len() - this.unit.types.leaves(ty).len()..];
                let content = this.narrow(ty, &operands(content));
                this.declare(local, &content);
            }
        };
        self.visit_rounds(span, begin, body, None);
    }

    fn visit_flags(&mut self, flags: ExprId, symbol: LocalId, body: &'p [Stmt], span: Span) {
        let is_wide = self.unit.types.wide_flags(self.program[flags].ty).is_some();
        let (ty, value) = (self.type_at(flags), self.expr(flags));
        self.at(span);
        let rest = self.copied(ty, &value)[0];
        let set = self.type_of(symbol);
        let id = self.copied(set, &[ZERO])[0];
        let begin = |this: &mut Self, done| {
            if is_wide {
                let next = this.unit.call_to_hook("__flags_next");
                // A frame holds just the symbols to come, as an edit may put them in another order.
                let after = if this.frame.is_some() { ZERO } else { id.into() };
                this.code.emit(next, &[id], &[rest.into(), after]);
                this.code.proceed_if(id.into(), done);
                if this.frame.is_some() {
                    let remove = this.unit.call_to_hook("__flags_with");
                    this.code.emit(remove, &[rest], &[rest.into(), id.into(), ZERO]);
                }
            } else {
                this.code.proceed_if(rest.into(), done);
                let bit = this.code.int(Op::TrailingZeros, &[rest.into()]);
                this.code.emit(Op::Add, &[id], &[bit, ONE]);
                let below = this.code.int(Op::Sub, &[rest.into(), ONE]);
                this.code.emit(Op::And, &[rest], &[rest.into(), below]);
            }
            this.bind(symbol, Variable::Direct(operands(&[id])));
        };
        self.visit_rounds(span, begin, body, None);
    }
}

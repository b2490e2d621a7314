//! `spawn`, transitions, and whether a state fits the frame that it is given.

use symbel_syntax::Span;
use symbel_syntax::ast::{self, StmtKind as Source, SuffixKind};

use super::Frame;
use super::calls::Usage;
use super::expr::bare;
use super::postfix::Denoted;
use crate::check::Checker;
use crate::check::declare::{Def, STATE, TypeKind};
use crate::check::types::OPEN;
use crate::hir::{Const, ExprId, ExprKind, FunctionKind, StmtKind, Transition, Ty};

impl<'a> Checker<'a> {
    pub(super) fn spawn(&mut self, operand: &'a ast::Expr, span: Span) -> ExprId {
        let (base, suffixes) = split(operand);
        let Some((ast::Suffix { kind: SuffixKind::Call(args), .. }, path)) = suffixes.split_last()
        else {
            let state = self.state(operand);
            return self.spawn_state(state, &[], span);
        };
        match self.bare_state(base, path, true) {
            Some(state) => self.spawn_state(state, args, span),
            None => self.postfix(base, suffixes, Usage { hint: OPEN, spawn: Some(span) }),
        }
    }

    pub(super) fn spawn_state(
        &mut self,
        state: ExprId,
        args: &'a [ast::Expr],
        span: Span,
    ) -> ExprId {
        if let Some(extra) = args.get(1) {
            let error = error!(extra.span, "a state takes only its frame");
            self.report(error.with_help("make the other values fields of the frame"));
        }
        let (frame, job) = (self.new_frame(state, args.first()), self.job_type());
        self.add(ExprKind::SpawnState(state, frame), job, span)
    }

    /// The state that `Name` or `file.Name` stands for, unless a variable or a task has that name.
    fn bare_state(
        &mut self,
        base: &'a ast::Expr,
        path: &'a [ast::Suffix],
        is_called: bool,
    ) -> Option<ExprId> {
        let ast::ExprKind::Name(first) = &base.kind else { return None };
        let name = match path {
            [] => ast::Name { text: first.clone(), span: base.span },
            [ast::Suffix { kind: SuffixKind::Member(name), .. }] => name.clone(),
            _ => return None,
        };
        let case = *self.declarations.types[STATE].cases.get(name.as_str())?;
        let is_hidden = match path {
            [] if self
                .body
                .variables
                .get(name.as_str())
                .is_some_and(|&local| self.plain(self.program[local].ty) == Ty::STATE) =>
            {
                true
            }
            [] => {
                let is_task = |this: &Self, def| matches!(def, Def::Function(decl) if this.declarations.functions[decl].tree.is_task);
                is_called && self.lookup(&name, is_task).is_some()
            }
            _ => !self.module(first).contains(&case.place.0),
        };
        (!is_hidden).then(|| self.use_symbol(Ty::STATE, case, &name, base.span.to(name.span)))
    }

    /// What follows `spawn`, `next`, `push` or `then`.
    fn state(&mut self, source: &'a ast::Expr) -> ExprId {
        let (base, path) = split(source);
        if let Some(state) = self.bare_state(base, path, false) {
            return state;
        }
        if let [head @ .., last @ ast::Suffix { kind: SuffixKind::Call(_), .. }] = path
            && self.bare_state(base, head, false).is_some()
        {
            let error =
                error!(last.span, "this state keeps the current frame, and cannot be given one");
            return self
                .fail(error.with_help("only `push` and `spawn` start a state with a new frame"));
        }
        match self.denote_path(base, path, Ty::STATE) {
            Denoted::Callable(callable) => {
                let error =
                    error!(source.span, "`{}` is a function, not a state", callable.name.text);
                self.fail(error.with_help(format!(
                    "a task is started with `spawn {}(...)`",
                    self.quote(source.span)
                )))
            }
            denoted => {
                let value = self.as_value(denoted, Ty::STATE, source.span);
                self.coerce(value, Ty::STATE)
            }
        }
    }

    /// The position of a state that is known when compiling.
    fn known_state(&self, state: ExprId) -> Option<usize> {
        match *self.const_of(state)? {
            Const::Symbol(id) if self.ty(state) == Ty::STATE => (id as usize).checked_sub(1),
            _ => None,
        }
    }

    /// Checks the frame that a state is started with.
    fn new_frame(&mut self, state: ExprId, source: Option<&'a ast::Expr>) -> Option<ExprId> {
        let Some(index) = self.known_state(state) else {
            let frame = self.value(source?);
            if self.ty(frame) != Ty::UNKNOWN
                && self.decl_if(self.ty(frame), TypeKind::Frame).is_none()
            {
                let error = error!(
                    self.span(frame),
                    "expected a frame, but found `{}`",
                    self.show(self.ty(frame))
                );
                self.report(
                    error
                        .with_help("a state takes a value of a type that is declared with `frame`"),
                );
            }
            return Some(frame);
        };
        let (file, tree) = self.declarations.states[index];
        let name = &tree.name.text;
        let error = match (self.program.states[index].frame, source) {
            (Some(ty), Some(source)) => return Some(self.expect(source, ty)),
            (None | Some(Ty::UNKNOWN), None) => return None,
            (Some(ty), None) => error!(self.span(state), "the state `{name}` needs a frame")
                .with_help(format!("write `{name}({}{{}})`", self.show(ty))),
            (None, Some(source)) => error!(source.span, "the state `{name}` has no frame")
                .with_help(format!(
                    "remove the parentheses, or declare it as `state {name} in Frame`"
                )),
        };
        self.report(self.point_at(error, (file, tree.name.span), "declared here"));
        None
    }

    /// A state that takes over the frame of the one being checked.
    fn successor(&mut self, source: &'a ast::Expr) -> ExprId {
        let state = self.state(source);
        let function = self.body.frame().function;
        let Some(index) =
            self.known_state(state).filter(|_| self.program[function].kind == FunctionKind::State)
        else {
            return state;
        };
        let frames =
            [self.program.states[index].frame, self.body.this.map(|this| self.program[this].ty)];
        if frames[0] != frames[1] && !frames.contains(&Some(Ty::UNKNOWN)) {
            let [theirs, ours] = frames.map(|frame| {
                frame.map_or("has no frame".to_owned(), |ty| format!("is in `{}`", self.show(ty)))
            });
            let (file, tree) = self.declarations.states[index];
            let error = error!(source.span, "`{}` {theirs}, but `{}` {ours}", tree.name.text, self.program[function].name.text)
                .with_help("`next` and `then` keep the frame; `push` starts a state with another, and `pop` leaves it");
            self.report(self.point_at(error, (file, tree.name.span), "declared here"));
        }
        state
    }

    /// `next`, `push`, `pop` or `stay`.
    pub(super) fn transition(&mut self, stmt: &'a ast::Stmt) -> StmtKind {
        let (keyword, transition) = match &stmt.kind {
            Source::Next(target) => ("next", Transition::Next(self.successor(target))),
            Source::Push(push) => {
                let state = self.state(&push.target);
                let frame = self.new_frame(state, push.frame.as_ref());
                if let Some(job) = &push.on {
                    let ty = self.job_type();
                    return StmtKind::Interrupt { state, frame, job: self.expect(job, ty) };
                }
                (
                    "push",
                    Transition::Push {
                        state,
                        frame,
                        then: push.then.as_ref().map(|then| self.successor(then)),
                    },
                )
            }
            Source::Pop => ("pop", Transition::Pop),
            _ => ("stay", Transition::Stay),
        };
        let Frame { function, is_deferring, .. } = *self.body.frame();
        if self.program[function].kind != FunctionKind::State {
            let help = match keyword {
                "push" => {
                    "`spawn` starts a state as a new job, and `push ... on job;` interrupts one"
                }
                _ => "return a value from here, and let the state choose its transition by it",
            };
            self.report(
                error!(stmt.span, "`{keyword}` stands only directly in the body of a state")
                    .with_help(help),
            );
        } else if is_deferring {
            self.report_jump_from_defer(keyword, stmt.span);
        }
        self.body.flow.is_reachable &= matches!(transition, Transition::Push { then: None, .. });
        StmtKind::Transition(transition)
    }
}

/// An expression as the start of a postfix chain and its links.
pub(super) fn split(source: &ast::Expr) -> (&ast::Expr, &[ast::Suffix]) {
    match &bare(source).kind {
        ast::ExprKind::Postfix { base, suffixes } => (base, suffixes),
        _ => (bare(source), &[]),
    }
}

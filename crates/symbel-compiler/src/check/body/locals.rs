//! Local variables: their scopes, their captures by closures, and temporaries.

use symbel_syntax::{Span, ast};

use crate::check::Checker;
use crate::hir::{ExprId, ExprKind, FuncId, Local, LocalId, Stmt, StmtKind, Ty};

/// What the checker knows of a local besides what the typed tree says.
#[derive(Clone, Copy)]
pub struct LocalFacts {
    pub(super) access: Access,
    /// Its bit in the flow, if it can be narrowed.
    pub(super) slot: Option<u32>,
    /// Where it is last assigned, if it has a slot; 0 if nowhere.
    pub(super) last_assignment: u32,
    pub(super) alias: Alias,
}

/// Whether a local can be assigned, or why not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Variable,
    Const,
    /// Bound by a `for`.
    Visited,
    /// Bound by `if (var`, `while (var` or a pattern.
    Bound,
    Temporary,
    /// The `this` of anything but a struct.
    Receiver,
    StructReceiver,
}

/// What a use of a local stands for.
#[derive(Clone, Copy)]
pub(super) enum Alias {
    Itself,
    /// This constant expression.
    Const(ExprId),
    /// For `ref p`: the element of this array at this index.
    Item(LocalId, LocalId),
}

impl<'a> Checker<'a> {
    /// Adds a local that no name finds.
    pub fn add_local(&mut self, owner: FuncId, name: &str, ty: Ty, span: Span) -> LocalId {
        self.program.locals.push(Local {
            name: name.into(),
            ty,
            span,
            owner,
            captured: false,
            assigned: false,
        });
        self.locals.push(LocalFacts {
            access: Access::Temporary,
            slot: None,
            last_assignment: 0,
            alias: Alias::Itself,
        });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn temporary(&mut self, ty: Ty, span: Span) -> LocalId {
        let owner = self.body.frame().function;
        self.add_local(owner, "", ty, span)
    }

    /// Evaluates `value` once, in a statement added to `out`, and gives the temporary that holds it.
    pub(super) fn hold(&mut self, value: ExprId, out: &mut Vec<Stmt>) -> LocalId {
        let span = self.span(value);
        let local = self.temporary(self.ty(value), span);
        out.push(Stmt { kind: StmtKind::Let(local, value), span });
        local
    }

    /// As [`hold`](Self::hold), and gives an expression that may be used many times.
    pub(super) fn stash(&mut self, value: ExprId, out: &mut Vec<Stmt>) -> ExprId {
        let local = self.hold(value, out);
        self.read(local, self.span(value))
    }

    /// Declares a local, which must not hide another.
    pub(super) fn declare_local(&mut self, name: &'a ast::Name, ty: Ty, access: Access) -> LocalId {
        if let Some(&first) = self.body.variables.get(name.as_str()) {
            let error = error!(name.span, "there is already a local called `{}`", name.text)
                .with_secondary(self.program[first].span, "declared here")
                .with_help("a local cannot hide another: rename it, or assign to the first");
            self.report(error);
        }
        self.declare_hiding(name, ty, access)
    }

    /// Declares a local until the end of the innermost scope.
    pub(super) fn declare_hiding(
        &mut self,
        name: &'a ast::Name,
        ty: Ty,
        access: Access,
    ) -> LocalId {
        let owner = self.body.frame().function;
        let local = self.add_local(owner, &name.text, ty, name.span);
        self.locals[local.index()].access = access;
        self.note(name.span, Some((self.file(), name.span)), ty);
        if name.text == "_" {
            return local;
        }
        let hidden = self.body.variables.insert(name.as_str(), local);
        self.body.declared.push((name.as_str(), hidden));

        if self.program.content(ty).is_some() {
            let scope = Span::new(name.span.start, self.body.scope_end);
            let assignments = self.body.assignments.within(Some(name.as_str()), scope);
            if assignments.iter().all(|found| found.delayed_from <= scope.start) {
                let facts = &mut self.locals[local.index()];
                facts.last_assignment = assignments.last().map_or(0, |found| found.at);
                facts.slot = Some(self.body.tracked.len() as u32);
                self.body.tracked.push(local);
                self.narrow(local, false);
            }
        }
        local
    }

    /// Runs `work` in a scope that ends where `span` does.
    pub(super) fn scope<R>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> R) -> R {
        let (declared, tracked) = (self.body.declared.len(), self.body.tracked.len());
        let outer_end = std::mem::replace(&mut self.body.scope_end, span.end);
        let result = work(self);
        if self.has_cursor(span) {
            self.offer_scope();
        }
        let body = &mut self.body;
        for (name, hidden) in body.declared.drain(declared..).rev() {
            match hidden {
                Some(hidden) => body.variables.insert(name, hidden),
                None => body.variables.remove(name),
            };
        }
        body.tracked.truncate(tracked);
        body.scope_end = outer_end;
        result
    }

    /// A local at its declared type. The closures between here and its declaration capture it.
    pub(super) fn read(&mut self, local: LocalId, span: Span) -> ExprId {
        let owner = self.program[local].owner;
        for frame in self.body.frames.iter_mut().rev().take_while(|frame| frame.function != owner) {
            if !frame.captures.insert(local) {
                break;
            }
            self.program[local].captured = true;
            self.program[frame.function].captures.push(local);
        }
        self.add(ExprKind::Local(local), self.program[local].ty, span)
    }

    /// A use of a local by its name.
    pub(super) fn use_local(&mut self, local: LocalId, span: Span) -> ExprId {
        let ty = self.program[local].ty;
        let value = match self.locals[local.index()].alias {
            Alias::Const(value) => self.add(self.program[value].kind.clone(), ty, span),
            Alias::Item(array, index) => {
                let kind = ExprKind::Item(self.read(array, span), self.read(index, span));
                self.add(kind, ty, span)
            }
            Alias::Itself if self.is_narrowed(local) => {
                let optional = self.read(local, span);
                self.add(ExprKind::Narrowed(optional), self.plain(ty), span)
            }
            Alias::Itself => self.read(local, span),
        };
        self.note(span, Some((self.file(), self.program[local].span)), self.ty(value));
        value
    }

    /// A narrowed local as the optional that it is; any other value as it is.
    pub(super) fn widened(&self, value: ExprId) -> ExprId {
        match self.program[value].kind {
            ExprKind::Narrowed(optional) => optional,
            _ => value,
        }
    }
}

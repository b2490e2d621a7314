//! Checks code and builds its typed tree, in one pass.
//!
//! An expression is checked with a *hint*, the type that its context would like. The hint gives closures
//! their parameter types and literals their shape, but promises nothing: the caller then converts the
//! result to what it needs. Until then a literal may have an open type, as `none` and `[]` do.

mod assignments;
mod calls;
mod closures;
mod convert;
mod expr;
mod flow;
mod infer;
mod intrinsics;
mod literals;
mod locals;
mod loops;
mod members;
mod offers;
mod operators;
mod places;
mod postfix;
mod select;
mod states;
mod stmt;

use foldhash::{HashMap, HashSet};
use symbel_syntax::{Diagnostic, Span, ast};

use self::assignments::{Assignments, Code};
use self::flow::{Flow, LoopFlow};
use self::locals::Access;
pub(super) use self::locals::LocalFacts;
pub(super) use self::places::ReceiverUse;
use super::declare::{FunctionDecl, Owner};
use super::globals::Slot;
use super::{Checker, EnvId};
use crate::hir::{
    Body, Const, Expr, ExprId, ExprKind, FuncId, FunctionKind, LocalId, Stmt, StmtKind, Ty, TyKind,
};

/// The function being checked, with the closures in it.
pub(super) struct State<'a> {
    pub env: EnvId,
    /// The source that a new type or instance is blamed on.
    pub at: Span,
    /// The symbol whose own fields are visible, as an index into the declarations.
    pub symbol: Option<usize>,
    /// The set and the id of the symbol whose field is being given its first value.
    pub subject: Option<(Ty, u32)>,
    /// In an initialiser, the globals that it names.
    pub mentions: Option<Vec<Slot>>,
    /// The function, and then each closure that has been entered.
    frames: Vec<Frame>,
    this: Option<LocalId>,
    variables: HashMap<&'a str, LocalId>,
    /// The names in scope, oldest first, each with the local that it hides.
    declared: Vec<(&'a str, Option<LocalId>)>,
    /// Where the innermost scope ends in the source.
    scope_end: u32,
    flow: Flow,
    /// The optional locals in scope that can be narrowed. [`Flow`] has a bit for each.
    tracked: Vec<LocalId>,
    loops: Vec<LoopFlow>,
    assignments: Assignments<'a>,
    /// How many trial runs of loops are under way. Their results are thrown away.
    probes: u8,
}

struct Frame {
    function: FuncId,
    /// Open for a closure whose `return`s decide it.
    result: Ty,
    /// The value of each of those, or the place of one that has none.
    returns: Vec<Result<ExprId, Span>>,
    /// How many of the open loops a `break` cannot reach.
    outer_loops: usize,
    is_deferring: bool,
    captures: HashSet<LocalId>,
}

impl Frame {
    fn new(function: FuncId, result: Ty, outer_loops: usize) -> Frame {
        Frame {
            function,
            result,
            returns: Vec::new(),
            outer_loops,
            is_deferring: false,
            captures: HashSet::default(),
        }
    }
}

impl State<'_> {
    pub fn new(env: EnvId) -> Self {
        State {
            env,
            at: Span::default(),
            symbol: None,
            subject: None,
            mentions: None,
            frames: Vec::new(),
            this: None,
            variables: HashMap::default(),
            declared: Vec::new(),
            scope_end: u32::MAX,
            flow: Flow::start(),
            tracked: Vec::new(),
            loops: Vec::new(),
            assignments: Assignments::default(),
            probes: 0,
        }
    }

    pub fn is_probing(&self) -> bool {
        self.probes > 0
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code is checked only within a function")
    }
}

impl<'a> Checker<'a> {
    /// Checks a function or a method of `this`, whose parameters have these types.
    pub fn function_body(
        &mut self,
        function: FuncId,
        decl: FunctionDecl<'a>,
        this: Ty,
        params: &[Ty],
    ) {
        let tree = decl.tree;
        if tree.body.as_ref().is_some_and(|body| self.skips(body.span)) {
            return;
        }
        if let Owner::Symbol(symbol) = decl.owner {
            self.body.symbol = Some(symbol);
        }
        self.enter_function(
            function,
            Some(this).filter(|&this| this != Ty::VOID),
            tree.body.as_ref(),
        );
        self.note(tree.name.span, Some((decl.file, tree.name.span)), self.program[function].result);
        for (param, &ty) in tree.params.iter().zip(params) {
            let local = self.declare_local(&param.name, ty, Access::Variable);
            self.program[function].params.push(local);
        }
        self.program[function].body = match &tree.body {
            Some(block) => Body::Code(self.whole_body(block)),
            None if self.is_prelude(decl.file) => Body::Intrinsic(tree.name.text.clone()),
            None => Body::Host(self.program[function].name.text.clone()),
        };
    }

    /// Checks the body of a state or a test.
    pub fn block_body(&mut self, function: FuncId, frame: Option<Ty>, block: &'a ast::Block) {
        if self.skips(block.span) {
            return;
        }
        self.enter_function(function, frame, Some(block));
        self.program[function].body = Body::Code(self.whole_body(block));
    }

    /// Makes `function` return what `make` checks, and gives that.
    pub fn computed(&mut self, function: FuncId, make: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        self.body.frames.push(Frame::new(function, Ty::VOID, 0));
        let value = make(self);
        self.body.frames.pop();
        let Expr { ty, span, .. } = self.program[value];
        self.program[function].result = ty;
        self.program[function].body =
            Body::Code(vec![Stmt { kind: StmtKind::Return(Some(value)), span }]);
        value
    }

    fn enter_function(
        &mut self,
        function: FuncId,
        this: Option<Ty>,
        block: Option<&'a ast::Block>,
    ) {
        self.body.frames.push(Frame::new(function, self.program[function].result, 0));
        self.body.assignments = Assignments::of(block.map(Code::Block));
        if self.notes.is_none() {
            self.program[function].lines = block.map(super::outline::of_block).unwrap_or_default();
        }
        if let Some(ty) = this {
            let local = self.add_local(function, "this", ty, self.program[function].span);
            let is_struct = matches!(self.program[ty], TyKind::Struct(_));
            self.locals[local.index()].access =
                if is_struct { Access::StructReceiver } else { Access::Receiver };
            self.program[function].params.push(local);
            self.body.this = Some(local);
        }
    }

    /// Checks the statements of the innermost function, and that no path runs off their end.
    fn whole_body(&mut self, block: &'a ast::Block) -> Vec<Stmt> {
        let stmts = self.block(block);
        let Frame { function, result, .. } = *self.body.frame();
        if !self.body.flow.is_reachable {
            return stmts;
        }
        let (code, end) =
            (&self.program[function], Span::new(block.span.end.saturating_sub(1), block.span.end));
        let error = match code.kind {
            FunctionKind::State => {
                error!(code.span, "the state `{}` can reach its end", code.name.text)
                    .with_help("end every path with `next`, `pop`, `push ... then` or `stay`")
            }
            _ if matches!(result, Ty::VOID | Ty::UNKNOWN) || self.is_open(result) => return stmts,
            _ => self.missing_return(function, result),
        };
        self.report(error.with_secondary(end, "a path ends here"));
        stmts
    }

    fn missing_return(&self, function: FuncId, result: Ty) -> Diagnostic {
        let code = &self.program[function];
        let who = match code.kind {
            FunctionKind::Closure(_) => "this closure".to_owned(),
            _ => format!("`{}`", code.name.text),
        };
        let help = match &self.body.flow.uncovered {
            Some(variant) => {
                format!("a `select` has no case for `{variant}`: add one, or an `else`")
            }
            None => "end every path with `return`, or with `fail(message)`".to_owned(),
        };
        error!(code.span, "{who} can end without returning a `{}`", self.show(result))
            .with_help(help)
    }

    /// Adds an expression to the program.
    #[inline]
    pub fn add(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        self.program.exprs.push(Expr { kind, ty, span });
        ExprId(self.program.exprs.len() as u32 - 1)
    }

    pub fn constant(&mut self, value: Const, ty: Ty, span: Span) -> ExprId {
        self.add(ExprKind::Const(value), ty, span)
    }

    /// Stands for code whose fault has been reported.
    pub fn broken(&mut self, span: Span) -> ExprId {
        self.add(ExprKind::Sequence(Vec::new(), None), Ty::UNKNOWN, span)
    }

    /// Reports an error, and stands for the code that has it.
    pub fn fail(&mut self, error: Diagnostic) -> ExprId {
        let span = error.primary.span;
        self.report(error);
        self.broken(span)
    }

    pub fn const_of(&self, value: ExprId) -> Option<&Const> {
        match &self.program[value].kind {
            ExprKind::Const(value) => Some(value),
            _ => None,
        }
    }

    fn ty(&self, value: ExprId) -> Ty {
        self.program[value].ty
    }

    fn span(&self, value: ExprId) -> Span {
        self.program[value].span
    }

    /// The source at `span`, if it is short enough to quote.
    fn quote(&self, span: Span) -> &'a str {
        let text = self.unit(self.file()).file.text.get(span.range());
        text.filter(|text| text.len() <= 40 && !text.contains('\n')).unwrap_or("...")
    }
}

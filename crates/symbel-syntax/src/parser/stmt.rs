//! Statements.

use std::mem::replace;

use super::{Parser, T};
use crate::ast::{
    Assign, BinaryOp, Block, Case, Condition, Expr, ExprKind, For, ForIn, IfArm, Name, OutItem,
    Push, Select, Stmt, StmtKind, Suffix, SuffixKind, Type, Var, VarDecl, VarKeyword,
};
use crate::{Diagnostic, Span};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Block {
        let start = self.start();
        let mut stmts = Vec::new();
        let else_is_claimed = replace(&mut self.else_is_claimed, false);
        self.nested(|p| p.braces(Self::at_item, |p| stmts.push(p.stmt())));
        self.else_is_claimed = else_is_claimed;
        Block { stmts, span: self.span_from(start) }
    }

    /// The statement that another controls.
    fn body(&mut self) -> Stmt {
        if self.at(T::LBrace) {
            return self.stmt();
        }
        self.lead = self.position;
        let body = self.nested(Self::stmt);
        if matches!(body.kind, StmtKind::Var(_)) {
            let help = "put it in braces, with the statements that use it";
            self.report_if_sound(body.span, "a declaration cannot be a body on its own", help);
        }
        body
    }

    fn body_claiming_else(&mut self, is_claimed: bool) -> Stmt {
        let outer = replace(&mut self.else_is_claimed, is_claimed);
        let body = self.body();
        self.else_is_claimed = outer;
        body
    }

    fn stmt(&mut self) -> Stmt {
        let start = self.start();
        let kind = match self.kind {
            T::LBrace => StmtKind::Block(self.block()),
            T::If => self.if_chain(),
            T::For => self.for_loop(),
            T::Select => self.select(),
            T::While => {
                self.bump();
                let condition = Box::new(self.condition());
                StmtKind::While { condition, body: Box::new(self.body()) }
            }
            T::Defer => {
                self.bump();
                StmtKind::Defer(Box::new(self.body()))
            }
            T::Else => {
                let help = "if the `if` controls several statements, put them in braces";
                self.fail(self.span(), "this `else` follows no `if` or `select`", help);
                self.bump();
                StmtKind::Error
            }
            T::RParen | T::RBracket | T::RBrace | T::Comma | T::Colon | T::Eof => {
                self.expected("a statement", "remove it, or check the brackets before it");
                self.skip_statement();
                StmtKind::Error
            }
            _ if self.at_item() => {
                let help = "move it to the top level; a local function is a closure: `var f = fn(int a) => a;`";
                self.fail(self.span(), "this cannot be declared inside a function", help);
                self.skip_statement();
                StmtKind::Error
            }
            _ => {
                let kind = self.stmt_before_semicolon();
                let is_whole = self.at(T::Semi) || self.at(T::RBrace);
                self.semicolon();
                if is_whole {
                    self.refuse_unused_value(&kind);
                }
                kind
            }
        };
        Stmt { kind, span: self.span_from(start) }
    }

    fn stmt_before_semicolon(&mut self) -> StmtKind {
        let alone = match self.kind {
            T::Semi => return StmtKind::Empty,
            T::Do => return self.do_while(),
            T::Out => return self.out(),
            T::Return => {
                self.bump();
                return StmtKind::Return(
                    (!matches!(self.kind, T::Semi | T::RBrace)).then(|| self.expr()),
                );
            }
            T::Break => StmtKind::Break,
            T::Continue => StmtKind::Continue,
            T::Yield => StmtKind::Yield,
            T::Name => match (self.peek(1), self.text()) {
                (T::Semi | T::RBrace, "pop") => StmtKind::Pop,
                (T::Semi | T::RBrace, "stay") => StmtKind::Stay,
                (T::Name | T::This, "push") => return self.push(),
                (T::Name | T::This, "next") => {
                    self.bump();
                    return StmtKind::Next(self.expr());
                }
                _ => return self.declaration_or_action(),
            },
            _ => return self.declaration_or_action(),
        };
        self.bump();
        alone
    }

    fn declaration_or_action(&mut self) -> StmtKind {
        if matches!(self.kind, T::Var | T::Const) || self.declared_name().is_some() {
            StmtKind::Var(self.var_decl())
        } else {
            self.action()
        }
    }

    /// An assignment, a step or an expression.
    fn action(&mut self) -> StmtKind {
        if let Some(op) = self.step_sign() {
            return StmtKind::Step { target: Box::new(self.postfix()), op };
        }
        let target = self.expr();
        if let Some(op) = self.step_sign() {
            return StmtKind::Step { target: Box::new(target), op };
        }
        let Some((op, length)) = self.assignment_sign() else { return StmtKind::Expr(target) };
        let op_span = self.bump_several(length);
        StmtKind::Assign(Box::new(Assign { target, op, op_span, value: self.expr() }))
    }

    fn step_sign(&mut self) -> Option<BinaryOp> {
        self.eat(T::PlusPlus)
            .then_some(BinaryOp::Add)
            .or_else(|| self.eat(T::MinusMinus).then_some(BinaryOp::Sub))
    }

    fn refuse_unused_value(&mut self, kind: &StmtKind) {
        let StmtKind::Expr(expr) = kind else { return };
        let help = match &expr.kind {
            ExprKind::Spawn(_) | ExprKind::Error => return,
            ExprKind::Postfix { suffixes, .. } => {
                match suffixes.last().map(|suffix| &suffix.kind) {
                    Some(SuffixKind::Call(_)) => return,
                    Some(SuffixKind::Member(_) | SuffixKind::OptionalMember(_)) => {
                        "add `()` to call it"
                    }
                    _ => "use the value, or remove it",
                }
            }
            ExprKind::Name(_) => "add `()` to call it",
            ExprKind::Binary { rest, .. } if rest[0].op == BinaryOp::Eq => "write `=` to assign",
            ExprKind::Conditional { .. } => "choose between statements with `if` and `else`",
            _ => "assign the value to a variable, or print it with `out`",
        };
        if self.failed_at.is_none() {
            let error = Diagnostic::error(expr.span, "this expression is not a statement");
            self.push_error(
                error.with_label("only calls, `spawn` and assignments are").with_help(help),
            );
        }
    }

    /// Variables, without the `;`.
    pub(super) fn var_decl(&mut self) -> VarDecl {
        let keyword = match self.kind {
            T::Var => VarKeyword::Var,
            T::Const => VarKeyword::Const,
            _ => VarKeyword::None,
        };
        let has_type = keyword == VarKeyword::None || {
            self.bump();
            self.declared_name().is_some()
        };
        let ty = has_type.then(|| self.ty());
        let first = self.name("a variable name");
        self.vars(keyword, ty, first)
    }

    /// The rest of a declaration of variables, after the first name.
    pub(super) fn vars(
        &mut self,
        keyword: VarKeyword,
        ty: Option<Type>,
        mut name: Name,
    ) -> VarDecl {
        let mut vars = Vec::with_capacity(1);
        loop {
            if matches!(self.kind, T::Colon | T::LBracket) {
                self.expected(
                    "`=` or `;`",
                    "the whole type comes before the name, as in `int[] scores = [];`",
                );
            }
            vars.push(Var { name, init: self.eat(T::Assign).then(|| self.expr()) });
            if !self.eat(T::Comma) || self.at(T::Semi) {
                return VarDecl { keyword, ty, vars };
            }
            name = self.name("a variable name");
        }
    }

    fn out(&mut self) -> StmtKind {
        self.bump();
        let mut items = Vec::new();
        loop {
            let is_end =
                self.at_word("end") && matches!(self.peek(1), T::Comma | T::Semi | T::RBrace);
            items.push(if is_end {
                OutItem::End(self.bump())
            } else {
                OutItem::Value(self.expr())
            });
            if !self.eat(T::Comma) || self.at(T::Semi) {
                return StmtKind::Out(items);
            }
        }
    }

    fn push(&mut self) -> StmtKind {
        self.bump();
        let mut target = self.expr();
        let frame = self.take_frame(&mut target);
        let then = self.eat_word("then").then(|| self.expr());
        let on = (then.is_none() && self.eat_word("on")).then(|| self.expr());
        if self.at_word("then") || self.at_word("on") {
            let help =
                "a job that is interrupted with `on` goes on where it was: remove one of them";
            self.fail(self.span(), "a `push` takes one `then` or one `on`", help);
        }
        StmtKind::Push(Box::new(Push { target, frame, then, on }))
    }

    /// Splits the `(frame)` off the end of `target`.
    fn take_frame(&mut self, target: &mut Expr) -> Option<Expr> {
        let ExprKind::Postfix { base, suffixes } = &mut target.kind else { return None };
        let Some(Suffix { kind: SuffixKind::Call(args), span }) = suffixes.last_mut() else {
            return None;
        };
        if args.len() != 1 {
            let help = "write `push S(Frame{...});`, or `push S;` if the state has no frame";
            self.report_if_sound(*span, "a state takes one frame in parentheses", help);
            return None;
        }
        let frame = args.pop();
        suffixes.pop();
        match suffixes.last() {
            Some(last) => target.span.end = last.span.end,
            None => *target = replace(base, Expr { kind: ExprKind::Error, span: Span::default() }),
        }
        frame
    }

    /// What `inside` reads between the parentheses after a keyword.
    fn header<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let open = self.position;
        let is_open = self.at(T::LParen);
        if !is_open {
            let keyword = self.text_at(open - 1);
            self.expected("`(`", &format!("put what follows in parentheses: `{keyword} (...)`"));
        }
        self.eat(T::LParen);
        let result = inside(self);
        if is_open {
            self.close(open, T::RParen);
        } else {
            self.eat(T::RParen);
        }
        result
    }

    fn condition(&mut self) -> Condition {
        self.header(|p| {
            let binding = p.eat(T::Var).then(|| {
                let name = p.name("a variable name");
                p.expect(T::Assign, "bind an optional with `var x = optional`");
                name
            });
            Condition { binding, value: p.test() }
        })
    }

    fn test(&mut self) -> Expr {
        let test = self.expr();
        if self.at(T::Assign) {
            let help = "write `==` to compare, or `var x = optional` to bind";
            self.fail(self.span(), "a condition cannot assign", help);
        }
        test
    }

    fn if_chain(&mut self) -> StmtKind {
        let mut arms = Vec::with_capacity(1);
        loop {
            self.bump();
            let condition = self.condition();
            arms.push(IfArm { condition, body: self.body_claiming_else(true) });
            if !self.eat(T::Else) {
                return StmtKind::If { arms, otherwise: None };
            }
            if !self.at(T::If) {
                return StmtKind::If { arms, otherwise: Some(Box::new(self.body())) };
            }
            self.begin();
        }
    }

    fn do_while(&mut self) -> StmtKind {
        self.bump();
        let body = Box::new(self.body_claiming_else(false));
        let condition = match self.expect(T::While, "a `do` loop ends in `while (test);`") {
            true => self.header(Self::test),
            false => self.finish(self.start(), ExprKind::Error),
        };
        StmtKind::DoWhile { body, condition: Box::new(condition) }
    }

    fn for_loop(&mut self) -> StmtKind {
        self.bump();
        // A `:` is taken for `in`, to be reported.
        let mut after_names = (0..)
            .map(|distance| self.peek(distance))
            .take(8)
            .skip_while(|kind| matches!(kind, T::LParen | T::Var | T::Const | T::Name | T::Comma));
        let is_for_in = matches!(after_names.next(), Some(T::Ref | T::In | T::Colon));
        if !is_for_in {
            let (init, condition, step) = self.header(|p| {
                const HELP: &str = "write `for (int i = 0; i < n; i++)` or `for (var x in items)`";
                let init = p.for_clauses(T::Semi, Self::declaration_or_action);
                p.expect(T::Semi, HELP);
                let condition = (!p.at(T::Semi)).then(|| p.test());
                p.expect(T::Semi, HELP);
                (init, condition, p.for_clauses(T::RParen, Self::action))
            });
            return StmtKind::For(Box::new(For { init, condition, step, body: self.body() }));
        }
        let (is_ref, key, value, source) = self.header(|p| {
            const HELP: &str = "write `for (var x in items)`";
            let is_ref = p.eat(T::Ref);
            if !is_ref && !p.expect(T::Var, HELP) && matches!(p.peek(1), T::Name) {
                p.skip_group();
            }
            let first = p.name("a loop variable");
            let (key, value) = if p.eat(T::Comma) {
                (Some(first), p.name("a loop variable"))
            } else {
                (None, first)
            };
            if !p.expect(T::In, HELP) {
                p.eat(T::Colon);
            }
            (is_ref, key, value, p.expr_or_range())
        });
        StmtKind::ForIn(Box::new(ForIn { is_ref, key, value, source, body: self.body() }))
    }

    fn for_clauses(&mut self, end: T, clause: fn(&mut Self) -> StmtKind) -> Vec<Stmt> {
        let mut clauses = Vec::new();
        while !self.at(end) {
            let start = self.start();
            let kind = if clauses.is_empty() { clause(self) } else { self.action() };
            if self.at(end) || self.at(T::Comma) {
                self.refuse_unused_value(&kind);
            }
            clauses.push(Stmt { kind, span: self.span_from(start) });
            if !self.eat(T::Comma) {
                break;
            }
        }
        clauses
    }

    fn select(&mut self) -> StmtKind {
        let keyword = self.bump();
        let subject = self.header(Self::expr);
        let mut cases = Vec::new();
        self.braces(Self::at_item, |p| cases.extend(p.case()));
        if self.at(T::Else) && self.else_is_claimed {
            self.push_error(
                Diagnostic::error(
                    self.span(),
                    "this `else` could belong to the `if` or to the `select`",
                )
                .with_secondary(keyword, "this `select` is the body of an `if`")
                .with_help("put the `select` in braces, with its `else` inside them if it has one"),
            );
        }
        let otherwise = self.eat(T::Else).then(|| self.body());
        StmtKind::Select(Box::new(Select { subject, cases, otherwise }))
    }

    fn case(&mut self) -> Option<Case> {
        if self.at(T::Else) {
            self.fail(
                self.span(),
                "`else` is not a case",
                "move it after the closing brace of the `select`",
            );
            self.skip_statement();
            return None;
        }
        const HELP: &str = "a case is `value: statement`; put several statements in braces";
        if matches!(self.kind, T::Break | T::Return | T::Out | T::If | T::Var) {
            let help = if self.at(T::Break) {
                "cases never fall through: remove the `break`"
            } else {
                HELP
            };
            self.expected("a case", help);
            self.skip_statement();
            return None;
        }
        let outer = replace(&mut self.in_case_label, true);
        let mut labels = vec![self.expr_or_range()];
        while self.eat(T::Comma) && !self.at(T::Colon) {
            labels.push(self.expr_or_range());
        }
        self.in_case_label = outer;
        let body = if self.eat(T::Colon) {
            self.body_claiming_else(false)
        } else {
            self.expected("`:`", HELP);
            let start = self.start();
            if !self.on_new_line() {
                self.skip_statement();
            }
            Stmt { kind: StmtKind::Error, span: self.span_from(start) }
        };
        Some(Case { labels, body })
    }
}

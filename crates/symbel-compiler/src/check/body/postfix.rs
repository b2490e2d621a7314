//! Names and postfix chains. Each link turns what the chain so far *denotes* into the next thing.

use symbel_bytecode::{Native, Op};
use symbel_syntax::Span;
use symbel_syntax::ast::{self, SuffixKind};

use super::calls::{Arg, Callable, Target, Usage};
use super::states::split;
use crate::check::Checker;
use crate::check::builtins;
use crate::check::declare::{Def, Member, STATE, TopLevel, TypeKind};
use crate::check::names::primitive_named;
use crate::check::types::OPEN;
use crate::diagnostics::nearest;
use crate::hir::{Const, ExprId, ExprKind, Ty, TyKind};

/// What a name, or the start of a chain, stands for.
pub(super) enum Denoted {
    Value(ExprId),
    /// It is open for a generic type, which an expression names without its arguments.
    Type(Ty),
    /// The qualifier of an import.
    Module(ast::Name),
    Callable(Callable),
}

/// How many arguments the next link passes, if it is a call.
fn argument_count(next: Option<&ast::Suffix>) -> Option<usize> {
    match &next?.kind {
        SuffixKind::Call(args) => Some(args.len()),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn postfix(
        &mut self,
        base: &'a ast::Expr,
        suffixes: &'a [ast::Suffix],
        usage: Usage,
    ) -> ExprId {
        let span = suffixes.last().map_or(base.span, |last| base.span.to(last.span));
        let denoted = self.chain(base, suffixes, usage);
        self.as_value(denoted, usage.hint, span)
    }

    /// What an expression stands for, which need not be a value.
    pub(super) fn denote(&mut self, source: &'a ast::Expr) -> Denoted {
        let (base, suffixes) = split(source);
        self.denote_path(base, suffixes, OPEN)
    }

    pub(super) fn denote_path(
        &mut self,
        base: &'a ast::Expr,
        suffixes: &'a [ast::Suffix],
        hint: Ty,
    ) -> Denoted {
        self.chain(base, suffixes, Usage { hint, spawn: None })
    }

    fn chain(&mut self, base: &'a ast::Expr, suffixes: &'a [ast::Suffix], usage: Usage) -> Denoted {
        let is_head = suffixes.is_empty()
            || (suffixes.len() == 1 && argument_count(suffixes.first()).is_some());
        let mut denoted = match &base.kind {
            ast::ExprKind::Name(_) => {
                self.denote_base(base, suffixes.first(), if is_head { usage.hint } else { OPEN })
            }
            _ => {
                Denoted::Value(self.expr(base, if suffixes.is_empty() { usage.hint } else { OPEN }))
            }
        };
        // The tests of each `?.` so far. If one fails, the rest of the chain is skipped.
        let mut guards = Vec::new();
        let mut before = base.span;
        for (index, suffix) in suffixes.iter().enumerate() {
            let (span, next) = (before.to(suffix.span), suffixes.get(index + 1));
            denoted = match &suffix.kind {
                SuffixKind::Member(name) => self.member(denoted, name, argument_count(next), span),
                SuffixKind::OptionalMember(name) => {
                    let value = self.operand(denoted, before);
                    let content = self.guarded(value, &mut guards);
                    self.member(Denoted::Value(content), name, argument_count(next), span)
                }
                SuffixKind::Call(args) => {
                    let usage =
                        if next.is_none() { usage } else { Usage { hint: OPEN, spawn: None } };
                    Denoted::Value(self.call_denoted(denoted, args, usage, before, span))
                }
                SuffixKind::Index(index) => {
                    let container = self.operand(denoted, before);
                    Denoted::Value(self.index(container, index, span))
                }
                SuffixKind::Unwrap => {
                    let value = self.operand(denoted, before);
                    let value = self.end_guards(value, std::mem::take(&mut guards), before);
                    let optional = self.need_optional(value, "`!`", "remove the `!`");
                    Denoted::Value(self.add(
                        ExprKind::Unwrap(optional),
                        self.plain(self.ty(optional)),
                        span,
                    ))
                }
            };
            before = span;
        }
        if guards.is_empty() {
            return denoted;
        }
        let value = self.as_value(denoted, OPEN, before);
        Denoted::Value(self.end_guards(value, guards, before))
    }

    /// The value that a link applies to.
    fn operand(&mut self, denoted: Denoted, span: Span) -> ExprId {
        let value = self.as_value(denoted, OPEN, span);
        self.closed(value)
    }

    /// The content of what stands before a `?.`, whose test is added to `guards`.
    fn guarded(&mut self, value: ExprId, guards: &mut Vec<ExprId>) -> ExprId {
        if !guards.is_empty() && self.program.content(self.ty(value)).is_none() {
            return value;
        }
        let optional = self.need_optional(value, "`?.`", "write `.`");
        let (content_ty, span) = (self.plain(self.ty(optional)), self.span(optional));
        // A method must reach the struct or the flags themselves, not a copy.
        let is_inline = matches!(self.program[content_ty], TyKind::Struct(_) | TyKind::Flags(_));
        let (test, content) = match is_inline && guards.len() < 8 && self.is_plain_place(optional) {
            true => (
                self.is_present(optional, span),
                self.add(ExprKind::Narrowed(optional), content_ty, span),
            ),
            false => self.bind_content(optional),
        };
        guards.push(test);
        content
    }

    /// `value` if every guard holds, and else `none`.
    fn end_guards(&mut self, value: ExprId, guards: Vec<ExprId>, span: Span) -> ExprId {
        if guards.is_empty() || self.ty(value) == Ty::UNKNOWN {
            return value;
        }
        let test = self.logical(true, guards, span);
        let (ty, skipped) = match self.ty(value) {
            Ty::VOID => (Ty::VOID, ExprKind::Sequence(Vec::new(), None)),
            ty => (self.optional(ty), ExprKind::Const(Const::None)),
        };
        let kind = ExprKind::Conditional(
            vec![(test, self.coerce(value, ty))],
            self.add(skipped, ty, span),
        );
        self.add(kind, ty, span)
    }

    fn index(&mut self, container: ExprId, source: &'a ast::Expr, span: Span) -> ExprId {
        let ty = self.ty(container);
        let (kind, item) = match self.program[ty] {
            TyKind::Array(item) => (ExprKind::Item(container, self.expect(source, Ty::INT)), item),
            TyKind::Map(key, value) => {
                (ExprKind::Entry(container, self.expect(source, key)), value)
            }
            _ if ty == Ty::STRING => (
                ExprKind::Op(Op::StringByte, vec![container, self.expect(source, Ty::INT)]),
                Ty::INT,
            ),
            _ if ty == Ty::TEXT => (
                ExprKind::Native(Native::TextByte, vec![container, self.expect(source, Ty::INT)]),
                Ty::INT,
            ),
            _ => {
                self.expr(source, Ty::UNKNOWN);
                let help = match self.program[ty] {
                    TyKind::Unknown => return self.broken(span),
                    TyKind::Optional(_) => self.help_for_optional(container),
                    _ if ty.lanes().is_some() => {
                        "the lanes of a vector are `.x`, `.y`, `.z` and `.w`".to_owned()
                    }
                    _ => "only an array, a map, a string or a text has `[]`".to_owned(),
                };
                return self
                    .fail(error!(span, "cannot index a `{}`", self.show(ty)).with_help(help));
            }
        };
        self.add(kind, item, span)
    }

    pub(super) fn as_value(&mut self, denoted: Denoted, hint: Ty, span: Span) -> ExprId {
        let source = |this: &Self| this.quote(span);
        let error = match denoted {
            Denoted::Value(value) => return value,
            Denoted::Callable(callable) => return self.function_value(callable, hint, span),
            Denoted::Type(Ty::UNKNOWN) => return self.broken(span),
            Denoted::Type(ty) => {
                let help = match self.decl_of(ty).map(|decl| decl.kind) {
                    Some(TypeKind::Struct | TypeKind::Class | TypeKind::Frame) => {
                        format!("build one with `{}{{}}`", source(self))
                    }
                    Some(TypeKind::Enum) => {
                        format!("name a variant, as in `{}.Name`", source(self))
                    }
                    Some(TypeKind::Set) => format!(
                        "name a symbol, as in `{0}.Name`; `{0}.all` has them all",
                        source(self)
                    ),
                    _ => "name a variable or a value of that type".to_owned(),
                };
                error!(span, "`{}` is a type, not a value", source(self)).with_help(help)
            }
            Denoted::Module(name) => error!(span, "`{}` is an import, not a value", name.text)
                .with_help(format!("write `{}.name`", name.text)),
        };
        self.fail(error)
    }

    /// What a name stands for, given the link after it. A variable does not hide a function from a
    /// call that only the function could take, so `text` may name a field and `text(s)` still convert.
    pub(super) fn denote_base(
        &mut self,
        source: &'a ast::Expr,
        next: Option<&'a ast::Suffix>,
        hint: Ty,
    ) -> Denoted {
        let ast::ExprKind::Name(text) = &source.kind else {
            return Denoted::Value(self.broken(source.span));
        };
        if self.has_cursor(source.span) {
            self.offer_scope();
        }
        let count = argument_count(next);
        let local = self.body.variables.get(text.as_str()).copied();
        if let Some(local) =
            local.filter(|&local| count.is_none() || self.is_callable(self.program[local].ty))
        {
            return Denoted::Value(self.use_local(local, source.span));
        }
        let name = ast::Name { text: text.clone(), span: source.span };
        let found = self
            .own_member(&name, count, true)
            .or_else(|| self.top_level(&name, next))
            .or_else(|| local.map(|local| Denoted::Value(self.use_local(local, name.span))))
            .or_else(|| self.own_member(&name, count, false))
            .or_else(|| self.top_level(&name, None));
        found.unwrap_or_else(|| {
            self.report_unknown(|this| this.unknown_variable(&name, hint));
            Denoted::Value(self.broken(name.span))
        })
    }

    fn is_callable(&self, ty: Ty) -> bool {
        matches!(self.program[self.plain(ty)], TyKind::Function(_) | TyKind::Unknown)
            || ty == Ty::STATE
    }

    /// The type whose members are seen by name here.
    pub(super) fn this_type(&self) -> Option<Ty> {
        self.body
            .this
            .map(|this| self.program[this].ty)
            .or(self.body.subject.map(|subject| subject.0))
    }

    /// A member of `this` by its bare name. In the first search it must suit the call, if there is
    /// one; and the fields of a symbol do not hide globals from its own initialisers.
    fn own_member(
        &mut self,
        name: &ast::Name,
        count: Option<usize>,
        is_first_search: bool,
    ) -> Option<Denoted> {
        let ty = self.this_type().filter(|_| !is_first_search || self.body.this.is_some())?;
        let member = self.decl_of(ty).and_then(|decl| decl.members.get(name.as_str()).copied());
        let is_found = match (member, count.filter(|_| is_first_search)) {
            (Some(Member::Field(position)), Some(_)) => {
                let field = self.field_types(ty)[position];
                self.is_callable(field)
            }
            (Some(Member::Method(position)), Some(count)) => {
                let method = self.decl_of(ty)?.methods[position];
                self.heading(method, ty).takes(count)
            }
            (Some(_), None) => true,
            (None, count) => {
                self.own_field(name.as_str()).is_some()
                    || (ty == Ty::UNKNOWN && !is_first_search)
                    || (count.is_none()
                        && self.family(ty) == "symbol"
                        && builtins::find("symbol", &name.text).is_some())
            }
        };
        let this = if is_found { self.this(name.span)? } else { return None };
        Some(self.member(Denoted::Value(this), name, count, name.span))
    }

    /// A field that only the symbol being checked has, as an index into the declared globals.
    pub(super) fn own_field(&self, name: &str) -> Option<usize> {
        self.declarations.symbols[self.body.symbol?].fields.get(name).copied()
    }

    fn top_level(&mut self, name: &ast::Name, next: Option<&'a ast::Suffix>) -> Option<Denoted> {
        if let Some(ty) = self.type_argument(name) {
            return Some(Denoted::Type(ty));
        }
        let count = argument_count(next);
        let suits = |this: &Self, def| match def {
            Def::Global(decl) if count.is_some() => {
                this.declarations.globals[decl].field.ty.is_none_or(may_be_function)
            }
            _ => true,
        };
        let mut found = self.lookup(name, suits);
        let row = || builtins::find("", &name.text);
        if let (Some(TopLevel { def: Def::Global(decl), .. }), Some(_)) = (found, count) {
            let global = self.global(decl);
            found = found.filter(|_| self.is_callable(self.program[global].ty) || row().is_none());
        }
        if let Some(SuffixKind::Member(member)) = next.map(|next| &next.kind)
            && !self.module(&name.text).is_empty()
            && !found.is_some_and(|found| self.hides_module(found.def, name, member))
        {
            return Some(Denoted::Module(name.clone()));
        }
        if let Some(found) = found {
            return Some(self.declared(found, name));
        }
        let row = row().filter(|_| !name.text.starts_with("__") || self.is_prelude(self.file()));
        (row.map(|row| self.row(row, None, name, name.span)))
            .or_else(|| primitive_named(&name.text).map(Denoted::Type))
            .or_else(|| {
                (!self.module(&name.text).is_empty()).then(|| Denoted::Module(name.clone()))
            })
    }

    /// Whether `name.member` means a member of the declaration, where an import has that name too.
    fn hides_module(&mut self, def: Def, name: &ast::Name, member: &ast::Name) -> bool {
        let has_member = match def {
            Def::Function(_) => return false,
            Def::Type(decl) => self.declarations.types[decl].cases.contains_key(member.as_str()),
            Def::Global(decl) => {
                let global = self.global(decl);
                self.member_names(self.program[global].ty).contains(&member.as_str())
            }
        };
        let mut files = self.module(&name.text).iter();
        has_member
            || !files.any(|&file| self.declarations.own.contains_key(&(file, member.as_str())))
    }

    /// A use of a top-level declaration.
    pub(super) fn declared(&mut self, found: TopLevel, name: &ast::Name) -> Denoted {
        match found.def {
            Def::Global(decl) => Denoted::Value(self.use_global(decl, name)),
            Def::Function(decl) => {
                self.note(name.span, Some(found.place), Ty::UNKNOWN);
                let target = Target::Declared(decl, Ty::VOID);
                Denoted::Callable(Callable { target, receiver: None, name: name.clone() })
            }
            Def::Type(decl) => {
                let ty = self.pattern_of(decl);
                self.note(name.span, Some(found.place), ty);
                Denoted::Type(ty)
            }
        }
    }

    /// Whether a local, a field or a global of this name is in scope.
    pub(super) fn has_variable(&mut self, name: &str, span: Span) -> bool {
        let member = self.this_type().and_then(|ty| self.decl_of(ty)?.members.get(name));
        self.body.variables.contains_key(name)
            || matches!(member, Some(Member::Field(_)))
            || self.own_field(name).is_some()
            || self
                .lookup(&ast::Name { text: name.into(), span }, |_, def| {
                    matches!(def, Def::Global(_))
                })
                .is_some()
    }

    fn unknown_variable(&self, name: &ast::Name, hint: Ty) -> symbel_syntax::Diagnostic {
        let text = name.as_str();
        let expected = self.decl_of(self.plain(hint));
        let owner = expected
            .filter(|decl| decl.cases.contains_key(text))
            .or_else(|| self.declarations.types.iter().find(|decl| decl.cases.contains_key(text)));
        let mut nearby: Vec<_> = self.body.variables.keys().copied().collect();
        nearby.extend(self.this_type().map(|ty| self.member_names(ty)).unwrap_or_default());
        let error = self.unknown_name(name, false, nearby);
        let states = self.declarations.types[STATE].cases.keys().copied();
        match (owner, text) {
            (Some(owner), _) => error.with_help(format!("write `{}.{text}`", owner.name)),
            (_, "end") => error.with_help(
                r#"`end` is a newline only as a whole item of `out`; elsewhere write `"\n"`"#,
            ),
            (_, "_") => error.with_help("`_` stands only for a value that is not used"),
            _ => match nearest(text, states) {
                Some(near) if hint == Ty::STATE => {
                    error.with_help(format!("did you mean the state `{near}`?"))
                }
                None if hint == Ty::STATE => {
                    error.with_help(format!("declare it as `state {text} {{ ... }}`"))
                }
                _ => error,
            },
        }
    }

    fn call_denoted(
        &mut self,
        denoted: Denoted,
        sources: &'a [ast::Expr],
        usage: Usage,
        callee: Span,
        span: Span,
    ) -> ExprId {
        let args: smallvec::SmallVec<[Arg; 6]> = sources.iter().map(Arg::Source).collect();
        let name = |this: &Self| ast::Name { text: this.quote(callee).into(), span: callee };
        let denoted = match denoted {
            Denoted::Type(ty) => match builtins::find("", self.family(ty)) {
                Some(row) => self.row(row, None, &name(self), callee),
                None => denoted,
            },
            _ => denoted,
        };
        let value = match denoted {
            Denoted::Callable(callable) => return self.call(&callable, &args, usage, span),
            other => self.operand(other, callee),
        };
        let ty = self.ty(value);
        let help = match (&self.program[ty], usage.spawn) {
            (TyKind::Function(_), _) => {
                let callable =
                    Callable { target: Target::Value, receiver: Some(value), name: name(self) };
                return self.call(&callable, &args, usage, span);
            }
            (_, Some(span)) if ty == Ty::STATE => return self.spawn_state(value, sources, span),
            (TyKind::Unknown, _) => None,
            (&TyKind::Optional(content), _) if self.is_callable(content) => {
                Some(self.help_for_optional(value))
            }
            _ if args.is_empty() => Some("remove the parentheses".to_owned()),
            _ => Some("only a function can be called".to_owned()),
        };
        if let Some(help) = help {
            self.report(
                error!(
                    callee,
                    "cannot call `{}`, which is a `{}`",
                    self.quote(callee),
                    self.show(ty)
                )
                .with_help(help),
            );
        }
        self.abandon_call(&args, span)
    }
}

/// Whether a type as written could be that of something that is called or spawned.
fn may_be_function(ty: &ast::Type) -> bool {
    match &ty.kind {
        ast::TypeKind::Named(named) => named.path.name.text == "State",
        ast::TypeKind::Array(_) => false,
        _ => true,
    }
}

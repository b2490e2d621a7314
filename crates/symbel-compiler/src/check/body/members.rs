//! What follows a dot: fields, methods and built-in members of values, and the cases of types.

use symbel_bytecode::Op;
use symbel_syntax::{Diagnostic, Span, ast};

use super::calls::{Callable, Target};
use super::postfix::Denoted;
use crate::Referent;
use crate::check::Checker;
use crate::check::builtins::{self, Meaning, Row};
use crate::check::declare::{Case, Member, TypeDecl, TypeKind};
use crate::check::report::{listed, suggest};
use crate::check::sets::SET_MEMBERS;
use crate::check::types::{OPEN, Parts};
use crate::hir::{Callee, Const, ExprId, ExprKind, Intrinsic, Ty, TyKind};

pub(super) const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// Members of other languages, each with what it may be called here.
const OTHER_SPELLINGS: [(&[&str], &[&str]); 8] = [
    (&["length", "size", "count", "Length", "Count"], &["len"]),
    (&["add", "append", "push_back", "insert"], &["push", "append", "add"]),
    (&["includes", "contains", "contains_key", "has_key", "has"], &["contains", "has"]),
    (&["substring", "substr"], &["slice"]),
    (&["indexOf", "index", "index_of"], &["index_of", "find"]),
    (&["clone"], &["copy"]),
    (&["delete", "erase"], &["remove"]),
    (&["strip"], &["trim"]),
];

impl<'a> Checker<'a> {
    /// `denoted.name`, which is called with `count` arguments if that is given.
    pub(super) fn member(
        &mut self,
        denoted: Denoted,
        name: &ast::Name,
        count: Option<usize>,
        span: Span,
    ) -> Denoted {
        let found = match denoted {
            Denoted::Module(qualifier) => {
                let found =
                    self.lookup_in(&qualifier, name).map(|found| self.declared(found, name));
                if found.is_none() {
                    self.report_unknown_in(&qualifier, name);
                }
                found
            }
            Denoted::Type(ty) => {
                if self.has_cursor(name.span) {
                    self.offer_cases(ty);
                }
                let found = self.type_member(ty, name, span);
                if found.is_none() && ty != Ty::UNKNOWN {
                    self.report_unknown(|this| this.unknown_case(ty, name));
                }
                found
            }
            other => {
                let value = self.as_value(
                    other,
                    OPEN,
                    Span::new(span.start, name.span.start.saturating_sub(1).max(span.start)),
                );
                let value = self.closed(value);
                let value = self.settled(value);
                if self.has_cursor(name.span) {
                    self.offer_members(self.ty(value));
                }
                let found = self.value_member(value, name, count, span);
                if found.is_none() && self.ty(value) != Ty::UNKNOWN {
                    self.report_unknown(|this| this.unknown_member(value, name));
                }
                found
            }
        };
        if let (Some(Denoted::Callable(callable)), Some(_)) = (&found, &self.notes) {
            self.note_callable(callable);
        }
        found.unwrap_or_else(|| Denoted::Value(self.broken(span)))
    }

    /// Notes a method where it is named, as its call may turn out to be broken.
    fn note_callable(&mut self, callable: &Callable) {
        let (file, span) = match callable.target {
            Target::Declared(decl, _) | Target::Dynamic(_, decl) => self.function_place(decl),
            Target::Variant(decl, variant) => {
                let declared = &self.declarations.types[decl];
                (declared.place.0, declared.variants[variant as usize].name.span)
            }
            Target::BuiltIn(row, _) => {
                return self.note_referent(
                    callable.name.span,
                    Referent::Row(row.name),
                    Ty::UNKNOWN,
                );
            }
            Target::Native(_) | Target::Value => return,
        };
        self.note(callable.name.span, Some((file, span)), Ty::UNKNOWN);
    }

    fn type_member(&mut self, ty: Ty, name: &ast::Name, span: Span) -> Option<Denoted> {
        let decl = self.instance_of(ty)?.decl;
        let declared = &self.declarations.types[decl];
        let case = declared.cases.get(name.as_str()).copied();
        let value = match (declared.kind, case, name.as_str()) {
            (TypeKind::Enum, Some(case), _) => {
                if !declared.variants[case.number as usize].fields.is_empty() {
                    let target = Target::Variant(decl, case.number);
                    return Some(Denoted::Callable(Callable {
                        target,
                        receiver: None,
                        name: name.clone(),
                    }));
                }
                let open: Parts = declared.type_params.iter().map(|_| OPEN).collect();
                let ty = self.substitute(ty, &open);
                self.note(name.span, Some(case.place), ty);
                self.add(ExprKind::Variant(case.number, Vec::new()), ty, span)
            }
            (TypeKind::Set, Some(case), _) => self.use_symbol(ty, case, name, span),
            (TypeKind::Set, _, "count") => {
                let count = declared.count;
                self.note_referent(name.span, Referent::Property, Ty::INT);
                self.constant(Const::Int(count.into()), Ty::INT, span)
            }
            (TypeKind::Set, _, "all") => {
                let array = self.array_of(ty);
                self.note_referent(name.span, Referent::Property, array);
                self.add(ExprKind::Intrinsic(Intrinsic::SetAll, Vec::new()), array, span)
            }
            (TypeKind::Set, ..) => {
                let Row::BuiltIn(row) = builtins::find("set", &name.text)? else { return None };
                return Some(Denoted::Callable(Callable {
                    target: Target::BuiltIn(row, ty),
                    receiver: None,
                    name: name.clone(),
                }));
            }
            _ => return None,
        };
        Some(Denoted::Value(value))
    }

    pub(super) fn use_symbol(
        &mut self,
        set: Ty,
        case: Case,
        name: &ast::Name,
        span: Span,
    ) -> ExprId {
        if case.is_private && case.place.0 != self.file() {
            self.report(self.private_error(name, case.place));
        }
        self.note(name.span, Some(case.place), set);
        self.constant(Const::Symbol(case.number), set, span)
    }

    fn value_member(
        &mut self,
        value: ExprId,
        name: &ast::Name,
        count: Option<usize>,
        span: Span,
    ) -> Option<Denoted> {
        let (ty, text) = (self.ty(value), name.as_str());
        if let Some(decl) = self.instance_of(ty).map(|instance| instance.decl) {
            if let Some(found) = self.declared_member(value, decl, name, span) {
                return Some(found);
            }
            let is_this = match self.program[value].kind {
                ExprKind::Local(local) => self.body.this == Some(local),
                ExprKind::Const(Const::Symbol(id)) => self.body.symbol.is_some_and(|symbol| {
                    self.declarations.symbols[symbol].membership == Some((decl, id))
                }),
                _ => false,
            };
            if let Some(field) = self.own_field(text).filter(|_| is_this) {
                return Some(Denoted::Value(self.use_global(field, name)));
            }
        } else if let TyKind::Struct(results) = self.program[ty] {
            let (position, field) = (0..)
                .zip(&self.program[results].fields)
                .find(|(_, field)| field.name.text == text)?;
            return Some(Denoted::Value(self.add(
                ExprKind::Field(value, position),
                field.ty,
                span,
            )));
        } else if let Some(lanes) = ty.lanes() {
            let (lane, _) = (0..lanes).zip(LANES).find(|&(_, lane)| lane == text)?;
            self.note_referent(name.span, Referent::Property, Ty::FLOAT);
            return Some(Denoted::Value(self.add(ExprKind::Lane(value, lane), Ty::FLOAT, span)));
        }

        let family = self.family(ty);
        if let Some(row) = builtins::find(family, text) {
            return Some(self.row(row, Some(value), name, span));
        }
        let extensions = &self.declarations.extensions;
        let mut decl = *extensions
            .get(&(family, text))
            .filter(|_| !text.contains("__") || self.is_prelude(self.file()))?;
        if let Some(count) =
            count.filter(|&count| count != self.declarations.functions[decl].tree.params.len())
        {
            decl = extensions
                .get(&(family, format!("{text}__{count}").as_str()))
                .copied()
                .unwrap_or(decl);
        }
        Some(Denoted::Callable(Callable {
            target: Target::Declared(decl, ty),
            receiver: Some(value),
            name: name.clone(),
        }))
    }

    fn declared_member(
        &mut self,
        value: ExprId,
        decl: usize,
        name: &ast::Name,
        span: Span,
    ) -> Option<Denoted> {
        let (ty, declared) = (self.ty(value), &self.declarations.types[decl]);
        let (kind, file) = (declared.kind, declared.place.0);
        let mut member = declared.members.get(name.as_str()).copied();
        if self.is_prelude(file) {
            if let Some(&Member::Method(position)) =
                declared.members.get(format!("__get_{}", name.text).as_str())
            {
                let method = declared.methods[position];
                let getter = self.function(method, ty, &[])?;
                let result = self.program[getter].result;
                self.note(name.span, Some((file, self.program[getter].span)), result);
                return Some(Denoted::Value(self.add(
                    ExprKind::Call(Callee::Function(getter), vec![value]),
                    result,
                    span,
                )));
            }
            member = member.filter(|member| {
                self.is_prelude(self.file())
                    || (matches!(member, Member::Method(_)) && !name.text.starts_with("__"))
            });
        }
        let member = member?;
        self.check_visible(decl, member, name);

        let position = match member {
            Member::Field(position) => position,
            Member::Method(position) => {
                let method = self.declarations.types[decl].methods[position];
                let target = match kind {
                    TypeKind::Interface => {
                        Target::Dynamic(Callee::Interface(position as u32), method)
                    }
                    TypeKind::Set => Target::Dynamic(Callee::Set(position as u32), method),
                    _ => Target::Declared(method, ty),
                };
                return Some(Denoted::Callable(Callable {
                    target,
                    receiver: Some(value),
                    name: name.clone(),
                }));
            }
        };
        let field_ty = self.field_type(ty, position, span);
        self.note(
            name.span,
            Some((file, self.declarations.types[decl].fields[position].name.span)),
            field_ty,
        );
        if kind != TypeKind::Set {
            return Some(Denoted::Value(self.add(
                ExprKind::Field(value, position as u32),
                field_ty,
                span,
            )));
        }
        let column = self.column(ty, position);
        if let Some(&Const::Symbol(id)) = self.const_of(value) {
            self.mention((column, id));
        }
        Some(Denoted::Value(self.add(ExprKind::Column(column, value), field_ty, span)))
    }

    pub(super) fn is_private(&self, declared: &TypeDecl, member: Member) -> bool {
        let attributes = match member {
            Member::Field(position) => declared.fields[position].attributes,
            Member::Method(position) => {
                self.declarations.functions[declared.methods[position]].attributes
            }
        };
        attributes.private.is_some()
    }

    /// Reports a use of a private member from another file.
    pub(super) fn check_visible(&mut self, decl: usize, member: Member, name: &ast::Name) {
        let declared = &self.declarations.types[decl];
        if self.is_private(declared, member)
            && declared.place.0 != self.file()
            && !self.is_prelude(self.file())
        {
            self.report(
                self.private_error(
                    name,
                    (declared.place.0, self.member_name(declared, member).span),
                ),
            );
        }
    }

    /// A use of a built-in: the value of a constant or a property, or else something to call.
    pub(super) fn row(
        &mut self,
        row: Row,
        receiver: Option<ExprId>,
        name: &ast::Name,
        span: Span,
    ) -> Denoted {
        self.note_referent(name.span, Referent::Row(row.name()), Ty::UNKNOWN);
        let args = || Vec::from_iter(receiver);
        let callable =
            |target| Denoted::Callable(Callable { target, receiver, name: name.clone() });
        let (kind, ty) = match row {
            Row::Native(native) if native.info().is_property() => {
                (ExprKind::Native(native, args()), Ty::INT)
            }
            Row::Native(native) => return callable(Target::Native(native)),
            Row::BuiltIn(row) => match row.meaning {
                Meaning::Int(value) => (ExprKind::Const(Const::Int(value)), Ty::INT),
                Meaning::Float(value) => (ExprKind::Const(Const::Float(value)), Ty::FLOAT),
                Meaning::StringLen => (ExprKind::Op(Op::StringLen, args()), Ty::INT),
                Meaning::Property(intrinsic, ty) => {
                    match (intrinsic, receiver.and_then(|symbol| self.const_of(symbol))) {
                        (Intrinsic::SymbolId, Some(&Const::Symbol(id))) => {
                            (ExprKind::Const(Const::Int(id.into())), ty)
                        }
                        _ => (ExprKind::Intrinsic(intrinsic, args()), ty),
                    }
                }
                _ => {
                    return callable(Target::BuiltIn(
                        row,
                        receiver.map_or(Ty::VOID, |receiver| self.ty(receiver)),
                    ));
                }
            },
        };
        Denoted::Value(self.add(kind, ty, span))
    }

    /// What scripts may write after a value of this type and a dot, in name order.
    pub(super) fn member_names(&self, ty: Ty) -> Vec<&'a str> {
        let family = self.family(ty);
        let mut names: Vec<&'a str> = LANES[..ty.lanes().unwrap_or(0) as usize].to_vec();
        names.extend(builtins::names(family).map(|name| -> &'a str { name }));
        let extensions = self.declarations.extensions.keys();
        names.extend(
            extensions.filter(|key| key.0 == family && !key.1.contains("__")).map(|key| key.1),
        );
        if let Some(decl) = self.decl_of(ty) {
            let is_built_in = self.is_prelude(decl.place.0);
            names.extend(decl.members.iter().filter_map(|(&name, member)| match member {
                _ if !is_built_in => Some(name),
                Member::Method(_) if !name.starts_with("__") => Some(name),
                _ => name.strip_prefix("__get_"),
            }));
        }
        names.sort_unstable();
        names
    }

    fn unknown_member(&self, value: ExprId, name: &ast::Name) -> Diagnostic {
        let (ty, text, source) = (self.ty(value), name.as_str(), self.quote(self.span(value)));
        if self.plain(ty) != ty {
            let help = format!(
                "{}; `{source}?.{text}` gives `none` if it is",
                self.help_for_optional(value)
            );
            return error!(
                name.span,
                "`{source}` is a `{}`, which has no member `{text}`",
                self.show(ty)
            )
            .with_help(help);
        }
        let error = error!(name.span, "`{}` has no member `{text}`", self.show(ty));
        let is_array = matches!(self.program[ty], TyKind::Array(_));
        match text {
            "to_string" | "toString" | "ToString" => {
                return error.with_help(format!("write `string({source})`"));
            }
            "first" | "front" if is_array => {
                return error.with_help(format!("write `{source}[0]`"));
            }
            "last" | "back" if is_array => {
                return error.with_help(format!("write `{source}[{source}.len - 1]`"));
            }
            "sum" | "min" | "max" | "reduce" | "fold" if is_array => {
                return error
                    .with_help(format!("work it out in a loop: `for (var x in {source})`"));
            }
            _ => {}
        }
        let names = self.member_names(ty);
        let mut spellings =
            OTHER_SPELLINGS.iter().filter(|row| row.0.contains(&text)).flat_map(|row| row.1);
        let owns_it = |symbol: &crate::check::declare::SymbolDecl| symbol.fields.contains_key(text);
        let help = match self.program[ty] {
            _ if let Some(spelling) = spellings.find(|spelling| names.contains(spelling)) => {
                format!("did you mean `{spelling}`?")
            }
            TyKind::Primitive(_) if builtins::find("", text).is_some() => {
                format!("it is a function: write `{text}({source}, ...)`")
            }
            TyKind::Set(_) if self.declarations.symbols.iter().any(owns_it) => {
                "a symbol's own field is seen only by its methods".to_owned()
            }
            TyKind::Enum(_) => {
                "take a variant apart with `select`, as in `Shape.Circle(var r):`".to_owned()
            }
            TyKind::Interface(_) => format!(
                "add a method to the interface, or ask for the class with `{source} as Class`"
            ),
            _ if names.is_empty() => String::new(),
            _ => format!("it has {}", listed(&names)),
        };
        suggest(error, text, names, help)
    }

    fn unknown_case(&self, ty: Ty, name: &ast::Name) -> Diagnostic {
        let text = name.as_str();
        let Some(decl) =
            self.decl_of(ty).filter(|decl| matches!(decl.kind, TypeKind::Enum | TypeKind::Set))
        else {
            let error = error!(name.span, "the type `{}` has no members of its own", self.show(ty));
            return error.with_help(format!("`.{text}` must follow a value of that type"));
        };
        let mut cases: Vec<_> =
            decl.cases.iter().map(|(&name, case)| (case.number, name)).collect();
        cases.sort_unstable();
        let cases = || cases.iter().map(|case| case.1);
        let (noun, built_in) = if decl.kind == TypeKind::Set {
            ("symbol", &SET_MEMBERS[..])
        } else {
            ("variant", &[][..])
        };
        let help = match decl.kind {
            _ if decl.members.contains_key(text) => {
                format!("`.{text}` must follow a value, as in `{}.Name.{text}`", decl.name)
            }
            TypeKind::Set => "declare it, and import its file anywhere in the program".to_owned(),
            _ => format!("it has {}", listed(cases())),
        };
        suggest(
            error!(name.span, "`{}` has no {noun} `{text}`", decl.name),
            text,
            cases().chain(built_in.iter().copied()),
            help,
        )
    }
}

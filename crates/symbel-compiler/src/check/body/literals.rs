//! Literals of arrays, maps, structs and classes.

use symbel_syntax::Span;
use symbel_syntax::ast;

use super::calls::Arg;
use super::infer::Inference;
use crate::check::Checker;
use crate::check::declare::{Member, TypeKind};
use crate::check::properties::Trait;
use crate::check::report::{listed, suggest};
use crate::check::types::{OPEN, Parts};
use crate::hir::{ExprId, ExprKind, Ty, TyKind};

impl<'a> Checker<'a> {
    /// What the context would like the elements of an array literal to be.
    fn item_hint(&self, hint: Ty) -> Ty {
        match self.program[self.plain(hint)] {
            TyKind::Array(item) | TyKind::Flags(item) => item,
            _ if hint == Ty::UNKNOWN => hint,
            _ => OPEN,
        }
    }

    pub(super) fn array(&mut self, sources: &'a [ast::Expr], hint: Ty, span: Span) -> ExprId {
        let hint = self.item_hint(hint);
        let mut items = Vec::with_capacity(sources.len());
        for source in sources {
            items.push(self.expr(source, self.hint_after(&items, hint)));
        }
        let item = self.unify_values(&mut items, hint, "the elements of an array");
        self.literal(ExprKind::Array(items), TyKind::Array(item), span)
    }

    pub(super) fn repetition(
        &mut self,
        value: &'a ast::Expr,
        count: &'a ast::Expr,
        hint: Ty,
        span: Span,
    ) -> ExprId {
        let hint = self.item_hint(hint);
        let mut value = [self.expr(value, hint)];
        let item = self.unify_values(&mut value, hint, "the elements of an array");
        let count = self.expect(count, Ty::INT);
        self.literal(ExprKind::Repeat { count, value: value[0] }, TyKind::Array(item), span)
    }

    pub(super) fn map(
        &mut self,
        entries: &'a [(ast::Expr, ast::Expr)],
        hint: Ty,
        span: Span,
    ) -> ExprId {
        let (key_hint, value_hint) = match self.program[self.plain(hint)] {
            TyKind::Map(key, value) => (key, value),
            _ if hint == Ty::UNKNOWN => (hint, hint),
            _ => (OPEN, OPEN),
        };
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (key, value) in entries {
            keys.push(self.expr(key, self.hint_after(&keys, key_hint)));
            values.push(self.expr(value, self.hint_after(&values, value_hint)));
        }
        let key = self.unify_values(&mut keys, key_hint, "the keys of a map");
        let value = self.unify_values(&mut values, value_hint, "the values of a map");
        self.literal(
            ExprKind::Map(keys.into_iter().zip(values).collect()),
            TyKind::Map(key, value),
            span,
        )
    }

    fn literal(&mut self, kind: ExprKind, ty: TyKind, span: Span) -> ExprId {
        self.body.at = span;
        let ty = self.intern(ty);
        self.add(kind, ty, span)
    }

    /// `Point{x: 1}`. The arguments of a generic type may be left to the hint and the fields.
    pub(super) fn record(&mut self, record: &'a ast::Record, hint: Ty, span: Span) -> ExprId {
        let generic = self.bare_generic(&record.ty);
        let pattern = match generic {
            Some(decl) => self.pattern_of(decl),
            None => self.resolve_type(&record.ty),
        };
        let Some(decl) = self.buildable(pattern, record.ty.span) else {
            for field in &record.fields {
                self.expr(&field.value, Ty::UNKNOWN);
            }
            return self.broken(span);
        };

        if record.fields.iter().any(|field| self.has_cursor(field.name.span)) {
            let given: Vec<_> = record.fields.iter().map(|field| field.name.as_str()).collect();
            self.offer_fields(decl, &given);
        }
        let mut given = vec![None; self.declarations.types[decl].fields.len()];
        let (mut positions, mut wanted, mut args) = (Vec::new(), Parts::new(), Vec::new());
        for field in &record.fields {
            match self.given_field(decl, &field.name, &mut given) {
                Some(position) => {
                    positions.push(position);
                    wanted.push(if generic.is_some() {
                        self.field_types(pattern)[position]
                    } else {
                        self.field_type(pattern, position, span)
                    });
                    args.push(Arg::Source(&field.value));
                }
                None => _ = self.expr(&field.value, Ty::UNKNOWN),
            }
        }
        let params =
            if generic.is_some() { self.declarations.types[decl].type_params } else { &[] };
        let mut inference = Inference::new(params.len());
        let values = self.infer(&mut inference, &wanted, &args, pattern, hint);
        let names = params.iter().map(ast::Name::as_str);
        if !self.check_inferred(&inference, names, self.declarations.types[decl].name, span) {
            return self.broken(span);
        }
        self.body.at = record.ty.span;
        let ty = self.substitute(pattern, &inference.types);
        if ty == Ty::UNKNOWN {
            return self.broken(span);
        }

        let mut fields = Vec::with_capacity(given.len());
        for (&position, value) in positions.iter().zip(values) {
            let (field_ty, declared) =
                (self.field_type(ty, position, span), &self.declarations.types[decl]);
            let place = (declared.place.0, declared.fields[position].name.span);
            self.note_label(given[position].unwrap_or(span), place, field_ty);
            fields.push((position as u32, self.coerce(value, field_ty)));
        }
        let missing = self.add_defaults(ty, decl, &given, &mut fields, span);
        if let Some(first) = missing.first().filter(|_| positions.len() == record.fields.len()) {
            let names = listed(missing.iter().map(|name| name.as_str()));
            let error = error!(span, "this `{}` needs a value for {names}", self.show(ty))
                .with_help(format!(
                    "add `{}: ...`, or give the field a default, or make it optional",
                    first.text
                ));
            let place = (self.declarations.types[decl].place.0, first.span);
            self.report(self.point_at(error, place, "this has neither a default nor a zero value"));
        }
        self.add(ExprKind::Record(fields), ty, span)
    }

    /// The declaration of a type that a script may build with braces.
    fn buildable(&mut self, ty: Ty, span: Span) -> Option<usize> {
        let decl = self.instance_of(ty).map(|instance| instance.decl);
        let shown = self.show(ty);
        let help = match self.decl_of(ty).map(|decl| (decl.kind, decl.place.0)) {
            _ if ty == Ty::UNKNOWN => return None,
            Some((_, file)) if self.is_prelude(file) && !self.is_prelude(self.file()) => {
                "`spawn` makes a job".to_owned()
            }
            Some((TypeKind::Struct | TypeKind::Class | TypeKind::Frame, _)) => return decl,
            Some((TypeKind::Enum | TypeKind::Set, _)) => {
                format!("name one of its members, as in `{shown}.Name`")
            }
            Some((TypeKind::Interface, _)) => "build a class that implements it".to_owned(),
            Some((TypeKind::Host, _)) => "only the host makes one".to_owned(),
            None if ty.lanes().is_some() => format!("write `{shown}(...)`"),
            None => format!("a variable declared as `{shown} name;` starts with the zero value"),
        };
        self.report(error!(span, "a `{shown}` cannot be built with braces").with_help(help));
        None
    }

    /// The position of a field that a literal names, which is marked as given.
    fn given_field(
        &mut self,
        decl: usize,
        name: &ast::Name,
        given: &mut [Option<Span>],
    ) -> Option<usize> {
        let Some(&Member::Field(position)) =
            self.declarations.types[decl].members.get(name.as_str())
        else {
            self.report_unknown(|this| {
                let declared = &this.declarations.types[decl];
                let fields = || declared.fields.iter().map(|field| field.name.as_str());
                let all = if declared.fields.is_empty() {
                    String::new()
                } else {
                    format!("it has {}", listed(fields()))
                };
                suggest(
                    error!(name.span, "`{}` has no field `{}`", declared.name, name.text),
                    &name.text,
                    fields(),
                    all,
                )
            });
            return None;
        };
        if let Some(first) = given[position].replace(name.span) {
            let error = error!(name.span, "the field `{}` is given twice", name.text);
            self.report(error.with_secondary(first, "first given here").with_help("remove one"));
            return None;
        }
        self.check_visible(decl, Member::Field(position), name);
        Some(position)
    }

    /// Adds the fields that a literal leaves out, and gives those that have no value to fall back on.
    fn add_defaults(
        &mut self,
        ty: Ty,
        decl: usize,
        given: &[Option<Span>],
        fields: &mut Vec<(u32, ExprId)>,
        span: Span,
    ) -> Vec<&'a ast::Name> {
        let mut missing = Vec::new();
        for position in (0..given.len()).filter(|&position| given[position].is_none()) {
            let (field, field_ty) = (
                self.declarations.types[decl].fields[position],
                self.field_type(ty, position, span),
            );
            if field.init.is_none() && self.find(Trait::NoZero, field_ty).is_some() {
                missing.push(field.name);
            } else {
                let default = self.field_default(ty, position);
                fields.push((position as u32, self.use_default(default, span)));
            }
        }
        missing
    }
}

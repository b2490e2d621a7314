//! Lists the names that may stand at an editor's cursor, when checking passes that place.

use symbel_syntax::ast::{self, ItemKind, MemberKind};
use symbel_syntax::{FileId, Span};

use super::members::LANES;
use crate::check::declare::{Member, STATE, TypeKind};
use crate::check::names::built_in_type_names;
use crate::check::{Checker, EnvId, Place, builtins};
use crate::hir::Ty;
use crate::{Candidate, Completions, Referent};

fn candidate(name: &str, referent: Referent, ty: Ty) -> Candidate {
    Candidate { name: name.into(), referent, ty }
}

fn declared(name: &str, (file, span): Place) -> Candidate {
    candidate(name, Referent::Declared(file, span), Ty::UNKNOWN)
}

fn rows(family: &str) -> impl Iterator<Item = Candidate> {
    builtins::names(family).filter_map(move |name| {
        Some(candidate(name, Referent::Row(builtins::find(family, name)?.name()), Ty::UNKNOWN))
    })
}

impl Checker<'_> {
    /// Whether the cursor is in this stretch of the code being checked.
    #[inline]
    pub fn has_cursor(&self, span: Span) -> bool {
        let cursor = self.notes.as_ref().and_then(|notes| notes.cursor);
        cursor.is_some_and(|(file, at)| span.touches(at.start) && file == self.file())
    }

    /// Adds to one of the lists, unless an earlier pass over the cursor has filled it.
    fn offer(&mut self, list: fn(&mut Completions) -> &mut Vec<Candidate>, found: Vec<Candidate>) {
        if let Some(notes) = &mut self.notes
            && list(&mut notes.completions).is_empty()
        {
            *list(&mut notes.completions) = found;
        }
    }

    /// Decides to leave out the bodies that do not hold the cursor. A generic needs its uses in them.
    pub fn focus_on_cursor(&mut self) {
        let Some((file, at)) = self.notes.as_ref().and_then(|notes| notes.cursor) else { return };
        let has_generic = |params: &[ast::Name], members: &[ast::Member]| {
            !params.is_empty()
                || members.iter().any(|member| {
                    matches!(&member.kind, MemberKind::Method(it) if !it.type_params.is_empty())
                })
        };
        let mut items = self.unit(file).tree.items.iter();
        let is_generic = match items.find(|it| it.span.touches(at.start)).map(|it| &it.kind) {
            Some(ItemKind::Function(it)) => has_generic(&it.type_params, &[]),
            Some(ItemKind::Type(it)) => has_generic(&it.type_params, &it.members),
            Some(ItemKind::Enum(it)) => has_generic(&it.type_params, &it.members),
            _ => false,
        };
        if let Some(notes) = &mut self.notes {
            notes.skips_bodies = !is_generic;
        }
    }

    /// Whether the body of a function, a state or a test has no bearing on what is offered.
    #[inline]
    pub(super) fn skips(&self, body: Span) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.skips_bodies) && !self.has_cursor(body)
    }

    /// Offers the locals that are declared before the cursor, the members of `this` and the type parameters.
    #[cold]
    pub fn offer_scope(&mut self) {
        let Some((file, at)) = self.notes.as_ref().and_then(|notes| notes.cursor) else { return };
        let locals = self.body.variables.values().map(|&local| &self.program[local]);
        let mut found: Vec<_> = (locals.filter(|local| local.span.end < at.start))
            .map(|local| candidate(&local.name, Referent::Declared(file, local.span), local.ty))
            .collect();
        found.extend(self.this_type().map(|ty| self.members_of(ty)).unwrap_or_default());
        let params = self.env(self.body.env).bindings.iter();
        found.extend(params.map(|(param, _)| declared(param.as_str(), (file, param.span))));
        self.offer(|all| &mut all.in_scope, found);
    }

    #[cold]
    pub(super) fn offer_members(&mut self, ty: Ty) {
        let found = self.members_of(self.plain(ty));
        self.offer(|all| &mut all.members, found);
    }

    fn members_of(&self, ty: Ty) -> Vec<Candidate> {
        let (family, decl) = (self.family(ty), self.decl_of(ty));
        let resolve = |name: &str| {
            if let Some(decl) = decl
                && let Some(&member) = (decl.members.get(format!("__get_{name}").as_str()))
                    .or_else(|| decl.members.get(name))
            {
                let is_hidden = self.is_private(decl, member) && decl.place.0 != self.file();
                let place = (decl.place.0, self.member_name(decl, member).span);
                return (!is_hidden).then(|| declared(name, place));
            }
            if let Some(row) = builtins::find(family, name) {
                return Some(candidate(name, Referent::Row(row.name()), Ty::UNKNOWN));
            }
            match self.declarations.extensions.get(&(family, name)) {
                Some(&method) => Some(declared(name, self.function_place(method))),
                None => {
                    LANES.contains(&name).then(|| candidate(name, Referent::Property, Ty::FLOAT))
                }
            }
        };
        let mut found: Vec<_> = self.member_names(ty).into_iter().filter_map(resolve).collect();
        if let Some(symbol) = self.body.symbol.filter(|_| self.this_type() == Some(ty)) {
            found.extend(self.declarations.symbols[symbol].fields.iter().map(|(name, &global)| {
                declared(name, (self.file(), self.declarations.globals[global].field.name.span))
            }));
        }
        found
    }

    /// Offers what may follow the name of an enum or a set.
    #[cold]
    pub(super) fn offer_cases(&mut self, ty: Ty) {
        let Some(decl) = self.instance_of(ty).map(|instance| instance.decl) else { return };
        let mut found = self.cases_of(decl);
        if self.declarations.types[decl].kind == TypeKind::Set {
            found.push(candidate("count", Referent::Property, Ty::INT));
            found.push(candidate("all", Referent::Property, self.array_of(ty)));
            found.extend(rows("set"));
        }
        self.offer(|all| &mut all.members, found);
    }

    fn cases_of(&self, decl: usize) -> Vec<Candidate> {
        (self.declarations.types[decl].cases.iter())
            .filter(|(_, case)| !case.is_private || case.place.0 == self.file())
            .map(|(name, case)| declared(name, case.place))
            .collect()
    }

    /// Offers what may follow the qualifier of an import.
    #[cold]
    pub fn offer_module(&mut self, qualifier: &str) {
        let files = self.module(qualifier);
        let found = self.top_level_names(|home| files.contains(&home));
        self.offer(|all| &mut all.members, found);
    }

    fn top_level_names(&self, is_wanted: impl Fn(FileId) -> bool) -> Vec<Candidate> {
        let file = self.file();
        (self.declarations.own.iter())
            .filter(|&(&(home, name), found)| is_wanted(home) && self.sees(file, home, name, found))
            .map(|(key, found)| declared(key.1, found.place))
            .collect()
    }

    /// Offers the members of a type that are not among `given`: its fields, and for a set its methods.
    #[cold]
    pub fn offer_fields(&mut self, decl: usize, given: &[&str]) {
        let decl = &self.declarations.types[decl];
        let found = (decl.members.iter())
            .filter(|(_, member)| decl.kind == TypeKind::Set || matches!(member, Member::Field(_)))
            .filter(|(name, _)| !given.contains(name))
            .map(|(name, &it)| declared(name, (decl.place.0, self.member_name(decl, it).span)))
            .collect();
        self.offer(|all| &mut all.fields, found);
    }

    /// Offers the members of a set, if the cursor is between those that a symbol gives.
    #[cold]
    pub fn offer_in_symbol(&mut self, set: usize, symbol: &ast::SymbolDecl) {
        let mut given = Vec::new();
        for member in &symbol.members {
            let (name, code) = match &member.kind {
                MemberKind::Value(it) => (&it.name, Some(it.value.span)),
                MemberKind::Method(it) => (&it.name, it.body.as_ref().map(|_| member.span)),
                MemberKind::Field(it) => match it.vars.first() {
                    Some(var) => (&var.name, var.init.as_ref().map(|init| init.span)),
                    None => continue,
                },
            };
            if code.is_some_and(|code| self.has_cursor(code)) {
                return;
            }
            given.push(name.as_str());
        }
        self.offer_fields(set, &given);
    }

    /// Adds the top-level names that the cursor's file sees, in the order that they win, and the states.
    pub fn offer_top_level(&mut self) {
        let Some((file, _)) = self.notes.as_ref().and_then(|notes| notes.cursor) else { return };
        self.body.env = EnvId::of(file);
        let mut found = self.top_level_names(|_| true);
        found.sort_by_key(|found| match found.referent {
            Referent::Declared(home, _) => (home != file, self.is_prelude(home)),
            _ => (true, true),
        });
        found
            .extend(built_in_type_names().map(|name| candidate(name, Referent::Type, Ty::UNKNOWN)));
        found.extend(rows(""));
        let imports = self.unit(file).imports.iter();
        found
            .extend(imports.map(|(name, file)| candidate(name, Referent::Module(*file), Ty::VOID)));
        let states = self.cases_of(STATE);
        if let Some(notes) = &mut self.notes {
            notes.completions.in_scope.append(&mut found);
            notes.completions.states = states;
        }
    }
}

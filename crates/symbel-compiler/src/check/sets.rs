//! Symbol sets: gathers the symbols of each from all files, and checks what they give.

use foldhash::HashMap;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, MemberKind, VarKeyword};

use super::declare::{
    Case, FieldDecl, FunctionDecl, Member, Owner, STATE, SymbolDecl, TypeKind, member_name,
};
use super::globals::GlobalDecl;
use super::properties::Trait;
use super::report::{listed, suggest};
use super::{Checker, EnvId};
use crate::hir::{
    Body, Callee, Const, ExprKind, FuncId, FunctionKind, GlobalId, SetId, SetMethod, Symbol, Ty,
    TyKind,
};

/// What follows the name of a set besides its symbols.
pub(super) const SET_MEMBERS: [&str; 4] = ["count", "all", "from_id", "from_name"];

/// The origin in the name of an `extern` symbol, by which a module tells the host's from its own.
const HOST_ORIGIN: &str = "$host";

impl<'a> Checker<'a> {
    pub fn declare_state(&mut self, tree: &'a ast::StateDecl, attributes: &'a ast::Attributes) {
        if self.join_set(Ty::STATE, STATE, Some(&tree.name), attributes).is_some() {
            self.declarations.states.push((self.file(), tree));
        }
    }

    /// Gives each symbol its id: the host's first, by name, and then the rest in program order.
    pub fn gather_symbols(&mut self) {
        let symbols = &self.declarations.symbols;
        let mut order: Vec<_> = (0..symbols.len()).collect();
        order.sort_by_key(|&index| match &symbols[index] {
            SymbolDecl { item, tree, .. } if item.is_extern => {
                (0, tree.name.as_ref().map(ast::Name::as_str))
            }
            _ => (1, None),
        });
        for index in order {
            let SymbolDecl { tree, item, file, .. } = self.declarations.symbols[index];
            self.body.env = EnvId::of(file);
            let ty = self.resolve_named(&tree.set, &[]);
            let Some(set) = self.decl_if(ty, TypeKind::Set).filter(|&set| set != STATE) else {
                self.report_not_a_set(ty, tree);
                continue;
            };
            let earlier = tree
                .name
                .as_ref()
                .and_then(|name| self.declarations.types[set].cases.get(name.as_str()));
            if item.is_extern && earlier.is_some_and(|case| Some(case.place.0) == self.project.host)
            {
                continue;
            }
            let id = self.join_set(ty, set, tree.name.as_ref(), &item.attributes);
            self.declarations.symbols[index].membership = id.map(|id| (set, id));
            if let (&TyKind::Set(entry), Some(id), true) = (&self.program[ty], id, item.is_extern) {
                HOST_ORIGIN
                    .clone_into(&mut self.program[entry].symbols[id as usize - 1].name.origin);
            }
            if let (&TyKind::Set(entry), Some(id), None) = (&self.program[ty], id, &tree.name) {
                self.program[entry].symbols[id as usize - 1].declaration = (file, item.span);
            }
            if id.is_some() {
                self.declare_own_fields(index, set);
            }
        }
    }

    fn report_not_a_set(&mut self, ty: Ty, tree: &ast::SymbolDecl) {
        let span = tree.set.span();
        if ty == Ty::STATE {
            let error = error!(span, "the symbols of `State` are the states");
            self.report(error.with_help("write `state Name { ... }`"));
        } else if ty != Ty::UNKNOWN {
            let error = error!(span, "`{}` is not a set", self.show(ty));
            self.report(error.with_help("a symbol joins a type that is declared with `set`"));
        }
    }

    fn join_set(
        &mut self,
        ty: Ty,
        set: usize,
        name: Option<&'a ast::Name>,
        attributes: &ast::Attributes,
    ) -> Option<u32> {
        let (file, id) = (self.file(), self.declarations.types[set].count + 1);
        if let Some(name) = name {
            let path = |this: &Self| format!("`{}.{}`", this.show(ty), name.text);
            if SET_MEMBERS.contains(&name.as_str()) {
                let error = error!(name.span, "{} is a built-in member of the set", path(self));
                self.report(error.with_help("choose another name"));
                return None;
            }
            let case = Case {
                number: id,
                place: (file, name.span),
                is_private: attributes.private.is_some(),
            };
            let first = *self.declarations.types[set].cases.entry(name.as_str()).or_insert(case);
            if first.number != id {
                let help = "a set has each name once, whichever files declare its symbols";
                self.report_duplicate(&path(self), name.span, first.place, help);
                return None;
            }
            self.note(name.span, Some(case.place), ty);
        }
        self.declarations.types[set].count = id;
        if let TyKind::Set(entry) = self.program[ty] {
            self.program[entry].symbols.push(Symbol {
                name: member_name(name.map_or("", ast::Name::as_str), &attributes.was),
                doc: attributes.doc.as_deref().unwrap_or_default().into(),
                declaration: Default::default(),
            });
        }
        Some(id)
    }

    fn declare_own_fields(&mut self, symbol: usize, set: usize) {
        let SymbolDecl { tree, file, .. } = self.declarations.symbols[symbol];
        for member in &tree.members {
            let MemberKind::Field(decl) = &member.kind else { continue };
            for field in FieldDecl::all(decl, &member.attributes) {
                let (name, declared) = (field.name, &self.declarations.types[set]);
                let error = if declared.members.contains_key(name.as_str())
                    || matches!(name.as_str(), "id" | "name" | "doc")
                {
                    error!(name.span, "`{}` already has a member `{}`", declared.name, name.text)
                        .with_help(format!(
                            "to give a field its value, write `{} = ...;` with no type",
                            name.text
                        ))
                } else if tree.name.is_none() {
                    error!(name.span, "an unnamed symbol cannot have fields of its own")
                        .with_help("give the symbol a name, by which saves can find it")
                } else if field.keyword != VarKeyword::Var {
                    error!(name.span, "a symbol's own field must be a `var`").with_help(format!(
                        "write `var` before it, or declare `{}` in the set",
                        name.text
                    ))
                } else if let Some(&first) =
                    self.declarations.symbols[symbol].fields.get(name.as_str())
                {
                    let first = (file, self.declarations.globals[first].field.name.span);
                    self.report_duplicate(
                        &format!("`{}`", name.text),
                        name.span,
                        first,
                        "rename one of them",
                    );
                    continue;
                } else {
                    let global = self.declarations.globals.len();
                    self.declarations.globals.push(GlobalDecl::new(field, file, Some(symbol)));
                    self.declarations.symbols[symbol].fields.insert(name.as_str(), global);
                    continue;
                };
                self.report(error);
            }
        }
    }

    /// `Command.Save`, or `Command.3` for an unnamed symbol.
    pub fn symbol_path(&self, symbol: usize) -> String {
        let SymbolDecl { tree, membership, .. } = &self.declarations.symbols[symbol];
        let (set, id) = membership.unwrap_or_default();
        let set = self.declarations.types[set].name;
        tree.name
            .as_ref()
            .map_or_else(|| format!("{set}.{id}"), |name| format!("{set}.{}", name.text))
    }

    /// Starts on the first value of one of a symbol's own fields.
    pub fn enter_symbol(&mut self, symbol: usize) {
        let membership = self.declarations.symbols[symbol].membership;
        self.body.subject = membership.map(|(set, id)| (self.instance(set, &[]), id));
        self.body.symbol = Some(symbol);
    }

    /// The global that holds the field at `position` of every symbol of a set.
    pub fn column(&mut self, set: Ty, position: usize) -> GlobalId {
        self.field_types(set);
        GlobalId(
            self.instance_of(set).map_or(0, |instance| instance.first_column.0) + position as u32,
        )
    }

    /// Checks the members of a set, and gives each symbol the default of each method.
    pub fn finish_set(&mut self, ty: Ty, id: SetId, decl: usize) {
        if decl == STATE {
            return;
        }
        self.check_members(ty, decl);
        for (position, field) in
            self.declarations.types[decl].fields.clone().into_iter().enumerate()
        {
            let (column, field_ty) = (self.column(ty, position), self.field_types(ty)[position]);
            if field.keyword != VarKeyword::Var {
                self.globals.places.insert(column, (self.file(), field.name.span));
                self.check_unchanging(
                    field_ty,
                    field.name,
                    "a read-only field of a set",
                    "make the field a `var`",
                );
            }
            // Each symbol that uses the default checks it again, but none may.
            if let Some(init) = field.init {
                let scratch =
                    self.add_code("".into(), FunctionKind::Initialiser, (self.file(), init.span));
                self.body.subject = Some((ty, 0));
                self.computed(scratch, |this| this.initial_value(init, field_ty));
                self.discard(scratch);
            }
        }
        let count = self.program[id].symbols.len();
        let declared = self.declarations.types[decl].methods.clone();
        self.program[id].methods = (self.method_table(ty).into_iter().zip(declared))
            .map(|(method, decl)| {
                // Without a default, each symbol gives its own or is refused.
                let functions = vec![self.check_function(decl, ty).unwrap_or(FuncId(0)); count];
                SetMethod { name: method.name, signature: method.signature, functions }
            })
            .collect();
    }

    /// Checks the values and methods that a symbol gives, once its set is finished.
    pub fn check_symbol(&mut self, symbol: usize) {
        let SymbolDecl { tree, item, file, membership: Some((set, id)), .. } =
            self.declarations.symbols[symbol]
        else {
            return;
        };
        let ty = self.instance(set, &[]);
        let subject = Subject { symbol, set, ty, id };
        self.body.env = EnvId::of(file);
        if self.has_cursor(Span::new(tree.set.span().end + 1, item.span.end)) {
            self.offer_in_symbol(set, tree);
        }
        let mut given = HashMap::default();
        for member in &tree.members {
            let (name, is_method) = match &member.kind {
                MemberKind::Value(value) => (&value.name, false),
                MemberKind::Method(method) => (&method.name, true),
                MemberKind::Field(_) => continue,
            };
            if let Some(first) = given.insert(name.as_str(), name.span) {
                self.report_duplicate(
                    &format!("`{}`", name.text),
                    name.span,
                    (file, first),
                    "remove one of them",
                );
                continue;
            }
            match (&member.kind, self.declarations.types[set].members.get(name.as_str()).copied()) {
                (MemberKind::Value(value), Some(Member::Field(position))) => {
                    let (column, declared) =
                        (self.column(ty, position), &self.declarations.types[set]);
                    let place = (declared.place.0, declared.fields[position].name.span);
                    self.note(name.span, Some(place), self.program[column].ty);
                    self.give_field(subject, position, Some(value));
                }
                (MemberKind::Method(tree), Some(Member::Method(position))) => {
                    let (attributes, owner) = (&member.attributes, Owner::Symbol(symbol));
                    self.give_method(
                        subject,
                        position,
                        FunctionDecl { tree, attributes, file, owner, is_extern: false },
                    );
                }
                _ => self.report_not_in_set(set, name, is_method),
            }
        }
        self.give_the_rest(subject, |name| given.contains_key(name));
    }

    fn report_not_in_set(&mut self, set: usize, name: &ast::Name, is_method: bool) {
        self.report_unknown(|this| {
            let declared = &this.declarations.types[set];
            let noun = if is_method { "method" } else { "field" };
            let error =
                error!(name.span, "the set `{}` has no {noun} `{}`", declared.name, name.text);
            let members = declared
                .members
                .iter()
                .filter(|(_, member)| matches!(member, Member::Method(_)) == is_method);
            suggest(
                error,
                &name.text,
                members.map(|(name, _)| *name),
                "declare it in the set first",
            )
        });
    }

    fn give_method(&mut self, subject: Subject, position: usize, method: FunctionDecl<'a>) {
        let name = &method.tree.name;
        if method.tree.body.is_none() {
            let error = error!(name.span, "the method `{}` has no body", name.text);
            return self.report(error.with_help("write `{ ... }` in place of the `;`"));
        }
        let wanted = self.declarations.types[subject.set].methods[position];
        let given = self.add_function(method);
        let function = self.implement((wanted, subject.ty), (given, subject.ty));
        if let (TyKind::Set(set), Some(function)) = (&self.program[subject.ty], function) {
            let set = *set;
            self.program[set].methods[position].functions[subject.id as usize - 1] = function;
        }
    }

    /// Fills in what a symbol leaves out, or reports it.
    fn give_the_rest(&mut self, subject: Subject, is_given: impl Fn(&str) -> bool) {
        let Subject { symbol, set, ty, .. } = subject;
        let declared = &self.declarations.symbols[symbol];
        let (span, is_named, is_extern) =
            (declared.span(), declared.tree.name.is_some(), declared.item.is_extern);
        let who = |this: &Self| {
            if is_named { this.symbol_path(symbol) } else { format!("symbol {}", this.show(ty)) }
        };
        let set_file = self.declarations.types[set].place.0;

        let mut missing = Vec::new();
        for position in 0..self.declarations.types[set].fields.len() {
            let field = self.declarations.types[set].fields[position];
            let (field_ty, is_var) =
                (self.field_types(ty)[position], field.keyword == VarKeyword::Var);
            if is_var && !is_named {
                let error = error!(
                    span,
                    "a symbol of `{}` needs a name, as the set has `var` fields",
                    self.show(ty)
                )
                .with_help("saves find the fields of a symbol by its name");
                return self.report(self.point_at(
                    error,
                    (set_file, field.name.span),
                    "declared here",
                ));
            } else if is_given(field.name.as_str()) {
                continue;
            }
            let has_zero = self.program.content(field_ty).is_some()
                || (is_var && self.find(Trait::NoZero, field_ty).is_none());
            if is_extern || has_zero || field.init.is_some() {
                self.give_field(subject, position, None);
            } else {
                missing.push(field.name);
            }
        }
        if let Some(first) = missing.first() {
            self.report_unknown(|this| {
                let names = listed(missing.iter().map(|name| name.as_str()));
                let error = error!(span, "`{}` gives no value for {names}", who(this)).with_help(
                    format!("add `{} = ...;`, or give the field a default in the set", first.text),
                );
                this.point_at(error, (set_file, first.span), "declared here")
            });
        }

        let mut missing = self.declarations.types[set].methods.clone();
        missing.retain(|&method| {
            let tree = self.declarations.functions[method].tree;
            tree.body.is_none() && !is_given(tree.name.as_str())
        });
        let is_from_host = is_extern && self.declarations.types[set].is_extern;
        if !missing.is_empty() && !is_from_host {
            self.report_missing_methods(&who(self), span, ty, &missing);
        }
    }

    /// Adds the initialiser of one field of a symbol: the given value, or else the host's, the set's
    /// default or zero.
    fn give_field(
        &mut self,
        subject: Subject,
        position: usize,
        given: Option<&'a ast::FieldValue>,
    ) {
        let SymbolDecl { item, file, .. } = self.declarations.symbols[subject.symbol];
        let declared = &self.declarations.types[subject.set];
        let (field, set_file) = (declared.fields[position], declared.place.0);
        // The defaults of the host's set are for the symbols that scripts add.
        let default = field.init.filter(|_| {
            !(item.is_extern && declared.is_extern) || field.keyword == VarKeyword::Var
        });
        let column = self.column(subject.ty, position);
        let ty = self.program[column].ty;
        let (home, span, source, order) = match given {
            Some(given) => (file, given.name.span, Some(&given.value), given.name.span),
            None => (set_file, field.name.span, default, Span::at(item.span.end - 1)),
        };
        let order = self.position(file, order);
        // Most symbols leave out most fields, and a plain default is the same code for all of them.
        let is_shared = given.is_none() && !item.is_extern && source.is_none_or(is_plain);
        if is_shared && self.initialise_as_shared((column, subject.id), order) {
            return;
        }
        self.within(EnvId::of(home), |this| {
            this.body.subject = Some((subject.ty, subject.id));
            this.body.symbol = given.map(|_| subject.symbol);
            this.initialise((column, subject.id), order, span, |this| match source {
                Some(source) => this.initial_value(source, ty),
                None if item.is_extern && field.keyword != VarKeyword::Var => {
                    let getter = this.host_getter(subject.ty, column, span);
                    let symbol = this.constant(Const::Symbol(subject.id), subject.ty, span);
                    this.add(ExprKind::Call(Callee::Function(getter), vec![symbol]), ty, span)
                }
                None => this.zero_or_report(ty, field.name),
            });
        });
        if is_shared {
            self.share_initialiser();
        }
    }

    /// The host's function `Set.field`, which gives that field of one of its symbols.
    fn host_getter(&mut self, set: Ty, column: GlobalId, span: Span) -> FuncId {
        if let Some(&getter) = self.globals.getters.get(&column) {
            return getter;
        }
        let text = format!("{}.{}", self.show(set), self.program[column].name.text);
        let getter = self.add_code(text.as_str().into(), FunctionKind::Method, (self.file(), span));
        let symbol = self.add_local(getter, "this", set, span);
        let result = self.program[column].ty;
        let function = &mut self.program[getter];
        (function.params, function.result, function.body) =
            (vec![symbol], result, Body::Host(text));
        self.globals.getters.insert(column, getter);
        getter
    }
}

/// Whether `value` is a literal, or an array of literals, and so cannot name the symbol that it is for.
fn is_plain(value: &ast::Expr) -> bool {
    use ast::ExprKind::{Array, Bool, Float, Int, Map, None, String, Word};
    let is_scalar = |value: &ast::Expr| {
        matches!(value.kind, Int(_) | Float(_) | Bool(_) | None | String(_) | Word(_))
    };
    match &value.kind {
        Array(items) => items.iter().all(is_scalar),
        Map(entries) => entries.is_empty(),
        _ => is_scalar(value),
    }
}

/// A symbol that has joined a set, with the indices of their declarations.
#[derive(Clone, Copy)]
struct Subject {
    symbol: usize,
    set: usize,
    ty: Ty,
    id: u32,
}

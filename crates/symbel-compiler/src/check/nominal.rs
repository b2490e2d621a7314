//! Declared types, each at its type arguments. Naming one makes its id and nothing else, so types may
//! refer to one another freely; the fields are resolved when they are first needed.

use symbel_syntax::Span;
use symbel_syntax::ast::{self, VarKeyword};

use super::declare::{Member, TypeDecl, TypeKind, member_name};
use super::types::{OPEN, Parts};
use super::{Checker, EnvId};
use crate::hir::{
    Enum, EnumId, Field, GlobalId, Implementation, Interface, InterfaceId, Method, Record,
    RecordId, RecordKind, Set, SetId, Ty, TyKind, Variant,
};

/// A declared type at some type arguments.
pub(super) struct Instance {
    pub decl: usize,
    pub args: Parts,
    pub env: EnvId,
    /// The types of its fields, from the moment that work on them starts.
    fields: Option<Vec<Ty>>,
    interfaces: Option<Vec<Ty>>,
    /// For a set, the global of its first field. The others follow.
    pub first_column: GlobalId,
}

impl<'a> Checker<'a> {
    /// The declared type `decl` at these arguments.
    pub fn instance(&mut self, decl: usize, args: &[Ty]) -> Ty {
        let key = (decl, Parts::from_slice(args));
        if let Some(&ty) = self.types.by_arguments.get(&key) {
            return ty;
        }
        let Some(mut facts) = self.combine(args) else { return Ty::UNKNOWN };
        let TypeDecl { name, place, type_params, .. } = self.declarations.types[decl];
        let base = EnvId::of(place.0);
        let text = self.show_applied(name, args);
        let env = match args {
            [] => Some(base),
            _ if facts.is_open => Some(self.bind(base, type_params, args)),
            _ => self.instantiate(base, type_params, args, text.clone()),
        };
        let Some(env) = env else { return Ty::UNKNOWN };

        facts.instance = Some(self.types.instances.len() as u32);
        let kind = if facts.is_open { TyKind::Unknown } else { self.add_entry(decl, text) };
        let ty = self.add_type(kind, facts);
        self.types.instances.push(Instance {
            decl,
            args: key.1.clone(),
            env,
            fields: None,
            interfaces: None,
            first_column: GlobalId(0),
        });
        self.types.by_arguments.insert(key, ty);
        if !facts.is_open {
            self.types.pending.push(ty);
        }
        ty
    }

    /// The generic type `decl` with a variable for each of its parameters.
    pub fn pattern_of(&mut self, decl: usize) -> Ty {
        let count = self.declarations.types[decl].type_params.len();
        let variables: Parts = (0..count).map(|index| self.variable(index)).collect();
        self.instance(decl, &variables)
    }

    /// Makes an empty entry in the program's table for this kind of type.
    fn add_entry(&mut self, decl: usize, text: String) -> TyKind {
        let TypeDecl { kind, place, was, .. } = self.declarations.types[decl];
        let is_job = text == "job" && self.is_prelude(place.0);
        let name = self.saved_name(text, place.0, was);
        let program = &mut self.program;
        let record_kind = match kind {
            TypeKind::Host => return TyKind::Host(Box::new(name)),
            TypeKind::Enum => {
                program.enums.push(Enum { name, variants: Vec::new(), boxed: false, place });
                return TyKind::Enum(EnumId(program.enums.len() as u32 - 1));
            }
            TypeKind::Interface => {
                program.interfaces.push(Interface { name, methods: Vec::new() });
                return TyKind::Interface(InterfaceId(program.interfaces.len() as u32 - 1));
            }
            TypeKind::Set => {
                program.sets.push(Set { name, symbols: Vec::new(), methods: Vec::new() });
                return TyKind::Set(SetId(program.sets.len() as u32 - 1));
            }
            TypeKind::Struct => RecordKind::Struct,
            TypeKind::Frame => RecordKind::Frame,
            TypeKind::Class if is_job => RecordKind::Job,
            TypeKind::Class => RecordKind::Class,
        };
        let id = RecordId(program.records.len() as u32);
        program.records.push(Record {
            name,
            kind: record_kind,
            fields: Vec::new(),
            implements: Vec::new(),
            place,
        });
        if kind == TypeKind::Struct { TyKind::Struct(id) } else { TyKind::Class(id) }
    }

    pub fn instance_of(&self, ty: Ty) -> Option<&Instance> {
        Some(&self.types.instances[self.facts(ty).instance? as usize])
    }

    pub fn decl_of(&self, ty: Ty) -> Option<&TypeDecl<'a>> {
        Some(&self.declarations.types[self.instance_of(ty)?.decl])
    }

    /// The index of the declaration of `ty`, if that is of this kind.
    pub fn decl_if(&self, ty: Ty, kind: TypeKind) -> Option<usize> {
        Some(self.instance_of(ty)?.decl).filter(|&decl| self.declarations.types[decl].kind == kind)
    }

    /// The types of the fields of a struct, class, frame or set.
    pub fn field_types(&mut self, ty: Ty) -> &[Ty] {
        let Some(index) = self.facts(ty).instance.map(|index| index as usize) else { return &[] };
        if self.types.instances[index].fields.is_none() {
            self.within(self.types.instances[index].env, |this| this.resolve_fields(ty, index));
        }
        self.types.instances[index].fields.as_deref().unwrap_or_default()
    }

    /// The type of a field that is used at `span`.
    pub fn field_type(&mut self, owner: Ty, position: usize, span: Span) -> Ty {
        let ty = self.field_types(owner)[position];
        if let Some(decl) = self.decl_of(owner).filter(|_| ty == OPEN) {
            let name = decl.fields[position].name;
            let error = error!(span, "the type of the field `{}` is not known yet", name.text);
            let error = self.point_at(error, (decl.place.0, name.span), "declared here");
            self.report(error.with_help("write its type in place of `var`"));
            return Ty::UNKNOWN;
        }
        ty
    }

    fn resolve_fields(&mut self, ty: Ty, index: usize) {
        let decl = self.types.instances[index].decl;
        let fields = self.declarations.types[decl].fields.clone();
        let mut types: Vec<_> =
            fields.iter().map(|field| field.ty.map_or(OPEN, |ty| self.resolve_type(ty))).collect();
        if matches!(self.program[ty], TyKind::Set(_)) {
            self.types.instances[index].first_column = GlobalId(self.program.globals.len() as u32);
            for (field, &field_ty) in fields.iter().zip(&types) {
                let name = member_name(field.name.as_str(), &field.attributes.was);
                self.add_global(name, field_ty, Some(ty), field.keyword == VarKeyword::Var);
            }
        }
        self.types.instances[index].fields = Some(types.clone());
        if self.is_open(ty) {
            return;
        }

        // A default may use the type itself, so the fields that are written out come first.
        for (position, field) in fields.iter().enumerate().filter(|(_, field)| field.ty.is_none()) {
            types[position] = match field.init {
                Some(_) => self.field_default(ty, position).ty,
                None => self.report_untyped(field.name),
            };
            self.types.instances[index].fields.get_or_insert_default()[position] = types[position];
        }
        for (position, (field, field_ty)) in (0..).zip(fields.iter().zip(types)) {
            self.note(field.name.span, Some((self.file(), field.name.span)), field_ty);
            if let TyKind::Struct(id) | TyKind::Class(id) = self.program[ty] {
                let name = member_name(field.name.as_str(), &field.attributes.was);
                self.program[id].fields.push(Field { name, ty: field_ty });
            } else {
                let column = GlobalId(self.types.instances[index].first_column.0 + position);
                self.program[column].ty = field_ty;
            }
        }
    }

    /// Reports a `var` or `const` that has neither a type nor a value.
    pub fn report_untyped(&mut self, name: &ast::Name) -> Ty {
        let error = error!(name.span, "`{}` has neither a type nor a value", name.text);
        self.report(error.with_help(format!("write `int {0};` or `var {0} = 0;`", name.text)));
        Ty::UNKNOWN
    }

    /// The variants of an enum, with their payloads resolved.
    pub fn variants(&mut self, ty: Ty) -> &[Variant] {
        let (TyKind::Enum(id), Some(instance)) = (&self.program[ty], self.instance_of(ty)) else {
            return &[];
        };
        let (id, env, declared) =
            (*id, instance.env, self.declarations.types[instance.decl].variants);
        if self.program[id].variants.len() != declared.len() {
            self.program[id].variants = self.within(env, |this| {
                declared.iter().map(|variant| this.resolve_variant(variant)).collect()
            });
        }
        &self.program[id].variants
    }

    fn resolve_variant(&mut self, variant: &'a ast::Variant) -> Variant {
        self.check_distinct(variant.fields.iter().map(|field| &field.name), "the field");
        let fields = (variant.fields.iter())
            .map(|field| Field {
                name: field.name.as_str().into(),
                ty: self.resolve_type(&field.ty),
            })
            .collect();
        Variant { name: member_name(variant.name.as_str(), &variant.attributes.was), fields }
    }

    /// The interfaces that a class lists, in its order. A wrong one is [`Ty::UNKNOWN`].
    pub fn interfaces(&mut self, ty: Ty) -> &[Ty] {
        let Some(index) = self.facts(ty).instance.map(|index| index as usize) else { return &[] };
        let Instance { decl, env, ref interfaces, .. } = self.types.instances[index];
        let listed = self.declarations.types[decl].interfaces;
        if interfaces.is_none() && !listed.is_empty() {
            let found = self.within(env, |this| {
                listed.iter().map(|name| this.resolve_interface(name)).collect()
            });
            self.types.instances[index].interfaces = Some(found);
        }
        self.types.instances[index].interfaces.as_deref().unwrap_or_default()
    }

    fn resolve_interface(&mut self, name: &'a ast::Type) -> Ty {
        let ty = self.resolve_type(name);
        if ty != Ty::UNKNOWN && self.decl_if(ty, TypeKind::Interface).is_none() {
            let error = error!(name.span, "`{}` is not an interface", self.show(ty));
            self.report(
                error.with_help(
                    "there is no inheritance: keep it in a field, or declare an interface",
                ),
            );
            return Ty::UNKNOWN;
        }
        ty
    }

    /// Checks the rest of one type that has been named, and tells whether there was one.
    pub fn finish_next_type(&mut self) -> bool {
        let Some(ty) = self.types.pending.pop() else { return false };
        let Some(&Instance { decl, env, .. }) = self.instance_of(ty) else { return true };
        self.within(env, |this| {
            this.field_types(ty);
            match this.program[ty] {
                TyKind::Enum(_) => _ = this.variants(ty),
                TyKind::Interface(id) => this.program[id].methods = this.method_table(ty),
                TyKind::Set(id) => return this.finish_set(ty, id, decl),
                TyKind::Class(id) => this.program[id].implements = this.implementations(ty, decl),
                _ => {}
            }
            this.check_members(ty, decl);
        });
        true
    }

    /// Checks the defaults and methods of a type that is not generic, whether they are used or not.
    pub fn check_members(&mut self, ty: Ty, decl: usize) {
        let declared = &self.declarations.types[decl];
        if !declared.type_params.is_empty() || self.is_prelude(declared.place.0) {
            return;
        }
        let is_set = declared.kind == TypeKind::Set;
        for position in 0..declared.fields.len() {
            if !is_set && self.declarations.types[decl].fields[position].init.is_some() {
                self.field_default(ty, position);
            }
        }
        for position in 0..self.declarations.types[decl].methods.len() {
            self.check_function(self.declarations.types[decl].methods[position], ty);
        }
    }

    /// The methods of an interface or a set.
    pub fn method_table(&mut self, ty: Ty) -> Vec<Method> {
        let methods = self.decl_of(ty).map(|decl| decl.methods.clone()).unwrap_or_default();
        (methods.into_iter())
            .map(|method| Method {
                name: self.declarations.functions[method].tree.name.text.clone(),
                signature: self.heading(method, ty).signature(),
            })
            .collect()
    }

    fn implementations(&mut self, class: Ty, decl: usize) -> Vec<Implementation> {
        let mut all: Vec<Implementation> = Vec::new();
        let interfaces = self.interfaces(class).to_vec();
        for (interface, listed) in
            interfaces.into_iter().zip(self.declarations.types[decl].interfaces)
        {
            if all.iter().any(|earlier| earlier.interface == interface) {
                let error = error!(listed.span, "`{}` is listed twice", self.show(interface));
                self.report(error.with_help("remove one"));
                continue;
            }
            let (mut methods, mut missing) = (Vec::new(), Vec::new());
            for wanted in
                self.decl_of(interface).map(|decl| decl.methods.clone()).unwrap_or_default()
            {
                let name = self.declarations.functions[wanted].tree.name.as_str();
                match self.declarations.types[decl].members.get(name) {
                    Some(&Member::Method(position)) => {
                        let given = self.declarations.types[decl].methods[position];
                        self.body.at = listed.span;
                        methods.extend(self.implement((wanted, interface), (given, class)));
                    }
                    _ => missing.push(wanted),
                }
            }
            if let Some(interface) = Some(interface).filter(|&interface| interface != Ty::UNKNOWN) {
                self.report_missing_methods(&self.show(class), listed.span, interface, &missing);
            }
            all.push(Implementation { interface, methods });
        }
        all
    }
}

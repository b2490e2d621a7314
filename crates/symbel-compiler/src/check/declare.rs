//! The first pass: lists what each file declares, without looking at any type.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use symbel_syntax::ast::{self, ItemKind, MemberKind, TypeDeclKind, VarKeyword};
use symbel_syntax::{FileId, Span};

use super::globals::GlobalDecl;
use super::{Checker, EnvId, Place};
use crate::hir::Name;
use crate::load::Role;

/// The built-in set `State`, among [`Declarations::types`].
pub(super) const STATE: usize = 0;

/// Everything that the program declares. Each table is in program order.
#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub types: Vec<TypeDecl<'a>>,
    pub functions: Vec<FunctionDecl<'a>>,
    pub globals: Vec<GlobalDecl<'a>>,
    pub symbols: Vec<SymbolDecl<'a>>,
    pub states: Vec<(FileId, &'a ast::StateDecl)>,
    pub tests: Vec<(FileId, &'a ast::TestDecl)>,
    /// The top-level names of each file. Those of the prelude are all under [`PRELUDE`].
    pub own: HashMap<(FileId, &'a str), TopLevel>,
    /// The files that declare each name, but for the prelude.
    pub homes: HashMap<&'a str, SmallVec<[FileId; 1]>>,
    /// Each importing file with each file that it imports.
    pub imports: HashSet<(FileId, FileId)>,
    /// The files that a qualifier stands for in a file.
    pub modules: HashMap<(FileId, &'a str), SmallVec<[FileId; 1]>>,
    /// The prelude's methods of built-in types, by [family](Checker::family) and name.
    pub extensions: HashMap<(&'a str, &'a str), usize>,
    /// The position of each file in program order.
    pub ranks: Vec<u32>,
}

/// The file that stands for the whole prelude.
pub(super) const PRELUDE: FileId = FileId(0);

/// What a top-level name stands for: an index into a table of [`Declarations`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Def {
    Type(usize),
    Function(usize),
    Global(usize),
}

#[derive(Clone, Copy)]
pub(super) struct TopLevel {
    pub def: Def,
    pub place: Place,
    pub is_private: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeKind {
    Struct,
    Class,
    Frame,
    Interface,
    Enum,
    Set,
    Host,
}

impl TypeKind {
    pub fn noun(self) -> &'static str {
        match self {
            TypeKind::Struct => "a struct",
            TypeKind::Class => "a class",
            TypeKind::Frame => "a frame",
            TypeKind::Interface => "an interface",
            TypeKind::Enum => "an enum",
            TypeKind::Set => "a set",
            TypeKind::Host => "an `extern` class",
        }
    }
}

pub(super) struct TypeDecl<'a> {
    pub kind: TypeKind,
    pub name: &'a str,
    pub place: Place,
    pub was: &'a [ast::Name],
    pub is_extern: bool,
    pub type_params: &'a [ast::Name],
    pub interfaces: &'a [ast::Type],
    pub fields: Vec<FieldDecl<'a>>,
    /// Indices into [`Declarations::functions`].
    pub methods: Vec<usize>,
    pub members: HashMap<&'a str, Member>,
    pub variants: &'a [ast::Variant],
    /// The variants of an enum by position, or the named symbols of a set by id.
    pub cases: HashMap<&'a str, Case>,
    /// How many symbols a set has.
    pub count: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub number: u32,
    pub place: Place,
    pub is_private: bool,
}

/// A position in [`TypeDecl::fields`] or [`TypeDecl::methods`].
#[derive(Clone, Copy)]
pub(super) enum Member {
    Field(usize),
    Method(usize),
}

/// One name of a declaration of fields or globals.
#[derive(Clone, Copy)]
pub(super) struct FieldDecl<'a> {
    pub name: &'a ast::Name,
    pub ty: Option<&'a ast::Type>,
    pub init: Option<&'a ast::Expr>,
    pub keyword: VarKeyword,
    pub attributes: &'a ast::Attributes,
}

impl<'a> FieldDecl<'a> {
    pub fn all(
        decl: &'a ast::VarDecl,
        attributes: &'a ast::Attributes,
    ) -> impl Iterator<Item = FieldDecl<'a>> {
        decl.vars.iter().map(move |var| FieldDecl {
            name: &var.name,
            ty: decl.ty.as_ref(),
            init: var.init.as_ref(),
            keyword: decl.keyword,
            attributes,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct FunctionDecl<'a> {
    pub tree: &'a ast::Function,
    pub attributes: &'a ast::Attributes,
    pub file: FileId,
    pub owner: Owner<'a>,
    pub is_extern: bool,
}

/// What a function is a method of.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    None,
    Type,
    /// An index into [`Declarations::symbols`].
    Symbol(usize),
    Extension(&'a ast::ExtendDecl),
}

pub(super) struct SymbolDecl<'a> {
    pub tree: &'a ast::SymbolDecl,
    pub item: &'a ast::Item,
    pub file: FileId,
    /// Its set among [`Declarations::types`] and its id, once it has joined one.
    pub membership: Option<(usize, u32)>,
    /// Its own `var` fields, as indices into [`Declarations::globals`].
    pub fields: HashMap<&'a str, usize>,
}

impl SymbolDecl<'_> {
    /// Its name, or that of its set if it has none.
    pub fn span(&self) -> Span {
        self.tree.name.as_ref().map_or(self.tree.set.span(), |name| name.span)
    }
}

impl<'a> TypeDecl<'a> {
    fn new(kind: TypeKind, name: &'a str, place: Place) -> TypeDecl<'a> {
        TypeDecl {
            kind,
            name,
            place,
            was: &[],
            is_extern: false,
            type_params: &[],
            interfaces: &[],
            fields: Vec::new(),
            methods: Vec::new(),
            members: HashMap::default(),
            variants: &[],
            cases: HashMap::default(),
            count: 0,
        }
    }
}

impl<'a> Checker<'a> {
    pub fn declare_all(&mut self) {
        let place = (PRELUDE, Span::at(0));
        self.declarations.types.push(TypeDecl::new(TypeKind::Set, "State", place));
        let state = TopLevel { def: Def::Type(STATE), place, is_private: false };
        self.declarations.own.insert((PRELUDE, "State"), state);
        self.instance(STATE, &[]);
        self.add_open_type();

        self.declarations.ranks = vec![0; self.project.units.len()];
        for (rank, &file) in (0..).zip(&self.project.order) {
            self.declarations.ranks[file.0 as usize] = rank;
            self.body.env = EnvId::of(file);
            let unit = self.unit(file);
            for (qualifier, imported) in &unit.imports {
                self.declarations.imports.insert((file, *imported));
                self.declarations.modules.entry((file, qualifier)).or_default().push(*imported);
            }
            for item in &unit.tree.items {
                self.declare(file, item);
            }
        }
        self.gather_symbols();
    }

    fn declare(&mut self, file: FileId, item: &'a ast::Item) {
        let attributes = &item.attributes;
        match &item.kind {
            ItemKind::Import(_) | ItemKind::Error => {}
            ItemKind::Function(tree) => {
                let owner = Owner::None;
                let decl =
                    FunctionDecl { tree, attributes, file, owner, is_extern: item.is_extern };
                let index = self.add_function(decl);
                self.define(&tree.name, item, Def::Function(index));
            }
            ItemKind::Global(decl) => {
                for field in FieldDecl::all(decl, attributes) {
                    self.define(field.name, item, Def::Global(self.declarations.globals.len()));
                    self.declarations.globals.push(GlobalDecl::new(field, file, None));
                }
            }
            ItemKind::Type(tree) => {
                let kind = match tree.kind {
                    TypeDeclKind::Struct => TypeKind::Struct,
                    TypeDeclKind::Class if item.is_extern => TypeKind::Host,
                    TypeDeclKind::Class => TypeKind::Class,
                    TypeDeclKind::Interface => TypeKind::Interface,
                    TypeDeclKind::Frame => TypeKind::Frame,
                    TypeDeclKind::Set => TypeKind::Set,
                };
                let mut decl = TypeDecl::new(kind, tree.name.as_str(), (file, tree.name.span));
                (decl.type_params, decl.interfaces) = (&tree.type_params, &tree.interfaces);
                self.declare_type(decl, &tree.name, item, &tree.members);
            }
            ItemKind::Enum(tree) => {
                let place = (file, tree.name.span);
                let mut decl = TypeDecl::new(TypeKind::Enum, tree.name.as_str(), place);
                (decl.type_params, decl.variants) = (&tree.type_params, &tree.variants);
                self.declare_type(decl, &tree.name, item, &tree.members);
            }
            ItemKind::Symbol(tree) => {
                let fields = HashMap::default();
                let symbol = SymbolDecl { tree, item, file, membership: None, fields };
                self.declarations.symbols.push(symbol);
            }
            ItemKind::State(tree) => self.declare_state(tree, attributes),
            ItemKind::Test(tree) => self.declarations.tests.push((file, tree)),
            ItemKind::Extend(tree) => self.declare_extension(tree),
        }
    }

    pub fn add_function(&mut self, decl: FunctionDecl<'a>) -> usize {
        self.declarations.functions.push(decl);
        self.declarations.functions.len() - 1
    }

    fn define(&mut self, name: &'a ast::Name, item: &ast::Item, def: Def) {
        let file = self.file();
        let home = if self.is_prelude(file) { PRELUDE } else { file };
        let is_private = item.attributes.private.is_some();
        let entry = TopLevel { def, place: (file, name.span), is_private };
        let first = *self.declarations.own.entry((home, name.as_str())).or_insert(entry);
        if first.place != entry.place {
            let help = match (first.def, def) {
                (Def::Function(_), Def::Function(_)) => {
                    "there is no overloading: rename one, or give a parameter a default"
                }
                _ => "rename one of them",
            };
            self.report_duplicate(&format!("`{}`", name.text), name.span, first.place, help);
        } else if home != PRELUDE {
            self.declarations.homes.entry(name.as_str()).or_default().push(file);
        }
    }

    fn declare_type(
        &mut self,
        mut decl: TypeDecl<'a>,
        name: &'a ast::Name,
        item: &'a ast::Item,
        members: &'a [ast::Member],
    ) {
        (decl.was, decl.is_extern) = (&item.attributes.was, item.is_extern);
        let noun = decl.kind.noun();
        if let Some(first) = decl.type_params.first()
            && (item.is_extern || matches!(decl.kind, TypeKind::Set | TypeKind::Frame))
        {
            let what = if item.is_extern { "an `extern` type" } else { noun };
            self.report(error!(first.span, "{what} cannot have type parameters"));
            decl.type_params = &[];
        }
        self.check_distinct(decl.type_params.iter(), "the type parameter");
        if let Some(first) = decl.interfaces.first()
            && !matches!(decl.kind, TypeKind::Class | TypeKind::Frame)
        {
            let error = error!(first.span, "{noun} cannot implement an interface");
            self.report(error.with_help("only classes do, and there is no inheritance"));
            decl.interfaces = &[];
        }

        self.check_distinct(decl.variants.iter().map(|variant| &variant.name), "the variant");
        for (number, variant) in (0..).zip(decl.variants) {
            let case = Case { number, place: (decl.place.0, variant.name.span), is_private: false };
            decl.cases.entry(variant.name.as_str()).or_insert(case);
        }
        for member in members {
            self.declare_member(&mut decl, member);
        }

        let def = self.same_as_host(&decl).unwrap_or_else(|| {
            self.declarations.types.push(decl);
            self.declarations.types.len() - 1
        });
        self.define(name, item, Def::Type(def));
    }

    fn declare_member(&mut self, decl: &mut TypeDecl<'a>, member: &'a ast::Member) {
        let (file, attributes) = (decl.place.0, &member.attributes);
        match &member.kind {
            MemberKind::Field(_) if matches!(decl.kind, TypeKind::Interface | TypeKind::Host) => {
                let error = error!(member.span, "{} cannot have fields", decl.kind.noun());
                self.report(error.with_help("declare a method that returns the value"));
            }
            MemberKind::Field(fields) => {
                for field in FieldDecl::all(fields, attributes) {
                    if self.name_member(decl, field.name, Member::Field(decl.fields.len())) {
                        decl.fields.push(field);
                    }
                }
            }
            MemberKind::Method(tree) => {
                if self.name_member(decl, &tree.name, Member::Method(decl.methods.len())) {
                    let is_extern = decl.is_extern && tree.body.is_none();
                    let method =
                        FunctionDecl { tree, attributes, file, owner: Owner::Type, is_extern };
                    self.check_method_form(decl.kind, &method);
                    decl.methods.push(self.add_function(method));
                }
            }
            MemberKind::Value(_) => {}
        }
    }

    fn name_member(
        &mut self,
        decl: &mut TypeDecl<'a>,
        name: &'a ast::Name,
        member: Member,
    ) -> bool {
        if decl.kind == TypeKind::Set && matches!(name.as_str(), "id" | "name" | "doc") {
            let error = error!(name.span, "a set cannot declare `{}`", name.text);
            self.report(
                error.with_help("every symbol has `.id`, `.name` and `.doc`; choose another name"),
            );
            return false;
        }
        if let Some(&first) = decl.members.get(name.as_str()) {
            let first = (decl.place.0, self.member_name(decl, first).span);
            let help = "fields and methods share their names, and there is no overloading";
            self.report_duplicate(
                &format!("`{}.{}`", decl.name, name.text),
                name.span,
                first,
                help,
            );
            return false;
        }
        decl.members.insert(name.as_str(), member);
        true
    }

    pub fn member_name(&self, decl: &TypeDecl<'a>, member: Member) -> &'a ast::Name {
        match member {
            Member::Field(index) => decl.fields[index].name,
            Member::Method(index) => &self.declarations.functions[decl.methods[index]].tree.name,
        }
    }

    fn check_method_form(&mut self, kind: TypeKind, method: &FunctionDecl) {
        let ast::Function { name, body, type_params, .. } = method.tree;
        let error = match kind {
            TypeKind::Interface | TypeKind::Set if !type_params.is_empty() => {
                error!(name.span, "a method of {} cannot have type parameters", kind.noun())
                    .with_help("write a generic function that takes the value")
            }
            TypeKind::Interface if body.is_some() => {
                error!(name.span, "a method of an interface cannot have a body")
                    .with_help("end it with `;`, and write the body in each class")
            }
            TypeKind::Interface | TypeKind::Set => return,
            _ if body.is_none() && !method.is_extern => {
                error!(name.span, "the method `{}` has no body", name.text)
                    .with_help("write `{ ... }` in place of the `;`")
            }
            _ => return,
        };
        self.report(error);
    }

    /// The host's declaration that a script's `extern` type repeats.
    fn same_as_host(&mut self, decl: &TypeDecl<'a>) -> Option<usize> {
        let host = self.project.host.filter(|&host| decl.is_extern && host != decl.place.0)?;
        let Def::Type(index) = self.declarations.own.get(&(host, decl.name))?.def else {
            return None;
        };
        let theirs = &self.declarations.types[index];
        // A script may leave out methods that it does not call.
        let (our_data, our_methods) = self.outline(decl);
        let (their_data, their_methods) = self.outline(theirs);
        if theirs.kind != decl.kind
            || our_data != their_data
            || !our_methods.is_subset(&their_methods)
        {
            let error = error!(decl.place.1, "the host declares `{}` differently", decl.name)
                .with_help("remove this declaration, or have the host write the file anew");
            let error = self.point_at(error, theirs.place, "the host's declaration");
            self.report(error);
        }
        Some(index)
    }

    /// The fields and variants, and the methods, of a type as they are spelled.
    fn outline(&self, decl: &TypeDecl<'a>) -> (Vec<String>, HashSet<String>) {
        let text = &self.unit(decl.place.0).file.text;
        let spell = |ty: Option<&ast::Type>| match ty {
            Some(ty) if ty.kind != ast::TypeKind::Void => {
                text[ty.span.range()].split_whitespace().collect()
            }
            _ => String::new(),
        };
        let types = |params: &[ast::Param]| -> Vec<String> {
            params.iter().map(|param| spell(Some(&param.ty))).collect()
        };
        let fields =
            decl.fields.iter().map(|field| format!("{} {}", spell(field.ty), field.name.text));
        let variants = (decl.variants.iter())
            .map(|variant| format!("{} {:?}", variant.name.text, types(&variant.fields)));
        let methods = decl.methods.iter().map(|&method| {
            let ast::Function { is_task, result, name, params, .. } =
                self.declarations.functions[method].tree;
            format!("{is_task} {} {} {:?}", spell(result.as_ref()), name.text, types(params))
        });
        (fields.chain(variants).collect(), methods.collect())
    }

    fn declare_extension(&mut self, tree: &'a ast::ExtendDecl) {
        let file = self.file();
        if self.unit(file).role != Role::Prelude {
            let error =
                error!(tree.target.span, "only the built-in library can add methods to a type");
            return self.report(error.with_help("write a function that takes the value"));
        }
        let family = match &tree.target.kind {
            ast::TypeKind::Named(named) => named.path.name.as_str(),
            _ => "array",
        };
        for member in &tree.members {
            let MemberKind::Method(method) = &member.kind else { continue };
            let index = self.add_function(FunctionDecl {
                tree: method,
                attributes: &member.attributes,
                file,
                owner: Owner::Extension(tree),
                is_extern: false,
            });
            self.declarations.extensions.insert((family, method.name.as_str()), index);
        }
    }

    /// Reports each name that repeats an earlier one.
    pub fn check_distinct<'n>(&mut self, names: impl Iterator<Item = &'n ast::Name>, noun: &str) {
        let mut seen = HashMap::default();
        for name in names.filter(|name| name.text != "_") {
            let first = *seen.entry(name.as_str()).or_insert(name.span);
            if first != name.span {
                let what = format!("{noun} `{}`", name.text);
                self.report_duplicate(&what, name.span, (self.file(), first), "rename one of them");
            }
        }
    }

    /// The name by which saves know a top-level declaration of `file`.
    pub fn saved_name(&self, text: String, file: FileId, was: &[ast::Name]) -> Name {
        Name { origin: self.unit(file).module.clone(), ..member_name(text, was) }
    }
}

/// The name by which saves know a member.
pub(super) fn member_name(text: impl Into<String>, was: &[ast::Name]) -> Name {
    let was = was.iter().map(|name| name.text.to_string()).collect();
    Name { text: text.into(), origin: String::new(), was }
}

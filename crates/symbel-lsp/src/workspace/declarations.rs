//! What a file declares outside its bodies, each with its heading and doc, from the syntax tree alone.

use foldhash::HashMap;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, ItemKind, MemberKind, TypeDeclKind, VarKeyword};

use super::Source;

/// The longest initial value that a heading shows, in bytes.
const MAX_VALUE: usize = 60;

/// What sort of thing a name stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Module,
    BuiltInType,
    Struct,
    Class,
    Frame,
    Interface,
    Enum,
    Set,
    TypeParameter,
    Variant,
    Symbol,
    State,
    Test,
    Function,
    Method,
    Field,
    Global,
    Constant,
    Parameter,
    #[default]
    Local,
}

/// How a thing is shown to the user.
#[derive(Clone, Default)]
pub struct Description {
    pub kind: Kind,
    /// As it is declared, on one line and without a body.
    pub heading: String,
    /// For what can be called, the part of the heading that each parameter takes.
    pub params: Option<Vec<Span>>,
    pub doc: String,
}

impl Description {
    pub fn new(kind: Kind, heading: String) -> Description {
        Description { kind, heading, ..Description::default() }
    }

    /// The description of `start(params)`.
    pub fn callable(kind: Kind, start: &str, params: impl Iterator<Item = String>) -> Description {
        let (mut heading, mut spans) = (format!("{start}("), Vec::new());
        for param in params {
            heading += if spans.is_empty() { "" } else { ", " };
            spans.push(Span::new(heading.len() as u32, (heading.len() + param.len()) as u32));
            heading += &param;
        }
        Description { kind, heading: heading + ")", params: Some(spans), doc: String::new() }
    }
}

pub struct Declaration {
    /// Its name; for an unnamed symbol, that of its set.
    pub name: Span,
    /// All of its source.
    pub whole: Span,
    /// What it is declared in, as an index of an earlier one.
    pub parent: Option<usize>,
    pub is_named: bool,
    /// Whether it is, or is part of, an `extern` declaration.
    pub is_extern: bool,
    /// Whether it is a variable whose type is not written.
    pub is_inferred: bool,
    pub description: Description,
}

#[derive(Default)]
pub struct Declarations {
    /// Each comes before those in it.
    pub all: Vec<Declaration>,
    by_name: HashMap<Span, usize>,
}

impl Declarations {
    pub fn of(source: &Source) -> Declarations {
        let mut collector = Collector { source, found: Declarations::default(), is_extern: false };
        for item in source.items() {
            collector.is_extern = item.is_extern;
            collector.item(item);
        }
        collector.found
    }

    /// The one whose name is at `span`.
    pub fn at(&self, span: Span) -> Option<&Declaration> {
        self.by_name.get(&span).map(|&index| &self.all[index])
    }

    pub fn parent(&self, declaration: &Declaration) -> Option<&Declaration> {
        declaration.parent.map(|index| &self.all[index])
    }
}

struct Collector<'a> {
    source: &'a Source,
    found: Declarations,
    is_extern: bool,
}

/// What an item, a member or a variant gives to the declarations that it makes.
#[derive(Clone, Copy)]
struct Context<'a> {
    whole: Span,
    doc: Option<&'a str>,
    parent: Option<usize>,
}

impl<'a> Context<'a> {
    fn new(whole: Span, attributes: &'a ast::Attributes, parent: Option<usize>) -> Context<'a> {
        Context { whole, doc: attributes.doc.as_deref(), parent }
    }
}

impl Collector<'_> {
    fn item(&mut self, item: &ast::Item) {
        let context = Context::new(item.span, &item.attributes, None);
        match &item.kind {
            ItemKind::Import(_) | ItemKind::Error => {}
            ItemKind::Function(it) => self.function(it, Kind::Function, context),
            ItemKind::Global(it) => self.variables(it, Kind::Global, context),
            ItemKind::Type(it) => {
                let (kind, keyword) = match it.kind {
                    TypeDeclKind::Struct => (Kind::Struct, "struct"),
                    TypeDeclKind::Class => (Kind::Class, "class"),
                    TypeDeclKind::Interface => (Kind::Interface, "interface"),
                    TypeDeclKind::Frame => (Kind::Frame, "frame"),
                    TypeDeclKind::Set => (Kind::Set, "set"),
                };
                let mut heading = format!("{keyword} {}", applied(&it.name, &it.type_params));
                if let (Some(first), Some(last)) = (it.interfaces.first(), it.interfaces.last()) {
                    heading += &format!(" : {}", self.quote(first.span.to(last.span)));
                }
                let parent = self.add(it.name.span, Description::new(kind, heading), context);
                self.type_params(&it.type_params, parent);
                self.members(&it.members, Some(parent));
            }
            ItemKind::Enum(it) => {
                let heading = format!("enum {}", applied(&it.name, &it.type_params));
                let parent = self.add(it.name.span, Description::new(Kind::Enum, heading), context);
                self.type_params(&it.type_params, parent);
                for variant in &it.variants {
                    let start = format!("{}.{}", it.name.text, variant.name.text);
                    let context = Context::new(variant.span, &variant.attributes, Some(parent));
                    if variant.fields.is_empty() {
                        self.add(
                            variant.name.span,
                            Description::new(Kind::Variant, start),
                            context,
                        );
                    } else {
                        self.callable(
                            &variant.name,
                            Kind::Variant,
                            &start,
                            &variant.fields,
                            context,
                        );
                    }
                }
                self.members(&it.members, Some(parent));
            }
            ItemKind::Symbol(it) => {
                let name = it.name.as_ref().map_or(it.set.span(), |name| name.span);
                let heading = format!("symbol {}", self.quote(it.set.span().to(name)));
                let parent = self.add(name, Description::new(Kind::Symbol, heading), context);
                if it.name.is_none() {
                    self.found.all[parent].is_named = false;
                    self.found.by_name.remove(&name);
                }
                self.members(&it.members, Some(parent));
            }
            ItemKind::State(it) => {
                let end = it.frame.as_ref().map_or(it.name.span, ast::Path::span);
                let heading = format!("state {}", self.quote(it.name.span.to(end)));
                self.add(it.name.span, Description::new(Kind::State, heading), context);
            }
            ItemKind::Test(it) => {
                let description = Description::new(Kind::Test, "test".to_owned());
                let index = self.add(it.name.span, description, context);
                self.found.all[index].is_named = false;
            }
            ItemKind::Extend(it) => self.members(&it.members, None),
        }
    }

    fn members(&mut self, members: &[ast::Member], parent: Option<usize>) {
        for member in members {
            let context = Context::new(member.span, &member.attributes, parent);
            match &member.kind {
                MemberKind::Field(it) => self.variables(it, Kind::Field, context),
                MemberKind::Method(it) => self.function(it, Kind::Method, context),
                MemberKind::Value(_) => {}
            }
        }
    }

    fn function(&mut self, it: &ast::Function, kind: Kind, context: Context) {
        let result = it.result.as_ref().map_or("void".to_owned(), |ty| self.quote(ty.span));
        // The built-in library spells a property `__get_done`, and its second `sort` as `sort__1`.
        let is_library = super::is_library(&self.source.path);
        if let Some(name) = it.name.text.strip_prefix("__get_").filter(|_| is_library) {
            let description = Description::new(Kind::Field, format!("{result} {name}"));
            self.add(it.name.span, description, context);
            return;
        }
        let name = applied(&it.name, &it.type_params);
        let name = name.strip_suffix("__1").filter(|_| is_library).unwrap_or(&name);
        let start = format!("{}{result} {name}", if it.is_task { "task " } else { "" });
        let parent = self.callable(&it.name, kind, &start, &it.params, context);
        self.type_params(&it.type_params, parent);
    }

    fn callable(
        &mut self,
        name: &ast::Name,
        kind: Kind,
        start: &str,
        params: &[ast::Param],
        context: Context,
    ) -> usize {
        let spell = |param: &ast::Param| {
            let value = self.value(param.default.as_ref());
            format!("{} {}{value}", self.quote(param.ty.span), param.name.text)
        };
        let spelled: Vec<_> = params.iter().map(spell).collect();
        let description = Description::callable(kind, start, spelled.iter().cloned());
        let parent = self.add(name.span, description, context);
        for (param, heading) in params.iter().zip(spelled) {
            self.add_part(&param.name, Description::new(Kind::Parameter, heading), parent);
        }
        parent
    }

    fn type_params(&mut self, params: &[ast::Name], parent: usize) {
        for param in params {
            let description = Description::new(Kind::TypeParameter, param.text.to_string());
            self.add_part(param, description, parent);
        }
    }

    fn variables(&mut self, it: &ast::VarDecl, kind: Kind, context: Context) {
        let (keyword, kind) = match it.keyword {
            VarKeyword::None => ("", kind),
            VarKeyword::Var => ("var ", kind),
            VarKeyword::Const => {
                ("const ", if kind == Kind::Global { Kind::Constant } else { kind })
            }
        };
        let ty = it.ty.as_ref().map(|ty| self.quote(ty.span) + " ").unwrap_or_default();
        for var in &it.vars {
            let heading =
                format!("{keyword}{ty}{}{}", var.name.text, self.value(var.init.as_ref()));
            let index = self.add(var.name.span, Description::new(kind, heading), context);
            self.found.all[index].is_inferred = it.ty.is_none();
        }
    }

    fn value(&self, value: Option<&ast::Expr>) -> String {
        match value.map(|value| self.source.slice(value.span)) {
            None => String::new(),
            Some(text) if text.len() > MAX_VALUE || text.contains('\n') => " = ...".to_owned(),
            Some(text) => format!(" = {text}"),
        }
    }

    fn quote(&self, span: Span) -> String {
        self.source.slice(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn add_part(&mut self, name: &ast::Name, description: Description, parent: usize) {
        self.add(
            name.span,
            description,
            Context { whole: name.span, doc: None, parent: Some(parent) },
        );
    }

    fn add(&mut self, name: Span, mut description: Description, context: Context) -> usize {
        description.doc = context.doc.unwrap_or_default().to_owned();
        let index = self.found.all.len();
        self.found.by_name.insert(name, index);
        self.found.all.push(Declaration {
            name,
            whole: context.whole.to(name),
            parent: context.parent,
            is_named: !name.is_empty(),
            is_extern: self.is_extern,
            is_inferred: false,
            description,
        });
        index
    }
}

/// `Stack<T>`
fn applied(name: &ast::Name, params: &[ast::Name]) -> String {
    let params: Vec<_> = params.iter().map(ast::Name::as_str).collect();
    match params.is_empty() {
        true => name.text.to_string(),
        false => format!("{}<{}>", name.text, params.join(", ")),
    }
}

//! Declarations and their members.

use super::{Parser, T};
use crate::Span;
use crate::ast::{
    Attributes, EnumDecl, ExtendDecl, FieldValue, File, Function, Import, Item, ItemKind, Member,
    MemberKind, Name, Param, StateDecl, SymbolDecl, TestDecl, Type, TypeDecl, TypeDeclKind,
    VarDecl, VarKeyword, Variant,
};
use crate::lexer::literal;

/// Which members a declaration may have.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Type,
    Symbol,
    MethodsOnly,
}

/// The two declarations that start alike.
enum Declared {
    Function(Function),
    Vars(VarDecl),
}

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut items = Vec::new();
        while !self.at(T::Eof) {
            // `struct Point { };` is a harmless habit from C.
            if self.eat(T::Semi) {
                continue;
            }
            self.begin();
            let before = self.position;
            items.push(self.item());
            if self.position == before {
                self.bump();
            }
        }
        File { items }
    }

    fn item(&mut self) -> Item {
        let start = self.start();
        let attributes = self.attributes();
        let extern_span = self.span();
        let is_extern = self.eat(T::Extern);
        let kind = match self.kind {
            T::Import => ItemKind::Import(self.import()),
            T::Struct => self.type_decl(TypeDeclKind::Struct, is_extern),
            T::Class => self.type_decl(TypeDeclKind::Class, is_extern),
            T::Interface => self.type_decl(TypeDeclKind::Interface, is_extern),
            T::Enum => ItemKind::Enum(self.enum_decl()),
            _ => match self.item_keyword(is_extern) {
                Some("set") => self.type_decl(TypeDeclKind::Set, is_extern),
                Some("frame") => self.type_decl(TypeDeclKind::Frame, is_extern),
                Some("symbol") => ItemKind::Symbol(self.symbol(is_extern)),
                Some("state") => ItemKind::State(self.state()),
                Some("test") => ItemKind::Test(self.test_decl()),
                Some(_) => ItemKind::Extend(self.extend()),
                None => self.function_or_globals(is_extern),
            },
        };
        let may_be_extern = match &kind {
            ItemKind::Type(decl) => {
                !matches!(decl.kind, TypeDeclKind::Interface | TypeDeclKind::Frame)
            }
            ItemKind::Function(_) | ItemKind::Enum(_) | ItemKind::Symbol(_) | ItemKind::Error => {
                true
            }
            _ => false,
        };
        if is_extern && !may_be_extern {
            let help =
                "a host provides functions, tasks, structs, classes, enums, sets and symbols";
            self.report_if_sound(extern_span, "this cannot be `extern`", help);
        }
        if matches!(kind, ItemKind::Import(_) | ItemKind::Test(_) | ItemKind::Extend(_))
            && let Some(span) = attributes.private.or(attributes.was.first().map(|name| name.span))
        {
            self.report(
                span,
                "this declares no name, so it takes no `private` or `@was`",
                "remove it",
            );
        }
        Item { attributes, is_extern, kind, span: self.span_from(start) }
    }

    fn attributes(&mut self) -> Attributes {
        let mut attributes = Attributes::default();
        let from = self.previous_end();
        loop {
            if self.at(T::Private) && attributes.private.is_none() {
                attributes.private = Some(self.bump());
            } else if self.eat(T::At) {
                if self.eat_word("was") && self.at(T::LParen) && self.peek(1) != T::RParen {
                    attributes.was.extend(self.list(T::RParen, |p| p.name("the earlier name")));
                } else {
                    self.fail(
                        self.tokens[self.position - 1].span,
                        "the only attribute is `@was(old_name)`",
                        "write that, or remove it",
                    );
                    self.eat(T::Name);
                }
            } else {
                attributes.doc = self.doc(Span::new(from, self.start()));
                return attributes;
            }
        }
    }

    fn doc(&self, within: Span) -> Option<Box<str>> {
        let first = self.comments.partition_point(|comment| comment.span.start < within.start);
        let lines: Vec<&str> = self.comments[first..]
            .iter()
            .take_while(|comment| comment.span.end <= within.end)
            .filter(|comment| comment.kind == T::DocComment)
            .map(|comment| &self.source[comment.span.range()]["///".len()..])
            .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
            .collect();
        (!lines.is_empty()).then(|| lines.join("\n").into())
    }

    fn import(&mut self) -> Import {
        self.bump();
        let start = self.start();
        let mut path = Vec::new();
        let is_glob = loop {
            if !path.is_empty() && self.eat(T::Star) {
                break true;
            }
            if !self.at(T::Name) && !self.kind.is_keyword() {
                self.expected(
                    "a file or folder name",
                    "`import npc.goblin;` loads `npc/goblin.sy`",
                );
            }
            // A file or folder may be named like a reserved word.
            path.push(match self.kind.is_keyword() && matches!(self.peek(1), T::Dot | T::Semi) {
                true => Name { text: self.letters(), span: self.bump() },
                false => self.name("a file or folder name"),
            });
            if !self.eat(T::Dot) {
                break false;
            }
        };
        let span = self.span_from(start);
        self.semicolon();
        Import { path, is_glob, span }
    }

    fn type_decl(&mut self, kind: TypeDeclKind, is_extern: bool) -> ItemKind {
        self.bump();
        let name = self.name("the name of the type");
        let type_params = self.type_params();
        let mut interfaces = Vec::new();
        if self.eat(T::Colon) {
            interfaces.push(self.ty());
            while self.eat(T::Comma) && !self.at(T::LBrace) {
                interfaces.push(self.ty());
            }
        }
        let members =
            if is_extern && self.eat(T::Semi) { Vec::new() } else { self.members(Owner::Type) };
        ItemKind::Type(TypeDecl { kind, name, type_params, interfaces, members })
    }

    fn enum_decl(&mut self) -> EnumDecl {
        self.bump();
        let name = self.name("the name of the enum");
        let type_params = self.type_params();
        let (mut variants, mut members) = (Vec::new(), Vec::new());
        let mut in_methods = false;
        self.braces(Self::at_type_or_import, |p| {
            if p.eat(T::Semi) {
                in_methods = true;
            } else if in_methods {
                members.extend(p.member(Owner::MethodsOnly));
            } else if !matches!(p.kind, T::At | T::Private) && p.at_item() {
                p.expected("a variant", "end the variants with `;` before the first method");
                in_methods = true;
                members.extend(p.member(Owner::MethodsOnly));
            } else {
                variants.push(p.variant());
            }
        });
        EnumDecl { name, type_params, variants, members }
    }

    /// A variant with its comma.
    fn variant(&mut self) -> Variant {
        let attributes = self.attributes();
        if let Some(span) = attributes.private {
            self.report(span, "a variant cannot be `private`", "make the whole enum `private`");
        }
        let name = self.name("the name of a variant");
        let fields =
            if self.at(T::LParen) { self.list(T::RParen, Self::param) } else { Vec::new() };
        if let Some(default) = fields.iter().find_map(|field| field.default.as_ref()) {
            self.report(
                default.span,
                "the values of a variant have no defaults",
                "remove the default",
            );
        }
        let span = self.span_from(name.span.start);
        if self.at(T::Assign) {
            self.fail(
                self.span(),
                "a variant has no number",
                "remove it, or use a `set`, whose symbols have fields",
            );
            self.bump();
            self.skip_group();
        }
        if !self.eat(T::Comma) && !matches!(self.kind, T::Semi | T::RBrace) {
            self.expected(
                "`,`, `;` or `}`",
                "put commas between variants, and `;` before the first method",
            );
        }
        Variant { attributes, name, fields, span }
    }

    fn symbol(&mut self, is_extern: bool) -> SymbolDecl {
        self.bump();
        let set = self.path("the name of a set");
        let name = (!matches!(self.kind, T::LBrace | T::Semi))
            .then(|| self.name("the name of the symbol"));
        let members =
            if is_extern && self.eat(T::Semi) { Vec::new() } else { self.members(Owner::Symbol) };
        SymbolDecl { set, name, members }
    }

    fn state(&mut self) -> StateDecl {
        self.bump();
        let name = self.name("the name of the state");
        let frame = self.eat(T::In).then(|| self.path("the name of a frame"));
        StateDecl { name, frame, body: self.block() }
    }

    fn test_decl(&mut self) -> TestDecl {
        self.bump();
        let name = if self.at(T::String) {
            let span = self.bump();
            Name {
                text: self.decoded(literal::string(self.source, span)).unwrap_or_default(),
                span,
            }
        } else {
            self.expected("the name of the test", "write `test \"what it shows\" { ... }`");
            self.missing_name("")
        };
        TestDecl { name, body: self.block() }
    }

    fn extend(&mut self) -> ExtendDecl {
        self.bump();
        ExtendDecl {
            type_params: self.type_params(),
            target: self.ty(),
            members: self.members(Owner::MethodsOnly),
        }
    }

    fn members(&mut self, owner: Owner) -> Vec<Member> {
        let mut members = Vec::new();
        self.skip_to_body();
        self.braces(Self::at_type_or_import, |p| {
            if !p.eat(T::Semi) {
                members.extend(p.member(owner));
            }
        });
        members
    }

    /// Reports and skips whatever stands between a heading and a `{` on the same line.
    fn skip_to_body(&mut self) {
        while !matches!(self.kind, T::LBrace | T::Semi | T::RBrace)
            && !self.at_end()
            && !self.on_new_line()
        {
            let help = match self.kind {
                T::Arrow | T::Colon => {
                    "the return type comes before the name: `int twice(int n) { ... }`"
                }
                _ => "put the body between `{` and `}`",
            };
            self.expected("`{`", help);
            self.skip_group();
        }
    }

    fn member(&mut self, owner: Owner) -> Option<Member> {
        let start = self.start();
        let attributes = self.attributes();
        let kind = if self.at(T::Name) && matches!(self.peek(1), T::Assign | T::Colon) {
            if owner != Owner::Symbol {
                self.fail(self.span(), "a field starts with its type", "write `int hp = 10;`");
                self.skip_statement();
                return None;
            }
            let name = self.name("a field name");
            if !self.expect(T::Assign, "a symbol gives a field as `label = \"Save\";`") {
                self.bump();
            }
            let value = self.expr();
            self.semicolon();
            MemberKind::Value(FieldValue { name, value })
        } else if self.at_type_or_import() {
            self.fail(
                self.span(),
                "this cannot be declared inside a type",
                "move it to the top level",
            );
            self.skip_statement();
            return None;
        } else {
            match self.function_or_vars(
                "a field or a method",
                "write `int hp = 10;` or `void heal(int n) { ... }`",
            )? {
                Declared::Function(function) => MemberKind::Method(function),
                Declared::Vars(vars) => MemberKind::Field(vars),
            }
        };
        let span = self.span_from(start);
        if owner == Owner::MethodsOnly && !matches!(kind, MemberKind::Method(_)) {
            self.report_if_sound(span, "only methods can be declared here", "remove the field");
            return None;
        }
        Some(Member { attributes, kind, span })
    }

    fn function_or_globals(&mut self, is_extern: bool) -> ItemKind {
        if self.at(T::RBrace) {
            self.fail(
                self.span(),
                "this `}` closes nothing",
                "remove it, or add the missing `{` above",
            );
            return ItemKind::Error;
        }
        match self.function_or_vars(
            "a declaration",
            "statements go inside a function, such as `main() { ... }`",
        ) {
            Some(Declared::Function(function)) => {
                let span = function.name.span;
                match (is_extern, &function.body) {
                    (true, Some(_)) => self.report(span, "an `extern` function has no body", "end it with `;`"),
                    (false, None) => self.report_if_sound(
                        span,
                        "this function has no body",
                        "add `{ ... }`; a call goes inside a function, and nothing needs declaring ahead",
                    ),
                    _ => {}
                }
                ItemKind::Function(function)
            }
            Some(Declared::Vars(vars)) => ItemKind::Global(vars),
            None => ItemKind::Error,
        }
    }

    fn function_or_vars(&mut self, what: &str, help: &str) -> Option<Declared> {
        if matches!(self.kind, T::Var | T::Const) {
            let vars = self.var_decl();
            self.semicolon();
            return Some(Declared::Vars(vars));
        }
        if self.at(T::Fn) && self.peek(1) == T::Name {
            let help = "start with the return type or the name: `int twice(int n) { ... }`";
            self.fail(self.span(), "only closures and function types start with `fn`", help);
            self.bump();
        }
        let is_task = self.peek(1) != T::Fn && self.eat(T::Task);
        let starts_declaration = match (self.kind, self.peek(1)) {
            (T::Name, T::LParen) => {
                !matches!(self.peek(2), T::String | T::Number | T::InterpolationStart)
            }
            (T::Name, T::Dot) => self.peek(3) != T::LParen && self.peek(3) != T::Assign,
            (T::Name, next) => !matches!(next, T::Assign | T::PlusAssign | T::PlusPlus | T::Semi),
            (kind, _) => matches!(kind, T::Void | T::Fn | T::Task | T::LParen),
        };
        if !starts_declaration {
            self.expected(what, help);
            self.skip_statement();
            return None;
        }
        let result = (!self.has_params(self.position)).then(|| self.result_type());
        let name = self.name("a name");
        match result {
            Some(mut ty) if !is_task && !matches!(self.kind, T::LParen | T::Lt) => {
                self.refuse_void(&mut ty);
                let vars = self.vars(VarKeyword::None, Some(ty), name);
                self.semicolon();
                Some(Declared::Vars(vars))
            }
            _ => Some(Declared::Function(self.function(is_task, result, name))),
        }
    }

    /// The rest of a function, after its name.
    fn function(&mut self, is_task: bool, result: Option<Type>, name: Name) -> Function {
        let type_params = self.type_params();
        let params = if self.at(T::LParen) {
            self.list(T::RParen, Self::param)
        } else {
            self.expected("`(`", "list the parameters in parentheses, even if there are none");
            Vec::new()
        };
        self.skip_to_body();
        let body = if self.at(T::LBrace) {
            Some(self.block())
        } else {
            if !self.eat(T::Semi) {
                self.expected("`{` or `;`", "put the body between `{` and `}`");
            }
            None
        };
        Function { is_task, result, name, type_params, params, body }
    }

    fn param(&mut self) -> Param {
        Param {
            ty: self.ty(),
            name: self.param_name(),
            default: self.eat(T::Assign).then(|| self.expr()),
        }
    }

    pub(super) fn param_name(&mut self) -> Name {
        if !self.at(T::Name) && !self.kind.is_keyword() {
            self.expected(
                "a name after the type",
                "write the type and then the name, as in `int count`",
            );
        }
        self.name("a parameter name")
    }
}

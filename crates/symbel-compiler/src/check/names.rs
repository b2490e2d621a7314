//! Top-level names. A file's own win over imported ones, those over the host's, and all over the
//! prelude's. Locals and members come before these, and are the business of the body.

use symbel_syntax::ast::{self, TypeKind};
use symbel_syntax::{Diagnostic, FileId, foreign_word_help};

use super::declare::{Def, PRELUDE, TopLevel};
use super::report::{counted, suggest};
use super::{Checker, builtins, with_stack};
use crate::Referent;
use crate::hir::{Signature, Ty, TyKind};

/// The types that are not declared in any source.
const BUILT_IN_TYPES: [(&str, Ty); 10] = [
    ("int", Ty::INT),
    ("float", Ty::FLOAT),
    ("bool", Ty::BOOL),
    ("word", Ty::WORD),
    ("vec2", Ty::VEC2),
    ("vec3", Ty::VEC3),
    ("vec4", Ty::VEC4),
    ("string", Ty::STRING),
    ("text", Ty::TEXT),
    ("snapshot", Ty::SNAPSHOT),
];

const BUILT_IN_GENERICS: [(&str, &str); 3] =
    [("map", "map<string, int>"), ("graph", "graph<Room>"), ("flags", "flags<Command>")];

pub(super) fn built_in_type_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN_TYPES.iter().map(|row| row.0).chain(BUILT_IN_GENERICS.iter().map(|row| row.0))
}

pub(super) fn primitive_name(ty: Ty) -> &'static str {
    BUILT_IN_TYPES[ty.index()].0
}

pub(super) fn primitive_named(name: &str) -> Option<Ty> {
    BUILT_IN_TYPES.iter().find(|row| row.0 == name).map(|row| row.1)
}

impl<'a> Checker<'a> {
    /// The first top-level declaration of `name` that is visible here and that `wanted` takes.
    pub fn lookup(
        &mut self,
        name: &ast::Name,
        wanted: impl Fn(&Self, Def) -> bool,
    ) -> Option<TopLevel> {
        let file = self.file();
        let find = |file| {
            self.declarations
                .own
                .get(&(file, name.as_str()))
                .copied()
                .filter(|found| wanted(self, found.def))
        };
        if self.is_prelude(file) {
            return find(PRELUDE);
        }
        if let Some(own) = find(file) {
            return Some(own);
        }
        let public = |file| find(file).filter(|found| !found.is_private);
        let homes = self.declarations.homes.get(name.as_str()).map_or(&[][..], |homes| homes);
        let mut imported = (homes.iter())
            .filter(|&&home| self.declarations.imports.contains(&(file, home)))
            .filter_map(|&home| public(home));
        let Some(first) = imported.next() else {
            let from_host = self.project.host.and_then(public);
            return from_host.or_else(|| public(PRELUDE).filter(|_| !name.text.starts_with("__")));
        };
        if let Some(second) = imported.find(|other| other.def != first.def) {
            self.report_clash(name, first, second);
        }
        Some(first)
    }

    fn report_clash(&mut self, name: &ast::Name, first: TopLevel, second: TopLevel) {
        let [a, b] = [first, second].map(|found| self.unit(found.place.0).module.as_str());
        let [short_a, short_b] = [a, b].map(|module| module.rsplit('.').next().unwrap_or(module));
        let help = match short_a == short_b {
            true => "rename one of them, or one of the files".to_owned(),
            false => format!("write `{short_a}.{0}` or `{short_b}.{0}`", name.text),
        };
        let error =
            error!(name.span, "both `{a}` and `{b}` declare `{}`", name.text).with_help(help);
        let error = self.point_at(error, first.place, "declared here");
        let error = self.point_at(error, second.place, "and here");
        self.report(error);
    }

    /// The files that `qualifier` stands for here.
    pub fn module<'s>(&'s self, qualifier: &'s str) -> &'s [FileId] {
        self.declarations.modules.get(&(self.file(), qualifier)).map_or(&[], |files| files)
    }

    /// `qualifier.name`, if an import of that name declares it.
    pub fn lookup_in(&mut self, qualifier: &ast::Name, name: &ast::Name) -> Option<TopLevel> {
        if self.has_cursor(name.span) {
            self.offer_module(qualifier.as_str());
        }
        let mut found = (self.module(qualifier.as_str()).iter())
            .filter_map(|&file| self.declarations.own.get(&(file, name.as_str())).copied());
        let first = found.next()?;
        if let Some(second) = found.find(|other| other.def != first.def) {
            self.report_clash(name, first, second);
        } else if first.is_private {
            self.report(self.private_error(name, first.place));
        }
        self.note_referent(qualifier.span, Referent::Module(first.place.0), Ty::VOID);
        Some(first)
    }

    pub fn private_error(&self, name: &ast::Name, place: super::Place) -> Diagnostic {
        let path = &self.unit(place.0).file.path;
        let error = error!(name.span, "`{}` is private to `{path}`", name.text);
        self.point_at(error, place, "declared here")
            .with_help("remove `private` to use it in other files")
    }

    /// Reports that `qualifier.name` was not found.
    pub fn report_unknown_in(&mut self, qualifier: &ast::Name, name: &ast::Name) {
        self.report_unknown(|this| {
            let files = this.module(qualifier.as_str());
            if files.is_empty() {
                let imports = this.unit(this.file()).imports.iter().map(|import| import.0.as_str());
                let error =
                    error!(qualifier.span, "this file has no import called `{}`", qualifier.text);
                return suggest(error, &qualifier.text, imports, "");
            }
            let own = this.declarations.own.iter();
            let names = own.filter(|(key, found)| files.contains(&key.0) && !found.is_private);
            let error = error!(name.span, "`{}` declares no `{}`", qualifier.text, name.text);
            suggest(error, &name.text, names.map(|(key, _)| key.1), "")
        });
    }

    /// Whether `file` can use a top-level name of `home`, unless another hides it.
    pub fn sees(&self, file: FileId, home: FileId, name: &str, found: &TopLevel) -> bool {
        let is_built_in =
            (home == PRELUDE && !name.starts_with("__")) || Some(home) == self.project.host;
        home == file
            || (!found.is_private
                && (is_built_in || self.declarations.imports.contains(&(file, home))))
    }

    /// The error for a name that nothing visible declares. `nearby` are the locals and members.
    pub fn unknown_name(
        &self,
        name: &ast::Name,
        is_type: bool,
        nearby: Vec<&'a str>,
    ) -> Diagnostic {
        let (file, text) = (self.file(), name.as_str());
        let noun = if is_type { "type" } else { "name" };
        let error = error!(name.span, "unknown {noun} `{text}`");
        let wanted = |found: &TopLevel| !is_type || matches!(found.def, Def::Type(_));
        for &home in self.declarations.homes.get(text).into_iter().flatten() {
            let found = self.declarations.own[&(home, text)];
            if !wanted(&found) && home == file {
                let error = error!(name.span, "`{text}` is not a type");
                return self.point_at(error, found.place, "declared here");
            } else if wanted(&found) && found.is_private {
                return self.private_error(name, found.place);
            } else if wanted(&found) {
                let module = &self.unit(home).module;
                let help = format!("add `import {module};`, as each file imports what it uses");
                return self.point_at(error, found.place, "declared here").with_help(help);
            }
        }

        let mut names = nearby;
        names.extend(
            (self.declarations.own.iter())
                .filter(|&(&(home, name), found)| {
                    wanted(found) && self.sees(file, home, name, found)
                })
                .map(|(key, _)| key.1),
        );
        if is_type {
            names.extend(built_in_type_names().map(|name| -> &'a str { name }));
        } else {
            names.extend(builtins::names("").map(|name| -> &'a str { name }));
        }
        match foreign_word_help(text) {
            Some(help) => error.with_help(help),
            None if let Some(library) = self.library_with_set(text) => error
                .with_help(format!("add `import {library};` for the library's set of this name")),
            None if text == "len" => error.with_help("it is a member: write `items.len`"),
            None if is_type || text.starts_with(char::is_uppercase) => {
                suggest(error, text, names, "declare it, or import the file that does")
            }
            None => {
                suggest(error, text, names, format!("declare it first, as in `var {text} = ...;`"))
            }
        }
    }

    /// The library that declares a set of this name.
    fn library_with_set(&self, name: &str) -> Option<&'static str> {
        let heading = format!("\nset {name} {{");
        let (path, _) = self.options.libraries.iter().find(|file| file.1.contains(&heading))?;
        path.split(['/', '.']).next()
    }

    /// The declared type that a path names, as an index into the declarations.
    fn find_type(&mut self, path: &'a ast::Path) -> Option<usize> {
        let found = match &path.qualifier {
            Some(qualifier) => self.lookup_in(qualifier, &path.name),
            None => self.lookup(&path.name, |_, def| matches!(def, Def::Type(_))),
        };
        match found?.def {
            Def::Type(decl) => Some(decl),
            _ => None,
        }
    }

    /// The generic declaration that a type names without giving its arguments.
    pub fn bare_generic(&mut self, ty: &'a ast::Type) -> Option<usize> {
        let TypeKind::Named(named) = &ty.kind else { return None };
        let decl = self.find_type(&named.path).filter(|_| named.args.is_empty())?;
        self.note(named.path.name.span, Some(self.declarations.types[decl].place), Ty::UNKNOWN);
        Some(decl).filter(|&decl| !self.declarations.types[decl].type_params.is_empty())
    }

    /// What a name stands for here, if it is that of a type parameter.
    pub fn type_argument(&mut self, name: &ast::Name) -> Option<Ty> {
        let mut bindings = self.env(self.body.env).bindings.iter();
        let &(param, ty) = bindings.rfind(|bound| bound.0.text == name.text)?;
        self.note(name.span, Some((self.file(), param.span)), ty);
        Some(ty)
    }

    /// The type that source text names.
    pub fn resolve_type(&mut self, ty: &'a ast::Type) -> Ty {
        let kind = with_stack(|| match &ty.kind {
            TypeKind::Named(named) => Err(self.resolve_named(&named.path, &named.args)),
            TypeKind::Array(item) => Ok(TyKind::Array(self.resolve_type(item))),
            TypeKind::Optional(content) => Ok(TyKind::Optional(self.resolve_type(content))),
            TypeKind::Function(function) => Ok(TyKind::Function(Signature {
                params: function.params.iter().map(|param| self.resolve_type(param)).collect(),
                result: self.resolve_result(function.result.as_ref()),
                is_task: function.is_task,
            })),
            TypeKind::Void => Err(Ty::VOID),
            TypeKind::Error => Err(Ty::UNKNOWN),
        });
        self.body.at = ty.span;
        kind.map_or_else(|finished| finished, |kind| self.intern(kind))
    }

    /// A return type, which is `void` if left out.
    pub fn resolve_result(&mut self, ty: Option<&'a ast::Type>) -> Ty {
        ty.map_or(Ty::VOID, |ty| self.resolve_type(ty))
    }

    pub fn resolve_named(&mut self, path: &'a ast::Path, args: &'a [ast::Type]) -> Ty {
        let given: Vec<_> = args.iter().map(|arg| self.resolve_type(arg)).collect();
        let (name, span) = (&path.name, path.span());
        if self.has_cursor(name.span) {
            self.offer_scope();
        }
        self.body.at = args.last().map_or(span, |last| span.to(last.span));
        let bare = if path.qualifier.is_none() { name.as_str() } else { "" };
        let takes = |this: &mut Self, count: usize, example: &dyn Fn(&Self) -> String| {
            if count != given.len() {
                let wanted = if count == 0 {
                    "no type arguments".to_owned()
                } else {
                    counted(count, "type argument")
                };
                let error =
                    error!(span, "`{}` takes {wanted}, but is given {}", name.text, given.len());
                this.report(error.with_help(format!("write it as in `{}`", example(this))));
            }
            count == given.len()
        };

        if path.qualifier.is_none()
            && let Some(ty) = self.type_argument(name)
        {
            takes(self, 0, &|_| bare.to_owned());
            return ty;
        }
        if let Some(decl) = self.find_type(path) {
            let (params, place) =
                (self.declarations.types[decl].type_params, self.declarations.types[decl].place);
            let example = |_: &Self| match params {
                [] => name.text.to_string(),
                _ => format!("{}<{}>", name.text, vec!["int"; params.len()].join(", ")),
            };
            let ty = if takes(self, params.len(), &example) {
                self.instance(decl, &given)
            } else {
                Ty::UNKNOWN
            };
            self.note(name.span, Some(place), ty);
            return ty;
        }
        if let Some(ty) = primitive_named(bare) {
            self.note_referent(name.span, Referent::Type, ty);
            takes(self, 0, &|_| bare.to_owned());
            return ty;
        }
        if let Some(&(_, example)) = BUILT_IN_GENERICS.iter().find(|row| row.0 == bare) {
            self.note_referent(name.span, Referent::Type, Ty::UNKNOWN);
            if !takes(self, if bare == "map" { 2 } else { 1 }, &|_| example.to_owned()) {
                return Ty::UNKNOWN;
            }
            return self.intern(match bare {
                "map" => TyKind::Map(given[0], given[1]),
                "graph" => TyKind::Graph(given[0]),
                _ => TyKind::Flags(given[0]),
            });
        }
        match &path.qualifier {
            Some(qualifier) => self.report_unknown_in(qualifier, name),
            None => self.report_unknown(|this| {
                let params = this.env(this.body.env).bindings.iter().map(|bound| bound.0.as_str());
                this.unknown_name(name, true, params.collect())
            }),
        }
        Ty::UNKNOWN
    }
}

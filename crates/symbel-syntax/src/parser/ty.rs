//! Types.

use super::{Parser, T};
use crate::ast::{FunctionType, Name, NamedType, Path, Type, TypeKind};

impl Parser<'_> {
    /// The type of a value.
    pub(super) fn ty(&mut self) -> Type {
        let mut ty = self.result_type();
        self.refuse_void(&mut ty);
        ty
    }

    /// A type or `void`.
    pub(super) fn result_type(&mut self) -> Type {
        let start = self.start();
        let mut ty = self.bare_type();
        // Suffixes wrap what came before, so they add to its height and not to the current depth.
        let mut height = None;
        loop {
            let is_array = self.at(T::LBracket);
            if !is_array && !matches!(self.kind, T::Question | T::Coalesce) {
                return ty;
            }
            self.refuse_void(&mut ty);
            let height = height.get_or_insert_with(|| height_of(&ty));
            *height += 1;
            self.check_depth(*height);
            let open = self.position;
            self.bump();
            if is_array && !self.eat(T::RBracket) {
                self.expected("`]`", "an array type has no length: write `int[] a = [0; 10];`");
                self.close(open, T::RBracket);
            }
            let kind = match ty.kind {
                _ if is_array => TypeKind::Array(Box::new(ty)),
                TypeKind::Optional(inner) => TypeKind::Optional(inner),
                _ => TypeKind::Optional(Box::new(ty)),
            };
            ty = Type { kind, span: self.span_from(start) };
        }
    }

    pub(super) fn refuse_void(&mut self, ty: &mut Type) {
        if matches!(ty.kind, TypeKind::Void) {
            self.report(ty.span, "`void` can only be a return type", "name the type of the value");
            ty.kind = TypeKind::Error;
        }
    }

    /// A type with no `[]` or `?` after it.
    pub(super) fn bare_type(&mut self) -> Type {
        let (start, open) = (self.start(), self.position);
        let kind = match self.kind {
            T::Name => {
                let path = self.path("a type");
                let args = if self.at(T::Lt) { self.list(T::Gt, Self::ty) } else { Vec::new() };
                TypeKind::Named(Box::new(NamedType { path, args }))
            }
            T::Void => {
                self.bump();
                TypeKind::Void
            }
            T::LParen => {
                self.bump();
                let inner = self.nested(Self::ty);
                self.close(open, T::RParen);
                inner.kind
            }
            T::Fn | T::Task => self.function_type(),
            _ => {
                self.expected(
                    "a type",
                    "types look like `int`, `string[]`, `Goblin?` or `map<word, int>`",
                );
                TypeKind::Error
            }
        };
        Type { kind, span: self.span_from(start) }
    }

    fn function_type(&mut self) -> TypeKind {
        const HELP: &str = "a function type looks like `fn(int, int) -> bool`";
        let is_task = self.eat(T::Task);
        if !self.expect(T::Fn, HELP) || !self.at(T::LParen) {
            self.expected("`(`", HELP);
            return TypeKind::Error;
        }
        let params = self.list(T::RParen, |p| {
            let ty = p.ty();
            if p.at(T::Name) {
                p.fail(p.span(), "a function type does not name its parameters", HELP);
                p.bump();
            }
            ty
        });
        let result = self.eat(T::Arrow).then(|| self.nested(Self::result_type));
        TypeKind::Function(Box::new(FunctionType { is_task, params, result }))
    }

    pub(super) fn path(&mut self, what: &str) -> Path {
        let first = self.name(what);
        match self.eat(T::Dot) {
            true => Path { qualifier: Some(first), name: self.name(what) },
            false => Path { qualifier: None, name: first },
        }
    }

    pub(super) fn type_params(&mut self) -> Vec<Name> {
        match self.at(T::Lt) {
            true => self.list(T::Gt, |p| p.name("the name of a type parameter")),
            false => Vec::new(),
        }
    }
}

/// How many levels lie below `ty`.
fn height_of(ty: &Type) -> u32 {
    let above = |inner| crate::with_stack(|| height_of(inner)) + 1;
    match &ty.kind {
        TypeKind::Named(named) => named.args.iter().map(above).max().unwrap_or(0),
        TypeKind::Array(inner) | TypeKind::Optional(inner) => above(inner),
        TypeKind::Function(function) => {
            function.params.iter().chain(&function.result).map(above).max().unwrap_or(0)
        }
        TypeKind::Void | TypeKind::Error => 0,
    }
}

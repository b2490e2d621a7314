//! The layout of declarations.

use super::{Piece, Writer};
use crate::TokenKind as T;
use crate::ast::{
    EnumDecl, File, Function, Item, ItemKind, Member, MemberKind, Param, StateDecl, TestDecl,
    VarDecl,
};

impl Writer<'_> {
    pub(super) fn file(&mut self, file: &File) {
        self.semicolons();
        for item in &file.items {
            self.separator(Piece::HardLine);
            self.item(item);
            self.semicolons();
        }
    }

    /// The `;` that ends a declaration, and any spare ones.
    fn semicolons(&mut self) {
        while self.token_if(T::Semi) {}
    }

    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Import(_) | ItemKind::Error => self.through(item.span.end),
            ItemKind::Function(function) => self.function(function),
            ItemKind::Global(decl) => self.var_decl(decl),
            ItemKind::Type(decl) => self.type_decl(&decl.members, item),
            ItemKind::Symbol(decl) => self.type_decl(&decl.members, item),
            ItemKind::Extend(decl) => self.type_decl(&decl.members, item),
            ItemKind::Enum(decl) => self.enum_decl(decl, item),
            ItemKind::State(StateDecl { body, .. }) | ItemKind::Test(TestDecl { body, .. }) => {
                self.heading();
                self.function_body(body);
            }
        }
    }

    /// All up to the `{` of a declaration, or its `;`.
    fn heading(&mut self) {
        self.until(&[T::LBrace, T::Semi]);
        if self.at(T::LBrace) {
            self.space();
        }
    }

    fn type_decl(&mut self, members: &[Member], item: &Item) {
        self.heading();
        if self.at(T::Semi) {
            return;
        }
        if self.is_empty_pair() {
            return self.empty_brackets(true);
        }
        let gap = self.one_line_gap(item.span.end);
        self.brackets(gap, |w| w.members(members, gap, false));
    }

    fn members(&mut self, members: &[Member], gap: Piece<'static>, mut follows: bool) {
        follows |= self.at(T::Semi);
        self.semicolons();
        for member in members {
            if std::mem::replace(&mut follows, true) {
                self.separator(gap);
            }
            match &member.kind {
                MemberKind::Field(decl) => self.var_decl(decl),
                MemberKind::Method(function) => self.function(function),
                MemberKind::Value(field) => {
                    self.through(field.name.span.end);
                    self.initialiser(Some(&field.value));
                }
            }
            self.semicolons();
        }
    }

    fn enum_decl(&mut self, decl: &EnumDecl, item: &Item) {
        self.heading();
        if self.is_empty_pair() {
            return self.empty_brackets(true);
        }
        let gap =
            if decl.members.is_empty() { Piece::Line } else { self.one_line_gap(item.span.end) };
        let has_rows = self.opens_rows();
        self.brackets(if has_rows { Piece::HardLine } else { gap }, |w| {
            w.rows(&decl.variants, has_rows, true, |w, variant| {
                w.through(variant.name.span.end);
                if w.at(T::LParen) {
                    w.params(&variant.fields);
                }
            });
            if !w.at(T::Semi) {
                w.trailing_comma();
            }
            w.members(&decl.members, gap, true);
        });
    }

    fn function(&mut self, function: &Function) {
        self.through(function.name.span.end);
        self.until(&[T::LParen]);
        self.params(&function.params);
        if let Some(body) = &function.body {
            self.space();
            self.function_body(body);
        }
    }

    fn params(&mut self, params: &[Param]) {
        self.arguments(params, |w, param| {
            w.through(param.name.span.end);
            w.initialiser(param.default.as_ref());
        });
    }

    /// Variables, without the `;`.
    pub(super) fn var_decl(&mut self, decl: &VarDecl) {
        self.series(&decl.vars, |w, var| {
            w.through(var.name.span.end);
            w.initialiser(var.init.as_ref());
        });
    }
}

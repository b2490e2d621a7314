//! Records what each name stands for, for editors. A plain compile takes no notes.

use foldhash::HashSet;
use symbel_syntax::Span;
use symbel_syntax::ast::{self, ItemKind};

use super::declare::Owner;
use super::functions::Fallback;
use super::types::{Facts, Parts};
use super::{Checker, EnvId, Place};
use crate::hir::{Ty, TyKind};
use crate::{Completions, Reference, Referent};

#[derive(Default)]
pub(crate) struct Notes {
    pub references: Vec<Reference>,
    pub implementations: Vec<[Place; 2]>,
    /// Where completions are wanted. Its span is empty.
    pub cursor: Option<Place>,
    pub completions: Completions,
    /// Whether only the body with the cursor is checked.
    pub skips_bodies: bool,
}

impl<'a> Checker<'a> {
    /// Records that the name at `span` stands for what is declared at `definition`, if that is given.
    #[inline]
    pub fn note(&mut self, span: Span, definition: Option<Place>, ty: Ty) {
        if let Some((file, name)) = definition {
            self.note_referent(span, Referent::Declared(file, name), ty);
        }
    }

    #[inline]
    pub fn note_referent(&mut self, span: Span, referent: Referent, ty: Ty) {
        if let Some(notes) = &mut self.notes
            && notes.cursor.is_none()
            && !self.body.is_probing()
        {
            let file = self.envs[self.body.env.0 as usize].file;
            notes.references.push(Reference { file, span, referent, ty, is_label: false });
        }
    }

    /// Records the name of a field in a record literal.
    #[inline]
    pub fn note_label(&mut self, span: Span, field: Place, ty: Ty) {
        self.note(span, Some(field), ty);
        if let Some(label) = self.notes.as_mut().and_then(|notes| notes.references.last_mut())
            && !self.body.is_probing()
        {
            label.is_label = true;
        }
    }

    /// The name in the declaration of a function.
    pub fn function_place(&self, decl: usize) -> Place {
        let function = &self.declarations.functions[decl];
        (function.file, function.tree.name.span)
    }

    /// Records that the method `given` is meant to implement `wanted`.
    pub fn note_implementation(&mut self, wanted: usize, given: usize) {
        let pair = [wanted, given].map(|decl| self.function_place(decl));
        if let Some(notes) = &mut self.notes {
            notes.implementations.push(pair);
        }
    }

    /// Takes the notes that checking leaves out. The errors that this finds are not to be shown.
    pub fn finish_notes(&mut self) {
        self.note_imports();
        self.visit_unused_code();
        self.offer_top_level();
    }

    fn note_imports(&mut self) {
        for &file in &self.project.order {
            self.body.env = EnvId::of(file);
            for item in &self.unit(file).tree.items {
                if let ItemKind::Import(ast::Import { path, is_glob: false, .. }) = &item.kind
                    && let Some(last) = path.last()
                    && let Some(imported) = self.imported_file(path)
                {
                    self.note_referent(last.span, Referent::Module(imported), Ty::VOID);
                }
            }
        }
    }

    fn imported_file(&self, path: &[ast::Name]) -> Option<symbel_syntax::FileId> {
        let parts = || path.iter().map(ast::Name::as_str);
        let mut files = self.module(path.last()?.as_str()).iter().copied();
        files.find(|&file| self.unit(file).module.split('.').eq(parts()))
    }

    /// Checks the generics that nothing uses, and the methods whose headings were refused.
    fn visit_unused_code(&mut self) {
        let used: HashSet<usize> = self.functions.used().collect();
        for decl in 0..self.declarations.types.len() {
            let declared = &self.declarations.types[decl];
            let (file, params, methods) =
                (declared.place.0, declared.type_params, declared.methods.clone());
            if self.is_prelude(file) {
                continue;
            }
            self.body.env = EnvId::of(file);
            let args = self.opaque_types(params);
            let this = self.instance(decl, &args);
            for position in 0..self.field_types(this).len() {
                let field = self.declarations.types[decl].fields[position];
                if field.init.is_some() && !params.is_empty() {
                    self.field_default(this, position);
                }
            }
            for method in methods {
                self.visit_function(method, this, used.contains(&method));
            }
        }
        for decl in 0..self.declarations.functions.len() {
            let function = self.declarations.functions[decl];
            let this = match function.owner {
                Owner::None if !self.is_prelude(function.file) => Ty::VOID,
                Owner::Symbol(symbol) => match self.declarations.symbols[symbol].membership {
                    Some((set, _)) => self.instance(set, &[]),
                    None => continue,
                },
                _ => continue,
            };
            self.body.env = EnvId::of(function.file);
            self.visit_function(decl, this, used.contains(&decl));
        }
        self.finish_pending();
    }

    fn visit_function(&mut self, decl: usize, this: Ty, is_used: bool) {
        let tree = self.declarations.functions[decl].tree;
        if is_used && tree.params.iter().all(|param| param.default.is_none()) {
            return;
        }
        let (heading, args) = (self.heading(decl, this), self.opaque_types(&tree.type_params));
        for param in &heading.params {
            if let Some(Fallback::Source(source)) = param.default {
                let ty = self.substitute(param.ty, &args);
                self.param_default(heading.env, source, ty);
            }
        }
        if !is_used && tree.body.is_some() {
            self.function(decl, this, &args);
        }
    }

    /// For each type parameter, a new type of that name, which has no members.
    fn opaque_types(&mut self, params: &[ast::Name]) -> Parts {
        let kinds = params.iter().map(|param| TyKind::Host(Box::new(param.as_str().into())));
        kinds.map(|kind| self.add_type(kind, Facts::default())).collect()
    }
}

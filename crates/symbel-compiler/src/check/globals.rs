//! Globals and constants: their types, their first values, and the order in which they get them.

use foldhash::{HashMap, HashSet};
use symbel_bytecode::Native;
use symbel_syntax::ast::{self, VarKeyword};
use symbel_syntax::{FileId, Span};

use super::declare::FieldDecl;
use super::properties::Trait;
use super::types::OPEN;
use super::{Checker, EnvId};
use crate::hir::{
    Const, ExprId, ExprKind, FuncId, FunctionKind, Global, GlobalId, InitialValue, Initialiser,
    Name, Ty,
};

/// A global, or a symbol's own field.
pub(super) struct GlobalDecl<'a> {
    pub field: FieldDecl<'a>,
    pub file: FileId,
    /// The symbol whose field it is, as an index into the declarations.
    symbol: Option<usize>,
    id: Option<GlobalId>,
    is_started: bool,
    /// The value of a `const` that is known when compiling.
    value: Option<Const>,
}

impl<'a> GlobalDecl<'a> {
    pub fn new(field: FieldDecl<'a>, file: FileId, symbol: Option<usize>) -> GlobalDecl<'a> {
        GlobalDecl { field, file, symbol, id: None, is_started: false, value: None }
    }
}

/// A global, or one symbol's entry of a column.
pub(super) type Slot = (GlobalId, u32);

#[derive(Default)]
pub(super) struct Globals {
    /// Declarations that have been named, and whose values are still to be checked.
    pending: Vec<usize>,
    initialisers: Vec<Unordered>,
    /// Where each read-only global or column is declared.
    pub places: HashMap<GlobalId, super::Place>,
    /// For each column, the host's function that gives the values of its symbols.
    pub getters: HashMap<GlobalId, FuncId>,
    /// For each column, the default that serves all its symbols, once one has used it.
    pub shared: HashMap<GlobalId, InitialValue>,
}

struct Unordered {
    initialiser: Initialiser,
    /// Its place in program order.
    position: (u32, u32),
    /// What it names directly.
    mentions: Vec<Slot>,
}

impl<'a> Checker<'a> {
    pub fn add_global(&mut self, name: Name, ty: Ty, set: Option<Ty>, mutable: bool) -> GlobalId {
        let internal = self.is_prelude(self.file());
        self.program.globals.push(Global { name, ty, set, mutable, internal });
        GlobalId(self.program.globals.len() as u32 - 1)
    }

    /// The global of a declaration, with its type. That is open while its own value asks for it.
    pub fn global(&mut self, decl: usize) -> GlobalId {
        let GlobalDecl { field, file, symbol, id, .. } = self.declarations.globals[decl];
        if let Some(id) = id {
            return id;
        }
        let text = match symbol {
            Some(symbol) => format!("{}.{}", self.symbol_path(symbol), field.name.text),
            None => field.name.text.to_string(),
        };
        let name = self.saved_name(text, file, &field.attributes.was);
        let is_const = field.keyword == VarKeyword::Const;
        let id = self.within(EnvId::of(file), |this| {
            let ty = field.ty.map_or(OPEN, |ty| this.resolve_type(ty));
            this.add_global(name, ty, None, !is_const)
        });
        self.declarations.globals[decl].id = Some(id);
        if is_const {
            self.globals.places.insert(id, (file, field.name.span));
        }
        if is_const || field.ty.is_none() {
            self.check_global(decl);
        } else {
            self.globals.pending.push(decl);
        }
        id
    }

    /// A use of a global. That of a constant with a known value is the value.
    pub fn use_global(&mut self, decl: usize, name: &ast::Name) -> ExprId {
        let id = self.global(decl);
        let GlobalDecl { field, file, ref value, .. } = self.declarations.globals[decl];
        let (ty, place) = (self.program[id].ty, (file, field.name.span));
        let kind = value.clone().map_or(ExprKind::Global(id), ExprKind::Const);
        self.note(name.span, Some(place), ty);
        if ty == OPEN {
            let error = error!(name.span, "the value of `{}` depends on itself", name.text)
                .with_help("break the circle, or write the type in its declaration");
            return self.fail(self.point_at(error, place, "declared here"));
        }
        self.mention((id, 0));
        self.add(kind, ty, name.span)
    }

    /// Checks the value of one global that has been named, and tells whether there was one.
    pub fn check_next_global(&mut self) -> bool {
        self.globals.pending.pop().map(|decl| self.check_global(decl)).is_some()
    }

    fn check_global(&mut self, decl: usize) {
        let declared = &mut self.declarations.globals[decl];
        let (Some(id), false) = (declared.id, std::mem::replace(&mut declared.is_started, true))
        else {
            return;
        };
        let (field, file, symbol, ty) =
            (declared.field, declared.file, declared.symbol, self.program[id].ty);
        let is_const = field.keyword == VarKeyword::Const;
        let position = self.position(file, field.name.span);
        let value = self.within(EnvId::of(file), |this| {
            symbol.inspect(|&symbol| this.enter_symbol(symbol));
            this.initialise((id, 0), position, field.name.span, |this| {
                let value = this.first_value(field, ty);
                if is_const {
                    this.check_unchanging(
                        this.program[value].ty,
                        field.name,
                        "a global constant",
                        "remove `const`",
                    );
                }
                this.note(field.name.span, Some((file, field.name.span)), this.program[value].ty);
                value
            })
        });
        if ty == OPEN {
            self.program[id].ty = self.program[value].ty;
        }
        if is_const {
            self.declarations.globals[decl].value =
                self.const_of(value).filter(|value| **value != Const::None).cloned();
        }
    }

    /// The value that a declaration gives a variable of type `ty`, which is open if it is not written.
    pub fn first_value(&mut self, field: FieldDecl<'a>, ty: Ty) -> ExprId {
        let name = field.name;
        match field.init {
            Some(init) => self.initial_value(init, ty),
            None if field.keyword == VarKeyword::Const => {
                let error = error!(name.span, "the constant `{}` has no value", name.text);
                self.fail(error.with_help(format!("write `const {} = ...;`", name.text)))
            }
            None if ty == OPEN => {
                self.report_untyped(name);
                self.broken(name.span)
            }
            None => self.zero_or_report(ty, name),
        }
    }

    /// Refuses a type that could change though what has it is read-only.
    pub fn check_unchanging(&mut self, ty: Ty, name: &ast::Name, what: &str, remedy: &str) {
        if let Some(culprit) = self.find(Trait::Changeable, ty) {
            let error = error!(
                name.span,
                "{what} cannot hold a `{}`, as that can change",
                self.show(culprit)
            )
            .with_label(format!("this is a `{}`", self.show(ty)))
            .with_help(format!("{remedy}, so that saves hold it"));
            self.report(error);
        }
    }

    /// Adds the initialiser of a slot. Gives its value, which is frozen if the slot is read-only.
    pub fn initialise(
        &mut self,
        (global, symbol): Slot,
        position: (u32, u32),
        span: Span,
        make: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprId {
        let name = self.program[global].name.clone();
        let function = self.add_code(name, FunctionKind::Initialiser, (self.file(), span));
        self.body.mentions = Some(Vec::new());
        let result = self.computed(function, |this| {
            let value = make(this);
            let ty = this.program[value].ty;
            let is_frozen = !this.program[global].mutable
                && this.const_of(value).is_none()
                && this.find(Trait::Freezable, ty).is_some();
            if is_frozen {
                this.add(ExprKind::Native(Native::Freeze, vec![value]), ty, span)
            } else {
                value
            }
        });
        let value = match self.const_of(result).cloned() {
            Some(value) => {
                self.discard(function);
                InitialValue::Const(value)
            }
            None => InitialValue::Computed(function),
        };
        let mentions = self.body.mentions.take().unwrap_or_default();
        let initialiser = Initialiser { global, symbol, value };
        self.globals.initialisers.push(Unordered { initialiser, position, mentions });
        result
    }

    /// Lets later entries of a column start as the latest initialiser, which names nothing, says.
    pub fn share_initialiser(&mut self) {
        if let Some(Unordered { initialiser, .. }) = self.globals.initialisers.last() {
            self.globals.shared.insert(initialiser.global, initialiser.value.clone());
        }
    }

    /// Gives an entry the value that its column shares, and tells whether there is one.
    pub fn initialise_as_shared(&mut self, (global, symbol): Slot, position: (u32, u32)) -> bool {
        let Some(value) = self.globals.shared.get(&global).cloned() else { return false };
        let initialiser = Initialiser { global, symbol, value };
        self.globals.initialisers.push(Unordered { initialiser, position, mentions: Vec::new() });
        true
    }

    /// Records that the initialiser being checked, if any, names this slot.
    pub fn mention(&mut self, slot: Slot) {
        if let Some(mentions) = &mut self.body.mentions {
            mentions.push(slot);
        }
    }

    /// Program order, except that each initialiser follows those that it names. In a circle, one of
    /// them must read too early, which is an error only if it happens.
    pub fn order_initialisers(&mut self) {
        let mut all = std::mem::take(&mut self.globals.initialisers);
        all.sort_by_cached_key(|entry| entry.position);
        let named: HashSet<Slot> = all.iter().flat_map(|entry| &entry.mentions).copied().collect();
        let slots = all.iter().map(|entry| (entry.initialiser.global, entry.initialiser.symbol));
        let by_slot: HashMap<Slot, usize> =
            slots.zip(0..).filter(|(slot, _)| named.contains(slot)).collect();
        let mut is_entered = vec![false; all.len()];
        let mut stack: Vec<_> = (0..all.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_ready)) = stack.pop() {
            if is_ready {
                self.program.initialisers.push(all[index].initialiser.clone());
            } else if !std::mem::replace(&mut is_entered[index], true) {
                stack.push((index, true));
                let first = stack.len();
                stack.extend(
                    all[index]
                        .mentions
                        .iter()
                        .filter_map(|slot| Some((*by_slot.get(slot)?, false))),
                );
                stack[first..].sort_by(|a, b| b.cmp(a));
            }
        }
    }
}

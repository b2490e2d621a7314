//! Values that a use leaves out: the defaults of fields and parameters, and zero values.
//!
//! A default is checked once, as the body of a function of its own. A use calls that function, or
//! copies the expression if it is a small literal, so the work never grows with how defaults nest.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use symbel_bytecode::{Native, Op};
use symbel_syntax::{Span, ast};

use super::declare::FieldDecl;
use super::properties::Trait;
use super::types::OPEN;
use super::{Checker, EnvId, with_stack};
use crate::hir::{
    Callee, Const, ExprId, ExprKind, FuncId, FunctionKind, InitialValue, Intrinsic, Ty, TyKind,
};

/// The most expressions in a default that is copied to each use.
const MAX_COPIED: u32 = 24;

#[derive(Default)]
pub(super) struct Defaults {
    /// By environment, place in the source, and type.
    known: HashMap<(EnvId, Span, Ty), DefaultValue>,
    /// Those that fields declare, by their type and position.
    of_fields: BTreeMap<(Ty, u32), DefaultValue>,
}

/// Which of the defaults that no code uses are checked in instances of generics, since a save may
/// lack their fields. One such as `T x = 0` need not suit every instance, so an error in it is none of
/// the program's: checking starts over without it.
pub(super) enum Unused {
    All,
    AllBut(HashSet<(Ty, usize)>),
    None,
}

#[derive(Clone, Copy)]
pub(super) struct DefaultValue {
    pub ty: Ty,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Copy(ExprId),
    Call(FuncId),
}

impl<'a> Checker<'a> {
    /// The default of a field of `owner`, or else the zero value of its type.
    pub fn field_default(&mut self, owner: Ty, position: usize) -> DefaultValue {
        let ty = self.field_types(owner)[position];
        let (decl, env) = self
            .instance_of(owner)
            .map_or((0, self.body.env), |instance| (instance.decl, instance.env));
        let FieldDecl { name, init, ty: written, .. } =
            self.declarations.types[decl].fields[position];
        let ty = if written.is_some() { ty } else { OPEN };
        let title = |this: &Self| format!("{}.{}", this.show(owner), name.text);
        let default = self.default(env, name.span, ty, title, |this| match init {
            Some(init) => this.initial_value(init, ty),
            None => this.zero(ty, name.span),
        });
        self.defaults.of_fields.extend(init.map(|_| ((owner, position as u32), default)));
        default
    }

    /// Checks the `unused` defaults of a program that has no errors so far. If there were any, gives
    /// those to try next, should it have errors in the end.
    pub fn check_unused_defaults(&mut self, unused: &Unused) -> Option<Unused> {
        if matches!(unused, Unused::None) || self.errors.count + self.project.errors.len() > 0 {
            return None;
        }
        let mut fields = Vec::new();
        for ty in (0..self.program.types.len() as u32).map(Ty) {
            let is_record = matches!(self.program[ty], TyKind::Struct(_) | TyKind::Class(_));
            let declared = self.decl_of(ty).filter(|it| is_record && !self.is_prelude(it.place.0));
            let all = declared.into_iter().flat_map(|it| it.fields.iter().enumerate());
            fields.extend(all.filter(|it| it.1.init.is_some()).map(|it| (ty, it.0)));
        }
        fields.retain(|field| {
            !self.defaults.of_fields.contains_key(&(field.0, field.1 as u32))
                && !matches!(unused, Unused::AllBut(unfit) if unfit.contains(field))
        });
        let mut unfit = HashSet::default();
        for &(ty, position) in &fields {
            let errors = self.errors.count;
            self.field_default(ty, position);
            self.finish_pending();
            unfit.extend((self.errors.count > errors).then_some((ty, position)));
        }
        match unused {
            _ if fields.is_empty() => None,
            Unused::All if !unfit.is_empty() => Some(Unused::AllBut(unfit)),
            _ => Some(Unused::None),
        }
    }

    /// Lists the defaults of fields, for the values that a save brings without them.
    pub fn list_field_defaults(&mut self) {
        for ((owner, position), default) in std::mem::take(&mut self.defaults.of_fields) {
            let (TyKind::Struct(record) | TyKind::Class(record)) = self.program[owner] else {
                continue;
            };
            let value = match default.source {
                Source::Call(function) => InitialValue::Computed(function),
                Source::Copy(value) => match self.const_of(value) {
                    Some(constant) => InitialValue::Const(constant.clone()),
                    None => {
                        let record = &self.program[record];
                        let (name, place) = (record.name.clone(), record.place);
                        let function = self.add_code(name, FunctionKind::Initialiser, place);
                        self.computed(function, |_| value);
                        InitialValue::Computed(function)
                    }
                },
            };
            self.program.field_defaults.push((owner, position, value));
        }
    }

    /// The default of a parameter, which must be constant.
    pub fn param_default(&mut self, env: EnvId, source: &'a ast::Expr, ty: Ty) -> DefaultValue {
        self.default(env, source.span, ty, |_| "default".to_owned(), |this| {
            let value = this.initial_value(source, ty);
            if !this.is_constant(value) {
                let error = error!(source.span, "the default of a parameter must be constant")
                    .with_help("make the parameter optional, with the default `none`, and use `??` in the body");
                this.report(error);
            }
            value
        })
    }

    fn default(
        &mut self,
        env: EnvId,
        span: Span,
        ty: Ty,
        title: impl FnOnce(&Self) -> String,
        make: impl FnOnce(&mut Self) -> ExprId,
    ) -> DefaultValue {
        if let Some(&known) = self.defaults.known.get(&(env, span, ty)) {
            return known;
        }
        let file = self.env(env).file;
        let name = self.saved_name(title(self), file, &[]);
        let function = self.add_code(name, FunctionKind::Initialiser, (file, span));
        // A default may leave out a field of its own type, and so call itself.
        self.defaults
            .known
            .insert((env, span, ty), DefaultValue { ty, source: Source::Call(function) });
        let value = self.within(env, |this| this.computed(function, make));
        let mut budget = MAX_COPIED;
        let is_small = self.is_literal(value, &mut budget, false);
        let source = if is_small { Source::Copy(value) } else { Source::Call(function) };
        if is_small {
            self.discard(function);
        }
        let default = DefaultValue { ty: self.program[value].ty, source };
        self.defaults.known.insert((env, span, ty), default);
        default
    }

    /// A use of a default at `span`.
    pub fn use_default(&mut self, default: DefaultValue, span: Span) -> ExprId {
        match default.source {
            Source::Copy(value) => self.copy_literal(value, span),
            Source::Call(function) => {
                self.add(ExprKind::Call(Callee::Function(function), Vec::new()), default.ty, span)
            }
        }
    }

    /// Whether an expression is built of literals and global constants alone.
    fn is_constant(&self, value: ExprId) -> bool {
        let mut budget = u32::MAX;
        self.program[value].ty == Ty::UNKNOWN || self.is_literal(value, &mut budget, true)
    }

    /// Whether an expression is a literal of at most `budget` parts. With `is_loose`, operators,
    /// functions and global constants may be among them.
    fn is_literal(&self, value: ExprId, budget: &mut u32, is_loose: bool) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let mut is_literal =
            |part: &ExprId| with_stack(|| self.is_literal(*part, budget, is_loose));
        match &self.program[value].kind {
            ExprKind::Const(_) => true,
            ExprKind::Wrap(part) => is_literal(part),
            ExprKind::Op(Op::VNew | Op::VSplat, parts)
            | ExprKind::Variant(_, parts)
            | ExprKind::Array(parts)
            | ExprKind::Native(Native::TextNew | Native::GraphNew, parts)
            | ExprKind::Intrinsic(Intrinsic::FlagsOf, parts) => parts.iter().all(is_literal),
            ExprKind::Record(fields) => fields.iter().all(|field| is_literal(&field.1)),
            ExprKind::Map(entries) if entries.is_empty() => true,
            _ if !is_loose => false,
            ExprKind::Map(entries) => {
                entries.iter().all(|(key, value)| is_literal(key) && is_literal(value))
            }
            ExprKind::Global(global) => !self.program[*global].mutable,
            ExprKind::Column(column, symbol) => {
                !self.program[*column].mutable && is_literal(symbol)
            }
            ExprKind::Field(part, _)
            | ExprKind::Lane(part, _)
            | ExprKind::Not(part)
            | ExprKind::Upcast(part) => is_literal(part),
            ExprKind::Op(_, parts) | ExprKind::Concat(parts) => parts.iter().all(is_literal),
            ExprKind::Chain(first, steps) => {
                is_literal(first) && steps.iter().all(|step| is_literal(&step.operand))
            }
            ExprKind::Closure(_) => true,
            ExprKind::Call(Callee::Function(function), _) => {
                self.program[*function].kind == FunctionKind::Initialiser
            }
            _ => false,
        }
    }

    fn copy_literal(&mut self, value: ExprId, span: Span) -> ExprId {
        let mut kind = self.program[value].kind.clone();
        let copy = |part: &mut ExprId| *part = self.copy_literal(*part, span);
        match &mut kind {
            ExprKind::Wrap(part) => [part].into_iter().for_each(copy),
            ExprKind::Op(_, parts)
            | ExprKind::Variant(_, parts)
            | ExprKind::Array(parts)
            | ExprKind::Native(_, parts)
            | ExprKind::Intrinsic(_, parts) => parts.iter_mut().for_each(copy),
            ExprKind::Record(fields) => fields.iter_mut().map(|field| &mut field.1).for_each(copy),
            _ => {}
        }
        self.add(kind, self.program[value].ty, span)
    }

    /// The value of a variable that is given none.
    pub fn zero_or_report(&mut self, ty: Ty, name: &ast::Name) -> ExprId {
        let Some(culprit) = self.find(Trait::NoZero, ty) else { return self.zero(ty, name.span) };
        let holder = if culprit == ty {
            String::new()
        } else {
            format!(" holds a `{}`, which", self.show(culprit))
        };
        let shown = self.show(ty);
        let optional = self.optional(ty);
        let error =
            error!(name.span, "`{}` needs a value: `{shown}`{holder} has no zero value", name.text)
                .with_help(format!("give it one with `=`, or make it a `{}`", self.show(optional)));
        self.fail(error)
    }

    /// The zero value of a type that has one.
    pub fn zero(&mut self, ty: Ty, span: Span) -> ExprId {
        let empty = || Const::String("".into());
        let kind = match (ty, &self.program[ty]) {
            (Ty::INT, _) => ExprKind::Const(Const::Int(0)),
            (Ty::FLOAT, _) => ExprKind::Const(Const::Float(0.0)),
            (Ty::BOOL, _) => ExprKind::Const(Const::Bool(false)),
            (Ty::WORD, _) => ExprKind::Const(Const::Word("".into())),
            (Ty::STRING, _) => ExprKind::Const(empty()),
            (Ty::TEXT, _) => {
                ExprKind::Native(Native::TextNew, vec![self.constant(empty(), Ty::STRING, span)])
            }
            (Ty::VEC2 | Ty::VEC3 | Ty::VEC4, _) => {
                ExprKind::Op(Op::VSplat, vec![self.zero(Ty::FLOAT, span)])
            }
            (_, TyKind::Optional(_)) => ExprKind::Const(Const::None),
            (_, TyKind::Array(_)) => ExprKind::Array(Vec::new()),
            (_, TyKind::Map(..)) => ExprKind::Map(Vec::new()),
            (_, TyKind::Graph(_)) => ExprKind::Native(Native::GraphNew, Vec::new()),
            (_, TyKind::Flags(_)) => ExprKind::Intrinsic(Intrinsic::FlagsOf, Vec::new()),
            (_, TyKind::Struct(_)) => {
                let count = self.field_types(ty).len();
                let fields = (0..count).map(|position| {
                    self.field_type(ty, position, span);
                    let default = self.field_default(ty, position);
                    (position as u32, self.use_default(default, span))
                });
                ExprKind::Record(fields.collect())
            }
            _ => return self.broken(span),
        };
        self.add(kind, ty, span)
    }
}

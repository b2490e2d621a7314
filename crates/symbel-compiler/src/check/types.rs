//! The table of types: interning, taking apart, substituting and spelling.
//!
//! Besides the types of the language there are *open* ones, which never reach lowering. They mention
//! [`OPEN`], a part that is not known yet (`none` is `OPEN?`), or a *variable*, which stands for a type
//! parameter in the signature of a generic.

use std::mem::discriminant;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use symbel_bytecode::TypeId;
use symbel_syntax::Span;

use super::names::primitive_name;
use super::nominal::Instance;
use super::{Checker, EnvId, with_stack};
use crate::hir::{Signature, Ty, TyKind};

/// No type yet. As a hint, it says that any type will do.
pub(super) const OPEN: Ty = Ty(13);

/// The most parts that a type may have when written out, which bounds every walk over one.
const MAX_TYPE_SIZE: u32 = 1024;

/// The types that a type is made of.
pub(super) type Parts = SmallVec<[Ty; 4]>;

#[derive(Default)]
pub(super) struct Types {
    interned: HashMap<TyKind, Ty>,
    /// Parallel to the program's types.
    facts: Vec<Facts>,
    variables: Vec<Ty>,
    pub instances: Vec<Instance>,
    /// By declaration and type arguments.
    pub by_arguments: HashMap<(usize, Parts), Ty>,
    /// Instances that are still to be checked.
    pub pending: Vec<Ty>,
    /// The key of each map and graph type, with where that was first met.
    pub keys: Vec<(Ty, EnvId, Span)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    size: u32,
    pub is_open: bool,
    pub variable: Option<u32>,
    /// For a declared type, its index in [`Types::instances`].
    pub instance: Option<u32>,
}

impl Checker<'_> {
    pub fn add_primitive_types(&mut self) {
        let primitives = (0..Ty::VOID.0).map(|id| TyKind::Primitive(TypeId(id)));
        for kind in primitives.chain([TyKind::Void, TyKind::Unknown]) {
            self.add_type(kind, Facts { size: 1, ..Facts::default() });
        }
    }

    /// Follows `State`, whose id is fixed by the typed tree.
    pub fn add_open_type(&mut self) {
        let open =
            self.add_type(TyKind::Unknown, Facts { size: 1, is_open: true, ..Facts::default() });
        debug_assert_eq!(open, OPEN);
    }

    pub fn add_type(&mut self, kind: TyKind, facts: Facts) -> Ty {
        self.program.types.push(kind);
        self.types.facts.push(facts);
        Ty(self.program.types.len() as u32 - 1)
    }

    pub fn facts(&self, ty: Ty) -> Facts {
        self.types.facts[ty.index()]
    }

    pub fn is_open(&self, ty: Ty) -> bool {
        self.facts(ty).is_open
    }

    /// Whether a type is well on its way to the limit on size.
    pub fn is_huge(&self, ty: Ty) -> bool {
        self.facts(ty).size > MAX_TYPE_SIZE / 8
    }

    /// The stand-in for the type parameter at `index` of a signature.
    pub fn variable(&mut self, index: usize) -> Ty {
        while self.types.variables.len() <= index {
            let variable = Some(self.types.variables.len() as u32);
            let ty = self.add_type(TyKind::Unknown, Facts { variable, ..self.facts(OPEN) });
            self.types.variables.push(ty);
        }
        self.types.variables[index]
    }

    /// The facts of a new type with these parts; `None` if one is broken or they are too many.
    pub fn combine(&mut self, parts: &[Ty]) -> Option<Facts> {
        let size =
            parts.iter().fold(1, |size: u32, &part| size.saturating_add(self.facts(part).size));
        if size > MAX_TYPE_SIZE {
            let error =
                error!(self.body.at, "this type is made of more than {MAX_TYPE_SIZE} others");
            self.report(error.with_help("give a part of it a name, as a struct or a class"));
            return None;
        }
        let is_open = parts.iter().any(|&part| self.is_open(part));
        (!parts.contains(&Ty::UNKNOWN)).then_some(Facts { size, is_open, ..Facts::default() })
    }

    /// The one id of a built-in compound type.
    pub fn intern(&mut self, kind: TyKind) -> Ty {
        if let Some(&ty) = self.types.interned.get(&kind) {
            return ty;
        }
        let Some(facts) = self.combine(&parts_of(&kind)) else { return Ty::UNKNOWN };
        match kind {
            TyKind::Optional(content) if self.program.content(content).is_some() => return content,
            TyKind::Flags(set)
                if !facts.is_open && !matches!(self.program[set], TyKind::Set(_)) =>
            {
                let error = error!(
                    self.body.at,
                    "`flags` needs a symbol set, but `{}` is not one",
                    self.show(set)
                );
                self.report(error.with_help("for other values, use an array or a `map<K, bool>`"));
                return Ty::UNKNOWN;
            }
            TyKind::Map(key, _) | TyKind::Graph(key) if !facts.is_open => {
                self.types.keys.push((key, self.body.env, self.body.at));
            }
            _ => {}
        }
        let ty = self.add_type(kind.clone(), facts);
        self.types.interned.insert(kind, ty);
        ty
    }

    pub fn optional(&mut self, content: Ty) -> Ty {
        self.intern(TyKind::Optional(content))
    }

    pub fn array_of(&mut self, item: Ty) -> Ty {
        self.intern(TyKind::Array(item))
    }

    /// The content of an optional, or any other type itself.
    pub fn plain(&self, ty: Ty) -> Ty {
        self.program.content(ty).unwrap_or(ty)
    }

    pub fn parts(&self, ty: Ty) -> Parts {
        self.instance_of(ty)
            .map_or_else(|| parts_of(&self.program[ty]), |instance| instance.args.clone())
    }

    /// The type like `ty` that has other parts.
    pub fn with_parts(&mut self, ty: Ty, parts: &[Ty]) -> Ty {
        if let Some(instance) = self.instance_of(ty) {
            return self.instance(instance.decl, parts);
        }
        let kind = match (&self.program[ty], parts) {
            (TyKind::Array(_), &[item]) => TyKind::Array(item),
            (TyKind::Map(..), &[key, value]) => TyKind::Map(key, value),
            (TyKind::Graph(_), &[key]) => TyKind::Graph(key),
            (TyKind::Optional(_), &[content]) => TyKind::Optional(content),
            (TyKind::Flags(_), &[set]) => TyKind::Flags(set),
            (TyKind::Function(old), &[ref params @ .., result]) => TyKind::Function(Signature {
                params: params.to_vec(),
                result,
                is_task: old.is_task,
            }),
            _ => return ty,
        };
        self.intern(kind)
    }

    /// The parts of two types side by side, if the types differ in nothing else.
    pub fn paired_parts(&self, a: Ty, b: Ty) -> Option<SmallVec<[(Ty, Ty); 4]>> {
        let is_alike =
            match (self.instance_of(a), self.instance_of(b), &self.program[a], &self.program[b]) {
                (Some(a), Some(b), ..) => a.decl == b.decl,
                (.., TyKind::Function(a), TyKind::Function(b)) => {
                    a.params.len() == b.params.len() && a.is_task == b.is_task
                }
                (None, None, a, b) => discriminant(a) == discriminant(b) && !parts_of(a).is_empty(),
                _ => false,
            };
        is_alike.then(|| self.parts(a).into_iter().zip(self.parts(b)).collect())
    }

    /// Rebuilds an open type, with what `replace` gives for [`OPEN`] and for each variable.
    fn fill(&mut self, ty: Ty, replace: &impl Fn(Option<u32>) -> Ty) -> Ty {
        let facts = self.facts(ty);
        if !facts.is_open {
            return ty;
        } else if ty == OPEN || facts.variable.is_some() {
            return replace(facts.variable);
        }
        let parts: Parts = with_stack(|| {
            self.parts(ty).into_iter().map(|part| self.fill(part, replace)).collect()
        });
        self.with_parts(ty, &parts)
    }

    /// `pattern` with its variables replaced.
    pub fn substitute(&mut self, pattern: Ty, arguments: &[Ty]) -> Ty {
        self.fill(pattern, &|variable| variable.map_or(OPEN, |index| arguments[index as usize]))
    }

    /// `ty` with `int` for what is open, where the choice can make no difference.
    pub fn close(&mut self, ty: Ty) -> Ty {
        self.fill(ty, &|_| Ty::INT)
    }

    /// `ty` as a script spells it, with `_` for what is open.
    pub fn show(&self, ty: Ty) -> String {
        let list =
            |types: &[Ty]| types.iter().map(|&ty| self.show(ty)).collect::<Vec<_>>().join(", ");
        let suffixed = |inner: Ty, suffix: &str| match self.program[inner] {
            TyKind::Function(_) => format!("({}){suffix}", self.show(inner)),
            _ => self.show(inner) + suffix,
        };
        with_stack(|| {
            if let Some(instance) = self.instance_of(ty) {
                return self
                    .show_applied(self.declarations.types[instance.decl].name, &instance.args);
            }
            match &self.program[ty] {
                TyKind::Primitive(_) => primitive_name(ty).to_owned(),
                TyKind::Void => "void".to_owned(),
                TyKind::Optional(OPEN) => "none".to_owned(),
                TyKind::Optional(content) => suffixed(*content, "?"),
                TyKind::Array(item) => suffixed(*item, "[]"),
                TyKind::Map(..) | TyKind::Graph(_) | TyKind::Flags(_) => {
                    self.show_applied(self.family(ty), &self.parts(ty))
                }
                TyKind::Function(Signature { params, result, is_task }) => {
                    let task = if *is_task { "task " } else { "" };
                    let result = match *result {
                        Ty::VOID => String::new(),
                        result => format!(" -> {}", self.show(result)),
                    };
                    format!("{task}fn({}){result}", list(params))
                }
                TyKind::Host(name) => name.text.clone(),
                _ => "_".to_owned(),
            }
        })
    }

    /// `name<A, B>`, or the bare name if there are no arguments.
    pub fn show_applied(&self, name: &str, arguments: &[Ty]) -> String {
        let shown: Vec<_> = arguments.iter().map(|&ty| self.show(ty)).collect();
        if shown.is_empty() { name.to_owned() } else { format!("{name}<{}>", shown.join(", ")) }
    }

    /// The name under which the members of a built-in type are listed.
    pub fn family(&self, ty: Ty) -> &'static str {
        match self.program[ty] {
            TyKind::Primitive(_) => primitive_name(ty),
            TyKind::Array(_) => "array",
            TyKind::Map(..) => "map",
            TyKind::Graph(_) => "graph",
            TyKind::Flags(_) => "flags",
            TyKind::Set(_) => "symbol",
            _ => "other",
        }
    }
}

fn parts_of(kind: &TyKind) -> Parts {
    match *kind {
        TyKind::Array(part)
        | TyKind::Graph(part)
        | TyKind::Optional(part)
        | TyKind::Flags(part) => smallvec![part],
        TyKind::Map(key, value) => smallvec![key, value],
        TyKind::Function(ref signature) => {
            signature.params.iter().copied().chain([signature.result]).collect()
        }
        _ => Parts::new(),
    }
}

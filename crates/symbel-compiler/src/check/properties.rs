//! What a type allows, given all that it holds: comparing, use as a key, use in a constant.

use foldhash::HashSet;

use super::Checker;
use super::types::Parts;
use crate::hir::{Ty, TyKind};

/// Something that a type may hold at any depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Trait {
    /// A part without a zero value or a default.
    NoZero,
    /// A part that `==` cannot compare.
    NoEquality,
    /// A part that cannot be in the key of a map.
    NoKey,
    /// A part that can change and cannot be frozen.
    Changeable,
    /// An array, a map or a function, which a constant must freeze or inspect.
    Freezable,
}

/// The types that are known not to hold a trait, so that each is walked once.
pub(super) type Memo = HashSet<(Trait, Ty)>;

enum Verdict {
    Found,
    Clear,
    Inside,
}

impl Checker<'_> {
    /// A type within `ty`, or `ty` itself, that has the trait.
    pub fn find(&mut self, sought: Trait, ty: Ty) -> Option<Ty> {
        match self.verdict(sought, ty) {
            Verdict::Found => return Some(ty),
            Verdict::Clear => return None,
            Verdict::Inside => {}
        }
        let mut seen = HashSet::default();
        let mut stack = vec![ty];
        while let Some(next) = stack.pop() {
            match self.verdict(sought, next) {
                Verdict::Found => return Some(next),
                Verdict::Inside if seen.insert(next) => {
                    stack.extend(self.contents(next, sought == Trait::NoZero))
                }
                _ => {}
            }
        }
        self.reachable.extend(seen.into_iter().map(|ty| (sought, ty)));
        None
    }

    fn verdict(&self, sought: Trait, ty: Ty) -> Verdict {
        use Trait::{Changeable, Freezable, NoEquality, NoKey, NoZero};
        use TyKind::{
            Array, Class, Enum, Flags, Function, Graph, Host, Interface, Map, Optional, Primitive,
            Set, Struct,
        };
        let is_found = match (sought, &self.program[ty]) {
            (NoZero, Class(_) | Interface(_) | Host(_) | Enum(_) | Set(_) | Function(_))
            | (NoKey, Array(_) | Map(..) | Graph(_) | Optional(_) | Flags(_) | Function(_))
            | (Changeable, Class(_) | Interface(_) | Host(_) | Graph(_))
            | (Freezable, Array(_) | Map(..) | Function(_))
            | (NoEquality, Function(_)) => true,
            (NoZero, Primitive(_)) => ty == Ty::SNAPSHOT,
            (NoKey, Primitive(_)) => !matches!(ty, Ty::INT | Ty::BOOL | Ty::STRING | Ty::WORD),
            (Changeable, Primitive(_)) => matches!(ty, Ty::TEXT | Ty::SNAPSHOT),
            (NoZero, Array(_) | Map(..) | Optional(_)) => false,
            (_, Array(_) | Map(..) | Optional(_) | Struct(_) | Enum(_))
                if !self.reachable.contains(&(sought, ty)) =>
            {
                return Verdict::Inside;
            }
            _ => false,
        };
        if is_found { Verdict::Found } else { Verdict::Clear }
    }

    /// The types that a value of `ty` holds directly, if asked only where there is no default.
    pub fn contents(&mut self, ty: Ty, without_default: bool) -> Parts {
        match self.program[ty] {
            TyKind::Enum(_) => self
                .variants(ty)
                .iter()
                .flat_map(|variant| &variant.fields)
                .map(|field| field.ty)
                .collect(),
            TyKind::Struct(_) => {
                let types = Parts::from_slice(self.field_types(ty));
                let fields = self.decl_of(ty).map_or(&[][..], |decl| &decl.fields);
                let kept = types
                    .into_iter()
                    .zip(fields)
                    .filter(|(_, field)| !without_default || field.init.is_none());
                kept.map(|(ty, _)| ty).collect()
            }
            _ => self.parts(ty),
        }
    }

    /// `` `T` `` or `` `T`, which holds a `U` ``.
    pub fn show_holder(&self, ty: Ty, culprit: Ty) -> String {
        match ty == culprit {
            true => format!("`{}`", self.show(ty)),
            false => format!("`{}`, which holds `{}`,", self.show(ty), self.show(culprit)),
        }
    }

    /// Checks the key of every map and graph type.
    pub fn check_keys(&mut self) {
        for (key, env, span) in std::mem::take(&mut self.types.keys) {
            if let Some(culprit) = self.find(Trait::NoKey, key) {
                let error = error!(span, "{} cannot be a key", self.show_holder(key, culprit))
                    .with_help("keys are `int`, `bool`, `string`, `word`, symbols, classes, and structs or enums of these");
                self.report_in(env, error);
            }
        }
    }
}

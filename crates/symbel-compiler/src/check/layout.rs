//! Keeps values finite: refuses a struct that contains itself or is too large, and boxes an enum that
//! contains itself.

use symbel_bytecode::MAX_VALUE_LEAVES;

use super::types::Parts;
use super::{Checker, with_stack};
use crate::hir::{Ty, TyKind};

/// Past this many leaves, copying an enum costs more than sharing it.
const MAX_INLINE_ENUM_LEAVES: usize = 64;

/// The state of Tarjan's search for the cycles of inline containment.
struct Search {
    /// The order in which each type was entered, from 1; `u32::MAX` once its cycle is settled.
    entered: Vec<u32>,
    stack: Vec<Ty>,
    count: u32,
}

#[derive(Clone, Copy)]
enum Size {
    NotKnown,
    InProgress,
    Leaves(usize),
}

impl Checker<'_> {
    pub fn check_layouts(&mut self) {
        let count = self.program.types.len();
        let types = (0..count as u32).map(Ty);
        let mut search = Search { entered: vec![0; count], stack: Vec::new(), count: 0 };
        for ty in types.clone() {
            self.box_cycles(ty, &mut search);
        }
        let mut sizes = vec![Size::NotKnown; count];
        for ty in types {
            self.leaves(ty, &mut sizes);
        }
    }

    fn inline_parts(&mut self, ty: Ty) -> Parts {
        match self.program[ty] {
            TyKind::Struct(_) | TyKind::Enum(_) | TyKind::Optional(_) => self.contents(ty, false),
            _ => Parts::new(),
        }
    }

    /// Boxes each enum that is on a cycle. Gives the earliest entered type that `ty` leads back to.
    fn box_cycles(&mut self, ty: Ty, search: &mut Search) -> u32 {
        match search.entered.get(ty.index()) {
            Some(0) => {}
            known => return known.copied().unwrap_or(u32::MAX),
        }
        search.count += 1;
        let (own, base) = (search.count, search.stack.len());
        search.entered[ty.index()] = own;
        search.stack.push(ty);
        let parts = self.inline_parts(ty).into_iter();
        let earliest = parts
            .map(|part| with_stack(|| self.box_cycles(part, search)))
            .min()
            .unwrap_or(u32::MAX);
        if let TyKind::Enum(id) = self.program[ty] {
            self.program[id].boxed = earliest <= own;
        }
        if earliest >= own {
            for settled in search.stack.drain(base..) {
                search.entered[settled.index()] = u32::MAX;
            }
        }
        earliest
    }

    /// An upper bound on the leaves of a value. One that is refused counts as a single leaf.
    fn leaves(&mut self, ty: Ty, sizes: &mut [Size]) -> usize {
        match sizes.get(ty.index()) {
            Some(Size::NotKnown) => {}
            Some(&Size::Leaves(leaves)) => return leaves,
            Some(Size::InProgress) if self.program.content(ty).is_some() => {
                return self.leaves(self.plain(ty), sizes);
            }
            Some(Size::InProgress) => {
                self.report_layout(
                    ty,
                    "contains itself",
                    "make it a class, or hold the inner ones in an array",
                );
                return 1;
            }
            None => return 1,
        }
        sizes[ty.index()] = Size::InProgress;
        let mut sum = |this: &mut Self| -> usize {
            this.inline_parts(ty)
                .into_iter()
                .map(|part| with_stack(|| this.leaves(part, sizes)))
                .sum()
        };
        let leaves = match self.program[ty] {
            TyKind::Struct(_) => sum(self).max(1),
            TyKind::Optional(_) => 1 + sum(self),
            TyKind::Enum(id) if !self.program[id].boxed => {
                sum(self);
                let size = |ty: Ty| {
                    if let Some(&Size::Leaves(leaves)) = sizes.get(ty.index()) { leaves } else { 1 }
                };
                let payloads = self.program[id]
                    .variants
                    .iter()
                    .map(|variant| variant.fields.iter().map(|field| size(field.ty)).sum());
                let largest: usize = payloads.max().unwrap_or(0);
                self.program[id].boxed = largest > MAX_INLINE_ENUM_LEAVES;
                if self.program[id].boxed { 1 } else { 1 + largest }
            }
            _ => 1,
        };
        let is_too_large = leaves > MAX_VALUE_LEAVES;
        if is_too_large {
            let fault = format!("holds more than {MAX_VALUE_LEAVES} numbers and references");
            self.report_layout(
                self.plain(ty),
                &fault,
                "make it, or a part of it, a class or an array",
            );
        }
        let leaves = if is_too_large { 1 } else { leaves };
        sizes[ty.index()] = Size::Leaves(leaves);
        leaves
    }

    fn report_layout(&mut self, ty: Ty, fault: &str, help: &str) {
        if let (Some(instance), Some(decl)) = (self.instance_of(ty), self.decl_of(ty)) {
            let error = error!(decl.place.1, "the struct `{}` {fault}", self.show(ty));
            self.report_in(instance.env, error.with_help(help));
        }
    }
}

//! The initial values of fields that a save lacks.
//!
//! One that takes code to compute must wait until the heap is whole, since that code may read any
//! variable. Until then the field holds a *stand-in*: some value of its type, which all such fields share.

use std::cell::Cell;

use symbel_bytecode::{InitialValue, Kind, Layout, Type, TypeId};

use super::{Patch, Read, Reader, Spot};
use crate::save::catalogue::records;
use crate::save::format::SavedId;
use crate::save::loss::Loss;
use crate::save::matching::Target;

impl<'r, 'm> Reader<'r, 'm, '_> {
    /// Gives a field of `record`, which was saved as an `owner`, its initial value.
    pub(super) fn start(&mut self, owner: SavedId, target: &Target<'m>, record: Spot<'_>) -> Read {
        let (ty, to) = (target.ty, record.at(target.offset));
        let is_done = match target.default {
            _ if !target.can_start => false,
            None => self.zero(owner, ty, to).map(|()| true)?,
            Some(InitialValue::Constant(leaves)) => {
                let words = leaves.iter().map(|&leaf| self.call.program.constant(leaf));
                to.cells.iter().zip(words).for_each(|(cell, word)| cell.set(word));
                true
            }
            // A key is hashed at once, and cannot change afterwards.
            Some(InitialValue::Computed(_)) if self.is_key => false,
            Some(&InitialValue::Computed(function)) => {
                self.call.reserve_without_collecting(size_of::<Patch>())?;
                self.built.patches.push(Patch { owner: to.owner, offset: to.offset, ty, function });
                self.stand_in(self.module.layouts().value(ty), to.cells)?
            }
        };
        if !is_done {
            self.lose(Loss::Field(owner, target.name));
        }
        Ok(())
    }

    fn zero(&mut self, owner: SavedId, ty: TypeId, to: Spot<'_>) -> Read {
        match &self.module.types[ty.index()] {
            Type::Flags { .. } => _ = self.empty_flags(ty, to)?,
            Type::Struct(record) => self.nested(|this| {
                let matching = this.matching;
                (0..record.fields.len())
                    .try_for_each(|at| this.start(owner, &matching.target(ty, 0, at), to))
            })?,
            declared if declared.is_reference() => to.set(self.empty(ty)?),
            _ => {}
        }
        Ok(())
    }

    /// Makes flags without symbols, and gives their words.
    pub(super) fn empty_flags<'c>(&mut self, ty: TypeId, to: Spot<'c>) -> Read<&'c [Cell<u64>]>
    where
        'r: 'c,
    {
        let Type::Flags { set, wide: Some(bits) } = self.module.types[ty.index()] else {
            return Ok(&to.cells[..1]);
        };
        let words = self.module.symbol_count(set).div_ceil(64);
        let array = self.call.new_array(bits, words as u64)?;
        (0..words).try_for_each(|_| array.push_scalar(&mut self.call, 0))?;
        to.set(array.done().word());
        Ok(self.object(array.done().word()).expect("it was just made").cells(self.call.program))
    }

    /// A new object that holds nothing, of a type that is no interface. A record is all zero.
    fn empty(&mut self, ty: TypeId) -> Read<u64> {
        let call = &mut self.call;
        Ok(match self.module.types[ty.index()] {
            Type::String => call.new_string("")?.word(),
            Type::Text => call.new_text()?.word(),
            Type::Array(_) => call.new_array(ty, 0)?.done().word(),
            Type::Map(..) => call.new_map(ty)?.word(),
            Type::Graph(_) => call.new_graph(ty)?.word(),
            Type::Snapshot => call.new_snapshot(0)?.word(),
            Type::Host(_) => call.new_host_object(ty, Box::new(()))?,
            _ => call.new_zeroed_record(ty)?.word(),
        })
    }

    /// Fills each reference of `layout` that cannot be null. Tells whether every type had a value.
    fn stand_in(&mut self, layout: &Layout, cells: &[Cell<u64>]) -> Read<bool> {
        let module = self.module;
        let mut unfilled = vec![(layout, cells)];
        while let Some((layout, cells)) = unfilled.pop() {
            for (&kind, &offset) in layout.leaves.iter().zip(&layout.offsets) {
                let Kind::Ref(wanted) = kind else { continue };
                if !self.stand_ins.contains_key(&wanted) {
                    let is_it = |&ty: &TypeId| {
                        !matches!(module.types[ty.index()], Type::Interface(_))
                            && module.fits(Some(Kind::Ref(ty)), kind)
                    };
                    let Some(ty) = (0..module.types.len()).map(TypeId::new).find(is_it) else {
                        // Some of those that were made are not whole.
                        self.stand_ins.clear();
                        return Ok(false);
                    };
                    let word = self.empty(ty)?;
                    self.stand_ins.insert(wanted, word);
                    if let (([_, ..], body), Some(object)) =
                        (records(module, ty), self.object(word))
                    {
                        unfilled.push((body, object.cells(self.call.program)));
                    }
                }
                cells[offset as usize].set(self.stand_ins[&wanted]);
            }
        }
        Ok(true)
    }
}

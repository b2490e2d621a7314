//! Reads one value into a place of the program, whose type may differ from the saved one.

use symbel_bytecode::{Type, TypeId};

use super::{Read, Reader, Spot, Stop};
use crate::save::catalogue::{cell_content, tag_words};
use crate::save::format::{Fields, Input, Saved, SavedId};
use crate::save::loss::{Holder, Loss};
use crate::save::matching::Target;

impl<'m, 's> Reader<'_, 'm, 's> {
    pub(super) fn value(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        ty: TypeId,
        to: Spot<'_>,
    ) -> Read {
        let (old, new) = (self.image.saved(saved), &self.module.types[ty.index()]);
        let is_same = || self.matching.ty(saved) == Some(ty);
        match (old, new) {
            (Saved::Int, Type::Int) => to.set(input.int()? as u64),
            (Saved::Int, Type::Float) => to.set((input.int()? as f64).to_bits()),
            (Saved::Float, Type::Float) => to.set(u64::from_le_bytes(input.array()?)),
            (Saved::Bool, Type::Bool) => to.set(input.flag()?.into()),
            (Saved::Word, Type::Word) => to.set(self.word(input)?),
            (&Saved::Vector(lanes @ 2), Type::Vec2)
            | (&Saved::Vector(lanes @ 3), Type::Vec3)
            | (&Saved::Vector(lanes @ 4), Type::Vec4) => {
                for lane in 0..usize::from(lanes) {
                    let bits = u64::from(u32::from_le_bytes(input.array()?)) << (32 * (lane % 2));
                    to.cells[lane / 2].update(|word| word | bits);
                }
            }
            (Saved::Reference, _) => {
                let number = input.index(self.objects.len())?;
                self.reference(number as u32, ty, to)?;
            }
            (_, Type::Object(_)) if cell_content(new).is_some() => {
                self.in_new_cell(ty, to, |this, ty, to| this.value(input, saved, ty, to))?;
            }
            (&Saved::Optional(content), _) => match input.flag()? {
                true => self.value(input, content, ty, to)?,
                false if matches!(new, Type::Optional(_)) => {}
                false => self.lose(Loss::Absent(ty)),
            },
            (_, &Type::Optional(content)) => {
                self.present(ty, to, |this, to| this.value(input, saved, content, to))?;
            }
            (Saved::Symbol(..), _) if is_same() => match self.symbol(input, saved)? {
                Some(Ok(id)) => to.set(id.into()),
                Some(Err(loss)) => self.lose(loss),
                None if self.is_loose => {}
                None => return Err(Stop::Malformed),
            },
            (&Saved::Flags(old), &Type::Flags { set, .. })
                if self.matching.ty(old) == Some(set) =>
            {
                let bits = self.empty_flags(ty, to)?;
                while let Some(symbol) = self.symbol(input, old)? {
                    match symbol.map(|id| id as usize - 1) {
                        Ok(bit) => bits[bit / 64].update(|word| word | 1 << (bit % 64)),
                        Err(loss) => self.report(loss),
                    }
                }
            }
            (Saved::Record(..) | Saved::Enum(..), _) if is_same() && new.is_reference() => {
                self.in_new_record(ty, to, |this, body| this.fields(input, saved, body))?;
            }
            (Saved::Record(..) | Saved::Enum(..), _) if is_same() => {
                self.nested(|this| this.fields(input, saved, to))?;
            }
            _ => {
                self.skip(input, saved)?;
                self.lose(self.misfit(saved, ty));
            }
        }
        Ok(())
    }

    #[cold]
    pub(super) fn misfit(&self, saved: SavedId, ty: TypeId) -> Loss<'m> {
        let is_declared = matches!(
            self.image.saved(saved),
            Saved::Record(..)
                | Saved::Enum(..)
                | Saved::Symbol(..)
                | Saved::Host(_)
                | Saved::Closure(..)
                | Saved::Frame(..)
        );
        if is_declared && self.matching.ty(saved).is_none() {
            Loss::Type(saved)
        } else {
            Loss::Misfit(saved, ty)
        }
    }

    /// Fills an optional with what `read` gives, or with `none` if that is lost.
    #[inline]
    pub(super) fn present(
        &mut self,
        optional: TypeId,
        to: Spot<'_>,
        read: impl FnOnce(&mut Self, Spot<'_>) -> Read,
    ) -> Read {
        let (mark, tag) = (self.mark(), tag_words(self.module, optional));
        to.set(tag as u64);
        read(self, to.at(tag))?;
        self.settle(mark, optional, to);
        Ok(())
    }

    pub(super) fn word(&mut self, input: &mut Input<'s>) -> Read<u64> {
        let index = input.index(self.words.len())?;
        Ok(match self.words[index] {
            Some(word) => word,
            None => *self.words[index].insert(self.call.intern(&self.image.schema.words[index])?.0),
        })
    }

    /// The new id of a symbol of a set that the program has, unless the saved id is 0.
    fn symbol(&self, input: &mut Input<'s>, set: SavedId) -> Read<Option<Result<u32, Loss<'m>>>> {
        let ids = &self.matching.types[set as usize].symbols;
        let position = input.index(ids.len() + 1)?.checked_sub(1);
        Ok(position.map(|at| ids[at].ok_or(Loss::Member(set, at as u32))))
    }

    /// The fields of a record, a closure or an enum whose type the program has.
    pub(super) fn fields(&mut self, input: &mut Input<'s>, saved: SavedId, to: Spot<'_>) -> Read {
        let (tag, fields) = self.saved_fields(input, saved)?;
        let variants = &self.matching.types[saved as usize].variants;
        let Some(variant) = &variants[tag.unwrap_or(0)] else {
            self.lose(Loss::Member(saved, tag.unwrap_or(0) as u32));
            return fields.iter().try_for_each(|&(_, ty)| self.skip(input, ty));
        };
        tag.inspect(|_| to.set(variant.index as u64));
        let holder = self.holder;
        for (position, (&(_, ty), target)) in fields.iter().zip(&variant.targets).enumerate() {
            self.holder = Holder::Member(saved, tag.unwrap_or(position) as u32);
            match target {
                None => self.skip(input, ty)?,
                Some(target) if target.can_start => self.field(input, (saved, ty), target, to)?,
                Some(target) => self.value(input, ty, target.ty, to.at(target.offset))?,
            }
        }
        self.holder = holder;
        variant.added.iter().try_for_each(|target| self.start(saved, target, to))
    }

    /// A field that takes its initial value if the saved one is lost.
    #[inline]
    fn field(
        &mut self,
        input: &mut Input<'s>,
        (owner, saved): (SavedId, SavedId),
        target: &Target<'m>,
        record: Spot<'_>,
    ) -> Read {
        let (mark, to) = (self.mark(), record.at(target.offset));
        self.value(input, saved, target.ty, to)?;
        if self.settle(mark, target.ty, to) { self.start(owner, target, record) } else { Ok(()) }
    }

    /// Passes over a value that the program has no place for.
    pub(super) fn skip(&mut self, input: &mut Input<'s>, saved: SavedId) -> Read {
        match self.image.saved(saved) {
            Saved::Int | Saved::Bool | Saved::Word | Saved::Reference | Saved::Symbol(..) => {
                input.number()?;
            }
            Saved::Float => _ = input.array::<8>()?,
            &Saved::Vector(lanes) => (0..lanes).try_for_each(|_| input.array::<4>().map(drop))?,
            Saved::Flags(_) => while input.number()? != 0 {},
            &Saved::Optional(content) => {
                if input.flag()? {
                    self.skip(input, content)?;
                }
            }
            Saved::Record(..) | Saved::Enum(..) => {
                let (_, fields) = self.saved_fields(input, saved)?;
                self.nested(|this| fields.iter().try_for_each(|&(_, ty)| this.skip(input, ty)))?;
            }
            _ => return Err(Stop::Malformed),
        }
        Ok(())
    }
}

impl<'r, 's> Reader<'r, '_, 's> {
    /// Reads what comes before the fields: the variant of an enum, or the one byte of an empty record.
    #[inline]
    fn saved_fields(
        &self,
        input: &mut Input<'s>,
        saved: SavedId,
    ) -> Read<(Option<usize>, &'r Fields)> {
        match self.image.saved(saved) {
            Saved::Enum(_, variants) => {
                let tag = input.index(variants.len())?;
                Ok((Some(tag), &variants[tag].1))
            }
            Saved::Record(_, fields) | Saved::Closure(_, fields) => {
                if fields.is_empty() {
                    input.flag()?;
                }
                Ok((None, fields))
            }
            _ => Err(Stop::Malformed),
        }
    }
}

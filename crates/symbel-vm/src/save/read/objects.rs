//! References, and the objects behind them. An object is allocated when it is first referred to, and
//! takes its type from its name or else from that first place.

use symbel_bytecode::continuity::Kin;
use symbel_bytecode::{Kind, Role, Type, TypeId};

use super::{Pending, Read, Reader, Spot, Stop, snapshots};
use crate::object::{Object, View};
use crate::save::catalogue::cell_content;
use crate::save::format::{Input, Saved, SavedId, Waits};
use crate::save::loss::{Holder, Loss};

impl<'r, 'm, 's> Reader<'r, 'm, 's> {
    pub(super) fn reference(&mut self, number: u32, ty: TypeId, to: Spot<'_>) -> Read {
        if number == 0 {
            return if self.is_loose { Ok(()) } else { Err(Stop::Malformed) };
        }
        // An object that is made already, in a place of its very type, needs nothing from the save.
        let (made, own) = (self.objects[number as usize], self.types[number as usize]);
        if made != 0
            && (own == ty
                || matches!(self.module.types[ty.index()], Type::Optional(it) if it == own))
        {
            self.needs.extend((own == ty).then_some((number, self.current)));
            to.set(made);
            return Ok(());
        }
        let (saved, mut content) = self.image.object(number)?;
        let (old, new) = (self.image.saved(saved), &self.module.types[ty.index()]);
        match (old, new, cell_content(new)) {
            (Saved::Cell(_), _, Some(_)) => self.link(number, (saved, content), ty, to),
            // An edit has changed whether a closure assigns to the variable.
            (_, _, Some(_)) => {
                self.in_new_cell(ty, to, |this, ty, to| this.reference(number, ty, to))
            }
            (&Saved::Cell(variable), ..) => self.inline(&mut content, variable, ty, to),
            (_, &Type::Optional(inner), _) => {
                self.present(ty, to, |this, to| this.reference(number, inner, to))
            }
            _ if new.is_reference() => self.link(number, (saved, content), ty, to),
            (Saved::Record(..) | Saved::Enum(..), ..) => self.inline(&mut content, saved, ty, to),
            _ => {
                self.lose(self.misfit(saved, ty));
                Ok(())
            }
        }
    }

    /// Reads an object into a place that holds no reference to it any more.
    fn inline(
        &mut self,
        content: &mut Input<'s>,
        saved: SavedId,
        ty: TypeId,
        to: Spot<'_>,
    ) -> Read {
        self.call.charge(content.0.len().saturating_mul(64))?;
        self.nested(|this| this.value(content, saved, ty, to))
    }

    #[inline]
    pub(super) fn link(
        &mut self,
        number: u32,
        (saved, content): (SavedId, Input<'s>),
        ty: TypeId,
        to: Spot<'_>,
    ) -> Read {
        if let Some(&loss) = self.lost.get(&number) {
            self.lose_object(saved, loss);
            return Ok(());
        }
        let known = (self.objects[number as usize] != 0).then(|| self.types[number as usize]);
        let own = known.or_else(|| self.type_for(saved, ty));
        let fits = |&own: &TypeId| self.module.fits(Some(Kind::Ref(own)), Kind::Ref(ty));
        let Some(own) = own.filter(fits) else {
            self.lose(self.misfit(saved, ty));
            return Ok(());
        };
        if known.is_none() {
            self.objects[number as usize] = self.allocate(number, own, content)?;
            self.types[number as usize] = own;
            self.snapshots.wake(number);
        }
        to.set(self.objects[number as usize]);
        self.needs.push((number, self.current));
        Ok(())
    }

    #[cold]
    fn lose_object(&mut self, saved: SavedId, loss: Loss<'m>) {
        let schema = &self.image.schema;
        let is_state = matches!(self.image.saved(saved), Saved::Frame(code, _)
            if schema.families[code.family as usize].kin == Kin::State);
        self.lose(if is_state && loss.is_of_place(schema) { Loss::Restart(saved) } else { loss });
    }

    /// A view of an object that this has made.
    #[inline]
    pub(super) fn object(&self, word: u64) -> Option<Object<'r>> {
        // SAFETY: nothing is collected while the reader lives, and views allow null in any reference.
        unsafe { Object::new(word) }
    }

    /// The type that an object takes in a place of the reference type `wanted`.
    #[inline]
    fn type_for(&self, saved: SavedId, wanted: TypeId) -> Option<TypeId> {
        match (self.image.saved(saved), &self.module.types[wanted.index()]) {
            (Saved::String, Type::String)
            | (Saved::Text, Type::Text)
            | (Saved::Array(_), Type::Array(_))
            | (Saved::Map(..), Type::Map(..))
            | (Saved::Graph(_), Type::Graph(_))
            | (Saved::Snapshot, Type::Snapshot) => Some(wanted),
            (Saved::Cell(_), declared) => cell_content(declared).map(|_| wanted),
            _ => self.matching.ty(saved),
        }
    }

    #[inline]
    fn allocate(&mut self, number: u32, ty: TypeId, mut content: Input<'s>) -> Read<u64> {
        let word = match &self.module.types[ty.index()] {
            Type::String => return Ok(self.call.new_string(content.text()?)?.word()),
            Type::Text => {
                let text = self.call.new_text()?;
                text.append(&mut self.call, content.text()?)?;
                return Ok(text.word());
            }
            Type::Host(_) => {
                let object = self.call.new_host_object(ty, Box::new(()))?;
                self.built.hosts.push((object, ty, content.0));
                return Ok(object);
            }
            Type::Array(_) => self.call.new_array(ty, content.count()? as u64)?.done().word(),
            Type::Snapshot => self.call.new_snapshot(snapshots::random(&mut content)?)?.word(),
            Type::Map(..) => self.call.new_map(ty)?.word(),
            Type::Graph(_) => self.call.new_graph(ty)?.word(),
            declared => {
                let record = self.call.new_zeroed_record(ty)?.word();
                if matches!(declared, Type::Object(object) if object.role == Role::Job) {
                    self.built.jobs.push(record);
                }
                record
            }
        };
        self.pending.push_back(Pending { number, holder: self.holder });
        Ok(word)
    }

    pub(super) fn fill(&mut self, pending: Pending, is_postponed: bool) -> Read {
        let (saved, mut content) = self.image.object(pending.number)?;
        let object = self.object(self.objects[pending.number as usize]).expect("it was allocated");
        let (input, ty, program) = (&mut content, object.ty(), self.call.program);
        let body = || Spot { cells: object.cells(program), owner: object.word(), offset: 0 };
        match (self.image.saved(saved), object.view(program)) {
            (&Saved::Array(item), View::Array(array)) => self.array(input, item, array),
            (old @ (Saved::Map(..) | Saved::Graph(_)), _)
                if !is_postponed && self.has_deep_keys(ty) =>
            {
                self.postponed.push(pending);
                self.find_keys(input, old, ty)
            }
            (&Saved::Map(key, value), View::Map(map)) => self.map(input, [key, value], map, ty),
            (&Saved::Graph(key), View::Graph(graph)) => self.graph(input, key, graph, ty),
            (_, View::Snapshot(snapshot)) => self.snapshot(input, snapshot),
            (&Saved::Cell(variable), _) => {
                let content = cell_content(&self.module.types[ty.index()]).expect("it is a cell");
                self.value(input, variable, content, body())
            }
            (Saved::Frame(_, waits), _) => self.frame(input, (saved, waits), ty, body()),
            _ => self.in_body(ty, |this| this.fields(input, saved, body())),
        }
    }

    /// Reads what goes into an object of type `ty`, whatever holds that.
    #[inline]
    fn in_body(&mut self, ty: TypeId, read: impl FnOnce(&mut Self) -> Read) -> Read {
        let is_frame =
            matches!(&self.module.types[ty.index()], Type::Object(it) if it.role == Role::Task);
        let outer = std::mem::replace(&mut self.is_loose, is_frame);
        read(self).map(|()| self.is_loose = outer)
    }

    /// Makes an object of a value that was saved inline.
    pub(super) fn in_new_record(
        &mut self,
        ty: TypeId,
        to: Spot<'_>,
        read: impl FnOnce(&mut Self, Spot<'_>) -> Read,
    ) -> Read {
        let record = self.call.new_zeroed_record(ty)?;
        to.set(record.word());
        let body = Spot { cells: record.cells(self.call.program), owner: record.word(), offset: 0 };
        self.nested(|this| this.in_body(ty, |this| read(this, body)))
    }

    pub(super) fn in_new_cell(
        &mut self,
        ty: TypeId,
        to: Spot<'_>,
        read: impl FnOnce(&mut Self, TypeId, Spot<'_>) -> Read,
    ) -> Read {
        let content = cell_content(&self.module.types[ty.index()]).expect("it is a cell");
        self.in_new_record(ty, to, |this, body| read(this, content, body))
    }

    fn frame(
        &mut self,
        input: &mut Input<'s>,
        (saved, waits): (SavedId, &Waits),
        ty: TypeId,
        body: Spot<'_>,
    ) -> Read {
        let point = input.index(waits.points.len())? as u32;
        let resumption = match self.places.find(self.matching, (saved, waits, point), ty) {
            Ok(resumption) => resumption,
            Err(loss) => {
                self.lose(loss);
                return Ok(());
            }
        };
        for &(offset, constant) in &resumption.fixed {
            body.at(offset).set(self.call.program.constant(constant));
        }
        self.is_loose = true;
        for &(position, old, ref slot) in &resumption.values {
            self.holder = Holder::Member(saved, position);
            let Some(slot) = slot else {
                self.skip(input, old)?;
                continue;
            };
            let (mark, to) = (self.mark(), body.at(slot.target.offset));
            self.value(input, old, slot.target.ty, to)?;
            if slot.is_needed {
                // A value that no longer fits shows that the code has changed, and not the data.
                let own = self.loss.map(|loss| match loss {
                    Loss::Misfit(..) | Loss::Absent(_) => Loss::Place(saved),
                    loss => loss,
                });
                self.loss = mark.loss.or(own);
            } else {
                self.withdraw(mark, slot.target.ty, to);
            }
        }
        self.is_loose = false;
        Ok(())
    }
}

//! Fills arrays, maps and graphs. An element that is lost is left out.

use std::cell::Cell;

use smallvec::{SmallVec, smallvec};
use symbel_bytecode::{Type, TypeId};

use super::{Read, Reader, Spot, Stop};
use crate::containers::network::{Exit, GAP};
use crate::object::{Array, Call, Graph, Map, Value};
use crate::save::format::{Input, Malformed, Saved, SavedId};
use crate::save::loss::Loss;

/// No map lives to hand out this many stamps.
const MAX_STAMP: u64 = 1 << 60;

/// Room for one element.
pub(super) struct Scratch {
    ty: TypeId,
    pub cells: SmallVec<[Cell<u64>; 8]>,
}

impl<'r, 's> Reader<'r, '_, 's> {
    pub(super) fn scratch(&self, ty: TypeId) -> Scratch {
        Scratch { ty, cells: smallvec![Cell::new(0); self.words_of(ty)] }
    }

    /// Reads a value that is to lie at `offset` in `owner`. It is whole unless a loss is noted.
    #[inline]
    pub(super) fn element<'c>(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        scratch: &'c Scratch,
        (owner, offset): (u64, usize),
    ) -> Read<Spot<'c>> {
        let to = Spot { cells: &scratch.cells, owner, offset };
        to.cells.iter().for_each(|cell| cell.set(0));
        self.value(input, saved, scratch.ty, to).map(|()| to)
    }

    fn key<'c>(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        scratch: &'c Scratch,
    ) -> Read<Spot<'c>> {
        self.is_key = true;
        self.element(input, saved, scratch, (0, 0)).inspect(|_| self.is_key = false)
    }

    pub(super) fn array(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        array: Array<'r>,
    ) -> Read {
        let (len, is_frozen) = (input.count()?, input.flag()?);
        let (item, edit) = (self.scratch(array.item_type()), array.edit(&mut self.call)?);
        for _ in 0..len {
            let (mark, place) = (self.mark(), (array.word(), array.len() * item.cells.len()));
            let to = self.element(input, saved, &item, place)?;
            if !self.settle(mark, item.ty, to) {
                // SAFETY: the words were just read as a value of this type, and nothing is collected.
                edit.push(&mut self.call, unsafe { Value::new(item.ty, to.cells) })?;
            }
        }
        // Code that can meet no frozen array of a type does not test for one.
        if is_frozen && self.freezable.get(array.ty().index()) == Some(&true) {
            array.freeze();
        }
        Ok(())
    }

    /// Whether the keys of a map or a graph are hashed by what their objects hold.
    pub(super) fn has_deep_keys(&self, ty: TypeId) -> bool {
        let key = self.module.layouts().value(self.call.program.shape(ty).key);
        let mut referents = key.leaves.iter().filter_map(|kind| kind.referent());
        referents.any(|referent| matches!(self.module.types[referent.index()], Type::Enum(_)))
    }

    /// Reads the keys only to have their objects made.
    pub(super) fn find_keys(&mut self, input: &mut Input<'s>, saved: &Saved, ty: TypeId) -> Read {
        let (len, key) = (input.count()?, self.scratch(self.call.program.shape(ty).key));
        let (saved_key, saved_value) = match *saved {
            Saved::Map(key, value) => input.flag().map(|_| (key, Some(value)))?,
            Saved::Graph(key) => (key, None),
            _ => return Err(Stop::Malformed),
        };
        for _ in 0..len {
            saved_value.map(|_| input.number()).transpose()?;
            let mark = self.mark();
            let to = self.key(input, saved_key, &key)?;
            self.withdraw(mark, key.ty, to);
            saved_value.map(|value| self.skip(input, value)).transpose()?;
        }
        Ok(())
    }

    pub(super) fn map(
        &mut self,
        input: &mut Input<'s>,
        saved: [SavedId; 2],
        map: Map<'r>,
        ty: TypeId,
    ) -> Read {
        let (len, is_frozen) = (input.count()?, input.flag()?);
        let [key, value] = [map.key_type(), map.value_type()].map(|ty| self.scratch(ty));
        let stride = 1 + key.cells.len() + value.cells.len();
        let later = |stamp: u64, input: &mut Input<'s>| {
            stamp.checked_add(input.number()?).filter(|&stamp| stamp < MAX_STAMP).ok_or(Malformed)
        };
        map.reserve_for(&mut self.call, len)?;
        let mut stamp = 0;
        for _ in 0..len {
            stamp = later(stamp + 1, input)?;
            let (mark, place) =
                (self.mark(), (map.word(), (map.len() + 1) * stride - value.cells.len()));
            self.key(input, saved[0], &key)?;
            let to = self.element(input, saved[1], &value, place)?;
            if self.loss.is_none() {
                // SAFETY: the words were just read as values of these types, and nothing is collected.
                let [key, value] = [&key, &value].map(|it| unsafe { Value::new(it.ty, &it.cells) });
                if !map.append_stamped(&mut self.call, stamp, key, value)? {
                    self.lose(Loss::Key);
                }
                self.call.charge(0)?;
            }
            self.settle(mark, value.ty, to);
        }
        map.set_last_stamp(later(stamp, input)?);
        if is_frozen && self.freezable[ty.index()] {
            map.freeze();
        }
        Ok(())
    }

    pub(super) fn graph(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        graph: Graph<'r>,
        ty: TypeId,
    ) -> Read {
        let (key, mut nodes) = (self.scratch(self.call.program.shape(ty).key), Vec::new());
        for _ in 0..input.count()? {
            let (mark, count) = (self.mark(), graph.node_count());
            let to = self.key(input, saved, &key)?;
            if self.loss.is_none() {
                // SAFETY: the words were just read as a value of this type, and nothing is collected.
                let key = unsafe { Value::new(key.ty, to.cells) };
                graph.add_node(&mut Call::new(&mut self.call), key)?;
                if graph.node_count() == count {
                    self.lose(Loss::Key);
                }
                self.call.charge(0)?;
            }
            nodes.push((!self.settle(mark, key.ty, to)).then_some(count as u32));
        }
        for from in &nodes {
            for _ in 0..input.count()? {
                let (way, to) = (self.word(input)?, nodes[input.index(nodes.len())?]);
                let (cost, is_open) = (f64::from_le_bytes(input.array()?), input.flag()?);
                if cost.is_nan() || way >= GAP.into() {
                    return Err(Stop::Malformed);
                }
                let Some((from, to)) = from.zip(to) else { continue };
                let mut exit = Exit::new(way as u32, to, cost);
                exit.set_open(is_open);
                graph.connect(&mut self.call, from, exit)?;
            }
        }
        graph.network(&mut self.call).state.sweep_at = input.index(i32::MAX as usize)? as u32;
        Ok(())
    }
}

//! Snapshots. Their parts stay shared, so that many levels of undo cost little more than one.
//!
//! No place gives a type to the objects that a snapshot has copies of. So a copy waits until something
//! else has referred to its object, and is left out if nothing does.

use std::rc::Rc;

use foldhash::HashMap;

use super::{Read, Reader, Spot, Stop};
use crate::object::{Pairs, Part, Snapshot, Value};
use crate::save::format::{Input, Saved, SavedId, SnapshotTag};
use crate::save::loss::Holder;

/// What a group of copies counts towards the memory cap while it waits.
const GROUP_BYTES: usize = 2 * size_of::<(u32, Vec<Group<'static, 'static>>)>();

/// The copies of the pieces of one object.
struct Group<'r, 's> {
    pairs: Pairs<'r>,
    object: u32,
    /// Their numbers, each after that of the object.
    copies: Input<'s>,
}

#[derive(Default)]
pub(super) struct Snapshots<'r, 's> {
    /// What each saved part has become.
    parts: HashMap<u32, Rc<[Part<'r>]>>,
    /// By the number of their object.
    waiting: HashMap<u32, Vec<Group<'r, 's>>>,
    ready: Vec<Group<'r, 's>>,
    pub reserved: usize,
}

impl Snapshots<'_, '_> {
    /// Notes that an object has been made.
    #[inline]
    pub fn wake(&mut self, object: u32) {
        if !self.waiting.is_empty() {
            self.ready.extend(self.waiting.remove(&object).unwrap_or_default());
        }
    }
}

/// Reads the start of a snapshot, which has its random state.
pub(super) fn random(input: &mut Input<'_>) -> Read<u64> {
    if input.number()? == SnapshotTag::Whole as u64 {
        Ok(input.number()?)
    } else {
        Err(Stop::Malformed)
    }
}

impl<'r, 's> Reader<'r, '_, 's> {
    pub(super) fn snapshot(&mut self, input: &mut Input<'s>, snapshot: Snapshot<'r>) -> Read {
        random(input)?;
        // The last in a list is most likely the one that the next has most in common with.
        self.call.heap.latest_snapshot = snapshot.word();
        for _ in 0..input.count()? {
            let number = self.object_number(input)?;
            if !self.snapshots.parts.contains_key(&number) {
                let parts = self.part(number)?;
                self.snapshots.parts.insert(number, parts.into());
            }
            let parts = Rc::clone(&self.snapshots.parts[&number]);
            parts.iter().try_for_each(|&part| snapshot.push(&mut self.call, part))?;
        }
        Ok(())
    }

    fn object_number(&self, input: &mut Input<'s>) -> Read<u32> {
        match input.index(self.objects.len())? {
            0 => Err(Stop::Malformed),
            number => Ok(number as u32),
        }
    }

    fn part(&mut self, number: u32) -> Read<Vec<Part<'r>>> {
        let (saved, mut input) = self.image.object(number)?;
        match (self.image.saved(saved), input.number()?) {
            (Saved::Snapshot, tag) if tag == SnapshotTag::Rows as u64 => self.rows(&mut input),
            (Saved::Snapshot, tag) if tag == SnapshotTag::Pairs as u64 => {
                let pairs = self.call.new_pairs()?;
                input.count()?;
                while !input.0.is_empty() {
                    let (start, object) = (input.0, self.object_number(&mut input.clone())?);
                    while input.clone().number().is_ok_and(|next| next == object.into()) {
                        input.number().and_then(|_| input.number())?;
                    }
                    let copies = Input(&start[..start.len() - input.0.len()]);
                    let group = Group { pairs, object, copies };
                    if self.objects[object as usize] != 0 {
                        self.copies(group)?;
                    } else {
                        self.call.reserve_without_collecting(GROUP_BYTES)?;
                        self.snapshots.reserved += GROUP_BYTES;
                        self.snapshots.waiting.entry(object).or_default().push(group);
                    }
                }
                Ok(vec![Part::Pairs(pairs)])
            }
            _ => Err(Stop::Malformed),
        }
    }

    /// A run of rows splits where its symbols have moved apart.
    fn rows(&mut self, input: &mut Input<'s>) -> Read<Vec<Part<'r>>> {
        let (index, mut parts) = (input.index(self.matching.globals.len())?, Vec::new());
        let Some(global) = self.matching.globals[index] else { return Ok(parts) };
        let (saved, declared) =
            (&self.image.schema.globals[index], &self.module.globals[global.index()]);
        if !declared.mutable {
            return Ok(parts);
        }
        let ids = saved.rows.as_ref().map_or(&[Some(1)][..], |&(set, _)| self.symbol_ids(set));
        let (first, count) = (input.index(ids.len())?, input.count()?);
        let (value, mut end) = (self.scratch(declared.ty), None);
        self.holder = Holder::Global(index as u32);
        for (done, id) in ids[first..].iter().take(count).enumerate() {
            let Some(row) = id.map(|id| id - 1) else {
                self.skip(input, saved.ty)?;
                continue;
            };
            if end != Some(row) {
                let run = ids[first + done..].iter().take(count - done).zip(row + 1..);
                let len = run.take_while(|&(&id, next)| id == Some(next)).count();
                let values = self.call.new_rows(global, len as u64)?.done();
                parts.push(Part::Rows { global, first: row, values });
            }
            let Some(&Part::Rows { values, .. }) = parts.last() else {
                unreachable!("one was added")
            };
            let (mark, place) = (self.mark(), (values.word(), values.len() * value.cells.len()));
            let to = self.element(input, saved.ty, &value, place)?;
            end = (!self.settle(mark, declared.ty, to)).then_some(row + 1);
            if end.is_some() {
                // SAFETY: the words were just read as a value of this type, and nothing is collected.
                let value = unsafe { Value::new(declared.ty, to.cells) };
                values.edit(&mut self.call)?.push(&mut self.call, value)?;
            }
        }
        Ok(parts)
    }

    fn symbol_ids(&self, set: SavedId) -> &'r [Option<u32>] {
        &self.matching.types[set as usize].symbols
    }

    /// Reads one group whose object has been made since, and tells whether there was one.
    pub(super) fn next_copies(&mut self) -> Read<bool> {
        self.snapshots.ready.pop().map_or(Ok(false), |group| self.copies(group).map(|()| true))
    }

    fn copies(&mut self, Group { pairs, object, mut copies }: Group<'r, 's>) -> Read {
        let object = self.object(self.objects[object as usize]).expect("it has been made");
        let ty = Pairs::copy_type(object.ty());
        let word = self.scratch(ty);
        let to = Spot { cells: &word.cells, owner: 0, offset: 0 };
        self.holder = Holder::Snapshot;
        while !copies.0.is_empty() {
            copies.number()?;
            let (number, mark) = (self.object_number(&mut copies)?, self.mark());
            self.link(number, self.image.object(number)?, ty, to)?;
            if !self.settle(mark, ty, to) {
                let copy = self.object(to.cells[0].get()).expect("it was not lost");
                if !Pairs::admit(self.call.program, object, copy) {
                    return Err(Stop::Malformed);
                }
                pairs.push(&mut self.call, object, copy)?;
            }
        }
        Ok(())
    }
}

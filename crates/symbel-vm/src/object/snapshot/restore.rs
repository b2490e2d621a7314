//! Putting a snapshot back.
//!
//! The first pass checks it and makes room in each container, which no script can see. The second
//! writes, and then needs no memory and no fuel. So a restore happens in full or not at all.

use std::cell::Cell;

use symbel_bytecode::GlobalId;

use super::pieces::Content;
use super::{Copies, Part, Snapshot};
use crate::error::{Failed, Outcome};
use crate::library::Random;
use crate::object::value::{copy, has_flag};
use crate::object::{Array, Call, Object, View, flag};

impl<'a> Call<'a> {
    /// Gives the variables, all that they reached, and the random numbers the state in `snapshot`.
    pub fn restore_snapshot(&mut self, snapshot: Snapshot<'a>) -> Outcome {
        let mut row_bytes = 0;
        for part in snapshot.parts() {
            match part {
                Part::Rows { global, first, values } => {
                    row_bytes += size_of_val(self.rows_for(global, first, values)?);
                }
                Part::Pairs(pairs) => {
                    for (object, copies) in pairs.groups() {
                        let bytes = self.prepare(object, copies)?;
                        self.charge(bytes.saturating_add(64))?;
                    }
                }
            }
        }
        self.charge(row_bytes)?;
        for part in snapshot.parts() {
            match part {
                Part::Rows { global, first, values } => {
                    copy(self.rows_for(global, first, values)?, values.elements(0..values.len()));
                }
                Part::Pairs(pairs) => {
                    pairs
                        .groups()
                        .try_for_each(|(object, copies)| self.put_back(object, copies))?;
                }
            }
        }
        self.random = Random(snapshot.random());
        self.heap.latest_snapshot = snapshot.word();
        Ok(())
    }

    /// Only a save can hold such a snapshot.
    #[cold]
    fn damaged(&mut self) -> Failed {
        self.fail(format_args!("cannot restore this snapshot: it is damaged"))
    }

    /// The words of a global that `values` belong in.
    fn rows_for(
        &mut self,
        global: GlobalId,
        first: u32,
        values: Array<'a>,
    ) -> Outcome<&'a [Cell<u64>]> {
        let declared = &self.program.module().globals[global.index()];
        let start = (first as usize).saturating_mul(values.shape.words);
        let rest = self.global_cells(global).get(start..);
        let rows = rest.and_then(|rest| rest.get(..values.len() * values.shape.words));
        rows.filter(|_| declared.mutable && !declared.internal).ok_or_else(|| self.damaged())
    }

    /// Makes room in `object` for what its copies hold, and gives the size of that.
    fn prepare(&mut self, object: Object<'a>, copies: Copies<'a>) -> Outcome<usize> {
        if has_flag(object.word(), flag::FROZEN) {
            return Err(self.damaged());
        }
        let (content, mut bytes, mut len) = (Content::of(self, object), 0usize, 0usize);
        for copy in copies.iter() {
            let copy = Content::of(self, copy);
            bytes = bytes.saturating_add(copy.bytes(self));
            match (content, copy) {
                (_, Content::Array(copy)) => len = len.saturating_add(copy.len()),
                (_, Content::Map(copy)) => len = len.saturating_add(copy.len()),
                (Content::Graph(graph), Content::Graph(copy)) => graph.reserve_for(self, copy)?,
                _ => {}
            }
        }
        match content {
            Content::Array(array) => {
                array.edit(self)?.reserve(self, len.saturating_sub(array.len()))?;
            }
            Content::Map(map) => map.reserve_for(self, len)?,
            Content::Text(text) => text.reserve_for(self, bytes)?,
            _ => {}
        }
        Ok(bytes)
    }

    fn put_back(&mut self, object: Object<'a>, copies: Copies<'a>) -> Outcome {
        let content = Content::of(self, object);
        match content {
            Content::Array(array) => array.edit(self)?.truncate(self, 0),
            Content::Text(text) => text.clear(self),
            Content::Map(map) => {
                let program = self.program;
                let pieces = copies.iter().filter_map(|copy| match copy.view(program) {
                    View::Map(copy) => Some((copy, 0..copy.entry_count())),
                    _ => None,
                });
                return map.refill(self, pieces);
            }
            _ => {}
        }
        for copy in copies.iter() {
            match (content, Content::of(self, copy)) {
                // SAFETY: the halves of a pair have one type.
                (_, Content::Record(words)) => unsafe { self.set_record(object, words) },
                (Content::Array(array), Content::Array(copy)) => {
                    array.edit(self)?.extend(self, copy, 0..copy.len())?;
                }
                (Content::Text(text), Content::String(copy)) => {
                    let mut chunks = text.chunks(self);
                    chunks.insert(chunks.state.len(), copy.as_bytes());
                }
                (Content::Graph(graph), Content::Graph(copy)) => graph.refill(self, copy)?,
                _ => unreachable!("the halves of a pair fit each other"),
            }
        }
        Ok(())
    }
}

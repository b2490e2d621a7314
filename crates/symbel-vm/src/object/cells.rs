//! The bare words of values and objects, for saves, which walk and build them by their types.

use std::cell::Cell;

use symbel_bytecode::{GlobalId, TypeId};

use super::value::{cells, copy};
use super::{Call, Object, Value, View, address, pointer};
use crate::abi::HEADER_BYTES;
use crate::error::Outcome;
use crate::heap::{HostObjects, HostValue};
use crate::program::{Form, Program, references};

impl<'a> Value<'a> {
    /// Its words where they lie.
    #[inline]
    pub fn cells(self) -> &'a [Cell<u64>] {
        self.words
    }
}

impl<'a> Object<'a> {
    /// The body of a record, the elements of an array or the entries of a map; for the rest, nothing.
    #[inline]
    pub fn cells(self, program: &'a Program) -> &'a [Cell<u64>] {
        match self.view(program) {
            View::Record(body) => body.words,
            View::Array(array) => array.elements(0..array.len()),
            View::Map(map) => map.entries(),
            _ => &[],
        }
    }
}

impl<'a> Call<'a> {
    fn all_globals(&self) -> &'a [Cell<u64>] {
        // SAFETY: the globals have this size and do not move, and nothing else runs during a call.
        unsafe { cells(address(self.globals), self.program.global_words()) }
    }

    /// The words of the globals from the first of one on, or of that of a symbol which it has.
    pub fn row_cells(&self, global: GlobalId, symbol: u32) -> &'a [Cell<u64>] {
        &self.all_globals()[self.program.row_offset(global, symbol).expect("the row exists")..]
    }

    /// A new record that is all zero. The collector is paused, and no script sees it before it is filled.
    #[inline]
    pub fn new_zeroed_record(&mut self, ty: TypeId) -> Outcome<Object<'a>> {
        let shape = self.program.shape(ty);
        assert!(shape.form == Form::Record && self.heap.is_paused);
        let word = self.allocate(ty, HEADER_BYTES + 8 * shape.words)?;
        // SAFETY: the object is new and has this body, and nothing is collected.
        unsafe {
            cells(word + HEADER_BYTES as u64, shape.words).iter().for_each(|cell| cell.set(0));
            Ok(Object::new(word).expect("an object is not null"))
        }
    }

    /// A new object of a host type, which nothing keeps alive yet.
    pub fn new_host_object(&mut self, ty: TypeId, value: HostValue) -> Outcome<u64> {
        self.prepare_for(HostObjects::size(&value))?;
        let object = self.allocate(ty, HEADER_BYTES + 8)?;
        // SAFETY: the object is new, and has one word after its header.
        unsafe { *pointer(object + HEADER_BYTES as u64) = self.heap.hosts.insert(value) };
        Ok(object)
    }

    /// Stores a value at a word of `owner`, or for 0 of the globals, unless that has become too short.
    ///
    /// # Safety
    ///
    /// `owner` is null or live, `value` is one of `ty`, and so are the words at `offset`.
    pub unsafe fn overwrite(&mut self, owner: u64, offset: usize, ty: TypeId, value: &[Cell<u64>]) {
        // SAFETY: as the caller promises.
        let owner = unsafe { Object::new(owner) };
        let all = owner.map_or(self.all_globals(), |owner| owner.cells(self.program));
        let Some(place) = all.get(offset..offset + value.len()) else { return };
        for word in references(self.program.module().layouts().value(ty), 0) {
            // SAFETY: likewise.
            unsafe { self.barrier(place[word as usize].get()) };
        }
        copy(place, value);
    }
}

//! Snapshots: what a script's `snapshot()` records and `restore` puts back.
//!
//! A snapshot is the random state and a list of [`Part`]s. A part holds some rows of one global, or
//! some *pairs* of an object and a shallow copy of it. A long container has a pair for each of its
//! [pieces](pieces), in a row and within one part.
//!
//! Parts and copies never change, so a new snapshot shares all that still fits with the one that was
//! last taken or restored. A script cannot tell what is shared, not even by its fuel.
//!
//! The lists are arrays whose [types](shapes) only the VM has, and which no script or host can reach.

mod pieces;
mod restore;
mod shapes;
mod take;

use std::cell::Cell;
use std::marker::PhantomData;

use symbel_bytecode::{GlobalId, TypeId};

pub use shapes::{Recording, add_shapes};

use super::array::ArrayMut;
use super::value::cells;
use super::{Array, Call, Object, address, pointer};
use crate::error::Outcome;
use crate::program::Program;
use shapes::List;

#[repr(C)]
struct SnapshotHead {
    header: Cell<u64>,
    random: Cell<u64>,
    parts: Cell<u64>,
}

/// A snapshot object.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    word: u64,
    program: &'a Program,
}

/// A share of what a snapshot holds. Other snapshots may have the same array.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// The values of a global from the row `first` on, counted from 0.
    Rows {
        global: GlobalId,
        first: u32,
        values: Array<'a>,
    },
    Pairs(Pairs<'a>),
}

/// Objects, each with a copy of its own type, or with a string if it is a text.
#[derive(Clone, Copy)]
pub struct Pairs<'a>(Array<'a>, PhantomData<Object<'a>>);

type Pair = [Cell<u64>; 2];

impl<'a> Snapshot<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is a snapshot of this program that stays alive for `'a`.
    pub unsafe fn new(word: u64, program: &'a Program) -> Snapshot<'a> {
        Snapshot { word, program }
    }

    /// Its address.
    pub fn word(self) -> u64 {
        self.word
    }

    fn head(self) -> &'a SnapshotHead {
        // SAFETY: it is a live snapshot, whose fields are all cells.
        unsafe { &*pointer(self.word) }
    }

    fn list(self) -> Array<'a> {
        // SAFETY: a snapshot keeps its list alive.
        unsafe { Array::new(self.head().parts.get(), self.program) }
    }

    /// The state of the random numbers.
    pub fn random(self) -> u64 {
        self.head().random.get()
    }

    /// Its parts.
    pub fn parts(self) -> impl ExactSizeIterator<Item = Part<'a>> + Clone {
        two_words_each(self.list()).iter().map(move |[first, array]| {
            // SAFETY: `push` stores only arrays, which the list keeps alive.
            let values = unsafe { Array::new(array.get(), self.program) };
            match List::global_of(self.program, values.ty()) {
                Some(global) => Part::Rows { global, first: first.get() as u32, values },
                None => Part::Pairs(Pairs(values, PhantomData)),
            }
        })
    }

    /// Adds a part to a snapshot that is being built. May collect.
    pub fn push(self, call: &mut Call<'a>, part: Part<'a>) -> Outcome {
        let words = match part {
            Part::Rows { global, first, values } => {
                assert!(values.ty() == List::Rows(global).ty(self.program));
                [first.into(), values.word()]
            }
            Part::Pairs(pairs) => [0, pairs.0.word()],
        };
        self.list().edit(call)?.push_words(call, &words.map(Cell::new))
    }
}

impl Part<'_> {
    /// The address of its array.
    pub fn word(self) -> u64 {
        match self {
            Part::Rows { values, .. } => values.word(),
            Part::Pairs(pairs) => pairs.0.word(),
        }
    }
}

impl<'a> Pairs<'a> {
    /// Each object with its copy.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Object<'a>, Object<'a>)> {
        two_words_each(self.0).iter().map(|[object, copy]| (held(object), held(copy)))
    }

    /// Each object with the copies of its pieces.
    fn groups(self) -> impl Iterator<Item = (Object<'a>, Copies<'a>)> {
        let groups = two_words_each(self.0).chunk_by(|a, b| a[0] == b[0]);
        groups.map(|pairs| (held(&pairs[0][0]), Copies(pairs)))
    }

    /// Whether snapshots copy `object`, and `copy` can be a copy of it.
    pub fn admit(program: &Program, object: Object<'a>, copy: Object<'a>) -> bool {
        let is_copied = program.shape(object.ty()).recording == Recording::Copies;
        is_copied && copy != object && copy.ty() == Pairs::copy_type(object.ty())
    }

    /// The type of the copies of an object of type `ty`.
    pub fn copy_type(ty: TypeId) -> TypeId {
        if ty == TypeId::TEXT { TypeId::STRING } else { ty }
    }

    /// Adds a pair that it [admits](Self::admit) to a part that is being built. May collect.
    pub fn push(self, call: &mut Call<'a>, object: Object<'a>, copy: Object<'a>) -> Outcome {
        assert!(Pairs::admit(call.program, object, copy));
        self.0.edit(call)?.push_words(call, &[object.word(), copy.word()].map(Cell::new))
    }
}

/// The copies of the pieces of one object.
#[derive(Clone, Copy, Default)]
struct Copies<'a>(&'a [Pair]);

impl<'a> Copies<'a> {
    fn iter(self) -> impl Iterator<Item = Object<'a>> + Clone {
        self.0.iter().map(|[_, copy]| held(copy))
    }
}

fn two_words_each(list: Array<'_>) -> &[Pair] {
    list.elements(0..list.len()).as_chunks().0
}

#[inline(always)]
fn held(half: &Cell<u64>) -> Object<'_> {
    // SAFETY: `Pairs::push` stores only objects, which the part keeps alive.
    unsafe { Object::new(half.get()) }.expect("a pair holds no null")
}

/// Whether both have the same words.
#[inline(always)]
pub(super) fn same_words(a: &[Cell<u64>], b: &[Cell<u64>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a.get() ^ b.get())) == 0
}

impl<'a> Call<'a> {
    /// A new snapshot without parts.
    pub fn new_snapshot(&mut self, random: u64) -> Outcome<Snapshot<'a>> {
        let parts = self.new_array(List::Parts.ty(self.program), 0)?.done();
        let word = self.allocate_pinned(TypeId::SNAPSHOT, size_of::<SnapshotHead>())?;
        let snapshot = Snapshot { word, program: self.program };
        snapshot.head().random.set(random);
        snapshot.head().parts.set(parts.word());
        Ok(snapshot)
    }

    /// A new array for the values of a [`Part::Rows`].
    pub fn new_rows(&mut self, global: GlobalId, capacity: u64) -> Outcome<ArrayMut<'a>> {
        self.new_array(List::Rows(global).ty(self.program), capacity)
    }

    /// A new part without pairs.
    pub fn new_pairs(&mut self) -> Outcome<Pairs<'a>> {
        Ok(Pairs(self.new_array(List::Pairs.ty(self.program), 0)?.done(), PhantomData))
    }

    /// The words of all rows of a global.
    fn global_cells(&self, global: GlobalId) -> &'a [Cell<u64>] {
        let start = self.program.global_offset(global);
        let end = self.program.global_offset(GlobalId(global.0 + 1));
        // SAFETY: they lie in the globals, which do not move, and nothing else runs during a call.
        unsafe { cells(address(self.globals) + 8 * start as u64, end - start) }
    }
}

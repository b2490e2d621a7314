//! Builds the objects of a save in a new heap, as values of the program's own types.
//!
//! Reading starts at the globals and follows only what the program has a place for. Each word is
//! written for the type of its place and each reference is checked against that, so no save can make
//! an ill-typed heap. No script runs and nothing collects meanwhile.
//!
//! A value without a counterpart sets [`Reader::loss`], which passes outwards to the nearest place that
//! can do without it. An object that it passes out of is *lost*, and has null where its type allows
//! none. Such a heap is thrown away, and the next pass knows to lose every reference to the object.

#![allow(unsafe_code)]

mod containers;
mod fresh;
mod objects;
mod snapshots;
mod values;

use std::cell::Cell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use symbel_bytecode::{FuncId, GlobalId, TypeId, Verified};

use super::format::{Image, Input, Malformed, Saved, SavedId};
use super::loss::{Holder, LIBRARY, Loss};
use super::matching::Matching;
use super::places::Places;
use crate::error::Failed;
use crate::host::on_enough_stack;
use crate::object::Call;

/// How deeply values may nest without a reference between them.
const MAX_DEPTH: u32 = 10_000;

/// Why reading stops.
pub enum Stop {
    Malformed,
    /// The context has the error, which is about memory or work.
    Failed(Failed),
}

impl From<Malformed> for Stop {
    fn from(_: Malformed) -> Stop {
        Stop::Malformed
    }
}

impl From<Failed> for Stop {
    fn from(failed: Failed) -> Stop {
        Stop::Failed(failed)
    }
}

type Read<T = ()> = Result<T, Stop>;

/// The objects that are lost, by number.
pub type Lost<'m> = HashMap<u32, Loss<'m>>;

/// A field whose initial value is still to be computed. Meanwhile it holds a stand-in of its type.
pub struct Patch {
    /// The object that it lies in, or 0 for the globals.
    pub owner: u64,
    /// Its first word among those of the owner.
    pub offset: usize,
    pub ty: TypeId,
    pub function: FuncId,
}

/// What a pass leaves to be done.
#[derive(Default)]
pub struct Built<'m, 's> {
    /// The globals and column entries that have a saved value.
    pub restored: HashSet<(GlobalId, u32)>,
    /// The objects of the host, which have no values yet, each with its type and its bytes.
    pub hosts: Vec<(u64, TypeId, &'s [u8])>,
    pub patches: Vec<Patch>,
    pub jobs: Vec<u64>,
    /// The objects of the roots; 0 for a lost one.
    pub roots: Vec<u64>,
    /// What was left out, and how often.
    pub losses: IndexMap<(Holder, Loss<'m>), usize, foldhash::fast::RandomState>,
}

/// Where a value goes: the words from its first on, which are zero.
#[derive(Clone, Copy)]
struct Spot<'c> {
    cells: &'c [Cell<u64>],
    /// As in a [`Patch`].
    owner: u64,
    offset: usize,
}

impl<'c> Spot<'c> {
    #[inline]
    fn at(self, words: usize) -> Spot<'c> {
        Spot { cells: &self.cells[words..], offset: self.offset + words, ..self }
    }

    #[inline]
    fn set(self, word: u64) {
        self.cells[0].set(word);
    }
}

/// An object that is allocated and not yet filled.
struct Pending {
    number: u32,
    holder: Holder,
}

/// What [`Reader::settle`] takes back.
#[derive(Clone, Copy)]
struct Mark<'m> {
    needs: usize,
    patches: usize,
    loss: Option<Loss<'m>>,
}

pub struct Reader<'r, 'm, 's> {
    call: Call<'r>,
    module: &'m Verified,
    image: &'r Image<'s>,
    matching: &'r Matching<'m>,
    places: &'r mut Places<'m>,
    /// What earlier passes have found.
    lost: &'r Lost<'m>,
    built: Built<'m, 's>,
    /// By number: the object, once something refers to it.
    objects: Vec<u64>,
    /// Their types, which are far quicker to reach here than in their headers.
    types: Vec<TypeId>,
    pending: VecDeque<Pending>,
    /// Maps and graphs whose keys must be filled before they are hashed.
    postponed: Vec<Pending>,
    snapshots: snapshots::Snapshots<'r, 's>,
    words: Vec<Option<u64>>,
    stand_ins: HashMap<TypeId, u64>,
    freezable: Vec<bool>,
    /// An object, and one that is lost if that is.
    needs: Vec<(u32, u32)>,
    newly_lost: Vec<(u32, Loss<'m>)>,
    /// The object that is being filled, or 0.
    current: u32,
    holder: Holder,
    /// Why the value that is being read has no counterpart.
    loss: Option<Loss<'m>>,
    /// Whether a reference may be null and a symbol zero, as in a frame.
    is_loose: bool,
    is_key: bool,
    depth: u32,
}

impl<'r, 'm, 's> Reader<'r, 'm, 's> {
    /// `call` is on a new context of `module`'s program, whose collector is paused.
    pub fn new(
        call: Call<'r>,
        module: &'m Verified,
        image: &'r Image<'s>,
        matching: &'r Matching<'m>,
        places: &'r mut Places<'m>,
        lost: &'r Lost<'m>,
    ) -> Self {
        assert!(std::ptr::eq(module, call.program.module()));
        Reader {
            call,
            module,
            image,
            matching,
            places,
            lost,
            built: Built::default(),
            objects: vec![0; image.object_count() + 1],
            types: vec![TypeId::INT; image.object_count() + 1],
            pending: VecDeque::new(),
            postponed: Vec::new(),
            snapshots: Default::default(),
            words: vec![None; image.schema.words.len()],
            stand_ins: HashMap::default(),
            freezable: symbel_bytecode::analysis::freezable_types(module),
            needs: Vec::new(),
            newly_lost: Vec::new(),
            current: 0,
            holder: Holder::Host,
            loss: None,
            is_loose: false,
            is_key: false,
            depth: 0,
        }
    }

    /// Makes one pass. If that finds more objects to be lost, it gives them, and the heap is unusable.
    pub fn run(mut self, roots: &[u32]) -> Read<Result<Built<'m, 's>, Lost<'m>>> {
        self.globals()?;
        self.drain()?;
        for &root in roots {
            (self.current, self.holder) = (0, Holder::Host);
            let word = self.root(root)?;
            self.built.roots.push(word);
        }
        self.drain()?;
        self.call.heap.release(self.snapshots.reserved);
        Ok(if self.newly_lost.is_empty() { Ok(self.built) } else { Err(self.spread_losses()) })
    }

    fn globals(&mut self) -> Read {
        let (module, image, matching) = (self.module, self.image, self.matching);
        let kept: HashSet<_> = module.continuity.kept.iter().copied().collect();
        let mut input = image.globals;
        for ((saved, &global), index) in image.schema.globals.iter().zip(&matching.globals).zip(0..)
        {
            self.holder = Holder::Global(index);
            let ids = saved.rows.iter().flat_map(|(set, runs)| {
                let symbols = &matching.types[*set as usize].symbols;
                let ids = runs.iter().cloned().flatten();
                ids.map(move |id| symbols.get(id as usize - 1).copied().flatten())
            });
            // With no scheduler, nothing else would miss the jobs.
            if global.is_none()
                && (&*saved.name.text, &*saved.name.origin) == ("__alive", LIBRARY)
                && input.clone().int()? != 0
            {
                self.report(Loss::Jobs);
            }
            for symbol in ids.chain(saved.rows.is_none().then_some(Some(0))) {
                let is_saved = |row: &(GlobalId, u32)| {
                    module.globals[row.0.index()].mutable || kept.contains(row)
                };
                match global.zip(symbol).filter(is_saved) {
                    Some(row) => self.row(&mut input, saved.ty, row)?,
                    None => self.skip(&mut input, saved.ty)?,
                }
            }
        }
        Ok(())
    }

    /// A global that loses its value is left to its initialiser.
    fn row(
        &mut self,
        input: &mut Input<'s>,
        saved: SavedId,
        (global, symbol): (GlobalId, u32),
    ) -> Read {
        let (program, ty) = (self.call.program, self.module.globals[global.index()].ty);
        let offset = program.row_offset(global, symbol).ok_or(Malformed)?;
        let to = Spot { cells: self.call.row_cells(global, symbol), owner: 0, offset };
        if !self.built.restored.insert((global, symbol)) {
            return Err(Stop::Malformed);
        }
        self.is_loose = !program.initialisers.contains_key(&(global, symbol));
        let mark = self.mark();
        self.value(input, saved, ty, to)?;
        if self.settle(mark, ty, to) {
            self.built.restored.remove(&(global, symbol));
        }
        self.is_loose = false;
        Ok(())
    }

    /// The object of a root of the host, which no place gives a type.
    fn root(&mut self, number: u32) -> Read<u64> {
        let (saved, _) = self.image.object(number)?;
        let ty = match self.image.saved(saved) {
            _ if self.objects[number as usize] != 0 => return Ok(self.objects[number as usize]),
            Saved::String => Some(TypeId::STRING),
            Saved::Text => Some(TypeId::TEXT),
            Saved::Snapshot => Some(TypeId::SNAPSHOT),
            _ => self.matching.ty(saved).filter(|ty| self.module.types[ty.index()].is_reference()),
        };
        let Some(ty) = ty else {
            self.report(Loss::Type(saved));
            return Ok(0);
        };
        let (word, mark) = ([Cell::new(0)], self.mark());
        let to = Spot { cells: &word, owner: 0, offset: 0 };
        self.reference(number, ty, to)?;
        self.settle(mark, ty, to);
        Ok(word[0].get())
    }

    fn drain(&mut self) -> Read {
        loop {
            let (next, is_postponed) = match self.pending.pop_front() {
                Some(next) => (next, false),
                None if self.next_copies()? => continue,
                None => match self.postponed.pop() {
                    Some(next) => (next, true),
                    None => return Ok(()),
                },
            };
            (self.current, self.holder) = (next.number, next.holder);
            self.fill(next, is_postponed)?;
            self.newly_lost.extend(self.loss.take().map(|loss| (self.current, loss)));
        }
    }

    fn spread_losses(mut self) -> Lost<'m> {
        self.needs.sort_unstable();
        let mut lost = Lost::default();
        while let Some((number, loss)) = self.newly_lost.pop() {
            if let Entry::Vacant(unknown) = lost.entry(number) {
                unknown.insert(loss);
                let needs = &self.needs[self.needs.partition_point(|need| need.0 < number)..];
                let needers = needs.iter().take_while(|need| need.0 == number);
                self.newly_lost.extend(needers.map(|need| (need.1, loss)));
            }
        }
        lost
    }

    #[cold]
    fn lose(&mut self, loss: Loss<'m>) {
        self.loss.get_or_insert(loss);
    }

    #[cold]
    fn report(&mut self, loss: Loss<'m>) {
        *self.built.losses.entry((self.holder, loss)).or_default() += 1;
    }

    /// Starts on a value that its place can do without.
    #[inline]
    fn mark(&mut self) -> Mark<'m> {
        Mark { needs: self.needs.len(), patches: self.built.patches.len(), loss: self.loss.take() }
    }

    /// Ends that value. If it is lost, this makes its words zero again and gives why.
    #[inline]
    fn withdraw(&mut self, mark: Mark<'m>, ty: TypeId, to: Spot<'_>) -> Option<Loss<'m>> {
        self.needs.truncate(mark.needs);
        let loss = std::mem::replace(&mut self.loss, mark.loss)?;
        self.built.patches.truncate(mark.patches);
        to.cells[..self.words_of(ty)].iter().for_each(|cell| cell.set(0));
        Some(loss)
    }

    /// As [`withdraw`](Self::withdraw), and reports the loss. Tells whether there was one.
    #[inline]
    fn settle(&mut self, mark: Mark<'m>, ty: TypeId, to: Spot<'_>) -> bool {
        self.withdraw(mark, ty, to).map(|loss| self.report(loss)).is_some()
    }

    fn words_of(&self, ty: TypeId) -> usize {
        self.module.layouts().value(ty).words as usize
    }

    /// Reads a value within a value. Each costs fuel, as a schema can make many of a few bytes.
    #[inline]
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Read) -> Read {
        self.call.charge(64)?;
        if self.depth == MAX_DEPTH {
            return Err(Stop::Malformed);
        }
        self.depth += 1;
        let outcome = on_enough_stack(|| read(self));
        self.depth -= 1;
        outcome
    }
}

//! Taking a snapshot.
//!
//! A walk from the globals flags each object that it reaches. The parts of the latest snapshot then
//! claim the flagged objects that they hold, so no table is needed to find an object's last copies.
//! The objects that are still flagged after that are new.

use std::cell::Cell;
use std::ops::Range;

use symbel_bytecode::GlobalId;

use super::pieces::{Content, piece_len};
use super::shapes::List;
use super::{Copies, Pairs, Part, Recording, Snapshot, same_words};
use crate::error::Outcome;
use crate::object::value::{has_flag, set_flag};
use crate::object::{Call, Object, flag};
use crate::program::Shape;

/// How many pairs make a part full.
const FULL: usize = 60;

impl<'a> Call<'a> {
    /// Records the variables, all that they reach, and the random state.
    pub fn take_snapshot(&mut self) -> Outcome<Snapshot<'a>> {
        let mut walk = Walk::default();
        let outcome = walk.run(self).and_then(|()| Recorder::run(self, &walk));
        if outcome.is_err() || walk.to_copy < walk.reached.len() {
            walk.reached.iter().for_each(|object| set_flag(object.word(), flag::REACHED, false));
        }
        self.heap.release(walk.reserved);
        outcome.inspect(|snapshot| self.heap.latest_snapshot = snapshot.word())
    }

    /// The globals that snapshots record, each with the shape of a row.
    fn variables(&self) -> impl Iterator<Item = (GlobalId, &'a Shape)> + use<'a> {
        let program = self.program;
        let globals = (0..).map(GlobalId::new).zip(&program.module().globals);
        let variables = globals.filter(|(_, global)| global.mutable && !global.internal);
        variables.map(|(id, _)| (id, program.shape(List::Rows(id).ty(program))))
    }
}

/// Finds and flags all that the variables reach.
#[derive(Default)]
struct Walk<'a> {
    reached: Vec<Object<'a>>,
    /// How many of those can change.
    to_copy: usize,
    /// What `reached` counts for under the memory cap.
    reserved: usize,
}

impl<'a> Walk<'a> {
    fn run(&mut self, call: &mut Call<'a>) -> Outcome {
        let (mut bytes, mut next) = (0, 0);
        for (global, shape) in call.variables() {
            let rows = call.global_cells(global);
            bytes += size_of_val(rows);
            self.follow(call, rows, shape)?;
        }
        while let Some(&object) = self.reached.get(next) {
            next += 1;
            let (content, shape) = (Content::of(call, object), call.program.shape(object.ty()));
            if shape.recording == Recording::Copies {
                self.to_copy += 1;
                bytes += 64 + content.bytes(call);
            }
            self.follow(call, content.elements(), shape)?;
        }
        call.charge(bytes)
    }

    #[inline(always)]
    fn follow(&mut self, call: &mut Call<'a>, elements: &[Cell<u64>], shape: &Shape) -> Outcome {
        if shape.followed.is_empty() {
            return Ok(());
        }
        let mut rest = elements;
        while let Some((element, after)) = rest.split_at_checked(shape.words) {
            rest = after;
            for &offset in &shape.followed {
                // SAFETY: the shape says that this word is a reference, and a global reaches it.
                if let Some(object) = unsafe { Object::new(element[offset as usize].get()) }
                    && !has_flag(object.word(), flag::REACHED | flag::FROZEN)
                    && call.program.shape(object.ty()).recording != Recording::Ignores
                {
                    if self.reached.len() == self.reached.capacity() {
                        self.grow(call)?;
                    }
                    set_flag(object.word(), flag::REACHED, true);
                    self.reached.push(object);
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, call: &mut Call<'a>) -> Outcome {
        let more = self.reached.len().max(64);
        let bytes = more * size_of::<Object<'_>>();
        call.reserve(bytes)?;
        self.reserved += bytes;
        self.reached.try_reserve_exact(more).map_err(|_| call.system_refused(bytes))
    }
}

/// Fills a new snapshot.
struct Recorder<'a> {
    snapshot: Snapshot<'a>,
    /// Its last new part, unless that is full.
    open: Option<Pairs<'a>>,
    /// How many of the objects that were reached it lacks.
    missing: usize,
}

impl<'a> Recorder<'a> {
    fn run(call: &mut Call<'a>, walk: &Walk<'a>) -> Outcome<Snapshot<'a>> {
        // SAFETY: the heap forgets the latest snapshot before it frees it, and it is pinned now.
        let latest =
            call.revive_snapshot().map(|word| unsafe { Snapshot::new(word, call.program) });
        let old_parts = || latest.into_iter().flat_map(Snapshot::parts);
        let snapshot = call.new_snapshot(call.random.0)?;
        let room = latest.map_or(0, |latest| latest.parts().len() + 2);
        snapshot.list().edit(call)?.reserve(call, room)?;
        let mut recorder = Recorder { snapshot, open: None, missing: walk.to_copy };
        recorder.add_variables(call, old_parts())?;
        for part in old_parts() {
            if let Part::Pairs(pairs) = part {
                recorder.add_old(call, pairs)?;
            }
        }
        for &object in walk.reached.iter().rev() {
            if recorder.missing == 0 {
                break;
            }
            if call.program.shape(object.ty()).recording == Recording::Copies {
                recorder.add_object(call, object, Copies::default())?;
            }
        }
        Ok(snapshot)
    }

    fn add_variables(
        &mut self,
        call: &mut Call<'a>,
        old_parts: impl Iterator<Item = Part<'a>>,
    ) -> Outcome {
        let old_rows = old_parts.filter_map(|part| match part {
            Part::Rows { global, first, values } => Some(((global.0, first), values)),
            Part::Pairs(_) => None,
        });
        let mut old_rows = old_rows.peekable();
        for (global, shape) in call.variables() {
            let all = call.global_cells(global);
            let mut rest = 0..all.len() / shape.words;
            while let Some(rows) = next_rows(call, global, &mut rest, piece_len(shape)) {
                let words = &all[rows.start * shape.words..rows.end * shape.words];
                let (first, pinned) = (rows.start as u32, call.heap.pinned.len());
                while old_rows.next_if(|(place, _)| *place < (global.0, first)).is_some() {}
                let values = match old_rows.next_if(|(place, _)| *place == (global.0, first)) {
                    Some((_, old)) if same_words(old.elements(0..old.len()), words) => old,
                    _ => {
                        let values = call.new_rows(global, rows.len() as u64)?;
                        values.push_words(call, words)?;
                        values.done()
                    }
                };
                self.snapshot.push(call, Part::Rows { global, first, values })?;
                call.heap.pinned.truncate(pinned);
            }
        }
        Ok(())
    }

    /// Shares a part of the latest snapshot, or else the copies in it that still fit.
    fn add_old(&mut self, call: &mut Call<'a>, pairs: Pairs<'a>) -> Outcome {
        // A part that is not full is merged with the next, so that small ones do not pile up.
        let mut fits = pairs.iter().len() >= FULL;
        for (object, copies) in pairs.groups() {
            let mut copies = copies.iter();
            fits = fits
                && has_flag(object.word(), flag::REACHED)
                && Content::of(call, object).all_pieces(call, |call, piece| {
                    Ok(copies.next().is_some_and(|copy| piece.matches(call, copy)))
                })?
                && copies.next().is_none();
        }
        if !fits {
            return pairs.groups().try_for_each(|(object, old)| self.add_object(call, object, old));
        }
        pairs.iter().for_each(|(object, _)| _ = self.claim(object));
        self.snapshot.push(call, Part::Pairs(pairs))
    }

    /// Tells whether the object was reached and is not yet recorded. From now on it is.
    #[inline(always)]
    fn claim(&mut self, object: Object<'a>) -> bool {
        let is_missing = has_flag(object.word(), flag::REACHED);
        set_flag(object.word(), flag::REACHED, false);
        self.missing -= usize::from(is_missing);
        is_missing
    }

    fn add_object(&mut self, call: &mut Call<'a>, object: Object<'a>, old: Copies<'a>) -> Outcome {
        if !self.claim(object) {
            return Ok(());
        }
        // All that is made here is held by the snapshot before it loses its pin.
        let (pinned, mut old) = (call.heap.pinned.len(), old.iter());
        let pairs = self.open.map_or_else(|| self.open_part(call), Ok)?;
        Content::of(call, object).all_pieces(call, |call, piece| {
            let fitting = old.next().filter(|&copy| piece.matches(call, copy));
            let copy = fitting.map_or_else(|| piece.copy(call, object.ty()), Ok)?;
            pairs.push(call, object, copy).map(|()| true)
        })?;
        self.open = Some(pairs).filter(|pairs| pairs.iter().len() < FULL);
        call.heap.pinned.truncate(pinned);
        Ok(())
    }

    fn open_part(&self, call: &mut Call<'a>) -> Outcome<Pairs<'a>> {
        let pairs = call.new_pairs()?;
        pairs.0.edit(call)?.reserve(call, FULL.min(self.missing + 1))?;
        self.snapshot.push(call, Part::Pairs(pairs)).map(|()| pairs)
    }
}

/// Takes at most `most` rows off `rest`, and passes over those that are not yet initialised.
fn next_rows(
    call: &Call<'_>,
    global: GlobalId,
    rest: &mut Range<usize>,
    most: usize,
) -> Option<Range<usize>> {
    let (program, module) = (call.program, call.program.module());
    if call.initialised == module.initialisers.len() {
        let start = rest.start;
        rest.start = rest.end.min(start + most);
        return (start < rest.start).then_some(start..rest.start);
    }
    let first_symbol = u32::from(module.globals[global.index()].set.is_some());
    let step = |row: usize| program.initialisers.get(&(global, first_symbol + row as u32));
    let row = rest.find(|&row| step(row).is_none_or(|&step| step < call.initialised))?;
    Some(row..row + 1)
}

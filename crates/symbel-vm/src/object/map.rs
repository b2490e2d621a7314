//! Maps: entries in insertion order, and an open-addressed index over them.
//!
//! One buffer holds three arrays:
//!
//! | array | holds |
//! |---|---|
//! | entries | a stamp, a key and a value each |
//! | hashes | the 32-bit hash of each entry's key |
//! | index | two slots for each entry: 0, or the low bits of a hash above an entry's number from 1 |
//!
//! The top bits of a hash choose its home slot, and probing is linear. Removal closes the gap in the
//! index at once, but leaves a dead entry, all zero but for its stamp, until the next rebuild.
//!
//! Stamps rise in insertion order and are never reused. So a loop that remembers the stamp of its last
//! entry finds its place again, whatever has happened to the map since.
//!
//! Native code searches and walks maps itself, so this layout and the hash of plain keys are part of the
//! [`abi`](crate::abi).

mod refill;
mod stamps;

use std::cell::Cell;

use symbel_bytecode::TypeId;

use super::index::Index;
use super::value::{cells, copy, has_flag, set_flag};
use super::{
    AnyKeys, BUFFER, Call, Cursor, KeyForm, Keys, MixedKeys, PlainKeys, StringKeys, Value, flag,
    pointer,
};
use crate::abi::{HEADER_BYTES, Header};
use crate::error::Outcome;
use crate::heap::MAX_OBJECT_BYTES;
use crate::program::{Form, Program, Shape};

/// The low bit of the stamp of a dead entry.
pub const DEAD: u64 = 1;
/// Keys that were chosen to collide pay fuel for a search that passes over more slots than this.
pub const FREE_PROBES: usize = 64;
const LEAST_CAPACITY: usize = 4;
/// What an entry takes in the hashes and the index.
const INDEX_BYTES: usize = 3 * size_of::<u32>();

/// The object of a map.
#[repr(C)]
pub struct MapHead {
    header: Cell<u64>,
    pub(crate) len: Cell<u32>,
    /// How many entries there are, the dead included.
    pub(crate) used: Cell<u32>,
    /// How many entries the index serves: 0 or a power of two.
    capacity: Cell<u32>,
    /// How many the buffer could serve.
    room: Cell<u32>,
    /// All entries before this one are dead.
    pub(crate) first: Cell<u32>,
    /// The index has 2 to the power of this many slots.
    pub(crate) bits: Cell<u32>,
    last_stamp: Cell<u64>,
    /// The addresses of two of the arrays, or 0.
    pub(crate) entries: Cell<u64>,
    pub(crate) index: Cell<u64>,
}

impl MapHead {
    /// Its buffer, if it has one yet.
    pub(crate) fn buffer(&self) -> Option<u64> {
        self.entries.get().checked_sub(HEADER_BYTES as u64)
    }

    /// The address and the number of its entries.
    pub(crate) fn elements(&self) -> (u64, usize) {
        (self.entries.get(), self.used.get() as usize)
    }
}

/// A map object.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    word: u64,
    pub(super) shape: &'a Shape,
    /// As in the shape. The compiler knows them after [`fixed`](Self::fixed).
    words: usize,
    key_words: usize,
}

/// Where the search for a key ended.
enum Found<'a> {
    /// At this slot, with the key's entry.
    At(usize, &'a [Cell<u64>]),
    Absent,
}

/// The `len` numbers at `start`.
///
/// # Safety
///
/// They lie in the buffer of a map that stays alive for `'a`.
#[inline(always)]
unsafe fn numbers<'a>(start: u64, len: usize) -> &'a [Cell<u32>] {
    // SAFETY: as the caller promises. A call pins a buffer that it replaces.
    unsafe { std::slice::from_raw_parts(pointer(start), len) }
}

impl<'a> Map<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is a map of this program that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64, program: &'a Program) -> Map<'a> {
        // SAFETY: as the caller promises.
        let shape = program.shape(unsafe { (*pointer::<Header>(word)).ty });
        Map { word, shape, words: shape.words, key_words: shape.key_words }
    }

    /// The same map, whose keys and values have these numbers of words. 0 stands for any.
    #[inline(always)]
    pub fn fixed<const KEY: usize, const VALUE: usize>(self) -> Map<'a> {
        let key_words = if KEY == 0 { self.key_words } else { KEY };
        let words = if KEY == 0 || VALUE == 0 { self.words } else { 1 + KEY + VALUE };
        debug_assert!((key_words, words) == (self.key_words, self.words));
        Map { words, key_words, ..self }
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.word
    }

    #[inline(always)]
    fn head(self) -> &'a MapHead {
        // SAFETY: it is a live map, whose fields are all cells.
        unsafe { &*pointer(self.word) }
    }

    /// How many entries it has.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.head().len.get() as usize
    }

    /// The type of its keys.
    pub fn key_type(self) -> TypeId {
        self.shape.key
    }

    /// The type of its values.
    pub fn value_type(self) -> TypeId {
        self.shape.item
    }

    fn used(self) -> usize {
        self.head().used.get() as usize
    }

    /// About how many bytes a walk through it touches.
    pub fn bytes(self) -> usize {
        self.len() * (8 * self.words + INDEX_BYTES)
    }

    /// The words of the entries in use.
    pub(super) fn entries(self) -> &'a [Cell<u64>] {
        if self.used() == 0 {
            return &[];
        }
        // SAFETY: the buffer holds that many.
        unsafe { cells(self.head().entries.get(), self.used() * self.words) }
    }

    #[inline(always)]
    fn entry(self, number: usize) -> &'a [Cell<u64>] {
        assert!(number < self.used());
        let start = self.head().entries.get() + (8 * number * self.words) as u64;
        // SAFETY: the entry is in use.
        unsafe { cells(start, self.words) }
    }

    /// The hashes of a map that has a buffer.
    #[inline(always)]
    fn hashes(self) -> &'a [Cell<u32>] {
        let room = self.head().room.get();
        // SAFETY: they lie right before the index.
        unsafe { numbers(self.head().index.get() - 4 * u64::from(room), room as usize) }
    }

    /// The index of a map that has a buffer.
    #[inline(always)]
    fn index(self) -> Index<'a> {
        let bits = self.head().bits.get();
        // SAFETY: the buffer has two slots for each entry of its room, which is at least the capacity.
        Index { slots: unsafe { numbers(self.head().index.get(), 1 << bits) }, bits }
    }

    #[inline(always)]
    fn split(self, entry: &'a [Cell<u64>]) -> (Value<'a>, Value<'a>) {
        let (key, value) = entry[1..].split_at(self.key_words);
        (Value { ty: self.shape.key, words: key }, Value { ty: self.shape.item, words: value })
    }

    /// The keys and values, in insertion order.
    pub fn iter(self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let entries = self.entries().chunks_exact(self.words);
        entries.filter(|entry| entry[0].get() & DEAD == 0).map(move |entry| self.split(entry))
    }

    /// The entry that follows `cursor`, which may be any two numbers, and the cursor after it.
    #[inline(always)]
    pub fn next(
        self,
        call: &mut Call<'a>,
        cursor: Cursor,
    ) -> Option<(Cursor, Value<'a>, Value<'a>)> {
        let stamp_of = |number| self.entry(number)[0].get() & !DEAD;
        let start = match cursor.position {
            0 => self.head().first.get() as usize,
            at if at <= self.used() as u64 && stamp_of(at as usize - 1) == cursor.stamp => {
                at as usize
            }
            _ => self.first_after(cursor.stamp),
        };
        let found = (start..self.used()).find(|&number| self.entry(number)[0].get() & DEAD == 0);
        call.spend(8 * (found.unwrap_or(self.used()) - start));
        let number = found?;
        let (key, value) = self.split(self.entry(number));
        Some((Cursor { position: number as u64 + 1, stamp: stamp_of(number) }, key, value))
    }

    #[cold]
    fn first_after(self, stamp: u64) -> usize {
        let (mut low, mut high) = (0, self.used());
        while low < high {
            let middle = low.midpoint(high);
            if self.entry(middle)[0].get() & !DEAD <= stamp {
                low = middle + 1
            } else {
                high = middle
            }
        }
        low
    }

    #[inline(always)]
    fn hash<K: Keys>(self, call: &mut Call<'a>, key: Value<'a>) -> u32 {
        debug_assert!(key.ty == self.shape.key);
        debug_assert!(
            K::FORM == self.shape.keys
                || K::FORM == KeyForm::Any
                || (K::FORM, self.shape.keys) == (KeyForm::Plain, KeyForm::Word)
        );
        K::hash(call, key)
    }

    #[inline(always)]
    fn find<K: Keys>(self, call: &mut Call<'a>, key: Value<'a>, hash: u32) -> Outcome<Found<'a>> {
        if self.len() == 0 {
            return Ok(Found::Absent);
        }
        let index = self.index();
        let (mut at, mut probes) = (index.home(hash), 0);
        let found = loop {
            let slot = index.slot(at).get();
            if slot == 0 {
                break Found::Absent;
            }
            if let Some(number) = index.number_if(slot, hash) {
                let entry = self.entry(number);
                if K::matches(call, key, &entry[1..])? {
                    break Found::At(at, entry);
                }
            }
            at += 1;
            probes += 1;
        };
        if probes > FREE_PROBES {
            call.spend(8 * probes);
        }
        Ok(found)
    }

    /// The value of `key`.
    #[inline(always)]
    pub fn get<K: Keys>(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<Option<Value<'a>>> {
        let hash = self.hash::<K>(call, key);
        Ok(match self.find::<K>(call, key, hash)? {
            Found::At(_, entry) => Some(self.split(entry).1),
            Found::Absent => None,
        })
    }

    /// The number of the entry of `key`.
    #[inline(always)]
    pub(super) fn number_of<K: Keys>(
        self,
        call: &mut Call<'a>,
        key: Value<'a>,
    ) -> Outcome<Option<u32>> {
        let hash = self.hash::<K>(call, key);
        let Found::At(at, _) = self.find::<K>(call, key, hash)? else { return Ok(None) };
        Ok(self.index().number_if(self.index().slot(at).get(), hash).map(|number| number as u32))
    }

    /// The key of the entry with this number, which is not dead.
    pub(super) fn key_at(self, number: usize) -> Value<'a> {
        let entry = self.entry(number);
        assert!(entry[0].get() & DEAD == 0);
        self.split(entry).0
    }

    /// Keeps the entries whose numbers pass `test`, and leaves no dead ones. It is not empty.
    pub(super) fn retain(self, call: &mut Call<'a>, test: impl Fn(&mut Call<'a>, usize) -> bool) {
        for number in 0..self.used() {
            if !test(call, number) {
                call.drop_references(self.entry(number), self.shape);
                self.entry(number)[0].update(|stamp| stamp | DEAD);
            }
        }
        self.rebuild(self.entries(), self.hashes(), capacity_for(self.used()));
    }

    /// [`get`](Self::get), for a caller that does not know the form of the keys.
    pub fn look_up(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<Option<Value<'a>>> {
        match self.shape.keys {
            KeyForm::Word | KeyForm::Plain => self.get::<PlainKeys>(call, key),
            KeyForm::String => self.get::<StringKeys>(call, key),
            KeyForm::Mixed => self.get::<MixedKeys>(call, key),
            KeyForm::Any => self.get::<AnyKeys>(call, key),
        }
    }

    /// Whether it cannot change.
    #[inline(always)]
    pub fn is_frozen(self) -> bool {
        has_flag(self.word, flag::FROZEN)
    }

    /// Makes every later change an error.
    pub fn freeze(self) {
        set_flag(self.word, flag::FROZEN, true);
    }

    #[inline(always)]
    fn edit(self, call: &mut Call<'a>) -> Outcome {
        if self.is_frozen() { Err(call.frozen("map")) } else { Ok(()) }
    }

    /// Gives `key` a value. Neither lies in this map.
    #[inline(always)]
    pub fn set<K: Keys>(self, call: &mut Call<'a>, key: Value<'a>, value: Value<'a>) -> Outcome {
        debug_assert!(value.ty == self.shape.item);
        self.edit(call)?;
        let hash = self.hash::<K>(call, key);
        let entry = match self.find::<K>(call, key, hash)? {
            Found::At(_, entry) => {
                if call.marking != 0 && self.shape.item_has_references {
                    call.drop_references(entry, self.shape);
                }
                entry
            }
            Found::Absent => {
                let entry = self.append(call, hash)?;
                copy(self.split(entry).0.words, key.words);
                entry
            }
        };
        copy(self.split(entry).1.words, value.words);
        Ok(())
    }

    /// Adds an entry, whose key and value the caller writes before anything may collect.
    #[inline(never)]
    fn append(self, call: &mut Call<'a>, hash: u32) -> Outcome<&'a [Cell<u64>]> {
        let head = self.head();
        if head.used == head.capacity {
            self.make_room(call, self.len() + self.len() / 2 + 1)?;
        }
        let number = self.used();
        head.used.update(|used| used + 1);
        head.len.update(|len| len + 1);
        head.last_stamp.update(|stamp| stamp + 2 * DEAD);
        self.hashes()[number].set(hash);
        self.index().insert(hash, number);
        let entry = self.entry(number);
        entry[0].set(head.last_stamp.get());
        Ok(entry)
    }

    /// Removes `key`, and tells whether it was there.
    #[inline(always)]
    pub fn remove<K: Keys>(self, call: &mut Call<'a>, key: Value<'a>) -> Outcome<bool> {
        self.edit(call)?;
        let hash = self.hash::<K>(call, key);
        let Found::At(at, entry) = self.find::<K>(call, key, hash)? else { return Ok(false) };
        self.remove_entry(call, at, entry);
        Ok(true)
    }

    #[inline(never)]
    fn remove_entry(self, call: &mut Call<'a>, at: usize, entry: &[Cell<u64>]) {
        let head = self.head();
        call.drop_references(entry, self.shape);
        entry[0].update(|stamp| stamp | DEAD);
        self.shape.references.iter().for_each(|&offset| entry[offset as usize].set(0));
        let moved = self.index().remove(at, self.hashes());
        if moved > FREE_PROBES {
            call.spend(8 * moved);
        }
        head.len.update(|len| len - 1);
        let is_dead = |number| self.entry(number)[0].get() & DEAD != 0;
        head.first.set(
            (head.first.get() as usize..self.used())
                .find(|&number| !is_dead(number))
                .unwrap_or(self.used()) as u32,
        );
        if self.used() > 8 * self.len() + 32 {
            let capacity = capacity_for(4 * self.len()).min(head.capacity.get() as usize);
            self.rebuild(self.entries(), self.hashes(), capacity);
        }
    }

    /// Removes every entry. The buffer stays.
    pub fn clear(self, call: &mut Call<'a>) -> Outcome {
        self.edit(call)?;
        if self.used() > 0 {
            call.drop_references(self.entries(), self.shape);
            self.rebuild(&[], &[], capacity_for(self.used()));
        }
        Ok(())
    }

    /// Drops the dead entries, and sizes the index for `len` entries.
    #[cold]
    fn make_room(self, call: &mut Call<'a>, len: usize) -> Outcome {
        let capacity = capacity_for(len);
        let (entries, hashes) =
            (self.entries(), if self.used() == 0 { &[] } else { self.hashes() });
        if capacity > self.head().room.get() as usize {
            self.replace_buffer(call, capacity)?;
        }
        self.rebuild(entries, hashes, capacity);
        Ok(())
    }

    /// Installs a new buffer, which the caller rebuilds before anything may collect.
    fn replace_buffer(self, call: &mut Call<'a>, room: usize) -> Outcome {
        let head = self.head();
        let stride = 8 * self.words;
        if room > (MAX_OBJECT_BYTES - HEADER_BYTES) / (stride + INDEX_BYTES) {
            return Err(call.too_large("a map", self.len() as u128 + 1, "entries"));
        }
        let buffer = call.allocate(BUFFER, HEADER_BYTES + room * (stride + INDEX_BYTES))?;
        call.pin_buffer(head.buffer());
        head.entries.set(buffer + HEADER_BYTES as u64);
        head.index.set(head.entries.get() + (room * (stride + size_of::<u32>())) as u64);
        head.room.set(room as u32);
        Ok(())
    }

    /// Makes the live ones of `entries`, which may be its own, all that it holds.
    fn rebuild(self, entries: &[Cell<u64>], hashes: &[Cell<u32>], capacity: usize) {
        let (head, words) = (self.head(), self.words);
        assert!(capacity <= head.room.get() as usize);
        head.capacity.set(capacity as u32);
        head.bits.set(capacity.ilog2() + 1);
        head.used.set(capacity as u32);
        let (index, new_hashes, new_entries) = (self.index(), self.hashes(), self.entries());
        index.slots.iter().for_each(|slot| slot.set(0));
        let mut len = 0;
        for (entry, hash) in entries.chunks_exact(words).zip(hashes) {
            if entry[0].get() & DEAD == 0 {
                new_entries[len * words..]
                    .iter()
                    .zip(entry)
                    .for_each(|(to, from)| to.set(from.get()));
                new_hashes[len].set(hash.get());
                index.insert(hash.get(), len);
                len += 1;
            }
        }
        head.first.set(0);
        head.used.set(len as u32);
        head.len.set(len as u32);
    }
}

fn capacity_for(len: usize) -> usize {
    len.next_power_of_two().max(LEAST_CAPACITY)
}

impl<'a> Call<'a> {
    /// A new, empty map of type `ty`.
    #[inline]
    pub fn new_map(&mut self, ty: TypeId) -> Outcome<Map<'a>> {
        let shape = self.program.shape(ty);
        assert!(shape.form == Form::Map);
        let word = self.allocate_zeroed(ty, size_of::<MapHead>())?;
        Ok(Map { word, shape, words: shape.words, key_words: shape.key_words })
    }

    /// A new map with the entries of `map`.
    pub fn copy_map(&mut self, map: Map<'a>) -> Outcome<Map<'a>> {
        self.charge(map.bytes())?;
        // SAFETY: it is a live map.
        let copy = self.new_map(unsafe { (*pointer::<Header>(map.word)).ty })?;
        if map.len() > 0 {
            let capacity = capacity_for(map.len());
            copy.replace_buffer(self, capacity)?;
            copy.rebuild(map.entries(), map.hashes(), capacity);
            copy.head().last_stamp.set(map.head().last_stamp.get());
        }
        Ok(copy)
    }
}

//! Arrays: a head, and elements that lie after it or in a buffer that only this array owns.

use std::cell::Cell;
use std::ops::Range;

use symbel_bytecode::TypeId;

use super::value::{cells, copy, has_flag, set_flag};
use super::{BUFFER, Call, Span, Str, Value, flag, pointer};
use crate::abi::{ArrayHead, CLASS_SIZES, HEADER_BYTES, inline_array, size_class};
use crate::error::{Failed, Outcome};
use crate::heap::MAX_OBJECT_BYTES;
use crate::program::{Form, Program, Shape};

const HEAD: usize = size_of::<ArrayHead>();

impl ArrayHead {
    /// The buffer of an array, unless it holds its elements itself.
    ///
    /// # Safety
    ///
    /// `array` is a live array.
    #[inline]
    pub(crate) unsafe fn buffer(array: u64) -> Option<u64> {
        // SAFETY: as the caller promises.
        let data = unsafe { (*pointer::<ArrayHead>(array)).data };
        (data != array + HEAD as u64).then(|| data - HEADER_BYTES as u64)
    }
}

/// An array object.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    word: u64,
    pub(super) shape: &'a Shape,
}

/// An array that is not frozen.
#[derive(Clone, Copy)]
pub struct ArrayMut<'a>(Array<'a>);

impl<'a> Array<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is an array of this program that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64, program: &'a Program) -> Array<'a> {
        // SAFETY: as the caller promises.
        Array { word, shape: program.shape(unsafe { (*pointer::<ArrayHead>(word)).header.ty }) }
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.word
    }

    #[inline(always)]
    fn with_head<R>(self, action: impl FnOnce(&mut ArrayHead) -> R) -> R {
        // SAFETY: it is a live array, and no action reaches another view of it.
        action(unsafe { &mut *pointer(self.word) })
    }

    /// Its type.
    pub fn ty(self) -> TypeId {
        self.with_head(|head| head.header.ty)
    }

    /// The type of its elements.
    pub fn item_type(self) -> TypeId {
        self.shape.item
    }

    /// How many elements it has.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.with_head(|head| head.len as usize)
    }

    /// The size of `count` elements.
    #[inline(always)]
    pub fn bytes(self, count: usize) -> usize {
        8 * self.shape.words * count
    }

    /// The words of some elements, which lie within its length.
    #[inline(always)]
    pub(super) fn elements(self, range: Range<usize>) -> &'a [Cell<u64>] {
        assert!(range.start <= range.end && range.end <= self.len());
        let start = self.with_head(|head| head.data) + self.bytes(range.start) as u64;
        // SAFETY: they lie in its storage, which a call pins if it replaces it.
        unsafe { cells(start, (range.end - range.start) * self.shape.words) }
    }

    /// Copies of the words of some elements, which lie within its length.
    #[inline(always)]
    pub fn words(self, range: Range<usize>) -> impl ExactSizeIterator<Item = u64> {
        self.elements(range).iter().map(Cell::get)
    }

    /// The element at `index`, which lies within its length.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value<'a> {
        Value { ty: self.shape.item, words: self.elements(index..index + 1) }
    }

    /// Each element.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Value<'a>> {
        let ty = self.shape.item;
        self.elements(0..self.len())
            .chunks_exact(self.shape.words)
            .map(move |words| Value { ty, words })
    }

    /// Each element of an array of strings.
    #[inline(always)]
    pub fn strings(self) -> impl Iterator<Item = Str<'a>> {
        assert!(self.shape.item == TypeId::STRING);
        // SAFETY: each element is a string, which the array keeps alive.
        self.elements(0..self.len()).iter().map(|word| unsafe { Str::new(word.get()) })
    }

    /// Whether it cannot change.
    #[inline(always)]
    pub fn is_frozen(self) -> bool {
        has_flag(self.word, flag::FROZEN)
    }

    /// Makes every later change an error.
    pub fn freeze(self) {
        set_flag(self.word, flag::FROZEN, true);
        self.with_head(|head| (head.writable, head.capacity) = (0, 0));
    }

    /// The means to change it. Fails if it is frozen.
    #[inline(always)]
    pub fn edit(self, call: &mut Call<'a>) -> Outcome<ArrayMut<'a>> {
        if self.is_frozen() { Err(call.frozen("array")) } else { Ok(ArrayMut(self)) }
    }
}

impl<'a> ArrayMut<'a> {
    /// The array.
    #[inline(always)]
    pub fn done(self) -> Array<'a> {
        self.0
    }

    #[inline(always)]
    fn set_len(self, len: usize) {
        self.0.with_head(|head| (head.len, head.writable) = (len as u64, len as u64));
    }

    /// Adds `count` elements, which the caller fills in before anything may collect.
    #[inline(always)]
    fn lengthen(self, call: &mut Call<'a>, count: usize) -> Outcome<&'a [Cell<u64>]> {
        let len = self.0.len();
        self.reserve(call, count)?;
        self.set_len(len + count);
        Ok(self.0.elements(len..len + count))
    }

    /// Makes room for `count` more elements.
    #[inline(always)]
    pub fn reserve(self, call: &mut Call<'a>, count: usize) -> Outcome {
        let (len, capacity) = self.0.with_head(|head| (head.len, head.capacity));
        if count as u64 <= capacity - len {
            return Ok(());
        }
        let capacity = self.next_capacity(call, len + count as u64)?;
        self.move_to_buffer(call, capacity)
    }

    fn next_capacity(self, call: &mut Call<'a>, needed: u64) -> Outcome<usize> {
        const SMALL: u64 = 1 << 20;
        let (capacity, stride) = (self.0.with_head(|head| head.capacity), self.0.bytes(1) as u64);
        let least = if stride <= 128 { 4 } else { 1 };
        if capacity.max(needed).saturating_mul(stride) < SMALL {
            return Ok((2 * capacity).max(needed).max(least) as usize);
        }
        let most = most_elements(self.0.shape) as u64;
        if needed > most {
            return Err(call.too_large("an array", needed.into(), "elements"));
        }
        Ok((capacity + capacity / 2).clamp(needed, most) as usize)
    }

    #[inline(never)]
    fn move_to_buffer(self, call: &mut Call<'a>, capacity: usize) -> Outcome {
        let stride = self.0.bytes(1);
        let bytes = HEADER_BYTES + capacity * stride;
        let bytes = size_class(bytes).map_or(bytes, |class| CLASS_SIZES[class].into());
        let data = call.allocate(BUFFER, bytes)? + HEADER_BYTES as u64;
        let old = self.0.elements(0..self.0.len());
        // SAFETY: the new buffer has room for the elements, and the array is live.
        unsafe {
            copy(cells(data, old.len()), old);
            call.pin_buffer(ArrayHead::buffer(self.0.word));
        }
        let capacity = (bytes - HEADER_BYTES) as u32 / stride as u32;
        self.0.with_head(|head| (head.data, head.capacity) = (data, capacity.into()));
        Ok(())
    }

    /// Makes room for one more element, and may free the old storage at once.
    ///
    /// # Safety
    ///
    /// Nothing borrows its elements.
    pub unsafe fn grow(self, call: &mut Call<'a>) -> Outcome {
        let capacity = self.next_capacity(call, self.0.len() as u64 + 1)?;
        // SAFETY: the array keeps its buffer alive and is its only holder.
        unsafe {
            match ArrayHead::buffer(self.0.word).filter(|&buffer| has_flag(buffer, flag::LARGE)) {
                Some(buffer) if self.0.with_head(|head| head.capacity) < capacity as u64 => {
                    let buffer = call.grow_large(buffer, HEADER_BYTES + self.0.bytes(capacity))?;
                    let data = buffer + HEADER_BYTES as u64;
                    self.0.with_head(|head| (head.data, head.capacity) = (data, capacity as u64));
                    Ok(())
                }
                _ => self.move_to_buffer(call, capacity),
            }
        }
    }

    /// Appends a value.
    #[inline(always)]
    pub fn push(self, call: &mut Call<'a>, item: Value<'_>) -> Outcome {
        assert!(item.ty == self.0.shape.item);
        copy(self.lengthen(call, 1)?, item.words);
        Ok(())
    }

    /// Appends whole elements, whose words are those of values of its item type.
    pub(super) fn push_words(self, call: &mut Call<'a>, words: &[Cell<u64>]) -> Outcome {
        copy(self.lengthen(call, words.len() / self.0.shape.words)?, words);
        Ok(())
    }

    /// Appends whole elements that come from outside the heap.
    ///
    /// # Safety
    ///
    /// The words are those of values of its item type, whose objects stay alive meanwhile.
    pub unsafe fn push_checked(self, call: &mut Call<'a>, words: &[Cell<u64>]) -> Outcome {
        self.push_words(call, words)
    }

    /// Appends `count` copies of a value.
    pub fn push_copies(self, call: &mut Call<'a>, item: Value<'_>, count: usize) -> Outcome {
        assert!(item.ty == self.0.shape.item);
        let added = self.lengthen(call, count)?;
        match item.words {
            [word] => {
                let word = word.get();
                added.iter().for_each(|cell| cell.set(word));
            }
            words => added.chunks_exact(words.len()).for_each(|element| copy(element, words)),
        }
        Ok(())
    }

    /// Appends to an array of integers or words.
    #[inline(always)]
    pub fn push_scalar(self, call: &mut Call<'a>, word: u64) -> Outcome {
        assert!(matches!(self.0.shape.item, TypeId::INT | TypeId::WORD));
        self.lengthen(call, 1)?[0].set(word);
        Ok(())
    }

    /// Appends a new string, whose fuel is spent already, to an array of strings.
    #[inline(always)]
    pub fn push_string(self, call: &mut Call<'a>, span: Span<'_>) -> Outcome {
        assert!(self.0.shape.item == TypeId::STRING);
        self.reserve(call, 1)?;
        let string = call.loose_string(span.len(), |writer| writer.push(span))?;
        self.0.with_head(|head| {
            // SAFETY: there is room for one more element, which is one word.
            unsafe { pointer::<u64>(head.data).add(head.len as usize).write(string) };
            head.len += 1;
            head.writable = head.len;
        });
        Ok(())
    }

    /// Appends some elements of an array of the same type, which may be itself.
    #[inline]
    pub fn extend(self, call: &mut Call<'a>, other: Array<'a>, range: Range<usize>) -> Outcome {
        assert!(other.shape.item == self.0.shape.item && range.end <= other.len());
        copy(self.lengthen(call, range.len())?, other.elements(range));
        Ok(())
    }

    /// Replaces the element at `index`.
    pub fn set(self, call: &mut Call<'a>, index: usize, item: Value<'_>) {
        assert!(item.ty == self.0.shape.item);
        let element = self.0.elements(index..index + 1);
        call.drop_references(element, self.0.shape);
        copy(element, item.words);
    }

    /// Puts a value, which is not one of its elements, before the element at `index`.
    pub fn insert(self, call: &mut Call<'a>, index: usize, item: Value<'_>) -> Outcome {
        let len = self.0.len();
        self.push(call, item)?;
        self.settle(call);
        copy(self.0.elements(index + 1..len + 1), self.0.elements(index..len));
        copy(self.0.elements(index..index + 1), item.words);
        Ok(())
    }

    /// Removes the element at `index`, and moves the last into its place. Gives the removed one, which
    /// is good until the array changes or anything is allocated.
    #[inline(always)]
    pub fn swap_remove(self, call: &mut Call<'a>, index: usize) -> Value<'a> {
        let len = self.0.len();
        let (element, last) = (self.0.elements(index..index + 1), self.0.elements(len - 1..len));
        call.drop_references(element, self.0.shape);
        element.iter().zip(last).for_each(|(a, b)| a.set(b.replace(a.get())));
        self.set_len(len - 1);
        Value { ty: self.0.shape.item, words: last }
    }

    /// As [`swap_remove`](Self::swap_remove), but the rest keep their order.
    pub fn remove(self, call: &mut Call<'a>, index: usize) -> Value<'a> {
        let len = self.0.len();
        let element = self.0.elements(index..index + 1);
        call.drop_references(element, self.0.shape);
        let removed = smallvec::SmallVec::<[Cell<u64>; 16]>::from(element);
        copy(self.0.elements(index..len - 1), self.0.elements(index + 1..len));
        let last = self.0.elements(len - 1..len);
        copy(last, &removed);
        self.set_len(len - 1);
        Value { ty: self.0.shape.item, words: last }
    }

    /// Removes the elements from `len` on.
    #[inline]
    pub fn truncate(self, call: &mut Call<'a>, len: usize) {
        call.drop_references(self.0.elements(len..self.0.len()), self.0.shape);
        self.set_len(len);
    }

    /// Exchanges each pair of elements in turn.
    #[inline]
    pub fn permute(self, call: &mut Call<'a>, pairs: impl Iterator<Item = (usize, usize)>) {
        self.settle(call);
        let (all, words) = (self.0.elements(0..self.0.len()), self.0.shape.words);
        if words == 1 {
            return pairs.for_each(|(a, b)| all[a].set(all[b].replace(all[a].get())));
        }
        for (a, b) in pairs {
            let (a, b) = (&all[a * words..][..words], &all[b * words..][..words]);
            a.iter().zip(b).for_each(|(a, b)| a.set(b.replace(a.get())));
        }
    }

    /// Lets elements move towards the end.
    fn settle(self, call: &mut Call<'a>) {
        // SAFETY: the array is live and has this shape.
        unsafe { call.heap.marker.settle(self.0.word, self.0.shape) };
    }
}

fn most_elements(shape: &Shape) -> usize {
    (MAX_OBJECT_BYTES - HEADER_BYTES) / 8 / shape.words
}

impl<'a> Call<'a> {
    /// A new, empty array of type `ty` with room for `capacity` elements.
    #[inline]
    pub fn new_array(&mut self, ty: TypeId, capacity: u64) -> Outcome<ArrayMut<'a>> {
        let shape = self.program.shape(ty);
        assert!(shape.form == Form::Array);
        let inline = inline_array(shape.words as u32, capacity);
        if inline.is_none() && capacity > most_elements(shape) as u64 {
            return Err(self.too_large("an array", capacity.into(), "elements"));
        }
        let (bytes, room) =
            inline.map_or((HEAD, 0), |(class, room)| (CLASS_SIZES[class].into(), room));
        let array = ArrayMut(Array { word: self.allocate_pinned(ty, bytes)?, shape });
        array.set_len(0);
        array.0.with_head(|head| (head.capacity, head.data) = (room, array.0.word + HEAD as u64));
        if inline.is_none() {
            array.move_to_buffer(self, capacity as usize)?;
        }
        Ok(array)
    }

    /// As [`new_array`](Self::new_array), for a number that a script gave.
    #[inline]
    pub fn new_array_of(&mut self, ty: TypeId, capacity: i64) -> Outcome<ArrayMut<'a>> {
        match u64::try_from(capacity) {
            Ok(capacity) => self.new_array(ty, capacity),
            Err(_) => Err(self.fail(format_args!("cannot make an array of {capacity} elements"))),
        }
    }

    /// A new array with some elements of `array`.
    pub fn copy_array(&mut self, array: Array<'a>, range: Range<usize>) -> Outcome<Array<'a>> {
        self.charge(array.bytes(range.len()))?;
        let copy = self.new_array(array.ty(), range.len() as u64)?;
        copy.extend(self, array, range)?;
        Ok(copy.done())
    }

    /// Fails for a change of a frozen container.
    #[cold]
    pub fn frozen(&mut self, what: &str) -> Failed {
        self.fail(format_args!(
            "cannot change this {what}: it belongs to a constant; change a `copy()` of it"
        ))
    }
}

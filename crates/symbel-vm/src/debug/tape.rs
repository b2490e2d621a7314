//! The log of all that reaches a script from outside, as words.
//!
//! Objects are named by their handles, which a replay gives out in the same order. So each record holds
//! how many handles there were before it, and the end of a scope needs no record.

use std::any::Any;

/// What a record stands for, with its numbers and then its slots or text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Act {
    /// (function), arguments
    Call,
    Initialise,
    /// A function of the host has returned these results.
    Return,
    /// A function of the host has failed with the next answer.
    Fail,
    /// The environment has given the next answer.
    Answer,
    /// The environment has answered with nothing but success.
    Done,
    /// (handle, index of the root)
    Root,
    /// (index of the root)
    Local,
    /// text
    NewString,
    /// text
    Word,
    /// (type, capacity)
    NewArray,
    /// (array, start, count of elements, count of slots)
    ArrayRead,
    /// (array, index), value
    ArraySet,
    /// (array, count), values
    ArrayExtend,
    /// (type)
    NewMap,
    /// (map, words of the key), key and value
    MapSet,
    /// (map, the cursor's two words, counts of slots for the key and the value)
    MapNext,
    /// (type), fields
    NewObject,
    /// (object, count of slots)
    Fields,
    /// (object), fields
    SetFields,
    /// (type)
    NewHost,
    /// (global, symbol, count of slots)
    Global,
    /// (global, symbol), value
    SetGlobal,
}

impl Act {
    const ALL: [Act; 23] = {
        use Act::*;
        [
            Call,
            Initialise,
            Return,
            Fail,
            Answer,
            Done,
            Root,
            Local,
            NewString,
            Word,
            NewArray,
            ArrayRead,
            ArraySet,
            ArrayExtend,
            NewMap,
            MapSet,
            MapNext,
            NewObject,
            Fields,
            SetFields,
            NewHost,
            Global,
            SetGlobal,
        ]
    };
}

/// The bits of each of the two counts in a record's first word.
const COUNT_BITS: u32 = 28;

/// A stretch of the log.
#[derive(Default)]
pub struct Tape {
    words: Vec<u64>,
    answers: Vec<Box<dyn Any + Send>>,
    answer_bytes: usize,
}

/// A place on a tape.
#[derive(Clone, Copy, Default)]
pub struct Head {
    word: usize,
    answer: usize,
}

/// One record, as it is read.
pub struct Record {
    pub act: Act,
    pub handles: usize,
    pub words: Vec<u64>,
}

impl Tape {
    pub fn bytes(&self) -> usize {
        size_of::<u64>() * self.words.capacity() + self.answer_bytes
    }

    /// Adds a record, unless it is too large for one.
    pub fn write(&mut self, act: Act, handles: usize, parts: &[&[u64]]) -> bool {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        if (len | handles) >> COUNT_BITS != 0 {
            return false;
        }
        if self.words.capacity() - self.words.len() <= len {
            // Doubling would waste up to half of the budget.
            self.words.reserve_exact(len + 512 + self.words.len() / 8);
        }
        self.words.push(act as u64 | (handles as u64) << 8 | (len as u64) << (8 + COUNT_BITS));
        parts.iter().for_each(|part| self.words.extend_from_slice(part));
        true
    }

    /// Adds the answer that the next record refers to. It owns about `bytes`.
    pub fn keep<T: Any + Send>(&mut self, answer: T, bytes: usize) {
        self.answer_bytes += bytes + size_of::<T>() + 2 * size_of::<Box<dyn Any>>();
        self.answers.push(Box::new(answer));
    }

    pub fn read(&self, head: &mut Head) -> Option<Record> {
        let first = *self.words.get(head.word)?;
        let words = self.words[head.word + 1..][..(first >> (8 + COUNT_BITS)) as usize].to_vec();
        head.word += 1 + words.len();
        let handles = (first >> 8) as usize & ((1 << COUNT_BITS) - 1);
        Some(Record { act: Act::ALL[usize::from(first as u8)], handles, words })
    }

    pub fn answer<T: Any + Clone>(&self, head: &mut Head) -> Option<T> {
        head.answer += 1;
        self.answers.get(head.answer - 1)?.downcast_ref().cloned()
    }
}

/// The words of a record for `text`.
pub fn pack(text: &str) -> Vec<u64> {
    let mut words = vec![0; 1 + text.len().div_ceil(8)];
    words[0] = text.len() as u64;
    bytemuck::cast_slice_mut(&mut words[1..])[..text.len()].copy_from_slice(text.as_bytes());
    words
}

/// Undoes [`pack`].
pub fn unpack(words: &[u64]) -> &str {
    str::from_utf8(&bytemuck::cast_slice(&words[1..])[..words[0] as usize]).expect("it was text")
}

#[cfg(test)]
mod tests {
    use super::Act;

    #[test]
    fn acts_are_listed_in_the_order_of_their_numbers() {
        assert!(Act::ALL.iter().enumerate().all(|(number, &act)| act as usize == number));
        assert_eq!(Act::ALL.last(), Some(&Act::SetGlobal));
    }
}

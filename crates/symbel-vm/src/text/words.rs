//! Words: the program's literals, then those that the VM has made since. Only a rollback removes any.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::error::Outcome;
use crate::heap::Heap;
use crate::object::{Call, Word};
use crate::program::Program;

/// What the table holds for a word besides its letters, at worst.
const OVERHEAD: usize = 96;

/// The words that a VM has made. Checkpoints share them until the next is added.
#[derive(Clone, Default)]
pub struct Words(Arc<IndexSet<Arc<str>, FixedState>>);

impl Words {
    /// Becomes what it was at a checkpoint.
    pub fn return_to(&mut self, earlier: &Words, heap: &mut Heap) {
        if !Arc::ptr_eq(&self.0, &earlier.0) {
            let size = |words: &Words| words.0.iter().map(|word| word.len() + OVERHEAD).sum();
            heap.release(size(self));
            heap.reserve_again(size(earlier));
            *self = earlier.clone();
        }
    }

    /// The letters of a word, if it is in range.
    pub fn letters<'s>(&'s self, program: &'s Program, word: u64) -> Option<&'s str> {
        let index = usize::try_from(word).ok()?;
        let letters = program.words.get_index(index).map(|letters| &**letters);
        letters.or_else(|| Some(self.0.get_index(index - program.words.len())?))
    }
}

impl Call<'_> {
    /// The word with these letters, in lower case. May collect.
    pub fn intern(&mut self, letters: &str) -> Outcome<Word> {
        self.charge(letters.len())?;
        let mut letters = Cow::Borrowed(letters);
        // With no early exit, many bytes are tested at a time.
        let may_change = |byte: u8| byte.is_ascii_uppercase() | !byte.is_ascii();
        if letters.bytes().fold(false, |any, byte| any | may_change(byte)) {
            self.make_room(2 * letters.len())?;
            letters = Cow::Owned(letters.to_lowercase());
        }
        let literals = &self.program.words;
        let made = || Some(literals.len() + self.words.0.get_index_of(&*letters)?);
        let index = match literals.get_index_of(&*letters).or_else(made) {
            Some(index) => index,
            None => {
                self.reserve(letters.len() + OVERHEAD)?;
                literals.len() + Arc::make_mut(&mut self.words.0).insert_full(letters.into()).0
            }
        };
        Ok(Word(index as u64))
    }
}

//! Words: the program's literals, then those that the VM has made since. None is ever removed.

use std::borrow::Cow;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::error::Outcome;
use crate::object::{Call, Word};
use crate::program::Program;

/// What the table holds for a word besides its letters, at worst.
const OVERHEAD: usize = 96;

/// The words that a VM has made.
#[derive(Default)]
pub struct Words(IndexSet<Box<str>, FixedState>);

impl Words {
    /// The letters of a word, if it is in range.
    pub fn letters<'s>(&'s self, program: &'s Program, word: u64) -> Option<&'s str> {
        let index = usize::try_from(word).ok()?;
        let letters = program.words.get_index(index);
        Some(letters.or_else(|| self.0.get_index(index - program.words.len()))?)
    }
}

impl Call<'_> {
    /// The word with these letters, in lower case. May collect.
    pub fn intern(&mut self, letters: &str) -> Outcome<Word> {
        self.charge(letters.len())?;
        let mut letters = Cow::Borrowed(letters);
        if letters.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii()) {
            self.make_room(2 * letters.len())?;
            letters = Cow::Owned(letters.to_lowercase());
        }
        let literals = &self.program.words;
        let made = || Some(literals.len() + self.words.0.get_index_of(&*letters)?);
        let index = match literals.get_index_of(&*letters).or_else(made) {
            Some(index) => index,
            None => {
                self.reserve(letters.len() + OVERHEAD)?;
                literals.len() + self.words.0.insert_full(letters.into()).0
            }
        };
        Ok(Word(index as u64))
    }
}

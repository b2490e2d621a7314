//! How the keys of a map are hashed and compared. Each form of key gets code of its own.

use std::cell::Cell;

use symbel_bytecode::{Kind, Layout, Module, Type, TypeId};

use super::{Call, Leaf, Leaves, Str, Value, View};
use crate::error::Outcome;

/// Which [`Keys`] serve a type of key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyForm {
    Word,
    String,
    Plain,
    Mixed,
    #[default]
    Any,
}

impl KeyForm {
    /// The form of keys with this layout.
    pub fn of(module: &Module, layout: &Layout) -> KeyForm {
        let is_plain = |kind: &Kind| match kind.referent() {
            Some(ty) => !matches!(module.types[ty.index()], Type::String | Type::Enum(_)),
            None => *kind == Kind::Int,
        };
        match &layout.leaves[..] {
            [Kind::STRING] => KeyForm::String,
            [only] if is_plain(only) => KeyForm::Word,
            leaves if leaves.iter().all(is_plain) => KeyForm::Plain,
            leaves if leaves.iter().all(|leaf| is_plain(leaf) || is_string(leaf)) => KeyForm::Mixed,
            _ => KeyForm::Any,
        }
    }
}

#[inline(always)]
fn is_string(leaf: &Kind) -> bool {
    leaf.referent() == Some(TypeId::STRING)
}

/// Hashes and compares keys of one form. Neither may collect.
pub trait Keys {
    /// The form that it serves. [`KeyForm::Any`] serves every form.
    const FORM: KeyForm;

    /// The hash of `key`. All that serve a form agree on it.
    fn hash<'a>(call: &mut Call<'a>, key: Value<'a>) -> u32;

    /// Whether `stored` starts with the words of an equal key.
    fn matches<'a>(call: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool>;
}

/// What each word of a key is multiplied by, and then their mixture.
pub const HASH_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_mul(HASH_FACTOR);
    product ^ (product >> 32)
}

#[inline(always)]
pub(super) fn finish(hash: u64) -> u32 {
    (hash.wrapping_mul(HASH_FACTOR) >> 32) as u32
}

/// Keys that are one integer, or one object that is compared by identity.
pub struct WordKeys;

impl Keys for WordKeys {
    const FORM: KeyForm = KeyForm::Word;

    #[inline(always)]
    fn hash<'a>(_: &mut Call<'a>, key: Value<'a>) -> u32 {
        finish(mix(0, key.words[0].get()))
    }

    #[inline(always)]
    fn matches<'a>(_: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool> {
        Ok(key.words[0] == stored[0])
    }
}

/// Keys that are several such words.
pub struct PlainKeys;

impl Keys for PlainKeys {
    const FORM: KeyForm = KeyForm::Plain;

    #[inline(always)]
    fn hash<'a>(_: &mut Call<'a>, key: Value<'a>) -> u32 {
        finish(key.words().fold(0, mix))
    }

    #[inline(always)]
    fn matches<'a>(_: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool> {
        Ok(key.words.iter().zip(stored).all(|(a, b)| a == b))
    }
}

/// Keys that are strings.
pub struct StringKeys;

impl Keys for StringKeys {
    const FORM: KeyForm = KeyForm::String;

    #[inline(always)]
    fn hash<'a>(call: &mut Call<'a>, key: Value<'a>) -> u32 {
        // SAFETY: this form is chosen only for keys that are strings.
        let key = unsafe { Str::new(key.words[0].get()) };
        call.spend(key.len());
        key.hash()
    }

    #[inline(always)]
    fn matches<'a>(_: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool> {
        // SAFETY: likewise.
        let (key, stored) = unsafe { (Str::new(key.words[0].get()), Str::new(stored[0].get())) };
        Ok(key.word() == stored.word() || key.equals(stored))
    }
}

/// Keys of such words and of strings, which may be absent.
pub struct MixedKeys;

impl MixedKeys {
    /// Each leaf of `words`, as a string or else as a word. They start with a live key of `key`'s type.
    #[inline(always)]
    fn strings<'a>(
        call: &Call<'a>,
        key: Value<'a>,
        words: &'a [Cell<u64>],
    ) -> impl Iterator<Item = Result<Str<'a>, u64>> + use<'a> {
        let leaves = &call.program.module().layouts().value(key.ty).leaves;
        leaves.iter().zip(words).map(|(leaf, word)| match word.get() {
            // SAFETY: in this form each leaf is one word, and this one is a string.
            word @ 1.. if is_string(leaf) => Ok(unsafe { Str::new(word) }),
            word => Err(word),
        })
    }
}

impl Keys for MixedKeys {
    const FORM: KeyForm = KeyForm::Mixed;

    #[inline(always)]
    fn hash<'a>(call: &mut Call<'a>, key: Value<'a>) -> u32 {
        let words = Self::strings(call, key, key.words).map(|leaf| match leaf {
            Ok(string) => {
                call.spend(string.len());
                string.hash().into()
            }
            Err(word) => word,
        });
        finish(words.fold(0, mix))
    }

    #[inline(always)]
    fn matches<'a>(call: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool> {
        let mut pairs = Self::strings(call, key, key.words).zip(Self::strings(call, key, stored));
        Ok(pairs.all(|pair| match pair {
            (Ok(a), Ok(b)) => a.word() == b.word() || a.equals(b),
            (a, b) => a.err() == b.err(),
        }))
    }
}

/// Keys of any type. Strings and boxed enums count by content, floats by their bits, and other
/// objects by identity.
pub struct AnyKeys;

/// How many boxed enums go into a hash. A key can share parts, and so hold exponentially many.
const MOST_HASHED: usize = 1024;

impl Keys for AnyKeys {
    const FORM: KeyForm = KeyForm::Any;

    fn hash<'a>(call: &mut Call<'a>, key: Value<'a>) -> u32 {
        if key.as_string().is_some() {
            return StringKeys::hash(call, key);
        }
        let mut pending: Vec<Leaves<'a>> = Vec::new();
        let (mut next, mut hash, mut room) = (Some(key.leaves(call.program)), 0, MOST_HASHED);
        while let Some(leaves) = next {
            call.spend(64 * pending.len().min(1) + 8 * leaves.words.len());
            for leaf in leaves.iter() {
                let word = match leaf {
                    Leaf::Int(value) => value as u64,
                    Leaf::Float(value) => value.to_bits(),
                    Leaf::Vector([x, y, ..], _) => bytemuck::cast([x, y]),
                    Leaf::Reference(None) => 0,
                    Leaf::Reference(Some(object)) => match object.view(call.program) {
                        View::String(string) => {
                            call.spend(string.len());
                            string.hash().into()
                        }
                        View::Record(body) if call.program.shape(object.ty()).is_enum => {
                            pending.extend((room > 0).then_some(body));
                            room = room.saturating_sub(1);
                            1
                        }
                        _ => object.word(),
                    },
                };
                hash = mix(hash, word);
            }
            next = pending.pop();
        }
        finish(hash)
    }

    fn matches<'a>(call: &mut Call<'a>, key: Value<'a>, stored: &'a [Cell<u64>]) -> Outcome<bool> {
        call.equal_keys(key, Value { ty: key.ty, words: &stored[..key.words.len()] })
    }
}

//! Numbers, truth values, strings and words.

use symbel_bytecode::TypeId;

use super::budget::Level;
use super::{FromScript, ToScript, Value, described_as, error, spelled};
use crate::{Outcome, Scope};

/// A `word`, by its letters. A script sees them in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(pub String);

/// Implements the traits for a type of one word, from an expression each way.
macro_rules! one_word {
    ($ty:ty, $spelling:literal, |$scope:pat_param, $word:ident| $read:expr, |$scope2:pat_param, $value:ident| $write:expr) => {
        impl Value for $ty {
            spelled!($spelling, 1);
        }

        impl FromScript for $ty {
            #[inline(always)]
            fn read<S>($scope: &mut Scope<'_, S>, _: TypeId, slots: &[u64]) -> Outcome<Self> {
                let $word = slots[0];
                Ok($read)
            }
        }

        impl ToScript for $ty {
            #[inline(always)]
            fn write<S>(self, $scope2: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
                let $value = self;
                slots[0] = $write;
                Ok(())
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        one_word!($ty, "int", |_, word| convert(word as i64, stringify!($ty))?, |_, value| convert::<_, i64>(value, "int")? as u64);
    )*};
}

#[inline(always)]
fn convert<A: TryInto<B> + Copy + std::fmt::Display, B>(value: A, name: &str) -> Outcome<B> {
    value.try_into().map_err(|_| error(format_args!("{value} does not fit in the type `{name}`")))
}

fn copy(text: &str) -> Outcome<String> {
    Level::spend(text.len() / 8).map(|()| text.to_owned())
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
one_word!(f64, "float", |_, word| f64::from_bits(word), |_, value| value.to_bits());
one_word!(f32, "float", |_, word| f64::from_bits(word) as f32, |_, value| f64::from(value)
    .to_bits());
one_word!(bool, "bool", |_, word| word != 0, |_, value| value.into());
one_word!(String, "string", |scope, word| copy(scope.string(word)?)?, |scope, value| scope
    .new_string(&value)?);
one_word!(
    Word,
    "word",
    |scope, word| Word(
        scope
            .letters(word)
            .ok_or_else(|| error(format_args!("there is no word {word}")))?
            .to_owned()
    ),
    |scope, value| scope.word(&value.0)?
);

impl Value for &str {
    described_as!(String);
}

impl ToScript for &str {
    fn write<S>(self, scope: &mut Scope<'_, S>, _: TypeId, slots: &mut [u64]) -> Outcome {
        slots[0] = scope.new_string(self)?;
        Ok(())
    }
}

impl Value for () {
    spelled!("void", 0);
}

impl FromScript for () {
    #[inline(always)]
    fn read<S>(_: &mut Scope<'_, S>, _: TypeId, _: &[u64]) -> Outcome {
        Ok(())
    }
}

impl ToScript for () {
    #[inline(always)]
    fn write<S>(self, _: &mut Scope<'_, S>, _: TypeId, _: &mut [u64]) -> Outcome {
        Ok(())
    }
}

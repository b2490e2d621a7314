//! The types of one call, as one program numbers them.

use smallvec::SmallVec;
use symbel_bytecode::{TypeId, Verified};

use crate::value::Fields;
use crate::{Outcome, Scope, ToScript};

/// The parameter and result types of a function, once they have been checked against the host's.
#[derive(Clone, Debug)]
pub struct Signature {
    params: SmallVec<[TypeId; 4]>,
    /// The type of the last result, or [`NO_RESULT`](Self::NO_RESULT).
    pub(crate) result: TypeId,
    /// How many slots a call needs.
    pub(crate) words: usize,
}

impl Signature {
    /// The type with which the result of a function that has none is read and written.
    pub const NO_RESULT: TypeId = TypeId(u32::MAX);

    pub(crate) fn new(module: &Verified, params: &[TypeId], results: &[TypeId]) -> Signature {
        let words = |types: &[TypeId]| {
            types.iter().map(|&ty| module.layouts().value(ty).words as usize).sum::<usize>()
        };
        let result = results.last().copied().unwrap_or(Self::NO_RESULT);
        Signature {
            params: SmallVec::from_slice(params),
            result,
            words: words(params).max(words(results)),
        }
    }

    /// The first parameter.
    #[inline(always)]
    pub fn params(&self) -> Fields<'_> {
        Fields::of_list(&self.params)
    }

    /// Writes the result.
    #[inline(always)]
    pub fn write_result<S: 'static>(
        &self,
        scope: &mut Scope<'_, S>,
        slots: &mut [u64],
        result: impl ToScript,
    ) -> Outcome {
        result.write(scope, self.result, slots)
    }
}

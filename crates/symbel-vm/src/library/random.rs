//! Random numbers. The language fixes the generator and each use of it, bit for bit.

use crate::error::Outcome;
use crate::object::Call;

/// The state of SplitMix64.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Random(pub(crate) u64);

impl Random {
    /// What each draw adds to the state.
    pub const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
    /// How the state is then mixed: each round folds in a shifted copy, and multiplies.
    pub const ROUNDS: [(u32, u64); 3] =
        [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

    #[inline]
    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Self::STEP);
        let round =
            |bits: u64, (shift, factor): (u32, u64)| (bits ^ (bits >> shift)).wrapping_mul(factor);
        Self::ROUNDS.into_iter().fold(self.0, round)
    }

    /// A number below `bound`.
    #[inline]
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.draw()) * u128::from(bound)) >> 64) as u64
    }
}

pub fn random(call: &mut Call<'_>) -> Outcome<f64> {
    Ok((call.random.draw() >> 11) as f64 / (1u64 << 53) as f64)
}

pub fn random_int(call: &mut Call<'_>, lo: i64, hi: i64) -> Outcome<i64> {
    if lo >= hi {
        return Err(
            call.fail(format_args!("cannot pick a random int from the empty range {lo}..{hi}"))
        );
    }
    Ok(lo.wrapping_add_unsigned(call.random.below(hi.abs_diff(lo))))
}

pub fn seed(call: &mut Call<'_>, n: i64) -> Outcome {
    call.random = Random(n as u64);
    Ok(())
}

//! Random numbers. The language fixes the generator and each use of it, bit for bit.

use crate::error::Outcome;
use crate::object::Call;

/// The state of SplitMix64.
#[derive(Clone, Copy, Default)]
pub struct Random(pub u64);

impl Random {
    #[inline]
    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number below `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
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

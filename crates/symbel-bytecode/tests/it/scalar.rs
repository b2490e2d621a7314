//! Arithmetic that takes a shorter way than the function whose results it must have.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use symbel_bytecode::scalar::{float_rem, sin_cos};

fn assert_is_fmod(a: f64, b: f64) {
    assert_eq!(float_rem(a, b).to_bits(), libm::fmod(a, b).to_bits(), "{a:e} % {b:e}");
}

#[test]
fn a_remainder_is_exact_at_the_edges() {
    let edges = [0.0, 5e-324, f64::MIN_POSITIVE, 0.1, 3.0, 67108864.0, f64::MAX, f64::INFINITY];
    let signed = || edges.into_iter().flat_map(|edge| [edge, -edge]).chain([f64::NAN]);
    signed().for_each(|a| signed().for_each(|b| assert_is_fmod(a, b)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_remainder_is_exact_near_a_multiple(bits: u64, count in 1..1u32 << 28, shift in 0..28) {
        let divisor = f64::from_bits(bits);
        let count = f64::from(count >> shift);
        let multiple = divisor * count;
        for dividend in [multiple.next_down(), multiple, multiple.next_up(), divisor * (count + 0.7)] {
            assert_is_fmod(dividend, divisor);
        }
    }

    #[test]
    fn a_sine_and_a_cosine_are_the_same_together(bits: u64, near in -2.0..2.0f64, power in -30..30) {
        for angle in [f64::from_bits(bits), near * 2f64.powi(power)] {
            let (together, apart) = (sin_cos(angle), (libm::sin(angle), libm::cos(angle)));
            prop_assert_eq!(format!("{together:?}"), format!("{apart:?}"));
        }
    }
}

//! Floats as Rust's `{:?}` and `{:.N}` write them.
//!
//! The numbers that games print most have few digits. Integer arithmetic gives those exactly, at a
//! fraction of the cost of the general algorithms, which do the rest.

use std::fmt::Write;

/// The most digits after the point that the exact value of a double has.
const MOST_DECIMALS: usize = 1074;

/// At most how many bytes [`push_float`] adds.
pub fn float_room(precision: Option<usize>) -> usize {
    precision.map_or(32, |precision| precision.saturating_add(320))
}

/// Adds `value`, with `precision` digits after the point or else as few as tell it from all others.
#[inline]
pub fn push_float(text: &mut String, value: f64, precision: Option<usize>) {
    match precision {
        Some(precision) => push_fixed(text, value, precision),
        None => push_shortest(text, value),
    }
}

/// Adds the lane of a vector, as [`push_float`] does a double.
pub fn push_lane(text: &mut String, value: f32, precision: Option<usize>) {
    match precision {
        Some(precision) => push_fixed(text, value.into(), precision),
        None => _ = write!(text, "{value:?}"),
    }
}

fn push_shortest(text: &mut String, value: f64) {
    // No two decimals of up to 15 digits round to the same double, so one that does is the shortest.
    let magnitude = value.abs();
    let mut scaled = (magnitude * 1e6 + 0.5) as u64;
    if (value == 0.0 || (1e-4..1e9).contains(&magnitude)) && scaled as f64 / 1e6 == magnitude {
        let mut decimals = 6;
        while decimals > 1 && scaled.is_multiple_of(10) {
            (scaled, decimals) = (scaled / 10, decimals - 1);
        }
        return push_scaled(text, value.is_sign_negative(), scaled, decimals);
    }
    let _ = write!(text, "{value:?}");
}

fn push_fixed(text: &mut String, value: f64, precision: usize) {
    if let Some(scaled) = scale(value, precision) {
        return push_scaled(text, value.is_sign_negative(), scaled, precision);
    }
    let decimals = precision.min(MOST_DECIMALS);
    let _ = write!(text, "{value:.decimals$}");
    if value.is_finite() {
        text.extend(std::iter::repeat_n('0', precision - decimals));
    }
}

/// The magnitude of `value` times 10 to the `decimals`, rounded half to even, if that is easy.
#[inline]
fn scale(value: f64, decimals: usize) -> Option<u64> {
    let bits = value.abs().to_bits();
    let factor = 10u64.checked_pow(u32::try_from(decimals).ok()?)?;
    if bits == 0 {
        return Some(0);
    }
    let shift = 1075u64.checked_sub(bits >> 52).filter(|shift| (1..128).contains(shift))?;
    let product = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * u128::from(factor);
    let (whole, rest) = (product >> shift, product << (128 - shift));
    u64::try_from(whole + u128::from(rest | (whole & 1) > 1 << 127)).ok()
}

#[inline]
fn push_scaled(text: &mut String, negative: bool, scaled: u64, decimals: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    if negative {
        text.push('-');
    }
    text.push_str(if whole.is_empty() { "0" } else { whole });
    if decimals > 0 {
        text.push('.');
        (fraction.len()..decimals).for_each(|_| text.push('0'));
        text.push_str(fraction);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn floats() -> impl Strategy<Value = f64> {
        prop_oneof![
            any::<u64>().prop_map(f64::from_bits),
            (any::<i32>(), 0..12).prop_map(|(digits, power)| f64::from(digits) / 10f64.powi(power)),
            (any::<i16>(), 0..12).prop_map(|(bits, power)| f64::from(bits) / 2f64.powi(power)),
            (any::<i64>(), 0..140).prop_map(|(bits, power)| bits as f64 / 2f64.powi(power)),
            prop::sample::select(vec![
                0.0,
                -0.0,
                1e-4,
                1e9,
                1e16,
                f64::NAN,
                f64::INFINITY,
                f64::MIN
            ]),
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn floats_read_as_in_rust(value in floats(), precision in prop_oneof![50 => 0..22usize, 1 => Just(1200)]) {
            for (precision, expected) in
                [(None, format!("{value:?}")), (Some(precision), format!("{value:.precision$}"))]
            {
                let mut text = String::new();
                push_float(&mut text, value, precision);
                prop_assert!(text.len() <= float_room(precision));
                prop_assert_eq!(text, expected);
            }
        }
    }
}

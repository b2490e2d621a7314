//! Random programs behave the same with and without the optimiser.
//!
//! `SYMBEL_PROGRAMS=20000` tries more of them.

use crate::generator::program;
use crate::{optimised, plain, run};

const AMPLE_FUEL: u64 = 200_000;

#[test]
fn output_errors_and_fuel_are_kept() {
    let count = std::env::var("SYMBEL_PROGRAMS").map_or(30, |count| count.parse().unwrap());
    for seed in 0..count {
        let source = program(seed);
        let before = plain(&source);
        let after = symbel_bytecode::verify(symbel_optimiser::optimise(before.clone()))
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{source}"));
        let expected = run(before.clone(), AMPLE_FUEL);
        assert_eq!(run(after.clone(), AMPLE_FUEL), expected, "seed {seed}\n{source}");
        let scant = expected.1 * (1 + seed % 7) / 8;
        assert_eq!(run(after, scant), run(before, scant), "seed {seed}, fuel {scant}\n{source}");
    }
}

#[test]
fn the_result_is_deterministic_and_can_be_optimised_again() {
    for seed in 0..4 {
        let module = plain(&program(seed));
        let once = optimised(module.clone());
        assert_eq!(*once, *optimised(module.clone()), "seed {seed}");
        assert_eq!(run(optimised(once), AMPLE_FUEL), run(module, AMPLE_FUEL), "seed {seed}");
    }
}

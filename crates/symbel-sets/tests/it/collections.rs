//! Bit sets and tables, on a set that fills more than two words.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;
use symbel_sets::{BitSet, Id, Set, Symbol, Table, set, symbol};

#[set]
struct Number(u32);

macro_rules! numbers {
    ($($tens:literal)*) => { $(numbers!($tens: 0 1 2 3 4 5 6 7 8 9);)* };
    ($tens:literal: $($units:literal)*) => {
        $(#[symbol] const _: Number = Number($tens * 10 + $units);)*
    };
}
numbers!(2 3 4 5 6 7 8 9 10 11 12 13 14 15);

fn both(ids: &[u32]) -> (BitSet<Number>, BTreeSet<&'static Symbol<Number>>) {
    let symbols = || ids.iter().map(|&id| Number::from_id(id).unwrap());
    (symbols().collect(), symbols().collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn bit_sets_agree_with_tree_sets(
        a in prop::collection::vec(1..=140u32, 0..12),
        b in prop::collection::vec(1..=140u32, 0..40),
    ) {
        let ((mut bits_a, mut tree_a), (bits_b, tree_b)) = (both(&a), both(&b));
        let results = [
            (&bits_a | &bits_b, &tree_a | &tree_b),
            (&bits_a & &bits_b, &tree_a & &tree_b),
            (&bits_a ^ &bits_b, &tree_a ^ &tree_b),
            (&bits_a - &bits_b, &tree_a - &tree_b),
            (!&bits_a, &Number::iter().collect() - &tree_a),
        ];
        for (bits, tree) in results {
            prop_assert!(bits.iter().eq(tree.iter().copied()));
            prop_assert_eq!((bits.len(), bits.is_empty()), (tree.len(), tree.is_empty()));
            prop_assert_eq!(bits.is_subset(&bits_b), tree.is_subset(&tree_b));
            prop_assert_eq!(bits.is_disjoint(&bits_b), tree.is_disjoint(&tree_b));
            prop_assert_eq!(bits, tree.into_iter().collect());
        }
        for symbol in tree_b {
            prop_assert_eq!(bits_a.contains(symbol), tree_a.contains(symbol));
            prop_assert_eq!(bits_a.insert(symbol.id()), tree_a.insert(symbol));
            prop_assert_eq!(bits_a.remove(symbol), tree_a.remove(symbol));
            prop_assert!(!bits_a.remove(symbol));
        }
        prop_assert_eq!(bits_a, tree_a.into_iter().collect());
    }
}

#[test]
fn tables_have_a_value_for_each_symbol() {
    let mut visited = Vec::new();
    let mut table = Table::<Number, u32>::from_fn(|number| {
        visited.push(number);
        number.0 * 2
    });
    assert!(Number::iter().eq(visited) && Number::count() == 140);
    assert!(Number::iter().eq(table.iter_mut().map(|(number, _)| number)));
    table.iter_mut().for_each(|(number, value)| *value += number.0);
    assert!(table.iter().all(|(number, &value)| value == number.0 * 3));
    let last = Id::new(140).unwrap();
    table[last] = 1;
    assert_eq!((table[last.symbol()], table.as_slice()[139]), (1, 1));
}

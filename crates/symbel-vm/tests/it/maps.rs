//! Maps against `IndexMap`, with a loop running through all their changes.

use indexmap::IndexMap;
use proptest::prelude::*;
use symbel_bytecode::{Native, Type};
use symbel_vm::{Scope, Stress};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Step {
    Set(u64),
    Remove(u64),
    /// Sets or removes the keys up to this one.
    SetMany(u64),
    RemoveMany(u64),
    Get(u64),
    Next,
    Clear,
    Copy,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let key = || prop_oneof![0..8u64, 0..100u64];
    let step = prop_oneof![
        20 => key().prop_map(Step::Set),
        15 => key().prop_map(Step::Remove),
        1 => (0..700u64).prop_map(Step::SetMany),
        1 => (0..700u64).prop_map(Step::RemoveMany),
        10 => key().prop_map(Step::Get),
        20 => Just(Step::Next),
        1 => Just(Step::Clear),
        1 => Just(Step::Copy),
    ];
    prop::collection::vec(step, 0..150)
}

/// The slots of key number `n`, in one of the four forms of key.
fn key(scope: &mut Scope<'_, ()>, form: usize, n: u64) -> Vec<u64> {
    let mut text = || scope.new_string(&format!("{n:width$}", width = n as usize % 24)).unwrap();
    match form {
        0 => vec![n << 32],
        1 => vec![text()],
        2 => vec![n / 4, n % 4],
        _ => vec![n % 2, text()],
    }
}

fn check(form: usize, stress: Stress, steps: Vec<Step>) {
    let mut builder = Builder::default();
    let mut pair = |second| builder.ty(Type::Struct(record("Key", &[("a", INT), ("b", second)])));
    let key_type = [INT, STRING, pair(INT), pair(STRING)][form];
    let map = builder.ty(Type::Map(key_type, STRING));
    let [maybe_key, maybe_value] = [key_type, STRING].map(|ty| builder.ty(Type::Optional(ty)));
    let array = builder.ty(Type::Array(STRING));
    let set = builder.native(Native::MapSet, &[map, key_type, STRING], &[]);
    let remove = builder.native(Native::MapRemove, &[map, key_type], &[BOOL]);
    let get = builder.native(Native::MapGet, &[map, key_type], &[maybe_value]);
    let next =
        builder.native(Native::MapNext, &[map, INT, INT], &[INT, INT, maybe_key, maybe_value]);
    let clear = builder.native(Native::MapClear, &[map], &[]);
    let copy = builder.native(Native::MapCopy, &[map], &[map]);
    let equals = builder.native(Native::Equals, &[map, map], &[BOOL]);
    let len = builder.native(Native::MapLen, &[map], &[INT]);
    let values = builder.native(Native::MapValues, &[map], &[array]);
    let (mut vm, mut state) = (builder.vm(stress), ());
    let mut outer = vm.scope(&mut state);
    let mut table = outer.new_map(map).unwrap();

    // Each entry of the model has the time of its insertion, by which the loop goes.
    let mut model = IndexMap::<u64, (usize, String)>::new();
    let (mut cursor, mut seen) = ([0, 0], 0);
    let steps = steps.into_iter().flat_map(|step| match step {
        Step::SetMany(count) => (0..count).map(Step::Set).collect(),
        Step::RemoveMany(count) => (0..count).map(Step::Remove).collect(),
        step => vec![step],
    });
    for (time, step) in (1..).zip(steps) {
        if let Step::Copy = step {
            let copied = call(&mut outer, copy, &[table])[0];
            assert_eq!(call(&mut outer, equals, &[table, copied])[0], 1);
            (table, cursor, seen) = (copied, [0, 0], 0);
        }
        let scope = &mut outer.nested();
        let args = |scope: &mut Scope<'_, ()>, n| [vec![table], key(scope, form, n)].concat();
        let text = |scope: &Scope<'_, ()>, handle| scope.string(handle).ok().map(str::to_owned);
        match step {
            Step::Set(n) => {
                let value = format!("{n} at {time}");
                let args = [args(scope, n), vec![scope.new_string(&value).unwrap()]].concat();
                call(scope, set, &args);
                model.entry(n).or_insert((time, String::new())).1 = value;
            }
            Step::Remove(n) => {
                let args = args(scope, n);
                assert_eq!(call(scope, remove, &args)[0] == 1, model.shift_remove(&n).is_some());
            }
            Step::Get(n) => {
                let args = args(scope, n);
                let found = call(scope, get, &args)[0];
                assert_eq!(text(scope, found), model.get(&n).map(|entry| entry.1.clone()));
            }
            Step::Next => {
                let slots = call(scope, next, &[table, cursor[0], cursor[1]]);
                let expected = model.values().find(|entry| entry.0 > seen).cloned();
                assert_eq!(slots[0] != 0, expected.is_some());
                (cursor, seen) =
                    ([slots[0], slots[1]], expected.as_ref().map_or(0, |entry| entry.0));
                assert_eq!(text(scope, slots[[4, 3, 5, 5][form]]), expected.map(|entry| entry.1));
            }
            Step::Clear => {
                call(scope, clear, &[table]);
                model.clear();
            }
            Step::Copy | Step::SetMany(_) | Step::RemoveMany(_) => {}
        }
        assert_eq!(call(scope, len, &[table])[0], model.len() as u64);
    }
    let values = call(&mut outer, values, &[table])[0];
    assert!(strings(&mut outer, values).iter().eq(model.values().map(|entry| &entry.1)));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_map_is_an_index_map(form in 0..4usize, stressed: bool, steps in steps()) {
        check(form, if stressed { Stress::Incremental } else { Stress::Off }, steps);
    }
}

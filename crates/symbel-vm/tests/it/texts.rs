//! The methods of `text` against those of `String`, and its use of memory and fuel.

use proptest::prelude::*;
use symbel_bytecode::{FuncId, Native, Type, TypeId};
use symbel_vm::{ErrorKind, Fuel, Limits, Root, Stress, Vm};

use crate::support::*;

const TEXT: TypeId = TypeId::TEXT;

/// A VM with one text.
struct Subject {
    vm: Vm,
    text: Root,
    functions: Vec<(Native, FuncId)>,
}

impl Subject {
    fn new(content: &str, stress: Stress) -> Subject {
        let mut builder = Builder::default();
        let offset = builder.ty(Type::Optional(INT));
        let rows: [(Native, &[TypeId], &[TypeId]); _] = [
            (Native::TextNew, &[STRING], &[TEXT]),
            (Native::TextByte, &[TEXT, INT], &[INT]),
            (Native::TextSlice, &[TEXT, INT, INT], &[STRING]),
            (Native::TextFind, &[TEXT, STRING, INT], &[offset]),
            (Native::TextInsert, &[TEXT, INT, STRING], &[]),
            (Native::TextAppend, &[TEXT, STRING], &[]),
            (Native::TextErase, &[TEXT, INT, INT], &[]),
            (Native::TextReplace, &[TEXT, STRING, STRING], &[]),
            (Native::TextClear, &[TEXT], &[]),
            (Native::Equals, &[TEXT, TEXT], &[BOOL]),
        ];
        let functions = rows.map(|row| (row.0, builder.native(row.0, row.1, row.2))).to_vec();
        let (mut vm, mut state) = (builder.vm(stress), ());
        let mut scope = vm.scope(&mut state);
        let content = scope.new_string(content).unwrap();
        let text = call(&mut scope, functions[0].1, &[content])[0];
        let text = scope.root(text).unwrap();
        drop(scope);
        Subject { vm, text, functions }
    }

    fn function(&self, native: Native) -> FuncId {
        self.functions.iter().find(|known| known.0 == native).unwrap().1
    }

    /// Calls a method. Its offsets come before its strings, but for `find`.
    fn run(&mut self, native: Native, at: &[usize], strings: &[&str]) -> Result<u64, ErrorKind> {
        let (function, mut state) = (self.function(native), ());
        let mut scope = self.vm.scope(&mut state);
        let mut slots = vec![scope.local(&self.text).unwrap()];
        slots.extend(at.iter().map(|&at| at as u64));
        for string in strings {
            slots.push(scope.new_string(string).map_err(|error| error.kind())?);
        }
        if native == Native::TextFind {
            slots.swap(1, 2);
        }
        scope.call(function, &mut slots).map_err(|error| error.kind())?;
        Ok(if native == Native::TextFind { slots[0] + slots[1] } else { slots[0] })
    }

    /// Checks the content by printing, slicing, and comparing with a text of other chunks.
    fn expect(&mut self, expected: &str) {
        let [new, slice, equals] =
            [Native::TextNew, Native::TextSlice, Native::Equals].map(|row| self.function(row));
        let mut state = ();
        let scope = &mut self.vm.scope(&mut state);
        let text = scope.local(&self.text).unwrap();
        assert!(scope.display(TEXT, &[text]).unwrap() == expected);
        let start = expected.floor_char_boundary(expected.len() / 3);
        let end = expected.floor_char_boundary(expected.len() / 8 * 7).max(start);
        let part = call_for_string(scope, slice, &[text, start as u64, end as u64]);
        assert!(part == expected[start..end]);
        let changed = [&expected[..end], "?", &expected[expected.ceil_char_boundary(end + 1)..]];
        for other in [expected, &changed.concat()] {
            let content = scope.new_string(other).unwrap();
            let copy = call(scope, new, &[content])[0];
            assert_eq!(call(scope, equals, &[text, copy])[0] == 1, other == expected);
        }
    }
}

/// Few letters, so that patterns match often, and wide ones, so that they straddle chunks.
fn letters(most: usize) -> impl Strategy<Value = String> {
    let letter = prop::sample::select(vec!['a', 'a', 'a', 'b', 'é', '€', '😀']);
    prop::collection::vec(letter, 0..most).prop_map(String::from_iter)
}

/// From nothing to more chunks than one branch holds.
fn content() -> impl Strategy<Value = String> {
    let count = prop_oneof![6 => 1..3usize, 3 => 1..100usize, 1 => 1..2000usize];
    (letters(30), count).prop_map(|(letters, count)| letters.repeat(count))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn edits_agree_with_string(
        mut model in content(),
        steps in prop::collection::vec((0..20, any::<[usize; 2]>(), content(), letters(4)), 0..25),
        stress in prop::sample::select(&STRESSES[..]),
    ) {
        let mut subject = Subject::new(&model, stress);
        for (kind, [a, b], long, short) in steps {
            let start = model.floor_char_boundary(a % (model.len() + 1));
            let span = b % [4, 3000, model.len() + 1][a % 3];
            let end = model.floor_char_boundary(start + span);
            match kind {
                0..6 => {
                    subject.run(Native::TextInsert, &[start], &[&long]).unwrap();
                    model.insert_str(start, &long);
                }
                6..9 => {
                    subject.run(Native::TextAppend, &[], &[&long]).unwrap();
                    model.push_str(&long);
                }
                9..15 => {
                    subject.run(Native::TextErase, &[start, end], &[]).unwrap();
                    model.drain(start..end);
                }
                15..19 if start < end => {
                    subject.run(Native::TextReplace, &[], &[&model[start..end], &short]).unwrap();
                    model = model.replace(&model[start..end], &short);
                }
                _ if a % 4 == 0 => {
                    subject.run(Native::TextClear, &[], &[]).unwrap();
                    model.clear();
                }
                _ => {}
            }
            subject.expect(&model);
            let (from, at) = (model.floor_char_boundary(start / 2), a % (model.len() + 2));
            let part = &model[model.floor_char_boundary(start)..model.floor_char_boundary(end)];
            for pattern in [part, &short, &format!("{part}b")] {
                let expected = model[from..].find(pattern).map_or(0, |at| 1 + from + at);
                prop_assert_eq!(subject.run(Native::TextFind, &[from], &[pattern]), Ok(expected as u64));
            }
            let byte = model.as_bytes().get(at).map(|&byte| byte.into());
            prop_assert_eq!(subject.run(Native::TextByte, &[at], &[]).ok(), byte);
            let insert = subject.run(Native::TextInsert, &[at], &[""]);
            prop_assert_eq!(insert.is_ok(), model.is_char_boundary(at));
        }
    }
}

#[test]
fn a_match_is_found_at_every_place_around_a_seam() {
    for at in (1010..1030).chain(2030..2060).chain(3050..3080) {
        let model = "x".repeat(at) + "a😀é" + &"x".repeat(3000);
        let mut subject = Subject::new(&model, Stress::Off);
        assert_eq!(subject.run(Native::TextFind, &[0], &["a😀é"]), Ok(1 + at as u64));
        subject.run(Native::TextReplace, &[], &["😀é", "€"]).unwrap();
        subject.expect(&model.replace("😀é", "€"));
    }
}

#[test]
fn a_tree_of_three_levels_grows_and_shrinks() {
    let mut model: String = (0..200_000).map(|number| format!("{number}é")).collect();
    let mut subject = Subject::new(&model, Stress::Off);
    subject.run(Native::TextReplace, &[], &["000", "thousand"]).unwrap();
    model = model.replace("000", "thousand");
    for round in 1.. {
        let start = model.floor_char_boundary(round * 7_654_321 % model.len());
        let end = model.floor_char_boundary(start + round % 7 * 4000);
        subject.run(Native::TextErase, &[start, end], &[]).unwrap();
        subject.run(Native::TextInsert, &[start], &["<>"]).unwrap();
        model.replace_range(start..end, "<>");
        if round % 50 == 0 || model.len() < 1000 {
            subject.expect(&model);
        }
        if model.len() < 1000 {
            break;
        }
    }
}

#[test]
fn a_steady_state_allocates_nothing() {
    let mut subject = Subject::new(&"abcd".repeat(20_000), Stress::Off);
    let [insert, erase, replace] = [Native::TextInsert, Native::TextErase, Native::TextReplace]
        .map(|native| subject.function(native));
    let mut state = ();
    let mut scope = subject.vm.scope(&mut state);
    let strings = ["abcd".repeat(500), "d".into(), "!!".into()].map(|string| {
        let string = scope.new_string(&string).unwrap();
        scope.root(string).unwrap()
    });
    drop(scope);
    let mut churn = |rounds: u64| {
        let mut scope = subject.vm.scope(&mut state);
        let text = scope.local(&subject.text).unwrap();
        let [long, short, wider] = strings.each_ref().map(|root| scope.local(root).unwrap());
        for round in 0..rounds {
            call(&mut scope, insert, &[text, round * 7919 % 80_000, long]);
            call(&mut scope, erase, &[text, round * 911 % 80_000, round * 911 % 80_000 + 2000]);
        }
        call(&mut scope, replace, &[text, short, wider]);
        call(&mut scope, replace, &[text, wider, short]);
        drop(scope);
        (subject.vm.memory_used(), subject.vm.collections())
    };
    let warm = churn(1000);
    assert_eq!(churn(4000), warm);
}

#[test]
fn an_edit_that_meets_a_limit_changes_nothing() {
    let fuel = Limits { fuel: Fuel::PerCall(2000), ..Limits::default() };
    let memory = Limits { memory: Some(1 << 20), ..Limits::default() };
    for (limits, kind) in [(fuel, ErrorKind::Fuel), (memory, ErrorKind::Memory)] {
        let model = "ab".repeat(10_000);
        let mut subject = Subject::new(&model, Stress::Off);
        subject.vm.set_limits(limits);
        assert_eq!(subject.run(Native::TextReplace, &[], &["a", &"c".repeat(200)]), Err(kind));
        assert_eq!(subject.run(Native::TextInsert, &[7], &[&"c".repeat(600_000)]), Err(kind));
        subject.vm.set_limits(Limits::default());
        subject.expect(&model);
    }
}

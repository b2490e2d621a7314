//! The methods of strings against those of `str`.

use proptest::prelude::*;
use symbel_bytecode::{Native, Type};

use crate::support::*;

/// Few letters, so that patterns match and nearly match often.
fn text(most: usize) -> impl Strategy<Value = String> {
    let letter = prop_oneof![
        8 => Just('a'),
        3 => Just('b'),
        1 => prop::sample::select(vec!['é', 'Σ', ' ', '\n', '\r', '\0', '😀']),
    ];
    prop::collection::vec(letter, 0..most).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn methods_agree_with_str(
        this in prop_oneof![text(20), text(70), text(3000)],
        pattern in prop_oneof![text(3), text(8), text(24)],
        with in text(20),
        stress in prop::sample::select(&STRESSES[..]),
    ) {
        let mut builder = Builder::default();
        let (array, offset) = (builder.ty(Type::Array(STRING)), builder.ty(Type::Optional(INT)));
        let [upper, lower, trim] = [Native::StringUpper, Native::StringLower, Native::StringTrim]
            .map(|native| builder.native(native, &[STRING], &[STRING]));
        let [starts, ends, contains, equals] =
            [Native::StringStartsWith, Native::StringEndsWith, Native::StringContains, Native::StringEquals]
                .map(|native| builder.native(native, &[STRING, STRING], &[BOOL]));
        let compare = builder.native(Native::StringCompare, &[STRING, STRING], &[INT]);
        let find = builder.native(Native::StringFind, &[STRING, STRING, INT], &[offset]);
        let rfind = builder.native(Native::StringRfind, &[STRING, STRING], &[offset]);
        let replace = builder.native(Native::StringReplace, &[STRING; 3], &[STRING]);
        let split = builder.native(Native::StringSplit, &[STRING, STRING], &[array]);
        let join = builder.native(Native::ArrayJoin, &[array, STRING], &[STRING]);
        let lines = builder.native(Native::StringLines, &[STRING], &[array]);
        let repeat = builder.native(Native::StringRepeat, &[STRING, INT], &[STRING]);
        let (mut vm, mut state) = (builder.vm(stress), ());
        let scope = &mut vm.scope(&mut state);
        let [a, b, c] = [&this, &pattern, &with].map(|text| scope.new_string(text).unwrap());
        let optional = |slots: [u64; 8]| (slots[0] == 1).then_some(slots[1] as usize);

        prop_assert_eq!(call_for_string(scope, upper, &[a]), this.to_uppercase());
        prop_assert_eq!(call_for_string(scope, lower, &[a]), this.to_lowercase());
        prop_assert_eq!(call_for_string(scope, trim, &[a]), this.trim());
        prop_assert_eq!(call_for_string(scope, repeat, &[b, with.len() as u64]), pattern.repeat(with.len()));
        prop_assert_eq!(call(scope, starts, &[a, b])[0] == 1, this.starts_with(&pattern));
        prop_assert_eq!(call(scope, ends, &[a, b])[0] == 1, this.ends_with(&pattern));
        prop_assert_eq!(call(scope, contains, &[a, b])[0] == 1, this.contains(&pattern));
        prop_assert_eq!(call(scope, equals, &[b, c])[0] == 1, pattern == with);
        prop_assert_eq!(call(scope, compare, &[b, c])[0] as i64, pattern.cmp(&with) as i64);
        prop_assert_eq!(optional(call(scope, rfind, &[a, b])), this.rfind(&pattern));
        let from = this.floor_char_boundary(with.len());
        let found = this[from..].find(&pattern).map(|at| from + at);
        prop_assert_eq!(optional(call(scope, find, &[a, b, from as u64])), found);
        let pieces = call(scope, lines, &[a])[0];
        prop_assert_eq!(strings(scope, pieces), Vec::from_iter(this.lines()));
        if !pattern.is_empty() {
            let replaced = this.replace(&pattern, &with);
            let pieces = call(scope, split, &[a, b])[0];
            prop_assert_eq!(strings(scope, pieces), Vec::from_iter(this.split(&pattern)));
            prop_assert_eq!(&call_for_string(scope, join, &[pieces, c]), &replaced);
            prop_assert_eq!(call_for_string(scope, replace, &[a, b, c]), replaced);
        }
    }

    #[test]
    fn strings_that_share_a_buffer_keep_their_bytes(
        joins in prop::collection::vec((0..3usize, text(200)), 0..30),
        stress in prop::sample::select(&STRESSES[..]),
    ) {
        let mut builder = Builder::default();
        let concat = builder.native(Native::Concat, &[STRING, STRING], &[STRING]);
        let (mut vm, mut state) = (builder.vm(stress), ());
        let scope = &mut vm.scope(&mut state);
        let mut all = vec![(scope.new_string("").unwrap(), String::new())];
        for (back, tail) in joins {
            let (head, expected) = all[all.len().saturating_sub(back + 1)].clone();
            let added = scope.new_string(&tail).unwrap();
            all.push((call(scope, concat, &[head, added])[0], expected + &tail));
        }
        for (string, expected) in all {
            prop_assert_eq!(scope.string(string).unwrap(), expected);
        }
    }
}

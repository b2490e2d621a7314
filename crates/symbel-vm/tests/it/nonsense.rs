//! Values that no compiler makes, and that verified bytecode can still hand to the library.

use symbel_bytecode::{Enum, Native, Set, Symbol, Type, TypeId};
use symbel_vm::Stress;

use crate::support::*;

#[test]
fn nonsense_prints_compares_and_is_a_key() {
    let mut builder = Builder::default();
    let symbols = vec![Symbol { name: "Only".into() }];
    let set = builder.ty(Type::Set(Set { name: "Things".into(), symbols }));
    let flags = builder.ty(Type::Flags { set, wide: None });
    let variants = vec![record("Empty", &[]), record("Named", &[("name", STRING)])];
    let tagged = builder.ty(Type::Enum(Enum { name: "Tagged".into(), variants, boxed: false }));
    let holder = builder.ty(Type::Struct(record("Holder", &[("name", STRING)])));
    let optional = builder.ty(Type::Optional(holder));
    let cases: [(TypeId, &[u64], &str); 9] = [
        (BOOL, &[7], "true"),
        (TypeId::WORD, &[u64::MAX], "?"),
        (set, &[0], "?"),
        (set, &[2], "?"),
        (flags, &[0b11], "[Only, ?]"),
        (tagged, &[2, 0], "?"),
        (tagged, &[u64::MAX, 0], "?"),
        (tagged, &[1, 0], "Named(none)"),
        (optional, &[9, 0], "Holder{name: none}"),
    ];
    let functions = cases.map(|(ty, ..)| {
        let map = builder.ty(Type::Map(ty, INT));
        let equals = builder.native(Native::Equals, &[ty, ty], &[BOOL]);
        let freeze = builder.native(Native::Freeze, &[ty], &[ty]);
        (map, equals, freeze, builder.native(Native::MapIndex, &[map, ty], &[INT]))
    });
    let (mut vm, mut state) = (builder.vm(Stress::Full), ());
    let scope = &mut vm.scope(&mut state);
    for ((ty, value, printed), (map, equals, freeze, index)) in cases.into_iter().zip(functions) {
        assert_eq!(scope.display(ty, value).unwrap(), printed);
        assert_eq!(call(scope, equals, &value.repeat(2))[0], 1);
        assert_eq!(&call(scope, freeze, value)[..value.len()], value);
        let table = scope.new_map(map).unwrap();
        scope.map_set(table, value, &[42]).unwrap();
        assert_eq!(call(scope, index, &[&[table], value].concat())[0], 42);
    }
}

#[test]
fn any_cursor_finds_an_entry_or_the_end() {
    let mut builder = Builder::default();
    let (map, optional) = (builder.ty(Type::Map(INT, INT)), builder.ty(Type::Optional(INT)));
    let next = builder.native(Native::MapNext, &[map, INT, INT], &[INT, INT, optional, optional]);
    let (mut vm, mut state) = (builder.vm(Stress::Off), ());
    let scope = &mut vm.scope(&mut state);
    let table = scope.new_map(map).unwrap();
    assert_eq!(call(scope, next, &[table, 5, 5])[..6], [0; 6]);
    scope.map_set(table, &[3], &[4]).unwrap();
    assert_eq!(call(scope, next, &[table, u64::MAX, 0])[2..6], [1, 3, 1, 4]);
    assert_eq!(call(scope, next, &[table, 1, u64::MAX])[..6], [0; 6]);
}

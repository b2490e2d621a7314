//! The collector, the memory cap, and values that are deep or shared.

use std::sync::Arc;

use symbel_bytecode::{Enum, Native, Type, TypeId};
use symbel_vm::{ErrorKind, Fuel, Limits, Root, Stress, Vm};

use crate::support::*;

const MIB: usize = 1 << 20;

/// A list of `len` nodes, or the error that stopped it.
fn list(vm: &mut Vm, node: TypeId, len: usize) -> Result<Root, ErrorKind> {
    let mut state = ();
    let mut scope = vm.scope(&mut state);
    let mut link = |next| scope.new_object(node, &[next]).map_err(|error| error.kind());
    let head = (0..len).try_fold(0, |next, _| link(next))?;
    Ok(scope.root(head).unwrap())
}

#[test]
fn the_heap_stays_within_twice_the_live_size_and_shrinks_again() {
    let mut builder = Builder::default();
    let (node, _) = builder.node();
    let mut vm = builder.vm(Stress::Off);
    let live = list(&mut vm, node, 5 * MIB / 16).unwrap();
    while vm.collections() < 6 {
        list(&mut vm, node, 500).unwrap();
        assert!(vm.memory_used() <= 10 * MIB, "{}", vm.memory_used());
    }
    drop(live);
    vm.collect();
    assert!(vm.memory_used() <= 2 * MIB);
}

#[test]
fn idle_time_finishes_a_collection() {
    let mut builder = Builder::default();
    let (node, _) = builder.node();
    let mut vm = builder.vm(Stress::Off);
    assert!(!vm.collect_while(|| true));
    list(&mut vm, node, 40_000).unwrap();
    assert!(vm.collect_while(|| false));
    assert_eq!(vm.collections(), 0);
    assert!(!vm.collect_while(|| true));
    assert_eq!(vm.collections(), 1);
}

#[test]
fn the_cap_stops_only_what_is_alive() {
    let mut builder = Builder::default();
    let (node, _) = builder.node();
    let mut vm = builder.vm(Stress::Off);
    vm.set_limits(Limits { memory: Some(MIB), ..Limits::default() });
    for _ in 0..3 {
        assert_eq!(list(&mut vm, node, MIB / 16).unwrap_err(), ErrorKind::Memory);
        assert!(vm.memory_used() <= MIB);
        list(&mut vm, node, MIB / 20).unwrap();
    }
}

#[test]
fn the_cap_counts_words_and_the_string_being_built() {
    let mut builder = Builder::default();
    let add = builder.native(Native::BuildAdd, &[STRING], &[]);
    let (mut vm, mut state) = (builder.vm(Stress::Off), ());
    vm.set_limits(Limits { memory: Some(MIB), ..Limits::default() });
    let scope = &mut vm.scope(&mut state);
    let piece = scope.new_string(&"x".repeat(1000)).unwrap();
    let error = (0..2000).find_map(|_| scope.call(add, &mut [piece]).err());
    assert_eq!(error.unwrap().kind(), ErrorKind::Memory);
    scope.word(&"x".repeat(MIB / 2)).unwrap();
    let error = (0..1000).find_map(|number| scope.word(&format!("{number:1000}")).err());
    assert_eq!(error.unwrap().kind(), ErrorKind::Memory);
}

#[test]
fn host_objects_are_dropped_once_unreachable() {
    for stress in STRESSES {
        let mut builder = Builder::default();
        let ty = builder.ty(Type::Host("Texture".into()));
        let (mut vm, mut state, count) = (builder.vm(stress), (), Arc::new(()));
        let mut scope = vm.scope(&mut state);
        let handles = [(); 3].map(|()| scope.new_host(ty, Box::new(Arc::clone(&count))).unwrap());
        let kept = scope.root(handles[1]).unwrap();
        drop(scope);
        vm.collect();
        assert_eq!(Arc::strong_count(&count), 2);
        let mut scope = vm.scope(&mut state);
        let handle = scope.local(&kept).unwrap();
        assert!(scope.host(handle).unwrap().is::<Arc<()>>());
        drop(scope);
        drop(vm);
        assert_eq!(Arc::strong_count(&count), 1);
    }
}

/// `enum Tree { Leaf, Link(Tree next), Fork(Tree left, Tree right) }`.
fn tree(builder: &mut Builder) -> TypeId {
    let tree = builder.next_type();
    let fork = record("Fork", &[("left", tree), ("right", tree)]);
    let variants = vec![record("Leaf", &[]), record("Link", &[("next", tree)]), fork];
    builder.ty(Type::Enum(Enum { name: "Tree".into(), variants, boxed: true }))
}

#[test]
fn deep_values_need_no_native_stack() {
    const DEPTH: usize = 50_000;
    let mut builder = Builder::default();
    let tree = tree(&mut builder);
    let equals = builder.native(Native::Equals, &[tree, tree], &[BOOL]);
    let freeze = builder.native(Native::Freeze, &[tree], &[tree]);
    let mut vm = builder.vm(Stress::Off);
    let test = move || {
        let mut state = ();
        let scope = &mut vm.scope(&mut state);
        let leaf = scope.new_object(tree, &[0; 3]).unwrap();
        let deep = (0..DEPTH).fold(leaf, |next, _| scope.new_object(tree, &[1, next, 0]).unwrap());
        let frozen = call(scope, freeze, &[deep])[0];
        let deeper = scope.new_object(tree, &[1, frozen, 0]).unwrap();
        assert_eq!(call(scope, equals, &[deep, frozen])[0], 1);
        assert_eq!(call(scope, equals, &[deep, deeper])[0], 0);
        let expected = "Link(".repeat(DEPTH) + "Leaf" + &")".repeat(DEPTH);
        assert!(scope.display(tree, &[frozen]).unwrap() == expected);
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_value_of_exponential_size_meets_a_limit_or_is_visited_once() {
    let fuel = Limits { fuel: Fuel::PerCall(20_000), ..Limits::default() };
    let memory = Limits { memory: Some(MIB / 4), ..Limits::default() };
    for (limits, kind) in [(fuel, ErrorKind::Fuel), (memory, ErrorKind::Memory)] {
        let mut builder = Builder::default();
        let tree = tree(&mut builder);
        let map = builder.ty(Type::Map(tree, INT));
        let equals = builder.native(Native::Equals, &[tree, tree], &[BOOL]);
        let freeze = builder.native(Native::Freeze, &[tree], &[tree]);
        let index = builder.native(Native::MapIndex, &[map, tree], &[INT]);
        let to_string = builder.native(Native::ToString, &[tree], &[STRING]);
        let (mut vm, mut state) = (builder.vm(Stress::Off), ());
        vm.set_limits(limits);
        let scope = &mut vm.scope(&mut state);
        let leaf = scope.new_object(tree, &[0; 3]).unwrap();
        let wide = (0..100).fold(leaf, |half, _| scope.new_object(tree, &[2, half, half]).unwrap());
        let frozen = call(scope, freeze, &[wide])[0];
        assert_eq!(call(scope, equals, &[wide, frozen])[0], 1);
        let table = scope.new_map(map).unwrap();
        let missing = scope.call(index, &mut [table, wide]).unwrap_err();
        assert_eq!(missing.message(), format!("the map has no key {}...", "Fork(".repeat(16)));
        scope.map_set(table, &[wide], &[7]).unwrap();
        assert_eq!(call(scope, index, &[table, frozen])[0], 7);
        assert_eq!(scope.call(to_string, &mut [wide]).unwrap_err().kind(), kind);
        assert_eq!(call_for_string(scope, to_string, &[leaf]), "Leaf");
    }
}

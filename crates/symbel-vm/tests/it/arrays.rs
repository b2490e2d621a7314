//! Arrays against `Vec`, long enough to be marked in parts while their elements move.

use proptest::prelude::*;
use symbel_bytecode::{Native, Type};
use symbel_vm::Stress;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn moving_elements_hides_none_from_the_collector(
        steps in prop::collection::vec((0..40u8, any::<prop::sample::Index>()), 3000),
    ) {
        let mut builder = Builder::default();
        let array = builder.ty(Type::Array(STRING));
        let insert = builder.native(Native::ArrayInsert, &[array, INT, STRING], &[]);
        let remove_at = builder.native(Native::ArrayRemoveAt, &[array, INT], &[STRING]);
        let swap_remove = builder.native(Native::ArraySwapRemove, &[array, INT], &[STRING]);
        let reverse = builder.native(Native::ArrayReverse, &[array], &[]);
        let (mut vm, mut state) = (builder.vm(Stress::Incremental), ());
        let mut outer = vm.scope(&mut state);
        let items = outer.new_array(array, 0).unwrap();
        let mut model = Vec::from_iter((0..1200).map(|number| number.to_string()));
        for text in &model {
            let scope = &mut outer.nested();
            let item = scope.new_string(text).unwrap();
            scope.array_push(items, &[item]).unwrap();
        }
        for (step, index) in steps {
            let (scope, at) = (&mut outer.nested(), index.index(model.len()));
            scope.new_string("garbage").unwrap();
            if step == 0 {
                call(scope, reverse, &[items]);
                model.reverse();
                continue;
            }
            let (remove, text) =
                if step % 2 == 0 { (remove_at, model.remove(at)) } else { (swap_remove, model.swap_remove(at)) };
            let item = call(scope, remove, &[items, at as u64])[0];
            scope.new_string("garbage").unwrap();
            let to = at * usize::from(step) % model.len();
            call(scope, insert, &[items, to as u64, item]);
            model.insert(to, text);
        }
        prop_assert_eq!(strings(&mut outer, items), model);
        drop(outer);
        prop_assert!(vm.collections() > 3);
    }
}

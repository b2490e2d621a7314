//! The assertions of the `checked` feature, which guard what the handlers take on trust.

use symbel_bytecode::{Kind, Reg};

use super::machine::{Address, Link};
use crate::Program;

/// Asserts that `offset` is that of a slot of `frame`, or of its end.
pub fn slot(frame: Address, offset: u32) {
    let callee = Link::of(frame).callee();
    assert!(
        offset.is_multiple_of(8) && u64::from(offset) <= callee.frame_bytes(),
        "{:?} has no slot at {offset}",
        callee.function
    );
}

/// Asserts that each of the `count` registers listed at `list` holds a reference of its kind.
pub fn references(program: &Program, frame: Address, list: Address, count: u32) {
    let (module, callee) = (program.module(), Link::of(frame).callee());
    let function = &module.functions[callee.function.index()];
    for reg in (0..count).map(|index| list.plus(4 * index).read::<Reg>()) {
        let object = Address::from_word(callee.body(program).slot(frame, reg).read());
        let held = (object != Address::NULL).then(|| Kind::Ref(object.object_type()));
        let wanted = function.registers[reg.index()];
        assert!(
            module.fits(held, wanted),
            "{reg:?} of {} is {wanted:?}, but holds {held:?}",
            function.name
        );
    }
}

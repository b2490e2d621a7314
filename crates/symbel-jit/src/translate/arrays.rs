//! Arrays and the bytes of strings.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::analysis::Location;
use symbel_bytecode::{Op, TypeId};
use symbel_vm::abi::offset::{
    ARRAY_CAPACITY, ARRAY_DATA, ARRAY_INLINE, ARRAY_LEN, ARRAY_WRITABLE, STRING_DATA, STRING_LEN,
};
use symbel_vm::abi::{self, Trap};

use super::Translator;
use super::facts::{Range, Test};
use super::memory::Place;
use crate::backend::emitter::Values;

/// No address space holds more elements, which take 8 bytes each.
const COUNTS: Range = Range::up_to(1 << 54);

impl Translator<'_> {
    pub(super) fn new_array(&mut self, ty: TypeId, capacity: Value, held: &[Value]) -> Value {
        let wanted = self.facts.range(capacity);
        let small = wanted
            .constant()
            .and_then(|count| abi::inline_array(self.module.element(ty).words, count as u64));
        let (id, zero) = (self.int(ty.0.into()), self.int(0));
        let slow = (abi::new_array as *const (), &[id, capacity][..]);
        let array = self.allocate(small.map(|(class, _)| class), held, slow, |this, array| {
            let room = this.code.int(small.map_or(0, |(_, room)| room as i64));
            let data = this.code.ins().iadd_imm_s(array, i64::from(ARRAY_INLINE));
            for (field, value) in [
                (0, id),
                (ARRAY_LEN, zero),
                (ARRAY_WRITABLE, zero),
                (ARRAY_CAPACITY, room),
                (ARRAY_DATA, data),
            ] {
                this.code.store(value, array, field);
            }
        });
        // With these, the pushes of a literal need no checks.
        self.memory.remember(head(ty, array, ARRAY_LEN), zero);
        let room = self.count(ty, array, ARRAY_CAPACITY);
        self.facts.narrow(room, Range::at_least(wanted.lo));
        array
    }

    pub(super) fn array_len(&mut self, ty: TypeId, array: Value) -> Value {
        self.count(ty, array, ARRAY_LEN)
    }

    pub(super) fn get_item(&mut self, ty: TypeId, leaf: u32, array: Value, index: Value) -> Value {
        let len = self.array_len(ty, array);
        self.guard(Test::within(index, len), Trap::ArrayIndex, &[array, index]);
        let place = self.item(ty, leaf, array, index);
        self.read(place)
    }

    pub(super) fn set_item(
        &mut self,
        ty: TypeId,
        leaf: u32,
        array: Value,
        index: Value,
        value: Value,
    ) {
        let writable = self.writable(ty, array);
        self.guard(Test::within(index, writable), Trap::ArrayIndex, &[array, index]);
        let place = self.item(ty, leaf, array, index);
        self.overwrite(place, value);
    }

    pub(super) fn push_item(&mut self, ty: TypeId, array: Value, leaves: &[Value], held: &[Value]) {
        let len = self.array_len(ty, array);
        let has_room = Test::within(len, self.count(ty, array, ARRAY_CAPACITY));
        if !self.facts.proves(has_room) {
            self.unless(
                has_room,
                |_| None,
                |this| {
                    this.with_spare_roots(held, |this| {
                        this.with_fuel(|this| {
                            this.slow_call(abi::grow_array as *const (), &[array])
                        })
                    });
                    this.check_slow_status();
                    None
                },
            );
            self.memory.forget(|location| location == Location::Length(ty));
        }
        let first = self.item(ty, 0, array, len);
        let element = self.address(first);
        self.code.store_leaves(&self.module.element(ty).leaves, leaves, element, 0);
        self.memory.forget(|location| location == Location::Items(ty));
        let longer = self.add_constant(len, 1);
        self.facts.assume(Test::less(len, longer));
        self.set_len(ty, array, longer);
    }

    pub(super) fn pop_item(&mut self, ty: TypeId, array: Value) -> Values {
        let len = self.writable(ty, array);
        let has_any = self.test(IntCC::NotEqual, len, 0);
        self.guard(has_any, Trap::ArrayPop, &[array]);
        let last = self.add_constant(len, -1);
        let leaves = (0..self.module.element(ty).leaves.len() as u32).map(|leaf| {
            let place = self.item(ty, leaf, array, last);
            self.release(place);
            self.read(place)
        });
        let leaves = leaves.collect();
        self.set_len(ty, array, last);
        leaves
    }

    /// Reads ahead of a loop what the access `op` will need of `subject`.
    pub(super) fn load_head(&mut self, op: Op, subject: Value) {
        match op {
            Op::Len { ty } | Op::GetItem { ty, .. } => self.array_len(ty, subject),
            Op::SetItem { ty, .. } => self.writable(ty, subject),
            _ => self.string_len(subject),
        };
        match op {
            Op::GetItem { ty, .. } | Op::SetItem { ty, .. } => {
                _ = self.read(head(ty, subject, ARRAY_DATA))
            }
            Op::StringByte => _ = self.string_data(subject),
            _ => {}
        }
    }

    /// How many elements may be written, which is the length unless the array is frozen.
    fn writable(&mut self, ty: TypeId, array: Value) -> Value {
        self.count(
            ty,
            array,
            if self.around.freezable[ty.index()] { ARRAY_WRITABLE } else { ARRAY_LEN },
        )
    }

    fn count(&mut self, ty: TypeId, array: Value, field: i32) -> Value {
        let count = self.read(head(ty, array, field));
        self.bounded(count, COUNTS)
    }

    fn set_len(&mut self, ty: TypeId, array: Value, len: Value) {
        self.write(head(ty, array, ARRAY_LEN), len);
        self.write(head(ty, array, ARRAY_WRITABLE), len);
    }

    fn item(&mut self, ty: TypeId, leaf: u32, array: Value, index: Value) -> Place {
        let element = self.module.element(ty);
        Place {
            location: Some(Location::Items(ty)),
            kind: element.leaves[leaf as usize],
            base: Some(self.read(head(ty, array, ARRAY_DATA))),
            index: Some((index, 8 * i64::from(element.words))),
            offset: 8 * element.offsets[leaf as usize] as i32,
        }
    }

    pub(super) fn string_len(&mut self, string: Value) -> Value {
        let place = Place::word(None, Some(string), STRING_LEN);
        let len =
            self.read_with(place, |this, string| this.code.load_unsigned(I32, string, STRING_LEN));
        self.bounded(len, Range::up_to(u32::MAX.into()))
    }

    pub(super) fn string_byte(&mut self, string: Value, index: Value) -> Value {
        let len = self.string_len(string);
        self.guard(Test::within(index, len), Trap::StringIndex, &[string, index]);
        let data = self.string_data(string);
        let address = self.code.ins().iadd(data, index);
        let byte = self.code.load_unsigned(I8, address, 0);
        self.bounded(byte, Range::up_to(u8::MAX.into()))
    }

    fn string_data(&mut self, string: Value) -> Value {
        self.read(Place::word(None, Some(string), STRING_DATA))
    }
}

fn head(ty: TypeId, array: Value, field: i32) -> Place {
    Place::word(Some(Location::Length(ty)), Some(array), field)
}

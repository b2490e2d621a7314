//! Objects and globals: allocation, fields, casts and the collector's barrier.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use symbel_bytecode::analysis::Location;
use symbel_bytecode::{GlobalId, TypeId};
use symbel_vm::abi::{self, CLASS_SIZES, HEADER_BYTES, Trap, offset};

use super::Translator;
use super::facts::{Range, Test};
use super::memory::Place;
use crate::backend::convention::OPERANDS;

impl Translator<'_> {
    pub(super) fn unwrap(&mut self, reference: Value) -> Value {
        let is_there = self.is_true(reference);
        self.guard(is_there, Trap::Unwrap, &[]);
        self.as_guarded_value(reference).map_or(reference, |(_, object)| object)
    }

    pub(super) fn cast(&mut self, ty: TypeId, reference: Value) -> Value {
        let actual = if self.facts.range(reference).lo > 0 {
            self.type_id(reference)
        } else {
            // Null stays null whatever is read for it, so any readable address will do.
            let context = self.code.context();
            let readable = self.code.ins().select(reference, reference, context);
            self.code.load_unsigned(I32, readable, 0)
        };
        let (wanted, null) = (self.int(ty.0.into()), self.int(0));
        let is_wanted = self.compare(IntCC::Equal, actual, wanted);
        self.select(is_wanted, reference, null)
    }

    pub(super) fn type_id(&mut self, object: Value) -> Value {
        self.read_with(Place::word(None, Some(object), 0), |this, header| {
            this.code.load_unsigned(I32, header, 0)
        })
    }

    pub(super) fn new_object(&mut self, ty: TypeId, leaves: &[Value], held: &[Value]) -> Value {
        let body = self.module.body(ty);
        let class = abi::size_class(abi::object_bytes(body.words));
        let id = self.int(ty.0.into());
        let object =
            self.allocate(class, held, (abi::allocate as *const (), &[id]), |this, object| {
                this.code.store(id, object, 0);
            });
        self.code.store_leaves(&body.leaves, leaves, object, HEADER_BYTES as i32);
        object
    }

    /// Takes a cell of `class` and has `start` write its head. If there is no such class or cell, the
    /// function of the VM in `slow` does both.
    pub(super) fn allocate(
        &mut self,
        class: Option<usize>,
        held: &[Value],
        slow: (*const (), &[Value]),
        start: impl FnOnce(&mut Self, Value),
    ) -> Value {
        let ask_vm = |this: &mut Self| {
            this.with_spare_roots(held, |this| {
                this.with_fuel(|this| this.slow_call(slow.0, slow.1))
            });
            let (object, failed) = (this.code.get(OPERANDS[0]), this.passing_on());
            this.code.require(object, failed);
            object
        };
        let Some(class) = class else { return ask_vm(self) };
        let context = self.code.context();
        let [cursor, limit] = [offset::cursor(class), offset::limit(class)]
            .map(|field| self.code.load(I64, context, field));
        let bump = |this: &mut Self| {
            let next = this.code.ins().iadd_imm_s(cursor, i64::from(CLASS_SIZES[class]));
            this.code.store(next, context, offset::cursor(class));
            start(this, cursor);
            Some(cursor)
        };
        let has_room = Test { relation: IntCC::NotEqual, a: cursor, b: limit };
        self.unless(has_room, bump, |this| Some(ask_vm(this))).expect("both paths give a value")
    }

    pub(super) fn field(&self, ty: TypeId, leaf: u32, object: Value) -> Place {
        let body = self.module.body(ty);
        Place {
            location: Some(Location::Field(ty, leaf)),
            kind: body.leaves[leaf as usize],
            base: Some(object),
            index: None,
            offset: abi::object_bytes(body.offsets[leaf as usize]) as i32,
        }
    }

    /// A leaf of a global, or of the row of a column that the first of `args` names.
    pub(super) fn global(&mut self, id: GlobalId, leaf: u32, args: &[Value]) -> Place {
        let global = &self.module.globals[id.index()];
        let layout = self.module.layouts().value(global.ty);
        let index =
            global.set.map(|set| (self.check_symbol(set, args[0]), 8 * i64::from(layout.words)));
        let first_row = 8
            * (self.around.program.global_offset(id) + layout.offsets[leaf as usize] as usize)
                as i64;
        let distance = first_row - index.map_or(0, |(_, stride)| stride);
        let globals = self.globals();
        let (base, offset) = match i32::try_from(distance) {
            Ok(offset) => (globals, offset),
            Err(_) => (self.code.ins().iadd_imm_s(globals, distance), 0),
        };
        let location = Some(Location::Global(id, leaf));
        Place { location, kind: layout.leaves[leaf as usize], base: Some(base), index, offset }
    }

    fn globals(&mut self) -> Value {
        self.read(Place::word(None, None, offset::GLOBALS))
    }

    /// Gives `id` once it is sure to be that of a symbol of `set`.
    pub(super) fn check_symbol(&mut self, set: TypeId, id: Value) -> Value {
        let count = self.module.symbol_count(set) as i64;
        let (row, rows, set) = (self.add_constant(id, -1), self.int(count), self.int(set.0.into()));
        self.guard(Test::within(row, rows), Trap::SymbolId, &[set, id]);
        self.bounded(id, Range { lo: 1, hi: count })
    }

    /// Stores into an object or an array.
    pub(super) fn overwrite(&mut self, place: Place, value: Value) {
        self.release(place);
        self.write(place, value);
    }

    /// Tells the collector, if it is marking, that `place` is about to lose its reference.
    pub(super) fn release(&mut self, place: Place) {
        if place.kind.referent().is_none() {
            return;
        }
        let (marking, done) = (self.code.cold_block(), self.code.block());
        let address = self.address(place);
        self.aside(marking, |this| {
            let old = this.code.load(I64, address, place.offset);
            this.code.require(old, done);
            this.slow_call(abi::barrier as *const (), &[old]);
            this.code.jump(done, &[]);
        });
        let is_marking = self.code.get(offset::MARKING);
        self.code.require_zero(is_marking, marking);
        self.code.jump(done, &[]);
        self.code.enter(done);
    }
}

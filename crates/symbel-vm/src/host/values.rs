//! How the host reads and makes strings, words, arrays, maps, objects and globals.
//!
//! A method that reads a value fills the start of `slots`, and one that takes a value reads it from
//! there. Making a value counts towards the memory cap, and during a call towards its fuel.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;

use smallvec::SmallVec;
use symbel_bytecode::{GlobalId, Layout, Role, Type, TypeId};

use super::Scope;
use super::scope::misuse;
use crate::RuntimeError;
use crate::abi::Context;
use crate::error::Outcome;
use crate::heap::HostValue;
use crate::object::{AnyKeys, Array, Call, Cursor, Map, Value, View};
use crate::program::Form;
use crate::text::Style;

type Result<T = ()> = std::result::Result<T, RuntimeError>;
type Words = SmallVec<[Cell<u64>; 8]>;

/// How many words [`Scope::array_extend`] takes without allocating for them.
pub const ARRAY_WORDS: usize = 64;

/// Reads the strings and words of a VM: see [`Scope::split`].
#[derive(Clone, Copy)]
pub struct Strings<'a>(pub(super) &'a Context);

impl<'a> Strings<'a> {
    /// The characters of a string.
    #[inline]
    pub fn string(self, handle: u64) -> Result<&'a str> {
        let object = self.0.object(handle)?;
        match object.view(&self.0.program) {
            View::String(string) => Ok(string.span().as_str()),
            _ => Err(self.0.mismatch(object.ty(), "a string")),
        }
    }

    /// The letters of a word, if there is such a word.
    pub fn letters(self, word: u64) -> Option<&'a str> {
        self.0.words.letters(&self.0.program, word)
    }
}

impl<S> Scope<'_, S> {
    /// The type of an object.
    pub fn type_of(&self, handle: u64) -> Result<TypeId> {
        Ok(self.context.object(handle)?.ty())
    }

    /// Whether two handles are to the same object.
    pub fn same(&self, a: u64, b: u64) -> Result<bool> {
        Ok(self.context.object(a)? == self.context.object(b)?)
    }

    /// The characters of a string.
    #[inline]
    pub fn string(&self, handle: u64) -> Result<&str> {
        Strings(self.context).string(handle)
    }

    /// A new string.
    pub fn new_string(&mut self, text: &str) -> Result<u64> {
        log!(self.context, NewString, text text);
        self.context.make(|call| Ok(call.new_string(text)?.word()))
    }

    /// The letters of a word, if there is such a word.
    pub fn letters(&self, word: u64) -> Option<&str> {
        Strings(self.context).letters(word)
    }

    /// The word with these letters, in lower case.
    pub fn word(&mut self, letters: &str) -> Result<u64> {
        log!(self.context, Word, text letters);
        self.context.operate(|call| Ok(call.intern(letters)?.0))
    }

    /// What `out` prints for a value of type `ty`.
    pub fn display(&mut self, ty: TypeId, slots: &[u64]) -> Result<String> {
        self.context.operate(|call| {
            let (mut words, start) = (Words::new(), call.builder.text.len());
            // The words outlive the call, whose lifetime the printer's view must have.
            let mut call = Call::new(call);
            let value = call.value(ty, slots, &mut words)?;
            call.print(value, Style::Build(None))?;
            Ok(call.take_text(start, |_, text| text.to_owned()))
        })
    }

    /// A new, empty array of type `ty`, with room for `capacity` elements.
    pub fn new_array(&mut self, ty: TypeId, capacity: usize) -> Result<u64> {
        log!(self.context, NewArray, [ty.0, capacity]);
        self.context.expect_form(ty, Form::Array)?;
        self.context.make(|call| Ok(call.new_array(ty, capacity as u64)?.done().word()))
    }

    /// How many elements an array has.
    pub fn array_len(&mut self, array: u64) -> Result<usize> {
        self.context.operate(|call| Ok(call.array(array)?.len()))
    }

    /// Reads an element.
    pub fn array_get(&mut self, array: u64, index: usize, slots: &mut [u64]) -> Result {
        self.array_read(array, index, 1, slots)
    }

    /// Reads `count` elements from `start` on, one after another.
    pub fn array_read(
        &mut self,
        array: u64,
        start: usize,
        count: usize,
        slots: &mut [u64],
    ) -> Result {
        log!(self.context, ArrayRead, [array, start, count, slots.len()]);
        let Some(last) = count.checked_sub(1) else { return Ok(()) };
        let (ty, stride) = self.context.operate(|call| {
            let array = call.indexed(array, start.saturating_add(last))?;
            call.read(array.words(start..start + count), slots)?;
            Ok((array.item_type(), array.bytes(1) / 8))
        })?;
        for offset in self.context.references(ty, false) {
            for slot in slots[offset as usize..].iter_mut().step_by(stride).take(count) {
                *slot = self.context.handle(*slot);
            }
        }
        Ok(())
    }

    /// Replaces an element.
    pub fn array_set(&mut self, array: u64, index: usize, slots: &[u64]) -> Result {
        log!(self.context, ArraySet, [array, index], slots);
        self.context.operate(|call| {
            let (array, mut words) = (call.indexed(array, index)?, Words::new());
            let item = call.value(array.item_type(), slots, &mut words)?;
            array.edit(call)?.set(call, index, item);
            Ok(())
        })
    }

    /// Appends an element.
    pub fn array_push(&mut self, array: u64, slots: &[u64]) -> Result {
        self.array_extend(array, 1, slots)
    }

    /// Appends `count` elements, which lie one after another. After an error it has appended none.
    pub fn array_extend(&mut self, array: u64, count: usize, slots: &[u64]) -> Result {
        log!(self.context, ArrayExtend, [array, count], slots);
        self.context.operate(|call| {
            let array = call.array(array)?;
            let layout = call.program.module().layouts().value(array.item_type());
            let words = call.checked_run::<[_; ARRAY_WORDS]>(layout, count, slots)?;
            // SAFETY: the words are checked, and their handles keep their objects alive.
            unsafe { array.edit(call)?.push_checked(call, &words) }
        })
    }

    /// A new, empty map of type `ty`.
    pub fn new_map(&mut self, ty: TypeId) -> Result<u64> {
        log!(self.context, NewMap, [ty.0]);
        self.context.expect_form(ty, Form::Map)?;
        self.context.make(|call| Ok(call.new_map(ty)?.word()))
    }

    /// Gives a key a value.
    pub fn map_set(&mut self, map: u64, key: &[u64], value: &[u64]) -> Result {
        log!(self.context, MapSet, [map, key.len()], key, value);
        self.context.operate(|call| {
            let (mut key_words, mut value_words) = (Words::new(), Words::new());
            let mut call = Call::new(call);
            let map = call.map(map)?;
            let key = call.value(map.key_type(), key, &mut key_words)?;
            let value = call.value(map.value_type(), value, &mut value_words)?;
            map.set::<AnyKeys>(&mut call, key, value)
        })
    }

    /// Reads the entry after `cursor`, which starts as the default, and tells whether there was one.
    pub fn map_next(
        &mut self,
        map: u64,
        cursor: &mut Cursor,
        key: &mut [u64],
        value: &mut [u64],
    ) -> Result<bool> {
        log!(self.context, MapNext, [map, cursor.position, cursor.stamp, key.len(), value.len()]);
        let types = self.context.operate(|call| {
            let map = call.map(map)?;
            let Some(entry) = map.next(call, *cursor) else { return Ok(None) };
            *cursor = entry.0;
            call.read(entry.1.words(), key)?;
            call.read(entry.2.words(), value)?;
            Ok(Some([map.key_type(), map.value_type()]))
        })?;
        for (ty, slots) in types.into_iter().flatten().zip([key, value]) {
            // SAFETY: the slots were just read from a live value of this type.
            unsafe { self.context.export_value(ty, false, slots) };
        }
        Ok(types.is_some())
    }

    /// A new object or boxed enum of type `ty`, with all the leaves of its body.
    pub fn new_object(&mut self, ty: TypeId, slots: &[u64]) -> Result<u64> {
        log!(self.context, NewObject, [ty.0], slots);
        self.context.expect_form(ty, Form::Record)?;
        self.context.make(|call| {
            let words = call.checked(call.program.module().body(ty), slots)?;
            // SAFETY: the words are checked, and their handles keep their objects alive.
            Ok(unsafe { call.new_record(ty, &words)? }.word())
        })
    }

    /// Reads all the leaves of the body of an object or a boxed enum.
    pub fn fields(&mut self, object: u64, slots: &mut [u64]) -> Result {
        log!(self.context, Fields, [object, slots.len()]);
        let object = self.context.object(object)?;
        let ty = object.ty();
        self.context.operate(|call| match object.view(call.program) {
            View::Record(body) => call.read(body.words(), slots),
            _ => Err(call.refuse(|context| context.mismatch(ty, "an object"))),
        })?;
        // SAFETY: the slots were just read from the body of a live object of this type.
        unsafe { self.context.export_value(ty, true, slots) };
        Ok(())
    }

    /// Replaces all the leaves of an object of a class.
    pub fn set_fields(&mut self, object: u64, slots: &[u64]) -> Result {
        log!(self.context, SetFields, [object], slots);
        let object = self.context.object(object)?;
        let ty = object.ty();
        if !matches!(&self.program().module().types[ty.index()], Type::Object(class) if class.role == Role::Class)
        {
            return Err(self.context.mismatch(ty, "an object of a class"));
        }
        self.context.operate(|call| {
            let words = call.checked(call.program.module().body(ty), slots)?;
            // SAFETY: the words are checked, and their handles keep their objects alive.
            unsafe { call.set_record(object, &words) };
            Ok(())
        })
    }

    /// A new object of the host type `ty`. `value` is dropped when that is collected.
    pub fn new_host(&mut self, ty: TypeId, value: HostValue) -> Result<u64> {
        log!(self.context, NewHost, [ty.0]);
        self.context.expect_form(ty, Form::Host)?;
        self.context.make(|call| call.new_host_object(ty, value))
    }

    /// The value of an object of a host type.
    pub fn host(&mut self, handle: u64) -> Result<&mut (dyn Any + Send)> {
        let object = self.context.object(handle)?;
        let View::Host(index) = object.view(&self.context.program) else {
            return Err(self.context.mismatch(object.ty(), "an object of the host"));
        };
        Ok(&mut **self.context.heap.hosts.get(index).expect("a live object keeps its value"))
    }

    /// Reads a global, with `symbol` 0, or that symbol's entry of a column.
    pub fn global(&mut self, global: GlobalId, symbol: u32, slots: &mut [u64]) -> Result {
        log!(self.context, Global, [global.0, symbol, slots.len()]);
        let (ty, _) = self.context.row(global, symbol)?;
        let words = self.program().module().layouts().value(ty).words as usize;
        self.context.operate(|call| {
            call.read(call.row_cells(global, symbol)[..words].iter().map(Cell::get), slots)
        })?;
        // SAFETY: the slots were just read from a value of this type, or else are zero.
        unsafe { self.context.export_value(ty, false, slots) };
        Ok(())
    }

    /// Writes what [`global`](Self::global) reads, if it is a variable.
    pub fn set_global(&mut self, global: GlobalId, symbol: u32, slots: &[u64]) -> Result {
        log!(self.context, SetGlobal, [global.0, symbol], slots);
        let (ty, offset) = self.context.row(global, symbol)?;
        if !self.program().module().globals[global.index()].mutable {
            return Err(misuse("a constant in place of a variable"));
        }
        let words = self
            .context
            .operate(|call| call.checked(call.program.module().layouts().value(ty), slots))?;
        // SAFETY: the words are checked against the type of the row.
        unsafe { self.context.store_globals(offset, words.iter().map(Cell::get)) };
        Ok(())
    }
}

impl Context {
    /// Runs an operation of the host on the heap. Outside a call it spends no fuel.
    pub(crate) fn operate<R>(
        &mut self,
        action: impl FnOnce(&mut Call<'_>) -> Outcome<R>,
    ) -> Result<R> {
        let idle_fuel = (self.nesting == 0).then(|| std::mem::replace(&mut self.fuel, i64::MAX));
        let outcome = action(&mut Call::new(self));
        self.fuel = idle_fuel.unwrap_or(self.fuel);
        outcome.map_err(|failed| self.catch(failed))
    }

    /// Runs an operation that makes an object, and gives a handle to that.
    fn make(&mut self, action: impl FnOnce(&mut Call<'_>) -> Outcome<u64>) -> Result<u64> {
        self.operate(action).map(|object| self.handle(object))
    }

    fn expect_form(&self, ty: TypeId, form: Form) -> Result {
        let fits = self.program.shapes().get(ty.index()).is_some_and(|shape| shape.form == form);
        if fits {
            Ok(())
        } else {
            Err(misuse(&format!("the unfit type `{}`", self.program.module().type_name(ty))))
        }
    }

    /// The type and the first word of a global, or of its entry for a symbol.
    fn row(&self, global: GlobalId, symbol: u32) -> Result<(TypeId, usize)> {
        let offset = self
            .program
            .row_offset(global, symbol)
            .ok_or_else(|| misuse("an unknown global or symbol"))?;
        Ok((self.program.module().globals[global.index()].ty, offset))
    }

    /// Turns the references in a value of `ty`, or in its body, into handles.
    ///
    /// # Safety
    ///
    /// `slots` holds one, whose references are null or live.
    unsafe fn export_value(&mut self, ty: TypeId, body: bool, slots: &mut [u64]) {
        for offset in self.references(ty, body) {
            slots[offset as usize] = self.handle(slots[offset as usize]);
        }
    }

    /// The words of a value of `ty`, or of its body, that are references.
    #[inline]
    fn references(&self, ty: TypeId, body: bool) -> SmallVec<[u32; 8]> {
        let module = self.program.module();
        let layout = if body { module.body(ty) } else { module.layouts().value(ty) };
        crate::program::references(layout, 0).collect()
    }
}

impl<'a> Call<'a> {
    #[cold]
    fn refuse(&mut self, error: impl FnOnce(&Context) -> RuntimeError) -> crate::error::Failed {
        let error = error(self);
        self.throw(error)
    }

    fn view(&mut self, handle: u64) -> Outcome<(TypeId, View<'a>)> {
        let object = self.object(handle).map_err(|error| self.throw(error))?;
        Ok((object.ty(), object.view(self.program)))
    }

    fn array(&mut self, handle: u64) -> Outcome<Array<'a>> {
        match self.view(handle)? {
            (_, View::Array(array)) => Ok(array),
            (ty, _) => Err(self.refuse(|context| context.mismatch(ty, "an array"))),
        }
    }

    fn indexed(&mut self, handle: u64, index: usize) -> Outcome<Array<'a>> {
        let array = self.array(handle)?;
        if index < array.len() { Ok(array) } else { Err(self.bad_index(index as i64, array.len())) }
    }

    fn map(&mut self, handle: u64) -> Outcome<Map<'a>> {
        match self.view(handle)? {
            (_, View::Map(map)) => Ok(map),
            (ty, _) => Err(self.refuse(|context| context.mismatch(ty, "a map"))),
        }
    }

    fn read(&mut self, words: impl ExactSizeIterator<Item = u64>, slots: &mut [u64]) -> Outcome {
        if slots.len() < words.len() {
            return Err(self.throw(misuse("too few slots")));
        }
        slots.iter_mut().zip(words).for_each(|(slot, word)| *slot = word);
        Ok(())
    }

    /// The words of `layout` in `slots`, with their handles checked and turned into references.
    pub(crate) fn checked(&mut self, layout: &Layout, slots: &[u64]) -> Outcome<Words> {
        self.checked_run(layout, 1, slots)
    }

    /// The same for `count` values, one after another.
    #[inline]
    fn checked_run<A: smallvec::Array<Item = Cell<u64>>>(
        &mut self,
        layout: &Layout,
        count: usize,
        slots: &[u64],
    ) -> Outcome<SmallVec<A>> {
        let stride = layout.words as usize;
        let slots = slots
            .get(..stride.saturating_mul(count))
            .ok_or_else(|| self.throw(misuse("too few slots")))?;
        let words: SmallVec<A> = slots.iter().copied().map(Cell::new).collect();
        for (&kind, &offset) in layout.leaves.iter().zip(&layout.offsets) {
            if kind.referent().is_some() {
                for word in words.iter().skip(offset as usize).step_by(stride) {
                    word.set(self.resolve(word.get(), kind).map_err(|error| self.throw(error))?);
                }
            }
        }
        Ok(words)
    }

    /// The value of type `ty` in `slots`, checked and stored in `words`.
    pub(crate) fn value<'w>(
        &mut self,
        ty: TypeId,
        slots: &[u64],
        words: &'w mut Words,
    ) -> Outcome<Value<'w>> {
        let module = self.program.module();
        if ty.index() >= module.types.len() {
            return Err(self.throw(misuse("an unknown type")));
        }
        *words = self.checked(module.layouts().value(ty), slots)?;
        // SAFETY: the words are checked, and their handles keep their objects alive.
        Ok(unsafe { Value::new(ty, words) })
    }
}

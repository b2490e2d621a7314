//! A running library function, and how a plain Rust function becomes one.
//!
//! [`body`] wraps a function whose parameters are views and scalars in an [`ImportFn`] that reads
//! them from the slots and writes its result back.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use symbel_bytecode::TypeId;

use super::value::{cells, copy};
use super::{Array, Graph, Map, Object, Snapshot, Str, Text, Value, address};
use crate::abi::{Binding, Context, ImportFn, Status};
use crate::error::{Failed, Outcome};
use crate::program::{Form, Place, Program};

/// Access to a VM during one operation on its heap. What the operation allocates stays alive until
/// this is dropped.
pub struct Call<'a> {
    context: &'a mut Context,
    /// The program that the VM runs.
    pub program: &'a Program,
    /// The types of the results of the library function.
    results: &'a [Place],
    pinned: usize,
}

impl Deref for Call<'_> {
    type Target = Context;

    #[inline(always)]
    fn deref(&self) -> &Context {
        self.context
    }
}

impl DerefMut for Call<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Context {
        self.context
    }
}

impl Drop for Call<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.context.heap.pinned.truncate(self.pinned);
    }
}

impl<'a> Call<'a> {
    /// Begins an operation.
    #[inline(always)]
    pub fn new(context: &'a mut Context) -> Call<'a> {
        // SAFETY: a context keeps one program for all its life.
        let program = unsafe { &*std::sync::Arc::as_ptr(&context.program) };
        Call { pinned: context.heap.pinned.len(), context, program, results: &[] }
    }

    /// The type of the library function's first result.
    pub fn result_type(&self) -> TypeId {
        self.results[0].ty
    }

    #[inline(always)]
    pub(super) fn allocate_pinned(&mut self, ty: TypeId, bytes: usize) -> Outcome<u64> {
        let object = self.allocate(ty, bytes)?;
        self.heap.pinned.push(object);
        Ok(object)
    }

    /// Keeps the buffer that its owner is about to give up, since views may still borrow it.
    pub(super) fn pin_buffer(&mut self, buffer: Option<u64>) {
        self.heap.pinned.extend(buffer);
        if self.marking != 0 {
            // SAFETY: its owner holds it still.
            unsafe { self.heap.marker.shade(buffer.unwrap_or(0)) };
        }
    }

    /// Fails for a size that no object can have.
    #[cold]
    pub fn too_large(&mut self, what: &str, size: u128, unit: &str) -> Failed {
        self.fail(format_args!("cannot make {what} of {size} {unit}: that is too large"))
    }
}

/// An interned word, which may be out of range.
#[derive(Clone, Copy)]
pub struct Word(pub u64);

/// The place of a loop in a map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    /// One more than the index that the last entry had; 0 before the first and after the last.
    pub position: u64,
    /// The stamp of that entry.
    pub stamp: u64,
}

/// A value in a body that is compiled for values of `WORDS` words, or of any size if that is 0.
pub struct Fixed<'a, const WORDS: usize>(pub Value<'a>);

impl<const WORDS: usize> Fixed<'_, WORDS> {
    #[inline(always)]
    fn fixed(place: Place) -> usize {
        if WORDS == 0 { place.words as usize } else { WORDS }
    }
}

/// The type of a parameter of a library function.
pub trait Arg<'a>: Sized {
    /// Reads it, for the type that the row of the library gives.
    ///
    /// # Safety
    ///
    /// `slots` holds a value of `place`, which stays alive for `'a`.
    unsafe fn read(slots: *mut u64, place: Place, program: &'a Program) -> Self;

    /// How many slots it takes.
    #[inline(always)]
    fn words(_: Place) -> usize {
        1
    }
}

macro_rules! args {
    ($($rust:ty: |$word:ident, $ty:pat_param, $program:pat_param| $fits:expr => $read:expr;)*) => {$(
        impl<'a> Arg<'a> for $rust {
            #[inline(always)]
            unsafe fn read(slots: *mut u64, place: Place, program: &'a Program) -> Self {
                let ($ty, $program) = (place.ty, program);
                debug_assert!($fits, "a function's parameters differ from its row");
                // SAFETY: the slot holds a value of the row's type, which the function was written for.
                unsafe {
                    let $word = *slots;
                    $read
                }
            }
        }
    )*};
}

args! {
    i64: |word, ty, _| ty == TypeId::INT => word as i64;
    f64: |word, ty, _| ty == TypeId::FLOAT => f64::from_bits(word);
    bool: |word, ty, _| ty == TypeId::BOOL => word != 0;
    Word: |word, ty, _| ty == TypeId::WORD => Word(word);
    Str<'a>: |word, ty, _| ty == TypeId::STRING => Str::new(word);
    Array<'a>: |word, ty, program| program.shape(ty).form == Form::Array => Array::new(word, program);
    Map<'a>: |word, ty, program| program.shape(ty).form == Form::Map => Map::new(word, program);
    Text<'a>: |word, ty, _| ty == TypeId::TEXT => Text::new(word);
    Graph<'a>: |word, ty, program| program.shape(ty).form == Form::Graph => Graph::new(word, program);
    Snapshot<'a>: |word, ty, program| ty == TypeId::SNAPSHOT => Snapshot::new(word, program);
    Object<'a>: |word, ty, program| program.module().types[ty.index()].is_reference()
        => Object::new(word).expect("the type is not optional");
}

impl<'a> Arg<'a> for Value<'a> {
    #[inline(always)]
    unsafe fn read(slots: *mut u64, place: Place, _: &'a Program) -> Self {
        // SAFETY: as the caller promises.
        unsafe { Value::new(place.ty, cells(address(slots), place.words as usize)) }
    }

    #[inline(always)]
    fn words(place: Place) -> usize {
        place.words as usize
    }
}

impl<'a, const WORDS: usize> Arg<'a> for Fixed<'a, WORDS> {
    #[inline(always)]
    unsafe fn read(slots: *mut u64, place: Place, program: &'a Program) -> Self {
        debug_assert!(Self::fixed(place) == place.words as usize);
        let place = Place { words: Self::fixed(place) as u32, ..place };
        // SAFETY: as the caller promises, and every value has at least one word.
        Fixed(unsafe { Value::read(slots, place, program) })
    }

    #[inline(always)]
    fn words(place: Place) -> usize {
        Self::fixed(place)
    }
}

/// The type of one result of a library function.
pub trait Output {
    /// Writes it over `slots`, which has the length of its type.
    fn write(self, slots: &[Cell<u64>]);

    /// How many slots it takes.
    #[inline(always)]
    fn words(_: Place) -> usize {
        1
    }

    /// How many slots this one takes.
    #[inline(always)]
    fn size(&self) -> usize {
        1
    }
}

macro_rules! outputs {
    ($($rust:ty: |$value:ident| $word:expr;)*) => {$(
        impl Output for $rust {
            #[inline(always)]
            fn write(self, slots: &[Cell<u64>]) {
                let $value = self;
                slots[0].set($word);
            }
        }
    )*};
}

outputs! {
    i64: |value| value as u64;
    f64: |value| value.to_bits();
    bool: |value| value.into();
    Word: |value| value.0;
    Str<'_>: |value| value.word();
    Array<'_>: |value| value.word();
    Map<'_>: |value| value.word();
    Text<'_>: |value| value.word();
    Graph<'_>: |value| value.word();
    Snapshot<'_>: |value| value.word();
}

impl Output for Value<'_> {
    #[inline(always)]
    fn write(self, slots: &[Cell<u64>]) {
        copy(slots, self.words);
    }

    #[inline(always)]
    fn words(place: Place) -> usize {
        place.words as usize
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.words.len()
    }
}

impl<const WORDS: usize> Output for Fixed<'_, WORDS> {
    #[inline(always)]
    fn write(self, slots: &[Cell<u64>]) {
        self.0.write(slots);
    }

    #[inline(always)]
    fn words(place: Place) -> usize {
        Self::fixed(place)
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.0.size()
    }
}

/// An optional has a tag just if it is longer than its content.
impl<T: Output> Output for Option<T> {
    #[inline(always)]
    fn write(self, slots: &[Cell<u64>]) {
        match (self, slots) {
            (Some(content), [tag, rest @ ..]) if rest.len() == content.size() => {
                content.write(rest);
                tag.set(1);
            }
            (Some(content), _) => content.write(slots),
            (None, [first, second]) => [first, second].iter().for_each(|slot| slot.set(0)),
            (None, _) => slots.iter().for_each(|slot| slot.set(0)),
        }
    }

    #[inline(always)]
    fn words(place: Place) -> usize {
        place.words as usize
    }
}

/// The results of a library function.
pub trait Outputs {
    /// Writes them.
    ///
    /// # Safety
    ///
    /// `slots` has room for `places`.
    unsafe fn write_all(self, slots: *mut u64, places: &[Place]);
}

impl<T: Output> Outputs for T {
    #[inline(always)]
    unsafe fn write_all(self, slots: *mut u64, places: &[Place]) {
        // SAFETY: as the caller promises.
        unsafe { (self,).write_all(slots, places) }
    }
}

macro_rules! tuples {
    ($(($($index:tt $name:ident),*))*) => {$(
        #[allow(unused, clippy::unused_unit, reason = "the empty tuple reads and writes nothing")]
        impl<$($name: Output),*> Outputs for ($($name,)*) {
            #[inline(always)]
            unsafe fn write_all(self, mut slots: *mut u64, places: &[Place]) {
                $(
                    let words = $name::words(places[$index]);
                    // SAFETY: the results follow each other in the slots.
                    unsafe {
                        self.$index.write(cells(address(slots), words));
                        slots = slots.add(words);
                    }
                )*
            }
        }

        #[allow(unused, reason = "a function without parameters reads nothing")]
        impl<'a, F, R, $($name: Arg<'a>),*> Body<'a, ($($name,)*)> for F
        where
            F: Fn(&mut Call<'a>, $($name),*) -> Outcome<R>,
            R: Outputs,
        {
            #[inline(always)]
            unsafe fn run(&self, call: &mut Call<'a>, slots: *mut u64, binding: &Binding) -> Outcome {
                let (mut next, program) = (slots, call.program);
                // SAFETY: the slots hold the arguments of the binding, and have room for its results.
                unsafe {
                    self(call, $({
                        let (slots, place) = (next, binding.params[$index]);
                        next = next.add($name::words(place));
                        $name::read(slots, place, program)
                    }),*)?
                    .write_all(slots, &binding.results);
                }
                Ok(())
            }
        }
    )*};
}

tuples! { () (0 A) (0 A, 1 B) (0 A, 1 B, 2 C) (0 A, 1 B, 2 C, 3 D) (0 A, 1 B, 2 C, 3 D, 4 E) }

/// A function that can be the body of a library row, with the parameters `Args`.
pub trait Body<'a, Args> {
    /// Calls it with the arguments in `slots`.
    ///
    /// # Safety
    ///
    /// As for an [`ImportFn`].
    unsafe fn run(&self, call: &mut Call<'a>, slots: *mut u64, binding: &Binding) -> Outcome;
}

/// The import that runs `function`, whose parameters and results must be those of its row.
pub fn body<'a, Args, F: Body<'a, Args> + Copy>(_function: F) -> ImportFn {
    unsafe extern "C" fn import<'a, Args, F: Body<'a, Args>>(
        context: *mut Context,
        slots: *mut u64,
        binding: &Binding,
    ) -> Status {
        const { assert!(size_of::<F>() == 0, "the body of a row captures nothing") };
        // SAFETY: `F` has no bytes and `body` was given a copy of it. The engine lends its context
        // for this call, which the binding outlives, and no view gets out of `run`.
        unsafe {
            let mut call = Call::new(&mut *context);
            call.results = &*std::ptr::from_ref(&binding.results);
            std::mem::zeroed::<F>().run(&mut call, slots, binding).into()
        }
    }
    import::<Args, F>
}

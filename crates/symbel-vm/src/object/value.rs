//! Values of any type, and objects of any form.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::NonZeroU64;

use symbel_bytecode::{Kind, Layout, TypeId};

use super::{Array, Call, Graph, Map, Snapshot, Str, Text, flag, pointer};
use crate::abi::{HEADER_BYTES, Header};
use crate::error::Outcome;
use crate::program::{Form, Program, Shape};

/// The words of a value where they lie: in slots, an array or a map.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) ty: TypeId,
    pub(super) words: &'a [Cell<u64>],
}

/// The words at `start`.
///
/// # Safety
///
/// They are initialised and stay in place for `'a`.
#[inline(always)]
pub(super) unsafe fn cells<'a>(start: u64, len: usize) -> &'a [Cell<u64>] {
    // SAFETY: as the caller promises.
    unsafe { std::slice::from_raw_parts(pointer(start), len) }
}

/// Copies between runs of one length, which may overlap.
#[inline(always)]
pub(super) fn copy(to: &[Cell<u64>], from: &[Cell<u64>]) {
    assert!(to.len() == from.len());
    /// The longest run that is copied a word at a time.
    const SHORT: usize = 8;
    let (target, source) = (to.as_ptr().cast_mut(), from.as_ptr());
    if let ([to], [from]) = (to, from) {
        to.set(from.get());
    } else if to.len() <= SHORT && target.addr().wrapping_sub(source.addr()) >= size_of_val(to) {
        // A value has often just been stored word by word, and a wider load would wait for that.
        // SAFETY: a cell is a readable word.
        to.iter().zip(from).for_each(|(to, from)| to.set(unsafe { from.as_ptr().read_volatile() }));
    } else {
        // SAFETY: both have this length, and cells may be written through a shared reference.
        unsafe { std::ptr::copy(source, target, to.len()) }
    }
}

impl<'a> Value<'a> {
    /// A view of `words`.
    ///
    /// # Safety
    ///
    /// They hold the leaves of `ty`, and its references stay alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(ty: TypeId, words: &'a [Cell<u64>]) -> Value<'a> {
        Value { ty, words }
    }

    /// Its type.
    pub fn ty(self) -> TypeId {
        self.ty
    }

    /// Its words, with references as addresses.
    pub fn words(self) -> impl ExactSizeIterator<Item = u64> + 'a {
        self.words.iter().map(Cell::get)
    }

    /// Its leaves.
    #[inline]
    pub fn leaves(self, program: &'a Program) -> Leaves<'a> {
        Leaves { layout: program.module().layouts().value(self.ty), words: self.words }
    }

    /// The string that it is, if it is one.
    #[inline(always)]
    pub fn as_string(self) -> Option<Str<'a>> {
        // SAFETY: a whole value of this type is a live string, never null.
        (self.ty == TypeId::STRING).then(|| unsafe { Str::new(self.words[0].get()) })
    }
}

/// The leaves of a value, or of the body of an object.
#[derive(Clone, Copy)]
pub struct Leaves<'a> {
    pub(super) layout: &'a Layout,
    pub(super) words: &'a [Cell<u64>],
}

/// The content of one leaf.
#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    /// Also a `bool`, word, symbol or tag, which may be out of range.
    Int(i64),
    Float(f64),
    /// The lanes, and how many of them count.
    Vector([f32; 4], usize),
    Reference(Option<Object<'a>>),
}

impl<'a> Leaves<'a> {
    /// Their layout.
    pub fn layout(self) -> &'a Layout {
        self.layout
    }

    /// Their words, with references as addresses.
    pub fn words(self) -> impl ExactSizeIterator<Item = u64> + 'a {
        self.words.iter().map(Cell::get)
    }

    /// Each of them.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Leaf<'a>> {
        (0..self.layout.leaves.len()).map(move |index| self.get(index))
    }

    /// The leaf at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Leaf<'a> {
        let words = &self.words[self.layout.offsets[index] as usize..];
        let first = words[0].get();
        let kind = self.layout.leaves[index];
        match (kind, kind.lanes()) {
            (Kind::Int, _) => Leaf::Int(first as i64),
            (Kind::Float, _) => Leaf::Float(f64::from_bits(first)),
            (_, Some(lanes)) => {
                let pair = [first, if lanes > 2 { words[1].get() } else { 0 }];
                Leaf::Vector(bytemuck::cast(pair), lanes)
            }
            // SAFETY: the layout says that this word is a reference, which its holder keeps alive.
            _ => Leaf::Reference(unsafe { Object::new(first) }),
        }
    }
}

/// A live object. Two are equal if they are the same object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Object<'a>(NonZeroU64, PhantomData<&'a Cell<u64>>);

/// An object, by its form.
#[derive(Clone, Copy)]
pub enum View<'a> {
    String(Str<'a>),
    Array(Array<'a>),
    Map(Map<'a>),
    Text(Text<'a>),
    Graph(Graph<'a>),
    Snapshot(Snapshot<'a>),
    /// A class, closure, cell, task, job or boxed enum.
    Record(Leaves<'a>),
    /// An object of the host, by its index in the table of them.
    Host(u64),
}

impl<'a> Object<'a> {
    /// A view of a reference, unless it is null.
    ///
    /// # Safety
    ///
    /// It is null, or a well-formed object that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64) -> Option<Object<'a>> {
        NonZeroU64::new(word).map(|word| Object(word, PhantomData))
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0.get()
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> TypeId {
        // SAFETY: every object starts with a header.
        unsafe { (*pointer::<Header>(self.word())).ty }
    }

    /// What it holds.
    #[inline]
    pub fn view(self, program: &'a Program) -> View<'a> {
        let (word, ty) = (self.word(), self.ty());
        let shape = program.shape(ty);
        let body = word + HEADER_BYTES as u64;
        // SAFETY: the object has the form that the shape of its type says.
        unsafe {
            match shape.form {
                Form::String => View::String(Str::new(word)),
                Form::Array => View::Array(Array::new(word, program)),
                Form::Map => View::Map(Map::new(word, program)),
                Form::Text => View::Text(Text::new(word)),
                Form::Graph => View::Graph(Graph::new(word, program)),
                Form::Snapshot => View::Snapshot(Snapshot::new(word, program)),
                Form::Record => View::Record(Leaves {
                    layout: program.module().body(ty),
                    words: cells(body, shape.words),
                }),
                Form::Host => View::Host(*pointer(body)),
                Form::None => unreachable!("nothing allocates a value of this type"),
            }
        }
    }

    /// Notes whether the object is on the path that is being printed, and tells whether it was.
    pub fn set_visiting(self, visiting: bool) -> bool {
        let was = has_flag(self.word(), flag::VISITING);
        if !has_flag(self.word(), flag::CONSTANT) {
            set_flag(self.word(), flag::VISITING, visiting);
        }
        was
    }
}

/// Tests a flag of the live object `word`.
#[inline(always)]
pub(super) fn has_flag(word: u64, flag: u32) -> bool {
    // SAFETY: the views in this module pass only their own objects.
    unsafe { (*pointer::<Header>(word)).flags & flag != 0 }
}

/// Changes a flag of the live object `word`, which is no constant.
#[inline(always)]
pub(super) fn set_flag(word: u64, flag: u32, on: bool) {
    // SAFETY: likewise, and no reference to a header is kept.
    let flags = unsafe { &mut (*pointer::<Header>(word)).flags };
    *flags = if on { *flags | flag } else { *flags & !flag };
}

impl<'a> Call<'a> {
    /// A new object or boxed enum with these words.
    ///
    /// # Safety
    ///
    /// They hold the leaves of the body of `ty`, and its references stay alive for `'a`.
    pub unsafe fn new_record(&mut self, ty: TypeId, words: &[Cell<u64>]) -> Outcome<Object<'a>> {
        let word = self.allocate_pinned(ty, HEADER_BYTES + 8 * words.len())?;
        // SAFETY: the object is new, pinned, and has room for the words.
        unsafe {
            copy(cells(word + HEADER_BYTES as u64, words.len()), words);
            Ok(Object::new(word).expect("an object is not null"))
        }
    }

    /// Replaces the words of an object.
    ///
    /// # Safety
    ///
    /// As for [`new_record`](Self::new_record), with the type of `object`.
    pub unsafe fn set_record(&mut self, object: Object<'a>, words: &[Cell<u64>]) {
        let shape = self.program.shape(object.ty());
        // SAFETY: the object has a body of this shape.
        let body = unsafe { cells(object.word() + HEADER_BYTES as u64, shape.words) };
        self.drop_references(body, shape);
        copy(body, words);
    }

    /// Runs the barrier for elements of `shape` that are about to be dropped.
    #[inline(always)]
    pub(super) fn drop_references(&mut self, elements: &[Cell<u64>], shape: &Shape) {
        #[inline(never)]
        fn shade(call: &mut Call<'_>, elements: &[Cell<u64>], shape: &Shape) {
            for element in elements.chunks_exact(shape.words) {
                for &offset in &shape.references {
                    // SAFETY: the shape says that this word is a reference.
                    unsafe { call.heap.marker.shade(element[offset as usize].get()) };
                }
            }
            call.count_barrier();
        }
        if self.marking != 0 && !shape.references.is_empty() {
            shade(self, elements, shape);
        }
    }
}

//! The shapes of heap objects. Every object is 8-aligned and starts with a [`Header`].
//!
//! A class, closure, cell, task or boxed enum is a header followed by its leaves.

use symbel_bytecode::TypeId;

/// The size of a [`Header`], and so the offset of an object's first leaf.
pub const HEADER_BYTES: usize = 8;

/// The first word of every object. An engine that allocates inline stores the type id as a whole
/// word, which clears the flags. Whoever reads the type must read 32 bits only.
#[derive(Debug)]
#[repr(C, align(8))]
pub struct Header {
    /// The type of the object.
    pub ty: TypeId,
    /// The VM's own.
    pub flags: u32,
}

/// An array. Element `i` starts at `data + 8 * i * words`.
///
/// Only a call that may resize the array changes `data`. Whoever changes `len` stores the same
/// number in `writable`.
#[derive(Debug)]
#[repr(C)]
pub struct ArrayHead {
    /// Its type.
    pub header: Header,
    /// How many elements it has.
    pub len: u64,
    /// `len`, or 0 if it is frozen, so that a store or a pop needs one comparison.
    pub writable: u64,
    /// How many elements fit, or 0 if it is frozen. A push needs `len < capacity`.
    pub capacity: u64,
    /// The address of the elements: right after this head, or in a buffer of their own.
    pub data: u64,
}

/// A string. Its length and its bytes never change or move.
#[derive(Debug)]
#[repr(C)]
pub struct StringHead {
    /// Its type.
    pub header: Header,
    /// How many bytes it has.
    pub len: u32,
    /// The hash of the bytes, or 0 before it is first needed.
    pub hash: u32,
    /// The address of the bytes: right after this head, or in a buffer that strings share.
    pub data: u64,
}

/// How many size classes there are.
pub const CLASS_COUNT: usize = 31;

/// The size in bytes of the cells of each class.
pub const CLASS_SIZES: [u16; CLASS_COUNT] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 160, 192, 224, 256, 320, 384,
    456, 528, 640, 760, 888, 1000, 1136, 1328, 1600, 2000,
];

/// The class for each size in words.
static CLASS_OF: [u8; CLASS_SIZES[CLASS_COUNT - 1] as usize / 8 + 1] = {
    let (mut table, mut words, mut class) = ([0; _], 0, 0);
    while words <= CLASS_SIZES[CLASS_COUNT - 1] as usize / 8 {
        class += (words * 8 > CLASS_SIZES[class] as usize) as usize;
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The class that holds an object of `bytes`, or `None` if only a slow path can allocate it.
///
/// To allocate inline, take the [`Run`](super::Run) of the class: if `cursor != limit`, the object is
/// at `cursor`, which moves on by the size of the *class*. All of the object must be written before
/// the next call that may collect. Initialising stores need no barrier.
#[inline]
pub fn size_class(bytes: usize) -> Option<usize> {
    CLASS_OF.get(bytes.div_ceil(8)).map(|&class| usize::from(class))
}

/// The size of an object whose leaves take `words`.
#[inline]
pub fn object_bytes(words: u32) -> usize {
    HEADER_BYTES + 8 * words as usize
}

/// The class and the real capacity of a new array that is small enough to hold its elements itself.
#[inline]
pub fn inline_array(element_words: u32, capacity: u64) -> Option<(usize, u64)> {
    /// An array that outgrows its own room wastes it, so there is little.
    const MOST_BYTES: u64 = 256;
    const HEAD: u64 = size_of::<ArrayHead>() as u64;
    let stride = 8 * u64::from(element_words);
    let bytes = capacity.checked_mul(stride).filter(|&bytes| bytes <= MOST_BYTES - HEAD)?;
    // An empty array is nearly always pushed to, and most stay short.
    let first = if stride <= 48 { (32 / stride).max(2) } else { 0 };
    let bytes = if capacity == 0 { first * stride } else { bytes };
    let class = size_class((HEAD + bytes) as usize)?;
    Some((class, ((u64::from(CLASS_SIZES[class]) - HEAD) as u32 / stride as u32).into()))
}

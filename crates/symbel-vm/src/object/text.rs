//! Texts: a head, and a pool of [chunks](crate::containers::chunks) in one buffer.
//!
//! To copy one, read its [pieces](Text::piece). To rebuild it, [clear](Text::clear) it and
//! [append](Text::append).

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::Range;

use symbel_bytecode::TypeId;

use super::store::Store;
use super::{Call, Str, pointer};
use crate::containers::chunks::{self, State};
use crate::error::Outcome;

/// The chunks of a text. `docs/strings.md` has the measurements behind the two sizes.
pub type Chunks<'c> = chunks::Chunks<'c, 1024, 32>;

/// A buffer for [`Text::piece`].
pub type Piece = [u8; 1024];

/// The object of a text.
#[repr(C)]
pub struct TextHead {
    header: Cell<u64>,
    pub(crate) pool: Store,
    state: UnsafeCell<State>,
}

/// A text object. Its content is UTF-8.
#[derive(Clone, Copy)]
pub struct Text<'a>(u64, PhantomData<&'a TextHead>);

impl<'a> Text<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is a text that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64) -> Text<'a> {
        Text(word, PhantomData)
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0
    }

    #[inline(always)]
    fn head(self) -> &'a TextHead {
        // SAFETY: it is a live text, whose fields are all cells.
        unsafe { &*pointer(self.0) }
    }

    /// # Safety
    ///
    /// For `'c`, nothing else borrows the chunks and the pool does not grow.
    #[inline(always)]
    unsafe fn borrow<'c>(self) -> Chunks<'c> {
        // SAFETY: as the caller promises.
        unsafe { Chunks { state: &mut *self.head().state.get(), pool: self.head().pool.items() } }
    }

    /// Its chunks.
    #[inline(always)]
    pub fn chunks<'c>(self, _call: &'c mut Call<'a>) -> Chunks<'c> {
        // SAFETY: every way to the chunks and to the pool takes the call, which this borrows.
        unsafe { self.borrow() }
    }

    /// How many bytes it has.
    #[inline(always)]
    pub fn len(self, call: &mut Call<'a>) -> usize {
        self.chunks(call).state.len()
    }

    /// Makes its pool this large. May collect.
    #[inline(always)]
    pub fn reserve(self, call: &mut Call<'a>, room: usize) -> Outcome {
        self.head().pool.reserve::<u8>(call, room, "a text")
    }

    /// Makes its pool large enough to append `len` bytes after it is cleared. May collect.
    pub(super) fn reserve_for(self, call: &mut Call<'a>, len: usize) -> Outcome {
        let empty = Chunks { state: &mut State::default(), pool: &mut [] };
        self.reserve(call, if len == 0 { 0 } else { empty.room_to_insert(len) })
    }

    /// Puts `content` at a character boundary. May collect.
    #[inline(never)]
    pub fn insert(self, call: &mut Call<'a>, at: usize, content: &str) -> Outcome {
        call.charge(content.len())?;
        if !content.is_empty() {
            let room = self.chunks(call).room_to_insert(content.len());
            self.reserve(call, room)?;
            self.chunks(call).insert(at, content.as_bytes());
        }
        Ok(())
    }

    /// Puts `content` at the end. May collect.
    #[inline(always)]
    pub fn append(self, call: &mut Call<'a>, content: &str) -> Outcome {
        if self.chunks(call).try_append(content.as_bytes()) {
            call.spend(content.len());
            return Ok(());
        }
        let len = self.len(call);
        self.insert(call, len, content)
    }

    /// Removes everything. The pool stays.
    pub fn clear(self, call: &mut Call<'a>) {
        self.chunks(call).clear();
    }

    /// Copies whole characters from the boundary `at` on. There are none only at the end.
    pub fn piece<'b>(self, call: &mut Call<'a>, at: usize, buffer: &'b mut Piece) -> &'b str {
        characters(self.chunks(call).read(at, buffer))
    }

    /// A new string with the bytes between two character boundaries.
    pub fn slice(self, call: &mut Call<'a>, range: Range<usize>) -> Outcome<Str<'a>> {
        call.build_string(range.len(), |writer| {
            // SAFETY: the call is borrowed for as long as this runs.
            let (mut chunks, mut at) = (unsafe { self.borrow() }, range.start);
            while at < range.end {
                let (chunk, mut seam) = (chunks.chunk(at), [0; 4]);
                let mut piece = characters(&chunk[..chunk.len().min(range.end - at)]);
                if piece.is_empty() {
                    piece = characters(chunks.read(at, &mut seam[..(range.end - at).min(4)]));
                }
                assert!(!piece.is_empty(), "the range lies on character boundaries");
                at += writer.push_str(piece).len();
            }
        })
    }

    /// Whether both have the same bytes.
    pub fn equals(self, call: &mut Call<'a>, other: Text<'a>) -> Outcome<bool> {
        let len = self.len(call);
        if self.0 == other.0 || len != other.len(call) {
            return Ok(self.0 == other.0);
        }
        call.charge(len)?;
        // SAFETY: the call is borrowed, and the texts differ.
        let (mut a, mut b, mut at) = unsafe { (self.borrow(), other.borrow(), 0) };
        while at < len {
            let (a, b) = (a.chunk(at), b.chunk(at));
            let count = a.len().min(b.len());
            if a[..count] != b[..count] {
                return Ok(false);
            }
            at += count;
        }
        Ok(true)
    }
}

/// The whole characters at the start of `bytes`.
fn characters(bytes: &[u8]) -> &str {
    str::from_utf8(bytes)
        .or_else(|error| str::from_utf8(&bytes[..error.valid_up_to()]))
        .unwrap_or_default()
}

impl<'a> Call<'a> {
    /// A new, empty text.
    pub fn new_text(&mut self) -> Outcome<Text<'a>> {
        Ok(Text(self.allocate_zeroed(TypeId::TEXT, size_of::<TextHead>())?, PhantomData))
    }
}

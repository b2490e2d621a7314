//! Strings.
//!
//! A short string holds its bytes. A long one that was made by joining is a length and an address in a
//! shared buffer, which has a *fill mark*. Joining onto a string that ends at the mark writes only the
//! new bytes, which no other string can see, so `s += x` takes linear time overall.

use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use symbel_bytecode::TypeId;

use super::value::has_flag;
use super::{BUFFER, Call, OVERREAD, address, flag, pointer};
use crate::abi::{Header, StringHead};
use crate::error::Outcome;
use crate::heap::MAX_OBJECT_BYTES;

const HEAD: usize = size_of::<StringHead>();
/// The length of the longest string.
const MAX_LEN: usize = MAX_OBJECT_BYTES - 64;
/// The longest string that joining copies into an object of its own.
const MOST_UNSHARED: usize = 232;

/// What the bytes of a shared buffer follow.
#[repr(C)]
struct BufferHead {
    header: Header,
    /// The address after the last byte in use, and after the last byte.
    fill: u64,
    end: u64,
}

impl StringHead {
    /// The shared buffer of a string, if it has one.
    ///
    /// # Safety
    ///
    /// `string` is a live string.
    #[inline]
    pub(crate) unsafe fn buffer(string: u64) -> Option<u64> {
        // SAFETY: a shared string has this word.
        has_flag(string, flag::SHARED).then(|| unsafe { *pointer(string + HEAD as u64) })
    }
}

/// Part of a string: UTF-8 after which [`OVERREAD`] more bytes may be read.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    start: *const u8,
    len: usize,
    lifetime: PhantomData<&'a str>,
}

impl Deref for Span<'_> {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl<'a> Span<'a> {
    /// Its characters.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        // SAFETY: a span lies on the character boundaries of a live string.
        unsafe { str::from_utf8_unchecked(std::slice::from_raw_parts(self.start, self.len)) }
    }

    /// The part in `range`, which lies on character boundaries.
    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Span<'a> {
        let len = self.as_str()[range.clone()].len();
        Span { start: self.start.wrapping_add(range.start), len, ..self }
    }

    /// The 16 bytes at `offset`, which is at most the length. Those past the end are arbitrary.
    #[inline(always)]
    pub fn block(self, offset: usize) -> [u8; OVERREAD] {
        assert!(offset <= self.len);
        // SAFETY: every string is followed by this many initialised bytes.
        unsafe { self.start.add(offset).cast::<[u8; OVERREAD]>().read() }
    }

    /// The bytes of a span of at most 16, padded with zeros.
    #[inline(always)]
    fn short(self) -> u128 {
        static MASKS: [u128; 17] = {
            let (mut masks, mut len) = ([0; 17], 1);
            while len <= 16 {
                masks[len] = u128::MAX >> (128 - 8 * len);
                len += 1;
            }
            masks
        };
        u128::from_le_bytes(self.block(0)) & MASKS[self.len]
    }

    /// Whether both have the same bytes.
    #[inline(always)]
    pub fn equals(self, other: Span<'_>) -> bool {
        self.len == other.len && self.has_at(0, other)
    }

    /// The order of the two by bytes.
    #[inline(always)]
    pub fn compare(self, other: Span<'_>) -> std::cmp::Ordering {
        if self.len.max(other.len) > OVERREAD {
            return self.as_str().cmp(&other);
        }
        (self.short().swap_bytes(), self.len).cmp(&(other.short().swap_bytes(), other.len))
    }

    /// Whether the bytes of `other` stand at `offset`.
    #[inline(always)]
    pub fn has_at(self, offset: usize, other: Span<'_>) -> bool {
        let Some(bytes) = self.as_bytes().get(offset..offset + other.len) else { return false };
        if other.len > OVERREAD {
            return bytes == other.as_bytes();
        }
        Span { start: self.start.wrapping_add(offset), ..other }.short() == other.short()
    }

    /// A hash that is never 0.
    #[inline(always)]
    fn hash(self) -> u32 {
        #[inline(never)]
        fn long(bytes: &[u8]) -> u64 {
            foldhash::fast::FixedState::default().hash_one(bytes)
        }
        let folded = if self.len > OVERREAD {
            long(self.as_bytes())
        } else {
            // The constants hold bytes that UTF-8 never does, so neither factor is zero.
            let bytes = self.short();
            let low = bytes as u64 ^ 0xf93f_6a88_85a3_08d3;
            let high = (bytes >> 64) as u64 ^ 0xfb19_8a2e_0370_7345 ^ (self.len as u64) << 1;
            let product = u128::from(low) * u128::from(high);
            product as u64 ^ (product >> 64) as u64
        };
        super::keys::finish(folded) | 1
    }
}

/// A string object.
#[derive(Clone, Copy)]
pub struct Str<'a>(u64, PhantomData<&'a str>);

impl Deref for Str<'_> {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        self.span().as_str()
    }
}

impl<'a> Str<'a> {
    /// A view of a reference.
    ///
    /// # Safety
    ///
    /// It is a string that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn new(word: u64) -> Str<'a> {
        Str(word, PhantomData)
    }

    /// Its address.
    #[inline(always)]
    pub fn word(self) -> u64 {
        self.0
    }

    /// All of it.
    #[inline(always)]
    pub fn span(self) -> Span<'a> {
        // SAFETY: it is a live string.
        let head = unsafe { &*pointer::<StringHead>(self.0) };
        Span { start: pointer(head.data), len: head.len as usize, lifetime: PhantomData }
    }

    /// Whether both have the same bytes.
    #[inline(always)]
    pub fn equals(self, other: Str<'_>) -> bool {
        self.span().equals(other.span())
    }

    /// The hash of its bytes, which it keeps.
    #[inline(always)]
    pub fn hash(self) -> u32 {
        let head = pointer::<StringHead>(self.0);
        // SAFETY: it is a live string. A constant has its hash from the start, so is never written.
        unsafe {
            if (*head).hash == 0 {
                (*head).hash = self.span().hash();
            }
            (*head).hash
        }
    }
}

/// Fills in the bytes of a new string.
pub struct Writer {
    next: *mut u8,
    /// How many bytes are still to come.
    left: usize,
    /// How many more may be overwritten after those.
    slack: usize,
}

impl Writer {
    /// Adds part of a string.
    #[inline(always)]
    pub fn push(&mut self, span: Span<'_>) {
        if span.len <= OVERREAD && self.left + self.slack >= OVERREAD {
            // SAFETY: a whole block fits.
            unsafe { self.next.cast::<[u8; OVERREAD]>().write(span.block(0)) };
            self.advance(span.len);
        } else {
            self.push_str(&span);
        }
    }

    /// Adds any characters, and gives their copy.
    #[inline(always)]
    pub fn push_str(&mut self, text: &str) -> &mut str {
        let start = self.next;
        self.advance(text.len());
        // SAFETY: `advance` found room for them, and no string holds these bytes yet.
        unsafe {
            start.copy_from_nonoverlapping(text.as_ptr(), text.len());
            str::from_utf8_unchecked_mut(std::slice::from_raw_parts_mut(start, text.len()))
        }
    }

    /// Repeats the last `len` bytes, which are whole characters, until the string is full.
    fn repeat(&mut self, len: usize) {
        let (start, mut done) = (self.next.wrapping_sub(len), len);
        while self.left > 0 {
            let count = done.min(self.left);
            // SAFETY: `done` bytes were written at `start`, and `count` more fit.
            unsafe { self.next.copy_from_nonoverlapping(start, count) };
            self.advance(count);
            done += count;
        }
    }

    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.left = self.left.checked_sub(len).expect("the length was computed beforehand");
        self.next = self.next.wrapping_add(len);
    }
}

impl<'a> Call<'a> {
    /// Refuses a length that no string can have.
    #[inline(always)]
    pub fn string_len(&mut self, len: u128) -> Outcome<usize> {
        if len > MAX_LEN as u128 {
            return Err(self.too_large("a string", len, "bytes"));
        }
        Ok(len as usize)
    }

    /// A new string, whose `len` bytes `fill` writes.
    #[inline(always)]
    pub fn build_string(&mut self, len: usize, fill: impl FnOnce(&mut Writer)) -> Outcome<Str<'a>> {
        self.string_len(len as u128)?;
        self.charge(len)?;
        let string = self.loose_string(len, fill)?;
        self.heap.pinned.push(string);
        Ok(Str(string, PhantomData))
    }

    /// As [`build_string`](Self::build_string), for a caller that has checked and paid for the
    /// length, and that stores the string before it allocates again.
    #[inline(always)]
    pub(super) fn loose_string(
        &mut self,
        len: usize,
        fill: impl FnOnce(&mut Writer),
    ) -> Outcome<u64> {
        let room = len.max(OVERREAD).next_multiple_of(8);
        let string = self.allocate(TypeId::STRING, HEAD + room)?;
        let data = string + HEAD as u64;
        // SAFETY: the object is new, and has a head and this much room.
        let head = unsafe { &mut *pointer::<StringHead>(string) };
        (head.len, head.hash, head.data) = (len as u32, 0, data);
        let mut writer = Writer { next: pointer(data), left: len, slack: room - len };
        fill(&mut writer);
        assert!(writer.left == 0, "the length was computed beforehand");
        Ok(string)
    }

    /// A new string with these characters.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Outcome<Str<'a>> {
        self.build_string(text.len(), |writer| _ = writer.push_str(text))
    }

    /// A new string with `count` copies of `span`.
    pub fn repeated(&mut self, span: Span<'_>, count: u64) -> Outcome<Str<'a>> {
        let len = self.string_len(span.len as u128 * u128::from(count))?;
        self.build_string(len, |writer| {
            if len > 0 {
                writer.push(span);
                writer.repeat(span.len);
            }
        })
    }

    /// The part of `string` in `range`, which lies on character boundaries.
    #[inline(always)]
    pub fn substring(&mut self, string: Str<'a>, range: Range<usize>) -> Outcome<Str<'a>> {
        let part = string.span().part(range);
        match part.as_bytes() {
            whole if whole.len() == string.len() => Ok(string),
            &[byte] => Ok(self.program.constants().ascii(byte)),
            _ => self.build_string(part.len, |writer| writer.push(part)),
        }
    }

    /// The two strings joined.
    #[inline(always)]
    pub fn concat(&mut self, a: Str<'a>, b: Str<'a>) -> Outcome<Str<'a>> {
        let (first, second) = (a.span(), b.span());
        if first.is_empty() || second.is_empty() {
            return Ok(if first.is_empty() { b } else { a });
        }
        if first.len + second.len > MOST_UNSHARED {
            return self.concat_shared(a, b);
        }
        self.build_string(first.len + second.len, |writer| {
            writer.push(first);
            writer.push(second);
        })
    }

    #[inline(always)]
    fn concat_shared(&mut self, a: Str<'a>, b: Str<'a>) -> Outcome<Str<'a>> {
        let (first, second) = (a.span(), b.span());
        let end = address(first.start) + first.len as u64;
        // SAFETY: a shared string keeps its buffer alive, and a new one is pinned. Only bytes past the
        // fill mark are written, and the new head is complete before anything else is allocated.
        unsafe {
            let head = |buffer| pointer::<BufferHead>(buffer);
            let growing = StringHead::buffer(a.0).filter(|&buffer| (*head(buffer)).fill == end);
            let buffer = match growing {
                Some(buffer) if (*head(buffer)).end - end >= second.len as u64 => {
                    self.charge(second.len)?;
                    buffer
                }
                _ => self.new_buffer(a, second.len, growing.is_some())?,
            };
            let string = self.allocate_pinned(TypeId::STRING, HEAD + 8)?;
            let (head, len) = (&mut *head(buffer), first.len + second.len);
            let data = buffer + size_of::<BufferHead>() as u64;
            head.fill = data + len as u64;
            let slack = (head.end - head.fill) as usize;
            Writer { next: pointer(data + first.len as u64), left: second.len, slack }.push(second);
            let header = Header { ty: TypeId::STRING, flags: flag::SHARED };
            let made = StringHead { header, len: len as u32, hash: 0, data };
            pointer::<StringHead>(string).write(made);
            pointer::<u64>(string + HEAD as u64).write(buffer);
            Ok(Str(string, PhantomData))
        }
    }

    /// A pinned buffer that starts with `first` and has room for `more` bytes. Only a string that
    /// `is_growing`, since it is joined onto for the second time, gets room to spare.
    #[inline(never)]
    fn new_buffer(&mut self, first: Str<'a>, more: usize, is_growing: bool) -> Outcome<u64> {
        let len = self.string_len(first.len() as u128 + more as u128)?;
        self.charge(len)?;
        let room = if is_growing { (len + len / 2).min(MAX_LEN) } else { len };
        let buffer = self.allocate_pinned(BUFFER, size_of::<BufferHead>() + room)?;
        let data = buffer + size_of::<BufferHead>() as u64;
        // SAFETY: the buffer is new, and has a head and this much room.
        unsafe {
            (*pointer::<BufferHead>(buffer)).end = data + room as u64;
            pointer::<u8>(data).copy_from_nonoverlapping(first.as_ptr(), first.len());
        }
        Ok(buffer)
    }
}

/// The strings of a program, which all its VMs share: its constants, then each ASCII character.
pub struct Constants {
    /// The objects, one after the other. They are never written again.
    _storage: Vec<u64>,
    addresses: Vec<u64>,
}

impl Constants {
    /// Lays out `strings`, unless one is too long.
    pub fn new(strings: &[String]) -> Option<Constants> {
        let ascii: String = ('\0'..='\x7f').collect();
        let texts = || strings.iter().map(String::as_str).chain(ascii.split_inclusive(|_| true));
        let words = |text: &str| (HEAD + text.len()).div_ceil(8);
        texts().all(|text| text.len() <= MAX_LEN).then_some(())?;
        let mut storage = vec![0; texts().map(words).sum::<usize>() + OVERREAD / 8];
        let mut next = address(storage.as_mut_ptr());
        let addresses = texts().map(|text| {
            let (string, data) = (next, next + HEAD as u64);
            next += 8 * words(text) as u64;
            let header = Header { ty: TypeId::STRING, flags: flag::CONSTANT };
            // SAFETY: the storage has room for each head with its bytes, and is padded.
            unsafe {
                pointer::<StringHead>(string).write(StringHead {
                    header,
                    len: text.len() as u32,
                    hash: 0,
                    data,
                });
                pointer::<u8>(data).copy_from_nonoverlapping(text.as_ptr(), text.len());
                Str::new(string).hash();
            }
            string
        });
        Some(Constants { addresses: addresses.collect(), _storage: storage })
    }

    /// The constant at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Str<'_> {
        Str(self.addresses[index], PhantomData)
    }

    /// The string of one ASCII character.
    #[inline]
    pub fn ascii(&self, byte: u8) -> Str<'_> {
        self.get(self.addresses.len() - 128 + usize::from(byte))
    }
}

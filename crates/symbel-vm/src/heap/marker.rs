//! Finds what was reachable when a collection began, a slice at a time.
//!
//! A unit of work is about that of marking a byte. Long arrays and maps are scanned in parts from their
//! end, so elements may move towards the start meanwhile. Whoever moves them the other way calls
//! [`Marker::settle`] first.

use super::backlog::Backlog;
use super::hosts::HostObjects;
use super::pages::Pages;
use super::{large, page};
use crate::abi::{ArrayHead, HEADER_BYTES, Header, StringHead};
use crate::object::{BUFFER, GraphHead, MapHead, TextHead, flag, pointer};
use crate::program::{Form, Shape};

/// The most references that one part of an array or a map holds, unless one element has more.
const PART: usize = 512;
/// How many objects are on their way from memory while one is scanned.
const AHEAD: usize = 16;
/// The work of visiting an object, beyond its references.
const VISIT: usize = 16;
/// How many pending references are worth gathering by page.
const WIDE: usize = 4 * PART;
/// The work of clearing the backlog of one page.
const PREPARE: usize = 256;
/// The work of putting a reference into the backlog.
const GATHER: usize = 2;

/// The low bit of a pending reference: the object is marked already.
const MARKED: u64 = 1;
/// The live size from which objects are not expected in a cache, so that a [`Backlog`] pays.
const FAR: usize = 16 << 20;

/// The state of marking.
#[derive(Clone, Default)]
pub struct Marker {
    /// References to visit. A buffer is never among them, so its owner may move it.
    pending: Vec<u64>,
    /// Arrays and maps with [`flag::PARTIAL`], and how many of their first elements are unscanned.
    partial: Vec<(u64, usize)>,
    /// The [`flag::MARK`] bit of a marked large object.
    large_marked: u32,
    /// The size of all that it has marked.
    pub live: usize,
    /// The work that it has done.
    pub work: usize,
    /// Off unless the heap is [far](FAR).
    backlog: Backlog,
    /// Pending references that have been through the backlog.
    ready: Vec<u64>,
}

impl Marker {
    /// The memory that it takes.
    pub fn size(&self) -> usize {
        8 * (self.pending.capacity() + self.ready.capacity())
            + size_of::<(u64, usize)>() * self.partial.capacity()
            + self.backlog.size()
    }

    /// Starts a collection. Under stress, every heap counts as far.
    pub fn begin(&mut self, large_marked: u32, pages: &Pages) {
        self.large_marked = large_marked;
        if self.live >= FAR || pages.poisons {
            self.backlog.plan(pages.addresses.clone(), pages.bytes());
        } else {
            self.backlog = Backlog::default();
        }
        (self.live, self.work) = (0, 0);
    }

    /// Frees what an unusually deep or wide heap made it allocate.
    pub fn end(&mut self) {
        self.pending.shrink_to(4096.max(self.live / 16));
        self.ready.shrink_to(4096);
        self.partial.shrink_to(256);
    }

    /// Keeps an object and what it reaches.
    ///
    /// # Safety
    ///
    /// `object` is null or live.
    #[inline]
    pub unsafe fn shade(&mut self, object: u64) {
        // SAFETY: as the caller promises.
        if object != 0 && unsafe { self.mark(object) && (*pointer::<Header>(object)).ty != BUFFER }
        {
            self.pending.push(object | MARKED);
        }
    }

    /// Scans the rest of an array or a map now, if it is scanned in part.
    ///
    /// # Safety
    ///
    /// `object` is live, and `shape` is that of its type.
    pub unsafe fn settle(&mut self, object: u64, shape: &Shape) {
        // SAFETY: as the caller promises. Only arrays and maps have the flag.
        unsafe {
            if (*pointer::<Header>(object)).flags & flag::PARTIAL != 0 {
                self.scan_part(object, shape, usize::MAX, usize::MAX);
            }
        }
    }

    /// Does about `budget` of work, and tells whether marking is complete.
    ///
    /// # Safety
    ///
    /// Every object that it was given is well formed and has its type in `shapes`.
    pub unsafe fn advance(
        &mut self,
        budget: usize,
        shapes: &[Shape],
        hosts: &mut HostObjects,
    ) -> bool {
        let mut queue = [0; AHEAD];
        let (mut entered, mut left, mut work, is_far) = (0, 0, 0, self.backlog.is_on());
        loop {
            while entered - left < AHEAD && work < budget {
                let next =
                    if is_far { self.next_by_page(&mut work, budget) } else { self.pending.pop() };
                let Some(object) = next else { break };
                prefetch(object);
                prefetch(object + 24);
                prefetch(page::page_of(object));
                queue[entered % AHEAD] = object;
                entered += 1;
            }
            if left < entered {
                let entry = queue[left % AHEAD];
                left += 1;
                // SAFETY: only live objects are pending, and nothing is freed while marking.
                work += unsafe { self.visit(entry, shapes, hosts) };
            } else if work >= budget {
                self.work += work;
                return false;
            } else if let Some((object, unscanned)) = self.partial.pop() {
                // SAFETY: likewise.
                unsafe {
                    let header = &*pointer::<Header>(object);
                    if header.flags & flag::PARTIAL != 0 {
                        work += self.scan_part(object, &shapes[header.ty.index()], unscanned, PART);
                    }
                }
            } else {
                self.work += work;
                return true;
            }
        }
    }

    /// The next reference to visit in a far heap.
    ///
    /// Lists and trees leave few references pending, and the backlog would only delay those. Long arrays
    /// and maps are scanned before it is emptied, since they fill many pages at once.
    #[inline(always)]
    fn next_by_page(&mut self, work: &mut usize, budget: usize) -> Option<u64> {
        if self.pending.len() >= WIDE || self.ready.is_empty() && self.backlog.is_long() {
            *work += PREPARE * self.backlog.prepare((budget - *work).div_ceil(PREPARE));
            *work += GATHER * self.pending.len();
            self.backlog.gather(&mut self.pending, &mut self.ready);
        }
        if self.ready.is_empty() && self.pending.is_empty() && self.partial.is_empty() {
            self.backlog.hand_out(&mut self.ready);
        }
        self.ready.pop().or_else(|| self.pending.pop())
    }

    /// Tells whether the object was unmarked.
    ///
    /// # Safety
    ///
    /// `object` is live.
    #[inline(always)]
    unsafe fn mark(&mut self, object: u64) -> bool {
        // SAFETY: the object is live, and its flags tell where it lies. Constants are only read.
        let size = unsafe {
            let header = pointer::<Header>(object);
            let flags = (*header).flags;
            if flags & (flag::LARGE | flag::CONSTANT) == 0 {
                page::mark(object)
            } else if flags & flag::CONSTANT == 0 && flags & flag::MARK != self.large_marked {
                (*header).flags ^= flag::MARK;
                Some(large::size(object))
            } else {
                None
            }
        };
        self.live += size.unwrap_or(0);
        size.is_some()
    }

    /// # Safety
    ///
    /// `entry` is a pending reference, and the rest is as for [`advance`](Self::advance).
    #[inline(always)]
    unsafe fn visit(&mut self, entry: u64, shapes: &[Shape], hosts: &mut HostObjects) -> usize {
        let object = entry & !MARKED;
        // SAFETY: the object is live, and has the layout that its shape says.
        unsafe {
            if entry & MARKED == 0 && !self.mark(object) {
                return VISIT;
            }
            let shape = &shapes[(*pointer::<Header>(object)).ty.index()];
            if shape.form != Form::Record {
                return self.visit_container(object, shape, hosts);
            }
            self.scan(pointer(object + HEADER_BYTES as u64), shape);
            VISIT + 4 * shape.references.len()
        }
    }

    /// # Safety
    ///
    /// `object` is live, and `shape` is that of its type.
    #[inline(never)]
    unsafe fn visit_container(
        &mut self,
        object: u64,
        shape: &Shape,
        hosts: &mut HostObjects,
    ) -> usize {
        // SAFETY: the object is live, and has the layout that its shape says.
        unsafe {
            let buffer = match shape.form {
                Form::String => StringHead::buffer(object),
                Form::Array => ArrayHead::buffer(object),
                Form::Map => (*pointer::<MapHead>(object)).buffer(),
                Form::Text => (*pointer::<TextHead>(object)).pool.buffer(),
                Form::Graph => {
                    let head = &*pointer::<GraphHead>(object);
                    for buffer in head.stores.iter().filter_map(|store| store.buffer()) {
                        self.mark(buffer);
                    }
                    head.keys.buffer()
                }
                Form::Host => {
                    hosts.mark(*pointer(object + HEADER_BYTES as u64));
                    None
                }
                Form::Snapshot => {
                    self.scan(pointer(object + HEADER_BYTES as u64), shape);
                    return VISIT;
                }
                Form::Record | Form::None => None,
            };
            if let Some(buffer) = buffer {
                self.mark(buffer);
            }
            if shape.references.is_empty() {
                return 2 * VISIT;
            }
            2 * VISIT + self.scan_part(object, shape, usize::MAX, PART)
        }
    }

    /// Null is hard to predict, so each reference is written and only the count depends on it.
    ///
    /// # Safety
    ///
    /// `words` is a live record or element of `shape`.
    #[inline(always)]
    unsafe fn scan(&mut self, words: *const u64, shape: &Shape) {
        let references = &shape.references;
        self.pending.reserve(references.len());
        let (pending, mut len) = (self.pending.as_mut_ptr(), self.pending.len());
        // SAFETY: the offsets are those of these words' layout, and there is room for one entry each.
        unsafe {
            for &offset in references {
                let child = *words.add(offset as usize);
                pending.add(len).write(child);
                len += usize::from(child != 0);
            }
            self.pending.set_len(len);
        }
    }

    /// Scans the last `most` references of the first `unscanned` elements.
    ///
    /// # Safety
    ///
    /// `object` is a live array or map, and `shape` is that of its type.
    unsafe fn scan_part(
        &mut self,
        object: u64,
        shape: &Shape,
        unscanned: usize,
        most: usize,
    ) -> usize {
        // SAFETY: the object is a live array or map of this shape, whose elements are initialised.
        unsafe {
            let (data, len) = if shape.form == Form::Array {
                let head = &*pointer::<ArrayHead>(object);
                (head.data, head.len as usize)
            } else {
                (*pointer::<MapHead>(object)).elements()
            };
            let end = unscanned.min(len);
            let references = shape.references.len();
            let start = if end * references <= most { 0 } else { end - most.div_ceil(references) };
            for element in (start..end).rev() {
                self.scan(pointer::<u64>(data).add(element * shape.words), shape);
            }
            let flags = &mut (*pointer::<Header>(object)).flags;
            *flags &= !flag::PARTIAL;
            if start > 0 {
                *flags |= flag::PARTIAL;
                self.partial.push((object, start));
            }
            4 * (end - start) * references
        }
    }
}

/// Asks for the memory at any address to be brought into the cache.
#[inline(always)]
pub fn prefetch(address: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it accepts any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(pointer(address));
    }
    let _ = address;
}

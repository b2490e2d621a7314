//! The references that a collection has met in a heap that fits no cache, gathered by page.
//!
//! Visiting such objects in the order of their discovery would miss the cache and the TLB at each. Here
//! they wait as bits, and those of one page are handed out together. One that was met before is passed
//! over without being touched.
//!
//! A page is in the queue just if it has news.

use std::collections::VecDeque;
use std::ops::Range;

use super::marker::prefetch;
use super::page::PAGE_BYTES;
use crate::object::address;

/// The alignment of objects.
const GRAIN: usize = 8;
const WORDS: usize = PAGE_BYTES / GRAIN / 64;
const _: () = assert!(WORDS == u32::BITS as usize, "the news of a page are a bit for each word");
/// How many addresses it covers at most for each byte of pages, which may lie far apart.
const MOST_SPREAD: usize = 3;
/// From this many waiting pages on, a further reference is likely to find company.
const LONG_QUEUE: usize = 256;
/// How many references ahead it asks for their bits.
const AHEAD: usize = 32;

/// A bit for each place in a page where an object may start.
type Bitmap = [u64; WORDS];

/// It knows only of the addresses that it covers, which need not all lie in pages of the heap.
#[derive(Clone, Default)]
pub struct Backlog {
    start: u64,
    /// How many pages it will cover once it is [prepared](Self::prepare). It is off if there are none.
    planned: usize,
    /// Whether this collection has met scattered references. Until then it covers nothing.
    is_needed: bool,
    met: Vec<Bitmap>,
    handed_out: Vec<Bitmap>,
    /// By page, the words in which the two bitmaps differ.
    news: Vec<u32>,
    /// The oldest comes first, so that each page has time to fill.
    queue: VecDeque<usize>,
}

impl Backlog {
    /// Forgets all, and plans to cover the `addresses` in which `bytes` of pages lie. Without memory it
    /// is off.
    pub fn plan(&mut self, addresses: Range<u64>, bytes: usize) {
        fn make_room<T>(list: &mut Vec<T>, count: usize) -> bool {
            list.clear();
            if list.capacity() < count {
                // Growing would copy what it held.
                *list = Vec::new();
            }
            list.try_reserve_exact(count).is_ok()
        }
        let span = (addresses.end - addresses.start) as usize;
        let count = (span / PAGE_BYTES).min(bytes / PAGE_BYTES * MOST_SPREAD);
        let has_room = make_room(&mut self.met, count)
            & make_room(&mut self.handed_out, count)
            & make_room(&mut self.news, count);
        self.is_needed = false;
        (self.start, self.planned) = (addresses.start, if has_room { count } else { 0 });
    }

    /// Whether it may come to cover anything.
    pub fn is_on(&self) -> bool {
        self.planned > 0
    }

    /// Whether [many](LONG_QUEUE) pages are waiting.
    #[inline(always)]
    pub fn is_long(&self) -> bool {
        self.queue.len() >= LONG_QUEUE
    }

    /// Covers up to `most` more of the planned pages if they are needed, and gives how many.
    pub fn prepare(&mut self, most: usize) -> usize {
        let added = if self.is_needed { most.min(self.planned - self.news.len()) } else { 0 };
        let count = self.news.len() + added;
        self.met.resize(count, [0; WORDS]);
        self.handed_out.resize(count, [0; WORDS]);
        self.news.resize(count, 0);
        added
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        self.news.capacity() * (2 * size_of::<Bitmap>() + size_of::<u32>())
            + self.queue.capacity() * size_of::<usize>()
    }

    /// Tells whether it covers a reference, which then waits unless it was met before.
    ///
    /// One with a low bit set is not covered.
    #[inline(always)]
    fn take(&mut self, reference: u64) -> bool {
        let offset = reference.wrapping_sub(self.start) as usize;
        let (page, word, bit) =
            (offset / PAGE_BYTES, offset / GRAIN / 64 % WORDS, offset / GRAIN % 64);
        let Some(met) = self.met.get_mut(page).filter(|_| offset.is_multiple_of(GRAIN)) else {
            return false;
        };
        // Whether it was met is hard to predict, so only a rare branch depends on that.
        let (fresh, news) = ((!met[word] >> bit & 1) as u32, &mut self.news[page]);
        met[word] |= 1 << bit;
        if *news == 0 && fresh != 0 {
            self.queue.push_back(page);
        }
        *news |= fresh << word;
        true
    }

    /// Empties `found`. What is in order already, or is not [taken](Self::take), goes straight to `ready`.
    #[inline(never)]
    pub fn gather(&mut self, found: &mut Vec<u64>, ready: &mut Vec<u64>) {
        if !self.is_long() && !is_scattered(found) {
            return ready.append(found);
        }
        self.is_needed = true;
        let bits = address(self.met.as_ptr());
        for (index, &reference) in found.iter().enumerate() {
            if let Some(later) = found.get(index + AHEAD) {
                prefetch(bits.wrapping_add(later.wrapping_sub(self.start) / (8 * GRAIN as u64)));
            }
            if !self.take(reference) {
                ready.push(reference);
            }
        }
        found.clear();
    }

    /// Adds the waiting references of one page to `ready`, unless none are waiting.
    pub fn hand_out(&mut self, ready: &mut Vec<u64>) {
        let Some(page) = self.queue.pop_front() else { return };
        for word in ones(std::mem::take(&mut self.news[page]).into()) {
            let met = self.met[page][word];
            let waiting = met & !std::mem::replace(&mut self.handed_out[page][word], met);
            let first = self.start + (page * PAGE_BYTES + word * 64 * GRAIN) as u64;
            ready.extend(ones(waiting).map(|bit| first + (bit * GRAIN) as u64));
        }
    }
}

/// Whether most of the last few references lie in pages of their own.
fn is_scattered(references: &[u64]) -> bool {
    const SAMPLE: usize = 64;
    let mut recent = [0; SAMPLE];
    let pages = references.iter().rev().take(SAMPLE).map(|reference| reference / PAGE_BYTES as u64);
    let is_new = |&page: &u64| std::mem::replace(&mut recent[page as usize % SAMPLE], page) != page;
    pages.filter(is_new).count() > SAMPLE / 2
}

/// The positions of the bits that are set.
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        lowest as usize
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reference_comes_back_and_a_covered_one_only_once() {
        let (start, page) = (64 * PAGE_BYTES as u64, PAGE_BYTES as u64);
        let (covered, marked) = (start..start + 300 * page, start + 9);
        let scattered = |count: u64| (0..count).map(|n| n * 7919 % 400 * page + n * 24 % page);
        let mut backlog = Backlog::default();
        for _collection in 0..2 {
            backlog.plan(covered.clone(), 300 * PAGE_BYTES);
            let mut ready = Vec::new();
            backlog.gather(&mut scattered(100).collect(), &mut ready);
            assert_eq!(ready.drain(..).len(), 100, "nothing is covered yet");
            assert_eq!(backlog.prepare(usize::MAX), 300);

            let mut expected = vec![marked];
            backlog.gather(&mut [marked].into_iter().chain(scattered(500)).collect(), &mut ready);
            (0..100).for_each(|_| backlog.hand_out(&mut ready));
            backlog.gather(&mut scattered(2000).collect(), &mut ready);
            (0..300).for_each(|_| backlog.hand_out(&mut ready));
            expected.extend(scattered(500).filter(|reference| !covered.contains(reference)));
            expected.extend(scattered(2000));
            ready.sort();
            expected.sort();
            assert_eq!(ready, expected);
        }
    }
}

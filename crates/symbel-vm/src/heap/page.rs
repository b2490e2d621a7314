//! A page: an aligned block of equal cells, with a bit for each in two bitmaps.
//!
//! `live` is what the last collection found, and `next` is how far allocation has come since, so the
//! free cells are those from `next` on that are not live. `marks` is what the running collection has
//! found. Sweeping turns the one bitmap into the other, and never touches a cell.

use std::alloc::Layout;
use std::ops::Range;

use super::block::Block;
use super::image::Span;
use crate::abi::Run;
use crate::object::{OVERREAD, pointer};

/// The size and the alignment of a page.
pub const PAGE_BYTES: usize = 16 * 1024;
const FIRST_CELL: usize = 320;
const CELL_BYTES: usize = 16_000;
/// A little short, so that an allocator with headers can put one page right after another.
const LAYOUT: Layout = match Layout::from_size_align(PAGE_BYTES - 32, PAGE_BYTES) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};
const _: () = assert!(size_of::<Head>() <= FIRST_CELL);
const _: () = assert!(FIRST_CELL + CELL_BYTES + OVERREAD <= LAYOUT.size());

type Bitmap = [u64; 16];

#[repr(C)]
struct Head {
    /// 2^32 divided by `size`, rounded up, which turns an offset into a cell's number.
    reciprocal: u32,
    size: u32,
    marks: Bitmap,
    live: Bitmap,
    cells: usize,
    next: usize,
}

impl Head {
    /// The word and the bit of one of its cells in a bitmap.
    #[inline(always)]
    fn place_of(&self, object: u64) -> (usize, u64) {
        let offset = object - page_of(object) - FIRST_CELL as u64;
        let cell = ((offset * u64::from(self.reciprocal)) >> 32) as usize;
        (cell / 64 % 16, 1 << (cell % 64))
    }
}

/// A page. All its bytes are initialised. Only an image holds a clone, and calls nothing on it.
#[derive(Clone)]
pub struct Page(Block);

impl Page {
    /// Takes a page from the system. It has no cells until it is [divided](Self::divide).
    pub fn new() -> Option<Page> {
        Block::new(LAYOUT).map(Page)
    }

    fn head(&mut self) -> &mut Head {
        // SAFETY: all-zero bits are a valid head, and `mark` keeps no reference to one.
        unsafe { &mut *pointer(self.0.start()) }
    }

    /// Its address.
    pub fn start(&self) -> u64 {
        self.0.start()
    }

    fn first_cell(&self) -> u64 {
        self.0.start() + FIRST_CELL as u64
    }

    /// Divides an empty page into cells of `size` bytes.
    pub fn divide(&mut self, size: usize) {
        let head = self.head();
        head.reciprocal = u32::MAX / size as u32 + 1;
        head.size = size as u32;
        head.cells = CELL_BYTES / size;
        head.next = 0;
    }

    /// Hands out the next free cells, at most `most` of them, as marked ones if `marked`.
    pub fn take_run(&mut self, most: usize, marked: bool) -> Option<Run> {
        let first_cell = self.first_cell();
        let head = self.head();
        let start = find(&head.live, head.next..head.cells, false);
        head.next = find(&head.live, start..head.cells.min(start.saturating_add(most)), true);
        if marked {
            flip(&mut head.marks, start..head.next);
        }
        let at = |cell: usize| first_cell + cell as u64 * u64::from(head.size);
        (start < head.next).then(|| Run { cursor: at(start), limit: at(head.next) })
    }

    /// Takes back what is left of the run that it handed out last.
    pub fn return_run(&mut self, run: Run, marked: bool) {
        let head = self.head();
        let end = head.next;
        head.next -= (run.limit - run.cursor) as usize / head.size as usize;
        if marked {
            flip(&mut head.marks, head.next..end);
        }
    }

    /// Frees the cells that are not marked, and gives how many are left and how many it has.
    pub fn sweep(&mut self) -> (usize, usize) {
        let head = self.head();
        head.live = std::mem::take(&mut head.marks);
        head.next = 0;
        (head.live.iter().map(|bits| bits.count_ones() as usize).sum(), head.cells)
    }

    /// Its head, and its cells up to the last that may hold an object which is still wanted.
    pub fn span(&mut self, is_swept: bool) -> Span {
        let head = self.head();
        let cells = if is_swept { end_of(&head.live).max(head.next) } else { end_of(&head.marks) };
        let len = FIRST_CELL + cells * head.size as usize;
        (self.0.start(), len)
    }

    /// Into how many stretches the live cells fall.
    pub fn stretches(&mut self) -> usize {
        self.head().live.iter().map(|bits| (bits & !(bits << 1)).count_ones() as usize).sum()
    }

    /// Overwrites the objects that the next sweep frees, so that a use of one shows.
    pub fn poison(&mut self) {
        let first_cell = self.first_cell();
        let head = self.head();
        let size = head.size as usize;
        let mut dead = Bitmap::default();
        flip(&mut dead, 0..head.next);
        for (word, dead) in dead.into_iter().enumerate() {
            let mut dead = (dead | head.live[word]) & !head.marks[word];
            while dead != 0 {
                let cell = word * 64 + dead.trailing_zeros() as usize;
                dead &= dead - 1;
                // SAFETY: the cell lies in this page, and nothing refers to it.
                unsafe { pointer::<u8>(first_cell).add(cell * size).write_bytes(0xdb, size) };
            }
        }
    }
}

/// The address of the page that `object` would lie in.
#[inline]
pub fn page_of(object: u64) -> u64 {
    object & !(PAGE_BYTES as u64 - 1)
}

/// Marks an object, and gives the size of its cell unless it was marked before.
///
/// # Safety
///
/// `object` is a cell of a page.
#[inline]
pub unsafe fn mark(object: u64) -> Option<usize> {
    // SAFETY: pages are aligned to their size, and no reference to a head outlives a method.
    let head = unsafe { &mut *pointer::<Head>(page_of(object)) };
    let (word, bit) = head.place_of(object);
    (head.marks[word] & bit == 0).then(|| {
        head.marks[word] |= bit;
        head.size as usize
    })
}

/// Whether an object is marked.
///
/// # Safety
///
/// As for [`mark`].
pub unsafe fn is_marked(object: u64) -> bool {
    // SAFETY: likewise.
    let head = unsafe { &*pointer::<Head>(page_of(object)) };
    let (word, bit) = head.place_of(object);
    head.marks[word] & bit != 0
}

/// The first of `cells` whose bit is `wanted`, or else their end.
fn find(bits: &Bitmap, cells: Range<usize>, wanted: bool) -> usize {
    let mut cell = cells.start;
    while cell < cells.end {
        let rest = (if wanted { bits[cell / 64] } else { !bits[cell / 64] }) >> (cell % 64);
        if rest != 0 {
            return cells.end.min(cell + rest.trailing_zeros() as usize);
        }
        cell = (cell | 63) + 1;
    }
    cells.end
}

/// The cell after the last whose bit is set.
fn end_of(bits: &Bitmap) -> usize {
    let last = bits.iter().rposition(|&word| word != 0);
    last.map_or(0, |word| 64 * (word + 1) - bits[word].leading_zeros() as usize)
}

fn flip(bits: &mut Bitmap, cells: Range<usize>) {
    let mut cell = cells.start;
    while cell < cells.end {
        let count = (cells.end - cell).min(64 - cell % 64);
        bits[cell / 64] ^= u64::MAX >> (64 - count) << (cell % 64);
        cell += count;
    }
}

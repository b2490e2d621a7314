//! A sequence of bytes in chunks, with a B+ tree over them.
//!
//! The *pool* is a row of equal blocks, and those that the tree gives up wait in a free list. A block
//! starts with its *fill*, the number of its bytes in use. A chunk holds bytes of the text, and a
//! branch holds the size and the block of each child. Both are split and merged by the same code.
//!
//! No node is empty, and all but the last of each level are at least a third full. Appending fills
//! nodes to the brim. A pool that has only ever held one chunk may end in the middle of its block.
//! Chunks know nothing of characters, so one may lie across two.

mod patterns;

use std::ops::Range;

const HEAD: usize = size_of::<u32>();
const ENTRY: usize = size_of::<Entry>();

/// A child of a branch, as its [`SIZE`] in bytes of text and its [`BLOCK`].
type Entry = [u32; 2];
const SIZE: usize = 0;
const BLOCK: usize = 1;

/// What a text keeps beside its pool. All zero is an empty one.
#[derive(Clone, Copy, Default)]
pub struct State {
    tree: Tree,
    /// How many blocks have ever been taken, and how many of them are in use.
    taken: u32,
    live: u32,
    /// The first free block, if fewer are in use than taken. Its fill is the next.
    free: u32,
    finger: Finger,
    tail: Tail,
}

/// It has no root while it is empty.
#[derive(Clone, Copy, Default)]
struct Tree {
    root: u32,
    height: u32,
    len: u32,
}

/// The chunk that was read last: where it starts in the text and in the pool, and its length.
#[derive(Clone, Copy, Default)]
struct Finger {
    start: u32,
    data: u32,
    len: u32,
}

/// The room after the last chunk's bytes, into which appending writes without a walk down the tree.
#[derive(Clone, Copy, Default)]
struct Tail {
    /// Where it starts in the pool, and its length.
    data: u32,
    room: u32,
    /// How many bytes count in the tree's length, but not yet in its nodes.
    unsettled: u32,
}

impl State {
    /// How many bytes the text has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.tree.len as usize
    }
}

/// A text with chunks of `CHUNK` bytes and branches of `FANOUT` children.
///
/// Offsets lie within its length, and its pool has the room that a change asks for.
pub struct Chunks<'c, const CHUNK: usize, const FANOUT: usize> {
    pub state: &'c mut State,
    /// Aligned to four bytes.
    pub pool: &'c mut [u8],
}

impl<const CHUNK: usize, const FANOUT: usize> Chunks<'_, CHUNK, FANOUT> {
    const STRIDE: usize = {
        assert!(FANOUT >= 4 && FANOUT * ENTRY <= CHUNK && CHUNK.is_multiple_of(ENTRY));
        HEAD + CHUNK
    };

    /// The byte at `at`.
    #[inline(always)]
    pub fn byte(&mut self, at: usize) -> u8 {
        let start = self.seek(at).start;
        self.pool[start]
    }

    /// The bytes from `at`, which is before the end, to the end of their chunk.
    #[inline]
    pub fn chunk(&mut self, at: usize) -> &[u8] {
        let range = self.seek(at);
        &self.pool[range]
    }

    /// Fills `buffer` with the bytes from `at` on, as far as there are any, and gives them.
    pub fn read<'b>(&mut self, at: usize, buffer: &'b mut [u8]) -> &'b [u8] {
        let (len, mut done) = (buffer.len().min(self.state.len() - at), 0);
        while done < len {
            let chunk = self.chunk(at + done);
            let count = chunk.len().min(len - done);
            buffer[done..done + count].copy_from_slice(&chunk[..count]);
            done += count;
        }
        &buffer[..len]
    }

    /// The size of the pool in which `count` more bytes are sure to fit.
    #[inline(always)]
    pub fn room_to_insert(&self, count: usize) -> usize {
        let Tree { height, len, .. } = self.state.tree;
        if height == 0 && len as usize + count <= CHUNK {
            return HEAD + len as usize + count;
        }
        let chunks = count.div_ceil(CHUNK).max(1);
        // Each level may split at once and then whenever half a branch is added, and may be new.
        let levels = height as usize + 1 + 2 * chunks.ilog2() as usize;
        let blocks = self.state.live as usize + chunks + chunks / (FANOUT / 2 - 1) + levels;
        blocks.saturating_mul(Self::STRIDE)
    }

    /// Appends `bytes` if they fit where the last append ended, and tells whether they did.
    #[inline(always)]
    pub fn try_append(&mut self, bytes: &[u8]) -> bool {
        let (Tail { data, room, unsettled }, len) = (self.state.tail, bytes.len() as u32);
        if bytes.len() > room as usize {
            return false;
        }
        self.state.tail = Tail { data: data + len, room: room - len, unsettled: unsettled + len };
        self.state.tree.len += len;
        self.pool[data as usize..][..bytes.len()].copy_from_slice(bytes);
        true
    }

    /// Puts `bytes` at `at`.
    pub fn insert(&mut self, mut at: usize, bytes: &[u8]) {
        self.begin_change();
        for piece in bytes.chunks(CHUNK) {
            if self.state.tree.len == 0 {
                self.state.tree.root = self.take_block();
            }
            let Tree { root, height, len } = self.state.tree;
            self.state.tree.len += piece.len() as u32;
            if let Some(right) = self.insert_below(root, height, at, piece, at == len as usize) {
                self.add_level(right);
            }
            at += piece.len();
        }
        if at == self.state.len() && at > 0 {
            let last = self.settle();
            let (data, fill) = (Self::data(last), self.fill(last));
            let room = CHUNK.min(self.pool.len() - data) - fill;
            self.state.tail = Tail { data: (data + fill) as u32, room: room as u32, unsettled: 0 };
        }
    }

    /// Removes the bytes in `range`.
    pub fn erase(&mut self, range: Range<usize>) {
        self.begin_change();
        let mut left = range.len();
        while left > 0 {
            let Tree { mut root, mut height, len } = self.state.tree;
            let count = self.erase_below(root, height, range.start, left);
            left -= count;
            while height > 0 && self.fill(root) == ENTRY {
                let only = self.entries(root)[0][BLOCK];
                self.free_block(root);
                (root, height) = (only, height - 1);
            }
            if len as usize == count {
                self.free_block(root);
            }
            self.state.tree = Tree { root, height, len: len - count as u32 };
        }
    }

    /// Removes everything. All of the pool is free then.
    pub fn clear(&mut self) {
        *self.state = State::default();
    }

    /// Gives up the finger and the tail.
    #[inline]
    fn begin_change(&mut self) {
        if self.state.tail.unsettled > 0 {
            self.settle();
        }
        (self.state.finger, self.state.tail) = Default::default();
    }

    /// Tells the last node of each level of what was appended, and gives the last chunk.
    #[inline(never)]
    fn settle(&mut self) -> u32 {
        let added = std::mem::take(&mut self.state.tail.unsettled);
        let mut block = self.state.tree.root;
        for _ in 0..self.state.tree.height {
            let last = self.entries(block).last_mut().expect("no node is empty");
            last[SIZE] += added;
            block = last[BLOCK];
        }
        self.set_fill(block, self.fill(block) + added as usize);
        block
    }

    /// Where the rest of the chunk at `at` lies in the pool.
    #[inline(always)]
    fn seek(&mut self, at: usize) -> Range<usize> {
        if at.wrapping_sub(self.state.finger.start as usize) >= self.state.finger.len as usize {
            self.move_finger(at);
        }
        let Finger { start, data, len } = self.state.finger;
        data as usize + (at - start as usize)..(data + len) as usize
    }

    #[inline(never)]
    fn move_finger(&mut self, at: usize) {
        if self.state.tail.unsettled > 0 {
            self.settle();
        }
        let Tree { root: mut block, height, mut len } = self.state.tree;
        let mut within = at;
        for _ in 0..height {
            let entries = self.entries(block);
            [len, block] = entries[locate(entries, &mut within)];
        }
        let (start, data) = ((at - within) as u32, Self::data(block) as u32);
        self.state.finger = Finger { start, data, len };
    }

    /// Gives the node's new right neighbour, if it had to be split.
    fn insert_below(
        &mut self,
        block: u32,
        height: u32,
        mut at: usize,
        piece: &[u8],
        appends: bool,
    ) -> Option<u32> {
        if height == 0 {
            return self.splice(block, 0, at, piece, appends);
        }
        let entries = self.entries(block);
        let index = if appends {
            at = entries[entries.len() - 1][SIZE] as usize;
            entries.len() - 1
        } else {
            locate(entries, &mut at)
        };
        entries[index][SIZE] += piece.len() as u32;
        let child = entries[index][BLOCK];
        let right = self.insert_below(child, height - 1, at, piece, appends)?;
        let entry = self.entry(right, height - 1);
        self.entries(block)[index][SIZE] -= entry[SIZE];
        self.splice(block, height, (index + 1) * ENTRY, bytemuck::bytes_of(&entry), appends)
    }

    #[inline(always)]
    fn splice(
        &mut self,
        block: u32,
        height: u32,
        at: usize,
        bytes: &[u8],
        appends: bool,
    ) -> Option<u32> {
        let fill = self.fill(block);
        if fill + bytes.len() > Self::capacity(height) {
            return Some(self.split(block, height, at, bytes, appends));
        }
        let content = self.resize(block, fill + bytes.len());
        if at < fill {
            content.copy_within(at..fill, at + bytes.len());
        }
        content[at..at + bytes.len()].copy_from_slice(bytes);
        None
    }

    #[inline(never)]
    fn split(&mut self, block: u32, height: u32, at: usize, bytes: &[u8], appends: bool) -> u32 {
        let mut buffer = [[0; CHUNK]; 2];
        let (before, after) = self.content(block).split_at(at);
        let all = join(&mut buffer, &[before, bytes, after]);
        let middle = if appends { Self::capacity(height) } else { middle(all) };
        let right = self.take_block();
        self.share([block, right], all, middle);
        right
    }

    #[cold]
    fn add_level(&mut self, right: u32) {
        let Tree { root, height, len } = self.state.tree;
        let entries = [self.entry(root, height), self.entry(right, height)];
        let root = self.take_block();
        self.resize(root, 2 * ENTRY).copy_from_slice(bytemuck::bytes_of(&entries));
        self.state.tree = Tree { root, height: height + 1, len };
    }

    /// Removes up to `most` bytes from one chunk, and gives how many.
    fn erase_below(&mut self, block: u32, height: u32, mut at: usize, most: usize) -> usize {
        if height == 0 {
            let count = most.min(self.fill(block) - at);
            self.cut(block, at, count);
            return count;
        }
        let entries = self.entries(block);
        let index = locate(entries, &mut at);
        let (child, is_alone) = (entries[index][BLOCK], entries.len() == 1);
        let count = self.erase_below(child, height - 1, at, most);
        self.entries(block)[index][SIZE] -= count as u32;
        if self.fill(child) == 0 {
            self.remove_child(block, index);
        } else if 3 * self.fill(child) < Self::capacity(height - 1) && !is_alone {
            self.balance(block, height - 1, index.saturating_sub(1));
        }
        count
    }

    /// Merges the child at `index` with the next, or else evens them out.
    #[inline(never)]
    fn balance(&mut self, parent: u32, height: u32, index: usize) {
        let pair = [index, index + 1].map(|index| self.entries(parent)[index][BLOCK]);
        let mut buffer = [[0; CHUNK]; 2];
        let all = join(&mut buffer, &pair.map(|block| self.content(block)));
        let merges = all.len() <= Self::capacity(height);
        self.share(pair, all, if merges { all.len() } else { middle(all) });
        let entries = pair.map(|block| self.entry(block, height));
        self.entries(parent)[index..index + 2].copy_from_slice(&entries);
        if merges {
            self.remove_child(parent, index + 1);
        }
    }

    fn share(&mut self, [left, right]: [u32; 2], all: &[u8], middle: usize) {
        self.resize(left, middle).copy_from_slice(&all[..middle]);
        self.resize(right, all.len() - middle).copy_from_slice(&all[middle..]);
    }

    fn remove_child(&mut self, parent: u32, index: usize) {
        let child = self.entries(parent)[index][BLOCK];
        self.free_block(child);
        self.cut(parent, index * ENTRY, ENTRY);
    }

    fn cut(&mut self, block: u32, at: usize, count: usize) {
        let (data, fill) = (Self::data(block), self.fill(block));
        self.pool.copy_within(data + at + count..data + fill, data + at);
        self.set_fill(block, fill - count);
    }

    /// What the parent of a node holds for it.
    #[inline(never)]
    fn entry(&mut self, block: u32, height: u32) -> Entry {
        match height {
            0 => [self.fill(block) as u32, block],
            _ => [self.entries(block).iter().map(|entry| entry[SIZE]).sum(), block],
        }
    }

    fn take_block(&mut self) -> u32 {
        let State { taken, live, free, .. } = *self.state;
        let block = if live < taken {
            self.state.free = self.fill(free) as u32;
            free
        } else {
            self.state.taken += 1;
            taken
        };
        self.state.live += 1;
        self.set_fill(block, 0);
        block
    }

    fn free_block(&mut self, block: u32) {
        self.set_fill(block, self.state.free as usize);
        self.state.free = block;
        self.state.live -= 1;
    }

    #[inline(always)]
    fn capacity(height: u32) -> usize {
        if height == 0 { CHUNK } else { FANOUT * ENTRY }
    }

    #[inline(always)]
    fn data(block: u32) -> usize {
        block as usize * Self::STRIDE + HEAD
    }

    #[inline(always)]
    fn fill(&self, block: u32) -> usize {
        let data = Self::data(block);
        bytemuck::pod_read_unaligned::<u32>(&self.pool[data - HEAD..data]) as usize
    }

    #[inline(always)]
    fn set_fill(&mut self, block: u32, fill: usize) {
        let data = Self::data(block);
        self.pool[data - HEAD..data].copy_from_slice(&(fill as u32).to_ne_bytes());
    }

    #[inline(always)]
    fn content(&self, block: u32) -> &[u8] {
        &self.pool[Self::data(block)..Self::data(block) + self.fill(block)]
    }

    /// Sets the fill of a block, and gives its content.
    #[inline(always)]
    fn resize(&mut self, block: u32, fill: usize) -> &mut [u8] {
        self.set_fill(block, fill);
        &mut self.pool[Self::data(block)..Self::data(block) + fill]
    }

    #[inline(always)]
    fn entries(&mut self, block: u32) -> &mut [Entry] {
        let (data, count) = (Self::data(block), self.fill(block) / ENTRY);
        bytemuck::cast_slice_mut(&mut self.pool[data..data + count * ENTRY])
    }
}

/// The child that holds the offset `at`, which becomes an offset into it.
#[inline(always)]
fn locate(entries: &[Entry], at: &mut usize) -> usize {
    let mut index = 0;
    while let Some(rest) = at.checked_sub(entries[index][SIZE] as usize) {
        (*at, index) = (rest, index + 1);
    }
    index
}

fn join<'b, const CHUNK: usize>(buffer: &'b mut [[u8; CHUNK]; 2], parts: &[&[u8]]) -> &'b [u8] {
    let (buffer, mut len) = (buffer.as_flattened_mut(), 0);
    for part in parts {
        buffer[len..len + part.len()].copy_from_slice(part);
        len += part.len();
    }
    &buffer[..len]
}

/// The middle of a node's content, between two entries.
fn middle(all: &[u8]) -> usize {
    (all.len() / 2).next_multiple_of(ENTRY).max(ENTRY)
}

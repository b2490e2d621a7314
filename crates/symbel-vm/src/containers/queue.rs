//! A priority queue of 128-bit numbers, as a binary heap in a borrowed slice.

/// Gives its least number first. Its slice has room for whatever is pushed.
pub struct Queue<'c> {
    pub items: &'c mut [[u64; 2]],
    pub len: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn get(&self, index: usize) -> u128 {
        bytemuck::cast(self.items[index])
    }

    #[inline(always)]
    pub fn push(&mut self, item: u128) {
        self.len += 1;
        self.rise(self.len - 1, item);
    }

    #[inline(always)]
    pub fn peek(&self) -> Option<u128> {
        (self.len > 0).then(|| self.get(0))
    }

    /// Drops the least number. The hole sinks to the bottom, which takes no branch that can miss.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.len -= 1;
        let (last, mut hole) = (self.get(self.len), 0);
        while 2 * hole + 1 < self.len {
            let left = 2 * hole + 1;
            let child = left + usize::from(self.get(left + 1) < self.get(left));
            self.items[hole] = self.items[child];
            hole = child;
        }
        self.rise(hole, last);
    }

    #[inline(always)]
    fn rise(&mut self, mut hole: usize, item: u128) {
        while hole > 0 && item < self.get((hole - 1) / 2) {
            self.items[hole] = self.items[(hole - 1) / 2];
            hole = (hole - 1) / 2;
        }
        self.items[hole] = bytemuck::cast(item);
    }
}

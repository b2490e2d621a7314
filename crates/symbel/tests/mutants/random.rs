//! Seeded choices.

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound.max(1))
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn pick_mut<'a, T>(&mut self, items: &'a mut [T]) -> Option<&'a mut T> {
        let index = self.below(items.len());
        items.get_mut(index)
    }

    pub fn among<T>(&mut self, items: impl Iterator<Item = T>) -> Option<T> {
        self.0.choice(items.collect::<Vec<_>>())
    }

    /// An id of a table of this length, or just past it.
    pub fn id<T: From<u32>>(&mut self, length: usize) -> T {
        T::from(self.below(length + 1) as u32)
    }

    /// Mostly small, or next to a power of two.
    pub fn integer(&mut self) -> i64 {
        match self.below(4) {
            0 => (1i64 << self.below(64)).wrapping_sub(self.below(2) as i64),
            1 => (1i64 << self.below(64)).wrapping_neg(),
            _ => self.0.i64(-2..10),
        }
    }

    pub fn float(&mut self) -> f64 {
        let edges = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.5, f64::MAX, 5e-324];
        edges.get(self.below(2 * edges.len())).copied().unwrap_or_else(|| self.integer() as f64)
    }

    /// Drops, repeats or swaps an item.
    pub fn rearrange<T: Clone>(&mut self, items: &mut Vec<T>) -> Option<()> {
        let item = self.pick(items)?.clone();
        let (a, b) = (self.below(items.len()), self.below(items.len()));
        match self.below(3) {
            0 => drop(items.remove(a)),
            1 => items.insert(a, item),
            _ => items.swap(a, b),
        }
        Some(())
    }
}

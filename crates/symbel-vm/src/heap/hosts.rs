//! The two tables that tie the heap to the host: its objects in scripts, and scripts' objects in it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

/// A value of the host that scripts hold through an object of a host type.
pub type HostValue = Box<dyn Any + Send>;

/// Entries with stable indices, which are reused.
struct Slab<T> {
    entries: Vec<Option<T>>,
    vacant: Vec<usize>,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Slab { entries: Vec::new(), vacant: Vec::new() }
    }
}

impl<T> Slab<T> {
    fn insert(&mut self, entry: T) -> usize {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() - 1
        });
        self.entries[index] = Some(entry);
        index
    }

    fn remove_if(&mut self, index: usize, test: impl FnOnce(&mut T) -> bool) -> Option<T> {
        self.entries[index].take_if(test).inspect(|_| self.vacant.push(index))
    }
}

/// The values of host objects. The heap holds only their indices.
#[derive(Default)]
pub struct HostObjects {
    /// Each with its mark.
    values: Slab<(HostValue, bool)>,
    /// The mark of a marked value. Turning it over unmarks them all.
    marked: bool,
    unswept: usize,
    /// Their total [`size`](Self::size).
    pub bytes: usize,
}

impl HostObjects {
    /// What a value counts for. Whatever it owns is unknown.
    pub fn size(value: &HostValue) -> usize {
        size_of_val(&**value) + size_of::<(HostValue, bool)>()
    }

    /// Adds a value that counts as marked, and gives its index.
    pub fn insert(&mut self, value: HostValue) -> u64 {
        self.bytes += Self::size(&value);
        self.values.insert((value, self.marked)) as u64
    }

    /// The value at `index`.
    pub fn get(&mut self, index: u64) -> Option<&mut HostValue> {
        Some(&mut self.values.entries[index as usize].as_mut()?.0)
    }

    pub(super) fn begin_marking(&mut self) {
        self.marked = !self.marked;
    }

    pub(super) fn mark(&mut self, index: u64) {
        if let Some((_, mark)) = &mut self.values.entries[index as usize] {
            *mark = self.marked;
        }
    }

    pub(super) fn begin_sweep(&mut self) {
        self.unswept = self.values.entries.len();
    }

    /// Looks at one more value, if one is left.
    pub(super) fn sweep_one(&mut self) -> bool {
        let Some(index) = self.unswept.checked_sub(1) else { return false };
        self.unswept = index;
        if let Some((value, _)) = self.values.remove_if(index, |(_, mark)| *mark != self.marked) {
            self.bytes -= Self::size(&value);
            // A script must not see a collection, so the panic hook's report is all that follows.
            let _ = catch_unwind(AssertUnwindSafe(|| drop(value)));
        }
        true
    }
}

/// Keeps a script's object alive for the host, until its last clone is dropped.
#[derive(Clone, Debug)]
pub struct Root(Arc<usize>);

/// The objects that [`Root`]s keep alive.
#[derive(Default)]
pub struct Roots {
    /// An entry is dead once it holds the only clone.
    objects: Slab<(Root, u64)>,
    /// How long the table may grow before it is searched for dead entries.
    prune_at: usize,
}

impl Roots {
    /// Keeps `object`.
    pub fn insert(&mut self, object: u64) -> Root {
        if self.objects.vacant.is_empty() && self.objects.entries.len() >= self.prune_at {
            self.prune_at = 16 + 2 * self.live().count();
        }
        let index = self.objects.vacant.last().copied().unwrap_or(self.objects.entries.len());
        let root = Root(Arc::new(index));
        self.objects.insert((root.clone(), object));
        root
    }

    /// The object of `root`, unless it belongs to another VM.
    pub fn get(&self, root: &Root) -> Option<u64> {
        let (own, object) = self.objects.entries.get(*root.0)?.as_ref()?;
        Arc::ptr_eq(&own.0, &root.0).then_some(*object)
    }

    /// Forgets the dead entries, and gives the objects of the rest.
    pub(super) fn live(&mut self) -> impl Iterator<Item = u64> {
        for index in 0..self.objects.entries.len() {
            self.objects.remove_if(index, |(root, _)| Arc::strong_count(&root.0) == 1);
        }
        self.objects.entries.iter().flatten().map(|(_, object)| *object)
    }
}

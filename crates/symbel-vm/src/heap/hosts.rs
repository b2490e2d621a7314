//! The two tables that tie the heap to the host: its objects in scripts, and scripts' objects in it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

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

    fn get(&mut self, index: usize) -> Option<&mut T> {
        self.entries.get_mut(index)?.as_mut()
    }

    fn iter(&mut self) -> impl Iterator<Item = (usize, &mut T)> {
        let entries = self.entries.iter_mut().enumerate();
        entries.filter_map(|(index, entry)| Some((index, entry.as_mut()?)))
    }

    fn remove_if(&mut self, index: usize, test: impl FnOnce(&mut T) -> bool) -> Option<T> {
        self.entries[index].take_if(test).inspect(|_| self.vacant.push(index))
    }
}

/// The values of host objects. The heap holds only their indices.
#[derive(Default)]
pub struct HostObjects {
    values: Slab<Held>,
    /// The mark of a marked value. Turning it over unmarks them all.
    marked: bool,
    unswept: usize,
    /// The total [`size`](Self::size) of those that are not retired.
    pub bytes: usize,
}

struct Held {
    value: HostValue,
    /// `None` once it is *retired*: no object refers to it, but one in a checkpoint may.
    mark: Option<bool>,
    /// Each checkpoint with an object that refers to it has a clone.
    lease: Option<Arc<()>>,
}

/// The table of [`HostObjects`] at a checkpoint. The values stay in the VM, and are not rolled back.
#[derive(Default)]
pub(super) struct HostsImage {
    /// The index, the mark and the lease of each.
    values: Vec<(usize, bool, Arc<()>)>,
    marked: bool,
    unswept: usize,
}

impl HostsImage {
    pub fn size(&self) -> usize {
        size_of_val(&self.values[..])
    }
}

impl HostObjects {
    /// What a value counts for. Whatever it owns is unknown.
    pub fn size(value: &HostValue) -> usize {
        size_of_val(&**value) + size_of::<Held>()
    }

    /// Adds a value that counts as marked, and gives its index.
    pub fn insert(&mut self, value: HostValue) -> u64 {
        self.bytes += Self::size(&value);
        self.values.insert(Held { value, mark: Some(self.marked), lease: None }) as u64
    }

    /// The value at `index`.
    pub fn get(&mut self, index: u64) -> Option<&mut HostValue> {
        Some(&mut self.values.get(index as usize)?.value)
    }

    /// Exchanges the value of a live object.
    pub fn replace(&mut self, index: u64, value: HostValue) -> HostValue {
        self.bytes += Self::size(&value);
        let old = std::mem::replace(self.get(index).expect("a live object keeps its value"), value);
        self.bytes -= Self::size(&old);
        old
    }

    pub(super) fn begin_marking(&mut self) {
        self.marked = !self.marked;
    }

    pub(super) fn mark(&mut self, index: u64) {
        if let Some(Held { mark: Some(mark), .. }) = self.values.get(index as usize) {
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
        let dead = self.values.remove_if(index, |held| {
            if held.mark.take_if(|mark| *mark != self.marked).is_some() {
                self.bytes -= Self::size(&held.value);
            }
            held.mark.is_none() && held.lease.as_ref().is_none_or(|it| Arc::strong_count(it) == 1)
        });
        // A script must not see a collection, so the panic hook's report is all that follows.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(dead)));
        true
    }

    pub(super) fn copy_to(&mut self, image: &mut HostsImage) {
        (image.marked, image.unswept) = (self.marked, self.unswept);
        image.values.clear();
        image.values.extend(self.values.iter().filter_map(|(index, held)| {
            Some((index, held.mark?, Arc::clone(held.lease.get_or_insert_default())))
        }));
    }

    /// Retires the values that `image` lacks, and brings back those that it has.
    pub(super) fn return_to(&mut self, image: &HostsImage) {
        (self.marked, self.bytes) = (image.marked, 0);
        self.unswept = image.unswept.min(self.values.entries.len());
        self.values.iter().for_each(|(_, held)| held.mark = None);
        for &(index, mark, _) in &image.values {
            if let Some(held) = self.values.get(index) {
                held.mark = Some(mark);
                self.bytes += Self::size(&held.value);
            }
        }
    }
}

/// Keeps a script's object alive for the host, until its last clone is dropped.
#[derive(Clone, Debug)]
pub struct Root(Arc<usize>);

#[cfg(feature = "debugger")]
impl Root {
    /// Its place in the table of its VM.
    pub(crate) fn index(&self) -> usize {
        *self.0
    }
}

/// The objects that [`Root`]s keep alive.
#[derive(Default)]
pub struct Roots {
    /// An entry is dead once it holds the only clone. Its object is null while the VM is rolled back to
    /// before it was made.
    objects: Slab<(Root, u64)>,
    /// How long the table may grow before it is searched for dead entries.
    prune_at: usize,
}

/// The [`Roots`] at a checkpoint, each with its index and its object.
#[derive(Default)]
pub(super) struct RootsImage(Vec<(usize, Weak<usize>, u64)>);

impl RootsImage {
    pub fn size(&self) -> usize {
        size_of_val(&self.0[..])
    }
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

    pub(super) fn copy_to(&mut self, image: &mut RootsImage) {
        let roots = self.objects.iter();
        image.0.clear();
        image
            .0
            .extend(roots.map(|(index, (root, object))| (index, Arc::downgrade(&root.0), *object)));
    }

    /// Gives each root the object that it had in `image`, or else null.
    pub(super) fn return_to(&mut self, image: &RootsImage) {
        self.objects.iter().for_each(|(_, (_, object))| *object = 0);
        for (index, old, old_object) in &image.0 {
            if let Some((root, object)) = self.objects.get(*index)
                && Arc::as_ptr(&root.0) == old.as_ptr()
            {
                *object = *old_object;
            }
        }
    }

    /// The slot and the object of each root that the host still has.
    pub fn entries(&mut self) -> impl Iterator<Item = (usize, u64)> {
        _ = self.live();
        self.objects.iter().map(|(slot, entry)| (slot, entry.1)).filter(|entry| entry.1 != 0)
    }

    /// A table for another heap, in which the roots in these slots have these objects, unless that is 0.
    pub fn moved(&self, objects: impl Iterator<Item = (usize, u64)>) -> Roots {
        let mut entries: Vec<_> = self.objects.entries.iter().map(|_| None).collect();
        for (slot, object) in objects.filter(|entry| entry.1 != 0) {
            entries[slot] =
                self.objects.entries[slot].as_ref().map(|(root, _)| (root.clone(), object));
        }
        let vacant = (0..entries.len()).filter(|&slot| entries[slot].is_none()).collect();
        Roots { objects: Slab { entries, vacant }, ..Roots::default() }
    }

    /// Forgets the dead entries, and gives the objects of the rest.
    pub(super) fn live(&mut self) -> impl Iterator<Item = u64> {
        for index in 0..self.objects.entries.len() {
            self.objects.remove_if(index, |(root, _)| Arc::strong_count(&root.0) == 1);
        }
        self.objects.entries.iter().flatten().map(|(_, object)| *object)
    }
}

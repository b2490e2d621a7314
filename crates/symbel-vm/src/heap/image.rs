//! A copy of a heap in any phase of a collection, which goes back to the same addresses.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::collect::Pace;
use super::hosts::{HostsImage, RootsImage};
use super::large::LargeObjects;
use super::marker::Marker;
use super::pages::Pages;
use super::{Heap, Stress};
use crate::object::pointer;

/// The address and the length of a stretch of memory.
pub type Span = (u64, usize);

/// All of a heap but its pins and what it has reserved. It keeps the heap's blocks from being freed.
#[derive(Default)]
pub struct Image {
    identity: Option<Arc<()>>,
    pages: Pages,
    large: LargeObjects,
    pace: Pace,
    marker: Marker,
    hosts: HostsImage,
    roots: RootsImage,
    latest_snapshot: u64,
    spans: Vec<Span>,
    /// The content of each span. The spare room of an array may never have been written.
    bytes: Vec<MaybeUninit<u8>>,
}

impl Image {
    /// The memory that it has allocated.
    pub fn size(&self) -> usize {
        // Each span has a share in a block too.
        let spans = 2 * self.spans.capacity() * size_of::<Span>();
        self.bytes.capacity() + spans + self.marker.size() + self.hosts.size() + self.roots.size()
    }
}

impl Heap {
    /// Makes `image` a copy of it.
    pub fn copy_to(&mut self, image: &mut Image) {
        image.identity = Some(Arc::clone(self.identity.get_or_insert_default()));
        image.pages = self.pages.clone();
        image.large = self.large.clone();
        image.pace = self.pace.clone();
        image.marker = self.marker.clone();
        image.latest_snapshot = self.latest_snapshot;
        self.hosts.copy_to(&mut image.hosts);
        self.roots.copy_to(&mut image.roots);

        image.spans.clear();
        image.spans.extend(self.pages.spans().chain(self.large.spans()));
        let total: usize = image.spans.iter().map(|&(_, len)| len).sum();
        image.bytes.clear();
        if total > image.bytes.capacity() {
            // A buffer that is used again gets some room to spare, and its old content is not moved.
            let spare = if image.bytes.capacity() == 0 { 0 } else { total / 4 };
            image.bytes = Vec::with_capacity(total + spare);
        }
        for &(start, len) in &image.spans {
            // SAFETY: the span lies in a block of this heap.
            let content = unsafe { std::slice::from_raw_parts(pointer(start), len) };
            image.bytes.extend_from_slice(content);
        }
    }

    /// Whether `image` is a copy of this very heap.
    pub fn made(&self, image: &Image) -> bool {
        matches!((&self.identity, &image.identity), (Some(a), Some(b)) if Arc::ptr_eq(a, b))
    }

    /// Becomes what it was when it [made](Self::made) `image`.
    ///
    /// # Safety
    ///
    /// The runs and the globals of its context go back to that time too, and no later reference is used again.
    pub unsafe fn return_to(&mut self, image: &Image) {
        assert!(self.made(image));
        let mut rest = &image.bytes[..];
        for &(start, len) in &image.spans {
            let content = rest.split_off(..len).expect("each span was copied");
            // SAFETY: the image has kept the span's block, and nothing but this heap uses that.
            unsafe {
                pointer::<MaybeUninit<u8>>(start).copy_from_nonoverlapping(content.as_ptr(), len);
            }
        }
        let stress = self.pace.stress;
        self.pages = image.pages.clone();
        self.large = image.large.clone();
        self.pace = image.pace.clone();
        self.marker = image.marker.clone();
        (self.pace.stress, self.pages.poisons) = (stress, stress != Stress::Off);
        self.latest_snapshot = image.latest_snapshot;
        self.roots.return_to(&image.roots);
        self.hosts.return_to(&image.hosts);
    }
}

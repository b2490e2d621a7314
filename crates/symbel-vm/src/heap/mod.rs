//! The heap: precise, incremental, non-moving mark-sweep.
//!
//! A collection keeps whatever was reachable when it began. It scans all roots at once, then marks in
//! slices that allocation pays for. Meanwhile new objects are born marked, and a barrier keeps every
//! reference that is dropped from an object. Sweeping is lazy and works on bitmaps alone.
//!
//! Small objects lie in [pages](page) of one size class and are allocated by bumping through runs of
//! free cells. Whatever else a script makes the VM hold is *reserved*, so that the memory cap sees it.

#![allow(unsafe_code)]

mod allocate;
mod backlog;
mod block;
mod collect;
mod hosts;
mod image;
mod large;
mod marker;
mod page;
mod pages;

pub use allocate::MAX_OBJECT_BYTES;
pub use collect::Stress;
#[cfg(feature = "debugger")]
pub use hosts::Roots;
pub use hosts::{HostObjects, HostValue, Root};
pub use image::Image;
pub use marker::prefetch;

use collect::Pace;

/// All objects of one VM, and the collector's state.
#[derive(Default)]
pub struct Heap {
    pages: pages::Pages,
    large: large::LargeObjects,
    pace: Pace,
    /// Memory outside the heap that counts towards the cap.
    reserved: usize,
    pub marker: marker::Marker,
    pub hosts: HostObjects,
    pub roots: hosts::Roots,
    /// What the running library function has allocated, and what the host holds handles to.
    pub pinned: Vec<u64>,
    /// Whether nothing is collected, as while a restore builds objects that are not yet whole.
    pub is_paused: bool,
    /// The snapshot that was last taken or restored, or 0. This does not keep it alive.
    pub latest_snapshot: u64,
    /// What its [`Image`]s know it by.
    identity: Option<std::sync::Arc<()>>,
}

impl Heap {
    /// An empty heap, beside which `reserved` bytes count towards the cap.
    pub fn new(reserved: usize) -> Heap {
        Heap { reserved, ..Heap::default() }
    }

    /// The bytes that count towards the memory cap.
    pub fn footprint(&self) -> usize {
        self.pages.bytes() + self.large.bytes + self.hosts.bytes + self.reserved
    }

    /// Counts bytes that were under the cap before, without a check.
    pub fn reserve_again(&mut self, bytes: usize) {
        self.reserved += bytes;
    }

    /// Undoes [`Context::reserve`](crate::abi::Context::reserve).
    pub fn release(&mut self, bytes: usize) {
        self.reserved = self.reserved.saturating_sub(bytes);
    }

    /// How many collections have finished marking.
    pub fn collections(&self) -> u64 {
        self.pace.collections
    }
}

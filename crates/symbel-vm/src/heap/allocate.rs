//! Allocation, and the memory cap.

use symbel_bytecode::TypeId;

use super::page::PAGE_BYTES;
use super::{Stress, large};
use crate::abi::{CLASS_SIZES, Context, Header, size_class};
use crate::error::{ErrorKind, Failed, Outcome};
use crate::object::pointer;

/// The size of the largest object. It is the same on every platform.
pub const MAX_OBJECT_BYTES: usize = (1 << 31) - (1 << 16);

/// The most room that is kept for what cannot collect.
const MOST_SET_ASIDE: usize = 256 << 10;

impl Context {
    /// Allocates an object of `bytes` and writes its header. May collect.
    ///
    /// The rest holds arbitrary, initialised bytes. Nothing keeps the object alive yet.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, ty: TypeId, bytes: usize) -> Outcome<u64> {
        let Some(class) = size_class(bytes) else { return self.allocate_large(ty, bytes) };
        if self.runs[class].cursor == self.runs[class].limit {
            self.refill_run(class)?;
        }
        let object = self.runs[class].cursor;
        self.runs[class].cursor += u64::from(CLASS_SIZES[class]);
        // SAFETY: a run holds free cells of its class.
        unsafe { pointer::<Header>(object).write(Header { ty, flags: 0 }) };
        Ok(object)
    }

    #[inline(never)]
    fn refill_run(&mut self, class: usize) -> Outcome {
        self.count_request()?;
        self.keep_pace();
        let run = loop {
            let most = if self.heap.pace.stress == Stress::Off { usize::MAX } else { 1 };
            if let Some(run) = self.heap.pages.take_run(class, most, self.marking != 0) {
                break run;
            }
            if !self.has_room(PAGE_BYTES) {
                self.collect_for_room();
                if self.heap.pages.freed_in(class) > self.margin() {
                    continue;
                }
                self.expect_room(PAGE_BYTES)?;
            }
            self.heap.pages.grow().ok_or_else(|| self.system_refused(PAGE_BYTES))?;
        };
        self.heap.pace.count((run.limit - run.cursor) as usize);
        self.runs[class] = run;
        Ok(())
    }

    #[inline(never)]
    fn allocate_large(&mut self, ty: TypeId, bytes: usize) -> Outcome<u64> {
        assert!(bytes <= MAX_OBJECT_BYTES, "callers refuse impossible sizes");
        self.prepare_for(bytes)?;
        let object = self.heap.large.allocate(bytes).ok_or_else(|| self.system_refused(bytes))?;
        // SAFETY: the object is new and starts with a header.
        unsafe { (*pointer::<Header>(object)).ty = ty };
        Ok(object)
    }

    /// Lengthens a large buffer, which may move it. May collect.
    ///
    /// # Safety
    ///
    /// `buffer` is a large buffer that stays alive, and only its owner holds its address.
    pub(crate) unsafe fn grow_large(&mut self, buffer: u64, bytes: usize) -> Outcome<u64> {
        // SAFETY: as the caller promises. The marker never keeps the address of an owned buffer.
        unsafe {
            self.prepare_for(bytes - large::size(buffer))?;
            self.heap.large.grow(buffer, bytes).ok_or_else(|| self.system_refused(bytes))
        }
    }

    /// Pays the collector for `bytes` that lie outside the pages, and makes room for them.
    pub(crate) fn prepare_for(&mut self, bytes: usize) -> Outcome {
        self.keep_pace();
        self.make_room(bytes)?;
        self.heap.pace.count(bytes);
        Ok(())
    }

    /// Counts `bytes` outside the heap towards the cap, until they are released. May collect.
    pub(crate) fn reserve(&mut self, bytes: usize) -> Outcome {
        self.make_room(bytes)?;
        self.heap.reserved += bytes;
        Ok(())
    }

    /// As [`reserve`](Self::reserve), for where the roots are unknown. It may finish a collection, as a
    /// barrier may, but begins none. So garbage that is younger than the last one counts against it.
    pub(crate) fn reserve_without_collecting(&mut self, bytes: usize) -> Outcome {
        self.count_request()?;
        if !self.fits(bytes) {
            self.finish();
            while self.heap.pages.release_one(0) {}
            if !self.fits(bytes) {
                return Err(self.over_cap());
            }
        }
        self.heap.reserved += bytes;
        Ok(())
    }

    /// Frees what a script that the cap stopped has left, so that the next call's stack finds room.
    /// Needs all roots.
    pub(crate) fn collect_if_starved(&mut self) {
        if std::mem::take(&mut self.heap.pace.starved) {
            self.collect_for_room();
        }
    }

    /// Frees what it can if the cap has come down to the heap. Needs all roots.
    pub(crate) fn collect_if_over_cap(&mut self) {
        if !self.has_room(0) {
            self.collect_for_room();
        }
    }

    /// Fails unless `bytes` more fit under the cap. May collect.
    #[inline]
    pub(crate) fn make_room(&mut self, bytes: usize) -> Outcome {
        self.count_request()?;
        if self.has_room(bytes) {
            return Ok(());
        }
        self.collect_for_room();
        self.expect_room(bytes)
    }

    /// Does what [`Stress::RefuseAfter`] asks for.
    #[inline]
    fn count_request(&mut self) -> Outcome {
        let stress = &mut self.heap.pace.stress;
        let Stress::RefuseAfter(left) = *stress else { return Ok(()) };
        *stress = left.checked_sub(1).map_or(Stress::Full, Stress::RefuseAfter);
        if left == 0 { Err(self.over_cap()) } else { Ok(()) }
    }

    pub(super) fn memory_cap(&self) -> usize {
        self.limits.memory.unwrap_or(usize::MAX)
    }

    /// No object can be larger than this.
    pub(crate) fn largest_object(&self) -> usize {
        self.memory_cap().min(MAX_OBJECT_BYTES)
    }

    fn fits(&self, bytes: usize) -> bool {
        self.heap.footprint().saturating_add(bytes) <= self.memory_cap()
    }

    /// Whether `bytes` fit, and still leave a little for the stacks and for the report of a failure.
    fn has_room(&self, bytes: usize) -> bool {
        self.fits(bytes.saturating_add((self.memory_cap() / 64).min(MOST_SET_ASIDE)))
    }

    /// What a full collection must leave free. With less, a script at the cap would make the VM
    /// collect at every allocation, and pay no fuel for it.
    fn margin(&self) -> usize {
        self.memory_cap() / 64
    }

    #[cold]
    fn collect_for_room(&mut self) {
        if self.heap.is_paused {
            return;
        }
        self.collect();
        while self.heap.pages.release_one(0) {}
    }

    fn expect_room(&mut self, bytes: usize) -> Outcome {
        if self.has_room(bytes.max(self.margin())) { Ok(()) } else { Err(self.over_cap()) }
    }

    #[cold]
    fn over_cap(&mut self) -> Failed {
        let cap = self.memory_cap();
        self.heap.pace.starved = true;
        self.stop(ErrorKind::Memory, format_args!("out of memory: the limit is {cap} bytes"))
    }

    #[cold]
    pub(crate) fn system_refused(&mut self, bytes: usize) -> Failed {
        self.stop(
            ErrorKind::Memory,
            format_args!("out of memory: the system refused {bytes} bytes"),
        )
    }
}

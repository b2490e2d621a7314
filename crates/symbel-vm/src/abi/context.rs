//! The state of one VM, whose first fields the engines read and write directly.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{CLASS_COUNT, Mode};
use crate::error::Failure;
use crate::heap::Heap;
use crate::host::{Environment, HostFns, Jobs, Sealed};
use crate::library::{Random, SlotRequests};
use crate::limits::{Limits, Meter};
use crate::text::{Builder, Words};
use crate::{Program, interp};

/// The free cells of one size class that are next in line. It is used up when the two are equal.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Run {
    /// The address of the next free cell.
    pub cursor: u64,
    /// The address after the last.
    pub limit: u64,
}

/// The references that one native frame holds across a call that may collect.
///
/// It lies in the native frame and is followed by `count` words, each a reference or null. Native
/// code links it into [`Context::roots`], and unlinks it before it returns, also with a failure.
#[derive(Debug)]
#[repr(C)]
pub struct RootFrame {
    /// The address of the frame that was first before, or 0.
    pub previous: u64,
    /// How many references follow.
    pub count: u64,
}

/// One VM, as engines and imports see it. It does not move.
#[repr(C)]
pub struct Context {
    /// What is left of the current slice. `Burn` subtracts its units, and calls
    /// [`refill_fuel`](super::refill_fuel) if the result is negative. Imports spend it too.
    pub fuel: i64,
    /// How many more nested calls of bytecode functions may begin. An engine raises
    /// [`Trap::Depth`](super::Trap::Depth) at a call that finds 0, and need not put it back after a
    /// failure. It must be current whenever an import or the other engine is called.
    pub depth: u64,
    /// Not zero while the collector marks. A reference that is about to be overwritten in an object
    /// or an array, or popped from one, then goes to [`barrier`](super::barrier). Globals need none.
    /// Any call that may collect may set it.
    pub marking: u64,
    /// The words of the globals, at [`Program::global_offset`]. They do not move. An engine stores an
    /// integer there atomically, since a [`Probe`](crate::Probe) may be reading it.
    pub globals: *mut u64,
    /// The address of the innermost [`RootFrame`], or 0.
    pub roots: u64,
    /// For the native engine's own use, such as the limit of its stack. They start as zero.
    pub native: [u64; 4],
    /// Where each size class allocates.
    pub runs: [Run; CLASS_COUNT],

    pub(crate) program: Arc<Program>,
    pub(crate) mode: Mode,
    /// For each mode, whether the engine has been told of it.
    pub(crate) ready: [bool; 2],
    /// How many calls from the host or the library into a script are under way.
    pub(crate) nesting: u32,
    /// The host's state, during a call.
    pub(crate) state: *mut (),
    pub(crate) host_fns: HostFns,
    /// What the environment has yet to get.
    pub(crate) output: String,
    pub(crate) flushes_lines: bool,
    /// Whether output is dropped, as while a restore runs initialisers.
    pub(crate) is_muted: bool,
    pub(crate) stack: interp::Stack,
    pub(crate) heap: Heap,
    pub(crate) builder: Builder,
    pub(crate) words: Words,
    pub(crate) random: Random,
    pub(crate) limits: Limits,
    pub(crate) meter: Meter,
    pub(crate) failure: Failure,
    pub(crate) jobs: Jobs,
    pub(crate) slots: SlotRequests,
    pub(crate) environment: Box<dyn Environment>,
    /// How many initialisers have run.
    pub(crate) initialised: usize,
    #[cfg(feature = "debugger")]
    pub(crate) watching: crate::debug::Watching,
    /// What `globals` points to. A [`Probe`](crate::Probe) shares it.
    pub(crate) global_words: Arc<[AtomicU64]>,
}

impl Context {
    pub(crate) fn new(program: Arc<Program>, host_fns: HostFns) -> Box<Context> {
        let globals: Arc<[_]> = (0..program.global_words()).map(|_| AtomicU64::new(0)).collect();
        let limits = Limits::default();
        Box::new(Context {
            fuel: 0,
            depth: limits.depth.into(),
            marking: 0,
            globals: globals.as_ptr().cast_mut().cast(),
            roots: 0,
            native: Default::default(),
            runs: Default::default(),
            program,
            mode: Mode::Unmetered,
            ready: [false; 2],
            nesting: 0,
            state: std::ptr::null_mut(),
            host_fns,
            output: String::new(),
            flushes_lines: false,
            is_muted: false,
            stack: Default::default(),
            heap: Heap::new(size_of_val(&globals[..])),
            builder: Builder::default(),
            words: Words::default(),
            random: Random::default(),
            limits,
            meter: Meter::default(),
            failure: Failure::default(),
            jobs: Jobs::default(),
            slots: SlotRequests::default(),
            environment: Box::new(Sealed),
            initialised: 0,
            #[cfg(feature = "debugger")]
            watching: Default::default(),
            global_words: globals,
        })
    }

    /// Writes words of the globals from `offset` on, as a [`Probe`](crate::Probe) needs it done.
    ///
    /// # Safety
    ///
    /// Each is of the kind of its place, and each reference is null or alive.
    pub(crate) unsafe fn store_globals(&mut self, offset: usize, words: impl Iterator<Item = u64>) {
        for (place, word) in self.global_words[offset..].iter().zip(words) {
            place.store(word, Ordering::Relaxed);
        }
    }

    /// The program that it runs.
    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Which code it runs. This does not change while a call is active.
    #[inline]
    pub fn mode(&self) -> Mode {
        self.mode
    }
}

/// The byte offsets of the fields that generated code touches.
#[allow(missing_docs, reason = "each is named after its field")]
pub mod offset {
    use std::mem::offset_of;

    use super::super::{ArrayHead, Header, StringHead};
    use super::{Context, RootFrame, Run};
    use crate::object::MapHead;

    pub const FUEL: i32 = offset_of!(Context, fuel) as i32;
    pub const DEPTH: i32 = offset_of!(Context, depth) as i32;
    pub const MARKING: i32 = offset_of!(Context, marking) as i32;
    pub const GLOBALS: i32 = offset_of!(Context, globals) as i32;
    pub const ROOTS: i32 = offset_of!(Context, roots) as i32;
    pub const NATIVE: i32 = offset_of!(Context, native) as i32;
    pub const RANDOM: i32 = offset_of!(Context, random) as i32;

    pub const fn cursor(class: usize) -> i32 {
        (offset_of!(Context, runs) + class * size_of::<Run>()) as i32
    }

    pub const fn limit(class: usize) -> i32 {
        cursor(class) + offset_of!(Run, limit) as i32
    }

    pub const ROOT_PREVIOUS: i32 = offset_of!(RootFrame, previous) as i32;
    pub const ROOT_COUNT: i32 = offset_of!(RootFrame, count) as i32;
    pub const ROOT_FIRST: i32 = size_of::<RootFrame>() as i32;

    pub const ARRAY_LEN: i32 = offset_of!(ArrayHead, len) as i32;
    pub const ARRAY_WRITABLE: i32 = offset_of!(ArrayHead, writable) as i32;
    pub const ARRAY_CAPACITY: i32 = offset_of!(ArrayHead, capacity) as i32;
    pub const ARRAY_DATA: i32 = offset_of!(ArrayHead, data) as i32;
    pub const ARRAY_INLINE: i32 = size_of::<ArrayHead>() as i32;

    pub const STRING_DATA: i32 = offset_of!(StringHead, data) as i32;
    pub const MAP_ENTRIES: i32 = offset_of!(MapHead, entries) as i32;
    pub const MAP_INDEX: i32 = offset_of!(MapHead, index) as i32;

    // These have 32 bits.
    pub const FLAGS: i32 = offset_of!(Header, flags) as i32;
    pub const MAP_LEN: i32 = offset_of!(MapHead, len) as i32;
    pub const MAP_USED: i32 = offset_of!(MapHead, used) as i32;
    pub const MAP_FIRST: i32 = offset_of!(MapHead, first) as i32;
    pub const MAP_BITS: i32 = offset_of!(MapHead, bits) as i32;
    pub const STRING_LEN: i32 = offset_of!(StringHead, len) as i32;
    pub const STRING_HASH: i32 = offset_of!(StringHead, hash) as i32;
}

//! The threaded code of a program. It is made on demand, never changes, and serves all VMs.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use symbel_bytecode::{BlockId, FuncId, Function, Reg, SiteId, Verified};

use super::machine::Address;
use super::roots::RootMaps;
use super::translate::translate;
use crate::Program;
use crate::abi::Mode;

/// The frame size of a function that is not translated: no stack fits it, and no sum overflows.
const UNTRANSLATED: u64 = 1 << 62;

/// The translations of all functions, in each mode.
pub(crate) struct Code {
    functions: usize,
    modes: [OnceLock<Box<[Callee]>>; 2],
}

impl Code {
    /// Translates nothing yet.
    pub(crate) fn new(module: &Verified) -> Code {
        Code { functions: module.functions.len(), modes: Default::default() }
    }

    /// Whether any VM has interpreted `function` in `mode`.
    pub(crate) fn has_run(&self, mode: Mode, function: FuncId) -> bool {
        self.callees(mode)[function.index()].frame_bytes() != UNTRANSLATED
    }

    /// By function id. The table does not move.
    #[inline]
    pub(super) fn callees(&self, mode: Mode) -> &[Callee] {
        self.modes[mode as usize].get_or_init(|| {
            let callee = |index| Callee {
                frame_bytes: AtomicU64::new(UNTRANSLATED),
                entry: AtomicU64::new(0),
                calls: AtomicU32::new(0),
                rounds: AtomicU32::new(0),
                function: FuncId::new(index),
                mode,
                body: OnceLock::new(),
            };
            (0..self.functions).map(callee).collect()
        })
    }
}

/// One function in one mode, as calls see it.
pub struct Callee {
    frame_bytes: AtomicU64,
    entry: AtomicU64,
    calls: AtomicU32,
    rounds: AtomicU32,
    pub function: FuncId,
    mode: Mode,
    body: OnceLock<Box<Body>>,
}

impl Callee {
    /// The room that a frame needs. One check of it also finds a function that is not translated.
    #[inline(always)]
    pub fn frame_bytes(&self) -> u64 {
        self.frame_bytes.load(Ordering::Acquire)
    }

    /// Its first handler, once [`frame_bytes`](Self::frame_bytes) has shown that there is one.
    #[inline(always)]
    pub fn entry(&self) -> Address {
        Address::from_word(self.entry.load(Ordering::Relaxed) as i64)
    }

    /// Its translation, which the first call makes.
    #[inline]
    pub fn body(&self, program: &Program) -> &Body {
        self.body.get_or_init(|| {
            let body = Box::new(translate(program, self.mode, self.function));
            self.entry.store(body.address(body.entry).word() as u64, Ordering::Relaxed);
            self.frame_bytes.store(body.frame_bytes.into(), Ordering::Release);
            body
        })
    }

    /// Counts a call, and tells whether the engine's `patience` has run out once more.
    #[inline(always)]
    pub fn count_call(&self, patience: u32) -> bool {
        count(&self.calls, patience)
    }

    /// Counts a round of any of its loops in the same way.
    #[inline(always)]
    pub fn count_round(&self, patience: u32) -> bool {
        count(&self.rounds, patience)
    }
}

/// Threads may lose each other's counts, which only puts native code off a little.
#[inline(always)]
fn count(counter: &AtomicU32, patience: u32) -> bool {
    let count = counter.load(Ordering::Relaxed) + 1;
    counter.store(if count >= patience { 0 } else { count }, Ordering::Relaxed);
    count >= patience
}

/// The translation of a function.
pub struct Body {
    /// The threaded code.
    pub words: Box<[u32]>,
    /// The word of a `Leave`, to which a call from outside returns with its results in a row.
    pub exit: u32,
    /// The word of the first handler.
    pub entry: u32,
    /// The size of a frame, with the link and the arguments of its calls.
    pub frame_bytes: u32,
    /// How many words the parameters take.
    pub param_words: u32,
    /// The offset in the frame of each register. It holds the register only while that is live.
    pub slots: Box<[u32]>,
    /// Every place where the code can stop or call, in order.
    pub points: Box<[Point]>,
    /// The references that are live at each point.
    pub roots: RootMaps,
}

impl Body {
    pub fn address(&self, word: u32) -> Address {
        Address::of(self.words.as_ptr()).plus(4 * u64::from(word))
    }

    /// Where `reg` lies in `frame`.
    pub fn slot(&self, frame: Address, reg: Reg) -> Address {
        frame.plus(self.slots[reg.index()])
    }

    /// The index of the point of a frame that has stopped, or called, at `pc`.
    pub fn point_at(&self, pc: Address) -> usize {
        let word = pc.since(self.address(0)) / 4;
        self.points.partition_point(|point| (point.end as usize) < word)
    }

    /// The position in the bytecode of a frame that has stopped, or called, at `pc`.
    pub fn position(&self, pc: Address) -> Position {
        self.points[self.point_at(pc)].position
    }
}

/// Ties a part of a handler to its instruction.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// The word after the part's operands.
    pub end: u32,
    pub position: Position,
}

/// An instruction, or with an index past the last, the exit of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub block: BlockId,
    pub index: u32,
}

impl Position {
    /// Where it is in the source. An exit counts as the instruction before it.
    pub fn site(self, function: &Function) -> SiteId {
        let instrs = &function.blocks[self.block.index()].instrs;
        instrs.get(self.index as usize).or(instrs.last()).map_or(SiteId(0), |instr| instr.site)
    }
}

//! The frames of one VM.
//!
//! Each call from outside the interpreter is an *activation* with a buffer of its own. Only the
//! innermost buffer ever grows, so the slots that an import was given stay put while it calls back.
//!
//! A frame is a [`Link`], the slots of the registers, and room for the link and the arguments of a
//! call. Nothing is cleared: liveness says which slots mean anything.

use super::machine::{Address, Link, Machine};
use crate::abi::{self, Context, Status};

/// The size of a new buffer.
const FIRST_BYTES: usize = 1024;
/// The size of the largest buffer, which 100,000 frames of 1,000 registers fit.
const MOST_BYTES: usize = 1 << 30;
/// The largest buffer that is kept for the next activation.
const KEPT_BYTES: usize = 32 * 1024;
/// How many buffers are kept.
const KEPT_BUFFERS: usize = 4;

/// Frames, in the spare capacity.
#[derive(Default)]
struct Buffer(Vec<u64>);

impl Buffer {
    fn start(&self) -> Address {
        Address::of(self.0.as_ptr())
    }

    fn bytes(&self) -> usize {
        self.0.capacity() * 8
    }

    /// Where its outermost frame lies.
    fn base(&self) -> Address {
        self.start().plus(Link::BYTES)
    }

    /// Each frame from `frame` outwards, with its place in the code.
    fn frames(
        &self,
        pc: Address,
        frame: Address,
    ) -> impl Iterator<Item = (Address, Address)> + use<> {
        let base = self.base();
        std::iter::successors(
            (frame != Address::NULL).then_some((pc, frame)),
            move |&(_, frame)| {
                (frame != base).then(|| (Link::of(frame).resume, Link::of(frame).caller))
            },
        )
    }
}

/// An activation that waits for one that it started.
struct Waiting {
    buffer: Buffer,
    pc: Address,
    frame: Address,
}

/// The interpreter's part of a VM.
#[derive(Default)]
pub(crate) struct Stack {
    /// The end of the innermost buffer.
    limit: u64,
    /// The innermost frame, or a null one. It is current whenever the handlers call out.
    pub(super) top: Machine,
    /// The values of a stop, on their way to the driver.
    #[cfg(sibling_calls)]
    pub(super) stop_values: [i64; 2],
    buffer: Buffer,
    waiting: Vec<Waiting>,
    spare: Vec<Buffer>,
}

impl Stack {
    /// Whether there are `bytes` of room from `frame` on.
    #[inline(always)]
    pub(super) fn fits(&self, frame: Address, bytes: u64) -> bool {
        frame.word() as u64 + bytes <= self.limit
    }

    /// Where the outermost frame of the innermost activation lies.
    #[inline]
    pub(super) fn base(&self) -> Address {
        self.buffer.base()
    }

    /// The frames of the innermost activation, from the top, each with its place in the code.
    pub(super) fn frames(&self) -> impl Iterator<Item = (Address, Address)> + use<> {
        self.buffer.frames(self.top.pc, self.top.frame)
    }

    /// The frames of all activations, from the top.
    pub(super) fn all_frames(&self) -> impl Iterator<Item = (Address, Address)> {
        let outer = self.waiting.iter().rev();
        self.frames().chain(outer.flat_map(|outer| outer.buffer.frames(outer.pc, outer.frame)))
    }

    /// Starts an activation without frames.
    #[inline]
    pub(super) fn begin(&mut self) {
        let buffer = self.spare.pop().unwrap_or_default();
        let buffer = self.replace_buffer(buffer);
        let frame = std::mem::take(&mut self.top.frame);
        self.waiting.push(Waiting { buffer, pc: self.top.pc, frame });
    }

    #[inline]
    fn replace_buffer(&mut self, buffer: Buffer) -> Buffer {
        self.limit = buffer.start().word() as u64 + buffer.bytes() as u64;
        std::mem::replace(&mut self.buffer, buffer)
    }
}

/// Ends the innermost activation.
#[inline]
pub(super) fn end(context: &mut Context) {
    let stack = &mut context.stack;
    let outer = stack.waiting.pop().expect("an activation has begun");
    (stack.top.pc, stack.top.frame) = (outer.pc, outer.frame);
    let buffer = stack.replace_buffer(outer.buffer);
    if buffer.bytes() <= KEPT_BYTES && stack.spare.len() < KEPT_BUFFERS {
        stack.spare.push(buffer);
    } else {
        abi::release_stack(context, buffer.bytes());
    }
}

/// Why a buffer cannot grow.
pub(super) enum NoRoom {
    /// The VM's limit on memory forbids it, and has raised its error.
    OverLimit,
    /// It is as large as it can be.
    TooDeep,
}

/// Moves the innermost activation to a buffer with `bytes` of room from `frame` on, and gives the
/// new place of `frame`.
#[cold]
pub(super) fn grow(context: &mut Context, frame: Address, bytes: u32) -> Result<Address, NoRoom> {
    let (old_start, old_bytes) = (context.stack.buffer.start(), context.stack.buffer.bytes());
    let needed = frame.since(old_start) + bytes as usize;
    if needed > MOST_BYTES {
        return Err(NoRoom::TooDeep);
    }
    let new_bytes = needed.max(2 * old_bytes).clamp(FIRST_BYTES, MOST_BYTES);
    if abi::reserve_stack(context, new_bytes) != Status::Ok {
        return Err(NoRoom::OverLimit);
    }
    let mut new = Buffer::default();
    if new.0.try_reserve_exact(new_bytes / 8).is_err() {
        abi::release_stack(context, new_bytes);
        return Err(NoRoom::TooDeep);
    }

    // A debugger may read a variable that nothing has written.
    #[cfg(feature = "debugger")]
    if context.program.debuggable.is_some() {
        new.0.spare_capacity_mut().fill(std::mem::MaybeUninit::new(0));
    }
    let stack = &mut context.stack;
    new.0.spare_capacity_mut()[..old_bytes / 8]
        .copy_from_slice(stack.buffer.0.spare_capacity_mut());
    let new_start = Address::of(new.0.as_mut_ptr());
    let moved = |frame: Address| new_start.plus(frame.since(old_start) as u64);
    for (_, frame) in stack.frames().filter(|&(_, frame)| frame != stack.base()) {
        Link { caller: moved(Link::of(frame).caller), ..Link::of(frame) }.attach(moved(frame));
    }
    if stack.top.frame != Address::NULL {
        stack.top.frame = moved(stack.top.frame);
    }
    stack.replace_buffer(new);
    abi::release_stack(context, old_bytes);
    Ok(moved(frame))
}

/// Shows `visit` each reference, or null, that the interpreter's frames may still read.
pub(crate) fn visit_roots(context: &Context, visit: &mut dyn FnMut(u64)) {
    let (stack, program) = (&context.stack, &**context.program());
    let functions = &program.module().functions;
    for (pc, frame) in stack.all_frames() {
        #[cfg(feature = "debugger")]
        if super::inspect::visit_pinned(context, frame, visit) {
            continue;
        }
        let callee = Link::of(frame).callee();
        let body = callee.body(program);
        for &reg in body.roots_at(&functions[callee.function.index()], body.point_at(pc)) {
            visit(body.slot(frame, reg).read());
        }
    }
}

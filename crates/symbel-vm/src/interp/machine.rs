//! What a handler works on: its place in the code, its frame, the VM and the accumulators.
//!
//! # Why the accessors need no checks
//!
//! A [`Machine`] is made only by the unsafe [`Machine::new`], at a handler of translated code whose
//! frame is set up. From there each handler reads just the operands that the translator wrote for
//! it, and they name slots inside the frame and offsets inside the layouts of the program. The
//! verifier has proved that each register holds its kind when it is read, and [`roots`](super::roots)
//! keeps alive what may still be read. So every [`Address`] that a handler derives, after the bounds
//! checks that its instruction asks for, is valid for the access. The accessors are private to the
//! interpreter, and are safe to call from a part that does what [`shape`](super::shape) says of it.

#![allow(unsafe_code)]

use std::mem::{offset_of, transmute};
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering};

use symbel_bytecode::scalar::Undefined;
use symbel_bytecode::{FuncId, TypeId};

use super::code::Callee;
use super::stack::Stack;
use super::value::Lanes;
use crate::abi::{self, ArrayHead, Binding, Context, Header, Run, Status, StringHead, Trap};

/// A vector as it passes from handler to handler: in a register, where the target has them.
#[cfg(all(sibling_calls, target_arch = "x86_64"))]
pub type Packed = std::arch::x86_64::__m128;
#[cfg(all(sibling_calls, target_arch = "aarch64"))]
pub type Packed = std::arch::aarch64::float32x4_t;
#[cfg(not(sibling_calls))]
pub type Packed = [u32; 4];

/// The vector whose first two lanes are the bits of `word`.
#[inline(always)]
pub fn widen(word: f64) -> Lanes {
    // SAFETY: both types are 16 bytes that may hold any bits.
    unsafe { transmute([word, 0.0]) }
}

/// Undoes [`widen`].
#[inline(always)]
pub fn narrow(lanes: Lanes) -> f64 {
    // SAFETY: both types are 16 bytes that may hold any bits.
    unsafe { transmute::<Lanes, [f64; 2]>(lanes)[0] }
}

/// A place in a frame, the code, the globals or the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Address(usize);

impl Address {
    /// No place.
    pub const NULL: Address = Address(0);

    #[inline(always)]
    pub fn of<T>(pointer: *const T) -> Address {
        Address(pointer.expose_provenance())
    }

    /// The place that a reference, or an operand of 64 bits, stands for.
    #[inline(always)]
    pub fn from_word(word: i64) -> Address {
        Address(word as usize)
    }

    #[inline(always)]
    pub fn word(self) -> i64 {
        self.0 as i64
    }

    #[inline(always)]
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    #[inline(always)]
    pub fn plus(self, bytes: impl Into<u64>) -> Address {
        Address(self.0.wrapping_add(bytes.into() as usize))
    }

    #[inline(always)]
    pub fn minus(self, bytes: u32) -> Address {
        Address(self.0.wrapping_sub(bytes as usize))
    }

    /// How many bytes this lies after `start`.
    #[inline(always)]
    pub fn since(self, start: Address) -> usize {
        self.0.wrapping_sub(start.0)
    }

    #[inline(always)]
    pub fn read<T: Copy>(self) -> T {
        // SAFETY: see the top of the module.
        unsafe { (*(self.0 as *const Unaligned<T>)).0 }
    }

    #[inline(always)]
    pub fn write<T: Copy>(self, value: T) {
        // SAFETY: see the top of the module.
        unsafe { (*(self.0 as *mut Unaligned<T>)).0 = value }
    }

    /// Writes a word of the globals, which another thread may be [reading](crate::Probe).
    #[inline(always)]
    pub fn write_shared(self, value: i64) {
        // SAFETY: see the top of the module. The globals are atomics, so the word is aligned.
        unsafe { AtomicI64::from_ptr(self.pointer()) }.store(value, Ordering::Relaxed);
    }

    /// The entry at `index` of the table of callees that starts here.
    #[inline(always)]
    pub fn callee<'a>(self, index: FuncId) -> &'a Callee {
        // SAFETY: such operands point into the program, which outlives every call.
        unsafe { &*self.pointer::<Callee>().add(index.index()) }
    }

    /// Whether the entry of the native engine that lies here is filled in.
    #[inline(always)]
    pub fn is_published(self) -> bool {
        // SAFETY: as for `callee`.
        !unsafe { &*self.pointer::<AtomicPtr<()>>() }.load(Ordering::Relaxed).is_null()
    }
}

/// Unlike `read_unaligned`, a field of this costs no calls in an unoptimised build.
#[repr(C, packed)]
struct Unaligned<T>(T);

macro_rules! heads {
    ($($name:ident: $head:ident.$field:ident as $ty:ty;)*) => {
        /// The fields of the object at an address.
        impl Address {$(
            #[inline(always)]
            pub fn $name(self) -> $ty {
                self.plus(offset_of!($head, $field) as u64).read()
            }
        )*}
    };
}

heads! {
    object_type: Header.ty as TypeId;
    array_len: ArrayHead.len as u64;
    array_writable: ArrayHead.writable as u64;
    array_capacity: ArrayHead.capacity as u64;
    array_data: ArrayHead.data as i64;
    string_len: StringHead.len as u32;
    string_data: StringHead.data as i64;
}

impl Address {
    #[inline(always)]
    pub fn set_array_len(self, len: u64) {
        self.plus(offset_of!(ArrayHead, len) as u64).write(len);
        self.plus(offset_of!(ArrayHead, writable) as u64).write(len);
    }
}

/// What lies right before the slots of a frame.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Link {
    /// The [`Callee`] that runs in the frame.
    pub callee: Address,
    /// Where the caller goes on. The slots for the results are listed just before.
    pub resume: Address,
    /// The caller's frame.
    pub caller: Address,
}

impl Link {
    pub const BYTES: u32 = size_of::<Link>() as u32;

    #[inline(always)]
    pub fn of(frame: Address) -> Link {
        frame.minus(Link::BYTES).read()
    }

    #[inline(always)]
    pub fn attach(self, frame: Address) {
        frame.minus(Link::BYTES).write(self);
    }

    #[inline(always)]
    pub fn callee<'a>(self) -> &'a Callee {
        self.callee.callee(FuncId(0))
    }

    /// Where the caller wants this word of the results.
    #[inline(always)]
    pub fn result(self, word: u32) -> Address {
        self.caller.plus(self.resume.minus(4 * (word + 1)).read::<u32>())
    }
}

/// Why the handlers hand control to the driver.
#[derive(Clone, Copy, Debug)]
pub enum Reason {
    /// An instruction failed, with these values.
    Trap(Trap),
    /// Something that they called failed.
    Failed,
    /// The callee `a` cannot simply be entered with the frame `b`.
    Call,
    /// The outermost frame has returned.
    Leave,
    /// The function that was just entered is hot, or has native code.
    HotCall,
    /// The loop that starts here is hot.
    HotLoop,
    /// An `Observe` ran, which lists `b` registers at `a`.
    Observe,
    /// A debugger wants to see the statement `a`.
    #[cfg(feature = "debugger")]
    Watch,
}

/// A [`Reason`] with its values.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub reason: Reason,
    pub a: i64,
    pub b: i64,
}

/// What a part of a handler gives.
pub type Outcome<T> = Result<T, Stop>;

impl Stop {
    #[inline(always)]
    pub fn trap(trap: Trap, a: i64, b: i64) -> Stop {
        Stop { reason: Reason::Trap(trap), a, b }
    }
}

impl From<Reason> for Stop {
    #[inline(always)]
    fn from(reason: Reason) -> Stop {
        Stop { reason, a: 0, b: 0 }
    }
}

impl From<Undefined> for Stop {
    #[inline(always)]
    fn from(undefined: Undefined) -> Stop {
        match undefined {
            Undefined::DivideByZero(dividend) => Stop::trap(Trap::DivideByZero, dividend, 0),
            Undefined::ShiftCount(count) => Stop::trap(Trap::ShiftCount, count, 0),
            Undefined::NotAnInt(value) => Stop::trap(Trap::NotAnInt, value.to_bits() as i64, 0),
        }
    }
}

/// The state that goes from handler to handler, all of it in the processor's registers.
#[derive(Clone, Copy)]
pub struct Machine {
    /// The next word of code.
    pub pc: Address,
    /// The first slot of the current frame.
    pub frame: Address,
    context: Address,
    accumulators: Accumulators,
}

/// The last value that was set, of each class.
#[derive(Clone, Copy)]
pub struct Accumulators {
    pub int: i64,
    pub float: f64,
    pub vector: Packed,
}

impl Accumulators {
    /// For where the translator expects nothing of them.
    // SAFETY: they may hold any bits.
    pub const UNKNOWN: Accumulators = unsafe { std::mem::zeroed() };
}

impl Default for Machine {
    /// A machine without a frame, which never runs.
    fn default() -> Machine {
        let (pc, frame, context) = Default::default();
        Machine { pc, frame, context, accumulators: Accumulators::UNKNOWN }
    }
}

impl Machine {
    /// # Safety
    ///
    /// `pc` is in translated code of the program of `context`, whose stack has `frame` as its
    /// innermost. The frame and the accumulators hold what the translator expects there.
    #[inline(always)]
    pub unsafe fn new(
        pc: Address,
        frame: Address,
        context: Address,
        accumulators: Accumulators,
    ) -> Machine {
        Machine { pc, frame, context, accumulators }
    }

    /// The VM, and the accumulators.
    #[cfg(sibling_calls)]
    #[inline(always)]
    pub fn rest(&self) -> (Address, Accumulators) {
        (self.context, self.accumulators)
    }

    #[inline(always)]
    pub fn int(&self) -> i64 {
        self.accumulators.int
    }

    #[inline(always)]
    pub fn set_int(&mut self, value: i64) {
        self.accumulators.int = value;
    }

    #[inline(always)]
    pub fn float(&self) -> f64 {
        self.accumulators.float
    }

    #[inline(always)]
    pub fn set_float(&mut self, value: f64) {
        self.accumulators.float = value;
    }

    #[inline(always)]
    pub fn vector(&self) -> Lanes {
        // SAFETY: both types are 16 bytes that may hold any bits.
        unsafe { transmute(self.accumulators.vector) }
    }

    #[inline(always)]
    pub fn set_vector(&mut self, value: Lanes) {
        // SAFETY: both types are 16 bytes that may hold any bits.
        self.accumulators.vector = unsafe { transmute::<Lanes, Packed>(value) };
    }

    /// Passes over `bytes` of operands, and gives their start.
    #[inline(always)]
    pub fn take(&mut self, bytes: u32) -> Address {
        let start = self.pc;
        self.pc = start.plus(bytes);
        start
    }

    /// Reads an operand of 32 bits.
    #[inline(always)]
    pub fn operand(&mut self) -> u32 {
        self.take(4).read()
    }

    /// Reads an operand of 64 bits.
    #[inline(always)]
    pub fn wide(&mut self) -> i64 {
        self.take(8).read()
    }

    /// Reads an operand that points into the program.
    #[inline(always)]
    pub fn address(&mut self) -> Address {
        Address::from_word(self.wide())
    }

    /// Reads an operand that is a function of type `F`.
    #[inline(always)]
    pub fn function<F: Copy>(&mut self) -> F {
        // SAFETY: the translator wrote the address of such a function.
        unsafe { std::mem::transmute_copy(&self.address().pointer::<()>()) }
    }

    /// Reads an operand that names a slot.
    #[inline(always)]
    pub fn slot(&mut self) -> Address {
        let offset = self.operand();
        #[cfg(feature = "checked")]
        super::checked::slot(self.frame, offset);
        self.frame.plus(offset)
    }

    /// Goes where the operand at `target` says.
    #[inline(always)]
    pub fn jump(&mut self, target: Address) {
        self.pc = Address::from_word(target.read());
    }

    /// The VM. The borrow must end before anything that may call back into the interpreter.
    #[inline(always)]
    pub fn context(&mut self) -> &mut Context {
        // SAFETY: whoever made the machine lent it the context, and holds no reference to it.
        unsafe { &mut *(self.context.0 as *mut Context) }
    }

    #[inline(always)]
    pub fn stack(&mut self) -> &mut Stack {
        &mut self.context().stack
    }

    /// Where the size class allocates.
    #[inline(always)]
    pub fn run(&mut self, class: u32) -> &mut Run {
        // SAFETY: the translator took the class from `abi::size_class`.
        unsafe { self.context().runs.get_unchecked_mut(class as usize) }
    }

    /// Calls an import, after which the accumulators are unknown.
    #[inline(always)]
    pub fn call_import(&mut self, binding: Address, slots: Address) -> Outcome<()> {
        (self.stack().top.pc, self.stack().top.frame) = (self.pc, self.frame);
        // SAFETY: the binding is the program's, and the slots hold its arguments, which the
        // registers that they were copied from keep alive.
        let status = unsafe {
            let binding = &*binding.pointer::<Binding>();
            (binding.call)(self.context.pointer(), slots.pointer(), binding)
        };
        self.accumulators = Accumulators::UNKNOWN;
        if status == Status::Ok { Ok(()) } else { Err(Reason::Failed.into()) }
    }

    /// Takes a slow path, and gives its result unless that is null.
    ///
    /// The machine waits in the VM meanwhile, where the collector finds it. As nothing is then live
    /// across the call, the fast path of the handler has no registers to save.
    #[inline(always)]
    pub fn detour(&mut self, path: Detour, a: i64, b: i64) -> Outcome<Address> {
        self.stack().top = *self;
        let (context, result) = path.take(self.context, a, b);
        self.context = context;
        *self = self.stack().top;
        if result == Address::NULL { Err(Reason::Failed.into()) } else { Ok(result) }
    }
}

/// The slow paths from which a handler goes on.
#[derive(Clone, Copy)]
pub enum Detour {
    /// Gives an object of type `a`.
    Allocate,
    /// Gives an array of type `a` with the capacity `b`.
    NewArray,
    /// Makes room in the array `a`, and gives it.
    Grow,
    /// Tells the collector that the reference `a` is overwritten.
    Barrier,
    /// Tells the collector that the last element of the array `a` goes, and gives the array.
    PopBarrier,
    /// Gets more fuel.
    Refuel,
}

impl Detour {
    #[cold]
    #[inline(never)]
    fn take(self, context: Address, a: i64, b: i64) -> (Address, Address) {
        let (ty, object) = (TypeId(a as u32), a as u64);
        let unless_failed = |status, result| if status == Status::Ok { result } else { 0 };
        // SAFETY: the context is the machine's, the values are what each variant says, and the
        // machine is saved for the collector.
        let result = unsafe {
            let context = &mut *context.pointer::<Context>();
            match self {
                Detour::Allocate => abi::allocate(context, ty),
                Detour::NewArray => abi::new_array(context, ty, b),
                Detour::Grow => unless_failed(abi::grow_array(context, object), object),
                Detour::Refuel => unless_failed(abi::refill_fuel(context), 1),
                Detour::Barrier => {
                    abi::barrier(context, object);
                    1
                }
                Detour::PopBarrier => {
                    let array = Address::from_word(a);
                    // The program outlives the call, and the barrier does not touch it.
                    let program = &*std::sync::Arc::as_ptr(context.program());
                    let layout = program.module().element(array.object_type());
                    let last = (array.array_len() - 1) * u64::from(layout.words) * 8;
                    let element = Address::from_word(array.array_data()).plus(last);
                    for (kind, &word) in layout.leaves.iter().zip(&layout.offsets) {
                        if kind.referent().is_some() {
                            abi::barrier(context, element.plus(word * 8).read());
                        }
                    }
                    object
                }
            }
        };
        (std::hint::black_box(context), Address(result as usize))
    }
}

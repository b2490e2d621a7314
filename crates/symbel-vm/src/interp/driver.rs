//! Starts the handlers, and does what they stop for: errors, the first call of a function, a full
//! stack, and the way into native code.

#![allow(unsafe_code)]

use std::sync::Arc;

use symbel_bytecode::{FuncId, Function, Kind};

use super::code::Callee;
use super::dispatch;
use super::handlers::{enter, leave};
use super::machine::{Accumulators, Address, Link, Machine, Reason, Stop};
use super::shape::{Float, Int, Pair, Quad};
use super::stack::{self, NoRoom};
use super::value::Class;
use crate::Program;
use crate::abi::{self, Context, Entry, Status, Trap};

/// Runs `function`, and counts the call's depth.
///
/// # Safety
///
/// `context` is valid and not borrowed. `slots` holds the arguments and has room for the results.
pub(crate) unsafe fn call(context: *mut Context, function: FuncId, slots: *mut u64) -> Status {
    // SAFETY: the context keeps its program for as long as a call is active. The machine does not
    // run before `start` has given it a frame.
    let mut driver = unsafe {
        let (pc, frame) = (Address::NULL, Address::NULL);
        let m = Machine::new(pc, frame, Address::of(context), Accumulators::UNKNOWN);
        Driver { program: &*Arc::as_ptr((*context).program()), context, m }
    };
    driver.m.stack().begin();
    let result = driver.start(function, Address::of(slots)).and_then(|()| driver.run());
    if result.is_err() {
        #[cfg(feature = "debugger")]
        driver.show_error();
        driver.trace();
    }
    stack::end(driver.m.context());
    if result.is_ok() { Status::Ok } else { Status::Failed }
}

/// The error is in the context, and the top of the stack is the frame that it stopped.
struct Failed;

struct Driver<'a> {
    program: &'a Program,
    context: *mut Context,
    m: Machine,
}

impl<'a> Driver<'a> {
    #[inline]
    fn start(&mut self, function: FuncId, slots: Address) -> Result<(), Failed> {
        let callee = &self.program.interp.callees(self.m.context().mode())[function.index()];
        let body = callee.body(self.program);
        self.check_depth()?;
        let base = self.m.stack().base();
        let frame = self.make_room(callee, base)?;
        for offset in (0..body.param_words).map(|word| 8 * word) {
            Int::store(frame.plus(offset), Int::load(slots.plus(offset)));
        }
        (self.m.pc, self.m.frame) = (body.address(body.exit), slots);
        enter(&mut self.m, callee, frame);
        Ok(())
    }

    #[inline]
    fn run(&mut self) -> Result<(), Failed> {
        loop {
            let stop = dispatch::run(&mut self.m);
            if let Reason::Leave = stop.reason {
                return Ok(());
            }
            self.serve(stop)?;
        }
    }

    #[inline(never)]
    fn serve(&mut self, Stop { reason, a, b }: Stop) -> Result<(), Failed> {
        self.m.stack().top = self.m;
        match reason {
            Reason::Trap(trap) => Err(self.raise(trap, a, b)),
            Reason::Failed => Err(Failed),
            Reason::Call => {
                self.call(Address::from_word(a).callee(FuncId(0)), Address::from_word(b))
            }
            Reason::HotCall => self.hot_call(),
            Reason::HotLoop => self.hot_loop(),
            Reason::Leave => unreachable!("the run ends there"),
            #[cfg(feature = "debugger")]
            Reason::Watch => self.m.context().reach_statement(a as usize).map_err(|_| Failed),
            Reason::Observe => {
                #[cfg(feature = "checked")]
                super::checked::references(
                    self.program,
                    self.m.frame,
                    Address::from_word(a),
                    b as u32,
                );
                Ok(())
            }
        }
    }

    fn raise(&mut self, trap: Trap, a: i64, b: i64) -> Failed {
        // SAFETY: the handlers give each trap its values.
        let _ = unsafe { abi::raise(self.m.context(), trap, a as u64, b as u64) };
        Failed
    }

    #[inline]
    fn check_depth(&mut self) -> Result<(), Failed> {
        if self.m.context().depth == 0 { Err(self.raise(Trap::Depth, 0, 0)) } else { Ok(()) }
    }

    /// Finishes a call whose arguments are in `frame`.
    fn call(&mut self, callee: &Callee, frame: Address) -> Result<(), Failed> {
        if let Some(entry) = self.program.entry(self.m.context().mode(), callee.function) {
            let link =
                Link { callee: Address::of(callee), resume: self.m.pc, caller: self.m.frame };
            self.run_native(entry, frame)?;
            self.deliver(link, frame);
            return Ok(());
        }
        self.check_depth()?;
        let frame = self.make_room(callee, frame)?;
        self.m.frame = self.m.stack().top.frame;
        enter(&mut self.m, callee, frame);
        Ok(())
    }

    /// Sees that `callee` is translated and fits at `frame`, which may move along with the stack.
    #[inline]
    fn make_room(&mut self, callee: &Callee, frame: Address) -> Result<Address, Failed> {
        let bytes = callee.body(self.program).frame_bytes;
        if self.m.stack().fits(frame, bytes.into()) {
            return Ok(frame);
        }
        stack::grow(self.m.context(), frame, bytes).map_err(|why| match why {
            NoRoom::OverLimit => Failed,
            NoRoom::TooDeep => self.raise(Trap::Depth, 0, 0),
        })
    }

    /// Runs the call that has just begun as native code, or asks for some.
    fn hot_call(&mut self) -> Result<(), Failed> {
        let (frame, mode) = (self.m.frame, self.m.context().mode());
        let function = Link::of(frame).callee().function;
        if let Some(entry) = self.program.entry(mode, function) {
            let link = self.drop_frame();
            self.run_native(entry, frame)?;
            self.deliver(link, frame);
        } else if let Some(engine) = self.program.engine() {
            engine.function_is_hot(self.m.context().program(), mode, function);
        }
        Ok(())
    }

    /// Runs the rest of the current call as native code, if the engine has some for this loop.
    fn hot_loop(&mut self) -> Result<(), Failed> {
        let (frame, mode) = (self.m.frame, self.m.context().mode());
        let callee = Link::of(frame).callee();
        let (function, body) = (self.function(callee), callee.body(self.program));
        let header = body.position(self.m.pc).block;
        let Some(entry) = self.program.engine().and_then(|engine| {
            engine.loop_is_hot(self.m.context().program(), mode, callee.function, header)
        }) else {
            return Ok(());
        };

        let mut slots: Vec<i64> = Vec::new();
        for reg in body.live_in(function, header) {
            let words = 0..function.registers[reg.index()].words();
            slots.extend(words.map(|word| Int::load(body.slot(frame, reg).plus(8 * word))));
        }
        slots.resize(slots.len().max(words(&function.results) as usize), 0);
        let slots_at = Address::of(slots.as_mut_ptr());
        let link = self.drop_frame();
        // The call goes on, so its depth stays counted.
        self.m.context().depth -= 1;
        self.run_native(entry, slots_at)?;
        self.m.context().depth += 1;
        self.deliver(link, slots_at);
        Ok(())
    }

    /// Goes back to the caller, and hides the frame from the collector and the trace.
    fn drop_frame(&mut self) -> Link {
        let outermost = self.m.stack().base() == self.m.frame;
        let link = leave(&mut self.m);
        let top = &mut self.m.stack().top;
        (top.pc, top.frame) = (link.resume, if outermost { Address::NULL } else { link.caller });
        link
    }

    fn run_native(&mut self, entry: Entry, slots: Address) -> Result<(), Failed> {
        // SAFETY: the engine vouches for its entry. Both a frame and the area for a call's arguments
        // have room for the results, and neither moves before the interpreter runs again.
        let status = unsafe { entry(self.context, slots.pointer()) };
        if status == Status::Ok { Ok(()) } else { Err(Failed) }
    }

    /// Hands a caller the results of native code, as a `Return` would.
    fn deliver(&mut self, link: Link, results: Address) {
        let kinds = &self.function(link.callee()).results;
        match kinds[..] {
            [Kind::Float] => Float::set_acc(&mut self.m, Float::load(results)),
            [Kind::Vec2] => Pair::set_acc(&mut self.m, Pair::load(results)),
            [Kind::Vec3 | Kind::Vec4] => Quad::set_acc(&mut self.m, Quad::load(results)),
            [_] => Int::set_acc(&mut self.m, Int::load(results)),
            _ => {}
        }
        for word in 0..words(kinds) {
            Int::store(link.result(word), Int::load(results.plus(8 * word)));
        }
    }

    #[cfg(feature = "debugger")]
    #[cold]
    fn show_error(&mut self) {
        let frame = self.m.stack().top.frame;
        self.m.context().reach_error(frame.word() as u64);
    }

    /// Adds the frames of this activation to the trace of a failure.
    #[cold]
    fn trace(&mut self) {
        for (pc, frame) in self.m.stack().frames() {
            let callee = Link::of(frame).callee();
            let site = callee.body(self.program).position(pc).site(self.function(callee));
            abi::trace_frame(self.m.context(), callee.function, site);
        }
    }

    fn function(&self, callee: &Callee) -> &'a Function {
        &self.program.module().functions[callee.function.index()]
    }
}

/// How many words values of these kinds take.
pub fn words(kinds: &[Kind]) -> u32 {
    kinds.iter().map(|kind| kind.words()).sum()
}

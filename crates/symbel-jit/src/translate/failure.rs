//! The ways out of the fast path: failures, and slow paths that come back.
//!
//! Each failure is a few cold instructions that name it and jump to a block which the whole function
//! shares. No value is live across the call there, so failing costs the function no saved register.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use foldhash::HashMap;
use symbel_bytecode::SiteId;
use symbel_vm::abi::{self, Status, Trap, offset};

use super::Translator;
use super::facts::Test;
use crate::backend::convention::{CALLEE, OPERANDS, STACK_LIMIT, Symbol};
use crate::backend::emitter::Values;
use crate::backend::stubs;
use crate::runtime;

/// The shared blocks, each made when it is first needed.
#[derive(Default)]
pub struct Exits {
    /// Takes a site and a trap.
    raise: Option<Block>,
    /// Takes a site.
    trace: Option<Block>,
    /// By site, the way to `trace`.
    passing_on: HashMap<SiteId, Block>,
}

impl Translator<'_> {
    /// Counts the call, makes sure of the stack, and takes the arguments.
    pub(super) fn prologue(&mut self) {
        let params = self.code.params();
        for (reg, &value) in
            self.fuel().into_iter().chain(self.structure.params.iter().copied()).zip(&params[1..])
        {
            self.define(reg, value);
        }
        if self.unit.header.is_some() {
            return;
        }
        let too_deep = self.code.cold_block();
        self.aside(too_deep, |this| {
            this.save_fuel();
            let [trap, zero] = [Trap::Depth as i64, 0].map(|constant| this.code.int(constant));
            this.code.call_vm(abi::raise as *const (), &[trap, zero, zero]);
            this.return_failure();
        });
        self.code.require(self.depth, too_deep);
        self.depth = self.code.ins().iadd_imm_s(self.depth, -1);

        if self.structure.calls_scripts {
            let short_of_stack = self.code.cold_block();
            self.code.within(short_of_stack, |code| {
                stubs::leave_by_bridge(code, self.unit.function, self.prototype)
            });
            let (top, limit) = (self.code.ins().get_stack_pointer(I64), self.code.get(STACK_LIMIT));
            let fits = self.code.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, top, limit);
            self.code.require(fits, short_of_stack);
        }
    }

    /// Raises `trap` on these operands unless `test` holds.
    pub(super) fn guard(&mut self, test: Test, trap: Trap, operands: &[Value]) {
        if !self.facts.proves(test) {
            let failed = self.trap(trap, operands);
            self.require(test, failed);
            self.facts.assume(test);
        }
    }

    /// Goes on in a new block if `test` holds, and else leaves for `otherwise`.
    pub(super) fn require(&mut self, test: Test, otherwise: Block) {
        let next = self.code.block();
        self.branch_on(test, (next, &[]), (otherwise, &[]));
        self.code.enter(next);
    }

    /// A block that raises `trap` on these operands.
    pub(super) fn trap(&mut self, trap: Trap, operands: &[Value]) -> Block {
        let raise = *self.exits.raise.get_or_insert_with(|| self.code.cold_block());
        let block = self.code.cold_block();
        self.aside(block, |this| {
            this.save_fuel();
            this.set_operands(None, operands);
            let args = [this.site.0.into(), trap as i64].map(|constant| this.code.int(constant));
            this.code.jump(raise, &args);
        });
        block
    }

    /// A block that passes on the failure of a callee, which has left the fuel in the context.
    pub(super) fn passing_on(&mut self) -> Block {
        let trace = *self.exits.trace.get_or_insert_with(|| self.code.cold_block());
        *self.exits.passing_on.entry(self.site).or_insert_with(|| {
            let (block, site) = (self.code.cold_block(), self.code.int(self.site.0.into()));
            self.code.within(block, |code| code.jump(trace, &[site]));
            block
        })
    }

    /// Goes on only if `status` is [`Status::Ok`].
    pub(super) fn check(&mut self, status: Value) {
        let failed = self.passing_on();
        self.code.require_zero(status, failed);
    }

    pub(super) fn write_exits(&mut self) {
        self.finish_roots();
        let exits = [
            (self.exits.raise, runtime::raise_at as *const (), 2),
            (self.exits.trace, abi::trace_frame as *const (), 1),
        ];
        for (block, helper, params) in exits {
            let Some(block) = block else { continue };
            self.code.enter(block);
            let mut args = Values::from_slice(&[self.code.int(self.unit.function.0.into())]);
            args.extend((0..params).map(|_| self.code.param(block, I64)));
            self.unlink_roots();
            self.code.call_vm(helper, &args);
            self.return_failure();
        }
    }

    fn return_failure(&mut self) {
        let mut returned =
            Values::from_slice(&[self.code.ins().iconst(I32, Status::Failed as i64)]);
        returned.extend(
            self.prototype.signature().returns[1..]
                .iter()
                .map(|result| self.code.zero(result.value_type)),
        );
        self.code.ins().return_(&returned);
    }

    pub(super) fn burn(&mut self, units: u32) {
        let Some(fuel) = self.fuel() else { return };
        let before = self.value(fuel);
        let left = self.code.ins().iadd_imm_s(before, -i64::from(units));
        self.define(fuel, left);
        let enough = self.test(IntCC::SignedGreaterThanOrEqual, left, 0);
        self.unless(
            enough,
            |_| None,
            |this| {
                this.with_fuel(|this| this.slow_call(abi::refill_fuel as *const (), &[]));
                this.check_slow_status();
                None
            },
        );
    }

    /// Runs `fast` if `test` holds and else the cold path `slow`, and gives the value of the one that ran.
    pub(super) fn unless(
        &mut self,
        test: Test,
        fast: impl FnOnce(&mut Self) -> Option<Value>,
        slow: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let (cold, join) = (self.code.cold_block(), self.code.block());
        let fuel = self.fuel().map(|fuel| (fuel, self.value(fuel)));
        let rejoin = |this: &mut Self, value: Option<Value>| {
            let args: Values =
                value.into_iter().chain(this.fuel().map(|fuel| this.value(fuel))).collect();
            this.code.jump(join, &args);
        };
        self.aside(cold, |this| {
            let value = slow(this);
            rejoin(this, value);
        });
        fuel.into_iter().for_each(|(fuel, before)| self.define(fuel, before));
        self.require(test, cold);
        let value = fast(self);
        rejoin(self, value);

        self.code.enter(join);
        let value = value.map(|value| self.code.param(join, self.code.type_of(value)));
        if let Some((fuel, _)) = fuel {
            let left = self.code.param(join, I64);
            self.define(fuel, left);
        }
        value
    }

    /// Calls a function of the VM on the context and up to two words, without changing a register.
    pub(super) fn slow_call(&mut self, function: *const (), operands: &[Value]) {
        let function = self.code.address(function);
        self.set_operands(Some(function), operands);
        self.code.call(Symbol::SlowPath, Signature::new(CallConv::PreserveAll), &[]);
    }

    /// Goes on only if the last [`slow_call`](Self::slow_call) gave [`Status::Ok`].
    pub(super) fn check_slow_status(&mut self) {
        let context = self.code.context();
        let status = self.code.load(I32, context, OPERANDS[0]);
        self.check(status);
    }

    /// Runs code of the VM, which finds the fuel in the context and leaves it there.
    pub(super) fn with_fuel<T>(&mut self, call: impl FnOnce(&mut Self) -> T) -> T {
        self.save_fuel();
        let result = call(self);
        if let Some(fuel) = self.fuel() {
            let left = self.code.get(offset::FUEL);
            self.define(fuel, left);
        }
        result
    }

    fn save_fuel(&mut self) {
        if let Some(fuel) = self.fuel() {
            self.code.set(&[(offset::FUEL, self.value(fuel))]);
        }
    }

    /// Through memory, so that a cold path asks for no register in particular.
    fn set_operands(&mut self, callee: Option<Value>, operands: &[Value]) {
        let operands = OPERANDS.into_iter().zip(operands.iter().copied());
        self.code.set(&operands.chain(callee.map(|callee| (CALLEE, callee))).collect::<Vec<_>>());
    }
}

//! The small pieces of code between bodies and the VM.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use symbel_bytecode::FuncId;
use symbel_vm::abi::{self, offset};

use super::convention::{CALLEE, OPERANDS, Prototype, STACK_LIMIT, Symbol, Unit};
use super::emitter::{Emitter, Values};
use crate::runtime;
use crate::translate::Translated;

/// Writes [`Symbol::Entry`]. With `frame`, it first makes sure that the stack has room for that many
/// bytes, and sets the limit by which further calls check it.
pub fn entry(
    function: &mut Function,
    host: CallConv,
    unit: Unit,
    body: &Translated,
    frame: Option<u32>,
) -> Vec<Symbol> {
    let prototype = &body.prototype;
    let mut signature = Signature::new(host);
    signature.params = vec![AbiParam::new(I64); 2];
    signature.returns = vec![AbiParam::new(I32)];
    let mut code = Emitter::new(function, signature, host);
    let [context, slots] = code.params()[..] else { unreachable!("there are two parameters") };

    let outer_limit = frame.map(|frame| {
        let limit = check_stack(&mut code, unit, frame);
        let outer = code.load(I64, context, STACK_LIMIT);
        code.store(limit, context, STACK_LIMIT);
        outer
    });
    // To the host the pinned register is an ordinary one that a callee saves.
    let hosts_register = code.context();
    code.ins().set_pinned_reg(context);
    let depth = code.load(I64, context, offset::DEPTH);
    let mut args = Values::from_slice(&[depth]);
    args.extend(prototype.metered.then(|| code.load(I64, context, offset::FUEL)));
    args.extend(code.load_leaves(&prototype.params, slots, 0));
    let returned = code.call(Symbol::Body(unit), prototype.signature(), &args);

    let context = code.context();
    code.ins().set_pinned_reg(hosts_register);
    if !body.is_leaf {
        code.store(depth, context, offset::DEPTH);
    }
    if let Some(limit) = outer_limit {
        code.store(limit, context, STACK_LIMIT);
    }
    let failed = code.cold_block();
    code.require_zero(returned[0], failed);
    if prototype.metered {
        code.store(returned[1], context, offset::FUEL);
    }
    code.store_leaves(&prototype.results, &returned[prototype.prefix()..], slots, 0);
    code.ins().return_(&returned[..1]);
    code.enter(failed);
    code.ins().return_(&returned[..1]);
    code.finish()
}

/// Gives the limit of this stack, after starting the entry over on another if `frame` does not fit.
fn check_stack(code: &mut Emitter, unit: Unit, frame: u32) -> Value {
    let stack_limit = code.address(runtime::stack_limit as *const ());
    let limit = code.call_host(stack_limit, &[], Some(I64))[0];
    let top = code.ins().get_stack_pointer(I64);
    let frame = code.int(frame.into());
    let bottom = code.ins().isub(top, frame);
    let fits = code.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, bottom, limit);
    let too_deep = code.cold_block();
    code.within(too_deep, |code| {
        let mut args = code.params();
        args.extend([code.symbol_address(Symbol::Entry(unit)), frame]);
        let on_new_stack = code.address(runtime::on_new_stack as *const ());
        let status = code.call_host(on_new_stack, &args, Some(I32));
        code.ins().return_(&status);
    });
    code.require(fits, too_deep);
    limit
}

/// Writes [`Symbol::Bridge`].
pub fn bridge(function: &mut Function, host: CallConv, prototype: &Prototype) -> Vec<Symbol> {
    let mut code = Emitter::new(function, prototype.signature(), host);
    let params = code.params();
    let (counters, args) = params.split_at(prototype.prefix());
    let fields: Vec<_> =
        [offset::DEPTH, offset::FUEL].into_iter().zip(counters.iter().copied()).collect();
    code.set(&fields);
    let slots = code.frame_area(&mut None, prototype.slot_bytes());
    code.store_leaves(&prototype.params, args, slots, 0);
    let callee = code.get(CALLEE);
    let status = code.call_vm(abi::call_function as *const (), &[callee, slots]);
    let mut returned = Values::from_slice(&[status]);
    returned.extend(prototype.metered.then(|| code.get(offset::FUEL)));
    returned.extend(code.load_leaves(&prototype.results, slots, 0));
    code.ins().return_(&returned);
    code.finish()
}

/// Writes a [`Symbol::Callee`] that goes through the VM.
pub fn detour(
    function: &mut Function,
    host: CallConv,
    callee: FuncId,
    prototype: &Prototype,
) -> Vec<Symbol> {
    let mut code = Emitter::new(function, prototype.signature(), host);
    leave_by_bridge(&mut code, callee, prototype);
    code.finish()
}

/// Hands the call that has just begun to the VM.
pub fn leave_by_bridge(code: &mut Emitter, callee: FuncId, prototype: &Prototype) {
    let callee = code.int(callee.0.into());
    code.set(&[(CALLEE, callee)]);
    code.tail_call(Symbol::Bridge(prototype.clone()), &code.params());
}

/// Writes [`Symbol::SlowPath`].
pub fn slow_path(function: &mut Function, host: CallConv) -> Vec<Symbol> {
    let mut code = Emitter::new(function, Signature::new(CallConv::PreserveAll), host);
    let callee = code.get(CALLEE);
    let args = [code.context(), code.get(OPERANDS[0]), code.get(OPERANDS[1])];
    let result = code.call_host(callee, &args, Some(I64))[0];
    code.set(&[(OPERANDS[0], result)]);
    code.ins().return_(&[]);
    code.finish()
}

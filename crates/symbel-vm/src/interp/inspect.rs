//! The frames of a stopped interpreter, for a debugger.
//!
//! Liveness would lose a variable at its last use. So in a program with debug information, the register
//! of a variable is *pinned*: it has a slot of its own, every write goes there, and if it holds a
//! reference it starts as null and is a root for the whole call. It can be read at any stop.

use symbel_bytecode::debug::DebugInfo;
use symbel_bytecode::{BlockId, FuncId, Kind, Module, Reg, SiteId};

use super::code::Position;
use super::machine::{Address, Link};
use super::roots::calls_script;
use crate::abi::Context;

/// One active call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Activation {
    /// What runs in it.
    pub function: FuncId,
    /// The block of the instruction that runs next, or has called or failed.
    pub block: BlockId,
    /// That instruction, or their count for the exit.
    pub index: u32,
    /// Where that is in the source.
    pub site: SiteId,
}

/// The registers to pin in each function.
pub(crate) fn pinned_registers(module: &Module, info: &DebugInfo) -> Box<[Box<[Reg]>]> {
    let pinned = (0..).map(FuncId).zip(&module.functions).map(|(id, function)| {
        let Some(routine) = info.routine(id) else { return Box::default() };
        let holders = info.variables[routine.variables.clone()].iter().flat_map(|it| &it.holders);
        let mut pinned: Vec<Reg> = holders.map(|it| it.register).chain(routine.frame).collect();
        // The arguments of a call are the callee's roots, but at a stop before it there is no callee.
        for start in &info.statements[routine.statements.clone()] {
            let first = function.blocks[start.block.index()].instrs.get(start.index as usize);
            let call = first.filter(|instr| calls_script(instr.op));
            pinned.extend(call.iter().flat_map(|call| &call.args).filter_map(|arg| arg.reg()));
        }
        pinned.sort_unstable();
        pinned.dedup();
        pinned.into()
    });
    pinned.collect()
}

/// The active calls, from the innermost.
pub(crate) fn activations(context: &Context) -> impl Iterator<Item = Activation> {
    let program = &**context.program();
    context.stack.all_frames().map(|(pc, frame)| {
        let callee = Link::of(frame).callee();
        let position @ Position { block, index } = callee.body(program).position(pc);
        let site = position.site(&program.module().functions[callee.function.index()]);
        Activation { function: callee.function, block, index, site }
    })
}

/// The words and the kind of a pinned register in the frame at `level`.
pub(crate) fn slot(context: &Context, level: usize, register: Reg) -> Option<(*mut [u64], Kind)> {
    let (program, (_, frame)) = (context.program(), context.stack.all_frames().nth(level)?);
    let callee = Link::of(frame).callee();
    program.pinned(callee.function).binary_search(&register).ok()?;
    let kind = program.module().functions[callee.function.index()].registers[register.index()];
    let first = callee.body(program).slot(frame, register).pointer();
    Some((std::ptr::slice_from_raw_parts_mut(first, kind.words() as usize), kind))
}

/// Shows `visit` the pinned references of `frame`, and tells whether they are all that it keeps.
///
/// That is so for a frame that has failed, in which a register that is live may never have been written.
pub(super) fn visit_pinned(context: &Context, frame: Address, visit: &mut dyn FnMut(u64)) -> bool {
    let (program, callee) = (context.program(), Link::of(frame).callee());
    let kinds = &program.module().functions[callee.function.index()].registers;
    for &register in program.pinned(callee.function) {
        if kinds[register.index()].referent().is_some() {
            visit(callee.body(program).slot(frame, register).read());
        }
    }
    context.watching.failed_frame == frame.word() as u64
}

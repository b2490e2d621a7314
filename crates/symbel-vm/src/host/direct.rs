//! The short way from the host into native code, for a function that passes no reference.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Weak};

use symbel_bytecode::FuncId;

use super::Vm;
use super::scope::misuse;
use crate::abi::{Entry, Mode, Status};
use crate::error::Failed;
use crate::object::{address, pointer};
use crate::{Program, RuntimeError};

/// A function of one program whose arguments and results are all numbers, with its checks done.
pub struct Direct {
    /// The address of the program.
    program: u64,
    /// Keeps no code alive, while no other program can take that address.
    _claim: Weak<Program>,
    function: FuncId,
    /// The address of its row in the program's table of unmetered entries.
    row: u64,
    words: usize,
}

impl Direct {
    /// The way to `function`, unless that takes or gives a reference.
    pub fn new(program: &Arc<Program>, function: FuncId) -> Option<Direct> {
        let signature = program.signatures.get(function.index()).filter(|it| it.is_scalar)?;
        let row = address(&program.entries(Mode::Unmetered)[function.index()]);
        Some(Direct {
            program: address(Arc::as_ptr(program)),
            _claim: Arc::downgrade(program),
            function,
            row,
            words: signature.words,
        })
    }

    /// Whether it belongs to `program`.
    #[inline(always)]
    pub fn is_in(&self, program: &Arc<Program>) -> bool {
        self.program == address(Arc::as_ptr(program))
    }
}

impl<S> Vm<S> {
    /// Does what [`call`](Self::call) does, with less to check.
    #[inline(always)]
    pub fn call_direct(
        &mut self,
        state: &mut S,
        function: &Direct,
        slots: &mut [u64],
    ) -> Result<(), RuntimeError> {
        let Some(entry) = self.entry_of(function).filter(|_| function.words <= slots.len()) else {
            return self.call_indirect(state, function, slots);
        };
        let context = &mut *self.context;
        // The VM is borrowed whole, so no other call is under way.
        (context.state, context.nesting) = (std::ptr::from_mut(state).cast(), 1);
        // SAFETY: the entry is of this program and mode, the state is lent, the slots are long
        // enough, and any word is a valid number. Native code puts the depth back itself.
        let status = unsafe { entry(context, slots.as_mut_ptr()) };
        context.nesting = 0;
        context.leave(if status == Status::Ok { Ok(()) } else { Err(Failed) })
    }

    /// The native code of `function`, if there is some and a call needs nothing around it.
    #[inline(always)]
    fn entry_of(&self, function: &Direct) -> Option<Entry> {
        #[cfg(feature = "debugger")]
        if self.context.watching.is_on {
            return None;
        }
        if !function.is_in(&self.context.program) || self.context.mode != Mode::Unmetered {
            return None;
        }
        // SAFETY: the row lies in a table of the program, which this VM keeps alive. It holds null or
        // an entry.
        unsafe {
            let entry = (*pointer::<AtomicPtr<()>>(function.row)).load(Ordering::Acquire);
            std::mem::transmute::<*mut (), Option<Entry>>(entry)
        }
    }

    #[cold]
    #[inline(never)]
    fn call_indirect(
        &mut self,
        state: &mut S,
        function: &Direct,
        slots: &mut [u64],
    ) -> Result<(), RuntimeError> {
        if !function.is_in(&self.context.program) {
            return Err(misuse("a function of another program"));
        }
        self.call(state, function.function, slots)
    }
}

//! The threads, frames and values of a stopped VM, in the terms of its source.
//!
//! Nothing here changes the run, but for [`View::store`].

mod describe;
mod jobs;
mod target;
mod values;
mod variables;

pub use describe::Detail;
pub use jobs::{Frame, Job, MAIN_THREAD};
use symbel_bytecode::{Type, TypeId, Verified};
use symbel_vm::RuntimeError;
use symbel_vm::debug::Stop;
pub use target::{ReadSource, Target};
pub use values::{Child, Value};

/// A stopped VM with what is known about its program.
pub struct View<'a, 'vm> {
    pub stop: &'a mut Stop<'vm>,
    pub target: &'a Target,
}

impl<'a> View<'a, '_> {
    pub fn module(&self) -> &'a Verified {
        self.target.module()
    }

    pub fn declared(&self, ty: TypeId) -> &'a Type {
        &self.module().types[ty.index()]
    }
}

/// An error of the VM, as a request reports it.
pub fn message(error: RuntimeError) -> String {
    error.message().to_owned()
}

//! What the host offers to scripts: its declarations, and the calls of its functions.

mod call;
mod declare;
mod keepers;
mod signature;
mod task;

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

pub(crate) use declare::Offer;
use foldhash::HashMap;
pub(crate) use signature::Spelled;
use symbel::value::Types;

use crate::error::{Failure, Result};
use crate::ffi::Data;
use crate::value::{Arena, Store, Value, View, kind_name};
use crate::vm::Vm;

/// Frees an object of the host. It runs inside the collector, so of this header it may call only
/// `symbel_release` and the functions of tasks.
pub type Destructor = Option<unsafe extern "C-unwind" fn(pointer: *mut c_void)>;

/// The state that each call lends to a VM.
pub(crate) struct Host {
    /// The VM that holds this.
    pub vm: NonNull<Vm>,
    pub state: Data,
    pub store: Arc<Store>,
    /// The parts of the value that is being read.
    pub draft: Option<Arena>,
    pub registry: Arc<Registry>,
}

impl Host {
    /// The traits of values are for any state, and every VM here has this one.
    #[inline(always)]
    pub(crate) fn of<S: 'static>(state: &mut S) -> &mut Host {
        (state as &mut dyn Any).downcast_mut().expect("the VM is one of this crate")
    }

    /// The name of the type of an object or a symbol, with the host's pointer if it has one.
    pub(crate) fn pointer<'a>(&self, value: &'a Value) -> Result<(&'a str, *mut c_void)> {
        Ok(match value.view(&self.store)? {
            View::Object { class, pointer } => (class, pointer),
            View::Symbol { set, name, id } => (set, self.registry.address(set, name, id)),
            _ => (kind_name(value.kind), std::ptr::null_mut()),
        })
    }

    /// The host's pointer in an object of the class, or a symbol of the set, called `wanted`.
    pub(crate) fn pointer_to(&self, value: &Value, wanted: &str) -> Result<*mut c_void> {
        match self.pointer(value)? {
            (given, pointer) if given == wanted && !pointer.is_null() => Ok(pointer),
            (given, _) if given == wanted => {
                Err(Failure::misuse(format_args!("this `{wanted}` is not one of the host's")))
            }
            (given, _) => Err(Failure::misuse(format_args!("the value is {given}, not {wanted}"))),
        }
    }
}

/// The types of the host, as one program was loaded with them.
#[derive(Default)]
pub(crate) struct Registry {
    pub types: Types,
    pub classes: BTreeMap<String, Class>,
    /// The symbols of each set, in id order.
    pub sets: BTreeMap<String, Vec<Symbol>>,
    /// The set and the index of the symbol at each address.
    pub addresses: HashMap<Data, (String, usize)>,
    /// The names of all its types.
    pub names: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Class {
    pub destroy: Destructor,
}

#[derive(Clone)]
pub(crate) struct Symbol {
    pub name: String,
    pub doc: String,
    pub address: Data,
}

impl Registry {
    fn address(&self, set: &str, name: &str, id: u32) -> *mut c_void {
        let symbols = self.sets.get(set).map_or(&[][..], Vec::as_slice);
        let at_id = symbols.get((id as usize).wrapping_sub(1)).filter(|symbol| symbol.name == name);
        let named = || symbols.iter().find(|symbol| symbol.name == name && !name.is_empty());
        at_id.or_else(named).map_or(std::ptr::null_mut(), |symbol| symbol.address.0)
    }
}

/// An object of the host that a VM owns.
pub(crate) struct Foreign {
    pub pointer: Data,
    pub class: Class,
}

impl Foreign {
    pub(crate) fn pointer(&self) -> *mut c_void {
        self.pointer.0
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        if let Some(destroy) = self.class.destroy {
            // SAFETY: the host gave the pointer up to be destroyed this way, once.
            unsafe { destroy(self.pointer.0) }
        }
    }
}

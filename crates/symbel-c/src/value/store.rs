//! The memory behind the values that a VM has given to the host.
//!
//! The parts of one tree live in one arena. Each part names that arena by a number that is never used
//! again, so a value that has been released, or is of another VM, is told from a live one.

use std::ffi::{CString, c_char, c_void};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bumpalo::Bump;
use foldhash::HashMap;
use symbel::Object;
use symbel::value::Level;

use super::{Characters, Content, Kind, List, ObjectFacts, SymbolNames, Value, View, kind_name};
use crate::error::{Failure, Result};
use crate::ffi::c_string;

/// Marks the owner of a value that the host may not release: a part of another, or an argument.
const BORROWED: u64 = 1 << 63;
/// An arena up to this size is used again.
const SPARE_BYTES: usize = 64 << 10;

/// The arenas of one VM. Any thread may use it, since any may finish a task.
#[derive(Default)]
pub(crate) struct Store(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    arenas: HashMap<u64, Arena>,
    spare: Option<Arena>,
    /// The names of symbols, sets and classes.
    names: HashMap<Box<str>, CString>,
}

/// The parts of one value, or of the arguments of one call.
#[derive(Default)]
pub(crate) struct Arena {
    number: u64,
    bytes: Bump,
    objects: Vec<Object>,
}

impl Store {
    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The arena in `draft`, which is begun when a value first needs one.
    pub(crate) fn arena<'a>(&self, draft: &'a mut Option<Arena>) -> &'a mut Arena {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        draft.get_or_insert_with(|| Arena {
            number: NEXT.fetch_add(1, Ordering::Relaxed),
            ..self.shelves().spare.take().unwrap_or_default()
        })
    }

    /// Keeps an arena until it is [freed](Self::free), and gives its number.
    pub(crate) fn shelve(&self, arena: Arena) -> u64 {
        let number = arena.number;
        self.shelves().arenas.insert(number, arena);
        number
    }

    /// Makes `value`, whose parts are in `draft`, the host's to release.
    #[inline]
    pub(crate) fn hand_over(&self, value: Value, draft: Option<Arena>) -> Value {
        draft.map_or(value, |arena| Value { owner: self.shelve(arena), ..value })
    }

    /// Tells whether there was such an arena.
    pub(crate) fn free(&self, number: u64) -> bool {
        let mut shelves = self.shelves();
        let Some(mut arena) = shelves.arenas.remove(&number) else { return false };
        if arena.bytes.allocated_bytes() + size_of_val(&arena.objects[..]) <= SPARE_BYTES {
            arena.bytes.reset();
            arena.objects.clear();
            shelves.spare = Some(arena);
        }
        true
    }

    pub(crate) fn release(&self, value: &Value) -> Result {
        if value.owner & BORROWED != 0 {
            return Err(Failure::misuse(format_args!(
                "cannot release an argument, or a part of another value"
            )));
        }
        if value.owner == 0 || self.free(value.owner) { Ok(()) } else { Err(stale(value)) }
    }

    /// Refuses a value whose arena is gone.
    pub(super) fn check(&self, value: &Value) -> Result {
        let is_live = self.shelves().arenas.contains_key(&(value.owner & !BORROWED));
        if is_live { Ok(()) } else { Err(stale(value)) }
    }

    /// What an object stands for in the VM.
    pub(crate) fn object(&self, value: &Value) -> Result<Object> {
        if !value.is(Kind::Object) {
            let given = kind_name(value.kind);
            return Err(Failure::misuse(format_args!(
                "the host passed {given} in place of an object"
            )));
        }
        let shelves = self.shelves();
        let arena = shelves.arenas.get(&(value.owner & !BORROWED));
        let object = arena.and_then(|arena| arena.objects.get(value.index as usize));
        object.cloned().ok_or_else(|| stale(value))
    }

    /// A C string that lasts as long as this.
    fn name(&self, name: &str) -> *const c_char {
        let names = &mut self.shelves().names;
        match names.get(name) {
            Some(known) => known.as_ptr(),
            None => names.entry(name.into()).or_insert(c_string(name)).as_ptr(),
        }
    }

    pub(crate) fn symbol(&self, set: &str, name: &str, id: u32) -> Value {
        let symbol = SymbolNames { set: self.name(set), name: self.name(name) };
        Value { index: id, ..Value::new(Kind::Symbol, Content { symbol }) }
    }

    pub(crate) fn new_object(
        &self,
        draft: &mut Option<Arena>,
        object: Object,
        class: &str,
        pointer: *mut c_void,
    ) -> Value {
        let (facts, arena) =
            (ObjectFacts { type_name: self.name(class), pointer }, self.arena(draft));
        arena.objects.push(object);
        arena.part(Kind::Object, arena.objects.len() as u32 - 1, Content { object: facts })
    }

    /// A copy of `value` that is the host's to release.
    pub(crate) fn keep(&self, value: &Value) -> Result<Value> {
        let mut draft = None;
        let copy = self.copy(value, &mut draft)?;
        Ok(self.hand_over(copy, draft))
    }

    fn copy(&self, value: &Value, draft: &mut Option<Arena>) -> Result<Value> {
        Ok(match value.view(self)? {
            View::Characters(kind, text) => self.arena(draft).characters(kind, text),
            View::List(kind, items) => {
                let _level = Level::enter(items.len())?;
                let items = items.iter().map(|item| self.copy(item, draft));
                let items = items.collect::<Result<Vec<_>>>()?;
                self.arena(draft).list(kind, value.index, &items)
            }
            View::Symbol { set, name, id } => self.symbol(set, name, id),
            View::Object { class, pointer } => {
                self.new_object(draft, self.object(value)?, class, pointer)
            }
            _ => Value { owner: 0, ..*value },
        })
    }
}

#[cold]
fn stale(value: &Value) -> Failure {
    Failure::misuse(format_args!(
        "the host passed {} that has been released, or has outlived its call, or is of another VM",
        kind_name(value.kind)
    ))
}

impl Arena {
    fn part(&self, kind: Kind, index: u32, content: Content) -> Value {
        Value { index, owner: self.number | BORROWED, ..Value::new(kind, content) }
    }

    pub(super) fn characters(&self, kind: Kind, text: &str) -> Value {
        let copy = self.bytes.alloc_slice_fill_copy(text.len() + 1, 0);
        copy[..text.len()].copy_from_slice(text.as_bytes());
        let string = Characters { text: copy.as_ptr().cast(), size: text.len() };
        self.part(kind, 0, Content { string })
    }

    pub(crate) fn list(&self, kind: Kind, index: u32, items: &[Value]) -> Value {
        let list = List { items: self.bytes.alloc_slice_copy(items).as_ptr(), count: items.len() };
        self.part(kind, index, Content { list })
    }
}

/// A copy of a value that waits for a job to take it.
pub(crate) struct Held(pub(super) Value, Arc<Store>);

// SAFETY: the value points only into the store, which is shared between threads, and to the host's
// objects, which it does not follow.
unsafe impl Send for Held {}

impl Held {
    pub(crate) fn new(store: &Arc<Store>, value: &Value) -> Result<Held> {
        Ok(Held(store.keep(value)?, Arc::clone(store)))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.1.free(self.0.owner);
    }
}

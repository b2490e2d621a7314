//! Frozen copies, for constants.
//!
//! Each array, map, boxed enum and closure that a value reaches is copied once, so the copy shares and
//! cycles as the original does. A copy is shallow at first, and waits in a list until its references
//! have been replaced by their copies in turn.

use std::cell::Cell;
use std::collections::HashMap;

use foldhash::fast::FixedState;
use symbel_bytecode::{Role, Type, TypeId};

use super::value::{has_flag, set_flag};
use super::{Call, Object, Value, View, flag};
use crate::error::Outcome;
use crate::program::Shape;

/// What the tables of a freeze hold for one object, at worst.
const BOOKKEEPING: usize = 80;

#[derive(Default)]
struct Freezer<'a> {
    copies: HashMap<Object<'a>, u64, FixedState>,
    /// The words of copies, with their shape.
    pending: Vec<(&'a [Cell<u64>], &'a Shape)>,
    reserved: usize,
}

impl<'a> Call<'a> {
    /// Replaces each reference in an argument with one to a frozen copy.
    pub fn freeze(&mut self, value: Value<'a>) -> Outcome {
        let mut freezer = Freezer::default();
        let outcome = freezer.run(self, value);
        self.heap.release(freezer.reserved);
        outcome
    }
}

/// Fails for an object that can change. The compiler refuses all but those that a closure hides.
fn expect_unchanging(call: &mut Call<'_>, ty: TypeId) -> Outcome {
    let module = call.program.module();
    let what = match &module.types[ty.index()] {
        Type::String | Type::Host(_) => return Ok(()),
        Type::Object(object) if object.role == Role::Closure => return Ok(()),
        Type::Object(object) if object.role == Role::Cell => {
            "a variable that is assigned".to_owned()
        }
        Type::Object(object) if object.role == Role::Job => "a job".to_owned(),
        _ => format!("a `{}`", module.type_name(ty)),
    };
    Err(call.fail(format_args!("a constant cannot hold a closure that captures {what}; use `var`")))
}

impl<'a> Freezer<'a> {
    fn run(&mut self, call: &mut Call<'a>, value: Value<'a>) -> Outcome {
        let layout = value.leaves(call.program).layout;
        let leaves = layout.leaves.iter().zip(&layout.offsets);
        for (_, &offset) in leaves.filter(|(kind, _)| kind.referent().is_some()) {
            // The slot is overwritten, and may have been what kept the original alive.
            let slot = &value.words[offset as usize];
            call.heap.pinned.push(slot.get());
            self.replace(call, slot)?;
        }
        while let Some((words, shape)) = self.pending.pop() {
            for element in words.chunks_exact(shape.words) {
                for &offset in &shape.references {
                    self.replace(call, &element[offset as usize])?;
                }
            }
        }
        Ok(())
    }

    /// The original stays reachable from the argument, so dropping it here needs no barrier.
    fn replace(&mut self, call: &mut Call<'a>, reference: &Cell<u64>) -> Outcome {
        // SAFETY: callers pass only reference leaves of live values.
        let Some(object) = (unsafe { Object::new(reference.get()) }) else { return Ok(()) };
        let shape = call.program.shape(object.ty());
        if !shape.is_freezable {
            return expect_unchanging(call, object.ty());
        }
        if has_flag(object.word(), flag::FROZEN) {
            return Ok(());
        }
        if let Some(&copy) = self.copies.get(&object) {
            reference.set(copy);
            return Ok(());
        }
        call.charge(64)?;
        call.reserve(BOOKKEEPING)?;
        self.reserved += BOOKKEEPING;
        let (copy, words) = match object.view(call.program) {
            View::Array(array) => {
                let copy = call.copy_array(array, 0..array.len())?;
                copy.freeze();
                (copy.word(), copy.elements(0..copy.len()))
            }
            View::Map(map) => {
                let copy = call.copy_map(map)?;
                copy.freeze();
                (copy.word(), copy.entries())
            }
            View::Record(body) => {
                // SAFETY: the words are those of a live object of this type.
                let copy = unsafe { call.new_record(object.ty(), body.words)? };
                set_flag(copy.word(), flag::FROZEN, true);
                let View::Record(body) = copy.view(call.program) else { unreachable!() };
                (copy.word(), body.words)
            }
            _ => unreachable!("no other form is freezable"),
        };
        if !shape.references.is_empty() {
            self.pending.push((words, shape));
        }
        self.copies.insert(object, copy);
        reference.set(copy);
        Ok(())
    }
}

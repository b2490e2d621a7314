//! The requests of `save(slot)` and `load(slot)`, which wait for the host to end its tick.

use std::collections::BTreeMap;

use crate::error::Outcome;
use crate::heap::Heap;
use crate::object::{Call, Str};
use crate::text::shorten;

/// The most of a slot's name that a request holds, and what one counts towards the memory cap.
const NAME_BYTES: usize = 256;
const REQUEST_BYTES: usize = 2 * NAME_BYTES;

/// A script's wish to save or to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotRequest {
    /// The name that the script gave, which may be anything.
    pub slot: String,
    /// Whether it is to load.
    pub loads: bool,
    call: i64,
}

/// The requests of one VM. They are not saved.
#[derive(Clone, Default)]
pub struct SlotRequests {
    pub granted: bool,
    /// Each with whether the host has seen it.
    open: BTreeMap<i64, (SlotRequest, bool)>,
    /// Each with whether it went well.
    answered: BTreeMap<i64, bool>,
}

impl SlotRequests {
    /// Has the requests and answers of a checkpoint again.
    pub fn return_to(&mut self, earlier: &SlotRequests, heap: &mut Heap) {
        let size = |slots: &SlotRequests| (slots.open.len() + slots.answered.len()) * REQUEST_BYTES;
        heap.release(size(self));
        heap.reserve_again(size(earlier));
        *self = SlotRequests { granted: self.granted, ..earlier.clone() };
    }

    /// Those that have no answer yet, in the order that they were made.
    #[inline]
    pub fn open(&mut self) -> Vec<SlotRequest> {
        self.open.values_mut().for_each(|(_, seen)| *seen = true);
        self.open.values().map(|(request, _)| request.clone()).collect()
    }

    pub fn answer(&mut self, request: &SlotRequest, went_well: bool) {
        self.answered.extend(self.open.remove(&request.call).map(|_| (request.call, went_well)));
    }
}

pub fn request(call: &mut Call<'_>, number: i64, slot: Str<'_>, loads: bool) -> Outcome {
    // A debugger's recording does not hold what the host does about a request.
    #[cfg(feature = "debugger")]
    call.watching.forget();
    if !call.slots.granted {
        let task = if loads { "load" } else { "save" };
        return Err(call.fail(format_args!("the host has not granted `{task}`")));
    }
    call.reserve(REQUEST_BYTES)?;
    let request = SlotRequest { slot: shorten(&slot, NAME_BYTES).to_string(), loads, call: number };
    call.slots.open.insert(number, (request, false));
    Ok(())
}

pub fn answer(call: &mut Call<'_>, number: i64) -> Outcome<i64> {
    let answer = match call.slots.open.get(&number).map(|&(_, seen)| seen) {
        Some(true) => return Ok(0),
        Some(false) => {
            call.slots.open.remove(&number);
            let problem = "`save` and `load` wait for a tick of the host, not for the script's own";
            Err(call.fail(format_args!("{problem}")))
        }
        None => match call.slots.answered.remove(&number) {
            Some(went_well) => Ok(1 + i64::from(went_well)),
            None => return Ok(3),
        },
    };
    call.heap.release(REQUEST_BYTES);
    answer
}

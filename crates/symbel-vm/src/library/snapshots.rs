//! Undo.

use crate::error::Outcome;
use crate::object::{Call, Snapshot};

pub fn snapshot<'a>(call: &mut Call<'a>) -> Outcome<Snapshot<'a>> {
    call.take_snapshot()
}

pub fn restore<'a>(call: &mut Call<'a>, state: Snapshot<'a>) -> Outcome {
    call.restore_snapshot(state)
}

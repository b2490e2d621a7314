//! What the scheduler, which is written in Symbel, needs of the VM.

use super::program::MESSAGE_BYTES;
use crate::error::Outcome;
use crate::host::{Transition, abandonment};
use crate::object::{Call, Str};
use crate::text::shorten;

pub fn protected(call: &mut Call<'_>) -> Outcome<bool> {
    Ok(call.jobs.protections > 0)
}

pub fn abandon(call: &mut Call<'_>) -> Outcome {
    Err(call.throw(abandonment()))
}

pub fn count_guards(call: &mut Call<'_>, change: i64) -> Outcome<i64> {
    call.jobs.guards = call.jobs.guards.saturating_add(change).max(0);
    Ok(call.jobs.guards)
}

pub fn report_failure(call: &mut Call<'_>, states: Str<'_>) -> Outcome {
    let Some(error) = call.jobs.caught.take() else { return Ok(()) };
    let error = error.in_states(shorten(&states, MESSAGE_BYTES));
    call.flush()?;
    if let Some(error) = call.ask(|environment| Ok(environment.job_failed(error)))? {
        call.reserve_without_collecting(error.size())?;
        call.jobs.failures.push(error);
    }
    Ok(())
}

pub fn options(call: &mut Call<'_>) -> Outcome<(bool, bool)> {
    let listens = call.ask(|environment| Ok(environment.wants_transitions()))?;
    Ok((call.limits.turn_fuel.is_some(), listens))
}

pub fn turn(call: &mut Call<'_>, begins: bool) -> Outcome {
    call.meter_turn(begins);
    Ok(())
}

pub fn transition(
    call: &mut Call<'_>,
    job: i64,
    verb: Str<'_>,
    from: Str<'_>,
    to: Str<'_>,
) -> Outcome {
    let [from, to] = [&*from, &*to].map(|state| Some(state).filter(|name| !name.is_empty()));
    call.flush()?;
    call.ask(|environment| {
        environment.transition(Transition { job, verb: &verb, from, to });
        Ok(())
    })
}

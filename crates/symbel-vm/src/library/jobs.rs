//! What the scheduler, which is written in Symbel, needs of the VM.

use super::program::MESSAGE_BYTES;
use crate::error::{Outcome, Reach, RuntimeError};
use crate::host::Transition;
use crate::object::{Call, Str};
use crate::text::shorten;

pub fn protected(call: &mut Call<'_>) -> Outcome<bool> {
    Ok(call.jobs.protections > 0)
}

pub fn abandon(call: &mut Call<'_>) -> Outcome {
    Err(call.throw(RuntimeError::new("the job has ended").reaching(Reach::Abandoned)))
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

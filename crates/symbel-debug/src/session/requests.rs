//! The requests that the debugger serves.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::inspection::Visit;
use super::stepping::{Reach, Step};
use super::travel::Goal;
use super::{Motion, Session, disassembly};
use crate::Answer;
use crate::transport::Request;
use crate::view::View;

/// The answer to `initialize`.
pub fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsInstructionBreakpoints": true,
        "supportsEvaluateForHovers": true,
        "supportsClipboardContext": true,
        "supportsSetVariable": true,
        "supportsSetExpression": true,
        "supportsStepBack": true,
        "supportsSteppingGranularity": true,
        "supportsDisassembleRequest": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsLoadedSourcesRequest": true,
        "supportsExceptionInfoRequest": true,
        "supportsExceptionFilterOptions": true,
        "exceptionBreakpointFilters": [
            { "filter": "errors", "label": "Errors", "default": true },
            {
                "filter": "states",
                "label": "Entering a state",
                "default": false,
                "supportsCondition": true,
                "conditionDescription": "The names of states, with commas between them",
            },
        ],
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StepArguments {
    thread_id: u64,
    granularity: Option<String>,
}

impl Session {
    /// Answers a request, and tells whether it moves on from a halt.
    pub(super) fn serve(
        &mut self,
        view: &mut View<'_, '_>,
        visit: &mut Visit,
        request: &Request,
    ) -> Option<Motion> {
        let mut motion = None;
        let answer = match &request.command[..] {
            "continue" => {
                motion = Some(Motion::Forwards);
                Ok(json!({ "allThreadsContinued": true }))
            }
            "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue" => {
                self.start_motion(view, visit, request).map(|started| {
                    motion = Some(started);
                    Json::Null
                })
            }
            _ => self.answer(view, visit, request),
        };
        self.client.outbox.respond(request, answer);
        motion
    }

    fn start_motion(
        &mut self,
        view: &mut View<'_, '_>,
        visit: &mut Visit,
        request: &Request,
    ) -> Answer<Motion> {
        let StepArguments { thread_id, granularity } = request.parse()?;
        let (by_line, command) = (granularity.is_none_or(|it| it == "line"), &request.command[..]);
        let reach = match command {
            "stepIn" => Reach::Into,
            "stepOut" => Reach::Out,
            _ => Reach::Over,
        };
        let stack = visit.stack(view, thread_id)?;
        let step = Step::new(view, thread_id, stack, reach, by_line);
        if !matches!(command, "stepBack" | "reverseContinue") {
            self.step = Some(step);
            return Ok(Motion::Forwards);
        }
        view.stop
            .recorded_since()
            .ok_or("nothing is recorded; the recording starts with the host's next call")?;
        Ok(Motion::Backwards(if command == "stepBack" {
            Goal::Step(step)
        } else {
            Goal::Breakpoint
        }))
    }

    fn answer(&mut self, view: &mut View<'_, '_>, visit: &mut Visit, request: &Request) -> Answer {
        let origin = self.client.origin;
        match &request.command[..] {
            "configurationDone" => {
                self.client.is_awaited = false;
                Ok(Json::Null)
            }
            "pause" => {
                self.pause =
                    self.pause.or_else(|| (!visit.is_halted()).then(std::time::Instant::now));
                Ok(Json::Null)
            }
            "setBreakpoints" | "setFunctionBreakpoints" | "setInstructionBreakpoints" => {
                self.is_stale = true;
                Ok(
                    json!({ "breakpoints": self.breakpoints.replace(view.target, origin, request)? }),
                )
            }
            "setExceptionBreakpoints" => {
                self.is_stale = true;
                self.breakpoints.set_filters(view.target, request)
            }
            "threads" => Ok(visit.threads(view)),
            "stackTrace" => self.stack_trace(view, visit, request),
            "scopes" => visit.scopes(view, request),
            "variables" => visit.variables(view, request),
            "evaluate" | "setVariable" | "setExpression" => self.evaluate(view, visit, request),
            "exceptionInfo" => visit.exception_info(),
            "source" => self.source_text(view.target, request),
            "loadedSources" => Ok(self.loaded_sources(view.target)),
            "disassemble" => disassembly::disassemble(self, view.target, request),
            other => Err(format!("the debugger does not serve `{other}` here")),
        }
    }
}

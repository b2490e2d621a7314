//! The depth of the stack at each statement, and from it each function's parameters and results.
//!
//! Depths count from the entry, so they are negative where a function has popped its parameters. The
//! walk of a function waits at a call until some path of the callee has returned, which settles
//! recursion; what follows a call that never returns is dropped.

use std::collections::VecDeque;

use smallvec::SmallVec;
use symbel_bytecode::{BlockId, Exit};
use symbel_syntax::{Diagnostic, Span};

use super::{Access, Action, Body, Place, Statement};
use crate::declarations::MAIN;
use crate::errors::{Errors, counted};

/// The most parameters, and the most results, of a plain function.
const MAX_VALUES: i64 = 1024;

/// Makes each use of the stack an access to one of its slots.
pub(super) fn resolve(bodies: &mut [Body<'_>], errors: &mut Errors) {
    let mut frames: Vec<Frame> = bodies.iter().map(Frame::new).collect();
    find_depths(bodies, &mut frames, errors);
    find_params(bodies, &mut frames, errors);
    for (body, frame) in bodies.iter_mut().zip(&frames) {
        body.is_broken |= frame.is_broken;
        body.params = frame.params as usize;
        body.results = frame.returned.map(|arrival| (frame.params + arrival.depth) as usize);
    }
    for (body, frame) in bodies.iter_mut().zip(&frames).filter(|(body, _)| body.is_live()) {
        for (block, depths) in body.blocks.iter_mut().zip(&frame.depths) {
            let is_cut = depths.len() < block.statements.len();
            block.statements.truncate(depths.len());
            for (statement, &depth) in block.statements.iter_mut().zip(depths) {
                name_slots(statement, depth, frame, &frames);
            }
            if let Some(span) = block.statements.last().map(|last| last.span).filter(|_| is_cut) {
                block.statements.push(Statement::bare(Action::Exit(Exit::Unreachable), span));
            }
        }
    }
}

/// What is known of one function's stack.
struct Frame {
    /// Before each statement that is reached, by block.
    depths: Vec<Vec<i64>>,
    /// The first path to reach each block.
    entered: Vec<Option<Arrival>>,
    /// The first path to return.
    returned: Option<Arrival>,
    /// The walks that wait for that.
    waiting: Vec<Walk>,
    params: i64,
    is_broken: bool,
}

impl Frame {
    fn new(body: &Body<'_>) -> Frame {
        let params = body.params as i64;
        Frame {
            depths: vec![Vec::new(); body.blocks.len()],
            entered: vec![None; body.blocks.len()],
            returned: body
                .results
                .map(|results| Arrival { depth: results as i64 - params, from: Span::at(0) }),
            waiting: Vec::new(),
            params,
            is_broken: false,
        }
    }

    /// Reports the function's first mistake.
    fn fail(&mut self, errors: &mut Errors, error: Diagnostic) {
        if !std::mem::replace(&mut self.is_broken, true) {
            errors.push(error);
        }
    }
}

#[derive(Clone, Copy)]
struct Arrival {
    depth: i64,
    from: Span,
}

#[derive(Clone, Copy)]
struct Walk {
    function: usize,
    block: BlockId,
    statement: usize,
    depth: i64,
}

fn find_depths(bodies: &[Body<'_>], frames: &mut [Frame], errors: &mut Errors) {
    let start = |function, block, depth| Walk { function, block, statement: 0, depth };
    let live = (0..bodies.len()).filter(|&function| bodies[function].is_live());
    let mut pending: VecDeque<Walk> = live.map(|function| start(function, BlockId(0), 0)).collect();
    while let Some(walk @ Walk { function, block, mut depth, .. }) = pending.pop_front() {
        let body = &bodies[function];
        for (index, statement) in
            body.blocks[block.index()].statements.iter().enumerate().skip(walk.statement)
        {
            let frame = &mut frames[function];
            frame.depths[block.index()].resize(index + 1, depth);
            let arrival = Arrival { depth, from: statement.span };
            match statement.action {
                Action::Push => depth += 1,
                Action::Pop => depth -= 1,
                Action::Call { function, stacked } => {
                    let callee = &mut frames[function.index()];
                    let Some(returned) = callee.returned else {
                        callee.waiting.push(Walk { statement: index, depth, ..walk });
                        break;
                    };
                    depth += if stacked { returned.depth } else { 0 };
                }
                Action::Exit(Exit::Return(_)) => match frame.returned {
                    Some(first) if first.depth == depth => {}
                    Some(first) => frame.fail(errors, uneven_return(body.name, first, arrival)),
                    None if depth.abs() > MAX_VALUES => {
                        frame.fail(errors, too_many(body.name, statement.span))
                    }
                    None => {
                        frame.returned = Some(arrival);
                        frame.params = (-depth).max(0);
                        pending.extend(frame.waiting.drain(..));
                    }
                },
                Action::Exit(ref exit) => {
                    for &target in exit.targets() {
                        match frame.entered[target.index()] {
                            Some(first) if first.depth == depth => {}
                            Some(first) => {
                                let label =
                                    body.blocks[target.index()].label.unwrap_or(statement.span);
                                frame.fail(errors, uneven_join(label, first, arrival));
                            }
                            None => {
                                frame.entered[target.index()] = Some(arrival);
                                pending.push_back(start(function, target, depth));
                            }
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

/// A function has as many parameters as it, or a callee, reaches below its entry.
fn find_params(bodies: &[Body<'_>], frames: &mut [Frame], errors: &mut Errors) {
    let mut callers = vec![Vec::new(); bodies.len()];
    let mut reaches = Vec::new();
    for (function, (body, frame)) in bodies.iter().zip(&*frames).enumerate() {
        let statements = body
            .blocks
            .iter()
            .zip(&frame.depths)
            .flat_map(|(block, depths)| block.statements.iter().zip(depths));
        for (statement, &depth) in statements {
            match statement.action {
                Action::Pop if depth <= 0 => reaches.push((function, statement, depth)),
                Action::Call { function: callee, stacked: true } => {
                    callers[callee.index()].push((function, statement, depth));
                    reaches.push((function, statement, depth));
                }
                _ => {}
            }
        }
    }
    let mut pending = VecDeque::from(reaches);
    while let Some((function, statement, depth)) = pending.pop_front() {
        let (taker, taken) = match statement.action {
            Action::Call { function, .. } => {
                (Some(bodies[function.index()].name), frames[function.index()].params)
            }
            _ => (None, 1),
        };
        let (name, frame) = (bodies[function].name, &mut frames[function]);
        let params = taken - depth;
        if name == MAIN && params > 0 {
            frame.fail(errors, underflow(statement.span, taker, taken, depth));
        } else if params.max(params + frame.returned.map_or(0, |arrival| arrival.depth))
            > MAX_VALUES
        {
            frame.fail(errors, too_many(name, statement.span));
        } else if params > frame.params && !frame.is_broken {
            frame.params = params;
            pending.extend(&callers[function]);
        }
    }
}

fn name_slots(statement: &mut Statement<'_>, depth: i64, frame: &Frame, frames: &[Frame]) {
    fn slots<A: smallvec::Array<Item = Access>>(
        range: std::ops::Range<i64>,
        span: Span,
    ) -> SmallVec<A> {
        range.map(|slot| Access::new(Place::Slot(slot), span)).collect()
    }
    let span = statement.span;
    match statement.action {
        Action::Enter => statement.results = slots(-frame.params..0, span),
        Action::Push => statement.results = slots(depth..depth + 1, statement.args[0].span),
        Action::Pop => statement.args = slots(depth - 1..depth, span),
        Action::Exit(Exit::Return(_)) => statement.args = slots(-frame.params..depth, span),
        Action::Call { function, stacked } => {
            let callee = &frames[function.index()];
            let base = depth - callee.params;
            if stacked {
                statement.args = slots(base..depth, span);
            }
            match callee.returned {
                Some(returned) if stacked => {
                    statement.results = slots(base..depth + returned.depth, span)
                }
                Some(_) => {}
                None => statement.results.clear(),
            }
        }
        _ => {}
    }
}

fn describe(depth: i64) -> String {
    let values = counted(depth.unsigned_abs() as usize, "value");
    format!("with {values} {}", if depth < 0 { "popped" } else { "pushed" })
}

fn uneven_join(label: Span, first: Arrival, second: Arrival) -> Diagnostic {
    Diagnostic::error(label, "the stack is not as deep on one path to this label as on another")
        .with_secondary(first.from, format!("one comes from here, {}", describe(first.depth)))
        .with_secondary(second.from, format!("one comes from here, {}", describe(second.depth)))
        .with_help(
            "push and pop the same number of values on each path, and in each round of a loop",
        )
}

fn uneven_return(name: &str, first: Arrival, second: Arrival) -> Diagnostic {
    Diagnostic::error(second.from, format!("`{name}` leaves the stack at two different depths"))
        .with_label(format!("it returns here {}", describe(second.depth)))
        .with_secondary(first.from, format!("and here {}", describe(first.depth)))
        .with_help("pop the same parameters, and push the same results, on each path")
}

fn underflow(span: Span, callee: Option<&str>, taken: i64, depth: i64) -> Diagnostic {
    let (taken, held) = (counted(taken as usize, "value"), counted(depth.max(0) as usize, "value"));
    match callee {
        Some(name) => {
            Diagnostic::error(span, format!("`{name}` pops {taken}, but the stack holds {held}"))
                .with_help("push each argument before the call")
        }
        None => Diagnostic::error(span, "there is nothing on the stack to pop")
            .with_help(format!("`{MAIN}` has no parameters, so it pops only what it has pushed")),
    }
}

fn too_many(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` has more than {MAX_VALUES} parameters or results"))
        .with_help("look for a recursion that pops more than it pushes, or pass an array")
}

//! What the client looks at during a halt: threads, stacks, variables and expressions.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use symbel_bytecode::{Set, Symbol, Type, TypeId};

use super::travel::Edit;
use super::{Halt, Session, disassembly, positions};
use crate::Answer;
use crate::evaluate::{Evaluator, Expression, Term};
use crate::transport::Request;
use crate::view::{Child, Detail, Frame, Job, MAIN_THREAD, Value, View};

/// The most variables in one answer. Clients ask for longer lists in pages.
const MOST_VARIABLES: usize = 10_000;

/// The numbers that the client has been given during one halt, each a position from 1.
#[derive(Default)]
pub struct Visit {
    /// `None` while the game runs.
    halt: Option<Halt>,
    jobs: Option<Vec<Job>>,
    frames: Vec<Frame>,
    /// Each thread's part of the frames.
    stacks: HashMap<u64, Range<usize>>,
    references: Vec<Reference>,
}

/// Something that the client can expand.
#[derive(Clone)]
struct Reference {
    holder: Holder,
    /// The position of the frame in which its expressions are evaluated.
    frame: Option<usize>,
}

#[derive(Clone)]
enum Holder {
    Locals,
    Globals,
    Sets,
    Set(TypeId),
    /// With an expression that gives it, if there is one.
    Value(Value, Option<String>),
}

impl Visit {
    pub(super) fn at(halt: Halt) -> Visit {
        Visit { halt: Some(halt), ..Visit::default() }
    }

    pub fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    fn jobs(&mut self, view: &mut View<'_, '_>) -> &[Job] {
        self.jobs.get_or_insert_with(|| view.jobs())
    }

    pub fn threads(&mut self, view: &mut View<'_, '_>) -> Json {
        let jobs = self
            .jobs(view)
            .iter()
            .map(|job| json!({ "id": job.thread, "name": view.job_name(job) }));
        let main = json!({ "id": MAIN_THREAD, "name": "main" });
        json!({ "threads": std::iter::once(main).chain(jobs).collect::<Vec<_>>() })
    }

    /// The calls of a thread, from the innermost.
    pub fn stack(&mut self, view: &mut View<'_, '_>, thread: u64) -> Answer<&[Frame]> {
        self.halt.as_ref().ok_or("the game is running; pause it first")?;
        if !self.stacks.contains_key(&thread) {
            let job = match thread {
                MAIN_THREAD => None,
                _ => Some(
                    self.jobs(view)
                        .iter()
                        .find(|job| job.thread == thread)
                        .ok_or("there is no such thread")?,
                ),
            };
            let (frames, first) = (view.stack(job), self.frames.len());
            self.frames.extend(frames);
            self.stacks.insert(thread, first..self.frames.len());
        }
        Ok(&self.frames[self.stacks[&thread].clone()])
    }

    /// The position of the frame that the client calls `id`.
    fn frame(&self, id: &Json) -> Answer<Option<usize>> {
        let known =
            |id: u64| (id as usize).checked_sub(1).filter(|&position| position < self.frames.len());
        id.as_u64()
            .map(|id| known(id).ok_or_else(|| "there is no such frame".to_owned()))
            .transpose()
    }

    fn refer(&mut self, holder: Holder, frame: Option<usize>) -> usize {
        // While the game runs, a handle ends with the request.
        self.references.extend(self.is_halted().then_some(Reference { holder, frame }));
        self.references.len()
    }

    fn referred(&self, request: &Request) -> Answer<Reference> {
        let id = request.arguments["variablesReference"].as_u64().and_then(|id| id.checked_sub(1));
        id.and_then(|id| self.references.get(id as usize).cloned())
            .ok_or_else(|| "there is no such variable".to_owned())
    }

    pub fn scopes(&mut self, view: &View<'_, '_>, request: &Request) -> Answer {
        let frame =
            self.frame(&request.arguments["frameId"])?.ok_or("`scopes` needs a `frameId`")?;
        let is_assembly = view.target.routine_of(self.frames[frame].statement).is_assembly;
        let (name, hint) =
            if is_assembly { ("Registers", "registers") } else { ("Locals", "locals") };
        let own = self.refer(Holder::Locals, Some(frame));
        let mut scopes = vec![
            json!({ "name": name, "presentationHint": hint, "variablesReference": own, "expensive": false }),
        ];
        for (name, holder, count) in [
            ("Globals", Holder::Globals, view.globals().count()),
            ("Symbols", Holder::Sets, view.sets().count()),
        ] {
            let reference = self.refer(holder, None);
            scopes.extend((count > 0).then(|| {
                json!({ "name": name, "variablesReference": reference, "namedVariables": count, "expensive": false })
            }));
        }
        Ok(json!({ "scopes": scopes }))
    }

    pub fn variables(&mut self, view: &mut View<'_, '_>, request: &Request) -> Answer {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Page {
            filter: Option<String>,
            start: usize,
            count: usize,
        }
        let (Page { filter, start, count }, reference) =
            (request.parse()?, self.referred(request)?);
        let mut page = start..start.saturating_add(if count == 0 {
            MOST_VARIABLES
        } else {
            count.min(MOST_VARIABLES)
        });
        let is_indexed = match &reference.holder {
            Holder::Value(value, _) => {
                matches!(view.declared(value.ty), Type::Array(_) | Type::Map(..))
            }
            holder => matches!(holder, Holder::Set(_)),
        };
        if filter.is_some_and(|filter| (filter == "indexed") != is_indexed) {
            page = 0..0;
        }
        let mut variables = Vec::new();
        if let Holder::Sets = reference.holder {
            for (ty, set) in view.sets().skip(page.start).take(page.len()) {
                let (count, reference) = (set.symbols.len(), self.refer(Holder::Set(ty), None));
                let value = format!("{count} symbol{}", if count == 1 { "" } else { "s" });
                variables.push(json!({ "name": set.name.text, "value": value, "variablesReference": reference, "indexedVariables": count }));
            }
        }
        for Child { name, suffix: path, value } in self.children(view, &reference, page) {
            let mut variable = self.present(
                view,
                Term::Stored(value),
                path.clone(),
                reference.frame,
                Detail::Line,
            );
            variable["name"] = name.into();
            path.into_iter().for_each(|path| variable["evaluateName"] = path.into());
            variables.push(variable);
        }
        Ok(json!({ "variables": variables }))
    }

    /// A page of what a reference holds, each with its whole expression in place of a suffix.
    fn children(
        &self,
        view: &mut View<'_, '_>,
        reference: &Reference,
        page: Range<usize>,
    ) -> Vec<Child> {
        let named = |name: &str, value| Child {
            name: name.to_owned(),
            suffix: Some(name.to_owned()),
            value,
        };
        let all: Vec<Child> = match &reference.holder {
            Holder::Value(value, path) => {
                let whole = |child: Child| Child {
                    suffix: path.clone().zip(child.suffix).map(|(path, rest)| path + &rest),
                    ..child
                };
                return view.children(value, page).into_iter().map(whole).collect();
            }
            Holder::Locals => {
                let frame = self.frames[reference.frame.expect("locals have a frame")];
                let mut visible: Vec<_> = view.visible(frame).collect();
                visible.reverse();
                if view.target.routine_of(frame.statement).is_assembly {
                    visible.sort_by_key(|&(_, name)| (name.len(), name));
                }
                visible
                    .into_iter()
                    .filter_map(|(id, name)| Some(named(name, view.variable(frame, id)?)))
                    .collect()
            }
            Holder::Globals => {
                let mut counts = HashMap::<&str, u32>::new();
                view.globals().for_each(|(_, name, _)| *counts.entry(name).or_default() += 1);
                let globals = view.globals().filter_map(|(id, name, file)| {
                    let name =
                        if counts[name] > 1 { format!("{file}.{name}") } else { name.to_owned() };
                    Some(named(&name, view.global(id, 0).ok()?))
                });
                globals.collect()
            }
            &Holder::Set(ty) => {
                let symbols = view
                    .sets()
                    .filter(|&(id, _)| id == ty)
                    .flat_map(|(_, set)| (1..).zip(&set.symbols).map(move |it| (set, it)));
                let symbol = |(set, (id, symbol)): (&Set, (u64, &Symbol))| match &symbol.name.text[..]
                {
                    "" => Child {
                        name: format!("#{id}"),
                        suffix: None,
                        value: Value::new(ty, vec![id]),
                    },
                    name => Child {
                        suffix: Some(format!("{}.{name}", set.name.text)),
                        ..named(name, Value::new(ty, vec![id]))
                    },
                };
                symbols.map(symbol).collect()
            }
            Holder::Sets => Vec::new(),
        };
        all.into_iter().skip(page.start).take(page.len()).collect()
    }

    /// The fields that a variable and the result of an expression share.
    fn present(
        &mut self,
        view: &mut View<'_, '_>,
        term: Term,
        path: Option<String>,
        frame: Option<usize>,
        detail: Detail,
    ) -> Json {
        let mut shown = json!({ "value": term.describe(view, detail), "type": term.type_name(view), "variablesReference": 0 });
        let Some(content) =
            (if let Term::Stored(value) = &term { view.content(value) } else { None })
        else {
            return shown;
        };
        let (key, count) = match view.len(&content) {
            Some(len) => ("indexedVariables", len),
            None => ("namedVariables", view.members(&content).len()),
        };
        if count > 0 {
            shown[key] = count.min(i32::MAX as usize).into();
            shown["variablesReference"] = self.refer(Holder::Value(content, path), frame).into();
        }
        shown
    }

    pub fn exception_info(&self) -> Answer {
        let error = self
            .halt
            .as_ref()
            .and_then(|halt| halt.error.as_ref())
            .ok_or("the game has not halted on an error")?;
        Ok(
            json!({ "exceptionId": format!("{:?}", error.kind()), "description": error.message(), "breakMode": "always" }),
        )
    }
}

impl Session {
    pub(super) fn stack_trace(
        &self,
        view: &mut View<'_, '_>,
        visit: &mut Visit,
        request: &Request,
    ) -> Answer {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Arguments {
            thread_id: u64,
            #[serde(default)]
            start_frame: usize,
            #[serde(default)]
            levels: usize,
        }
        let Arguments { thread_id, start_frame, levels } = request.parse()?;
        let (total, target) = (visit.stack(view, thread_id)?.len(), view.target);
        let page = visit.stacks[&thread_id].clone().skip(start_frame).take(if levels == 0 {
            total
        } else {
            levels
        });
        // The frames of a deep recursion are all alike.
        let mut known = HashMap::new();
        let frames = page.map(|position| {
            let Frame { statement, site, .. } = visit.frames[position];
            let mut frame = Json::clone(known.entry((statement, site)).or_insert_with(|| {
                let (start, routine) = (target.info.statements[statement], target.routine_of(statement));
                let site = site.and_then(|site| target.module().functions[start.function.index()].sites.get(site.index()));
                let (line, column) = site.map_or((start.line, start.column), |site| (site.line, site.column));
                let [line, column] = positions::for_client(target, self.client.origin, routine.file, line, column);
                json!({
                    "name": if routine.is_state { format!("state {}", routine.name) } else { routine.name.clone() },
                    "source": self.source(target, routine.file),
                    "line": line,
                    "column": column,
                    "instructionPointerReference": disassembly::address_of(target, statement),
                })
            }));
            frame["id"] = (position + 1).into();
            frame
        });
        Ok(json!({ "stackFrames": frames.collect::<Vec<_>>(), "totalFrames": total }))
    }

    /// Serves `evaluate`, and `setVariable` and `setExpression` as the assignments that they are.
    pub(super) fn evaluate(
        &mut self,
        view: &mut View<'_, '_>,
        visit: &mut Visit,
        request: &Request,
    ) -> Answer {
        let argument = |name: &str| {
            request.arguments[name]
                .as_str()
                .ok_or_else(|| format!("`{}` needs `{name}`", request.command))
        };
        let (text, frame) = match &request.command[..] {
            "setVariable" => {
                let (reference, name) = (visit.referred(request)?, argument("name")?);
                let path = match &reference.holder {
                    Holder::Value(_, path) => path.as_ref().map(|path| {
                        format!("{path}{}{name}", if name.starts_with('[') { "" } else { "." })
                    }),
                    Holder::Locals | Holder::Globals => Some(name.to_owned()),
                    Holder::Sets | Holder::Set(_) => None,
                };
                (
                    format!("{} = {}", path.ok_or("this cannot be assigned")?, argument("value")?),
                    reference.frame,
                )
            }
            "setExpression" => (
                format!("{} = {}", argument("expression")?, argument("value")?),
                visit.frame(&request.arguments["frameId"])?,
            ),
            _ => (argument("expression")?.to_owned(), visit.frame(&request.arguments["frameId"])?),
        };
        let context = argument("context").unwrap_or_default();
        let prohibition = match context {
            _ if view.stop.is_past() => {
                Some("the past cannot be changed: no assignment, and no call of the script")
            }
            "hover" => Some("a hover does not assign, or call the script"),
            _ => None,
        };
        let mut evaluator =
            Evaluator::new(view, frame.map(|position| visit.frames[position]), prohibition);
        let (outcome, has_changed) =
            (evaluator.run(&Expression::parse(&text)?), evaluator.has_changed);
        if has_changed {
            view.stop.flush();
            // The jobs may be others now, and what was expanded is a copy.
            visit.jobs = None;
            visit.refresh(view);
            let thread =
                visit.stacks.iter().find(|(_, stack)| frame.is_some_and(|it| stack.contains(&it)));
            let frame = thread
                .zip(frame)
                .map(|((&thread, stack), position)| (thread, position - stack.start));
            let edit = Edit { time: view.stop.now(), frame, text: text.clone() };
            self.edits.extend(view.stop.recorded_since().map(|_| edit));
        }
        let detail =
            if matches!(context, "repl" | "clipboard") { Detail::Page } else { Detail::Line };
        let mut shown = visit.present(
            view,
            outcome?,
            (!has_changed).then(|| format!("({text})")),
            frame,
            detail,
        );
        if let (true, Some(fields)) = (request.command == "evaluate", shown.as_object_mut()) {
            fields
                .remove("value")
                .into_iter()
                .for_each(|value| _ = fields.insert("result".to_owned(), value));
        }
        Ok(shown)
    }
}

impl Visit {
    /// Reads again the structs that have been expanded, whose fields are copies.
    fn refresh(&mut self, view: &mut View<'_, '_>) {
        for Reference { holder, frame } in &mut self.references {
            if let Holder::Value(value, Some(path)) = holder
                && matches!(view.declared(value.ty), Type::Struct(_))
                && let Ok(expression) = Expression::parse(path)
                && let Ok(Term::Stored(new)) =
                    Evaluator::new(view, frame.map(|it| self.frames[it]), Some("")).run(&expression)
                && let Some(new) = view.content(&new)
            {
                *value = new;
            }
        }
    }
}
